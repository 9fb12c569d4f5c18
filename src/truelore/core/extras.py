"""Optional dependencies: libraries that a default install leaves out."""

from importlib.util import find_spec


def install_hint(extra: str, *modules: str) -> str:
    """Return how to install `extra` if one of its `modules` is missing, and else ""."""
    if all(map(find_spec, modules)):
        return ""
    return f"it needs the `{extra}` extra; run `pip install '.[{extra}]'` in truelore's clone"
