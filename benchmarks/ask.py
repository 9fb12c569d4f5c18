"""Score `truelore ask --batch`: what it cites, what its answers hold, and when it abstains."""

import gzip
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import corpora
import harness

from truelore.text import words

QUESTIONS = json.loads(Path(__file__).with_name("questions.json").read_text(encoding="utf-8"))
_MOST_WORDS = 0.8

Report = dict[str, Any]


class Asker:
    def __init__(self, work: Path, cache: Path, mode: str) -> None:
        self.mode, self._work, self._cache = mode, work, cache

    def __call__(self, project: Path, questions: Sequence[str]) -> list[Report]:
        file = self._work / "questions.txt"
        file.write_text("".join(" ".join(q.split()) + "\n" for q in questions), encoding="utf-8")
        flags = ["--judge", "local", *["--keywords"] * (self.mode == "keywords")]
        run = harness.truelore(project, "ask", "--batch", file, *flags, cache=self._cache)
        reports = [json.loads(line) for line in run.output.split("\n")[:-1]]
        if reports[0]["mode"] != self.mode:
            raise SystemExit(f"The model is missing: {reports[0]['notices']}")
        return reports


def holds(report: Report, label: str) -> bool:
    """A label may be a paraphrase, so most of its words are enough."""
    said = " ".join(each["text"] for each in report["sentences"])
    return words.coverage(label.replace(",", ""), said.replace(",", "")) >= _MOST_WORDS


def share(outcomes: Sequence[bool]) -> str:
    return f"{sum(outcomes)} of {len(outcomes)}"


def abstentions(reports: Sequence[Report]) -> str:
    return share([each["answer"] is None for each in reports])


def labelled(folder: Path, project: Path, ask: Asker) -> list[tuple[str, str]]:
    corpus = corpora.load(folder)
    with gzip.open(folder / "queries.jsonl.gz", "rt", encoding="utf-8") as file:
        records = [json.loads(line) for line in file]
    reports = ask(project, [each["text"] for each in records])
    right = [
        [
            corpus.documents[hit["path"]]["_id"] in corpus.relevant[each["_id"]]
            for hit in r["citations"]
        ]
        for each, r in zip(records, reports, strict=True)
    ]
    outcomes = {
        "Right document cited first": [any(each[:1]) for each in right],
        "Right document among three": [any(each[:3]) for each in right],
        "The answer holds the labelled one": [
            holds(report, each["answer"]) for each, report in zip(records, reports, strict=True)
        ],
        "Abstains, wrongly": [each["answer"] is None for each in reports],
        "Says that sources disagree": [each["disagreement"] for each in reports],
    }
    half = len(records) // 2
    return [(name, f"{share(all_)} ({sum(all_[half:])})") for name, all_ in outcomes.items()]


def small_projects(work: Path, ask: Asker) -> Iterator[tuple[str, str]]:
    for name, each in QUESTIONS["projects"].items():
        documents = {path: {"_id": path, "text": text} for path, text in each["documents"].items()}
        project, labels = corpora.write(documents, work / f"ask-{name}"), each["answered"]
        reports = ask(project, [*labels, *each["unanswered"]])
        pairs = zip(labels.values(), reports, strict=False)
        answered = share([label in (report["answer"] or "") for label, report in pairs])
        yield (
            f"Three documents, {name}: answers; abstains",
            f"{answered}; {abstentions(reports[len(labels) :])}",
        )


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("answered", type=Path, help="a BEIR folder whose queries have an `answer`")
    parser.add_argument("other", type=Path, help="a BEIR folder on another subject")
    parser.add_argument("--cache", type=Path, help="a cache folder that has their vectors")
    parser.add_argument("--other-size", type=int, help="use only so many of its documents")
    options = parser.parse_args()
    ours, other = corpora.load(options.answered), corpora.load(options.other)
    project = corpora.write(ours.documents, options.work / ours.name)
    kept = dict(list(other.documents.items())[: options.other_size])
    reverse = corpora.write(kept, options.work / f"{other.name}{options.other_size or ''}")
    foreign = {other.name: list(other.queries.values()), **QUESTIONS["elsewhere"]}
    columns = []
    for mode in ("hybrid", "keywords"):
        ask = Asker(options.work, options.cache or options.work / "cache", mode)
        rows = labelled(options.answered, project, ask)
        rows += [(f"Abstains on {n}", abstentions(ask(project, qs))) for n, qs in foreign.items()]
        reports = ask(reverse, list(ours.queries.values()))
        rows.append((f"Abstains on {ours.name}, in {other.name}", abstentions(reports)))
        columns.append(dict([*rows, *small_projects(options.work, ask)]))
    table = [(name, *(column[name] for column in columns)) for name in columns[0]]
    harness.print_table(("Measure (in brackets, the second half)", "Hybrid", "Keywords"), table)


if __name__ == "__main__":
    main()
