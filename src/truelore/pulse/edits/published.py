"""Which documents a site publishes. Its generator gives their front matter a meaning of its own."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from truelore.core.errors import DocumentError
from truelore.documents.document import read_bytes
from truelore.git.file_listing import Listing
from truelore.project.project import Project
from truelore.pulse.document_cache import DocumentSummary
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
        self._site_folders: dict[str, list[str]] = {}
        self._pages_in: dict[str, bool] = defaultdict(bool)
        for path, summary in summaries.items():
            self._pages_in[posixpath.dirname(path)] |= summary.is_page

    def includes(self, path: str) -> bool:
        """A file that does not exist is a page if it would be one, as its neighbours are."""
        summary = self._summaries.get(path)
        is_index = posixpath.basename(path).lower() == "index.md"
        if self._pages_in[posixpath.dirname(path)] if is_index else summary and summary.is_page:
            return True
        around = enclosing_folders(path)
        if any(path.startswith(each) for folder in around for each in self._published_by(folder)):
            return True
        return sites.site_of(self._tree, path) is not None

    def _published_by(self, folder: str) -> list[str]:
        if folder not in self._site_folders:
            found = [name for name in _FOLDERS if self._tree.exists(join(folder, name))]
            inner = [each for name in found for each in _FOLDERS[name]]
            inner += _EVERYTHING if folder.endswith(".docc") else ()
            self._site_folders[folder] = [
                join(join(folder, each).rstrip("/"), "") for each in inner
            ]
        return self._site_folders[folder]
