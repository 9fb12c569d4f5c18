"""Whatever the input, readers of code and of documents end, and their offsets are exact."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelore.documents.document import Document
from truelore.verify.claims import extract
from truelore.verify.languages import registry
from truelore.verify.syntax import dialects, grammars, literals, tokens
from truelore.verify.syntax.uses import SampleReader

PIECES = [
    *"()[]{}<>.,:;=|&*?!@#$\\\"'`\n\t -é",
    *"a_b Cart new class def fn func struct impl import from use as const type 30 1e9 ms".split(),
    *"default defaults to --dry-run => -> :: := ... true None // \n\n \n```\n".split(" "),
]
code = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
spaced = st.lists(st.sampled_from(PIECES), max_size=60).map(" ".join)
GRAMMARS = {suffix: each.grammar for suffix, each in registry.file_types().items() if each.grammar}


def leaves(items):
    for token in items:
        yield from leaves(token.items) if token.kind in "([{" else [token]


@given(code | spaced)
def test_tokens_are_in_order_and_are_the_text_at_their_offsets(text):
    found = [each for each in leaves(tokens.scan(text)) if each.start < each.end]
    assert [text[each.start : each.end] for each in found] == [each.text for each in found]
    assert found == sorted(found, key=lambda each: each.start)


@given(code | spaced, st.sampled_from([*dialects.BY_NAME.values(), dialects.UNKNOWN]))
def test_each_use_is_the_text_at_its_offset(text, dialect):
    for use in next(SampleReader(dialect).read([text])):
        assert text.startswith(use.text, use.at)


@given(code | spaced, st.sampled_from(sorted(GRAMMARS)))
def test_each_declaration_follows_its_parent_and_lies_in_the_file(text, suffix):
    for index, each in enumerate(grammars.parse(GRAMMARS[suffix], text.encode())):
        assert each.parent < index
        assert 0 <= each.start <= each.end <= len(text.encode())


@given(
    code | spaced,
    st.sampled_from(["", "python", "yaml", "sh", "go"]),
    st.sampled_from(["\n", "\r\n"]),
)
def test_each_claim_is_the_text_at_its_offset(text, fence, newline):
    source = f"{text}\n\n| Key | Default |\n|---|---|\n| {text} |\n\n```{fence}\n{text}\n```\n"
    document = Document.from_text("a.md", source.replace("\n", newline))
    for claim in extract.claims_of(document):
        if claim.kind in ("sample", "value", "option", "flag"):
            assert document.text[claim.start :].split() and document.text.startswith(
                claim.text.split()[0], claim.start
            )


@given(code | spaced)
def test_a_literal_agrees_with_itself(text):
    for value in filter(None, (literals.of_text(text), literals.of_code(tokens.scan(text)))):
        assert literals.agree(value, value)


@pytest.mark.parametrize(
    ("stated", "written", "agree"),
    [
        ("30 seconds", "30_000", True),
        ("5m", "Duration::from_secs(300)", True),
        ("1 hour", "60 * time.Minute", True),
        ("2 days", "timedelta(days=2)", True),
        ("10 MB", "10 << 20", True),
        ("1,000", "1000u32", True),
        ("null", "None", True),
        ("fast", '"fast".to_string()', True),
        ("30", "30_000", False),
        ("30 seconds", "Duration::from_millis(30)", False),
        ("10 MB", "timedelta(seconds=10)", False),
    ],
)
def test_values_are_compared_across_spellings_and_units(stated, written, agree):
    assert literals.agree(literals.of_text(stated), literals.of_code(tokens.scan(written))) == agree


@pytest.mark.parametrize("opening", ["f(", "[", "a.b({c: ", "class A:\n "])
def test_code_and_samples_of_any_depth_give_a_result(repo, opening):
    deep = "import shop\nshop.f(" + (opening + "\n") * 3000
    text = f"```python\n{deep}\n```\n\n`page_size` defaults to 5. Call `shop.add_tax()`.\n"
    repo.commit({"README.md": text, "shop/__init__.py": "def add_tax(): ...\n"})
    repo.commit({"shop/__init__.py": "page_size = " + "(" * 3000 + "1" + ")" * 3000})
    assert repo.broken() == ["shop.add_tax"]
