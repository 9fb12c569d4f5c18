"""Check policies: their fields, their triggers, their references, and each other."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from truelore.core.findings import Finding, Verdict
from truelore.policies import expression, facts
from truelore.policies.loader import Policy
from truelore.policies.matching import EVENTS
from truelore.policies.references import PATH, REPO, Reference, ReferenceResolver
from truelore.project.presets import hq

if TYPE_CHECKING:
    from truelore.conflicts.finder import Conflict, Finder
    from truelore.conflicts.statements import Statement

REQUIRED = ("id", "title", "when", "on", "enforcement", "version", "created", "updated", "public")


class Fields(NamedTuple):
    status: str  # "ok", "missing_fields" or "invalid_yaml"
    missing: list[str] | None


def _finding(policy: Policy, line: int, kind: str, text: str, evidence: str) -> Finding:
    return Finding(policy.path, line, 1, kind, text, Verdict.BROKEN, evidence)


def fields(policy: Policy) -> Fields:
    block = policy.document.front_matter
    if block.error:
        return Fields("invalid_yaml", None)
    missing = [key for key in REQUIRED if block.get(key) in (None, "", [])]
    return Fields("missing_fields" if missing else "ok", missing)


def field_findings(policy: Policy) -> Iterator[Finding]:
    block, missing = policy.document.front_matter, fields(policy).missing
    if block.error:
        cause = f"invalid YAML: {block.error}. Quote the value or correct the line"
        yield _finding(policy, block.error_line, "policy-yaml", "invalid YAML", cause)
    elif missing:
        yield _finding(
            policy, 1, "policy-fields", ", ".join(missing), f"missing fields: {', '.join(missing)}"
        )
    for key, cause in _trigger_faults(policy):
        yield _finding(policy, policy.line_of(key), "policy-trigger", key, cause)


def _trigger_faults(policy: Policy) -> Iterator[tuple[str, str]]:
    if unknown := [name for name in policy.on if name not in EVENTS]:
        yield "on", f"`{unknown[0]}` is not an event. Use one of: {', '.join(EVENTS)}"
    if (enforcement := str(policy.get("enforcement") or "soft").strip().lower()) not in (
        "hard",
        "soft",
    ):
        yield "enforcement", f"`{enforcement}` is neither hard nor soft, and counts as soft"
    if not policy.when:
        return
    try:
        condition = expression.parse(policy.when)
    except ValueError as error:
        yield "when", f"`when` is malformed: {error}. Until it is corrected, it matches everything"
        return
    if never := sorted(name for name in condition.names() if not facts.can_occur(name)):
        yield (
            "when",
            f"no fact can equal {', '.join(never)}: facts are lower-case words, files and commands",
        )


def _missing(policy: Policy, reference: Reference, kind: str) -> Finding:
    place = {PATH: "on disk", REPO: "among the manifest's repositories"}.get(
        reference.kind, f"in {hq.WORKER_REGISTRY}"
    )
    evidence = f"references missing {reference.kind}: {reference.name}, which is not {place}"
    return _finding(policy, reference.line, kind, reference.name, evidence)


def stale_references(policy: Policy, references: Sequence[Reference]) -> list[Finding]:
    return [_missing(policy, each, f"policy-{each.kind}") for each in references if not each.exists]


def orphaned(
    policy: Policy, references: Sequence[Reference], world: ReferenceResolver
) -> list[Finding]:
    """A policy is an orphan when the repository or worker that it is for has gone."""
    is_for_a_repository = str(policy.get("scope")).lower() == "repo"
    named = [r for r in references if r.kind != PATH and (r.kind != REPO or is_for_a_repository)]
    gone = {each.key: each for each in (*named, *world.declared(policy)) if not each.exists}
    return [_missing(policy, each, "policy-orphan") for each in gone.values()]


def _triggers(policy: Policy) -> set[str]:
    with suppress(ValueError):
        return expression.parse(policy.when).names()
    return {"always"} if policy.when else set()


def conflicts(
    own: Sequence[Policy], others: Sequence[Policy], finder: "Finder"
) -> Iterator[tuple[Policy, Policy, "Conflict"]]:
    """Compare hard policies of different scopes that can fire together. One id is an override."""
    hard = {
        each.path: (each, _triggers(each), _rules(each)) for each in (*own, *others) if each.is_hard
    }
    done = set()
    for policy, triggers, rules in (hard[each.path] for each in own if each.is_hard):
        done.add(policy.path)
        for other, its_triggers, its_rules in hard.values():
            together = triggers & its_triggers or (
                triggers and its_triggers and "always" in triggers | its_triggers
            )
            if (
                together
                and other.path not in done
                and other.scope != policy.scope
                and other.id != policy.id
            ):
                for conflict in finder.between(rules, its_rules)[:1]:
                    yield policy, other, conflict


def _rules(policy: Policy) -> list["Statement"]:
    from truelore.conflicts import statements

    first, last = map(policy.document.line_of, policy.rule)
    # Where a policy stands is its scope, which is here the very thing being crossed.
    found = statements.of_document(policy.document)
    return [each._replace(title="", headings=()) for each in found if first <= each.line <= last]
