"""What `init` adds for a host, and what `uninstall` takes away."""

import json
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from truelore.core.errors import DocumentError
from truelore.hosts.registry import HOSTS, Hook, Host
from truelore.install import assets, launcher
from truelore.install.config_files import JsonSettings, TomlSettings
from truelore.install.plan import Change, Plan
from truelore.project import paths
from truelore.project.project import Project
from truelore.system.lock import locked

_CODEX_CONFIG = ".codex/config.toml"
_OWN_VERSION = "version"  # Among a file's hollows: Cursor's `version` stood there alone.


def hooks_files(host: Host) -> list[str]:
    return [host.hooks_file] * bool(host.hooks) + [_CODEX_CONFIG] * (host.name == "codex")


def hooks_file(plan: Plan, host: Host) -> str:
    """Codex warns at every start if a project has hooks in both of its files."""
    if host.name == "codex" and not os.path.exists(os.path.join(plan.root, host.hooks_file)):
        with plan.settings(_CODEX_CONFIG) as settings:
            if settings.get(["hooks"]):
                return _CODEX_CONFIG
    return host.hooks_file


def has_hook(settings: JsonSettings | TomlSettings, host: Host, hook: Hook) -> bool:
    """One that a person wrote or changed counts too."""
    listed = json.dumps(settings.get(["hooks", hook.name]), default=str)
    return f" hook {host.name} {hook.event}" in listed


def installation(project: Project, hosts: Sequence[Host]) -> Plan:
    plan, program = Plan(project), launcher.for_hooks()
    is_taken = os.path.exists(launcher.link_path())
    if hosts and not program and (program := launcher.own()) and not is_taken:
        plan.make_link(program)
    for host in hosts:
        with plan.collect_errors():
            _add_hooks(plan, host)
            for path, data in assets.of(host).items():
                _add_file(plan, plan.name(path), data)
            users = plan.person.projects.setdefault(host.name, [])
            users += [plan.root] * (plan.root not in users)
            if program:
                _add_server(plan, host, program)
    return plan


def _add_hooks(plan: Plan, host: Host) -> None:
    if not host.hooks:
        return
    with plan.settings(hooks_file(plan, host)) as settings:
        if isinstance(settings, JsonSettings) and host.name == "cursor":
            if not (present := settings.get([])):
                settings.put(["version"], 1)
            elif isinstance(present, dict) and list(present) == ["version"]:
                settings.hollows[_OWN_VERSION] = ""
        for hook in host.hooks:
            if not has_hook(settings, host, hook):
                settings.append(["hooks", hook.name], host.entry(hook))


def _add_file(plan: Plan, name: str, data: bytes) -> None:
    present = plan.workspace.read(name)
    if present is not None and not assets.is_untouched(present):
        _keep(plan, name)
    elif present is None or not assets.is_same(present, data):
        plan.write(name, data)


def _keep(plan: Plan, name: str) -> None:
    note = f"{name} was edited by hand, and is left as it is."
    plan.notes += [note] * (note not in plan.notes)


def _add_server(plan: Plan, host: Host, program: str) -> None:
    """It goes in the person's settings: a teammate's agent would fail to start a committed one."""
    if not host.servers_file:
        return
    with plan.settings(host.servers_file) as settings:
        earlier = plan.person.programs.get(host.name)
        if earlier and not shutil.which(earlier):
            settings.delete(host.server_key)
        if settings.get(host.server_key) is None:
            settings.put(host.server_key, host.server(program))
            plan.person.programs[host.name] = program


def removal(project: Project) -> Plan:
    plan = Plan(project)
    for host in reversed(HOSTS.values()):
        for path in hooks_files(host):
            with plan.collect_errors():
                _remove_hooks(plan, host, path)
        for path in assets.of(host):
            with suppress(DocumentError):  # `init` could not have written there.
                _remove_file(plan, plan.name(path))
        with plan.collect_errors():
            _remove_server(plan, host)
    if not any(plan.person.projects.values()):
        target, link = plan.person.programs.pop(launcher.LINK, None), launcher.link_path()
        if target and os.path.islink(link) and os.readlink(link) == target:
            plan.link = "unlink", target
    return plan


def _remove_hooks(plan: Plan, host: Host, path: str) -> None:
    if not mentions_hooks(plan, host, path):
        return
    commands = [host.command(hook.event) for hook in host.hooks]

    def is_ours(entry: Any) -> bool:
        return isinstance(entry, dict) and entry.get("command") in commands

    with plan.settings(path) as settings:
        for hook in reversed(host.hooks):
            settings.drop(["hooks", hook.name], is_ours)
        if any(has_hook(settings, host, hook) for hook in host.hooks):
            plan.notes.append(f"{path} still runs truelore, in a hook that was written by hand.")
        is_bare = host.name == "cursor" and list(settings.get([]) or ()) == ["version"]
        if is_bare and settings.hollows.pop(_OWN_VERSION, None) is None:
            settings.delete(["version"])


def mentions_hooks(plan: Plan, host: Host, path: str) -> bool:
    """A file that truelore is not in need not be valid."""
    try:
        data = plan.workspace.read(plan.name(path)) or b""
    except DocumentError:
        return False
    return f" hook {host.name} ".encode() in data.replace(b"\0", b"")


def _remove_file(plan: Plan, name: str) -> None:
    if (present := plan.workspace.read(name)) is None:
        return
    if assets.is_untouched(present):
        plan.write(name, None)
    else:
        _keep(plan, name)


def _remove_server(plan: Plan, host: Host) -> None:
    users = plan.person.projects.get(host.name, [])
    others = [root for root in users if root != plan.root and os.path.isdir(root)]
    if host.servers_file and host.name in plan.person.programs:
        if not others:
            with plan.settings(host.servers_file) as settings:
                settings.delete(host.server_key)
            del plan.person.programs[host.name]
        elif plan.root in users:
            plan.notes.append(f"{host.title} keeps the MCP server, which {others[0]} uses too.")
    plan.person.projects[host.name] = others


@contextmanager
def _alone() -> Iterator[None]:
    os.makedirs(paths.personal_state(), mode=0o700, exist_ok=True)
    with locked(os.path.join(paths.personal_state(), "setup.lock")):
        yield


def install(project: Project, hosts: Sequence[Host]) -> tuple[Plan, list[Change]]:
    """Plan again, as a running agent may have saved its settings since the preview."""
    with _alone():
        plan = installation(project, hosts)
        plan.remember()  # First, so that whatever a killed run has changed can be taken back.
        return plan, plan.carry_out()


def uninstall(project: Project) -> tuple[Plan, list[Change]]:
    with _alone():
        plan = removal(project)
        planned, done = plan.changes(), plan.carry_out()
        if done == planned:
            plan.remember()
        return plan, done
