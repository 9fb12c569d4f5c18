"""Read what matters to links from each generator's config. A config that is code is never run."""

import posixpath
import re
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from truelore.documents import frontmatter
from truelore.verify.code.filetypes import folder_of, join
from truelore.verify.code.tree import Tree


class Settings(NamedTuple):
    """Folders start at the top of the project."""

    content: str  # The folder of its pages.
    prefix: str = ""  # What stands before a page's own path in its URL.
    statics: tuple[str, ...] = ()  # Other folders whose files are served from the top.
    build_text: str = ""  # The plugins' options and scripts, which may name pages that they make.
    has_plain_urls: bool = True  # False if a setting gives pages other URLs.
    has_plain_ids: bool = True  # False if one gives headings other ids.
    finds_by_name: bool = False  # A plugin finds a linked file in any folder.
    pages_are_folders: bool = False  # The URL of `a.md` is `a/`, so its links start there.
    include_folders: tuple[tuple[str, str], ...] = ()  # Where each form of include starts.
    redirects: str | None = None  # The old paths, in quotes. None if the config must be searched.


def inside(folder: str, path: str) -> str:
    place = posixpath.normpath(join(folder, path.strip("/")) or ".")
    return "" if place == "." else place


def _option(text: str, key: str, default: str = "") -> str:
    """Return the first quoted value of a key in JavaScript, TOML, YAML or Elixir."""
    found = re.search(rf"""\b{key}["']?\s*[:=]\s*["'`]([^"'`\n]*)["'`]""", text)
    return found[1] if found else default


def _without_comments(text: str, sign: str) -> str:
    return re.sub(rf"(?m)^[ \t]*(?:{sign}).*", "", text)


def _yaml(data: bytes) -> dict[str, Any]:
    """Every scalar is a string, and tags such as `!!python/name` are ignored."""
    import yaml

    text = data.decode("utf-8-sig", errors="replace")
    try:
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        loaded = None if frontmatter.past_limits(text) else yaml.load(text, loader)
    except yaml.YAMLError:
        return {}
    return loaded if isinstance(loaded, dict) else {}


def _strings(value: object) -> list[str]:
    found, pending, seen = [], [value], set()
    while pending:
        each = pending.pop()
        if isinstance(each, str):
            found.append(each)
        elif isinstance(each, list | dict) and id(each) not in seen:  # An alias repeats a value.
            seen.add(id(each))
            pending += reversed([*each, *each.values()] if isinstance(each, dict) else each)
    return found


def _named(listed: object) -> dict[str, dict[str, Any]]:
    """Return MkDocs' plugins or extensions with their options, from a list or a mapping."""
    found = {}
    for entry in listed if isinstance(listed, list) else [listed]:
        for name, options in (entry if isinstance(entry, dict) else {str(entry): None}).items():
            found[name] = options if isinstance(options, dict) else {}
    return found


def mkdocs(tree: Tree, folder: str, config: str) -> Settings | None:
    values = tree.derive("mkdocs", config, _yaml)
    content = values.get("docs_dir", "docs")
    if not values or "INHERIT" in values or not isinstance(content, str):
        return None
    content = inside(folder, content)
    plugins, extensions = _named(values.get("plugins")), _named(values.get("markdown_extensions"))
    moved = plugins.pop("redirects", {}).get("redirect_maps")
    words = _strings([plugins, values.get("hooks")])
    scripts = [tree.text(inside(folder, word)) for word in words if word.endswith(".py")]
    words += [entry for entry in _strings(values.get("nav")) if entry.endswith(("/", ".html"))]
    if {"api-autonav", "mkdocs-autoapi", "mkapi"} & plugins.keys():
        words += ["reference", "autoapi"]  # Their default folders.
    includes = [("include-markdown", content)] if "include-markdown" in plugins else []
    for name, options in extensions.items():
        if name in ("pymdownx.snippets", "markdown_include.include", "mdx_include"):
            form = "snippet" if "snippets" in name else "markdown-include"
            bases = _strings(options.get("base_path", "."))
            places = {"": content, "$docs_dir": content, "$config_dir": folder}
            includes += [(form, places.get(base, inside(folder, base))) for base in bases]
    theme = values.get("theme")
    overrides = _strings(theme.get("custom_dir")) if isinstance(theme, dict) else []
    names = " ".join(plugins)
    return Settings(
        content,
        _url_path(str(values.get("site_url", ""))),
        tuple(inside(folder, each) for each in overrides),
        "\n".join([*(f'"{word}"' for word in words), *scripts]),
        has_plain_urls=not ("hooks" in values or re.search("i18n|repo|links|slug|url", names)),
        has_plain_ids=not (
            "slugify" in _strings(extensions) or "separator" in _strings(extensions)
        ),
        finds_by_name=bool(re.search("autolinks|ezlinks|roamlinks|obsidian", names)),
        pages_are_folders=str(values.get("use_directory_urls")).lower() not in ("false", "no"),
        include_folders=tuple(includes),
        redirects="".join(f'"{old}"' for old in moved) if isinstance(moved, dict) else "",
    )


def _url_path(url: str) -> str:
    try:
        return urlsplit(url).path.strip("/")
    except ValueError:
        return ""


def docusaurus(tree: Tree, folder: str, config: str) -> Settings | None:
    text = _without_comments(tree.text(config), r"//|/?\*")
    section = re.search(r"\bdocs:\s*\{((?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+)\}", text)
    docs = section[1] if section else ""
    prefix = inside(_option(text, "baseUrl").strip("/"), _option(docs, "routeBasePath", "docs"))
    is_plain = not re.search(r"content-docs|parseFrontMatter|createRedirects|PrefixParser", text)
    return Settings(
        inside(folder, _option(docs, "path", "docs")),
        prefix,
        (join(folder, "static"), join(folder, "src/pages")),
        '"blog" "category" "tags" "search"'
        + "".join(re.findall(r"(?s)\bplugins:.*?\n {0,4}\]", text)),
        has_plain_urls=is_plain and not tree.exists(join(folder, "versions.json")),
        has_plain_ids="maintainCase" not in text,
        pages_are_folders=bool(re.search(r"trailingSlash:\s*true", text)),
    )


def vitepress(tree: Tree, folder: str, config: str) -> Settings | None:
    text = _without_comments(tree.text(config), r"//|/?\*")
    content = inside(folder, _option(text, "srcDir"))
    is_split = bool(re.search(r"""from\s+["']\.""", text))  # Other files have more settings.
    return Settings(
        content,
        statics=(join(content, "public"),),
        has_plain_urls=not is_split and "rewrites" not in text,
        has_plain_ids=not is_split and "slugify" not in text,
    )


def hugo(tree: Tree, folder: str, config: str) -> Settings | None:
    text = _without_comments(tree.text(config), "#")
    is_named = "hugo." in config or "_default/" in config
    content = inside(folder, _option(text, "contentDir", "content"))
    if not (is_named or "baseurl" in text.lower()) or "base_url" in text:  # That is Zola's key.
        return None
    base = re.search(r"""(?i)baseurl["']?\s*[:=]\s*["']?([^\s"']*)""", text)
    changes_urls = re.search(r"(?i)permalinks|languages|mounts|uglyurls|PathToLower", text)
    return Settings(
        content,
        _url_path(base[1]) if base else "",
        (join(folder, "static"), join(folder, "assets")),
        '"tags" "categories"'
        + "".join(re.findall(r"(?is:taxonomies.{0,300})|\btarget\W.*\n", text)),
        has_plain_urls=not changes_urls and not tree.exists(join(folder, "config")),
        has_plain_ids=not re.search("(?i)auto(?:Heading)?IDType|autoDefinitionTerm", text),
        pages_are_folders=True,
    )


def mdbook(tree: Tree, folder: str, config: str) -> Settings | None:
    text = _without_comments(tree.text(config), "#")
    return Settings(
        inside(folder, _option(text, "src", "src")), build_text=text + '"print" "index"'
    )


def sphinx(tree: Tree, folder: str, config: str) -> Settings | None:
    text = _without_comments(tree.text(config), "#")
    if not re.search(r"(?m)^(?:project|extensions|html_\w+|(?:master|root)_doc)\b", text):
        return None
    # The builder, which is chosen on the command line, decides the URLs.
    return Settings(
        folder, build_text=text, has_plain_urls=False, has_plain_ids="slug_func" not in text
    )


def exdoc(tree: Tree, folder: str, config: str) -> Settings | None:
    text = tree.text(config)
    if "extras" not in text:
        return None
    mapping = re.search(r"\bassets:\s*%\{([^{}]*)\}", text)
    pairs = re.findall(r'"([^"]+)"\s*=>\s*"([^"]+)"', mapping[1]) if mapping else []
    if single := _option(text, "assets"):
        pairs.append((single, "assets"))
    folders = [inside(folder, source) for source, _ in pairs]
    statics = (*folders, *map(folder_of, folders))
    return Settings(folder, statics=statics, build_text=text, has_plain_urls=False)
