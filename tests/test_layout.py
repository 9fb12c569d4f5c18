"""Rules for the source tree that the import linter does not cover."""

import ast
from collections import Counter

from folders import ROOT

SOURCE = ROOT / "src"
FILES = sorted(SOURCE.rglob("*.py"))
MODULES = {".".join(path.relative_to(SOURCE).with_suffix("").parts): path for path in FILES}


def imports_of(path):
    """Return the modules that a file imports anywhere, even late or only for types."""
    names = set()
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            names |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return names & MODULES.keys()


def test_no_two_modules_import_each_other():
    imports = {name: imports_of(path) for name, path in MODULES.items()}
    assert "truelore.core.errors" in imports["truelore.system.lock"]
    assert [(a, b) for a in imports for b in imports[a] if a < b and a in imports[b]] == []


def test_importing_a_subpackage_costs_a_hook_nothing():
    assert [path for path in SOURCE.glob("truelore/*/**/__init__.py") if path.read_bytes()] == []


def test_a_package_holds_few_enough_modules_to_scan():
    counts = Counter(path.parent for path in FILES if path.name != "__init__.py")
    assert {folder: count for folder, count in counts.items() if count > 16} == {}
