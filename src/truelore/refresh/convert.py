"""From fetched bytes to a version fit for a release, or to the reason why there is none."""

from typing import NamedTuple

from truelore.core.errors import DocumentError
from truelore.documents import frontmatter
from truelore.documents.document import Document
from truelore.project import tombstones
from truelore.project.discovery import matcher
from truelore.project.source_registry import Source
from truelore.project.tombstones import Tombstones
from truelore.refresh import near_duplicates
from truelore.refresh.converters import registry as formats
from truelore.refresh.quarantine import screen
from truelore.releases.store import Content, Version
from truelore.search import chunking
from truelore.search.store import Entry
from truelore.system.cache import digest

UNAVAILABLE, CORRUPT, RETRACTED = "unavailable", "corrupt", "retracted"
SENSITIVE = ("secret", "personal")


class Trouble(NamedTuple):
    kind: str
    reason: str


class Task(NamedTuple):
    version: Version  # What the text decides is still empty. With a parser, it is parsed already.
    data: bytes
    media: str
    previous: str | None
    is_allowed: bool
    tombstones: tuple[str, ...]


def is_allowed(source: Source, name: str) -> bool:
    return bool(source.allow) and (name in source.allow or matcher(source.allow)(name))


def rules_for(source: Source, name: str) -> str:
    """Return a mark of what, besides its bytes, decides a document's outcome."""
    return f"{source.place[:8]}{_CODE}{int(is_allowed(source, name))}"


def parsers() -> list[str]:
    return formats.PARSERS


_VERSIONS = parsers(), chunking.VERSION, screen.VERSION, bool(formats.missing_libraries())
_CODE = digest(repr(_VERSIONS).encode())[:6]


def prepare(task: Task) -> Content | Trouble:
    version = task.version
    try:
        if version.parser:
            text = task.data.decode(errors="replace")
        else:
            text, parser = formats.parse(version.name, task.data, task.media)
            version = version._replace(parser=parser)
        kept = without_retracted(text.replace("\0", "\ufffd"), tombstones.of_files(task.tombstones))
        if kept is None:
            return Trouble(RETRACTED, "its text was retracted")
        if not task.is_allowed and (trouble := screened(kept, task.previous)):
            return trouble
        return content_of(version, kept)
    except DocumentError as error:
        return Trouble(CORRUPT, error.cause)


def screened(text: str, previous: str | None = None) -> Trouble | None:
    reasons = sorted(screen.screen(text, previous), key=lambda r: r.kind not in SENSITIVE)
    return (
        Trouble(reasons[0].kind, f"line {reasons[0].line}: {reasons[0].why}") if reasons else None
    )


def without_retracted(text: str, retracted: Tombstones) -> str | None:
    """Return None if next to nothing is left: it is a copy, and its crumbs go too."""
    if (kept := retracted.cleared(text)) == text:
        return text
    before, after = (
        len("".join(t[frontmatter.parse(t).body_start :].split())) for t in (text, kept)
    )
    return kept if after * 10 > before else None


def content_of(version: Version, text: str) -> Content:
    data = text.encode(errors="replace")
    document = Document(version.path, data)
    version = version._replace(digest=digest(data), signature=near_duplicates.signature(text))
    described = document.title, chunking.description(document)
    entry = Entry(version.source, version.path, version.checksum, version.access, *described)
    return Content(version, data.decode(), entry, chunking.split(document))
