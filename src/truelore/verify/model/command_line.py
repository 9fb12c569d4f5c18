"""The flags and subcommands that a file declares, with each language's usual parsers.

They are declared by calls, attributes and tags, mostly inside functions. So they are found by
their opening words, and read as tokens from there.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from truelore.verify.code.filetypes import extension, source_type
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.model import source_files
from truelore.verify.syntax import tokens
from truelore.verify.syntax.tokens import Token

_LONG_FLAG = r"--(?:\[no-\])?([A-Za-z][\w-]*)"
_NAME = r"[A-Za-z][\w:-]*"
_FLAG_CALL = (
    r"(?:[Oo]ption|add_?[aA]rgument|[Ff]lag|Flags\.\w+|\.on|\.opt|@Parameter|\[Option)"
    r"(?:<[^<>()]*>)?\(|@(?:Option|Flag) "
)
_GO_FLAG = (
    r"\b(?:\w*[Ff]lag\w*(?:\(\))?|\w{0,2}fs|f)\.(?:String|Bool|U?[Ii]nt|Float|Duration|Count|Var|Func"
    r"|Text|IP)\w*\("
)
# In each of these, the first group that matches is a name.
_OTHER_FLAGS = (
    r"(?:\bcase |[=!]= ?|\.(?:includes|has|contains|indexOf|startsWith|startswith)\(|\bwhen )"
    rf"(?:[\"']-\w[\"'], )?[\"']{_LONG_FLAG}=?[\"']",
    rf"[\"']{_LONG_FLAG}[\"'](?= in | ?=>| ?\| ?[\"']-|: (?:String|Boolean|Number))",
    rf"(?m)^[ \t]*\(?(?:-\w\s?\|\s?)?{_LONG_FLAG}(?:=\*)?(?:\s?\|\s?-[\w=*-]+)*\)",
    rf"(?m)^[ \t]+(?:-\w,? )?{_LONG_FLAG}(?:[ =]\S+)?  +[A-Z]",  # A usage text.
    rf"\.(?:long|(?:visible_)?alias)\(\"({_NAME})\"\)|\blong:\"({_NAME})\"",
    rf"\{{ ?\"({_NAME})\",\s*(?:no|required|optional)_argument",
    r"(?m)^\s*(?:method_|class_)?option :(\w+)",
)
_DERIVED_FLAGS = {
    "parseArgs|meow|yargs|citty": r"(?m)^\s*[\"']?([\w-]+)[\"']?: \{\s*(?:type|short|alias|desc\w*):",
    "OptionParser\\.parse": r"(\w+): :(?:boolean|string|integer|float|count|keep)\b",
    "alecthomas/kong": r"(?m)^\s*(\w+) +\S+ +`(?![^`]*(?:cmd|arg)\b)[^`]*help:",
}
_SUBCOMMANDS = (
    rf"\b(?:add_parser|[Aa]dd_?[Cc]ommand|add_typer|setName|NewFlagSet)\((?:[\w.]+, *)?"
    rf"(?:name=)?\s*[\"']({_NAME})",
    rf"(?:\.command|\.group|\.Command|new Command|@Command|AsCommand|CliktCommand)\(\s*"
    rf"(?:name ?[=:] ?)?\[?[\"'`]({_NAME})(?:[\"'`]| [<\[])",
    r"@[\w.]*(?:command|group)\b(?!\(\s*(?:name ?= ?)?[\"'])(?s:.{0,6000}?)\bdef (\w+)",
    rf"\bUse: +\"({_NAME})|Command\{{\s*Name: +\"({_NAME})|\bcommandName: \"({_NAME})",
    rf"(?m)^\s*(?:export const command =|command:) [\"']({_NAME})(?: [<\[].*)?[\"'][,;]?\s*"
    r"(?:export const )?(?:desc|alias)",
    rf"\.subcommand\(\s*(?:\w+::)+\w+\(\"({_NAME})\"|(?m:^\s*desc [\"']({_NAME})[^\n]*[\"'], )",
    r"(?m)^\s*(\w+) +\S+ +`[^`]*\bcmd:",
    r"\bclass (\w+?)(?:Command)?(?:\(\))? ?: (?:\w*CliktCommand|\w*ParsableCommand)",
)
_DISPATCH = rf"(?m)^\s*case [\"']({_NAME})[\"'][:,]|^[ \t]*({_NAME})(?:\|[\w|-]+)?\)(?:\s|$)"
_READS_ARGUMENTS = r"os\.Args|process\.argv|sys\.argv|case \"?\$\{?(?:1|cmd|command)\b"
_SIGNS = re.compile(
    rb"--[a-z]|[Oo]ption[(<]|[Ff]lag|[Cc]ommand|add_parser|clap|structopt|argh|Args|argv|_argument|\$1"
)


class Entry(NamedTuple):
    name: str  # In lower case, with hyphens between words. A flag's begins with `--`.
    command: str  # For a flag, the subcommand that is declared last before it.
    default: str = ""  # As written.


def normal_name(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])|_", "-", name).lower()


@per_tree
def entries(tree: Tree, path: str) -> list[Entry]:
    def compute(data: bytes) -> list[tuple[str, str, str]]:
        is_script = source_type(path) or data.startswith(b"#!")
        if not is_script or not _SIGNS.search(data):
            return []
        text = data.decode("latin-1")
        commands = sorted(_subcommands(tree, path, text))
        rows, command = [], ""
        for _, name, default in sorted([*((at, n, "") for at, n in commands), *_flags(path, text)]):
            name = normal_name(name)
            is_flag = name.startswith("--")
            command = command if is_flag else name
            rows.append((name, command if is_flag else "", default))
        return rows

    return list(map(Entry._make, tree.derive(f"command line {extension(path)}", path, compute)))


def _names(pattern: str, text: str) -> Iterator[tuple[int, str]]:
    for match in re.finditer(pattern, text):
        line = text[text.rfind("\n", 0, match.end()) + 1 : match.end()]
        if not line.lstrip().startswith(("//", "# ", "* ")):
            yield match.start(), match[match.lastindex or 0]


def _subcommands(tree: Tree, path: str, text: str) -> Iterator[tuple[int, str]]:
    for pattern in _SUBCOMMANDS:
        for start, name in _names(pattern, text):
            yield start, re.sub(r"_(?:command|cmd|group)$|_$", "", name)
    if re.search(_READS_ARGUMENTS, text):
        yield from _names(_DISPATCH, text)
    is_derived = extension(path) == "rs" and re.search(r"derive\(.*(?:Subcommand|StructOpt)", text)
    file = source_files.source_file(tree, path) if is_derived else None
    for enum in file.children() if file else ():
        for variant in enum.children if re.search("Subcommand|StructOpt", enum.preamble) else ():
            if variant.kind == "variant":
                renamed = re.findall(rf'#\[\w+\(.*\bname = "({_NAME})"', variant.preamble)
                yield variant.declaration.start, [variant.name, *renamed][-1]


def _flags(path: str, text: str) -> Iterator[tuple[int, str, str]]:
    suffix = extension(path)
    read = {"go": _in_go, "rs": _in_rust}.get(suffix, _in_calls)
    patterns = [*_OTHER_FLAGS, *(p for sign, p in _DERIVED_FLAGS.items() if re.search(sign, text))]
    others = ((start, name, "") for pattern in patterns for start, name in _names(pattern, text))
    return ((start, "--" + name, default) for start, name, default in (*read(text), *others))


def _written(text: str, value: Sequence[Token]) -> str:
    return text[value[0].start : value[-1].end][:200] if value else ""


def _keywords(arguments: list[list[Token]]) -> dict[str, Sequence[Token]]:
    """Return a call's keyword arguments, and the keys of an object that it is given."""
    entries = [
        *arguments,
        *(e for a in arguments if a[0].kind == "{" for e in tokens.split(a[0].items)),
    ]
    return {pair[0].content: pair[1] for pair in map(tokens.keyed, entries) if pair}


def _in_calls(text: str) -> Iterator[tuple[int, str, str]]:
    """Read argparse, click, typer, commander, yargs, oclif, picocli, Clikt, Symfony and the like."""
    for call in re.finditer(_FLAG_CALL, text):
        group, *chained = tokens.statement(text, "", call.end() - 1) or [tokens.NOTHING]
        arguments = tokens.split(group.items)
        keywords = _keywords(arguments)
        strings = [
            token.content
            for argument in arguments
            for outer in argument
            for token in (outer, *outer.items)
            if token.kind == "string" and not re.match("help|desc", argument[0].text)
        ]
        names = [
            n for each in strings if each.startswith("-") for n in re.findall(_LONG_FLAG, each)
        ]
        default = next((keywords[key] for key in keywords if key.lower().startswith("default")), ())
        if [each.text for each in chained[:2]] == [".", "default"] and len(chained) > 2:
            default = chained[2].items
        elif names and len(arguments) == 3 and arguments[1][0].kind == "string" and not keywords:
            default = arguments[2] if not arguments[1][0].content.startswith("-") else ()
        if not names:
            names = _unnamed_flag(
                text, call, strings[:1] if arguments and len(arguments) > 1 else []
            )
        if keywords.get("action", [tokens.NOTHING])[0].content == "store_true":
            yield from ((call.start(), name, "False") for name in names)
        else:
            yield from ((call.start(), name, _written(text, default)) for name in names)


def _unnamed_flag(text: str, call: re.Match[str], first_string: list[str]) -> list[str]:
    """Return the name of a flag that is spelt without hyphens, or is named after its variable."""
    before = text[max(0, call.start() - 160) : call.end()]
    if re.search(r"(?:\.option|addOption|\.Flag)\($", before):
        return [each for each in first_string if re.fullmatch(_NAME, each)]
    holder = re.search(
        r"(\w+)(?:: [^=\n]+= ?typer\.Option|: Annotated\[[^=]*?Option|(?:: \S+)? by option"
        r"|['\"]?: Flags\.\w+)\($",
        before,
    )
    if not holder and before.rstrip("( ").endswith(("@Option", "@Flag")):
        holder = re.compile(r"(?s).{0,400}?\bvar (\w+)").match(text, call.end())
    return [holder[1]] if holder else []


def _in_go(text: str) -> Iterator[tuple[int, str, str]]:
    """Read the flag package, pflag with cobra, and urfave/cli."""
    for call in re.finditer(_GO_FLAG, text):
        group = tokens.statement(text, "//", call.end() - 1)[0]
        arguments = tokens.split(group.items)
        index = next((n for n, each in enumerate(arguments[:2]) if each[0].kind == "string"), None)
        if index is not None and len(arguments) > 2:
            default = arguments[-2] if len(arguments) - index > 2 + call[0].endswith("P(") else []
            yield call.start(), arguments[index][0].content, _written(text, default)
    for literal in re.finditer(r"\w+Flag\{", text):
        fields = _keywords(tokens.split(tokens.statement(text, "//", literal.end() - 1)[0].items))
        if "Name" in fields and fields["Name"][0].kind == "string":
            name = fields["Name"][0].content.partition(",")[0]
            yield literal.start(), name, _written(text, fields.get("Value", ()))


def _in_rust(text: str) -> Iterator[tuple[int, str, str]]:
    """Read the attributes of clap, structopt and argh."""
    for attribute in re.finditer(r"#\[(?:arg|clap|structopt|argh)\(", text):
        group = tokens.statement(text, "//", attribute.end() - 1)[0]
        arguments = tokens.split(group.items)
        keywords = _keywords(arguments)
        field = re.compile(
            r"(?m)^\s*(?:pub(?:\(\w+\))? )?(?:r#)?(\w+): |\] (?:pub )?(\w+): "
        ).search(text, group.end, group.end + 2000)
        if not {"long", "switch", "option"}.isdisjoint(argument[0].text for argument in arguments):
            named = [keywords[key][0].content for key in keywords if re.search("long$|alias$", key)]
            own = [field[field.lastindex or 0]] if field and "long" not in keywords else []
            default = next((keywords[key] for key in keywords if key.startswith("default")), ())
            yield from ((attribute.start(), name, _written(text, default)) for name in named + own)
