"""Find and remove credentials. The rules are in `credentials/`, and load only if a text needs them.

Hiding a value costs little and a false alarm costs much, so `spans` and `redact` include values
that are probably examples, and `real_spans` does not.
"""

from collections.abc import Iterator

from truelore.text.credentials import anchors, file_names
from truelore.text.credentials.secret import Secret

REDACTED = "[secret removed]"

Span = tuple[int, int]


def spans(text: str, path: str = "") -> list[Span]:
    """Return where each secret starts and ends, in order. `path` names the text's file, if any."""
    return _merged([(each.start, each.end) for each in _find(text, path)])


def real_spans(text: str, path: str = "") -> list[Span]:
    """Like `spans`, without the values that show themselves to be examples."""
    return _merged([(each.start, each.end) for each in _find(text, path) if not each.is_example])


def redact(text: str, path: str = "") -> str:
    """Return `text` without its secrets. Lines keep their numbers."""
    return _without(text, spans(text, path))


def redact_real(text: str) -> str:
    """Like `redact`, but examples stay."""
    return _without(text, real_spans(text))


def _without(text: str, found: list[Span]) -> str:
    pieces, position = [], 0
    for start, end in found:
        pieces += [text[position:start], REDACTED, "\n" * text.count("\n", start, end)]
        position = end
    return "".join(pieces) + text[position:]


def preload() -> None:
    """Load the rules now, in a process that is about to fork."""
    from truelore.text.credentials import files, labelled, private_keys, tokens, urls  # noqa: F401


def _find(text: str, path: str) -> Iterator[Secret]:
    data = text.encode("ascii", "replace")  # One byte for each character, so offsets agree.
    if runs := anchors.long_runs(data):
        from truelore.text.credentials import tokens

        yield from tokens.find(text, runs)
    if "PRIVATE KEY" in text or "Private-Lines:" in text:
        from truelore.text.credentials import private_keys

        yield from private_keys.find(text)
    if "@" in text:
        from truelore.text.credentials import urls

        yield from urls.find(text)
    if options := anchors.short_options(text):
        from truelore.text.credentials import commands

        yield from commands.find(text, options)
    is_credential_file = file_names.holds_credentials(path)
    searched = text.replace(REDACTED, "[" * len(REDACTED))  # The marker is no label.
    if keywords := anchors.keywords(searched):
        from truelore.text.credentials import labelled

        yield from labelled.find(searched, keywords, is_credential_file)
    if is_credential_file or "pgpass" in text or ":5432:" in text or "kind: Secret" in text:
        from truelore.text.credentials import files

        yield from files.find(text, is_credential_file)


def _merged(found: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(found):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
