"""Links, images and wikilinks to other files, and the fragments in them."""

import re

from truelore.core.findings import Claim, Finding
from truelore.documents.document import Document
from truelore.documents.outline import Link
from truelore.documents.parsers import PAGE_SUFFIXES
from truelore.project import access_classes
from truelore.verify.claims.reference import URL_SCHEME, Reference
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import enclosing_folders, folder_of, join
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal, Rename, StaticError
from truelore.verify.filters import document_type
from truelore.verify.filters.sentence_context import is_placeholder
from truelore.verify.history import file_renames
from truelore.verify.history.history import History
from truelore.verify.kinds.base import UNKNOWN, Kind, Resolution, Status
from truelore.verify.links import anchors, obsidian, targets

_FORGE_FILE = re.compile(
    r"https://(?:github|gitlab)\.com/([\w.-]+/[\w.-]+)(?:/-)?/(?:blob|tree)/(?:main|master"
    r"|HEAD)/([^?#]+)"
)
# Fragments that the browser or the code host provides.
_BUILT_IN_FRAGMENT = re.compile(r"top|readme|L\d+(?:C\d+)?(?:-L?\d+(?:C\d+)?)?|fn.*|:~:.*|[/!].*")
_BARE_FILE = re.compile(r"(?:^|/)(?:LICEN[CS]E|COPYING|NOTICE|AUTHORS|CODEOWNERS|[A-Z][a-z]+file)$")
_MAX_NOTES_WITH_ONE_NAME = 20


def as_written(kind: str, document: Document, link: Link) -> Reference:
    """Return a reference to the link's target, spelt as the document spells it."""
    target, written = link.target.strip(), document.text[link.start : link.end]
    if written != target:
        written = written.strip().removesuffix(")").strip()
    form = "html" if document.text.startswith("<", link.used_at) else ""
    return Reference(kind, written, target, document.text.find(written, link.start), form)


class LinkKind(Kind):
    is_link = True
    names_file = True
    fixes_label = True

    def in_link(self, document: Document, link: Link) -> Reference | None:
        target, written = link.target.strip(), document.text[link.start : link.end]
        if link.form:
            return None
        if link.kind == "wikilink":
            return Reference("link", written, target.rstrip("\\"), link.start, "wikilink")
        if written.startswith("mdc:"):  # Cursor's own way to link a file, from the project's root.
            return Reference("link", written[4:], target[4:], link.start + 4, "rule")
        if forge := _FORGE_FILE.match(target):
            repository, path = forge[1], "/" + forge[2]
            return Reference("link", written, path, link.start, "forge", repository, weak=True)
        if not target or target.startswith("#") or URL_SCHEME.match(target):
            return None
        return as_written("link", document, link)

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        if claim.detail == "forge" and claim.folder.lower() not in checkout.remote_names:
            return UNKNOWN
        if claim.detail == "wikilink" and claim.name.startswith(("##", "^^")):
            return UNKNOWN  # A search for a heading or a block, in all notes.
        target, fragment = _target(checkout, checkout, document, claim), targets.split(claim)[1]
        has_anchors = target.status is Status.FOUND and target.place.lower().endswith(PAGE_SUFFIXES)
        if not has_anchors or not fragment or _BUILT_IN_FRAGMENT.fullmatch(fragment):
            return target
        known = anchors.of_file(checkout, target.place)
        if known.has(fragment, _has_loose_slugs(checkout, claim, target.place)):
            return target
        # Generators put one hyphen where GitHub puts several, and a manual may be built elsewhere.
        collapsed = (re.sub("-+", "-", slug) for slug, _, _ in known.headings if "--" in slug)
        if document.startswith("docs/") and fragment in collapsed:
            return UNKNOWN
        # With Sphinx or MyST, a label is shared by the whole site.
        is_label = any(
            checkout.exists(join(f, "conf.py")) or checkout.exists(join(f, "_toc.yml"))
            for f in enclosing_folders(document)
        )
        if claim.name.startswith("#") and "/" in document and not is_label:
            site = document.partition("/")[0] + "/"
            is_label = fragment in anchors.site_labels(checkout, site)
        decidable = known.is_complete and not is_label and not targets.TEMPLATED.search(fragment)
        return Resolution(Status.MISSING, target.place) if decidable else UNKNOWN

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        if now.place or _is_found_by_name(history.checkout, document, claim):
            return True
        return any(map(history.ever_had, targets.candidates(document, claim, in_site=True)))

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        now = _target(checkout, checkout, document, claim)
        if now.status is not Status.FOUND:
            then = _target(checkout, tree, document, claim)
            return Proof(then.place, "link", whole_file=True) if then.place else None
        if not tree.version(now.place):
            return None
        loosely = _has_loose_slugs(checkout, claim, now.place)
        held = anchors.of_file(tree, now.place).has(targets.split(claim)[1], loosely)
        return Proof(now.place, "anchor", can_move=False) if held else None

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        if not removal.proof.whole_file:
            return False
        move = file_renames.destination(history, removal.proof.place, removal.step)
        is_url = not targets.names_a_file(targets.split(claim)[0])
        if not move and is_url and targets.is_page(history.checkout, document):
            commit = history.commit_id(removal.step)
            if commit and re.search(r"(?i)\bgenerat", history.describe(commit)[0].subject):
                return True  # The site's build makes the page now.
        moved_to = move.path if move else None
        return targets.is_redirected(history.checkout, document, claim, moved_to)

    def is_intended(self, checkout: Checkout, finding: Finding, in_same_commit: bool) -> bool:
        return False

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        proof, step = removal
        if proof.kind == "anchor":
            may_quote = _may_quote(history.checkout, proof.place, document)
            return _renamed_heading(history, claim, proof.place, step) if may_quote else None
        move = file_renames.destination(history, proof.place, step)
        if move is None:
            return None
        text = targets.retargeted(document, claim, move.path, proof.place)
        repaired = self.resolve(history.checkout, document, claim._replace(name=text))
        works = claim.detail == "forge" or repaired == (Status.FOUND, move.path)
        return Rename(f"renamed to {move.path}", text, move.certain and works)

    def static_error(self, checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
        path, fragment = targets.split(claim)
        target = _target(checkout, checkout, document, claim)
        if claim.detail == "wikilink" and not target.place:
            return None  # A link to a note that is yet to be written is the custom in a wiki.
        if target.status is Status.FOUND:
            return _missing_heading(checkout, document, claim, target.place, fragment)
        is_file = targets.names_a_file(path) or bool(_BARE_FILE.search(path))
        place = targets.candidates(document, claim, False)[0]
        is_page = targets.is_page(checkout, document)
        if path.startswith("/") and (is_page or not checkout.is_folder(folder_of(place))):
            return None  # A URL on a site, which only its generator can resolve.
        if not is_file and (is_page or path.endswith(".html")):
            return None
        real = targets.lookalike(checkout, document, path, place)
        if real:
            text = targets.retargeted(document, claim, real, place)
            return StaticError(f"the link leads to {place}, but the file is {real}", text)
        if is_placeholder(path) or (not is_file and "/" not in path) or place.startswith("../"):
            return None
        is_attachment = "/" not in path and not path.lower().endswith(PAGE_SUFFIXES)
        if is_attachment and obsidian.ignores_attachments(checkout, document):
            return None
        if document_type.is_skill(document) or document_type.is_agent_file(document):
            # These often show what a link should look like, in a folder that is not this project's.
            is_near = path.startswith("../") or checkout.is_folder(folder_of(place))
            is_example = self.context(claim).says_nearby("example")
            if is_example or (document_type.is_skill(document) and not is_near):
                return None
        return StaticError(f"the link leads to {place}, which does not exist")

    def places(self, document: str, claim: Claim) -> list[str]:
        place = targets.candidates(document, claim, False)[0]
        return [] if place.startswith("..") or not targets.split(claim)[0] else [place]


def _is_found_by_name(checkout: Checkout, document: str, claim: Claim) -> bool:
    if claim.detail or claim.name.startswith(("/", "./", "../")):
        return claim.detail == "wikilink"
    return obsidian.vault_of(checkout, document) is not None


def _target(checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Resolution:
    """Of several notes with one name, the one that has the heading is meant."""
    found, (path, fragment) = targets.target(tree, document, claim), targets.split(claim)
    may_be_ambiguous = fragment and claim.detail == "wikilink"
    is_settled = found.status is not Status.MISSING and not may_be_ambiguous
    if is_settled or not path or not _is_found_by_name(checkout, document, claim):
        return found
    named = obsidian.files_named(tree, document, path)
    if fragment and len(named) > 1:
        notes = named[:_MAX_NOTES_WITH_ONE_NAME]
        if found.place in named:
            notes.insert(0, found.place)
        named = [note for note in notes if anchors.of_file(tree, note).has(fragment, True)] or notes
    elif found.place:
        return found
    return Resolution(Status.FOUND, named[0]) if named else found


def _has_loose_slugs(checkout: Checkout, claim: Claim, place: str) -> bool:
    """Say whether something other than GitHub may make the anchors of `place`."""
    is_a_note = obsidian.vault_of(checkout, place) is not None
    return claim.detail == "wikilink" or is_a_note or targets.is_page(checkout, place)


def _may_quote(checkout: Checkout, place: str, document: str) -> bool:
    """A finding in `document` must not show a heading of another access class."""
    return access_classes.load(checkout.project).may_quote(place, document)


def _with_fragment(claim: Claim, slug: str, title: str) -> str:
    return f"{claim.text.partition('#')[0]}#{title if claim.detail == 'wikilink' else slug}"


def _renamed_heading(history: History, claim: Claim, place: str, step: int) -> Rename | None:
    before = anchors.of_file(history.tree(step - 1), place).headings
    after = anchors.of_file(history.tree(step), place).headings
    fragment = targets.split(claim)[1]
    old = next((h for h in before if anchors.Anchors([h], [], True).has(fragment, True)), None)
    if old is None:
        return None
    titles = {title for _, title, _ in before}
    same_body = [h for h in after if h[1] not in titles and h[2] == old[2] and old[2]]
    in_place = [after[before.index(old)]] if len(after) == len(before) else []
    new = same_body or [h for h in in_place if h[1] not in titles]
    if not new or not anchors.of_file(history.checkout, place).has(new[0][0], loosely=False):
        return None
    slug, title, _ = new[0]
    slug_may_differ = "{" in title or ("--" in slug and targets.is_page(history.checkout, place))
    certain = len(same_body) == 1 and not slug_may_differ
    return Rename(f'the heading became "{title}"', _with_fragment(claim, slug, title), certain)


def _missing_heading(
    checkout: Checkout, document: str, claim: Claim, place: str, fragment: str
) -> StaticError:
    from difflib import get_close_matches

    titles = {slug: title for slug, title, _ in anchors.of_file(checkout, place).headings}
    close = get_close_matches(fragment.lower(), titles, n=1, cutoff=0.75)
    is_shown = close and _may_quote(checkout, place, document)
    suggestion = _with_fragment(claim, close[0], titles[close[0]]) if is_shown else None
    owner = "this file" if place == document else place
    part = "block" if "#^" in claim.name else "heading"
    return StaticError(f"{owner} has no such {part}", suggestion, "anchor")


KIND = LinkKind()
