"""Keep a program from acting on a prompt's text before the model sees it.

`@path` attaches a file, `$name` loads a skill, and a leading `/` or `!` is a command. The programs
share no way to escape these, so a sign travels as its full-width twin, which a model reads alike.
"""

from typing import Any

_TWINS = {"@": "\uff20", "$": "\uff04"}


def disarmed(prompt: str, signs: str) -> str:
    for sign in signs:
        prompt = prompt.replace(sign, _TWINS[sign])
    return f"The material:\n\n{prompt}"


def restored(answer: Any, prompt: str, signs: str) -> Any:
    """Put the signs back, so that quotes match. A twin that the prompt itself had stays."""
    if isinstance(answer, dict):
        return {key: restored(each, prompt, signs) for key, each in answer.items()}
    if isinstance(answer, list):
        return [restored(each, prompt, signs) for each in answer]
    if not isinstance(answer, str):
        return answer
    twins = {ord(_TWINS[sign]): sign for sign in signs}
    plain = answer.translate(twins)
    if (start := prompt.translate(twins).find(plain)) >= 0:
        return prompt[start : start + len(plain)]
    return answer.translate({twin: sign for twin, sign in twins.items() if sign in prompt})
