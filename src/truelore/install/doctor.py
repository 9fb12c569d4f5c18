"""Find out whether truelore really runs in each agent, and name the fix where it does not."""

import json
import os
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from truelore.core.errors import DocumentError, TrueloreError
from truelore.hooks import log, settings
from truelore.hosts import registry as hosts
from truelore.hosts.registry import Host
from truelore.install import assets, launcher, next_steps
from truelore.install import run as wiring
from truelore.install.plan import Plan
from truelore.project import tombstones
from truelore.project.config import CONFIG_PATH
from truelore.project.project import Project
from truelore.retrieval.hits import how_long
from truelore.sync import status as sync_status

FINE, NOTE, PROBLEM = "ok", "note", "problem"
_PROBE_SECONDS = 60
_DAY = 86_400
_MAX_FAILURES = 5
_GREETING = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "doctor", "version": "1"},
}
# A setting with which a host ignores every hook, and where it may stand besides the host's home.
_SWITCHES = {
    "claude": (["disableAllHooks"], True, [".claude/settings.local.json", ".claude/settings.json"]),
    "codex": (["features", "hooks"], False, [".codex/config.toml"]),
    "gemini": (["hooksConfig", "enabled"], False, [".gemini/settings.json"]),
}


class Check(NamedTuple):
    subject: str
    status: str
    detail: str
    fix: str = ""


def examine(project: Project) -> list[Check]:
    plan, firings = Plan(project), log.firings(project)
    checks = [*_program(project.root), *_switches(project)]
    found = hosts.detected(project.root)
    wired = [host for host in found if _is_wired(plan, host)]
    for host in found:
        try:
            if host in wired:
                checks += _host(plan, host, firings)
            else:
                checks += _unwired(plan, host, NOTE if wired else PROBLEM)
        except DocumentError as error:
            checks.append(Check(host.title, PROBLEM, str(error), _init(host)))
    if not found:
        checks.append(Check("agents", PROBLEM, "none was found", next_steps.NAME_A_HOST))
    return [*checks, *_failures(project, firings), *_sync(project), *_tombstones(project)]


def _init(host: Host) -> str:
    return f"Run `truelore init --host {host.name}`."


def _program(root: str) -> Iterator[Check]:
    if not (program := launcher.for_hooks()):
        fix = "Run `truelore init`, which links it." if launcher.own() else next_steps.INSTALL
        yield Check("program", PROBLEM, "hooks cannot find truelore, so they do nothing", fix)
    elif trouble := _probe(program, root):
        detail = f"`{program} mcp` does not answer: {trouble}"
        yield Check("program", PROBLEM, detail, "Install this version of truelore in its place.")
    elif launcher.on_path():
        yield Check("program", FINE, f"{program} runs, and its MCP server answers")
    else:
        yield Check("program", NOTE, f"{program} runs, but is not on PATH", next_steps.ADD_TO_PATH)


def _probe(program: str, root: str) -> str:
    """Greet the server as an agent would. Return what went wrong, if anything."""
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _GREETING}
    pipe, merged = subprocess.PIPE, subprocess.STDOUT
    try:
        server = subprocess.Popen(
            [program, "mcp"], bufsize=0, stdin=pipe, stdout=pipe, stderr=merged, cwd=root
        )
    except OSError as error:
        return error.strerror or str(error)
    assert server.stdin and server.stdout
    patience, said = threading.Timer(_PROBE_SECONDS, server.kill), b"it said nothing"
    patience.daemon = True
    patience.start()
    with server:
        with suppress(BrokenPipeError):
            server.stdin.write(json.dumps(request).encode() + b"\n")
        for said in server.stdout:
            if b'"serverInfo"' in said:
                break
    patience.cancel()
    return "" if b'"serverInfo"' in said else said.decode(errors="replace").strip()[:200]


def _switches(project: Project) -> Iterator[Check]:
    try:
        chosen = settings.load(project)
    except TrueloreError as error:
        yield Check(
            "settings", PROBLEM, str(error).rstrip("."), "No hook runs until you correct it."
        )
        return
    if os.environ.get("TRUELORE_HOOKS") == "0":
        yield Check("settings", PROBLEM, "TRUELORE_HOOKS=0 switches the hooks off", "Unset it.")
    if off := [name for name, value in chosen._asdict().items() if value is False]:
        detail = f"false under [hooks] in {CONFIG_PATH}: {', '.join(off)}"
        yield Check(
            "settings", NOTE if chosen.enabled else PROBLEM, detail, "Set true what you want."
        )


def _is_wired(plan: Plan, host: Host) -> bool:
    if host.plugin:
        return os.path.exists(os.path.join(plan.root, host.plugin))
    return any(wiring.mentions_hooks(plan, host, path) for path in wiring.hooks_files(host))


def _unwired(plan: Plan, host: Host, status: str) -> Iterator[Check]:
    _missing(plan, host)  # A file that cannot be read is the greater problem.
    yield Check(host.title, status, "it is not set up in this project", _init(host))


def _missing(plan: Plan, host: Host) -> list[str]:
    lacking = [path for path in assets.of(host) if not os.path.exists(f"{plan.root}/{path}")]
    if host.hooks:
        with plan.settings(wiring.hooks_file(plan, host)) as file:
            absent = [hook for hook in host.hooks if not wiring.has_hook(file, host, hook)]
        lacking += [f"the {hook.name} hook" for hook in absent]
    return lacking


def _host(plan: Plan, host: Host, firings: dict[tuple[str, str], float]) -> Iterator[Check]:
    fired = {event: moment for (name, event), moment in firings.items() if name == host.name}
    if lacking := _missing(plan, host):
        yield Check(host.title, PROBLEM, f"it lacks {', '.join(lacking)}", _init(host))
    if firings and not fired and not host.is_installed():
        yield Check(host.title, FINE, "it is set up for teammates, and not installed here")
        return
    yield from _disabled(plan, host)
    yield from _server(plan, host)
    if fired:
        ago = how_long(time.time() - max(fired.values()))
        yield Check(host.title, FINE, f"hooks have fired ({', '.join(fired)}), last {ago} ago")
    else:
        # Someone who has one agent working may simply not use this one here.
        fix = f"In {host.title}, {host.first_step}. Then send a prompt."
        yield Check(host.title, NOTE if firings else PROBLEM, "no hook has fired here yet", fix)


def _disabled(plan: Plan, host: Host) -> Iterator[Check]:
    if host.name not in _SWITCHES:
        return
    key, off, paths = _SWITCHES[host.name]
    for path in [*paths, os.path.join(host.home, os.path.basename(paths[-1]))]:
        with plan.settings(path) as file:
            value = file.get(key)
        if value is off:
            detail = f"`{'.'.join(key)}` in {plan.name(path)} switches all hooks off"
            yield Check(host.title, PROBLEM, detail, "Remove that setting.")
        if value is not None:
            return


def _server(plan: Plan, host: Host) -> Iterator[Check]:
    if not host.servers_file:
        return
    with plan.settings(host.servers_file) as file:
        is_listed = file.get(host.server_key) is not None
    if not is_listed:
        yield Check(host.title, PROBLEM, "the MCP server is not registered for you", _init(host))
    elif (program := plan.person.programs.get(host.name)) and not shutil.which(program):
        yield Check(host.title, PROBLEM, f"its MCP server, {program}, is gone", _init(host))


def _failures(project: Project, firings: dict[tuple[str, str], float]) -> Iterator[Check]:
    alike: dict[Sequence[str], list[float]] = {}
    for failure in log.failures(project):
        alike.setdefault(failure[1:], []).append(failure.time)
    latest_first = sorted(alike.items(), key=lambda item: -item[1][-1])
    for (host, event, cause), times in latest_first[:_MAX_FAILURES]:
        age, has_worked_since = time.time() - times[-1], firings.get((host, event), 0) > times[-1]
        count = "once" if len(times) == 1 else f"{len(times)} times"
        detail = f"{host} {event} failed {count}, last {how_long(age)} ago: {cause.rstrip('.')}"
        if has_worked_since or age > _DAY:
            yield Check("hooks", NOTE, detail)
        else:
            fix = "Mend what it names. If it ran out of time, run `truelore index`."
            yield Check("hooks", PROBLEM, detail, fix)


def _sync(project: Project) -> Iterator[Check]:
    try:
        state = sync_status.of(project)
    except TrueloreError as error:
        yield Check("sync", PROBLEM, str(error).rstrip("."), "Nothing is shared until you mend it.")
        return
    fix = "`truelore sync status` says what to do."
    held = [f"{each['path']} is held back" for each in state.get("held", ())]
    if troubles := [*state.get("problems", ()), *held]:
        yield Check("sync", PROBLEM, "; ".join(troubles[:3]).rstrip("."), fix)
    elif state["active"]:
        yield Check("sync", FINE, f"it shares through {state['exchange_branch']}")
    else:
        is_broken = state["reason"] in ("needs-consent", "bad-branch")
        yield Check("sync", PROBLEM if is_broken else NOTE, state["explanation"], fix * is_broken)


def _tombstones(project: Project) -> Iterator[Check]:
    for problem in tombstones.load(project).problems[:_MAX_FAILURES]:
        yield Check("retractions", PROBLEM, problem, "Restore that file from git.")
