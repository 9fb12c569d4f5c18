"""Find the flags and subcommands in a command, and in a program's pasted help."""

import re
from collections.abc import Iterator

from truelore.core.patterns import lazy
from truelore.verify.claims.page import Code
from truelore.verify.claims.reference import Command, Token

OWN_PROGRAM = "."  # `cargo run` or `go run` starts the project's program, whatever its name.
FLAG = r"--[A-Za-z][\w-]*[A-Za-z0-9]"
_SUBCOMMAND = lazy(r"[a-z][a-z0-9]*(?:[-_:][a-z0-9]+)*")
_MAX_SUBCOMMANDS = 3
_LISTED_COMMAND = r" {2,4}([a-z][\w:-]*)\*?  +\S"
_LAUNCHER = lazy(
    r"(?P<own>cargo run(?: (?!-- )\S+)* --|go run \.\S*|swift run \S+"
    r"|dotnet run(?: (?!-- )\S+)* --) "
    r"|(?:(?:python[\d.]*|py)(?: -m)?|node|tsx|bun|ruby|php|bash|sh|npx(?: -y)?|bunx|uvx"
    r"|pipx run|pnpm (?:dlx|exec)|yarn dlx) (?!-)"
)


def in_command(command: Command) -> Iterator[tuple[Token, str]]:
    """Yield each flag and subcommand, with the program and the subcommands before it."""
    words = command.words
    launcher = _LAUNCHER.match(" ".join(word for word, _ in words) + " ")
    words = words[launcher[0].count(" ") :] if launcher else words
    if launcher and launcher["own"]:
        words = [(OWN_PROGRAM, 0), *words]
    if len(words) < 2 or not re.fullmatch(r"[\w@./-]+", words[0][0]):
        return
    path, may_be_subcommand = [re.sub(r"(?<=\w)@[\w.]+$", "", words[0][0])], True
    for word, offset in words[1:]:
        if word == "--" or (word[0] in "<>" and not word.endswith(">")):
            return
        if flag := re.match(rf"\[?({FLAG})(?:$|[=\]])", word):
            yield (flag[1], offset + flag.start(1)), " ".join(path)
        may_be_subcommand &= bool(_SUBCOMMAND.fullmatch(word)) and len(path) <= _MAX_SUBCOMMANDS
        if may_be_subcommand:
            yield (word, offset), " ".join(path)
            path.append(word)


def in_help(code: Code) -> Iterator[tuple[Token, str]]:
    """The program is "" where the text has no line of usage."""
    path, lists_commands = "", False
    for line in re.finditer(r"(?m)^.*$", code.text):
        if usage := re.match(r"(?i:usage):\s+((?:[\w./-]+ )*[\w./-]+)", line[0]):
            path = " ".join(word for word in usage[1].split() if not word.isupper())
        elif line[0].strip().endswith(":") and not line[0].startswith("  "):
            lists_commands = "commands" in line[0].lower()
        elif flags := re.match(rf"\s*(?:-\w(?: \S+)?,? )?{FLAG}(?:(?:, | / ){FLAG})*", line[0]):
            is_described = re.match(
                r"(?:[ =]\S+)*(?:  |\t)|(?:[ =][<\[A-Z]\S*)+$", line[0][flags.end() :]
            )
            for flag in re.finditer(FLAG, flags[0]) if path or is_described else ():
                yield (flag[0], code.offset(line.start() + flag.start())), path
        elif path and lists_commands and (entry := re.match(_LISTED_COMMAND, line[0])):
            yield (entry[1], code.offset(line.start() + entry.start(1))), path
