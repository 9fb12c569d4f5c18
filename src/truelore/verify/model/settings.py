"""The values that code gives a name by default: constants, parameters, fields, flags and schemas.

Only a declaration counts. A call that passes `timeout=5`, or a local variable, sets no default.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, takewhile
from typing import NamedTuple

from truelore.core.patterns import lazy
from truelore.verify.claims import stated_values
from truelore.verify.code import usages
from truelore.verify.code.filetypes import SETTINGS, basename, extension, is_source, source_type
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.model import command_line, source_files, spelling
from truelore.verify.syntax import literals, tokens
from truelore.verify.syntax.literals import Value
from truelore.verify.syntax.tokens import Token

_MAX_FILES = 200
_MAX_TYPED_FILES = 20
_MAX_BLOCK = 12_000
_MAX_OCCURRENCES = 60
_JAVASCRIPT = ("js", "mjs", "cjs", "jsx", "ts", "mts", "cts", "tsx")
_BEFORE_VALUE = lazy(r"(?<![\w-])[\w-]++(?=[^\n]{0,160}?[=:,|?{\d\"']| or |\])")
# These match the text after a name.
_ASSIGNED = lazy(
    r"[\"'\]]{0,2}\??(?:: Annotated\[.{1,160}\]| \{ get;[\w ;]*\}"
    r"|(?:: ?| )[\w.&*|<>\[\], \"'?-]{1,120}?(?<![ ,]))??"
    r" *(?::=|=(?![=>])|\\\\)[ \t]*|\{(?=[^{}\n]+\};)"
)
_KEYED = lazy(r"[\"']?\?? ?(?::(?!:)|=>)[ \t]*")
_FALLBACK = lazy(
    r"[\"'\])]{0,3}(?:\.\w+\(\))* ?"
    r"(?:\?\?=?|\|\|=?|(?<= )\?:| or |\.(?:unwrap_or|orElse|getOrElse)\("
    r"|===? ?(?:undefined|null) \?|!==? ?(?:undefined|null) \? [\w.]+ :) ?"
)
_GETTER = lazy(
    r"(?i)\b(?:\w*get\w*|fetch|pop|setdefault|\w*env\w*|config|put_new)\(\s*(?::?[\w.]+,\s+)?[\"':]$"
)
_DEFAULT_KEY = lazy(r"(?m)^[ \t]*[\"']?default(?:Value|_value)?[\"']? *[:=] *")
_DESCRIBING_KEY = lazy(r"(?m)^[ \t]*[\"']?(?:description|docs?|help)[\"']? *[:=]")
_DEFAULT_ATTRIBUTE = lazy(
    r"\b(?:d|envD)efault(?:_value(?:_t)?|Value)?(?: ?= ?|: ?|\()(\"[^\"]*\"|'[^']*'|[\w.:-]+)"
)
_DEFAULT_CALL = lazy(r"(?i)(?:with|set_?)?default(?:_?val(?:ue)?)?")
_UNSET = (
    r"\s*if \(?(?:(?:!|not )[\w.$>-]*\b{0}\)?"
    r"|[\w.$>-]*\b{0} (?:===?|<=|is) (?:None|nil|null|undefined|0|\"\")\)?)(?::| \{{)?\s*$"
)
_HOLDS_DEFAULTS = lazy(
    r"(?i:default)|\b(?:def initialize|defstruct)\b"
    r"|\b(?:__init__|constructor|initialize|[Nn]ew\w*|\w*[Aa]ssign|extend)\("
)
_FILE_OF_DEFAULTS = lazy(r"(?i)default|^values\.|^(?:application|reference)\.")
_SIGNATURE = lazy(
    r"\s*(?:\w+ )*(?:(?:def\w*|fun|func|function\*?|class) |constructor\(|init\(|(?:const|var) \("
    r"|(?:public|private|protected|internal|static|async) (?!with|for)[^=.]*\(|\w+ = (?:async )?\()"
)
_TYPE_HEADER = lazy(
    r"\s*(?:[\w()]+ )*?"
    r"(?:class|struct|impl|object|enum|trait|interface|mod|module|defmodule|namespace)\b"
    r"|\s*(?:public|protected|private):"
)
# In JavaScript, these come before a name that a pattern or a method declares.
_BINDING = lazy(r"\b(?:const|let|var) \{[^{}]*$|^\s*(?:async )?\w+\((?:[^(){]*, )?$")
_OWNER = lazy(r"\b[A-Za-z_][\w-]*+(?=[\"']? ?(?:[(:={<]|extends|$))")
_FIELD_CALL = lazy(r"(?i)(?:field|option|argument|ib|env\w*|getenv|get|fetch)$")


class Setting(NamedTuple):
    path: str
    name: str  # As the code spells it.
    owner: str  # The names of what encloses it, innermost first.
    value: Value | None  # None if it is computed.
    source: str = ""  # The file of the constant that it takes its value from.
    is_key: bool = False  # It is a key that may be another setting's, or is only told in a text.
    is_inline: bool = False  # It has no name, and `name` is the rest of its line.


@per_tree
def named(tree: Tree, name: str) -> list[Setting]:
    """Return the settings of a name, in any spelling, or with `default` before it."""
    bare = name.lstrip("-")
    words = dict.fromkeys([*spelling.spellings(bare), *spelling.spellings(f"default_{bare}")])
    files = {word: _product_files(tree, word.lower()) for word in words}
    if len(set().union(*files.values())) > _MAX_FILES:
        return []  # So common a name identifies nothing.
    found = [each for word in words for path in files[word] for each in in_file(tree, path, word)]
    flag = "--" + command_line.normal_name(bare)
    parsers = sorted({path for paths in files.values() for path in paths if is_source(path)})
    return found + [each for path in parsers for each in in_file(tree, path, flag)]


@per_tree
def _product_files(tree: Tree, word: str) -> list[str]:
    return sorted(filter(usages.is_product, tree.files_with(word)))


@per_tree
def in_file(tree: Tree, path: str, name: str) -> list[Setting]:
    """Return the settings in one file that are spelt exactly so."""
    if name.startswith("--"):
        entries = (each for each in command_line.entries(tree, path) if each.name == name)
        values = (
            (e.command, literals.of_code(tokens.scan(e.default))) for e in entries if e.default
        )
        return [
            Setting(path, name, owner, *_resolved(tree, path, value)) for owner, value in values
        ] or _in_help(tree, path, name)
    is_data = extension(path) in SETTINGS
    if path.startswith(".") and is_data and not basename(path).startswith("action."):
        return []  # Another tool's settings.
    data, found = tree.read(path), []
    text = source_files.without_tests(path, data).decode("latin-1") if name.encode() in data else ""
    for match in islice(_occurrences(text, name), _MAX_OCCURRENCES):
        for written, is_key in _defaults_at(path, text, match):
            owner = " ".join(map(_name_in, _enclosing_lines(text, match.start())))
            found.append(Setting(path, name, owner, *_resolved(tree, path, written), is_key))
    return found


def _in_help(tree: Tree, path: str, flag: str) -> list[Setting]:
    """Return the default that the help of a flag gives, where its declaration sets none."""
    owners = [each.command for each in command_line.entries(tree, path) if each.name == flag]
    if len(owners) != 1:
        return []
    text = source_files.without_tests(path, tree.read(path)).decode("latin-1")
    declared = re.search(rf"[\"'](?:-\w,? )?{flag}(?![\w-])[^\"'\n]*[\"'],", text)
    arguments = tokens.scan(text, "", declared.end(), declared.end() + 600) if declared else []
    own = takewhile(lambda token: token.text not in (")", "]", "}", ";"), arguments)
    told = (stated_values.default_in(token.content) for token in own if token.kind == "string")
    value = next(filter(None, told), "")
    return [Setting(path, flag, owners[0], literals.of_text(value), is_key=True)] if value else []


def typed(tree: Tree, name: str) -> list[Setting]:
    """Return the fields, parameters and variables of a name, with their types for values."""
    paths = source_files.product_sources(tree, name)
    return (
        [s for path in paths for s in typed_in_file(tree, path, name)]
        if len(paths) <= _MAX_TYPED_FILES
        else []
    )


def typed_in_file(tree: Tree, path: str, name: str) -> list[Setting]:
    is_annotated = re.search(rb"\b%s(?:\??: |\" \{)" % re.escape(name.encode()), tree.read(path))
    file = source_files.source_file(tree, path) if is_annotated else None
    return [
        Setting(path, name, each.owner, Value("type", " ".join(each.declaration.type.split())))
        for each in (file.named(name) if file else ())
        if each.kind in ("variable", "parameter") and each.declaration.type
        if "=>" not in each.declaration.type  # Prose simplifies a function's type.
    ]


def _occurrences(text: str, word: str) -> Iterator[re.Match[str]]:
    """Yield the whole occurrences of a word that a value may follow."""
    position = text.find(word)
    while position >= 0:
        match = _BEFORE_VALUE.match(text, position)
        if match and match[0] == word:
            yield match
        position = text.find(word, position + len(word))


def _resolved(
    tree: Tree, path: str, value: Value | None, depth: int = 0
) -> tuple[Value | None, str]:
    """Follow a constant's name to its value. A name that is no constant may be an enum's member."""
    if value is None or value.kind != "name":
        return value, ""
    *qualifiers, name = value.text.split(".")
    if depth > 2 or not (name[0].isupper() or name.startswith("default") or path.endswith(".ex")):
        return None, ""
    symbols = [
        each
        for each in source_files.declared_anywhere(tree, name)
        if each.kind in ("variant", "variable")
    ]
    symbols = [each for each in symbols if each.owner in qualifiers] or symbols
    symbols = [each for each in symbols if each.file.path == path] or symbols
    if not symbols and (qualifiers or not name.isupper()) and "default" not in name.lower():
        return value, ""  # A class, or a library's constant.
    if len(symbols) != 1:
        return None, ""
    symbol = symbols[0]
    inner = literals.of_code(tokens.scan(symbol.declaration.value))
    if symbol.kind == "variant" and (inner is None or inner.kind != "text"):
        return value, ""
    result, source = _resolved(tree, symbol.file.path, inner, depth + 1)
    return result, source or symbol.file.path


def _defaults_at(path: str, text: str, name: re.Match[str]) -> Iterator[tuple[Value | None, bool]]:
    """Yield any default that this occurrence of a name declares, and whether it is a key."""
    start = text.rfind("\n", max(0, name.start() - 500), name.start()) + 1
    before, end, file_type = text[start : name.start()][-200:], name.end(), source_type(path)
    if file_type and file_type.in_comment(before.encode("latin-1")):
        return
    is_first = re.fullmatch(r"\s*(?:variable |pub )?[\"'\[]?", before)
    if is_first and text.startswith("?: ", end) and (told := _documented(text, start)):
        yield told, True  # A type's optional member has no other way to give one.
    elif value := (
        _fallback(text, before, name)
        or (is_first and _stated(path, text, start, end))
        or (file_type and _given_with_name(text, before, name))
    ):
        yield value, False
    elif sign := _ASSIGNED.match(text, end) or _KEYED.match(text, end):
        yield from _assigned(path, text, name, before, sign.end())
    elif before.endswith(("#define ", "@")):
        yield from _assigned(path, text, name, before, end)


def _fallback(text: str, before: str, name: re.Match[str]) -> Value | None:
    """Read `${PORT:-80}`, `get("port", 80)`, `port ?? 80` or `fn default_port() { 80 }`."""
    if before.endswith("${"):
        shell = re.compile(r":?[-=]([^}$]*)\}").match(text, name.end())
        return literals.of_text(shell[1]) if shell else None
    opening = _FALLBACK.match(text, name.end())
    is_quoted = before.endswith(('"', "'", ":"))
    if is_quoted and _GETTER.search(text, max(0, name.start() - 100), name.start()):
        opening = (
            re.compile(r"[\"']?(?:,\s*(?:default=)?|\) \{ (?=\S+ \}))").match(text, name.end())
            or opening
        )
    elif before.endswith(("fn ", "func ", "def ")) and name[0].lower().startswith("default"):
        opening = re.compile(r"\(\)[^{:\n]*[{:]\s*(?:return )?").match(text, name.end())
    if not opening:
        return None
    given = tokens.statement(text, "", opening.end())
    if opening[0].rstrip().endswith(" ?"):
        given = list(takewhile(lambda token: token.text != ":", given))
    return literals.of_code(given)


def _given_with_name(text: str, before: str, name: re.Match[str]) -> Value | None:
    """Read `option :port, default: 80`, `Flag("port").Default("80")` or a struct's tag."""
    if re.search(r"^\s*\w+ :$|`.*:\"$", before):
        line = text[name.end() : name.end() + 300].partition("\n")[0]
        tagged = _DEFAULT_ATTRIBUTE.search(line)
        is_whole = tagged and re.match(r"[,`\"]| \w+:| *(?:#|\r?$)", line[tagged.end() :])
        return literals.of_code(tokens.scan(tagged[1])) if tagged and is_whole else None
    call = re.search(r"(\w+)\([\"']$", before)
    if not call or "efault" not in text[name.end() : name.end() + 600]:
        return None
    chain = tokens.statement(text, "", name.start() - 2, 1000)
    for callee, group in pairwise(chain):
        if callee.text in (call[1], "end", "children"):
            break  # The rest is about another setting.
        if _DEFAULT_CALL.fullmatch(callee.text) and group.kind == "(":
            return literals.of_code(group.items)
    return None


def _documented(text: str, start: int) -> Value | None:
    """Read the `@default` of the comment that ends on the line above."""
    above = text[max(0, start - 600) : start].rstrip()
    comment = above.rpartition("/*")[2] if above.endswith("*/") else ""
    tag = re.search(r"@default(?:Value)? +`?([^\s`*]+)`? *(?:\r?\n|\*/)", comment)
    return literals.of_code(tokens.scan(tag[1])) if tag else None


def _assigned(
    path: str, text: str, name: re.Match[str], before: str, start: int
) -> Iterator[tuple[Value | None, bool]]:
    if not source_type(path):
        line = text[start : start + 200].partition("\n")[0]
        is_declared = _FILE_OF_DEFAULTS.search(basename(path)) or before.strip() in ("ENV", "ARG")
        if line.strip() and (is_declared or "?=" in text[name.end() : start]):
            yield literals.of_text(line.partition(" #")[0].rstrip(", \r")), False
        return
    expression = tokens.statement(text, "", start, 1000)
    if wrapped := _default_within(expression):
        yield wrapped, False
        return
    value = literals.of_code(expression)
    is_constant = name[0].isupper() or name[0].lower().startswith("default")
    is_passed_on = value and value.kind == "name" and value.text.lower().endswith(name[0].lower())
    if (value is None and not is_constant) or (
        is_passed_on and value and "default" not in value.text.lower()
    ):
        return
    enclosing = list(_enclosing_lines(text, name.start()))
    sign, holder = text[name.end() : start], enclosing[0] if enclosing else ""
    is_bound = sign == " = " and _BINDING.search(before if before.strip() else holder)
    if (
        _is_declaration(name[0], before, sign, enclosing)
        or (is_bound and extension(path) in _JAVASCRIPT)
        or re.match(_UNSET.format(name[0]), holder)
    ):
        yield value, False
    elif value and any(map(_HOLDS_DEFAULTS.search, [before, basename(path), *enclosing])):
        yield value, path.endswith(".tf")
    elif value and ":" in sign and _is_overridable(text, before, start):
        yield value, True


def _is_overridable(text: str, before: str, start: int) -> bool:
    """Say whether the caller's options are spread over a key: `{ retries: 3, ...options }`."""
    indent = before.rstrip("\"'")
    spread = rf".*(?:\n{indent}.*){{0,40}}?\n{indent}(?:\.\.\.|\*\*)\w"
    return indent.isspace() and bool(re.compile(spread).match(text, start))


def _is_declaration(name: str, before: str, sign: str, enclosing: list[str]) -> bool:
    """Tell a constant, field or parameter from a local variable, an argument or a key.

    The lines around it are enough for that, and parsing each file that has the name would be slow.
    """
    if sign.strip(" \t\"'") in (":", "=>"):  # Only Ruby declares a parameter like this.
        return bool(enclosing) and bool(re.match(r"\s*def [^)]*$", enclosing[0]))
    if not enclosing or (name[0].isupper() and re.search(r"\b(?:const|static|final) ", before)):
        return not before.endswith(".")
    holder = enclosing[0]
    if holder.count("(") > holder.count(")"):
        return bool(_SIGNATURE.match(holder))
    return bool(_TYPE_HEADER.match(holder))


def _default_within(expression: Sequence[Token]) -> Value | None:
    """Read `Field(default=5)`, `int().default(5)`, `getenv("N", 5)` or `given ?? 5`."""
    for index, token in enumerate(expression):
        callee = tokens.at(expression, index - 1).text
        if token.text in ("??", "||", "or"):
            return literals.of_code(expression[index + 1 :])
        if token.kind not in ("(", "{"):
            continue
        arguments = tokens.split(token.items)
        for pair in filter(None, map(tokens.keyed, arguments)):
            if pair[0].content in ("default", "defaultValue"):
                return literals.of_code(pair[1])
        if arguments and callee in ("default", "unwrap_or", "withDefault", "prefault"):
            return literals.of_code(arguments[0])
        if arguments and _FIELD_CALL.search(callee):
            is_lookup = not re.search("(?i)field|option|argument|ib", callee)
            given = arguments[1:2] if is_lookup else arguments[:1]
            value = literals.of_code(given[0]) if given else None
            return value if value and not value.text.startswith("--") else None
        if len(arguments) == 1 and callee.lower() in ("int", "float", "number", "parseint"):
            return _default_within(arguments[0])
    return None


def _stated(path: str, text: str, start: int, end: int) -> Value | None:
    """Read a `default` in the block that the name opens, or in its attribute or tag."""
    line_end = text.find("\n", end)
    rest = text[end:line_end] if line_end >= 0 else ""
    indent = len(text[start:end]) - len(text[start:end].lstrip())
    if re.fullmatch(r"[\"']?(?:\s*[:=]?\s*\{|: \[|:|\])\s*", rest):
        is_table = rest.startswith("]")
        closing = re.compile(r"\n\[" if is_table else rf"\n[ \t]{{0,{indent}}}[^\s#]")
        block_end = found.start() if (found := closing.search(text, line_end)) else len(text)
        inner = re.compile(r"\n([ \t]*)\S").search(text, line_end, block_end)
        for key in _DEFAULT_KEY.finditer(text, line_end, block_end) if inner else ():
            if inner and len(key[0]) - len(key[0].lstrip()) == len(inner[1]):
                if source_type(path):
                    return literals.of_code(tokens.statement(text, "", key.end()))
                written = text[key.end() : key.end() + 200].partition("\n")[0]
                return literals.of_text(written.partition(" #")[0].rstrip(", \r"))
        is_schema = not source_type(path) or path.endswith(".tf")
        is_described = is_schema and _DESCRIBING_KEY.search(text, line_end, block_end)
        has_default = _DEFAULT_KEY.search(text, line_end, block_end)
        return literals.NO_DEFAULT if is_described and not has_default else None
    attributes = re.search(
        r"(?:^[ \t]*(?:#\[|@|\[).*\n)*\Z", text[max(0, start - 400) : start], re.M
    )
    tagged = _DEFAULT_ATTRIBUTE.search(
        (attributes[0] if attributes else "") + rest.partition("`")[2]
    )
    is_function = tagged and "serde" in tagged.string
    return literals.of_code(tokens.scan(tagged[1])) if tagged and not is_function else None


def _enclosing_lines(text: str, offset: int) -> Iterator[str]:
    """Yield the lines that open the blocks around `offset`, going by indentation."""
    start = text.rfind("\n", 0, offset) + 1
    own = text[start:offset]
    indent = len(own) - len(own.lstrip())
    if own.count("(") > own.count(")"):
        yield own
    # Backwards, so that one search finds the nearest line that is indented less.
    above, position = text[max(0, start - _MAX_BLOCK) : max(0, start - 1)][::-1] + "\n", 0
    while indent:
        opening = re.compile(rf"[\w\"'@$&]([ \t]{{0,{indent - 1}}})\n").search(above, position)
        if not opening:
            return
        yield above[above.rfind("\n", 0, opening.start()) + 1 : opening.end() - 1][::-1]
        indent, position = len(opening[1]), opening.end()


def _name_in(line: str) -> str:
    names = _OWNER.findall(line[:200].rstrip())
    return next((name for name in names if name not in ("func", "fn", "pub")), "")
