"""Which site a document is a page of, and which file each of that site's URLs comes from."""

import posixpath
import re
from functools import cached_property, lru_cache

from truelore.core.patterns import lazy
from truelore.documents import frontmatter
from truelore.documents.parsers import PAGE_SUFFIXES
from truelore.verify.code.filetypes import (
    basename,
    enclosing_folders,
    extension,
    folder_of,
    is_fixture,
    join,
)
from truelore.verify.code.tree import Tree
from truelore.verify.links.generators import (
    DOCUSAURUS,
    EXDOC,
    GENERATORS,
    MDBOOK,
    MKDOCS,
    Generator,
)
from truelore.verify.links.site_settings import Settings, inside

# These show that something other than GitHub renders a folder, whether or not its rules are known.
SITE_FILES = """
    mkdocs.yml mkdocs.yaml zensical.toml book.toml _config.yml hugo.toml hugo.yaml conf.py
    docs.json mint.json .vitepress .vuepress docusaurus.config.js docusaurus.config.ts
    docusaurus.config.mjs astro.config.mjs astro.config.ts next.config.js next.config.mjs
    next.config.ts sidebar.json _sidebar.md .gitbook.yaml _index.md _quarto.yml fern.config.json
    .gitlab-ci.yml _toc.yml docfx.json toc.yml Doxyfile Doxyfile.in writerside.cfg retype.yml
    nuxt.config.ts svelte.config.js gatsby-config.js eleventy.config.js .eleventy.js myst.yml
    """.split()
_PAGE_KEY = lazy(
    r"(?:.+\n){0,20}?(?:weight|layout|permalink|custom_edit_url|nav|(?:sidebar|nav|sort)_\w+):"
)
_FRONT_MATTER = lazy(r"(---|\+\+\+)\s*?\n(.*?)\n\1", re.DOTALL)


def _key(url: str) -> str:
    """Hosts serve a page with or without its `.html`, `index` or last slash."""
    return re.sub(r"(?:^|/)index$", "", url.strip("/").removesuffix(".html"))


class Site:
    def __init__(self, tree: Tree, generator: Generator, folder: str, settings: Settings) -> None:
        self.tree, self.generator, self.folder, self.settings = tree, generator, folder, settings
        self.content = settings.content

    def has_page(self, path: str) -> bool:
        if not path.startswith(join(self.content, "")):
            return False
        if self.generator is not EXDOC:
            return True
        name = path.removeprefix(join(self.content, ""))
        return any(pattern.fullmatch(name) for pattern in self._extras)

    @cached_property
    def _extras(self) -> list[re.Pattern[str]]:
        """ExDoc's pages are the files that its config names, perhaps with wildcards."""
        text = re.sub(r"\.\{[\w,]*\bmd\b[\w,]*\}", ".md", self.settings.build_text)
        names = re.findall(r"[\w*./-]+\.(?:md|livemd|cheatmd)\b", text)
        patterns = (re.sub(r"(?:\\\*)+/?", ".*", re.escape(name)) for name in names)
        return [re.compile(pattern) for pattern in patterns if pattern.count(".*") <= 3]

    @cached_property
    def files(self) -> list[str]:
        return [path for path in self.tree.names.paths if self.has_page(path)]

    def urls_of(self, page: str) -> list[str]:
        front = _FRONT_MATTER.match(self.tree.text(page)[:4096])
        name = page.removeprefix(join(self.content, ""))
        return self.generator.urls(name, front[2] if front else "")

    @cached_property
    def _by_url(self) -> dict[str, str]:
        """Any other file, such as a notebook or a script, may be made into a page too."""
        found = {}
        for folder in (*self.settings.statics, self.content):
            for path in self.tree.names.paths:
                is_page = folder == self.content and path.lower().endswith(PAGE_SUFFIXES)
                if not is_page and path.startswith(start := join(folder, "")):
                    name = path.removeprefix(start)
                    found[_key(name)] = found[_key(posixpath.splitext(name)[0])] = path
        pages = {page: self.urls_of(page) for page in self.files if self._is_built(page)}
        found |= {_key(url): folder_of(page) for page, urls in pages.items() for url in urls[1:]}
        return found | {_key(urls[0]): page for page, urls in pages.items()}

    @cached_property
    def redirecting_pages(self) -> list[str]:
        """The openings of the pages that list their old URLs."""
        pages = (path for path in self.files if path.lower().endswith(PAGE_SUFFIXES))
        openings = (self.tree.text(page)[:2000] for page in pages)
        return [text for text in openings if re.search(r"(?m)^(?:aliases|redirect_from)\b", text)]

    def _is_built(self, path: str) -> bool:
        if not path.lower().endswith(PAGE_SUFFIXES):
            return False
        return self.generator is not MDBOOK or basename(path) in self._summary

    @cached_property
    def _summary(self) -> str:
        return self.tree.text(join(self.content, "SUMMARY.md")).replace("%20", " ")

    @cached_property
    def _url_folders(self) -> set[str]:
        return {folder for url in self._by_url for folder in enclosing_folders(url)}

    @cached_property
    def _by_last_part(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for url, path in self._by_url.items():
            if path.lower().endswith(PAGE_SUFFIXES):
                found.setdefault(basename(url).lower(), []).append(url)
        return found

    def url(self, document: str, path: str) -> str | None:
        """Return the URL that a link leads to, without the site's prefix; None if it is outside."""
        prefix = self.settings.prefix
        if path.startswith("/"):
            url = inside("", path)
        else:
            own = self.urls_of(document)[0]
            start = own if self.settings.pages_are_folders else folder_of(own)
            url = inside(inside(prefix, start), path)
        if url.startswith("..") or not f"{url}/".startswith(join(prefix, "")):
            return None
        return _key(url.removeprefix(prefix))

    def file_at(self, url: str) -> str | None:
        return self._by_url.get(url)

    def namesakes(self, url: str) -> list[str]:
        """Return the URLs of the pages that have the same name, in any folder."""
        return self._by_last_part.get(basename(url).lower(), [])

    def lacks(self, url: str, is_absolute: bool) -> bool:
        """Say whether a URL is certainly dead. The same host may also serve other things."""
        if not self.settings.has_plain_urls or url in self._by_url or self.may_make(url):
            return False
        if any(url.startswith(folder) for folder in self._dynamic_folders):
            return False
        top, _, rest = url.partition("/")
        if is_absolute and top not in self._url_folders:
            # The first part may be a version, a language, or a prefix that is set elsewhere.
            return not rest and bool(self.namesakes(url))
        # Another tool, such as an API's documenter, may fill a folder at the top.
        is_among_pages = rest and (
            folder_of(url) in self._url_folders or folder_of(url) in self._by_url
        )
        return bool(is_among_pages or self.namesakes(url))

    @cached_property
    def _dynamic_folders(self) -> set[str]:
        """A file such as `[name].md` or `_content.gotmpl` stands for many pages."""
        many = (url for url in self._by_url if "[" in url or url.endswith("_content"))
        return {join(folder_of(url.partition("[")[0]), "") for url in many}

    def may_make(self, name: str) -> bool:
        """Say whether the build may write this path of the content folder: it names the place."""
        parts = name.split("/")
        for count in range(1, len(parts) + 1):
            if not self.tree.exists(inside(self.content, "/".join(parts[:count]))):
                break
        words = {parts[count - 1], posixpath.splitext(parts[count - 1])[0]}
        if count > 1:
            words.add(f"{parts[count - 2]}/")
        ends = (
            re.escape(word) + ("" if word.endswith("/") else "[\"'/.]") for word in words if word
        )
        return any(re.search(f"[\"'/]{end}", self.settings.build_text) for end in ends)


def _versions(tree: Tree, folder: str, settings: Settings) -> list[Site]:
    """Each released version of Docusaurus' pages has a content folder of its own."""
    parent = join(folder, "versioned_docs")
    contents = (each for each in tree.names.folders if folder_of(each) == parent)
    own = (settings._replace(content=each, has_plain_urls=False) for each in contents)
    return [Site(tree, DOCUSAURUS, folder, each) for each in own]


@lru_cache(maxsize=4096)
def _sites_at(tree: Tree, folder: str) -> tuple[Site, ...]:
    found = []
    for generator in GENERATORS:
        config = next(filter(tree.version, (join(folder, n) for n in generator.config_files)), None)
        if config and (settings := generator.read(tree, folder, config)):
            found.append(Site(tree, generator, folder, settings))
            if generator is DOCUSAURUS:
                found += _versions(tree, folder, settings)
    return tuple(found)


@lru_cache(maxsize=64)
def _folders_beside_their_pages(tree: Tree) -> list[str]:
    """Return the folders of sites such as `website`, whose pages are in `../docs`."""
    names = (*DOCUSAURUS.config_files, *MKDOCS.config_files)
    configs = (path for name in names for path in tree.names.by_basename.get(name, ()))
    folders = sorted({folder_of(path) for path in configs if not is_fixture(path)})
    sites = (site for folder in folders for site in _sites_at(tree, folder))
    return [s.folder for s in sites if s.content and not f"{s.content}/".startswith(f"{s.folder}/")]


@lru_cache(maxsize=4096)
def site_of(tree: Tree, document: str) -> Site | None:
    """Return the site, of a generator whose rules are known, that has the document as a page."""
    folders = (*enclosing_folders(document), *_folders_beside_their_pages(tree))
    sites = (site for folder in folders for site in _sites_at(tree, folder))
    return next((site for site in sites if site.has_page(document)), None)


@lru_cache(maxsize=4096)
def _is_below_a_site(tree: Tree, folder: str) -> bool:
    folders = enclosing_folders(join(folder, "_"))
    is_docc = any(each.endswith(".docc") for each in folders)
    return is_docc or any(tree.exists(join(each, name)) for each in folders for name in SITE_FILES)


@lru_cache(maxsize=4096)
def may_be_a_page(tree: Tree, document: str) -> bool:
    """Say whether something other than GitHub may render the document, by whatever rules."""
    if extension(document) == "mdx" or _is_below_a_site(tree, folder_of(document)):
        return True
    if site_of(tree, document):
        return True
    # The site may be built in another repository.
    text = tree.text(document)
    front = frontmatter.locate(text)
    return bool(front and _PAGE_KEY.match(text, front.start, front.end))
