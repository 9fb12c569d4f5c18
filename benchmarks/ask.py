"""Score `truelore ask --batch`: what it cites, what its answers hold, and when it abstains."""

import gzip
import json
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import corpora
import harness
import question_sheets

from truelore.text import words

QUESTIONS = json.loads(Path(__file__).with_name("questions.json").read_text(encoding="utf-8"))
_MOST_WORDS = 0.8

Report = dict[str, Any]


class Asker:
    def __init__(self, work: Path, cache: Path, mode: str) -> None:
        self.mode, self._work, self._cache = mode, work, cache
        self.seconds, self.questions, self.megabytes = 0.0, 0, 0.0

    def __call__(self, project: Path, questions: Sequence[str]) -> list[Report]:
        file = self._work / "questions.txt"
        file.write_text("".join(" ".join(q.split()) + "\n" for q in questions), encoding="utf-8")
        flags = ["--judge", "local", *["--keywords"] * (self.mode == "keywords")]
        run = harness.truelore(project, "ask", "--batch", file, *flags, cache=self._cache)
        reports = [json.loads(line) for line in run.output.split("\n")[:-1]]
        notices = [each for each in reports[0]["notices"] if "only English" not in each]
        lacks_reader = any("without its reader" in each for each in notices)
        self.seconds, self.questions = self.seconds + run.seconds, self.questions + len(reports)
        self.megabytes = max(self.megabytes, run.megabytes)
        if reports[0]["mode"] != self.mode or (lacks_reader and self.mode == "hybrid"):
            raise SystemExit(f"A model is missing: {reports[0]['notices']}")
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


def sheet(file: Path, options: Namespace, ask: Asker) -> Iterator[tuple[str, str]]:
    """Score each batch. An answer to a question without facts is wrong."""
    batches: dict[str, list[tuple[list[str], Report]]] = {}
    for each in question_sheets.load(file):
        if not options.batch or each.get("batch") in options.batch:
            facts = question_sheets.facts(each)
            reports = ask(question_sheets.project(each, options.clones, options.work), list(facts))
            pairs = zip(facts.values(), reports, strict=True)
            batches.setdefault(each.get("batch", "all"), []).extend(pairs)
    for name, asked in batches.items():
        answers = [(wanted, report) for wanted, report in asked if report["answer"]]
        right = [question_sheets.holds(report["answer"], wanted) for wanted, report in answers]
        yield f"{name}: answers that hold the fact", share(right)
        yield f"{name}: answerable, answered", share([bool(r["answer"]) for w, r in asked if w])
        yield f"{name}: unanswerable, declined", abstentions([r for w, r in asked if not w])
        for (wanted, report), is_right in zip(answers, right, strict=True):
            if options.show:
                label = f"{ask.mode}, {'right' if is_right else 'WRONG'}"
                print(f"[{label}] {report['question']} {wanted}\n{report['answer']}\n")


def public_sets(options: Namespace, ask: Asker) -> Iterator[tuple[str, str]]:
    ours, other = corpora.load(options.answered), corpora.load(options.other)
    project = corpora.write(ours.documents, options.work / ours.name)
    kept = dict(list(other.documents.items())[: options.other_size])
    reverse = corpora.write(kept, options.work / f"{other.name}{options.other_size or ''}")
    yield from labelled(options.answered, project, ask)
    foreign = {other.name: list(other.queries.values()), **QUESTIONS["elsewhere"]}
    for name, questions in foreign.items():
        yield f"Abstains on {name}", abstentions(ask(project, questions))
    reports = ask(reverse, list(ours.queries.values()))
    yield f"Abstains on {ours.name}, in {other.name}", abstentions(reports)
    yield from small_projects(options.work, ask)


def main() -> None:
    parser = harness.options(__doc__)
    add = parser.add_argument
    add("answered", type=Path, nargs="?", help="a BEIR folder whose queries have an `answer`")
    add("other", type=Path, nargs="?", help="a BEIR folder on another subject")
    add("--other-size", type=int, help="use only so many of its documents")
    add("--clones", type=Path, help="a folder of the sheet's repositories, each under its name")
    add("--sheet", type=Path, help="in place of answers.json; question_sheets.py has the format")
    add("--batch", action="append", help="ask only this batch of the sheet")
    add("--show", action="store_true", help="print each answer to the sheet's questions")
    add("--cache", type=Path, help="a cache folder that has the models and vectors")
    options = parser.parse_args()
    if bool(options.answered) != bool(options.other):
        parser.error("give both BEIR folders, or neither")
    if not (options.answered or options.clones or options.sheet):
        parser.error("give the BEIR folders, --clones or --sheet")
    options.work.mkdir(parents=True, exist_ok=True)
    columns = []
    for mode in ("hybrid", "keywords"):
        ask = Asker(options.work, options.cache or options.work / "cache", mode)
        rows = dict(public_sets(options, ask)) if options.answered else {}
        if options.clones or options.sheet:
            rows |= sheet(options.sheet or question_sheets.SHEET, options, ask)
        rows["Seconds a question, with any indexing"] = f"{ask.seconds / (ask.questions or 1):.2f}"
        columns.append(rows | {"Peak memory, MB": f"{ask.megabytes:.0f}"})
    table = [(name, *(column[name] for column in columns)) for name in columns[0]]
    harness.print_table(("Measure (in brackets, the second half)", "Reader", "Keywords"), table)


if __name__ == "__main__":
    main()
