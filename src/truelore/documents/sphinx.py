"""What Sphinx's roles and directives refer to, whether reStructuredText or MyST spells them."""

import re
from collections.abc import Callable
from typing import NamedTuple

from truelore.documents.outline import CodeSpan, Link, Outline
from truelore.documents.rst.lines import Line

# The language of each directive that holds code, unless its argument names one.
CODE_DIRECTIVES = {
    **dict.fromkeys(("code-block", "code", "sourcecode", "code-cell", "parsed-literal"), ""),
    **dict.fromkeys(("testcode", "testsetup", "testcleanup", "jupyter-execute"), "python"),
    **dict.fromkeys(("doctest", "ipython"), "pycon"),
    "testoutput": "output",
    "math": "math",
    "mermaid": "mermaid",
    "graphviz": "dot",
    "productionlist": "ebnf",
}
_CODE_ROLES = {
    **{role: role for role in "func class meth attr mod data exc obj option envvar".split()},
    **dict.fromkeys(("const", "var", "macro"), "data"),
    **dict.fromkeys(("type", "struct", "enum"), "class"),
    "deco": "func",
    "member": "attr",
}
_LITERAL_ROLES = frozenset("code literal file samp command program makevar confval any".split())
_LINK_ROLES = {"doc": "doc", "ref": "ref", "numref": "ref", "download": "file"}
_AUTODOC = {
    "automodule": "mod",
    "autoclass": "class",
    "autoexception": "exc",
    "autofunction": "func",
    "autodecorator": "func",
    "automethod": "meth",
    "autoattribute": "attr",
    "autoproperty": "attr",
    "autodata": "data",
}
_FILE_DIRECTIVES = {
    "include": "include",
    "literalinclude": "file",
    "image": "file",
    "figure": "file",
}
_PART_OPTIONS = {
    "pyobject": "object",
    **dict.fromkeys(("start-after", "start-at", "end-before", "end-at"), "text"),
}
_OPTION = re.compile(r":([\w -]{1,60}):(?:\s+|$)")
_YAML_OPTION = re.compile(r"([\w-]{1,60}):(?:\s+|$)")
_NAME = re.compile(r"[~!.]*+((?:[^\W\d]\w*+(?:\.|::))*+[^\W\d]\w*+)(?:\(.*\))?", re.DOTALL)


class Directive(NamedTuple):
    name: str
    argument: Line
    options: dict[str, Line]
    body: list[Line]


def directive(name: str, argument: Line, rest: list[Line]) -> Directive:
    """Split the lines below a directive's first into its options and its body."""
    options, taken = {}, 0
    in_yaml = bool(rest) and rest[0].text == "---"
    for line in rest[in_yaml:]:
        if found := (_YAML_OPTION if in_yaml else _OPTION).match(line.text):
            options[found[1]] = line.after(found.end())
        elif in_yaml and line.text == "---":
            taken += 2
            break
        elif not in_yaml and not (options and line.text and line.indent > rest[0].indent):
            break
        taken += 1
    return Directive(name.lower().removeprefix("py:"), argument, options, rest[taken:])


def split_title(content: str) -> tuple[str, int, int]:
    """Read `title <target>` or `target`. Return the title, if any, and the target's bounds."""
    opening = content.rfind("<")
    if content.endswith(">") and opening >= 0 and content[opening - 1 : opening] != "\\":
        return content[:opening].strip(), opening + 1, len(content) - 1
    return "", 0, len(content)


class Reader:
    """Adds references to an outline. It must meet them in reading order."""

    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._module = ""
        self._highlight = ""

    def role(self, name: str, content: str, at: Callable[[int], int], used: tuple[int, int]) -> str:
        """Return the text that a reader sees. `at` places an offset of `content` in the source."""
        short = name.rpartition(":")[2]
        if not name or short in _LITERAL_ROLES:
            if content:
                self._span(content, 0, len(content), at, "")
            return content
        title, start, end = split_title(content)
        target = content[start:end]
        if name.startswith("external") or start == end:
            return title or target
        if short in _LINK_ROLES and not target.startswith("!"):
            bounds = at(start), at(end - 1) + 1
            link = Link("link", " ".join(target.split()), *bounds, *used, _LINK_ROLES[short])
            self.outline.links.append(link)
        elif short == "option":
            flag = target.split()[-1].lstrip("!") if target.strip() else ""
            if flag and target.endswith(flag):
                self._span(content, end - len(flag), end, at, short)
        elif short in _CODE_ROLES and (found := _NAME.fullmatch(content, start, end)):
            self._span(content, *found.span(1), at, _CODE_ROLES[short])
        return title or target.lstrip("~!")

    def _span(self, text: str, start: int, end: int, at: Callable[[int], int], role: str) -> None:
        name, scope = text[start:end].replace("\n", " "), self._module if role else ""
        self.outline.code_spans.append(
            CodeSpan(name, at(start), at(end - 1) + 1, False, role, scope)
        )

    def language_of(self, directive: Directive) -> str:
        named = CODE_DIRECTIVES[directive.name] or directive.argument.text.partition(" ")[0].lower()
        return named or self.default_language(directive.body)

    def default_language(self, lines: list[Line]) -> str:
        """Unless a document names one, Sphinx takes for Python what reads as Python."""
        first = next((line.text for line in lines if line.text), "")
        if first.startswith(">>>"):
            return "pycon"
        if self._highlight:
            return self._highlight
        if first.startswith("$ "):
            return "console"
        statement = re.compile(
            r"from [\w.]+ import |import [\w.]+$|(?:async )?def \w+\(|class \w.*:$"
        )
        return "python" if any(statement.match(line.text) for line in lines) else ""

    def directive(self, directive: Directive) -> bool:
        """Record what a directive refers to. Return False if its argument may be prose."""
        name, argument = directive.name, directive.argument
        if label := directive.options.get("name"):
            self.outline.html_ids.append(label.text)
        if name in ("module", "currentmodule"):
            self._module = "" if argument.text == "None" else argument.text
        elif name == "highlight":
            self._highlight = "" if argument.text == "default" else argument.text.lower()
        elif name == "automodule":
            self._module = ""
            self._documented(argument, "mod")
            self._module = argument.text
        elif name in _AUTODOC:
            self._documented(argument, _AUTODOC[name])
        elif name == "autosummary":
            for line in directive.body:
                self._documented(line, "obj")
        elif name == "toctree":
            for line in directive.body:
                _, start, end = split_title(line.text)
                if start < end and line.text[start:end] != "self":
                    self._link("link", line.text[start:end], line.at + start, line.at + end, "doc")
        elif name in _FILE_DIRECTIVES:
            self._file(directive)
        else:
            return False
        return True

    def _documented(self, line: Line, role: str) -> None:
        if found := _NAME.fullmatch(line.text.partition("(")[0]):
            self._span(line.text, *found.span(1), lambda offset: line.at + offset, role)

    def _file(self, directive: Directive) -> None:
        path, form = directive.argument, _FILE_DIRECTIVES[directive.name]
        if not path.text or path.text.startswith("<"):  # Docutils has files of its own.
            return
        kind = "link" if "include" in directive.name else "image"
        self._link(kind, path.text, path.at, path.end, form)
        for option, value in directive.options.items():
            text = value.text
            if text[:1] in ("'", '"') and text[-1] == text[0]:  # MyST reads the value as YAML.
                value = Line(value.at + 1, 0, text[1:-1])
            if option in _PART_OPTIONS and value.text and "\\" not in text:
                target = f"{path.text}#{value.text}"
                self._link(kind, target, value.at, value.end, form, _PART_OPTIONS[option])

    def _link(
        self, kind: str, target: str, start: int, end: int, form: str, part: str = ""
    ) -> None:
        self.outline.links.append(Link(kind, target, start, end, start, end, form, part))
