import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from truelore.core.errors import DocumentError
from truelore.documents import edits, frontmatter
from truelore.documents.document import Document

INVALID = "---\nowner: ops\ntitle: Deploys: the short way\n---\nBody.\n"


def test_values_mean_what_their_authors_meant():
    text = "---\non: [push]\ncountry: no\nat: 12:30\nday: 2026-01-02\nhard: true\nn: 3\n---\n"
    assert frontmatter.parse(text).fields == {
        "on": ["push"],
        "country": "no",
        "at": "12:30",
        "day": "2026-01-02",
        "hard": True,
        "n": 3,
    }


def test_invalid_yaml_is_an_error_with_a_line_and_the_body_is_kept():
    doc = Document("a.md", INVALID.encode())
    assert (doc.front_matter.error_line, doc.front_matter.fields) == (3, {})
    assert [block.text for block in doc.outline.blocks] == ["Body."]


@pytest.mark.parametrize("text", ["---\nJust prose.\n---\n", "---\n# Title\n---\n", "---\na: 1\n"])
def test_text_between_rules_is_not_front_matter(text):
    block = frontmatter.parse(text)
    assert (block.body_start, block.error) == (0, None)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("a: " + "[" * 40 + "]" * 40, "nests deeper"),
        ("a: &a [1]\nb: [" + "*a, " * 30 + "]", "aliases"),
        ("a: " + "x" * 70_000, "longer than"),
        ("a: !!python/name:os.getcwd ''", "constructor"),
    ],
    ids=["nesting", "aliases", "length", "code"],
)
def test_front_matter_past_a_limit_is_refused(source, cause):
    assert cause in frontmatter.parse(f"---\n{source}\n---\n").error


def test_setting_a_field_keeps_comments_order_and_line_ends():
    before = b"\xef\xbb\xbf---\r\n# why\r\ntags:\r\n  - a\r\n# next\r\non:   'x'\r\n---\r\nBody"
    after = edits.set_field(Document("a.md", before), "tags", ["b"])
    assert after.data == before.replace(b"  - a", b"- b")


def test_invalid_front_matter_never_gets_a_second_block():
    with pytest.raises(DocumentError, match="invalid YAML"):
        edits.set_field(Document("a.md", INVALID.encode()), "status", "draft")


def test_awkward_strings_come_back_from_any_yaml_reader():
    symptoms = ["`make ship` hangs", "error: no lock", "*.tmp left over", "see #12", "no"]
    doc = edits.set_field(Document("a.md", b"Body.\n"), "symptoms", symptoms)
    assert yaml.safe_load(doc.text.split("---\n")[1]) == {"symptoms": symptoms}


keys = st.sampled_from(["on", "title", "tags", "status", "日付"])
texts = st.text("ab 1:#-*`'\"[{é配\n.", max_size=12)
values = st.one_of(texts, st.booleans(), st.integers(-99, 99), st.lists(texts, max_size=3))


@given(st.lists(st.tuples(keys, values), min_size=1, max_size=6), st.sampled_from(["\n", "\r\n"]))
def test_fields_read_back_and_the_body_is_untouched(changes, newline):
    body = f"# Title{newline}{newline}Body.  {newline}"
    doc = Document("a.md", body.encode())
    for key, value in changes:
        doc = edits.set_field(doc, key, value)
        assert edits.set_field(doc, key, value).data == doc.data
    assert doc.front_matter.fields == dict(changes)
    assert doc.text[doc.front_matter.body_start :] == body


@given(st.text("ab:-#&*![]{}|>'\"%@? \n\t1<", max_size=40))
def test_any_yaml_gives_fields_or_an_error_within_the_block(source):
    text = f"---\nkey: {source}\n---\nBody.\n"
    block = frontmatter.parse(text)
    assert bool(block.fields) != bool(block.error)
    assert 1 <= block.error_line <= text.count("\n")
