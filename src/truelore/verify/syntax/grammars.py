"""The tree-sitter grammar for each suffix, and which of its nodes declare things."""

import importlib
from functools import cache
from typing import Any, NamedTuple

from truelore.verify.syntax import dialects
from truelore.verify.syntax.declarations import Declaration
from truelore.verify.syntax.dialects import Dialect

MAX_PARSED_BYTES = 1024 * 1024


class Grammar(NamedTuple):
    """Fields from `type` on list types of node, separated by spaces."""

    suffixes: str
    package: str
    dialect: Dialect
    entry: str = "language"  # The package's function that gives the grammar.
    reader: str = ""  # A module here, for a tree in which a node's type does not show its role.
    type: str = ""
    function: str = ""
    variable: str = ""
    variant: str = ""
    variants: str = ""  # Each child is a variant.
    namespace: str = ""
    extension: str = ""
    base: str = ""  # It names a parent from within the type's body.
    open: str = ""  # The type around it takes members of any name.
    macro: str = ""


_ROLES = Grammar._fields[Grammar._fields.index("type") :]
_JAVASCRIPT = Grammar(
    "js jsx mjs cjs",
    "tree_sitter_javascript",
    dialects.JAVASCRIPT,
    type="class_declaration abstract_class_declaration interface_declaration enum_declaration "
    "type_alias_declaration",
    function="function_declaration generator_function_declaration method_definition "
    "function_signature method_signature abstract_method_signature",
    variable="variable_declarator field_definition public_field_definition property_signature "
    "assignment_expression",
    variants="enum_body",
    namespace="internal_module",
    open="index_signature",
)
_TYPESCRIPT = _JAVASCRIPT._replace(package="tree_sitter_typescript")
_C = Grammar(
    "c",
    "tree_sitter_c",
    dialects.C,
    type="struct_specifier class_specifier enum_specifier union_specifier type_definition "
    "alias_declaration",
    function="function_definition preproc_function_def",
    variable="declaration field_declaration preproc_def",
    variant="enumerator",
    namespace="namespace_definition",
)
_JAVA = Grammar(
    "java",
    "tree_sitter_java",
    dialects.JVM,
    type="class_declaration interface_declaration enum_declaration record_declaration "
    "annotation_type_declaration",
    function="method_declaration constructor_declaration annotation_type_element_declaration",
    variable="variable_declarator",
    variant="enum_constant",
    namespace="package_declaration",
)
GRAMMARS = (
    Grammar(
        "py pyi",
        "tree_sitter_python",
        dialects.PYTHON,
        type="class_definition type_alias_statement",
        function="function_definition",
        variable="assignment",
    ),
    _JAVASCRIPT,
    _TYPESCRIPT._replace(suffixes="ts mts cts", entry="language_typescript"),
    _TYPESCRIPT._replace(suffixes="tsx", entry="language_tsx"),
    Grammar(
        "go",
        "tree_sitter_go",
        dialects.GO,
        type="type_spec type_alias",
        function="function_declaration method_declaration method_elem",
        variable="const_spec var_spec field_declaration",
        base="type_elem",
    ),
    Grammar(
        "rs",
        "tree_sitter_rust",
        dialects.RUST,
        type="struct_item enum_item trait_item type_item union_item",
        function="function_item function_signature_item macro_definition",
        variable="const_item static_item field_declaration",
        variant="enum_variant",
        namespace="mod_item",
        extension="impl_item",
    ),
    Grammar(
        "rb rake",
        "tree_sitter_ruby",
        dialects.RUBY,
        type="class module",
        function="method singleton_method",
        variable="assignment",
        macro="call",
    ),
    _JAVA,
    Grammar(
        "kt kts",
        "tree_sitter_kotlin",
        dialects.JVM,
        type="class_declaration object_declaration type_alias",
        function="function_declaration secondary_constructor",
        variable="property_declaration",
        variant="enum_entry",
        namespace="package_header",
    ),
    Grammar(
        "cs",
        "tree_sitter_c_sharp",
        dialects.CSHARP,
        type="class_declaration interface_declaration enum_declaration record_declaration "
        "struct_declaration delegate_declaration",
        function="method_declaration constructor_declaration local_function_statement",
        variable="variable_declarator property_declaration event_declaration",
        variant="enum_member_declaration",
        namespace="namespace_declaration file_scoped_namespace_declaration",
    ),
    _C,
    _C._replace(suffixes="h cc cpp cxx hh hpp", package="tree_sitter_cpp"),
    Grammar(
        "php",
        "tree_sitter_php",
        dialects.PHP,
        entry="language_php",
        type="class_declaration interface_declaration trait_declaration enum_declaration",
        function="function_definition method_declaration",
        variable="const_element property_element",
        variant="enum_case",
        namespace="namespace_definition",
        base="use_declaration",
    ),
    Grammar(
        "swift",
        "tree_sitter_swift",
        dialects.SWIFT,
        type="class_declaration protocol_declaration typealias_declaration",
        function="function_declaration init_declaration protocol_function_declaration",
        variable="property_declaration protocol_property_declaration",
        variant="enum_entry",
    ),
    Grammar("ex exs", "tree_sitter_elixir", dialects.ELIXIR, reader="elixir"),
    Grammar("tf hcl", "tree_sitter_hcl", Dialect("hcl", "", ""), reader="hcl"),
    Grammar(
        "sh bash zsh",
        "tree_sitter_bash",
        Dialect("shell", "", "#"),
        function="function_definition",
        variable="variable_assignment",
    ),
)
BY_SUFFIX = {suffix: each for each in GRAMMARS for suffix in each.suffixes.split()}


def parse(grammar: Grammar, data: bytes) -> list[Declaration]:
    if len(data) > MAX_PARSED_BYTES:
        return []
    root = _parser(grammar.package, grammar.entry).parse(data).root_node
    if grammar.reader:
        found: list[Declaration] = importlib.import_module(f"{__package__}.{grammar.reader}").read(
            root
        )
        return found
    from truelore.verify.syntax.walker import Walker

    walker = Walker({node: role for role in _ROLES for node in getattr(grammar, role).split()})
    walker.visit(root)
    return walker.found


@cache
def _parser(package: str, entry: str) -> Any:
    import tree_sitter

    return tree_sitter.Parser(
        tree_sitter.Language(getattr(importlib.import_module(package), entry)())
    )
