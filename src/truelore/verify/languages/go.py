"""Go, and its modules."""

import re

from truelore.verify.languages.base import Dependencies, FileType, Grammar, Language, Manifest

_GRAMMAR = Grammar(
    "tree_sitter_go",
    "go",
    type="type_spec type_alias",
    function="function_declaration method_declaration method_elem",
    variable="const_spec var_spec field_declaration",
    base="type_elem",
)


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
    file_types=[FileType("go", _GRAMMAR)],
    manifests=[Manifest(r"go\.mod", _go_mod)],
    package_files=["go.mod"],
    package_names=r"(?:github\.com|golang\.org|gopkg\.in)/[\w./-]+",
    code_files=r".+\.(?i:mod)",
    conventional_stems="go",
    route_calls="handle(?:func)?",
    standard_owners="bytes filepath fmt strconv strings sync syscall".split(),
    standard_variables=r"CGO_\w+",
)
