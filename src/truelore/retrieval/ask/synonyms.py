"""When two words count as the same, for matching a question with its answer."""

import re
from functools import lru_cache

from truelore.conflicts import scope
from truelore.text import stopwords, words

# They carry a question or a sentence, and say nothing of its subject.
_FRAME = frozenset(words.content(" ".join(stopwords.QUESTION)))
# An answer is as likely to say these in other words.
_LIGHT = frozenset(
    words.content(
        """
        support provide offer return available work include contain require recommend set find see
        show become come came went exist try type name term large small main more most other
        """
    )
)
# Forms that stemming cannot join, and the few synonyms on which questions of limits and terms turn.
_ALIKE = """
    maximum, max, limit, quota, cap, exceed, allow
    minimum, min
    cost, price, fee, charge
    keep, kept, retain, retention, store
    timeout, time out, expire, expiry
    own, owner, responsible
    delete, remove
    database, db
    repository, repo
    configuration, config
    postgres, postgresql
    write, wrote, written
    run, ran
    build, built
    pay, paid
    send, sent
    find, found
    buy, bought
    sell, sold
    choose, chose, chosen, choice
    begin, began, start
    hold, held
    come, came
    break, broke, broken
    最大, 最多, 上限, 以下, 以内
    最小, 最少, 最低, 至少, 以上
    保存, 保管, 保持, 保留
    """
# What a text speaks of without the word.
_IMPLIED = {
    "limit": ("up to ", "at most", "no more than", "not be more than", "no longer than"),
    "minimum": ("at least", "no less than", "no fewer than"),
    "rate": ("per second", "per minute", "per hour"),
    "percentage": ("%",),
}
_PRICE = re.compile(r"[$€£¥](?<!over .)(?<!under .)(?<!above .)(?<!than .)\d")
# Of each group, a statement is about one member.
_RIVALS = (*scope.CASES, *(words.content(pair) for pair in ("minimum maximum", "upload download")))
# What `words.content` leaves on, and how much of the word must be left without it.
_ENDINGS = {"ment": 4, "ion": 5, "al": 5, "anc": 5, "enc": 5, "abl": 5, "er": 5, "or": 5, "at": 3}
_SHORTEST_COMPOUND = 5
_CHUNK = re.compile(r"[^\x00-/:-`{-\x7f]+")  # Short pieces recur, so their roots are mostly cached.


@lru_cache(maxsize=65_536)
def _roots(chunk: str) -> str:
    return "".join(f"{_root(stem)} " for stem in words.content(chunk))


def _root(stem: str) -> str:
    for ending, shortest in _ENDINGS.items():
        if stem.endswith(ending) and len(stem) - len(ending) >= shortest:
            stem = stem.removesuffix(ending)
    return stem.removesuffix("e") if len(stem) > 4 else stem


@lru_cache(maxsize=4096)
def stems(text: str) -> str:
    """Return a text in the form in which `needles` are looked for."""
    text = re.sub(r"<a [^<>]{0,200}>", "", words.plain(text)).lower()
    implied = [word for word, cues in _IMPLIED.items() if any(map(text.__contains__, cues))]
    implied += ["price"] if _PRICE.search(text) else []
    spaced = f" {''.join(map(_roots, [*_CHUNK.findall(text), *implied]))}"
    # Unspaced scripts are matched by their characters.
    is_unspaced = words.is_unspaced(text)
    return f"{spaced}|{words.normal(text).replace(' ', '')}" if is_unspaced else spaced


def _form(word: str) -> str:
    return (word.rstrip("ー") or word) if words.is_unspaced(word[0] * 2) else stems(word)


_GROUPS = [list(map(_form, line.strip().split(", "))) for line in _ALIKE.strip().split("\n")]
_GROUP_OF = {member: group for group in _GROUPS for member in group}


def is_frame(word: str) -> bool:
    return _FRAME.issuperset(words.content(word))


def is_light(word: str) -> bool:
    return _LIGHT.issuperset(words.content(word))


def needles(word: str) -> tuple[str, ...]:
    """Return what to look for in `stems`: the word itself, and then what may stand for it."""
    form = _form(word)
    found = [form, *_GROUP_OF.get(form, ())]
    if word.isascii() and word.isalpha() and _SHORTEST_COMPOUND <= len(word) < 20:
        # "rollback" is "roll back".
        halves = (stems(f"{word[:cut]} {word[cut:]}") for cut in range(3, len(word) - 1))
        found += [each for each in halves if each.count(" ") == 3]
    return tuple(dict.fromkeys(found))


def roots(stemmed: str) -> list[str]:
    return stemmed.partition("|")[0].split()


@lru_cache(maxsize=256)
def _rivals(asked: frozenset[str]) -> list[tuple[list[str], list[str]]]:
    """Return, for each group that a question names, the members that it names and the others."""
    groups = [{_root(stem) for stem in group} for group in _RIVALS]
    return [(sorted(each & asked), sorted(each - asked)) for each in groups if each & asked]


def other_case(asked: frozenset[str], *stemmed: str) -> str:
    """Return the other case that a text is about: "staging", if the question says "production".

    The text comes first, and then what stands above it.
    """
    for named, others in _rivals(asked):
        for text in stemmed:
            if any(
                each in text for root in named for each in _GROUP_OF.get(f" {root} ", [f" {root} "])
            ):
                break
            if other := next((root for root in others if f" {root} " in text), ""):
                return other
    return ""


def unmatched_terms(text: str, stemmed: str) -> list[str]:
    """Return the words of a text that say something, and that `stemmed` has in no form."""
    found = words.content(text) if words.is_unspaced(text) else re.findall(r"[^\W\d_]+", text)
    return [
        word
        for word in map(str.lower, found)
        if not is_frame(word) and not any(needle in stemmed for needle in needles(word))
    ]
