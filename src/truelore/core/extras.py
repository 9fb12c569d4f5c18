"""Libraries that a default install leaves out."""

from importlib.util import find_spec


def advice(extra: str, *modules: str) -> str:
    """Return what to do if one of these modules is missing, and else nothing."""
    if all(map(find_spec, modules)):
        return ""
    return f"it needs the `{extra}` extra; run `pip install '.[{extra}]'` in truelore's clone"
