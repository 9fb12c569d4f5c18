"""Find what a document's samples use: in code blocks, and in spans that call something."""

import re
from collections.abc import Iterator, Sequence

from truelore.core.patterns import lazy
from truelore.verify.claims.page import Code, Part
from truelore.verify.claims.reference import MAX_CHARACTERS
from truelore.verify.syntax import dialects
from truelore.verify.syntax.dialects import Dialect
from truelore.verify.syntax.uses import SampleReader, Use

_PROMPT = lazy(r"(?:>>>|\.\.\.|iex(?:\(\d+\))?>|\.\.\.>)(?: |$)")
_UNLABELLED = ("", "text", "txt", "default")
_CHAIN = lazy(r"\w+(?:(?:\.|::)[A-Za-z_]\w*){2,}")
_CALL_IN_SPAN = lazy(
    r"[\w>]\(\s*[^\s)]|\)(?:\.|->)\w|\$\w+->|^new |^\.[a-z]+(?:_[a-z]|[A-Z])\w*$|\w\\[A-Z]"
)


def uses(parts: Sequence[Part]) -> Iterator[tuple[Part, Dialect, Use]]:
    """Yield each use, with its offset in the document."""
    blocks: dict[Dialect, list[tuple[Part, Code]]] = {}
    for part in parts:
        code = part.code() if part.lines else None
        if code and (dialect := dialect_of(part.block.language, code.text)):
            blocks.setdefault(dialect, []).append((part, code))
        for use in _in_spans(part):
            yield part, dialects.UNKNOWN, use
    for dialect, samples in blocks.items():
        found = SampleReader(dialect).read([_without_prompts(code.text) for _, code in samples])
        for (part, code), its_uses in zip(samples, found, strict=True):
            yield from ((part, dialect, use._replace(at=code.offset(use.at))) for use in its_uses)


def _in_spans(part: Part) -> Iterator[Use]:
    for span in part.spans:
        text = part.source[span.start - part.block.start : span.end - part.block.start]
        if len(text) <= MAX_CHARACTERS and _CALL_IN_SPAN.search(text):
            for use in next(SampleReader(dialects.UNKNOWN).read([text])):
                # Prose shortens a call, so the number of its arguments means nothing.
                if not use.path.steps[-1].startswith("#"):
                    yield use._replace(at=span.start + use.at)
        elif _CHAIN.fullmatch(text):  # Its last name is a symbol's claim, but any may be lost.
            for use in next(SampleReader(dialects.UNKNOWN).read([text])):
                if 0 < use.at < len(text) - len(use.text):
                    yield use._replace(at=span.start + use.at)


def dialect_of(fence: str, text: str) -> Dialect | None:
    if fence not in _UNLABELLED:
        return dialects.BY_FENCE.get(fence)
    if ">>> " in text or re.search(
        r"(?m)^(?:from [\w.]+ import \w|import [\w.]+$|def \w+\()", text
    ):
        return dialects.PYTHON
    if re.search(r"(?m)^import .* from ['\"]|= require\(", text):
        return dialects.JAVASCRIPT
    is_code = re.search(r"(?m)^\s*(?:[\w$ ]+= ?)?[\w$.:>-]+\(.*[(),;{]\s*$", text)
    return dialects.UNKNOWN if is_code else None


def _without_prompts(text: str) -> str:
    """Blank an interactive session's prompts and output, keeping every offset."""
    if ">>> " not in text and "iex" not in text:
        return text
    lines = []
    for line in text.split("\n"):
        indent = len(line) - len(line.lstrip())
        prompt = _PROMPT.match(line, indent)
        lines.append(" " * prompt.end() + line[prompt.end() :] if prompt else " " * len(line))
    return "\n".join(lines) if any(map(str.strip, lines)) else text
