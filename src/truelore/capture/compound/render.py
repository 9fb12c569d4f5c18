"""Write a learning as a document, in the dialect that the project's others use."""

import posixpath
import re
import unicodedata
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any
from urllib.parse import quote

from truelore.capture import sanitize
from truelore.capture.compound import validate
from truelore.capture.compound.existing_learnings import Dialect, LearningStore
from truelore.capture.compound.learning import OPEN, Learning
from truelore.judge import base
from truelore.judge.base import Draft
from truelore.review.proposal import Evidence
from truelore.text import words

_TOLD = 0.5  # With this share of its words in the other sections, the insight adds nothing.


def slug(title: str, length: int = 60) -> str:
    """Any script's letters stay, so that a Japanese title has a name of its own."""
    name = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", title).lower()).strip("-")
    if len(name) > length:
        name = name[: length + 1].rpartition("-")[0] or name[:length]
    return name or "learning"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {sanitize.paragraph(item)}" for item in items)


def outline(level: int, title: str, sections: dict[str, str]) -> str:
    """Return a heading of this level, with each section that has content under it."""
    marker = "#" * level
    parts = [f"{marker}# {heading}\n\n{text}" for heading, text in sections.items() if text]
    return "\n\n".join([f"{marker} {title}", *parts])


def link(source: str, target: str) -> str:
    relative = posixpath.relpath(target, posixpath.dirname(source) or ".")
    return f"[{slug(posixpath.basename(target).rpartition('.')[0], 100)}]({quote(relative)})"


def rejected(learning: Learning) -> str:
    return "\n".join(
        f"- Rejected: {each['approach']}\n  - Reason: {each['reason'] or OPEN}\n"
        f"  - Replacement: {each['replacement'] or OPEN}"
        for each in learning.draft.rejected
    )


def further_symptoms(draft: Draft) -> str:
    return bullets(
        each for each in draft.symptoms if words.normal(each) != words.normal(draft.problem)
    )


def verification(learning: Learning) -> str:
    tests = ", ".join(f"`{path}`" for path in learning.tests[:5])
    changed = f"The work changed these tests: {tests}." if tests else ""
    return (
        " ".join(filter(None, (sanitize.paragraph(learning.draft.verification), changed))) or OPEN
    )


def sources(learning: Learning, quotes: Sequence[Evidence]) -> list[str]:
    named = list(dict.fromkeys(map(validate.describe_source, quotes)))
    if learning.commit and f"Commit {learning.commit[:12]}" not in named:
        named.append(f"Learned at commit {learning.commit[:12]}")
    return named


def body(learning: Learning, quotes: Sequence[Evidence], with_repeats: bool = False) -> str:
    """Return the document's text. Older releases stored candidates `with_repeats`."""
    draft, prose = learning.draft, sanitize.paragraph
    if learning.is_bug:
        sections = {
            "Problem": prose(draft.problem) or OPEN,
            "Symptoms": bullets(draft.symptoms) or OPEN,
            "What Didn't Work": rejected(learning),
            "Root Cause": prose(draft.root_cause) or OPEN,
            "Solution": prose(draft.solution) or OPEN,
            "Why This Works": prose(draft.why),
            "Prevention": prose(draft.guidance),
        }
        if draft.symptoms and not with_repeats:
            sections |= {"Problem": prose(draft.problem), "Symptoms": further_symptoms(draft)}
    else:
        advice = dict.fromkeys(filter(None, (draft.solution, draft.guidance)))
        sections = {
            "Context": prose(draft.problem),
            "Guidance": prose(" ".join(advice)) or OPEN,
            "What Didn't Work": rejected(learning),
            "Why This Matters": prose(draft.why) if draft.why not in advice else "",
            "When to Apply": bullets(draft.applies_when) or OPEN,
        }
    text = " ".join(sections.values())
    is_told = draft.insight in (draft.title, draft.root_cause) or draft.insight in text
    if not is_told and (with_repeats or words.coverage(draft.insight, text) < _TOLD):
        sections = {"Insight": prose(draft.insight)} | sections
    sections["Verification"] = verification(learning)
    sections["Evidence"] = bullets(sources(learning, quotes))
    return outline(1, draft.title, sections) + "\n"


def front_matter(learning: Learning, store: LearningStore, path: str) -> dict[str, Any]:
    draft, today = learning.draft, date.today()
    about = " ".join((draft.title, draft.insight, draft.problem, *learning.paths[:10]))
    about = about.replace("_", " ")
    near = [file for file in store.files if file.path in learning.related]
    module = store.label("module", learning.subsystem) or learning.subsystem or "general"
    severity = {"High": "high", "Low": "low"}.get(draft.value, "medium")
    fields: dict[str, Any] = {"title": draft.title}
    if store.dialect is Dialect.UNITS:
        fields |= {"id": posixpath.basename(path).removesuffix(".md"), "type": draft.type.lower()}
        fields |= promoted(learning.confidence) | {"scope": "project", "created": today}
    elif store.dialect is Dialect.TEMPLATE:
        fields["problem_type"] = "bug" if learning.is_bug else "knowledge"
        fields["category"] = draft.problem_type
        fields |= {"module": module, "severity": severity, "status": "active", "created": today}
    else:
        component = store.label("component", about) or store.label_near("component", near)
        fields |= {"date": today, "category": path.split("/")[-2], "module": module}
        fields |= {"problem_type": draft.problem_type, "severity": severity}
        fields["component"] = component or slug(module.rpartition("/")[2]).replace("-", "_")
    if draft.type != "Solution":
        fields["type"] = draft.type.lower()
    fields |= _track_fields(learning, store) | {"tags": store.tags(about)}
    fields |= {"last_verified": today, "branch": learning.branch, "commit": learning.commit}
    return {key: value for key, value in fields.items() if value}


def _track_fields(learning: Learning, store: LearningStore) -> dict[str, Any]:
    draft, is_template = learning.draft, store.dialect is Dialect.TEMPLATE
    if not learning.is_bug and is_template:
        return {"applies_when": "; ".join(draft.applies_when), "resolution_type": "guidance"}
    if not learning.is_bug:
        return {"applies_when": list(draft.applies_when)}
    label = store.dialect is Dialect.PLUGIN and store.label("root_cause", draft.root_cause)
    is_unknown = is_template and draft.resolution_type not in base.RESOLUTIONS[:5]
    return {
        "symptoms": list(draft.symptoms),
        "root_cause": label or draft.root_cause,
        "resolution_type": "config_change" if is_unknown else draft.resolution_type,
    }


def promoted(confidence: str) -> dict[str, Any]:
    """Review makes a learning canonical. It does not make its evidence any stronger."""
    states = {"status": "current", "validation_state": "verified", "authority_level": "canonical"}
    return states | {"confidence": confidence.lower(), "last_verified": date.today()}


def with_front_matter(fields: dict[str, Any], content: str) -> bytes:
    import yaml

    dumper: Any = type("Dumper", (yaml.SafeDumper,), {"ignore_aliases": lambda *_: True})
    front = yaml.dump(fields, Dumper=dumper, sort_keys=False, allow_unicode=True, width=1 << 30)
    return f"---\n{front}---\n\n{content.strip()}\n".encode()
