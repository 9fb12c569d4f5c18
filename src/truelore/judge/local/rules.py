"""Read a sentence for signs that it will last, and for faults that rule it out."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from truelore.core import secrets
from truelore.judge import words
from truelore.judge.local import english, languages
from truelore.judge.sentences import MAX_CHARACTERS, Sentence

_TABLES = {
    "en": (english.SIGNS, english.FAULTS),
    "ja": (languages.JAPANESE_SIGNS, languages.JAPANESE_FAULTS),
    "other": (languages.OTHER_SIGNS, languages.OTHER_FAULTS),
}
# These match a whole label, heading or lead-in.
_SETTLED = re.compile(
    r"\W*(?:(?:key|final|design|tech\w*|business|team|new|our|architecture|quality) )?"
    r"(?:conclusions?|decisions?(?: made)?|decided|agreed|agreements?|resolutions?|resolved"
    r"|outcomes?"
    r"|rules?|polic(?:y|ies)|principles?|constraints?|conventions?|standards?|criteria|criterion"
    r"|definition of done|dod|決定(?:事項)?|結論|合意(?:事項)?|ルール|方針|(?:設計)?原則|規約"
    r"|品質基準|完了条件)\W*",
    re.IGNORECASE,
)
_PASSING = re.compile(
    r"\W*(?:attend\w+|present|participants|absent|regrets|apologies|agenda|links|announcements"
    r"|action(?: items?|s)?|ai|to[- ]?dos?|tasks?|next(?: steps?)?|follow[- ]?ups?|upcoming.*"
    r"|reminders?"
    r"|status(?: updates?)?|blockers?|quotes?(?:\(s\))? of the day|(?:open )?questions?|q|ideas?"
    r"|tips?"
    r"|proposals?|options?(?: \w)?|alternatives?|pros?|cons?|出席者?|参加者|欠席者?|議題|やること"
    r"|宿題|タスク"
    r"|次回.*|進捗.*|アクション.*|アイデア)\W*",
    re.IGNORECASE,
)
_REASON_LABEL = re.compile(r"reason|rationale|why|because|理由|背景", re.IGNORECASE)
_PAST_DAY = re.compile(
    r"\b(?:today|yesterday|currently|still|just)\b|今日|本日|昨日", re.IGNORECASE
)
_SPEAKER = re.compile(
    r"(?!(?:Note|Reminder|Important|Learn\w+|Lesson|Takeaway|Insight|Memo|FYI|Update|Billing|Legal"
    r"|Finance|Security|Design|Quality|Architecture|Pricing|Compliance|API"
    r"|DB)\b)[A-Z]\w+(?: [A-Z]\w*)?"
)
_SPEAKER_OPENS = re.compile(r"@[\w-]+:")
SPOKEN = "spoken"
_FEWEST_WORDS = 3


class Reading(NamedTuple):
    language: str
    signs: frozenset[str]
    fault: str  # Empty if it has none.


class Statement(NamedTuple):
    claim: Sentence
    whole: Sentence


@cache
def _patterns(language: str) -> tuple[dict[str, re.Pattern[str]], dict[str, re.Pattern[str]]]:
    signs, faults = (
        {name: re.compile("|".join(parts), re.IGNORECASE) for name, parts in table.items()}
        for table in _TABLES[language]
    )
    return signs, faults


def _prose(text: str) -> str:
    """A keyword in backticks, such as `this`, is a name and not a word of the sentence."""
    return words.plain(re.sub(r"`[^`]*`", "Code", text)).strip()


def signs_of(text: str) -> frozenset[str]:
    prose = _prose(text[:MAX_CHARACTERS])
    patterns = _patterns(languages.of(prose))[0]
    return frozenset(name for name, pattern in patterns.items() if pattern.search(prose))


def _setting(sentence: Sentence) -> str:
    """Return the nearest label, lead-in or heading that says what kind of line this is."""
    above = (sentence.label, sentence.lead, *sentence.headings[-1:])
    return next((x for x in above if _SETTLED.fullmatch(x) or _PASSING.fullmatch(x)), "")


def signs_in_context(sentence: Sentence) -> frozenset[str]:
    setting, signs = _setting(sentence), signs_of(sentence.text)
    if not _SETTLED.fullmatch(setting):
        # One person's remark in a discussion settles nothing.
        is_spoken = _SPEAKER.fullmatch(sentence.label) or _SPEAKER_OPENS.match(sentence.text)
        return signs | {SPOKEN} if is_spoken else signs
    return signs | {"labelled" if setting == sentence.label and not sentence.place else "settled"}


def read(sentence: Sentence) -> Reading:
    text, nearest = sentence.text, _setting(sentence)
    prose = _prose(text[:MAX_CHARACTERS])
    language, signs = languages.of(prose), signs_in_context(sentence)
    if sentence.is_task:
        fault = "to-do"
    elif _PASSING.fullmatch(nearest) and not ({"decision", "rule"} & signs and "reason" in signs):
        fault = "meeting"
    elif len(text) > MAX_CHARACTERS or len(set(words.content(text))) < _FEWEST_WORDS:
        fault = "needs its note"
    elif signs.isdisjoint(("decision", "labelled")) and _PAST_DAY.search(prose):
        fault = "status"
    else:
        faults = _patterns(language)[1].items()
        fault = next((name for name, pattern in faults if pattern.search(prose)), "")
    return Reading(language, signs, fault or ("secret" if secrets.spans(text) else ""))


def with_reasons(sentences: Sequence[Sentence], source: str) -> list[Statement]:
    """Return each sentence, joined to the next one if that gives its reason."""
    found: list[Statement] = []
    for sentence in sentences:
        last = found[-1] if found else None
        is_bare = last and last.claim is last.whole and _gives_reason(sentence, last.claim, source)
        if last and is_bare and "reason" not in signs_of(last.claim.text):
            quote = source[last.claim.start : sentence.end]
            found[-1] = last._replace(whole=last.claim._replace(end=sentence.end, quote=quote))
        else:
            found.append(Statement(sentence, sentence))
    return found


def _gives_reason(after: Sentence, sentence: Sentence, source: str) -> bool:
    between = source[sentence.end : after.start]
    if between.count("\n") > 1 or after.end - sentence.start > MAX_CHARACTERS:
        return False
    opening = f"{english.GIVES_REASON}|{languages.JAPANESE_GIVES_REASON}"
    is_reason = _REASON_LABEL.fullmatch(after.label) or (
        not between.strip() and re.search(opening, after.text, re.IGNORECASE)
    )
    return bool(is_reason) and read(after).fault in ("", "needs its note", "status")
