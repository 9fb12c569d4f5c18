"""Which files an import leads to, in the languages whose modules are files or folders."""

import json
import posixpath
import re
from typing import NamedTuple

from truelore.core.patterns import lazy
from truelore.verify.code.filetypes import basename, enclosing_folders, folder_of, join
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.code.usages import is_product

_FILES = {
    "python": (".py", "/__init__.py", ".pyi", "/__init__.pyi"),
    "rust": (".rs", "/mod.rs", "/lib.rs"),
    "javascript": tuple(
        f"{index}.{suffix}"
        for index in ("", "/index")
        for suffix in "ts tsx mts js jsx mjs cjs d.ts".split()
    ),
}
_BUILT = lazy(r"^(?:(?:dist|build|lib|out|types|esm|cjs|es|typings)/)+")
HAS_MODULES = ("python", "rust", "go", "javascript")


class Module(NamedTuple):
    language: str
    base: str  # Its path without a suffix, which is also the folder of its submodules.
    files: tuple[str, ...]  # None, for a package whose entry cannot be found.
    manifest: str = ""  # The file that gave it its name.


def at(tree: Tree, language: str, base: str, manifest: str = "") -> Module | None:
    if language == "go":
        paths = (p for p in tree.names.by_folder.get(base, ()) if p.endswith(".go"))
        files = tuple(p for p in paths if not p.endswith("_test.go") and tree.version(p))
    else:
        files = tuple(filter(tree.version, (base + ending for ending in _FILES[language])))
    is_namespace = language == "python" and not files and _has_python(tree, base)
    return Module(language, base, files, manifest) if files or is_namespace else None


def _has_python(tree: Tree, folder: str) -> bool:
    return any(p.endswith(".py") and tree.version(p) for p in tree.names.by_folder.get(folder, ()))


def inside(tree: Tree, module: Module, name: str) -> Module | None:
    if module.language not in ("python", "rust"):
        return None
    return at(tree, module.language, join(module.base, name))


@per_tree
def packages(tree: Tree, language: str, name: str) -> list[Module]:
    """Return the project's packages that other code would import by this name."""
    if language == "python":
        found = [m for m in by_name(tree, language, name) if _is_top_level(tree, m)]
        return [module for module in found if module.files] or found
    modules = []
    for manifest, own_name in _manifests(tree, language):
        folder = folder_of(manifest)
        if language == "rust" and name in (own_name, "crate"):
            files = tuple(
                filter(tree.version, (join(folder, f"src/{n}.rs") for n in ("lib", "main")))
            )
            modules.append(Module(language, join(folder, "src"), files, manifest))
        elif f"{name}/".startswith(f"{own_name}/") and language != "rust":
            rest = name[len(own_name) + 1 :]
            if language == "javascript":
                modules.append(_entry(tree, manifest, rest))
            else:
                base = join(folder, rest).rstrip("/")
                modules.append(
                    at(tree, language, base, manifest) or Module(language, base, (), manifest)
                )
    return [module for module in modules if module.files] or modules


def _is_top_level(tree: Tree, module: Module) -> bool:
    """A lone file counts only at a root: elsewhere it is a script that shares a library's name."""
    folder = folder_of(module.base)
    if f"{module.base}/__init__.py" in module.files:
        return not any(tree.version(join(f, "__init__.py")) for f in enclosing_folders(module.base))
    return basename(folder) in ("", "src")


@per_tree
def by_name(tree: Tree, language: str, name: str) -> list[Module]:
    """Return the modules at any depth whose own name this is."""
    suffix = {"python": ".py", "rust": ".rs"}.get(language)
    paths = tree.names.by_basename.get(name, []) + tree.names.by_basename.get(f"{name}{suffix}", [])
    bases = sorted({path.removesuffix(suffix or "") for path in paths})
    found = (at(tree, language, base) for base in bases if is_product(f"{base}/_{suffix or '.go'}"))
    return list(filter(None, found)) if language != "javascript" else []


@per_tree
def _manifests(tree: Tree, language: str) -> list[tuple[str, str]]:
    """Return each of the project's manifests, and the name that it gives its package."""
    file, pattern = {
        "rust": (r"Cargo\.toml", rb'(?ms)^\[(?:package|lib)\][^\[]*?^name *= *"([\w-]+)"'),
        "go": (r"go\.mod", rb"(?m)^module (\S+)"),
        "javascript": (r"package\.json", rb'(?m)(?:^(?:\t| {2}| {4})|\A\{ ?)"name": *"([^"]+)"'),
    }[language]
    found = []
    for path in filter(lambda path: is_product(path + ".js"), tree.files_named(file)):
        for name in re.findall(pattern, tree.read(path))[:2]:
            text = name.decode(errors="replace")
            found.append((path, text.replace("-", "_") if language == "rust" else text))
    return found


def _entry(tree: Tree, manifest: str, subpath: str) -> Module:
    """Find the source of what `package.json` exports, which is usually a built file."""
    try:
        fields = json.loads(tree.text(manifest))
        exports = fields.get("exports", {})
        key = f"./{subpath}" if subpath else "."
        named = exports.get(key) if isinstance(exports, dict) else None
        usual = [exports, *map(fields.get, ("source", "module", "main", "types"))]
        listed = json.dumps(named or ([] if subpath else usual))
    except (ValueError, AttributeError, RecursionError):
        listed = ""
    targets = re.findall(r'"(?:\./)?([\w./-]+?)(?:\.d)?\.[cm]?[jt]sx?"', listed)
    folder = folder_of(manifest)
    for target in (*targets[:6], subpath or "index"):
        source = _BUILT.sub("", target)
        bases = [
            f"{each}/{source}" for each in ("src", "source") if tree.is_folder(join(folder, each))
        ]
        for base in bases or (source, target):
            if module := at(tree, "javascript", join(folder, base), manifest):
                return module
    return Module("javascript", folder, (), manifest)


@per_tree
def imported(tree: Tree, language: str, importer: str, written: str) -> list[Module]:
    """Return what a source file's import names. It is empty for another project's module."""
    folder = folder_of(importer)
    if language == "javascript" and written.startswith("."):
        base = posixpath.normpath(join(folder, re.sub(r"\.[cm]?[jt]sx?$", "", written)))
        return list(filter(None, [at(tree, language, base)]))
    if language in ("javascript", "go"):
        return packages(tree, language, written)
    first, *rest = written.lstrip(".").replace("::", ".").split(".")
    if language == "python" and written.startswith("."):
        depth = len(written) - len(written.lstrip("."))
        base = "/".join(folder.split("/")[: -(depth - 1) or None])
        roots, rest = [at(tree, language, base)], [first, *rest] if first else []
    elif language == "rust":
        is_root = basename(importer) in ("lib.rs", "main.rs", "mod.rs")
        own = folder if is_root else importer.removesuffix(".rs")
        sources = next((f for f in enclosing_folders(importer) if basename(f) == "src"), folder)
        bases = {"crate": sources, "self": own, "super": folder_of(own)}
        local = at(tree, language, bases.get(first, join(own, first)))
        roots = [local] if local or first in bases else [*packages(tree, language, first)]
    else:
        roots = [*packages(tree, language, first)]
    for name in rest:
        roots = [inside(tree, module, name) for module in roots if module]
    return list(filter(None, roots))
