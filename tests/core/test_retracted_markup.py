"""A retracted sentence is known through its markup, and cut without breaking any."""

import re

import pyromark
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truelore.documents.document import Document
from truelore.documents.markdown import OPTIONS
from truelore.services.retract.cut_sentences import without_matches
from truelore.text import sentence_hashes, visible_text
from truelore.text.sentence_hashes import Finder

R = "The café tariff rises to 12.50 euros in March."
FORMS = [
    *(
        R.replace("café tariff", markup)
        for markup in (
            "[café tariff](prices.md)",
            '[café tariff](https://example.com/a_(b)?c=1&d=2 "See it. Now :)")',
            "[café\ntariff](<my prices.md>)",
            "[café tariff][prices]",
            "[café tariff][]",
            "[café tariff]",
            "[café](a.md) [tariff](b.md)",
            "[[café tariff]]",
            "[[Prices#Cafés|café tariff]]",
            "![café tariff](a.png)",
            "[![café](a.png) tariff](b.md)",
            "café ![a cup](cup.png) tariff",
            "café ![[cup.png]] tariff",
            '<img src="a.png" alt="caf&eacute; tariff">',
            '<img alt="a cup" src="a.png"> café tariff',
            "**café** _tariff_",
            "`café` ~~tariff~~",
            '<a href="a.md" title="a > b">café <B>tar</B>iff</a>',
            "café<br/>tariff",
            "caf&eacute;&nbsp;&#116;ar&shy;i&#x66;f",
            "café[^note] tariff",
            "café^[As of now.] tariff",
            'café<sup><a href="#n">1</a></sup> tariff',
            "café[12] tariff²",
            "café <!-- Ask first. Really. --> tariff",
            "café %%draft%% {/* draft */} tariff",
            "ca\u200bfé tar\xadi\u3164ff\ufe0f",
        )
    ),
    *(
        R.replace("12.50", n)
        for n in (r"12\.50", "**12**.50", "12&#46;50", "12\u2060.50", "12.<b>50</b>")
    ),
    f"[{R}](a.md)",
    f"{R}[^1]",
    f"{R}<sup>1</sup>",
    f"<span class='a'>{R}</span>",
]


def finder(retracted=R):
    return Finder.of_groups([sentence_hashes.of_text(retracted)])


def hidden(text, retracted=R):
    return sentence_hashes.blanked(text, finder(retracted).spans(text))


def removed(text, retracted=R):
    return without_matches(Document("a.md", text.encode()), finder(retracted)).text


@pytest.mark.parametrize("form", FORMS)
def test_any_form_matches_any_other(form):
    for copy in (R, *FORMS):
        assert "euros" not in hidden(f"Before. {copy} After.", f"First. {form} Last."), copy
    left = hidden(f"Before. {form} After.")
    is_one_sentence_as_written = len(sentence_hashes.sentences(f"{form} After.")) == 1
    assert left.startswith("Before. ") and (left.endswith(" After.") or is_one_sentence_as_written)
    assert removed(f"Before. {form} After.\n") == "Before. After.\n"
    assert removed(f"A\n\n{form}\n\nB\n") == "A\n\n\nB\n"


@pytest.mark.parametrize(
    "original", [f"- [x] {R}", f"> [!NOTE]\n> {R}", f"## {R[:-1]} {{#id}}", f"<p>A</p><p>{R}</p>"]
)
def test_what_frames_the_original_does_not_count(original):
    assert hidden(R, original) == ""


def test_an_autolink_and_code_are_seen_as_written():
    sentence = "The price list is at {} for `List<Price>` only."
    forms = ("https://a.example/b", "<https://a.example/b>", "[https://a.example/b](c.md)")
    for original in forms:
        for copy in forms:
            assert hidden(sentence.format(copy), sentence.format(original)) == ""
            other = sentence.format(copy).replace("Price", "Order")
            assert hidden(other, sentence.format(original)) == other


@pytest.mark.parametrize(
    ("retracted", "text"),
    [
        (R, R.replace("tariff", "[rent](tariff.md)")),
        (R, R.replace("rises", "<b>never</b> rises")),
        ("[Download](https://example.com/a/private/address)", "# Download\n\n[Download](b.md)"),
    ],
)
def test_other_text_stays(retracted, text):
    assert hidden(text, retracted) == text


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("**@** B.", "B."),
        ("**A. @** B.", "**A.** B."),
        ("A. *@ B.*", "A. *B.*"),
        ("[A. @](a.md) B.", "[A.](a.md) B."),
        ("[@ B.][r]\n\n[r]: a.md\n", "[B.][r]\n\n[r]: a.md\n"),
        ("`@ B.`", "`B.`"),
        ("<b>@ B.</b>", "<b>B.</b>"),
        ('A. "@" (@) B.', "A. B."),
        ("A.[^1] @[^2] B.\n\n[^1]: C\n\n[^2]: D\n", "A.[^1] B.\n\n[^1]: C\n\n[^2]: D\n"),
        ("A.[^1]\n\n[^1]: @\n", "A.[^1]\n\n[^1]: \n"),
        ("A. @\nB.\n@\nC.\n@\n", "A.\nB.\nC.\n"),
        ("A.\\\n@\n", "A.\n"),
        ("@\\\nB.\n", "B.\n"),
        ("@<!-- keep -->\n", "<!-- keep -->\n"),
        ("A <!-- @ B. --> c.", "A <!-- B. --> c."),
        ("A\n\n<!-- @ -->\n\nB", "A\n\n\nB"),
        ("@ # B", "\\# B"),
        ("@ 1. B", "1\\. B"),
        ("# @ B\n", "# B\n"),
        ("A\n# @\nB\n", "A\n\nB\n"),
        ("@\n===\n\nB\n", "\nB\n"),
        ("A\n===\n@\n", "A\n===\n"),
        ("> @ B.\n", "> B.\n"),
        ("> A.\n> @\n> B.\n", "> A.\n> B.\n"),
        ("- A\n- @\n  B.\n", "- A\n- B.\n"),
        ("- A\n- [ ] @\n\n- B\n", "- A\n\n- B\n"),
        ("- A\n  - @\n- B\n", "- A\n- B\n"),
        ("1. @\n\n   B\n", "1. B\n"),
        ("- @\n    - A\n    - B\n", "-   - A\n    - B\n"),
        ("| a | b |\n|-|-|\n| c | @ |\n| d | @ E |\n", "| a | b |\n|-|-|\n| c |  |\n| d | E |\n"),
        ("| @ |\n|-|\n| @ |\n| a |\n", "|  |\n|-|\n| a |\n"),
        ("```\n@\n  B\n```\n", "```\n  B\n```\n"),
        ("> ```\n> A.\n> @\n> ```\n", "> ```\n> A.\n> ```\n"),
        ("A\n\n```text\n@\n```\n", "A\n\n"),
        ("<div>\n<p>A</p>\n<p>@</p>\n</div>\n", "<div>\n<p>A</p>\n</div>\n"),
        (
            "<table><tr><td>@</td><td>A</td></tr></table>",
            "<table><tr><td></td><td>A</td></tr></table>",
        ),
        ("<details><summary>@</summary>\n\nA\n\n</details>", "<details>\n\nA\n\n</details>"),
        ('[A](a.md "@") b.', '[A](a.md "") b.'),
        ('---\na: "@ B."\nb:\n  - @\n---\nC\n', '---\na: "B."\nb:\n---\nC\n'),
    ],
)
@pytest.mark.parametrize("sentence", [R, R.replace("tariff", "&#116;ariff")])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_removal_keeps_the_syntax_around_it(before, after, sentence, newline):
    if "`" in before or 'a.md "' in before:
        sentence = R
    text = before.replace("@", sentence).replace("\n", newline)
    assert removed(text) == after.replace("\n", newline)


_WRAPS = ["{}", "**{}**", "[{}](w.md)", "<u>{}</u>"]
_FRAMES = [
    "{}",
    "- {}",
    "1. {}\n2. Item.",
    "> {}",
    "> - {}",
    "## {}",
    "| h | i |\n|-|-|\n| j | {} |",
]
_SENTENCES = st.lists(
    st.sampled_from(["Kept one.", "Kept *two*.", R, FORMS[15], FORMS[19]]), min_size=1, max_size=3
)
_GROUPS = st.lists(st.tuples(st.sampled_from(_WRAPS), _SENTENCES), min_size=1, max_size=3)


def _page(blocks, is_kept):
    parts = []
    for frame, groups in blocks:
        kept = [(wrap, " ".join(filter(is_kept, sentences))) for wrap, sentences in groups]
        content = " ".join(wrap.format(text) for wrap, text in kept if text)
        if content or "\n" in frame:
            parts.append(frame.format(content).removeprefix("1. \n"))
    return "\n\n***\n\n".join(["Top.", *parts]) + "\n"


@given(st.lists(st.tuples(st.sampled_from(_FRAMES), _GROUPS), min_size=1, max_size=3))
def test_a_removal_renders_as_if_the_sentence_was_never_written(blocks):
    def rendered(text):
        return re.sub(r"<hr />\n", "", pyromark.html(text, options=OPTIONS))

    expected = _page(blocks, lambda sentence: "euros" not in sentence)
    assert rendered(removed(_page(blocks, bool))) == rendered(expected)


_NOISE = [
    *"ab1 .\n\r*_`[]()<>!|#-\\&;\"'\u200b",
    "<!--",
    "-->",
    "<b>",
    "</b>",
    "](x)",
    "[^1]",
    "\n\n",
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*_NOISE, f" {R} ", f" {FORMS[0]} "]), max_size=25).map("".join))
def test_in_any_text_nothing_matches_afterwards_and_lines_keep_their_numbers(text):
    assert finder().spans(removed(text)) == []
    assert hidden(text).count("\n") == text.count("\n")
    for reading in visible_text.readings(text):
        for offset, character in enumerate(reading.text):
            start, _ = reading.to_source((offset, offset + 1))
            assert not character.isalpha() or text[start] in (character, "&")


def test_fingerprints_are_those_of_the_first_release():
    """It computed these, and knows a text only as it is written."""
    linked, plain = ["45-422-78d1ceabc5b7fe12143e", "37-422-ee1f829515204102ca13"]
    assert sentence_hashes.of_text(R) == [plain]
    assert set(sentence_hashes.of_text(FORMS[0])) == {linked, plain}
    assert Finder.of_groups([[linked]]).spans(FORMS[0]) == [(0, len(FORMS[0]))]
