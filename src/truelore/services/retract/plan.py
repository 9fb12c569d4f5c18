"""Work out what a retraction marks and edits. Nothing is written here."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from truelore.core.encoding import decode_loosely
from truelore.core.errors import DocumentError, TrueloreError
from truelore.documents.document import Document
from truelore.project import tombstones
from truelore.project.project import Project
from truelore.releases import factory as corpora
from truelore.retrieval import indexer
from truelore.review.changeset import Changeset
from truelore.review.inbox import Inbox
from truelore.services.retract.cut import span_of, without
from truelore.services.retract.derived import Derived
from truelore.services.retract.targets import Target
from truelore.text import sentence_hashes

# A sentence that this many other documents share is boilerplate, and no copy.
_COMMON = 3
_SHORTEST = 4


class Plan(NamedTuple):
    marks: list[str]
    ids: set[str]  # Proposals whose records go.
    common: int  # Sentences that stay in other documents.
    released: list[str]  # Other documents of the releases that hold some of it,
    own: list[str]  # and other files of the project, where removing it waits for review.


def plan(project: Project, target: Target, workspace: Changeset) -> Plan:
    """Plan the edits to the person's own files in `workspace`."""
    derived = Derived(project)
    each_version = [_marks(document) for document in target.documents]
    wanted = {mark for group in each_version for mark in group}
    finder = sentence_hashes.Finder(wanted)
    shared, seen = Counter[str](), set[tuple[str, str]]()
    for path, text, _ in _others(project, target) if wanted else ():
        found = finder.marks_in(text)
        is_copy = path in derived.names or any(group <= found for group in each_version)
        if not is_copy:
            shared.update(mark for mark in found if (path, mark) not in seen)
            seen |= {(path, mark) for mark in found}
    common = {
        m
        for m, n in shared.items()
        if n >= _COMMON or sentence_hashes.size(m) < sentence_hashes.TELLING
    }
    bodies = [d.text[d.front_matter.body_start :] for d in target.documents]
    kept = wanted - common | {mark for body in bodies if (mark := sentence_hashes.of_whole(body))}
    kept |= {mark for piece in target.pieces for mark in sentence_hashes.of_text(piece)}
    if sum(map(sentence_hashes.size, kept)) < _SHORTEST:
        raise TrueloreError(
            f"{target.name} has too little text to be known again. Edit it instead."
        )

    finder = sentence_hashes.Finder.of_groups([kept])
    quoted = {
        item.proposal.id
        for item in Inbox(project).items()
        if item.proposal.kind == "entry"
        and any(e.source in target.paths or finder.spans(e.quote) for e in item.proposal.evidence)
    }
    entries = derived.entries(target.paths, {*target.ids, *quoted}, finder)
    if target.file in derived.names:  # There, an entry's key and citation hide its sentence.
        named = " ".join(" ".join([*target.pieces, *bodies]).split())
        entries += [entry for entry in derived.all_entries() if f" {entry.text}" in named]
    # An entry may be in other words, which teammates' copies must be known by too.
    reworded = (mark for entry in entries for mark in sentence_hashes.of_text(entry.text))
    kept |= {mark for mark in reworded if sentence_hashes.size(mark) >= sentence_hashes.TELLING}
    finder = sentence_hashes.Finder.of_groups([kept])

    if target.file and target.lines:
        document = workspace.document(target.file)
        workspace.put(without(document, [span_of(document, target.lines)]))
    elif target.file:
        workspace.write(target.file, None)
    derived.remove(workspace, entries, finder)
    edited = {name: data or b"" for name, _, data in workspace.changes()}
    holders = {
        (path, is_own)
        for path, text, is_own in _others(project, target)
        if finder.spans(decode_loosely(edited[path]) if is_own and path in edited else text)
    }
    released, own = (sorted(p for p, is_own in holders if is_own == side) for side in (False, True))
    ids = {*target.ids, *quoted, *(entry.id for entry in entries)}
    telling = sum(sentence_hashes.size(mark) >= sentence_hashes.TELLING for mark in common)
    return Plan(sorted(kept), ids, telling, released, own)


def _marks(document: Document) -> set[str]:
    """Of front matter only sentences count. Its other fields are the same in many documents."""
    values = document.front_matter.fields.values()
    items = [item for value in values for item in (value if isinstance(value, list) else [value])]
    phrases = [item for item in items if isinstance(item, str) and item.count(" ") >= 3]
    body = document.text[document.front_matter.body_start :]
    return set(sentence_hashes.of_text("\n\n".join([*phrases, body])))


def _others(project: Project, target: Target) -> Iterator[tuple[str, str, bool]]:
    """Yield each other document's path and text, and whether it is one of the project's own."""
    for path in indexer.own_documents(project):
        if path != target.file or target.lines:
            with suppress(DocumentError):
                yield path, Document.load(project.root, path).text, True
    if corpora.exists(project):
        with corpora.opened(project) as corpus:
            for version in corpus.versions().values():
                if version.path not in target.paths:
                    yield version.path, corpus.text(version.number), False


def add_tombstone(workspace: Changeset, marked: Sequence[str]) -> None:
    name, data = tombstones.record_of(marked)
    workspace.write(f"{tombstones.FOLDER}/{name}.json", data)
