"""Maintain the table of direct children in each folder's INDEX.md, and keep all other text."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from itertools import takewhile
from typing import NamedTuple
from urllib.parse import unquote

from truelore.documents import edits
from truelore.documents.document import Document
from truelore.documents.edits import Edit
from truelore.project import discovery

NAME = "INDEX.md"
_MAX_DESCRIPTION = 80
_UPDATED = re.compile(r"> Auto-generated\. Updated: ([\d-]*)")
_COUNT = re.compile(r"\(\d+ file(?:s|\(s\))?\)")
_CHILD_NAME = re.compile(
    r"[^./][^/]*(?:/|\.(?:mdx?|markdown|txt|ya?ml|json|toml|csv|pdf|png|jpe?g|svg|html|docx|xlsx"
    r"|sh|py))",
    re.IGNORECASE,
)
_HEADER = re.compile(r"\W*name\W*\|.*description", re.IGNORECASE)
_UNLISTED = re.compile(r"(?:^|/)(?:\.|node_modules/)|[\r\n\ud800-\udfff]")
_CELL = re.compile(r"\s*\|?\s*((?:\\\||[^|])*)")


class FolderListing(NamedTuple):
    children: list[str]  # Folders first, each ending in a slash.
    sizes: Mapping[str, int]  # How many files each of those folders holds, at any depth.


def is_index(path: str) -> bool:
    return posixpath.basename(path) == NAME


def folders(
    paths: Iterable[str], documents: Iterable[str], scopes: Sequence[str]
) -> dict[str, FolderListing]:
    """Return each folder under `scopes` that holds a document at some depth."""
    children: dict[str, set[str]] = defaultdict(set)
    sizes: Counter[str] = Counter()
    document_paths, wanted, name_taken = set(documents), set(), set()
    for path in paths:
        if not (around := [scope for scope in scopes if discovery.within(path, [scope])]):
            continue
        folder, name = posixpath.split(path)
        if name.lower() in ("index.md", "index.mdx") and name != NAME:
            name_taken.add(folder)  # It would be the same file on some disks, or the same page.
        if name == NAME and folder and path in document_paths:
            wanted.add(folder)
        if name == NAME or _UNLISTED.search(path.removeprefix(max(around, key=len))):
            continue
        while discovery.within(folder, scopes):
            children[folder].add(name)
            sizes[folder] += 1
            if path in document_paths:
                wanted.add(folder)
            if not folder:
                break
            folder, name = posixpath.dirname(folder), f"{posixpath.basename(folder)}/"
    found = {}
    for folder in sorted(wanted - name_taken):
        names = sorted(children[folder], key=_sort_key)
        counts = {n: sizes[posixpath.join(folder, n[:-1])] for n in names if n.endswith("/")}
        found[folder] = FolderListing(names, counts)
    return found


def _sort_key(name: str) -> tuple[bool, str, str]:
    return not name.endswith("/"), name.casefold(), name


def _file_count(size: int) -> str:
    return "(1 file)" if size == 1 else f"({size} files)"


def _cell(description: str, size: int | None) -> str:
    count = "" if size is None else f" {_file_count(size)}"
    text = re.sub(r"([\\|<\[`])", r"\\\1", " ".join(description.split()))
    if len(text + count) > _MAX_DESCRIPTION:
        text = text[: _MAX_DESCRIPTION - len(count) - 1].rstrip("\\ ") + "…"
    return text + count


def _row(name: str, description: str, size: int | None, columns: int) -> str:
    code = f"`` {name} ``" if "`" in name else f"`{name}`"
    cells = [code.replace("|", r"\|"), _cell(description, size), *[""] * (columns - 2)]
    return f"| {' | '.join(cells[: max(columns, 1)])} |"


def _name_in(row: str) -> str:
    cell = _CELL.match(row)
    text = cell[1].strip().replace(r"\|", "|") if cell else ""
    if link := re.fullmatch(r"\[[^\]]*\]\((?:\./)?([^)]*)\)", text):
        return link[1].replace("%20", " ")
    return text[3:-3] if text.startswith("`` ") else text.strip("`*")


def _updated_row(row: str, size: int | None, description: str, former: Iterable[str]) -> str:
    """Update a row's file count, and its description if that is exactly a `former` one."""
    if size is not None and f"({size} file" not in row:
        row = _COUNT.sub(_file_count(size), row)
    name = _CELL.match(row)
    cell = _CELL.match(row, name.end()) if name else None
    written, wanted = cell[1].rstrip() if cell else "", _cell(description, size)
    if cell and written != wanted and any(_cell(each, size) == written for each in former):
        return row[: cell.start(1)] + wanted + row[cell.start(1) + len(written) :]
    return row


def _find_table(document: Document) -> tuple[int, list[int]] | None:
    """Return the line numbers of the index table's header and of its rows."""
    blocks = iter(document.outline.blocks)
    for block in blocks:
        line = document.line_of(block.start)
        if block.kind == "header" and _HEADER.match(document.lines(line, line)):
            rows = takewhile(lambda each: each.kind == "row", blocks)
            return line, [document.line_of(row.start) for row in rows]
    return None


class Refreshed(NamedTuple):
    document: Document
    added: int
    removed: Sequence[str] = ()  # Whole rows, as they may hold text that a person wrote.


def refreshed(
    document: Document,
    folder: FolderListing,
    describe: Callable[[str], str],
    day: date,
    former: Callable[[str], Iterable[str]] = lambda _: (),
    newline: str = "\n",
) -> Refreshed:
    """Add and remove rows to match `folder`. A description that a person wrote is kept.

    `newline` is for a document that has no line end, as when its other lines were pruned.
    """
    table = _find_table(document)
    if not table:
        return _with_new_table(document, folder, describe, day, newline)
    header, lines = table
    columns = len(re.findall(r"(?<!\\)\|", document.lines(header, header).strip().strip("|"))) + 1
    old = [document.lines(line, line) for line in lines]
    present = {name.rstrip("/"): name for name in folder.children}
    rows, removed, listed = [], [], set()
    for row in old:
        name = _name_in(row)
        if child := present.get(name.rstrip("/")):
            listed.add(child)
            size = folder.sizes.get(child)
            rows.append((child, _updated_row(row, size, describe(child), former(child))))
        elif _CHILD_NAME.fullmatch(name):
            removed.append(row)
        else:  # It does not name a file or folder, so it stays.
            rows.append((name, row))
    elsewhere = "\n".join(
        line
        for number, line in enumerate(document.text.splitlines(), 1)
        if not header <= number <= max(lines, default=header)
    )
    new = _unmentioned(
        [name for name in folder.children if name not in listed], elsewhere, document
    )
    is_sorted = [name for name, _ in rows] == sorted((name for name, _ in rows), key=_sort_key)
    rows += [(name, _row(name, describe(name), folder.sizes.get(name), columns)) for name in new]
    if is_sorted:
        rows.sort(key=lambda pair: _sort_key(pair[0]))
    if [row for _, row in rows] == old:
        return Refreshed(document, 0)
    start = document.line_starts[header] + len(document.lines(header + 1, header + 1))
    end = document.line_starts[lines[-1] - 1] + len(old[-1]) if lines else start
    above = document.text[: document.line_starts[header]]
    newline = "\r\n" if above.endswith("\r\n") else above[-1]  # The table's own.
    changes = [Edit(start, end, "".join(newline + row for _, row in rows))]
    if updated := _UPDATED.search(document.text, 0, start):
        changes.append(Edit(*updated.span(1), str(day)))
    return Refreshed(edits.apply(document, changes), len(new), removed)


def _unmentioned(names: Sequence[str], text: str, document: Document) -> list[str]:
    wiki_links = (link.target for link in document.outline.links if link.kind == "wikilink")
    notes = {posixpath.basename(each.partition("#")[0]).casefold() for each in wiki_links}
    names = [name for name in names if name.casefold().removesuffix(".md") not in notes]
    text = unquote(text)
    present = (name for name in names if name in text)  # Cheaper than a pattern for each name.
    mentioned = {n for n in present if re.search(rf"(?<![\w-])(?<!\w/){re.escape(n)}", text)}
    return [name for name in names if name not in mentioned]


def _with_new_table(
    document: Document,
    folder: FolderListing,
    describe: Callable[[str], str],
    day: date,
    newline: str,
) -> Refreshed:
    """Append a table of the children that the document does not mention yet."""
    if not (new := _unmentioned(folder.children, document.text, document)):
        return Refreshed(document, 0)
    rows = [_row(name, describe(name), folder.sizes.get(name), 2) for name in new]
    header = ["| Name | Description |", "|------|-------------|"]
    table = "\n".join([f"> Auto-generated. Updated: {day}\n", *header, *rows])
    title = title_of(posixpath.basename(posixpath.dirname(document.path)) or "index")
    text, end = table if document.text.strip() else f"# {title}\n\n{table}", len(document.text)
    if len(document.line_starts) > 1:
        edited = edits.append(document, text)
    else:
        text = f"\n\n{text}\n" if end else f"{text}\n"
        edited = edits.apply(document, [Edit(end, end, text.replace("\n", newline))])
    return Refreshed(edited, len(rows)) if _find_table(edited) else Refreshed(document, 0)


def title_of(name: str) -> str:
    text = " ".join(re.split(r"[\s_<>-]+", name)).strip() or name
    return text[:1].upper() + text[1:]
