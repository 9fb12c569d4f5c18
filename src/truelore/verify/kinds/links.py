"""Links, images, wikilinks and their anchors."""

import re

from truelore.core.findings import Claim
from truelore.documents.parsers import PAGE_SUFFIXES
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import enclosing_folders, folder_of, join
from truelore.verify.code.tree import Tree
from truelore.verify.filters import document_type
from truelore.verify.filters.sentence_context import Wording, is_placeholder
from truelore.verify.history import file_renames
from truelore.verify.history.history import History
from truelore.verify.kinds import anchors, link_targets, obsidian
from truelore.verify.kinds.base import (
    UNKNOWN,
    Kind,
    Proof,
    Removal,
    Rename,
    Resolution,
    StaticError,
    Status,
)

# Fragments that the browser or the code host provides.
_BUILT_IN_FRAGMENT = re.compile(r"top|readme|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|fn.*|:~:.*|[/!].*")
_BARE_FILE = re.compile(r"(?:^|/)(?:LICEN[CS]E|COPYING|NOTICE|AUTHORS|CODEOWNERS|[A-Z][a-z]+file)$")
_MOST_NAMESAKES = 20


class Links(Kind):
    def resolve(self, tree: Tree, document: str, claim: Claim) -> Resolution:
        if claim.detail == "forge" and not _is_own_address(tree, claim):
            return UNKNOWN
        if claim.detail == "wikilink" and claim.name.startswith(("##", "^^")):
            return UNKNOWN  # A search for a heading or a block, in all notes.
        target, fragment = _target(tree, document, claim), link_targets.split(claim)[1]
        if target.status is not Status.FOUND or not fragment:
            return target
        if not target.place.lower().endswith(PAGE_SUFFIXES) or _BUILT_IN_FRAGMENT.fullmatch(
            fragment
        ):
            return target
        known = anchors.of_file(tree, target.place)
        if known.has(fragment, _is_loose(tree, claim, target.place)):
            return target
        # Generators put one hyphen where GitHub puts several, and a manual may be built elsewhere.
        collapsed = (re.sub("-+", "-", slug) for slug, _, _ in known.headings if "--" in slug)
        if document.startswith("docs/") and fragment in collapsed:
            return UNKNOWN
        # With Sphinx or MyST, a label is shared by the whole site.
        is_label = any(
            tree.exists(join(f, "conf.py")) or tree.exists(join(f, "_toc.yml"))
            for f in enclosing_folders(document)
        )
        if claim.name.startswith("#") and "/" in document and not is_label:
            site = document.partition("/")[0] + "/"
            is_label = fragment in anchors.site_labels(tree.contents.checkout, site)
        decidable = (
            known.is_complete and not is_label and not link_targets.TEMPLATED.search(fragment)
        )
        return Resolution(Status.MISSING, target.place) if decidable else UNKNOWN

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        if now.place or _goes_by_name(history.checkout, document, claim):
            return True
        return any(map(history.ever_held, link_targets.candidates(document, claim, in_site=True)))

    def prove(self, tree: Tree, document: str, claim: Claim) -> Proof | None:
        now = _target(tree.contents.checkout, document, claim)
        if now.status is not Status.FOUND:
            then = _target(tree, document, claim)
            return Proof(then.place, "link", whole_file=True) if then.place else None
        if not tree.version(now.place):
            return None
        loosely = _is_loose(tree.contents.checkout, claim, now.place)
        held = anchors.of_file(tree, now.place).has(link_targets.split(claim)[1], loosely)
        return Proof(now.place, "anchor") if held else None

    def is_excused(
        self, history: History, document: str, claim: Claim, wording: Wording, loss: Removal
    ) -> bool:
        if not loss.proof.whole_file:
            return False
        move = file_renames.destination(history, loss.proof.place, loss.step)
        is_address = not link_targets.names_a_file(link_targets.split(claim)[0])
        if not move and is_address and link_targets.is_page(history.checkout, document):
            commit = history.commit_id(loss.step)
            if commit and re.search(r"(?i)\bgenerat", history.describe(commit)[0].subject):
                return True  # The site's build makes the page now.
        return link_targets.is_redirected(
            history.checkout, document, claim, move.path if move else None
        )

    def successor(
        self, history: History, document: str, claim: Claim, loss: Removal
    ) -> Rename | None:
        proof, step = loss
        if proof.kind == "anchor":
            return _renamed_heading(history, claim, proof.place, step)
        move = file_renames.destination(history, proof.place, step)
        if move is None:
            return None
        text = link_targets.aimed_at(document, claim, move.path, proof.place)
        repaired = self.resolve(history.checkout, document, claim._replace(name=text))
        works = claim.detail == "forge" or repaired == (Status.FOUND, move.path)
        return Rename(f"renamed to {move.path}", text, move.certain and works)

    def mistake(
        self, checkout: Checkout, document: str, claim: Claim, wording: Wording
    ) -> StaticError | None:
        path, fragment = link_targets.split(claim)
        target = _target(checkout, document, claim)
        if claim.detail == "wikilink" and not target.place:
            return None  # A link to a note that is yet to be written is the custom in a wiki.
        if target.status is Status.FOUND:
            return _missing_heading(checkout, document, claim, target.place, fragment)
        is_file = link_targets.names_a_file(path) or bool(_BARE_FILE.search(path))
        place = link_targets.candidates(document, claim, False)[0]
        if path.startswith("/") and (
            link_targets.is_page(checkout, document) or not checkout.is_folder(folder_of(place))
        ):
            return None  # An address on a site, which only its generator can resolve.
        if not is_file and (link_targets.is_page(checkout, document) or path.endswith(".html")):
            return None
        real = link_targets.lookalike(checkout, document, path, place)
        if real:
            text = link_targets.aimed_at(document, claim, real, place)
            return StaticError(f"the link leads to {place}, but the file is {real}", text)
        if is_placeholder(path) or (not is_file and "/" not in path) or place.startswith("../"):
            return None
        vault = obsidian.vault_of(checkout, document)
        is_attachment = "/" not in path and not path.lower().endswith(PAGE_SUFFIXES)
        if (
            vault is not None
            and is_attachment
            and obsidian.keeps_attachments_apart(checkout, vault, document)
        ):
            return None
        if document_type.is_skill(document) or document_type.is_agent_file(document):
            # These often show what a link should look like, in a folder that is not this project's.
            is_near = path.startswith("../") or checkout.is_folder(folder_of(place))
            if wording.is_set_in("example") or (document_type.is_skill(document) and not is_near):
                return None
        return StaticError(f"the link leads to {place}, which does not exist")

    def places(self, document: str, claim: Claim) -> list[str]:
        place = link_targets.candidates(document, claim, False)[0]
        return [] if place.startswith("..") or not link_targets.split(claim)[0] else [place]


def _goes_by_name(checkout: Checkout, document: str, claim: Claim) -> bool:
    if claim.detail or claim.name.startswith(("/", "./", "../")):
        return claim.detail == "wikilink"
    return obsidian.vault_of(checkout, document) is not None


def _target(tree: Tree, document: str, claim: Claim) -> Resolution:
    """Of several notes with one name, the one that has the heading is meant."""
    found, (path, fragment) = link_targets.target(tree, document, claim), link_targets.split(claim)
    is_settled = found.status is not Status.MISSING and not (
        fragment and claim.detail == "wikilink"
    )
    if is_settled or not path or not _goes_by_name(tree.contents.checkout, document, claim):
        return found
    named = obsidian.files_named(tree, document, path)
    if fragment and len(named) > 1:
        notes = [found.place] * (found.place in named) + named[:_MOST_NAMESAKES]
        named = [note for note in notes if anchors.of_file(tree, note).has(fragment, True)] or notes
    elif found.place:
        return found
    return Resolution(Status.FOUND, named[0]) if named else found


def _is_loose(tree: Tree, claim: Claim, place: str) -> bool:
    """Say whether something other than GitHub may turn the fragment into a place."""
    is_a_note = obsidian.vault_of(tree.contents.checkout, place) is not None
    return claim.detail == "wikilink" or is_a_note or link_targets.is_page(tree, place)


def _is_own_address(tree: Tree, claim: Claim) -> bool:
    return claim.folder.lower() in tree.contents.checkout.remote_names


def _with_fragment(claim: Claim, slug: str, title: str) -> str:
    return f"{claim.text.partition('#')[0]}#{title if claim.detail == 'wikilink' else slug}"


def _renamed_heading(history: History, claim: Claim, place: str, step: int) -> Rename | None:
    before = anchors.of_file(history.tree(step - 1), place).headings
    after = anchors.of_file(history.tree(step), place).headings
    fragment = link_targets.split(claim)[1]
    old = next((h for h in before if anchors.Anchors([h], [], True).has(fragment, True)), None)
    if old is None:
        return None
    titles = {title for _, title, _ in before}
    same_body = [h for h in after if h[1] not in titles and h[2] == old[2] and old[2]]
    in_place = [after[before.index(old)]] if len(after) == len(before) else []
    for slug, title, _ in (same_body or [h for h in in_place if h[1] not in titles])[:1]:
        if anchors.of_file(history.checkout, place).has(slug, False):
            plain = "{" not in title and not (
                link_targets.is_page(history.checkout, place) and "--" in slug
            )
            return Rename(
                f'the heading became "{title}"',
                _with_fragment(claim, slug, title),
                len(same_body) == 1 and plain,
            )
    return None


def _missing_heading(
    checkout: Checkout, document: str, claim: Claim, place: str, fragment: str
) -> StaticError:
    from difflib import get_close_matches

    titles = {slug: title for slug, title, _ in anchors.of_file(checkout, place).headings}
    close = get_close_matches(fragment.lower(), titles, n=1, cutoff=0.75)
    suggestion = _with_fragment(claim, close[0], titles[close[0]]) if close else None
    owner, part = (
        "this file" if place == document else place,
        "block" if "#^" in claim.name else "heading",
    )
    return StaticError(f"{owner} has no such {part}", suggestion)


KIND = Links()
