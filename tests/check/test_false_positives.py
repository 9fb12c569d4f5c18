"""Names that were once in the project and are gone, where the document is right all the same.

Each case has a twin that is reported, so that a check which finds nothing cannot pass.
"""

import pytest

SEED = "def seed():\n    return insert_rows(['a', 'b'])\n"
CLAIM = "Run `tools/seed.py`.\n"


def flagged(repo, documents, before, after=None):
    repo.commit(documents | before)
    repo.commit(dict.fromkeys(before) | (after or {}))
    return sorted({finding["file"] for finding in repo.findings()})


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("designs/seeding.md", CLAIM),
        ("specs/001-seeding/spec.md", CLAIM),
        ("docs/migration/hooks.md", CLAIM),
        ("docs/v2-to-v3.md", CLAIM),
        ("docs/v2/setup.md", CLAIM),
        ("README_OLD.md", CLAIM),
        ("archive/seeding/CLAUDE.md", CLAIM),
        ("docs/v9.0.0-checks.md", CLAIM),
        ("docs/a.md", "The original import design relied on:\n\n- Scripts:\n  - `tools/seed.py`\n"),
        ("docs/a.md", "Follow the naming convention: `seed.py`.\n"),
        ("docs/a.mdx", "{/* Run `tools/seed.py`. */}\n"),
        ("docs/a.md", "We have migrated from one script (`tools/seed.py`) to fixtures.\n"),
        ("docs/a.md", "---\nassignee: []\n---\n" + CLAIM),
        ("docs/a.md", "- Added seeding\n- Updated `tools/seed.py`\n- Fixed a test\n"),
        ("docs/a.md", "This document captures the design decision.\n\n" + CLAIM),
        ("docs/a.md", "| Author | Status |\n|---|---|\n| Team | Implemented |\n\n" + CLAIM),
        ("docs/a.md", f"## Non-goals\n\n{CLAIM}\n## Acceptance criteria\n"),
        ("docs/a.md", "- [x] Plan\n- [x] Write `tools/seed.py`\n- [x] Ship\n"),
        ("docs/a.md", "| Before | After |\n|---|---|\n| `tools/seed.py` | fixtures |\n"),
        ("docs/a.md", "Remove `tools/seed.py` from your scripts.\n"),
        ("docs/a.md", "If you still call `tools/seed.py`, stop.\n"),
        ("docs/a.md", "It prints:\n\n```\ntools/seed.py\n```\n"),
        ("docs/a.md", "```sh\ncurl -O https://example.com/seed.py\n```\n\n" + CLAIM),
        ("docs/a.md", "```\nmy-app/\n└── tools/\n    └── seed.py\n```\n"),
    ],
)
def test_text_that_is_not_about_this_checkout(repo, path, text):
    documents = {path: text, "docs/setup.md": CLAIM}
    assert flagged(repo, documents, {"tools/seed.py": SEED}) == ["docs/setup.md"]


def test_a_manual_may_mean_the_readers_entry_point(repo):
    documents = dict.fromkeys(["AGENTS.md", "docs/tutorial.md"], "Edit `cmd/main.go`.\n")
    assert flagged(repo, documents, {"cmd/main.go": "package main\n"}) == ["AGENTS.md"]


def test_a_variable_that_no_code_read_may_be_read_by_a_library(repo):
    documents = {"docs/a.md": "Set `QUEUE_DEPTH`.\n", "docs/b.md": "Set `SHOP_LIMIT`.\n"}
    before = {
        ".env.example": "QUEUE_DEPTH=1\nSHOP_LIMIT=2\n",
        "app.py": 'import os\nprint(os.environ["SHOP_LIMIT"])\n',
    }
    assert flagged(repo, documents, before) == ["docs/b.md"]


def test_a_standard_variable_outlives_the_code_that_read_it(repo):
    documents = {"docs/a.md": "Set `HTTPS_PROXY`.\n", "docs/b.md": "Set `SHOP_LIMIT`.\n"}
    source = 'import os\nprint(os.environ["HTTPS_PROXY"], os.environ["SHOP_LIMIT"])\n'
    assert flagged(repo, documents, {"app.py": source}) == ["docs/b.md"]


def test_a_name_in_a_package_that_the_document_never_mentions(repo):
    documents = {"docs/a.md": "Call `load_rows()`.\n", "docs/b.md": "In crm, call `load_rows()`.\n"}
    before = {"crm/pyproject.toml": "[project]\n", "crm/db.py": "def load_rows():\n    pass\n"}
    assert flagged(repo, documents, before) == ["docs/b.md"]


def test_an_import_from_another_package(repo):
    documents = {
        "docs/a.md": "```python\nfrom pandas import load_rows\n```\n",
        "docs/b.md": "```python\nfrom shop.db import load_rows\n```\n",
    }
    assert flagged(repo, documents, {"shop/db.py": "def load_rows():\n    pass\n"}) == ["docs/b.md"]


def test_a_parameter_of_the_documents_own_function(repo):
    documents = {
        "docs/a.md": "```js\ntrigger(node, eventType)\n```\n\nPass `eventType`.\n",
        "docs/b.md": "Read `eventType`.\n",
    }
    before = {"track.js": "export const eventType = 'click';\n"}
    assert flagged(repo, documents, before) == ["docs/b.md"]


def test_a_line_rewritten_by_the_commit_that_removed_its_name(repo):
    documents = dict.fromkeys(["docs/a.md", "docs/b.md"], "The limit is `MaxRows`.\n")
    before = {"db.go": "package db\n\nconst MaxRows = 5\n"}
    after = {"docs/a.md": "The limit is `MaxRows`, from the shared module.\n"}
    assert flagged(repo, documents, before, after) == ["docs/b.md"]


def test_a_dependency_of_a_dependency(repo):
    documents = {
        "AGENTS.md": "* `httpcore` - Transport.\n  * `h11-lib` - HTTP.\n",
        "README.md": "* `h11-lib` - HTTP.\n",
        "docs/plugins.md": "* `h11-lib` - A package that the reader may install.\n",
    }
    before, after = ({"requirements.txt": text} for text in ("httpcore\nh11-lib\n", "httpcore\n"))
    assert flagged(repo, documents, before, after) == ["README.md"]


def test_a_pattern_rule_defines_a_make_target(repo):
    repo.commit({"AGENTS.md": "Run `make proto` and `make docs`.\n", "Makefile": "proto:\ndocs:\n"})
    common = "%: common-% ;\n\ncommon-proto:\n\tprotoc\n"
    repo.commit({"Makefile": "include Makefile.common\n", "Makefile.common": common})
    assert repo.broken() == ["make docs"]


def test_a_site_built_elsewhere_is_known_by_its_front_matter(folder):
    page = "## @ modifier\n\n[a](#modifier)\n"
    folder.write({"docs/a.md": "---\nsort_rank: 1\n---\n" + page, "docs/b.md": page})
    assert [finding["file"] for finding in folder.findings()] == ["docs/b.md"]


def test_a_redirected_page_is_not_broken(repo):
    page = {"docs/index.mdx": "[a](/old-a) [b](/old-b)\n", "docs/docs.json": "{}"}
    redirects = {"docs/docs.json": '{"redirects": [{"source": "/old-a", "destination": "/"}]}'}
    flagged(repo, page, {"docs/old-a.mdx": "A\n", "docs/old-b.mdx": "B\n"}, redirects)
    assert repo.broken() == ["/old-b"]


def test_another_suffix_is_not_a_typo(repo):
    text = "Read `conf/limits.yml`, `conf/limit.yaml` and `references/orders.py`.\n"
    repo.commit({"AGENTS.md": text, "conf/limits.yaml": "a: 1\n", "reference/orders.py": SEED})
    assert repo.broken() == ["conf/limit.yaml", "references/orders.py"]


def test_a_status_counts_in_invalid_front_matter(repo):
    documents = {
        f"docs/{s}.md": f"---\nby: @ops\nstatus: {s}\n---\n{CLAIM}" for s in ("Done", "Live")
    }
    flagged(repo, documents, {"tools/seed.py": SEED})
    assert [f["file"] for f in repo.findings() if f["kind"] == "path"] == ["docs/Live.md"]


def test_slashes_may_join_make_targets(folder):
    text = "Run `make lint/test` or `make docs`.\n"
    assert folder.write({"AGENTS.md": text, "Makefile": "lint:\ntest:\n"}).broken() == ["make docs"]


def test_a_copied_test_tool_is_not_checked(folder):
    folder.write(dict.fromkeys(["test/bats/README.md", "test/README.md"], "[a](gone.md)\n"))
    folder.write({"test/bats/LICENSE": "MIT\n"})
    assert [finding["file"] for finding in folder.findings()] == ["test/README.md"]


def test_a_label_on_another_page_of_the_site(folder):
    folder.write({"docs/a.md": "[a](#limits) [b](#quotas)\n", "docs/b.md": "(limits)=\n# Rows\n"})
    assert folder.broken() == ["#quotas"]


def test_a_name_that_moved_into_a_library(repo):
    documents = {
        "docs/a.md": "The limit is `MaxRows`.\n\nIt comes from shop-core.\n",
        "docs/b.md": "The limit is `MaxRows`.\n",
    }
    repo.commit(documents | {"db.go": "package db\n\nconst MaxRows = 5\n"})
    manifest = "module shop\n\nrequire example.com/shop-core v1.0.0\n"
    repo.commit({"db.go": None, "go.mod": manifest}, "Use the shared shop-core client")
    assert [finding["file"] for finding in repo.findings()] == ["docs/b.md"]


@pytest.mark.parametrize(
    ("message", "broken"),
    [("Move the stock service to its own repository", []), ("Drop stock", ["/stock/levels"])],
)
def test_a_service_that_left_for_another_repository(repo, message, broken):
    source = '@app.get("/stock/levels")\ndef levels():\n    pass\n'
    repo.commit({"docs/a.md": "Call `GET /stock/levels`.\n", "stock/api.py": source})
    repo.commit({"stock/api.py": None}, message)
    assert [text.removeprefix("GET ") for text in repo.broken()] == broken


def test_front_matter_that_agents_read_by_line_is_not_reported(folder):
    hint, about = "argument-hint: [id] [reason]", "description: Use it. Example: a review"
    lines = {".claude/commands/a.md": hint, ".claude/agents/b.md": about, "docs/c.md": about}
    folder.write({path: f"---\n{line}\n---\nText.\n" for path, line in lines.items()})
    assert [finding["file"] for finding in folder.findings()] == ["docs/c.md"]


def test_a_long_subject_is_cut_between_words(repo):
    repo.commit({"AGENTS.md": CLAIM, "tools/seed.py": SEED})
    repo.commit({"tools/seed.py": None}, "Remove " + "everything " * 10)
    assert repo.findings()[0]["evidence"].endswith(' everything…")')


@pytest.mark.parametrize(("name", "broken"), [("engine", []), ("shop", ["npm run watch"])])
def test_commands_run_in_the_clone_that_the_reader_entered(repo, name, broken):
    text = (
        f"```sh\ngit clone https://example.test/me/{name}.git\ncd {name}\n```\n\n`npm run watch`\n"
    )
    repo.commit({"CONTRIBUTING.md": text, "package.json": '{"scripts": {"test": "a"}}'})
    repo.git("remote", "add", "origin", "https://example.test/team/shop.git")
    assert repo.broken() == broken


@pytest.mark.parametrize(("made", "broken"), [("connect()", []), ("make(Schema)", ["execute"])])
def test_an_everyday_method_is_ours_only_where_its_type_is_named(repo, made, broken):
    text = f"```python\ndatabase = {made}\ndatabase.execute(query)\n```\n"
    source = "class Schema:\n    def execute(self, query): ...\n"
    repo.commit({"README.md": text, "graph.py": source})
    repo.commit({"graph.py": "x = 1\n"})
    assert [each for each in repo.broken() if each != "Schema"] == broken


@pytest.mark.parametrize("path", ["docker-bake.hcl", "docker/run.sh", "doctor.py"])
def test_a_file_whose_name_starts_like_the_docs_folder_is_code(repo, path):
    text = {"README.md": "Run `bake pre-checkin`.\n"}
    before = {"tasks.py": 'add("pre-checkin")\n'}
    assert flagged(repo, text, before, {path: 'group "pre-checkin" {}\n', "a.py": "a = 1\n"}) == []


def test_a_line_written_after_a_task_moved_means_its_new_package(repo):
    scripts = '{"scripts": {"watch": "a"}}'
    repo.commit({"AGENTS.md": "Run `npm run watch`.\n", "package.json": scripts})
    repo.commit({"package.json": "{}"})
    repo.commit({"web/package.json": scripts})
    assert repo.broken() == ["npm run watch"]
    repo.commit({"AGENTS.md": "The web client reloads under `npm run watch`.\n"})
    assert repo.broken() == []


@pytest.mark.parametrize("headings", ["## v0.15.7\n\n### New rules", "# Loop\n\n## Pseudocode"])
def test_sections_that_are_not_about_todays_code(repo, headings):
    documents = {"a.md": f"{headings}\n\n`seed_rows()`\n", "b.md": "# Loop\n\n`seed_rows()`\n"}
    before, after = {"a.py": "def seed_rows(): ...\n"}, {"a.py": "a = 1\n"}
    assert flagged(repo, documents, before, after) == ["b.md"]


def test_acronyms_in_another_style_are_no_typo(repo):
    text = "Wrap `JSONRPCError` and `JsonRPcError`.\n"
    repo.commit({"README.md": text, "a.ts": "export class JsonRpcError {}\n"})
    assert repo.broken() == ["JsonRPcError"]


@pytest.mark.parametrize(("ignored", "broken"), [("tests/local.ini", []), ("*.log", ["local.ini"])])
def test_a_file_that_moved_and_is_now_ignored_is_the_readers_own(repo, ignored, broken):
    repo.commit({"CONTRIBUTING.md": "Settings are in `local.ini`.\n", "local.ini": "[a]\nb = 1\n"})
    repo.commit({"local.ini": None, "tests/local.ini": "[a]\nb = 1\n"})
    repo.commit({"tests/local.ini": None, ".gitignore": ignored})
    assert repo.broken() == broken
