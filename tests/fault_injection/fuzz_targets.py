"""truelore's own parsers, each with a sample and the errors that it may raise.

With atheris installed, `fuzz_targets.py NAME -max_total_time=60` fuzzes one. Keep what it finds
as a test.
"""

import sys
import tempfile
from contextlib import nullcontext, suppress
from datetime import date
from xml.parsers.expat import ExpatError

if __name__ == "__main__":
    import atheris

with atheris.instrument_imports(["truelore"]) if __name__ == "__main__" else nullcontext():
    from truelore.capture.distill.knowledgebase import KnowledgeBase
    from truelore.conflicts import statements
    from truelore.core import dates
    from truelore.core.errors import TrueloreError
    from truelore.documents import edits, managed_block
    from truelore.documents.document import Document
    from truelore.git import sync_trailer
    from truelore.hosts import transcripts
    from truelore.install.config_files import JsonSettings
    from truelore.policies import expression
    from truelore.project.distill_config import DistillConfig
    from truelore.pulse.edits import index_files
    from truelore.refresh import near_duplicates
    from truelore.refresh.quarantine import garbled_text, pii
    from truelore.refresh.sources import sitemap, urls
    from truelore.retrieval.ask import spans
    from truelore.search import chunking, tokenize
    from truelore.sync.merge import files
    from truelore.text import quantities, secrets, sentence_hashes, statement_diff
    from truelore.verify.claims import extract, parsed_document
    from truelore.verify.languages import registry
    from truelore.verify.links import anchors
    from truelore.web.ui import render_markdown

PAGE = """---
title: Keys
last_verified: 2026-01-05
tags: [a, b]
---
# Keys {#k}

Run `make ship` or `Vault.open()`; see [it](a.md#b), [[note#^c|d]] and <a href="e">f</a>. Go 1.24+
<!-- truelore: ignore -->
- [ ] Never: 5 days.

```sh
cd web && npm run build -- $X
├── src/
```

| Name | Description |
|---|---|
| `a.md` | 20 MB |

[r]: <g h.md> "i"
"""
SITEMAP = "<urlset><url><loc>a</loc><lastmod>2026</lastmod></url></urlset>"
BASE = """# Base

Last updated: 2026-01-05

## Business Rules

- **Refunds** — Over $5. (a.md:7, 2026-01-05) <!-- truelore:1 3f9c2ab41d07 ab12 0.9 2026-01-05 -->
<!-- x:start -->
<!-- x:end -->
"""


def _document(text):
    return Document("docs/a.md", text.encode())


def _read(text):
    document = _document(text)
    claims = extract.claims_of(document)
    return (
        chunking.split(document, claims),
        anchors.collect(document),
        parsed_document.of_document(document),
    )


def _statements(text):
    return statements.of_document(_document(text)), spans.of_passage(text)


def _edit(text):
    edited = edits.set_field(_document(text), "stale_since", "x")
    assert edited.front_matter.get("stale_since") == "x"
    managed_block.put(edits.remove_field(edited, "stale_since"), "x", ["- One"])


def _index(text):
    folder = index_files.FolderListing(["sub/", "b.md"], {"sub/": 2})
    index_files.refreshed(_document(text), folder, str, date(2026, 1, 5))


def _base(text):
    base = KnowledgeBase(_document(text), DistillConfig())
    for entry in base.entries[:1]:
        base = base.removing(entry)
    base.adding("business-rules", "- **A** — B.").dated(date(2026, 1, 5))


def _settings(text):
    settings = JsonSettings(text, {})
    settings.put(["ours", "key"], 1)
    assert settings.get(["ours", "key"]) == 1
    settings.delete(["ours", "key"])


def _merge(text):
    sides = [files.text_of(part.encode()) for part in f"{text}§§".split("§")[:3]]
    if all(sides):
        files.merge(sides, "both", dict)


def _manifests(text):
    for manifest in (each for language in registry.languages() for each in language.manifests):
        with suppress(ValueError, RecursionError):
            assert all(isinstance(part, str) for pair in manifest.read(text) for part in pair)
        with suppress(ValueError, RecursionError):
            assert not manifest.package or isinstance(manifest.package(text).name, str)
    for runner in registry.task_runners().values():
        with suppress(ValueError, RecursionError):
            assert all(isinstance(name, str) for name in runner.parse(text).bodies)


def _transcript(text):
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        print(text, file=file, flush=True)
        return transcripts.messages(file.name), transcripts.intent(file.name)


def _screen(text):
    found = secrets.redact(text), list(pii.find(text)), garbled_text.find(text)
    return found, near_duplicates.signature(text), sentence_hashes.of_text(text)


def _values(text):
    first, _, second = text.partition("§")
    return quantities.read(text), statement_diff.between(first, second), dates.parse(text)


PARSERS = {
    "claims": (_read, PAGE, ()),
    "statements": (_statements, PAGE, ()),
    "page": (render_markdown.render, PAGE, ()),
    "edits": (_edit, PAGE, ()),
    "index": (_index, PAGE, ()),
    "base": (_base, BASE, ()),
    "settings": (_settings, '{/* a */ "b": [1.5, {"c": null},], // d\n"ours": {}}', ValueError),
    "merge": (_merge, "§".join([PAGE[:60], PAGE[:70].replace("b]", "c]"), PAGE[:50]]), ()),
    "when": (expression.parse, "deploy && !(a || /b) && .ts", ValueError),
    "manifests": (_manifests, '{"scripts": {"a": "b"}, "dependencies": {"c": "^1"}}', ()),
    "recipes": (_manifests, 'a: b\n\tc\n[project]\ndependencies = ["d>=1"]\ntask :e do\n', ()),
    "transcript": (_transcript, '{"type": "user", "message": {"content": [{"text": "a"}]}}', ()),
    "note": (sync_trailer.note_in, 'A\n\nTruelore-Note: {"version": 1, "sent": {"a": ["b"]}}', ()),
    "address": (urls.normalize, "https://a.test:8/b/../%7Ec?d#e", ()),
    "sitemap": (lambda text: sitemap.entries(text.encode()), SITEMAP, (ValueError, ExpatError)),
    "screening": (_screen, "token = 'a1B2'; card 4111 1111 1111 1111, born 1 May 1980.", ()),
    "values": (_values, "Up to $1,200.50 by 5 May 2026, 9:30 pm§三十日以内 v1.2 3-4 GB 1/2", ()),
    "query": (tokenize.parse, '"a.b" OPS-2 備份 snake_case', ()),
}


def run(name, text):
    parse, _, errors = PARSERS[name]
    with suppress(TrueloreError, errors):
        parse(text)


if __name__ == "__main__":
    chosen = sys.argv.pop(1)
    atheris.Setup(sys.argv, lambda data: run(chosen, data.decode(errors="ignore")))
    atheris.Fuzz()
