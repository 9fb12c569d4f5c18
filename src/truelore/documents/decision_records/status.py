"""Read whether a decision stands, from the words of its status."""

import re
from collections.abc import Iterator
from enum import Enum
from itertools import groupby

from truelore.documents.decision_records.sections import STATUS_LABEL, TAG


class Status(Enum):
    """The values are for messages: "the record is …"."""

    ACCEPTED = "accepted"
    UNSTATED = "without a status"
    UNCLEAR = "of unclear status"  # It has a status that is not known here, or stands in part.
    UNDECIDED = "not decided yet"
    RETIRED = "deprecated, rejected or superseded"
    BOILERPLATE = "a template or an index"

    @property
    def may_stand(self) -> bool:
        return self in (Status.ACCEPTED, Status.UNSTATED, Status.UNCLEAR)


_SUPERSEDED = r"super[sc]ee?ded|replaced|obsoleted"
_RETIRED = (
    rf"{_SUPERSEDED}|depreci?ated|rejected|withdrawn|obsolete|outdated|retired|abandoned|declined?"
    r"|revoked|revert?ed|reversed|rescinded|cancell?ed|discarded|archived|inactive|historical"
    r"|not (?:accepted|adopted|approved)|no longer \w+|abgelehnt|veraltet|ersetzt|abgelöst"
    r"|verworfen|überholt|(?:rejeté|déprécié|remplacé|abandonné)e?|obsolète|(?:rechazad|obsolet"
    r"|reemplazad|sustituid|rejeitad|substituíd|depreciad|deprecad|descontinuad|superad)[oa]"
    r"|отклонено|устарело|заменено|廃止|却下|非推奨|置き?換|不採用"
    r"|已?(?:废弃|弃用|拒绝|被?取代|被?替代)|폐기|거부|대체"
)
_ACCEPTED = (
    r"accepted|approved|adopted|decided|agreed|active|final|ratified|in (?:force|effect)|done"
    r"|(?:partially |partly )?implemented|implementable|completed?|amended|current|akzeptiert"
    r"|angenommen|beschlossen|entschieden|(?:accepté|adopté|validé|approuvé)e?|(?:aceptad|aprobad"
    r"|aceit|aprovad|accettat)[oa]|принято|承認(?!待)|採[用択]|受理"
    r"|已?(?:接受|采纳|採納|通过|批准)|승인|채택"
)
_UNDECIDED = (
    r"proposed|proposal|drafts?|pending|open|provisional|deferred|postponed|on hold|wip|undecided"
    r"|tentative"
    r"|(?:(?:in|under) )?(?:review|discussi(?:on|ng)|consideration)|tbd"
    r"|vorgeschlagen|entwurf|proposée?|brouillon"
    r"|(?:propuest|propost)[oa]|borrador|rascunho|предложено|提案|検討中|承認待ち|草案|提议|제안"
)
_WORDS = {
    status: re.compile(rf"(?:{words})(?![a-z])", re.IGNORECASE)
    for status, words in (
        (Status.RETIRED, _RETIRED),
        (Status.ACCEPTED, _ACCEPTED),
        (Status.UNDECIDED, _UNDECIDED),
    )
}
SUPERSEDES = r"super[sc]ee?des|replaces|obsoletes|remplace\b|reemplaza a|sustituye a|substitui\b"
IN_PART = re.compile(
    r"\b(?:part(?:ial)?ly|partial|in part|parts? of|portions?|sections?)\b|§", re.I
)
_STRUCK = re.compile(r"~~[^~]{1,300}~~|<(s|del|strike)>[^<]{0,300}</\1>", re.IGNORECASE)
_COMMENT = re.compile(r"(?s)<!--(?:(?!<!--|-->).){0,1000}+-->")
_LINK = re.compile(r"\[([^\[\]]{0,300})\]\([^()]{0,500}\)")
_BADGE = re.compile(r"/badge/(?:status|adr)-([^-\s)]{1,60})", re.IGNORECASE)
_CLAUSE = re.compile(r"[,;:.(|/→>、。（]| [-–—] | (?:or|and|but|then|now|later)\b")
_NOTHING = re.compile(
    r"[\W_]*(?:(?:n/?a|none|nothing|no|null|nil|tbd|false)\b.*|[(\[{<][^\d]*)?", re.I
)
_EMPTY_FIELD = re.compile(rf"(?:{_SUPERSEDED})[ _-]by[*_ ]*[:|](.*)", re.IGNORECASE)
_RECORD = r"this (?:adr|decision(?: record)?|record|document|rfc|proposal)"
_NOTICE = re.compile(
    rf"(?:^[\W_]*+|[.:,*] ){_RECORD} (?:is|was|has been)"
    rf"(?: now| since| later| \w+ly)? (?:{_RETIRED})\b"
    rf"|\b(?:{SUPERSEDES}) {_RECORD}|\b(?:mak|mad|render)\w* {_RECORD} (?:{_RETIRED})\b",
    re.IGNORECASE,
)
_SUPERSEDED_BY = re.compile(r"[\W_]*+(?:\w+[\W_]++)?super[sc]ee?ded[ _-]by\b", re.IGNORECASE)
_FIELD = re.compile(
    rf"(?:^[\W_]*+|[|·•*] ?[*_]{{0,2}})(?:{STATUS_LABEL})[*_ ]*+(?:[:：|]|$)(.*)", re.IGNORECASE
)
_REMARK = re.compile(
    rf"[\W_]*+(?:{_RETIRED})[*_ ]*+(?:$|[:.!,()\]–—]|- |(?:by|in|on|as of)\b)", re.IGNORECASE
)
_TAG = re.compile(
    rf"[\[(](?:{_RETIRED})(?:[\])]| by\b)|(?:^|[.:] )(?:{_RETIRED})(?::| [-–—] )"
    rf"|[-–—:] (?:{_RETIRED})$",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|when|once|until|unless|would)\b", re.IGNORECASE)
_HELP = re.compile(
    rf"{_CONDITION.pattern}|\b(?:statuses|one of|such as|e\.g|(?:may|can|should) be)\b", re.I
)
_CHOICE = rf"(?:{_RETIRED}|{_ACCEPTED}|{_UNDECIDED})\b(?: by [^,|/]{{1,80}})?"
_CHOICES = re.compile(
    rf"\b{_CHOICE}(?:[\"'`*_ ]*+(?:,? ?or\b|[,|/])[\"'`*_ ….|]*+{_CHOICE})+", re.IGNORECASE
)
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\b\d\d?[/.]\d\d?[/.]\d\d\b")
_SUCCESSOR = re.compile(rf"(?:{_SUPERSEDED})[ _-](?:by|with)\b.{{0,80}}?(?:[1-9]|\]\(|\.md)", re.I)
_NOTE = re.compile(
    r"(?i)[\W_]*+(?:note|update|warning)\b"
    r".*\b(?:deprecated|reverted|reversed|abandoned|no longer)\b"
)
_MAX_LINE = 500


def lines_of(text: str) -> list[str]:
    return [line[:_MAX_LINE] for line in _COMMENT.sub("", text).splitlines() if line.strip()]


def _undecorated(text: str) -> str:
    """Return it without HTML tags, or the name of an emoji."""
    return re.sub(r"(?<!\w):[a-z_]{1,30}:", "", TAG.sub("", text))


def of_word(text: str) -> Status | None:
    """Return the status that `text` opens with."""
    text = re.sub(r"^[\W\d_]+", "", _undecorated(text))
    return next((status for status, words in _WORDS.items() if words.match(text)), None)


def _is_empty_field(line: str) -> bool:
    """Templates leave "Superseded by: none" in records that stand."""
    field = _EMPTY_FIELD.search(line)
    return bool(field and _NOTHING.fullmatch(field[1].strip(" *_|")))


def _statuses(line: str) -> Iterator[Status]:
    if _is_empty_field(line) or re.match(r"[\s*+-]*\[ \]", line):
        return
    line = re.sub(r"^[\s*+-]*\[[xX]\]", "", _undecorated(line))
    if badge := _BADGE.search(line):
        line = badge[1].replace("_", " ")
    # What follows is about another record, whose title may hold any word.
    line = re.sub(rf"(?i)\b(?:{SUPERSEDES}|amends|extends|see|relate[sd])\b[^;]*", "", line)
    line = _LINK.sub(lambda link: " " if link.start() else link[1], line.lstrip(" \t>#*_+-"))
    is_superseded = re.search(r"(?i)\bsuper[sc]ee?ded", line)
    if is_superseded and IN_PART.search(line):
        yield Status.UNCLEAR
        return
    if is_superseded and line.startswith(" by", is_superseded.end()):
        yield Status.RETIRED
    yield from filter(None, map(of_word, _CLAUSE.split(line)))


def _without_choices(run: re.Match[str]) -> str:
    """Drop "accepted | rejected", but keep "accepted, superseded by 9"."""
    named = list(filter(None, map(of_word, re.split(r"[,|/]|\bor\b", run[0]))))
    is_choice = len(named) > 2 or not ("," in run[0] or _SUCCESSOR.search(run[0]))
    return "?" if is_choice and len(set(named)) > 1 and not _DATE.search(run[0]) else run[0]


def without_help(text: str) -> list[str]:
    """Return the lines without what a template explains: conditions, and the valid statuses."""

    def is_listed(line: str) -> bool:
        return bool(re.match(r"[\s>]*(?:[-*+] |\d\. |\|)", line) and of_word(line)) and not (
            _DATE.search(line)
        )

    kept: list[str] = []
    for is_list, group in groupby(lines_of(text), is_listed):
        lines = list(group)
        if is_list and len(lines) > 2 and len(set(map(of_word, lines))) > 1:
            lines = ["?"]  # It stands for a status that says nothing.
        kept += [_HELP.split(_CHOICES.sub(_without_choices, line))[0] or "?" for line in lines]
    return kept


def _strongest(found: set[Status]) -> Status:
    """No record comes back from retirement."""
    order = (Status.RETIRED, Status.UNCLEAR, Status.ACCEPTED, Status.UNDECIDED)
    return next(status for status in order if status in found)


def of_value(value: str) -> Status:
    """Read a status. It is the first stated, unless a later one has a date or a successor."""
    lines = without_help(_STRUCK.sub("", value))
    stated = [(line, found) for line in lines if (found := set(_statuses(line)))]
    if stated:
        events = [found for line, found in stated if _DATE.search(line) or _SUCCESSOR.search(line)]
        status = _strongest(stated[0][1].union(*events))
        is_disputed = status is not _strongest({status}.union(*(found for _, found in stated)))
        return Status.UNCLEAR if is_disputed else status
    if _STRUCK.search(value):
        return Status.RETIRED
    is_about_others = all(
        (re.search(SUPERSEDES, line, re.I) and "?" not in line) or _is_empty_field(line)
        for line in lines
    )
    return Status.UNSTATED if is_about_others else Status.UNCLEAR


def values_in(header: str) -> Iterator[str]:
    """Yield each status at the top of a record: in a field, a table, a badge or a remark."""
    lines = without_help(header)
    for index, line in enumerate(lines):
        after = [each for each in lines[index + 1 : index + 3] if re.search(r"\w", each)]
        cells = [cell.strip(" *_:") for cell in line.strip(" |").split("|")]
        columns = [n for n, cell in enumerate(cells) if re.fullmatch(STATUS_LABEL, cell, re.I)]
        is_table_head = "".join(lines[index + 1 : index + 2]).strip(" |:").startswith("-")
        if _BADGE.search(line):
            yield line
        elif columns and "|" in line and is_table_head and not any(map(of_word, cells)):
            yield from (
                cell for row in after[:1] for cell in row.strip(" |").split("|")[columns[0] :][:1]
            )
        elif field := _FIELD.search(line):
            value = field[1].strip(" |*_")
            is_field = re.match(r"[\W_]*+[\w ]{1,20}[*_]*:", "".join(after[:1]))
            yield value or ("" if is_field and not of_word(after[0]) else "".join(after[:1]))
        elif (is_retired_remark(line) or _SUPERSEDED_BY.match(line)) and not IN_PART.search(line):
            yield line


def is_retired_remark(text: str) -> bool:
    """Say whether `text` is a status such as "Deprecated in May", and not "Deprecated APIs go"."""
    is_unticked = re.match(r"[\s*+-]*\[ \]", text)
    return (
        bool(_REMARK.match(text))
        and not is_unticked
        and not _NOTHING.fullmatch(text.partition(":")[2] or "x")
    )


def has_notice(text: str) -> bool:
    """Say whether a sentence announces that this record is retired."""
    return any(
        _NOTICE.search(line) and not (_CONDITION.search(line) or IN_PART.search(line))
        for line in lines_of(_STRUCK.sub("", text))
    )


def line_that_says(text: str, status: Status) -> str:
    """Return the first line of a record that gives it this status, or nothing if none does."""
    if status is Status.UNCLEAR:
        return next(values_in(text), "")
    for line in lines_of(text):
        if of_value(line) is status or (status is Status.RETIRED and has_notice(line)):
            return line
    return ""


def casts_doubt(header: str) -> bool:
    """Say whether a part is superseded, or a note at the top tells of something given up."""
    return any(
        ("superseded by" in line.lower() and IN_PART.search(line)) or _NOTE.match(line)
        for line in without_help(header)
    )


def is_marked_retired(title: str, source: str) -> bool:
    """Say whether a title is struck out, or tagged as in "[Deprecated] Use cron"."""
    struck = _STRUCK.search(source)
    return bool(_TAG.search(title) or (struck and 2 * len(struck[0]) > len(source)))


def of_folder(name: str) -> Status:
    """Return the status that a folder such as `rejected` gives the records in it."""
    name = re.sub(r"(?i)^[\W_]*archives?$", "archived", name).strip("_.")
    whole = (status for status, words in _WORDS.items() if words.fullmatch(name))
    return next(whole, Status.UNSTATED)
