# Sourced by the scripts beside it. `use_environment GROUP` installs requirements/GROUP.lock if
# need be, and sets $python. When nothing has changed it starts no process: hooks come this way.
use_environment() {
    python=$bin/../.venv/bin/python
    installed=$bin/../.venv/installed-$1
    if [ -x "$python" ] && [ "$installed" -nt "$bin/../requirements/$1.lock" ]; then
        return
    fi
    for candidate in ${TRUELORE_PYTHON:+"$TRUELORE_PYTHON"} python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$candidate" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$candidate" -I "$bin/bootstrap.py" "$1" </dev/null >&2 || exit 2
            return
        fi
    done
    echo "error: truelore needs Python 3.11 or later. Install it, or name it in TRUELORE_PYTHON." >&2
    exit 2
}
