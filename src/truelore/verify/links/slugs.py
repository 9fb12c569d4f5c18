"""The id that each renderer gives to a heading's text."""

import re
import unicodedata


def github(title: str) -> str:
    """It drops emoji, but keeps marks such as U+FE0F. Docusaurus uses the same rule."""
    title = unicodedata.normalize("NFC", title).lower()
    if title.isascii():
        return re.sub(r"[^\w -]", "", title).replace(" ", "-")
    return "".join(filter(_is_kept, title)).replace(" ", "-")


def _is_kept(character: str) -> bool:
    category = unicodedata.category(character)
    return character in " -\u200d" or category[0] in "LM" or category in ("Nd", "Nl", "Pc")


def _ascii(title: str) -> str:
    return unicodedata.normalize("NFKD", title).encode("ascii", "ignore").decode()


def mkdocs(title: str) -> str:
    return re.sub(r"[-\s]+", "-", re.sub(r"[^\w\s-]", "", _ascii(title)).strip().lower())


def vitepress(title: str) -> str:
    title = re.sub(r"[\u0300-\u036f\x00-\x1f]", "", unicodedata.normalize("NFKD", title))
    name = re.sub(r"[\s!-/:-@\[-`{-~“”‘’]+", "-", title).strip("-").lower()
    return f"_{name}" if re.match("[0-9]", name) else name


def hugo(title: str) -> str:
    kept = (each for each in title if each.isalpha() or each.isdecimal() or each in "_- ")
    return "".join(kept).replace(" ", "-").lower() or "heading"


def mdbook(title: str) -> str:
    return mdbook_04(title).lower()


def mdbook_04(title: str) -> str:
    """Before 0.5, only ASCII letters were put in lower case. A vowel sign counts as a letter."""
    kept = (
        each.lower() if each.isascii() else each
        for each in re.sub(r"\s", "-", title)
        if each.isalnum() or each in "_-" or _is_vowel_sign(each)
    )
    return "".join(kept)


def _is_vowel_sign(character: str) -> bool:
    is_mark = unicodedata.category(character)[0] == "M" and character != "\ufe0f"
    return is_mark and not unicodedata.combining(character)


def myst(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")


def docutils(title: str) -> str:
    """The id in a page that Sphinx has built. It starts with a letter."""
    letters = {"ß": "sz", "æ": "ae", "œ": "oe", "ø": "o", "đ": "d", "ł": "l", "ı": "i"}
    name = re.sub(r"[^a-z0-9]+", "-", _ascii(title.lower().translate(str.maketrans(letters))))
    return name.lstrip("-0123456789").rstrip("-")


def exdoc(title: str) -> str:
    return re.sub(r"\W+", "-", title).strip("-").lower()


def numbered(names: list[str], separator: str = "-") -> list[str]:
    """Give each name that is taken, or empty where `separator` is `_`, the next free number."""
    counts: dict[str, int] = {"": 0} if separator == "_" else {}
    found = []
    for name in names:
        unique = name
        while unique in counts:
            counts[name] += 1
            unique = f"{name}{separator}{counts[name]}"
        counts[unique] = 0
        found.append(unique)
    return found


def letters(text: str) -> str:
    """What is left of a heading's text under any renderer's rule."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.lower())))


def is_disputed(title: str) -> bool:
    """Say whether common renderers give this heading different ids."""
    return len({rule(title) for rule in (github, mkdocs, vitepress)}) > 1
