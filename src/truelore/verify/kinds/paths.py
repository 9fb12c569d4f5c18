"""Files and folders named in text."""

import posixpath
import re

from truelore.core.findings import Claim
from truelore.verify.claims.shell import UNKNOWN_FOLDER
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import (
    basename,
    enclosing_folders,
    extension,
    folder_of,
    is_demo,
    is_fixture,
    is_source,
    is_test,
    join,
)
from truelore.verify.code.tree import Tree
from truelore.verify.filters import document_type, external_names
from truelore.verify.filters.sentence_context import Wording, is_placeholder
from truelore.verify.history import file_renames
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

# Any project may have these, so a document that names one may well mean the reader's.
_CONVENTIONAL = registry.pattern(
    lambda language: language.conventional_stems,
    r"^\.(?!github/(?:workflows|scripts|actions)/)[a-z]"
    r"|^(?:(?:readme|agents|claude|gemini|changelog|contributing|skill|memory)\.md"
    r"|[\w.-]+\.config\.\w+"
    r"|(?:index|main|app|config|settings|server|manifest|docker-compose|compose|\w+[-.]lock|{})\.\w+"
    r"|\w+\.lock|\w+file|[\w-]+/?"
    r"|(?:src|cmd|app)/(?:index|main|app|lib)\.\w+)$",
    re.IGNORECASE,
)
_STUB = registry.pattern(lambda language: language.stub_files)
_INVENTED = re.compile(r"(?:my|your|foo|some)[-_.]", re.IGNORECASE)


def tail_of(claim: Claim) -> str:
    return posixpath.normpath(claim.name).lstrip("/")


def anchored(document: str, claim: Claim) -> list[str]:
    """Return the places that the path can mean as written, the nearest to the document first."""
    name = claim.name.lstrip("/")
    names = [posixpath.join(claim.folder, name), name] if claim.folder else [name]
    places = (
        posixpath.normpath(join(base, each))
        for each in names
        for base in enclosing_folders(document)
    )
    return [
        place
        for place in dict.fromkeys(places)
        if not place.startswith(("../", "/")) and place != ".."
    ]


class Paths(Kind):
    def resolve(self, tree: Tree, document: str, claim: Claim) -> Resolution:
        places = anchored(document, claim)
        for place in places:
            real = tree.real_path(place)
            if real is None:
                return UNKNOWN
            if tree.exists(real):
                is_nearest = place == places[0] or "/" not in tail_of(claim)
                return Resolution(Status.FOUND if is_nearest else Status.LOOSE, real)
        tail = tail_of(claim)
        if matches := tree.ending_with(tail):
            return Resolution(Status.LOOSE if "/" in tail else Status.FOUND, matches[0])
        if not extension(tail) and not claim.name.endswith("/"):  # A module, named as imports do.
            for place in places:
                if module := next(
                    (f for s in registry.file_types() if tree.version(f := f"{place}.{s}")), None
                ):
                    return Resolution(Status.FOUND, module)
        return MISSING if places and claim.folder != UNKNOWN_FOLDER else UNKNOWN

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        for place in anchored(document, claim):
            if place == now.place:
                return False
            if history.ever_held(place):
                return True
        return now.status is Status.MISSING and bool(history.names.ending_with(tail_of(claim)))

    def prove(self, tree: Tree, document: str, claim: Claim) -> Proof | None:
        place = next((place for place in anchored(document, claim) if tree.exists(place)), None)
        place = place or _by_its_tail(tree, document, claim)
        return Proof(place, "path", whole_file=True) if place else None

    def is_excused(
        self, history: History, document: str, claim: Claim, wording: Wording, loss: Removal
    ) -> bool:
        tail = tail_of(claim)
        if wording.says("conditional") or external_names.is_made_by_reader(
            history.checkout, document, tail
        ):
            return True
        if "/" not in tail and wording.is_set_in("naming"):
            return True  # It shows the form of a name.
        # In a manual, a plain block of bare paths is some command's sample output.
        is_sample = _INVENTED.match(basename(tail)) or (
            claim.detail == "listed" and extension(tail)
        )
        if is_sample and not document_type.is_for_contributors(document):
            return True
        written = join(claim.folder, tail) if claim.detail == "diagram" else tail
        is_conventional = any(map(_CONVENTIONAL().search, (tail, written))) and not wording.says(
            "ours"
        )
        if is_conventional and not loss.proof.place.startswith(_own_folder(document)):
            is_ours = document_type.is_for_contributors(document) or document_type.is_readme(
                document
            )
            if (
                not is_ours
                or document_type.is_shipped_skill(document)
                or wording.is_about_something_else
            ):
                return True
        if (
            wording.says("made")
            and not document_type.is_for_contributors(document)
            and "/" not in tail
        ):
            return True
        if is_source(tail) or not history.version(loss.proof.place, loss.step - 1):
            return False
        return wording.says("made") or _is_made_by_code(history.checkout, tail)

    def is_displaced(
        self, history: History, document: str, claim: Claim, loss: Removal, now: Resolution
    ) -> bool:
        move = file_renames.destination(history, loss.proof.place, loss.step)
        if move and move.path in anchored(document, claim):
            return False  # It moved to another place that the same words reach.
        if is_fixture(now.place) and not document_type.is_for_contributors(document):
            return False  # A scaffold has it, so the reader's project will.
        # A bare folder name, or a path from any root, may be shorthand that still reads right.
        return bool(extension(claim.name)) or not loss.proof.place.count("/") < 2

    def successor(
        self, history: History, document: str, claim: Claim, loss: Removal
    ) -> Rename | None:
        old = loss.proof.place
        move = file_renames.destination(history, old, loss.step)
        if move is None:
            return None
        tail, certain = tail_of(claim), move.certain and claim.text == claim.name
        base = old.removesuffix(tail)
        if claim.name.startswith("../"):
            text = posixpath.relpath("/" + move.path, "/" + join(folder_of(document), claim.folder))
        elif move.path.startswith(base):
            text = re.sub(r"^(\./|/)?.*", r"\1", claim.name) + move.path.removeprefix(base)
        else:  # It left the folder that the text takes for granted.
            text, certain = move.path, certain and not claim.detail
        if claim.detail == "diagram":
            stays = folder_of(move.path) == folder_of(old) and "/" not in claim.text.strip("/")
            text, certain = (basename(move.path), move.certain) if stays else (text, False)
        # A name with spaces or punctuation needs quoting that only a person can choose.
        certain = certain and bool(re.fullmatch(r"[\w.@+/\[\]-]+", text))
        slash = "/" if claim.text.endswith("/") else ""
        return Rename(f"renamed to {move.path}", text + slash, certain)

    def mistake(
        self, checkout: Checkout, document: str, claim: Claim, wording: Wording
    ) -> StaticError | None:
        if claim.weak or wording.is_doubtful:
            return None
        if is_placeholder(claim.name) or _CONVENTIONAL().search(tail_of(claim)):
            return None
        # A skill for other projects is sure of its own files alone.
        for place in anchored(document, claim)[
            : 1 if document_type.is_shipped_skill(document) else None
        ]:
            if real := checkout.names.by_lower_case.get(place.lower()):
                return StaticError(f"the letter case differs from {real}", _respelt(claim, real))
            near = _slips(checkout, place)
            if len(near) == 1 and _respelt(claim, near[0]) not in claim.block:
                return StaticError(f"it is one letter from {near[0]}", _respelt(claim, near[0]))
        return None

    def places(self, document: str, claim: Claim) -> list[str]:
        return anchored(document, claim)


def _slips(tree: Tree, place: str) -> list[str]:
    """Return the files that are one letter from `place`, in their name or their folder's."""
    folder, name = folder_of(place), basename(place)
    if not tree.is_folder(folder):
        namesakes = tree.ending_with(name)
        beside = (p for p in namesakes if folder_of(folder_of(p)) == folder_of(folder))
        return [p for p in beside if typos.is_typo(basename(folder), basename(folder_of(p)))]
    # `.yml` for `.yaml` is another form of the name.
    siblings = (p for p in tree.names.by_folder.get(folder, ()) if extension(p) == extension(name))
    return [path for path in siblings if folder and typos.is_typo(name, basename(path))]


def _own_folder(document: str) -> str:
    """Return the folder whose files a document may name without ambiguity; none at the root."""
    if document.startswith(".") and "/" in document:  # One tool's files know each other.
        return document.partition("/")[0] + "/"
    return (folder_of(document) or "/") + "/"


def _by_its_tail(tree: Tree, document: str, claim: Claim) -> str | None:
    """Return the one file that a shortened path can have meant, unless it may be a coincidence."""
    tail = tail_of(claim)
    if _CONVENTIONAL().search(tail) or not (extension(tail) or claim.name.endswith("/")):
        return None
    matches = [path for path in tree.ending_with(tail) if not is_fixture(path)]
    nearby = [path for path in matches if path.startswith(_own_folder(document))]
    if nearby or document_type.is_shipped_skill(document):
        return nearby[0] if len(nearby) == 1 else None
    if len(matches) != 1 or (claim.detail == "diagram" and is_test(matches[0])):
        return None
    if is_demo(matches[0]) and matches[0].partition("/")[0] not in claim.block:
        return None
    is_ours = document_type.is_for_contributors(document)
    # A manual's reader has the copy that a generator makes, and no sight of the tests' own app.
    if not is_ours and ("/templates/" in matches[0] or (is_test(matches[0]) and not is_test(tail))):
        return None
    is_code = is_source(tail) and not _STUB().fullmatch(basename(tail))
    is_telling = is_ours or "/" in tail
    return matches[0] if is_code or (is_telling and not is_test(matches[0])) else None


def _is_made_by_code(tree: Tree, tail: str) -> bool:
    """Say whether source code still names the file: then a run makes it, or the reader does."""
    quoted = re.compile(rb"[\"'`]" + re.escape(tail.encode()) + rb"[\"'`]")
    paths = (path for path in tree.files_with(tail) if is_source(path))
    return any(not is_test(path) and quoted.search(tree.read(path)) for path in paths)


def _respelt(claim: Claim, real: str) -> str:
    return "/".join(real.split("/")[-1 - tail_of(claim).count("/") :])


KIND = Paths()
