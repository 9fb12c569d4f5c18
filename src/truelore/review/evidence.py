"""Check that a proposal's quotes are still in their sources."""

import re

from truelore.core.errors import DocumentError
from truelore.documents.document import Document, read_bytes
from truelore.hosts import transcripts
from truelore.project import paths
from truelore.project.project import Project
from truelore.review.proposal import Evidence
from truelore.text import injected_context

_WORD_GAP = r"(?:[ \t]*\r?\n[ \t>]*|\s+)"


def find(quote: str, text: str, near: int = 0) -> tuple[int, int] | None:
    """Return the span of `quote` in `text`, ignoring line wraps. Prefer one after `near`."""
    parts = quote.split()
    if not parts:
        return None
    for origin in dict.fromkeys((near, 0)):
        if (start := text.find(quote, origin)) >= 0:
            return start, start + len(quote)
    match = re.search(_WORD_GAP.join(re.escape(part) for part in parts if part != ">"), text)
    return match.span() if match else None


def why_invalid(project: Project, evidence: Evidence) -> str | None:
    """Return why the evidence is no longer valid, or None if it is."""
    if evidence.kind == "person":
        return None
    if evidence.kind == "removed":
        is_back = not why_invalid(project, evidence._replace(kind="code"))
        return f'{evidence.source} says "{_short(evidence.quote)}" again' if is_back else None
    try:
        if evidence.kind == "commit":
            text = _commit_message(project, evidence.source)
        elif evidence.kind == "transcript":
            text = "\n".join(message.text for message in transcripts.messages(evidence.source))
        else:
            data = read_bytes(project.root, paths.path_of(project.root, evidence.source))
            text = injected_context.blanked(Document(evidence.source, data).text)
    except DocumentError as error:
        return f"its source is gone: {evidence.source}: {error.cause}"
    if evidence.kind == "code":
        is_there = evidence.quote.split() in (line.split() for line in text.split("\n"))
    else:
        is_there = bool(find(evidence.quote, text))
    if is_there:
        return None
    return f'{evidence.source} no longer says "{_short(evidence.quote)}"'


def _short(quote: str) -> str:
    return " ".join(quote.split())[:80]


def _commit_message(project: Project, commit: str) -> str:
    data = project.git.blob(commit) if project.git and re.fullmatch("[0-9a-f]+", commit) else None
    if data is None:
        raise DocumentError(commit, "this clone has no such commit")
    return data.decode(errors="replace").partition("\n\n")[2]
