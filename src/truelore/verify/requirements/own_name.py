"""The name of the project's own package, where a reader is told to install or import it.

It is broken when one manifest gave that name and now gives another, and no package has taken it.
"""

import re
from collections.abc import Iterator

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.verify.claims.reference import Command, Reference
from truelore.verify.code import declared_dependencies
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.declared_dependencies import normal_name
from truelore.verify.code.filetypes import basename, enclosing_folders, folder_of
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.evidence import Proof, Removal, Rename
from truelore.verify.history.history import History
from truelore.verify.kinds.base import UNKNOWN, Kind, Resolution, Status
from truelore.verify.requirements import wording

NAME = "name"  # A claim's `detail` is this, a space, and the manifest that its installer reads.

_INSTALLERS = {
    r"(?:npm|pnpm|yarn|bun) (?:install|add|i)": "package.json",
    r"(?:(?:uv |python3? -m )?pip[3x]?|uv tool) install|(?:uv|poetry|pdm) add": "pyproject.toml",
    r"cargo (?:add|install)": "Cargo.toml",
    r"composer require": "composer.json",
    r"go (?:get|install)": "go.mod",
}
_INSTALLS = lazy("|".join(f"({command}) " for command in _INSTALLERS))
# Any other option may take a value, or name another source.
_PLAIN_OPTION = lazy(r"-[gDUu]|--(?:global|dev|save(?:-dev)?|upgrade|user|locked)")
_ARGUMENT = lazy(r"[\"']?(@?[A-Za-z][\w./-]*)(?:\[[\w,-]+\])?(?:@latest)?[\"']?")
_GO_IMPORT = lazy(r'(?m)^\s*(?:import )?(?:[\w.]+ )?"([\w-]+\.[\w.-]+/[\w./-]+)"\s*$')


def in_command(command: Command) -> Iterator[Reference]:
    if not (installs := _INSTALLS.match(" ".join(word for word, _ in command.words[:6]))):
        return
    detail = f"{NAME} {list(_INSTALLERS.values())[(installs.lastindex or 0) - 1]}"
    for word, offset in command.words[installs[0].count(" ") :]:
        if name := _ARGUMENT.fullmatch(word):
            yield Reference(
                "dependency", name[1], name[1], offset + name.start(1), detail, "", True
            )
        elif not _PLAIN_OPTION.fullmatch(word):
            return


def in_go(text: str) -> Iterator[Reference]:
    for path in _GO_IMPORT.finditer(text):
        yield Reference("dependency", path[1], path[1], path.start(1), f"{NAME} go.mod", "", True)


def _name(tree: Tree, path: str) -> str:
    if basename(path) != "go.mod":
        return declared_dependencies.package(tree, path).name
    module = re.search(r"(?m)^module (\S+)", tree.text(path))
    return module[1] if module else ""


@per_tree
def _packages(checkout: Checkout, manifest: str) -> dict[str, str]:
    """Return the name in each of the manifests that are called so."""
    paths = (path for each in declared_dependencies.by_folder(checkout).values() for path in each)
    names = {path: _name(checkout, path) for path in paths if basename(path) == manifest}
    return {path: name for path, name in names.items() if name}


def _is_named(claim: Claim, name: str) -> bool:
    if not claim.detail.endswith("go.mod"):
        return normal_name(claim.name) == normal_name(name)
    # A module has the packages below it, but its next major version is another module.
    return bool(name and re.fullmatch(rf"{re.escape(name)}(?:/(?!v\d+\b).*)?", claim.name))


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]{2,}", name.lower())) - {"github", "com", "go", "js", "py"}


def _nearest(checkout: Checkout, document: str, claim: Claim) -> str | None:
    """Return the manifest of the document's own package, if the claim's name is like that one's."""
    packages = _packages(checkout, claim.detail.partition(" ")[2])
    own = (p for folder in enclosing_folders(document) for p in packages if folder_of(p) == folder)
    path = next(own, None)
    return path if path and _words(packages[path]) & _words(claim.name) else None


class OwnName(Kind):
    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        for path, name in _packages(checkout, claim.detail.partition(" ")[2]).items():
            if _is_named(claim, name):
                return Resolution(Status.FOUND, path)
        nearest = _nearest(checkout, document, claim)
        if not nearest or declared_dependencies.is_declared(checkout, claim.name):
            return UNKNOWN
        return Resolution(Status.MISSING, nearest)

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        path = _nearest(checkout, document, claim)
        if path and _is_named(claim, _name(tree, path)):
            return Proof(path, "dependency", can_move=False)
        return None

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        checkout = history.checkout
        # A manifest that is not published has a name only for the tools.
        if re.search(r'"private": *true|publish *= *false', checkout.text(removal.proof.place)):
            return True
        if normal_name(claim.name) in declared_dependencies.own_packages(checkout):
            return True
        renamed = self.find_rename(history, document, claim, removal)
        if renamed and f'"{renamed.text}"' in checkout.text(document):
            return True  # It shows both imports, to compare them.
        return wording.is_about_another_release(document, claim, wording.context(claim))

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        path = removal.proof.place
        old, new = (
            _name(tree, path) for tree in (history.tree(removal.step - 1), history.checkout)
        )
        # The manifest cannot show that the new name has been published.
        change = f"{path} now names the package `{new}`; it changed"
        return Rename(change, new + claim.text[len(old) :], certain=False)
