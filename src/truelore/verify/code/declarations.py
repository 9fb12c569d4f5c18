"""Whether a file defines the name that a claim gives."""

import re

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.verify.claims.reference import is_compound, parts_of
from truelore.verify.code import definitions, usages
from truelore.verify.code.tree import Tree
from truelore.verify.model.source_files import Symbol

_CONFIG_FILE = lazy(r"config|settings|defaults|options|schema", re.IGNORECASE)


def last_part(claim: Claim) -> str:
    return parts_of(claim.name)[-1]


def owner_of(claim: Claim) -> str | None:
    """Return the type in `Type.member`."""
    parts = parts_of(claim.name)
    return parts[-2] if len(parts) > 1 and re.match(r"[A-Z]\w*[a-z]", parts[-2]) else None


def names_a_test(word: str) -> bool:
    return bool(re.match(r"(?i:test|bench)|\w+(?:Tests?|IT|Spec)$", word))


def defines(tree: Tree, path: str, claim: Claim) -> bool:
    word = last_part(claim)
    if not definitions.is_parsed(path) or not fits_qualifier(tree, path, claim):
        return False
    lines = list(usages.lines_using(path, tree.read(path), word))
    if not owner_of(claim) and any(b"override " in line for line in lines):
        return False  # It is some other type's, which may be a library's.
    # Parsing is the slow step, and the lines alone often settle it.
    if not owner_of(claim) and any(definitions.plainly_defines(line, word) for line in lines):
        return True
    found = (
        definitions.defined_in(tree, path, word)
        if path.endswith(".tf") or definitions.may_define(lines, word)
        else []
    )
    if any(_fits(path, claim, each) for each in found):
        return True
    # An attribute that a method sets, or a key in a file of settings.
    forms = [rf"\b(?:self|this)\.{word}(?:: [^=]+)? = "]
    forms += [rf"(?:^|[{{,])\s*{word}: "] if _CONFIG_FILE.search(path) and not claim.detail else []
    is_owned = is_compound(word) and not owner_of(claim)
    return is_owned and any(re.search("|".join(forms).encode(), line) for line in lines)


def _fits(path: str, claim: Claim, found: Symbol) -> bool:
    owner, language = owner_of(claim), found.file.dialect.name
    if found.kind == "parameter" and not found.declaration.has("optional"):
        return False  # Callers need not name it.
    if found.kind == "variable" and language == "shell":
        return False  # As often a variable for another program as the project's own.
    if owner:
        is_module = owner.lower() in re.sub("[-_]", "", path.lower())
        return found.owner == owner or (not found.owner and is_module)
    is_plain = not is_compound(found.name) and not claim.detail
    return not is_plain or found.kind in ("function", "type")


def fits_qualifier(tree: Tree, path: str, claim: Claim) -> bool:
    """Say whether the file mentions the part of the name before the last, if there is one."""
    parts = parts_of(claim.name)
    if len(parts) == 1:
        return True
    wanted = re.sub("[-_]", "", parts[-2].lower())
    content = tree.read(path).lower().replace(b"_", b"").replace(b"-", b"")
    return wanted in re.sub("[-_]", "", path.lower()) or wanted.encode() in content
