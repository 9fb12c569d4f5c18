"""The project's own version, in a snippet that tells a reader how to install it."""

import re
from collections.abc import Iterator
from functools import cache

from truelore.core.findings import Claim
from truelore.verify.claims.reference import Command, Reference
from truelore.verify.code import declared_dependencies
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import enclosing_folders
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal, Rename
from truelore.verify.filters import document_type
from truelore.verify.history.history import History
from truelore.verify.kinds.base import UNKNOWN, Kind, Resolution, Status
from truelore.verify.requirements import versions, wording
from truelore.verify.requirements.versions import NUMBER, Version

RELEASE = "release"  # A claim's `detail` is this, an operator and a version, with spaces between.

_VERSION = rf"(?P<sign>~>|~=|==|[~^=])? ?v?(?P<version>{NUMBER})(?![\w+-]|\.\w)"
_REPOSITORY = r"(?P<name>[\w.-]+/[\w.-]+?)(?:\.git)?"
# Each pattern, with the operator that a bare version has in it.
_SNIPPETS = (
    (rf'\{{:(?P<name>\w+), *"{_VERSION}"', "="),  # Mix
    (rf'^ *(?P<name>[\w-]+) *= *(?:\{{ *version *= *)?"{_VERSION}"', "^"),  # Cargo
    (rf"[\"'][\w-]+\.[\w.-]+:(?P<name>[\w.-]+):{_VERSION}[\"']", "="),  # Gradle
    (rf"<artifactId>(?P<name>[\w.-]+)</artifactId>\s*<version>{_VERSION}<", "="),  # Maven
    (rf'Include="(?P<name>[\w.-]+)" +Version="{_VERSION}"', "="),  # NuGet
    (rf"\bgem [\"'](?P<name>[\w.-]+)[\"'], *[\"']{_VERSION}[\"']", "="),  # Bundler
    (rf'^ *"(?P<name>[@\w./-]+)": *"{_VERSION}"', "="),  # npm and Composer
    (rf"\buses: *{_REPOSITORY}(?:/[\w./-]+)?@{_VERSION}", "^"),  # GitHub Actions
    (rf"\brepo: *https://[\w.]+/{_REPOSITORY}\s+rev: *[\"']?{_VERSION}", "^"),  # pre-commit
)
_ARGUMENT = rf"[\"']?(?P<name>@?[A-Za-z][\w./-]*)(?:\[[\w,-]+\])?(?:[@:]|(?=[=~]=)){_VERSION}[\"']?"
_INSTALLS = frozenset({"install", "add", "require", "i"})
# The text shows how to ask for some version, not which one to ask for.
_ANY_VERSION = (
    r"(?i)\b(?:specific|particular|exact|older|previous|certain|pin\w*|downgrad\w+|roll ?back"
    r"|replac\w+|latest|e\.g|for example|such as)\b"
)


@cache
def _snippets() -> list[tuple[re.Pattern[str], str]]:
    return [(re.compile(pattern, re.MULTILINE), sign) for pattern, sign in _SNIPPETS]


def _reference(match: re.Match[str], bare_sign: str, offset: int = 0) -> Reference:
    start = max(match.start("name"), match.string.rfind("\n", 0, match.start("version")) + 1)
    text = match.string[start : match.end("version")].lstrip()
    detail = f"{RELEASE} {match['sign'] or bare_sign} {match['version']}"
    start = offset + match.end("version") - len(text)
    return Reference("dependency", text, match["name"], start, detail, weak=True)


def in_sample(text: str) -> Iterator[Reference]:
    for pattern, sign in _snippets() if re.search(r"\d\.\d|@v?\d|\"\d", text) else ():
        yield from (_reference(match, sign) for match in pattern.finditer(text))


def in_command(command: Command) -> Iterator[Reference]:
    if not _INSTALLS.isdisjoint(word for word, _ in command.words[1:4]):
        for word, offset in command.words[2:]:
            if match := re.fullmatch(_ARGUMENT, word):
                yield _reference(match, "^" if command.program == "cargo" else "=", offset)


def _manifest(checkout: Checkout, claim: Claim) -> str | None:
    """Return the manifest that gives the version of the named package, if it is the project's."""
    packages = declared_dependencies.own_packages(checkout)
    paths = packages.get(declared_dependencies.normal_name(claim.name), [])
    if not paths and "/" in claim.name and not claim.name.startswith("@"):  # A repository.
        tops = declared_dependencies.by_folder(checkout).get("", [])
        tops = [path for path in tops if declared_dependencies.package(checkout, path).name]
        is_ours = claim.name.lower() in checkout.remote_names
        address = rf"\.com[:/]{re.escape(claim.name)}(?![\w-])"
        paths = [path for path in tops if is_ours or re.search(address, checkout.text(path))]
    paths = [path for path in paths if not declared_dependencies.is_incidental(path)]
    if len(paths) != 1:
        return None
    if not declared_dependencies.package(checkout, paths[0]).inherits_version:
        return paths[0]
    manifests = declared_dependencies.by_folder(checkout)
    for path in (p for folder in enclosing_folders(paths[0]) for p in manifests.get(folder, ())):
        package = declared_dependencies.package(checkout, path)
        if package.version and (not package.name or "[workspace" in checkout.text(path)):
            return path
    return None


def _released(tree: Tree, path: str) -> Version | None:
    """Return a manifest's version, unless it is one that is still being worked on."""
    version = declared_dependencies.package(tree, path).version
    return versions.parse(version) if re.fullmatch(NUMBER, version) else None


def _lag(claim: Claim, current: Version) -> int:
    """Return 0 if the snippet admits the version, 1 if it is behind it, and -1 if it is ahead."""
    _, sign, number = claim.detail.split()
    stated = versions.parse(number)
    parts = max(
        versions.fixed_parts(sign, stated),
        1 if sign == "~>" else min(versions.line_parts(stated), 2),
    )
    current, stated = versions.cut(current, parts), versions.cut(stated, parts)
    return (current > stated) - (current < stated)


class OwnVersion(Kind):
    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        path = _manifest(checkout, claim)
        if not path or not (current := _released(checkout, path)) or _lag(claim, current) < 0:
            return UNKNOWN
        return Resolution(Status.MISSING if _lag(claim, current) else Status.FOUND, path)

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        return not re.search(_ANY_VERSION, f"{claim.lead} {claim.block} {claim.headings}")

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        path = _manifest(checkout, claim) or ""
        # A release is often announced while the manifest still has a candidate for it.
        version = re.match(NUMBER, declared_dependencies.package(tree, path).version)
        is_current = version and not _lag(claim, versions.parse(version[0]))
        return Proof(path, "dependency", can_move=False) if is_current else None

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        if wording.is_about_another_release(document, claim, wording.context(claim)):
            return True
        if document_type.is_readme(document) or wording.is_about_setup(claim):
            return False
        # Elsewhere a snippet only sets the scene, until it names an old line of releases.
        stated = versions.parse(claim.detail.split()[2])
        current, parts = (
            _released(history.checkout, removal.proof.place) or (),
            versions.line_parts(stated),
        )
        return document_type.is_for_contributors(document) or current[:parts] == stated[:parts]

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        path, old = removal.proof.place, claim.detail.split()[2]
        current = declared_dependencies.package(history.checkout, path).version
        new = ".".join(current.split(".")[: old.count(".") + 1])
        # The manifest cannot show that its version has been published.
        change = f"{path} is at {current}; it left {old} behind"
        return Rename(change, claim.text.removesuffix(old) + new, certain=False)
