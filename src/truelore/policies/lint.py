"""Check policies for missing fields, bad triggers, stale references and conflicts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from truelore.core.findings import Finding, Verdict
from truelore.policies import expression, facts
from truelore.policies.loader import Policy
from truelore.policies.matching import EVENTS
from truelore.policies.references import PATH, REPO, WORKER, Reference, ReferenceResolver
from truelore.project.presets import hq

if TYPE_CHECKING:
    from truelore.conflicts.candidates import Conflict
    from truelore.conflicts.finder import ConflictFinder
    from truelore.conflicts.statements import Statement

REQUIRED = ("id", "title", "when", "on", "enforcement", "version", "created", "updated", "public")
_LOOKED_UP = {PATH: "on disk", REPO: "among the manifest's repositories"}


class FieldCheck(NamedTuple):
    status: str  # "ok", "missing_fields" or "invalid_yaml"
    missing: list[str] | None


def _finding(policy: Policy, line: int, kind: str, text: str, evidence: str) -> Finding:
    return Finding(policy.path, line, 1, kind, text, Verdict.BROKEN, evidence)


def check_fields(policy: Policy) -> FieldCheck:
    block = policy.document.front_matter
    if block.error:
        return FieldCheck("invalid_yaml", None)
    # In a repository git knows a policy's versions and dates, and the rest have defaults.
    required = ("when",) if policy.path.startswith(f"{hq.REPOSITORY_POLICIES}/") else REQUIRED
    missing = [key for key in required if block.get(key) in (None, "", [])]
    return FieldCheck("missing_fields" if missing else "ok", missing)


def field_findings(policy: Policy) -> Iterator[Finding]:
    block, missing = policy.document.front_matter, check_fields(policy).missing
    if block.error:
        cause = f"invalid YAML: {block.error}. Quote the value or correct the line"
        yield _finding(policy, block.error_line, "policy-yaml", "invalid YAML", cause)
    elif missing:
        names = ", ".join(missing)
        yield _finding(policy, 1, "policy-fields", names, f"missing fields: {names}")
    for key, cause in _trigger_errors(policy):
        yield _finding(policy, policy.line_of(key), "policy-trigger", key, cause)


def _trigger_errors(policy: Policy) -> Iterator[tuple[str, str]]:
    if unknown := [name for name in policy.on if name not in EVENTS]:
        yield "on", f"`{unknown[0]}` is not an event. Use one of: {', '.join(EVENTS)}"
    enforcement = str(policy.get("enforcement") or "soft").strip().lower()
    if enforcement not in ("hard", "soft"):
        yield "enforcement", f"`{enforcement}` is neither hard nor soft, and counts as soft"
    if not policy.when:
        return
    try:
        condition = expression.parse(policy.when)
    except ValueError as error:
        yield "when", f"`when` is malformed: {error}. Until it is corrected, it matches everything"
        return
    if never := sorted(name for name in condition.names() if not facts.can_occur(name)):
        advice = "facts are lower-case words, files and commands"
        yield "when", f"no fact can equal {', '.join(never)}: {advice}"


def _missing(policy: Policy, reference: Reference, kind: str) -> Finding:
    place = _LOOKED_UP.get(reference.kind, f"in {hq.WORKER_REGISTRY}")
    evidence = f"references missing {reference.kind}: {reference.name}, which is not {place}"
    return _finding(policy, reference.line, kind, reference.name, evidence)


def stale_references(policy: Policy, references: Sequence[Reference]) -> list[Finding]:
    return [_missing(policy, each, f"policy-{each.kind}") for each in references if not each.exists]


def orphaned(
    policy: Policy, references: Sequence[Reference], resolver: ReferenceResolver
) -> list[Finding]:
    """A policy is an orphan when the repository or worker that it is for has gone."""
    kinds = (WORKER, REPO) if str(policy.get("scope")).lower() == "repo" else (WORKER,)
    named = [each for each in references if each.kind in kinds]
    gone = {each.key: each for each in (*named, *resolver.declared(policy)) if not each.exists}
    return [_missing(policy, each, "policy-orphan") for each in gone.values()]


def _triggers(policy: Policy) -> set[str]:
    with suppress(ValueError):
        return expression.parse(policy.when).names()
    return {"always"} if policy.when else set()


def conflicts(
    own: Sequence[Policy], others: Sequence[Policy], finder: "ConflictFinder"
) -> Iterator[tuple[Policy, Policy, "Conflict"]]:
    """Compare hard policies of different scopes that one event can trigger.

    Two policies with the same id do not conflict: the higher scope overrides the other.
    """
    hard = {p.path: (p, _triggers(p), _rules(p)) for p in (*own, *others) if p.is_hard}
    for path in dict.fromkeys(each.path for each in own if each.is_hard):
        policy, triggers, rules = hard.pop(path)  # Each pair is compared once.
        for other, other_triggers, other_rules in hard.values():
            is_comparable = other.scope != policy.scope and other.id != policy.id
            if is_comparable and _overlap(triggers, other_triggers):
                for conflict in finder.between(rules, other_rules)[:1]:
                    yield policy, other, conflict


def _overlap(first: set[str], second: set[str]) -> bool:
    return bool(first and second and (first & second or "always" in first | second))


def _rules(policy: Policy) -> list["Statement"]:
    from truelore.conflicts import statements

    first, last = map(policy.document.line_of, policy.rule_span)
    # Titles and headings would set the scopes apart, and the point is to compare across them.
    found = statements.of_document(policy.document)
    return [each._replace(title="", headings=()) for each in found if first <= each.line <= last]
