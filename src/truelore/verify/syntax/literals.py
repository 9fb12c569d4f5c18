"""Literal values, read alike from code and from prose so that the two can be compared."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from truelore.verify.syntax import tokens
from truelore.verify.syntax.tokens import Token

_WORDS = {"true": "true", "false": "false", "none": "null", "null": "null", "nil": "null"}
_WORDS |= {"undefined": "null"}
_UNITS: dict[str, dict[float, str]] = {
    "time": {
        0.001: "ms msec millis millisecond milliseconds",
        1: "s sec secs second seconds",
        60: "m min mins minute minutes",
        3600: "h hr hrs hour hours",
        86_400: "d day days",
        604_800: "week weeks",
    },
    "size": {
        1: "byte bytes",
        1024: "kb kib kilobytes",
        1024**2: "mb mib megabytes",
        1024**3: "gb gib gigabytes",
    },
}
UNITS = {
    name: (dimension, factor)
    for dimension, factors in _UNITS.items()
    for factor, names in factors.items()
    for name in names.split()
}
# A number without a unit may count any of these.
_IMPLIED = {"time": (1, 0.001, 60, 3600, 86_400), "size": (1, 1024, 1024**2, 1024**3)}
_QUANTITY = r"(-?\d[\d,_]{0,24}(?:\.\d{1,12})?)[ -]?([A-Za-z]*)"
_NUMBER_TYPE = r"[ui](?:8|16|32|64|size)|f(?:32|64)|[lfu]l?"
# Calls that hand their one argument back, in some other type.
_CONVERSIONS = frozenset(
    """
    some int float str bool string number from into new to_string to_owned path pathbuf of ptr parse
    parseint duration int64 uint32 uint64 int32 float64 freeze unwrap
    """.split()
)


class Value(NamedTuple):
    kind: str  # number, time, size, text, word (true, false or null), list, type or name.
    text: str  # As written, without quotes. For a "name", the constant that holds the value.
    amount: float = 0.0  # In seconds or bytes, for a time or a size.

    @property
    def is_common(self) -> bool:
        """So many settings have this value that an equal one proves little."""
        is_small = self.kind == "number" and abs(self.amount) < 3
        return is_small or self.kind in ("word", "type") or self.text in ("", "[]")

    @property
    def is_null(self) -> bool:
        return self.kind == "word" and _WORDS[self.text.lower()] == "null"


NO_DEFAULT = Value("word", "none")  # Of a setting whose schema gives it none.


def of_text(text: str) -> Value:
    """Read a value as prose or a settings file writes it: `30`, `30s`, `10 MB`, `true`, `json`."""
    text = text.strip()
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        text = text[1:-1]
    elif text.startswith("[") and (listed := of_code(tokens.scan(text))):
        return listed
    if text.lower() in _WORDS:
        return Value("word", text)
    if (match := re.fullmatch(_QUANTITY, text)) and (not match[2] or match[2].lower() in UNITS):
        dimension, factor = UNITS.get(match[2].lower(), ("number", 1))
        return Value(dimension, text, float(re.sub("[,_]", "", match[1])) * factor)
    if re.fullmatch(r"(?:\d{1,9}(?:ms|[hms])){2,4}", text):  # As Go prints it: 1h30m0s.
        parts = re.findall(r"\d+\D+", text)
        return Value("time", text, sum(of_text(part).amount for part in parts))
    return Value("text", text)


def of_code(items: Sequence[Token]) -> Value | None:
    """Read an expression that is a literal, a product of literals, a duration or a constant."""
    items = [each for each in items if each.kind != "newline" and each.text not in ("&", "new")]
    texts = [each.text for each in items]
    if "as" in texts:
        return of_code(items[: texts.index("as")])
    if not items or len(items) > 20:
        return None
    if "*" in texts or "<" in texts:
        return _product(items, texts)
    first = items[0]
    if texts[0] == "-" and (inner := of_code(items[1:])) and inner.kind == "number":
        return Value("number", "-" + inner.text, -inner.amount)
    if texts[0] in (":", "@") and len(items) == 2:  # A symbol, or a module's attribute.
        return Value("text" if texts[0] == ":" else "name", texts[1])
    if first.kind == "[" and len(items) == 1:
        members = [of_code(each) for each in tokens.split(first.items)]
        written = [each.text for each in members if each and each.kind != "name"]
        return Value("list", f"[{', '.join(written)}]") if len(written) == len(members) else None
    if first.kind == "(" and len(items) == 1:
        return of_code(first.items)
    names = [each.text for each in items if each.kind == "name"]
    if first.kind in ("string", "number"):
        return _with_suffix(first, names, items)
    if items[-1].kind == "(" and names:
        return _of_call(names[-1], items[-1])
    if len(items) == 1 and first.text.lower() in _WORDS:
        return Value("word", first.text)
    if len(names) * 2 - 1 == len(items) and set(texts[1::2]) <= {".", "::"}:
        if len(names) == 2 and names[0] == "time" and names[1].lower() in UNITS:
            return of_text(f"1 {names[1].lower()}")
        return Value("name", ".".join(names))
    return None


def _with_suffix(first: Token, names: list[str], items: Sequence[Token]) -> Value | None:
    """Read `"a".to_string()`, `5u64` or `5.minutes`."""
    if any(each.kind not in ("name", "(") and each.text != "." for each in items[1:]):
        return None
    if first.kind == "string":
        is_plain = not first.text.startswith("f") and "${" not in first.text
        is_converted = _CONVERSIONS.issuperset(map(str.lower, names))
        return of_text(f'"{first.content}"') if is_plain and is_converted else None
    number = re.sub(rf"(?i)_?(?:{_NUMBER_TYPE})$", "", first.text)
    value = of_text(" ".join([number, *names[:1]]))
    return value if value.kind != "text" else None


def _of_call(function: str, group: Token) -> Value | None:
    """Read `Some(5)`, `Duration::from_secs(5)` or `timedelta(days=5)`."""
    arguments = tokens.split(group.items)
    if len(arguments) != 1:
        return None
    pair = tokens.keyed(arguments[0])
    inner = of_code(pair[1] if pair else arguments[0])
    unit = re.sub(r"^(?:from|of)_?", "", (pair[0].text if pair else function).lower())
    if inner and inner.kind == "number" and len(unit) > 3 and unit in UNITS:
        return of_text(f"{inner.text} {unit}")
    return inner if function.lower() in _CONVERSIONS and not pair else None


def _product(items: Sequence[Token], texts: list[str]) -> Value | None:
    sign = texts.index("*" if "*" in texts else "<")
    is_shift = texts[sign : sign + 2] == ["<", "<"]
    left, right = of_code(items[:sign]), of_code(items[sign + 1 + is_shift :])
    if not left or not right or not {left.kind, right.kind} <= {"number", "time"}:
        return None
    if texts[sign] == "<" and not (is_shift and 0 <= right.amount < 64):
        return None
    amount = left.amount * (2**right.amount if is_shift else right.amount)
    if "time" in (left.kind, right.kind):
        return Value("time", _shortest_time(amount), amount)
    return Value("number", f"{amount:.15g}", amount)


def _shortest_time(seconds: float) -> str:
    units = ((3600, "h"), (60, "m"), (1, "s"))
    factor, unit = next((each for each in units if seconds % each[0] == 0), (0.001, "ms"))
    return f"{seconds / factor:.15g}{unit}"


def agree(stated: Value, real: Value) -> bool:
    """Say whether there is a reading, such as a number's implied unit, in which they are equal."""
    kinds = {stated.kind, real.kind}
    if "type" in kinds:  # A union that has grown still takes what was stated.
        given, declared = (set(re.findall(r"\w+", each.text.lower())) for each in (stated, real))
        members = {"true", "false"} if not declared.isdisjoint(("bool", "boolean")) else set()
        is_quoted = re.search("[\"']", stated.text)
        wider = ("any", "unknown", *(("str", "string") if is_quoted else ()))
        return not declared.isdisjoint(wider) or given - members <= declared
    if kinds == {"list"}:
        return sorted(stated.text[1:-1].split(", ")) == sorted(real.text[1:-1].split(", "))
    if kinds == {"word"}:
        return _WORDS[stated.text.lower()] == _WORDS[real.text.lower()]
    if not kinds <= {"number", "time", "size"}:
        # An enum's member stands for its name, as in `Mode.FAST` and "fast".
        words = (
            re.split(r"\.|::", v.text)[-1] if "name" in kinds else v.text for v in (stated, real)
        )
        return len({re.sub(r"[-_]|^:", "", word.lower()) for word in words}) == 1
    if len(kinds) == 1:
        return _is_close(stated.amount, real.amount, "size" in kinds)
    if "number" not in kinds:
        return False
    bare, measured = (stated, real) if stated.kind == "number" else (real, stated)
    is_size = measured.kind == "size"
    readings = (bare.amount * factor for factor in _IMPLIED[measured.kind])
    return any(_is_close(reading, measured.amount, is_size) for reading in readings)


def _is_close(a: float, b: float, is_size: bool) -> bool:
    return math.isclose(a, b, rel_tol=0.075 if is_size else 1e-9)  # 1,000 and 1,024 are both kilo.
