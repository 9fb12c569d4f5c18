"""How an agent reaches truelore, given that no committed file may name a path of this machine."""

import os
import shutil
import sys

import truelore

LINK = "~/.local/bin/truelore"  # Hooks look here after PATH.


def link_path() -> str:
    return os.path.expanduser(LINK)


def own() -> str | None:
    """Return the program that starts this very installation."""
    source = os.path.dirname(os.path.dirname(os.path.abspath(truelore.__file__)))
    checkout = os.path.join(os.path.dirname(source), "bin", "truelore")
    installed = os.path.join(os.path.dirname(sys.executable), "truelore")
    places = [checkout] * (os.path.basename(source) == "src") + [installed]
    return next(filter(shutil.which, places), None)


def on_path() -> str | None:
    """A virtual environment does not count: an agent may well start without it."""
    folders = filter(os.path.isabs, os.get_exec_path())
    lasting = [each for each in folders if not os.path.exists(f"{each}/../pyvenv.cfg")]
    return shutil.which("truelore", path=os.pathsep.join(lasting))


def for_hooks() -> str | None:
    return on_path() or shutil.which(link_path())


def is_link_on_path() -> bool:
    return os.path.realpath(os.path.dirname(link_path())) in map(
        os.path.realpath, os.get_exec_path()
    )
