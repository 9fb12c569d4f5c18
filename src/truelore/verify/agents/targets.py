"""Verdicts on rules' globs and settings' scripts. A program reads them, so they mean one thing."""

from collections.abc import Sequence

from truelore.core.findings import Claim, Finding, Verdict
from truelore.project.discovery import matcher
from truelore.verify.agents import globs
from truelore.verify.code import ignored_paths
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import join
from truelore.verify.evidence import NEVER_FOUND, UNCOMMITTED, Proof, Removal
from truelore.verify.history import breaking_commit, file_renames
from truelore.verify.history.blame import Blame
from truelore.verify.history.history import History
from truelore.verify.kinds.registry import kind_named
from truelore.verify.verifier import DocumentClaim, Verifier

_SAMPLED_FILES = 5


def assess(verifier: Verifier, statements: Sequence[DocumentClaim]) -> list[Finding]:
    """Return a verdict on each glob or script of one file."""
    checkout = verifier.checkout
    holds = [_holds(checkout, statement.claim) for statement in statements]
    findings = []
    for statement, is_true in zip(statements, holds, strict=True):
        claim = statement.claim
        # A rule for several types of file is loaded while the project has any of them.
        is_spare = claim.detail == "glob" and any(holds) and not globs.has_folder(claim.name)
        is_readable = claim.detail == "script" or globs.alternatives(claim.name)
        is_decidable = is_readable and not matcher(checkout.project.config.ignore)(claim.name)
        if is_true:
            findings.append(statement.finding(Verdict.HOLDS))
        elif is_decidable and not is_spare and (past := verifier.history):
            findings.append(_missing(past, statement))
        else:
            findings.append(statement.finding(Verdict.UNCHECKED))
    return findings


def _holds(checkout: Checkout, claim: Claim) -> bool:
    if claim.detail == "glob":
        paths = [*checkout.versions, *checkout.project.submodule_files]
        return any(globs.matching(claim.name, base, paths) for base in {claim.folder, ""})
    # Some hosts start a hook in the folder of its settings.
    places = map(checkout.real_path, (claim.name, join(claim.folder, claim.name)))
    return any(place and checkout.exists(place) for place in places)


def _missing(history: History, statement: DocumentClaim) -> Finding:
    document, claim, checkout = statement.document, statement.claim, history.checkout
    if claim.detail == "glob":
        former = globs.matching(claim.name, claim.folder, history.timeline.steps)
        place = join(claim.folder, claim.name.partition("*")[0].strip("/"))
    else:
        former, place = [claim.name] if claim.name in history.timeline.steps else [], claim.name
    edits = Blame(history, document).edit_steps(claim) if former else []
    if claim.detail == "script" and edits:  # It may have been committed after its settings.
        edits += [step for step in history.file_log(claim.name)[0] if step > min(edits)]
    if not any(history.version(path, step) for path in former for step in edits):
        if checkout.project.head.is_shallow or (place and _are_out_of_sight(checkout, [place])):
            return statement.finding(Verdict.UNCHECKED)
        return statement.finding(Verdict.UNRESOLVED, NEVER_FOUND)
    step = max(history.file_log(path)[0][-1] for path in former)
    last = [path for path in former if history.version(path, step - 1)]
    if _are_out_of_sight(checkout, last):
        return statement.finding(Verdict.UNCHECKED)
    removal = Removal(Proof(last[0], "path", whole_file=True), step)
    commit = breaking_commit.removing_commit(history, kind_named("path"), document, claim, removal)
    sample = last[:: len(last) // _SAMPLED_FILES + 1]
    moves = {old: m.path for old in sample if (m := file_renames.destination(history, old, step))}
    old = next(iter(moves), last[0])
    change = f"renamed to {moves[old]}" if moves else "removed"
    if claim.detail == "glob":
        change = f"matches no file since {old} was {change}"
    return statement.finding(Verdict.BROKEN)._replace(
        evidence=f"{change} in {commit or UNCOMMITTED}",
        suggestion=_suggestion(claim, moves),
        commit=commit.id if commit else None,
    )


def _are_out_of_sight(checkout: Checkout, places: list[str]) -> bool:
    """Say whether each may be there all the same: ignored, in a submodule or behind a symlink."""
    asked = {p: [p] for p in places if checkout.real_path(p) == p}
    asked = {p: each for p, each in asked.items() if p not in checkout.files.submodules}
    return len(ignored_paths.unknowable(checkout, asked)) == len(asked)


def _suggestion(claim: Claim, moves: dict[str, str]) -> str | None:
    """Return the claim with the part that was renamed replaced, if that reaches all of `moves`."""
    for old, new in moves.items():
        if claim.detail == "script":
            written = claim.text.removeprefix("./")
            base = old.removesuffix(written)
            is_reached = old.endswith(written) and new.startswith(base)
            return claim.text.replace(written, new.removeprefix(base)) if is_reached else None
        before, after = (path.removeprefix(f"{claim.folder}/").split("/") for path in (old, new))
        while len(before) > 1 and len(after) > 1 and before[-1] == after[-1]:
            del before[-1], after[-1]
        glob = claim.name.replace("/".join(before), "/".join(after), 1)
        if len(globs.matching(glob, claim.folder, moves.values())) == len(moves):
            return glob
    return None
