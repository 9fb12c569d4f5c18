import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelore.documents.document import Document
from truelore.search import chunking
from truelore.verify.claims import parsed_document

BODY = "## Inner\n\nSee [a](a.md).\n\n```py\nfire()\n```\n"
INDENTED = "".join(f"    {line}" for line in BODY.splitlines(keepends=True))
PIECES = [
    *("\n", "\n", "\n\n", "\r\n", "    ", "- ", "> ", "# ", "word", "é", "`", "```", "````", ":::"),
    *("!!! note", "???+ tip", '=== "x"', "{note}", "{eval-rst}", "{toctree}", "{code-block} py"),
    *("{/*", "*/}", "{func}`a.b`", "[a][b.c]", "[a](`B.c/1`)", '--8<-- "a.md"', " a.b", ":k: v"),
    *("---", "Title\n=====", "{{#include a.rs:x}}", "<Tab>"),
]


def outline(text, path="a.md"):
    return Document(path, text.encode()).outline


@pytest.mark.parametrize(
    "text",
    [
        f'!!! note "Title"\n\n{INDENTED}',
        f"Before\n???+ tip\n{INDENTED}",
        f'=== "One"\n\n    Text\n\n=== "Two"\n\n{INDENTED}',
        f":::tip Title\n{BODY}:::\n",
        f"::: details\n\n{INDENTED}\n:::\n",
        f"````{{note}}\n:class: wide\n\n{BODY}````\n",
        f"::::{{tab-set}}\n:::{{tab-item}} One\n{BODY}:::\n::::\n",
        "!!! note\n\n" + "".join(f"    {x}\n" for x in f'=== "A"\n\n{INDENTED}'.splitlines()),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_containers_body_is_markdown(text, newline):
    text = (text + "\nAfter.\n").replace("\n", newline)
    found = outline(text)
    assert [heading.text for heading in found.headings] == ["Inner"]
    assert [text[link.start : link.end] for link in found.links] == ["a.md"]
    assert [(b.language, b.text) for b in found.blocks if b.kind == "code"] == [("py", "fire()\n")]
    assert {(b.kind, b.depth) for b in found.blocks if b.kind not in ("code", "heading")} == {
        ("paragraph", 0)
    }


@pytest.mark.parametrize("shown", ["```\n{}\n```\n", "Text\n\n    {}\n"])
@pytest.mark.parametrize("syntax", ["!!! note", ":::tip", "{/* aside */}"])
def test_syntax_that_is_shown_as_code_stays_as_it_is(shown, syntax):
    found = outline(shown.format(syntax))
    assert (found.blocks[-1].text, found.comments) == (syntax + "\n", [])


@pytest.mark.parametrize(
    ("info", "language"),
    [
        ("{code-block} python\n:caption: x\n", "python"),
        (" { .py }", "py"),
        ("{ #id .C++ .wide }", "c++"),
        ("py title=x", "py"),
        ("rust,no_run", "rust"),
        ("js{1,3}", "js"),
        ("ts:line-numbers", "ts"),
        ("{r, echo=FALSE}", "r"),
        ('title="a.py"', ""),
    ],
)
def test_a_fence_names_its_language(info, language):
    (block,) = outline(f"```{info}\nx\n```\n").blocks
    assert (block.language, block.text) == (language, "x\n")


def test_an_mdx_comment_hides_what_is_in_it():
    found = outline("{/* one\n\n[a](a.md) */}\n\nText {/* two */} [b](b.md)\n", "a.mdx")
    assert [said for _, said in found.comments] == ["one\n\n[a](a.md)", "two"]
    assert [link.target for link in found.links] == ["b.md"]


def test_cross_references_bound_their_targets():
    text = (
        "::: kiln.Oven\n    options: {}\n\n[text][kiln.fire] [`kiln.cool`][] [defined][a.b]\n"
        "[run](`c:Kiln.run/2`) `x[0][a.c]`\n\n```{currentmodule} kiln\n```\n\n{py:func}`~glaze`\n\n"
        "```{eval-rst}\n.. autoclass:: Shelf\n```\n\n[a.b]: a.md\n"
    )
    spans = [span for span in outline(text).code_spans if span.role]
    assert [(text[s.start : s.end], s.role, s.scope) for s in spans] == [
        ("kiln.Oven", "obj", ""),
        ("kiln.fire", "obj", ""),
        ("kiln.cool", "obj", ""),
        ("Kiln.run/2", "obj", ""),
        ("glaze", "func", "kiln"),
        ("Shelf", "class", "kiln"),
    ]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join), st.sampled_from(["md", "mdx"]))
def test_any_mixture_has_an_outline_within_it(text, suffix):
    document = Document(f"a.{suffix}", text.encode())
    for part in (*document.outline.blocks, *document.outline.links):
        assert 0 <= part.start <= part.end <= len(text)
    for block in document.outline.blocks:
        if block.kind == "code":
            assert all(line.strip() in text for line in block.text.splitlines())
    chunking.split(document, parsed_document.of_document(document).claims)
