"""Go, and its modules."""

import re
from typing import Any

from truelore.verify.languages.base import Dependencies, FileType, Grammar, Language, Manifest

_QUERY = """
(function_declaration name: (_) @name) @function
(method_declaration name: (_) @name) @function
(method_elem name: (_) @name) @function
(type_spec name: (_) @name) @type
(type_alias name: (_) @name) @type
(const_spec name: (identifier) @name) @value
(source_file (var_declaration (var_spec name: (identifier) @name) @value))
(source_file (var_declaration (var_spec_list (var_spec name: (identifier) @name) @value)))
(field_declaration name: (field_identifier) @name) @field
"""


def _receiver(node: Any) -> str:
    """Return the type that a method is declared on: `Stack` in `func (s *Stack[T]) Pop()`."""
    receiver = node.child_by_field_name("receiver")
    text: str = receiver.text.decode(errors="replace") if receiver else ""
    words = text.partition("[")[0].strip("()").replace("*", " ").split()
    return words[-1] if words else ""


def _go_mod(text: str) -> Dependencies:
    yield from (("go", f">={version}") for version in re.findall(r"(?m)^go (\S+)", text))
    for module, version in re.findall(r"(?m)^(?:require)?[ \t]+([\w.-]+\.\w+/\S+) (v\S+)", text):
        yield module, version
        if (name := re.sub(r"/v\d+$", "", module).rpartition("/")[2]) != "go":
            yield name, version


LANGUAGE = Language(
    name="go",
    aliases=["golang"],
    release_parts=2,
    file_types=[FileType("go", Grammar("tree_sitter_go", _QUERY, receiver=_receiver))],
    manifests=[Manifest(r"go\.mod", _go_mod)],
    package_files=["go.mod"],
    package_names=r"(?:github\.com|golang\.org|gopkg\.in)/[\w./-]+",
    code_files=r".+\.(?i:mod)",
    conventional_stems="go",
    route_calls="handle(?:func)?",
    standard_owners="bytes filepath fmt strconv strings sync syscall".split(),
    standard_variables=r"CGO_\w+",
)
