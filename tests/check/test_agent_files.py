"""Rules' globs, the scripts in agents' settings, and agents' memory."""

import json
import os
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelore.core.errors import DocumentError
from truelore.documents.document import Document
from truelore.hosts.base import path_slug
from truelore.verify.agents import globs, rules, scripts

SOURCES = {"src/api/orders.ts": "export const a = 1\n", "src/ui/cart.tsx": "export const b = 2\n"}
GLOB = "src/api/**/*.{ts,tsx}"
GUARD = {"scripts/guard.sh": "exit 0\n", "scripts/other.sh": "exit 1\n"}


def hook(command):
    entry = {"hooks": [{"type": "command", "command": command}]}
    settings = {"permissions": {"allow": ["Bash(scripts/guard.sh)"]}, "hooks": {"Stop": [entry]}}
    return json.dumps(settings, indent=1)


@pytest.mark.parametrize(
    ("path", "front", "line"),
    [
        (".cursor/rules/a.mdc", f"globs: **/*.tsx,{GLOB}", 2),
        (".cursor/rules/a.mdc", f'globs: ["src/ui/*", "{GLOB}"]\nalwaysApply: false', 2),
        (".claude/rules/a.md", f"paths:\n  - src/ui/\n  - '{GLOB}'  # Routes\ntitle: x", 4),
        (".github/instructions/a.instructions.md", f'applyTo: "src/ui/**, {GLOB}"', 2),
        (".windsurf/rules/a.md", f"trigger: glob\nglobs: {GLOB}", 3),
        (".kiro/steering/a.md", f'inclusion: fileMatch\nfileMatchPattern: "{GLOB}"', 3),
    ],
)
@pytest.mark.parametrize("windows", [False, True])
def test_a_glob_whose_folder_moved(repo, path, front, line, windows):
    text = f"---\n{front}\n---\nValidate.\n"
    repo.commit(SOURCES | {path: "\ufeff" + text.replace("\n", "\r\n") if windows else text})
    assert repo.findings() == []
    commit = repo.rename("src/api", "src/routes")
    (finding,) = repo.findings()
    assert (finding["line"], finding["text"], finding["commit"]) == (line, GLOB, commit)
    assert finding["suggestion"] == "src/routes/**/*.{ts,tsx}"
    assert repo.broken("--since", "HEAD~1") == [GLOB]
    assert repo.broken("--since", "HEAD") == []


@pytest.mark.parametrize(
    "front",
    [
        "globs: lib/**",
        "globs: src/api/**\nalwaysApply: true",
        "globs: *.ts, *.tsx",
        "globs: '!src/api/**'",
        "globs: src/api/**  # truelore: ignore",
        "globs: dist/*.js",
    ],
)
def test_a_glob_that_is_no_alarm(repo, front):
    documents = {"a": front, "b": "globs: src/api/**"}
    files = {f".cursor/rules/{name}.mdc": f"---\n{text}\n---\n" for name, text in documents.items()}
    repo.commit(SOURCES | files | {"dist/app.js": ""})
    repo.commit({"src/api/orders.ts": None, "dist/app.js": None, ".gitignore": "dist/\n"})
    assert [finding["file"] for finding in repo.findings()] == [".cursor/rules/b.mdc"]


def test_a_packages_rule_is_read_from_that_package(repo):
    rule = {"web/.cursor/rules/a.mdc": "---\nglobs: pages/[id]/*.ts\n---\n"}
    repo.commit(rule | {"web/pages/[id]/a.ts": "a\n"})
    assert repo.findings("--strict") == []
    repo.rename("web/pages", "web/app")
    assert [finding["suggestion"] for finding in repo.findings()] == ["app/[id]/*.ts"]


@pytest.mark.parametrize(
    "command",
    [
        "scripts/guard.sh --quick",
        '"$CLAUDE_PROJECT_DIR"/scripts/guard.sh',
        'bash -e "${CLAUDE_PROJECT_DIR:-.}/scripts/guard.sh" || true',
        'cd "$CLAUDE_PROJECT_DIR" && LOG_LEVEL=1 sh scripts/guard.sh',
        "uv run --quiet scripts/guard.sh",
        "bash -c 'scripts/other.sh; scripts/guard.sh'",
        '/bin/bash "$(git rev-parse --show-toplevel)/scripts/guard.sh"',
    ],
)
def test_a_hooks_script_that_moved(repo, command):
    repo.commit(GUARD | {".claude/settings.json": hook(command)})
    assert repo.findings("--strict") == []
    commit = repo.rename("scripts/guard.sh", "tools/guard.sh")
    (finding,) = repo.findings("--fix")
    row = repo.read(".claude/settings.json").split("\n")[finding["line"] - 1]
    assert '"command":' in row
    assert row[finding["column"] - 1 :].startswith(finding["text"])
    assert (finding["commit"], finding["suggestion"]) == (commit, "tools/guard.sh")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".mcp.json", '{"mcpServers": {"a": {"command": "sh", "args": ["./scripts/guard.sh"]}}}'),
        (".mcp.json", '{"a": {"command": "sh", "args": ["guard.sh"], "cwd": "scripts"}}'),
        (".claude/settings.json", '{"statusLine": {"command": "scripts/guard.sh"}}'),
        (".codex/config.toml", "[mcp_servers.a]\ncommand = 'sh'\nargs = ['scripts/guard.sh']\n"),
        (".cursor/hooks.json", '{"hooks": {"stop": [{"command": "./scripts/guard.sh"}]}}'),
        ("opencode.jsonc", '{// Ours.\n"mcp": {"a": {"command": ["sh", "scripts/guard.sh"],},}}'),
        ("hooks/hooks.json", hook("${CLAUDE_PLUGIN_ROOT}/scripts/guard.sh")),
    ],
)
def test_each_hosts_settings(repo, path, text):
    repo.commit(GUARD | {path: text})
    repo.write({"scripts/guard.sh": None})
    assert [finding["file"] for finding in repo.findings("--since", "HEAD")] == [path]
    repo.commit()
    assert repo.findings("--since", "HEAD") == []
    assert len(repo.findings()) == 1
    assert repo.findings("--write-baseline") == repo.findings() == []


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".claude/settings.json", hook("[ -x scripts/guard.sh ] && scripts/guard.sh")),
        (".claude/settings.json", hook("echo scripts/guard.sh")),
        (".claude/settings.json", hook("$HOME/scripts/guard.sh; ~/scripts/guard.sh")),
        (".claude/settings.json", hook("cd $OTHER && scripts/guard.sh")),
        (".mcp.json", '{"a": {"command": "scripts/guard.sh", "disabled": true}}'),
        ("hooks/hooks.json", hook("scripts/guard.sh")),
        ("tests/fixtures/.mcp.json", hook("../../scripts/guard.sh")),
    ],
)
def test_a_script_that_is_no_alarm(repo, path, text):
    repo.commit(GUARD | {path: text, ".gemini/settings.json": hook("scripts/guard.sh")})
    repo.commit({"scripts/guard.sh": None})
    assert [finding["file"] for finding in repo.findings()] == [".gemini/settings.json"]


@pytest.mark.parametrize("text", ['{"hooks": ', "[" * 100_000], ids=["cut", "deep"])
def test_invalid_settings_are_a_warning(repo, text):
    repo.commit({".mcp.json": text})
    assert [(f["file"], f["kind"]) for f in repo.findings()] == [(".mcp.json", "unreadable")]


def test_memory_is_dated_by_its_modification_time_and_never_written(repo):
    repo.commit({"tools/seed.py": "x = 1\n", "shop.py": "def load_rows():\n    pass\n"})
    written = int(repo.git("log", "-1", "--format=%ct")) + 60
    repo.write({"shop.py": "pass\n"})
    commit = repo.rename("tools/seed.py", "bin/seed.py")
    assert "No agent keeps memory" in repo.run("check", "--memory").err
    folder = Path.home() / ".claude/projects" / path_slug(str(repo.path.resolve())) / "memory"
    folder.mkdir(parents=True)
    text = "Run `tools/seed.py`, then `load_rows()`. See [more](later.md) and [[idea]].\n"
    for name, modified in (("MEMORY.md", written), ("later.md", written + 10 * 86_400)):
        (folder / name).write_text(text)
        os.utime(folder / name, (modified, modified))
    assert repo.findings() == []
    found = repo.findings("--memory", "--fix")
    name = f"~/{folder.relative_to(Path.home())}/MEMORY.md"
    assert [(f["file"], f["text"], f["commit"]) for f in found] == [
        (name, "tools/seed.py", commit),
        (name, "load_rows", commit),
    ]
    assert found[0]["suggestion"] == "bin/seed.py"
    assert (folder / "MEMORY.md").read_text() == text
    assert repo.findings("--memory", "--since", "HEAD") == []
    repo.run("check", "--memory", "--write-baseline")
    assert "MEMORY" not in repo.read(".truelore/baseline.json")


@given(st.text("ab/*{},[]'\"-# \n!\r", max_size=40))
def test_any_glob_stands_where_its_claim_says(value):
    document = Document.from_text(".cursor/rules/a.mdc", f"---\nglobs: {value}\n---\n")
    for claim in rules.claims_of(document):
        assert document.text.startswith(claim.text, claim.start)
        assert set(globs.matching(claim.name, "", ["a/b", "b"])) <= {"a/b", "b"}


@given(st.lists(st.text("abc", min_size=1, max_size=3), min_size=1, max_size=5), st.data())
def test_a_path_matches_its_own_generalisation(names, data):
    parts = [data.draw(st.sampled_from([n, "*", "**", f"{{x,{n}}}", f"{n}*"])) for n in names]
    path = "/".join(names)
    assert globs.matching("/".join(parts), "", [path]) == [path]
    assert globs.matching("/".join([*parts, "z"]), "", [path]) == []


_WORDS = ["bash", "-c", "cd", "a/b.sh", "$CLAUDE_PROJECT_DIR", "/", " ", " ", "'", '"', "&&", "\n"]


@given(st.lists(st.sampled_from(_WORDS), max_size=12).map("".join), st.integers(0, 300))
def test_any_script_stands_where_its_claim_says(command, cut):
    document = Document.from_text(".mcp.json", hook(command))
    for claim in scripts.claims_of(document):
        assert document.text.startswith(claim.text, claim.start)
    if 0 < cut < len(document.text):
        with pytest.raises(DocumentError):
            scripts.claims_of(Document.from_text(".mcp.json", document.text[:cut]))
