import pytest

MANIFESTS = {
    "package.json": '{"dependencies": {"NAME": "^VERSION"}}',
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["NAME==VERSION"]\n',
    "requirements.txt": "NAME==VERSION\n",
    "Cargo.toml": '[dependencies]\nNAME = "VERSION"\n',
    "go.mod": "module shop\n\nrequire github.com/acme/NAME vVERSION\n",
    "Gemfile": 'gem "NAME", "~> VERSION"\n',
    "pom.xml": "<dependency><artifactId>NAME</artifactId><version>VERSION</version></dependency>",
}


def manifest(path, name, version):
    return {path: MANIFESTS[path].replace("NAME", name).replace("VERSION", version)}


@pytest.mark.parametrize("path", MANIFESTS)
def test_a_dropped_dependency(repo, path):
    repo.commit({"AGENTS.md": "We use `marshal` for JSON.\n"} | manifest(path, "marshal", "2.1.0"))
    assert repo.findings() == []
    commit = repo.commit(manifest(path, "other", "2.1.0"))
    assert [(f["kind"], f["commit"]) for f in repo.findings()] == [("dependency", commit)]


@pytest.mark.parametrize("path", MANIFESTS)
def test_a_major_upgrade_breaks_a_stated_version_and_a_minor_one_does_not(repo, path):
    repo.commit({"AGENTS.md": "The stack is Marshal 2.\n"} | manifest(path, "marshal", "2.1.0"))
    repo.commit(manifest(path, "marshal", "2.4.0"))
    assert repo.findings() == []
    repo.commit(manifest(path, "marshal", "3.0.0"))
    (finding,) = repo.findings()
    assert (finding["suggestion"], finding["fixable"]) == ("Marshal 3", False)


def test_a_raised_language_floor(repo):
    project = '[project]\nrequires-python = ">=3.9"\n'
    text = "Requires Python 3.9 or later.\n\nUnion syntax was added in Python 3.10.\n"
    repo.commit({"README.md": text, "pyproject.toml": project})
    repo.commit({"pyproject.toml": project.replace("3.9", "3.11")})
    assert repo.broken() == ["Python 3.9"]


def test_an_invalid_manifest_stops_nothing(repo):
    repo.commit({"AGENTS.md": "We use `zod`. [a](a.md)\n", "package.json": "{", "Cargo.toml": "["})
    assert repo.broken() == ["a.md"]
