"""Libraries and languages that a document says the project uses, and their versions."""

import re
from collections.abc import Iterator

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.verify.claims.reference import Reference, is_package_name
from truelore.verify.code import declared_dependencies, usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.declared_dependencies import release_parts
from truelore.verify.code.filetypes import enclosing_folders, folder_of, is_fixture
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal, Rename
from truelore.verify.filters import document_type, external_names
from truelore.verify.history import word_search
from truelore.verify.history.history import History
from truelore.verify.history.word_search import FileScope
from truelore.verify.kinds.base import MISSING, UNKNOWN, Kind, Resolution, Status
from truelore.verify.languages import registry
from truelore.verify.requirements import versions, wording

_REQUIREMENT = lazy(
    r"((?:@[\w.-]+/)?[A-Za-z][\w./-]*?)(?:\[[\w,]+\])?"
    r"(?: ?(?:[=~>]=|@) ?[\^~v]?| v?)(\d+(?:\.\d+)*)(?:\.x)?"
)
_PROSE_NUMBER = lazy(r" (?:v|version |>= ?)?(\d{1,2}(?:\.\d+){0,2})(?:\.x)?\+?(?![\w%/-]|\.\d)")
_NAME_BEFORE = lazy(r"(?<![\w./-])([A-Za-z][\w.-]*\w)[`*]*$")
# A number after one of these is a count, not a version.
_COUNTED = """
    step phase stage part option example section table figure level tier round rule case the
    and version chapter page line item task layer method pattern top last first for with about
    """.split()
_PROSE_LIBRARY = lazy(
    r"(?:ses?|sing|uilt with|uilt on|epends? on|owered by) \**([A-Za-z][\w-]{2,}+)"
    r"(?=\**(?:[.,;:)]|$| (?:for|as|to|and|with|v?\d)\b))",
    re.MULTILINE,
)
_NUMBER = lazy(r"\d+(?:\.\d+)*")
_LAUNCHER = registry.pattern(lambda language: language.package_launchers)
_STATES_A_REQUIREMENT = lazy(
    r"\b(?:requires?|required|requirements?|prerequisites?|needs?|uses?|using|built|stack|depend\w+"
    r"|pinned|minimum|at least|install\w*|setup|runtime|framework|language|style|targets?)\b",
    re.IGNORECASE,
)


def _agrees(name: str, stated: str, spec: str) -> bool:
    """Say whether a version is of a release that the constraint allows. Patches never disagree."""
    bounds = [versions.parse(number) for number in _NUMBER.findall(spec)]
    version = versions.parse(stated)
    if not bounds:
        return True
    depth = min(2 if version[0] == 0 else release_parts(name) or 1, len(version))
    release = version[:depth]
    if any(bound[:depth] == release[: len(bound)] for bound in bounds):
        return True
    is_compatible = re.search(r"\^|~>", spec) and 0 < version[0] == bounds[-1][0]
    return bool(is_compatible or ">" in spec.replace("~>", "")) and release > bounds[0][:depth]


def _constraints(
    checkout: Checkout, tree: Tree, document: str, claim: Claim
) -> dict[str, list[str]]:
    """Return the manifests that declare the name: the document's own package's, or else all."""
    name = declared_dependencies.normal_name(claim.name)
    if release_parts(name) or isinstance(tree, Checkout):
        found = declared_dependencies.declared(tree).get(name, {})
    else:
        paths = [path for path in tree.files_with(claim.name.lower()) if not is_fixture(path)]
        paths += declared_dependencies.declared(checkout).get(name, ())  # In any letter case.
        found = {
            path: specs
            for path in paths
            if (specs := declared_dependencies.dependencies(tree, path).get(name))
        }
    for folder in enclosing_folders(document)[:-1]:
        if own := {path: specs for path, specs in found.items() if folder_of(path) == folder}:
            return own
    return dict(sorted(found.items(), key=lambda entry: entry[0].count("/")))


def in_span(text: str) -> list[Reference]:
    if is_package_name(text):
        return [Reference("dependency", text, text, 0, weak=True)]
    match = _REQUIREMENT.fullmatch(text)
    return [Reference("dependency", text, match[1], 0, match[2], weak=True)] if match else []


def in_prose(source: str) -> Iterator[Reference]:
    for match in _PROSE_NUMBER.finditer(source):
        name = _NAME_BEFORE.search(source, max(0, match.start() - 40), match.start())
        if not name or name[1].lower() in _COUNTED:
            continue
        if not (name[1].islower() and match[0].strip().isdigit() and "`" not in name[0]):
            text = source[name.start() : match.end()]
            yield Reference("dependency", text, name[1], name.start(), match[1], weak=True)
    for match in _PROSE_LIBRARY.finditer(source):
        yield Reference("dependency", match[1], match[1], match.start(1), weak=True)


class Library(Kind):
    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        name = declared_dependencies.normal_name(claim.name)
        constraints = _constraints(checkout, checkout, document, claim)
        for path, specs in constraints.items():
            if not claim.detail or any(_agrees(name, claim.detail, spec) for spec in specs):
                return Resolution(Status.FOUND, path)
        if constraints:
            return Resolution(Status.MISSING, next(iter(constraints)))
        # Code that still names it may get it another way: built in, or through another package.
        is_used = any(usages.first_use(checkout, each) for each in (claim.name.lower(), claim.name))
        return UNKNOWN if is_used else MISSING

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        if now.place or release_parts(claim.name):
            return True
        known = word_search.in_manifests(history)
        return known is None or known.issuperset(word_search.letter_runs(claim.name.encode()))

    def search_word(self, claim: Claim) -> tuple[str, FileScope]:
        return claim.name.lower(), FileScope.MANIFESTS

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        name = declared_dependencies.normal_name(claim.name)
        for path, specs in _constraints(checkout, tree, document, claim).items():
            # A version that an open range merely allowed was never the manifest's.
            exact = [re.sub("[>^]", "", spec) for spec in specs if _NUMBER.search(spec)]
            if not claim.detail or any(_agrees(name, claim.detail, spec) for spec in exact):
                return Proof(path, "dependency")
        return None

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        context, checkout = wording.context(claim), history.checkout
        if context.says_nearby("reader") or document_type.is_shipped_skill(document):
            return True
        if not claim.detail:
            if declared_dependencies.normal_name(claim.name) in declared_dependencies.normal_name(
                folder_of(document)
            ):
                return True  # The folder holds a copy of it.
            fetched = (
                rf"(?i)\b(?:{_LAUNCHER().pattern}|install) (?:-\S+ )*{re.escape(claim.name)}\b"
            )
            if re.search(fetched, checkout.text(document)):
                return True  # The reader fetches it separately.
            return context.says("example") or external_names.is_indirect_dependency(checkout, claim)
        is_ours = document_type.is_for_contributors(document) or document_type.is_readme(document)
        place = removal.proof.place
        is_inside = folder_of(place) in enclosing_folders(document)
        if declared_dependencies.is_incidental(place) and not is_inside:
            return True
        if not is_ours and not (release_parts(claim.name) and wording.says_lowest(context)):
            return True  # A tutorial names the versions that it was tried with.
        if wording.is_an_aside(context) or "tested" in context.sentence.lower():
            return True
        if wording.is_about_another_release(document, claim, context):
            return True
        above = f"{claim.lead} {claim.headings}"
        if release_parts(claim.name) and not wording.is_a_label(context):
            above = ""
        stated = _STATES_A_REQUIREMENT.search(f"{context.sentence} {above}")
        is_requirement = stated or document_type.is_agent_file(document)
        return context.says("about_a_release") or not is_requirement

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        checkout = history.checkout
        for path, specs in _constraints(checkout, checkout, document, claim).items():
            if claim.detail and (number := _NUMBER.search(specs[0])):
                version = ".".join(number[0].split(".")[: claim.detail.count(".") + 1])
                head, _, tail = claim.text.rpartition(claim.detail)
                change = f"{path} now asks for `{specs[0]}`; it changed"
                return Rename(change, head + version + tail, certain=False)
        return None
