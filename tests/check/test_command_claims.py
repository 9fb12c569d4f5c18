import pytest

MANIFESTS = [
    ("make NAME", "Makefile", "NAME:\n\t./fill --all\n"),
    ("just NAME", "justfile", "NAME env='dev':\n    ./fill --all\n"),
    ("npm run NAME", "package.json", '{"scripts": {"NAME": "fill --all"}}'),
    ("pnpm NAME", "package.json", '{"scripts": {"NAME": "fill --all"}}'),
    ("rake db:NAME", "Rakefile", "namespace :db do\n  task :NAME do\n    fill\n  end\nend\n"),
    ("task NAME", "Taskfile.yml", "tasks:\n  NAME:\n    cmds: [fill]\n"),
    ("composer run NAME", "composer.json", '{"scripts": {"NAME": "fill"}}'),
    ("deno task NAME", "deno.jsonc", '{"tasks": {\n// Once.\n"NAME": "fill http://db",}}'),
    ("mix NAME", "mix.exs", 'defp aliases do\n  [\n    a: "b",\n    "NAME": ["fill"]\n  ]\nend\n'),
    ("gradle :db:NAME", "db/build.gradle.kts", 'tasks.register<Exec>("NAME") {\n  fill()\n}\n'),
    ("mise run NAME", "mise.toml", '[tasks.NAME]\nrun = "fill"\n'),
    ("poe NAME", "pyproject.toml", '[tool.poe.tasks]\nNAME = "fill"\n'),
    ("pdm run NAME", "pyproject.toml", '[tool.pdm.scripts]\nNAME = "fill"\n'),
    ("hatch run db:NAME", "hatch.toml", '[envs.db.scripts]\nNAME = "fill"\n'),
    ("tox -e NAME", "tox.ini", "[testenv:{NAME,b}]\ncommands = fill\n"),
    ("tox run -e NAME", "tox.toml", '[env.NAME]\ncommands = [["fill"]]\n'),
    ("nox -s NAME", "noxfile.py", '@nox.session(python="3")\ndef NAME(session):\n    fill()\n'),
    ("cargo NAME", ".cargo/config.toml", '[alias]\nNAME = "run fill"\n'),
    ("cargo run --bin NAME", "Cargo.toml", '[[bin]]\nname = "NAME"\npath = "fill.rs"\n'),
]


@pytest.mark.parametrize(("command", "path", "manifest"), MANIFESTS)
@pytest.mark.parametrize("form", ["Run `{}`.\n", "```sh\n$ {}  # once\n```\n"])
def test_a_task_that_left_its_manifest(repo, command, path, manifest, form):
    written = command.replace("NAME", "seed")
    repo.commit({"AGENTS.md": form.format(written), path: manifest.replace("NAME", "seed")})
    assert repo.verdicts() == {}
    commit = repo.commit({path: manifest.replace("NAME", "populate")})
    (finding,) = repo.findings()
    assert (finding["kind"], finding["text"], finding["commit"]) == ("command", written, commit)
    if path != "Taskfile.yml":
        assert finding["suggestion"] == command.replace("NAME", "populate")


def test_a_target_missing_from_the_makefile_needs_no_history(folder):
    folder.write({"AGENTS.md": "Run `make test`, then `make ship`.\n", "Makefile": "test:\n\tt\n"})
    assert folder.broken() == ["make ship"]


def test_a_makefile_with_includes_may_have_more_targets(folder):
    folder.write({"AGENTS.md": "Run `make ship`.\n", "Makefile": "include $(SHARED)\n"})
    assert folder.broken() == []


def test_commands_for_the_readers_project_are_not_reported(folder):
    text = "In your project, run `npm run build`.\n\nThen `npm install` and `pnpm add zod`.\n"
    assert folder.write({"README.md": text, "package.json": "{}"}).broken() == []


@pytest.mark.parametrize("command", ["cd web && npm run pack-it", "npm --prefix web run pack-it"])
def test_a_command_runs_in_the_folder_that_it_enters(repo, command):
    scripts = '{"scripts": {"pack-it": "vite build"}}'
    repo.commit({"AGENTS.md": f"`{command}`\n", "package.json": "{}", "web/package.json": scripts})
    assert repo.verdicts() == {}
    repo.commit({"web/package.json": "{}"})
    assert [finding["kind"] for finding in repo.findings()] == ["command"]


def test_a_package_does_not_borrow_its_neighbours_script(repo):
    scripts = '{"scripts": {"codegen": "gen"}}'
    packages = {"api/package.json": scripts, "web/package.json": scripts}
    repo.commit(packages | {"api/AGENTS.md": "Run `npm run codegen`.\n"})
    repo.commit({"api/package.json": "{}"})
    assert repo.broken() == ["npm run codegen"]


def test_commands_are_read_and_never_run(folder):
    folder.write({"AGENTS.md": "`make $(touch ran)`\n", "Makefile": "x := $(shell touch ran)\n"})
    folder.findings("--strict")
    assert not (folder.path / "ran").exists()


@pytest.mark.parametrize(
    ("command", "manifest", "path"),
    [
        ("cargo run --example tour", "Cargo.toml", "examples/tour/main.rs"),
        ("cargo bench --bench tour", "Cargo.toml", "benches/tour.rs"),
        ("mix shop.tour", "mix.exs", "lib/mix/tasks/shop.tour.ex"),
        ("mise run shop:tour", "mise.toml", "mise-tasks/shop/tour"),
    ],
)
def test_a_task_that_is_a_file(repo, command, manifest, path):
    repo.commit({"AGENTS.md": f"Run `{command}`.\n", manifest: "\n", path: "main\n"})
    assert repo.verdicts() == {}
    commit = repo.commit({path: None})
    assert [(f["text"], f["commit"]) for f in repo.findings()] == [(command, commit)]


def test_a_package_that_left_the_workspace(repo):
    manifest = {"tour/Cargo.toml": '[package]\nname = "tour"\n', "Cargo.toml": "[workspace]\n"}
    repo.commit({"AGENTS.md": "`cargo test -p tour`, `cargo tree -p serde`\n"} | manifest)
    repo.commit({"tour/Cargo.toml": None})
    assert repo.broken() == ["cargo test -p tour"]


@pytest.mark.parametrize(
    ("command", "path", "manifest", "after"),
    [
        ("mix test", "mix.exs", 'aliases: [test: "test --raise"]', {}),
        ("gradle clean", "build.gradle", "task clean(type: Delete)", {}),
        ("gradle tour", "build.gradle", "task tour {}", {"buildSrc/Plugin.kt": 'add("tour")'}),
    ],
)
def test_a_task_that_the_runner_or_a_plugin_took_over(repo, command, path, manifest, after):
    repo.commit({"AGENTS.md": f"Run `{command}`.\n", path: manifest})
    repo.commit({path: "\n"} | after)
    assert repo.broken() == []


def test_an_unknown_task_in_a_namespace_of_the_projects_own(folder):
    manifest = 'aliases: ["test.ci": "credo"]\n[{:mix_test_watch, "~> 1.0"}]'
    text = "Run `mix test.all`, `mix test.watch` and `mix dialyzer`.\n"
    assert folder.write({"AGENTS.md": text, "mix.exs": manifest}).broken() == ["mix test.all"]


def test_a_template_for_the_readers_project_defines_no_task_here(repo):
    template = {"templates/app/mix.exs": 'aliases: [tour: "run"]', "mix.exs": "\n"}
    repo.commit({"docs/start.md": "Run `mix tour`.\n"} | template)
    repo.commit({"templates/app/mix.exs": None})
    assert repo.broken() == []


def test_a_path_given_to_a_runner_is_still_a_path(repo):
    repo.commit({"AGENTS.md": "`mix test test/cart_test.exs`\n", "test/cart_test.exs": "x\n"})
    repo.commit({"test/cart_test.exs": None})
    assert repo.broken() == ["test/cart_test.exs"]


@pytest.mark.parametrize(
    ("fence", "prompt"), [("pwsh", "PS C:\\shop> "), ("cmd", "C:\\shop>"), ("sh-session", "$ ")]
)
def test_the_fences_and_prompts_of_other_shells(folder, fence, prompt):
    text = f"```{fence}\n{prompt}make ship\n```\n"
    assert folder.write({"AGENTS.md": text, "Makefile": "test:\n\tt\n"}).broken() == ["make ship"]


def test_an_applications_starter_for_a_runner_does_not_make_it_the_product(repo):
    files = {"bin/rake": "#!/usr/bin/env ruby\n", "Rakefile": "task :reindex do\nend\n"}
    repo.commit(files | {"docs/admin.md": "Run `rake reindex`.\n"})
    repo.commit({"Rakefile": "task :other do\nend\n"})
    assert repo.broken() == ["rake reindex"]


@pytest.mark.parametrize(
    ("first", "broken"),
    [("git clone https://example.com/acme/shop.git && cd shop", ["make install"]), ("cd shop", [])],
)
def test_entering_a_clone_that_has_a_folder_of_its_own_name(repo, first, broken):
    text = f"# Shop\n\n```sh\n{first}\nmake install\n```\n"
    repo.commit({"README.md": text, "shop/a.go": "package a\n", "Makefile": "all:\ninstall:\n"})
    repo.commit({"Makefile": "all:\n"})
    assert repo.broken() == broken
