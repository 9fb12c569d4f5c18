"""Keep what a team and its coding agents know true.

The public surface is the `truelore` command and the names in `__all__`. Every module in this
package is internal.
"""

__version__ = "0.1.0"
__all__ = [
    "AffectedPassage",
    "Coverage",
    "Finding",
    "Hit",
    "Knowledge",
    "Outcome",
    "Proposed",
    "TrueloreError",
    "Verdict",
    "__version__",
]


def __getattr__(name: str) -> object:
    """Load the API on first use: every hook imports this package, and must not pay for it."""
    if name not in __all__:
        raise AttributeError(f"module 'truelore' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module("truelore.api"), name)


def __dir__() -> list[str]:
    return __all__
