"""Which files a sparse checkout has."""

from collections.abc import Callable

from truelore.git.plumbing import Repository
from truelore.project import discovery


def matcher(repository: Repository) -> Callable[[str], bool]:
    """Return a test for the paths that belong in this work tree."""
    if not repository.is_set("core.sparsecheckout"):
        return lambda path: True
    listed = repository.attempt("-c", "core.quotePath=false", "sparse-checkout", "list")
    entries = listed.output.splitlines()
    if not repository.is_set("core.sparsecheckoutcone"):
        return discovery.matcher(tuple(entries))

    def is_in_cone(path: str) -> bool:
        """A cone has its folders whole, and the files directly in the folders above them."""
        folder = path.rpartition("/")[0]
        is_above = any(discovery.within(entry, [folder]) for entry in entries)
        return not folder or is_above or discovery.within(path, entries)

    return is_in_cone
