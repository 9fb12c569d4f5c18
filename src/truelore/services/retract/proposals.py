"""Retractions in the inbox: one that an agent asks for, and the removal of retracted copies."""

import re
from collections.abc import Iterator

from truelore.core.errors import DocumentError, TrueloreError
from truelore.documents.document import Document
from truelore.project import paths, tombstones
from truelore.project.project import Project
from truelore.retrieval import access, indexer
from truelore.review.changeset import Changeset
from truelore.review.handler import Handler, Refusal
from truelore.review.inbox import Inbox
from truelore.review.proposal import Proposal, content_id
from truelore.search.store import View
from truelore.services.retract import cut_sentences
from truelore.system.cache import digest

RETRACTION, REMOVAL = "retraction", "removal"
MAX_REASON_CHARACTERS = 1000


def _checksum(project: Project, argument: str, view: View | None) -> tuple[str, str]:
    from truelore.services.retract import targets

    target = targets.resolve(project, argument, view)
    texts = [*target.pieces, *sorted({document.text for document in target.documents})]
    return target.name, digest("\0".join(texts).encode(errors="replace"))


def propose(project: Project, argument: str, reason: str, view: View | None = None) -> Proposal:
    """File a retraction for a person to decide on. Until then nothing is hidden or changed."""
    from truelore.text import secrets

    if not 0 < len(reason.strip()) <= MAX_REASON_CHARACTERS:
        raise TrueloreError(f"give a reason of up to {MAX_REASON_CHARACTERS:,} characters.")
    name, checksum = _checksum(project, argument, view or access.view())
    details = {"target": name, "checksum": checksum, "reason": secrets.redact(reason.strip())}
    fields = RETRACTION, "retract", f"Retract {name}", "agent"
    proposal = Proposal(content_id(RETRACTION, name, checksum), *fields, [], details, score=1.0)
    Inbox(project).offer([proposal])
    return proposal


class RetractionHandler(Handler):
    kind, is_final = RETRACTION, True

    def __init__(self, project: Project) -> None:
        self._project = project
        self._ids: set[str] = set()

    def paths(self, proposal: Proposal) -> list[str]:
        return [re.sub(r":[\d-]+$", "", proposal.details["target"])]

    def describe(self, proposal: Proposal) -> str:
        return (
            f"{proposal.title}: {proposal.details['reason']}\n\n"
            "Accept to remove its text from everywhere it went. That cannot be undone."
        )

    def apply(self, proposal: Proposal, changeset: Changeset) -> None:
        from truelore.services.retract import targets
        from truelore.services.retract.plan import plan_retraction

        name = proposal.details["target"]
        with Project(self._project.root) as project:
            try:
                if _checksum(project, name, None)[1] != proposal.details["checksum"]:
                    raise TrueloreError(f"{name} has changed since; reject this proposal.")
                plan = plan_retraction(project, targets.resolve(project, name), changeset)
            except TrueloreError as error:
                raise Refusal(str(error).rstrip(".")) from None
        self._ids = plan.ids
        tombstone, record = tombstones.record_of(plan.fingerprints)
        changeset.write(f"{tombstones.FOLDER}/{tombstone}.json", record)

    def conclude(self, proposal: Proposal) -> None:
        _purge(self._project, self._ids)


class RemovalHandler(Handler):
    """Finds the project's own files that still hold retracted text."""

    kind, is_final = REMOVAL, True

    def __init__(self, project: Project) -> None:
        self._project = project

    def paths(self, proposal: Proposal) -> list[str]:
        return [proposal.details["path"]]

    def discover(self, problems: list[str]) -> list[Proposal]:
        project, found = self._project, []
        for path, checksum, lines in _files_with_retracted_text(project):
            # Each clone and branch has its own copy, so a teammate's decision does not settle it.
            name = content_id(REMOVAL, project.root, paths.branch(project), path, checksum)
            title = f"Remove retracted text from {path}"
            details = {"path": path, "lines": lines}
            found.append(Proposal(name, REMOVAL, "remove", title, "rules", [], details, score=1.0))
        return found

    def describe(self, proposal: Proposal) -> str:
        lines = ", ".join(map(str, proposal.details["lines"][:20]))
        return (
            f"This file holds text that was retracted (line {lines}). It is served no more. "
            "Accept to remove it from the file too, which cannot be undone."
        )

    def apply(self, proposal: Proposal, changeset: Changeset) -> None:
        from truelore.capture import pointers

        document = changeset.document(proposal.details["path"])
        edited = cut_sentences.without_matches(document, tombstones.load(self._project).finder)
        if edited.data == document.data:
            raise Refusal(f"{document.path} no longer holds retracted text")
        has_text = edited.text[edited.front_matter.body_start :].strip("#-*> \t\r\n")
        changeset.write(document.path, edited.data if has_text else None)
        pointers.remove_dangling(changeset)

    def conclude(self, proposal: Proposal) -> None:
        _purge(self._project, set())


def _files_with_retracted_text(project: Project) -> Iterator[tuple[str, str, list[int]]]:
    """Yield each file that holds retracted text, its checksum, and the lines where that starts."""
    if not (retracted := tombstones.load(project)):
        return
    known = project.memo.get("retracted lines", retracted.fingerprint) or {}
    current: dict[str, tuple[str, str, list[int]]] = {}
    for path in indexer.indexed_documents(project):
        version = project.files.versions[path]
        if path in known and known[path][0] == version:
            current[path] = known[path]
            continue
        try:
            document = Document.load(project.root, path)
            lines = [document.line_of(start) for start, _ in retracted.spans(document.text)]
            current[path] = version, digest(document.data), lines
        except DocumentError:
            current[path] = version, "", []
    if current != known:
        project.memo.put("retracted lines", current, retracted.fingerprint)
    yield from ((path, checksum, lines) for path, (_, checksum, lines) in current.items() if lines)


def _purge(project: Project, ids: set[str]) -> None:
    from truelore.services.retract import purge_state

    tombstones.remember_all(project)
    purge_state.everywhere(project, ids, is_personal=bool(ids))
