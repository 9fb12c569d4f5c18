"""Match a question's words in a text, by their stems and their other forms."""

import re
from functools import lru_cache

from truelore.conflicts import topics
from truelore.text import stopwords, words

# These say nothing about a question's subject.
_STOP_WORDS = frozenset(words.content(" ".join(stopwords.QUESTION)))
# Abbreviations and irregular forms that stemming misses. Japanese and Chinese have no reader to
# know their synonyms.
_SYNONYMS = """
    maximum, max
    minimum, min
    keep, kept
    own, owner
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
    begin, began
    hold, held
    come, came
    break, broke, broken
    最大, 最多, 上限, 以下, 以内
    最小, 最少, 最低, 至少, 以上
    保存, 保管, 保持, 保留
    """
# A statement is about only one member of each group.
_EXCLUSIVE = (*topics.CASES, words.content("minimum maximum"))
_SHORTEST_COMPOUND = 5
_CHUNK = re.compile(r"[^\x00-/:-`{-\x7f]+")  # Short pieces recur, so their stems are mostly cached.


@lru_cache(maxsize=65_536)
def _chunk_stems(chunk: str) -> str:
    return "".join(f"{stem} " for stem in words.content(chunk))


@lru_cache(maxsize=4096)
def stems(text: str) -> str:
    """Return a text's stems, each between spaces, as a string to search for `needles`."""
    text = re.sub(r"<a [^<>]{0,200}>", "", words.plain(text)).lower()
    spaced = f" {''.join(map(_chunk_stems, _CHUNK.findall(text)))}"
    # Unspaced scripts are matched by their characters.
    is_unspaced = words.is_unspaced(text)
    return f"{spaced}|{words.normal(text).replace(' ', '')}" if is_unspaced else spaced


def _form(word: str) -> str:
    is_unspaced = words.is_unspaced(word[0] * 2)  # That test needs two characters.
    return (word.rstrip("ー") or word) if is_unspaced else stems(word)


_GROUPS = [list(map(_form, line.strip().split(", "))) for line in _SYNONYMS.strip().split("\n")]
_GROUP_OF = {member: group for group in _GROUPS for member in group}


def is_stop_word(word: str) -> bool:
    return _STOP_WORDS.issuperset(words.content(word))


def needles(word: str) -> tuple[str, ...]:
    """Return what to look for in `stems`: the word itself, and then its synonyms."""
    form = _form(word)
    found = [form, *_GROUP_OF.get(form, ())]
    if word.isascii() and word.isalpha() and _SHORTEST_COMPOUND <= len(word) < 20:
        # "rollback" is "roll back".
        halves = (stems(f"{word[:cut]} {word[cut:]}") for cut in range(3, len(word) - 1))
        found += [each for each in halves if each.count(" ") == 3]
    return tuple(dict.fromkeys(found))


def stem_list(stemmed: str) -> list[str]:
    return stemmed.partition("|")[0].split()


@lru_cache(maxsize=256)
def _cases(asked: frozenset[str]) -> list[tuple[list[str], list[str]]]:
    """For each group that a question names, return the forms that it names and those it omits."""
    cases = []
    for group in map(frozenset, _EXCLUSIVE):
        if named := [f" {stem} " for stem in group & asked]:
            forms = [form for each in named for form in _GROUP_OF.get(each, [each])]
            cases.append((forms, [f" {stem} " for stem in group - asked]))
    return cases


def is_about_other_case(asked: frozenset[str], *stemmed: str) -> bool:
    """Return True if a text is about "staging", say, and the question about "production".

    Give the text first and then its headings. The first that names any case of a group decides.
    """
    for named, others in _cases(asked):
        for text in stemmed:
            if any(form in text for form in named):
                break
            if any(form in text for form in others):
                return True
    return False


def unmatched_terms(text: str, stemmed: str) -> list[str]:
    """Return the content words of a text that `stemmed` has in no form."""
    found = words.content(text) if words.is_unspaced(text) else re.findall(r"[^\W\d_]+", text)
    return [
        word
        for word in map(str.lower, found)
        if not is_stop_word(word) and not any(needle in stemmed for needle in needles(word))
    ]
