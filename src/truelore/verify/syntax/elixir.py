"""Read declarations from Elixir's tree, in which every definition is a call of a macro."""

import re
from typing import Any

from truelore.verify.syntax.declarations import MAX_DEPTH, TOP, Collector, Declaration, text_of

_MODULES = ("defmodule", "defprotocol")
_FUNCTIONS = ("def", "defp", "defmacro", "defmacrop", "defguard", "defdelegate")
_CALLBACKS = ("callback", "macrocallback")
_NO_VALUE = ("doc", "moduledoc", "typedoc", "spec", "impl", "behaviour", "deprecated")


def read(root: Any) -> list[Declaration]:
    collector = Collector()
    _visit(collector, root, TOP, 0)
    return collector.found


def _arguments(call: Any) -> list[Any]:
    listed = next((each for each in call.named_children if each.type == "arguments"), None)
    return [each for each in listed.named_children if each.type != "comment"] if listed else []


def _visit(collector: Collector, node: Any, parent: int, depth: int) -> None:
    for child in node.named_children if depth < MAX_DEPTH else ():
        is_attribute = child.type == "unary_operator" and child.text.startswith(b"@")
        call = child.child_by_field_name("operand") if is_attribute else child
        if call is None or call.type != "call":
            _visit(collector, child, parent, depth + 1)
            continue
        macro, arguments = text_of(call.child_by_field_name("target")), _arguments(call)
        first = text_of(arguments[0]) if arguments else ""
        if macro in _MODULES and first:
            namespace, _, name = first.rpartition(".")
            outer = collector.add(namespace, "namespace", parent, call) if namespace else parent
            _visit(collector, call, collector.add(name, "type", outer, call), depth + 1)
        elif first and macro in (_CALLBACKS if is_attribute else _FUNCTIONS):
            _function(collector, call, arguments[0], parent)
        elif is_attribute and macro in ("type", "typep", "opaque"):
            name, _, value = first.partition("::")
            collector.add(name.strip().partition("(")[0], "type", parent, call, value=value.strip())
        elif is_attribute:
            if macro not in _NO_VALUE:
                collector.add(macro, "variable", parent, call, value=first)
        elif macro == "use":
            collector.amend(parent, type=first.rpartition(".")[2])
        elif macro in ("defstruct", "defexception"):
            for atom, key, value in re.findall(r"[\[,]\s*:(\w+)|(\w+): ([^,\n]*)", text_of(call)):
                collector.add(atom or key, "variable", parent, call, value=value.rstrip("] "))
        elif macro == "field" and first.startswith(":"):
            default = re.search(r"\bdefault: ([^,\n]*)", text_of(call))
            collector.add(first[1:], "variable", parent, call, value=default[1] if default else "")
        else:
            _visit(collector, call, parent, depth + 1)


def _function(collector: Collector, definition: Any, head: Any, parent: int) -> None:
    while head.type == "binary_operator":  # A guard, or a callback's result.
        head = head.child_by_field_name("left")
    name = text_of(head.child_by_field_name("target") or head).rstrip("!?")
    index = collector.add(name, "function", parent, definition, body=head.end_byte)
    for parameter in _arguments(head):
        written, _, default = text_of(parameter).partition("\\\\")
        traits = "optional" if default else ""
        name = (re.findall(r"\w+", written.partition("::")[0]) or [""])[-1]
        collector.add(name, "parameter", index, parameter, value=default.strip(), traits=traits)
