import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truelore.verify.requirements import statements, versions

PYTHON = '[project]\nname = "shop"\nrequires-python = ">=3.9"\n'
TERRAFORM = """terraform {
  required_version = ">= 1.3.0"
  required_providers {
    google_beta = {
      source  = "hashicorp/google-beta"
      version = "~> 3.2"
    }
  }
}
module "net" {
  source  = "acme/net/google"
  version = "4.1.0"
}
"""


def raised(repo, text, document="README.md"):
    repo.commit({document: text + "\n", "pyproject.toml": PYTHON})
    assert repo.broken() == []
    repo.commit({"pyproject.toml": PYTHON.replace("3.9", "3.11")})
    return repo.findings()


@pytest.mark.parametrize(
    ("name", "path", "manifest", "old", "new"),
    [
        ("Python", "setup.py", 'LOW = ">=N"\nsetup(python_requires=LOW)', "3.8", "3.9"),
        ("Python", "setup.cfg", "[options]\npython_requires = >=N\n", "3.8", "3.9"),
        ("Node.js", "package.json", '{"engines": {"node": "^N || >=24"}}', "18", "20.11"),
        ("Go", "go.mod", "go N\nrequire github.com/acme/go v1.21.0\n", "1.21", "1.22"),
        ("Rust", "Cargo.toml", '[package]\nrust-version = "N"', "1.70", "1.74"),
        ("Ruby", "shop.gemspec", 's.required_ruby_version = ">= N"', "2.7", "3.1"),
        ("PHP", "composer.json", '{"require": {"php": "^N"}}', "7.1", "7.2.5"),
        ("Elixir", "mix.exs", '[app: :shop, elixir: "~> N"]', "1.13", "1.14"),
        ("Swift", "Package.swift", "// swift-tools-version:N\n", "5.7", "5.9"),
        ("iOS", "Package.swift", "platforms: [.iOS(.vN)]", "13", "15"),
        ("CMake", "CMakeLists.txt", "cmake_minimum_required(VERSION N...3.30)", "3.10", "3.16"),
        ("Boost", "CMakeLists.txt", "find_package(Boost N REQUIRED)", "1.70", "1.74"),
        ("Meson", "meson.build", "project('s', meson_version: '>= N')", "0.56", "1.1"),
        ("fmt", "vcpkg.json", '{"dependencies": [{"name": "fmt", "version>=": "N"}]}', "9", "10"),
        ("zlib", "conanfile.txt", "[requires]\nzlib/[>=N <2]\n", "1.2", "1.3"),
        (".NET", "src/Shop.csproj", "<TargetFramework>netN</TargetFramework>", "6.0", "8.0"),
        ("Java", "pom.xml", "<maven.compiler.release>N</maven.compiler.release>", "11", "17"),
        ("JDK", "build.gradle", "targetCompatibility = JavaVersion.VERSION_N", "11", "17"),
        ("Terraform", "main.tf", 'terraform {\n  required_version = ">= N"\n}', "1.3", "1.5"),
    ],
)
def test_a_raised_minimum_is_found_and_fixed(repo, name, path, manifest, old, new):
    def written(version):
        return {path: re.sub("(?<![A-Z])N(?![A-Z])", version, manifest)}

    repo.commit({"README.md": f"Shop requires {name} {old} or later.\n"} | written(old))
    assert repo.findings() == []
    commit = repo.commit(written(new))
    (finding,) = repo.findings()
    assert (finding["suggestion"], finding["commit"]) == (f"{name} {new}", commit)
    assert finding["fixable"]


@pytest.mark.parametrize(
    "text",
    [
        "Requires Python 3.9+.",
        "Requires **Python** `>=3.9`.",
        "Requires `python>=3.9`.",
        "Requires [Python 3.9+](https://python.org).",
        "Requires [Python](https://python.org) version [3.9](https://python.org/x) or above.",
        "You need at least Python 3.9.",
        "The minimum supported Python version is 3.9.",
        "## Prerequisites\n\n- Python ≥ 3.9",
        "## Requirements\n\n| Tool | Version |\n|---|---|\n| Python | 3.9+ |",
        "| Tool | Minimum |\n|---|---|\n| Python | 3.9 |",
        "```\nusage: shop [-h]\n\nRequires Python 3.9 or newer.\n```",
    ],
)
def test_the_ways_to_state_a_minimum(repo, text):
    assert len(raised(repo, text)) == 1
    repo.findings("--fix")
    assert (repo.path / "README.md").read_text() == text.replace("3.9", "3.11") + "\n"


def test_a_list_whose_lowest_version_was_dropped_is_left_to_a_person(repo):
    text = "Shop works with `CPython <https://python.org>`_ versions 3.9, 3.10 and 3.11."
    (finding,) = raised(repo, text, "docs/use.rst")
    assert (finding["text"], finding["fixable"]) == ("versions 3.9", False)


@pytest.mark.parametrize(
    "text",
    [
        "Requires Python 3.10+.",  # It was never the manifest's.
        "Shop 1.x requires Python 3.9+.",
        "Shop `^1.5` works with Python 3.9 or above.",
        "Requires Python 3.9+, if you want the cache.",
        "This means that your project supports Python >=3.9.",
        "```\nerror: scipy requires Python >=3.9\n```",
        "## Requirements\n\nWe keep a branch for a bug that hits Python 3.9 very hard.",
        "| `requires-python` | Supports |\n|---|---|\n| `>=3.9,<3.11` | Python 3.9 and 3.10 |",
        "## Compatibility\n\n| Django | Shop |\n|---|---|\n| 4, 5 | `^6.0` (Python 3.9-3.12) |",
        "As of v2.0, shop requires Python 3.9+.",
        "## Compatibility\n\n| Shop | Needs |\n|---|---|\n| 1.4 | Python 3.9+ |",
        "## Upgrading\n\nYou need Python 3.9+.",
        "On Python 3.9+, the cache works without a lock.",
        "If your package requires Python 3.9 or later, say so.",
        "We recommend that you install Python 3.9 or later.",
        "It was tested with Python 3.9+.",
        "Python 3.9+ has a built-in parser, which shop works with.",
        "## Setup\n\n| Measured with | Version |\n|---|---|\n| Python | 3.9 |",
    ],
)
def test_a_version_that_claims_no_minimum(repo, text):
    assert raised(repo, "# Shop\n\n" + text) == []


def test_a_manual_may_speak_of_what_other_packages_require(repo):
    text = "SciPy requires Python 3.9+.\n\nShop requires Python 3.9+.\n\nIt needs Python 3.9+."
    assert [finding["line"] for finding in raised(repo, text, "docs/faq.md")] == [3, 5]


def test_a_minimum_that_left_its_manifest_is_not_a_neighbours(repo):
    neighbour = {"tools/pyproject.toml": PYTHON.replace("3.9", "3.12")}
    repo.commit({"README.md": "Requires Python 3.9+.\n", "pyproject.toml": PYTHON} | neighbour)
    repo.commit({"pyproject.toml": '[project]\ndynamic = ["requires-python"]\n'})
    assert repo.broken() == []


@pytest.mark.parametrize(
    ("document", "title"),
    [
        ("docs/Shop5Guide.md", "Migrating from 4"),
        ("docs/Pro-7.0.md", "Pro"),
        ("docs/a.md", "Shop 7.0"),
    ],
)
def test_the_notes_on_one_release_keep_its_requirements(repo, document, title):
    assert raised(repo, f"# {title}\n\n## Requirements\n\n- Python 3.9+", document) == []


def test_a_caret_admits_later_minor_releases_of_a_language(repo):
    manifest = '{"require": {"php": "~8.0.0 || ~8.1.0"}}'
    repo.commit({"README.md": "## Requirements\n\n- PHP 8.1\n", "composer.json": manifest})
    repo.commit({"composer.json": '{"require": {"php": "^8.0"}}'})
    assert repo.broken() == []


def test_a_note_on_a_feature_outlives_the_minimum_that_passes_it(repo):
    note = "Zones require Python 3.9+"
    repo.commit({"docs/zones.md": note + ".\n", "pyproject.toml": PYTHON.replace("3.9", "3.8")})
    repo.commit({"docs/zones.md": note + " and a clock.\n", "pyproject.toml": PYTHON})
    repo.commit({"pyproject.toml": PYTHON.replace("3.9", "3.11")})
    assert repo.broken() == []


def test_a_minimum_that_was_out_of_date_when_it_was_written(repo):
    repo.commit({"pyproject.toml": PYTHON})
    repo.commit({"pyproject.toml": PYTHON.replace("3.9", "3.11")})
    repo.commit({"README.md": "## Requirements\n\nShop requires Python 3.9+.\n"})
    assert repo.broken() == ["Python 3.9+"]


@pytest.mark.parametrize(
    ("path", "manifest"),
    [
        (".nvmrc", "18"),
        ("docs/package.json", '{"engines": {"node": ">=18"}}'),
        ("example_apps/a/package.json", '{"engines": {"node": ">=18"}}'),
        ("package.json", '{"devDependencies": {"typescript": "^18.0.0"}}'),
    ],
)
def test_what_only_contributors_use_is_no_minimum_for_users(repo, path, manifest):
    text = "Requires Node 18+ and TypeScript 18+.\n"
    repo.commit({"README.md": text, "docs/use.md": text, path: manifest})
    repo.commit({path: manifest.replace("18", "22")})
    assert repo.broken() == []


def test_a_generated_table_of_terraform_constraints(repo):
    table = (
        "| Name | Version |\n|---|---|\n| terraform | >= 1.3.0 |\n"
        '| <a name="requirement_google_beta"></a> [google\\_beta](#requirement\\_google\\_beta)'
        " | ~> 3.2 |\n\n"
        "| Name | Source | Version |\n|---|---|---|\n| net | acme/net/google | 4.1.0 |\n"
    )
    repo.commit({"dns/README.md": table, "dns/main.tf": TERRAFORM, "cdn/main.tf": TERRAFORM})
    assert repo.findings() == []
    repo.commit({"dns/main.tf": TERRAFORM.replace("3.2", "3").replace("4.1.0", "4.1.2")})
    found = [(each["text"], each["suggestion"], each["fixable"]) for each in repo.findings()]
    assert found == [("~> 3.2", "~> 3", True), ("4.1.0", "4.1.2", True)]


MIX = {"mix.exs": '@version "1.2.0"\n[app: :shop, version: @version]'}
NPM = {"package.json": '{"name": "s", "version": "1.2.0", "repository": "github.com/acme/shop"}'}
CARGO = {
    "Cargo.toml": '[workspace.package]\nversion = "1.2.0"',
    "shop/Cargo.toml": '[package]\nname = "shop"\nversion.workspace = true',
}
GRADLE = {"settings.gradle": "rootProject.name = 'shop'", "gradle.properties": "version=1.2.0"}
MAVEN = "<artifactId>shop</artifactId>\n<version>1.2.0</version>"


@pytest.mark.parametrize(
    ("fence", "snippet", "files", "admitted", "excluded"),
    [
        ("elixir", '{:shop, "~> 1.2"}', MIX, "1.9.0", "2.0.0"),
        ("", '{:shop, "~> 1.2.0"}', MIX, "1.2.7", "1.3.0"),
        ("toml", 'shop = { version = "1.2" }', CARGO, "1.9.0", "2.0.0"),
        ("kotlin", 'implementation("com.acme:shop:1.2.0")', GRADLE, "1.2.1", "1.3.0"),
        ("xml", MAVEN, {"pom.xml": MAVEN}, "1.3.0-SNAPSHOT", "1.3.0"),
        (
            "sh",
            "pip install shop==1.2.0",
            {"pyproject.toml": PYTHON + 'version = "1.2.0"'},
            "1.2.1",
            "1.3.0",
        ),
        ("yaml", "- uses: acme/shop@v1\n- uses: acme/other@v1", NPM, "1.9.0", "2.0.0"),
        ("yaml", "- repo: https://github.com/acme/shop\n  rev: v1.2.0", NPM, "1.9.0", "2.0.0"),
    ],
)
def test_an_install_snippet_that_leaves_out_the_current_release(
    repo, fence, snippet, files, admitted, excluded
):
    def release(version):
        return repo.commit({path: text.replace("1.2.0", version) for path, text in files.items()})

    repo.commit({"README.md": f"```{fence}\n{snippet}\n```\n"} | files)
    release(admitted)
    assert repo.findings() == []
    release(excluded)
    assert [(each["kind"], each["fixable"]) for each in repo.findings()] == [("dependency", False)]


def test_a_snippet_that_shows_how_to_pin_a_version(repo):
    repo.commit({"README.md": 'To pin a version:\n\n```elixir\n{:shop, "1.2.0"}\n```\n'} | MIX)
    repo.commit({"mix.exs": MIX["mix.exs"].replace("1.2.0", "3.0.0")})
    assert repo.broken() == []


@pytest.mark.parametrize(
    ("constraint", "bound"),
    [
        (">=3.9,!=3.9.1,<4", (3, 9)),
        ("^8.0 || ^7.4", (7, 4)),
        ("7.4.*", (7, 4)),
        ("1.2 - 1.8", (1, 2)),
        ("v1.2.3-rc.4", (1, 2, 3)),
        ("<4", None),
        ("*", None),
    ],
)
def test_lower_bounds(constraint, bound):
    assert versions.lower_bound(constraint) == bound


PIECES = ["Python", "MSRV is", "3.9", "1", " ", "\n", " or later", ">=", "~> ", *"|+`*[](),.v\\"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_a_statement_is_where_it_says_and_holds_its_version(source):
    for found in (*statements.in_text(source), *statements.in_row(source)):
        assert source.startswith(found.text, found.offset)
        assert found.detail.partition(" ")[2] in found.text


@pytest.mark.parametrize(
    ("text", "suggestions"),
    [
        ("## Setup\n\nMake a new venv with a python3.9+ interpreter.", ["python3.11+"]),
        ("## Setup\n\nRun `python3.9 -m venv env`.", []),
        ("## Use\n\nSupported Python versions: 3.9, 3.10", ["Python versions: 3.11"]),
        ("## Use\n\nThe first shop supported Python 3.9+.", []),
        ("A fast till for Python 3.9+.", ["Python 3.11+"]),
        ("## Hints\n\nA short spelling for Python 3.9+.", []),
        ("![](https://img.shields.io/badge/python-3.9%2B-blue)", ["python-3.11"]),
        ("![](https://img.shields.io/badge/python-3.9-blue)", []),
    ],
)
def test_minimums_in_names_labels_introductions_and_badges(repo, text, suggestions):
    assert [each["suggestion"] for each in raised(repo, f"# Shop\n\n{text}")] == suggestions


@pytest.mark.parametrize(
    ("line", "broken"),
    [
        ('s.add_dependency "railties", ">= N"', ["Rails 6.0"]),
        ('s.add_development_dependency "railties", ">= N"', []),
        ('s.add_dependency "activeadmin", ">= N"', []),
    ],
)
def test_a_part_of_rails_gives_the_version_of_rails(repo, line, broken):
    text = "# Shop\n\nIt works with Rails 6.0 onwards.\n"
    repo.commit({"README.md": text, "shop.gemspec": line.replace("N", "6.0.0")})
    repo.commit({"shop.gemspec": line.replace("N", "7.0")})
    assert repo.broken() == broken
