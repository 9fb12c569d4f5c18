import json
from contextlib import suppress

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from truelore.verify.languages import registry

MANIFESTS = [each for language in registry.languages() for each in language.manifests]
PARSERS = [
    *(each.read for each in MANIFESTS),
    *(each.package for each in MANIFESTS if each.package),
    *(each.parse for each in registry.task_runners().values()),
]
KEYS = """
    name version package project tool poetry group groups dependencies features libraries versions
    module ref tasks scripts alias env envs bin sdk target workspace optional-dependencies
    """.split()
VALUES = st.recursive(
    st.sampled_from(["", "a", "a:b", ">=1", 1, True]),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=3)
    ),
    max_leaves=8,
)


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=6), st.text(max_size=20))
def test_a_manifest_of_any_shape_is_read_or_refused(data, noise):
    for text in (json.dumps(data), tomlkit.dumps(data), f"setup(**{data}, a={data})", noise):
        for parse in PARSERS:
            with suppress(ValueError):
                list(parse(text))


@pytest.mark.parametrize(
    ("path", "manifest"),
    [
        ("Shop.csproj", '<PackageReference Version="2.1.0" Include="Marshal" />'),
        ("Directory.Packages.props", '<PackageVersion Include="Marshal" Version="2.1.0" />'),
        ("gradle/libs.versions.toml", '[libraries]\nm = "com.acme:marshal:2.1.0"'),
        (
            "gradle/libs.versions.toml",
            '[versions]\nv = "2.1.0"\n[libraries]\nm = { module = "a:marshal", version.ref = "v" }',
        ),
        ("Package.swift", '.package(url: "https://acme.dev/marshal.git", from: "2.1.0")'),
        ("mix.exs", '[{:marshal, "~> 2.1.0"}]'),
        ("shop.gemspec", 'spec.add_dependency "marshal", "~> 2.1.0"'),
        ("setup.py", 'setup(install_requires=["marshal==2.1.0"])'),
        ("setup.cfg", "[options]\r\ninstall_requires =\r\n  marshal==2.1.0\r\n"),
        ("conanfile.py", 'requires = "marshal/2.1.0"'),
        ("meson.build", "dependency('marshal', version: '2.1.0')"),
    ],
)
def test_a_major_upgrade_in_each_manifest(repo, path, manifest):
    repo.commit({"AGENTS.md": "The stack is Marshal 2.\n", path: manifest})
    assert repo.findings() == []
    repo.commit({path: manifest.replace("2.1.0", "3.0.0")})
    assert [finding["suggestion"] for finding in repo.findings()] == ["Marshal 3"]


@pytest.mark.parametrize(
    ("suffix", "comment"),
    [
        ("php", b"# a "),
        ("tf", b"x = 1 # a "),
        ("sql", b"-- a "),
        ("ps1", b"# a "),
        ("bat", b"REM "),
    ],
)
def test_comments_are_told_from_strings(suffix, comment):
    in_comment = registry.file_types()[suffix].in_comment
    assert in_comment(comment)
    assert not in_comment(b'say "' + comment + b'" ')
