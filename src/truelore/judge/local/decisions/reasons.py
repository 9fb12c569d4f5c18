"""List the passages of a record that may give the reason for its decision."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from truelore.documents.decision_records.records import Record
from truelore.documents.decision_records.sections import Role
from truelore.judge.local.decisions import options, passages
from truelore.judge.local.decisions.passages import Candidate, Passage
from truelore.judge.local.patterns import decisions as wording
from truelore.text import words

DRIVERS = "Drivers: "
_MAX_CHARACTERS = 420
_SHORT_CONTEXT = 300
# Further from the statement, a sentence of the decision explains some detail.
_BEFORE, _AFTER = 2, 4
_FIRST = {Role.REASON: 5, Role.CONTEXT: 14, Role.BENEFITS: 3, Role.CONSEQUENCES: 4}
_ARGUMENTS = 3
_GOOD = re.compile(r"^(?:(?:Good|Pro)(?:,? because|,)|[(\[`]\+[)\]`]) ")
_BAD = re.compile(
    r"(?:bad|neutral|cons?|negative|trade-?offs?|risks?)(?:[,:]| because)"
    r"|[(\[`][-–][)\]`]|[❌👎➖⚠]",
    re.IGNORECASE,
)


def candidates(
    record: Record, statement: Candidate, found: Sequence[Passage]
) -> Iterator[Candidate]:
    claim = f"{record.title} {statement.text}"
    foreign = options.pros_of_others(record, claim)
    found = [each for each in found if each.section.start not in foreign]
    ranks, chosen = Counter[Role](), statement.passage
    nearby = [each for each in found if each.end <= chosen.start][-_BEFORE:]
    nearby += [each for each in found if each.start >= chosen.end][:_AFTER]
    for before, passage in zip([None, *found], found, strict=False):
        role = passage.section.role
        rank, ranks[role] = ranks[role], ranks[role] + 1
        if role is Role.REASON and _is_about_detail(passage.section.name, claim):
            continue
        if role in (Role.CONTEXT, Role.OTHER) and justifies(passage, claim):
            marked = passage._replace(section=passage.section._replace(role=Role.REASON))
            yield from [Candidate(passage.text, marked, 0)] if passage != chosen else []
            continue
        is_near = passage in nearby and role is chosen.section.role
        if (
            is_near or rank < _FIRST.get(role, 0)
        ) and not chosen.start <= passage.start < chosen.end:
            # What opens a section, or follows the decision, is taken to speak of the decision.
            follows = before and before.section == passage.section and before.end != chosen.end
            candidate = _readable(passage, before if follows else None, rank)
            if candidate and not (
                role is Role.CONTEXT and _praises_another(passage.text, statement.text)
            ):
                yield candidate
    for rank, passage in enumerate(list(options.arguments_for(statement.text, found))[:_ARGUMENTS]):
        yield Candidate(passage.text, passage, rank)


def justifies(passage: Passage, claim: str) -> bool:
    """Say whether a sentence, wherever it stands, tells why this very option was chosen."""
    if not passage.is_whole or len(passage.text) > _MAX_CHARACTERS:
        return False
    if not (said := wording.JUSTIFIES.search(passage.text)):
        is_beside = passage.section.role in (Role.DECISION, Role.REASON)
        return is_beside and bool(wording.GIVES_REASON.search(passage.text))
    subject = passage.text[: said.end()]
    chosen = re.split(r" (?:over|instead of|rather than|because|since|due to|as it)\b", subject)[0]
    if re.search(r" (?:this|it)$", chosen):
        return True
    return words.coverage(wording.CHOOSES.sub("", chosen), claim) > 0.5


def _is_about_detail(heading: str, claim: str) -> bool:
    """A heading such as "Why three retries?" asks about something other than the decision."""
    asked = re.match(r"(?i)why (?!.*\b(?:this|these|it|we)\b)(.*\w.*)", heading)
    return bool(asked and words.content(asked[1]) and not words.coverage(asked[1], claim))


def _praises_another(text: str, claim: str) -> bool:
    """A context may tell what is good about the old way, or about a rival."""
    praise = wording.PRAISE.search(text)
    return bool(praise and words.coverage(" ".join(text[praise.end() :].split()[:2]), claim) < 1)


def _readable(passage: Passage, before: Passage | None, rank: int) -> Candidate | None:
    """Return the passage in a form that can be read alone, unless it has none or tells a cost."""
    role, text, antecedent = passage.section.role, passages.labelled(passage), ""
    if _BAD.match(text) or (role is Role.CONSEQUENCES and not _is_benefit(text)):
        return None
    is_fragment = re.match("(?:an?|the) |Here " if passage.is_item else "Here ", text)
    if role is Role.CONTEXT and (is_fragment or wording.ABOUT_RECORD.search(text)):
        return None
    if re.match(r"[^()]*\S\S\)", text):  # It starts within brackets.
        return None
    text = wording.OPENER.sub("", _GOOD.sub("", text))
    if before and (link := wording.LINKS.match(text)):
        text = text[link.end() :]
    if before and (wording.CONTINUES.match(text) or wording.REFERS_BACK.search(text)):
        antecedent = passages.labelled(before)
        if wording.ABOUT_RECORD.search(antecedent):
            return None
        if not before.is_whole or (role is Role.CONTEXT and wording.CONTINUES.match(antecedent)):
            return None
    is_whole = passage.is_whole and not text.startswith(("and ", "or "))
    fits = len(antecedent + text) <= _MAX_CHARACTERS
    return Candidate(text, passage, rank, antecedent) if is_whole and fits else None


def _is_benefit(consequence: str) -> bool:
    """Consequences are listed good and bad together, and only the good ones are reasons."""
    if _GOOD.match(consequence):
        return True
    if relief := wording.RELIEF.search(consequence):  # What follows is a cost that is saved.
        is_qualified = wording.CONTRASTS.search(consequence)
        return not (is_qualified or wording.COST.search(consequence, 0, relief.start()))
    return bool(wording.BENEFIT.search(consequence)) and not wording.COST.search(consequence)


def whole_context(found: Sequence[Passage]) -> Candidate | None:
    """Return all of the context, if it is short. Nothing in it then needs to be chosen."""
    context: list[Passage] = []
    for each in found:  # The items of a list are already in the sentence that opens it.
        if each.section.role is Role.CONTEXT and not (context and each.start < context[-1].end):
            context.append(each)
    context = [each for each in context if each.is_whole]
    # A question mostly repeats the title, and serves only if there is nothing else.
    context = [each for each in context if not each.text.endswith("?")] or context
    drivers = [p for p in context if p.is_item and wording.DRIVERS.search(p.section.name)]
    parts = [passages.as_sentence(passages.labelled(p)) for p in context if p not in drivers]
    if drivers:
        parts.append(f"{DRIVERS}{'; '.join(passages.labelled(p).rstrip('.') for p in drivers)}.")
    text = " ".join(parts)
    strays = wording.ABOUT_RECORD.search(text) or wording.PRAISE.search(text)
    is_telling = len(set(words.content(text))) > 5 and not strays
    return Candidate(text, context[0], 0) if is_telling and len(text) <= _SHORT_CONTEXT else None
