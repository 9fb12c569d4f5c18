"""The labelled examples on which the local judge is fitted.

All are model-labelled. `meetings.json` holds only the hashes of sentences in public meeting notes.
`everyday.tsv` and `jotted.json` are model-written.
"""

import gzip
import json
import random
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from truelore.documents.document import Document
from truelore.judge.local import rules
from truelore.system.cache import digest
from truelore.text import sentences

HERE = Path(__file__).parent
# Later years of the first two are kept for the benchmark.
MEETINGS = {
    "csharplang": ("meetings/201?/*.md", "meetings/202[01]/*.md"),
    "TSC": ("meetings/201?-*.md",),
    "steering-council": ("updates/*.md",),
    "lang-team": ("minutes/*.md", "design-meeting-minutes/*.md"),
    "Release": ("doc/meetings/*.md",),
    "build": ("doc/meetings/*.md",),
    "cross-project-council": ("meetings/*/*.md",),
    "tsc-meetings": ("notes/*/????-??-??.md",),
}
_UNLABELLED_NEGATIVES = 1500


class Example(NamedTuple):
    text: str
    analysis: rules.Analysis
    is_durable: bool
    source: str
    category: str = ""


def records(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def everyday() -> list[Example]:
    found = []
    for row in (HERE / "everyday.tsv").read_text(encoding="utf-8").splitlines():
        label, text = row.split("\t")
        if parts := sentences.of_text(text):
            whole = parts[0]._replace(quote=text[parts[0].start :])
            analysis = rules.analyze(parts[0])._replace(signals=rules.signals_in_context(whole))
            found.append(Example(whole.text, analysis, label != "none", "everyday", label))
    return found


def jotted() -> list[Example]:
    """Return the sentences of whole notes, in which a star marks each durable line."""
    found = []
    for notes in json.loads((HERE / "jotted.json").read_text(encoding="utf-8")).values():
        for name, lines in notes.items():
            note = Document(name, "\n".join(lines).replace(" ★", "").encode())
            statements = rules.with_reasons(sentences.of_document(note), note.text)
            counts = Counter(whole.line for _, whole in statements)
            for claim, whole in statements:
                is_durable = lines[whole.line - 1].endswith("★")
                analysis = rules.analyze(claim)._replace(signals=rules.signals_in_context(whole))
                if not is_durable or counts[whole.line] == 1:  # Else the star is ambiguous.
                    found.append(Example(whole.text, analysis, is_durable, "jotted", "unknown"))
    return found


def statements(clones: Path) -> dict[str, tuple[rules.Analysis, str]]:
    """Return each sentence that no rule excludes, with its analysis and its repository."""
    found = {}
    for name, patterns in MEETINGS.items():
        for path in sorted(path for pattern in patterns for path in (clones / name).glob(pattern)):
            note = Document(path.name, path.read_bytes())
            for claim, whole in rules.with_reasons(sentences.of_document(note), note.text):
                if not (analysis := rules.analyze(claim)).anti_pattern:
                    found[whole.text] = (
                        analysis._replace(signals=rules.signals_in_context(whole)),
                        name,
                    )
    return found


def meetings(clones: Path) -> list[Example]:
    """Return the labelled sentences, and as negatives a sample of those with no signal at all."""
    labels = json.loads((HERE / "meetings.json").read_text())
    known = {key: label == "keep" for label, keys in labels.items() for key in keys.split()}
    labelled, without_signals = [], []
    for text, (analysis, name) in statements(clones).items():
        if (key := digest(text.encode())[:8]) in known:
            labelled.append(Example(text, analysis, known[key], name))
        elif not analysis.signals - rules.CONTEXT_SIGNALS:
            without_signals.append(Example(text, analysis, False, "unlabelled"))
    return labelled + random.Random(0).sample(without_signals, _UNLABELLED_NEGATIVES)
