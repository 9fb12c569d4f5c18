"""Verify a draft against its evidence. Whichever judge wrote it, nothing is taken on trust."""

from collections.abc import Sequence
from typing import Any

from truelore.capture import sanitize
from truelore.capture.compound import learning
from truelore.judge import faithfulness
from truelore.judge.base import Draft, Passage, Work
from truelore.judge.local import commit_types
from truelore.judge.local.patterns import postmortem
from truelore.project import paths
from truelore.review import evidence
from truelore.review.handler import Refusal
from truelore.review.proposal import Evidence
from truelore.text import secrets, sentences, words


def shown(unverified: str) -> str:
    return sanitize.inline(secrets.redact(unverified))[:100]


def cited(draft: Draft, passages: Sequence[Passage]) -> list[Evidence]:
    """Return where each quote stands, in its source's own spelling, or raise Refusal."""
    found = []
    for quote in draft.quotes:
        spans = ((passage, evidence.find(quote, passage.text)) for passage in passages)
        passage, span = next((pair for pair in spans if pair[1]), (None, None))
        if not (passage and span):
            raise Refusal(f'the evidence does not say "{shown(quote)}"')
        line = passage.line + passage.text.count("\n", 0, span[0])
        found.append(Evidence(passage.kind, passage.source, line, passage.text[span[0] : span[1]]))
    if not found:
        raise Refusal("it quotes no evidence")
    return list(dict.fromkeys(found))


def cleaned(draft: Draft) -> Draft:
    def clean(value: Any) -> Any:
        if isinstance(value, str):
            return sanitize.inline(value)
        if isinstance(value, dict):
            return {key: clean(each) for key, each in value.items()}
        return list(filter(None, map(clean, value)))

    draft = Draft(*map(clean, draft))
    if secrets.spans("\n".join(map(str, draft))) or secrets.REDACTED in str(draft):
        raise Refusal("it holds a secret")
    return draft._replace(
        title=draft.title[:150], symptoms=draft.symptoms[:5], applies_when=draft.applies_when[:5]
    )


def held_to_evidence(
    draft: Draft, work: Work, quotes: Sequence[Evidence]
) -> tuple[Draft, list[str]]:
    """For a judge that uses its own words: open each field that goes beyond the evidence."""
    sources = {each.source for each in quotes}
    quoted = [passage for passage in work.passages if passage.source in sources]
    if all(
        p.kind == "commit" and commit_types.is_routine(p.text.partition("\n")[0], p.paths)
        for p in quoted
    ):
        raise Refusal("it rests on routine work alone")
    told = " ".join(sentences.one_line(passage.text) for passage in quoted)
    around = f"{' '.join(work.paths)} {work.diff[:100_000]}"
    if cause := faithfulness.departure(draft.insight, told, around):
        raise Refusal(f"its insight is not borne out: {cause}")
    opened: dict[str, Any] = {}
    for name in ("problem", "solution", "why", "guidance", "verification"):
        if getattr(draft, name) and faithfulness.departure(getattr(draft, name), told, around):
            opened[name] = ""
    is_explained = any(each.kind != "commit" for each in quoted) or any(
        postmortem.roles_of(each.text) & {"cause", "named cause", "before", "mechanism"}
        for each in sentences.of_text(told)
    )
    if draft.root_cause and (not is_explained or faithfulness.departure(draft.root_cause, told)):
        opened["root_cause"] = ""
    for name in ("symptoms", "rejected", "concepts"):
        items = getattr(draft, name)
        stated = [" ".join(i.values()) if isinstance(i, dict) else i for i in items]
        kept = [
            i
            for i, s in zip(items, stated, strict=True)
            if not faithfulness.departure(s, told, around)
        ]
        if len(kept) < len(items):
            opened[name] = kept
    if not words.coverage(draft.title, f"{told} {around}"):
        raise Refusal("its title has nothing to do with the evidence")
    return draft._replace(**opened), [
        f"`{name}` went beyond the evidence, and was cut." for name in opened
    ]


def confidence(found: learning.Learning, quotes: Sequence[Evidence]) -> str:
    if found.missing:
        return "Unknown"
    core = found.draft.root_cause or found.draft.insight
    committed = " ".join(each.quote for each in quotes if each.kind == "commit")
    if words.coverage(core, committed) < 0.6:
        return "Medium" if found.tests else "Low"
    return "High" if found.tests else "Medium"


def described(each: Evidence) -> str:
    """Name a source for a document that the team will read: a private path stays out of it."""
    if each.kind == "commit":
        return f"Commit {each.source[:12]}"
    if each.kind == "memory":
        return "An agent's memory" if paths.is_outside(each.source) else f"`{each.source}`"
    return "An agent's session" if each.kind == "transcript" else "The author's account"
