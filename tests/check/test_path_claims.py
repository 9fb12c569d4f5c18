import pytest

SEED = "def seed():\n    return insert_rows(['a', 'b'])\n"


def test_a_rename_gives_the_place_the_commit_and_the_new_name(repo):
    repo.commit({"AGENTS.md": "# Rules\n\nRun `scripts/seed.py` first.\n", "scripts/seed.py": SEED})
    assert repo.findings() == []
    commit = repo.rename("scripts/seed.py", "tools/seed.py", "Gather tools")
    repo.commit({"other.py": "x = 1\n"})
    assert repo.findings() == [
        {
            "file": "AGENTS.md",
            "line": 3,
            "column": 6,
            "kind": "path",
            "text": "scripts/seed.py",
            "verdict": "broken",
            "evidence": f'renamed to tools/seed.py in {commit[:7]} (2026-01-02, "Gather tools")',
            "suggestion": "tools/seed.py",
            "commit": commit,
            "fixable": True,
        }
    ]


def test_a_file_is_followed_through_two_renames(repo):
    repo.commit({"AGENTS.md": "Run `a/seed.py`.\n", "a/seed.py": SEED})
    repo.rename("a/seed.py", "b/seed.py")
    repo.rename("b/seed.py", "c/fill.py")
    assert [finding["suggestion"] for finding in repo.findings()] == ["c/fill.py"]


def test_a_moved_folder_is_followed(repo):
    repo.commit({"AGENTS.md": "Jobs live in `app/jobs/`.\n", "app/jobs/seed.py": SEED})
    repo.rename("app/jobs", "app/workers")
    assert [finding["suggestion"] for finding in repo.findings()] == ["app/workers/"]


def test_an_uncommitted_deletion_counts(repo):
    repo.commit({"AGENTS.md": "Run `scripts/seed.py`.\n", "scripts/seed.py": SEED})
    repo.write({"scripts/seed.py": None})
    (finding,) = repo.findings()
    assert finding["commit"] is None
    assert "not committed" in finding["evidence"]


def test_the_commit_inside_a_merge_is_named(repo):
    repo.commit({"AGENTS.md": "Run `scripts/seed.py`.\n", "scripts/seed.py": SEED})
    repo.git("switch", "-c", "topic")
    removal = repo.commit({"scripts/seed.py": None})
    repo.commit({"later.py": "x = 1\n"})
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "-m", "Merge", "topic")
    assert [finding["commit"] for finding in repo.findings()] == [removal]


@pytest.mark.parametrize(
    "text",
    [
        "See scripts/seed.py for more.",
        "See `scripts/seed.py:12`.",
        "See `./scripts/seed.py`.",
        "See `seed.py`.",
        "See `scripts\\seed.py`.",
        "@scripts/seed.py",
        "| Job | File |\n|---|---|\n| Seed | `scripts/seed.py` |",
        "```sh\npython scripts/seed.py --all\n```",
        "```\n.\n└── scripts/\n    ├── seed.py\n    └── keep.py\n```",
    ],
)
def test_a_path_is_seen_however_it_is_written(repo, text):
    repo.commit({"AGENTS.md": text + "\n", "scripts/seed.py": SEED, "scripts/keep.py": "x = 1\n"})
    assert repo.findings() == []
    repo.commit({"scripts/seed.py": None})
    (text,) = repo.broken()
    assert text.endswith("seed.py")


@pytest.mark.parametrize(
    "text",
    [
        "`scripts/seed.py` was removed in favour of fixtures.",
        "We no longer ship `scripts/seed.py`.",
        "Use fixtures instead of `scripts/seed.py`.",
        "Do not recreate `scripts/seed.py`.",
        "~~`scripts/seed.py`~~",
        "If `scripts/seed.py` exists, run it.",
        "## Removed\n\n- `scripts/seed.py`",
        "`scripts/seed.py` は削除されました。",
    ],
)
def test_a_sentence_that_expects_absence_is_not_reported(repo, text):
    repo.commit({"AGENTS.md": f"# Rules\n\n{text}\n", "scripts/seed.py": SEED})
    repo.commit({"scripts/seed.py": None})
    assert repo.broken() == []


def test_a_name_that_was_gone_before_the_line_was_written_is_not_reported(repo):
    repo.commit({"scripts/seed.py": SEED})
    repo.commit({"scripts/seed.py": None})
    repo.commit({"AGENTS.md": "Seeding began as `scripts/seed.py`.\n"})
    assert repo.broken() == []


def test_rewording_the_line_after_the_removal_does_not_hide_it(repo):
    repo.commit({"AGENTS.md": "Run `scripts/seed.py`.\n", "scripts/seed.py": SEED})
    repo.commit({"scripts/seed.py": None})
    repo.commit({"AGENTS.md": "Always run `scripts/seed.py` first.\n"})
    assert repo.broken() == ["scripts/seed.py"]


def test_moving_the_document_does_not_hide_it(repo):
    repo.commit({"docs/a.md": "Run `scripts/seed.py` first.\n", "scripts/seed.py": SEED})
    repo.commit({"scripts/seed.py": None})
    repo.rename("docs/a.md", "docs/setup.md")
    assert repo.broken() == ["scripts/seed.py"]


def test_a_path_that_never_existed_is_unresolved_and_fails_nothing(repo):
    repo.commit({"AGENTS.md": "Read `lib/billing/rules.py`.\n", "main.py": SEED})
    assert repo.findings() == []
    assert repo.verdicts() == {"lib/billing/rules.py": "unresolved"}


def test_a_file_that_became_ignored_is_not_broken(repo):
    repo.commit({"AGENTS.md": "Settings are in `conf/local.yml`.\n", "conf/local.yml": "a: 1\n"})
    repo.commit({"conf/local.yml": None, ".gitignore": "conf/local.yml\n"})
    assert repo.verdicts() == {}


@pytest.mark.parametrize("written", ["src/Billing.py", "src/biling.py"])
def test_a_one_letter_typo_needs_no_history(repo, written):
    repo.commit({"AGENTS.md": f"Read `{written}`.\n", "src/billing.py": SEED})
    (finding,) = repo.findings()
    assert (finding["suggestion"], finding["fixable"]) == ("src/billing.py", False)


def test_a_nested_project_is_read_from_its_own_root(repo):
    skill = {"shop/.agents/skills/seed/SKILL.md": "Load `db/seed.sql`.\n"}
    repo.commit(skill | {"shop/db/seed.sql": "select 1;\n", "db/seed.sql": "select 2;\n"})
    repo.commit({"db/seed.sql": None})
    assert repo.findings() == []
    commit = repo.commit({"shop/db/seed.sql": None})
    assert [finding["commit"] for finding in repo.findings()] == [commit]


def test_another_packages_file_of_the_same_name_does_not_count(repo):
    repo.commit(
        {
            "packages/api/docs/guide.md": "Start at `src/router.ts`.\n",
            "packages/api/src/router.ts": "export const api = 1\n",
            "packages/web/src/router.ts": "export const web = 1\n",
        }
    )
    repo.rename("packages/api/src/router.ts", "packages/api/src/routes.ts")
    assert [(f["text"], f["suggestion"]) for f in repo.findings()] == [
        ("src/router.ts", "src/routes.ts")
    ]


def test_a_diagram_of_a_folder_holds_wherever_the_folder_goes(repo):
    below = "└── models/\n    ├── cart.py\n    └── order.py\n```\n"
    whole = "```\n.\n└── shop/\n    └── models/\n        └── cart.py\n```\n"
    sources = {"shop/models/cart.py": "cart = 1\n", "shop/models/order.py": "order = 2\n"}
    repo.commit({"a.md": f"```\nshop/\n{below}", "b.md": whole} | sources)
    repo.rename("shop", "src/shop")
    assert {finding["file"] for finding in repo.findings()} == {"b.md"}
    repo.commit({"src/shop/models/order.py": None})
    assert repo.broken("a.md") == ["order.py"]


def test_a_tools_file_is_gone_when_its_last_copy_is(repo):
    documents = dict.fromkeys(["CONTRIBUTING.md", "docs/setup.md"], "See `.node-version`.\n")
    repo.commit(documents | {"api/.node-version": "20\n", "web/.node-version": "22\n"})
    repo.commit({"web/.node-version": None})
    assert repo.findings() == []
    repo.commit({"api/.node-version": None})
    assert [finding["file"] for finding in repo.findings()] == ["CONTRIBUTING.md"]


def test_very_deep_folders(repo):
    deep = "d/" * 400
    (repo.path / deep).mkdir(parents=True)
    repo.commit({f"{deep}a.md": "See `lib/seed.py`.\n", "lib/seed.py": "x = 1\n"})
    repo.commit({"lib/seed.py": None})
    assert repo.broken() == ["lib/seed.py"]


def test_a_script_that_a_table_lists_in_plain_text(repo):
    table = "| Script | Job |\n|---|---|\n| fresh-start.sh | Set up |\n| Node.js | Run |\n"
    repo.commit({"scripts/README.md": table, "scripts/fresh-start.sh": "true\n", "Node.js": "1\n"})
    repo.commit({"scripts/fresh-start.sh": None, "Node.js": None})
    assert repo.broken() == ["fresh-start.sh"]


def test_a_module_that_was_split_into_a_package_is_suggested(repo):
    repo.commit({"a.md": "Start in `shop/cli.py`.\n", "shop/cli.py": "def main():\n    pass\n"})
    repo.commit({"shop/cli.py": None, "shop/cli/pay.py": "A = 1\n", "shop/cli/ship.py": "B = 2\n"})
    (finding,) = repo.findings()
    assert (finding["suggestion"], finding["fixable"]) == ("shop/cli/", False)
    assert finding["evidence"].startswith("split into shop/cli/ in ")
