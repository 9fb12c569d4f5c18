"""What a file is, going by its path."""

import re
from functools import cache

from truelore.core.patterns import lazy
from truelore.documents.parsers import is_document
from truelore.project.discovery import is_vendored
from truelore.verify.languages import registry
from truelore.verify.languages.base import FileType

SETTINGS = frozenset(
    "json jsonc json5 yaml yml toml ini cfg conf properties env xml jsonnet hcl plist".split()
)
_MARKUP = "html htm css scss sass less j2 jinja tmpl tpl hbs haml slim njk liquid in example"
_DATA = frozenset(
    """
    md mdx mdc markdown rst adoc txt lock log csv tsv jsonl ndjson png jpg jpeg gif svg webp ico
    pdf zip gz tgz tar jar war wasm so dll exe db sqlite snap ipynb mod sum patch diff pem map mp4
    """.split()
)
_NOT_SOURCE = SETTINGS.union(_MARKUP.split(), _DATA)
_CODE_FILE = registry.pattern(lambda language: language.code_files)

_GENERATED = lazy(
    r"[-.]lock\.(?:json|yaml)$|\.min\.\w+$|[-.]bundle\.js$|(?:^|/)(?:cassettes|dist)/"
    r"|completions?/[^/]+\.(?:bash|zsh|fish|ps1)$"
)
_TEST = lazy(
    r"(?:^|[/_.-])(?:tests?|specs?|e2e|evals?|bench(?:es|marks?)?)(?:[/_.-])"
    r"|(?:Tests|IT)\.\w+$|Tests?(?:Project|App)?/|\.Specs?/|(?:^|/)conftest\.py$"
)
_FIXTURE = lazy(
    r"(?:^|/)[_.]*(?:(?:\w+[-_])?fixtures?|test[-_]?(?:data|resources|files)|snapshots?|golden"
    r"|mocks?|playground|template-[\w-]+|scaffolds?|test/resources|tests?/(?:[^/]+/){0,6}data)_*/",
    re.IGNORECASE,
)
_DEMO = lazy(
    r"(?:^|/)_?(?i:examples?|samples?|demos?|cookbooks?|tutorials?)/|\.(?:Example|Sample|Demo)s?[./]"
    r"|(?:^|/)\w*(?:Demo|Sample|Example)(?:s|Apps?)?/|^sandbox/\w+/"
)
_DOCS = lazy(r"(?i)doc(?:s|umentation|site)?(?:[-_.][^/]*)?/")
_WORD_BYTES = bytes(
    byte if byte < 128 and (chr(byte).isalnum() or byte == ord("_")) else 32 for byte in range(256)
)
# Past this size, a file that is not source code is data.
_MAX_DATA_BYTES = 512 * 1024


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


def source_type(path: str) -> FileType | None:
    """Return a source file's type. A suffix that is plainly something else loads no language."""
    suffix = extension(path)
    return registry.file_types().get(suffix) if suffix and suffix not in _NOT_SOURCE else None


def is_source(path: str) -> bool:
    return source_type(path) is not None


def has_known_suffix(path: str) -> bool:
    return extension(path) in _NOT_SOURCE or is_source(path)


@cache
def enclosing_folders(path: str) -> tuple[str, ...]:
    """Return the folders above `path`, nearest first and the root last."""
    return _with_parents(folder_of(path))


@cache
def _with_parents(folder: str) -> tuple[str, ...]:
    folders = [folder]
    while folders[-1]:
        folders.append(folder_of(folders[-1]))
    return tuple(folders)


@cache
def is_code(path: str) -> bool:
    """Say whether a name that occurs in this file is a name that the project uses."""
    if is_document(path) or is_vendored(path) or path.startswith((".truelore/", ".ema/")):
        return False
    suffix = extension(path)
    if suffix in _DATA:
        return bool(_CODE_FILE().fullmatch(basename(path)))
    if not suffix and basename(path).isupper():  # CHANGELOG, NEWS and their like are prose.
        return False
    return not _GENERATED.search(path)


@cache
def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


@cache
def is_fixture(path: str) -> bool:
    """Say whether the file imitates another project, as test data and scaffolds do."""
    return bool(_FIXTURE.search(path))


def is_demo(path: str) -> bool:
    return bool(_DEMO.search(path)) or (is_in_docs(path) and not is_document(path))


def is_in_docs(path: str) -> bool:
    return bool(_DOCS.match(path))


def is_searchable(path: str, data: bytes) -> bool:
    return (len(data) <= _MAX_DATA_BYTES or is_source(path)) and b"\0" not in data[:1024]


def words_in(data: bytes) -> list[bytes]:
    return data.translate(_WORD_BYTES).split()
