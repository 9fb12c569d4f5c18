"""Candidates wait as JSON under `.ema/candidates`. Other tools put theirs there too."""

import json
import os
import re
import time
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from truelore.capture.compound import render
from truelore.capture.compound.existing_learnings import folded
from truelore.capture.compound.learning import CREATE, KIND, Learning
from truelore.core.errors import DocumentError
from truelore.review.changeset import Changeset, current_bytes
from truelore.review.proposal import Evidence, Proposal, identify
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


def is_rewritten(proposal: Proposal, found: Learning) -> bool:
    """Someone changed the candidate's text in its file. Their text is then the one that counts."""
    return body_of(proposal) != render.body(found, proposal.evidence)


def anchors(proposal: Proposal) -> list[tuple[str, ...]]:
    """Return the repository, commit, path, kind and value of each piece of evidence in a file."""
    return _ANCHOR.findall(
        json.dumps(proposal.details["candidate"].get("evidence"), ensure_ascii=False)
    )


def _proposal(file: str, candidate: dict[str, Any]) -> Proposal:
    title, body, ours = (
        candidate.get("title"),
        candidate.get("body_text"),
        candidate.get("truelore"),
    )
    if not (isinstance(title, str) and isinstance(body, str)):
        raise DocumentError(file, "a candidate needs `title` and `body_text`; correct or remove it")
    details = {"file": file, "candidate": candidate}
    if not ours:
        name = identify(KIND, str(candidate.get("id") or file))
        return Proposal(name, KIND, CREATE, title, "another tool", [], details)
    try:
        if ours["version"] != _VERSION:
            raise DocumentError(file, f"it has version {ours['version']}; upgrade truelore")
        found = Learning.from_json(ours["learning"])
        render.body(found, [Evidence(**each) for each in ours["evidence"]])
        fields = {key: ours[key] for key in ("id", "judge", "evidence")} | {"details": details}
        return Proposal.from_json(
            fields | {"kind": KIND, "action": found.recommended, "title": title, "score": 0.95}
        )
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise DocumentError(file, f"it is damaged ({error}); correct or remove it") from None


def load(root: str, file: str) -> Proposal | None:
    data = current_bytes(root, file)
    return (
        None if data is None else _proposal(file, json_records.parse(file, data, any_encoding=True))
    )


def load_all(root: str, problems: list[str]) -> list[Proposal]:
    found = []
    with suppress(FileNotFoundError, NotADirectoryError):
        for name in sorted(os.listdir(os.path.join(root, FOLDER))):
            try:
                if name.lower().endswith(".json") and (each := load(root, f"{FOLDER}/{name}")):
                    found.append(each)
            except DocumentError as error:
                problems += [str(error)] * (str(error) not in problems)
    return found


def new(proposal_id: str, judge: str, found: Learning, quotes: list[Evidence]) -> Proposal:
    name = f"cand-{time.time_ns() // 1_000_000}-{render.slug(found.draft.title, 40)}"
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
    return with_learning(f"{FOLDER}/{name}.json", candidate, found, quotes)


def with_learning(
    file: str, candidate: dict[str, Any], found: Learning, quotes: list[Evidence]
) -> Proposal:
    ours = {"learning": found.as_json(), "evidence": [each._asdict() for each in quotes]}
    anchored = [
        f"ema://evidence/local/{found.commit}/{path}" for path in found.paths[:10] if found.commit
    ]
    shown = {"title": found.draft.title, "type": found.draft.type.lower()}
    shown |= {"confidence": folded(found.confidence), "body_text": render.body(found, quotes)}
    shown |= {"branch": found.branch, "commit": found.commit}
    return _proposal(
        file, candidate | shown | {"evidence": anchored, "truelore": candidate["truelore"] | ours}
    )


def with_fields(proposal: Proposal, fields: dict[str, str]) -> Proposal:
    return _proposal(proposal.details["file"], proposal.details["candidate"] | fields)


def save(proposal: Proposal, workspace: Changeset) -> None:
    names = (name for _, _, files in os.walk(f"{workspace.root}/.ema") for name in files)
    if all(name.endswith(".tmp") for name in names):
        # A candidate may quote a private conversation, so it stays out of git until it is promoted.
        workspace.write(".ema/.gitignore", b"/candidates/\n/.gitignore\n")
    workspace.write(proposal.details["file"], json_records.encode(proposal.details["candidate"]))
