"""Which folders a site publishes, by evidence that does not depend on knowing its generator."""

import json
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from truelore.documents.parsers import PAGE_SUFFIXES
from truelore.verify.code.filetypes import enclosing_folders, join
from truelore.verify.code.tree import Tree

SITE_FOLDER = re.compile(r"(?i)(?:.*[-_.])?(?:docs?|documentation|(?:web)?site|www)")
_USUAL_FOLDERS = ("docs", "doc", "content")
_HOSTING_FILES = ("CNAME", ".nojekyll")
_NAVIGATION_FILE = re.compile(r"_?sidebars?\.(?:json|[cm]?[jt]s|ya?ml)")
# In a folder such as `docs`, these build or deploy that folder.
_BUILD_FILE = re.compile(r"package\.json|Gemfile|netlify\.toml|vercel\.json|wrangler\.\w+")

_CONFIG_FILE = re.compile(r"(?!.*\block\b).*(?:\.(?:ya?ml|toml|json)|config\.[cm]?[jt]s)")
_MAX_CONFIGS, _MAX_CHARACTERS = 60, 200_000
_SETTING = re.compile(r"""(?<![\w-])([\w-]++)["']?[ \t]*+[:=][ \t\[]*+["']?([\w./-]*+)""")
# What a site's config is about. It has at least three of these, and other configs do not.
_SITE_KEYS = [
    re.compile(pattern)
    for pattern in (
        r"(?:site)?title|sitename",
        r"(?:site|base)url|hostname",
        r"theme(?:config)?",
        r"(?:top)?nav(?:bar|igation)?",
        r"sidebars?",
        r"favicon|logo(?:url)?",
        r"footer|edit(?:link|ur[il])",
    )
]
_SOURCE_KEY = re.compile(
    r"(?:src|source|root|input|content|docs?|pages)(?:dir|directory|folder|path|root)?"
)

_GITLAB = ".gitlab-ci.yml"
_ABOUT_A_SITE = re.compile(r"(?i)(?<![a-z])(?:(?:web)?site|pages)(?![a-z])")
_ABOUT_DOCS = re.compile(r"(?i)(?<![a-z])(?:docs?|documentation)(?![a-z])")
_PUBLISHES = re.compile(r"(?i)deploy|publish")
_PAGES_ACTION = re.compile(r"(?i)\b(?:deploy|gh|github|upload|build)-pages\b|\bpages deploy\b")
_BUILDS = re.compile(r"\s(?:build|dev|serve|preview)(?:\s|$)")
# A word of a command, but not the name of a task, as in `make docs` and `yarn docs:build`.
_PATH = re.compile(r"(?<![^\s=\"'])(?<!\brun )(?<!\bmake )[\w./-]++(?!:)")


class SiteEvidence:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._found: dict[str, dict[str, str]] = {}
        self._children: dict[str, list[str]] = defaultdict(list)
        for path in sorted(tree.versions):
            folder, name = posixpath.split(path)
            self._children[folder].append(name)

    def of(self, path: str) -> str | None:
        """Return a file which shows that a folder around `path` is published."""
        around = list(enclosing_folders(path))
        for found in (*map(self._shown_in, around), self._shown_elsewhere):
            if evidence := next(filter(None, map(found.get, around)), None):
                return evidence
        return None

    def _shown_in(self, folder: str) -> dict[str, str]:
        if folder not in self._found:
            self._found[folder] = dict([*self._by_names(folder), *self._by_configs(folder)])
        return self._found[folder]

    @cached_property
    def _shown_elsewhere(self) -> dict[str, str]:
        """A workflow names any folder, and a config in `website` may name `../docs`."""
        found = dict(self._by_workflows())
        for folder in list(self._children):
            if SITE_FOLDER.fullmatch(folder):
                found |= self._shown_in(folder)
        return found

    def _by_names(self, folder: str) -> Iterator[tuple[str, str]]:
        names = self._children.get(folder, [])
        is_named_so = SITE_FOLDER.fullmatch(posixpath.basename(folder))
        for name in names:
            path = join(folder, name)
            if name in _HOSTING_FILES:
                # At the top of a project without a home page, a build copies it to the site.
                is_served = folder or "index.html" in names or "index.md" in names
                for each in [folder] if is_served else self._usual(folder) or [folder]:
                    yield each, path
            elif (is_named_so and _BUILD_FILE.fullmatch(name)) or (
                folder and _NAVIGATION_FILE.fullmatch(name) and self._holds_pages(folder)
            ):
                yield folder, path

    def _by_configs(self, folder: str) -> Iterator[tuple[str, str]]:
        names = list(filter(_CONFIG_FILE.fullmatch, self._children.get(folder, [])))
        for name in sorted(names, key=lambda each: "config" not in each)[:_MAX_CONFIGS]:
            text = self._tree.text(path := join(folder, name))[:_MAX_CHARACTERS]
            read = self._built_by_scripts if name == "package.json" else self._configured
            yield from ((each, path) for each in read(path, text))

    def _configured(self, path: str, text: str) -> list[str]:
        folder, name = posixpath.split(path)
        settings = [(re.sub("[-_]", "", k.lower()), value) for k, value in _SETTING.findall(text)]
        keys = {key for key, _ in settings}
        if sum(any(map(pattern.fullmatch, keys)) for pattern in _SITE_KEYS) < 3:
            return []
        named = self._folders(folder, [v for key, v in settings if _SOURCE_KEY.fullmatch(key)])
        if named or "config" not in name:  # Data, such as a brand's logo and theme, names none.
            return named
        return self._usual(folder) or ([folder] if folder else [])

    def _built_by_scripts(self, path: str, text: str) -> Iterator[str]:
        """Such as `"docs:dev": "anything serve manual"`. A linter of the docs has no such verb."""
        folder = posixpath.dirname(path)
        try:
            scripts = dict(json.loads(text)["scripts"])
        except (ValueError, KeyError, TypeError, RecursionError):
            return
        for name, command in scripts.items():
            is_about_pages = _ABOUT_DOCS.search(str(name)) or _ABOUT_A_SITE.search(str(name))
            if is_about_pages and _BUILDS.search(str(command)):
                named = self._folders(folder, _PATH.findall(str(command)))
                yield from filter(self._holds_pages, named or self._usual(folder))

    def _by_workflows(self) -> Iterator[tuple[str, str]]:
        folder = ".github/workflows"
        paths = [join(folder, name) for name in self._children.get(folder, [])]
        for path in filter(self._tree.version, [*paths, _GITLAB]):
            workflow = _mapping(_yaml(self._tree.text(path)[:_MAX_CHARACTERS]))
            parts = _publishing_parts(posixpath.basename(path), workflow)
            words = [word for text in _strings(parts) for word in _PATH.findall(text)]
            yield from ((f, path) for f in self._folders("", words) if f and self._holds_pages(f))

    def _folders(self, start: str, written: list[str]) -> list[str]:
        paths = (posixpath.normpath(join(start, each)) for each in written if each[:1] not in "/")
        found = ("" if path == "." else path for path in paths)
        return [path for path in found if not path or self._tree.is_folder(path)]

    def _usual(self, folder: str) -> list[str]:
        return self._folders(folder, list(_USUAL_FOLDERS))

    def _holds_pages(self, folder: str) -> bool:
        """A site's build also names the code that it documents, which is no part of the site."""
        is_named_so = SITE_FOLDER.fullmatch(posixpath.basename(folder))
        return bool(is_named_so) or self._surplus_of_pages[folder] > 0

    @cached_property
    def _surplus_of_pages(self) -> Counter[str]:
        """For each folder, its pages less its other files, not counting images."""
        surplus = Counter[str]()
        for path in self._tree.versions:
            if not path.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp")):
                step = 1 if path.lower().endswith(PAGE_SUFFIXES) else -1
                surplus.update(dict.fromkeys(enclosing_folders(path), step))
        return surplus


def _publishing_parts(name: str, workflow: dict[Any, Any]) -> list[object]:
    """Return the jobs that publish pages, and the triggers of a workflow that is there for that."""

    def says_so(title: str) -> bool:
        deploys_docs = _ABOUT_DOCS.search(title) and _PUBLISHES.search(title)
        return bool(deploys_docs or _ABOUT_A_SITE.search(title))

    jobs = workflow if name == _GITLAB else _mapping(workflow.get("jobs"))
    publishing: list[object] = [
        job
        for key, job in jobs.items()
        if says_so(f"{key} {_mapping(job).get('name', '')}")
        or any(map(_PAGES_ACTION.search, _strings(job)))
    ]
    title = f"{name} {workflow.get('name', '')}"
    if not (says_so(title) or (publishing and _ABOUT_DOCS.search(title))):
        return publishing
    triggers = _mapping(workflow.get(True) or workflow.get("on"))  # YAML reads `on` as true.
    paths = [_mapping(each).get("paths") for each in triggers.values()]
    return [jobs, workflow.get("defaults"), paths]


def _yaml(text: str) -> object:
    import yaml

    try:
        return yaml.safe_load(text)
    except (yaml.YAMLError, ValueError, RecursionError):
        return None


def _mapping(value: object) -> dict[Any, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> Iterator[str]:
    """Yield the strings at any depth, without titles and the names of jobs and branches."""
    waiting, seen = [value], set()
    while waiting:
        if isinstance(each := waiting.pop(), str):
            yield each
        elif id(each) not in seen:  # YAML's aliases can repeat a part, or make a cycle.
            seen.add(id(each))
            if isinstance(each, dict):
                waiting += [v for k, v in each.items() if k not in ("name", "id", "needs", "ref")]
            elif isinstance(each, list):
                waiting += each
