"""The scripts that agents' settings run, as hooks, MCP servers and status lines. Nothing is run."""

import json
import posixpath
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from truelore.core.errors import DocumentError
from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.documents.document import Document
from truelore.project.discovery import is_vendored, matcher
from truelore.verify.claims import shell
from truelore.verify.claims.reference import UNKNOWN_FOLDER, Command
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import basename, folder_of, is_source

_MAX_COMMAND = 10_000
# The group is the folder of the project or plugin that the settings are for.
_PROJECT_SETTINGS = lazy(
    r"(.*/)?(?:\.claude/settings(?:\.local)?\.json|\.mcp\.json|\.codex/(?:hooks\.json|config\.toml)"
    r"|\.gemini/settings\.json|\.cursor/(?:hooks|mcp)\.json|opencode\.jsonc?|\.vscode/mcp\.json"
    r"|\.github/hooks/[^/]+\.json|\.windsurf/hooks\.json|\.kiro/settings/mcp\.json)"
)
_PLUGIN_SETTINGS = lazy(
    r"(.*/)?(?:hooks/hooks\.json|\.\w+-plugin/plugin\.json|gemini-extension\.json)"
)
_COMMAND_KEYS = ("command", "bash", "powershell", "apiKeyHelper")
# Stand-ins for the variables that name those folders, spelt so that they read as paths.
_PROJECT, _PLUGIN = "@project", "@plugin"
_ROOTS = {
    _PROJECT: re.compile(
        r"\$\{(?:[A-Z]+_PROJECT_DIR(?::-[^}]{0,40})?|workspaceFolder|workspaceRoot)\}"
        r"|\$[A-Z]{1,20}_PROJECT_DIR\b|\$\(git rev-parse --show-toplevel\)"
    ),
    _PLUGIN: re.compile(
        r"\$\{(?:(?:[A-Z]+_)?PLUGIN_ROOT|extensionPath)\}|\$(?:[A-Z]{1,20}_)?PLUGIN_ROOT\b"
    ),
}
_INTERPRETER = lazy(
    r"(?:ba|z|da|fi)?sh|source|\.|python[\d.]*|py|uvx?|node|deno|bunx?|npx|pnpm|tsx|ts-node|ruby"
    r"|perl|php|go|pwsh|powershell"
)
_RUNS_NO_FILE = ("-c", "-lc", "-m", "--eval", "-Command")
_STRING_OR_COMMENT = lazy(r'"(?:[^"\\\n]|\\.)*+"?|//.*|/\*(?s:.*?)(?:\*/|\Z)|,(?=\s*+[\]}])')
_PLAIN_PATH = lazy(r"[\w.@+][\w.@+/ -]*")


def settings_files(checkout: Checkout) -> list[str]:
    excluded = matcher(checkout.project.config.exclude)
    return [
        path
        for path in checkout.versions
        if path.endswith((".json", ".jsonc", ".toml"))
        if _PROJECT_SETTINGS.fullmatch(path) or _PLUGIN_SETTINGS.fullmatch(path)
        if not (path in checkout.files.symlinks or is_vendored(path) or excluded(path))
    ]


def claims_of(document: Document) -> list[Claim]:
    """Return a claim for each script, named by its path from the top of the project."""
    plugin = _PLUGIN_SETTINGS.fullmatch(document.path)
    match = plugin or _PROJECT_SETTINGS.fullmatch(document.path)
    base = (match[1] or "") if match else ""
    claims: list[Claim] = []
    cursors: dict[tuple[str, str], int] = {}
    for entry in _tables(_load(document)):
        for line, sources in _command_lines(entry):
            for place, written in _scripts(line, entry.get("cwd")):
                root, _, rest = place.partition("/")
                # A plugin runs in its user's project, which is not this one.
                if plugin and root != _PLUGIN:
                    continue
                name = posixpath.normpath(base + (rest if root in _ROOTS else place))
                start = _locate(document, sources, written, cursors)
                if start >= 0 and not name.startswith(".."):
                    row = document.line_of(start)
                    column = start - document.line_starts[row - 1] + 1
                    folder = folder_of(document.path)
                    claims.append(
                        Claim("path", written, name, row, column, start, start, "script", folder)
                    )
    return claims


def _load(document: Document) -> object:
    try:
        if document.path.endswith(".toml"):
            return tomllib.loads(document.text)
        # Several hosts allow comments and trailing commas.
        text = _STRING_OR_COMMENT.sub(
            lambda m: m[0] if m[0].startswith('"') else "\n" * m[0].count("\n"), document.text
        )
        return json.loads(text) if text.strip() else {}
    except ValueError as error:
        raise DocumentError(document.path, f"{error}. Correct its syntax") from None
    except RecursionError:
        raise DocumentError(document.path, "it nests too deeply. Flatten it") from None


def _tables(settings: object) -> Iterator[dict[str, Any]]:
    """Yield every table that is not switched off, in the order of the file."""
    pending = [settings]
    while pending:
        value = pending.pop()
        if isinstance(value, list):
            pending += reversed(value)
        elif isinstance(value, dict) and value.get("enabled", not value.get("disabled")):
            yield value
            pending += reversed(value.values())


def _command_lines(entry: dict[str, Any]) -> Iterator[tuple[str, list[str]]]:
    """Yield each command as a shell line, with the strings that it is made of."""
    arguments = entry.get("args")
    for command in filter(None, map(entry.get, _COMMAND_KEYS)):
        words = [*command] if isinstance(command, list) else [command]
        words += arguments if isinstance(arguments, list) else []
        if all(isinstance(word, str) for word in words):
            quoted = (f"'{word}'" if " " in word else word for word in words[1:])
            if len(line := " ".join([words[0], *quoted])) <= _MAX_COMMAND:
                yield line, words


def _with_stand_ins(text: str) -> str:
    for stand_in, pattern in _ROOTS.items():
        text = pattern.sub(stand_in, text)
    text = text.replace("${/}", "/").replace("${pathSeparator}", "/")
    return re.sub(r"""(["'])([\w.@+/-]+)\1""", r"\2", text)


def _scripts(line: str, cwd: object) -> Iterator[tuple[str, str]]:
    """Yield the place of each script that a line runs, and its path as the line has it."""
    start = shell.enter("", _with_stand_ins(cwd)) if isinstance(cwd, str) else ""
    commands = shell.commands(_with_stand_ins(line).replace("\n", " ; "), start)
    tested: set[str] = set()  # A script that is looked for first is optional.
    for command in commands:
        words = [word.strip("'\"") for word, _ in command.words]
        if not {"test", "[", "[["}.isdisjoint(words[:3]):
            tested.update(words)
        elif words[1:2] in (["-c"], ["-lc"]) and words[0].endswith("sh") and words[2:]:
            commands += shell.commands(words[2], command.folder)
        elif (script := _script(words)) and script not in tested:
            root, _, rest = script.partition("/")
            if root in _ROOTS:
                yield script, rest
            elif (folder := _working_folder(command, words)) != UNKNOWN_FOLDER:
                yield posixpath.join(folder, script), script


def _script(words: list[str]) -> str | None:
    for index, word in enumerate(words):
        if word in _RUNS_NO_FILE or (word == "-e" and not words[0].endswith("sh")):
            return None
        is_program = index == 0 and "/" in word and not _INTERPRETER.fullmatch(basename(word))
        is_argument = is_source(word) or (index == 1 and "/" in word and words[0].endswith("sh"))
        if is_program or is_argument:
            return word if _PLAIN_PATH.fullmatch(word) else None
        # `uv run` has been taken off the front, and may have left its options.
        if index == 0 and not (word.startswith("-") or _INTERPRETER.fullmatch(basename(word))):
            return None
    return None


def _working_folder(command: Command, words: list[str]) -> str:
    if "--directory" in words[:-1]:
        return shell.enter(command.folder, words[words.index("--directory") + 1])
    return command.folder


def _locate(
    document: Document, sources: list[str], path: str, cursors: dict[tuple[str, str], int]
) -> int:
    """Return the offset of `path` in the next copy of the string that has it, or -1."""
    source, text = next((each for each in sources if path in each), path), document.text
    # The path may also stand elsewhere, as in a list of permissions.
    for spelling in (json.dumps(source, ensure_ascii=False), source):
        with suppress(ValueError):
            start = text.index(path, text.index(spelling, cursors.get((source, path), 0)))
            cursors[source, path] = start + len(path)
            return start
    return text.find(path)
