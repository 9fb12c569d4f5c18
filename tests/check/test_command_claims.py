import pytest

MANIFESTS = [
    ("make NAME", "Makefile", "NAME:\n\t./fill --all\n"),
    ("just NAME", "justfile", "NAME env='dev':\n    ./fill --all\n"),
    ("npm run NAME", "package.json", '{"scripts": {"NAME": "fill --all"}}'),
    ("pnpm NAME", "package.json", '{"scripts": {"NAME": "fill --all"}}'),
    ("rake db:NAME", "Rakefile", "namespace :db do\n  task :NAME do\n    fill\n  end\nend\n"),
    ("task NAME", "Taskfile.yml", "tasks:\n  NAME:\n    cmds: [fill]\n"),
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
