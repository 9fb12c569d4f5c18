"""Find the claims that a document makes. Nothing here looks at the checkout."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from truelore.core.findings import Claim
from truelore.documents.document import Document
from truelore.documents.outline import Block, CodeSpan, Link
from truelore.verify.claims import code_blocks, ignore_comments, inline_code, shell
from truelore.verify.claims.inline_code import Reference

_CONTEXT_CHARACTERS = 1500
_SCHEME = re.compile(r"[A-Za-z][\w+.-]*:|//")
_FORGE_FILE = re.compile(
    r"https://(?:github|gitlab)\.com/([\w.-]+/[\w.-]+)(?:/-)?/(?:blob|tree)/(?:main|master"
    r"|HEAD)/([^?#]+)"
)
_PROSE_PATH = re.compile(r"(?<![^\s(*\"'])@?(?:[\w.-]++/)++[\w-]++(?:\.\w++)++(?![\w/*<{])")
_PROSE_NUMBER = re.compile(
    r" (?:v|version |>= ?)?(\d{1,2}(?:\.\d+){0,2})(?:\.x)?\+?(?![\w%/-]|\.\d)"
)
_NAME_BEFORE = re.compile(r"(?<![\w./-])([A-Za-z][\w.-]*\w)[`*]*$")
_COUNTED = frozenset(
    """
        step phase stage part option example section table figure level tier round rule case the
        and version chapter page line item task layer method pattern top last first for with about
        """.split()
)
_PROSE_LIBRARY = re.compile(
    r"(?:ses?|sing|uilt with|uilt on|epends? on|owered by) \**([A-Za-z][\w-]{2,}+)"
    r"(?=\**(?:[.,;:)]|$| (?:for|as|to|and|with|v?\d)\b))",
    re.MULTILINE,
)


class _Setting(NamedTuple):
    """Where a block stands."""

    lead: str
    headings: str


def claims_of(document: Document) -> list[Claim]:
    """Return the document's claims in reading order, less those silenced by a comment."""
    outline = document.outline
    span_starts = [span.start for span in outline.code_spans]
    links = sorted(outline.links, key=lambda link: link.used_at)
    link_starts = [link.used_at for link in links]
    claims: list[Claim] = []
    for block, setting in _settings(document):
        if block.kind == "code":
            claims += _in_code_block(document, block, setting)
            continue
        spans = outline.code_spans[
            bisect_left(span_starts, block.start) : bisect_left(span_starts, block.end)
        ]
        near = links[bisect_left(link_starts, block.start) : bisect_left(link_starts, block.end)]
        source = document.text[block.start : block.end]
        if source.startswith("{/*") and source.rstrip().endswith("*/}"):  # A comment, in MDX.
            continue
        for found, used_at in _in_text(document, block, spans, near):
            claims.append(_claim(document, found, used_at, source, block.start, setting))
    silenced = ignore_comments.silenced_lines(document)
    if silenced:
        claims = [c for c in claims if silenced.isdisjoint((c.line, document.line_of(c.used_at)))]
    return claims


def _settings(document: Document) -> Iterator[tuple[Block, _Setting]]:
    levels = {heading.start: heading.level for heading in document.outline.headings}
    trail: list[tuple[int, str]] = []
    headings = ""
    leads: dict[int, str] = {}  # The latest text at each depth of list.
    header = ""
    for block in document.outline.blocks:
        if block.kind == "heading":
            level = levels[block.start]
            trail = [*(entry for entry in trail if entry[0] < level), (level, block.text[:200])]
            headings, leads = "\n".join(title for _, title in trail), {}
        own_depth = block.kind in ("code", "row")
        above = [text for depth, text in leads.items() if depth < block.depth + own_depth]
        yield (
            block,
            _Setting("\n".join([*above, header] if block.kind == "row" else above), headings),
        )
        if block.kind == "header":
            header = block.text[:200]
        elif block.kind in ("paragraph", "item"):
            leads = {depth: text for depth, text in leads.items() if depth < block.depth}
            leads[block.depth] = block.text[-300:].replace("\n", " ")


def _claim(
    document: Document, found: Reference, used_at: int, source: str, origin: int, setting: _Setting
) -> Claim:
    line, at = document.line_of(found.offset), used_at - origin
    if len(source) > _CONTEXT_CHARACTERS:
        first = max(0, at - _CONTEXT_CHARACTERS // 4)
        source, at = source[first : at + _CONTEXT_CHARACTERS // 4], at - first
    column = found.offset - document.line_starts[line - 1] + 1
    return Claim(
        found.kind, found.text, found.name, line, column, found.offset, used_at,
        found.detail, found.folder, found.weak, source, at, *setting,
    )  # fmt: skip


def _in_code_block(document: Document, block: Block, setting: _Setting) -> Iterator[Claim]:
    lines, position = [], block.start
    if document.text.startswith(("```", "~~~"), position):
        position = document.line_starts[
            min(document.line_of(position), len(document.line_starts) - 1)
        ]
    for text in block.text.splitlines():
        found = document.text.find(text, position, block.end)
        lines.append((found, text if found >= 0 else ""))
        position = max(position, found + len(text))
    for index, reference in code_blocks.references(block.language, lines):
        origin, text = lines[index]
        above = lines[index - 1][1].strip() if index else ""
        lead = f"{setting.lead}\n{above}" if above.startswith(("#", "//")) else setting.lead
        offset = origin + reference.offset
        placed = reference._replace(offset=offset)
        yield _claim(document, placed, offset, text, origin, setting._replace(lead=lead))


def _in_text(
    document: Document, block: Block, spans: list[CodeSpan], links: list[Link]
) -> Iterator[tuple[Reference, int]]:
    """Yield references, with offsets into the document, and where the reader meets each."""
    for link in links:
        if found := _link(document, link):
            yield found, link.used_at
    link_starts = [link.used_at for link in links]
    for span in spans:
        if span.struck or len(span.text) > inline_code.MAX_CHARACTERS:
            continue
        index = bisect_left(link_starts, span.start) - 1
        label_of = links[index] if index >= 0 and span.start < links[index].used_end else None
        text = document.text[span.start : span.end].replace("\n", " ").replace("\r", " ")
        named = inline_code.in_code_span(text) if " " not in text else _in_phrase(text)
        for found in named:
            # A link's label is checked through its target, unless it names code beside it.
            if label_of and (found.kind == "path" or _SCHEME.match(label_of.target)):
                continue
            yield found._replace(offset=span.start + found.offset), span.start + found.offset
    if block.kind != "html":
        for found in _in_prose(document, block, spans, links):
            yield found, found.offset


def _in_phrase(text: str) -> list[Reference]:
    return inline_code.in_code_span(text) or shell.references(text)[0]


def _in_prose(
    document: Document, block: Block, spans: list[CodeSpan], links: list[Link]
) -> Iterator[Reference]:
    source = document.text[block.start : block.end]
    found: list[Reference] = []
    if "/" in block.text:
        for match in _PROSE_PATH.finditer(source):
            paths = inline_code.path_in(match[0], block.start + match.start())
            found += [path._replace(weak=True) for path in paths]
    for match in _PROSE_NUMBER.finditer(source):
        name = _NAME_BEFORE.search(source, max(0, match.start() - 40), match.start())
        is_plain = name and name[1].islower() and match[0].strip().isdigit() and "`" not in name[0]
        if name and not is_plain and name[1].lower() not in _COUNTED:
            text, start = source[name.start() : match.end()], block.start + name.start()
            found.append(Reference("dependency", text, name[1], start, match[1], weak=True))
    for match in _PROSE_LIBRARY.finditer(source):
        start = block.start + match.start(1)
        if not any(other.offset == start for other in found[-20:]):
            found.append(Reference("dependency", match[1], match[1], start, weak=True))
    if not found:
        return
    marked = bytearray(len(source))
    for start, end in [(s.start, s.end) for s in spans] + [(k.used_at, k.used_end) for k in links]:
        marked[start - block.start : end - block.start] = b"\1" * (end - start)
    yield from (
        each for each in found if not marked[each.offset + len(each.text) - 1 - block.start]
    )


def _link(document: Document, link: Link) -> Reference | None:
    target = link.target.strip()
    written = document.text[link.start : link.end]
    if link.kind == "wikilink":
        return Reference("link", written, target.rstrip("\\"), link.start, "wikilink")
    if written.startswith("mdc:"):  # Cursor's own way to link a file, from the project's root.
        return Reference("link", written[4:], target[4:], link.start + 4, "rule")
    if forge := _FORGE_FILE.match(target):
        return Reference("link", written, "/" + forge[2], link.start, "forge", forge[1], weak=True)
    if not target.strip("#") or _SCHEME.match(target):
        return None
    if written != target:
        written = written.strip().removesuffix(")").strip()
    form = "html" if document.text.startswith("<", link.used_at) else ""
    start = document.text.find(written, link.start)
    return Reference("anchor" if target.startswith("#") else "link", written, target, start, form)
