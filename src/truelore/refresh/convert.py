"""Convert and screen a fetched document, giving content for a release or a rejection."""

from typing import NamedTuple

from truelore.core.errors import DocumentError
from truelore.documents import frontmatter
from truelore.documents.document import Document
from truelore.project import tombstones
from truelore.project.discovery import matcher
from truelore.project.source_registry import Source
from truelore.project.tombstones import Tombstones
from truelore.refresh import near_duplicates
from truelore.refresh.converters.registry import PARSERS, missing_libraries, parse
from truelore.refresh.quarantine import screen
from truelore.releases.store import DocumentContent, DocumentVersion
from truelore.search import chunking
from truelore.search.store import DocumentEntry
from truelore.system.cache import digest

UNAVAILABLE, CORRUPT, RETRACTED = "unavailable", "corrupt", "retracted"
SENSITIVE = ("secret", "personal")

_CODE_VERSIONS = PARSERS, chunking.VERSION, screen.VERSION, bool(missing_libraries())
_CODE_HASH = digest(repr(_CODE_VERSIONS).encode())[:6]


class Rejection(NamedTuple):
    kind: str
    reason: str


class ConvertTask(NamedTuple):
    version: DocumentVersion  # If its `parser` is set, `data` is Markdown already.
    data: bytes
    content_type: str
    previous: str | None  # The text of its last good version.
    is_allowed: bool  # Whether it is exempt from quarantine.
    tombstone_files: tuple[str, ...]


def is_allowed(source: Source, name: str) -> bool:
    return bool(source.allow) and (name in source.allow or matcher(source.allow)(name))


def rules_for(source: Source, name: str) -> str:
    """Return a key for all that decides a document's outcome, apart from its bytes."""
    return f"{source.location_hash[:8]}{_CODE_HASH}{'1' if is_allowed(source, name) else '0'}"


def prepare(task: ConvertTask) -> DocumentContent | Rejection:
    version = task.version
    try:
        if version.parser:
            text = task.data.decode(errors="replace")
        else:
            text, parser = parse(version.name, task.data, task.content_type)
            version = version._replace(parser=parser)
        kept = without_retracted(
            text.replace("\0", "\ufffd"), tombstones.of_files(task.tombstone_files)
        )
        if kept is None:
            return Rejection(RETRACTED, "its text was retracted")
        if not task.is_allowed and (rejection := quarantine_reason(kept, task.previous)):
            return rejection
        return content_of(version, kept)
    except DocumentError as error:
        return Rejection(CORRUPT, error.cause)


def quarantine_reason(text: str, previous: str | None = None) -> Rejection | None:
    reasons = sorted(screen.screen(text, previous), key=lambda r: r.kind not in SENSITIVE)
    if not reasons:
        return None
    return Rejection(reasons[0].kind, f"line {reasons[0].line}: {reasons[0].why}")


def without_retracted(text: str, retracted: Tombstones) -> str | None:
    """Remove retracted text. If a tenth or less is left, it was a copy: return None."""
    if (kept := retracted.without_retracted(text)) == text:
        return text
    return kept if _body_length(kept) * 10 > _body_length(text) else None


def _body_length(text: str) -> int:
    return len("".join(text[frontmatter.parse(text).body_start :].split()))


def content_of(version: DocumentVersion, text: str) -> DocumentContent:
    """Return the text with its hashes, title and passages, ready to be stored."""
    document = Document.from_text(version.path, text)
    data = document.data
    version = version._replace(digest=digest(data), signature=near_duplicates.signature(text))
    described = document.title, chunking.description(document)
    entry = DocumentEntry(
        version.source, version.path, version.checksum, version.access, *described
    )
    return DocumentContent(version, data.decode(), entry, chunking.split(document))
