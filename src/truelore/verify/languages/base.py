"""What truelore needs to know about a programming language and its tools.

A language's module sets `LANGUAGE`, and leaves out the fields that do not apply. Patterns are
strings and libraries are imported inside functions, so that loading a language costs little.
"""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from truelore.core.patterns import lazy

Dependencies = Iterable[tuple[str, str]]  # Names, each with a version constraint or "".

_DISABLED = lazy(rb"\s*#(?!define|include|import|if|el|pragma)[A-Za-z]")  # A line of code.
_QUOTED = lazy(rb"\"[^\"]*\"?|'[^']*'|`[^`]*`")


def in_hash_comment(before: bytes) -> bool:
    return b"#" in before and bool(_DISABLED.match(before) or b"# " in _QUOTED.sub(b"", before))


def in_slash_comment(before: bytes) -> bool:
    if before.lstrip().startswith((b"//", b"/*", b"* ")):
        return True
    return b"// " in before and b"// " in _QUOTED.sub(b"", before)


class Grammar(NamedTuple):
    """A tree-sitter grammar. Each field from `type` on lists the types of node that have a role."""

    package: str
    dialect: str  # A name from `syntax/dialects.py`.
    entry: str = "language"  # The package's function that gives the grammar.
    reader: str = ""  # A module in `syntax`, if the type of a node does not show its role.
    type: str = ""
    function: str = ""
    variable: str = ""
    variant: str = ""
    variants: str = ""  # Each child is a variant.
    namespace: str = ""
    extension: str = ""
    base: str = ""  # It names a parent from within the type's body.
    open: str = ""  # The type around it takes members of any name.
    macro: str = ""


class FileType(NamedTuple):
    suffixes: str  # In lower case, separated by spaces.
    grammar: Grammar | None = None  # Without one, definitions are found by keyword.
    # Given the text before a word on its line, says whether the word is in a comment.
    in_comment: Callable[[bytes], bool] = in_slash_comment
    docstring_quotes: bytes = b""


def in_hash_or_slash_comment(before: bytes) -> bool:
    return in_hash_comment(before) or in_slash_comment(before)


def in_comment_after(*markers: bytes) -> Callable[[bytes], bool]:
    """Return the comment rule of a language whose comments run from a marker to the line's end."""
    return lambda before: any(m in before and m in _QUOTED.sub(b"", before) for m in markers)


class Package(NamedTuple):
    """What a manifest says of the package that it makes."""

    name: str = ""  # A manifest without one may still give its version to the packages below it.
    version: str = ""
    inherits_version: bool = False
    extras: Mapping[str, str] = {}  # Each extra or feature, and what it turns on.
    groups: Mapping[str, str] = {}  # The same for groups of dependencies.
    development: Sequence[str] = ()  # The dependencies that its users do not get.


class Manifest(NamedTuple):
    """Its readers may raise ValueError or RecursionError."""

    files: str  # A pattern for the file's name.
    read: Callable[[str], Dependencies] = lambda _: ()
    package: Callable[[str], Package] | None = None


class Tasks(NamedTuple):
    bodies: dict[str, str]  # Each task's name, and what it runs.
    is_complete: bool  # False if includes, patterns or code may define more.


class Invocation(NamedTuple):
    """What a task runner does with the operands on its command line."""

    tasks: slice = slice(1)  # Which operands name tasks.
    weak: bool = False  # They may name something else, such as an installed program.
    runs_files: bool = False  # From `tasks.start` on, the operands are paths instead.


class TaskRunner(NamedTuple):
    name: str  # It is stored in claims, so it must not change.
    programs: str  # The commands that start it, separated by spaces.
    noun: str  # What it calls a task.
    files: str  # A pattern for the names of the files that define tasks,
    parse: Callable[[str], Tasks]  # It may raise ValueError or RecursionError.
    fragments: str = ""  # and one for those that such a file loads.
    # Given the program and one or more operands; None if the command runs no task.
    invocation: Callable[[str, list[str]], Invocation | None] = lambda _, __: Invocation()
    searches_parents: bool = True  # It looks for its file in the folders above, too.
    builds_files: bool = False  # Any file may be given as a task.
    is_run_by_users: bool = False  # A README may mean it to be run in the reader's project.
    takes_paths: bool = False  # Its other arguments may be paths.
    task_options: str = ""  # If set, the values of these options name the tasks, not operands.
    # It matches an argument that names a task; its one group is the name.
    name_pattern: str = r"['\"]?([A-Za-z_][\w:./-]*)(?:\[.*)?['\"]?"
    built_in: str = ""  # A pattern for the tasks that it has without being told.
    # Given a task, the endings of the paths of files that define it by being there,
    task_files: Callable[[str], Iterable[str]] = lambda _: ()
    # and what code contains if it defines the task in a way that `parse` does not see.
    spelling: Callable[[str], str] = lambda _: ""
    # It ends a namespace. Libraries keep to their own, so the project's namespaces are complete.
    separator: str = ""


class Language(NamedTuple):
    """Fields of type `str` are regular expressions that must match in full, except `name`."""

    file_types: Sequence[FileType]
    name: str = ""  # As prose and manifests call it, in lower case.
    aliases: Sequence[str] = ()
    # How many numbers of its own version tell releases apart; 0 if no manifest gives the version.
    release_parts: int = 0
    tools: Mapping[str, int] = {}  # The same for its other compilers, runtimes and build tools.

    manifests: Sequence[Manifest] = ()
    package_files: Sequence[str] = ()  # The files that make a folder a package,
    project_files: Sequence[str] = ()  # and those that only suggest a project of its own.
    package_names: str = ""  # Names that can only be packages, although they look like paths.

    task_runners: Sequence[TaskRunner] = ()
    command_fences: Sequence[str] = ()  # The names of code fences that hold its commands.
    command_wrappers: str = ""  # Commands that run the rest of their line.
    package_launchers: str = ""  # Commands that run a package without installing it.

    bare_files: str = ""  # File names that have no suffix.
    code_files: str = ""  # File names that count as code, although their suffix is one of data.
    script_files: str = ""  # File names in which a variable may be local or the environment's.
    stub_files: str = ""  # File names that only describe code which is elsewhere.
    conventional_stems: str = ""  # Names, less the suffix, of files that any project may have.

    route_calls: str = ""  # Functions that declare a route, besides those named after a method.
    route_files: str = ""  # It is searched for in paths; its one group is the route.

    standard_owners: Collection[str] = ()  # The standard library's modules and types.
    is_standard_function: Callable[[str], object] = lambda _: False
    standard_variables: str = ""  # Environment variables that its tools read.


def table(value: Any, *keys: str) -> dict[str, Any]:
    """Return the table at `keys` in parsed JSON or TOML, or an empty one."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def versioned(dependencies: dict[str, Any]) -> Dependencies:
    """Read a table whose values are constraints, or tables with a `version`."""
    for name, spec in dependencies.items():
        yield name, str(spec.get("version", "") if isinstance(spec, dict) else spec)


def find_all(pattern: str) -> Callable[[str], Dependencies]:
    """Return a manifest reader, from a pattern whose two groups are a name and a constraint."""
    return lambda text: re.findall(pattern, text, re.MULTILINE)


def first(pattern: str, text: str) -> str:
    """Return the one group of the pattern's first match, or nothing."""
    match = re.search(pattern, text, re.MULTILINE)
    return match[1] if match else ""


def at_least(name: str, pattern: str, text: str) -> Dependencies:
    """Read the minimum versions that the pattern's one group gives without an operator."""
    return [(name, f">={version}") for version in re.findall(pattern, text, re.MULTILINE)]


def strings(value: Any) -> list[str]:
    """Return a parsed value that may be one string or a list of them, as a list."""
    values = value if isinstance(value, list) else [value]
    return [each for each in values if isinstance(each, str)]


def bodies(entries: dict[str, Any]) -> dict[str, str]:
    return {name: str(body) for name, body in entries.items()}


def toml(text: str) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(text)


def json_with_comments(text: str) -> dict[str, Any]:
    import json

    string = r'("(?:[^"\\\n]|\\.)*+"?)'
    text = re.sub(rf"{string}|//.*|/\*(?s:.*?)(?:\*/|\Z)", r"\1", text)
    return table(json.loads(re.sub(rf"{string}|,(?=\s*+[}}\]])", r"\1", text)))


def after(*subcommands: str, weak: bool = False) -> Callable[[str, list[str]], Invocation | None]:
    """Return the invocation of a runner whose task follows a subcommand, as in `deno task x`."""
    return lambda _, words: Invocation(slice(1, 2), weak) if words[0] in subcommands else None
