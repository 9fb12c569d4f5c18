"""Where entries go when they leave the knowledge base. Search reads it, and nothing prunes it."""

from datetime import date

from truelore.core import edits
from truelore.core.loop import Loop
from truelore.review.workspace import Workspace

_OPENING = "# Knowledge archive\n\nEntries that left the knowledge base, and why."


def add(workspace: Workspace, loop: Loop, why: str, lines: str) -> None:
    document = workspace.document(loop.archive)
    if not document.text.strip():
        document = edits.append(document, _OPENING)
    heading = f"{why} ({date.today()})"
    last = document.text.rpartition("## ")[2].splitlines()[:1]
    if last == [heading]:
        workspace.put(edits.append(document, lines, apart=False))
    else:
        workspace.put(edits.append(document, f"## {heading}\n\n{lines}"))
