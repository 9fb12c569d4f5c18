"""Find evidence about finished work in coding agents' MEMORY.md files and transcripts."""

import os
import re
import time
from collections.abc import Iterator
from contextlib import suppress

from truelore.capture.compound.commits import FinishedWork
from truelore.core.errors import DocumentError
from truelore.documents.document import Document, read_bytes
from truelore.documents.parsers import is_document
from truelore.hosts import transcripts
from truelore.judge.base import Excerpt
from truelore.project import paths
from truelore.project.access_classes import Restrictions
from truelore.text import injected_context, secrets, sentences, words

DAYS = 30
_SESSIONS_SEARCHED, _SESSIONS_READ = 60, 3
_PASSAGES = 12
_MEMORY_FILES = 200
_SHARED_WORDS = 3
_COMMON = frozenset(words.content("fix fixes add use make src lib test tests main index when not"))
_RETRACTION = re.compile(
    r"\b(?:(?:that|this)(?: is|'s| was) (?:wrong|not (?:it|right|the cause))"
    r"|i was (?:wrong|mistaken)|the real (?:cause|reason|problem))\b|間違",
    re.IGNORECASE,
)
_STATUSES = ("superseded", "deprecated", "historical")


def keywords(finished: FinishedWork, note: str) -> set[str]:
    texts = [note, *(commit.text[:400] for commit in finished.commits[:10])]
    names = [os.path.basename(path).partition(".")[0] for path in finished.paths[:20]]
    found = words.content(" ".join([*texts, *names]).replace("_", " "))
    return {word for word in found if len(word) > 2 or not word.isascii()} - _COMMON


def _shared_words(text: str, wanted: set[str]) -> int:
    return len(wanted.intersection(words.content(text[:3000])))


def _memory_files(root: str) -> Iterator[tuple[Document, list[str]]]:
    """Yield each MEMORY.md and the files within two links of it, with the chain of links."""
    folders = [root, f"{root}/docs", *transcripts.memory_folders(root)]
    pending = [(f"{f}/MEMORY.md", root if f.startswith(root) else f, list[str]()) for f in folders]
    seen: set[str] = set()
    for path, bounds, trail in pending:
        path = os.path.realpath(path)
        is_inside = path.startswith(os.path.realpath(bounds) + os.sep)
        if path in seen or not (is_inside and os.path.isfile(path)) or len(seen) >= _MEMORY_FILES:
            continue
        seen.add(path)
        with suppress(DocumentError):
            document = Document(paths.name_of(root, path), read_bytes(root, path))
            trail = [*trail, document.path]
            yield document, trail
            for link in document.outline.links if len(trail) < 3 else ():
                if is_document(target := link.target.partition("#")[0]) and "\0" not in target:
                    pending.append((os.path.join(os.path.dirname(path), target), bounds, trail))


def memories(
    root: str, wanted: set[str], restrictions: Restrictions
) -> tuple[list[str], list[Excerpt]]:
    """Return a remark on each memory file that mentions the work, and the relevant sentences.

    Restricted files are left out: a candidate is a file that anyone may read.
    """
    found, passages = [], []
    for document, trail in _memory_files(root):
        if restrictions.classes_of(document.path):
            continue
        scored = [(_shared_words(s.text, wanted), s) for s in sentences.of_document(document)]
        best = max((count for count, _ in scored), default=0)
        if best < _SHARED_WORDS:
            continue
        declared = str(document.front_matter.get("status")).lower()
        status = declared if declared in _STATUSES else "active"
        relevance = "high" if best > 5 else "medium" if best > 3 else "low"
        found.append(f"Source: {' -> '.join(trail)}; Status: {status}; Relevance: {relevance}")
        if status == "active":
            passages += [
                Excerpt("memory", document.path, sentence.quote, sentence.line)
                for count, sentence in scored
                if count >= _SHARED_WORDS and not secrets.spans(sentence.quote)
            ]
    return found, passages[:_PASSAGES]


def _without_retracted(messages: list[transcripts.Message]) -> list[transcripts.Message]:
    """Leave out what one of the next two messages takes back. The newest comes first."""
    retracts = [bool(_RETRACTION.search(message.text[:300])) for message in messages]
    return [each for at, each in enumerate(messages) if not any(retracts[at + 1 : at + 3])][::-1]


def conversations(root: str, branch: str, wanted: set[str]) -> list[Excerpt]:
    """Search recent sessions for the work's words without parsing them, then read the best few."""
    needles, ranked = [word.encode() for word in wanted], []
    for session in transcripts.sessions(root, time.time() - DAYS * 86_400)[:_SESSIONS_SEARCHED]:
        with suppress(DocumentError):
            data = transcripts.raw(session.source).lower()
            if (count := sum(needle in data for needle in needles)) >= _SHARED_WORDS:
                on_branch = bool(branch) and f'branch":"{branch}"'.lower().encode() in data
                ranked.append((2 * count if on_branch else count, session.time, session.source))
    found = []
    for _, _, source in sorted(ranked, reverse=True)[:_SESSIONS_READ]:
        with suppress(DocumentError):
            for message in _without_retracted(transcripts.messages(source)):
                # What was said on another branch must be plainly about this work.
                needed = _SHARED_WORDS * (1 if message.branch in ("", branch) else 2)
                for paragraph in re.split(r"\n\s*\n", injected_context.blanked(message.text)):
                    count = _shared_words(paragraph, wanted) if len(paragraph) < 2000 else 0
                    if count >= needed and not secrets.spans(paragraph):
                        found.append((count, Excerpt("transcript", source, paragraph)))
    return [passage for _, passage in sorted(found, key=lambda each: -each[0])[:_PASSAGES]]
