"""What a sample does with names that it did not define: its imports, members, calls and arguments.

A use is a path of steps from a root. `Client(retries=3).get(url, {"mode": "fast"})` gives, among
others, `Client (retries)` and `Client () get (1) :mode =fast`.

  name      a member, or the root            (name), (0)  the parameter that an argument fills
  ?name     a root of unknown type           :key         a key of an object given there
  ()        the result of a call             =text        a string given there
  #2,key    a call with these arguments      +name        a member that a subclass or a copy has
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from truelore.core.patterns import lazy
from truelore.verify.syntax import tokens
from truelore.verify.syntax.dialects import ELIXIR, JVM, PYTHON, RUBY, RUST, Dialect
from truelore.verify.syntax.imports import EVERYTHING
from truelore.verify.syntax.tokens import Token, at

CALL = "()"
_MAX_STEPS = 12
_CONNECTORS = frozenset({".", "::", "->", "?.", "?->", "\\"})
_DEFINES = frozenset(
    "def defp defmodule class fn func function fun struct interface enum trait record type".split()
)
_KEYWORDS = _DEFINES | frozenset(
    """
    abstract alias and as assert async await break case catch const continue default defer del do
    elif else end except export extends false False final finally for foreach from go if impl
    implements import in instanceof is lambda let loop match mut namespace new nil None not null of
    or override package pass private protected pub public raise range readonly require return static
    switch throw throws true True try typeof undefined unless use using val var void when where
    while with yield
    """.split()
)
_ALSO_NAMES = ("export", "match", "range", "record", "type", "use", "default", "alias", "loop")
_BEFORE_A_CALL = ("", "newline", "name", "string", "(", "{")  # Kinds of token.
_BEFORE_A_VARIABLE = _KEYWORDS - {"do", "else", "return", "try", "await"}
_CALLABLE = lazy(r"[a-z][a-z\d]*+[_A-Z]\w+")  # An everyday word could be anything.
_PREFIXES = frozenset({"await", "new", "try", "&", "mut", "\\"})
_PASS_THROUGH = frozenset({"unwrap", "expect", "await", "clone"})  # In Rust.
_SUBCLASS = (
    r"(?m)^([ \t]*)(?:\w+ )*?(?:class \w+(?:\([^()\n]*\))? ?(?:\(|: ?|< |(?:extends|implements) )"
    r"([\w.]+)(?:\[[^\n]*\]|<[^\n]*>|\(\))?\)?:?\s*\{?|impl (\w+) for [^\n]*)$"
)
_OVERRIDE = r"(?:\w+ )*?(?:(?:def|fn|fun|func|function) (\w+)|override \S+ (\w+)\()|(\w+) = "


class Path(NamedTuple):
    module: str  # Where the root was imported from, as written; "" if it was not.
    steps: tuple[str, ...]

    def then(self, step: str) -> "Path":
        steps = self.steps if len(self.steps) < _MAX_STEPS else ("?",)
        return Path(self.module, (*steps, step))

    def __str__(self) -> str:
        return " ".join((self.module, *self.steps))

    @staticmethod
    @lru_cache(maxsize=256)
    def parse(text: str) -> "Path":
        module, *steps = text.split(" ")
        return Path(module, tuple(steps))


class Use(NamedTuple):
    path: Path
    text: str
    at: int
    is_called: bool = False


class SampleReader:
    """Reads one document's samples in order, since later ones use what earlier ones set up."""

    def __init__(self, dialect: Dialect) -> None:
        self.dialect = dialect
        self.scope: dict[str, Path | None] = {}  # None stands for the sample's own definitions.
        self._uses: list[Use] = []
        self._own: set[str] = set()  # Their functions and types,
        self._fields: set[str] = set()  # and what they assign or annotate at the start of a line.
        self._parameters: set[str] = set()

    def read(self, texts: Sequence[str]) -> Iterator[list[Use]]:
        """Yield each sample's uses. What any of them defines is the document's own throughout."""
        samples = [tokens.scan(text, self.dialect.comment) for text in texts]
        for items in samples:
            self._note_definitions(items)
        for text, items in zip(texts, samples, strict=True):
            self._uses = []
            imports = self._read_imports(text)
            self._read_overrides(text)
            self._walk([each for each in items if each.start not in imports])
            yield self._uses

    def _read_imports(self, text: str) -> set[int]:
        """Return every offset on the lines that import."""
        offsets: set[int] = set()
        for module, name, alias, start in self.dialect.read_imports(text):
            first = text.rfind("\n", 0, start) + 1
            offsets.update(range(first, text.find("\n", start) % (len(text) + 1)))
            if name == EVERYTHING:
                continue
            path = Path(module, (name,) if name else ())
            self.scope[alias] = path
            if name != "default" and text.startswith(name or module, start):
                self._uses.append(Use(path, name or module, start))
        return offsets

    def _note_definitions(self, items: Sequence[Token]) -> None:
        for index, token in enumerate(items):
            if token.text in ("def", "|") and self.dialect is RUBY:
                self._parameters.update(_parameters(items[index + 1 : index + 40]))
            if token.items:
                self._note_definitions(token.items)
            elif token.kind == "name" and self._is_being_defined(items, index):
                if not self._is_signature(items, index):
                    self._own.add(token.text)
            elif at(items, index + 1).text in ("=", ":") and at(items, index - 1).kind == "newline":
                self._fields.add(token.text)

    def _is_being_defined(self, items: Sequence[Token], index: int) -> bool:
        before = at(items, index - 1)
        if before.text in _DEFINES or (before.kind == "(" and at(items, index - 2).text == "func"):
            return True
        if at(items, index + 1).kind != "(":
            return False
        has_type = before.kind == "name" and (before.text == "void" or before.text not in _KEYWORDS)
        is_pointer = (
            before.text in ("*", "&")
            and at(items, index + 2).kind in ("{", "newline")
            and at(items, index - 2).kind == "name"
        )
        if self.dialect.type_comes_first and (has_type or before.text == ">" or is_pointer):
            return True
        return self.dialect.name == "javascript" and at(items, index + 2).kind == "{"

    def _is_signature(self, items: Sequence[Token], index: int) -> bool:
        """A function without a body is copied from the project, not defined by the sample."""
        has_keyword = at(items, index - 1).text in _DEFINES or at(items, index - 2).text == "func"
        if (
            at(items, index + 1).kind != "("
            or not has_keyword
            or self.dialect.name in ("ruby", "elixir", "php", "")
        ):
            return False
        rest = takewhile(
            lambda token: token.kind != "newline", islice(items, index + 2, index + 40)
        )
        return not any(
            token.kind == "{" or token.text == "=" or (token.text == ":" and self.dialect is PYTHON)
            for token in rest
        )

    def _read_copy(self, items: Sequence[Token], index: int) -> None:
        """Read a definition as a copy of the project's own: a signature, or a type's fields."""
        name, before = items[index], at(items, index - 1)
        if self._is_signature(items, index):
            receiver = [each.text for each in before.items if each.kind == "name"][1:2]
            steps = (*receiver, CALL, name.text) if receiver else (name.text,)
            self._uses.append(Use(Path("", steps), name.text, name.start, is_called=True))
        elif before.text in ("struct", "interface", "type", "enum"):
            body = next((each for each in items[index + 1 : index + 8] if each.kind == "{"), None)
            fields = [each for each in body.items if each.text != "pub"] if body else []
            for previous, field in pairwise(fields):
                if previous.kind == "newline" and field.kind == "name":
                    path = Path("", (name.text, CALL, "+" + field.text))
                    self._uses.append(Use(path, field.text, field.start))

    def _read_overrides(self, text: str) -> None:
        for header in re.finditer(_SUBCLASS, text) if "class" in text or "impl" in text else ():
            root, *members = (header[2] or header[3]).split(".")
            base, indent = self._root(root, is_called=True), None
            for line in re.compile(r"(?m)^([ \t]*)[^\s{]").finditer(text, header.end()):
                if not base or len(line[1]) <= len(header[1]):
                    break
                indent = indent or line[1]
                member = re.compile(_OVERRIDE).match(text, line.end(1))
                if member and line[1] == indent and member[member.lastindex or 0][0] != "_":
                    name, start = member[member.lastindex or 0], member.start(member.lastindex or 0)
                    path = Path(base.module, (*base.steps, *members, CALL, "+" + name))
                    self._uses.append(Use(path, name, start))

    def _root(self, name: str, is_called: bool) -> Path | None:
        if name in self.scope:
            return self.scope[name]
        if name in self._own:
            return None
        return Path("", (name,) if is_called or name[0].isupper() else ("?" + name.lstrip("$"),))

    def _walk(self, items: Sequence[Token]) -> None:
        index = 0
        while index < len(items):
            token = items[index]
            is_call = token.text in _ALSO_NAMES and at(items, index + 1).kind == "("
            if token.kind == "name" and (is_call or token.text not in _KEYWORDS):
                index = self._read_chain(items, index)
            elif token.text in _CONNECTORS - {"\\"} and at(items, index + 1).start == token.end:
                index = max(self._follow(items, index, Path("", ("?",)))[1], index + 1)
            else:
                self._walk(token.items)
                index += 1

    def _read_chain(self, items: Sequence[Token], first: int) -> int:
        """Read a root with its members and calls, and return the index after them."""
        token, following = items[first], at(items, first + 1)
        if self._is_being_defined(items, first):
            self._read_copy(items, first)
            return first + 1
        if following.text in ("=", ":=", ":", "=>") and not self._is_atom(items, first + 1):
            if following.text in ("=", ":="):
                self.scope.setdefault(token.text, Path("", ("?" + token.text.lstrip("$"),)))
            return first + 1
        if following.text == "\\" and at(items, first + 2).kind == "name":
            return self._read_qualified(items, first)
        is_decorator = at(items, first - 1).text == "@" and self.dialect is not RUBY
        is_called = following.kind == "(" or is_decorator
        path = self._root(token.text, is_called)
        if path and path.steps == (token.text,):
            self._uses.append(Use(path, token.text, token.start, is_called))
        elif path and self._is_bare_call(items, first):
            self._uses.append(Use(Path("", (token.text,)), token.text, token.start, True))
        path, end = self._follow(items, first + 1, path)
        self._bind(items, first, end, path)
        return end

    def _is_bare_call(self, items: Sequence[Token], index: int) -> bool:
        """It is if an argument or a block follows. In Ruby, so is any name that is no variable."""
        name, before, after = items[index].text, at(items, index - 1), at(items, index + 1)
        if not self.dialect.has_bare_calls or not _CALLABLE.fullmatch(name):
            return False
        if name in self.scope or name in self._parameters or before.text in _BEFORE_A_VARIABLE:
            return False
        if before.kind not in _BEFORE_A_CALL and before.text != "=":
            return False
        if self.dialect is RUBY:
            return after.text != ","
        is_value = after.kind in ("name", "string", "{") and after.text not in _KEYWORDS
        return is_value or self._is_atom(items, index + 1)

    def _is_atom(self, items: Sequence[Token], index: int) -> bool:
        """Say whether it is the colon of `name :atom`, as opposed to that of `key: value`."""
        colon = at(items, index)
        is_apart = colon.text == ":" and colon.start > items[index - 1].end
        return is_apart and self.dialect in (RUBY, ELIXIR)

    def _read_qualified(self, items: Sequence[Token], first: int) -> int:
        """Read PHP's `Name\\Space\\Type`, which needs no import."""
        last = first
        while at(items, last + 1).text == "\\" and at(items, last + 2).kind == "name":
            last += 2
        path = Path("\\".join(each.text for each in items[first:last:2]), (items[last].text,))
        self._uses.append(Use(path, items[last].text, items[last].start))
        result, end = self._follow(items, last + 1, path)
        self._bind(items, first, end, result)
        return end

    def _follow(
        self, items: Sequence[Token], index: int, path: Path | None
    ) -> tuple[Path | None, int]:
        name, first = at(items, index - 1), index - 1
        while True:
            index = _past_decoration(items, index)
            token, following = at(items, index), at(items, index + 1)
            if token.text in _CONNECTORS and following.kind == "name" and self._joins(token):
                name, index = following, index + 2
                if self.dialect is RUST and name.text in _PASS_THROUGH:
                    index += at(items, index).kind == "("
                elif path:
                    path = path.then(name.text)
                    is_called = at(items, _past_decoration(items, index)).kind == "("
                    is_field = name.text in self._fields and not path.module and not is_called
                    # Where types cannot be extended, an imported thing's members are its own.
                    is_closed = path.module and self.dialect.name in ("python", "javascript", "go")
                    if (is_closed or name.text not in self._own) and not is_field:
                        self._uses.append(Use(path, name.text, name.start, is_called))
            elif token.kind == "(":
                if path:
                    is_piped = at(items, first - 1).text == "|>"
                    has_block = following.kind == "{" or following.text == "do"
                    self._read_arguments(path, name, token, is_piped, has_block)
                self._walk(token.items)
                path, index, first = path and path.then(CALL), index + 1, -1
            elif token.kind == "{" and self._opens_struct(items, first, name):
                if path:
                    path = path if path.steps[-1:] == (CALL,) else path.then(CALL)
                    self._read_keys(path, token)
                self._walk(token.items)
                index += 1
            elif token.kind == "[" and token.start == at(items, index - 1).end:
                self._walk(token.items)
                path, index = path and path.then("?"), index + 1
            else:
                return path, index

    def _joins(self, connector: Token) -> bool:
        return "->" not in connector.text or self.dialect.name in ("php", "c", "")

    def _opens_struct(self, items: Sequence[Token], first: int, name: Token) -> bool:
        if not self.dialect.has_struct_literals or not name.text[:1].isupper():
            return False
        return not self.dialect.type_comes_first or at(items, first - 1).text == "new"

    def _read_arguments(
        self, callee: Path, name: Token, group: Token, is_piped: bool, has_block: bool
    ) -> None:
        count, keywords, is_countable = int(is_piped), [], not has_block
        for argument in tokens.split(group.items):
            pair, value = tokens.keyed(argument), argument
            sign = self.dialect.keyword_sign
            if (
                pair
                and pair[0].kind == "name"
                and (argument[1].text == sign or not self.dialect.name)
            ):
                key, value = pair[0], list(pair[1])
                keywords.append(key.text)
                parameter = callee.then(f"({key.text})")
                self._uses.append(Use(parameter, key.text, key.start))
            elif pair and self.dialect is ELIXIR:  # A keyword list is the last argument.
                self._uses.append(Use(callee.then("?").then(":" + pair[0].text), *pair[0][1:3]))
                is_countable = False
                continue
            else:
                parameter = callee.then(f"({count})")
                count += 1
                if self._lists_parameters(group, argument):
                    self._uses.append(Use(callee.then(f"({argument[0].text})"), *argument[0][1:3]))
                is_countable &= not pair and _is_one_argument(argument)
            self._read_value(parameter, value)
        # Empty brackets around a comment stand for arguments that were left out.
        is_elided = not tokens.split(group.items) and group.end - group.start > 2
        is_known = not any(step.startswith("?") for step in callee.steps)
        is_bindable = is_known or len(callee.steps) == 2 or not name.text.islower()
        if is_countable and is_bindable and not is_elided and name.kind == "name":
            call = callee.then(",".join((f"#{count}", *keywords)))
            self._uses.append(Use(call, name.text, name.start, is_called=True))

    def _lists_parameters(self, group: Token, argument: Sequence[Token]) -> bool:
        """Prose gives a signature as `export(rows, target)`, with the parameters' own names."""
        is_name = len(argument) == 1 and argument[0].kind == "name"
        return is_name and not self.dialect.name and len(group.items) > 2

    def _read_value(self, target: Path, value: Sequence[Token]) -> None:
        if len(value) == 1 and value[0].kind in "{[":
            self._read_keys(target, value[0])
        elif all(each.kind == "string" or each.text == "|" for each in value):
            for string in value:
                is_named = not target.steps[-1][1:-1].isdigit()
                if is_named and re.fullmatch(r"[A-Za-z][\w.-]{1,60}", string.content):
                    start = string.start + string.text.index(string.content)
                    self._uses.append(Use(target.then("=" + string.content), string.content, start))

    def _read_keys(self, target: Path, group: Token) -> None:
        for entry in tokens.split(group.items):
            pair = tokens.keyed(entry)
            if pair and re.fullmatch(r"[A-Za-z_][\w-]*", key := pair[0].content):
                path = target.then(":" + key)
                self._uses.append(Use(path, key, pair[0].start + pair[0].text.index(key)))
                self._read_value(path, pair[1])
            elif entry[0].kind == "{":  # A list of objects.
                self._read_keys(target, entry[0])

    def _bind(self, items: Sequence[Token], first: int, end: int, path: Path | None) -> None:
        """Remember the variable, if any, that is given the chain as its value or its type."""
        after, start = at(items, end), first - 1
        while at(items, start).text in _PREFIXES:
            start -= 1
        before = at(items, start)
        is_type = bool(at(items, end - 1).text[:1].isupper())
        if after.text == "as" and self.dialect is PYTHON:
            self.scope[at(items, end + 1).text] = path
        elif is_type and after.kind == "name" and self.dialect.type_comes_first:
            if after.text not in _KEYWORDS and at(items, end + 1).kind != "(":
                self.scope[after.text] = path and path.then(CALL)
        elif is_type and self.dialect.name == "go" and before.text not in ("=", ":="):
            holder = at(items, first - 2 if at(items, first - 1).text == "*" else first - 1)
            if holder.kind == "name" and holder.text not in _KEYWORDS:
                self.scope[holder.text] = path and path.then(CALL)
        elif is_type and before.text == ":" and self.dialect in (PYTHON, RUST, JVM):
            self.scope[at(items, start - 1).text] = path and path.then(CALL)
        elif before.text in ("=", ":=") and (after.kind in ("", "newline") or after.text == ";"):
            is_pair = at(items, start - 2).text == ","
            target = at(items, start - 3 if is_pair and self.dialect.name == "go" else start - 1)
            is_plain = at(items, start - 2).text not in (*_CONNECTORS, ":")
            if self.dialect.type_comes_first and at(items, start - 2).text[:1].isupper():
                return  # Its declared type says more than its value.
            if target.kind == "name" and is_plain and (not is_pair or self.dialect.name == "go"):
                self.scope[target.text] = path


def _parameters(items: Sequence[Token]) -> Iterator[str]:
    """Yield the names up to the end of a line, or of a block's parameters."""
    for token in takewhile(lambda each: each.kind != "newline" and each.text != "|", items):
        yield from (each.text for each in (token, *token.items) if each.kind == "name")


def _past_decoration(items: Sequence[Token], index: int) -> int:
    """Skip type arguments, `?` and `!`, and the line break before a member."""
    while True:
        token, end = at(items, index), index + 1
        if token.kind == "newline":
            while at(items, end).kind == "newline":
                end += 1
            if at(items, end).text not in _CONNECTORS:
                return index
        elif token.text == "<" or (token.text == "::" and at(items, end).text == "<"):
            if not (end := _end_of_type_arguments(items, index + (token.text == "::"))):
                return index
        elif token.text not in ("?", "!") or token.start != at(items, index - 1).end:
            return index
        index = end


def _end_of_type_arguments(items: Sequence[Token], first: int) -> int:
    depth = 0
    for index in range(first, min(len(items), first + 30)):
        token = items[index]
        depth += (token.text == "<") - (token.text == ">")
        if not depth:
            return index + 1
        if token.kind not in ("name", "[") and token.text not in (*"<>,.?&*", "::"):
            break
    return 0


def _is_one_argument(argument: Sequence[Token]) -> bool:
    """It is not if it spreads, stands for several, or is part of a lambda or of a signature."""
    if argument[0].text in ("*", "**", "|", "lambda", "fn", "&") and len(argument) > 1:
        return argument[0].text == "&"
    return not any(token.text in ("...", "..", "…", "<", ":") for token in argument)
