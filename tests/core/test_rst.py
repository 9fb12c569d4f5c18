import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelore.documents.document import Document
from truelore.search import chunking
from truelore.verify.claims import parsed_document

PIECES = [
    *("\n", "\n", "\n\n", "\r\n", " ", "   ", "\t", "word", "配置", "=====", "== ==", "---", "::"),
    *("* ", "- ", "1. ", ":key: ", ".. ", "..", ".. note:: ", ".. code-block:: sh", ".. _a: ", "|"),
    *("+--+--+", "+==+", "| a | b |", ".. list-table::", ".. csv-table::", '"', ",", ">>> ", "`"),
    *("``a.py``", ":func:`~a.b`", ":ref:`t <x>`", "`t <a.md>`_", ".. toctree::", "\\", "*", "_"),
    *(".. include:: a.rst", ":start-after: x", ".. autoclass:: A", "-v  ", "\x0c", "<", ">"),
]


def rst(text):
    return Document("a.rst", text.encode())


def blocks(text):
    return [(block.kind, block.text) for block in rst(text).outline.blocks]


def test_a_headings_level_is_the_order_in_which_its_adornment_appears():
    text = "=====\nKiln\n=====\n\nUse\n~~~\n\n----\n\nThe ``fire``\n=====\n\nEnd\n~~~\n"
    headings = [heading[:2] for heading in rst(text).outline.headings]
    assert headings == [(1, "Kiln"), (2, "Use"), (3, "The fire"), (2, "End")]


@pytest.mark.parametrize(
    ("text", "language", "code"),
    [
        (".. code-block:: TOML\n   :caption: x\n\n   [a]\n     b = 1\n", "toml", "[a]\n  b = 1\n"),
        ("Run::\n\n\t$ make\n\nAfter.\n", "console", "$ make\n"),
        ("::\n\n  import kiln\n\n  kiln.fire()\n", "python", "import kiln\n\nkiln.fire()\n"),
        (".. highlight:: ini\n\n- Set::\n\n    a = 1\n", "ini", "a = 1\n"),
        (">>> 1 + 1\n2\n", "pycon", ">>> 1 + 1\n2\n"),
        (".. tab:: One\n\n   .. code:: sh\n\n      ls\n", "sh", "ls\n"),
        (".. note:: Try::\n\n     $ ls\n\n   Then.\n", "console", "$ ls\n"),
    ],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_code_has_its_language(text, language, code, newline):
    found = rst(text.replace("\n", newline)).outline.blocks
    assert [(b.language, b.text) for b in found if b.kind == "code"] == [(language, code)]


@pytest.mark.parametrize(
    "table",
    [
        "+-------+------+\n| Key   | Use  |\n+=======+======+\n| ``a`` | 配置 |\n|       | two  |\n"
        "+-------+------+\n",
        "=====  ===\nKey    Use\n=====  ===\n``a``  配置\n       two\n=====  ===\n",
        ".. list-table::\n  :header-rows: 1\n\n"
        "  * - Key\n    - Use\n  * - ``a``\n    - 配置\n      two\n",
        '.. csv-table::\n  :header: Key, Use\n\n  ``a``, "配置 two"\n',
    ],
)
def test_each_sort_of_table_gives_rows(table):
    assert blocks(table)[-2:] == [("header", "Key | Use"), ("row", "a | 配置 two")]
    assert [table[span.start : span.end] for span in rst(table).outline.code_spans] == ["a"]


def test_an_unknown_directive_stays_visible():
    text = ".. conf:: main\n   :keys: heat,\n     cone\n   :default: ``6``\n\n   How *hot*.\n"
    assert blocks(text) == [
        ("paragraph", "main"),
        ("item", "keys: heat,\ncone"),
        ("item", "default: 6"),
        ("paragraph", "How hot."),
    ]


def test_cross_references_bound_their_targets():
    text = (
        ":py:meth:`~a.B.c()`\n\n.. currentmodule:: kiln\n\n:class:`the oven <.Oven>` :exc:`!Hot` "
        ":option:`kiln --cone` :issue:`4` :external:func:`len` ``plain``\n\n"
        ".. autofunction:: fire(cone)\n"
    )
    spans = rst(text).outline.code_spans
    assert [(text[s.start : s.end], s.role, s.scope) for s in spans] == [
        ("a.B.c", "meth", ""),
        ("Oven", "class", "kiln"),
        ("Hot", "exc", "kiln"),
        ("--cone", "option", "kiln"),
        ("plain", "", ""),
        ("fire", "func", "kiln"),
    ]


def test_a_comment_silences_the_next_line_and_makes_no_claim():
    text = ".. truelore: ignore\n\nSee ``src/a.py``.\n\n.. Was ``src/b.py``.\n\nSee ``src/c.py``.\n"
    assert [claim.text for claim in parsed_document.of_document(rst(text)).claims] == ["src/c.py"]


def test_deep_nesting_is_read_as_text():
    assert blocks("- " * 5000 + "deep")[0][1].endswith("- deep")


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_has_an_outline_within_it(text):
    document = rst(text)
    outline, reached = document.outline, 0
    for block in outline.blocks:
        assert reached <= block.start < block.end <= len(document.text)
        reached = block.end
        if block.kind == "code":
            assert all(line in text[block.start : block.end] for line in block.text.split("\n"))
    for span in outline.code_spans:
        assert "\n" in text[span.start : span.end] or text[span.start : span.end] == span.text
    chunking.split(document, parsed_document.of_document(document).claims)


def test_a_version_note_introduces_its_text():
    (claim,) = parsed_document.of_document(rst(".. versionadded:: 0.4\n   ``KILN_HEAT``\n")).claims
    assert claim.lead == "Added in version 0.4:"
