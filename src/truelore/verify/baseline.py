"""The baseline: findings that a team has accepted or dismissed, so that only new ones fail."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import closing
from typing import NamedTuple

from truelore.core.encoding import decode
from truelore.core.errors import TrueloreError
from truelore.core.findings import Finding
from truelore.project import discovery
from truelore.project.project import Project
from truelore.system.cache import digest
from truelore.system.files import read_at_most, write_atomically
from truelore.verify.evidence import UNCOMMITTED

DEFAULT_PATH = ".truelore/baseline.json"
FORMAT_VERSION = 1


class Entry(NamedTuple):
    file: str
    text: str
    reason: str = ""  # Why it is a false alarm. One without a reason is only put up with.
    # What was dismissed. Without them, the entry covers its text whatever breaks it.
    cause: str = ""
    commit: str = ""


def identity(finding: Finding) -> tuple[str, str]:
    """Identify a finding without its line, which every edit above it would shift."""
    return finding.file, finding.text


def dismissal(finding: Finding, reason: str) -> Entry:
    return Entry(finding.file, finding.text, reason, _cause(finding), finding.commit or "")


def _cause(finding: Finding) -> str:
    """Name what happened, without when. It is a checksum, as evidence may quote a secret."""
    when = f" in {finding.commit[:7]} (" if finding.commit else f" in {UNCOMMITTED}"
    change, is_traced, _ = finding.evidence.partition(when)
    return digest(ascii(change).encode())[:12] if is_traced else str(finding.verdict)


def covers(project: Project, entry: Entry, finding: Finding) -> bool:
    """Say whether a finding about the entry's text is the break that it was made for.

    The commit tells, unless there was none yet, or a rebase or a squash has replaced it.
    """
    if not entry.cause or finding.commit == entry.commit:
        return True
    git = project.git
    if not finding.commit and (not git or project.head.is_shallow):
        return True  # The history that would tell is not here.
    commit = git and entry.commit and git.commit_id(entry.commit)
    if git and commit and git.run("merge-base", commit, "HEAD").strip() == commit:
        return False
    return _cause(finding) == entry.cause


def unlisted(project: Project, findings: list[Finding], listed: Iterable[Entry]) -> list[Finding]:
    """Drop one finding for each entry: one more copy is a new finding."""
    if not findings:
        return []
    left, new = defaultdict[tuple[str, str], list[Entry]](list), []
    for entry in sorted(after_moves(project, listed), key=lambda each: not each.cause):
        left[entry[:2]].append(entry)
    for finding in findings:
        candidates = left[identity(finding)]
        if found := next(
            (e for e in dict.fromkeys(candidates) if covers(project, e, finding)), None
        ):
            candidates.remove(found)
        else:
            new.append(finding)
    return new


def after_moves(project: Project, listed: Iterable[Entry]) -> list[Entry]:
    """Give each entry the present name of its document, which may have been moved since."""
    return [entry._replace(file=_present_name(project, entry.file)) for entry in listed]


def _present_name(project: Project, path: str) -> str:
    if path in project.files.versions or not project.git:
        return path
    name: str | None = project.memo.get(f"present name {path}", project.fingerprint)
    if name is None:
        name = _destination(project, path) or path
        project.memo.put(f"present name {path}", name, project.fingerprint)
    return name


def _destination(project: Project, path: str) -> str | None:
    from truelore.verify.code.checkout import Checkout
    from truelore.verify.history import file_renames, history

    with closing(Checkout(project)) as checkout:
        past = history.load(checkout)
        steps = past.file_log(path)[0] if past else []
        move = file_renames.destination(past, path, steps[-1]) if past and steps else None
    return move.path if move else None


def dismissed(root: str) -> list[Entry]:
    """Return the project's false alarms, with an entry for each place."""
    return [entry for entry in entries(os.path.join(root, DEFAULT_PATH)) if entry.reason]


def entries(path: str) -> list[Entry]:
    try:
        with open(path, "rb") as file:
            return parse(path, read_at_most(file, 64))
    except FileNotFoundError:
        return []
    except (OSError, ValueError) as error:
        raise _unreadable(path, error) from None


def parse(path: str, data: bytes) -> list[Entry]:
    try:
        stored = json.loads(decode(data)[0])
        version = stored["version"]
        if version == FORMAT_VERSION:
            return [
                Entry(
                    str(each["file"]),
                    str(each["text"]),
                    *(str(each.get(name) or "") for name in Entry._fields[2:]),
                )
                for each in stored["accepted"]
            ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise _unreadable(path, error) from None
    raise TrueloreError(
        f"{path} has version {version}, and this truelore reads version 1. Upgrade it."
    )


def _unreadable(path: str, error: Exception) -> TrueloreError:
    return TrueloreError(
        f"{path} is not a readable baseline ({error}). "
        "Restore it from git, or delete it and run `truelore check --write-baseline`."
    )


def as_text(listed: Iterable[Entry]) -> str:
    records = (
        {name: value for name, value in entry._asdict().items() if value or name == "text"}
        for entry in sorted(listed)
    )
    # One entry to a line, so that two branches' changes merge.
    lines = ",\n".join("    " + json.dumps(record) for record in records)
    return f'{{\n  "version": {FORMAT_VERSION},\n  "accepted": [\n{lines}\n  ]\n}}\n'


def write(project: Project, path: str, findings: list[Finding], scopes: Sequence[str]) -> None:
    """Accept `findings`. Dismissals are kept, and so is what lies outside the checked `scopes`."""
    listed = after_moves(project, entries(path))
    kept = [e for e in listed if e.reason or not discovery.within(e.file, scopes)]
    new = unlisted(project, findings, kept)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_atomically(path, as_text([*kept, *(Entry(f.file, f.text) for f in new)]).encode())
