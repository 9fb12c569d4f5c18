"""The import statements of each language, read alike in source files and in samples."""

import re
from collections.abc import Iterator
from typing import NamedTuple

EVERYTHING = "*"


class Import(NamedTuple):
    module: str
    name: str  # "" for the module itself, or EVERYTHING.
    alias: str  # The name that it binds.
    at: int  # The offset of `name`, or of `module` if there is none.


def _listed(module: str, match: re.Match[str], group: int, rename: str = "as") -> Iterator[Import]:
    names = re.sub(r"(?:#|//)[^\n]*", lambda comment: " " * len(comment[0]), match[group])
    entry = rf"(?:^|,)\s*+(?:type +(?=\w))?(\*|[\w$]+)(?:\s*{rename}\s*([\w$]+))?"
    for each in re.finditer(entry, names):
        yield Import(module, each[1], each[2] or each[1], match.start(group) + each.start(1))


def python(text: str) -> Iterator[Import]:
    for match in re.finditer(
        r"(?m)^[ \t]*+(?:>>> )?(?:from ([\w.]+) import (?:\(([^()]*)\)|([^\n;]+))"
        r"|import ([\w., ]+)(?=\s*(?:#|$)))",
        text,
    ):
        if match[1]:
            yield from _listed(match[1], match, 2 if match[2] is not None else 3)
            continue
        for each in re.finditer(r"(?:^|, *)([\w.]+)(?: as (\w+))?", match[4]):
            root, start = each[1].partition(".")[0], match.start(4) + each.start(1)
            yield Import(each[1], "", each[2] or "", start)
            if not each[2]:
                yield Import(root, "", root, start)


def javascript(text: str) -> Iterator[Import]:
    for match in re.finditer(
        r"\b(import|export) (?:type )?(?:([\w$]+),? ?)?(?:\{([^{}]*)\}|(\*)(?: as ([\w$]+))?)?"
        r"\s*from ['\"]([^'\"\s]+)['\"]",
        text,
    ):
        module = match[6]
        if match[2]:
            yield Import(module, "default", match[2], match.start(2))
        if match[3]:
            yield from _listed(module, match, 3)
        elif match[4]:
            yield Import(module, "" if match[5] else EVERYTHING, match[5] or "", match.start(6))
    required = r"(?:const|let|var) (?:([\w$]+)|\{([^{}]*)\}) ?= ?require\(['\"]([^'\"\s]+)['\"]\)"
    for match in re.finditer(required + r"(?![.(])", text):
        if match[1]:
            yield Import(match[3], "default", match[1], match.start(1))
        else:
            yield from _listed(match[3], match, 2, ":")


def go(text: str) -> Iterator[Import]:
    for block in re.finditer(r'(?m)^[ \t]*import (?:\([^()]*\)|(?:\w+ )?"\S+")', text):
        for match in re.finditer(r'(?:\b(?!import)(\w+) )?"(\S+)"', block[0]):
            last = re.sub(r"[/.]v\d+$", "", match[2]).rpartition("/")[2]
            alias = match[1] or last.removeprefix("go-").removesuffix("-go")
            yield Import(match[2], "", alias, block.start() + match.start(2))


def rust(text: str) -> Iterator[Import]:
    for statement in re.finditer(r"\buse (?:::)?(\w[\w\s:{},*]*+);", text):
        prefixes: list[str] = [""]
        entry = r"((?:\w+::)*+)(?:(\{)|(\w+|\*)(?: as (\w+))?)|\}"
        for match in re.finditer(entry, statement[1]):
            if match[0] == "}":
                prefixes = prefixes[:-1] or [""]
            elif match[2]:
                prefixes.append(prefixes[-1] + match[1])
            else:
                module = (prefixes[-1] + match[1]).removesuffix("::")
                start = statement.start(1) + match.start(3)
                if not module or match[3] == "self":
                    module = module or match[3]
                    yield Import(module, "", match[4] or module.rpartition(":")[2], start)
                else:
                    yield Import(module, match[3], match[4] or match[3], start)


def jvm(text: str) -> Iterator[Import]:
    pattern = r"(?m)^[ \t]*import (?:static )?((?:\w+\.)*\w+)\.(\w+|\*)(?: as (\w+))?"
    for match in re.finditer(pattern, text):
        yield Import(match[1], match[2], match[3] or match[2], match.start(2))


def php(text: str) -> Iterator[Import]:
    pattern = r"(?m)^[ \t]*use (?:function )?\\?((?:\w+\\)*\w+)\\(?:\{([^{}]*)\}|([\w ]+));"
    for match in re.finditer(pattern, text):
        yield from _listed(match[1], match, 2 if match[2] is not None else 3)


def elixir(text: str) -> Iterator[Import]:
    pattern = r"(?m)^[ \t]*alias ((?:\w+\.)*\w+)\.(?:\{([^{}]*)\}|(\w+(?:, as: \w+)?))"
    for match in re.finditer(pattern, text):
        yield from _listed(match[1], match, 2 if match[2] is not None else 3, ", as:")


def none(text: str) -> Iterator[Import]:
    """For languages whose imports bind no single name."""
    return iter(())
