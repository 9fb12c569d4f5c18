"""The retrieval gate: the candidate must find and answer what the live release does."""

from collections.abc import Sequence
from typing import NamedTuple

from truelore.refresh import convert
from truelore.refresh.candidate import Candidate
from truelore.refresh.context import Run
from truelore.refresh.gates import escalation_checks
from truelore.refresh.gates.escalations import QUALITY, Concern
from truelore.refresh.gates.probe_queries import Examiner, Question

_LOST_SHARE = 1 / 8
_TOLERANCE = 0.05  # Of a question set. Any change of the corpus moves a few close ranks.
_FEW = 10  # Among fewer documents, rewriting two is an ordinary day.


class Examination(NamedTuple):
    detail: str
    concerns: list[Concern]  # A person may accept these.
    faults: list[str]


def examine(
    run: Run, candidate: Candidate, staged: int, questions: Sequence[Question]
) -> Examination:
    examiner, size = Examiner(run, candidate), len(candidate.before)
    derived = examiner.derived(staged)
    missed = len(derived.lost) + len(derived.displaced)
    detail = (
        f"{derived.asked - missed} of {derived.asked} documents "
        f"passed probes derived from the corpus"
    )
    found = [
        *escalation_checks.coverage(run, candidate),
        *escalation_checks.removals(run, candidate),
    ]
    faults = []
    if not candidate.live:
        if not candidate.after:
            faults.append("the candidate has no documents")
        elif (
            derived.steady > 1
            and len(derived.displaced) == derived.steady
            and len(candidate.after) < _FEW
        ):
            faults.append("no document is found by its own words")
        found = [each for each in found if each.reason != QUALITY]
    else:
        spoilt = sum(bool(i.document) and i.trouble == convert.CORRUPT for i in candidate.items)
        fewest = 2 if size >= _FEW else _FEW // 2
        if derived.lost and derived.estimate + spoilt >= max(fewest, _LOST_SHARE * size):
            line = "{} no longer says what it did"
            found += [_quality(candidate, path, line.format(path)) for path in derived.lost]
        if len(derived.displaced) >= max(3, derived.steady / 2):
            line = "{} is unchanged, and no longer found or cited"
            found += [_quality(candidate, path, line.format(path)) for path in derived.displaced]
    if not questions:
        return Examination(f"{detail}; there is no question set", found, faults)
    now = examiner.scores(staged, questions)
    before = examiner.scores(candidate.live.number, questions) if candidate.live else now
    counts = [[sum(column) for column in zip(*scores, strict=True)] for scores in (now, before)]
    if any(old - new > _TOLERANCE * len(questions) for new, old in zip(*counts, strict=True)):
        for number, (new, old) in enumerate(zip(now, before, strict=True), 1):
            if (old.found and not new.found) or (old.grounded and not new.grounded):
                line = (
                    f"question {number} of the set is no longer "
                    f"{'answered' if new.found else 'found'}"
                )
                found.append(_quality(candidate, str(number), line))
    (hits, answers), (old_hits, old_answers) = counts
    baseline = f" (live: {old_hits} and {old_answers})" if candidate.live else ""
    asked = f"of {len(questions):,} questions, {hits} found and {answers} answered{baseline}"
    return Examination(f"{asked}; {detail}", found, faults)


def _quality(candidate: Candidate, subject: str, line: str) -> Concern:
    """Accepting it covers this candidate alone."""
    return Concern(QUALITY, "", f"{subject} {candidate.inputs}", line)
