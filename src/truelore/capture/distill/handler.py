"""What accepting a proposal does to the knowledge base, its archive and the instruction block."""

from collections.abc import Callable, Mapping
from datetime import date

from truelore.capture import sanitize
from truelore.capture.distill import entries, headings, instruction_block, knowledgebase
from truelore.capture.distill.entries import Entry
from truelore.capture.distill.knowledgebase import KnowledgeBase
from truelore.capture.grounding import Grounds
from truelore.core.errors import DocumentError
from truelore.documents.document import Document, read_bytes
from truelore.project import paths
from truelore.project.distill_config import DistillConfig
from truelore.review import evidence
from truelore.review.changeset import Changeset
from truelore.review.handler import Handler, Refusal
from truelore.review.proposal import Proposal
from truelore.text import secrets, words
from truelore.text.sentences import MAX_CHARACTERS

KIND = "entry"
ADD, UPDATE, MERGE = "add", "update", "merge"  # These come from notes,
CONFIRM, RETIRE, TIDY = "confirm", "retire", "tidy"  # and these from the knowledge base itself.
OVER_THE_LIMIT = "Over the limit"


def loop_of(proposal: Proposal) -> DistillConfig:
    return DistillConfig(**proposal.details["settings"])


def open_base(workspace: Changeset, loop: DistillConfig) -> KnowledgeBase:
    document = workspace.document(loop.knowledge_base)
    return KnowledgeBase(document, loop) if document.text.strip() else KnowledgeBase.new(loop)


class EntryHandler(Handler):
    kind = KIND

    def __init__(self, grounds: Grounds) -> None:
        self.on_archive: Callable[[Entry], None] = lambda entry: None
        self._grounds = grounds

    def describe(self, proposal: Proposal) -> str:
        details = proposal.details
        if proposal.action == TIDY:
            return proposal.title
        lines = [f"{details['category']}: **{details['key']}** — {details['text']}"]
        if proposal.action in (UPDATE, MERGE):
            lines.append(f"in place of: {details['replaces']}")
        return "\n".join(lines)

    def _claims(self, proposal: Proposal) -> str:
        """A person's own knowledge spans projects, so this checkout says nothing about it."""
        is_exempt = proposal.is_personal or proposal.action in (RETIRE, TIDY)
        return "" if is_exempt else str(proposal.details["text"])

    def verdict(self, proposal: Proposal) -> str:
        return self._grounds.verdict(self._claims(proposal))

    def objections(self, proposal: Proposal) -> list[str]:
        return self._grounds.discrepancies(self._claims(proposal))

    def fields(self, proposal: Proposal) -> dict[str, str]:
        if proposal.action == TIDY:
            return {}
        fields = {name: proposal.details[name] for name in ("key", "text", "category")}
        return fields | {"action": proposal.action}

    def choices(self, proposal: Proposal) -> dict[str, dict[str, str]]:
        if proposal.evidence:
            actions = [ADD, UPDATE, MERGE] if proposal.details["replaces"] else [ADD]
        else:
            actions = [CONFIRM, UPDATE, RETIRE]
        offered = {"action": actions, "category": list(loop_of(proposal).categories)}
        return {field: {each: each for each in values} for field, values in offered.items()}

    def edit(self, proposal: Proposal, fields: Mapping[str, str], workspace: Changeset) -> Proposal:
        details = {**proposal.details, "is_edited": True}
        details |= {
            name: sanitize.inline(value) for name, value in fields.items() if name != "action"
        }
        details["key"] = details["key"].replace("*", "")
        choices = self.choices(proposal)
        actions, categories = choices["action"], choices["category"]
        action = fields.get("action", UPDATE if proposal.action == CONFIRM else proposal.action)
        if action not in actions:
            raise Refusal(f"`action` must be one of: {', '.join(actions)}")
        if "category" in fields and details["category"] not in categories:
            raise Refusal(f"`category` must be one of: {', '.join(categories)}")
        if not 0 < len(details["text"]) <= MAX_CHARACTERS or len(details["key"]) > 100:
            raise Refusal(f"`text` takes 1 to {MAX_CHARACTERS} characters, and `key` up to 100")
        if secrets.spans(f"{details['key']} {details['text']}"):
            raise Refusal("the new text holds what looks like a secret")
        return proposal._replace(action=action, title=details["text"], details=details)

    def apply(self, proposal: Proposal, workspace: Changeset) -> None:
        loop = loop_of(proposal)
        base = open_base(workspace, loop)
        old = base.find(proposal.details["replaces"]) if proposal.action != ADD else None
        if not (old or proposal.evidence or proposal.action == TIDY):
            raise Refusal(f"the entry has changed in {loop.knowledge_base}; reject this proposal")
        if old and proposal.action == CONFIRM:
            first, *rest = base.lines_of(old).splitlines()
            first = entries.remarked(first, old._replace(reviewed=date.today()))
            base = base.replacing(old, "\n".join([first, *rest]))
        elif old and proposal.action == RETIRE:
            knowledgebase.add(workspace, loop, "Retired", base.lines_of(old))
            base = base.removing(old)
        elif proposal.action != TIDY:
            base = self._with_entry(base, proposal, old, workspace)
        base = self._within_limits(base, proposal, workspace)
        workspace.put(base.dated(date.today()).document)
        instruction_block.refresh(workspace, loop, base.entries)

    def _with_entry(
        self, base: KnowledgeBase, proposal: Proposal, old: Entry | None, workspace: Changeset
    ) -> KnowledgeBase:
        details = proposal.details
        wanted = words.normal(details["text"])
        if any(words.normal(each.text) == wanted for each in base.entries if each != old):
            return base
        impact = max(proposal.score, old.impact if old else 0)
        key = details["key"] or details["text"][:20].replace("*", "")
        entry = Entry(key, details["text"], proposal.id, impact, date.today(), False)
        line = entries.render(entry, _citation(workspace.root, proposal))
        if old:
            knowledgebase.add(workspace, loop_of(proposal), "Replaced", base.lines_of(old))
            if old.category == details["category"]:
                return base.replacing(old, line)
            base = base.removing(old)
        return base.adding(details["category"], line)

    def _within_limits(
        self, base: KnowledgeBase, proposal: Proposal, workspace: Changeset
    ) -> KnowledgeBase:
        loop = loop_of(proposal)
        for category in loop.categories:
            while True:
                own = [entry for entry in base.entries if entry.category == category]
                if len(own) <= loop.max_items_per_category:
                    break
                # What a person wrote goes last of all, and before that what was just accepted.
                weakest = min(
                    own, key=lambda e: (e.is_by_hand, e.id == proposal.id, e.impact, -e.start)
                )
                why = f"{OVER_THE_LIMIT}: {headings.of_category(category, loop.language)}"
                knowledgebase.add(workspace, loop, why, base.lines_of(weakest))
                self.on_archive(weakest)
                base = base.removing(weakest)
        return base

    def withdraw(self, proposal: Proposal, workspace: Changeset) -> bool:
        if proposal.action not in (ADD, UPDATE, MERGE, RETIRE):
            return False
        loop = loop_of(proposal)
        base = open_base(workspace, loop)
        archived = KnowledgeBase(workspace.document(loop.archive), loop)
        for shelf in (base, archived):
            if any(entry.id == proposal.id and entry.is_by_hand for entry in shelf.entries):
                raise Refusal(f"its entry was edited since; change {shelf.document.path} by hand")
        for entry in [each for each in base.entries if each.id == proposal.id][::-1]:
            base = base.removing(entry)
        for entry in [each for each in archived.entries if each.id == proposal.id][::-1]:
            archived = archived.removing(entry)
        if proposal.action != ADD and (old := archived.find(proposal.details["replaces"])):
            base = base.adding(proposal.details["category"], archived.lines_of(old))
            archived = archived.removing(old)
        if workspace.read(loop.archive) is not None:
            workspace.put(archived.document)
        workspace.put(base.document)
        instruction_block.refresh(workspace, loop, base.entries)
        return True


def _citation(root: str, proposal: Proposal) -> str:
    """Cite the line where the quote is now: the note may have grown since it was read."""
    for cited in proposal.evidence[:1]:
        line = cited.line
        try:
            note = Document(cited.source, read_bytes(root, paths.path_of(root, cited.source)))
            near = note.line_starts[min(line, len(note.line_starts)) - 1]
            span = evidence.find(cited.quote, note.text, near)
            line = note.line_of(span[0]) if span else line
        except DocumentError:
            pass  # The desk objects to that.
        return sanitize.inline(
            ", ".join(filter(None, (f"{cited.source}:{line}", proposal.details["date"])))
        )
    return ""
