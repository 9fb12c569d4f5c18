"""The keys that a claim and a change must share for the claim to be verified again."""

from collections.abc import Iterator

from truelore.core.patterns import lazy

SETTINGS = "!settings"  # A manifest, a task file or another file of settings changed,
SITE = "!site"  # or one that may configure a site.
ANCHOR = "#"  # It marks the words of a document, and the name of a file that a link leads into.
VALUE = "="  # It marks the words around a literal that changed.

_WORD = lazy(r"[A-Za-z0-9]+(?:[-_]+[A-Za-z0-9]+)*")


def keys_of(text: str) -> Iterator[str]:
    """Yield the key of each word. The parts of `a-b` count too, since it may be a subtraction."""
    for word in _WORD.findall(text.lower()):
        yield word.replace("-", "").replace("_", "")
        if "-" in word:
            yield from word.replace("_", "").split("-")


def whole_key(text: str) -> str:
    return text.lower() if text.isalnum() else "".join(filter(str.isalnum, text.lower()))
