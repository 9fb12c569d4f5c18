"""Find corrupt text: binary noise, wrong decoding, base64, filler and scrambled letters."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from truelore.refresh.quarantine import letter_bigrams
from truelore.text.writing_systems import HAN, HANGUL, KANA

Damage = tuple[int, str]  # Its offset and description.

WORD = re.compile(r"[^\W\d_]+")
_GARBLED_SHARE = 0.35

_WINDOW = 400
_MAX_WINDOWS = 24
_SAMPLE = 3000
_CONTROLS = bytes(byte for byte in range(32) if byte not in b"\t\n\r\f\v\x1b")
# UTF-8 that was read as Windows-1252, Latin-1, Windows-1251 or Mac Roman.
_TRAIL = "[\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ\ufffd]"
_MOJIBAKE = re.compile(
    rf"[ÂÃÄÅÎÏÐÑ×ØÙ]{_TRAIL}|[à-ïð]{_TRAIL}{{2}}|(?:[РС][\xa0-\xbfЂ-Џђ-џ‚„…†‡€‰‹]){{2}}|вЂ|‚Ä|√[©®§∂º†]"
)
_LOST = re.compile(r"\ufffd|\(cid:\d+\)|\?{3}(?= ?\?|[\w.,])|[\ue000-\uf8ff]{3}")
_ENCODED = re.compile(r"(?m)^[A-Za-z0-9+/_-]{40,}+={0,2}$")
_FENCED = re.compile(r"\n[ \t]*+(```|~~~)(?:[^\n]*+\n)+?[ \t]*+\1")
_NOT_WORDS = re.compile(r"://\S+|\]\([^\s)]*\)|`[^`\n]{1,80}`|\b[0-9a-fA-F-]{7,}\b")
_OTHER_SCRIPTS = re.compile(rf"[\u0590-\u1dff{KANA}{HAN}{HANGUL}]")
_NATIONAL_CHARSETS = ("gb2312", "big5", "shift_jis", "euc_kr")


def find(text: str) -> Damage | None:
    if not re.search(r"[^\W_]|[\ufffd?\0]", text):
        return 0, "it is empty"
    return _bad_characters(text) or _encoded(text) or _filler(text) or misspelled(text)


def _bad_characters(text: str) -> Damage | None:
    data = text.encode(errors="replace")
    controls = len(data) - len(data.translate(None, _CONTROLS))
    if controls > 2 and controls * 50 > len(text):
        return 0, "it holds binary noise"
    is_nearly_ascii = (len(data) - len(text)) * 200 < len(text)
    if "???" in text or "(cid:" in text or not is_nearly_ascii:
        lost = list(_LOST.finditer(text))
        if len(lost) > 2 and sum(len(each[0]) for each in lost) * 50 > len(text):
            return lost[0].start(), "many of its characters were lost in decoding"
    if is_nearly_ascii:
        return None
    misread = list(_MOJIBAKE.finditer(text))
    if len(misread) > 2 and len(misread) * 200 > len(text):
        # A page about encodings quotes some, in code.
        outside_code = _MOJIBAKE.findall(_NOT_WORDS.sub("", prose(text)))
        if len(outside_code) > 2:
            return misread[0].start(), "it was decoded with the wrong character set"
    if len(data) > len(text) * 1.3 and _is_random_unicode(_middle(text)):
        return 0, "its characters belong to no language"
    return None


def _middle(text: str) -> str:
    start = max(0, len(text) - _SAMPLE) // 2
    return text[start : start + _SAMPLE]


def _is_random_unicode(sample: str) -> bool:
    if len(sample) < 40:
        return False
    categories = Counter(map(unicodedata.category, sample))
    spaces = sum(map(sample.count, "\n\r\t"))
    if (categories["Cc"] - spaces + categories["Cn"] + categories["Co"]) * 10 > len(sample):
        return True
    wide = "".join(re.findall(f"[{HAN}{HANGUL}]", sample))
    if len(wide) > 30:  # Real text keeps to the few thousand in a national character set.
        for charset in _NATIONAL_CHARSETS:
            if sum(len(each.encode(charset, "ignore")) == 2 for each in wide) >= 0.75 * len(wide):
                return False
        return True
    scripts = [list(map(letter_bigrams.script_of, word)) for word in WORD.findall(sample)]
    changes = [first != second for word in scripts for first, second in pairwise(word)]
    return len(changes) > 30 and sum(changes) > 0.6 * len(changes)


def _encoded(text: str) -> Damage | None:
    if text.count(" ") * 20 > len(text) or "-----BEGIN" in text:
        return None
    lines = [line for line in _ENCODED.finditer(prose(text)) if re.search(r"\d", line[0])]
    if sum(len(line[0]) for line in lines) > len(text) / 2:
        return max(0, text.find(lines[0][0])), "it is encoded data, not text"
    return None


def _filler(text: str) -> Damage | None:
    sample = text[-_SAMPLE:]
    if _is_masked(_middle(text)):
        return 0, "its letters are crossed out"
    # A quick test: filler repeats up to the end, so the last characters occur earlier too.
    if sample.count(sample.rstrip()[-40:-20]) < 4:
        return None
    words = re.findall(r"[^\W_]+", text[: 20 * _SAMPLE].lower())
    runs = set(zip(words, words[1:], words[2:], words[3:], strict=False))
    is_cycle = len(words) >= 24 and len(runs) <= max(min(len(words) / 8, 16), len(words) / 50)
    longest = max(words, key=len, default="")
    is_one_run = len(longest) > len(text) / 2 > 30 and len(set(longest)) < 9
    if (is_cycle or is_one_run) and "|" not in sample:
        return 0, "it is one piece of filler, repeated"
    return None


def _is_masked(sample: str) -> bool:
    most = max(sample.count("x"), sample.count("X"))
    return most > max(30, len(sample) / 4) and most > 0.9 * sum(map(str.isalpha, sample))


def prose(text: str) -> str:
    """Return the text without its fenced code and embedded images."""
    text = re.sub(r"data:\w+/\S+", "", text)
    return _FENCED.sub("\n", f"\n{text}") if "```" in text or "~~~" in text else text


def misspelled(text: str, margin: float = 0.0) -> Damage | None:
    """Find prose that is spelled as in no language. A higher `margin` is stricter."""
    body = prose(text)
    count = max(1, round(len(body) / _WINDOW))
    # Three windows are sampled first, and more only if one of them is garbled.
    samples = sorted({count // 6, count // 2, count * 5 // 6})
    if not any(is_bad for _, _, is_bad in _check_windows(body, count, samples, margin)):
        return None
    spread = sorted({count * step // _MAX_WINDOWS for step in range(_MAX_WINDOWS)})
    windows = list(_check_windows(body, count, spread, margin))
    bad = [(start, size) for start, size, is_bad in windows if is_bad]
    total = sum(size for _, size, _ in windows)
    if not bad or sum(size for _, size in bad) < _GARBLED_SHARE * total:
        return None
    start = bad[0][0]
    return max(0, text.find(body[start : start + 30])), "its words are spelled as in no language"


def _check_windows(
    body: str, count: int, numbers: list[int], margin: float
) -> Iterator[tuple[int, int, bool]]:
    """Yield each window's start, its weight in letters, and whether it is garbled."""
    # Amid another script, Latin words are mostly the names of commands and files.
    sample = _middle(body)
    is_other_script = not sample.isascii() and len(_OTHER_SCRIPTS.findall(sample)) * 10 > len(
        sample
    )
    for number in numbers:
        start, end = len(body) * number // count, len(body) * (number + 1) // count
        window = body[start:end]
        if is_other_script or letter_bigrams.is_plainly_english(window):
            yield start, len(window) * 3 // 4, False
            continue
        found = WORD.findall(_NOT_WORDS.sub(" ", window))
        weight = sum(map(len, found))
        # Short capitals are acronyms, which follow no spelling.
        words = list({w.lower() for w in found if len(w) > 2 and not (len(w) < 6 and w.isupper())})
        script = "LATIN"
        if not window.isascii() and words:
            scripts = Counter(letter_bigrams.script_of(word[0]) for word in found for _ in word)
            script = scripts.most_common(1)[0][0]
            words = [word for word in words if letter_bigrams.script_of(word[0]) == script]
        letters = sum(map(len, words))
        is_enough = letters >= (25 if len(words) > 4 else 80)
        if script not in letter_bigrams.SCRIPTS or not is_enough or letters * 4 < weight:
            yield start, weight, False
        else:
            threshold = margin - 1.8 / letters**0.5  # A small sample needs a worse score.
            yield start, weight, letter_bigrams.fit(words, script, threshold) < threshold
