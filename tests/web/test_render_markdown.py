"""Markdown as the page renders it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from review_pages import parsed, texts

from truelore.web.ui import render_markdown
from truelore.web.ui.html import Html, tag
from truelore.web.ui.render_markdown import Highlight

_ELEMENTS = set(
    """a blockquote br code div em h2 h3 h4 h5 h6 hr li ol p pre s span strong sup table td th tr
    ul""".split()
)
_ATTRIBUTES = set("aria-label class data-line href rel role start tabindex target title".split())
_PIECES = [
    *"<>\"'&[]()!`*~|#-:\\\n\t é鳥",
    *("<script>", "<a href=x>", "<!--", "](", "javascript:", "https://a.invalid", "&#x6a;", "&lt;"),
    *("\n\n", "```", "[^1]", "[[", "]]", "|-|\n", "1. ", "[x]: ", " onclick="),
]


@given(st.lists(st.sampled_from(_PIECES), max_size=40).map("".join))
def test_no_text_becomes_active_markup(text):
    for element in parsed(render_markdown.render(text)).find_all():
        assert element.name in _ELEMENTS and element.attrs.keys() <= _ATTRIBUTES
        assert element.get("href", "mailto:").startswith(("https://", "mailto:"))


@given(st.text(st.characters(codec="utf-8", exclude_categories=["Cc"])))
def test_text_and_attributes_come_back_as_they_were(text):
    element = parsed(tag("pre", text, title=text)).pre
    assert (element.text, element["title"]) == (text, text)


@pytest.mark.parametrize(
    "text",
    [
        "鳥 a.py and é a.py end",
        "` a.py a.py ` end",
        "a.py &amp; \\* a.py end",
        "- item\n\n  ```sh\n  cat a.py\n  rm a.py\n  ```\n",
        "> a.py\n> a.py",
        '<img alt="a.py" src="a.py">',
    ],
)
def test_the_right_repeat_is_marked(text):
    mark = Highlight("a.py", text.rindex("a.py"), None, Html("<mark>"), Html("</mark>"))
    before, marked, after = render_markdown.render(text, highlights=[mark]).partition(
        "<mark>a.py</mark>"
    )
    assert (before.count("a.py"), bool(marked), after.count("a.py")) == (1, True, 0)


def test_a_link_is_marked_where_it_is_used():
    text = "---\na: é\n---\nSee [the guide][g].\n\n[g]: a.md\n"
    mark = Highlight("a.md", text.index("a.md"), text.index("["), Html("<mark>"), Html("</mark>"))
    html = parsed(
        render_markdown.render(text, text.index("See"), [mark], lambda target: f"#/{target}")
    )
    assert (texts(html, "mark a[href='#/a.md']"), html.p["data-line"]) == (["the guide"], "4")


def test_headings_skip_no_level_and_nesting_is_bounded():
    html = parsed(render_markdown.render("### a\n###### b\n# c\n#### d\n"))
    assert [each.name for each in html.find_all()] == ["h2", "h3", "h2", "h3"]
    deep = render_markdown.render(">" * 5000 + " word")
    assert "word" in deep and deep.count("<blockquote") == deep.count("</blockquote") < 200
