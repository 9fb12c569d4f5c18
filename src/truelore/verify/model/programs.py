"""The names of the programs that the project installs."""

import re

from truelore.verify.code.filetypes import basename, folder_of, is_fixture
from truelore.verify.code.tree import Tree, per_tree

_SCRIPT = r"(?m)(?:^|[\"' ])\s*\"?([A-Za-z][\w.-]*)\"? ?= ?[\"']?[\w.]+:[A-Za-z_]"
# For each manifest, patterns whose groups name programs.
_DECLARED = {
    r"pyproject\.toml|setup\.(?:py|cfg)": (
        _SCRIPT,
        r'(?m)^name ?= ?"([\w.-]+)"',
        r"scripts\.(\w+) =",
    ),
    r"package\.json": (
        r'"([\w.-]+)": *"[\w./-]*\.[cm]?[jt]s"',
        r'"name": *"((?:@[\w-]+/)?[\w.-]+)"',
    ),
    r"Cargo\.toml": (r'(?m)^name ?= ?"([\w-]+)"',),
    r"go\.mod": (r"(?m)^module \S*?([\w.-]+)(?:/v\d+)?\s*$",),
    r"Package\.swift": (r'\.executable(?:Target)?\(\s*name: "([\w-]+)"',),
    r"CMakeLists\.txt": (r"add_executable\(\s*([\w-]+)",),
    r".*\.csproj": (r"<(?:ToolCommandName|AssemblyName)>([\w.-]+)<",),
    r"build\.gradle(?:\.kts)?": (r"applicationName ?= ?[\"']([\w-]+)",),
}
_FIELDS = frozenset({"main", "module", "types", "import", "require", "default", "browser", "node"})


@per_tree
def own_programs(tree: Tree) -> frozenset[str]:
    names: set[str] = set()
    for files, patterns in _DECLARED.items():
        for path in tree.files_named(files):
            text = "" if is_fixture(path) else tree.read(path).decode(errors="replace")
            names.update(name for pattern in patterns for name in re.findall(pattern, text))
    for folder in (f for name in ("bin", "exe") for f in tree.names.by_basename.get(name, ())):
        names.update(basename(path) for path in tree.names.by_folder.get(folder, ()))
    names.update(basename(folder_of(path)) for path in tree.files_named(r"main\.go|__main__\.py"))
    return frozenset(names - _FIELDS - {""})
