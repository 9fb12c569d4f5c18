"""`truelore hook`. The parser exits 2 on a slip, which would block the agent, so it is not used."""

from collections.abc import Sequence


def answer(argv: Sequence[str], owns_process: bool) -> bool:
    """Run the hook and return True, if the command line calls one."""
    words, folder = list(argv), ""
    while words and words[0].startswith("-C"):
        folder = words.pop(0)[2:].removeprefix("=") or (words.pop(0) if words else "")
    if words[:1] != ["hook"] or "-h" in words or "--help" in words:
        return False
    from truelore.hooks import main as hook

    host, event = [*words[1:], "", ""][:2]
    hook.run(host, event, folder, owns_process)
    return True
