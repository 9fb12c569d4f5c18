"""Find out whether truelore really runs in each agent, and name the fix where it does not."""

import json
import os
import re
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from truelore.core.errors import DocumentError, TrueloreError
from truelore.hooks import log, settings
from truelore.hosts import registry
from truelore.hosts.base import Hook, Host, version_numbers
from truelore.install import assets, launcher, next_steps, plugins, run, upgrades
from truelore.install.plan import InstallPlan
from truelore.project import tombstones
from truelore.project.config import CONFIG_PATH
from truelore.project.project import Project
from truelore.retrieval.hits import format_duration
from truelore.sync import status as sync_status
from truelore.system import programs
from truelore.system.dirs import plugin_home

OK, NOTE, PROBLEM = "ok", "note", "problem"
_PROBE_SECONDS, _VERSION_SECONDS = 60, 20
_DAY = 86_400
_MAX_FAILURES = 5
_TIMEOUT = re.compile(r"took over \d+ ms.*")
_TOO_SLOW = "ran out of time"
_GIVE_MORE_TIME = (
    "Run `truelore index` and `truelore check` to fill the cache. On a busy machine, "
    f"raise `wait_ms` under [hooks] in {CONFIG_PATH}."
)
_INITIALIZE = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "doctor", "version": "1"},
}


class Check(NamedTuple):
    subject: str
    status: str
    detail: str
    fix: str = ""


def examine(project: Project) -> list[Check]:
    plan, last_calls = InstallPlan(project), log.last_calls(project)
    found = registry.detected(project.root)
    has_plugin = any(plugins.is_enabled(plan, host) for host in found)
    checks = [*_check_program(project.root, has_plugin), *_check_switches(project)]
    set_up = [host for host in found if _is_set_up(plan, host) or plugins.is_enabled(plan, host)]
    for host in found:
        try:
            if host in set_up:
                checks += _check_host(plan, host, last_calls)
            else:
                _missing(plan, host)  # An unreadable file is the greater problem, so let it raise.
                status, detail = NOTE if set_up else PROBLEM, "it is not set up in this project"
                checks.append(Check(host.title, status, detail, _init_advice(host)))
        except DocumentError as error:
            checks.append(Check(host.title, PROBLEM, str(error), _init_advice(host)))
    if not found:
        checks.append(Check("agents", PROBLEM, "none was found", next_steps.NAME_A_HOST))
    checks += [*_check_failures(project, last_calls), *_check_sync(project)]
    for problem in tombstones.load(project).problems[:_MAX_FAILURES]:
        checks.append(Check("retractions", PROBLEM, problem, "Restore that file from git."))
    return checks


def _init_advice(host: Host) -> str:
    return f"Run `truelore init --host {host.name}`."


def _check_plugins_copy(root: str) -> Check:
    if log_path := plugins.set_up_failure():
        fix = f"Mend what {log_path} names, and start a new conversation."
        return Check("program", PROBLEM, "the plugin could not set up its copy of truelore", fix)
    if not (program := plugins.ready_launcher()):
        detail = "the plugin has not set up its copy of truelore yet"
        return Check("program", NOTE, detail, "Start a conversation, and give it a minute.")
    if error := _probe(program, root):
        detail = f"the MCP server of the plugin's copy does not answer: {error}"
        return Check("program", PROBLEM, detail, f"Delete {plugin_home()}; it is set up again.")
    return Check("program", OK, "the plugin's copy runs, and its MCP server answers")


def _check_program(root: str, has_plugin: bool) -> Iterator[Check]:
    if not (program := launcher.for_hooks()) and has_plugin and os.name != "nt":
        yield _check_plugins_copy(root)
    elif not program:
        can_link = launcher.this_program()
        fix = "Run `truelore init`, which links it." if can_link else next_steps.INSTALL
        yield Check("program", PROBLEM, "hooks cannot find truelore, so they do nothing", fix)
    elif error := _probe(program, root):
        detail = f"`{program} mcp` does not answer: {error}"
        yield Check("program", PROBLEM, detail, "Install this version of truelore in its place.")
    elif launcher.on_path():
        yield Check("program", OK, f"{program} runs, and its MCP server answers")
    else:
        yield Check("program", NOTE, f"{program} runs, but is not on PATH", next_steps.ADD_TO_PATH)


def _probe(program: str, root: str) -> str:
    """Initialize the MCP server, as an agent would. Return what went wrong, if anything."""
    request = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": _INITIALIZE}
    pipe, merged = subprocess.PIPE, subprocess.STDOUT
    try:
        server = subprocess.Popen(
            [program, "mcp"], bufsize=0, stdin=pipe, stdout=pipe, stderr=merged, cwd=root
        )
    except OSError as error:
        return error.strerror or str(error)
    assert server.stdin and server.stdout
    timer, line = threading.Timer(_PROBE_SECONDS, server.kill), b"it said nothing"
    timer.daemon = True
    timer.start()
    with server:
        with suppress(OSError):  # It has ended.
            server.stdin.write(json.dumps(request).encode() + b"\n")
        for line in server.stdout:
            if b'"serverInfo"' in line:
                break
    timer.cancel()
    return "" if b'"serverInfo"' in line else line.decode(errors="replace").strip()[:200]


def _check_switches(project: Project) -> Iterator[Check]:
    try:
        switches = settings.load(project)
    except TrueloreError as error:
        fix = "No hook runs until you correct it."
        yield Check("settings", PROBLEM, str(error).rstrip("."), fix)
        return
    if os.environ.get("TRUELORE_HOOKS") == "0":
        yield Check("settings", PROBLEM, "TRUELORE_HOOKS=0 switches the hooks off", "Unset it.")
    if off := [name for name, value in switches._asdict().items() if value is False]:
        detail = f"false under [hooks] in {CONFIG_PATH}: {', '.join(off)}"
        status = NOTE if switches.enabled else PROBLEM
        yield Check("settings", status, detail, "Set true what you want.")


def _is_set_up(plan: InstallPlan, host: Host) -> bool:
    if host.plugin:
        return os.path.exists(os.path.join(plan.root, host.plugin))
    return any(run.mentions_hooks(plan, host, path) for path in run.hooks_files(host))


def _missing(plan: InstallPlan, host: Host) -> list[str]:
    missing = [path for path in assets.for_host(host) if not os.path.exists(f"{plan.root}/{path}")]
    absent = _absent_hooks(plan, host)
    return missing + [f"the {hook.name} hook" for hook in absent if not hook.is_for_failures]


def _absent_hooks(plan: InstallPlan, host: Host) -> list[Hook]:
    if not host.hooks:
        return []
    with plan.settings(run.hooks_file(plan, host)) as file:
        return [hook for hook in host.hooks if not run.has_hook(file, host, hook)]


def _has_old_hooks(plan: InstallPlan, host: Host) -> bool:
    if host.plugin:
        data = plan.files.read(plan.name(host.plugin)) or b""
        return assets.is_untouched(data) and b"export default" not in data
    with plan.settings(run.hooks_file(plan, host)) as file:
        return bool(upgrades.for_hooks(file, host))


def _check_host(
    plan: InstallPlan, host: Host, last_calls: dict[tuple[str, str], float]
) -> Iterator[Check]:
    fired = {event: at for (name, event), at in last_calls.items() if name == host.name}
    has_plugin = plugins.is_enabled(plan, host)
    if has_plugin and not (_is_set_up(plan, host) and launcher.for_hooks()):
        yield Check(host.title, OK, "the plugin serves this project")
    elif missing := _missing(plan, host):
        yield Check(host.title, PROBLEM, f"it lacks {', '.join(missing)}", _init_advice(host))
    elif absent := _absent_hooks(plan, host):  # An earlier `init` wrote these settings.
        detail = f"it lacks the {absent[0].name} hook, so no policy sees a command that fails"
        yield Check(host.title, NOTE, detail, _init_advice(host))
    if _has_old_hooks(plan, host):
        where = "in its version 2" if host.plugin else "on Windows"
        detail = f"an earlier `init` wrote its hooks, which do not run {where}"
        yield Check(host.title, NOTE, detail, _init_advice(host))
    if last_calls and not fired and not host.is_installed():
        yield Check(host.title, OK, "it is set up for teammates, and not installed here")
        return
    yield from _check_version(host)
    yield from _check_off_switch(plan, host)
    if not has_plugin:
        yield from _check_server(plan, host)
    if fired:
        ago = format_duration(time.time() - max(fired.values()))
        yield Check(host.title, OK, f"hooks have fired ({', '.join(fired)}), last {ago} ago")
    else:
        # Someone who has one agent working may simply not use this one here.
        fix = f"In {host.title}, {host.first_step}. Then send a prompt."
        yield Check(host.title, NOTE if last_calls else PROBLEM, "no hook has fired here yet", fix)


def _check_version(host: Host) -> Iterator[Check]:
    program = programs.find(host.programs[0]) if host.tested_versions else None
    if not (program and (version := _version_of(program))):
        return
    shown, tested = ".".join(map(str, version)), host.tested_versions
    if version < version_numbers(host.oldest_version):
        detail = f"version {shown} is too old for truelore, which needs {host.oldest_version}"
        yield Check(host.title, PROBLEM, detail, f"Upgrade {host.title}.")
    elif version[0] not in [version_numbers(each)[0] for each in tested]:
        detail = f"this is version {shown}, and truelore was tested with {' and '.join(tested)}"
        yield Check(host.title, NOTE, detail, "If no hook fires, upgrade whichever is older.")


def _version_of(program: str) -> tuple[int, ...]:
    with suppress(OSError, subprocess.TimeoutExpired):
        command, closed = programs.command(program, "--version"), subprocess.DEVNULL
        done = subprocess.run(command, stdin=closed, capture_output=True, timeout=_VERSION_SECONDS)
        return version_numbers(done.stdout.decode(errors="replace"))
    return ()


def _check_off_switch(plan: InstallPlan, host: Host) -> Iterator[Check]:
    if not host.off_switch:
        return
    (key, off), paths = host.off_switch, host.off_switch_files
    for path in [*paths, os.path.join(host.home, os.path.basename(paths[-1]))]:
        with plan.settings(path) as file:
            value = file.get(key)
        if value is off:
            detail = f"`{'.'.join(key)}` in {plan.name(path)} switches all hooks off"
            yield Check(host.title, PROBLEM, detail, "Remove that setting.")
        if value is not None:
            return


def _check_server(plan: InstallPlan, host: Host) -> Iterator[Check]:
    if not host.servers_file:
        return
    with plan.settings(host.servers_file) as file:
        is_listed = file.get(host.server_key) is not None
        hidden = upgrades.hidden_variables(file, host)
    if not is_listed:
        detail = "the MCP server is not registered for you"
        yield Check(host.title, PROBLEM, detail, _init_advice(host))
    elif (program := plan.user_record.programs.get(host.name)) and not shutil.which(program):
        yield Check(host.title, PROBLEM, f"its MCP server, {program}, is gone", _init_advice(host))
    elif program and upgrades.for_server(file, host, program):
        detail = "an earlier `init` registered its MCP server, which may miss your settings or fail"
        yield Check(host.title, NOTE, detail, _init_advice(host))
    elif program and hidden:
        detail = f"it hides {', '.join(hidden)} from the MCP server"
        yield Check(host.title, NOTE, detail, _init_advice(host))


def _check_failures(project: Project, last_calls: dict[tuple[str, str], float]) -> Iterator[Check]:
    times_by_failure: dict[Sequence[str], list[float]] = {}
    for failure in log.failures(project):
        cause = _TIMEOUT.sub(_TOO_SLOW, failure.cause)  # How long it waited varies.
        times_by_failure.setdefault((failure.host, failure.event, cause), []).append(failure.time)
    latest_first = sorted(times_by_failure.items(), key=lambda item: -item[1][-1])
    for (host, event, cause), times in latest_first[:_MAX_FAILURES]:
        age = time.time() - times[-1]
        has_worked_since = last_calls.get((host, event), 0) > times[-1]
        count = "once" if len(times) == 1 else f"{len(times)} times"
        detail = (
            f"{host} {event} failed {count}, last {format_duration(age)} ago: {cause.rstrip('.')}"
        )
        if has_worked_since or age > _DAY:
            yield Check("hooks", NOTE, detail)
        else:
            is_slow = _TOO_SLOW in cause or "gave up" in cause
            fix = _GIVE_MORE_TIME if is_slow else "Mend what it names."
            yield Check("hooks", PROBLEM, detail, fix)


def _check_sync(project: Project) -> Iterator[Check]:
    try:
        state = sync_status.of(project)
    except TrueloreError as error:
        yield Check("sync", PROBLEM, str(error).rstrip("."), "Nothing is shared until you mend it.")
        return
    fix = "`truelore sync status` says what to do."
    held = [f"{each['path']} is held back" for each in state.get("held", ())]
    if problems := [*state.get("problems", ()), *held]:
        yield Check("sync", PROBLEM, "; ".join(problems[:3]).rstrip("."), fix)
    elif state["active"]:
        yield Check("sync", OK, f"it shares through {state['exchange_branch']}")
    elif state["reason"] in ("needs-consent", "bad-branch"):
        yield Check("sync", PROBLEM, state["explanation"], fix)
    else:
        yield Check("sync", NOTE, state["explanation"])
