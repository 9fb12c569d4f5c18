"""Sheets of questions about real documents, each with the facts that answer it.

A sheet is a JSON object whose `sets` is a list. Each set has:

- `repository` and `commit`, and perhaps a `folder` of it that stands alone as the project;
  or else `path`, a folder on this machine;
- `answered`: for each question, a list of facts, of which an answer must hold one. A fact is a
  short quotation, or several joined by ` && `. Case, spacing, backticks and stars are ignored;
- `unanswered`: questions on the topic that the documents do not answer;
- `batch`, optionally: sets with the same one are totalled together.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import harness

SHEET = Path(__file__).with_name("answers.json")

QuestionSet = dict[str, Any]


def load(file: Path) -> list[QuestionSet]:
    return list(json.loads(file.read_text(encoding="utf-8"))["sets"])


def facts(each: QuestionSet) -> dict[str, list[str]]:
    """Return every question of a set. An unanswered one has no facts."""
    return each["answered"] | {question: [] for question in each["unanswered"]}


def project(each: QuestionSet, clones: Path, work: Path) -> Path:
    if "path" in each:
        return Path(each["path"])
    name, commit = each["repository"].rpartition("/")[2], each["commit"]
    target = work / "answers" / "-".join([name, commit[:8], *Path(each.get("folder", "")).parts])
    if target.exists():
        return target
    if "folder" not in each:
        return harness.checkout(clones / name, commit, target)
    tree = f"{commit}:{each['folder']}"
    for path in harness.git(clones / name, "ls-tree", "-rz", "--name-only", tree).split("\0"):
        if path.endswith(".md"):
            (target / path).parent.mkdir(parents=True, exist_ok=True)
            text = harness.git(clones / name, "show", f"{tree}/{path}")
            (target / path).write_text(text, encoding="utf-8")
    return target


def _normal(text: str) -> str:
    return " ".join(re.sub("[`*]", "", text).translate({0x2019: "'", 0x2013: "-"}).lower().split())


def holds(answer: str, wanted: Sequence[str]) -> bool:
    said = _normal(answer)
    return any(all(_normal(part) in said for part in fact.split(" && ")) for fact in wanted)
