"""Find and read policies. One whose YAML is invalid is read line by line, and still applies."""

import os
import re
from functools import cached_property
from typing import Any

from truelore.core.errors import DocumentError
from truelore.documents.document import Document, read_bytes
from truelore.policies.scopes import Folder
from truelore.project import paths

_SKIPPED = re.compile(r"example-policy\.md|readme\.md|index\.md|.* .*|.*\.sync-conflict-.*|\..*")


class Policy:
    def __init__(self, document: Document, scope: str) -> None:
        self.document, self.scope, self.path = document, scope, document.path

    @cached_property
    def _lines(self) -> dict[str, str]:
        block = self.document.front_matter
        source = "\n".join(self.document.text[block.start : block.end].splitlines())
        found = re.findall(r"(?m)^(\w+):[ \t]*(.*(?:\n[ \t]*- .*)*)", source)
        return {
            key.lower(): re.sub(r"(?m)(?:^|[ \t])#.*$", "", value).strip() for key, value in found
        }

    def get(self, key: str) -> Any:
        if self.document.front_matter.error:
            return self._lines[key].strip("\"'") if key in self._lines else None
        return self.document.front_matter.get(key)

    def line_of(self, key: str) -> int:
        found = re.search(
            rf"(?i)(?<=[\r\n]){key}:", self.document.text[: self.document.front_matter.end]
        )
        return self.document.line_of(found.start()) if found else 1

    @property
    def id(self) -> str:
        return str(self.get("id") or os.path.basename(self.path).rpartition(".")[0])

    @property
    def title(self) -> str:
        return str(self.get("title") or self.id)

    @property
    def is_hard(self) -> bool:
        return str(self.get("enforcement")).strip().lower() == "hard"

    @property
    def when(self) -> str:
        if self._lines.get("when", "").startswith("!"):  # YAML takes that for a tag.
            return self._lines["when"]
        value = self.get("when")
        return "" if value is None else str(value).strip()

    @property
    def on(self) -> list[str]:
        value = self.get("on")
        return re.findall(r"[^\s,\[\]\"'-][^\s,\[\]\"']*", str(value or "")) or ["PreToolUse"]

    @cached_property
    def rule(self) -> tuple[int, int]:
        """The offsets of the Rule section's text; if there is none, of the whole body."""
        headings, end = self.document.outline.headings, len(self.document.text)
        for index, heading in enumerate(headings):
            if heading.text.strip().lower() in ("rule", "rules"):
                after = (
                    each.start for each in headings[index + 1 :] if each.level <= heading.level
                )
                return heading.end, next(after, end)
        return self.document.front_matter.body_start, end

    @property
    def summary(self) -> str:
        return self.document.text[slice(*self.rule)].strip().partition("\n")[0].strip()[:160]


def load(root: str, sources: list[Folder], problems: list[DocumentError]) -> list[Policy]:
    found = []
    for scope, folder in sources:
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            if " " in name and name.lower().endswith(".md"):
                cause = "a space in its name marks a sync copy, so it never applies; rename it"
                problems.append(
                    DocumentError(paths.name_of(root, os.path.join(folder, name)), cause)
                )
            if name.lower().endswith(".md") and not _SKIPPED.fullmatch(name.lower()):
                shown = paths.name_of(root, os.path.join(folder, name))
                try:
                    if os.path.isfile(path := os.path.join(folder, name)):
                        found.append(Policy(Document(shown, read_bytes(root, path)), scope))
                except DocumentError as error:
                    problems.append(DocumentError(shown, error.cause))
    return found
