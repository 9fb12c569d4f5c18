"""The project's documents that no parser reads, and its languages that have no grammar."""

from collections import Counter
from collections.abc import Sequence

from truelore.documents.parsers import is_document
from truelore.project import discovery
from truelore.verify.code import definitions
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import extension, is_fixture, is_source

_MIN_PERCENT = 5

_FORMATS = {
    "AsciiDoc": "adoc asciidoc",
    "notebook": "ipynb livemd",
    "Org": "org",
    "Pod": "pod",
    "Quarto": "qmd",
    "R Markdown": "rmd",
    "RDoc": "rdoc",
    "Textile": "textile",
}
_LANGUAGES = {
    "Astro": "astro",
    "batch": "bat cmd",
    "Clojure": "clj cljs cljc",
    "Crystal": "cr",
    "Dart": "dart",
    "Elm": "elm",
    "Emacs Lisp": "el",
    "Erlang": "erl",
    "F#": "fs",
    "Fortran": "f90",
    "Gleam": "gleam",
    "GraphQL": "graphql gql",
    "Groovy": "groovy",
    "Haskell": "hs",
    "Julia": "jl",
    "Lua": "lua",
    "Nim": "nim",
    "Nix": "nix",
    "Objective-C": "m mm",
    "OCaml": "ml mli",
    "Perl": "pl pm",
    "PowerShell": "ps1",
    "Protocol Buffers": "proto",
    "R": "r",
    "Scala": "scala",
    "Solidity": "sol",
    "SQL": "sql",
    "Svelte": "svelte",
    "Visual Basic": "vb",
    "Vue": "vue",
    "Zig": "zig",
}


def _by_suffix(names: dict[str, str]) -> dict[str, str]:
    return {suffix: name for name, suffixes in names.items() for suffix in suffixes.split()}


def documents(checkout: Checkout, scopes: Sequence[str]) -> dict[str, str]:
    """Return the format of each document under `scopes` that has no parser."""
    formats, excluded = _by_suffix(_FORMATS), discovery.matcher(checkout.project.config.exclude)
    return {
        path: formats[extension(path)]
        for path in sorted(path for path in checkout.versions if extension(path) in formats)
        if discovery.within(path, scopes) and _is_own(path)
        if not (is_document(path) or excluded(path))
    }


def languages(checkout: Checkout) -> dict[str, int]:
    """Return the main languages without a grammar, each with its percentage of the source files."""
    names, total = _by_suffix(_LANGUAGES), 0
    counts: Counter[str] = Counter()
    for path in checkout.versions:
        suffix = extension(path)
        if (suffix in names or is_source(path)) and _is_own(path):
            total += 1
            if not definitions.is_parsed(path):
                counts[names.get(suffix, f".{suffix}")] += 1
    shares = ((name, 100 * count // total) for name, count in counts.most_common())
    return {name: percent for name, percent in shares if percent >= _MIN_PERCENT}


def _is_own(path: str) -> bool:
    return not (discovery.is_vendored(path) or is_fixture(path))
