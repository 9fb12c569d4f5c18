"""Verify a draft against its evidence, whichever judge wrote it."""

from collections.abc import Sequence
from typing import Any

from truelore.capture import sanitize
from truelore.capture.compound.learning import Learning
from truelore.judge import faithfulness
from truelore.judge.base import Draft, Excerpt, Work
from truelore.judge.local import commit_types
from truelore.judge.local.patterns import postmortem
from truelore.project import paths
from truelore.review import evidence
from truelore.review.handler import Refusal
from truelore.review.proposal import Evidence
from truelore.text import secrets, sentences, words


def excerpt(unverified: str) -> str:
    return sanitize.inline(secrets.redact(unverified))[:100]


def locate_quotes(draft: Draft, passages: Sequence[Excerpt]) -> list[Evidence]:
    """Return where each quote occurs, in its source's own spelling, or raise Refusal."""
    found = []
    for quote in draft.quotes:
        spans = ((passage, evidence.find(quote, passage.text)) for passage in passages)
        passage, span = next((pair for pair in spans if pair[1]), (None, None))
        if not (passage and span):
            raise Refusal(f'the evidence does not say "{excerpt(quote)}"')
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


def _is_routine(passage: Excerpt) -> bool:
    subject = passage.text.partition("\n")[0]
    return passage.kind == "commit" and commit_types.is_routine(subject, passage.paths)


def without_unsupported(
    draft: Draft, work: Work, quotes: Sequence[Evidence]
) -> tuple[Draft, list[str]]:
    """For a judge that paraphrases: clear what goes beyond the evidence, and say what that was."""
    sources = {each.source for each in quotes}
    quoted = [passage for passage in work.passages if passage.source in sources]
    if all(map(_is_routine, quoted)):
        raise Refusal("it rests on routine work alone")
    source = " ".join(sentences.one_line(passage.text) for passage in quoted)
    around = f"{' '.join(work.paths)} {work.diff[:100_000]}"
    if cause := faithfulness.unsupported_part(draft.insight, source, around):
        raise Refusal(f"its insight is not borne out: {cause}")

    def is_supported(value: str | dict[str, str]) -> bool:
        text = " ".join(value.values()) if isinstance(value, dict) else value
        return not (text and faithfulness.unsupported_part(text, source, around))

    prose = ("problem", "solution", "why", "guidance", "verification")
    cut: dict[str, Any] = {name: "" for name in prose if not is_supported(getattr(draft, name))}
    is_explained = any(each.kind != "commit" for each in quoted) or any(
        postmortem.roles_of(each.text) & {"cause", "named cause", "before", "mechanism"}
        for each in sentences.of_text(source)
    )
    if draft.root_cause and (
        not is_explained or faithfulness.unsupported_part(draft.root_cause, source)
    ):
        cut["root_cause"] = ""
    for name in ("symptoms", "rejected", "concepts"):
        if not all(map(is_supported, items := getattr(draft, name))):
            cut[name] = list(filter(is_supported, items))
    if not words.coverage(draft.title, f"{source} {around}"):
        raise Refusal("its title has nothing to do with the evidence")
    notes = [f"`{name}` went beyond the evidence, and was cut." for name in cut]
    return draft._replace(**cut), notes


def confidence(learning: Learning, quotes: Sequence[Evidence]) -> str:
    if learning.missing:
        return "Unknown"
    core = learning.draft.root_cause or learning.draft.insight
    committed = " ".join(each.quote for each in quotes if each.kind == "commit")
    if words.coverage(core, committed) < 0.6:
        return "Medium" if learning.tests else "Low"
    return "High" if learning.tests else "Medium"


def describe_source(each: Evidence) -> str:
    """Name a source for a document that the team will read: a private path stays out of it."""
    if each.kind == "commit":
        return f"Commit {each.source[:12]}"
    if each.kind == "memory":
        return "An agent's memory" if paths.is_outside(each.source) else f"`{each.source}`"
    return "An agent's session" if each.kind == "transcript" else "The author's account"
