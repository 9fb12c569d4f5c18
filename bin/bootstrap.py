"""Create the checkout's .venv and install one lock file into it, with nothing but Python."""

import fcntl
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / "bin" / "python"


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def pip() -> list[str | Path]:
    """Return a pip for the environment. Debian's Python has none unless it is asked for."""
    if succeeds(PYTHON, "-Im", "pip", "--version") or succeeds(PYTHON, "-Im", "ensurepip"):
        return [PYTHON, "-Im", "pip"]
    if succeeds(sys.executable, "-Im", "pip", "--version"):
        return [sys.executable, "-Im", "pip", "--python", PYTHON]
    sys.exit("error: this Python has no pip. Install it (on Debian: python3-venv), then try again.")


def install(group: str) -> None:
    lock, marker = ROOT / "requirements" / f"{group}.lock", ENVIRONMENT / f"installed-{group}"
    if not PYTHON.exists():
        for stale in [*ENVIRONMENT.glob("installed-*"), *ENVIRONMENT.glob("bin/python*")]:
            stale.unlink()
        venv.create(ENVIRONMENT, symlinks=True)
    if not marker.exists() or marker.read_bytes() != lock.read_bytes():
        print(f"Setting up truelore's {group} environment in {ENVIRONMENT}, once.", flush=True)
        options = ["--quiet", "--disable-pip-version-check", "--require-hashes", "--no-deps"]
        if subprocess.run([*pip(), "install", *options, "-r", lock]).returncode:
            sys.exit("error: pip could not install the dependencies. Check the network and retry.")
    for packages in ENVIRONMENT.glob("lib/python*/site-packages"):
        # A relative path keeps working when the checkout is moved.
        (packages / "truelore.pth").write_text(os.path.relpath(ROOT / "src", packages) + "\n")
    succeeds(PYTHON, "-Im", "compileall", "-q", ROOT / "src")
    marker.write_bytes(lock.read_bytes())


def main() -> None:
    try:
        ENVIRONMENT.mkdir(exist_ok=True)
        with open(ENVIRONMENT / "setup.lock", "w") as guard:
            fcntl.flock(guard, fcntl.LOCK_EX)  # Two first runs at once take turns.
            install(sys.argv[1])
    except OSError as error:
        sys.exit(f"error: cannot set up {ENVIRONMENT}: {error}. Use a checkout you can write to.")


if __name__ == "__main__":
    main()
