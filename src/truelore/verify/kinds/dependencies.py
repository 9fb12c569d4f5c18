"""Libraries and languages that a document says the project uses, and their versions."""

import re

from truelore.core.findings import Claim
from truelore.verify.code import manifests, usages
from truelore.verify.code.filetypes import enclosing_folders, folder_of, is_fixture
from truelore.verify.code.tree import Tree
from truelore.verify.filters import document_type, external_names
from truelore.verify.filters.sentence_context import Wording
from truelore.verify.history import word_search
from truelore.verify.history.history import History
from truelore.verify.history.word_search import Scope
from truelore.verify.kinds.base import (
    MISSING,
    UNKNOWN,
    Kind,
    Proof,
    Removal,
    Rename,
    Resolution,
    Status,
)
from truelore.verify.languages import registry

_NUMBER = re.compile(r"\d+(?:\.\d+)*")
_LAUNCHER = registry.pattern(lambda language: language.package_launchers)
_STATES_A_REQUIREMENT = re.compile(
    r"\b(?:requires?|required|requirements?|prerequisites?|needs?|uses?|using|built|stack|depend\w+"
    r"|pinned|minimum|at least|install\w*|setup|runtime|framework|language|style|targets?)\b",
    re.IGNORECASE,
)


def _release_parts(name: str) -> int:
    """Return how many numbers tell a language's releases apart, or 0 if `name` is no language."""
    language = registry.by_name().get(manifests.normal_name(name))
    return language.release_parts if language else 0


def _numbers(text: str) -> list[int]:
    return [int(part[:9]) for part in text.split(".")]


def _agrees(name: str, stated: str, spec: str) -> bool:
    """Say whether a version is of a release that the constraint allows. Patches never disagree."""
    bounds = [_numbers(number) for number in _NUMBER.findall(spec)]
    version = _numbers(stated)
    if not bounds:
        return True
    depth = min(2 if version[0] == 0 else _release_parts(name) or 1, len(version))
    release = version[:depth]
    if any(bound[:depth] == release[: len(bound)] for bound in bounds):
        return True
    return ">" in spec.replace("~>", "") and release > bounds[0][:depth]


def _constraints(tree: Tree, document: str, claim: Claim) -> dict[str, list[str]]:
    """Return the manifests that declare the name: the document's own package's, or else all."""
    name = manifests.normal_name(claim.name)
    if _release_parts(name) or tree is tree.contents.checkout:
        found = manifests.declared(tree).get(name, {})
    else:
        paths = (path for path in tree.files_with(claim.name.lower()) if not is_fixture(path))
        found = {
            path: specs for path in paths if (specs := manifests.dependencies(tree, path).get(name))
        }
    for folder in enclosing_folders(document)[:-1]:
        if own := {path: specs for path, specs in found.items() if folder_of(path) == folder}:
            return own
    return dict(sorted(found.items(), key=lambda entry: entry[0].count("/")))


class Dependencies(Kind):
    def resolve(self, tree: Tree, document: str, claim: Claim) -> Resolution:
        name = manifests.normal_name(claim.name)
        constraints = _constraints(tree, document, claim)
        for path, specs in constraints.items():
            if not claim.detail or any(_agrees(name, claim.detail, spec) for spec in specs):
                return Resolution(Status.FOUND, path)
        if constraints:
            return Resolution(Status.MISSING, next(iter(constraints)))
        # Code that still names it may get it another way: built in, or through another package.
        return UNKNOWN if _is_used(tree, claim.name) else MISSING

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        if now.place or _release_parts(claim.name):
            return True
        known = word_search.in_manifests(history)
        return known is None or known.issuperset(word_search.letter_runs(claim.name.encode()))

    def word(self, claim: Claim) -> tuple[str, Scope]:
        return claim.name.lower(), Scope.MANIFESTS

    def prove(self, tree: Tree, document: str, claim: Claim) -> Proof | None:
        name = manifests.normal_name(claim.name)
        for path, specs in _constraints(tree, document, claim).items():
            exact = [spec for spec in specs if _NUMBER.search(spec)]
            if not claim.detail or any(_agrees(name, claim.detail, spec) for spec in exact):
                return Proof(path, "dependency")
        return None

    def is_excused(
        self, history: History, document: str, claim: Claim, wording: Wording, loss: Removal
    ) -> bool:
        if wording.is_set_in("reader") or document_type.is_shipped_skill(document):
            return True
        if not claim.detail:
            if manifests.normal_name(claim.name) in manifests.normal_name(folder_of(document)):
                return True  # The folder holds a copy of it.
            fetched = rf"(?i)\b{_LAUNCHER().pattern} (?:-\S+ )*{re.escape(claim.name)}\b"
            if re.search(fetched, history.checkout.text(document)):
                return True  # It is run without being installed.
            return wording.says("example") or external_names.is_listed_under_another(
                history.checkout, claim
            )
        is_ours = document_type.is_for_contributors(document) or document_type.is_readme(document)
        if not is_ours and not _release_parts(claim.name):
            return True  # A tutorial names the versions that it was tried with.
        stated = _STATES_A_REQUIREMENT.search(f"{wording.sentence} {claim.lead} {claim.headings}")
        return wording.says("about_a_release") or not (
            stated or document_type.is_agent_file(document)
        )

    def successor(
        self, history: History, document: str, claim: Claim, loss: Removal
    ) -> Rename | None:
        for path, specs in _constraints(history.checkout, document, claim).items():
            if claim.detail and (number := _NUMBER.search(specs[0])):
                version = ".".join(number[0].split(".")[: claim.detail.count(".") + 1])
                head, _, tail = claim.text.rpartition(claim.detail)
                return Rename(
                    f"{path} now asks for `{specs[0]}`; it changed",
                    head + version + tail,
                    certain=False,
                )
        return None


def _is_used(tree: Tree, name: str) -> bool:
    return any(usages.first_use(tree, spelt) for spelt in dict.fromkeys((name.lower(), name)))


KIND = Dependencies()
