"""Lines that know their offset and their indent, so that nested text needs no copy."""

from typing import NamedTuple


class Line(NamedTuple):
    at: int  # The offset of `text`.
    indent: int
    text: str  # Without the space around it.

    @property
    def end(self) -> int:
        return self.at + len(self.text)

    def after(self, count: int) -> "Line":
        """Return what follows the first `count` characters."""
        return self.part(count, len(self.text))

    def part(self, start: int, end: int) -> "Line":
        text = self.text[start:end]
        start += len(text) - len(text.lstrip())
        return Line(self.at + start, self.indent + start, text.strip())


def split(text: str, start: int, end: int) -> list[Line]:
    lines = []
    for raw in text[start:end].split("\n"):
        words = raw.lstrip()
        margin = raw[: len(raw) - len(words)]
        lines.append(Line(start + len(margin), len(margin.expandtabs()), words.rstrip()))
        start += len(raw) + 1
    return lines


def end_of_indented(lines: list[Line], start: int, indent: int) -> int:
    """Return the index after the last line, from `start` on, of a run indented past `indent`."""
    end = start
    for index in range(start, len(lines)):
        if lines[index].text:
            if lines[index].indent <= indent:
                break
            end = index + 1
    return end


def end_of_run(lines: list[Line], start: int) -> int:
    """Return the index of the next blank line."""
    return next((i for i in range(start, len(lines)) if not lines[i].text), len(lines))


def verbatim(source: str, lines: list[Line]) -> str:
    """Return code without its common indent. Each line of the result occurs in `source`."""
    margin = min((line.indent for line in lines if line.text), default=0)
    shown = []
    for line in lines:
        before = source[max(0, line.at - (line.indent - margin)) : line.at] if line.text else ""
        shown.append(before[len(before.rstrip(" \t")) :] + line.text)
    code = "\n".join(shown).strip("\n")
    return code + "\n" if code else ""
