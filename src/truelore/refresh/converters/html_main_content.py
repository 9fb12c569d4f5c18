"""A web page as a tree, and the part of it that is the document."""

import re
from typing import Any

from truelore.refresh.converters.charsets import text_of

MAX_BYTES = 10 * 1024 * 1024

_NEVER_TEXT = (
    "script style noscript template svg canvas iframe object embed audio video select textarea"
    " dialog nav"
).split()
_AROUND_ROLES = {"navigation", "banner", "contentinfo", "search", "dialog", "menu", "menubar"}
_AROUND_NAMES = re.compile(
    r"(?:(?:site|page|main|top|global|left|right|docs?|md)[-_]?)?"
    r"(?:nav|navbar|navigation|navheader|navfooter|menu|sidebar|breadcrumbs?|footer|toc|pagination)"
    r"|cookie[-_]?(?:banner|consent|notice|bar)|skip[-_]?(?:link|nav|to[-_]content)|sphinxsidebar"
    r"|headerlink|hash-link|anchor-link|sr-only|visually-hidden|mw-editsection|linenos?"
)
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden")
_MAIN = (
    "//main | //*[@role='main']",
    "//article[not(ancestor::article)]",
    "//*[@id='main-content' or @id='content' or @id='main']",
)


def tree(data: bytes, media: str) -> Any:
    from lxml import etree, html

    if len(data) > MAX_BYTES:
        raise ValueError(f"it is more than {MAX_BYTES >> 20} MB of HTML; split or exclude it")
    declared = re.findall(r"(?i)<(?:meta|\?xml)[^<>]*", data[:4096].decode("latin-1"))
    text = text_of(data, media, *declared)
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    # The tree refuses control characters, and what follows an early end tag would be lost.
    source = re.sub(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|(?i:</(?:body|html)\s*>)", " ", text)
    try:
        page = html.document_fromstring(source.encode(), parser, ensure_head_body=True)
    except etree.LxmlError:
        raise ValueError("it holds no text") from None
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise ValueError("it nests too deeply to be read whole; exclude it")
    return page


def main_content(page: Any) -> Any:
    """Prune what surrounds the document, and return the element that holds it."""
    body = page.find("body")
    for element in list(body.iter(*_NEVER_TEXT)):
        element.drop_tree()
    whole = _length(body)
    for element in body.xpath(
        ".//*[@class or @id or @role or @hidden or @style or @aria-hidden]"
        " | .//header | .//footer | .//aside"
    ):
        if _is_hidden(element) or (_is_around(element) and not _holds_most(element, whole)):
            element.drop_tree()
    whole = _length(body)
    for path in _MAIN:
        found = page.xpath(path)
        # A declared main part is believed. A guessed one must hold most of the text.
        if len(found) == 1 and _length(found[0]) > (0 if path == _MAIN[0] else whole / 2):
            return found[0]
    return body


def _length(element: Any) -> int:
    return len("".join(element.text_content().split()))


def _holds_most(element: Any, whole: int) -> bool:
    """A wrapper is often named after the sidebar that it also holds."""
    if element.xpath(".//main | .//article | .//*[@role='main']"):
        return True
    if element.tag != "div" and element.tag != "section":
        return False
    return _length(element) - sum(map(_length, element.iter("a"))) > whole / 2


def _is_hidden(element: Any) -> bool:
    if element.get("role") == "tabpanel" or element.get("hidden") == "until-found":
        return False  # A click shows it.
    return element.get("hidden") is not None or bool(_HIDDEN.search(element.get("style", "")))


def _is_around(element: Any) -> bool:
    if element.get("role") in _AROUND_ROLES:
        return True
    if element.tag in ("header", "footer", "aside"):
        if element.xpath("ancestor::main | ancestor::article | ancestor::*[@role='main']"):
            return False
        return element.tag != "header" or not element.xpath(".//h1[not(.//a)]")
    names = element.get("class", "").lower().split()
    # A section's id is made from its heading, which may well be "Navigation".
    is_titled = element.tag in ("section", "h1", "h2", "h3", "h4", "h5", "h6") or "section" in names
    if element.tag in ("div", "ul", "table", "td") and not is_titled:
        names.append(element.get("id", "").lower())
    return not is_titled and any(map(_AROUND_NAMES.fullmatch, names))
