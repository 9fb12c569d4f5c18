"""What a source file defines, read with tree-sitter."""

import importlib
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from truelore.verify.code.filetypes import extension
from truelore.verify.code.tree import Tree

_KEYWORDS = re.compile(
    rb"\s*(?:(?:pub(?:\(\w+\))?|export|default|async|public|abstract|final) )*"
    rb"(?:def|class|fn|func|function|struct|interface|enum|trait) "
)
_USE = re.compile(
    rb"^\s*(?:import|from|use|return|await|if|assert|raise|throw) |(?:= |new |[`'\"])$"
)
_MAX_PARSED_BYTES = 1024 * 1024

_SCRIPT = """
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(class_declaration name: (_) @name) @type
(program (_ (variable_declarator name: (identifier) @name) @value))
(export_statement (_ (variable_declarator name: (identifier) @name) @value))
(export_specifier alias: (_) @name) @value
(pair key: (property_identifier) @name) @key
(pair key: (_) @name value: [(arrow_function) (function_expression)]) @function
(assignment_expression left: (member_expression property: (_) @name)) @field
"""
_TYPESCRIPT = f"""{_SCRIPT}
(abstract_class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(function_signature name: (_) @name) @function
(method_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
(public_field_definition name: (_) @name) @field
(property_signature name: (_) @name) @field
(enum_assignment name: (_) @name) @field
(enum_body name: (_) @name @field)
"""
_PYTHON = """
(function_definition name: (_) @name) @function
(class_definition name: (_) @name) @type
(module (expression_statement (assignment left: (identifier) @name) @value))
(class_definition body: (block (expression_statement (assignment left: (identifier) @name) @field)))
(assignment left: (attribute attribute: (_) @name)) @field
(default_parameter name: (identifier) @name) @field
(typed_default_parameter name: (identifier) @name) @field
"""
_GO = """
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
_RUST = """
(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
(macro_definition name: (_) @name) @function
(struct_item name: (_) @name) @type
(enum_item name: (_) @name) @type
(trait_item name: (_) @name) @type
(type_item name: (_) @name) @type
(impl_item type: [(type_identifier) @name (generic_type type: (type_identifier) @name)]) @impl
(mod_item name: (_) @name) @value
(const_item name: (_) @name) @value
(static_item name: (_) @name) @value
(enum_variant name: (_) @name) @field
(field_declaration name: (_) @name) @field
"""
_RUBY = """
(method name: (_) @name) @function
(singleton_method name: (_) @name) @function
(class name: [(constant) @name (scope_resolution name: (_) @name)]) @type
(module name: [(constant) @name (scope_resolution name: (_) @name)]) @type
(assignment left: (constant) @name) @value
"""
_JAVA = """
(method_declaration name: (_) @name) @function
(class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(record_declaration name: (_) @name) @type
(annotation_type_declaration name: (_) @name) @type
(field_declaration declarator: (variable_declarator name: (_) @name)) @field
(enum_constant name: (_) @name) @field
"""
# Suffixes, then the grammar's package and function, then the query.
_GRAMMARS = {
    suffix: grammar
    for suffixes, grammar in {
        "py pyi": ("python", "language", _PYTHON),
        "js jsx mjs cjs": ("javascript", "language", _SCRIPT),
        "ts mts cts": ("typescript", "language_typescript", _TYPESCRIPT),
        "tsx": ("typescript", "language_tsx", _TYPESCRIPT),
        "go": ("go", "language", _GO),
        "rs": ("rust", "language", _RUST),
        "rb rake": ("ruby", "language", _RUBY),
        "java": ("java", "language", _JAVA),
    }.items()
    for suffix in suffixes.split()
}


class Definition(NamedTuple):
    name: str
    kind: str  # "function", "type", "impl", "value", "field" or "key"
    owner: str  # The type that it belongs to, if any.
    start: int  # Byte offsets of the whole definition.
    end: int


def is_parsed(path: str) -> bool:
    return extension(path) in _GRAMMARS


def plainly_defines(line: bytes, name: str) -> bool:
    before, _, after = line.partition(name.encode())
    return bool(_KEYWORDS.fullmatch(before)) and after[:1] in b"(:<[{ "


def may_define(lines: Iterable[bytes], name: str) -> bool:
    """Say whether any of the lines could be more than a call or an import of `name`."""
    return not all(_USE.search(line.partition(name.encode())[0][-80:]) for line in lines)


def defined_in(tree: Tree, path: str, name: str | None = None) -> list[Definition]:
    """Return a file's definitions, or only those of `name`."""
    suffix = extension(path)
    if suffix not in _GRAMMARS:
        return []
    rows = tree.derive(f"definitions {suffix}", path, lambda data: parse(suffix, data))
    return [Definition(*row) for row in rows if name in (None, row[0])]


def parse(suffix: str, data: bytes) -> list[tuple[str, str, str, int, int]]:
    import tree_sitter

    if len(data) > _MAX_PARSED_BYTES:
        return []
    parser, query = _grammar(*_GRAMMARS[suffix])
    found = []
    for _, captures in tree_sitter.QueryCursor(query).matches(parser.parse(data).root_node):
        name = captures.pop("name")[0]
        ((kind, (node, *_)),) = captures.items()
        found.append((node.start_byte, -node.end_byte, _text(name), kind, _receiver(node)))
    rows = []
    enclosing: list[tuple[str, int]] = []
    for start, negated_end, name_text, kind, receiver in sorted(found):
        while enclosing and enclosing[-1][1] <= start:
            enclosing.pop()
        owner = receiver or (enclosing[-1][0] if enclosing else "")
        rows.append((name_text, kind, owner, start, -negated_end))
        if kind in ("type", "impl"):
            enclosing.append((name_text, -negated_end))
    return rows


@cache
def _grammar(package: str, function: str, source: str) -> tuple[Any, Any]:
    import tree_sitter

    module = importlib.import_module(f"tree_sitter_{package}")
    language = tree_sitter.Language(getattr(module, function)())
    return tree_sitter.Parser(language), tree_sitter.Query(language, source)


def _text(node: Any) -> str:
    return str(node.text.decode(errors="replace"))


def _receiver(node: Any) -> str:
    """Return the type that a Go method is declared on."""
    receiver = node.child_by_field_name("receiver") if node.type == "method_declaration" else None
    words = (
        _text(receiver).partition("[")[0].strip("()").replace("*", " ").split() if receiver else []
    )
    return words[-1] if words else ""
