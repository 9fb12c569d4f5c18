"""`truelore review`."""

import sys
from argparse import Namespace
from typing import Any

from truelore.cli import input
from truelore.cli.output import as_json, notice, one_line, plain, styled
from truelore.core.errors import DocumentError, TrueloreError
from truelore.core.formatting import counted
from truelore.project.project import Project
from truelore.review.handler import Refusal
from truelore.review.inbox import ACCEPTED, PENDING, REJECTED, Item
from truelore.review.service import ReviewService
from truelore.services.review import open_desk

_DONE = {"accept": "Accepted", "reject": "Rejected", "undo": "Undid", "edit": "Edited"}
_STATES = {"accept": ACCEPTED, "reject": REJECTED}


def run(project: Project, options: Namespace) -> int:
    with open_desk(project) as desk:
        try:
            if options.action is None and sys.stdin.isatty() and not options.json:
                return _one_by_one(desk)
            if options.action in (None, "list"):
                return _list(desk, options)
            items = _chosen(desk, options)
            return (
                _show(desk, items, options)
                if options.action == "show"
                else _act(desk, items, options)
            )
        finally:
            for problem in desk.inbox.problems:
                notice(f"{problem}.")


def _waiting(desk: ReviewService) -> list[Item]:
    return [item for item in desk.items() if item.state == PENDING]


def _chosen(desk: ReviewService, options: Namespace) -> list[Item]:
    if options.ids:
        return desk.find(options.ids)
    if options.all and options.action == "accept":
        # The strongest go last, and so stay within a limit. What amends another follows it.
        weakest_first = _waiting(desk)[::-1]
        return sorted(weakest_first, key=lambda item: bool(item.proposal.details.get("replaces")))
    if options.all and options.action in ("reject", "show"):
        return _waiting(desk)
    if options.action == "undo" and not options.all:
        if decided := [item for item in desk.items() if item.patches and item.state != PENDING]:
            return [max(decided, key=lambda item: item.time)]
        raise TrueloreError("this clone has no decision to undo.")
    raise TrueloreError(
        f"say which proposal to {options.action}. `truelore review list` shows their ids."
    )


def _summary(item: Item) -> dict[str, Any]:
    proposal = item.proposal
    fields = ("id", "kind", "title", "action", "judge", "remarks")
    return {name: getattr(proposal, name) for name in fields} | {"state": item.state}


def _list(desk: ReviewService, options: Namespace) -> int:
    items = desk.items() if options.all else _waiting(desk)
    if options.json:
        print(as_json({"items": list(map(_summary, items)), "problems": desk.inbox.problems}))
        return 0
    for item in items:
        proposal, state = item.proposal, f" [{item.state}]" * (item.state != PENDING)
        print(
            one_line(f"{proposal.id}{state} {proposal.kind}, {proposal.action}: {proposal.title}")
        )
    if not items:
        print("Nothing waits for review.")
    return 0


def _page(desk: ReviewService, item: Item) -> str:
    proposal, preview = item.proposal, desk.preview(item)
    heading = (
        f"{proposal.id} {proposal.kind}, {proposal.action} ({item.state}; judge: {proposal.judge})"
    )
    facts = [
        one_line(f'Evidence: {each.source}:{each.line}: "{each.quote}"')
        for each in proposal.evidence
        if each.quote not in preview.description or each.kind == "note"
    ]
    facts.append(
        f"Verdict: {'references resolve' if preview.verdict == 'holds' else preview.verdict}"
    )
    facts += [one_line(f"Note: {remark}.") for remark in (*proposal.remarks, item.reason) if remark]
    facts += [one_line(f"Cannot be accepted: {objection}.") for objection in preview.objections]
    parts = (preview.description, preview.diff, "\n".join(facts))
    return "\n\n".join([styled(one_line(heading), "bold"), *map(plain, filter(None, parts))])


def _show(desk: ReviewService, items: list[Item], options: Namespace) -> int:
    if not options.json:
        print("\n\n".join(_page(desk, item) for item in items))
        return 0
    shown = [
        _summary(item)
        | desk.preview(item)._asdict()
        | {"evidence": [each._asdict() for each in item.proposal.evidence]}
        | {"fields": desk.handler(item.proposal).fields(item.proposal)}
        for item in items
    ]
    print(as_json({"items": shown}))
    return 0


def _carry_out(
    desk: ReviewService, item: Item, action: str, changes: list[str], reason: str
) -> dict[str, Any]:
    """Do one thing to one item, and return what came of it."""
    proposal, files = item.proposal, []
    try:
        if action == "edit":
            if any("=" not in change for change in changes):
                raise TrueloreError("--set takes FIELD=TEXT.")
            fields = dict(change.split("=", 1) for change in changes)
            proposal = desk.edit(
                proposal, fields or input.from_editor(desk.handler(proposal).fields(proposal))
            )
        elif action == "reject":
            files = desk.reject(proposal, reason)
        else:
            files = desk.accept(proposal) if action == "accept" else desk.undo(proposal)
    except (Refusal, DocumentError) as error:
        notice(f"Cannot {action} {proposal.id}: {error}. Nothing was changed.")
        return _summary(item) | {"error": str(error)}
    return _summary(Item(proposal, _STATES.get(action, PENDING))) | {"files": files}


def _tell(action: str, result: dict[str, Any]) -> None:
    if "error" not in result:
        files = f": changed {', '.join(result['files'])}" if result["files"] else ""
        print(one_line(f"{_DONE[action]} {result['id']}{files}."))


def _act(desk: ReviewService, items: list[Item], options: Namespace) -> int:
    changes = [change.encode(errors="replace").decode() for change in options.set or []]
    results = []
    for item in items:
        results.append(_carry_out(desk, item, options.action, changes, options.reason))
        if not options.json:
            _tell(options.action, results[-1])
    if options.json:
        print(as_json({"items": results}))
    return int(any("error" in result for result in results))


def _one_by_one(desk: ReviewService) -> int:
    queue, decided = _waiting(desk), list[Item]()
    while queue:
        print(f"\n{_page(desk, queue[0])}\n")
        answer = input.ask(f"{len(queue)} left. [a]ccept [r]eject [e]dit [s]kip [u]ndo [q]uit:")
        if answer is None or answer.lower().startswith("q"):
            break
        action = next(
            (name for name in (*_DONE, "skip") if answer and name.startswith(answer.lower())), None
        )
        if action == "skip":
            queue.pop(0)
        elif action and (action != "undo" or decided):
            item = decided[-1] if action == "undo" else queue[0]
            try:
                result = _carry_out(desk, item, action, [], "")
            except TrueloreError as error:
                notice(str(error))
                continue
            _tell(action, result)
            if "error" in result:
                continue
            if action == "undo":
                queue.insert(0, decided.pop())
            elif action == "edit":
                queue[0] = desk.find([item.proposal.id])[0]
            else:
                decided.append(queue.pop(0))
    print(f"{counted(len(_waiting(desk)), 'proposal')} left for review.")
    return 0
