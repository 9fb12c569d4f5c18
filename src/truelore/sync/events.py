"""The two moments at which sync acts: before a prompt, and at the end of a turn."""

from truelore.sync.site import Site


def on_request(root: str, deadline: float) -> list[str]:
    """Return notices. The network is not waited for past `deadline`, a `time.monotonic()`."""
    return _waiting(Site(root))


def on_turn(root: str) -> list[str]:
    return _waiting(Site(root))


def _waiting(site: Site) -> list[str]:
    return ["Sync cannot share files yet."] if site.is_on and not site.pause() else []
