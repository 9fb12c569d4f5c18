"""Obsidian's vaults, where a Markdown link finds its file by name, as a wiki link does."""

import json
import posixpath
from functools import lru_cache

from truelore.verify.code import ignored_paths
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import enclosing_folders, folder_of, join
from truelore.verify.code.tree import Tree
from truelore.verify.filters import document_type

_SETTINGS = ".obsidian"


def vault_of(checkout: Checkout, document: str) -> str | None:
    """Return the vault's folder. Agents and code hosts take their own files' links literally."""
    is_for_agents = document_type.is_agent_file(document) or document_type.is_skill(document)
    if is_for_agents or document == "README.md":
        return None
    return _vault_around(checkout, folder_of(document))


@lru_cache(maxsize=4096)
def _vault_around(checkout: Checkout, folder: str) -> str | None:
    settings = join(folder, _SETTINGS)
    if checkout.is_folder(settings) or checkout.is_on_disk(settings):
        return folder
    return _vault_around(checkout, folder_of(folder)) if folder else None


def files_named(tree: Tree, document: str, path: str) -> list[str]:
    """Return the files whose paths end in `path`, in any letter case, the nearest first."""
    tails = (path + ".md", path)
    found = [each for tail in tails for each in tree.names.ending_with_any_case(tail)]
    folders = enclosing_folders(document)
    return sorted(
        filter(tree.version, found),
        key=lambda each: [not each.startswith(join(folder, "")) for folder in folders],
    )


def ignores_attachments(checkout: Checkout, document: str) -> bool:
    """Say whether a note's attachments go to a folder that git ignores."""
    vault = vault_of(checkout, document)
    if vault is None:
        return False
    try:
        settings = json.loads(checkout.text(join(vault, f"{_SETTINGS}/app.json")))
        folder = settings["attachmentFolderPath"]
        start = folder_of(document) if folder.startswith("./") else vault
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return False
    place = posixpath.normpath(join(start, folder.strip("/")))
    return place.partition("/")[0] not in (".", "..") and _is_ignored(checkout, place)


@lru_cache(maxsize=4096)
def _is_ignored(checkout: Checkout, folder: str) -> bool:
    return bool(ignored_paths.unknowable(checkout, {folder: [folder]}))
