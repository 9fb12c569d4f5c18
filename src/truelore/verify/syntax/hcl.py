"""Read a Terraform module's interface from HCL: variables, outputs, resources and modules."""

from typing import Any

from truelore.core.patterns import lazy
from truelore.verify.syntax.declarations import TOP, Collector, Declaration, text_of

_ATTRIBUTE = lazy(r"(\w+)\s*=\s*(?:optional\([^,\n]*,\s*([^\n]*)\))?")


def read(root: Any) -> list[Declaration]:
    collector = Collector()
    bodies = (each for each in root.named_children if each.type == "body")
    for block in (each for body in bodies for each in body.named_children if each.type == "block"):
        parts = block.named_children
        kind, *labels = (
            text_of(p).strip('"') for p in parts if p.type in ("identifier", "string_lit")
        )
        if not labels:
            continue
        attributes = {
            text_of(attribute.named_children[0]): text_of(attribute.named_children[-1])
            for body in parts
            if body.type == "body"
            for attribute in body.named_children
            if attribute.type == "attribute"
        }
        fields = {"type": attributes.get("type", ""), "value": attributes.get("default", "")}
        index = collector.add(".".join(labels), "variable", TOP, block, traits=kind, **fields)
        for name, default in _ATTRIBUTE.findall(fields["type"]) if kind == "variable" else ():
            collector.add(name, "variable", index, block, value=default)
    return collector.found
