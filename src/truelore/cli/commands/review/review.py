"""`truelore review`."""

import sys
from argparse import ArgumentParser, Namespace
from typing import Any

from truelore.cli import prompts
from truelore.cli.options import add_access, add_json
from truelore.cli.output import as_json, bold, notice, notice_each, one_line, plain
from truelore.core.errors import DocumentError, TrueloreError
from truelore.core.formatting import pluralize
from truelore.project import access_classes
from truelore.project.project import Project
from truelore.review.accept_and_undo import Preview, ReviewService
from truelore.review.handler import Refusal
from truelore.review.inbox import ACCEPTED, PENDING, REJECTED, InboxItem
from truelore.review.proposal import Proposal
from truelore.services.retract import proposals
from truelore.services.review_handlers import open_review_service

EXAMPLES = (
    "review list",
    "review show 3f9c",
    'review edit 3f9c --set key="Refund window"',
    "review accept 3f9c 81ab",
)
_PAST_TENSE = {"accept": "Accepted", "reject": "Rejected", "undo": "Undid", "edit": "Edited"}
_EMPTY = "Nothing waits for review."
_STATES = {"accept": ACCEPTED, "reject": REJECTED}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("action", nargs="?", choices=("list", "show", "edit", "accept", "reject", "undo"))
    add("ids", nargs="*", metavar="ID", help="a proposal's id, or its first 4 characters or more")
    add("--all", action="store_true", help="list decided items too; accept or reject all that wait")
    add("--set", action="append", metavar="FIELD=TEXT", help="with edit (default: open $EDITOR)")
    add("--reason", metavar="TEXT", default="", help="with reject: a private note on why")
    add_access(parser)
    add_json(parser)


def run(project: Project, options: Namespace) -> int:
    with open_review_service(project, access_classes.reader(project, options.access)) as service:
        try:
            if options.action is None and sys.stdin.isatty() and not options.json:
                _review_interactively(service)
            elif options.action in (None, "list"):
                _list(service, options)
            elif options.action == "show":
                _show(service, _selected(service, options), options)
            else:
                results = [
                    _perform(service, item, options.action, options)
                    for item in _selected(service, options)
                ]
                if options.json:
                    print(as_json({"items": results}))
                elif not results:
                    print(_EMPTY)
                return 1 if any("error" in result for result in results) else 0
            return 0
        finally:
            notice_each(service.inbox.problems)
            waiting = [item for item in service.hidden if item.state == PENDING]
            if waiting and not options.ids:
                notice_each([access_classes.left_out(pluralize(len(waiting), "proposal"))])


def _selected(service: ReviewService, options: Namespace) -> list[InboxItem]:
    if options.ids:
        return service.find(options.ids)
    if options.all and options.action == "accept":
        return service.in_acceptance_order()
    if options.all and options.action in ("reject", "show"):
        return service.pending()
    if options.action == "undo" and not options.all:
        return [service.last_decision()]
    raise TrueloreError(
        f"say which proposal to {options.action}. `truelore review list` shows their ids."
    )


def _summary(item: InboxItem) -> dict[str, Any]:
    fields = ("id", "kind", "title", "action", "judge", "remarks")
    return {name: getattr(item.proposal, name) for name in fields} | {"state": item.state}


def _kind(proposal: Proposal) -> str:
    """Name the action only for the kinds that have several."""
    has_several = proposal.kind in ("entry", "learning")
    return f"{proposal.kind}, {proposal.action}" if has_several else proposal.kind


def _list(service: ReviewService, options: Namespace) -> None:
    items = service.items() if options.all else service.pending()
    if options.json:
        rows = service.inbox.retracted.cleared(list(map(_summary, items)))
        print(as_json({"items": rows, "problems": service.inbox.problems}))
        return
    for proposal, state, *_ in items:
        name = proposal.id if state == PENDING else f"{proposal.id} [{state}]"
        title = proposal.title
        if proposal.kind != proposals.REMOVAL:  # Its title is a path, which may spell the text.
            title = service.inbox.retracted.without_retracted(title)
        print(one_line(f"{name} {_kind(proposal)}: {title}"))
    if not items:
        print(_EMPTY)


def _preview(service: ReviewService, item: InboxItem) -> Preview:
    """Retracted text is shown only to decide on its removal, in that proposal's diff."""
    preview = service.preview(item)
    cleared = Preview._make(service.inbox.retracted.cleared(list(preview)))
    is_removal = item.proposal.kind == proposals.REMOVAL
    return cleared._replace(diff=preview.diff) if is_removal else cleared


def _render(service: ReviewService, item: InboxItem) -> str:
    proposal, preview = item.proposal, _preview(service, item)
    clear = service.inbox.retracted.without_retracted
    heading = f"{proposal.id} {_kind(proposal)}"
    heading += f" ({item.state}; judge: {proposal.judge})"
    facts = [
        f'Evidence: {each.source}:{each.line}: "{clear(each.quote)}"'
        for each in proposal.evidence
        if each.quote not in preview.description or each.kind == "note"
    ]
    if proposal.evidence or preview.verdict != "unchecked":  # A merge or a removal claims nothing.
        verdict = "references resolve" if preview.verdict == "holds" else preview.verdict
        facts.append(f"Verdict: {verdict}")
    facts += [f"Note: {remark}." for remark in (*proposal.remarks, item.reason) if remark]
    facts += [f"Cannot be accepted: {objection}." for objection in preview.objections]
    if item.state == PENDING:
        facts += [f"{each}." for each in _how_to_choose(service, item)]
    parts = (preview.description, preview.diff, "\n".join(map(one_line, facts)))
    return "\n\n".join([bold(heading), *map(plain, filter(None, parts))])


def _unmade_choices(service: ReviewService, item: InboxItem) -> dict[str, dict[str, str]]:
    handler = service.handler(item.proposal)
    fields, choices = handler.fields(item.proposal), handler.choices(item.proposal)
    return {name: values for name, values in choices.items() if not fields[name]}


def _how_to_choose(service: ReviewService, item: InboxItem) -> list[str]:
    edit = f"truelore review edit {item.proposal.id} --set"
    return [
        f"Choose with `{edit} {name}={first}`, or {' or '.join(others)}"
        for name, (first, *others) in _unmade_choices(service, item).items()
    ]


def _with_choices(service: ReviewService, item: InboxItem) -> InboxItem:
    """Ask for the choices that accepting needs."""
    for name, values in _unmade_choices(service, item).items():
        if answer := prompts.ask(one_line(f"{name.capitalize()} {' or '.join(values.values())}?")):
            item = InboxItem(service.edit(item.proposal, {name: answer}))
    return item


def _show(service: ReviewService, items: list[InboxItem], options: Namespace) -> None:
    if not options.json:
        print("\n\n".join(_render(service, item) for item in items))
        return
    shown = []
    for item in items:
        evidence = [each._asdict() for each in item.proposal.evidence]
        fields = service.handler(item.proposal).fields(item.proposal)
        stored = _summary(item) | {"evidence": evidence, "fields": fields}
        shown.append(service.inbox.retracted.cleared(stored) | _preview(service, item)._asdict())
    print(as_json({"items": shown}))


def _perform(
    service: ReviewService, item: InboxItem, action: str, options: Namespace
) -> dict[str, Any]:
    """Perform and announce one action. Return its JSON, which has `error` if it was refused."""
    proposal, files = item.proposal, []
    try:
        if action == "edit":
            changes = [change.encode(errors="replace").decode() for change in options.set or []]
            if any("=" not in change for change in changes):
                raise TrueloreError("--set takes FIELD=TEXT.")
            fields = dict(change.split("=", 1) for change in changes)
            fields = fields or prompts.edit_fields(service.handler(proposal).fields(proposal))
            proposal = service.edit(proposal, fields)
        elif action == "reject":
            files = service.reject(proposal, options.reason)
        else:
            files = service.accept(proposal) if action == "accept" else service.undo(proposal)
    except (Refusal, DocumentError) as error:
        notice(f"Cannot {action} {proposal.id}: {error}. Nothing was changed.")
        if action == "accept" and item.state == PENDING:
            notice_each(_how_to_choose(service, item))
        return _summary(item) | {"error": str(error)}
    if not options.json:
        own = [name for name in files if name != proposal.details.get("file")]  # Not its draft.
        changed = f": changed {', '.join(own)}" if own else ""
        print(one_line(f"{_PAST_TENSE[action]} {proposal.id}{changed}."))
    return _summary(InboxItem(proposal, _STATES.get(action, PENDING))) | {"files": files}


def _review_interactively(service: ReviewService) -> None:
    queue, decided = service.pending(), list[InboxItem]()
    defaults = Namespace(set=None, reason="", json=False)
    while queue:
        print(f"\n{_render(service, queue[0])}\n")
        answer = prompts.ask(f"{len(queue)} left. [a]ccept [r]eject [e]dit [s]kip [u]ndo [q]uit:")
        if answer is None or answer.lower().startswith("q"):
            break
        matches = (name for name in (*_PAST_TENSE, "skip") if name.startswith(answer.lower()))
        action = next(matches, None) if answer else None
        if action == "skip":
            queue.pop(0)
        elif action and (action != "undo" or decided):
            item = decided[-1] if action == "undo" else queue[0]
            try:
                if action == "accept":
                    item = queue[0] = _with_choices(service, item)
                if "error" in _perform(service, item, action, defaults):
                    continue
            except TrueloreError as error:
                notice(str(error))
                continue
            if action == "undo":
                queue.insert(0, decided.pop())
            elif action == "edit":
                queue[0] = service.find([item.proposal.id])[0]
            else:
                decided.append(queue.pop(0))
    print(f"{pluralize(len(service.pending()), 'proposal')} left for review.")
