"""Read a pull request's description, and keep only what its author wrote."""

import re
from collections.abc import Iterator

from truelore.core.encoding import decode
from truelore.core.errors import DocumentError
from truelore.system import json_records

MAX_CHARACTERS = 20_000

_FENCE = re.compile(r"[ \t>]*(`{3,}|~{3,})[^`]*$")
_COMMENT_OR_CODE = re.compile(r"<!--|^[ \t]*```(?s:.*?)(?:```|\Z)|`[^`\n]*`", re.MULTILINE)
_OPENS, _CLOSES = {"start", "begin"}, {"/", "end"}
_HEADING = re.compile(r"(#{1,6}) +(.*)")
_FOREIGN_SECTION = re.compile(
    r"(?:(?:summary|description|walkthrough) (?:generated )?by \S+|(?:\w+ )?checklist:?)$", re.I
)
_TASK = re.compile(r"[ \t]*(?:[-*+]|\d+\.) \[[ xX]?\]")
_BOILERPLATE = re.compile(
    r"[> _*]*(?:[\w-]+-(?:by|id|url|on):|(?:fix(?:e[sd])?|(?:close|resolve)[sd]?|refs?|see):? "
    r"(?:[\w/.-]*#\d+|https?://\S+|[A-Z]+-\d+)[\d#, .]*$|\W*(?:generated|made) (?:with|by) \["
    r"|\(cherry picked from|[-_*]{3,}\s*$|!\[[^\]]*\]\(\S*\)\s*$|<img\b|(?:n/a|no response)\W*$)",
    re.IGNORECASE,
)
_MERGE_SUBJECT = re.compile(r"Merge .*\n+")


def parse(name: str, data: bytes) -> str:
    """Return a title line and a body, from Markdown or from a forge's JSON."""
    try:
        text = decode(data)[0].strip()
    except ValueError as error:
        raise DocumentError(name, str(error)) from None
    if re.match(r'\{\s*["}]|\[\s*\{', text):
        fields = json_records.parse(name, text.encode())
        title, body = fields.get("title") or "", fields.get("body", fields.get("description", 0))
        if not (isinstance(title, str) and isinstance(body, str | None)):
            advice = "give the output of `gh pr view --json title,body`, or Markdown"
            raise DocumentError(name, f"its JSON has no text under `body`; {advice}")
        return f"{' '.join(title.split())}\n\n{authored(body or '')}"[:MAX_CHARACTERS]
    # Only a heading of the first level, and the only one, is a title.
    has_title = text.startswith("# ") and "\n# " not in text
    title, _, body = text[2:].partition("\n") if has_title else ("", "", text)
    return f"{title.strip()}\n\n{authored(body)}"[:MAX_CHARACTERS]


def of_commit(message: str) -> str:
    """A squashed commit's message is often a whole description, template and all."""
    subject, _, body = message.strip().partition("\n")
    return f"{subject.strip()}\n\n{authored(body)}".strip()


def of_merge(message: str) -> str:
    """Return the description that a forge put under its own first line, if there is one."""
    rest = _MERGE_SUBJECT.match(message)
    text = of_commit(message[rest.end() :] if rest else message)
    return text if "\n" in text and "Conflicts:" not in text else ""


def authored(body: str) -> str:
    """Leave out template comments, checklists, bots' sections, trailers and empty sections.

    What is left out ends a paragraph, so every paragraph that remains occurs in `body`.
    """
    text = _without_comments(body.replace("\r\n", "\n").replace("\r", "\n"))
    kept: list[str] = []
    headings: list[str] = []  # Those that wait for some text under them.
    for line, is_code in _lines(text):
        if not is_code and (heading := _HEADING.match(line)):
            headings = [each for each in headings if each.index(" ") < len(heading[1])] + [line]
        elif line.strip():
            kept += [*(f"\n{each}\n" for each in headings), line]
            headings = []
        else:
            kept.append("")
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip("\n")


def _lines(text: str) -> Iterator[tuple[str, bool]]:
    """Yield each line, blank if it is not the author's, and whether it is in a code block."""
    fence, in_task, dropped_level = "", False, 0
    for line in text.split("\n"):
        marker = _FENCE.match(line)
        is_code = bool(fence or marker)
        if marker and marker[1].startswith(fence):
            fence = "" if fence else marker[1]
        if not is_code and (heading := _HEADING.match(line)):
            level = len(heading[1])
            if not dropped_level or level <= dropped_level:
                dropped_level = level if _FOREIGN_SECTION.match(heading[2].strip()) else 0
            in_task = False
        elif not is_code:
            # An item runs on to a blank line, or to the next item that is not indented.
            continues = in_task and bool(line.strip()) and not line.startswith(("- ", "* "))
            in_task = continues or bool(_TASK.match(line))
        is_dropped = dropped_level or (not is_code and (in_task or _BOILERPLATE.match(line)))
        yield "" if is_dropped else line, is_code


def _without_comments(text: str) -> str:
    """A bot puts its section between two comments, or after one that says START."""
    pieces: list[str] = []
    opened: dict[frozenset[str], int] = {}  # For a comment's last words, the pieces before it.
    started: list[frozenset[str]] = []
    start = position = 0
    while found := _COMMENT_OR_CODE.search(text, position):
        position = found.end()
        if found[0] != "<!--":
            continue
        if (end := text.find("-->", position)) < 0:
            break
        pieces.append(text[start : found.start()])
        comment = text[position:end].strip()
        start = position = end + len("-->")
        tokens = re.findall(r"^/|[^\W_]+", comment.lower())
        name = frozenset([each for each in tokens if each not in _OPENS | _CLOSES][-3:])
        if not _CLOSES.isdisjoint(tokens) and name in opened:
            del pieces[opened.pop(name) :]
        else:
            opened[name] = len(pieces)
            if comment.isupper() and not _OPENS.isdisjoint(tokens[:1]):
                started.append(name)
    unclosed = [opened[name] for name in started if name in opened]
    return "\n\n".join([*pieces, text[start:]][: min(unclosed, default=None)])
