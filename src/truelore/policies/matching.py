"""Which policies apply to an event, and why. Hooks ask this too."""

from collections.abc import Iterable, Set
from typing import NamedTuple

from truelore.policies import expression, facts
from truelore.policies.cache import Rule

EVENTS = ("SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "AssistantIntent")
MAX_SHOWN = 16


class Event(NamedTuple):
    name: str
    text: str = ""  # The prompt, the shell command, or its output.
    intent: str = ""  # What the assistant has written since the user last spoke.
    has_company: bool = False
    is_in_repository: bool = False
    branch: str = ""

    def fact_sets(self) -> dict[str, set[str]]:
        """Return the facts for each name that `on` may give. They are never pooled."""
        company = {"company"} if self.has_company else set()
        own = facts.of_text(self.text) | company
        if self.name != "AssistantIntent":
            own |= facts.of_branch(self.branch) | ({"repo"} if self.is_in_repository else set())
        found = {self.name: own, "SessionStart": own}  # Those wait for any later event.
        if self.intent and self.name in ("UserPromptSubmit", "PreToolUse"):
            found["AssistantIntent"] = facts.of_text(self.intent) | company
        return found


class Match(NamedTuple):
    policy: Rule
    applies: bool
    reason: str


def _test(policy: Rule, fact_sets: dict[str, set[str]]) -> Match:
    if not policy.when:
        return Match(policy, False, "it has no `when`")
    if not (events := [name for name in policy.on if name in fact_sets]):
        return Match(policy, False, f"it waits for {', '.join(policy.on)}")
    try:
        condition = expression.parse(policy.when)
    except ValueError as error:
        return Match(
            policy, True, f"its `when` is malformed ({error}), and a slip must not hide a rule"
        )
    for name in events:
        if condition.holds(fact_sets[name]):
            present = ", ".join(sorted(condition.names() & fact_sets[name]))
            return Match(
                policy, True, f"`{policy.when}` holds on {name}" + f", by {present}" * bool(present)
            )
    return Match(policy, False, f"`{policy.when}` does not hold")


def match(policies: Iterable[Rule], event: Event, shown: Set[str] = frozenset()) -> list[Match]:
    """Test policies given in scope order. Those that apply come first, in the order to show them.

    One past the cap does not apply, so a caller never records it as shown.
    """
    fact_sets, winners, found = event.fact_sets(), dict[str, Rule](), []
    for policy in policies:
        result = _test(policy, fact_sets)
        if result.applies and policy.id in shown:
            result = Match(policy, False, "it was already shown in this session")
        elif result.applies and (winner := winners.setdefault(policy.id, policy)) is not policy:
            result = Match(policy, False, f"{winner.path} overrides it")
        found.append(result)
    found.sort(
        key=lambda each: (
            not each.applies,
            each.policy.when == "always" and "SessionStart" in each.policy.on,
        )
    )
    return [
        each._replace(applies=False, reason=f"it waits its turn: {MAX_SHOWN} are shown at a time")
        if each.applies and place >= MAX_SHOWN
        else each
        for place, each in enumerate(found)
    ]
