"""The syntax by which site generators bring another file into a Markdown page, or look one up."""

import re
from collections.abc import Iterator

from truelore.documents.outline import Link

_NAME = r"(?P<part>[A-Za-z][\w-]*+)"
_SCISSORS = r"-+8<-+"
# Each form has a sign that its text must contain, since compiling a pattern takes time.
_SYNTAX = (
    (
        "snippet",
        "8<-",
        rf"""(?m)^[ \t>]*+(?P<all>{_SCISSORS} ++["'](?P<path>[^"':;\n]++)"""
        rf"""(?::{_NAME}|[-:,\d]*+)["'])""",
    ),
    (
        "markdown-include",
        "{!",
        r"(?<!\\)\{![>+-]? *+(?P<path>[^\s!{}]++)[^!{}\n]{0,80}+![^{}\n]{0,80}+\}",
    ),
    (
        "include-markdown",
        "{%",
        r"""\{%-?\s*+include(?:-markdown)?\s++["'](?P<path>[^"'\n]++)["']"""
        r"""(?:\s++start=["'](?P<text>[^"'\\\n]++)["'])?""",
    ),
    (
        "mdbook",
        "{{",
        r"(?<!\\)\{\{ *+#(?:include|rustdoc_include|playground) ++(?P<path>[^\s:{}]++)"
        rf"(?::{_NAME})?[^{{}}\n]{{0,80}}+\}}\}}",
    ),
    (
        "vitepress",
        "<<< ",
        rf"(?m)^[ \t]*+(?P<all><<< ++(?P<path>[^\s#{{\[]*\.\w++)(?:#{_NAME})?)(?![^\s{{\[])",
    ),
    ("vitepress", "@include:", r"<!-- *+@include: *+(?P<path>[^\s#{>]+?)(?=[\s#{]|-->)"),
    (
        "import",
        "import ",
        r"""(?m)^import [^\n"']{1,200}?\bfrom ["'](?P<path>(?:\.|@site/)[^"'\n]*\.mdx?)["']""",
    ),
    (
        "hugo",
        "ref ",
        r"""\{\{[<%] *+(?:rel)?ref ++(?:path=)?["`]?(?P<path>[^\s"`<>%=]++)["`]? *+[>%]\}\}""",
    ),
)
_SNIPPET_FENCE = rf"(?m)^[ \t]*+{_SCISSORS}[ \t\r]*+$"
_SNIPPET_LINE = rf"(?m)^[ \t]*+(?P<all>(?P<path>[^\s:;]++)(?::{_NAME}|[-:,\d]*+))[ \t\r]*+$"


def find(text: str, start: int = 0) -> Iterator[Link]:
    """Yield a link to each file, followed by one to the part of it that is named, if any."""
    for form, sign, pattern in _SYNTAX:
        if sign in text:
            for found in re.compile(pattern).finditer(text, start):
                yield from _links(form, found)
    if "8<-" in text:
        fences = list(re.compile(_SNIPPET_FENCE).finditer(text, start))
        for opening, closing in zip(fences[::2], fences[1::2], strict=False):
            for found in re.compile(_SNIPPET_LINE).finditer(text, opening.end(), closing.start()):
                yield from _links("snippet", found)


def works_in_code(link: Link) -> bool:
    """These are replaced before the Markdown is parsed, so a code block does not hide them."""
    return link.form in ("snippet", "markdown-include", "include-markdown", "mdbook")


def _links(form: str, found: re.Match[str]) -> Iterator[Link]:
    groups = found.groupdict()
    used = found.span("all" if "all" in groups else 0)
    yield Link("link", found["path"], *found.span("path"), *used, form)
    for group, part in (("part", "region"), ("text", "text")):
        if name := groups.get(group):
            yield Link("link", f"{found['path']}#{name}", *found.span(group), *used, form, part)
