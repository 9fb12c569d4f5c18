"""INDEX.md in each folder: a table of its direct children. All else in the file is a person's."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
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
_A_CHILD = re.compile(
    r"[^./][^/]*(?:/|\.(?:mdx?|markdown|txt|ya?ml|json|toml|csv|pdf|png|jpe?g|svg|html|docx|xlsx"
    r"|sh|py))",
    re.IGNORECASE,
)
_CELL = re.compile(r"\s*\|?\s*((?:\\\||[^|])*)")


class Folder(NamedTuple):
    children: list[str]  # Folders first, each ending in a slash.
    sizes: Mapping[str, int]  # How many files each of those folders holds, at any depth.


def folders(
    paths: Iterable[str], documents: Iterable[str], scopes: Sequence[str]
) -> dict[str, Folder]:
    """Return each folder under `scopes` that holds a document at some depth."""
    children: dict[str, set[str]] = defaultdict(set)
    sizes: Counter[str] = Counter()
    marked, wanted, taken = set(documents), set(), set()
    for path in paths:
        if not discovery.within(path, scopes):
            continue
        folder, name = posixpath.split(path)
        if name.lower() == NAME.lower() and name != NAME:
            taken.add(folder)  # On many disks it would be the same file.
        inner = path[len(max((s for s in scopes if discovery.within(path, [s])), key=len)) :]
        if name == NAME or re.search(r"(?:^|/)(?:\.|node_modules/)|[\r\n\ud800-\udfff]", inner):
            continue
        while discovery.within(folder, scopes):
            children[folder].add(name)
            sizes[folder] += 1
            wanted |= {folder} if path in marked else set()
            if not folder:
                break
            folder, name = posixpath.dirname(folder), f"{posixpath.basename(folder)}/"
    wanted |= {
        posixpath.dirname(p)
        for p in marked
        if p.endswith(f"/{NAME}") and discovery.within(p, scopes)
    }
    return {
        folder: Folder(
            sorted(children[folder], key=_order),
            {
                name: sizes[posixpath.join(folder, name[:-1])]
                for name in children[folder]
                if name[-1] == "/"
            },
        )
        for folder in sorted(wanted - taken)
    }


def _order(name: str) -> tuple[bool, str, str]:
    return not name.endswith("/"), name.casefold(), name


def _cell(description: str, size: int | None) -> str:
    count = "" if size is None else f" ({size} file{'s' * (size != 1)})"
    text = re.sub(r"([\\|<\[`])", r"\\\1", " ".join(description.split()))
    if len(text + count) > _MAX_DESCRIPTION:
        text = text[: _MAX_DESCRIPTION - len(count) - 1].rstrip("\\ ") + "…"
    return text + count


def _row(name: str, description: str, size: int | None, columns: int) -> str:
    spelt = f"`` {name} ``" if "`" in name else f"`{name}`"
    cells = [spelt.replace("|", r"\|"), _cell(description, size), *[""] * (columns - 2)]
    return f"| {' | '.join(cells[: max(columns, 1)])} |"


def _name_in(row: str) -> str:
    cell = _CELL.match(row)
    text = cell[1].strip().replace(r"\|", "|") if cell else ""
    if link := re.fullmatch(r"\[[^\]]*\]\((?:\./)?([^)]*)\)", text):
        return link[1].replace("%20", " ")
    return text[3:-3] if text.startswith("`` ") else text.strip("`*")


def _followed(row: str, size: int | None, description: str, former: Iterable[str]) -> str:
    """Return the row with its child's description, if it has an earlier one word for word."""
    if size is not None and f"({size} file" not in row:
        row = _COUNT.sub(f"({size} file{'s' * (size != 1)})", row)
    name = _CELL.match(row)
    cell = _CELL.match(row, name.end()) if name else None
    written, wanted = cell[1].rstrip() if cell else "", _cell(description, size)
    if cell and written != wanted and any(_cell(each, size) == written for each in former):
        return row[: cell.start(1)] + wanted + row[cell.start(1) + len(written) :]
    return row


def _table(document: Document) -> tuple[int, list[int]] | None:
    """Return the line of the header of our table, and the lines of its rows."""
    found: tuple[int, list[int]] | None = None
    for block in document.outline.blocks:
        line = document.line_of(block.start)
        if found and block.kind != "row":
            break
        if found:
            found[1].append(line)
        elif block.kind == "header" and re.match(
            r"\W*name\W*\|.*description", document.lines(line, line), re.I
        ):
            found = line, []
    return found


class Refreshed(NamedTuple):
    document: Document
    added: int
    removed: Sequence[str] = ()  # The rows, which may hold a person's words.


def refreshed(
    document: Document,
    folder: Folder,
    describe: Callable[[str], str],
    day: date,
    former: Callable[[str], Iterable[str]] = lambda _: (),
) -> Refreshed:
    """A row keeps its words, which may be a person's, unless they are a `former` description."""
    table = _table(document)
    if not table:
        return _begun(document, folder, describe, day)
    header, lines = table
    columns = len(re.findall(r"(?<!\\)\|", document.lines(header, header).strip().strip("|"))) + 1
    old = [document.lines(line, line) for line in lines]
    present, rows, listed = {name.rstrip("/"): name for name in folder.children}, [], set()
    for row in old:
        name = _name_in(row)
        if child := present.get(name.rstrip("/")):
            listed.add(child)
            size = folder.sizes.get(child)
            rows.append((child, _followed(row, size, describe(child), former(child))))
        elif not _A_CHILD.fullmatch(name):  # It names no child, so it is not ours to judge.
            rows.append((name, row))
    removed = [
        row
        for row in old
        if _A_CHILD.fullmatch(name := _name_in(row)) and name.rstrip("/") not in present
    ]
    elsewhere = "\n".join(
        line
        for number, line in enumerate(document.text.splitlines(), 1)
        if not header <= number <= max(lines, default=header)
    )
    new = _unmentioned([name for name in folder.children if name not in listed], elsewhere)
    is_sorted = [name for name, _ in rows] == sorted((name for name, _ in rows), key=_order)
    rows += [(name, _row(name, describe(name), folder.sizes.get(name), columns)) for name in new]
    if is_sorted:
        rows.sort(key=lambda pair: _order(pair[0]))
    if [row for _, row in rows] == old:
        return Refreshed(document, 0)
    start = document.line_starts[header] + len(document.lines(header + 1, header + 1))
    end = document.line_starts[lines[-1] - 1] + len(old[-1]) if lines else start
    changes = [Edit(start, end, "".join(document.newline + row for _, row in rows))]
    if updated := _UPDATED.search(document.text, 0, start):
        changes.append(Edit(*updated.span(1), str(day)))
    return Refreshed(edits.apply(document, changes), len(new), removed)


def _unmentioned(names: Sequence[str], text: str) -> list[str]:
    text = unquote(text)
    return [
        n
        for n in names
        if n not in text or not re.search(rf"(?<![\w-])(?<!\w/){re.escape(n)}", text)
    ]


def _begun(
    document: Document, folder: Folder, describe: Callable[[str], str], day: date
) -> Refreshed:
    """An index by hand gets a table of only those children that it does not mention."""
    if not (new := _unmentioned(folder.children, document.text)):
        return Refreshed(document, 0)
    rows = [_row(name, describe(name), folder.sizes.get(name), 2) for name in new]
    table = "\n".join(
        [
            f"> Auto-generated. Updated: {day}\n",
            "| Name | Description |",
            "|------|-------------|",
            *rows,
        ]
    )
    title = title_of(posixpath.basename(posixpath.dirname(document.path)) or "index")
    edited = edits.append(document, table if document.text.strip() else f"# {title}\n\n{table}")
    return Refreshed(edited, len(rows)) if _table(edited) else Refreshed(document, 0)


def title_of(name: str) -> str:
    text = " ".join(re.split(r"[\s_<>-]+", name)).strip() or name
    return text[:1].upper() + text[1:]
