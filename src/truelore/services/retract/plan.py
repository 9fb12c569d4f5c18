"""Plan a retraction: the sentence fingerprints to record, and the edits. Nothing is written."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from typing import NamedTuple

from truelore.capture import boilerplate, pointers
from truelore.core.encoding import decode_loosely
from truelore.core.errors import DocumentError, TrueloreError
from truelore.documents.document import Document
from truelore.project.project import Project
from truelore.releases import factory
from truelore.retrieval import indexer
from truelore.review.changeset import Changeset
from truelore.review.inbox import Inbox
from truelore.services.retract.cut import span_of, without
from truelore.services.retract.derived import DerivedFiles
from truelore.services.retract.targets import Target
from truelore.text.sentence_hashes import (
    MIN_MATCH_BYTES,
    Finder,
    of_each_form,
    of_text,
    of_whole,
    size,
)

# A sentence that this many other documents share is boilerplate, not a copy.
_BOILERPLATE_DOCUMENTS = 3
_MIN_BYTES = 4


class RetractionPlan(NamedTuple):
    fingerprints: list[str]
    ids: set[str]  # Proposals whose records are deleted.
    common: int  # How many sentences stay in other documents.
    released: list[str]  # Other documents of the releases that hold some of the text,
    own: list[str]  # and other files of the project, where removing it waits for review.


def plan_retraction(project: Project, target: Target, changeset: Changeset) -> RetractionPlan:
    """The edits to the user's own files are added to `changeset`."""
    derived = DerivedFiles(project)
    forms = [_fingerprints(document) for document in target.documents]
    versions = [form for each in forms for form in each if form]
    common = _boilerplate(project, target, versions, derived.names)
    bodies = [each.text[each.front_matter.body_start :] for each in target.documents]
    retracted = set[str]().union(*versions) - common
    retracted.update(*map(of_whole, bodies), *map(of_text, map(boilerplate.without, target.pieces)))
    if sum(map(size, retracted)) < _MIN_BYTES:
        raise TrueloreError(f"{target.name} has too little text to recognize. Edit it instead.")

    finder = Finder.of_groups([retracted])
    ids = {*target.ids} | {
        proposal.id
        for proposal, *_ in Inbox(project).items()
        if proposal.kind == "entry"
        and any(e.source in target.paths or finder.spans(e.quote) for e in proposal.evidence)
    }
    entries = derived.entries(target.paths, ids, finder)
    if target.file in derived.names:  # There, an entry's key and citation hide its sentence.
        named = " ".join(" ".join([*target.pieces, *bodies]).split())
        entries += [entry for entry in derived.all_entries() if f" {entry.text}" in named]
    for entry in entries:  # It may be reworded, and teammates' copies of it must match too.
        retracted.update(each for each in of_text(entry.text) if size(each) >= MIN_MATCH_BYTES)
        ids.add(entry.id)
    finder = Finder.of_groups([retracted])

    if target.file and target.lines:
        document = changeset.document(target.file)
        changeset.put(without(document, [span_of(document, target.lines)]))
    elif target.file:
        changeset.write(target.file, None)
    derived.remove(changeset, entries, finder)
    pointers.remove_dangling(changeset)
    edited = {name: data or b"" for name, _, data in changeset.changes()}
    released, own = set[str](), set[str]()
    for path, text, is_own in _others(project, target):
        if finder.spans(decode_loosely(edited[path]) if is_own and path in edited else text):
            (own if is_own else released).add(path)
    plain = set[str]().union(*(each[0] for each in forms))  # So that each sentence counts once.
    staying = [each for each in common & plain if size(each) >= MIN_MATCH_BYTES]
    return RetractionPlan(sorted(retracted), ids, len(staying), sorted(released), sorted(own))


def _fingerprints(document: Document) -> list[set[str]]:
    """In front matter only sentences count. Its other fields are the same in many documents."""
    values = document.front_matter.fields.values()
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    phrases = [item for item in items if isinstance(item, str) and item.count(" ") >= 3]
    body = document.text[document.front_matter.body_start :]
    return of_each_form(boilerplate.without("\n\n".join([*phrases, body])))


def _boilerplate(
    project: Project, target: Target, versions: Sequence[set[str]], derived: Set[str]
) -> set[str]:
    """Return the target's sentences that many other documents share; short ones, if any does."""
    if not (wanted := set[str]().union(*versions)):
        return set()
    finder, holders = Finder(wanted), defaultdict[str, set[str]](set)
    for path, text, _ in _others(project, target):
        found = finder.fingerprints_in(text)
        is_copy = path in derived or any(version <= found for version in versions)
        if not is_copy:
            for fingerprint in found:
                holders[fingerprint].add(path)
    return {
        fingerprint
        for fingerprint, paths in holders.items()
        if len(paths) >= _BOILERPLATE_DOCUMENTS or size(fingerprint) < MIN_MATCH_BYTES
    }


def _others(project: Project, target: Target) -> Iterator[tuple[str, str, bool]]:
    """Yield each other document's path and text, and whether it is one of the project's own."""
    for path in indexer.indexed_documents(project):
        if path != target.file or target.lines:
            with suppress(DocumentError):
                yield path, Document.load(project.root, path).text, True
    if factory.exists(project):
        with factory.opened(project) as store:
            for version in store.versions().values():
                if version.path not in target.paths:
                    yield version.path, store.text(version.number), False
