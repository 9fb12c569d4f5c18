"""A listed name is checked against the set that the rest of its list belongs to."""

import pytest

SETS = {
    "a.ts": "export type Format = 'table' | 'plain' | 'color' | 'wide';\n",
    "a.py": 'WRITERS = {\n    "table": a,\n    "plain": b,\n    "color": c,\n    "wide": d,\n}\n',
    "a.rs": "enum Format {\n    Table,\n    Plain,\n    Color,\n    Wide,\n}\n",
    "a.go": 'package a\n\ntype C struct {\n\tA int `yaml:"table"`\n\tB int `yaml:"plain"`\n'
    '\tC int `yaml:"color"`\n\tD int `yaml:"wide"`\n}\n',
    "action.yml": "inputs:\n  table:\n    required: false\n  plain:\n    required: false\n"
    "  color:\n    required: false\n  wide:\n    required: false\n",
    "main.tf": "".join(f'variable "{name}" {{}}\n' for name in ("table", "plain", "color", "wide")),
}
NAMES = ("table", "plain", "color", "wide")
LISTS = {
    "series": "Choose `table`, `plain`, `color` or `wide`.\n",
    "items": "".join(f"- `{name}`: one way to print\n" for name in NAMES),
    "rows": "| Name | Use |\n|---|---|\n" + "".join(f"| {name} | Print |\n" for name in NAMES),
    "headings": "# Keys\n" + "".join(f"\n## `{name}`\n\nIt prints.\n" for name in NAMES),
    "yaml": "```yaml\nwith:\n" + "".join(f"  {name}: 1\n" for name in NAMES) + "```\n",
    "toml": "```toml\n[print]\n" + "".join(f"{name} = 1\n" for name in NAMES) + "```\n",
}
ELSEWHERE = {"paint.py": 'color = "red"\n'}


def without_color(source):
    return source.replace("color", "tint").replace("Color", "Tint")


@pytest.mark.parametrize(
    ("path", "form"), [*((path, "series") for path in SETS), *(("a.py", form) for form in LISTS)]
)
def test_a_name_that_left_its_set_is_broken_though_the_word_lives_on(repo, path, form):
    repo.commit({**ELSEWHERE, "README.md": LISTS[form], path: SETS[path]})
    assert repo.broken() == []
    commit = repo.commit({path: without_color(SETS[path])})
    assert [(f["text"], f["commit"]) for f in repo.findings()] == [("color", commit)]


def test_a_name_that_moves_to_another_file_holds(repo):
    repo.commit({"README.md": LISTS["series"], "a.py": SETS["a.py"]})
    repo.commit({"a.py": without_color(SETS["a.py"]), "b.py": 'WRITERS["color"] = c\n'})
    assert repo.broken() == []


def test_words_that_a_file_merely_has_are_no_set(repo):
    source = 'def table(plain, wide):\n    pass\n\nclass Pen:\n    ink = get("color")\n'
    repo.commit({**ELSEWHERE, "README.md": LISTS["series"], "a.py": source})
    repo.commit({"a.py": without_color(source)})
    assert repo.broken() == []


@pytest.mark.parametrize("path", [".github/workflows/ci.yml", "compose.yml"])
def test_the_projects_own_use_of_another_tool_declares_no_keys(repo, path):
    settings = "with:\n  table: 1\n  plain: 1\n  wide: 1\n  fetch-depth: 0\n"
    repo.commit({"README.md": f"```yaml\n{settings}```\n", path: settings, **ELSEWHERE})
    repo.commit({path: settings.replace("  fetch-depth: 0\n", "")})
    assert repo.broken() == []


def test_a_lone_key_in_a_sample_config_file_is_broken_once_no_code_reads_it(repo):
    source = 'def load(given):\n    return given.get("cache_dir")\n'
    repo.commit({"README.md": "```toml\ncache_dir = 'x'\n```\n", "a.py": source})
    repo.commit({"a.py": source.replace("cache_dir", "cache_path")})
    assert [(f["kind"], f["suggestion"]) for f in repo.findings()] == [("config", "cache_path")]


def test_fix_keeps_a_tables_escaped_underscores(repo):
    source = 'variable "disk_size" {\n  type = number\n}\n\nvariable "disk_kind" {}\n'
    table = "| Name |\n|---|\n| disk\\_size |\n| disk\\_kind |\n"
    repo.commit({"README.md": table, "main.tf": source})
    repo.commit({"main.tf": source.replace("disk_size", "volume_size")})
    assert repo.run("check", "--fix").code == 0
    assert repo.read("README.md") == table.replace("disk\\_size", "volume\\_size")
