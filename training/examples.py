"""The labelled examples on which the local judge is fitted.

All are model-labelled. `meetings.json` holds only the hashes of sentences in public meeting notes.
`everyday.tsv`, `jotted.json` and `pairs.jsonl` are model-written; in the last, Greek letters stand
for names.
"""

import gzip
import json
import random
import re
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
_WITHOUT_A_SIGN = 1500


class Example(NamedTuple):
    text: str
    reading: rules.Reading
    is_durable: bool
    source: str
    category: str = ""


def records(path: Path) -> list[dict[str, Any]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def _as_prose(tokens: str) -> str:
    """These sets come cut into tokens. A document does not."""
    for code, bracket in (
        ("-LRB- ", "("),
        ("-RRB-", ")"),
        ("-LSB- ", "["),
        (" -RSB-", "]"),
        ("$ ", "$"),
    ):
        tokens = tokens.replace(code, bracket)
    return re.sub(r" ([,.;:%)]|'s\b|n't)", r"\1", re.sub("`` ?|''", '"', tokens))


def pairs(path: Path) -> list[tuple[str, str, bool]]:
    """Return two statements, and whether they contradict."""
    rows = records(path)
    return [
        (_as_prose(r["evidence"]), _as_prose(r["claim"]), r["label"] == "REFUTES") for r in rows
    ]


def everyday() -> list[Example]:
    found = []
    for row in (HERE / "everyday.tsv").read_text(encoding="utf-8").splitlines():
        label, text = row.split("\t")
        if parts := sentences.of_text(text):
            whole = parts[0]._replace(quote=text[parts[0].start :])
            reading = rules.read(parts[0])._replace(signs=rules.signs_in_context(whole))
            found.append(Example(whole.text, reading, label != "none", "everyday", label))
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
                reading = rules.read(claim)._replace(signs=rules.signs_in_context(whole))
                if not is_durable or counts[whole.line] == 1:  # Else the star is ambiguous.
                    found.append(Example(whole.text, reading, is_durable, "jotted", "unknown"))
    return found


def statements(clones: Path) -> dict[str, tuple[rules.Reading, str]]:
    """Return each sentence that no rule excludes, with its reading and its repository."""
    found = {}
    for name, patterns in MEETINGS.items():
        for path in sorted(path for pattern in patterns for path in (clones / name).glob(pattern)):
            note = Document(path.name, path.read_bytes())
            for claim, whole in rules.with_reasons(sentences.of_document(note), note.text):
                if not (reading := rules.read(claim)).fault:
                    found[whole.text] = reading._replace(signs=rules.signs_in_context(whole)), name
    return found


def meetings(clones: Path) -> list[Example]:
    """Return the labelled sentences, and as negatives a sample of those with no sign at all."""
    labels = json.loads((HERE / "meetings.json").read_text())
    known = {key: label == "keep" for label, keys in labels.items() for key in keys.split()}
    labelled, unsigned = [], []
    for text, (reading, name) in statements(clones).items():
        if (key := digest(text.encode())[:8]) in known:
            labelled.append(Example(text, reading, known[key], name))
        elif not reading.signs - rules.OF_THE_SETTING:
            unsigned.append(Example(text, reading, False, "unlabelled"))
    return labelled + random.Random(0).sample(unsigned, _WITHOUT_A_SIGN)
