"""Replay history: where a commit repaired a reference in a document, `check` must have flagged it.

No labels are used. A repair is a line whose only change is one reference, where the old one did
not exist and the new one did, by a plain lookup that shares no code with truelore.

  late:    the old name was already gone. The commit's parent is checked.
  prompt:  one commit renamed the thing and repaired the document. That commit is checked with
           the repair withheld.
"""

import json
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

import harness
from harness import git

_REFERENCE = re.compile(r"`([^`\s]+)`|\]\(([^)\s:]+)\)")
_MAX_PER_COMMIT = 3


class Repair(NamedTuple):
    timing: str
    kind: str
    commit: str
    file: str
    line: int
    old: str
    new: str


@lru_cache(maxsize=8)
def _paths(repository: Path, commit: str) -> set[str]:
    return set(git(repository, "ls-tree", "-r", "-t", "-z", "--name-only", commit).split("\0"))


def _kind(match: re.Match[str]) -> str | None:
    if match[2]:
        return "link"
    if re.fullmatch(r"[\w.-]+(?:/[\w.-]+)+/?", match[1]):
        return "path"
    is_code_word = re.search(r"[a-z]_[a-z]|[a-z][A-Z]|[A-Z]_[A-Z]", match[1])
    return "symbol" if is_code_word and re.fullmatch(r"\w+(?:\(\))?", match[1]) else None


def _exists(repository: Path, commit: str, file: str, kind: str, text: str) -> bool:
    if kind == "symbol":
        search = ("grep", "-lwFI", "-e", text.removesuffix("()"), commit, "--", ":!*.md", ":!*.mdx")
        return bool(git(repository, *search, check=False))
    paths = _paths(repository, commit)
    if kind == "path":
        return any(f"/{path}".endswith("/" + posixpath.normpath(text)) for path in paths)
    address, _, fragment = unquote(text).partition("#")
    target = (
        posixpath.normpath(posixpath.join(posixpath.dirname(file), address)) if address else file
    )
    target = target.lstrip("/")
    if target not in paths or not fragment or not target.endswith(".md"):
        return target in paths
    page = git(repository, "show", f"{commit}:{target}").lower()
    titles = re.findall(r"(?m)^#+ +(.*?) *$", page)
    slugs = {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}
    return fragment.lower() in slugs or f'"{fragment.lower()}"' in page


def _changed_lines(repository: Path) -> Iterator[tuple[str, str, int, str, str]]:
    """Yield the commit, file, old number, and old and new text of each line edited in place."""
    options = ("--no-merges", "--no-renames", "--diff-filter=M", "-U0", "--format=%x00%H")
    for entry in git(repository, "log", *options, "--", "*.md", check=False).split("\0")[1:]:
        for diff in entry.split("\n--- a/")[1:]:
            file = diff.partition("\n")[0].rstrip("\t")
            for hunk in diff.split("\n@@ -")[1:]:
                header, *lines = hunk.split("\n")
                old, new = ([x[1:] for x in lines if x[:1] == sign] for sign in "-+")
                first = int(re.match(r"\d+", header)[0])
                for offset, pair in enumerate(
                    zip(old, new, strict=True) if len(old) == len(new) else ()
                ):
                    yield entry[:40], file, first + offset, *pair


def repairs(repository: Path, limit: int) -> Iterator[Repair]:
    """Yield the newest repairs: at most `limit` of each timing, and a few for each commit."""
    taken, tried, found = Counter(), Counter(), set()
    for commit, file, line, before, after in _changed_lines(repository):
        if _REFERENCE.sub("§", before) != _REFERENCE.sub("§", after):
            continue
        pairs = zip(_REFERENCE.finditer(before), _REFERENCE.finditer(after), strict=False)
        for old_match, new_match in pairs:
            kind, old, new = _kind(old_match), *(m[1] or m[2] for m in (old_match, new_match))
            if old == new or not kind or kind != _kind(new_match) or (commit, old) in found:
                continue
            found.add((commit, old))
            tried[commit] += 1
            if tried[commit] > _MAX_PER_COMMIT:
                continue
            now, then = (repository, commit, file, kind), (repository, commit + "^", file, kind)
            if _exists(*now, old) or not _exists(*now, new):
                continue
            timing = "prompt" if _exists(*then, old) else "late" if _exists(*then, new) else ""
            # A heading renamed in the same file cannot be had without the repair beside it.
            if timing and taken[timing] < limit and (timing == "late" or old[0] != "#"):
                taken[timing] += 1
                yield Repair(timing, kind, commit, file, line, old, new)
        if min(taken["late"], taken["prompt"]) >= limit:
            return


def _state_to_check(repository: Path, repair: Repair, scratch: Path) -> None:
    parent = git(repository, "rev-parse", repair.commit + "^").strip()
    harness.checkout(repository, parent if repair.timing == "late" else repair.commit, scratch)
    if repair.timing == "prompt":
        git(scratch, "checkout", parent, "--", repair.file)
        identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
        git(scratch, *identity, "commit", "-q", "--amend", "--allow-empty", "--no-edit")


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("clones", nargs="+", type=Path, help="full clones")
    parser.add_argument("--limit", type=int, default=20, help="repairs of each timing in a clone")
    options = parser.parse_args()
    counts = {"late": Counter(), "prompt": Counter()}
    for repository in options.clones:
        scratch = options.work / "replay" / repository.name
        for repair in repairs(repository, options.limit):
            _state_to_check(repository, repair, scratch)
            done = harness.truelore(
                scratch, "check", "--json", repair.file, cache=options.work / "cache"
            )
            report, count = json.loads(done.output), counts[repair.timing]
            if not report["documents"]:
                count["records"] += 1
                continue
            wanted = repair.old.removesuffix("()")
            flagged = [
                finding
                for finding in report["findings"]
                if (finding["verdict"], finding["line"]) == ("broken", repair.line)
                and wanted in finding["text"]
            ]
            fixes = [posixpath.normpath(f["suggestion"]) for f in flagged if f["fixable"]][:1]
            agrees = fixes == [posixpath.normpath(repair.new.removesuffix("()"))]
            count.update(repairs=1, flagged=bool(flagged), fixes=len(fixes), agree=agrees)
            if not flagged or (fixes and not agrees):
                outcome = f"would write {fixes[0]}" if flagged else "missed"
                print(
                    f"{outcome}: {repository.name}",
                    *repair._replace(commit=repair.commit[:9]),
                    flush=True,
                )
    header = (
        "Repairs",
        "Cases",
        "Flagged",
        "Certain fixes",
        "Same as the maintainer's",
        "In records",
    )
    keys = ("repairs", "flagged", "fixes", "agree", "records")
    harness.print_table(
        header, [(name, *(count[key] for key in keys)) for name, count in counts.items()]
    )


if __name__ == "__main__":
    main()
