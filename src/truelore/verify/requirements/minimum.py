"""A stated minimum version, which was the manifest's when it was written."""

import re

from truelore.core.findings import Claim
from truelore.verify.code import declared_dependencies
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.declared_dependencies import (
    is_incidental,
    is_site,
    normal_name,
    release_parts,
)
from truelore.verify.code.filetypes import enclosing_folders, folder_of, is_source
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal, Rename, StaticError
from truelore.verify.filters import document_type
from truelore.verify.history.blame import Blame
from truelore.verify.history.history import History, load
from truelore.verify.kinds.base import UNKNOWN, Kind, Resolution, Status
from truelore.verify.requirements import versions, wording
from truelore.verify.requirements.statements import CELL, CONSTRAINT, MINIMUM, SUPPORTED
from truelore.verify.requirements.versions import Version

# A client library has the name of its server, whose versions are the ones that prose gives.
_SERVERS = "redis docker elasticsearch kubernetes mongodb mysql neo4j sqlite3 consul vault helm"


def _form(claim: Claim) -> str:
    return claim.detail.partition(" ")[0]


def _stated(claim: Claim) -> Version:
    return versions.lower_bound(claim.detail.partition(" ")[2]) or ()


def _constraints(tree: Tree, document: str, claim: Claim) -> list[tuple[str, str]]:
    """Return each manifest and constraint that the claim may mean, the likeliest first.

    These are the document's own package's. For the project's documents they are every package's.
    """
    name, manifests = normal_name(claim.name), declared_dependencies.by_folder(tree)
    is_in_a_package = False
    for folder in enclosing_folders(document):
        is_beside = folder == folder_of(document)
        if is_site(folder) and not (is_beside and document_type.is_readme(document)):
            continue  # Its manifest is for the generator, not for what the pages describe.
        paths = manifests.get(folder, [])
        is_in_a_package = is_in_a_package or bool(folder and paths)
        declared = ((path, declared_dependencies.dependencies(tree, path)) for path in paths)
        own = [(path, spec) for path, specs in declared for spec in specs.get(name, ())]
        if own and (is_in_a_package or (is_beside and _form(claim) == CONSTRAINT)):
            return own
    everywhere = {} if is_in_a_package else declared_dependencies.declared(tree).get(name, {})
    return [(p, spec) for p, specs in everywhere.items() if not is_incidental(p) for spec in specs]


def _agrees(claim: Claim, spec: str) -> bool:
    if _form(claim) == CONSTRAINT:
        return _spelling(claim.detail.partition(" ")[2]) == _spelling(spec)
    stated, bound = _stated(claim), versions.lower_bound(spec)
    return bound is not None and versions.cut(bound, len(stated)) == stated


def _spelling(constraint: str) -> list[str]:
    """Return a constraint's terms, in a form that ignores what does not change their meaning."""
    terms = constraint.replace(" ", "").split(",")
    return sorted(re.sub(r"(?:\.0)+$", "", term) if term[:1] in "<>" else term for term in terms)


def _successor(history: History, document: str, claim: Claim, place: str) -> tuple[str, str]:
    """Return the manifest and constraint that have taken the place of the stated one."""
    found = _constraints(history.checkout, document, claim)
    same = [entry for entry in found if entry[0] == place] or found
    return min(same, key=lambda entry: versions.lower_bound(entry[1]) or ())


def _updated(claim: Claim, spec: str) -> str:
    old, bound = claim.detail.partition(" ")[2], versions.lower_bound(spec)
    head, _, tail = claim.text.rpartition(old)
    new = spec if _form(claim) == CONSTRAINT else versions.show(bound or (), old.count(".") + 1)
    return head + new + tail


def _was_ahead(history: History, document: str, claim: Claim) -> bool:
    """Say whether the text began by naming more than the minimum, as a feature's note does."""
    start = max(claim.at - 12, claim.block.rfind("\n", 0, claim.at) + 1)
    phrase = claim.block[start : claim.at + len(claim.text)]
    step = Blame(history, document).since(lambda text: phrase in text)
    found = _constraints(history.tree(step), document, claim) if step < history.now else []
    return bool(found) and not any(_agrees(claim, spec) for _, spec in found)


def _is_anothers(checkout: Checkout, document: str, claim: Claim) -> bool:
    """Say whether a manual or a program's output tells what some other package requires."""
    subject = normal_name(wording.subject(wording.context(claim)))
    if not subject or wording.is_about_setup(claim) or wording.is_for_contributors(document, claim):
        return False
    names = (*declared_dependencies.own_packages(checkout), *checkout.remote_names)
    own_words = {word for name in names for word in re.split("[-@/]", normal_name(name))}
    return bool(own_words) and own_words.isdisjoint(subject.split("-"))


class Minimum(Kind):
    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        found = _constraints(checkout, document, claim)
        for path, spec in found:
            if _agrees(claim, spec):
                return Resolution(Status.FOUND, path)
        if not found or not all(versions.lower_bound(spec) for _, spec in found):
            return UNKNOWN
        return Resolution(Status.MISSING, found[0][0])

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        agreeing = [each for each in _constraints(tree, document, claim) if _agrees(claim, each[1])]
        ranges = [each for each in agreeing if versions.is_range(each[1])]
        can_move = _form(claim) != CONSTRAINT
        return (
            Proof((ranges or agreeing)[0][0], "dependency", can_move=can_move) if agreeing else None
        )

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        context = wording.context(claim)
        if wording.is_about_another_release(document, claim, context):
            return True
        if _form(claim) == CONSTRAINT and is_source(removal.proof.place):
            return False  # A table that is made from code, as Terraform's are, is an exact copy.
        if _form(claim) == CELL and not wording.is_under_minimum(claim):
            return True
        if not wording.states_a_requirement(document, claim, context):
            return True
        if _is_anothers(history.checkout, document, claim):
            return True
        if not wording.is_about_setup(claim) and _was_ahead(history, document, claim):
            return True
        path, spec = _successor(history, document, claim, removal.proof.place)
        if folder_of(path) not in enclosing_folders(removal.proof.place):
            return True  # The setting has gone where we cannot read it; this one is a neighbour's.
        stated = _stated(claim)
        bound = versions.cut(versions.lower_bound(spec) or (), len(stated))
        is_for_contributors = wording.is_for_contributors(document, claim)
        if bound <= stated:  # What the text asks for is still enough, though no longer the least.
            is_exact = _form(claim) == MINIMUM and versions.is_range(spec)
            return is_for_contributors or not (is_exact and wording.says_lowest(context))
        if parts := release_parts(claim.name):
            # A pinned toolchain is what contributors use. Users may get by with an older one.
            is_new_release = versions.cut(bound, parts) > versions.cut(stated, parts)
            return not (versions.is_range(spec) or (is_for_contributors and is_new_release))
        name = normal_name(claim.name)
        development = declared_dependencies.package(history.checkout, path).development
        if not is_for_contributors and name in map(normal_name, development):
            return True
        if wording.is_in_a_manual(document, claim):
            return True
        if name in _SERVERS.split() and not claim.name.islower():
            return True
        # Tools raise `^1.2.3` with every release. Only a person raises `>=1.2`.
        parts = versions.line_parts(stated)
        return ">" not in spec and bound[:parts] == stated[:parts]

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        path, spec = _successor(history, document, claim, removal.proof.place)
        text, change = (
            _updated(claim, spec),
            f"{path} now asks for {claim.name} `{spec}`; it changed",
        )
        if _form(claim) == SUPPORTED:
            return Rename(change, text, certain=False)
        bounds = {
            versions.lower_bound(s) for _, s in _constraints(history.checkout, document, claim)
        }
        if _form(claim) == CONSTRAINT:
            return Rename(change, text, certain=len(bounds) == 1 and "|" not in spec)
        # The old number may also stand in an explanation, or in the address of a link.
        is_alone = claim.block.count(claim.detail.partition(" ")[2]) == 1
        is_exact = versions.is_range(spec) and not re.search(r">(?!=)", spec.replace("~>", ""))
        return Rename(change, text, certain=len(bounds) == 1 and is_alone and is_exact)

    def static_error(self, checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
        """Report a toolchain's minimum that had already been raised when the line was written."""
        context = wording.context(claim)
        if not release_parts(claim.name) or not document_type.is_readme(document):
            return None
        if not (wording.says_lowest(context) and wording.is_about_setup(claim)):
            return None
        if wording.is_about_another_release(document, claim, context):
            return None
        found = _constraints(checkout, document, claim)
        path, spec = found[0]
        is_raised = all((versions.lower_bound(each) or ()) > _stated(claim) for _, each in found)
        if not (is_raised and versions.is_range(spec) and folder_of(path) == folder_of(document)):
            return None
        history = load(checkout) if wording.states_a_requirement(document, claim, context) else None
        trees = (
            (history.part(step, [path]) for step in history.file_log(path)[0][::-1])
            if history
            else ()
        )
        if not any(self.prove(checkout, tree, document, claim) for tree in trees):
            return None
        return StaticError(f"{path} now asks for {claim.name} `{spec}`", _updated(claim, spec))
