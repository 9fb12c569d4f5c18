"""Keys in settings files."""

import re

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.verify.claims.reference import HOST, Reference
from truelore.verify.code import declarations
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import is_source
from truelore.verify.code.tree import Tree
from truelore.verify.code_names.kind import CodeNameKind
from truelore.verify.code_names.lines import KEY_LOOKUP, has_line
from truelore.verify.evidence import Proof
from truelore.verify.model import member_sets

IN_SAMPLE = "sample"  # The detail of a key in a sample config file.

_SETTING = lazy(
    r"\[?\"?([A-Za-z_][\w-]*(?:\.[A-Za-z_][\w-]*)*)\"?(?:\]|:|(?:: | ?= ?)\S.*)?", re.ASCII
)


class ConfigKind(CodeNameKind):
    defined_as = "config"

    def in_span(self, text: str) -> list[Reference]:
        match = _SETTING.fullmatch(text)
        if not match or len(match[1]) <= 2 or HOST.match(text):
            return []
        return [Reference("config", match[1], match[1], match.start(1), weak=True)]

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        """A sample may be of any tool's settings, so the project must have declared the key."""
        if claim.detail != IN_SAMPLE:
            return super().prove(checkout, tree, document, claim)
        for path in filter(member_sets.may_declare, tree.files_with(claim.name)):
            if is_source(path):
                is_key = declarations.defines(tree, path, claim) or has_line(
                    tree, path, claim.name, KEY_LOOKUP
                )
            else:
                is_key = member_sets.count_in(tree, path, claim.name) > 0
            if is_key:
                return Proof(path, "config")
        return None


KIND = ConfigKind()
