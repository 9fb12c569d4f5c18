"""Commands that run one of the project's own tasks."""

import posixpath
import re
from collections.abc import Iterator

from truelore.core.encoding import decode_loosely
from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.verify.claims import shell
from truelore.verify.claims.reference import UNKNOWN_FOLDER, Command, Reference, Token
from truelore.verify.code import declared_dependencies, typos
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import basename, enclosing_folders, folder_of, is_fixture, join
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal, Rename, StaticError
from truelore.verify.filters import document_type, external_names
from truelore.verify.filters.sentence_context import SentenceContext, is_placeholder
from truelore.verify.history.blame import Blame
from truelore.verify.history.history import History
from truelore.verify.kinds.base import MISSING, UNKNOWN, Kind, Resolution, Status
from truelore.verify.kinds.path import in_arguments
from truelore.verify.languages import registry
from truelore.verify.languages.base import TaskRunner, Tasks
from truelore.verify.model import programs

# Options that name the folder to run in, and options that lead to a manifest that we cannot tell.
_FOLDER_OPTIONS = ("-C", "--directory", "--prefix", "--cwd", "--dir", "-d")
_ELSEWHERE_FLAGS = ("-r", "--recursive", "--workspaces", "--if-present")
_ELSEWHERE_OPTIONS = (
    "-f --file --justfile -t --taskfile -w --workspace -ws --filter -F -g --global".split()
)
# Scripts that nearly every project has, the reader's too.
_CONVENTIONAL = frozenset(
    "dev build start test preview serve lint deploy all clean install setup".split()
)
_ABOUT_DEVELOPMENT = lazy(r"develop|contribut|from source|test(?:s|ing)\b|scripts|commands", re.I)


def _operands(command: Command) -> tuple[list[Token], str]:
    """Return a runner's arguments that are not options, and the folder that it runs in."""
    operands, folder, rest = [], command.folder, iter(command.words[1:])
    for word, offset in rest:
        option, _, value = word.partition("=")
        if word == "--" or word[0] in "<>" or word[1:2] == ">":
            break
        if option in _FOLDER_OPTIONS:
            folder = shell.enter(folder, value or next(rest, ("~", 0))[0])
        elif option in _ELSEWHERE_OPTIONS or option in _ELSEWHERE_FLAGS:
            folder = UNKNOWN_FOLDER
            if not value and option in _ELSEWHERE_OPTIONS:
                next(rest, None)
        elif not word.startswith("-") and not value and not word.isdigit():
            operands.append((word, offset))
    return operands, folder


def _runner(claim: Claim) -> TaskRunner:
    return registry.task_runners()[claim.detail]


def _tasks(tree: Tree, claim: Claim, path: str) -> Tasks:
    runner = _runner(claim)

    def compute(data: bytes) -> tuple[dict[str, str], bool]:
        try:
            bodies, is_complete = runner.parse(decode_loosely(data).replace("\r\n", "\n"))
        except (ValueError, RecursionError):
            return {}, False
        return bodies, is_complete  # Only plain tuples can be cached.

    return Tasks(*tree.derive(f"tasks {runner.name}", path, compute))


def _is_fragment(claim: Claim, path: str) -> bool:
    """Say whether the file is loaded by another manifest, and so belongs to no one folder."""
    return bool(re.fullmatch(_runner(claim).fragments, basename(path))) and not is_fixture(path)


def _manifests(
    checkout: Checkout, tree: Tree, document: str, claim: Claim
) -> tuple[list[str], list[str]]:
    """Return the manifests that the command runs in, nearest first, and all the others."""
    runner = _runner(claim)
    present = tree.files_named(f"{runner.files}|{runner.fragments or runner.files}")
    folders = list(enclosing_folders(document))
    if claim.folder:
        entered = [posixpath.normpath(join(folder, claim.folder)) for folder in folders]
        # `cd` into the clone itself, after `git clone`, leads to no folder of the project,
        # even if one without a manifest has the clone's name.
        if re.search(
            rf"\bclone .*[/ ]{re.escape(claim.folder)}(?:\.git)?(?![^\s;])", checkout.text(document)
        ):
            entered = [path for path in entered if path in map(folder_of, present)]
        folders = [path for path in entered if tree.is_folder(path)] or folders
        if runner.searches_parents:
            folders += [above for above in enclosing_folders(folders[0]) if above not in folders]
    own = [path for folder in folders for path in present if folder_of(path) == folder]
    found = dict.fromkeys(own + [path for path in present if _is_fragment(claim, path)])
    return list(found), [path for path in present if path not in found]


def _defining(tree: Tree, claim: Claim, paths: list[str]) -> str | None:
    name = claim.name.partition("::")[0]
    defined = {path: _tasks(tree, claim, path).bodies for path in paths}
    # make's `%: common-%` defines `lint` if there is a `common-lint`.
    forwards = [each["%"].split()[0] for each in defined.values() if each.get("%")]
    names = {name, *(target.replace("%", name) for target in forwards if "%" in target)}
    return next((path for path, bodies in defined.items() if not names.isdisjoint(bodies)), None)


def _task_file(tree: Tree, claim: Claim) -> str | None:
    """Return the file that defines the task by its name alone, as `examples/demo.rs` does."""
    paths = (
        path for tail in _runner(claim).task_files(claim.name) for path in tree.ending_with(tail)
    )
    return next(paths, None)


def _is_defined_unseen(checkout: Checkout, claim: Claim) -> bool:
    """Say whether code or a library may define the task in a way that no manifest shows."""
    runner = _runner(claim)
    if runner.separator:
        words = re.split("[._]", claim.name)
        for library in declared_dependencies.declared(checkout):
            if library.partition("-")[0] == words[0] or library.endswith("-" + "-".join(words)):
                return True
    if not (spelt := runner.spelling(claim.name)):
        return False
    return any(
        spelt in checkout.text(path) for path in checkout.files_with(*re.findall(r"\w+", spelt))
    )


def _with_wrapper(command: Command) -> Command:
    """Put back the `pdm run` of `pdm run lint`, since what it runs may be a script."""
    start = command.words[0][1] if command.words else 0
    wrapper = re.search(r"\b(\w+) (run) +$", command.line[max(0, start - 20) : start])
    if not wrapper or wrapper[1] not in registry.runners_by_program():
        return command
    words = [(wrapper[n], max(0, start - 20) + wrapper.start(n)) for n in (1, 2)]
    return command._replace(words=words + command.words)


def _references(runner: TaskRunner, command: Command) -> Iterator[Reference]:
    operands, folder = _operands(command)
    words = [word for word, _ in operands]
    invocation = runner.invocation(command.program, words) if words else None
    if not invocation:
        return
    given = operands[invocation.tasks.start :]
    if invocation.runs_files:
        yield from in_arguments(given, folder)
        return
    weak = invocation.weak or len(given) > 3
    options = runner.task_options.split()
    named = shell.option_values(command.words, *options) if options else operands[invocation.tasks]
    for index, (word, offset) in enumerate(named):
        task = re.fullmatch(runner.name_pattern, word)
        if task and not re.fullmatch(runner.built_in, task[1]):
            start = offset + task.start(1) if index else command.words[0][1]
            text = command.line[start : offset + task.end(1)]
            yield Reference("command", text, task[1], start, runner.name, folder, weak)


class CommandKind(Kind):
    reads_settings = True

    def in_command(self, command: Command) -> Iterator[Reference]:
        command = _with_wrapper(command)
        for runner in registry.runners_by_program().get(command.program, ()):
            yield from _references(runner, command)
            if runner.takes_paths:
                yield from in_arguments(command.words, command.folder)

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        own, others = _manifests(checkout, checkout, document, claim)
        if place := _defining(checkout, claim, own):
            is_nearest = place == own[0] or _is_fragment(claim, place)
            return Resolution(Status.FOUND if is_nearest else Status.LOOSE, place)
        if place := _defining(checkout, claim, others):
            is_anywhere = claim.folder == UNKNOWN_FOLDER
            return Resolution(Status.FOUND if is_anywhere else Status.LOOSE, place)
        if place := _task_file(checkout, claim):
            return Resolution(Status.FOUND, place)
        if _is_defined_unseen(checkout, claim):
            return UNKNOWN
        if claim.weak and declared_dependencies.is_declared(checkout, claim.name):
            return UNKNOWN  # An installed program, run through the package manager.
        if _runner(claim).builds_files and checkout.exists(claim.name) and "." in claim.name:
            return UNKNOWN
        if "/" in claim.name and _defining(
            checkout, claim._replace(name=basename(claim.name)), own
        ):
            return UNKNOWN  # `make lint/test` is short for two commands.
        if external_names.is_in_another_clone(checkout, document, claim):
            return UNKNOWN
        return Resolution(Status.MISSING, own[0]) if own else MISSING

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        own, others = _manifests(checkout, tree, document, claim)
        if claim.name not in _CONVENTIONAL:
            own += [path for path in others if not declared_dependencies.is_imitation(path)]
        if place := _defining(tree, claim, own):
            return Proof(place, "command")
        place = _task_file(tree, claim)
        return Proof(place, "command", whole_file=True) if place and not is_fixture(place) else None

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        if _is_the_product(history.checkout, claim):
            return not document_type.is_for_contributors(document)
        return claim.name in _CONVENTIONAL and not _runs_here(document, claim, self.context(claim))

    def is_displaced(
        self, history: History, document: str, claim: Claim, removal: Removal, now: Resolution
    ) -> bool:
        """A line that was written after the task left may mean the package that still has it."""
        return Blame(history, document).edit_steps(claim)[0] < removal.step

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        proof, step = removal
        if proof.whole_file:
            return None
        before, after, now = (
            _tasks(history.tree(each), claim, proof.place).bodies
            for each in (step - 1, step, history.now)
        )
        new = [name for name in after if name not in before and name in now]
        body = before.get(claim.name)
        same = [name for name in new if body and after[name] == body]
        letters = re.sub(r"\W|_", "", claim.name)
        alike = [name for name in now if re.sub(r"\W|_", "", name) == letters]
        for name in same if len(same) == 1 else alike[:1]:
            is_split = len([each for each in new if each.startswith(claim.name)]) > 1
            text = claim.text.removesuffix(claim.name) + name
            return Rename(f"renamed to {name}", text, same == [name] and not is_split)
        return None

    def static_error(self, checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
        own, _ = _manifests(checkout, checkout, document, claim)
        context = self.context(claim)
        if not own or claim.folder == UNKNOWN_FOLDER or is_placeholder(claim.name):
            return None
        defined = [_tasks(checkout, claim, path) for path in own]
        is_for_users = not document_type.is_for_contributors(document)
        if context.is_about_another_project or (is_for_users and _is_the_product(checkout, claim)):
            return None
        evidence = f"{own[0]} has no {_runner(claim).noun} `{claim.name}`"
        for name in (name for each in defined for name in each.bodies):
            if typos.is_typo(claim.name, name):
                return StaticError(evidence, claim.text.removesuffix(claim.name) + name)
        is_complete = all(each.is_complete for each in defined)
        if not is_for_users and _has_siblings(claim, defined):
            is_complete = True
        if claim.weak or not is_complete or context.is_doubtful:
            return None
        entered = not claim.folder or own[0].endswith(join(claim.folder, basename(own[0])))
        return StaticError(evidence) if entered and _runs_here(document, claim, context) else None


def _has_siblings(claim: Claim, defined: list[Tasks]) -> bool:
    """Say whether the task would be in a namespace that the project's own tasks make up."""
    separator = _runner(claim).separator
    if not separator or separator not in claim.name:
        return False
    namespace = claim.name.partition(separator)[0] + separator
    return any(name.startswith(namespace) for each in defined for name in each.bodies)


def _is_the_product(checkout: Checkout, claim: Claim) -> bool:
    """Say whether the project makes the runner, so that its manual shows its users' tasks."""
    name = _runner(claim).programs.split()[0]
    if name in declared_dependencies.own_packages(checkout):
        return True
    # `bin/rake` in an application only starts the installed program.
    return name in programs.own_programs(checkout) and not checkout.exists(f"bin/{name}")


def _runs_here(document: str, claim: Claim, context: SentenceContext) -> bool:
    """Say whether the reader is told to run this in the project, not in one of their own."""
    if document_type.is_shipped_skill(document) or context.says_nearby("reader"):
        return False
    if document_type.is_for_contributors(document):
        return True
    is_for_users = _runner(claim).is_run_by_users and not _ABOUT_DEVELOPMENT.search(claim.headings)
    return document_type.is_readme(document) and not is_for_users


KIND = CommandKind()
