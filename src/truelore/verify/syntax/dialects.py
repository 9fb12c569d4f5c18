"""How each family of languages writes comments, imports and calls."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from truelore.verify.syntax import imports


class Dialect(NamedTuple):
    name: str  # It is stored in claims, so it must not change.
    fences: str  # The names of its code fences, separated by spaces.
    comment: str = "//"
    read_imports: Callable[[str], Iterator[imports.Import]] = imports.none
    keyword_sign: str = ""  # What follows a parameter's name in a call, if calls can name one.
    has_struct_literals: bool = False  # `Name { field: value }` makes an instance.
    type_comes_first: bool = False  # It writes `Type name`.
    has_bare_calls: bool = False  # A call may lack brackets, as in `name "text"` or `name { }`.


PYTHON = Dialect("python", "python py python3 py3 pycon ipython ipython3", "#", imports.python, "=")
JAVASCRIPT = Dialect(
    "javascript", "javascript js jsx mjs cjs typescript ts tsx mts", "//", imports.javascript
)
GO = Dialect("go", "go golang", "//", imports.go, has_struct_literals=True)
RUST = Dialect("rust", "rust rs", "//", imports.rust, has_struct_literals=True)
RUBY = Dialect("ruby", "ruby rb", "#", keyword_sign=":", has_bare_calls=True)
JVM = Dialect(
    "jvm", "java kotlin kt kts", "//", imports.jvm, "=", type_comes_first=True, has_bare_calls=True
)
CSHARP = Dialect("csharp", "csharp cs c#", "//", imports.none, ":", True, True)
C = Dialect("c", "c h cpp c++ cxx cc hpp", type_comes_first=True)
PHP = Dialect("php", "php", "", imports.php, ":", type_comes_first=True)
SWIFT = Dialect("swift", "swift", keyword_sign=":", has_bare_calls=True)
ELIXIR = Dialect("elixir", "elixir ex exs iex", "#", imports.elixir, has_bare_calls=True)
HCL = Dialect("hcl", "", "")
SHELL = Dialect("shell", "", "#")
UNKNOWN = Dialect("", "", "", keyword_sign="=")

_ALL = (PYTHON, JAVASCRIPT, GO, RUST, RUBY, JVM, CSHARP, C, PHP, SWIFT, ELIXIR, HCL, SHELL)
BY_NAME = {each.name: each for each in _ALL}
BY_FENCE = {fence: each for each in _ALL for fence in each.fences.split()}
