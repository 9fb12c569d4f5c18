"""Chores from `impact`: passages that a recent commit left behind, and nobody has edited since."""

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from typing import NamedTuple

from truelore.core import dates
from truelore.core.errors import DocumentError
from truelore.core.formatting import pluralize
from truelore.documents.document import Document
from truelore.documents.parsers import is_document
from truelore.impact import diff, documents, model, terms
from truelore.impact.co_change import CoChange
from truelore.impact.features import Candidate, IndexedDocument, Shortlist
from truelore.project import discovery, tombstones
from truelore.project.project import Project
from truelore.pulse.chores import traces
from truelore.pulse.chores.chore import Chore, Chores, Kind, command, path_argument
from truelore.pulse.chores.traces import Trace
from truelore.pulse.last_modified import DAY
from truelore.review.proposal import content_id
from truelore.search.sqlite_index import SqliteIndex
from truelore.system import process
from truelore.text import secrets
from truelore.verify.claims.ignore_comments import silenced_lines
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.usages import is_product
from truelore.verify.history import history
from truelore.verify.history.history import History

MAX_COMMITS, MAX_DAYS = 100, 365  # Before the newest commit, so that every clone reads the same.
_MAX_SECONDS = 10
_MIN_SCORE = 0.3
_MAX_QUOTE = 120
_OUTPUT = frozenset({"", "text", "txt", "plain", "none", "console", "sh", "bash", "shell"})
_NEAR = 3  # Lines so close are one piece of work.


class _Suspect(NamedTuple):
    file: str
    paragraph: str  # As it was before the commit. Editing it settles the matter.
    trace: Trace  # Its offset is in the paragraph.
    score: float


def chores(project: Project, scope: str) -> Chores:
    with ExitStack() as stack:
        past = history.load(stack.enter_context(closing(Checkout(project))))
        if not past:
            return Chores()
        return _Search(past, stack).chores(scope)


class _Search:
    def __init__(self, past: History, stack: ExitStack) -> None:
        self._past, self._stack = past, stack
        self._checkout, self._project = past.checkout, past.checkout.project

    @cached_property
    def _index(self) -> SqliteIndex:
        return self._stack.enter_context(documents.open_index(self._project))

    @cached_property
    def _current(self) -> Mapping[int, IndexedDocument]:
        return documents.current(self._checkout, self._index)

    def chores(self, scope: str) -> Chores:
        past, found, unread = self._past, list[tuple[float, Chore]](), 0
        oldest = past.last_step_before(past.timeline.times[-1] - MAX_DAYS * DAY)
        steps = range(past.now - 1, max(oldest, past.now - 1 - MAX_COMMITS), -1)
        edited, spent = set(filter(is_document, past.changed(past.now))), 0.0
        for step in steps:
            edited.update(filter(is_document, past.changed(step)))
            differing = {
                p for p in edited if past.version(p, step - 1) != past.version(p, past.now)
            }
            suspects = self._known(step, differing)
            if suspects is None and (spent < _MAX_SECONDS or process.in_foreground()):
                _, started = self._current, time.monotonic()
                suspects = self._ranked(step, differing)
                spent += time.monotonic() - started
            unread += suspects is None
            for suspect in suspects or ():
                if discovery.within(suspect.file, [scope]):
                    found += [(suspect.score, chore) for chore in self._chore(suspect, step)]
        kept: list[Chore] = []
        for _, chore in sorted(found, key=lambda pair: -pair[0]):
            if not any(c.file == chore.file and abs(c.line - chore.line) <= _NEAR for c in kept):
                kept.append(chore)
        return Chores(kept, self._limits(steps, unread))

    def _limits(self, steps: range, unread: int) -> list[str]:
        if not steps:
            return []
        audit = command("audit", "--since", self._past.timeline.commits[steps[-1] - 1][:12])
        limits = [
            "Whether the prose is still true. It was only searched for words and numbers that the "
            f"last {pluralize(len(steps), 'commit')} removed. `{audit}` has a model read it."
        ]
        if unread:
            limits.append(
                f"The oldest {unread} of those commits, for lack of time. The next run reads more."
            )
        return limits

    def _known(self, step: int, differing: set[str]) -> list[_Suspect] | None:
        """What a commit left behind stays the same, unless an edit to a document is taken back."""
        if not any(map(is_product, self._past.changed(step))):
            return []
        stored = self._project.memo.get(*self._slot(step))
        if stored is None or not differing.issuperset(stored[0]):
            return None
        return [
            _Suspect(file, text, Trace(*trace), score) for file, text, trace, score in stored[1]
        ]

    def _slot(self, step: int) -> tuple[str, str]:
        settings = self._project.config._replace(tables={})
        return f"left behind by {self._past.commit_id(step)}", str(tuple(settings))

    def _ranked(self, step: int, differing: set[str]) -> list[_Suspect]:
        timeline, suspects = self._past.timeline, list[_Suspect]()
        code = diff.of_commit(self._past.git, *timeline.commits[step - 1 : step + 1]).code
        change = terms.of_change(code)
        if any(edit.removed and is_product(edit.file.path) for edit in change.edits):
            together = CoChange(timeline, step, [file.path for file in code])
            candidates = Shortlist(self._index, self._current, change).candidates(together)
            scores = model.probabilities([each.features for each in candidates])
            for candidate, score in zip(candidates, scores, strict=True):
                if score >= _MIN_SCORE:
                    with suppress(DocumentError):
                        suspects += self._suspects(candidate, score, step)
        rows = [(file, text, tuple(trace), score) for file, text, trace, score in suspects]
        key, tag = self._slot(step)
        self._project.memo.put(key, (sorted(differing), rows), tag)
        return suspects

    def _suspects(self, candidate: Candidate, score: float, step: int) -> Iterator[_Suspect]:
        """A paragraph that the commit edited too, or a later one, is none."""
        path, first = candidate.path, candidate.passage.line
        document = self._checkout.document(path)
        before = "\n".join(self._past.tree(step - 1).text(path).splitlines())
        blocks = {
            line: (block.kind, range(start, end + 1))
            for block in document.outline.blocks
            for start, end in [(document.line_of(block.start), document.line_of(block.end))]
            for line in range(start, end + 1)
        }
        # A sample is the reader's program, which need not follow the project's. `check` reads it.
        samples = {
            line
            for block in document.outline.blocks
            if block.kind == "code" and block.language not in _OUTPUT
            for line in range(document.line_of(block.start), document.line_of(block.end) + 1)
        }
        numbers = range(first, first + candidate.passage.text.count("\n") + 1)
        prose = [line in blocks and blocks[line][0] not in ("code", "html") for line in numbers]
        for trace in traces.in_passage(candidate, prose):
            line = first + trace.offset
            if line in samples:
                continue
            around = blocks[line][1] if prose[trace.offset] else range(line, line + 1)
            if (paragraph := document.lines(around[0], around[-1])) in before:
                yield _Suspect(path, paragraph, trace._replace(offset=line - around[0]), score)

    def _chore(self, suspect: _Suspect, step: int) -> Iterator[Chore]:
        """Yield its chore, if the document and the code are still as they were."""
        try:
            document = self._checkout.document(suspect.file)
        except DocumentError:
            return
        trace, commits = suspect.trace, self._past.timeline.commits
        commit = self._past.describe(commits[step])[0]
        verified = dates.parse(str(document.front_matter.get("last_verified") or ""))
        if verified and str(verified) >= commit.date:
            return
        lines = {start + trace.offset for start in _starts(suspect.paragraph, document)}
        lines -= silenced_lines(document)
        if not lines or tombstones.load(self._project).covers(suspect.paragraph):
            return
        if traces.is_gone(trace, self._checkout):
            first = min(lines) - trace.offset
            yield Chore(
                Kind.OUTDATED,
                "Update a passage that the code has left behind",
                suspect.file,
                min(lines),
                _evidence(trace, str(commit)),
                command("audit", path_argument(suspect.file), "--since", commits[step - 1][:12]),
                commit=commit.id,
                mentions=[trace.path],
                passage=(first, first + suspect.paragraph.count("\n")),
                dismissal=content_id(Kind.OUTDATED, commit.id, suspect.file, suspect.paragraph),
            )


def _starts(paragraph: str, document: Document) -> Iterator[int]:
    wanted: Sequence[str] = paragraph.split("\n")
    lines = document.lines(1, len(document.line_starts)).split("\n")
    for index, line in enumerate(lines):
        if line == wanted[0] and lines[index : index + len(wanted)] == wanted:
            yield index + 1


def _evidence(trace: Trace, commit: str) -> str:
    old, new = (" ".join(secrets.redact(line).split()) for line in (trace.old, trace.new))
    same = next((n for n, pair in enumerate(zip(old, new, strict=False)) if len(set(pair)) > 1), 0)
    start = old.rfind(" ", 0, same - _MAX_QUOTE // 2) + 1 if same > _MAX_QUOTE // 2 else 0
    change = f"removed {_quoted(old, 0)} from {trace.path}"
    if new:
        change = f"changed {_quoted(old, start)} to {_quoted(new, start)} in {trace.path}"
    claim = {
        traces.COPY: "it repeats a line of the code as it was",
        traces.VALUE: f"it still says {trace.words}",
        traces.WORD: f'it speaks of "{trace.words}", which the code no longer has',
    }
    return f"{claim[trace.kind]}: {commit} {change}"


def _quoted(line: str, start: int) -> str:
    """Show a long line from near where it changed."""
    end = start + _MAX_QUOTE
    text = line[start:end].replace("`", "'")
    return f"`{'…' if start else ''}{text}{'…' if len(line) > end else ''}`"
