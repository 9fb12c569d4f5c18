"""Recognising a sentence by its fingerprint."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelore.documents.document import Document
from truelore.services.retract import plan
from truelore.text import sentence_hashes

SENTENCE = "The café tariff rises to 12.50 euros on the ninth of March."
TEXT = st.text("abc .\n\r#|-*1é語。", max_size=200)


def cleared(retracted, text):
    return sentence_hashes.blanked(
        text, sentence_hashes.Finder.of_groups([sentence_hashes.of_text(retracted)]).spans(text)
    )


@given(
    st.integers(8, 80), st.sampled_from(["\n", "\r\n", "\n> "]), st.sampled_from([str.upper, str])
)
def test_wrapping_and_case_do_not_matter(width, newline, case):
    copy = newline.join(textwrap.wrap(case(SENTENCE), width, break_long_words=False))
    assert cleared(SENTENCE, f"Before. {copy} After.").split() == ["Before.", "After."]


@pytest.mark.parametrize(
    ("retracted", "text"),
    [
        (SENTENCE, SENTENCE.replace("12.50", "1250")),
        (SENTENCE, SENTENCE.replace("ninth", "tenth")),
        (f"# Overview\n\n{SENTENCE}", "# Overview\n\nAn overview of other things."),
        ("PIN: 4711", "Dial pin 4711 2 for sales"),
    ],
)
def test_other_text_stays(retracted, text):
    assert cleared(retracted, text) == text


def test_short_and_unspaced_text_is_known():
    assert cleared("PIN: 4711", "Door\n- PIN: 4711\n- Bell") == "Door\n- \n- Bell"
    assert (
        cleared("部署前必须备份生产数据库。", "先测试。请注意部署前必须备份生产数据库。再上线。")
        == "先测试。再上线。"
    )


@given(TEXT, TEXT)
def test_lines_keep_their_numbers_and_a_cut_only_removes(retracted, other):
    text = f"{other}\n\n{retracted}"
    spans = sentence_hashes.Finder.of_groups([sentence_hashes.of_text(retracted)]).spans(text)
    assert sentence_hashes.blanked(text, spans).count("\n") == text.count("\n")
    left = iter(text)
    assert all(each in left for each in plan.without(Document("a.md", text.encode()), spans).text)
