"""The ways out of a finding: for each, the dialog that shows it and the action that takes it.

A dialog sends back a checksum of what it showed. The action works that out afresh, and compares.
"""

from collections.abc import Mapping
from typing import NamedTuple

from truelore.audit.repair import plain_newlines
from truelore.core.errors import DocumentError, TrueloreError
from truelore.core.findings import Finding
from truelore.core.formatting import pluralize
from truelore.documents.document import Document
from truelore.project import discovery
from truelore.review import side_by_side
from truelore.review.changeset import Changeset
from truelore.review.inbox import Inbox
from truelore.services import health
from truelore.services.corrections import dismissals, lines, record
from truelore.system.cache import digest
from truelore.verify import autofix, baseline
from truelore.verify.baseline import Entry
from truelore.verify.check import CheckReport
from truelore.web.ui import components, failures
from truelore.web.ui.html import Child, Html, tag
from truelore.web.ui.request import ActionResult, PageRequest
from truelore.web.ui.views import diffs

CHANGED = "That has changed since it was shown. Nothing was written; look at it again."
_DEEDS = {
    "fix": "the fix in",
    "edit": "the edit of",
    "dismiss": "the dismissal in",
    "reopen": "taking back the dismissal in",
}
_MAX_REASON = 500
_MAX_FAILURES = 5


class _Lines(NamedTuple):
    document: Document
    first: int
    last: int
    text: str  # As it may be shown.
    finding: Finding | None

    @property
    def name(self) -> str:
        one = self.first == self.last
        numbers = f"line {self.first}" if one else f"lines {self.first} to {self.last}"
        return f"{numbers} of {self.document.path}"


def key(shown: object) -> str:
    """Name a finding or an entry without its text, which may hold a secret."""
    return digest(ascii(shown[:5] if isinstance(shown, Finding) else shown).encode())


def dialog(request: PageRequest, action: str, title: str, shown: object, *content: Child) -> Html:
    hidden = {**request.parameters, "version": key(shown)}
    return components.dialog(action, title, action, hidden, content)


def require_as_shown(request: PageRequest, shown: object) -> None:
    if request.text("version") != key(shown):
        raise TrueloreError(CHANGED)


def tag_of(reference: str) -> str:
    return key(reference)[:8]


def report(request: PageRequest) -> CheckReport:
    """Check the documents. With `only`, keep the findings about the references with those tags."""
    strict, only = bool(request.number("strict")), request.text("only")
    found = health.findings(request.project, request.view, strict, is_recheck=True)
    if not only:
        return found
    return found._replace(findings=[f for f in found.broken if tag_of(f.text) in only.split(",")])


def _requested(request: PageRequest, found: list[Finding]) -> Finding:
    for finding in found:
        if key(finding) == request.text("finding"):
            return finding
    raise TrueloreError(CHANGED)


def _reason(request: PageRequest, finding: Finding) -> Html:
    said = f"`{finding.text}`: {finding.evidence}." if finding.text else f"{finding.evidence}."
    return tag("p", components.with_code(request.redactor.text(said)))


def _planned(request: PageRequest) -> tuple[list[autofix.Fix], list[str]]:
    """Plan one finding's suggestion, or every certain one. They never come from the request."""
    found = report(request).findings
    if request.text("finding"):
        found = [_requested(request, found)._replace(fixable=True)]
    fixes, unfixed = autofix.plan(request.project, found)
    unfixed = [f"Cannot fix {each}." for each in unfixed[:_MAX_FAILURES]]
    if not fixes:
        raise TrueloreError(" ".join(unfixed) or CHANGED)
    return fixes, unfixed


def _changed_lines(fixes: list[autofix.Fix]) -> object:
    return [
        (before.path, row)
        for before, after, _ in fixes
        for hunk in side_by_side.hunks(before.data, after.data, str)
        for row in hunk
        if row.is_changed
    ]


def _fixed(fixes: list[autofix.Fix]) -> str:
    found = [finding for each in fixes for finding in each.findings]
    where = fixes[0].before.path if len(fixes) == 1 else pluralize(len(fixes), "document")
    return f"{pluralize(len(found), 'reference')} in {where}"


def ask_to_fix(request: PageRequest) -> Html:
    fixes, unfixed = _planned(request)
    about: Child = None
    if request.text("finding"):
        finding = _requested(request, report(request).findings)
        guess = "This suggestion is a guess. Use it only if it is what the document means."
        about = (
            _reason(request, finding),
            not finding.fixable and components.notices([guess], "warn"),
        )
    changes = (diffs.of_file(a.path, a.data, b.data, request.redactor) for a, b, _ in fixes)
    content = about, components.notices(unfixed, "warn"), changes
    return dialog(request, "fix", f"Fix {_fixed(fixes)}", _changed_lines(fixes), content)


def fix(request: PageRequest) -> ActionResult:
    fixes, _ = _planned(request)
    require_as_shown(request, _changed_lines(fixes))
    changeset = Changeset(request.project.root)
    for before, after, _ in fixes:
        if changeset.read(before.path) != before.data:
            raise TrueloreError(CHANGED)
        changeset.put(after)
    title, files = f"Fixed {_fixed(fixes)}", [each.before.path for each in fixes]
    return _done(request, changeset, "fix", title, files)


def _done(
    request: PageRequest,
    changeset: Changeset,
    action: str,
    title: str,
    files: list[str],
    details: Mapping[str, object] = {},
) -> ActionResult:
    made = record.proposal(action, request.redactor.text(title), files, **details)
    what = f"{_DEEDS[action]} {files[0] if len(files) == 1 else pluralize(len(files), 'document')}"
    with failures.explained(Inbox(request.project), made, "save"):
        return ActionResult(f"{made.title}.", record.commit(request.project, made, changeset), what)


def shown_lines(request: PageRequest, document: Document) -> list[str]:
    """All of it is redacted at once, as a secret or a sentence may start on an earlier line."""
    return request.redactor.text(plain_newlines(document.text), document.path).split("\n")


def _lines(request: PageRequest, changeset: Changeset) -> _Lines:
    """Return a finding's line, or those of the passage that the request names."""
    finding = _requested(request, report(request).findings) if request.text("finding") else None
    if finding:
        path, first, last = finding.file, finding.line, finding.line
    else:
        path, first, last = request.text("path"), request.number("line"), request.number("end")
        if path not in discovery.documents(request.project) or not request.redactor.may_read(path):
            raise TrueloreError("There is no such document.")
    document = changeset.document(path)
    if not 1 <= first <= last <= len(document.line_starts):
        raise TrueloreError(CHANGED)
    shown = shown_lines(request, document)[first - 1 : last]
    if shown != [document.lines(first, last)] and first == last:
        raise DocumentError(path, lines.HIDDEN_TEXT)
    return _Lines(document, first, last, "\n".join(shown), finding)


def ask_to_edit(request: PageRequest) -> Html:
    found = _lines(request, Changeset(request.project.root))
    box = components.text_box("text", found.text, "source", spellcheck="false")
    why = bool(request.text("why")) and tag("p", components.with_code(request.text("why")))
    about = _reason(request, found.finding) if found.finding else why
    return dialog(
        request, "save", f"Edit {found.name}", found.text, about, tag("label", "Text", box)
    )


def edit(request: PageRequest) -> ActionResult:
    changeset = Changeset(request.project.root)
    found = _lines(request, changeset)
    require_as_shown(request, found.text)
    text = plain_newlines(request.parameters.get("text", found.text))
    if text == found.text:
        raise TrueloreError("The text is as it was. Change it, or cancel.")
    changeset.put(lines.replaced(found.document, found.first, found.text, text))
    return _done(request, changeset, "edit", f"Edited {found.name}", [found.document.path])


def _copies(request: PageRequest) -> tuple[Finding, list[Finding], list[str]]:
    """Return a finding, all that the baseline cannot tell from it, and their lines."""
    found = report(request).findings
    finding = _requested(request, found)
    copies = [f for f in found if baseline.dismissal(f, "") == baseline.dismissal(finding, "")]
    if finding.is_about_the_file:
        return finding, copies, []
    document = Document.load(request.project.root, finding.file)
    return finding, copies, [document.lines(each.line, each.line) for each in copies]


def ask_to_dismiss(request: PageRequest) -> Html:
    finding, copies, shown = _copies(request)
    places = f"This covers its {len(copies):,} places in {finding.file}. " if copies[1:] else ""
    kept = (
        f"{places}Your reason is kept in `{baseline.DEFAULT_PATH}`. Once that is committed, your "
        "team, its agents and CI leave this finding out too, unless another change breaks it. "
        "You can take it back under Dismissed."
    )
    box = tag("input", name="reason", required=True, maxlength=_MAX_REASON, autocomplete="off")
    content = (
        _reason(request, finding),
        tag("label", "Why is it a false alarm?", box),
        tag("p.quiet", components.message(kept)),
    )
    return dialog(request, "dismiss", "Dismiss as a false alarm", shown, content)


def dismiss(request: PageRequest) -> ActionResult:
    finding, copies, shown = _copies(request)
    require_as_shown(request, shown)
    reason = " ".join(request.text("reason").split())
    if not 0 < len(reason) <= _MAX_REASON:
        raise TrueloreError(f"Give a reason, of at most {_MAX_REASON} characters.")
    if request.redactor.text(reason) != reason:
        raise TrueloreError("The reason would be committed, and has a secret or retracted text.")
    added = [baseline.dismissal(finding, reason)] * len(copies)
    changeset = Changeset(request.project.root)
    dismissals.change(changeset, add=added)
    title = f"Dismissed {_named(added[0])}"
    return _done(request, changeset, "dismiss", title, [finding.file], {"added": added})


def _named(entry: Entry) -> str:
    return f"`{entry.text}` in {entry.file}" if entry.text else f"the warning about {entry.file}"


def reopen(request: PageRequest) -> ActionResult:
    removed = [
        entry
        for entry in baseline.dismissed(request.project.root)
        if key(entry) == request.text("entry") and request.redactor.may_read(entry.file)
    ]
    if not removed:
        raise TrueloreError(CHANGED)
    changeset = Changeset(request.project.root)
    dismissals.change(changeset, remove=removed)
    title = f"Took back the dismissal of {_named(removed[0])}"
    return _done(request, changeset, "reopen", title, [removed[0].file], {"removed": removed})
