"""Read JSON that came over a network, in either direction. Nothing in it is taken on trust."""

import json
from typing import Any

VERSION = 1  # Of every request and reply. Keys may be added without raising it.
_LARGEST = 10**12


class Malformed(ValueError):
    """The message names the field, and never repeats its value."""


class Fields:
    """One JSON object. A field that is null or absent has its default, if there is one."""

    def __init__(self, value: Any, name: str = "the body") -> None:
        if not isinstance(value, dict):
            raise Malformed(f"{name} must be a JSON object")
        self._values: dict[str, Any] = value

    @classmethod
    def parse(cls, data: bytes) -> "Fields":
        try:
            value = json.loads(data)
        except (ValueError, RecursionError):
            raise Malformed("the body is not valid JSON") from None
        return cls(value)

    def has(self, name: str) -> bool:
        return self._values.get(name) is not None

    def only(self, *known: str) -> None:
        if not self._values.keys() <= {*known, "version"}:
            raise Malformed(f"the only fields are: {', '.join(known)}")

    def _get(self, name: str, default: Any) -> Any:
        return self._values[name] if self.has(name) else default

    def text(self, name: str, longest: int, default: str | None = None) -> str:
        return _text(name, self._get(name, default), longest)

    def whole(self, name: str, low: int = 0, high: int = _LARGEST, default: Any = None) -> int:
        return _whole(name, self._get(name, default), low, high)

    def number(self, name: str, low: float = 0, high: float = _LARGEST) -> float:
        value = self._get(name, None)
        if type(value) not in (int, float) or not low <= value <= high:
            raise Malformed(f"`{name}` must be a number from {low:,} to {high:,}")
        return float(value)

    def flag(self, name: str) -> bool:
        if not isinstance(value := self._get(name, False), bool):
            raise Malformed(f"`{name}` must be true or false")
        return value

    def inner(self, name: str) -> "Fields":
        return Fields(self._get(name, None), f"`{name}`")

    def _list(self, name: str, most: int) -> list[Any]:
        if not isinstance(value := self._get(name, None), list) or len(value) > most:
            raise Malformed(f"`{name}` must be a list of at most {most:,} items")
        return value

    def each(self, name: str, most: int) -> list["Fields"]:
        return [Fields(item, f"an item of `{name}`") for item in self._list(name, most)]

    def texts(self, name: str, most: int, longest: int) -> list[str]:
        return [_text(name, item, longest) for item in self._list(name, most)]

    def counts(self, name: str, high: int) -> dict[str, int]:
        return {key: _whole(name, n, 0, high) for key, n in self.inner(name)._values.items()}


def _text(name: str, value: Any, longest: int) -> str:
    if not isinstance(value, str) or len(value) > longest:
        raise Malformed(f"`{name}` must be a text of at most {longest:,} characters")
    return value.encode(errors="replace").decode().replace("\0", "\ufffd")


def _whole(name: str, value: Any, low: int, high: int) -> int:
    if type(value) is not int or not low <= value <= high:
        raise Malformed(f"`{name}` must be a whole number from {low:,} to {high:,}")
    return value


def encode(value: dict[str, Any]) -> bytes:
    text = json.dumps({"version": VERSION} | value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="replace")
