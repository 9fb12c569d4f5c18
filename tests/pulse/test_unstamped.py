"""Templates and a published site's pages get no tags, no stale mark and no index."""

import json

import pytest
from vaults import TAGGED

PLAIN = "# Meeting\n\n## Agenda\n\nList the invoices.\n"
OPT_IN = {".truelore/config.toml": '[pulse]\nfolders = ["."]\n'}
TEMPLATER = ".obsidian/plugins/templater-obsidian/data.json"
# Settings, and the templates that they make so.
TEMPLATES = {
    "Obsidian": (
        {"v/.obsidian/templates.json": '\ufeff{"folder": "/Meta/forms/"}'},
        ["v/meta/Forms/a.md", "v/meta/Forms/deep/b.md"],
    ),
    "daily notes": ({".obsidian/daily-notes.json": '{"template": "day"}'}, ["day.md"]),
    "Templater": (
        {
            TEMPLATER: json.dumps(
                {
                    "templates_folder": "forms",
                    "folder_templates": [{"folder": "notes", "template": "book.md"}],
                }
            )
        },
        ["forms/a.md", "book.md"],
    ),
    "Dendron": (
        {"dendron.yml": "", "day.schema.yml": "template:\n  id: blank.day\n  type: note\n"},
        ["templates.meeting.md", "blank.day.md"],
    ),
    "Foam": ({}, [".foam/templates/new-note.md"]),
    "Hugo": ({}, ["site/archetypes/default.md"]),
    "GitHub": ({}, ["docs/pull_request_template.md", "docs/ISSUE_TEMPLATE/bug.md"]),
    "decisions": ({}, ["adr/template.md", "adr/0000-template.md", "adr/adr-template-short.md"]),
}
PLACEHOLDERS = [
    "---\ncreated: {{date:YYYY-MM-DD}}\n---\nText.\n",
    '---\ncreated: "<% tp.date.now() %>"\n---\nText.\n',
    "---\ndate: YYYY-MM-DD\n---\nText.\n",
    "---\nfoam_template:\n  name: Day\n---\nText.\n",
    "# {{title}}\n\nText.\n",
    "# ${FOAM_TITLE}\n\nText.\n",
    "# [Short title of the decision]\n\nText.\n",
    "# ADR-NNNN: Use something\n\nText.\n",
    "- Meeting\n  template:: meeting\n  - Agenda\n",
]
NO_TEMPLATES = [
    "# Using `{{name}}`\n\nWrite {{name}} to insert it.\n",
    "# [Project name](https://a.example)\n\nText.\n",
    "# Result<Name>\n\n```\ntemplate:: meeting\n```\n",
]
LOOK = '"title": "A", "favicon": "a.ico", "sidebar": []'
WORKFLOW = ".github/workflows/a.yml"
# What shows a site, and the folder of its pages.
SITES = {
    "MkDocs": ({"mkdocs.yml": "site_name: A\ndocs_dir: manual\n"}, "manual"),
    "MkDocs, inherited": ({"mkdocs.yml": "INHERIT: base.yml\n"}, "docs"),
    "Docusaurus": ({"site/docusaurus.config.js": "docs: { path: '../manual' }"}, "manual"),
    "VitePress": ({"manual/.vitepress/config.ts": "export default {}"}, "manual"),
    "Hugo": ({"hugo.toml": "title = 'A'\n"}, "content"),
    "mdBook": ({"book/book.toml": "[book]\n"}, "book/src"),
    "Sphinx": ({"manual/conf.py": "project = 'A'\n"}, "manual"),
    "Jekyll": ({"manual/_config.yml": "title: A\n"}, "manual"),
    "Astro": ({"astro.config.mjs": ""}, "src/content/docs"),
    "a config that names it": ({"any.config.js": f"export default {{{LOOK}, src: 'a'}}"}, "a"),
    "a config in YAML": ({"any.yml": "site_name: A\r\ntheme: b\r\nnav: []\r\ndocs_dir: a"}, "a"),
    "a config beside it": ({"web/any.json": f'{{{LOOK}, "contentDir": "./a/"}}'}, "web/a"),
    "a config in another folder": ({"site/any.config.ts": f"{LOOK}, root: '../a'"}, "a"),
    "a config that names none": ({"any.config.mjs": LOOK}, "docs"),
    "a script": ({"package.json": '\ufeff{"scripts": {"docs:dev": "any serve manual"}}'}, "manual"),
    "its own package": ({"apps/docs/package.json": "{}"}, "apps/docs"),
    "a sidebar": ({"manual/sidebar.json": "{}"}, "manual"),
    "CNAME": ({"manual/CNAME": "a.example\n"}, "manual"),
    ".nojekyll at the top": ({".nojekyll": ""}, "docs"),
    "a Pages job": (
        {WORKFLOW: "jobs: {a: {steps: [{run: any ./manual}, {uses: actions/deploy-pages@v4}]}}"},
        "manual",
    ),
    "a site built elsewhere": (
        {WORKFLOW: "name: Rebuild the website\non: {push: {paths: ['manual/**']}}\n"},
        "manual",
    ),
    "GitLab Pages": ({".gitlab-ci.yml": "pages: {script: [any --source=manual]}"}, "manual"),
    "its neighbours": ({f"docs/{n}.md": "---\ntitle: A\n---\nText.\n" for n in range(5)}, "docs"),
}
# None of these makes a site of `docs`.
NO_SITES = {
    "a linter's script": {"package.json": '{"scripts": {"docs": "remark docs/ -o"}}'},
    "another tool's config": {"tsconfig.json": '{"baseUrl": ".", "rootDir": "docs"}'},
    "a brand's data": {"docs/brand.yml": "title: A\nlogo: a.png\ntheme: dark\nfooter: B\n"},
    "a link in a site's menu": {"a.config.js": f"{LOOK}, src: 'a', path: 'docs'", "a/b.md": ""},
    "a linter's workflow": {WORKFLOW: "name: Lint docs\non: {push: {paths: [docs/**]}}\n"},
    "another job": {WORKFLOW: "jobs: {lint: {steps: [{run: vale docs}]}, pages: {needs: docs}}"},
    "a task's name": {WORKFLOW: "jobs: {pages: {steps: [{run: 'make docs; yarn docs:build'}]}}"},
    "an ignored path": {WORKFLOW: "name: Site\non: {push: {paths-ignore: [docs/**]}}\n"},
    "broken files": {WORKFLOW: "jobs: [{", "package.json": '{"scripts": 1}'},
    "a cycle": {WORKFLOW: "jobs: &a {pages: *a}"},
    "Obsidian": {"docs/.obsidian/appearance.json": '{"theme": "a", "title": 1, "sidebar": 2}'},
    "titles": {f"docs/{n}.md": "---\ntitle: A\n---\n# A\n" for n in range(5)},
}


def pulse_when_old(repo, files):
    """Return the files that the pulse changed or made, and its result."""
    repo._days -= 2000
    repo.commit(OPT_IN | {"notes/plums.md": PLAIN} | files)
    before = repo.files()
    result = repo.run("pulse", "--rules-only", "--json").json
    assert result["failures"] == [] and "stale_since" in repo.read("notes/plums.md")
    return {name for name, text in repo.files().items() if before.get(name) != text}, result


@pytest.mark.parametrize("text", [PLAIN, TAGGED])
@pytest.mark.parametrize("tool", TEMPLATES)
def test_a_template_is_known_by_its_place(repo, tool, text):
    settings, names = TEMPLATES[tool]
    changed, result = pulse_when_old(repo, settings | dict.fromkeys(names, text))
    assert changed <= {"notes/plums.md", "notes/INDEX.md", "INDEX.md"}
    assert [each["file"] for each in result["findings"]] == ["notes/plums.md"]
    assert "relates_to: []" in repo.read("notes/plums.md")


def test_a_template_is_known_by_its_placeholders(repo):
    templates = {f"notes/t{n}.md": text for n, text in enumerate(PLACEHOLDERS)}
    others = {f"notes/o{n}.md": text for n, text in enumerate(NO_TEMPLATES)}
    changed, _ = pulse_when_old(repo, templates | others | {".obsidian/templates.json": "[{"})
    assert (changed & templates.keys(), others.keys() - changed) == (set(), set())


def test_settings_that_git_ignores_count(repo):
    files = {".gitignore": ".obsidian\n", ".obsidian/templates.json": '{"folder": "forms"}'}
    assert "forms/a.md" not in pulse_when_old(repo, files | {"forms/a.md": PLAIN})[0]


@pytest.mark.parametrize("generator", SITES)
def test_a_sites_pages_are_left_alone(repo, generator):
    settings, folder = SITES[generator]
    pages = {f"{folder}/a.md": PLAIN, f"{folder}/deep/b.md": TAGGED}
    changed, _ = pulse_when_old(repo, settings | pages)
    assert [name for name in changed if name.startswith(f"{folder}/")] == []


@pytest.mark.parametrize("files", NO_SITES)
def test_a_plain_folder_is_edited(repo, files):
    changed, _ = pulse_when_old(repo, NO_SITES[files] | {"docs/a.md": PLAIN})
    assert {"docs/a.md", "docs/INDEX.md"} <= changed


def test_opting_in_a_site_says_that_its_pages_are_left_alone(repo):
    repo.commit({"any.config.js": f"{LOOK}, src: 'docs'", "docs/a.md": PLAIN, "notes/b.md": PLAIN})
    said = "leaves alone 1 page of a published site, known by any.config.js"
    assert "leaves alone" not in repo.run("pulse", "--opt-in", "notes").out
    assert said in repo.run("pulse", "--opt-in", "docs", "--dry-run").out
    assert said in repo.run("pulse", "--opt-in", "docs").out
    assert any(said in each for each in repo.report("pulse", "--rules-only")["notices"])


def test_a_daily_note_gets_no_tags_and_no_mark(repo):
    names = "2026-01-02 2026_01_02 20260102 2026/01/02 day.2026.01.02 2026-W01 02-01-2026-standup"
    daily = {f"days/{name}.md": "Walked.\n" for name in names.split()}
    daily["days/2026-01-03.md"] = TAGGED
    others = {f"{name}.md": PLAIN for name in ("plan-2026", "202601021530", "2026-01-02/plan")}
    marked = {"days/2026-01-04.md": TAGGED.replace("type:", "stale_since: 2020-01-01\ntype:")}
    changed, _ = pulse_when_old(repo, daily | others | marked)
    assert (changed & daily.keys(), others.keys() - changed) == (set(), set())
    assert repo.read("days/2026-01-04.md") == TAGGED and "days/INDEX.md" in changed


def test_a_company_vault_tags_and_marks_dated_documents_too(vault):
    result = vault.put({"2026-01-02.md": PLAIN}, days_old=99).pulse()
    assert (result["docs_tagged"], result["stale_flagged"]) == (1, 1)


def test_a_page_of_a_site_that_is_built_elsewhere(repo):
    page = "---\nsidebar_position: 2\n---\nText.\n"
    changed, _ = pulse_when_old(repo, {"manual/a.md": page, "wiki/index.mdx": "# Home\n"})
    assert changed == {"notes/plums.md", "notes/INDEX.md", "INDEX.md"}


def test_an_earlier_mark_leaves_a_page_and_earlier_tags_are_named(repo):
    mark = "stale_since: 2020-01-01\n"
    tags = "---\ntype: guide\ndomain: [data]\nstatus: draft\ntags: [a]\nrelates_to: []\n{}---\nA.\n"
    files = {
        "mkdocs.yml": "site_name: A\n",
        "docs/INDEX.md": "# Docs\n\n> Auto-generated. Updated: 2020-01-01\n",
        "docs/marked.md": TAGGED.replace("type:", f"{mark}type:"),
        "docs/tagged.md": tags.format(mark),
        "templates/a.md": tags.format(mark),
    }
    changed, result = pulse_when_old(repo, files)
    assert (repo.read("docs/marked.md"), repo.read("docs/tagged.md")) == (TAGGED, tags.format(""))
    assert "templates/a.md" not in changed
    assert any("docs/INDEX.md, docs/tagged.md, templates/a.md" in n for n in result["notices"])


def test_a_site_in_a_vault_is_found_without_git(vault, monkeypatch, tmp_path):
    (vault.path / ".git").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path))
    result = vault.put({"mkdocs.yml": "site_name: A\n", "docs/a.md": PLAIN}, days_old=99).pulse()
    assert (result["failures"], vault.get("docs/a.md")) == ([], PLAIN)
