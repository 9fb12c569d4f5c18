"""Put conflicts in the review inbox, and apply the decision that a person makes there."""

import os
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from truelore.conflicts import statements
from truelore.conflicts.statements import FACT, Statement
from truelore.core.errors import DocumentError
from truelore.documents import edits
from truelore.documents.document import Document
from truelore.documents.edits import Edit
from truelore.documents.parsers import is_rst
from truelore.project import tombstones
from truelore.project.presets import hq
from truelore.project.project import Project
from truelore.pulse.last_modified import Ages
from truelore.review import evidence
from truelore.review.changeset import Changeset
from truelore.review.handler import Handler, Refusal
from truelore.review.inbox import PENDING, REJECTED, Inbox, InboxItem
from truelore.review.proposal import Evidence, Proposal, content_id
from truelore.system.cache import digest
from truelore.text import statement_diff, words
from truelore.text.sentences import one_line

if TYPE_CHECKING:
    from truelore.conflicts.candidates import Conflict
    from truelore.conflicts.finder import ConflictFinder

KIND = "conflict"
_SAME_TOPIC = 0.6  # The share of words that an edited statement keeps.
_LOCAL_JUDGES = ("rules", "local")
MAX_PROPOSALS = 500  # In one run. The rest follow as these are dealt with.


class Search(NamedTuple):
    """A search for conflicts that have both sides in `documents`, and one in `chosen`."""

    finder: "ConflictFinder"
    documents: Collection[str]
    chosen: Collection[str]

    def would_find(self, proposal: Proposal) -> bool:
        """Say whether it found this conflict again, if that is still one."""
        paths = [proposal.details[side]["file"] for side in "ab"]
        return (
            self.finder.is_complete
            and proposal.judge in (*_LOCAL_JUDGES, self.finder.name)
            and all(path in self.documents and not _is_policy(path) for path in paths)
            and any(path in self.chosen for path in paths)
        )


def _is_policy(path: str) -> bool:
    """Policies are compared across scopes too, by another search."""
    return os.path.basename(os.path.dirname(path)) == "policies"


def index_path(project: Project, scope: str) -> str:
    return os.path.join(project.cache_folder, f"conflicts-{digest(os.fsencode(scope))[:8]}.db")


def id_of(conflict: "Conflict") -> str:
    return content_id(KIND, *conflict.key)


def _side(statement: Statement, ages: Ages) -> tuple[dict[str, Any], float]:
    """Return one side of a conflict as JSON, and when it was written."""
    text = " ".join(statement.quote.split())
    side = {"file": statement.file, "line": statement.line, "text": text}
    if statement.file == FACT:
        return side | {"date": None}, float("inf")
    age = ages.of_quote(statement.file, statement.quote)
    return side | {"date": str(age.day)}, age.edited


def propose(
    project: Project,
    conflicts: Sequence["Conflict"],
    ages: Ages,
    search: Search | None = None,
    dry_run: bool = False,
) -> list[dict[str, Any]]:
    """Return the conflicts that nobody has dismissed, and update the inbox to match.

    Earlier proposals are withdrawn only where there was a `search`.
    """
    inbox, found, proposals = Inbox(project), [], []
    repeats: dict[tuple[str, ...], list[Conflict]] = {}
    for conflict in conflicts:
        repeats.setdefault(conflict.key, []).append(conflict)
    for conflict, *others in repeats.values():
        sides = (conflict.a, conflict.b)
        copies = sorted({side for each in others for side in (each.a, each.b)} - set(sides))
        quotes = [
            Evidence("person" if s.file == FACT else "file", s.file, s.line, s.quote)
            for s in (*sides, *copies)
        ]
        title = " and ".join(f"{side.file}:{side.line}" for side in sides) + " disagree"
        proposal = Proposal(id_of(conflict), KIND, "settle", title, conflict.judge, quotes, {})
        if inbox.state_of(proposal) == REJECTED:
            continue
        (a, a_time), (b, b_time) = (_side(side, ages) for side in sides)
        newer = None
        if abs(a_time - b_time) >= 1:
            newer = "a" if a_time > b_time else "b"
        shown: dict[str, Any] = {"a": a, "b": b, "newer": newer, "score": conflict.score}
        shown |= {"kind": conflict.kind, "judge": conflict.judge, "why": conflict.why}
        shown["also"] = [{"file": each.file, "line": each.line} for each in copies]
        found.append({"id": proposal.id, **shown})
        is_whole = all(each.text == one_line(each.quote) for each in sides)
        details = shown | {"keep": "", "is_whole": is_whole}
        proposals.append(proposal._replace(details=details, score=conflict.score))
    if not dry_run:
        if search:
            _revise_earlier(project, inbox, proposals, search)
        inbox.offer(proposals[:MAX_PROPOSALS])
    return found


def _revise_earlier(
    project: Project, inbox: Inbox, proposals: list[Proposal], search: Search
) -> None:
    current = {proposal.id: proposal for proposal in proposals}
    for item in inbox.items():
        old = item.proposal
        if old.kind != KIND or item.state != PENDING:
            continue
        new = current.get(old.id)
        if new and new.evidence != old.evidence and not old.details["keep"]:
            with inbox.locked(False):
                if inbox.state_of(old) == PENDING:
                    inbox.put(InboxItem(new))
        elif not new and (search.would_find(old) or _is_outdated(project, old)):
            inbox.remove(old)


def _is_outdated(project: Project, proposal: Proposal) -> bool:
    """Say whether one of the two statements is gone from all of its places."""
    places: dict[str, list[Evidence]] = {}
    for cited in proposal.evidence:
        places.setdefault(words.normal(one_line(cited.quote)), []).append(cited)
    return any(all(evidence.why_invalid(project, e) for e in same) for same in places.values())


class ConflictHandler(Handler):
    kind = KIND

    def __init__(self, project: Project) -> None:
        self._project = project

    def is_moot(self, proposal: Proposal) -> bool:
        if self._quotes_retracted(proposal):
            return True
        return _is_outdated(self._project, proposal) and not self._still_disagree(proposal)

    def _still_disagree(self, proposal: Proposal) -> bool:
        """Say whether an edit left a conflict in other words, which the next search will file."""
        from truelore.conflicts import candidates

        sides = []
        for name in "ab":
            side = proposal.details[name]
            try:
                found = statements.of_document(Document.load(self._project.root, side["file"]))
            except DocumentError:
                return False
            sides.append([s for s in found if words.overlap(s.prose, side["text"]) >= _SAME_TOPIC])
        return bool(candidates.clear_between(*sides))

    def _quotes_retracted(self, proposal: Proposal) -> bool:
        return any(self._retracted.covers(each.quote) for each in proposal.evidence)

    @cached_property
    def _retracted(self) -> tombstones.Tombstones:
        return tombstones.load(self._project)

    def describe(self, proposal: Proposal) -> str:
        details, lines = proposal.details, []
        for name in "ab":
            side = details[name]
            newer = "newer" if details["newer"] == name else None
            notes = ", ".join(filter(None, (side["date"], newer)))
            lines += [f"{name}: {side['file']}:{side['line']} ({notes})", f"   {side['text']}"]
        lines += [f"also: {each['file']}:{each['line']}" for each in details["also"]]
        if details.get("why") and not self._quotes_retracted(proposal):  # It may restate them.
            lines.append(details["why"])
        advice = (
            "Reject to dismiss it for good. Accept to confirm it; if you first set `keep` to a or "
            "b, those words replace the other's."
        )
        return "\n".join([*lines, "", advice])

    def fields(self, proposal: Proposal) -> dict[str, str]:
        return {"keep": proposal.details["keep"]}

    def choices(self, proposal: Proposal) -> dict[str, dict[str, str]]:
        sides = {name: f"{name}: {proposal.details[name]['file']}" for name in "ab"}
        return {"keep": sides | {"": "Change neither"}}

    def edit(self, proposal: Proposal, fields: Mapping[str, str], changeset: Changeset) -> Proposal:
        if (keep := fields["keep"].strip().lower()) not in ("", "a", "b"):
            raise Refusal("`keep` must be a, b or empty")
        return proposal._replace(details={**proposal.details, "keep": keep})

    def apply(self, proposal: Proposal, changeset: Changeset) -> None:
        if not (keep := proposal.details["keep"]):
            return
        right = proposal.details[keep]["text"]
        wrong = proposal.details["b" if keep == "a" else "a"]["text"]
        has_more = len(statement_diff.subject(wrong) - statement_diff.subject(right)) > 1
        if has_more or "](" in right + wrong or not proposal.details["is_whole"]:
            raise Refusal("replacing one statement with the other would lose text; edit it by hand")
        if any(is_rst(cited.source) for cited in proposal.evidence):
            raise Refusal("one statement is in reStructuredText; edit the wrong one by hand")
        replaced = words.normal(one_line(wrong))
        for cited in proposal.evidence:
            if cited.kind == "file" and words.normal(one_line(cited.quote)) == replaced:
                _replace(cited, right, changeset)


def _replace(cited: Evidence, text: str, changeset: Changeset) -> None:
    if os.path.basename(cited.source).lower() == hq.COMPANY_INFO or _is_policy(cited.source):
        raise Refusal(f"{cited.source} is changed only by hand")
    document = changeset.document(cited.source)
    near = document.line_starts[min(cited.line, len(document.line_starts)) - 1]
    if span := evidence.find(cited.quote, document.text, near):
        changeset.put(edits.apply(document, [Edit(*span, text)]))
