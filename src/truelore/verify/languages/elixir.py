"""Elixir, with Mix."""

import re

from truelore.verify.languages import base
from truelore.verify.languages.base import (
    Dependencies,
    FileType,
    Grammar,
    Language,
    Manifest,
    Tasks,
)

_GRAMMAR = Grammar("tree_sitter_elixir", "elixir", reader="elixir")
_DEPENDENCY = r'\{:(\w+),\s*(?:"([~>=<\d][^"]*)"|(?:git|github|path|in_umbrella):)([^{}]*)'
_ALIASES = r"(?ms)^([ \t]*)(?:defp? \w*aliases\b|aliases: \[\n)(.*?)(?:^\1(?:end|\])|\Z)"
_ALIAS = r'(?m)(?:^|[\[,]) *+"?([a-z][\w.-]*)"?:\s+(\[[^\]]{0,2000}|.*)'
_BUILT_IN = (
    r"(?:app|archive|compile|deps|escript|hex|local|phx|profile)(?:\..*)?|release(?:\.init)?"
    r"|test(?:\.coverage)?|clean|cmd|do|docs|eval|format|help|loadconfig|new|run|xref"
)


def _mix_exs(text: str) -> Dependencies:
    yield from ((name, spec) for name, spec, _ in re.findall(_DEPENDENCY, text))
    if version := _setting("elixir", text):
        yield "elixir", version


def _setting(key: str, text: str) -> str:
    """Return a string of the project's, which may be given through a module attribute."""
    value = base.first(rf'\b{key}: ("[^"]*"|@\w+)', text)
    return base.first(rf'{value} "([^"]*)', text) if value.startswith("@") else value.strip('"')


def _package(text: str) -> base.Package:
    development = [name for name, _, rest in re.findall(_DEPENDENCY, text) if "only:" in rest]
    name = base.first(r"\bapp: :(\w+)", text)
    return base.Package(name, _setting("version", text), development=development)


def _aliases(text: str) -> Tasks:
    text = re.sub(r"(?m)^[ \t]*#.*", "", text)
    lists = [body for _, body in re.findall(_ALIASES, text)] + re.findall(r"aliases: (\[.+)", text)
    aliases = (alias for body in lists for alias in re.findall(_ALIAS, body))
    return Tasks({name: " ".join(body.split()) for name, body in aliases}, is_complete=False)


def _module(task: str) -> str:
    return "Mix.Tasks." + task.title().replace("_", "")


_MIX = base.TaskRunner(
    name="mix",
    programs="mix",
    noun="alias or task",
    files=r"mix\.exs",
    parse=_aliases,
    is_run_by_users=True,
    takes_paths=True,
    built_in=_BUILT_IN,
    task_files=lambda name: (f"tasks/{name.replace('.', dot)}.ex" for dot in "./_"),
    spelling=_module,
    separator=".",
)
LANGUAGE = Language(
    name="elixir",
    release_parts=2,
    file_types=[FileType("ex exs", _GRAMMAR, base.in_hash_comment, docstring_quotes=b'"""')],
    manifests=[Manifest(r"mix\.exs", _mix_exs, _package)],
    package_files=["mix.exs"],
    task_runners=[_MIX],
    conventional_stems="mix",
    standard_owners="""
        Agent Application DynamicSupervisor Enum GenServer IO Keyword Logger MapSet NaiveDateTime
        Process Registry Stream Supervisor
        """.split(),
    standard_variables=r"(?:MIX|HEX|ERL|ELIXIR)_\w+",
)
