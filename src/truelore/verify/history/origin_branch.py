"""The branch on which a synced claim was written. That branch need never have been pushed.

Sync notes which of a document's new claims held in its author's checkout. Where the code has yet
to arrive, those claims are `elsewhere`; a claim that was false for its author too gets no excuse.
"""

from collections.abc import Mapping
from contextlib import closing, suppress

from truelore.core.errors import DocumentError
from truelore.git import sync_trailer
from truelore.project import paths
from truelore.project.project import Project
from truelore.verify.code.checkout import Checkout
from truelore.verify.kinds.base import Status
from truelore.verify.kinds.registry import kind_named

_DAYS = 90  # A branch that has not merged by then counts as abandoned.


def exchange_branch(project: Project) -> str:
    return str(project.config.tables.get("sync", {}).get("branch", sync_trailer.DEFAULT_BRANCH))


def new_claims(root: str, documents: Mapping[str, tuple[str, str, bool]]) -> dict[str, list[str]]:
    """Return the ids of each document's new claims, less those that are false in this checkout.

    `documents` gives the old and new text, and whether the edit was made in this checkout.
    """
    from truelore.documents.document import Document
    from truelore.verify.claims import extract

    claims = []
    for path, (old, new, is_here) in documents.items():
        with suppress(DocumentError):
            before, after = Document.from_text(path, old), Document.from_text(path, new)
            found = extract.claims_of(after)
            known = {claim.text for claim in extract.claims_of(before)} if found and old else ()
            claims += [(path, claim, is_here) for claim in found if claim.text not in known]
    held: dict[str, list[str]] = {}
    if claims:
        with Project(root) as project, closing(Checkout(project)) as checkout:
            for path, claim, is_here in claims:
                kind = kind_named(claim.kind)
                if not is_here or kind.resolve(checkout, path, claim).status is not Status.MISSING:
                    held.setdefault(path, []).append(sync_trailer.claim_id(path, claim.text))
    return held


def branches(project: Project) -> dict[str, str]:
    """Return the branch of each claim that was shared lately, by `sync_trailer.claim_id`."""
    ref = f"refs/remotes/origin/{exchange_branch(project)}"
    if not project.git or f" {ref}\n" not in project.branch_tips:
        return {}
    options = ("--first-parent", f"--since={_DAYS}.days", "-F", f"--grep={sync_trailer.TRAILER}")
    listed = project.git.run("rev-list", *options, "--format=%ae%n%B%x00", ref, "--")
    here, found = paths.branch(project), dict[str, str]()
    me = project.git.run("config", "user.email").strip()
    for message in reversed(listed.split("\0")):
        note = sync_trailer.note_in(message)
        is_own = note.branch == here and message.lstrip().split("\n")[1:2] == [me]
        name = "".join(c for c in note.branch[:100] if c.isprintable() and not c.isspace())
        found |= dict.fromkeys(note.claims, "" if is_own else name)
    return found
