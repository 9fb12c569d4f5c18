"""The tasks, paths and variables that shell commands name. Commands are read, never run."""

import posixpath
import re
from collections.abc import Iterator

from truelore.verify.claims import inline_code
from truelore.verify.claims.inline_code import Reference
from truelore.verify.languages import registry
from truelore.verify.languages.base import TaskRunner

UNKNOWN_FOLDER = "?"

_TOKEN = re.compile(r"""(?:[^\s'";&|]++|"[^"]*+"|'[^']*+')++|&&|\|\||[;|]""")
_PROMPT = re.compile(r"\s*(?:[$%❯>] +)?")
_ASSIGNMENT = re.compile(rf"({inline_code.ENV_NAME})=")
_TASK = re.compile(r"['\"]?([A-Za-z_][\w:./-]*)(?:\[.*)?['\"]?")
_WRAPPERS = registry.pattern(
    lambda language: language.command_wrappers,
    "(?:(?:sudo|time|env|export|exec|mise exec(?: --)?|{}) )*",
)
# Their arguments are things that they create, remove or fetch.
_NO_CLAIMS = frozenset(
    """
        mkdir touch rm rmdir echo printf tee curl wget git gh ssh scp docker ln tar unzip
        """.split()
)
_OUTPUT_FLAGS = re.compile(
    r">+|\d>+|-o|-O|--out(?:put|file|dir)?(?:-\w+)?|--(?:dest|target|log)\S*"
)
# Options that say where a runner looks, and so take a value.
_FOLDER_OPTIONS = frozenset({"-C", "--directory", "--prefix", "--cwd", "--dir", "-d"})
_ELSEWHERE_OPTIONS = frozenset(
    """
        -f --file --justfile -t --taskfile -w --workspace --workspaces -ws --filter -F -r
        --recursive -g --global --if-present
        """.split()
)

Token = tuple[str, int]


def references(line: str, folder: str = "") -> tuple[list[Reference], str]:
    """Return what one line refers to, and the folder that its `cd` commands end in."""
    found: list[Reference] = []
    for words in _commands(line):
        while words and (match := _ASSIGNMENT.match(words[0][0]) or words[0][0] == "export"):
            if isinstance(match, re.Match):
                found.append(Reference("env", match[1], match[1], words[0][1], weak=True))
            words = words[1:]
        wrappers = _WRAPPERS().match(" ".join(word for word, _ in words))
        words = words[wrappers[0].count(" ") if wrappers else 0 :]
        if not words:
            continue
        program = words[0][0]
        if program in ("cd", "pushd"):
            folder = _enter(folder, words[1][0] if len(words) > 1 else "~")
        if runner := registry.task_runners().get(program):
            found += _tasks(line, runner, words, folder)
        elif program not in _NO_CLAIMS and program not in ("cd", "pushd"):
            found += _paths(words[:-1] if program in ("cp", "mv") else words, folder)
    return found, folder


def _commands(line: str) -> Iterator[list[Token]]:
    prompt = _PROMPT.match(line)
    words: list[Token] = []
    for token in _TOKEN.finditer(line, prompt.end() if prompt else 0):
        if token[0].startswith("#"):
            break
        if token[0] in ("&&", "||", ";", "|"):
            yield words
            words = []
        else:
            words.append((token[0], token.start()))
    yield words


def _enter(folder: str, target: str) -> str:
    if folder == UNKNOWN_FOLDER or not re.fullmatch(r"[\w.@][\w.@/-]*", target):
        return UNKNOWN_FOLDER
    entered = posixpath.normpath(posixpath.join(folder, target))
    return "" if entered == "." else entered


def _paths(words: list[Token], folder: str) -> Iterator[Reference]:
    previous = ""
    for word, offset in words:
        if word.startswith("<<"):
            return
        if "/" in word or "." in word[1:]:
            quoted = word[0] in "'\""
            if not _OUTPUT_FLAGS.fullmatch(previous) and not word.startswith("@"):
                for found in inline_code.path_in(word.strip("'\""), offset + quoted, folder):
                    yield found._replace(detail="argument", weak=found.weak or found.kind != "path")
        previous = word


def _tasks(line: str, runner: TaskRunner, words: list[Token], folder: str) -> Iterator[Reference]:
    operands: list[Token] = []
    rest = iter(words[1:])
    for word, offset in rest:
        option, _, value = word.partition("=")
        if word == "--" or word[0] in "<>" or word[1:2] == ">":
            break
        if option in _FOLDER_OPTIONS:
            folder = _enter(folder, value or next(rest, ("~", 0))[0])
        elif option in _ELSEWHERE_OPTIONS:
            folder = UNKNOWN_FOLDER
            if not value and option not in ("-r", "--recursive", "--workspaces", "--if-present"):
                next(rest, None)
        elif not word.startswith("-") and not value and not word.isdigit():
            operands.append((word, offset))
    invocation = operands and runner.invocation(words[0][0], [word for word, _ in operands])
    if not invocation:
        return
    given = operands[invocation.tasks.start :]
    if invocation.runs_files:
        yield from _paths(given, folder)
        return
    weak = invocation.weak or len(given) > 3
    for index, (word, offset) in enumerate(operands[invocation.tasks]):
        if task := _TASK.fullmatch(word):
            start = offset + task.start(1) if index else words[0][1]
            text = line[start : offset + task.end(1)]
            yield Reference("command", text, task[1], start, runner.name, folder, weak)
