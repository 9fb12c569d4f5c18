"""Read and write candidates: pending learnings, as JSON files that other tools write too."""

import json
import os
import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from truelore.capture.compound import render
from truelore.capture.compound.existing_learnings import snake_case
from truelore.capture.compound.learning import KIND, Action, Learning
from truelore.core.errors import DocumentError
from truelore.review.changeset import Changeset, current_bytes
from truelore.review.proposal import Evidence, Proposal, content_id
from truelore.system import json_records

FOLDER = ".ema/candidates"
_VERSION = 1
_ANCHOR = re.compile(r"ema://evidence/(\S+?)/([0-9a-f]{7,40})/([^\s\"#]+)(?:#(\w+):([^\s\"]+))?")


def learning_of(proposal: Proposal) -> Learning | None:
    """Return None for another tool's candidate."""
    ours = proposal.details["candidate"].get("truelore")
    return Learning.from_json(ours["learning"]) if ours else None


def body_of(proposal: Proposal) -> str:
    return str(proposal.details["candidate"]["body_text"])


def structured(proposal: Proposal) -> Learning | None:
    """Like `learning_of`, but None if someone rewrote the text in the file, which then counts."""
    if not (learning := learning_of(proposal)):
        return None
    forms = (render.body(learning, proposal.evidence, repeats) for repeats in (False, True))
    return learning if body_of(proposal) in forms else None


def anchors(proposal: Proposal) -> list[tuple[str, ...]]:
    """Return the repository, commit, path, kind and value of each piece of evidence in a file."""
    evidence = proposal.details["candidate"].get("evidence")
    return _ANCHOR.findall(json.dumps(evidence, ensure_ascii=False))


def _proposal(file: str, candidate: dict[str, Any]) -> Proposal:
    title, body = candidate.get("title"), candidate.get("body_text")
    if not (isinstance(title, str) and isinstance(body, str)):
        raise DocumentError(file, "a candidate needs `title` and `body_text`; correct or remove it")
    details = {"file": file, "candidate": candidate}
    if not (ours := candidate.get("truelore")):
        name = content_id(KIND, str(candidate.get("id") or file))
        return Proposal(name, KIND, Action.CREATE, title, "another tool", [], details)
    try:
        if ours["version"] != _VERSION:
            raise DocumentError(file, f"it has version {ours['version']}; upgrade truelore")
        learning = Learning.from_json(ours["learning"])
        render.body(learning, [Evidence(**each) for each in ours["evidence"]])  # Checks the types.
        fields = {key: ours[key] for key in ("id", "judge", "evidence")} | {"details": details}
        fields |= {"kind": KIND, "action": learning.recommended, "title": title, "score": 0.95}
        return Proposal.from_json(fields)
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise DocumentError(file, f"it is damaged ({error}); correct or remove it") from None


def load(root: str, file: str) -> Proposal | None:
    if (data := current_bytes(root, file)) is None:
        return None
    return _proposal(file, json_records.parse(file, data, any_encoding=True))


def load_all(root: str, problems: list[str]) -> list[Proposal]:
    found = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for name in sorted(os.listdir(os.path.join(root, FOLDER))):
            try:
                if name.lower().endswith(".json") and (each := load(root, f"{FOLDER}/{name}")):
                    found.append(each)
            except DocumentError as error:
                if str(error) not in problems:
                    problems.append(str(error))
    return found


def new(proposal_id: str, judge: str, learning: Learning, quotes: list[Evidence]) -> Proposal:
    name = f"cand-{time.time_ns() // 1_000_000}-{render.slug(learning.draft.title, 40)}"
    now = datetime.now(UTC)
    candidate = {
        "id": name,
        "status": "Draft",
        "validation_state": "Unreviewed",
        "authority_level": "Candidate",
        "scope": "project",
        "isolation": "soft",
        "tags": [],
        "related": [],
        "created": str(now.date()),
        "extracted_at": now.isoformat(timespec="seconds"),
        "candidate_file": f"{name}.json",
        "truelore": {"version": _VERSION, "id": proposal_id, "judge": judge},
    }
    return with_learning(f"{FOLDER}/{name}.json", candidate, learning, quotes)


def with_learning(
    file: str, candidate: dict[str, Any], learning: Learning, quotes: list[Evidence]
) -> Proposal:
    ours = {"learning": learning.as_json(), "evidence": [each._asdict() for each in quotes]}
    draft, commit = learning.draft, learning.commit
    fields = {
        "title": draft.title,
        "type": draft.type.lower(),
        "confidence": snake_case(learning.confidence),
        "body_text": render.body(learning, quotes),
        "branch": learning.branch,
        "commit": commit,
        "evidence": [f"ema://evidence/local/{commit}/{p}" for p in learning.paths[:10] if commit],
        "truelore": candidate["truelore"] | ours,
    }
    return _proposal(file, candidate | fields)


def with_fields(proposal: Proposal, fields: dict[str, str]) -> Proposal:
    return _proposal(proposal.details["file"], proposal.details["candidate"] | fields)


def save(proposal: Proposal, changeset: Changeset) -> None:
    names = (name for _, _, files in os.walk(f"{changeset.root}/.ema") for name in files)
    if all(name.endswith(".tmp") for name in names):
        # A candidate may quote a private conversation, so it stays out of git until it is promoted.
        changeset.write(".ema/.gitignore", b"/candidates/\n/.gitignore\n")
    changeset.write(proposal.details["file"], json_records.encode(proposal.details["candidate"]))
