"""Match a sentence against signals of lasting knowledge, and anti-patterns that rule it out."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from typing import NamedTuple

from truelore.judge.local.patterns import english, multilingual
from truelore.text import secrets, words
from truelore.text.sentences import MAX_CHARACTERS, Sentence

_TABLES = {
    "en": (english.SIGNALS, english.ANTI_PATTERNS),
    "ja": (multilingual.JAPANESE_SIGNALS, multilingual.JAPANESE_ANTI_PATTERNS),
    "other": (multilingual.OTHER_SIGNALS, multilingual.OTHER_ANTI_PATTERNS),
}
# These match a whole label, heading or lead-in.
_SETTLED = re.compile(
    r"\W*(?:(?:key|final|design|tech\w*|business|team|new|our|architecture|quality) )?"
    r"(?:conclusions?|decisions?(?: made)?|decided|agreed|agreements?|resolutions?|resolved"
    r"|outcomes?|rules?|polic(?:y|ies)|principles?|constraints?|conventions?|standards?|criteria"
    r"|criterion|definition of done|dod|決定(?:事項)?|結論|合意(?:事項)?|ルール|方針|(?:設計)?原則"
    r"|規約|品質基準|完了条件)\W*",
    re.IGNORECASE,
)
_TRANSIENT = re.compile(
    r"\W*(?:attend\w+|present|participants|absent|regrets|apologies|agenda|links|announcements"
    r"|action(?: items?|s)?|ai|to[- ]?dos?|tasks?|next(?: steps?)?|follow[- ]?ups?|upcoming.*"
    r"|reminders?|status(?: updates?)?|blockers?|(?:open )?questions?"
    r"|q|ideas?|tips?|proposals?|options?(?: \w)?|alternatives?|pros?|cons?|出席者?|参加者|欠席者?"
    r"|議題|やること|宿題|タスク|次回.*|進捗.*|アクション.*|アイデア)\W*",
    re.IGNORECASE,
)
_WITHDRAWN = re.compile(
    r"\b(?:rejected|ruled out|no longer|obsolete|superseded|outdated|discarded|abandoned"
    r"|not adopted|(?:old|former|previous) (?:polic|rule|process|way)\w*)\b|不採用|却下|廃止済"
    r"|旧(?:ルール|方針)",
    re.IGNORECASE,
)
# What stands under these is a test to write or a wish to serve, and no settled knowledge.
_SCENARIO = re.compile(
    r"\b(?:test (?:cases|scenarios)|(?:user|job) stories)\W*$|^when i (?:want|need) ", re.I
)
_BINDING = ("decision", "labelled", "rule")
_CHOICES = re.compile(r"\b(?:options|approaches|alternatives|proposals|possibilities|could)\b.*:$")
_SCOPE = re.compile(
    r"(?:(?:for|in|when|if|during) (?!today|now|tomorrow|progress|the record|discussion|review"
    r"|general|summary|short|next|this).{2,60}|only .{2,60}|.{2,60} only)"
    r"|.{2,40}(?:の場合|のみ|限定|向け)",
    re.IGNORECASE,
)
_EXCEPTION = re.compile(
    r"except\b|unless\b|the (?:only |one )?exception|but not\b|ただし|但し", re.I
)
_REASON_LABEL = re.compile(r"reason|rationale|why|because|理由|背景", re.IGNORECASE)
_STATUS_WORD = re.compile(
    r"\b(?:today|yesterday|currently|still|just)\b|今日|本日|昨日", re.IGNORECASE
)
_SPEAKER = re.compile(
    r"(?!(?:Note|Reminder|Important|Learn\w+|Lesson|Takeaway|Insight|Memo|FYI|Update|Billing|Legal"
    r"|Finance|Security|Design|Quality|Architecture|Pricing|Compliance|API|DB)\b)[A-Z]\w+"
    r"(?: [A-Z]\w*)?"
)
_HANDLE = re.compile(r"@[\w-]+:")
_NO_SUBJECT = re.compile(
    r"\W*(?:discussion|notes|minutes|summary|details|misc\w*|(?:open )?issues)\W*", re.I
)
_LINK = re.compile(r"\[\[[^\[\]]*\]\]|\[[^\[\]]*\]\([^()]*\)?")
SPOKEN = "spoken"
CONTEXT_SIGNALS = frozenset((SPOKEN, "on topic", "off topic", "off main topic"))
NEEDS_CONTEXT = "needs its note"
_MIN_WORDS = 3


class Analysis(NamedTuple):
    language: str
    signals: frozenset[str]
    anti_pattern: str  # Empty if it has none.


class JoinedSentence(NamedTuple):
    claim: Sentence
    whole: Sentence  # With any sentences after it that give its reason or an exception.


@cache
def _patterns(language: str) -> tuple[dict[str, re.Pattern[str]], dict[str, re.Pattern[str]]]:
    signals, anti_patterns = (
        {name: re.compile("|".join(parts), re.IGNORECASE) for name, parts in table.items()}
        for table in _TABLES[language]
    )
    return signals, anti_patterns


def _prose(text: str) -> str:
    """A keyword in backticks, such as `this`, is a name and not a word of the sentence."""
    return words.plain(re.sub(r"`[^`]*`", "Code", text)).strip()


def signals_of(text: str) -> frozenset[str]:
    prose = _prose(text[:MAX_CHARACTERS])
    if (language := multilingual.detect_language(prose)) == "other":
        # Signals alone decide in these languages, so a link's title must not supply one.
        prose = _prose(_LINK.sub(" ", text[:MAX_CHARACTERS]))
    patterns = _patterns(language)[0]
    return frozenset(name for name, pattern in patterns.items() if pattern.search(prose))


def _section_label(sentence: Sentence) -> str:
    """Return the nearest label, lead-in or heading that says what kind of line this is."""
    above = (sentence.label, sentence.lead, *sentence.headings[-1:])
    return next((x for x in above if _SETTLED.fullmatch(x) or _TRANSIENT.fullmatch(x)), "")


def topics(sentence: Sentence) -> list[str]:
    """Return the headings above a sentence that name a subject, the nearest last."""
    patterns = (_SETTLED, _TRANSIENT, _NO_SUBJECT)
    return [each for each in sentence.headings[1:] if not any(p.fullmatch(each) for p in patterns)]


def signals_in_context(sentence: Sentence) -> frozenset[str]:
    section, signals = _section_label(sentence), set(signals_of(sentence.text))
    if _SETTLED.fullmatch(section):
        signals.add(
            "labelled"
            if section == sentence.label and not sentence.index_in_paragraph
            else "settled"
        )
    elif _SPEAKER.fullmatch(sentence.label) or _HANDLE.match(sentence.text):
        signals.add(SPOKEN)  # One person's remark in a discussion settles nothing.
    if above := topics(sentence):
        # A sentence that leaves its subject to the heading cannot stand without it.
        named = max(words.coverage(topic, sentence.text) for topic in above)
        if named < 0.3:
            signals.add("off topic")
        elif named >= 0.6:
            signals.add("on topic")
        if not words.coverage(above[0], sentence.text):
            signals.add("off main topic")
    return frozenset(signals)


def is_scenario(titles: Iterable[str], signals: frozenset[str]) -> bool:
    return signals.isdisjoint(_BINDING) and any(map(_SCENARIO.search, titles))


def analyze(sentence: Sentence) -> Analysis:
    text, section = sentence.text, _section_label(sentence)
    prose = _prose(text[:MAX_CHARACTERS])
    language, signals = multilingual.detect_language(prose), signals_in_context(sentence)
    context = " | ".join((*sentence.headings, sentence.lead, sentence.label))
    is_justified = "reason" in signals and ("decision" in signals or "rule" in signals)
    if sentence.is_task:
        anti_pattern = "to-do"
    elif "~~" in text or (_WITHDRAWN.search(context) and not _WITHDRAWN.search(text)):
        anti_pattern = "withdrawn"
    elif is_scenario(sentence.headings, signals):
        anti_pattern = "scenario"
    elif _CHOICES.search(sentence.lead) and "decision" not in signals:
        anti_pattern = "opinion"
    elif _TRANSIENT.fullmatch(section) and not is_justified:
        anti_pattern = "meeting"
    elif len(text) > MAX_CHARACTERS or len(set(words.content(text))) < _MIN_WORDS:
        anti_pattern = NEEDS_CONTEXT
    elif signals.isdisjoint(("decision", "labelled")) and _STATUS_WORD.search(prose):
        anti_pattern = "status"
    else:
        anti_patterns = _patterns(language)[1].items()
        anti_pattern = next((name for name, pattern in anti_patterns if pattern.search(prose)), "")
    return Analysis(language, signals, anti_pattern or ("secret" if secrets.spans(text) else ""))


def with_reasons(sentences: Sequence[Sentence], source: str) -> list[JoinedSentence]:
    """Return each sentence, joined to the next one if that gives its reason or exception."""
    found: list[JoinedSentence] = []
    for sentence in sentences:
        last = found[-1] if found else None
        if last and _completes(sentence, last.whole, source):
            quote = source[last.claim.start : sentence.end]
            found[-1] = last._replace(whole=last.claim._replace(end=sentence.end, quote=quote))
        else:
            found.append(JoinedSentence(sentence, sentence))
    return found


def _completes(after: Sentence, sentence: Sentence, source: str) -> bool:
    between = source[sentence.end : after.start]
    if between.count("\n") > 1 or after.end - sentence.start > MAX_CHARACTERS:
        return False
    if _EXCEPTION.match(after.label or after.text):
        return True
    opening = f"{english.GIVES_REASON}|{multilingual.JAPANESE_GIVES_REASON}"
    is_reason = _REASON_LABEL.fullmatch(after.label) or (
        not between.strip() and re.search(opening, after.text, re.IGNORECASE)
    )
    if not is_reason or "reason" in signals_of(sentence.text):
        return False
    return analyze(after).anti_pattern in ("", NEEDS_CONTEXT, "status")


def with_scope(sentence: Sentence) -> str:
    """Return the sentence, after any lead-in or heading without which it would claim too much."""
    for above in (sentence.lead, *sentence.headings[-1:]):
        scope = above.strip().rstrip(":：")
        if _SCOPE.fullmatch(scope) and words.coverage(scope, sentence.text) < 1:
            return f"{scope}: {sentence.text}"
    return sentence.text
