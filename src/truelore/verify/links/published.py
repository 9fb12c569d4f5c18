"""Signs that a site, as it is published, has files that the checkout does not show."""

import re
from fnmatch import fnmatchcase

from truelore.core.errors import DocumentError
from truelore.core.patterns import lazy
from truelore.documents.parsers import PAGE_SUFFIXES
from truelore.verify.claims.reference import URL_SCHEME
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import enclosing_folders, folder_of, is_fixture, join
from truelore.verify.code.tree import per_tree
from truelore.verify.links import sites
from truelore.verify.links.site_settings import inside

_MANY_PAGES = 3
_MAX_PAGES_READ = 40
_WRITES = r"[^#]*(?:\b(?:cp|mv|ln|copy)\s.*\s|\s>>?\s*)[\"']?(?:\./)?{}[\"']?\s*$"
_DOCSIFY_ALIASES = lazy(r"\balias:\s*\{([^{}]*)\}")
_IMAGE_PATH = lazy(r"(?m)^IMAGE_PATH[ \t]*\+?=((?:.*\\\r?\n)*.*)")


def supplies(checkout: Checkout, document: str, place: str) -> bool:
    """Say whether the build puts a file at `place`, or the site serves another for it."""
    if not sites.may_be_a_page(checkout, document):
        return False
    return _has_alias(checkout, document, place) or _is_written_by_a_script(checkout, place)


def _is_written_by_a_script(checkout: Checkout, place: str) -> bool:
    writes = re.compile(_WRITES.format(re.escape(place)))
    scripts = (path for path in checkout.files_with(place) if not is_fixture(path))
    lines = (line for path in scripts for line in checkout.text(path).splitlines())
    return any(writes.match(line[:500]) for line in lines if place in line)


def _has_alias(checkout: Checkout, document: str, place: str) -> bool:
    """Docsify's aliases are regular expressions, of which only `.*` is read."""
    for folder in enclosing_folders(document):
        aliases = _DOCSIFY_ALIASES.search(checkout.text(join(folder, "index.html")))
        url = "/" + place.removeprefix(join(folder, ""))
        for key in re.findall(r"""["']([^"'\n]+)["']\s*:""", aliases[1] if aliases else ""):
            pattern = re.sub(r"\(?\.\*\??\)?", "*", key)
            if any(fnmatchcase(x, pattern) for x in (url, f"{url}/", url.removesuffix(".md"))):
                return True
    return False


def is_found_by_doxygen(checkout: Checkout, image: str) -> bool:
    """Doxygen finds an image by its name, in the folders of its `IMAGE_PATH`."""
    for config in checkout.files_named(r"Doxyfile.*"):
        for listed in " ".join(_IMAGE_PATH.findall(checkout.text(config))).split():
            name = re.sub(r"^(?:@\w+@|\$[({]\w+[)}])", "", listed.strip('"'))
            folders = (inside(start, name) for start in ("", folder_of(config)))
            if any(folder and image.startswith(f"{folder}/") for folder in folders):
                return True
    return False


@per_tree
def is_part_of_another_site(checkout: Checkout, folder: str) -> bool:
    """Say whether most of the pages that a folder's pages link to are nowhere in the project.

    One cause, that they are published beside another repository's, is likelier than many errors.
    """
    linked = set()
    pages = (p for p in checkout.names.by_folder.get(folder, ()) if p.endswith(PAGE_SUFFIXES))
    for page in sorted(pages)[:_MAX_PAGES_READ]:
        try:
            links = checkout.document(page).outline.links
        except DocumentError:
            continue
        paths = (link.target.partition("#")[0] for link in links if not link.form)
        linked |= {
            inside(folder, path)
            for path in paths
            if path.endswith(PAGE_SUFFIXES) and not URL_SCHEME.match(path)
        }
    absent = sum(not checkout.ending_with(place.rpartition("/")[2]) for place in linked)
    return absent >= _MANY_PAGES and absent * 2 > len(linked)
