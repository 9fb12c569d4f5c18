"""Run truelore with one fault: faulty.py kill|full|count POINT ARGUMENTS...

A point is the moment before a file is written, renamed or removed, or git or SQLite is started.
"""

import os
import resource
import signal
import sys

from truelore.cli.main import main

WRITES = ("os.rename", "os.remove", "os.mkdir", "os.utime", "subprocess.Popen", "sqlite3.connect")
fault, point, passed, parent = sys.argv[1], int(sys.argv[2]), 0, os.getpid()


def watch(event, details):
    global passed
    is_write = event in WRITES or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR))
    if not is_write or os.getpid() != parent:
        return
    passed += 1
    if passed == point and fault == "kill":
        os.kill(parent, signal.SIGKILL)
    if passed == point and fault == "full":
        # From here on the system refuses every byte, to git and SQLite too.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


sys.dont_write_bytecode = True
sys.addaudithook(watch)
code = main(sys.argv[3:])
if fault == "count":
    print(f"\n{passed}")
sys.exit(code)
