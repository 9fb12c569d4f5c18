"""What a source file declares, in the same records for every language."""

from typing import Any, NamedTuple

TOP = -1
MAX_DEPTH = 60  # What is nested more deeply in a syntax tree is not read.
_MAX_TEXT = 400


class Declaration(NamedTuple):
    """`kind` is one of:

    namespace, type   `type` lists its parents, and `value` is what an alias stands for
    extension         it adds its children to the type `name`, which is declared elsewhere
    function          `type` is what it returns; a constructor has the trait "constructor"
    parameter         with the traits "optional", "variadic", "keywords", "keyword-only" or "self"
    variable          a field, a property or a constant
    variant           a member of an enum
    """

    name: str
    kind: str
    parent: int  # The index of the declaration around it, or TOP.
    start: int  # Byte offsets of the whole declaration,
    end: int
    body: int  # and of a function's body; `end` for anything else.
    type: str = ""
    value: str = ""  # A default or an initial value, as written.
    traits: str = ""

    def has(self, trait: str) -> bool:
        return trait in self.traits.split()


def text_of(node: Any) -> str:
    """Return a syntax node's text, or only its start if that is long."""
    if node is None:
        return ""
    text: str = node.text[: _MAX_TEXT * 10].decode(errors="replace")
    return text


class Collector:
    """The declarations of one file, in source order."""

    def __init__(self) -> None:
        self.found: list[Declaration] = []

    def add(self, name: str, kind: str, parent: int, node: Any, **fields: Any) -> int:
        fields.setdefault("body", node.end_byte)
        if kind != "type":
            fields["value"] = fields.get("value", "")[:_MAX_TEXT]
        self.found.append(Declaration(name, kind, parent, node.start_byte, node.end_byte, **fields))
        return len(self.found) - 1

    def amend(self, index: int, **additions: str) -> None:
        """Add words to the `type` or the `traits` of an earlier declaration."""
        if index != TOP:
            old = self.found[index]
            new: Any = {
                key: f"{getattr(old, key)} {text}".strip() for key, text in additions.items()
            }
            self.found[index] = old._replace(**new)
