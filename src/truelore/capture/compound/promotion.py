"""Plan what an accepted candidate does to `docs`, CONCEPTS.md and the agents' instructions."""

import posixpath
import re
from datetime import UTC, date, datetime

from truelore.capture import sanitize
from truelore.capture.compound import candidates, learning, render
from truelore.capture.compound.existing_learnings import SOLUTIONS, Corpus, Dialect, folded
from truelore.capture.compound.learning import Learning
from truelore.capture.grounding import Grounds
from truelore.documents import edits
from truelore.documents.document import Document
from truelore.judge import base
from truelore.project import paths
from truelore.review.changeset import Changeset
from truelore.review.handler import Refusal
from truelore.review.proposal import Proposal

_QUEUE_ONLY = ("body_text", "extracted_at", "candidate_file")
_LOG = "docs/CHANGELOG-MEMORY.md"


def location(found: Learning, corpus: Corpus) -> str:
    if found.targets and not found.supersedes:
        return found.targets[0]
    folder = corpus.folder(found.draft.problem_type, found.draft.type)
    return f"{folder}/{render.slug(found.draft.title)}.md"


class Promotion:
    def __init__(self, workspace: Changeset, corpus: Corpus, grounds: Grounds) -> None:
        self._workspace, self._corpus, self._grounds = workspace, corpus, grounds

    def of_ours(self, proposal: Proposal, found: Learning) -> None:
        path, content = location(found, self._corpus), candidates.body_of(proposal)
        if found.action == learning.CREATE or found.supersedes:
            path = self._free(path)
            if related := self._links(path, [*found.targets, *found.related], content):
                content += f"\n## Related\n\n{related}\n"
            fields = render.front_matter(found, self._corpus, path)
            self._workspace.write(path, render.assembled(fields, content))
            replaced = found.targets if found.supersedes else []
        else:
            self._extend(path, found, proposal)
            replaced = found.targets[1:]
        for old in replaced:
            self._supersede(old, path)
        self._define(found)
        self._make_findable(path, found.draft.title)

    def of_theirs(self, proposal: Proposal) -> None:
        """Keep every field of another tool's candidate, and record its promotion."""
        candidate = proposal.details["candidate"]
        kind = next((t for t in base.TYPES if t.lower() == folded(candidate.get("type"))), "Lesson")
        name = render.slug(str(candidate.get("id") or proposal.title), 80)
        path = self._free(f"{self._corpus.folder_of_units(kind)}/{name}.md")
        fields = {key: value for key, value in candidate.items() if key not in _QUEUE_ONLY}
        fields |= render.promoted(str(candidate.get("confidence") or "low"))
        fields["promoted_from"] = {
            "origin_scope": "candidate",
            "origin_id": candidate.get("id") or name,
            "validated_by": candidate.get("validated_by") or "review",
            "promoted_by": "truelore review",
            "promoted_at": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        self._workspace.write(path, render.assembled(fields, candidates.body_of(proposal)))
        log = self._workspace.document(_LOG)
        log = log if log.text else edits.append(log, "# Memory changelog\n")
        line = f"- {date.today()}: promoted {render.link(_LOG, path)}"
        self._workspace.put(edits.append(log, line, apart=False))
        self._make_findable(path, proposal.title)

    def _free(self, path: str) -> str:
        names = (path, *(f"{path[:-3]}-{number}.md" for number in range(2, 1000)))
        return next(name for name in names if self._workspace.read(name) is None)

    def _existing(self, path: str) -> Document:
        if (
            not path.startswith("docs/")
            or ".." in path.split("/")
            or not self._workspace.read(path)
        ):
            raise Refusal(f"{path} is no longer among the learnings; set its action to Create")
        return self._workspace.document(path)

    def _links(self, path: str, others: list[str], present: str) -> str:
        known = {unit.path for unit in self._corpus.units}
        wanted = [
            o for o in others if o in known and o != path and posixpath.basename(o) not in present
        ]
        return "\n".join(f"- {render.link(path, other)}" for other in wanted)

    def _extend(self, path: str, found: Learning, proposal: Proposal) -> None:
        document = self._existing(path)
        is_accurate = not self._grounds.discrepancies(document.text, " ".join(found.gone))
        if found.action != learning.LINK:
            heading = "Update" if found.action == learning.UPDATE else "Further evidence"
            content = re.sub(r"(?m)^## ", "### ", candidates.body_of(proposal).partition("\n")[2])
            where = f", on branch {sanitize.inline(found.branch)}" if found.branch else ""
            opening = f"## {heading}, {date.today()}{where}\n\n{sanitize.paragraph(proposal.title)}"
            document = edits.append(document, f"{opening}\n\n{content.strip()}")
            if is_accurate and not document.front_matter.error:
                document = edits.set_field(document, "last_verified", date.today())
        if related := self._links(path, [*found.targets, *found.related], document.text):
            document = edits.append(document, f"See also:\n\n{related}")
        self._workspace.put(document)

    def _supersede(self, path: str, successor: str) -> None:
        """The old text stays, as history."""
        fields: dict[str, object] = {"status": "superseded", "superseded_by": successor}
        if any(unit.path == path and unit.dialect is Dialect.PLUGIN for unit in self._corpus.units):
            fields |= {"status": "stale", "stale_reason": "superseded", "stale_date": date.today()}
        document = self._existing(path)
        for key, value in fields.items():
            document = edits.set_field(document, key, value)
        self._workspace.put(document)

    def _define(self, found: Learning) -> None:
        for concept in found.draft.concepts:
            glossary = self._workspace.document("CONCEPTS.md")
            defined = [heading.text.strip().casefold() for heading in glossary.outline.headings]
            if concept["term"].casefold() not in defined:
                groups = [h.text.strip() for h in glossary.outline.headings if h.level == 2]
                opening = "" if glossary.text.strip() else "# Concepts\n\n"
                opening += "" if groups[-1:] == ["Terms"] else "## Terms\n\n"
                definition = sanitize.paragraph(
                    concept["definition"][:1].upper() + concept["definition"][1:]
                )
                self._workspace.put(
                    edits.append(glossary, f"{opening}### {concept['term']}\n\n{definition}")
                )

    def _make_findable(self, path: str, title: str) -> None:
        """Add the smallest pointer that leads from the instructions to the learning."""
        folder = posixpath.dirname(path)
        store = SOLUTIONS if path.startswith(f"{SOLUTIONS}/") else folder
        for name in ("index.md", "INDEX.md", "README.md"):
            index = self._workspace.document(f"{folder}/{name}")
            is_a_list = re.search(r"(?m)^[-*] \[.*\]\([^/]*\.md\).*\s*\Z", index.text)
            if is_a_list and posixpath.basename(path) not in index.text:
                line = f"- {render.link(index.path, path)}: {sanitize.inline(title)}"
                self._workspace.put(edits.append(index, line, apart=False))
                break
        name = paths.instructions(self._workspace.root, ("AGENTS.md", "CLAUDE.md"))
        instructions = self._workspace.document(name)
        if store not in instructions.text:
            pointer = f"Before working in an area, look in `{store}/` for what past work taught."
            self._workspace.put(edits.append(instructions, pointer))
