"""Split a shell line into commands. Commands are read, never run."""

import posixpath
import re
from collections.abc import Iterator

from truelore.core.patterns import lazy
from truelore.verify.claims.reference import ENV_NAME, UNKNOWN_FOLDER, Command, Token
from truelore.verify.languages import registry

_TOKEN = lazy(r"""(?:[^\s'";&|]++|"[^"]*+"|'[^']*+')++|&&|\|\||[;|]""")
_PROMPT = lazy(r"\s*(?:[$%❯>] +|(?:PS(?: [^>\n]{0,100})?|[A-Z]:\\[^>\n]{0,100})> *)?")
_ASSIGNMENT = lazy(rf"({ENV_NAME})=")
_WRAPPERS = registry.pattern(
    lambda language: language.command_wrappers,
    "(?:(?:sudo|time|env|export|exec|mise exec(?: --)?|{}) )*",
)


def commands(line: str, folder: str) -> list[Command]:
    """Return at least one command. The last one's `folder` is where the line leaves the shell."""
    found = []
    for words in _split(line):
        variables = []
        while words:
            word, offset = words[0]
            if assignment := _ASSIGNMENT.match(word):
                variables.append((assignment[1], offset))
            elif word != "export":
                break
            words = words[1:]
        if wrappers := _WRAPPERS().match(" ".join(word for word, _ in words)):
            words = words[wrappers[0].count(" ") :]
        if words and words[0][0] in ("cd", "pushd", "Set-Location"):
            folder = enter(folder, words[1][0] if len(words) > 1 else "~")
            words = []
        found.append(Command(line, variables, words, folder))
    return found


def _split(line: str) -> Iterator[list[Token]]:
    prompt = _PROMPT.match(line)
    words: list[Token] = []
    for token in _TOKEN.finditer(line, prompt.end() if prompt else 0):
        if token[0].startswith("#") or (not words and token[0] in ("REM", "rem", "::")):
            break
        if token[0] in ("&&", "||", ";", "|"):
            yield words
            words = []
        else:
            words.append((token[0], token.start()))
    yield words


def option_values(words: list[Token], *options: str) -> Iterator[Token]:
    """Yield each item in the values of these options: `-e a,b`, `-e=a` and `-e "a b"`."""
    for (word, offset), following in zip(words, [*words[1:], ("", 0)], strict=False):
        option, equals, value = word.partition("=")
        if word == "--":
            return
        if option in options:
            value, start = (value, offset + len(option) + 1) if equals else following
            for item in re.finditer(r"[^\s,'\"]+", "" if value.startswith("-") else value):
                yield item[0], start + item.start()


def enter(folder: str, target: str) -> str:
    target = target.replace("\\", "/")
    if folder == UNKNOWN_FOLDER or not re.fullmatch(r"[\w.@][\w.@/-]*", target):
        return UNKNOWN_FOLDER
    entered = posixpath.normpath(posixpath.join(folder, target))
    return "" if entered == "." else entered
