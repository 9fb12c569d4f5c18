"""The languages. To add one, write a module that sets `LANGUAGE`, and list it in `MODULES`."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module

from truelore.verify.languages.base import FileType, Language, TaskRunner

MODULES = (
    "python", "javascript", "go", "rust", "ruby", "java", "dotnet", "c", "php", "swift", "elixir",
    "hcl", "shell", "runners.general", "other",
)  # fmt: skip


@cache
def languages() -> list[Language]:
    """Return every language. None is imported until the first call."""
    return [import_module(f"{__package__}.{name}").LANGUAGE for name in MODULES]


@cache
def by_name() -> dict[str, Language]:
    """Return the languages by name and by alias."""
    return {name: each for each in languages() if each.name for name in (each.name, *each.aliases)}


@cache
def release_parts() -> dict[str, int]:
    """Return how many numbers tell releases apart, for each language and tool that has them."""
    own = {each.name: each.release_parts for each in languages() if each.release_parts}
    return own | {name: parts for each in languages() for name, parts in each.tools.items()}


@cache
def file_types() -> dict[str, FileType]:
    """Return the types of source file, by suffix."""
    types = (file_type for language in languages() for file_type in language.file_types)
    return {suffix: file_type for file_type in types for suffix in file_type.suffixes.split()}


@cache
def package_files() -> list[str]:
    return [name for language in languages() for name in language.package_files]


@cache
def task_runners() -> dict[str, TaskRunner]:
    """Return the task runners, by name and by each program that starts one."""
    runners = (runner for language in languages() for runner in language.task_runners)
    return {name: each for each in runners for name in (each.name, *each.programs.split())}


@cache
def runners_by_program() -> dict[str, list[TaskRunner]]:
    """A program has several if it has several sorts of task, as Cargo has aliases and examples."""
    found: dict[str, list[TaskRunner]] = {}
    for runner in (runner for language in languages() for runner in language.task_runners):
        for program in runner.programs.split():
            found.setdefault(program, []).append(runner)
    return found


def pattern(
    field: Callable[[Language], str], template: str = "{}", flags: int = 0
) -> Callable[[], re.Pattern[str]]:
    """Return a function that compiles `template` on first use.

    In the template, `{}` matches what `field` matches for any language.
    """

    @cache
    def compiled() -> re.Pattern[str]:
        alternatives = "|".join(filter(None, map(field, languages())))
        return re.compile(template.replace("{}", f"(?:{alternatives})"), flags)

    return compiled
