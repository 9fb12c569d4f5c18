"""What a file is, going by its path."""

import re
from functools import cache

from truelore.documents.parsers import is_document
from truelore.project.discovery import is_vendored


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


SOURCE = _set(
    "py pyi pyx js jsx mjs cjs ts tsx mts cts vue svelte astro go rs rb rake erb gemspec java kt "
    "kts scala groovy gradle c h cc cpp cxx hpp cs fs swift m mm php ex exs erl hs ml clj lua dart "
    "zig nim jl r pl sh bash zsh fish nu ps1 bat cmd sql proto graphql gql tf nix bzl cmake mk just"
)
SETTINGS = _set("json jsonc json5 yaml yml toml ini cfg conf properties env xml jsonnet hcl plist")
_MARKUP = _set("html htm css scss sass less j2 jinja tmpl tpl hbs haml slim njk liquid in example")
_OTHER = _set(
    "md mdx mdc markdown rst adoc txt lock log csv tsv jsonl ndjson png jpg jpeg gif svg webp ico "
    "pdf zip gz tgz tar jar war wasm so dll exe db sqlite snap ipynb mod sum patch diff pem map mp4"
)
EXTENSIONS = SOURCE | SETTINGS | _MARKUP | _OTHER

_GENERATED = re.compile(r"[-.]lock\.(?:json|yaml)$|\.min\.\w+$|(?:^|/)(?:cassettes|dist)/")
_TEST = re.compile(
    r"(?:^|[/_.-])(?:tests?|specs?|e2e|evals?|bench(?:es|marks?)?)(?:[/_.-])|(?:Tests?|IT)\.\w+$"
)
_FIXTURE = re.compile(
    r"(?:^|/)[_.]*(?:(?:\w+[-_])?fixtures?|test[-_]?(?:data|resources|files)|snapshots?|golden"
    r"|mocks?|playground|template-[\w-]+|scaffolds?|test/resources)_*/",
    re.IGNORECASE,
)
_DEMONSTRATION = re.compile(r"(?:^|/)(?:examples?|samples?|demos?|cookbooks?|tutorials?)/")
_WORD_BYTES = bytes(
    byte if byte < 128 and (chr(byte).isalnum() or byte == ord("_")) else 32 for byte in range(256)
)
# Past this size, a file that is not source code is data.
_MAX_DATA_BYTES = 512 * 1024
PACKAGE_MANIFESTS = _set(
    "package.json pyproject.toml setup.py Cargo.toml go.mod Gemfile pom.xml build.gradle "
    "build.gradle.kts composer.json mix.exs deno.json"
)


def basename(path: str) -> str:
    return path.rpartition("/")[2]


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def join(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


@cache
def extension(path: str) -> str:
    stem, _, suffix = basename(path).rpartition(".")
    return suffix.lower() if stem else ""


@cache
def enclosing_folders(path: str) -> tuple[str, ...]:
    """Return the folders above `path`, nearest first and the root last."""
    folder = folder_of(path)
    return (folder, *enclosing_folders(folder)) if folder else ("",)


@cache
def is_code(path: str) -> bool:
    """Say whether a name that occurs in this file is a name that the project uses."""
    if is_document(path) or is_vendored(path) or path.startswith((".truelore/", ".ema/")):
        return False
    suffix = extension(path)
    if suffix in _OTHER:
        return suffix == "mod" or basename(path).startswith(("requirements", "CMakeLists"))
    if not suffix and basename(path).isupper():  # CHANGELOG, NEWS and their like are prose.
        return False
    return not _GENERATED.search(path)


@cache
def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


@cache
def is_fixture(path: str) -> bool:
    """Say whether the file stands for another project, as test data and scaffolds do."""
    return bool(_FIXTURE.search(path))


def is_demonstration(path: str) -> bool:
    return bool(_DEMONSTRATION.search(path)) or (path.startswith("doc") and not is_document(path))


def is_searchable(path: str, data: bytes) -> bool:
    return (len(data) <= _MAX_DATA_BYTES or extension(path) in SOURCE) and b"\0" not in data[:1024]


def words_in(data: bytes) -> list[bytes]:
    return data.translate(_WORD_BYTES).split()
