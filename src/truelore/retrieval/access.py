"""Work out a reader's view of the index, in the same way for every entry point."""

from collections.abc import Iterable

from truelore.project import access_classes
from truelore.search.store import View


def view(granted: Iterable[str] | None = None, folder: str = "") -> View:
    """Return the view with the public class, those in TRUELORE_ACCESS, and those `granted`."""
    return View(access_classes.granted(granted), folder)
