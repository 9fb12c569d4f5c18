"""Show the Markdown parser the containers and comments that site generators add to its syntax.

Each marker is masked by CommonMark of the same length, so every offset stays as it is.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from truelore.documents.outline import Outline, Ranges

ITEM = "-   x"  # A list item holds what is indented by four below it.
TITLE = "#  "  # A heading ends with its line.
OPENERS = (ITEM, TITLE)

_SIGN = re.compile(r"!!!|\?\?\?|===[!+]* +\"|:::|(?:```|~~~) ?\{")
_MARKER = re.compile(
    r"""(?mx)^(?P<indent>[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)])[ ]++)?)
    (?: (?P<fence>`{3,}+(?![^`\n]*+`)|~{3,}+|:{3,}+) (?P<info>[^\n]*+)
      | (?:!!![ ]?|\?\?\?\+?[ ]?)(?=[\w"]{2}|[ ]+\w) | ===[!+]{0,2}[ ]++(?=") )"""
)
_NEXT_INDENT = re.compile(r"(?:[ \t\r]*+\n)++([ \t]*+)")
_MYST_NAME = re.compile(r" *\{([\w:-]+)\}")
_MDX_COMMENT = re.compile(r"\{/\*(?:(?!\{/\*|\*/\}).)*+\*/\}", re.DOTALL)
# MyST's directives whose body is Markdown. Between backticks, any other may hold code.
_PROSE_DIRECTIVE = re.compile(
    r"admonition|attention|caution|danger|error|hint|important|note|seealso|tip|todo|warning"
    r"|version(?:added|changed|removed)|deprecated|figure|(?:list-)?table|glossary|only|topic"
    r"|sidebar|margin|epigraph|container|div|toggle|dropdown|card|tabs?|(?:tab|grid)-[\w-]+|grid"
    r"|group-tab|(?:py|js|c|cpp|std):\w+|function|class|method|attribute|option|envvar|confval"
)
_LITERAL_DIRECTIVE = re.compile(
    r"code(?:-block|-cell)?|sourcecode|eval-rst|(?:literal)?include|toctree|image|auto\w+|math"
    r"|mermaid|raw|(?:py:)?(?:current)?module|doctest|test\w+"
)


class Mask(NamedTuple):
    start: int
    text: str


def masks(text: str, start: int) -> list[Mask]:
    found = list(_of_containers(text, start)) if _SIGN.search(text, start) else []
    if "{/*" in text:
        for comment in _MDX_COMMENT.finditer(text, start):
            found += [Mask(comment.start(), "<? "), Mask(comment.end() - 3, " ?>")]
    return sorted(found)


def _of_containers(text: str, start: int) -> Iterator[Mask]:
    opened: list[str] = []  # The fences of the containers around this line.
    code = ""  # The fence of the code block around it.
    for line in _MARKER.finditer(text, start):
        at, fence, info = line.end("indent"), line["fence"], (line["info"] or "").strip()
        if code:
            if fence and not info and fence.startswith(code):
                code = ""
                if fence[0] == ":":
                    yield Mask(at, "~" * len(fence))
        elif not fence:
            yield Mask(at, ITEM)
        elif not info and opened and fence.startswith(opened[-1]):
            opened.pop()
            yield Mask(at, " " * len(fence))
        elif not _holds_markdown(fence, info):
            code = fence
            if fence[0] == ":":
                yield Mask(at, "~" * len(fence))
        elif info and not re.fullmatch(r"\w+(?:\.\w+)+", info):  # That is mkdocstrings' syntax.
            opened.append(fence)
            below = _NEXT_INDENT.match(text, line.end())
            is_indented = below and len(below[1].expandtabs(4)) >= len(line["indent"]) + 4
            if is_indented and len(fence + info) >= len(ITEM):
                yield Mask(at, ITEM)
            else:
                yield from (Mask(at, TITLE), Mask(at + len(TITLE), " " * (len(fence) - len(TITLE))))


def _holds_markdown(fence: str, info: str) -> bool:
    name = _MYST_NAME.match(info)
    if fence[0] == ":":
        return not (name and _LITERAL_DIRECTIVE.fullmatch(name[1]))
    return bool(
        name and _PROSE_DIRECTIVE.fullmatch(name[1]) and not _LITERAL_DIRECTIVE.fullmatch(name[1])
    )


def masked(text: str, masks: list[Mask]) -> str:
    pieces, position = [], 0
    for start, mask in masks:
        if start >= position:
            pieces += [text[position:start], mask]
            position = start + len(mask)
    return "".join(pieces) + text[position:]


def outside_code(masks: list[Mask], outline: Outline) -> list[Mask]:
    """Drop the masks that turned out to lie in code, whose text must stay as it is."""
    if not masks:
        return masks
    blocks = [(block.start, block.end) for block in outline.blocks if block.kind == "code"]
    code = Ranges(blocks + [(span.start, span.end) for span in outline.code_spans])
    return [mask for mask in masks if mask.text.startswith("~") or mask.start not in code]
