"""Whether a document is a template: something to copy and fill in, which states no fact."""

import json
import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress

from truelore.core.errors import DocumentError
from truelore.core.patterns import lazy
from truelore.documents import frontmatter
from truelore.documents.document import Document, read_bytes

# Covers `.foam/templates`, `ISSUE_TEMPLATE`, GitLab's `issue_templates` and Hugo's `archetypes`.
_FOLDER = lazy(r"(?:.*[-_. ])?templates?|archetypes", re.IGNORECASE)
# Such as `pull_request_template`, `0000-template` and `adr-template-minimal`.
_NAME = lazy(r"(?:.*[-_. ])?(?:template|tmpl|tpl)|(?:m?adr|rfc|\d+)[-_ ]template[-_. ].*", re.I)
_DENDRON_NAME = lazy(r"(?:^|\.)templates?\.", re.IGNORECASE)
# The settings in `.obsidian` that name a folder of templates or a single one, and their keys.
_OBSIDIAN = {
    "templates.json": ("folder",),
    "daily-notes.json": ("template",),
    "note-composer.json": ("template",),
    "zk-prefixer.json": ("template",),
    "plugins/templater-obsidian/data.json": ("templates_folder", "template"),
    "plugins/periodic-notes/data.json": ("template", "templatePath"),
    "plugins/quickadd/data.json": ("templateFolderPath", "templatePath"),
}
# Mustache and Go, Templater, and the snippets of Foam and VS Code. Left out are GitHub Actions'
# `${{ }}`, and the variables and shortcodes that a site fills in itself.
_VARIABLE = lazy(
    r"(?<!\$)\{\{(?![<%]| *(?:site|page|config)\.)[^{}\n]{1,200}\}\}|<%[^\n]{1,200}%>"
    r"|\$\{?(?:FOAM|CURRENT|TM)_[A-Z]|\$\{\d+[:|}]"
)
# A gap for a person to fill, such as `[short title]`. A link and an HTML tag are none.
_GAP = lazy(
    r"(?<![\w\]/])[\[{<](?:[\w ,-]{0,60}[ _-])?(?i:title|name)(?:[ ,][\w ,-]{0,80})?[\]}>](?![(\[])"
    r"|\b(?:NNN+|YYYY-MM-DD)\b"
)
_GAP_AS_VALUE = lazy(r"""(?m)^(?:foam_template:|[\w-]+ *[:=] *["']?\{?YYYY-MM-DD\b)""")
_LOGSEQ_PROPERTY = lazy(r"(?m)^[ \t]*(?:- )?template:: +\S")
_TOML_FRONT_MATTER = lazy(r"\+\+\+[ \t\r]*\n(.*?)\n\+\+\+", re.DOTALL)
_CODE_SPAN = lazy(r"`[^`\n]*`")


class Templates:
    """The templates under `root`. It reads settings from the disk, since git often ignores them."""

    def __init__(self, root: str) -> None:
        self._root = root
        self._places: dict[str, tuple[str, ...]] = {}
        self._in_dendron: dict[str, bool] = {}

    def includes(self, document: Document) -> bool:
        return self.by_path(document.path) or by_content(document)

    def by_path(self, path: str) -> bool:
        """Say whether a file's name or place makes it a template. It need not exist."""
        folder, name = posixpath.split(path)
        stem = posixpath.splitext(name)[0]
        # Obsidian leaves out a file's suffix, and ignores letter case.
        if f"{posixpath.join(folder, stem)}/".lower().startswith(self._configured(folder)):
            return True
        if _NAME.fullmatch(stem) or (_DENDRON_NAME.search(stem) and self._is_in_dendron(folder)):
            return True
        return stem.lower() != "readme" and any(map(_FOLDER.fullmatch, folder.split("/")))

    def _configured(self, folder: str) -> tuple[str, ...]:
        """Return what the vaults and workspaces around a folder name, each ending in a slash."""
        if folder not in self._places:
            outer = self._configured(posixpath.dirname(folder)) if folder else ()
            named = [*self._named_by_obsidian(folder), *self._named_by_dendron(folder)]
            names = (name.strip("/").lower().removesuffix(".md") for name in named)
            own = (f"{posixpath.join(folder.lower(), name)}/" for name in names if name)
            self._places[folder] = (*outer, *own)
        return self._places[folder]

    def _named_by_obsidian(self, folder: str) -> Iterator[str]:
        if os.path.isdir(settings := os.path.join(self._root, folder, ".obsidian")):
            for name, keys in _OBSIDIAN.items():
                with suppress(DocumentError, ValueError, RecursionError):
                    yield from _values(json.loads(read_bytes(settings, name)), keys)

    def _named_by_dendron(self, folder: str) -> Iterator[str]:
        """A schema names a note as `template: NAME`, or as the `id` below that key."""
        if not self._is_in_dendron(folder):
            return
        with suppress(OSError, DocumentError):
            for name in os.listdir(place := os.path.join(self._root, folder)):
                if name.endswith(".schema.yml"):
                    text = read_bytes(place, name).decode(errors="replace")
                    named = r"""\btemplate:\s++(?:type: *\w+\s++)?(?:id: *)?["']?([\w.-]+)"""
                    yield from re.findall(named, text)

    def _is_in_dendron(self, folder: str) -> bool:
        if folder not in self._in_dendron:
            is_top = os.path.exists(os.path.join(self._root, folder, "dendron.yml"))
            is_below = bool(folder) and self._is_in_dendron(posixpath.dirname(folder))
            self._in_dendron[folder] = is_top or is_below
        return self._in_dendron[folder]


def _values(settings: object, keys: tuple[str, ...]) -> Iterator[str]:
    """Yield the strings under `keys`, at any depth."""
    if isinstance(settings, dict):
        yield from (value for key in keys if isinstance(value := settings.get(key), str))
        settings = list(settings.values())
    for each in settings if isinstance(settings, list) else ():
        yield from _values(each, keys)


def by_content(document: Document) -> bool:
    """Say whether the front matter or title has a placeholder, or the page declares a template.

    Placeholders in the body do not count, since a manual shows them in its examples.
    """
    text, block = document.text, frontmatter.locate(document.text)
    toml = _TOML_FRONT_MATTER.match(text[: frontmatter.MAX_CHARACTERS])
    fields = text[block.start : block.end] if block else toml[1] if toml else ""
    titles = [str(document.front_matter.get("title") or "")]
    titles += [text[each.start : each.end] for each in document.outline.headings[:1]]
    title = _CODE_SPAN.sub("", "\n".join(titles))
    if _VARIABLE.search(f"{_CODE_SPAN.sub('', fields)}\n{title}") or text.startswith("<%"):
        return True
    if _GAP.search(title) or _GAP_AS_VALUE.search(fields):
        return True
    prose = (each for each in document.outline.blocks if each.kind != "code")
    return "template::" in text and any(_LOGSEQ_PROPERTY.search(each.text) for each in prose)
