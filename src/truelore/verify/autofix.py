"""Apply the renames that are certain."""

import difflib
from itertools import groupby
from typing import NamedTuple

from truelore.core.errors import DocumentError
from truelore.core.findings import Finding
from truelore.documents import edits
from truelore.documents.document import Document
from truelore.documents.outline import Outline
from truelore.verify.kinds.registry import kind_named


class FixResult(NamedTuple):
    fixed: list[Finding]
    diff: str
    failures: list[str]


def apply(root: str, findings: list[Finding], write: bool) -> FixResult:
    """Apply the fixable findings. A file where that fails is unchanged, and is in `failures`."""
    fixed, diffs, failures = [], [], []
    fixable = sorted((each for each in findings if each.fixable), key=lambda each: each[:3])
    for path, group in groupby(fixable, lambda finding: finding.file):
        its_findings = list(group)
        try:
            before = Document.load(root, path)
            after = edits.apply(before, [edit for f in its_findings for edit in _edits(before, f)])
            if _shape(after.outline) != _shape(before.outline):
                raise DocumentError(path, "the new name would change its Markdown; edit it by hand")
            if write:
                edits.save(root, before, after)
        except DocumentError as error:
            failures.append(str(error))
            continue
        fixed += its_findings
        diffs.append(_diff(before, after))
    return FixResult(fixed, "".join(diffs), failures)


def _edits(document: Document, finding: Finding) -> list[edits.Edit]:
    starts = document.line_starts
    start = starts[min(finding.line, len(starts)) - 1] + finding.column - 1
    if not document.text.startswith(finding.text, start) or finding.suggestion is None:
        raise DocumentError(document.path, "it changed while truelore ran; run the command again")
    found = [edits.Edit(start, start + len(finding.text), finding.suggestion)]
    # In `[old.md](old.md)`, the label is the target too.
    for opening, closing in (("[", "]("), ("[`", "`](")):
        is_repeated = document.text.endswith(opening + finding.text + closing, 0, start)
        if is_repeated and kind_named(finding.kind).fixes_label:
            end = start - len(closing)
            found.append(edits.Edit(end - len(finding.text), end, finding.suggestion))
    return found


def _shape(outline: Outline) -> tuple[list[str], int, int]:
    return [block.kind for block in outline.blocks], len(outline.links), len(outline.code_spans)


def _diff(before: Document, after: Document) -> str:
    old, new = (each.lines(1, len(each.line_starts)).split("\n") for each in (before, after))
    lines = difflib.unified_diff(old, new, f"a/{before.path}", f"b/{after.path}", n=1, lineterm="")
    return "\n".join(lines) + "\n"
