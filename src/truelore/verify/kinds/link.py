"""Links, images and wikilinks to other files, and the fragments in them."""

import posixpath
import re
from collections.abc import Iterator

from truelore.core.findings import Claim, Finding
from truelore.core.patterns import lazy
from truelore.documents import includes
from truelore.documents.document import Document
from truelore.documents.outline import FORMS, PARTS, Link
from truelore.documents.parsers import PAGE_SUFFIXES
from truelore.project import access_classes
from truelore.verify import keys
from truelore.verify.claims.reference import URL_SCHEME, CodeBlock, Reference
from truelore.verify.code import ignored_paths
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import basename, folder_of, is_source, join
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal, Rename, StaticError
from truelore.verify.filters import document_type
from truelore.verify.filters.sentence_context import is_placeholder
from truelore.verify.history import file_renames
from truelore.verify.history.history import History
from truelore.verify.kinds.base import UNKNOWN, Kind, Resolution, Status
from truelore.verify.links import (
    anchors,
    fragments,
    labels,
    obsidian,
    published,
    site_syntax,
    sites,
    slugs,
    targets,
)
from truelore.verify.links.generators import HUGO, SPHINX

_FORGE_FILE = lazy(
    r"https://(?:github|gitlab)\.com/([\w.-]+/[\w.-]+)(?:/-)?/(?:blob|tree)/(?:main|master"
    r"|HEAD)/([^?#]+)"
)
_TEMPLATE_SUFFIXES = ("t", "tt", "tpl", "tmpl", "template", "j2", "jinja", "hbs", "ejs", "erb")
_BARE_FILE = lazy(r"(?:^|/)(?:LICEN[CS]E|COPYING|NOTICE|AUTHORS|CODEOWNERS|[A-Z][a-z]+file)$")
# Such a file is mostly a test's input, whose links may lead nowhere on purpose.
_TEST_DATA = lazy(r"(?<!docs/)(?<![^/])_*(?:tests?|testsuite)_*/[^/]+/(?!(?:.*/)?README)")
# A symbol that is a link only to have a tooltip, as in a table of contributors.
_TOOLTIP = lazy(
    r"""<a (?=[^<>]*\btitle=)[^<>]*href=["']#[^<>]*>[^\w<>]+</a>|\[[^\w\[\]]+\]\(#\S+ ["']"""
)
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
            is_url = link.form != "ref" and URL_SCHEME.match(target)
            return None if is_url else _in_site_syntax(link, written)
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

    def in_session_line(self, text: str) -> Reference | None:
        found = _includes_in(text)
        return found[0] if found else None

    def in_code_block(self, block: CodeBlock) -> Iterator[tuple[int, Reference]]:
        if next(includes.find("\n".join(block.lines)), None):
            for index, line in enumerate(block.lines):
                yield from ((index, found) for found in _includes_in(line))

    def names_checked(self, claim: Claim) -> list[str]:
        return []

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        if claim.detail == "forge" and claim.folder.lower() not in checkout.remote_names:
            return UNKNOWN
        if claim.detail == "wikilink" and claim.name.startswith(("##", "^^")):
            return UNKNOWN  # A search for a heading or a block, in all notes.
        if claim.detail == "ref":
            return site_syntax.resolve_label(checkout, document, claim)
        target, fragment = _target(checkout, checkout, document, claim), targets.split(claim)[1]
        if _names_a_part(claim):
            if target.status is not Status.FOUND or not checkout.read(target.place):
                return UNKNOWN  # The file's own claim reports that.
            has_it = site_syntax.has_part(checkout, claim, target.place)
            return target if has_it else Resolution(Status.MISSING, target.place)
        has_anchors = target.status is Status.FOUND and target.place.lower().endswith(PAGE_SUFFIXES)
        if not has_anchors or not fragment or fragments.BUILT_IN.fullmatch(fragment):
            return target
        if fragments.is_in(checkout, checkout, document, claim, target.place):
            return target
        if fragments.may_be_elsewhere(checkout, document, claim, target.place):
            return UNKNOWN
        return Resolution(Status.MISSING, target.place)

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        if now.place or _is_found_by_name(history.checkout, document, claim):
            return True
        if claim.detail in FORMS:
            tried = site_syntax.places(history.checkout, document, claim)
            return claim.detail == "ref" or any(map(history.ever_had, tried))
        tried = targets.candidates(document, claim, in_site=True)
        if site := targets.site_for(history.checkout, document, claim):
            tried += targets.site_candidates(site, document, targets.split(claim)[0])
        return any(map(history.ever_had, tried))

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        if claim.detail == "ref":
            return site_syntax.prove_label(checkout, tree, document, claim)
        now = _target(checkout, checkout, document, claim)
        if now.status is not Status.FOUND:
            then = _target(checkout, tree, document, claim)
            # A page that is still there was never at this URL.
            is_gone = then.place and not (tree is not checkout and checkout.exists(then.place))
            return Proof(then.place, "link", whole_file=True) if is_gone else None
        if not tree.version(now.place):
            return None
        if _names_a_part(claim):
            held = site_syntax.has_part(tree, claim, now.place)
            return Proof(now.place, "anchor", can_move=False) if held else None
        # History is searched one file at a time, so a heading from an include proves nothing.
        own = Tree(tree.contents, {now.place: tree.version(now.place) or ""})
        held = fragments.is_in(checkout, own, document, claim, now.place)
        return Proof(now.place, "anchor", can_move=False) if held else None

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        if not removal.proof.whole_file or claim.detail in FORMS:
            return False
        is_served = claim.detail != "forge"
        if is_served and published.supplies(history.checkout, document, removal.proof.place):
            return True
        move = file_renames.destination(history, removal.proof.place, removal.step)
        is_url = not targets.names_a_file(targets.split(claim)[0])
        if not move and is_url and sites.may_be_a_page(history.checkout, document):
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
        if claim.detail == "ref" or _names_a_part(claim):
            return None
        if proof.kind == "anchor":
            may_quote = _may_quote(history.checkout, proof.place, document)
            return (
                _renamed_heading(history, document, claim, proof.place, step) if may_quote else None
            )
        move = file_renames.destination(history, proof.place, step)
        if move is None:
            return None
        if claim.detail in FORMS:
            text = site_syntax.retargeted(history.checkout, document, claim, move.path, proof.place)
        else:
            text = targets.retargeted(document, claim, move.path, proof.place)
        repaired = self.resolve(history.checkout, document, claim._replace(name=text))
        works = claim.detail == "forge" or repaired == (Status.FOUND, move.path)
        return Rename(f"renamed to {move.path}", text, move.certain and works)

    def static_error(self, checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
        if _TEST_DATA.search(document) and not document_type.is_for_contributors(document):
            return None
        if claim.detail == "ref":
            return site_syntax.missing_label(checkout, document, claim)
        path, fragment = targets.split(claim)
        target = _target(checkout, checkout, document, claim)
        if _names_a_part(claim):
            return StaticError(f"{target.place} has no such {claim.folder}")
        if claim.detail == "wikilink" and not target.place:
            return None  # A link to a note that is yet to be written is the custom in a wiki.
        if _TOOLTIP.match(claim.block, claim.at):
            return None
        if target.status is Status.FOUND:
            return _missing_heading(checkout, document, claim, target.place, fragment)
        if claim.detail in FORMS:
            return site_syntax.missing_file(checkout, document, claim)
        is_page = sites.may_be_a_page(checkout, document)
        if is_page:
            hosts = anchors.hosts(checkout, document)
            if any(_target(checkout, checkout, host, claim).place for host in hosts):
                return None
            if not hosts and (url := targets.dead_url(checkout, document, claim)) is not None:
                return _dead_page(checkout, document, claim, url)
        is_file = targets.names_a_file(path) or bool(_BARE_FILE.search(path))
        place = targets.candidates(document, claim, False)[0]
        site = targets.site_for(checkout, document, claim)
        names_a_page = site and site.generator is not HUGO and path.endswith((".md", ".mdx"))
        if site and names_a_page and path.startswith("/") and site.settings.has_plain_urls:
            place, is_page = targets.site_candidates(site, document, path)[0], False
        if path.startswith("/") and (is_page or not checkout.is_folder(folder_of(place))):
            return None  # A URL on a site, which only its generator can resolve.
        is_site_section = path.startswith("/") and not folder_of(place)
        if not is_file and (is_page or is_site_section or path.endswith(".html")):
            return None
        is_asset = not path.lower().endswith(PAGE_SUFFIXES) and not is_source(path)
        if is_page and is_asset and not document_type.is_readme(document):
            is_above = site and claim.detail == "html" and not place.startswith(site.content)
            if is_above or not (site or "/" not in document):
                return None  # A browser stops at the site's root, and a generator may move assets.
        top = place.partition("/")[0]
        if "/" in place and not checkout.exists(top) and _has_unknown_renderer(checkout, document):
            return None  # The site may put another repository's pages beside these.
        if any(checkout.version(f"{place}.{suffix}") for suffix in _TEMPLATE_SUFFIXES):
            return None  # It is made from that template, in a project that is made from this one.
        if claim.detail != "forge" and published.supplies(checkout, document, place):
            return None
        real = targets.lookalike(checkout, document, path, place)
        if real and is_asset and "/" not in path and published.is_found_by_doxygen(checkout, real):
            return None
        if real:
            text = targets.retargeted(document, claim, real, place)
            return StaticError(f"the link leads to {place}, but the file is {real}", text)
        if is_placeholder(path) or (not is_file and "/" not in path) or place.startswith("../"):
            return None
        is_between_pages = is_page and path.endswith(PAGE_SUFFIXES) and not _is_on_host(document)
        if is_between_pages and published.is_part_of_another_site(checkout, folder_of(document)):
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

    def triggers(self, claim: Claim) -> list[str]:
        path, fragment = targets.split(claim)
        found = [*super().triggers(claim), *keys.keys_of(path), keys.SITE]
        if fragment or claim.detail in FORMS:
            page = basename(path.rstrip("/")).partition(".")[0]
            names = (page, fragment, *(("index", "readme") if path.endswith("/") else ()))
            found += [keys.ANCHOR + keys.whole_key(name) for name in names if name]
        return found

    def places(self, document: str, claim: Claim) -> list[str]:
        if claim.detail in FORMS:
            return []  # They depend on the site, so `resolve` has asked.
        place = targets.candidates(document, claim, False)[0]
        return [] if place.startswith("..") or not targets.split(claim)[0] else [place]


def _is_found_by_name(checkout: Checkout, document: str, claim: Claim) -> bool:
    if claim.detail or claim.name.startswith(("/", "./", "../")):
        return claim.detail == "wikilink"
    return obsidian.vault_of(checkout, document) is not None


def _target(checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Resolution:
    """Of several notes with one name, the one that has the heading is meant."""
    if claim.detail in FORMS:
        return site_syntax.target(checkout, tree, document, claim)
    found, (path, fragment) = targets.target(checkout, tree, document, claim), targets.split(claim)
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


def _names_a_part(claim: Claim) -> bool:
    return claim.detail in FORMS and claim.folder in PARTS


def _in_site_syntax(link: Link, written: str) -> Reference:
    is_within = link.part or link.form == "ref" or link.target.startswith("#")
    kind = "anchor" if is_within else "link"
    may_be_foreign = link.form == "ref"
    return Reference(kind, written, link.target, link.start, link.form, link.part, may_be_foreign)


def _includes_in(line: str) -> list[Reference]:
    """Read a line of a code block."""
    links = filter(includes.works_in_code, includes.find(line))
    return [_in_site_syntax(link, line[link.start : link.end]) for link in links]


def _dead_page(checkout: Checkout, document: str, claim: Claim, url: str) -> StaticError | None:
    site, path = sites.site_of(checkout, document), targets.split(claim)[0]
    if not site or is_placeholder(path) or targets.is_redirected(checkout, document, claim, None):
        return None
    pages = [join(site.content, url + end) for end in (".md", ".mdx", "/index.md")]
    if ignored_paths.unknowable(checkout, {url: pages}):
        return None
    prefix, namesakes = join(site.settings.prefix, ""), site.namesakes(url)
    suggestion = None
    if len(namesakes) == 1 and (page := site.file_at(namesakes[0])):
        written = f"/{prefix}{namesakes[0]}"
        if not path.startswith("/") and claim.detail != "html" and site.generator is not HUGO:
            written = posixpath.relpath(f"/{page}", f"/{folder_of(document)}")
        suggestion = written + "".join(claim.text.partition("#")[1:])
    return StaticError(f"{site.generator.name} builds no page at /{prefix}{url}", suggestion)


def _may_quote(checkout: Checkout, place: str, document: str) -> bool:
    """A finding in `document` must not show a heading of another access class."""
    return access_classes.load(checkout.project).may_quote(place, document)


def _with_fragment(claim: Claim, slug: str, title: str) -> str:
    return f"{claim.text.partition('#')[0]}#{title if claim.detail == 'wikilink' else slug}"


def _renamed_heading(
    history: History, document: str, claim: Claim, place: str, step: int
) -> Rename | None:
    before = anchors.of_file(history.tree(step - 1), place).headings
    after = anchors.of_file(history.tree(step), place).headings
    fragment = targets.split(claim)[1]
    checkout = history.checkout
    ids = fragments.ids_of(checkout, history.tree(step - 1), document, claim, place)
    alike = (h for h in before if anchors.Anchors([h], [], True).has(fragment, True))
    old = before[ids.index(fragment)] if fragment in ids else next(alike, None)
    if old is None:
        return None
    titles = {title for _, title, _ in before}
    same_body = [h for h in after if h[1] not in titles and h[2] == old[2] and old[2]]
    in_place = [after[before.index(old)]] if len(after) == len(before) else []
    new = same_body or [h for h in in_place if h[1] not in titles]
    if not new or not anchors.of_file(history.checkout, place).has(new[0][0], loosely=False):
        return None
    title = new[0][1]
    slug = fragments.ids_of(checkout, history.tree(step), document, claim, place)[
        after.index(new[0])
    ]
    is_loose = not fragments.generator_of(checkout, document, claim, place)
    slug_may_differ = (
        "{" in title
        or title in anchors.of_file(checkout, place).uncertain
        or (is_loose and sites.may_be_a_page(checkout, place) and slugs.is_disputed(title))
    )
    certain = len(same_body) == 1 and not slug_may_differ
    return Rename(f'the heading became "{title}"', _with_fragment(claim, slug, title), certain)


def _is_on_host(page: str) -> bool:
    """A README or a guide for contributors is read on the code host in any case."""
    is_for_host = document_type.is_readme(page) or document_type.is_for_contributors(page)
    return is_for_host or "/" not in page


def _has_unknown_renderer(checkout: Checkout, page: str) -> bool:
    is_page = not _is_on_host(page) and sites.may_be_a_page(checkout, page)
    return is_page and not sites.site_of(checkout, page)


def _missing_heading(
    checkout: Checkout, document: str, claim: Claim, place: str, fragment: str
) -> StaticError | None:
    from difflib import get_close_matches

    known, site = anchors.of_file(checkout, place), sites.site_of(checkout, document)
    is_in_sphinx = site and site.generator is SPHINX and claim.name.startswith("#")
    if site and is_in_sphinx and not labels.are_all_written(site):
        return None  # MyST looks the name up in other projects too.
    if _has_unknown_renderer(checkout, place):
        return None  # It may make an id for a panel, a tab or anything else.
    ids = fragments.ids_of(checkout, checkout, document, claim, place)
    titles = {slug: title for slug, (_, title, _) in zip(ids, known.headings, strict=True)}
    generator = fragments.generator_of(checkout, document, claim, place)
    meant = [i for i, h in zip(ids, known.headings, strict=True) if h[0] == fragment.lower()]
    if generator and meant and _may_quote(checkout, place, document):
        text = _with_fragment(claim, meant[0], "")
        return StaticError(f"{generator.name} gives this heading another id", text, "anchor")
    close = get_close_matches(fragment.lower(), titles, n=1, cutoff=0.75)
    is_shown = close and _may_quote(checkout, place, document)
    suggestion = _with_fragment(claim, close[0], titles[close[0]]) if is_shown else None
    owner = "this file" if place == document else place
    part = "block" if "#^" in claim.name else "heading"
    return StaticError(f"{owner} has no such {part}", suggestion, "anchor")


KIND = LinkKind()
