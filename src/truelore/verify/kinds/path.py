"""Files and folders named in text."""

import posixpath
import re
from collections.abc import Iterator

from truelore.core.findings import Claim, Finding
from truelore.core.patterns import lazy
from truelore.documents.outline import Block
from truelore.verify.claims.reference import (
    HOST,
    ROUTE,
    UNKNOWN_FOLDER,
    CodeBlock,
    Command,
    Reference,
    Token,
    is_package_name,
)
from truelore.verify.code import ignored_paths, typos
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import (
    basename,
    enclosing_folders,
    extension,
    folder_of,
    has_known_suffix,
    is_demo,
    is_fixture,
    is_in_docs,
    is_source,
    is_test,
    join,
)
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal, Rename, StaticError
from truelore.verify.filters import document_type, external_names
from truelore.verify.history import file_renames
from truelore.verify.history.history import History
from truelore.verify.kinds.base import MISSING, UNKNOWN, Kind, Resolution, Status
from truelore.verify.languages import registry

_PATH = lazy(
    r"([\w.@+][\w.@+/\[\]-]*?)(?::\d+(?:[-:,]\d+)*|#[\w-]+|::?([A-Za-z_][\w:.]*)(?:\(\))?)?"
)
_BARE_FILES = registry.pattern(lambda language: language.bare_files, r"{}|\.[a-z][\w.-]+")
_PROSE_PATH = lazy(r"(?<![^\s(*\"'])@?(?:[\w.-]++/)++[\w-]++(?:\.\w++)++(?![\w/*<{])")
_FILE_IN_CELL = lazy(r"\|? *\**([a-z\d]+(?:[-_][a-z\d]+)+\.\w+)\** *\|")
_DIAGRAM_ENTRY = lazy(r"([│|\s]*[├└|`+][─-]+ ?)(\S+)")
_READERS_FOLDER = lazy(r"(?:my|your)[-_][\w-]+/?$|~/|\$HOME")
_PLAIN_PATH = lazy(r"[\w.@+\[\]/-]+")
# Their arguments are things that they create, remove or fetch.
_NO_CLAIMS = (
    "mkdir touch rm rmdir echo printf tee curl wget git gh ssh scp docker ln tar unzip".split()
)
_OUTPUT_FLAGS = lazy(r">+|\d>+|-o|-O|--out(?:put|file|dir)?(?:-\w+)?|--(?:dest|target|log)\S*")
# Any project may have these, so a document that names one may well mean the reader's.
_CONVENTIONAL = registry.pattern(
    lambda language: language.conventional_stems,
    r"^\.(?!github/(?:workflows|scripts|actions)/)[a-z]"
    r"|^(?:(?:readme|agents|claude|gemini|changelog|contributing|skill|memory)\.md"
    r"|[\w.-]+\.config\.\w+"
    r"|(?:index|main|app|config|settings|server|manifest|docker-compose|compose|\w+[-.]lock|{})\.\w+"
    r"|\w+\.lock|\w+file|[\w-]+/?"
    r"|(?:src|cmd|app|config)/(?:index|main|app|lib|config)\.\w+)$",
    re.IGNORECASE,
)
# Named for one tool and purpose, as `.python-version` is; `.env` or `.npmrc` may be the reader's.
_TOOL_FILE = lazy(r"\.[a-z]+(?:-[a-z]+)+")
_STUB = registry.pattern(lambda language: language.stub_files)
_INVENTED = lazy(r"(?:my|your|foo|some)[-_.]", re.IGNORECASE)


def _in_word(word: str, offset: int = 0, folder: str = "") -> list[Reference]:
    """Return the path that `word` names, and the symbol of a `path::symbol`."""
    match = _PATH.fullmatch(word.replace("\\", "/") if has_known_suffix(word) else word)
    if not match or HOST.match(word) or "..." in word or "//" in word:
        return []
    path, symbol = match[1], match[2]
    has_suffix = has_known_suffix(path)
    if not (has_suffix or "/" in path or _BARE_FILES().fullmatch(path)) or not path.strip("./"):
        return []
    if symbol and not is_source(path):
        return []
    weak = not (has_suffix and "/" in path)
    skip = 1 if path.startswith("@") and has_suffix else 0  # An agent file's import.
    found = [
        Reference("path", word[skip : len(path)], path[skip:], offset + skip, "", folder, weak)
    ]
    if symbol:
        found.append(Reference("symbol", symbol, symbol, offset + match.start(2)))
    return found


def in_arguments(words: list[Token], folder: str) -> Iterator[Reference]:
    """Yield the paths that a command reads."""
    previous = ""
    for word, offset in words:
        if word.startswith("<<"):
            return
        may_be_path = ("/" in word or "." in word[1:]) and not word.startswith("@")
        if may_be_path and not _OUTPUT_FLAGS.fullmatch(previous):
            start = offset + 1 if word[0] in "'\"" else offset
            for found in _in_word(word.strip("'\""), start, folder):
                yield found._replace(detail="argument", weak=found.weak or found.kind != "path")
        previous = word


def _tail(claim: Claim) -> str:
    return posixpath.normpath(claim.name).lstrip("/")


def _candidates(document: str, claim: Claim) -> list[str]:
    """Return the places that the path can mean as written, the nearest to the document first."""
    name = claim.name.lstrip("/")
    names = [posixpath.join(claim.folder, name), name] if claim.folder else [name]
    places = (
        posixpath.normpath(join(base, each))
        for each in names
        for base in enclosing_folders(document)
    )
    return [place for place in dict.fromkeys(places) if place.partition("/")[0] not in ("..", "")]


def _is_drawn(claim: Claim) -> bool:
    """A layout is drawn with lines, or with indents alone."""
    is_indented = claim.block.startswith("  ") and claim.block.strip() == claim.text
    return claim.detail == "diagram" or (is_indented and not claim.text.startswith("./"))


def _as_package(history: History, claim: Claim, removal: Removal) -> Rename | None:
    """A module that grows is split into a folder of its name."""
    folder, suffix = posixpath.splitext(removal.proof.place)
    is_new = history.checkout.is_folder(folder) and not history.tree(removal.step - 1).is_folder(
        folder
    )
    if not (is_new and is_source(removal.proof.place) and claim.text.endswith(suffix)):
        return None
    return Rename(f"split into {folder}/", f"{claim.text.removesuffix(suffix)}/", certain=False)


class PathKind(Kind):
    names_file = True

    def in_span(self, text: str) -> list[Reference]:
        if (route := ROUTE.fullmatch(text)) and has_known_suffix(route[2]):
            return [Reference("path", route[2], route[2], 0, weak=True)]
        return [] if is_package_name(text) else _in_word(text)

    def in_prose(self, block: Block, source: str) -> Iterator[Reference]:
        for match in _PROSE_PATH.finditer(source) if "/" in block.text else ():
            yield from (found._replace(weak=True) for found in _in_word(match[0], match.start()))
        if block.kind == "row" and (cell := _FILE_IN_CELL.match(source)) and is_source(cell[1]):
            yield from _in_word(cell[1], cell.start(1))

    def in_command(self, command: Command) -> Iterator[Reference]:
        program, words = command.program, command.words
        if program not in _NO_CLAIMS and program not in registry.task_runners():
            yield from in_arguments(
                words[:-1] if program in ("cp", "mv") else words, command.folder
            )

    def in_code_block(self, block: CodeBlock) -> Iterator[tuple[int, Reference]]:
        """Read a diagram. Its top line, often the project's name, becomes the claims' folder."""
        top = ""
        parents: list[tuple[int, str]] = []
        for index, text in enumerate(block.lines if block.is_diagram else ()):
            entry = _DIAGRAM_ENTRY.match(text)
            if not entry:
                words = text.strip("│| \t").split()
                if words and (text[0] not in "│| \t" or _READERS_FOLDER.match(words[0])):
                    top, parents = words[0].rstrip("/"), []
                continue
            indent, name = len(entry[1]), entry[2]
            parents = [parent for parent in parents if parent[0] < indent]
            parents.append((indent, name.rstrip("/")))
            path = "/".join(part for _, part in parents)
            if _PLAIN_PATH.fullmatch(path) and ".." not in path and not _READERS_FOLDER.match(top):
                yield index, Reference("path", name, path, indent, "diagram", top, weak=True)

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        places = _candidates(document, claim)
        for place in places:
            real = checkout.real_path(place)
            if real is None:
                return UNKNOWN
            if checkout.exists(real):
                is_nearest = place == places[0] or "/" not in _tail(claim)
                return Resolution(Status.FOUND if is_nearest else Status.LOOSE, real)
        tail = _tail(claim)
        if claim.detail == "diagram" and claim.folder.strip("."):  # That folder, wherever it is.
            drawn = checkout.ending_with(posixpath.normpath(join(claim.folder, tail)))
            if place_now := next((path for path in drawn if not is_fixture(path)), None):
                return Resolution(Status.FOUND, place_now)
        if matches := checkout.ending_with(tail):
            return Resolution(Status.LOOSE if "/" in tail else Status.FOUND, matches[0])
        if not extension(tail) and not claim.name.endswith("/"):  # A module, named as imports do.
            for place in places:
                modules = (f"{place}.{suffix}" for suffix in registry.file_types())
                if module := next(filter(checkout.version, modules), None):
                    return Resolution(Status.FOUND, module)
        return MISSING if places and claim.folder != UNKNOWN_FOLDER else UNKNOWN

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        for place in _candidates(document, claim):
            if place == now.place:
                return False
            if history.ever_had(place):
                return True
        return now.status is Status.MISSING and bool(history.names.ending_with(_tail(claim)))

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        place = next((place for place in _candidates(document, claim) if tree.exists(place)), None)
        place = place or _only_match(tree, document, claim)
        return Proof(place, "path", whole_file=True) if place else None

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        tail, context, checkout = _tail(claim), self.context(claim), history.checkout
        is_manual = not document_type.is_for_contributors(document)
        if context.says("conditional") or external_names.is_made_by_reader(
            checkout, document, tail
        ):
            return True
        if "/" not in tail and context.says_nearby("naming"):
            return True  # It shows the form of a name.
        if is_manual and _is_drawn(claim) and context.says_nearby("example"):
            return True  # It draws the reader's project.
        if "/" not in tail and is_manual and context.says("made"):
            return True
        if history.file_log(removal.proof.place)[1].count("") >= 3:
            return True  # It comes and goes, as a release's notes do.
        earlier = {tail: list(history.names.ending_with(tail))}
        if "/" not in tail and ignored_paths.unknowable(checkout, earlier):
            return True  # It moved, and is now ignored there: each clone makes its own.
        # In a manual, a plain block of bare paths is some command's sample output.
        is_output = claim.detail == "listed" and extension(tail)
        if is_manual and (is_output or _INVENTED.match(basename(tail))):
            return True
        written = join(claim.folder, tail) if claim.detail == "diagram" else tail
        is_conventional = any(map(_CONVENTIONAL().search, (tail, written)))
        is_nearby = removal.proof.place.startswith(_own_folder(document))
        if is_conventional and not is_nearby and not context.says("ours"):
            is_page = is_in_docs(document)
            is_for_users = is_manual and (is_page or not document_type.is_readme(document))
            is_shipped = document_type.is_shipped_skill(document)
            if is_for_users or is_shipped or context.is_about_something_else:
                return True
        if is_source(tail) or not history.version(removal.proof.place, removal.step - 1):
            return False
        old = history.tree(removal.step - 1).read(removal.proof.place)
        was_a_program = not extension(tail) and (not old or b"\0" in old[:1024])  # It is built.
        return was_a_program or context.says("made") or _is_made_by_code(checkout, tail)

    def years_believed(self, document: str, claim: Claim, proof: Proof) -> int | None:
        """What a manual gives to a command is often an example."""
        is_manual = not document_type.is_for_contributors(document)
        return 3 if is_manual and claim.detail == "argument" else None

    def is_displaced(
        self, history: History, document: str, claim: Claim, removal: Removal, now: Resolution
    ) -> bool:
        move = file_renames.destination(history, removal.proof.place, removal.step)
        if move and move.path in _candidates(document, claim):
            return False  # It moved to another place that the same words reach.
        if is_fixture(now.place) and not document_type.is_for_contributors(document):
            return False  # A scaffold has it, so the reader's project will.
        # A bare folder name, or a path from any root, may be shorthand that still reads right.
        return bool(extension(claim.name)) or removal.proof.place.count("/") >= 2

    def is_intended(self, checkout: Checkout, finding: Finding, in_same_commit: bool) -> bool:
        """It is if it is a bare name, in a document that has the new one too."""
        new = finding.suggestion
        return "/" not in finding.text and bool(new and new in checkout.text(finding.file))

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        old = removal.proof.place
        move = file_renames.destination(history, old, removal.step)
        if move is None:
            return _as_package(history, claim, removal)
        tail, certain = _tail(claim), move.certain and claim.text == claim.name
        base = old.removesuffix(tail)
        if claim.name.startswith("../"):
            text = posixpath.relpath("/" + move.path, "/" + join(folder_of(document), claim.folder))
        elif move.path.startswith(base):
            text = re.sub(r"^(\./|/)?.*", r"\1", claim.name) + move.path.removeprefix(base)
        else:  # It left the folder that the text takes for granted.
            text, certain = move.path, certain and not claim.detail
        if claim.detail == "diagram":
            stays = folder_of(move.path) == folder_of(old) and "/" not in claim.text.strip("/")
            text, certain = (basename(move.path), move.certain) if stays else (text, False)
        # A name with spaces or punctuation needs quoting that only a person can choose.
        certain = certain and bool(_PLAIN_PATH.fullmatch(text))
        slash = "/" if claim.text.endswith("/") else ""
        return Rename(f"renamed to {move.path}", text + slash, certain)

    def static_error(self, checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
        if claim.weak or self.context(claim).is_doubtful or _CONVENTIONAL().search(_tail(claim)):
            return None
        places = _candidates(document, claim)
        # A skill for other projects is sure of its own files alone.
        for place in places[:1] if document_type.is_shipped_skill(document) else places:
            if real := checkout.names.by_lower_case.get(place.lower()):
                return StaticError(f"the letter case differs from {real}", _corrected(claim, real))
            near = _one_letter_from(checkout, place)
            if len(near) == 1 and _corrected(claim, near[0]) not in claim.block:
                return StaticError(f"it is one letter from {near[0]}", _corrected(claim, near[0]))
        return None

    def places(self, document: str, claim: Claim) -> list[str]:
        return _candidates(document, claim)

    def may_be_on_a_branch(self, claim: Claim) -> bool:
        return True

    def is_definite(self, claim: Claim) -> bool:
        return not claim.weak or (is_source(claim.name) and f"`{claim.text}" in claim.block)


def _one_letter_from(tree: Tree, place: str) -> list[str]:
    """Return the files that are one letter from `place`, in their name or their folder's."""
    folder, name = folder_of(place), basename(place)
    if not tree.is_folder(folder):
        same_name = tree.ending_with(name)
        beside = (p for p in same_name if folder_of(folder_of(p)) == folder_of(folder))
        return [p for p in beside if typos.is_typo(basename(folder), basename(folder_of(p)))]
    # `.yml` for `.yaml` is another form of the name.
    siblings = (p for p in tree.names.by_folder.get(folder, ()) if extension(p) == extension(name))
    return [path for path in siblings if folder and typos.is_typo(name, basename(path))]


def _own_folder(document: str) -> str:
    """Return the folder whose files a document may name without ambiguity; none at the root."""
    if document.startswith(".") and "/" in document:  # One tool's files know each other.
        return document.partition("/")[0] + "/"
    return (folder_of(document) or "/") + "/"


def _only_match(tree: Tree, document: str, claim: Claim) -> str | None:
    """Return the one file that a shortened path can have meant, unless it may be a coincidence."""
    tail = _tail(claim)
    if _TOOL_FILE.fullmatch(tail) and document_type.is_for_contributors(document):
        # Each package may have its own, and the text holds while any does.
        copies = (path for path in tree.ending_with(tail) if tree.version(path))
        return next((path for path in copies if not (is_fixture(path) or is_test(path))), None)
    if _CONVENTIONAL().search(tail) or not (extension(tail) or claim.name.endswith("/")):
        return None
    matches = [path for path in tree.ending_with(tail) if not is_fixture(path)]
    nearby = [path for path in matches if path.startswith(_own_folder(document))]
    if nearby or document_type.is_shipped_skill(document):
        return nearby[0] if len(nearby) == 1 else None
    if len(matches) != 1 or (claim.detail == "diagram" and is_test(matches[0])):
        return None
    if is_demo(matches[0]) and matches[0].partition("/")[0] not in claim.block:
        return None
    is_manual = not document_type.is_for_contributors(document)
    # A manual's reader has the copy that a generator makes, and never sees the tests' own app.
    if is_manual and ("/templates/" in matches[0] or (is_test(matches[0]) and not is_test(tail))):
        return None
    is_code = is_source(tail) and not _STUB().fullmatch(basename(tail))
    is_distinctive = not is_manual or "/" in tail
    return matches[0] if is_code or (is_distinctive and not is_test(matches[0])) else None


def _is_made_by_code(tree: Tree, tail: str) -> bool:
    """Say whether source code still names the file: then a run makes it, or the reader does."""
    quoted = re.compile(rb"[\"'`]" + re.escape(tail.encode()) + rb"[\"'`]")
    paths = (path for path in tree.files_with(tail) if is_source(path))
    return any(not is_test(path) and quoted.search(tree.read(path)) for path in paths)


def _corrected(claim: Claim, real: str) -> str:
    return "/".join(real.split("/")[-1 - _tail(claim).count("/") :])


KIND = PathKind()
