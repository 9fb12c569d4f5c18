"""Flags and subcommands of the project's own programs.

A claim's `folder` has the program and the subcommands before it, or nothing for a lone flag.
"""

import posixpath
import re
from collections.abc import Iterator, Sequence

from truelore.core.findings import Claim
from truelore.verify import keys
from truelore.verify.claims import command_lines
from truelore.verify.claims.command_lines import FLAG, OWN_PROGRAM
from truelore.verify.claims.page import Part
from truelore.verify.claims.reference import Command, Reference
from truelore.verify.code import usages
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import basename, is_code, is_fixture, is_source
from truelore.verify.code.tree import Tree, per_tree
from truelore.verify.code_names.lines import has_line
from truelore.verify.evidence import Proof, Removal, Rename
from truelore.verify.filters.moved_to_other_repo import has_moved_out
from truelore.verify.history.history import History
from truelore.verify.history.word_search import FileScope
from truelore.verify.kinds.base import MISSING, UNKNOWN, Kind, Resolution, Status
from truelore.verify.languages import registry
from truelore.verify.model import command_line, programs, spelling
from truelore.verify.model.command_line import Entry

# No project's claims are about these, so none is stored for them.
_SYSTEM_PROGRAMS = frozenset(
    """
    git gh docker kubectl helm curl wget pip pip3 brew apt apt-get sudo echo cat ls cp mv rm mkdir
    grep sed awk tar ssh chmod source export aws gcloud az systemctl go cargo
    """.split()
)
# Parsers supply these themselves.
_BUILT_IN = frozenset(
    "help completion version --help --version --install-completion --show-completion".split()
)
_NAMED = r"(?:(?i:alias).*|\b[A-Z_]*(?:OPT|FLAG|ARG)[A-Z_]*(?:: \S+)? = )"  # Or held in a constant.
_AS_NAME = r"(?i:name|long|flag|option)\w* ?[:=] ?[\"']{0}[\"']"


def _is_flag(claim: Claim) -> bool:
    return claim.name.startswith("--")


def _script(checkout: Checkout, claim: Claim) -> str | None:
    """Return the file that the command runs, if it names one."""
    program = claim.folder.partition(" ")[0]
    if program == OWN_PROGRAM or not ("/" in program or is_source(program)):
        return None
    paths = checkout.ending_with(posixpath.normpath(program))
    return paths[0] if len(paths) == 1 and checkout.version(paths[0]) else None


def _is_ours(checkout: Checkout, claim: Claim) -> bool:
    program = claim.folder.partition(" ")[0]
    names = {program, basename(program), program.partition(".")[0]}
    return program == OWN_PROGRAM or not names.isdisjoint(programs.own_programs(checkout))


@per_tree
def _files_naming(tree: Tree, name: str) -> list[str]:
    paths = {path for word in spelling.search_words(name) for path in tree.files_with(word)}
    return sorted(filter(usages.is_product, paths))


def _declarations(tree: Tree, claim: Claim, script: str | None) -> list[tuple[str, Entry]]:
    return _among(tree, [script], claim.name) if script else _in_any_file(tree, claim.name)


@per_tree
def _in_any_file(tree: Tree, name: str) -> list[tuple[str, Entry]]:
    return _among(tree, _files_naming(tree, name), name)


def _among(tree: Tree, paths: Sequence[str], written: str) -> list[tuple[str, Entry]]:
    name = command_line.normal_name(written)
    return [(p, each) for p in paths for each in command_line.entries(tree, p) if each.name == name]


def _may_be_declared(checkout: Checkout, claim: Claim, script: str | None) -> bool:
    """Say whether code may declare it in a way that the model does not read."""
    names = [claim.name, claim.name.replace("--no-", "--")] if _is_flag(claim) else [claim.name]
    if len(set(names)) > 1 and _declarations(checkout, claim._replace(name=names[1]), script):
        return True
    if script:
        return any(usages.lines_using(script, checkout.read(script), claim.name))
    bare = claim.name.removeprefix("--")
    quoted = re.compile(
        rf"[\"'`]{re.escape(claim.name)}[\"'`=]|{_NAMED}[\"']{re.escape(bare)}[\"']".encode()
    )
    # A helper of the project's own may stand in for the parser's method.
    in_call = re.compile(rf"\(\s*(?:[\"']-\w[\"'],\s*)?[\"']{re.escape(claim.name)}[\"'],".encode())
    for path in _files_naming(checkout, claim.name):
        data, is_parser = checkout.read(path), bool(command_line.entries(checkout, path))
        if not claim.folder and any(usages.lines_using(path, data, claim.name)):
            return True  # It may be the flag of a program that the project runs.
        if is_parser and any(map(quoted.search, usages.lines_using(path, data, bare))):
            return True
        if _is_flag(claim) and "-" in bare and has_line(checkout, path, bare, _AS_NAME):
            return True  # A table of options may describe it.
        if claim.name.encode() in data and in_call.search(data):
            return True
        stem = basename(path).partition(".")[0]
        if not _is_flag(claim) and "command" in path and stem in spelling.spellings(claim.name):
            return True  # Some parsers make a subcommand of each file.
    return False


class FlagKind(Kind):
    needs_source = True
    is_bound = True
    renames_every_use = True
    may_be_borrowed = True

    def in_span(self, text: str) -> list[Reference]:
        match = re.fullmatch(rf"(?:-\w(?:, ?| ?[/|] ?))?({FLAG})(?:[ =].*|/-\w)?", text)
        return [Reference("flag", match[1], match[1], match.start(1), weak=True)] if match else []

    def in_command(self, command: Command) -> Iterator[Reference]:
        for (word, offset), path in command_lines.in_command(command):
            program = path.partition(" ")[0]
            if program not in _SYSTEM_PROGRAMS and program not in registry.task_runners():
                yield Reference("flag", word, word, offset, folder=path, weak=True)

    def in_page(self, parts: Sequence[Part]) -> Iterator[tuple[Part, Reference]]:
        for part in parts:
            if part.lines and ("--" in part.source or "ommands:" in part.source):
                for (word, offset), path in command_lines.in_help(part.code()):
                    yield part, Reference("flag", word, word, offset, folder=path, weak=True)

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        script = self._own_script(checkout, claim)
        if claim.name in _BUILT_IN or (
            claim.folder and not script and not _is_ours(checkout, claim)
        ):
            return UNKNOWN
        if declared := _declarations(checkout, claim, script):
            commands = {"", *map(command_line.normal_name, claim.folder.split()[1:])}
            is_elsewhere = len(commands) > 1 and all(e.command not in commands for _, e in declared)
            return Resolution(Status.LOOSE if is_elsewhere else Status.FOUND, declared[0][0])
        return UNKNOWN if _may_be_declared(checkout, claim, script) else MISSING

    def _own_script(self, checkout: Checkout, claim: Claim) -> str | None:
        """Return the script that is run, unless it leaves its arguments to another file."""
        script = _script(checkout, claim)
        return script if script and command_line.entries(checkout, script) else None

    def search_words(self, checkout: Checkout, claim: Claim) -> list[tuple[str, FileScope]]:
        if self._own_script(checkout, claim) or _declarations(checkout, claim, None):
            return []
        return [(word, FileScope.CODE) for word in spelling.search_words(claim.name)]

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        script = self._own_script(checkout, claim)
        if now := _declarations(checkout, claim, script):  # Other subcommands still have it.
            command = command_line.normal_name(claim.folder.rpartition(" ")[2])
            homes = _declarations(checkout, claim._replace(name=command), script)
            paths = tree.versions_of(sorted({path for path, _ in now + homes}))
            then = _among(tree, paths, claim.name) if homes else []
            had_it = {each.command for _, each in then}
            if any(each.command not in had_it for _, each in now):
                return None  # It moved, perhaps to options that are shared.
            support = tuple({path for path, _ in then + now})
            places = (
                path
                for path, each in then
                if each.command == command and _has(checkout, path, command)
            )
            return next(
                (
                    Proof(p, "flag", support=support, change=f"`{command}` in {p} lost it")
                    for p in places
                ),
                None,
            )
        paths = [script] if script else _files_naming(tree, claim.name)
        # An everyday word is in many old files. Those that are no parsers today were none then.
        if not script and claim.name.lstrip("-").isalpha():
            paths = [
                p for p in paths if not checkout.version(p) or command_line.entries(checkout, p)
            ]
        then = [each for each in _among(tree, paths, claim.name) if _may_belong(tree, claim, *each)]
        return Proof(then[0][0], "flag") if then else None

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        is_lone = not claim.folder
        if is_lone and not command_line.entries(history.checkout, removal.proof.place):
            return True  # The whole program went, and the flag may be any other's.
        if is_lone and self.context(claim).says_nearby("foreign"):
            return True
        if _was_rewritten(history, removal) and any(
            any(usages.lines_using(path, history.checkout.read(path), word))
            for word in spelling.search_words(claim.name)
            for path in _files_naming(history.checkout, claim.name)
        ):
            return True
        return has_moved_out(history, document, claim, removal)

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        from truelore.verify.history import symbol_renames

        def holds(name: str) -> bool:
            renamed = claim._replace(name=name)
            return self.resolve(history.checkout, document, renamed).status is Status.FOUND

        place, step = removal.proof.place, removal.step
        if new := symbol_renames.substitution(history, place, step, claim.name, r"[\w-]+", holds):
            return Rename(f"renamed to {new.name}", new.name, new.certain)
        # A name that is derived from a field or a function is not spelt in the code.
        before, after = (command_line.entries(history.tree(n), place) for n in (step - 1, step))
        pairs = zip(before, after, strict=False) if len(before) == len(after) else ()
        names = {new.name for old, new in pairs if old.name == claim.name != new.name}
        if len(names) == 1 and holds(name := names.pop()) and name[0] == "-" == claim.name[0]:
            return Rename(f"replaced by {name}", name, certain=False)
        return None

    def triggers(self, claim: Claim) -> list[str]:
        name = keys.whole_key(claim.name)
        return [
            name,
            keys.whole_key(claim.name.removeprefix("--no-")),
            name + "command",
            name + "cmd",
        ]

    def is_definite(self, claim: Claim) -> bool:
        return False


def _may_belong(tree: Tree, claim: Claim, path: str, entry: Entry) -> bool:
    """A flag does not, if its file is one subcommand's and the command runs another."""
    commands = list(map(command_line.normal_name, claim.folder.split()[1:]))
    declared = [each.name for each in command_line.entries(tree, path) if each.name[0] != "-"]
    is_root = entry.command in programs.own_programs(tree) or basename(path).startswith(
        ("root", "main")
    )
    return (
        not (commands and entry.command)
        or len(declared) > 1
        or is_root
        or entry.command in commands
    )


def _was_rewritten(history: History, removal: Removal) -> bool:
    """Say whether most of a file's flags went at once. They may be in a form that is not read."""
    before = command_line.entries(history.tree(removal.step - 1), removal.proof.place)
    names = {each.name for each in before if each.name.startswith("--")}
    lost = [name for name in names if not _in_any_file(history.checkout, name)]
    return len(lost) > max(2, len(names) / 2)


def _has(checkout: Checkout, path: str, command: str) -> bool:
    is_kept = is_code(path) and not is_fixture(path)
    return is_kept and any(each.name == command for each in command_line.entries(checkout, path))


KIND = FlagKind()
