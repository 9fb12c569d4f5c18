"""Keep what a team and its coding agents know true.

The public surface is the `truelore` command. Every module in this package is internal.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
