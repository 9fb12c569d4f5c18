"""The baseline: old findings that a team has accepted, so that only new ones fail."""

import json
import os
from collections import Counter
from collections.abc import Callable, Hashable, Sequence

from truelore.core.encoding import decode
from truelore.core.errors import TrueloreError
from truelore.core.findings import Finding
from truelore.project import discovery
from truelore.system.files import read_at_most, write_atomically

DEFAULT_PATH = ".truelore/baseline.json"
FORMAT_VERSION = 1


def identity(finding: Finding) -> tuple[str, str]:
    """Identify a finding without its line, which every edit above it would shift."""
    return finding.file, finding.text


def without(
    findings: list[Finding],
    accepted: Counter[Hashable],
    key: Callable[[Finding], Hashable] = identity,
) -> list[Finding]:
    """Drop each accepted finding as often as it was accepted: one more copy is a new finding."""
    left, new = accepted.copy(), []
    for finding in findings:
        left[key(finding)] -= 1
        if left[key(finding)] < 0:
            new.append(finding)
    return new


def load(path: str) -> list[tuple[str, str]]:
    try:
        with open(path, "rb") as file:
            stored = json.loads(decode(read_at_most(file, 64))[0])
        version = stored["version"]
        if version == FORMAT_VERSION:
            return [(str(entry["file"]), str(entry["text"])) for entry in stored["accepted"]]
    except FileNotFoundError:
        return []
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise TrueloreError(
            f"{path} is not a readable baseline ({error}). "
            "Restore it from git, or delete it and run `truelore check --write-baseline`."
        ) from None
    raise TrueloreError(
        f"{path} has version {version}, and this truelore reads version 1. Upgrade it."
    )


def write(path: str, findings: list[Finding], scopes: Sequence[str]) -> None:
    """Accept `findings`. What was accepted outside `scopes` was not checked, and is kept."""
    unchecked = [entry for entry in load(path) if not discovery.within(entry[0], scopes)]
    entries = sorted([*unchecked, *map(identity, findings)])
    # One entry to a line, so that two branches' changes merge.
    lines = ",\n".join("    " + json.dumps({"file": file, "text": text}) for file, text in entries)
    text = f'{{\n  "version": {FORMAT_VERSION},\n  "accepted": [\n{lines}\n  ]\n}}\n'
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_atomically(path, text.encode())
