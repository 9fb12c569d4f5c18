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


@pytest.mark.parametrize(("now", "broken"), [("X-Trace-Id", []), ("X-Span-Id", ["a.md"])])
def test_a_headers_name_has_no_letter_case(repo, now, broken):
    before, after = ({"a.go": f'package a\nvar h = "{name}"\n'} for name in ("x-trace-id", now))
    assert flagged(repo, {"a.md": "Adds `x-trace-id`.\n"}, before, after) == broken


@pytest.mark.parametrize(("tests", "broken"), [(10, []), (1, ["a.md"])])
def test_a_value_that_many_tests_still_give_is_passed_on(repo, tests, broken):
    documents = {"a.md": "```yaml\npathType: VendorSpecific\n```\n"}
    after = {f"testdata/{n}.yaml": f"type{n}: VendorSpecific\n" for n in range(tests)}
    before = {"a.go": 'package a\nfunc f() { add("VendorSpecific") }\n'}
    assert flagged(repo, documents, before, after | {"a.go": "package a\n"}) == broken


def test_a_field_that_the_sample_declares_is_its_own(repo):
    use = "func f() { print(g.fromLast) }\n```\n"
    documents = {"a.md": f"```go\ntype T struct {{\n\tfromLast bool\n}}\n{use}"}
    documents["b.md"] = f"```go\n{use}"
    before = {"a.go": "package a\ntype Spec struct {\n\tfromLast bool\n}\n"}
    assert flagged(repo, documents, before, {"a.go": "package a\n"}) == ["b.md"]


def test_a_subclass_may_have_an_everyday_field_of_its_own(repo):
    sample = "```python\nfrom orm import Model\nclass Team(Model):\n    {} = 1\n```\n"
    documents = {"a.md": sample.format("id"), "b.md": sample.format("can_stream")}
    before = {"orm.py": "class Model:\n    id = 0\n    can_stream = 0\n"}
    assert flagged(repo, documents, before, {"orm.py": "class Model:\n    key = 0\n"}) == ["b.md"]


def test_a_link_from_the_root_to_a_section_is_a_sites_url(repo):
    repo.commit({"docs/a.md": "[a](/messaging/#size) [b](/tools) [c](/docs/gone.md)\n"})
    assert repo.broken() == ["/docs/gone.md"]


@pytest.mark.parametrize(("others", "suggestion"), [("is_new", "is_new"), ("key", None)])
def test_an_unlike_name_is_a_rename_only_if_it_took_most_uses(repo, others, suggestion):
    source = (
        "class A:\n    {1} = 0\n    def f(s):\n        if s.{0}:\n            a()\n        b()\n"
    )
    source += "        c(s.{1})\n        d(s.{1})\n"
    before = source.format("row_count", "row_count")
    after = source.format("is_new", others).replace("key", "key[0]").replace("key[0] = 0", "k = 1")
    repo.commit({"a.md": "See `row_count`.\n", "a.py": before})
    repo.commit({"a.py": after})
    assert [finding["suggestion"] for finding in repo.findings()] == [suggestion]


def test_a_lost_string_ages_sooner_than_a_lost_declaration(repo):
    source = 'def make_soup():\n    add("cold_start")\n'
    repo.commit({"README.md": "See `make_soup` and `cold_start`.\n", "a.py": source})
    repo.commit({"a.py": "x = 1\n"})
    assert repo.verdicts() == {"make_soup": "broken", "cold_start": "broken"}
    repo._days += 800
    repo.commit({"README.md": repo.read("README.md") + "\nMore.\n"})
    assert repo.verdicts() == {"make_soup": "broken", "cold_start": "changed"}


def test_a_path_that_a_manual_gives_to_a_command_ages(repo):
    command = "```sh\npython tools/seed.py\n```\n"
    assert len(flagged(repo, {"a.md": command, "b.md": CLAIM}, {"tools/seed.py": SEED})) == 2
    repo._days += 7 * 365
    repo.commit({name: repo.read(name) + "\nMore.\n" for name in ("a.md", "b.md")})
    assert [finding["file"] for finding in repo.findings()] == ["b.md"]


def test_a_file_that_comes_and_goes(repo):
    repo.commit({"AGENTS.md": "Describe it in `RELEASE.md`.\n", "RELEASE.md": "A fix.\n"})
    repo.commit({"RELEASE.md": None})
    assert repo.broken() == ["RELEASE.md"]
    for text in ("Another.\n", None, "A third.\n", None):
        repo.commit({"RELEASE.md": text})
    assert repo.broken() == []


def test_a_string_in_a_rust_files_own_tests_declares_nothing(repo):
    documents = {"a.md": "Deny `bad-feature`.\n", "b.md": "Deny `old-feature`.\n"}
    source = 'fn f() { g("old-feature"); }\n#[cfg(test)]\nmod t {\n    g!("bad-feature");\n}\n'
    assert flagged(repo, documents, {"src/a.rs": source}, {"src/a.rs": "fn f() {}\n"}) == ["b.md"]


def test_a_manuals_key_outlives_a_private_go_field_that_was_exported(repo):
    documents = dict.fromkeys(("AGENTS.md", "docs/a.md"), "Set `maxSkew`.\n")
    before, after = (
        {"a.go": f"package a\ntype T struct {{\n\t{name} int\n}}\n"}
        for name in ("maxSkew", "MaxSkew")
    )
    assert flagged(repo, documents, before, after) == ["AGENTS.md"]


@pytest.mark.parametrize(("name", "broken"), [("dump-file", []), ("out-file", ["a.md"])])
def test_a_flag_whose_name_moved_into_a_constant(repo, name, broken):
    start = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--keep')\n"
    before = {"cli.py": start + "p.add_argument('--dump-file')\n"}
    after = {"cli.py": start + f"OPT_DUMP = '{name}'\np.add_argument('--' + OPT_DUMP)\n"}
    assert flagged(repo, {"a.md": "Pass `--dump-file`.\n"}, before, after) == broken


def test_an_option_of_a_librarys_class_is_the_librarys(repo):
    sample = (
        "```js\nconst Queue = require('{}');\nnew Queue(f(1), {{\n  retryRules: 1,\n}});\n```\n"
    )
    documents = {"a.md": sample.format("other"), "b.md": sample.format("shop")}
    package = {"package.json": '{"name": "shop"}', "index.js": "module.exports = 1;\n"}
    before = {"a.js": "function f(opts) {\n  return opts.retryRules;\n}\n"}
    assert flagged(repo, documents | package, before) == ["b.md"]


def test_a_supposed_duration_is_no_setting(repo):
    text = "the recovery delay lasts 2 seconds.\n"
    documents = {"a.md": f"For example, {text}", "b.md": f"Here {text}"}
    before, after = ({"a.py": f"RECOVERY_DELAY_SECONDS = {n}\n"} for n in (2, 5))
    assert flagged(repo, documents, before, after) == ["b.md"]


def test_a_name_in_plain_prose_is_broken_only_while_its_change_is_fresh(repo):
    documents = {"a.md": "Call make_soup first.\n", "b.md": "Call `make_soup` first.\n"}
    assert flagged(repo, documents, {"a.py": "def make_soup(): ...\n"}, {"a.py": "a = 1\n"}) == [
        "a.md",
        "b.md",
    ]
    repo._days += 15
    repo.commit()
    verdicts = {each["file"]: each["verdict"] for each in repo.findings("--strict")}
    assert verdicts == {"a.md": "changed", "b.md": "broken"}


@pytest.mark.parametrize(("held", "broken"), [("big-model", []), ("new-model", ["a.md"])])
def test_a_large_registry_may_hold_a_value(repo, held, broken):
    after = {"a.py": "a = 1\n", "lib/models.json": f'["{held}"' + ', "x"' * 120_000 + "]"}
    before = {"a.py": 'add("big-model")\n'}
    assert flagged(repo, {"a.md": "Pick `big-model`.\n"}, before, after) == broken


def test_a_neighbour_in_a_list_is_no_certain_fix_for_a_string(repo):
    source = 'MODELS = [\n    "{}",\n    "b",\n    "c",\n]\n'
    repo.commit({"a.md": "| Model |\n|---|\n| old-one |\n", "a.py": source.format("old-one")})
    repo.commit({"a.py": source.format("other-thing")})
    assert [finding["fixable"] for finding in repo.findings()] == [False]


def test_an_assignment_in_a_plain_block_is_no_setting(repo):
    documents = {
        "a.md": "```\njob_label = task.make(1)\n```\n",
        "b.md": "```\njob_label = 1\n```\n",
    }
    before = {"a.py": "class Job:\n    job_label = ''\n"}
    assert flagged(repo, documents, before, {"a.py": "class Job: ...\n"}) == ["b.md"]


@pytest.mark.parametrize(("moved", "broken"), [("withRetry", []), ("other", ["a.md"])])
def test_a_traits_method_returns_the_class_that_has_the_trait(repo, moved, broken):
    method = "    public function {}(): self {{ return $this; }}\n"
    trait = "<?php\ntrait {} {{\n{}}}\n"
    using, retry = method.format("using"), method.format("withRetry")
    files = {
        "a.md": "```php\n(new Request())->using()->withRetry();\n```\n",
        "Request.php": "<?php\nclass Request {\n    use Models;\n    use Client;\n}\n",
    }
    before = {"Models.php": trait.format("Models", using + retry)}
    after = {
        "Models.php": trait.format("Models", using),
        "Client.php": trait.format("Client", method.format(moved)),
    }
    assert flagged(repo, files, before, after) == broken


def test_a_bundles_names_are_not_the_projects(repo):
    documents = {"a.md": "See `loadSpec`.\n", "b.md": "See `loadPage`.\n"}
    before = {"ui-bundle.js": "function loadSpec() {}\n", "ui.js": "function loadPage() {}\n"}
    assert flagged(repo, documents, before, {"a.js": "a = 1;\n"}) == ["b.md"]


def test_a_link_may_lead_to_what_a_template_makes(repo):
    repo.commit({"base/README.md": "[a](app.yaml) [b](db.yaml)\n", "base/app.yaml.j2": "a: 1\n"})
    assert repo.broken() == ["db.yaml"]


def test_a_bare_call_in_a_cpp_sample_is_no_classs_method(repo):
    sample = "```cpp\n{}process_request(query);\n```\n"
    documents = {"a.md": sample.format(""), "b.md": sample.format("server.")}
    before = {"server.hpp": "struct Server {\n  void process_request(int query) {}\n};\n"}
    assert flagged(repo, documents, before, {"server.hpp": "struct Server {};\n"}) == ["b.md"]


@pytest.mark.parametrize(
    ("path", "title"),
    [("Migration-Guide-1-0-0.md", "Steps"), ("a.md", "Migrating from 0.6 to 1.0")],
)
def test_a_guide_to_one_upgrade_is_a_record(repo, path, title):
    documents = {path: f"# {title}\n\n{CLAIM}", "b.md": f"# Migrating data\n\n{CLAIM}"}
    assert flagged(repo, documents, {"tools/seed.py": SEED}) == ["b.md"]


def test_a_headings_id_may_have_spaces_around_its_sign(repo):
    repo.commit({"a.md": "## Reading {id = read-object}\n\n[a](#read-object) [b](#gone)\n"})
    assert repo.broken() == ["#gone"]


@pytest.mark.parametrize(("name", "broken"), [("TextColumn", []), ("Other", ["a.md"])])
def test_a_type_that_the_grammar_cannot_reach_is_not_gone(repo, name, broken):
    documents = {"a.md": "```kotlin\nimport shop.core.TextColumn\n```\n"}
    before = {"shop/core/Columns.kt": "package shop.core\n\nclass Kept\nclass TextColumn(a: Int)\n"}
    after = f'package shop.core\n\nclass Kept\nval a = """\nopen class {name}(val a: Int)\n"""\n'
    assert flagged(repo, documents, before, {"shop/core/Columns.kt": after}) == broken


@pytest.mark.parametrize(("library", "broken"), [("@shop/logger", []), ("left-pad", ["LogMeta"])])
def test_a_type_that_moved_to_a_scoped_package(repo, library, broken):
    manifest = '{"dependencies": {"pg": "1"%s}}'
    files = {"package.json": manifest % "", "a.ts": "export interface LogMeta {}\n"}
    repo.commit(files | {"README.md": "Pass a `LogMeta`.\n"})
    after = {"package.json": manifest % f', "{library}": "1"', "a.ts": "let a = 1;\n"}
    repo.commit(after, "Log with @shop/logger")
    assert repo.broken() == broken


@pytest.mark.parametrize(("name", "broken"), [("dump-file", []), ("out-file", ["a.md"])])
def test_a_flag_that_moved_into_a_table_of_options(repo, name, broken):
    start = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--keep')\n"
    before = {"cli.py": start + "p.add_argument('--dump-file')\n"}
    after = {"cli.py": start, "table.py": f"ALL = [Row(argument_name='{name}')]\n"}
    assert flagged(repo, {"a.md": "Pass `--dump-file`.\n"}, before, after) == broken


def test_ids_and_neighbours_on_a_site_whose_rules_are_unknown(repo):
    page = "==- Readers\n\n[a](#readers) [b](../general/a.md) [c](gone.md)\n"
    repo.commit({"docs/retype.yml": "input: .\n", "docs/a.md": page, "notes/a.md": page})
    assert [(each["file"], each["text"]) for each in repo.findings()] == [
        ("docs/a.md", "gone.md"),
        *(("notes/a.md", text) for text in ("#readers", "../general/a.md", "gone.md")),
    ]
    listed = {each["text"] for each in repo.findings("--strict") if each["file"] == "docs/a.md"}
    assert "#readers" in listed


def test_a_folder_that_became_a_package_of_its_own(repo):
    use = "Call `convert_rows()`.\n"
    documents = {"docs/a.md": f"`pip install shop-orm`\n\n{use}", "docs/b.md": use}
    before = {"shop/orm/rows.py": "def convert_rows(): ...\n"}
    assert flagged(repo, documents, before, {"shop/a.py": "a = 1\n"}) == ["docs/b.md"]


def test_a_minimum_that_is_given_for_one_release(repo):
    text = "## Requirements\n\nAt least **PHP >= 7.3**{}.\n"
    documents = {"docs/a.md": text.format(" for version **9.7.0**"), "docs/b.md": text.format("")}
    before, after = ({"composer.json": f'{{"require": {{"php": "^{n}"}}}}'} for n in (7.3, 8.2))
    assert flagged(repo, documents, before, after) == ["docs/b.md"]


def test_the_source_of_a_generated_page_links_from_where_that_page_is(repo):
    pages = dict.fromkeys(("docs/in/a.source.md", "docs/in/a.md"), "[b](b.md)\n")
    repo.commit(pages | {"docs/b.md": "# B\n"})
    assert [finding["file"] for finding in repo.findings()] == ["docs/in/a.md"]


def test_a_line_with_an_arrow_is_output(repo):
    lines = {"a.md": "a.py → tools/seed.py", "b.md": "python tools/seed.py  # rows → table"}
    documents = {name: f"```sh\n{line}\n```\n" for name, line in lines.items()}
    assert flagged(repo, documents, {"tools/seed.py": SEED}) == ["b.md"]


def test_a_secret_in_the_readers_own_workflow(repo):
    text, use = "Add the secret `DEPLOY_KEY`.\n", "env:\n  KEY: ${{ secrets.DEPLOY_KEY }}\n"
    documents = {"docs/a.md": f"{text}\n```yaml\n{use}```\n", "docs/b.md": text}
    before = {".github/workflows/a.yml": use}
    assert flagged(repo, documents, before, {"a.py": "a = 1\n"}) == ["docs/b.md"]


@pytest.mark.parametrize(("name", "broken"), [("clang_arg", []), ("other", ["a.md"])])
def test_a_method_that_moved_into_a_rust_macro(repo, name, broken):
    documents = {"a.md": "Call `Builder::clang_arg`.\n"}
    start = "pub struct Builder;\nimpl Builder {\n    pub fn build(self) {}\n"
    before = {"src/lib.rs": start + "    pub fn clang_arg(self) {}\n}\n"}
    after = {
        "src/lib.rs": start + "}\n",
        "src/options.rs": f"options! {{\n    methods: {{ pub fn {name}(self) {{}} }}\n}}\n",
    }
    assert flagged(repo, documents, before, after) == broken


def test_a_section_that_opens_by_saying_that_its_subject_is_gone(repo):
    notice = "## Seeding\n\nThis script has been removed in v2.\n\n"
    documents = {"a.md": f"{notice}Before then:\n\n## Other\n\n{CLAIM}", "b.md": notice + CLAIM}
    assert flagged(repo, documents, {"tools/seed.py": SEED}) == ["a.md"]


@pytest.mark.parametrize(("folder", "broken"), [("sandbox/try", []), ("src/sandbox", ["a.md"])])
def test_a_sandbox_at_the_top_holds_examples(repo, folder, broken):
    documents = {"a.md": "```csharp\npublic class Report : TracingFilter {}\n```\n"}
    before = {f"{folder}/Program.cs": "public class TracingFilter {}\n"}
    assert flagged(repo, documents, before, {f"{folder}/Program.cs": "class A {}\n"}) == broken


@pytest.mark.parametrize(("sign", "broken"), [("#", []), ("", ["a.md"])])
def test_a_line_that_is_commented_out_declares_nothing(repo, sign, broken):
    before = {"lib/a.rb": f"{sign}host = ENV['SHOP_HOST']\n"}
    assert flagged(repo, {"a.md": "Set `SHOP_HOST`.\n"}, before, {"lib/a.rb": "a = 1\n"}) == broken


@pytest.mark.parametrize(("value", "broken"), [("name.lower()", []), ("name", ["a.md"])])
def test_a_string_that_is_now_matched_in_any_letter_case(repo, value, broken):
    before = {"src/pay.py": 'def fee(name):\n    return 2 if name == "WireTransfer" else 0\n'}
    after = {"src/fees.py": f'def fee(name):\n    return 2 if {value} == "wiretransfer" else 0\n'}
    assert flagged(repo, {"a.md": "A `WireTransfer` has a fee.\n"}, before, after) == broken


@pytest.mark.parametrize(("value", "broken"), [("name.lower()", []), ("name", ["a.md"])])
def test_a_listed_name_that_is_now_matched_in_any_letter_case(repo, value, broken):
    documents = {"a.md": "Pay by `Card`, `Cash` or `WireTransfer`.\n"}
    before = {"src/pay.py": 'def ok(name):\n    return name in {"Card", "Cash", "WireTransfer"}\n'}
    after = {
        "src/pay.py": f'def ok(name):\n    return {value} in {{"card", "cash", "wiretransfer"}}\n'
    }
    assert flagged(repo, documents, before, after) == broken


@pytest.mark.parametrize(
    ("kept", "broken"), [("bank.jsonl", []), ("settings.json", ["a.md", "b.md"])]
)
def test_a_field_that_the_code_stopped_reading_and_another_program_still_sends(repo, kept, broken):
    documents = {"a.md": "The bank's events have `settled_at`.\n"}
    documents["b.md"] = "Fields:\n\n- `payer`: who\n- `payee`: whom\n- `settled_at`: when\n"
    documents[f"tests/fixtures/{kept}"] = '{"id": 1, "settled_at": 2}\n'
    code = 'def read(e):\n    return [e[k] for k in ("payer", "payee", "settled_at")]\n'
    before, after = {"src/bank.py": code}, {"src/bank.py": code.replace(', "settled_at"', "")}
    assert flagged(repo, documents, before, after) == broken


OLD_FIELD = {"src/a.py": "class Route:\n    tool_prefix: str = ''\n    port: int = 1\n"}
NEW_FIELD = {"src/a.py": OLD_FIELD["src/a.py"].replace("tool_prefix", "name_prefix")}
MOVED_ON = {"src/a.py": "class Route:\n    port: int = 1\n\n\ndef name_prefix(route):\n    pass\n"}


@pytest.mark.parametrize("after", [NEW_FIELD, MOVED_ON])
@pytest.mark.parametrize(
    "line",
    [
        "Rename `tool_prefix` to `name_prefix`.",
        "Replace `tool_prefix` with a general `name_prefix` field.",
        "One field changes (`tool_prefix` → `name_prefix`).",
    ],
)
def test_a_document_that_plans_a_rename_keeps_the_old_name(repo, line, after):
    documents = {
        "a.md": f"{line}\n\nEach route has a `tool_prefix` today.\n",
        "b.md": "Set `tool_prefix` to `shop_prefix`.\n",
    }
    assert flagged(repo, documents, OLD_FIELD, after) == ["b.md"]
    repo.run("check", "--fix")
    assert repo.read("a.md") == documents["a.md"]


def test_a_note_that_was_added_after_a_rename_excuses_no_other_line(repo):
    repo.commit({"a.md": "Each route has a `tool_prefix`.\n", **OLD_FIELD})
    note = "\nChange `tool_prefix` to `name_prefix` in your routes.\n"
    repo.commit({"a.md": repo.read("a.md") + note, **NEW_FIELD})
    assert [finding["line"] for finding in repo.findings()] == [1]
    repo.run("check", "--fix")
    assert repo.read("a.md") == "Each route has a `name_prefix`.\n" + note


def test_a_line_that_tells_where_a_file_moves(repo):
    documents = {"a.md": "Take `tools/seed.py` to `bin/seed.py`.\n", "b.md": CLAIM}
    assert flagged(repo, documents, {"tools/seed.py": SEED}, {"bin/seed.py": SEED}) == ["b.md"]


@pytest.mark.parametrize(("path", "broken"), [("up.sh", []), ("values.yaml", ["a.md"])])
def test_settings_that_a_script_writes_are_no_schema(repo, path, broken):
    keys = "kind: a\nlabels: b\nreplicas: c\nselector: d\n"
    form = "cat <<END\n{}END\n" if path == "up.sh" else "{}"
    before, after = ({path: form.format(text)} for text in (keys, keys.replace("labels: b\n", "")))
    assert flagged(repo, {"a.md": f"```yaml\n{keys}```\n"}, before, after) == broken


@pytest.mark.parametrize(("needed", "broken"), [("Shop.Tax", []), ("Other.Tax", ["RoundTax"])])
@pytest.mark.parametrize("folder", ["Shop.Tax", "Shop.Rounding"])
def test_packages_that_left_and_are_now_installed(repo, folder, needed, broken):
    code = "public class Rates { public void RoundTax() {} }\n"
    projects = {f"src/{name}/{name}.csproj": "<Project/>" for name in ("Shop.Tax", folder)}
    leaving = projects | {f"src/{folder}/Rates.cs": code}
    text = f"Call `RoundTax`, in {folder}.\n"
    repo.commit(leaving | {"src/Shop/Shop.csproj": "<Project/>", "a.cs": "", "README.md": text})
    manifest = f'<Project><PackageReference Include="{needed}" Version="1" /></Project>'
    repo.commit(dict.fromkeys(leaving) | {"src/Shop/Shop.csproj": manifest}, "Tidy")
    assert repo.broken() == broken


@pytest.mark.parametrize(("library", "broken"), [("Shop.Tax", []), ("Shop.Log", ["RoundTax"])])
def test_a_commit_names_a_library_with_dots(repo, library, broken):
    manifest = '<Project><PackageReference Include="Db" Version="1" />%s</Project>'
    code = "public class Rates { public void RoundTax() {} }\n"
    repo.commit({"Shop.csproj": manifest % "", "a.cs": code, "README.md": "Call `RoundTax`.\n"})
    added = f'<PackageReference Include="{library}" Version="1" />'
    repo.commit({"Shop.csproj": manifest % added, "a.cs": "class A {}\n"}, "Use Shop.Tax")
    assert repo.broken() == broken


@pytest.mark.parametrize(
    ("entry", "is_broken"),
    [
        ("- `--zone`: the cloud's zone", False),
        ("-   `--zone`:   where to run", True),
        ("- `--zone` was removed", True),
    ],
)
def test_a_flag_whose_entry_was_reworded_as_its_declaration_went(repo, entry, is_broken):
    start = "import argparse\np = argparse.ArgumentParser()\np.add_argument('--keep')\n"
    documents = {"a.md": "Pass `--zone`.\n", "flags.md": "- `--zone`: where to run\n"}
    before = {"cli.py": start + "p.add_argument('--zone')\n"}
    after = {"cli.py": start + "cloud.add_flags(p)\n", "flags.md": entry + "\n"}
    assert ("a.md" in flagged(repo, documents, before, after)) == is_broken


def test_a_part_of_an_address_is_no_misspelling(repo):
    documents = {
        "a.md": "Open `/shops/{tenantId}`.\n\nSet `tenantId`.\n",
        "b.md": "Set `tenantId`.\n",
    }
    repo.commit(documents | {"a.go": "package a\n\nvar tenantID = 1\n"})
    assert [finding["file"] for finding in repo.findings()] == ["b.md"]


def test_another_packages_letter_case_is_no_misspelling(repo):
    documents = dict.fromkeys(["mail/README.md", "stock/README.md"], "Set `tenantId`.\n")
    code = {"mail/a.go": "package mail\n", "stock/a.go": "package stock\n\nvar tenantID = 1\n"}
    repo.commit(documents | code)
    assert [finding["file"] for finding in repo.findings()] == ["stock/README.md"]


@pytest.mark.parametrize(
    "makefile",
    [
        "JOBS = \\\n\tlint \\\n\tship\n$(JOBS):\n\t./run $@\n",
        "LATE := ship\nJOBS = lint\nJOBS += ${LATE}  # not pack\n${JOBS}: tools\n\t./run $@\n",
    ],
)
def test_targets_that_a_variable_lists(repo, makefile):
    text = "Run `make ship` and `make pack`.\n"
    repo.commit({"AGENTS.md": text, "Makefile": "ship:\n\ta\npack:\n\tb\n"})
    repo.commit({"Makefile": makefile})
    assert repo.broken() == ["make pack"]


@pytest.mark.parametrize(("needed", "broken"), [("Shop.Tax", []), ("Other.Tax", ["RoundTax"])])
def test_a_file_that_joined_a_package_before_that_left(repo, needed, broken):
    code = "public class Rates { public void RoundTax() {} }\n"
    files = {"Shop.csproj": "<Project/>", "a.cs": "class A {}\n", "README.md": "Call `RoundTax`.\n"}
    repo.commit(files | {"Rates.cs": code})
    package = {"Shop.Tax/Shop.Tax.csproj": "<Project/>", "Shop.Tax/tests/Rates.cs": code}
    repo.commit(package | {"Rates.cs": None})
    manifest = f'<Project><PackageReference Include="{needed}" Version="1" /></Project>'
    repo.commit(dict.fromkeys(package) | {"Shop.csproj": manifest}, "Tidy")
    assert repo.broken() == broken


@pytest.mark.parametrize(("heading", "broken"), [("Tracer", []), ("Logging", ["RUST_LOG"])])
def test_a_standard_variable_in_the_section_on_a_library(repo, heading, broken):
    code = 'fn main() {\n    let level = std::env::var("%s");\n}\n'
    manifest = '[package]\nname = "shop"\n[dependencies]\ntracer = "1"\n'
    text = f"# Shop\n\n## {heading}\n\nSet `RUST_LOG`.\n"
    repo.commit({"Cargo.toml": manifest, "src/main.rs": code % "RUST_LOG", "README.md": text})
    repo.commit({"src/main.rs": code % "SHOP_LOG"})
    assert repo.broken() == broken


@pytest.mark.parametrize(("body", "broken"), [("tracer::level()", []), ("1", ["TRACER_LEVEL"])])
def test_a_variable_that_its_library_now_reads(repo, body, broken):
    code = "fn main() {\n    let level = %s;\n}\n"
    manifest = '[package]\nname = "shop"\n[dependencies]\ntracer = "1"\n'
    files = {"Cargo.toml": manifest, "src/main.rs": code % 'std::env::var("TRACER_LEVEL")'}
    repo.commit(files | {"README.md": "Set `TRACER_LEVEL`.\n"})
    repo.commit({"src/main.rs": code % body})
    assert repo.broken() == broken


@pytest.mark.parametrize(("name", "broken"), [("dump-as", []), ("save-as", ["a.md"])])
def test_an_options_settings_come_in_any_order(repo, name, broken):
    code = (
        "yargs.options({\n  keep: {type: 'boolean'},\n  '%s': {\n    %stype: 'string',\n  },\n});\n"
    )
    before = {"cli.js": code % ("dump-as", "")}
    after = {"cli.js": code % (name, "choices: ['csv', 'xml'],\n    ")}
    assert flagged(repo, {"a.md": "Pass `--dump-as`.\n"}, before, after) == broken
