"""A language or a kind of claim is one module and one registry entry."""

import json
import subprocess
import sys

# Registries are read once, so each run needs a process of its own.
CHECK = """
import importlib, sys
project, modules, *plugins = sys.argv[1:]
for plugin in plugins:
    package, name = plugin.split(".")
    importlib.import_module(f"truelore.verify.{package}").__path__.append(modules)
    registry = importlib.import_module(f"truelore.verify.{package}.registry")
    listing = {"languages": "MODULES", "kinds": "NAMES"}[package]
    setattr(registry, listing, (*getattr(registry, listing), name))
from truelore.cli.main import main
main(["-C", project, "check", "--json"])
print(*sys.modules, file=sys.stderr)
"""
LANGUAGE = r"""
from truelore.verify.languages.base import *

def tasks(text):
    return Tasks(dict.fromkeys(text.split(), ""), True)

GRAMMAR = Grammar("tree_sitter_python", "python", function="function_definition")
LANGUAGE = Language(
    file_types=[FileType("toy", GRAMMAR, in_hash_comment)],
    manifests=[Manifest(r"toy\.deps", find_all(r"^(\w+) (\S+)"))],
    task_runners=[TaskRunner("play", "play", "game", "Playfile", tasks)],
    command_fences=["toysh"],
    route_calls="serve",
)
"""
KIND = r"""
import re
from truelore.verify.claims.reference import Reference
from truelore.verify.evidence import Proof
from truelore.verify.kinds.base import MISSING, Kind, Resolution, Status

class TicketKind(Kind):
    def in_span(self, text):
        return [Reference("ticket", text, text, 0)] if re.fullmatch(r"#\d+", text) else []

    def resolve(self, checkout, document, claim):
        is_open = self.prove(checkout, checkout, document, claim)
        return Resolution(Status.FOUND, "tickets") if is_open else MISSING

    def prove(self, checkout, tree, document, claim):
        return Proof("tickets", "ticket") if claim.name in tree.text("tickets").split() else None

KIND = TicketKind()
"""


def check(project, modules, *plugins):
    """Return each finding's kind and text, and the modules that were imported."""
    command = [sys.executable, "-c", CHECK, project.path, modules, *plugins]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    findings = json.loads(done.stdout)["findings"]
    return [(each["kind"], each["text"]) for each in findings], set(done.stderr.split())


def test_a_language_with_one_registry_entry_is_used_throughout(repo, tmp_path, monkeypatch):
    (tmp_path / "toy.py").write_text(LANGUAGE)
    text = (
        "Call `spin()` in `top.toy`, or `GET /tops`. We use `marbles`.\n\n```toysh\nplay tag\n```\n"
    )
    source = 'def spin():\n    app.serve("/tops")\n'
    repo.commit(
        {"AGENTS.md": text, "top.toy": source, "toy.deps": "marbles 1\n", "Playfile": "tag"}
    )
    repo.commit({"top.toy": None, "b.toy": "# spin is gone\n", "toy.deps": "", "Playfile": "hide"})
    assert check(repo, tmp_path, "languages.toy")[0] == [
        ("symbol", "spin"),
        ("path", "top.toy"),
        ("route", "GET /tops"),
        ("dependency", "marbles"),
        ("command", "play tag"),
    ]
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty-cache"))
    assert repo.findings() == []


def test_a_kind_with_one_registry_entry_is_extracted_and_verified(repo, tmp_path):
    (tmp_path / "ticket.py").write_text(KIND)
    repo.commit({"AGENTS.md": "Work on `#1` and `#2`.\n", "tickets": "#1 #2\n"})
    repo.commit({"tickets": "#2\n"})
    assert check(repo, tmp_path, "kinds.ticket")[0] == [("ticket", "#1")]


def test_a_check_of_links_between_documents_loads_no_language(repo, tmp_path):
    repo.commit({"README.md": "[a](a.md#top) [b](b.md)\n", "a.md": "# A\n", "b.md": "# B\n"})
    repo.commit({"b.md": None})
    findings, modules = check(repo, tmp_path)
    assert findings == [("link", "b.md")]
    prefix = "truelore.verify.languages."
    assert {name for name in modules if name.startswith(prefix)} <= {
        prefix + "base",
        prefix + "registry",
    }
