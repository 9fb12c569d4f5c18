"""The main content of a web page."""

import re
from typing import Any

from truelore.refresh.converters import html_main_content

_LANGUAGE = re.compile(r"(?:language|lang|highlight)-([\w+#-]+)")
_MAX_SPAN = 20


def convert(data: bytes, media: str) -> str:
    page = html_main_content.tree(data, media)
    title = " ".join(page.findtext("head/title", "").split())
    text = to_markdown(html_main_content.main_content(page))
    if not text:
        raise ValueError("it holds no text; a page that scripts fill in cannot be read")
    has_title = text.startswith("# ") or "\n# " in text
    return text if has_title or not title else f"# {title}\n\n{text}"


def to_markdown(content: Any) -> str:
    from bs4 import BeautifulSoup
    from lxml import html
    from markdownify import MarkdownConverter

    class Converter(MarkdownConverter):
        def escape(self, text: str, parent_tags: object) -> str:
            # Escapes inside words would hide names from search, and credentials from screening.
            return re.sub(r"(?m)^(?=#{1,6} |```|~~~)|(?=<[A-Za-z/!])", r"\\", text)

    _simplify(content)
    converter = Converter(
        heading_style="atx",
        bullets="-",
        table_infer_header=True,
        code_language_callback=lambda block: block.get("data-language", ""),
    )
    source = html.tostring(content, encoding="unicode", with_tail=False)
    text = str(converter.convert_soup(BeautifulSoup(source, "lxml")))
    text = re.sub(r"\n{3,}", "\n\n", text.replace("\xa0", " ").replace("\u200b", "")).strip()
    return text and f"{text}\n"


def _simplify(content: Any) -> None:
    from lxml.etree import strip_tags

    strip_tags(content, "span", "font")  # Most of a page's elements, and they mean nothing here.
    for part in content.iter("dl", "dt", "dd"):
        part.tag = "div"  # Markdown has no such list, and would take its indents for code.
    for image in list(content.iterdescendants("img")):
        image.tail = " ".join(image.get("alt", "").split()) + (image.tail or "")
        image.drop_tree()
    for button in content.xpath(".//button[not(ancestor::h2 | ancestor::h3 | ancestor::p)]"):
        button.drop_tree()
    for link in list(content.iterdescendants("a")):
        target = link.get("href", "").strip()
        link.attrib.pop("title", None)
        if target.startswith("#") and not any(map(str.isalnum, link.text_content())):
            link.drop_tree()  # The mark beside a heading.
        elif not target or target.lower().startswith(("#", "javascript:", "data:")):
            link.drop_tag()
    for block in content.iter("pre"):
        classes = block.xpath("@class | code/@class | ../@class | ../../@class")
        language = _LANGUAGE.search(" ".join(classes))
        block.set("data-language", language[1] if language else "")
    for table in content.xpath(".//table[.//table or .//h1 or .//h2 or .//pre]"):
        # It lays out the page, and a Markdown table would flatten all in it to one line.
        for part in (table, *table.xpath("tr | tr/* | */tr | */tr/* | thead | tbody")):
            part.tag = "div"
    for cell in content.xpath(".//*[@colspan]"):
        span = cell.get("colspan")
        cell.set(
            "colspan", str(min(int(span), _MAX_SPAN) if re.fullmatch("[0-9]{1,4}", span) else 1)
        )
    for cell in content.xpath(
        ".//td//text()[contains(., '|')]/.. | .//th//text()[contains(., '|')]/.."
    ):
        cell.text = cell.text and cell.text.replace("|", "\\|")
        for child in cell:
            child.tail = child.tail and child.tail.replace("|", "\\|")
