"""One file's part of the code model, and how to find the files that declare a name.

A file is parsed only when a claim needs it, and its declarations are cached by content.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from truelore.core.patterns import lazy
from truelore.verify.code import usages
from truelore.verify.code.filetypes import basename, extension, source_type
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.languages.base import Grammar
from truelore.verify.syntax import dialects, grammars
from truelore.verify.syntax.declarations import TOP, Declaration
from truelore.verify.syntax.imports import Import

MAX_DECLARING_FILES = 24  # A name that more files declare identifies nothing.
# These match the text before a name on its line.
_KEYWORD_BEFORE = lazy(
    rb"(?:\b(?:class|struct|interface|enum|trait|type|typealias|record|object|protocol|module|using"
    rb"|union|def\w*|fn|fun|func|function\*?|macro_rules!|define|callback)(?: <[^=]*>| \([^()]*\))?"
    rb" +(?:[\w.:<>]+[.:])?|^(?:export |pub |declare )?(?:(?:const|let|var|val|static) )?"
    rb"|^\w[\w *&:<>,]*[ *]|^\} )$"
)
# What a file has if it adds the member NAME to a type that is declared elsewhere.
_EXTENSION = {
    "cs": rb"NAME(?:<[^(]{0,200}>)?\(\s*(?:\[[^\]]*\] ?)*this ",
    "go": rb"\) NAME[(\[]",
    "kt": rb"(?:fun|va[lr]) [^\n(=]*\.NAME\b",
    "rs": b"impl",
    "swift": b"extension ",
    **dict.fromkeys(("h", "cc", "cpp", "cxx", "hpp"), rb"::NAME\("),
}
_DECLARING_BEFORE = lazy(
    rb"(?!\s*(?:return|await|import|from|use|new|if|throw|let)\b|\s*(?://|#|\*))[^=\"']*"
)
_EXPORT = lazy(
    r"export\s+(?:(?:type |const )?\{[^{}]*|(?:(?:default|declare|async|abstract|const|let|var"
    r"|function\*?|class|type|interface|enum|namespace|\* as)\s+)*[\w$]+)"
)
_DYNAMIC_MODULE = ("\ndef __getattr__", "globals()", "sys.modules[", "\nexport =")


class SourceFile:
    def __init__(self, tree: Tree, path: str, grammar: Grammar) -> None:
        self.path = path
        self.dialect = dialects.BY_NAME[grammar.dialect]
        self._tree, self._grammar = tree, grammar

    @cached_property
    def declarations(self) -> list[Declaration]:
        path, grammar = self.path, self._grammar
        rows = self._tree.derive(
            f"declarations {extension(path)}",
            path,
            lambda data: list(map(tuple, grammars.parse(grammar, without_tests(path, data)))),
        )
        return list(map(Declaration._make, rows))

    @cached_property
    def text(self) -> str:
        """The file with one character for each byte, so that the declarations' offsets apply."""
        return without_tests(self.path, self._tree.read(self.path)).decode("latin-1")

    @cached_property
    def _children(self) -> dict[int, list["Symbol"]]:
        found: dict[int, list[Symbol]] = {}
        for index, each in enumerate(self.declarations):
            found.setdefault(each.parent, []).append(Symbol(self, index, each))
        return found

    @cached_property
    def _by_name(self) -> dict[str, list["Symbol"]]:
        found: dict[str, list[Symbol]] = {}
        for index, each in enumerate(self.declarations):
            found.setdefault(each.name, []).append(Symbol(self, index, each))
        return found

    def children(self, parent: int = TOP) -> list["Symbol"]:
        return self._children.get(parent, [])

    def named(self, name: str) -> list["Symbol"]:
        return self._by_name.get(name, [])

    @cached_property
    def _function_spans(self) -> list[tuple[int, int]]:
        return [(each.start, each.end) for each in self.declarations if each.kind == "function"]

    def is_in_function(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self._function_spans)

    @cached_property
    def imports(self) -> list[Import]:
        found = self.dialect.read_imports(self.text)
        return [each for each in found if not self._is_nested(each.at)]

    def _is_nested(self, offset: int) -> bool:
        """Most imports are not indented, and that answers without parsing the file."""
        is_indented = self.text[self.text.rfind("\n", 0, offset) + 1] in " \t"
        return is_indented and self.is_in_function(offset)

    @cached_property
    def exports(self) -> set[str] | None:
        """The words in a JavaScript module's exports, or None if it has no `export`."""
        if not re.search(r"(?m)^export\b", self.text):
            return None
        return set(re.findall(r"[\w$]+", " ".join(_EXPORT.findall(self.text))))

    @cached_property
    def is_dynamic(self) -> bool:
        """A module that makes names as it runs may have any."""
        return any(sign in self.text for sign in _DYNAMIC_MODULE)

    def may_hide(self, name: str) -> bool:
        """Say whether a keyword declares the name more often than the grammar found it."""
        written = (
            re.findall(rf"\b(?:def|fn|func|fun|function) {name}\b", self.text)
            if name in self.text
            else []
        )
        return len(written) > len(self.named(name)) and not self.is_in_function(
            self.text.find(written[0])
        )

    def mentions(self, word: str, start: int = 0, end: int | None = None) -> bool:
        """Say whether code outside any function has the word: a macro or a table may declare it."""
        end = len(self.text) if end is None else end
        if self.text.find(word, start, end) < 0:
            return False
        pieces, position = [], start
        for first, last in self._function_spans:
            if position <= first < end:
                pieces.append(self.text[position:first])
                position = last
        outside = "".join([*pieces, self.text[position:end]]).encode("latin-1")
        return any(usages.lines_using(self.path, outside, word))


class Symbol(NamedTuple):
    """A declaration, and the file that has it."""

    file: SourceFile
    number: int
    declaration: Declaration

    @property
    def name(self) -> str:
        return self.declaration.name

    @property
    def kind(self) -> str:
        return self.declaration.kind

    @property
    def children(self) -> list["Symbol"]:
        return self.file.children(self.number)

    @property
    def parent(self) -> "Symbol | None":
        index = self.declaration.parent
        return None if index == TOP else Symbol(self.file, index, self.file.declarations[index])

    @property
    def owner(self) -> str:
        return parent.name if (parent := self.parent) else ""

    @property
    def source(self) -> str:
        return self.file.text[self.declaration.start : self.declaration.end]

    @property
    def header(self) -> str:
        """Its modifiers and keyword."""
        start = self.declaration.start
        return self.file.text[start : self.file.text.find(self.name, start)]

    @property
    def preamble(self) -> str:
        """The comments, decorators and attributes above it, and its own lines up to its body."""
        text, start = self.file.text, self.declaration.start
        first = text.rfind("\n", 0, start) + 1
        for line in reversed(text[max(0, first - 3000) : first].splitlines(keepends=True)):
            if not re.match(r"\s*(?:[@#*\[)]|//|/\*|[\"'].*,\s*$|\w+ ?=.*,\s*$)", line):
                break
            first -= len(line)
        is_function = self.kind == "function"
        name_end = text.find(self.name, start) + len(self.name)
        return text[first : self.declaration.body if is_function else name_end]

    @property
    def qualified_name(self) -> list[str]:
        """Its name, after those of the namespaces and types around it."""
        names, outermost = [self.name], self
        while parent := outermost.parent:
            names, outermost = [parent.name, *names], parent
        if outermost.kind != "namespace" and self.file.dialect.name in ("jvm", "php", "csharp"):
            above = self.file.declarations[: outermost.number]
            names = [each.name for each in above if each.kind == "namespace"][-1:] + names
        return re.findall(r"\w+", " ".join(names))


def without_tests(path: str, data: bytes) -> bytes:
    """Drop the module of tests that ends a Rust file. It is often the larger half."""
    start = data.rfind(b"\n#[cfg(test)]\nmod ") if path.endswith(".rs") else -1
    is_last = start >= 0 and data.find(b"\n}", start) >= len(data.rstrip()) - 2
    return data[:start] if is_last else data


def grammar_of(path: str) -> Grammar | None:
    file_type = source_type(path)
    return file_type.grammar if file_type else None


@per_tree
def source_file(tree: Tree, path: str) -> SourceFile | None:
    grammar = grammar_of(path)
    return SourceFile(tree, path, grammar) if grammar else None


def is_unread(tree: Tree, path: str, name: str) -> bool:
    """Say whether the file has a type that its grammar, which may be too old for it, missed.

    In Rust, a function of that name may also be inside a macro, in any file.
    """
    for other in product_sources(tree, name)[:MAX_DECLARING_FILES] if path.endswith(".rs") else ():
        if (file := source_file(tree, other)) and file.may_hide(name) and not file.named(name):
            return True
    file = source_file(tree, path)
    keyword = (
        rf"(?m)^[ \t]*(?:\w+ )*(?:class|struct|interface|enum|trait) {re.escape(name)} ?[(:{{<]"
    )
    return bool(
        file and name in file.text and not file.named(name) and re.search(keyword, file.text)
    )


def product_sources(tree: Tree, *words: str) -> list[str]:
    """Return the files with a grammar, outside tests and examples, that may have the words."""
    return list(filter(_is_parsed_product, tree.files_with(*words)))


@cache
def _is_parsed_product(path: str) -> bool:
    return usages.is_product(path) and grammar_of(path) is not None


@per_tree
def declared(tree: Tree, name: str) -> list[Symbol]:
    """Return the types, functions and constants of a name. It misses methods with no keyword."""
    paths = [
        path
        for path in product_sources(tree, name)
        if any(map(_follows_keyword, _text_before(tree.read(path), name)))
    ]
    if len(paths) > MAX_DECLARING_FILES:  # Its subclasses also have it after a keyword.
        paths = [path for path in paths if basename(path).partition(".")[0] == name]
    return [
        symbol
        for symbol in (_named_in(tree, paths, name) if len(paths) <= MAX_DECLARING_FILES else ())
        if symbol.kind in ("type", "function")
        or (symbol.kind == "variable" and symbol.declaration.parent == TOP)
    ]


@per_tree
def declared_anywhere(tree: Tree, name: str, *other_words: str) -> list[Symbol]:
    """Return declarations of any kind, from files that also have `other_words`. It is slower."""
    paths = [p for p in product_sources(tree, name, *other_words) if _may_declare_in(tree, p, name)]
    return _named_in(tree, sorted(paths)[: MAX_DECLARING_FILES * 2], name)


@per_tree
def extensions(tree: Tree, name: str, *other_words: str) -> list[Symbol]:
    """Return the members of a name that are declared outside their type."""
    paths = [p for p in product_sources(tree, name, *other_words) if _may_extend(tree, p, name)]
    found = _named_in(tree, sorted(paths)[: MAX_DECLARING_FILES * 2], name)
    return [each for each in found if each.parent and each.parent.kind == "extension"]


@per_tree
def _may_extend(tree: Tree, path: str, name: str) -> bool:
    data, form = tree.read(path), _EXTENSION.get(extension(path))
    if (
        not form
        or name.encode() not in data
        or not re.search(form.replace(b"NAME", name.encode()), data)
    ):
        return False
    return extension(path) not in ("rs", "swift") or _may_declare_in(tree, path, name)


@per_tree
def _may_declare_in(tree: Tree, path: str, name: str) -> bool:
    return any(map(_may_declare, _text_before(tree.read(path), name)))


@lru_cache(maxsize=8192)
def _follows_keyword(before: bytes) -> bool:
    return not before.endswith((b"(", b"<", b"= ", b", ")) and bool(_KEYWORD_BEFORE.search(before))


def _may_declare(before: bytes) -> bool:
    if _follows_keyword(before) or (b"fun " in before and b"(" not in before):
        return True
    is_used = before.endswith((b".", b"->", b"::", b"<", b"[", b": ", b"new ", b"&"))
    return not is_used and bool(_DECLARING_BEFORE.fullmatch(before) or b"def " in before)


def _named_in(tree: Tree, paths: list[str], name: str) -> list[Symbol]:
    files = filter(None, (source_file(tree, path) for path in sorted(paths)))
    return [symbol for file in files for symbol in file.named(name)]


def _text_before(data: bytes, name: str) -> Iterator[bytes]:
    """Yield what precedes each occurrence of `name` on its line, unless it qualifies another."""
    needle = name.encode()
    position = data.find(needle)
    while position >= 0:
        end = position + len(needle)
        edges = data[max(0, position - 1) : position] + data[end : end + 1]
        if usages.WORD_BYTES.isdisjoint(edges) and not data.startswith(b".", end):
            yield data[max(0, position - 160) : position].rpartition(b"\n")[2]
        position = data.find(needle, end)
