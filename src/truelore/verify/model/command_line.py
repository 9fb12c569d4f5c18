"""The flags and subcommands that a file declares, with each language's usual parsers.

They are declared by calls, attributes and tags, mostly inside functions. So they are found by
their opening words, and read as tokens from there.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from truelore.verify.code.filetypes import extension, source_type
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.model import source_files
from truelore.verify.syntax import tokens
from truelore.verify.syntax.tokens import Token

_MAX_LINE = 1000
_LONG_FLAG = r"--(?:\[no-\])?([A-Za-z][\w-]*)"
_NAME = r"[A-Za-z][\w:-]*"
_QUOTED_NAME = rf"[\"'`]({_NAME})"


class _Form(NamedTuple):
    """A way to declare something. The last group of `pattern` that matches is its name."""

    sign: str  # A pattern that starts with plain text, and so is found quickly.
    pattern: str  # It starts on the sign's line,
    reach: int = 0  # and may run this far past that line's end.
    needs: tuple[str, ...] = ()  # One of these must be in the file.


_GO_TYPES = "String|Bool|U?[Ii]nt|Float|Duration|Count|Var|Func|Text|IP"
_GO_CALL = _Form(
    rf"\.(?:{_GO_TYPES})", rf"\b(?:\w*[Ff]lag\w*(?:\(\))?|\w{{0,2}}fs|f)\.(?:{_GO_TYPES})\w*\("
)
_CALLS = (
    _Form("ption", r"[Oo]ption(?:<[^<>()]*>)?\(|@Option "),
    _Form("rgument", r"[Aa]dd_?[Aa]rgument\("),
    _Form("lag", r"(?:[Ff]lag|Flags\.\w+)\(|@Flag "),
    _Form(r"\.o(?:n|pt)\(", r"\.o(?:n|pt)\((?=\s*[\"']-)", 40),
    _Form("@Parameter", r"@Parameter\("),
)
_OPTION_KEY = r"^\s*[\"']?([\w-]+)[\"']?: \{(?:[^{}]*?,)??\s*(?:type|short|alias|desc\w*):"
_FLAGS = (
    _Form(
        "--[A-Za-z]",
        r"(?:\bcase |[=!]= ?|\.(?:includes|has|contains|indexOf|starts[Ww]ith)\(|\bwhen )"
        rf"(?:[\"']-\w[\"'], )?[\"']{_LONG_FLAG}=?[\"']"
        rf"|[\"']{_LONG_FLAG}[\"'](?= in | ?=>| ?\| ?[\"']-|: (?:String|Boolean|Number))"
        rf"|^[ \t]*\(?(?:-\w\s?\|\s?)?{_LONG_FLAG}(?:=\*)?(?:\s?\|\s?-[\w=*-]+)*\)"  # A shell's.
        rf"|^[ \t]+(?:-\w,? )?{_LONG_FLAG}(?:[ =]\S+)?  +[A-Z]",  # A usage text.
    ),
    _Form("long[(:]", rf"\.long\(\"({_NAME})\"\)|\blong:\"({_NAME})\""),
    _Form("_argument", rf"\{{ ?\"({_NAME})\",\s*(?:no|required|optional)_argument"),
    _Form("option :", r"^\s*(?:method_|class_)?option :(\w+)"),
    _Form(r": \{", _OPTION_KEY, 200, ("parseArgs", "meow", "yargs", "citty")),
    _Form(": :", r"(\w+): :(?:boolean|string|integer|float|count|keep)\b", 0, ("OptionParser",)),
    _Form('help:"', r"^\s*(\w+) +\S+ +`(?![^`]*(?:cmd|arg)\b)"),
)
# In these languages, a file that declares any has one of the words.
_SIGNS = {
    "rs": (b"clap", b"#[arg", b"Subcommand", b"structopt", b"argh", b"Arg::", b"env::args"),
    "go": (b"lag", b"Command", b"os.Args", b'help:"', b'long:"'),
}
_READS_ARGUMENTS = ("os.Args", "process.argv", "sys.argv")
_SHELL_CASES = tuple(f'case "${name}' for name in ("1", "{1", "cmd", "command"))
_SUBCOMMANDS = (
    _Form(
        r"ommand(?:\(|\{|:| =|Name:|\b(?<=[te]Command))",
        rf"\b[Aa]dd_?[Cc]ommand\((?:[\w.]+, *)?(?:name=)?\s*{_QUOTED_NAME}"
        r"|(?:\.[Cc]ommand|new Command|@Command|AsCommand|CliktCommand)\(\s*(?:name ?[=:] ?)?\[?"
        rf"{_QUOTED_NAME}(?:[\"'`]| [<\[])|Command\{{\s*Name: +\"({_NAME})"
        rf"|\bcommandName: \"({_NAME})|\.subcommand\(\s*(?:\w+::)+\w+\(\"({_NAME})\""
        rf"|^\s*(?:export const command =|command:) {_QUOTED_NAME}(?: [<\[].*)?[\"'][,;]?\s*"
        r"(?:export const )?(?:desc|alias)"
        r"|\b(?:class|struct) (\w+?)(?:Command)?(?:\(\))? ?: "
        r"(?:\w*CliktCommand|\w*ParsableCommand)",
        100,
    ),
    _Form(r"\.group\(", rf"@\w+\.group\(\s*(?:name ?= ?)?{_QUOTED_NAME}", 100),
    _Form(
        r"@[\w.]*(?:command|group)\b",
        r"@[\w.]*(?:command|group)\b(?!\(\s*(?:name ?= ?)?[\"'])(?s:.*?)\bdef (\w+)",
        8000,
    ),
    _Form("add_[pt]", rf"\badd_(?:parser|typer)\(\s*(?:[\w.]+, *)?(?:name=)?{_QUOTED_NAME}", 100),
    _Form("Use: ", rf"\bUse: +\"({_NAME})"),
    _Form("setName", rf"\$this\s*->setName\({_QUOTED_NAME}", 0, ("Symfony",)),
    _Form("desc ", rf"^\s*desc {_QUOTED_NAME}[^\n]*[\"'], ", 0, ("Thor",)),
    _Form('cmd:"', r"^\s*(\w+) +\S+ +`"),
    _Form("case ", rf"^\s*case {_QUOTED_NAME}[\"'][:,]", 0, _READS_ARGUMENTS),
    _Form(r"\)", rf"^[ \t]*({_NAME})(?:\|[\w|-]+)?\)(?:\s|$)", 0, _SHELL_CASES),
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
        if not is_script or not _may_parse_arguments(path, data):
            return []
        text = source_files.without_tests(path, data).decode("latin-1")
        commands = sorted(_subcommands(tree, path, text))
        rows, command = [], ""
        for _, name, default in sorted([*((at, n, "") for at, n in commands), *_flags(path, text)]):
            name = normal_name(name)
            is_flag = name.startswith("--")
            command = command if is_flag else name
            rows.append((name, command if is_flag else "", default))
        return rows

    return list(map(Entry._make, tree.derive(f"command line {extension(path)}", path, compute)))


def _may_parse_arguments(path: str, data: bytes) -> bool:
    signs = _SIGNS.get(extension(path), (b"--", b"ption", b"ommand", b"lag", b"arg", b"case "))
    return any(sign in data for sign in signs)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.MULTILINE)


def _matches(forms: Iterable[_Form], text: str) -> Iterator[re.Match[str]]:
    for sign, pattern, reach, needs in forms:
        if needs and not any(word in text for word in needs):
            continue
        end, compiled = 0, _compiled(pattern)
        for found in re.finditer(sign, text):
            if found.start() < end:
                continue
            start = text.rfind("\n", 0, found.start()) + 1
            end = text.find("\n", found.end()) % (len(text) + 1)
            if end - start > _MAX_LINE or text[start:end].lstrip().startswith(("//", "# ", "* ")):
                continue
            for match in compiled.finditer(text, start, end + reach):
                if match.start() > end:
                    break
                yield match


def _names(forms: Iterable[_Form], text: str) -> Iterator[tuple[int, str]]:
    return ((match.start(), match[match.lastindex or 0]) for match in _matches(forms, text))


def _subcommands(tree: Tree, path: str, text: str) -> Iterator[tuple[int, str]]:
    for start, name in _names(_SUBCOMMANDS, text):
        yield start, re.sub(r"_(?:command|cmd|group)$|_$", "", name)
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
    others = ((start, name, "") for start, name in _names(_FLAGS, text))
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
    """Read argparse, click, typer, commander, yargs, oclif, picocli, Clikt and the like."""
    for call in _matches(_CALLS, text):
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
    for call in _matches([_GO_CALL], text):
        group = tokens.statement(text, "//", call.end() - 1)[0]
        arguments = tokens.split(group.items)
        index = next((n for n, each in enumerate(arguments[:2]) if each[0].kind == "string"), None)
        if index is not None and len(arguments) > 2:
            default = arguments[-2] if len(arguments) - index > 2 + call[0].endswith("P(") else []
            yield call.start(), arguments[index][0].content, _written(text, default)
    for literal in re.finditer(r"Flag\{", text):
        fields = _keywords(tokens.split(tokens.statement(text, "//", literal.end() - 1)[0].items))
        if "Name" in fields and fields["Name"][0].kind == "string":
            aliases = re.findall(r'"([\w-]{2,})"', _written(text, fields.get("Aliases", ())))
            for name in (fields["Name"][0].content.partition(",")[0], *aliases):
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
