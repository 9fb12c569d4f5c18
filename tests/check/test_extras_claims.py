import pytest

PYPROJECT = '[project]\nname = "shop"\n[project.optional-dependencies]\ncache = ["redis"]\n'
GROUPS = '[dependency-groups]\ncache = ["redis"]\n'
CARGO = '[package]\nname = "shop"\n[features]\ncache = ["dep:redis"]\n'
SETUP = 'setup(name="shop", extras_require={"cache": ["redis"]})'


@pytest.mark.parametrize(
    ("text", "path", "manifest"),
    [
        ('```sh\npip install "Shop[cache]>=1"\n```', "pyproject.toml", PYPROJECT),
        ("Install `shop[cache]`.", "setup.py", SETUP),
        ("`python -m pip install -e '.[cache]'`", "pyproject.toml", PYPROJECT),
        ("`uv run --extra cache pytest`", "pyproject.toml", PYPROJECT),
        ("`uv add shop --extra cache`", "pyproject.toml", PYPROJECT),
        ("`poetry install -E cache`", "pyproject.toml", PYPROJECT),
        ("`uv sync --group=cache`", "pyproject.toml", GROUPS),
        ('```toml\ndependencies = ["shop[cache]"]\n```', "pyproject.toml", PYPROJECT),
        ('`cargo test --features "default cache"`', "Cargo.toml", CARGO),
        ("`cargo +nightly add shop -F cache`", "Cargo.toml", CARGO),
        (
            '```toml\nshop = { version = "*", features = [\n  "cache",\n] }\n```',
            "Cargo.toml",
            CARGO,
        ),
        ('```toml\n[dependencies.shop]\nfeatures = ["cache"]\n```', "Cargo.toml", CARGO),
    ],
)
def test_a_renamed_extra_is_found_and_fixed(repo, text, path, manifest):
    repo.commit({"README.md": text + "\n", path: manifest})
    assert repo.findings() == []
    commit = repo.commit({path: manifest.replace("cache", "store")})
    assert [(f["kind"], f["commit"]) for f in repo.findings()] == [("dependency", commit)]
    repo.findings("--fix")
    assert (repo.path / "README.md").read_text() == text.replace("cache", "store") + "\n"


def test_the_extras_of_other_packages_are_not_checked(repo):
    text = "`pip install depot[cache]`, `cargo install depot --features cache`\n"
    repo.commit({"README.md": text, "pyproject.toml": PYPROJECT, "Cargo.toml": CARGO})
    repo.commit(
        {
            "pyproject.toml": PYPROJECT.replace("cache", "a"),
            "Cargo.toml": CARGO.replace("cache", "a"),
        }
    )
    assert repo.broken() == []


def test_an_old_release_keeps_its_features(repo):
    text = "`cargo install shop --version 0.1.0 --features cache`\n"
    repo.commit({"README.md": text, "Cargo.toml": CARGO})
    repo.commit({"Cargo.toml": CARGO.replace("cache", "store")})
    assert repo.broken() == []


def test_an_optional_crate_is_a_feature(repo):
    repo.commit({"README.md": "`cargo build --features cache`\n", "Cargo.toml": CARGO})
    repo.commit({"Cargo.toml": '[package]\nname = "shop"\n[dependencies]\ncache.optional = true\n'})
    assert repo.broken() == []


def test_extras_that_are_computed_are_not_missing(repo):
    repo.commit({"README.md": "`pip install shop[cache]`\n", "setup.py": SETUP})
    repo.commit({"setup.py": 'setup(name="shop", extras_require=read_extras())'})
    assert repo.broken() == []
