"""Commands that run one of the project's own tasks."""

import posixpath
import re

from truelore.core.encoding import decode_loosely
from truelore.core.findings import Claim
from truelore.verify.claims.shell import UNKNOWN_FOLDER
from truelore.verify.code import manifests
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import basename, enclosing_folders, folder_of, is_fixture, join
from truelore.verify.code.tree import Tree
from truelore.verify.filters import document_type
from truelore.verify.filters.sentence_context import Wording, is_placeholder
from truelore.verify.history.history import History
from truelore.verify.kinds import typos
from truelore.verify.kinds.base import (
    MISSING,
    UNKNOWN,
    Kind,
    Proof,
    Removal,
    Rename,
    Resolution,
    StaticError,
    Status,
)
from truelore.verify.languages import registry
from truelore.verify.languages.base import Tasks

# Scripts that nearly every project has, the reader's too.
_CONVENTIONAL = frozenset({"dev", "build", "start", "test", "preview", "serve", "lint", "deploy"})
_ABOUT_DEVELOPMENT = re.compile(
    r"develop|contribut|from source|test(?:s|ing)\b|scripts|commands", re.I
)


def _tasks(tree: Tree, claim: Claim, path: str) -> Tasks:
    runner = registry.task_runners()[claim.detail]

    def compute(data: bytes) -> tuple[dict[str, str], bool]:
        return runner.parse(decode_loosely(data).replace("\r\n", "\n"))[:]

    return Tasks(*tree.derive(f"tasks {runner.name}", path, compute))


def _is_fragment(claim: Claim, path: str) -> bool:
    """Say whether the file is loaded by another manifest, and so belongs to no one folder."""
    fragments = registry.task_runners()[claim.detail].fragments
    return bool(re.fullmatch(fragments, basename(path))) and not is_fixture(path)


def _manifests(tree: Tree, document: str, claim: Claim) -> tuple[list[str], list[str]]:
    """Return the manifests that the command runs in, nearest first, and all the others."""
    runner = registry.task_runners()[claim.detail]
    present = tree.files_named(f"{runner.files}|{runner.fragments or runner.files}")
    folders = list(enclosing_folders(document))
    if claim.folder:
        entered = [posixpath.normpath(join(folder, claim.folder)) for folder in folders]
        # `cd` into the clone itself, after `git clone`, leads to no folder of the project.
        folders = [path for path in entered if tree.is_folder(path)] or folders
        if runner.searches_parents:
            folders += [above for above in enclosing_folders(folders[0]) if above not in folders]
    own = [path for folder in folders for path in present if folder_of(path) == folder]
    own += [path for path in present if _is_fragment(claim, path) and path not in own]
    return own, [path for path in present if path not in own]


def _defining(tree: Tree, claim: Claim, paths: list[str]) -> str | None:
    name = claim.name.partition("::")[0]
    defined = {path: _tasks(tree, claim, path).bodies for path in paths}
    # make's `%: common-%` answers for `lint` if there is a `common-lint`.
    forwards = [each["%"].split()[0] for each in defined.values() if each.get("%")]
    names = {name, *(target.replace("%", name) for target in forwards if "%" in target)}
    return next((path for path, bodies in defined.items() if not names.isdisjoint(bodies)), None)


class Commands(Kind):
    def resolve(self, tree: Tree, document: str, claim: Claim) -> Resolution:
        own, others = _manifests(tree, document, claim)
        if place := _defining(tree, claim, own):
            is_nearest = place == own[0] or _is_fragment(claim, place)
            return Resolution(Status.FOUND if is_nearest else Status.LOOSE, place)
        if place := _defining(tree, claim, others):
            return Resolution(
                Status.FOUND if claim.folder == UNKNOWN_FOLDER else Status.LOOSE, place
            )
        if claim.weak and manifests.normal_name(claim.name) in manifests.declared(tree):
            return UNKNOWN  # An installed program, run through the package manager.
        if (
            registry.task_runners()[claim.detail].builds_files
            and tree.exists(claim.name)
            and "." in claim.name
        ):
            return UNKNOWN
        if "/" in claim.name and _defining(tree, claim._replace(name=basename(claim.name)), own):
            return UNKNOWN  # `make lint/test` is short for two commands.
        return Resolution(Status.MISSING, own[0]) if own else MISSING

    def prove(self, tree: Tree, document: str, claim: Claim) -> Proof | None:
        own, others = _manifests(tree, document, claim)
        if claim.name not in _CONVENTIONAL:
            own += [path for path in others if not is_fixture(path)]
        place = _defining(tree, claim, own)
        return Proof(place, "command") if place else None

    def is_excused(
        self, history: History, document: str, claim: Claim, wording: Wording, loss: Removal
    ) -> bool:
        return claim.name in _CONVENTIONAL and not _runs_here(document, claim, wording)

    def successor(
        self, history: History, document: str, claim: Claim, loss: Removal
    ) -> Rename | None:
        proof, step = loss
        before, after, now = (
            _tasks(history.tree(each), claim, proof.place).bodies
            for each in (step - 1, step, history.now)
        )
        new = [name for name in after if name not in before and name in now]
        body = before.get(claim.name)
        same = [name for name in new if body and after[name] == body]
        alike = [
            name for name in now if re.sub(r"\W|_", "", name) == re.sub(r"\W|_", "", claim.name)
        ]
        for name in same if len(same) == 1 else alike[:1]:
            is_split = sum(each.startswith(claim.name) for each in new) > 1
            text = claim.text.removesuffix(claim.name) + name
            return Rename(f"renamed to {name}", text, same == [name] and not is_split)
        return None

    def mistake(
        self, checkout: Checkout, document: str, claim: Claim, wording: Wording
    ) -> StaticError | None:
        own, _ = _manifests(checkout, document, claim)
        if not own or claim.folder == UNKNOWN_FOLDER or is_placeholder(claim.name):
            return None
        defined = [_tasks(checkout, claim, path) for path in own]
        if any(map(wording.is_set_in, ("reader", "example", "foreign"))):
            return None
        evidence = f"{own[0]} has no {registry.task_runners()[claim.detail].noun} `{claim.name}`"
        for name in (name for each in defined for name in each.bodies):
            if typos.is_typo(claim.name, name):
                return StaticError(evidence, claim.text.removesuffix(claim.name) + name)
        if claim.weak or not all(each.is_complete for each in defined) or wording.is_doubtful:
            return None
        entered = not claim.folder or own[0].endswith(join(claim.folder, own[0].rpartition("/")[2]))
        return StaticError(evidence) if entered and _runs_here(document, claim, wording) else None


def _runs_here(document: str, claim: Claim, wording: Wording) -> bool:
    """Say whether the reader is told to run this in the project, not in one of their own."""
    if document_type.is_shipped_skill(document) or wording.is_set_in("reader"):
        return False
    if document_type.is_for_contributors(document):
        return True
    return document_type.is_readme(document) and (
        not registry.task_runners()[claim.detail].is_run_by_users
        or bool(_ABOUT_DEVELOPMENT.search(claim.headings))
    )


KIND = Commands()
