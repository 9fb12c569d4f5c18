"""HTTP routes. Frameworks build them from prefixes, so a declaration need only match the tail."""

import re

from truelore.core.findings import Claim
from truelore.verify import mentions, renames
from truelore.verify.cues import Wording
from truelore.verify.filetypes import SOURCE, extension, is_fixture, is_test
from truelore.verify.history import History
from truelore.verify.kinds.base import (
    MISSING,
    UNKNOWN,
    Kind,
    Loss,
    Proof,
    Resolution,
    Status,
    Successor,
)
from truelore.verify.pastwords import Scope
from truelore.verify.tree import Tree

_MAX_FILES = 200
_DECLARATION = re.compile(
    r"(?:^\s*|[@.\[]|\b(?=Handle|re_path|path\())(?P<verb>get|post|put|patch|delete|head|all|any|route|api_route"
    r"|handle(?:func)?|match|(?:re_)?path|url|websocket|(?:get|post|put|patch|delete|request)mapping)"
    r"[ (]\s*(?:(?:value|path) ?= ?)?[rf]?[\"'`](?:(?P<method>GET|POST|PUT|PATCH|DELETE) )?(?P<address>[^\"'`\s]+)[\"'`]",
    re.IGNORECASE,
)
_CLIENT = re.compile(
    r"\b(?:\w*client|requests|axios|httpx|session|http|fetch|request|api)\.(?:get|post|put|patch|delete)\(.*(?<![{,(])$|await |= *\w+\.\w+\(",
    re.I,
)
_METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
_PARAMETER = re.compile(r"[:{<*\[(]|^\d+$")
_PAGE_FILE = re.compile(
    r"(?:^|/)(?:app|pages|routes)(/.*?)(?:/(?:route|page|index|\+server|\+page))?\.[jt]sx?$"
)


def _segments(address: str) -> list[str]:
    return [
        "*" if _PARAMETER.search(part) else part for part in address.strip("^$").split("/") if part
    ]


def _word(claim: Claim) -> str | None:
    """Return the last fixed part of the address."""
    fixed = [part for part in _segments(claim.name) if re.fullmatch(r"[A-Za-z][\w-]+", part)]
    return fixed[-1] if fixed else None


def _fits(claimed: list[str], declared: list[str], word: str) -> bool:
    tail = claimed[-len(declared) :]
    return (
        word in declared
        and len(tail) == len(declared)
        and all(part in (wanted, "*") for part, wanted in zip(declared, tail, strict=True))
    )


def _declarations(tree: Tree, path: str, word: str) -> list[tuple[str, str]]:
    """Return the method, if it is plain, and the address of each route with `word` in it."""
    found = []
    for raw in mentions.lines_using(path, tree.read(path), word):
        line = raw.decode(errors="replace").strip()
        for match in (
            _DECLARATION.finditer(line) if line.startswith("@") or not _CLIENT.search(line) else ()
        ):
            verb = (match["method"] or match["verb"]).upper().removesuffix("MAPPING")
            if "/" in match["address"] or "routes" in path or "urls" in path:
                found.append((verb if verb in _METHODS else "", match["address"]))
    return found


def _declared(tree: Tree, claim: Claim, word: str) -> tuple[str, str] | None:
    """Return the file that declares the route, and its address there."""
    claimed = _segments(claim.name)
    for path in _sources(tree, word):
        for method, address in _declarations(tree, path, word):
            if _fits(claimed, _segments(address), word) and (
                not method or claim.detail in ("", method, "HEAD")
            ):
                return path, address
    return None


def _sources(tree: Tree, word: str) -> list[str]:
    paths = [path for path in tree.files_with(word) if extension(path) in SOURCE]
    return sorted(path for path in paths if not is_test(path) and not is_fixture(path))[:_MAX_FILES]


def _page_file(tree: Tree, claim: Claim, word: str) -> str | None:
    """Return the file whose own path is the route, as Next.js and its kin have it."""
    claimed = _segments(claim.name)
    for path in tree.names.route_files:
        if word in path and (match := _PAGE_FILE.search(path)) and tree.version(path):
            if _segments(re.sub(r"/\([\w-]+\)", "", match[1])) == claimed:
                return path
    return None


def _may_be_composed(tree: Tree, claim: Claim, word: str) -> bool:
    """Say whether code still has the word as a prefix, a resource or an address of its own."""
    claimed = _segments(claim.name)
    literal = re.compile(
        rf"[\"'`]((?:[^\"'`\s]*/)?{word}(?:/[^\"'`\s]*)?)[\"'`]|resources? +:{word}\b"
    )
    for path in _sources(tree, word):
        declared = {address for _, address in _declarations(tree, path, word)}
        for line in mentions.lines_using(path, tree.read(path), word):
            for match in literal.finditer(line.decode(errors="replace")):
                address = match[1]
                if address is None:
                    return True
                parts = _segments(address)
                is_prefix = any(claimed[i : i + len(parts)] == parts for i in range(len(claimed)))
                if (
                    "/" in address
                    and is_prefix
                    and (address not in declared or b"RequestMapping" in line)
                ):
                    return True
    return False


class Routes(Kind):
    def resolve(self, tree: Tree, document: str, claim: Claim) -> Resolution:
        word = _word(claim)
        if word is None or (
            claim.weak and claim.name.count("/") == 1 and not _speaks_of_routes(claim)
        ):
            return UNKNOWN
        if proof := self.prove(tree, document, claim):
            return Resolution(Status.FOUND, proof.place)
        return UNKNOWN if _may_be_composed(tree, claim, word) else MISSING

    def word(self, claim: Claim) -> tuple[str, Scope]:
        return _word(claim) or "", Scope.CODE

    def prove(self, tree: Tree, document: str, claim: Claim) -> Proof | None:
        word = _word(claim) or ""
        if found := _declared(tree, claim, word):
            return Proof(found[0], "route")
        page = _page_file(tree, claim, word)
        return Proof(page, "route") if page else None

    def is_excused(
        self, history: History, document: str, claim: Claim, wording: Wording, loss: Loss
    ) -> bool:
        is_plain = claim.weak and claim.name.count("/") == 1
        return (
            wording.says("foreign")
            or (is_plain and wording.is_doubtful)
            or wording.is_set_in("reader")
        )

    def successor(
        self, history: History, document: str, claim: Claim, loss: Loss
    ) -> Successor | None:
        proof, step = loss
        found = _declared(history.part(step - 1, [proof.place]), claim, _word(claim) or "")
        if found is None:
            return None
        old, current = found[1], history.checkout.text(proof.place)
        rename = renames.substitution(
            history, proof.place, step, old, r"[^\"'`\s]+", current.__contains__
        )
        if rename is None:
            return None
        exact = claim.text.endswith(old)
        text = claim.text.removesuffix(old) + rename.name if exact else rename.name
        return Successor(f"renamed to {rename.name}", text, rename.certain and exact)


def _speaks_of_routes(claim: Claim) -> bool:
    """A lone `/name` is more often an agent's slash command."""
    return bool(
        re.search(
            r"(?i)\b(?:routes?|endpoints?|api|http|requests?|url)\b",
            f"{claim.block} {claim.lead} {claim.headings}",
        )
    )


KIND = Routes()
