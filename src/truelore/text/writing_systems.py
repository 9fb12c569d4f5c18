"""Ranges of writing systems, as the contents of a regular expression's character class."""

THAI_LAO = "\u0e00-\u0eff"
BURMESE = "\u1000-\u109f"
KHMER = "\u1780-\u17ff"
HIRAGANA = "\u3040-\u309f"
KATAKANA = "\u30a0-\u30ff"
HAN = "\u3400-\u9fff"
RARE_HAN = "\U00020000-\U0002ffff"
HANGUL = "\uac00-\ud7af"
ITERATION_MARK = "\u3005"  # 々 repeats the character before it.
CJK_PUNCTUATION = "\u3000-\u303f"

KANA = HIRAGANA + KATAKANA
CHINESE_JAPANESE = "\u3000-\u9fff"  # Their punctuation, kana, symbols and Han.
# Scripts in which a space does not mark the end of each word.
UNSPACED = THAI_LAO + BURMESE + KHMER + ITERATION_MARK + KANA + HAN + HANGUL + RARE_HAN
FIRST_UNSPACED = THAI_LAO[0]  # Text below this needs none of the patterns, which compile slowly.


def is_hiragana(character: str) -> bool:
    return HIRAGANA[0] <= character <= HIRAGANA[-1]


def is_southeast_asian(character: str) -> bool:
    """Say whether it lies among the alphabets from Thai to Khmer."""
    return THAI_LAO[0] <= character <= KHMER[-1]
