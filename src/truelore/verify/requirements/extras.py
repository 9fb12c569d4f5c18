"""The extras, features and dependency groups of the project's own packages."""

import re
from collections.abc import Iterable, Iterator, Mapping

from truelore.core.findings import Claim
from truelore.verify.claims import shell
from truelore.verify.claims.reference import Command, Reference, Token
from truelore.verify.code import declared_dependencies, typos
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.declared_dependencies import normal_name
from truelore.verify.code.filetypes import basename
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal, Rename, StaticError
from truelore.verify.filters import document_type
from truelore.verify.history.history import History
from truelore.verify.kinds.base import UNKNOWN, Kind, Resolution, Status
from truelore.verify.requirements import wording

# A claim's `name` is the package. Its `detail` is one of these, a space, and the option's name.
EXTRA, FEATURE, GROUP = "extra", "feature", "group"
HERE = "."  # Stands for the package that a command is run in.

_WITH_EXTRAS = r"(?P<name>[A-Za-z][\w.-]*|\.[\w./-]*)['\"]?\[(?P<extras>[\w, .-]+)\]"
_CARGO_DEPENDENCY = (
    r"(?m)^ *(?:(?P<name>[\w-]+) *= *\{[^{}]{0,300}?|\[[\w.-]*dependencies\.(?P<table>[\w-]+)\]"
    r"[^\[]{0,300}?)(?<![\w-])features *= *\[(?P<features>[^\[\]]*)\]"
)
_PYTHON_TOOLS = r"(?:\S*/)?(?:pip[\d.x]*|python[\d.]*|py|uvx?|poetry|pdm|pipenv|rye|pixi)"
# Nearly every project has these, the reader's too.
_CONVENTIONAL = frozenset("all cli dev doc docs full lint test testing tests".split())
_OPTIONS = {
    "uv": {EXTRA: "--extra --no-extra", GROUP: "--group --only-group --no-group"},
    "poetry": {EXTRA: "-E --extras", GROUP: "--with --without --only"},
    "cargo": {FEATURE: "--features -F"},
}


def _references(form: str, package: str, items: Iterable[Token]) -> Iterator[Reference]:
    for word, offset in items:
        owner, _, name = word.rpartition("/")  # Cargo's `package/feature`.
        if re.fullmatch(r"\w[\w.+-]*", name) and (form, name) != (GROUP, "main"):
            detail = f"{form} {name}"
            yield Reference("dependency", word, owner or package, offset, detail, weak=True)


def in_requirement(text: str, offset: int = 0) -> Iterator[Reference]:
    """Read a requirement such as `shop[cache]>=2`, which may be in quotes, unless it is pinned."""
    if match := re.match(rf"['\"]?{_WITH_EXTRAS}(?:$|['\">@; ])", text):
        items = re.finditer(r"[\w.-]+", match["extras"])
        tokens = [(item[0], offset + match.start("extras") + item.start()) for item in items]
        yield from _references(EXTRA, HERE if match["name"][0] == "." else match["name"], tokens)


def in_command(command: Command) -> Iterator[Reference]:
    words, program = command.words, command.program
    if program.startswith("-") and command.line.endswith("uv run ", 0, words[0][1]):
        program, words = "uv", [("uv", 0), ("run", 0), *words]  # Its options outlast the wrapper.
    if re.fullmatch(_PYTHON_TOOLS, program):
        for word, offset in words[1:]:
            yield from in_requirement(word, offset)
    if program not in _OPTIONS:
        return
    package = next((name for name, _ in shell.option_values(words, "-p", "--package")), HERE)
    if program != "cargo" and package[0].isdigit():  # uv's `-p` chooses a Python.
        package = HERE
    subcommand, *operands = [word for word, _ in words[1:] if word[0] != "+"] or [""]
    if subcommand == "add" or (program == "cargo" and subcommand.endswith("install")):
        if re.search(r"--vers(?:ion)?\b|@[\^~=]?\d", command.line):
            return  # An old release keeps its features.
        is_named = operands and not operands[0].startswith("-")
        if not is_named and "--path" not in operands:
            return
        package = re.split(r"[@=<>]", operands[0])[0] if is_named else HERE
    for form, options in _OPTIONS[program].items():
        if form != GROUP or subcommand not in ("add", "remove"):  # Adding makes the group.
            yield from _references(form, package, shell.option_values(words, *options.split()))


def in_sample(text: str) -> Iterator[Reference]:
    """Read a sample of the reader's Cargo.toml or pyproject.toml."""
    for match in re.finditer(_CARGO_DEPENDENCY, text) if "features" in text else ():
        listed = re.sub("#.*", lambda comment: " " * len(comment[0]), match["features"])
        items = re.finditer(r'"([^"\n]+)"', listed)
        tokens = [(item[1], match.start("features") + item.start(1)) for item in items]
        yield from _references(FEATURE, match["name"] or match["table"], tokens)
    for string in re.finditer(r'"[\w.-]+\[[^"\n]+"', text):
        yield from in_requirement(string[0], string.start())


def _manifests(tree: Tree, claim: Claim) -> list[str]:
    """Return the manifests of the named package, or those of any package that a command runs in."""
    files = (
        r"Cargo\.toml" if claim.detail.startswith(FEATURE) else r"pyproject\.toml|setup\.(?:py|cfg)"
    )
    if claim.name == HERE:
        paths = tree.files_named(files)
    else:
        paths = declared_dependencies.own_packages(tree).get(normal_name(claim.name), [])
    paths = [path for path in paths if re.fullmatch(files, basename(path))]
    return [path for path in paths if not declared_dependencies.is_imitation(path)]


def _offered(tree: Tree, claim: Claim, path: str) -> Mapping[str, str]:
    package = declared_dependencies.package(tree, path)
    return package.groups if claim.detail.startswith(GROUP) else package.extras


def _offering(tree: Tree, claim: Claim) -> str | None:
    form, name = claim.detail.split()
    spell = str if form == FEATURE else normal_name
    paths = _manifests(tree, claim)
    return next((p for p in paths if spell(name) in map(spell, _offered(tree, claim, p))), None)


def _may_be_computed(tree: Tree, claim: Claim, path: str) -> bool:
    """Say whether a build script or a plugin may give the package extras that we cannot read."""
    text, name = tree.text(path), re.escape(claim.detail.split()[1])
    if basename(path) == "setup.py":
        is_unread = "extras_require" in text and not _offered(tree, claim, path)
        return is_unread or bool(re.search(rf"[\"']{name}[\"']|\b{name} ?=", text))
    return bool(re.search(r"dynamic *= *\[[^\]]*optional-dependencies", text))


class Extra(Kind):
    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        if place := _offering(checkout, claim):
            return Resolution(Status.FOUND, place)
        paths = _manifests(checkout, claim)
        if not paths or any(_may_be_computed(checkout, claim, path) for path in paths):
            return UNKNOWN
        return Resolution(Status.MISSING, paths[0])

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        place = _offering(tree, claim)
        return Proof(place, "dependency") if place else None

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        context = wording.context(claim)
        if wording.is_about_another_release(document, claim, context):
            return True
        if claim.name != HERE or wording.is_for_contributors(document, claim):
            return False
        if claim.detail.split()[1] in _CONVENTIONAL and not document_type.is_readme(document):
            return True
        return context.says_nearby("reader") or document_type.is_shipped_skill(document)

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        (form, old), place = claim.detail.split(), removal.proof.place
        before, after, now = (
            _offered(history.tree(step), claim, place)
            for step in (removal.step - 1, removal.step, history.now)
        )
        body = before.get(old, "").strip("[]")
        added = [name for name in after if name not in before and name in now]
        same = [name for name in added if body and after[name].strip("[]") == body]
        if len(same) != 1:
            return None
        text = claim.text.removesuffix(old) + same[0]
        return Rename(f"the {form} was renamed to {same[0]}", text, certain=True)

    def static_error(self, checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
        form, name = claim.detail.split()
        for path in _manifests(checkout, claim) if claim.name != HERE else ():
            for real in _offered(checkout, claim, path):
                if typos.is_typo(name, real):
                    evidence = f"{path} has no {form} `{name}`"
                    return StaticError(evidence, claim.text.removesuffix(name) + real)
        return None
