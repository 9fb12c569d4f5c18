"""Work out a reader's access classes, in the same way for every entry point."""

import os
from collections.abc import Iterable

from truelore.search.store import PUBLIC, View


def view(granted: Iterable[str] | None = None, folder: str = "") -> View:
    """Return the view with the public class, those in TRUELORE_ACCESS, and those `granted`."""
    named = ",".join((os.environ.get("TRUELORE_ACCESS", ""), *(granted or ())))
    return View(tuple(sorted({PUBLIC, *named.lower().replace(",", " ").split()})), folder)
