"""Retrieval sets in the BEIR layout, written out as folders of Markdown."""

import gzip
import json
from pathlib import Path
from typing import NamedTuple


class Corpus(NamedTuple):
    name: str
    documents: dict[str, dict[str, str]]  # Each file's path, and its `_id`, `title` and `text`.
    queries: dict[str, str]
    relevant: dict[str, dict[str, int]]


def _records(path: Path) -> list[dict[str, str]]:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def load(folder: Path) -> Corpus:
    """Read `corpus.jsonl.gz`, `queries.jsonl.gz` and `qrels.tsv`."""
    documents = {
        record["_id"].removesuffix(".md") + ".md": record
        for record in _records(folder / "corpus.jsonl.gz")
    }
    queries = {
        record["_id"]: " ".join(record["text"].split())
        for record in _records(folder / "queries.jsonl.gz")
    }
    relevant: dict[str, dict[str, int]] = {}
    for line in (folder / "qrels.tsv").read_text().splitlines()[1:]:
        query, document, score = line.split("\t")
        relevant.setdefault(query, {})[document] = int(score)
    return Corpus(folder.name, documents, queries, relevant)


def markdown(record: dict[str, str]) -> str:
    is_markdown = record["_id"].endswith(".md")
    return record["text"] if is_markdown else f"# {record['title']}\n\n{record['text']}\n"


def write(documents: dict[str, dict[str, str]], folder: Path) -> Path:
    """Create the project, unless it is there already."""
    if not folder.exists():
        for path, record in documents.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(markdown(record), encoding="utf-8")
    return folder
