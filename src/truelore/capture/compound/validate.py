"""Verify a draft against its evidence, whichever judge wrote it."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from truelore.capture import sanitize
from truelore.capture.compound import support
from truelore.capture.compound.learning import statements
from truelore.capture.reference_checker import ReferenceChecker, is_named, unresolved
from truelore.core.findings import Verdict
from truelore.judge.base import Draft, Excerpt, Work
from truelore.judge.duplicates import shared_words
from truelore.judge.embeddings import Embeddings
from truelore.judge.llm.prompts.drafting import shown_diff
from truelore.judge.local import commit_types
from truelore.project import paths
from truelore.review import evidence
from truelore.review.handler import Refusal
from truelore.review.proposal import Evidence
from truelore.text import secrets, words

if TYPE_CHECKING:
    from truelore.verify.draft_claims import Grounding

PULL_REQUEST = "pull request"
_UNRELATED = 0.2  # Below this share of the evidence's words, a text is about something else.
_REPEATED = 0.85
_EXPLANATION_WORDS = 8


def excerpt(unverified: str) -> str:
    return sanitize.inline(secrets.redact(unverified))[:100]


def locate_quotes(draft: Draft, work: Work) -> list[Evidence]:
    """Return where each quote occurs, in its source's own spelling, or raise Refusal."""
    found = []
    for quote in (part for each in draft.quotes for part in _parts(each, work.passages)):
        spans = ((passage, _find(quote, passage.text)) for passage in work.passages)
        passage, span = next((pair for pair in spans if pair[1]), (None, None))
        if passage and span:
            line = passage.line + passage.text.count("\n", 0, span[0])
            # Nothing keeps a description to check again, so it counts as a person's word.
            kind = "person" if passage.kind == "description" else passage.kind
            # The source may have a comment or a checklist between two paragraphs.
            paragraphs = filter(str.strip, passage.text[span[0] : span[1]].split("\n\n"))
            found += [Evidence(kind, passage.source, line, each.strip()) for each in paragraphs]
        elif not _find(quote, work.diff):  # A line of the diff is true, but explains nothing.
            raise Refusal(f'the evidence does not say "{excerpt(quote)}"')
    if not found:
        raise Refusal("it quotes no evidence")
    return list(dict.fromkeys(found))


def _parts(quote: str, passages: Sequence[Excerpt]) -> list[str]:
    """An ellipsis that the source lacks joins two quotes."""
    if any(_find(quote, passage.text) for passage in passages):
        return [quote]
    return [part for part in re.split(r"\[?(?:\.\.\.|…)\]?", quote) if part.strip()]


def _find(quote: str, text: str) -> tuple[int, int] | None:
    """A model may copy the words without their markup, capitals or punctuation."""
    if span := evidence.find(quote, text):
        return span
    tokens = re.findall(r"[^\W_]+", quote)
    pattern = r"(?<![^\W_])" + r"[\W_]++".join(map(re.escape, tokens)) + r"(?![^\W_])"
    match = re.search(pattern, text, re.IGNORECASE) if len(tokens) > 2 else None
    return match.span() if match else None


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


def names(
    draft: Draft, work: Work, checker: ReferenceChecker, judge: str, revision: str
) -> tuple[list["Grounding"], list["Grounding"]]:
    """Return a verdict on each name, and the missing ones that may stay, or raise Refusal.

    An error message names a user's files, and a cause may lie in a dependency. A model can tell
    those from a slip of the pen, so it may repeat what a commit or a pull request names. A note
    may be the model's own, and vouches only for the symptoms.
    """
    groundings = checker.check("\n\n".join(statements(draft)), work.diff)
    told = [each for each in work.passages if each.is_first_hand]
    published = [each.text for each in told if each.kind != "person" and judge != "local"]
    asserted = "\n\n".join(statements(draft._replace(symptoms=(), problem="", title="")))
    removed = "\n".join(re.findall(r"(?m)^-.*", work.diff))
    outside: list[Grounding] = []
    missing: list[Grounding] = []
    for each in (each for each in groundings if each.verdict is not Verdict.HOLDS):
        name = each.text.removesuffix("()")
        witnesses = published if name in asserted else [passage.text for passage in told]
        if not is_named(name, removed) and checker.was_removed(name, revision):
            missing.append(each._replace(verdict=Verdict.UNRESOLVED))  # Later work removed it.
        elif each.verdict is Verdict.UNRESOLVED:
            (outside if is_named(name, "\n".join(witnesses)) else missing).append(each)
    if missing:
        raise Refusal("; ".join(unresolved(missing)))
    return groundings, outside


def _is_routine(passage: Excerpt) -> bool:
    is_bare = len(words.content(passage.body)) < _EXPLANATION_WORDS
    return is_bare and commit_types.is_routine(passage.subject, passage.paths)


def without_unsupported(
    draft: Draft, work: Work, quoted: Sequence[Excerpt], embeddings: Embeddings
) -> tuple[Draft, list[str]]:
    """For a judge that paraphrases: cut what goes beyond the evidence, and say what that was."""
    if all(passage.kind == "commit" and _is_routine(passage) for passage in quoted):
        raise Refusal("it rests on routine work alone")
    given = [each for each in work.passages if each.kind in ("description", "person")]
    accounts = dict.fromkeys(each.text for each in (*quoted, *given))
    known = support.Support(accounts, f"{' '.join(work.paths[:50])}\n{shown_diff(work.diff)}")
    for name in ("title", "insight"):
        if getattr(draft, name) and known.share(getattr(draft, name)) < _UNRELATED:
            raise Refusal(f"its {name} has nothing to do with the evidence")
    checked = ("root_cause", "why", "guidance", "verification")
    kept: dict[str, Any] = {name: known.kept(getattr(draft, name)) for name in checked}
    # These put a diff, a failure or the point into words, which the author may never have done.
    for name in ("insight", "problem", "solution"):
        kept[name] = known.kept(getattr(draft, name), support.LOOSE)
    kept["symptoms"] = [each for each in draft.symptoms if known.holds(each, support.LOOSE)]
    for name in ("rejected", "concepts"):
        kept[name] = [e for e in getattr(draft, name) if known.holds("; ".join(e.values()))]
    if not known.explains(kept["root_cause"], " ".join(kept["symptoms"]), draft.title, embeddings):
        kept["root_cause"] = ""
    cut = [name for name, value in kept.items() if value != getattr(draft, name)]
    kept["insight"] = kept["insight"] or kept["root_cause"] or kept["why"] or draft.title
    notes = [f"What `{name}` said beyond the evidence was cut." for name in cut]
    return draft._replace(**kept), notes


def without_filler(draft: Draft, judge: str) -> Draft:
    """A field that only repeats another does not give what it is for, and so is open."""

    def unless_in(others: Sequence[str], text: str) -> str:
        if judge == "local":  # The author kept them apart, if only by one word.
            return "" if words.normal(text) in map(words.normal, others) else text
        return "" if any(shared_words(text, each) >= _REPEATED for each in others) else text

    cause = draft.root_cause
    symptoms = [each for each in draft.symptoms if unless_in([cause], each)]
    solution = unless_in([cause, *symptoms], draft.solution)
    return draft._replace(
        symptoms=symptoms,
        problem=unless_in([cause, solution], draft.problem),
        solution=solution,
        why=unless_in([cause, solution], draft.why) if cause else draft.why,
        guidance=unless_in([cause, solution], draft.guidance),
    )


def describe_source(each: Evidence) -> str:
    """Name a source for a document that the team will read: a private path stays out of it."""
    if each.kind == "commit":
        return f"Commit {each.source[:12]}"
    if each.kind == "memory":
        return "An agent's memory" if paths.is_outside(each.source) else f"`{each.source}`"
    if each.kind == "transcript":
        return "An agent's session"
    return "The pull request" if each.source == PULL_REQUEST else "The author's account"
