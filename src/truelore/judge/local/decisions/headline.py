"""Word an entry's key and its decision, so that the two say all of the title and say it once."""

import re
from typing import NamedTuple

from truelore.judge.local.decisions import passages
from truelore.judge.local.patterns import decisions as wording
from truelore.text import words

_MAX_KEY, _MAX_TITLE = 60, 160  # Characters.
_SAID = 0.75  # A text that has this share of another's words says it too.
_CHOICE = re.compile(r"(?:chosen|selected)(?: \w+)?: ", re.IGNORECASE)
_OPTION_END = re.compile(r"[,.]? (?=because\b|since\b)|, (?=as\b)|\. (?=[A-Z])|\.?$")
_CLAUSE = re.compile(r"(?:(?! that | which | what | where |[,:(]).)* (?:is|are|will|should|must) ")
_NUMBER = re.compile(r"(?i)\b(?:option|alternative) #?\d?\w\b ?[-–—:.] ?")
_USED_FOR = re.compile(r"(?i)(?:us(?:e|ing)|adopt) \S+ (?:for|as) ((?:an? |the )?+\S+ .+)")
_PHRASE_END = re.compile(
    r"(?i) (?=(?:for|as|to|in|into|on|with|from|by|via|using|over|instead|rather|before|after"
    r"|when|during|not|that|which|and \w+ (?:to|for)|[-–—]) |\()|[,;:] "
)
# Without such a verb, a key would name what the project no longer has, or make no sense.
_NEEDED_VERB = re.compile(
    r"(?i)\W*(?:do|never|only|avoid|stop|replac|remov|drop|retir|deprecat|disabl|keep|make)"
)
_TASK = re.compile(r"(?i)^(?:decid|choos|determin|defin)(?:e|ing) (?:on |(?=how |wh\w+ ))")
_OPEN_END = re.compile(r"(?i)(?:^| )(?:how|what|whether|and|or|an?|the|of|to|is|are|be|not|do)$")
_ARTICLE = re.compile(r"(?i)^(?:(?:an?|the|our|another|new|to|and \w+) )+")


class Headline(NamedTuple):
    key: str
    text: str


def is_order(title: str) -> bool:
    """Tell a decision, as in "Support IRIs", from a subject, as in "Support for IRIs"."""
    return bool(wording.ORDER.match(title)) and title.split()[1:2] != ["for"]


def of_decision(title: str, statement: str) -> Headline:
    title = passages.capitalized(title[:_MAX_TITLE])
    statement = _NUMBER.sub("", wording.OPENER.sub("", statement))
    if choice := _CHOICE.match(statement):
        statement = _chosen(title, statement[choice.end() :])
    elif _restates(title, statement, 1) and words.coverage(title, statement) < 1:
        statement = title
    statement = re.sub(r"^To (?=use |adopt )", "", statement)
    text = passages.capitalized(passages.as_sentence(statement))
    key = _subject(title)
    is_repeated = words.coverage(title, f"{key} {text}") == 1
    if len(title) <= _MAX_KEY and not (is_repeated and is_order(title)):
        return Headline(title, text)
    decides = wording.COMMITS.search(text) or is_order(text) or not is_order(title)
    is_said = words.coverage(title, f"{key} {text}") >= (0.6 if decides else 0.9)
    return Headline(key, text if is_said else f"{passages.as_sentence(title)} {text}")


def _restates(title: str, choice: str, share: float) -> bool:
    """A title may ask for what the record then decides against."""
    agrees = words.negations(title) == words.negations(choice)
    return is_order(title) and agrees and words.coverage(choice, title) >= share


def _chosen(title: str, choice: str) -> str:
    """Make a sentence of what follows "Chosen option:"."""
    choice = re.sub(r"^([\"“]?)\d\. ", r"\1", choice)
    choice = re.sub(r"([,.])([\"”])(?= |$)", r"\2\1", choice)
    quoted = re.match(r"[\"“]([^\"“”]+)[\"”](?=,? because|[,.]|$)", choice)
    cut = quoted.end() if quoted else next(_OPTION_END.finditer(choice)).start()
    option = quoted[1] if quoted else choice[:cut]
    rest = re.sub(r"^[,.]? because(?: as| because)?\b", ", because", choice[cut:])
    if wording.COMMITS.match(option):
        return option + rest
    if _restates(title, option, _SAID):
        return title + rest
    is_sentence = is_order(option) or re.match(r"\w+ (?:an?|the) ", option)
    if is_sentence or (not quoted and _CLAUSE.match(option)):
        return option + rest
    # Several words may be an order or a label, which only quotation marks fit into a sentence.
    needs_quotes = (
        len(option.split()) > 3 and option[0].isupper() and not re.search('["“:]', option)
    )
    return f'We chose "{option}"{rest}' if needs_quotes else f"We chose {choice[:cut]}{rest}"


def _subject(title: str) -> str:
    """Return the noun phrase that a title is about: what a tool is for, or else the object."""
    title = _TASK.sub("", title)
    is_whole = _NEEDED_VERB.match(title) or not is_order(title)  # A cut may change what it says.
    if purpose := _USED_FOR.match(title):
        title = purpose[1]
    elif (order := wording.ORDER.match(title)) and is_order(title):
        if not (_NEEDED_VERB.match(title) or re.match(r" \w+ly ", title[order.end() :])):
            title = title[order.end() :].strip() or title
        elif len(title) <= _MAX_KEY:
            return title
    title = _ARTICLE.sub("", title)
    cuts = [*(cut.start() for cut in _PHRASE_END.finditer(title)), len(title)]
    phrases = [title[:cut] for cut in cuts if cut <= _MAX_KEY]
    phrases = [p for p in phrases if p.count("(") == p.count(")") and not _OPEN_END.search(p)]
    if is_whole:
        phrases = [each for each in reversed(phrases) if 3 * len(each) > min(len(title), _MAX_KEY)]
    # One word, such as "data", names nothing, and "mail sent" is cut short.
    named = (each for each in phrases if " " in each and not each.endswith(("ed", " sent")))
    return passages.capitalized(next(named, "") or _within_limit(title))


def _within_limit(title: str) -> str:
    if len(title) <= _MAX_KEY:
        return title
    kept = title[: _MAX_KEY - 1].rsplit(" ", 1)[0]
    while open_end := _OPEN_END.search(kept):
        kept = kept[: open_end.start()]
    return f"{kept}…"
