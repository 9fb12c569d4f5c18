"""The findings of the last check, from which `--since` starts in a large project."""

from collections.abc import Sequence
from typing import Any

from truelore.core.findings import Finding
from truelore.documents.parsers import is_document
from truelore.git import file_listing
from truelore.system.stat import stat_key
from truelore.verify import change, keys
from truelore.verify.change import Change
from truelore.verify.check_documents import DocumentCheck
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import basename
from truelore.verify.history import causes

# With fewer claims than this, a whole check is as quick.
MIN_CLAIMS = 300


class LastCheck:
    def __init__(self, checkout: Checkout, scopes: Sequence[str], strict: bool) -> None:
        project = checkout.project
        self._checkout, self._strict = checkout, strict
        self._key = f"last check {strict} {list(scopes)}"
        self._tag = (
            f"{tuple(project.config._replace(tables={}))} {stat_key(project.head.shallow_file)}"
        )
        self._stored: Any = None  # Each file's version, the findings as rows, and their causes.

    def change_since(self, base: str) -> Change | None:
        """Return what differs from `base` or from the last check. None calls for a whole check."""
        checkout, git = self._checkout, self._checkout.project.git
        self._stored = checkout.project.memo.get(self._key, self._tag)
        if self._strict or not self._stored or not git or checkout.files.submodules:
            return None  # What `--strict` lists can follow from any line of a function.
        at_base, joined = file_listing.of_commit(git, base).versions, Change(set(), set(), set())
        # A version that was never committed cannot be read any more.
        last = {
            path: at_base[path] if file_listing.on_disk(version) else version
            for path, version in self._stored[0].items()
            if path in at_base or not file_listing.on_disk(version)
        }
        for old in [at_base] if last == at_base else [at_base, last]:
            part = change.between(checkout.contents, old, checkout.versions)
            if part is None:
                return None
            joined.update(part)
        for path, version in self._stored[0].items():
            if file_listing.on_disk(version) and is_document(path):  # Its edits may be undone.
                joined.documents.add(path)
                joined.keys.add(keys.ANCHOR + keys.whole_key(basename(path).partition(".")[0]))
        for finding in map(Finding.from_row, self._stored[1]):
            words = keys.keys_of(finding.text)
            joined.keys.update(
                joined.added.intersection(m + w for w in words for m in ("", keys.ANCHOR))
            )
            is_uncommitted = causes.is_traced(finding) and not finding.commit
            if is_uncommitted or file_listing.on_disk(self._stored[0].get(finding.file, "")):
                joined.documents.add(finding.file)  # Its cause may have been undone or committed.
        return joined

    def complete(self, run: DocumentCheck, made: Change | None) -> None:
        """Add the findings on claims that were not verified again, and store the whole."""
        if made and self._stored:
            for finding in map(Finding.from_row, self._stored[1]):
                if finding.file not in made.documents and finding[:3] not in run.examined:
                    run.keep(finding, self._stored[2].get(finding[:3]))
        if made or len(run.examined) >= MIN_CLAIMS:
            rows = [finding.as_row() for finding in run.findings]
            stored = dict(self._checkout.versions), rows, run.causes
            self._checkout.project.memo.put(self._key, stored, self._tag)
