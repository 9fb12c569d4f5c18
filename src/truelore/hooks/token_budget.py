"""Fit notes, policies and passages into one budget. Only what is shown counts as shown."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from truelore.hooks import messages
from truelore.hooks.context import HookContext
from truelore.hooks.messages import tokens
from truelore.text import injected_text

if TYPE_CHECKING:
    from truelore.policies.cache import Rule
    from truelore.retrieval.context.passages import Offer

_PROMPT_TOKENS = 460  # So that it is under 500 by any model's count.
_OTHER_TOKENS = 2400  # Past 2,500, Codex hands the model a file in place of the text.
_PASSAGES_TOKENS = 440
_LEAST_PASSAGE_TOKENS = 110


def compose(
    occasion: HookContext, rules: Sequence["Rule"], offers: Sequence["Offer"], query: str
) -> str:
    """Return the context. Notes and policies that find no room stay owed."""
    is_prompt = occasion.firing.event == "request"
    room = (_PROMPT_TOKENS if is_prompt else _OTHER_TOKENS) - tokens(injected_text.framed(""))
    reserved = (_LEAST_PASSAGE_TOKENS + 60) * bool(offers)
    lines = _notes(occasion, (room - reserved) // (2 if rules else 1))
    policies, shown = _policies(rules, room - reserved - _cost(lines))
    lines += policies
    occasion.conversation.policies |= {rule.id for rule in shown}
    occasion.conversation.owed_policies = [rule.path for rule in rules if rule not in shown]
    served = {rule.path: "" for rule in shown}
    offers = [offer for offer in offers if offer.entry.path not in served]
    passages = _passages(offers, query, min(room - _cost(lines), _PASSAGES_TOKENS))
    occasion.conversation.passages |= {offer.passage.id for group, _ in passages for offer in group}
    lines += [messages.PASSAGES] * bool(passages) + [text for _, text in passages]
    if occasion.settings.counts and (served or passages):
        from truelore.retrieval import usage_stats

        given = [(group[0].entry.path, text) for group, text in passages]
        usage_stats.record(occasion.project, [*served.items(), *given])
    return injected_text.framed("\n".join(lines)) if lines else ""


def _cost(lines: Sequence[str]) -> int:
    return sum(tokens(line) + 1 for line in lines)


def _notes(occasion: HookContext, room: int) -> list[str]:
    owed, lines = occasion.conversation.owed_notes, list[str]()
    while owed and (not lines or _cost([*lines, owed[0]]) <= room):
        lines.append(messages.shortened(owed.pop(0), room - 1))
    return lines


def _policies(rules: Sequence["Rule"], room: int) -> tuple[list[str], list["Rule"]]:
    """Name as many as fit, hard ones first; then give each as much of its text as is left."""
    forms, lines = dict[int, list[str]](), dict[int, str]()
    room -= _cost([messages.POLICIES])
    for place, rule in sorted(enumerate(rules), key=lambda each: not each[1].is_hard):
        if (cost := _cost((ways := messages.policy(rule))[-1:])) <= room:
            forms[place], lines[place], room = ways, ways[-1], room - cost
    for fullness in (1, 0):
        for place, ways in forms.items():
            fuller = ways[min(fullness, len(ways) - 1)]
            is_possible = len(fuller) <= len(lines[place]) + 3 * room
            if is_possible and (extra := tokens(fuller) - tokens(lines[place])) <= room:
                lines[place], room = fuller, room - extra
    order = sorted(lines)
    return [messages.POLICIES] * bool(order) + [lines[n] for n in order], [rules[n] for n in order]


def _passages(offers: Sequence["Offer"], query: str, room: int) -> list[tuple[list["Offer"], str]]:
    groups: dict[str, list[Offer]] = {}
    for offer in offers:  # One text in two files is shown once.
        group = groups.setdefault(offer.entry.path if offer.in_lesson else offer.passage.id, [])
        group += [offer] * all(each.passage.id != offer.passage.id for each in group)
    room -= _cost([messages.PASSAGES])
    chosen, found = list(groups.values())[: max(1, room // _LEAST_PASSAGE_TOKENS)], []
    for place, group in enumerate(chosen):
        # The better one gets a little more, and a lesson much more.
        own = 9 if group[0].in_lesson else 4
        share = room * own // (own + 3 * (len(chosen) - place - 1))
        text = messages.passage(group, query, share - 1) or messages.passage(group, query, room - 1)
        if text:
            found.append((group, text))
            room -= _cost([text])
    return found
