"""Files and folders named in text."""

import posixpath
import re

from truelore.core.findings import Claim
from truelore.verify import genre, moves, spelling
from truelore.verify.checkout import Checkout
from truelore.verify.cues import Wording, is_placeholder
from truelore.verify.filetypes import (
    SOURCE,
    basename,
    enclosing_folders,
    extension,
    folder_of,
    is_sample,
    is_test,
    join,
)
from truelore.verify.history import History
from truelore.verify.kinds.base import (
    MISSING,
    UNKNOWN,
    Kind,
    Mistake,
    Proof,
    Resolution,
    Status,
    Successor,
)
from truelore.verify.shell import UNKNOWN_FOLDER
from truelore.verify.tree import Tree

# Any project may have these, so a document that names one may well mean the reader's.
_CONVENTIONAL = re.compile(
    r"^\.(?!github/(?:workflows|scripts|actions)/|\w+/(?:skills|commands|agents|hooks)/.)[a-z]"
    r"|^(?:(?:readme|agents|claude|gemini|changelog|contributing|skill|memory)\.md|[\w.-]+\.config\.\w+"
    r"|(?:index|main|app|config|settings|setup|server|manifest|package|requirements|pyproject|cargo"
    r"|tsconfig|docker-compose|compose|pom|build|go|\w+[-.]lock)\.\w+|\w+\.lock|\w+file|[\w-]+/?)$",
    re.IGNORECASE,
)


def tail_of(claim: Claim) -> str:
    return posixpath.normpath(claim.name).lstrip("/")


def anchored(document: str, claim: Claim) -> list[str]:
    """Return the places that the path can mean as written, the nearest to the document first."""
    name = claim.name.lstrip("/")
    names = [posixpath.join(claim.folder, name), name] if claim.folder else [name]
    places = (
        posixpath.normpath(join(base, each)) for each in names for base in enclosing_folders(document)
    )
    return [place for place in dict.fromkeys(places) if not place.startswith(("../", "/")) and place != ".."]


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
                if module := next((f for s in SOURCE if tree.version(f := f"{place}.{s}")), None):
                    return Resolution(Status.FOUND, module)
        return MISSING if places and claim.folder != UNKNOWN_FOLDER else UNKNOWN

    def may_have_held(self, history: History, document: str, claim: Claim) -> bool:
        now = self.resolve(history.checkout, document, claim)
        for place in anchored(document, claim):
            if place == now.place:
                return False
            if history.ever_held(place):
                return True
        return now.status is Status.MISSING and bool(history.names.ending_with(tail_of(claim)))

    def prove(self, tree: Tree, document: str, claim: Claim) -> Proof | None:
        place = next((place for place in anchored(document, claim) if tree.exists(place)), None)
        tail = tail_of(claim)
        if place is None and not _CONVENTIONAL.search(tail):
            matches = [path for path in tree.ending_with(tail) if not is_sample(path)]
            nearby = [path for path in matches if path.startswith(folder_of(document))] or matches
            place = nearby[0] if len(nearby) == 1 else None
            if place and is_test(folder_of(place) + "/") and extension(place) not in SOURCE:
                place = None
        return Proof(place, "path", whole_file=True) if place else None

    def is_excused(self, document: str, claim: Claim, wording: Wording, proof: Proof) -> bool:
        if wording.tells_history or wording.says("conditional"):
            return True
        about_the_reader = wording.is_set_in("reader") or genre.is_shipped_skill(document)
        if _CONVENTIONAL.search(tail_of(claim)):
            return about_the_reader or wording.is_doubtful or not genre.is_for_contributors(document)
        return wording.says("made") and extension(proof.place) not in SOURCE

    def successor(
        self, history: History, document: str, claim: Claim, proof: Proof, step: int
    ) -> Successor | None:
        move = moves.destination(history, proof.place, step)
        if move is None:
            return None
        slash = "/" if claim.text.endswith("/") else ""
        tail = tail_of(claim)
        base = proof.place.removesuffix(tail) if proof.place.endswith(tail) else None
        if claim.name.startswith("../"):
            text = posixpath.relpath(move.path, join(folder_of(document), claim.folder) or ".")
        elif "/" not in tail and base and not claim.detail:
            text = basename(move.path)
        elif base is not None and move.path.startswith(base):
            text = re.sub(r"^(\./|/)?.*", r"\1", claim.name) + move.path.removeprefix(base)
        else:  # It left the folder that the text takes for granted.
            return Successor(move.path, move.path + slash, move.certain and not claim.detail)
        exact = claim.text == claim.name and (claim.detail != "diagram" or "/" not in text)
        return Successor(move.path, text + slash, move.certain and exact)

    def mistake(
        self, checkout: Checkout, document: str, claim: Claim, wording: Wording
    ) -> Mistake | None:
        if claim.weak or wording.is_doubtful or genre.is_shipped_skill(document):
            return None
        if is_placeholder(claim.name) or _CONVENTIONAL.search(tail_of(claim)):
            return None
        for place in anchored(document, claim):
            if real := checkout.names.by_lower_case.get(place.lower()):
                return Mistake(f"the letter case differs from {real}", _respelt(claim, real))
            folder = folder_of(place)
            if folder and checkout.is_folder(folder):
                siblings = (path for path in checkout.versions if folder_of(path) == folder)
                near = [p for p in siblings if spelling.is_slip(basename(place), basename(p))]
                if len(near) == 1:
                    return Mistake(f"it is one letter from {near[0]}", _respelt(claim, near[0]))
        return None

    def places(self, document: str, claim: Claim) -> list[str]:
        return anchored(document, claim)


def _respelt(claim: Claim, real: str) -> str:
    return "/".join(real.split("/")[-1 - tail_of(claim).count("/") :])


KIND = Paths()
