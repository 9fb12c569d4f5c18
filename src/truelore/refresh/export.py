"""Export and import a release: gzipped JSON lines, the last with the SHA-256 of the others."""

import gzip
import json
import os
import time
import zlib
from base64 import b64decode, b64encode
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from truelore.core.errors import DocumentError, TrueloreError
from truelore.models.embedding import DIMENSIONS, MODEL
from truelore.project import source_registry, tombstones
from truelore.project.project import Project
from truelore.project.source_registry import Source
from truelore.refresh import purge, registry, releases
from truelore.refresh.context import RefreshRun
from truelore.refresh.ingest import Ingester
from truelore.releases.store import Corpus, DocumentVersion
from truelore.search import chunking
from truelore.search.store import View
from truelore.system.files import write_atomically

FORMAT, FORMAT_VERSION = "truelore release", 1
MAX_LINE_BYTES = 64 << 20
MAX_EXPANSION = 200  # Real text compresses to about a fifth.
_EMBEDDING = f"{MODEL.name}@{MODEL.revision} passages/{chunking.VERSION}"
_TEXTS = ("source", "name", "checksum", "parser", "text", "vectors")
_TIMES = ("fetched", "checked")


def export(project: Project, path: str, view: View) -> dict[str, Any]:
    """Write what this reader may see of the live release."""
    with releases.existing(project) as corpus:
        if purge.retracted(corpus, tombstones.load(project)):
            purge.erase(project, corpus)
        with corpus.pinned() as live:
            if not live:
                raise TrueloreError(releases.NO_RELEASE)
            known, versions = source_registry.load(project.root), corpus.versions()
            members = [versions[number] for number in sorted(corpus.members(live))]
            members = [
                v for v in members if v.source in known and known[v.source].location_hash == v.place
            ]
            visible = [version for version in members if version.access in view.access]
            named = [known[name]._asdict() for name in sorted({v.source for v in visible})]
            header = {"format": FORMAT, "version": FORMAT_VERSION, "release": live}
            header |= {"embedding": _EMBEDDING, "sources": named}
            checksum = sha256()
            write_atomically(path, _compressed(corpus, header, visible, checksum))
    counts = {"documents": len(visible), "left_out": len(members) - len(visible)}
    return {"release": live, **counts, "sha256": checksum.hexdigest()}


def _compressed(
    corpus: Corpus, header: dict[str, Any], versions: list[DocumentVersion], checksum: Any
) -> Iterator[bytes]:
    def rows() -> Iterator[dict[str, Any]]:
        yield header
        for version in versions:
            content, age = corpus.content(version.number), corpus.age(version.number)
            assert content and age  # The release is pinned.
            fields = {key: getattr(version, key) for key in _TEXTS[:4]}
            vectors = b64encode(b"".join(content.vectors)).decode()
            times = {"fetched": age.fetched, "checked": age.checked}
            yield fields | times | {"text": content.text, "vectors": vectors}

    compressor = zlib.compressobj(wbits=31)
    for row in rows():
        checksum.update(line := json.dumps(row).encode() + b"\n")
        yield compressor.compress(line)
    yield compressor.compress(json.dumps({"sha256": checksum.hexdigest()}).encode() + b"\n")
    yield compressor.flush()


def _rows(path: str) -> Iterator[dict[str, Any]]:
    """Yield the header and the documents. A bad checksum raises only after the last."""
    checksum, bytes_left = sha256(), max(os.path.getsize(path) * MAX_EXPANSION, MAX_LINE_BYTES)
    try:
        with gzip.open(path) as file:
            while (line := file.readline(MAX_LINE_BYTES)).endswith(b"\n") and bytes_left > 0:
                if not isinstance(row := json.loads(line), dict):
                    break
                if row == {"sha256": checksum.hexdigest()} and not file.read(1):
                    return
                checksum.update(line)
                bytes_left -= len(line)
                yield row
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, RecursionError):
        pass
    raise _damaged(path)


def _damaged(path: str) -> DocumentError:
    return DocumentError(path, "it is not a complete export, or fails its checksum; get it again")


def _sources(path: str, header: dict[str, Any]) -> dict[str, Source]:
    if header.get("format") == FORMAT and header.get("version") != FORMAT_VERSION:
        raise DocumentError(path, "it is of a later version; upgrade truelore")
    try:
        return {source.id: source for source in map(source_registry.from_json, header["sources"])}
    except (KeyError, TypeError, ValueError):
        raise _damaged(path) from None


def check(project: Project, path: str, approve: bool) -> None:
    """Validate the whole file before any of it is imported, and add its sources if asked."""
    rows = _rows(path)
    exported = _sources(path, next(rows, {}))
    for row in rows:
        has_texts = all(isinstance(row.get(key), str) for key in _TEXTS)
        has_times = all(type(row.get(key)) in (int, float) and row[key] > 0 for key in _TIMES)
        if not (has_texts and has_times and row["source"] in exported and row["parser"]):
            raise _damaged(path)
    if approve:  # For serving only. Fetching from their locations needs its own approval.
        with registry.editing(project) as known:
            known |= {name: source for name, source in exported.items() if name not in known}


def import_release(run: RefreshRun, path: str) -> None:
    """Ingest the file's documents as if they had been fetched, so that every check applies."""
    rows, ingester, now = _rows(path), Ingester(run), time.time()
    header = next(rows)
    exported = _sources(path, header)
    for name, source in exported.items():
        ours = run.sources.get(name)
        if not ours or (ours.location_hash, ours.access) != (source.location_hash, source.access):
            advice = "it differs in the registry" if ours else "--approve adds it to the registry"
            run.import_faults.append(
                f"{source.location} ({name}, {source.access}) is not approved: {advice}"
            )
    if run.import_faults:
        return
    seen: dict[str, dict[str, float]] = {name: {} for name in exported}
    for row in rows:
        run.check_deadline()
        source, checked = run.sources[row["source"]], min(row["checked"], now)
        if row["name"] in seen[source.id]:
            raise _damaged(path)
        seen[source.id][row["name"]] = checked
        item = ingester.item(source, row["name"])
        version = ingester.new_version(
            source, row["name"], row["checksum"], min(row["fetched"], now)
        )
        version = version._replace(parser=row["parser"], checked=checked)
        data = row["text"].encode(errors="replace")
        vectors = _vectors(row["vectors"]) if header.get("embedding") == _EMBEDDING else []
        ingester.received(item._replace(mark="", validator=""), version, data, "", vectors)
    for name, names in seen.items():
        for gone in ingester.items[name].keys() - names.keys():
            ingester.gone(ingester.items[name][gone])
    ingester.save()
    for name, names in seen.items():
        ingester.update_status(run.sources[name], listed=max(names.values(), default=0), problem="")


def _vectors(encoded: str) -> list[bytes]:
    """Vectors only save time, so invalid ones are dropped and computed again."""
    try:
        data = b64decode(encoded)
    except ValueError:
        return []
    vectors = [data[start : start + DIMENSIONS] for start in range(0, len(data), DIMENSIONS)]
    return vectors if not len(data) % DIMENSIONS and all(map(any, vectors)) else []
