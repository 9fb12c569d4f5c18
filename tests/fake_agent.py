"""Stands in for a coding agent's program. It records each question, and does as it is told."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

WAIT = "import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN); print(); signal.pause()"


class FakeAgent:
    """Puts `claude`, `codex` and `gemini` first on PATH."""

    def __init__(self, path, monkeypatch):
        self.path, self.temporary = path, path / "tmp"
        self.temporary.mkdir(parents=True)
        for name in ("claude", "codex", "gemini"):
            command = f'"{sys.executable}" -I "{__file__}" "{path}" {name}'
            (path / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            (path / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{path}{os.pathsep}{os.environ['PATH']}")
        monkeypatch.setenv("TMPDIR", str(self.temporary))
        monkeypatch.setattr("tempfile.tempdir", str(self.temporary))
        self.will()

    def will(self, **behaviour):
        (self.path / "behaviour.json").write_text(json.dumps(behaviour))

    @property
    def questions(self):
        log = self.path / "questions.jsonl"
        return list(map(json.loads, log.read_text().splitlines())) if log.exists() else []

    @property
    def sent(self):
        return "\n".join(each["stdin"] for each in self.questions)


def leave_children(folder):
    """Two grandchildren that ignore SIGTERM, one outside the process group, hold a FIFO open."""
    with open(folder / "alive", "w") as fifo:
        for detach in {False, sys.platform == "linux"}:
            options = {"pass_fds": [fifo.fileno()], "start_new_session": detach}
            command = [sys.executable, "-uc", WAIT]
            subprocess.Popen(command, stdout=subprocess.PIPE, **options).stdout.readline()
        print("started", file=fifo)


def output(name, answer, tokens):
    text = json.dumps(answer)
    if name == "claude":
        usage = {"input_tokens": 1, "cache_read_input_tokens": tokens - 1}
        return [{"type": "result", "structured_output": answer, "usage": usage}]
    if name == "gemini":
        stats = {"models": {"m": {"tokens": {"total": tokens}}}}
        return [{"response": f"```json\n{text}\n```", "stats": stats}]
    item = {"type": "item.completed", "item": {"type": "agent_message", "text": text}}
    return [item, {"type": "turn.completed", "usage": {"input_tokens": tokens}}]


def main(folder, name, *arguments):
    folder = Path(folder)
    behaviour = json.loads((folder / "behaviour.json").read_text())
    if name == "codex" and arguments[0] != "exec":
        print('{"models": []}' if "models" in arguments else "[]")
        is_lost = behaviour.get("keyring") and "CODEX_HOME" in os.environ
        return int(arguments[0] == "login" and bool(is_lost))
    question = {"arguments": arguments, "stdin": sys.stdin.read(), "files": os.listdir()}
    env = {k: v for k, v in os.environ.items() if k.startswith(("TRUELORE", "CLAUDE", "CODEX"))}
    with open(folder / "questions.jsonl", "a") as log:
        print(json.dumps(question | {"cwd": os.getcwd(), "env": env}), file=log)
    Path(os.environ["TMPDIR"], "report.json").touch()
    if login := behaviour.get("new_login"):
        Path("new").write_text(login)
        os.replace("new", Path(os.environ["CODEX_HOME"], "auth.json"))
    if behaviour.get("children"):
        leave_children(folder)
    if behaviour.get("flood"):
        print("x" * (17 << 20), flush=True)
    if behaviour.get("hang"):
        signal.pause()
    print(behaviour.get("err", ""), file=sys.stderr)
    if "out" in behaviour:
        print(behaviour["out"])
    else:
        events = output(name, behaviour.get("answer", {"insights": []}), behaviour.get("tokens", 9))
        print("[warning] An update is available.", *map(json.dumps, events), sep="\n")
    return behaviour.get("code", 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
