"""Which documents a site publishes. Its generator gives their front matter a meaning of its own."""

import posixpath
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property

from truelore.core.errors import DocumentError
from truelore.core.formatting import pluralize
from truelore.documents.document import read_bytes
from truelore.git.file_listing import Listing
from truelore.project.project import Project
from truelore.pulse.document_cache import DocumentSummary
from truelore.pulse.edits.site_evidence import SITE_FOLDER, SiteEvidence
from truelore.verify.code.filetypes import enclosing_folders, join
from truelore.verify.code.tree import FileReader, Tree
from truelore.verify.links import sites

# Generators whose settings `sites` does not read, or cannot: the files that show one, and the
# folders beside them that it publishes.
_EVERYTHING = ("",)
_OTHER_SITES = (
    (
        "_config.yml _quarto.yml _toc.yml myst.yml docfx.json retype.yml _sidebar.md _index.md "
        ".vuepress .vitepress .gitbook.yaml book.json mint.json docs.json eleventy.config.js "
        ".eleventy.js",
        _EVERYTHING,
    ),
    ("mkdocs.yml mkdocs.yaml zensical.toml", ("docs",)),
    ("config.toml zola.toml nuxt.config.ts", ("content",)),
    ("docusaurus.config.js docusaurus.config.ts docusaurus.config.mjs", ("blog", "i18n", "src")),
    (
        "astro.config.mjs astro.config.ts astro.config.js gatsby-config.js next.config.js "
        "next.config.mjs next.config.ts svelte.config.js",
        ("content", "pages", "src/content", "src/pages", "src/routes"),
    ),
    ("fern.config.json writerside.cfg", _EVERYTHING),
)
_FOLDERS = {name: folders for names, folders in _OTHER_SITES for name in names.split()}
_BY_FRONT_MATTER = "their front matter"
_MIN_PAGES = 5


class _DiskReader(FileReader):
    """It asks git nothing, as no git command runs in a vault."""

    def read_once(self, path: str, version: str) -> bytes:
        with suppress(DocumentError):
            return read_bytes(self.project.root, path)
        return b""


class Published:
    def __init__(
        self, project: Project, files: Listing, summaries: Mapping[str, DocumentSummary]
    ) -> None:
        self._tree, self._summaries = Tree(_DiskReader(project), files.versions), summaries
        self._site_folders: dict[str, dict[str, str]] = {}
        self._pages_in: dict[str, bool] = defaultdict(bool)
        for path, summary in summaries.items():
            self._pages_in[posixpath.dirname(path)] |= summary.is_page

    def includes(self, path: str) -> bool:
        return self.evidence(path) is not None

    def evidence(self, path: str) -> str | None:
        """Return what shows that `path` is a page. A missing file is one if it would be one."""
        around = list(enclosing_folders(path))
        for folder in around:
            for start, config in self._published_by(folder).items():
                if path.startswith(start):
                    return config
        if site := sites.site_of(self._tree, path):
            configs = (join(site.folder, name) for name in site.generator.config_files)
            return next(filter(self._tree.exists, configs), site.folder)
        if found := self._of_any_generator.of(path):
            return found
        summary = self._summaries.get(path)
        is_index = posixpath.basename(path).lower() == "index.md"
        if self._pages_in[posixpath.dirname(path)] if is_index else summary and summary.is_page:
            return _BY_FRONT_MATTER
        return None if self._built_elsewhere.isdisjoint(around) else _BY_FRONT_MATTER

    def notice(self, paths: Iterable[str]) -> str | None:
        """Say how many of `paths` are pages, and what shows it."""
        if not (found := Counter(filter(None, map(self.evidence, paths)))):
            return None
        shown = ", ".join(evidence for evidence, _ in found.most_common(3))
        return (
            f"The pulse leaves alone {pluralize(found.total(), 'page')} of a published site, "
            f"known by {shown}"
        )

    @cached_property
    def _of_any_generator(self) -> SiteEvidence:
        return SiteEvidence(self._tree)

    @cached_property
    def _built_elsewhere(self) -> set[str]:
        """The folders such as `docs` in which half of the documents are written for a site."""
        documents, pages = Counter[str](), Counter[str]()
        for path, summary in self._summaries.items():
            documents.update(around := list(enclosing_folders(path)))
            if summary.is_page or summary.has_only_a_title:
                pages.update(around)
        return {
            folder
            for folder, count in pages.items()
            if count >= max(_MIN_PAGES, documents[folder] / 2)
            and SITE_FOLDER.fullmatch(posixpath.basename(folder))
        }

    def _published_by(self, folder: str) -> dict[str, str]:
        """Return how the paths of each site's pages start, and the file that shows the site."""
        if folder not in self._site_folders:
            found = [name for name in _FOLDERS if self._tree.exists(join(folder, name))]
            inner = {each: join(folder, name) for name in found for each in _FOLDERS[name]}
            if folder.endswith(".docc"):
                inner[""] = folder
            self._site_folders[folder] = {
                join(join(folder, each).rstrip("/"), ""): config for each, config in inner.items()
            }
        return self._site_folders[folder]
