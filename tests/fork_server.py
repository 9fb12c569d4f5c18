"""Run truelore in real processes, forked from one that has already done the slow imports.

The tests send the server a line of JSON with the jobs to run at once, and it replies with their
results. A job can inject one fault:

- "kill": SIGKILL at the job's fault point.
- "full": the disk is full from that point on.
- "count": none, but the number of fault points is printed last.

A fault point is the moment before a file is written, renamed or removed, or git or SQLite starts.
"""

import atexit
import gc
import json
import os
import pkgutil
import resource
import signal
import subprocess
import sys
import tempfile
import traceback
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from typing import NamedTuple

from folders import Result

import truelore
from truelore.cli.main import main

_WRITES = ("os.rename", "os.remove", "os.mkdir", "os.utime", "subprocess.Popen", "sqlite3.connect")
_LIBRARIES = ("jsonschema", "numpy", "pathspec", "pyromark", "tomlkit", "tomllib", "yaml")
_NOT_PRELOADED = ("__main__", "mcp", "web.", "postgres", "converters.")


class Job(NamedTuple):
    folder: str  # The working directory.
    arguments: list[str]
    stdin: str = ""
    fault: str = ""
    point: int = 0
    max_memory: int = 0


def run(*jobs):
    """Run the jobs at once, with this process's environment, and return their results."""
    server = _server()
    print(json.dumps([dict(os.environ), jobs], default=str), file=server.stdin, flush=True)
    return [Result(*each) for each in json.loads(server.stdout.readline())]


@cache
def _server():
    command = [sys.executable, __file__]
    if os.geteuid() == 0:  # Root may write to read-only folders, unless it gives that right up.
        command = ["setpriv", "--bounding-set=-dac_override", *command]
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # As `main` does, before numpy loads.
    environment["MALLOC_ARENA_MAX"] = "1"  # Threads' arenas would fill later jobs' `max_memory`.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen(command, env=environment, text=True, **pipes)
    atexit.register(server.communicate)
    return server


def _serve():
    _preload()
    for line in sys.stdin:
        environment, jobs = json.loads(line)
        children = [_fork(Job(*job), environment) for job in jobs]
        with ThreadPoolExecutor(2 * len(jobs)) as pool:  # Its threads end before the next fork.
            outputs = [pool.map(_read, pipes) for _, pipes in children]
        codes = [os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) for pid, _ in children]
        results = [(code, *output) for code, output in zip(codes, outputs, strict=True)]
        print(json.dumps(results), flush=True)


def _preload():
    modules = [each.name for each in pkgutil.walk_packages(truelore.__path__, "truelore.")]
    for name in (*_LIBRARIES, *modules):
        if not any(part in name for part in _NOT_PRELOADED):
            import_module(name)
    import_module("truelore.core.encoding").decode("café".encode())  # Loads the detector.
    sys.dont_write_bytecode = True  # Writing bytecode would add fault points.
    gc.freeze()


def _read(descriptor):
    with open(descriptor, encoding="utf-8") as pipe:
        return pipe.read()


def _fork(job, environment):
    """Return the child's id and its output pipes. Files would not do on a full disk."""
    readers, writers = zip(os.pipe(), os.pipe(), strict=True)
    if pid := os.fork():
        for writer in writers:
            os.close(writer)
        return pid, readers
    code = 1
    try:
        os.dup2(writers[0], 1)
        os.dup2(writers[1], 2)
        sys.stderr = open(2, "w", closefd=False)  # noqa: SIM115 - the old one may be seekable.
        os.environ.clear()
        os.environ.update(environment)
        code = _run_job(job)
    except SystemExit as stop:
        code = stop.code
    except BaseException:
        traceback.print_exc()
    finally:
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)


def strike(fault):
    if fault == "kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if fault == "full":  # From here on the system refuses every byte, to git and SQLite too.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


def _run_job(job):
    os.chdir(job.folder)
    with tempfile.TemporaryFile() as file:
        file.write(job.stdin.encode())
        file.seek(0)
        os.dup2(file.fileno(), 0)
    if job.max_memory:
        resource.setrlimit(resource.RLIMIT_AS, (job.max_memory, job.max_memory))
    pid, points = os.getpid(), 0

    def inject(event, details):
        nonlocal points
        is_write = event in _WRITES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
        if not is_write or os.getpid() != pid:
            return
        points += 1
        if points == job.point:
            strike(job.fault)

    tempfile.tempdir = None  # A new process has yet to find a writable temporary folder.
    if job.fault:
        sys.addaudithook(inject)
    code = main(job.arguments, owns_process=True)
    if job.fault == "count":
        print(f"\n{points}")
    return code


if __name__ == "__main__":
    _serve()
