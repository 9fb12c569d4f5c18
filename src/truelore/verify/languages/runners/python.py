"""Python's task runners: tox, Nox, Poe, PDM and Hatch."""

import re
from itertools import islice, product

from truelore.verify.languages import base
from truelore.verify.languages.base import Invocation, TaskRunner, Tasks

_MAX_EXPANSIONS = 1000
_SESSION = r"(?m)^@(?:\w+\.)?session\b((?s:.{0,600}?))^(?:async )?def (\w+)(?=(.*(?:\n.*){0,3}))"


def ini(text: str) -> dict[str, dict[str, str]]:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error) from None
    return {name: dict(parser[name]) for name in parser.sections()}


def _expanded(names: str) -> list[str]:
    """Return the environments in a list such as `lint, {unit,e2e}-fast`."""
    found: list[str] = []
    for name in re.findall(r"(?:[\w.-]++|\{[^{}]*+\})+", names):
        choices = (part.replace(" ", "").split(",") for part in re.split("[{}]", name))
        found += map("".join, islice(product(*choices), _MAX_EXPANSIONS))
    return found


def _tox_environments(text: str) -> Tasks:
    if re.search(r"(?m)^\[(?:tox(?::tox)?\]|testenv)", text):
        # An ini file, which may stand inside a pyproject.toml.
        sections = re.findall(r"(?m)^\[testenv:(.+)\](.*(?:\n(?!\[).*)*)", text)
        own = {name: body.strip() for names, body in sections for name in _expanded(names)}
        listed = " ".join(re.findall(r"(?m)^env_?list *=(.*(?:\n[ \t].*)*)", text))
        listed += " " + " ".join(re.findall(r"(?m)^[ \t]+([\w,{}!-]+): ", text))
    else:
        config = base.toml(text)
        config = base.table(config, "tool", "tox") or config
        own, listed = base.bodies(base.table(config, "env")), str(config.get("env_list", ""))
    names = _expanded(listed)
    factors = [factor for name in (*names, *own) for factor in name.split("-")]
    return Tasks(dict.fromkeys(names + factors, "") | own, is_complete=False)


def _nox_sessions(text: str) -> Tasks:
    sessions = {
        base.first(r"\bname=[\"']([\w.-]+)", arguments) or name: " ".join(body.split())
        for arguments, name, body in re.findall(_SESSION, text)
    }
    return Tasks(sessions, is_complete=False)


def _poe_tasks(text: str) -> Tasks:
    config = base.toml(text)
    tasks = base.table(config, "tool", "poe", "tasks") or base.table(config, "tasks")
    return Tasks(base.bodies(tasks), is_complete=False)


def _pdm_scripts(text: str) -> Tasks:
    return Tasks(base.bodies(base.table(base.toml(text), "tool", "pdm", "scripts")), False)


def _hatch_scripts(text: str) -> Tasks:
    config = base.toml(text)
    environments = base.table(base.table(config, "tool", "hatch") or config, "envs")
    scripts: dict[str, object] = {}
    for environment in environments.values():
        scripts |= base.table(environment, "scripts") | base.table(environment, "extra-scripts")
    return Tasks(base.bodies(scripts), is_complete=False)


RUNNERS = [
    TaskRunner(
        name="tox",
        programs="tox",
        noun="environment",
        files=r"tox\.(?:ini|toml)|pyproject\.toml|setup\.cfg",
        parse=_tox_environments,
        invocation=lambda _, __: Invocation(weak=True),
        takes_paths=True,
        task_options="-e",
        built_in=r"ALL|(?:py|pypy|cpython)[\d.]*t?(?:-.*)?",
    ),
    TaskRunner(
        name="nox",
        programs="nox",
        noun="session",
        files=r"noxfile\.py",
        parse=_nox_sessions,
        takes_paths=True,
        task_options="-s -e --session --sessions",
        name_pattern=r"['\"]?([A-Za-z_][\w-]*?)(?:-(?:pypy)?\d[\d.]*)?(?:\(.*)?['\"]?",
    ),
    TaskRunner(
        name="poe",
        programs="poe",
        noun="task",
        files=r"pyproject\.toml|poe_tasks\.toml",
        parse=_poe_tasks,
        invocation=lambda _, __: Invocation(weak=True),
        takes_paths=True,
    ),
    TaskRunner(
        name="pdm",
        programs="pdm",
        noun="script",
        files=r"pyproject\.toml",
        parse=_pdm_scripts,
        invocation=base.after("run", weak=True),
    ),
    TaskRunner(
        name="hatch",
        programs="hatch",
        noun="script",
        files=r"pyproject\.toml|hatch\.toml",
        parse=_hatch_scripts,
        invocation=base.after("run", weak=True),
        takes_paths=True,
        name_pattern=r"(?:[\w.-]+:)?([A-Za-z_][\w-]*)",  # An environment may come first.
    ),
]
