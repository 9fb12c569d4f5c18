"""Read whether a decision stands, from the words of its status."""

import re
from collections.abc import Iterator
from enum import Enum

from truelore.documents.decision_records.sections import STATUS_LABEL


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
_COMMENT = re.compile(r"<!--[^>]{0,1000}>")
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
    rf"|\b(?:{SUPERSEDES}) {_RECORD}|^[\W_]*+(?:\w+[\W_]++)?super[sc]ee?ded[ _-]by\b",
    re.IGNORECASE,
)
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
_MAX_LINE = 500


def lines_of(text: str) -> list[str]:
    return [line[:_MAX_LINE] for line in _COMMENT.sub("", text).splitlines() if line.strip()]


def of_word(text: str) -> Status | None:
    """Return the status that `text` opens with."""
    text = re.sub(r"^[\W\d_]+", "", text)
    return next((status for status, words in _WORDS.items() if words.match(text)), None)


def _is_empty_field(line: str) -> bool:
    """Templates leave "Superseded by: none" in records that stand."""
    field = _EMPTY_FIELD.search(line)
    return bool(field and _NOTHING.fullmatch(field[1].strip(" *_|")))


def _statuses(line: str) -> Iterator[Status]:
    if _is_empty_field(line) or re.match(r"[\s*+-]*\[ \]", line):
        return
    line = re.sub(r"^[\s*+-]*\[[xX]\]", "", line)
    if badge := _BADGE.search(line):
        line = badge[1].replace("_", " ")
    # What follows is about another record, whose title may hold any word.
    line = re.sub(rf"(?i)\b(?:{SUPERSEDES}|amends|extends|see|relate[sd])\b[^;]*", "", line)
    line = _LINK.sub(lambda link: link[1] if link.start() < 3 else " ", line)
    is_superseded = re.search(r"(?i)\bsuper[sc]ee?ded", line)
    if is_superseded and IN_PART.search(line):
        yield Status.UNCLEAR
        return
    if is_superseded and line.startswith(" by", is_superseded.end()):
        yield Status.RETIRED
    yield from filter(None, map(of_word, _CLAUSE.split(line)))


def of_value(value: str) -> Status:
    """Read a status, which may be a history of several. No record comes back from retirement."""
    lines = lines_of(_STRUCK.sub("", value))
    by_line = [set(_statuses(line)) for line in lines]
    for line, found in zip(lines, by_line, strict=True):
        if (
            len(found) > 2
            and re.search(r"[|/]| or ", _LINK.sub("", line))
            and not re.search(r"20\d\d", line)
        ):
            return Status.BOILERPLATE  # The template's list of choices.
    found = set[Status]().union(*by_line)
    for status in (Status.RETIRED, Status.UNCLEAR, Status.ACCEPTED, Status.UNDECIDED):
        if status in found:
            return status
    if _STRUCK.search(value):
        return Status.RETIRED
    is_about_others = all(
        re.search(SUPERSEDES, line, re.I) or _is_empty_field(line) for line in lines
    )
    return Status.UNSTATED if is_about_others else Status.UNCLEAR


def values_in(header: str) -> Iterator[str]:
    """Yield each status that the top of a record gives: in a field, a table or a badge."""
    lines = lines_of(header)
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


def is_retired_remark(text: str) -> bool:
    """Say whether `text` is a status such as "Deprecated in May", and not "Deprecated APIs go"."""
    is_unticked = re.match(r"[\s*+-]*\[ \]", text)
    return (
        bool(_REMARK.match(text))
        and not is_unticked
        and not _NOTHING.fullmatch(text.partition(":")[2] or "x")
    )


def has_notice(text: str, is_header: bool) -> bool:
    """Say whether a line announces that the record is retired. In the header, one word does."""
    for line in lines_of(_STRUCK.sub("", text)):
        notice = _NOTICE.search(line)
        if notice and (is_header or "this " in notice[0].lower()):
            is_retired = not _CONDITION.search(line, 0, notice.start())
        else:
            is_retired = is_header and is_retired_remark(line)
        if is_retired and not _is_empty_field(line) and not IN_PART.search(line):
            return True
    return False


def is_partly_retired(header: str) -> bool:
    return any(
        "superseded by" in line.lower() and IN_PART.search(line) for line in lines_of(header)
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
