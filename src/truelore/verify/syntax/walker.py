"""Read declarations from a tree-sitter tree, given the role of each type of node.

Grammars name their fields much alike, so one walk serves most of them. It uses no query, since
compiling one takes longer than reading the few files of a commit, and it enters no function's body.
"""

import re
from typing import Any

from truelore.core.patterns import lazy
from truelore.verify.syntax.declarations import MAX_DEPTH, TOP, Collector, text_of

_OPAQUE = lazy(
    "comment|string|call|invocation|lambda|arrow|func_literal|function_expression|token_tree"
    "|^(?:import|use_|using|attribute_|decorator$|modifiers|object$|dictionary|array$|list$)"
)
_IDENTIFIER = lazy(r"identifier|^(?:name|constant|variable_name|word)$")
_NAME_HOLDER = lazy("declarator|pattern|variable_declaration")
_BASES = lazy(
    "superclass|heritage|extends|base_|delegation_specifiers|inheritance_specifier|trait_bounds"
    "|interfaces|interface_clause|^argument_list$"
)
_FUNCTION_VALUES = ("arrow_function", "function_expression")
_PARAMETER_LISTS = lazy(r"parameters$|^parameter_list|primary_constructor")
_TYPE_NODES = ("user_type", "nullable_type", "function_type", "type_annotation")
_CONSTRUCTORS = ("__init__", "constructor", "__construct", "initialize")
_MIXINS = ("include", "extend", "prepend")
_HARMLESS_DECORATOR = lazy(r"@\S*(?:method|property|overload|override|cache|manager|final)\b")


def _field(node: Any, *names: str) -> Any:
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _name_node(node: Any) -> Any:
    for _ in range(8):
        if node is None or _IDENTIFIER.search(node.type):
            break
        node = _field(node, "name", "declarator", "left", "pattern", "property") or next(
            (
                each
                for each in node.named_children
                if _IDENTIFIER.search(each.type) or _NAME_HOLDER.search(each.type)
            ),
            None,
        )
    return node


def _name(node: Any) -> str:
    return re.split(r"\.|::", text_of(_name_node(node)))[-1].lstrip("$")


def _value_node(node: Any) -> Any:
    if found := _field(node, "value", "default_value", "right", "raw_value"):
        return found
    children = node.children
    for index, child in enumerate(children[:-1]):
        if child.type == "=":
            return children[index + 1]
        if child.type == "property_delegate":
            return child
    following = node.next_sibling  # Kotlin and Swift put a default beside its parameter.
    if following and following.type == "=":
        return following.next_sibling
    return _field(inner, "value") if (inner := _field(node, "declarator")) else None


def _type_text(node: Any) -> str:
    found = _field(node, "return_type", "returns", "result", "type")
    if found is None and node.type == "variable_declarator":
        found = _field(node.parent, "type")
    if found is None:
        name = _name_node(node)
        holder = name.parent if name and name.parent.type == "variable_declaration" else node
        later = (c for c in holder.named_children if not name or c.start_byte > name.start_byte)
        found = next((each for each in later if each.type in _TYPE_NODES), None)
    return text_of(found).lstrip(": ")


def _function_declarator(node: Any) -> Any:
    """In C, a declaration is a function's if one of its nested declarators says so."""
    while node is not None and node.type != "function_declarator":
        is_reference = node.type == "reference_declarator"
        node = node.named_children[-1] if is_reference else _field(node, "declarator")
    return node


class Walker(Collector):
    def __init__(self, roles: dict[str, str]) -> None:
        super().__init__()
        self._roles = roles

    def visit(self, node: Any, parent: int = TOP, depth: int = 0) -> None:
        for child in node.named_children if depth < MAX_DEPTH else ():
            if role := self._roles.get(child.type):
                getattr(self, "_" + role)(child, parent, depth + 1)
            elif child.child_count and not _OPAQUE.search(child.type):
                self.visit(child, parent, depth + 1)

    def _namespace(self, node: Any, parent: int, depth: int) -> None:
        name = text_of(_field(node, "name") or next(iter(node.named_children), None))
        self.visit(node, self.add(name, "namespace", parent, node), depth)

    def _type(self, node: Any, parent: int, depth: int) -> None:
        children = node.named_children
        is_reference = node.type.endswith("_specifier") and not _field(node, "body")
        name = _name(node) if _field(node, "name") or not node.type.endswith("_specifier") else ""
        if is_reference or not name:
            return self.visit(node, parent, depth)
        bases = " ".join(text_of(each) for each in children if _BASES.search(each.type))
        target = _field(node, "value", "right", "type")
        target = children[-1] if target is None or text_of(target) == name else target
        is_alias = "alias" in node.type or node.type in (
            "type_item",
            "type_spec",
            "type_definition",
        )
        has_body = target.type in ("struct_type", "interface_type", "object_type")
        value = text_of(target) if is_alias and not has_body else ""
        is_extension = any(each.type == "extension" for each in node.children)
        kind = "extension" if is_extension else "type"
        index = self.add(name, kind, parent, node, type=bases, value=value)
        for listed in children:
            if _PARAMETER_LISTS.search(listed.type) and listed.type != "type_parameters":
                function = self.add(name, "function", index, listed, traits="constructor")
                self._parameters(listed, function, depth)
        self.visit(node, index, depth)
        return None

    def _extension(self, node: Any, parent: int, depth: int) -> None:
        name = re.split("[<\\[]", text_of(_field(node, "type")))[0].rpartition(":")[2].lstrip("&")
        index = self.add(name, "extension", parent, node, type=text_of(_field(node, "trait")))
        self.visit(node, index, depth)

    def _base(self, node: Any, parent: int, depth: int) -> None:
        self.amend(parent, type=text_of(node))

    def _open(self, node: Any, parent: int, depth: int) -> None:
        self.amend(parent, traits="open")

    def _macro(self, node: Any, parent: int, depth: int) -> None:
        """Read Ruby's calls in a class body: `include Mixin`, `attr_reader :name`."""
        method, arguments = text_of(_field(node, "method")), text_of(_field(node, "arguments"))
        if method in _MIXINS:
            self.amend(parent, type=arguments)
        elif method.startswith("attr"):
            for name in re.findall(r":(\w+)", arguments):
                self.add(name, "variable", parent, node)

    def _variant(self, node: Any, parent: int, depth: int) -> None:
        for name in node.children_by_field_name("name") or [node]:
            index = self.add(_name(name), "variant", parent, node, value=text_of(_value_node(node)))
            self.visit(node, index, depth)

    def _variants(self, node: Any, parent: int, depth: int) -> None:
        for child in node.named_children:
            if child.type != "comment":
                self._variant(child, parent, depth)

    def _variable(self, node: Any, parent: int, depth: int) -> None:
        value = _value_node(node)
        if _function_declarator(node):
            return self._function(node, parent, depth)
        if value is not None and value.type in _FUNCTION_VALUES:
            return self._function(value, parent, depth, _name(node))
        names = [n for n in node.children_by_field_name("name") if n.type != ","] or [node]
        if node.type == "field_declaration" and not _field(node, "name", "declarator"):
            self.amend(parent, type=_type_text(node))  # Go embeds a type.
            names = []
        if node.type == "property_declaration" and (
            receiver := _extended_type(node, _name_node(node))
        ):
            parent = self.add(receiver, "extension", parent, node)
        for name in filter(None, map(_name, names)):
            fields = {"type": _type_text(node), "value": text_of(value)}
            parent_of_members = self.add(name, "variable", parent, node, **fields)
            if annotation := _field(node, "type"):
                is_definition = annotation.type in self._roles  # C defines a struct in place.
                self.visit(
                    *((node, parent) if is_definition else (annotation, parent_of_members)), depth
                )
        return None

    def _function(self, node: Any, parent: int, depth: int, name: str = "") -> None:
        signature = _function_declarator(node) or node
        listed = _field(signature, "parameters") or next(
            (each for each in node.named_children if each.type == "function_value_parameters"), None
        )
        owner = self.found[parent].name if parent != TOP else ""
        is_constructor = "constructor" in node.type or node.type == "init_declaration"
        name = owner if is_constructor else name or _name(node)
        if receiver := _receiver(node, signature, listed):
            parent = self.add(receiver, "extension", parent, node)
        traits = ["constructor"] if name in _CONSTRUCTORS or name == (receiver or owner) else []
        if listed is not None and listed.has_error:
            traits.append("open")  # The grammar may be older than the language.
        if node.parent.type == "decorated_definition":
            decorators = map(text_of, node.parent.named_children[:-1])
            traits += [] if all(map(_HARMLESS_DECORATOR.match, decorators)) else ["wrapped"]
        body = _field(node, "body") or node.children[-1]
        has_body = _field(node, "body") or body.type in ("function_body", "block")
        index = self.add(
            name,
            "function",
            parent,
            node,
            body=body.start_byte if has_body else node.end_byte,
            type=_type_text(node),
            traits=" ".join(traits),
        )
        if listed is not None:
            self._parameters(listed, index, depth)
        elif single := _field(node, "parameter"):
            self.add(_name(single), "parameter", index, single)
        else:
            self._parameters(node, index, depth, only="parameter")

    def _parameters(self, listed: Any, function: int, depth: int, only: str = "") -> None:
        if listed.type == "primary_constructor":
            listed = listed.named_children[-1]
        is_keyword_only, is_default = False, False
        for node in listed.children:
            was_default, is_default = is_default, node.type == "="
            if node.type in ("...", "params"):
                self.add("", "parameter", function, node, traits="variadic")
            if not node.is_named or was_default or (only and node.type != only):
                continue
            text = text_of(node)
            if "comment" in node.type or "modifiers" in node.type or text in ("/", "void"):
                continue
            if text != "*" and node.type != "block_parameter":
                self._parameter(node, text, function, is_keyword_only, depth)
            is_keyword_only |= text.startswith("*")

    def _parameter(self, node: Any, text: str, function: int, by_name: bool, depth: int) -> None:
        value, pattern = _value_node(node), _field(node, "pattern")
        head = text.partition("=")[0]
        is_destructured = pattern is not None and pattern.type == "object_pattern"
        external = _field(node, "external_name")
        names = [external] if external else node.children_by_field_name("name")[:8]
        names = [each for each in names if _IDENTIFIER.search(each.type)] or [node]
        traits = [
            trait
            for trait, applies in (
                ("optional", value is not None or node.type == "optional_parameter"),
                ("keywords", text.startswith("**")),
                (
                    "variadic",
                    not is_destructured
                    and re.search(r"^\*\w|\.\.\.(?![\],])|\bvararg\b|^params ", head),
                ),
                ("keyword-only", by_name or node.type == "keyword_parameter"),
                ("self", re.match(r"(?:&(?:'\w+ )?)?(?:mut )?(?:self|cls|this)\b", head)),
                ("field", re.search(r"\b(?:val|var|public|private|protected|readonly) ", head)),
            )
            if applies
        ]
        fields = {"type": _type_text(node), "value": text_of(value), "traits": " ".join(traits)}
        for name in names:
            index = self.add(
                "" if is_destructured else _name(name), "parameter", function, node, **fields
            )
            if annotation := _field(node, "type"):
                self.visit(annotation, index, depth)
            for entry in pattern.named_children if is_destructured else ():
                if entry.type == "rest_pattern":
                    self.amend(index, traits="open")
                elif key := _name(_field(entry, "key") or entry):
                    self.add(key, "variable", index, entry, value=text_of(_field(entry, "right")))


def _extended_type(node: Any, limit: Any) -> str:
    """Return the type that Kotlin writes in front of an extension's name."""
    before = (each for each in node.named_children if limit and each.end_byte < limit.start_byte)
    found = next((each for each in before if each.type in ("user_type", "nullable_type")), None)
    is_receiver = found is not None and text_of(found.next_sibling) == "."
    return re.split(r"[<?]", text_of(found))[0].rpartition(".")[2] if is_receiver else ""


def _receiver(node: Any, signature: Any, listed: Any) -> str:
    """Return the type of a method that is declared outside that type."""
    if receiver := _field(node, "receiver"):  # Go.
        words = text_of(receiver).partition("[")[0].strip("()").replace("*", " ").split()
        return words[-1] if words else ""
    if signature is not node:  # C++.
        parts = text_of(_field(signature, "declarator")).split("::")
        return parts[-2].partition("<")[0] if len(parts) > 1 else ""
    if listed is None:
        return ""
    if listed.type == "function_value_parameters":  # Kotlin.
        return _extended_type(node, listed)
    extended = node.type == "method_declaration" and re.match(r"\(\s*this (\w+)", text_of(listed))
    return extended[1] if extended else ""  # C#.
