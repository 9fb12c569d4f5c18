"""Find and read policies. One whose YAML is invalid is read line by line, and still applies."""

import os
import re
from functools import cached_property
from typing import Any

from truelore.core.errors import DocumentError
from truelore.documents.document import Document, read_bytes
from truelore.policies.scopes import PolicyFolder
from truelore.project import paths
from truelore.project.presets import hq

_SKIPPED = re.compile(r"example-policy\.md|readme\.md|index\.md|.*\.sync-conflict-.*|\..*")


class Policy:
    def __init__(self, document: Document, scope: str) -> None:
        self.document, self.scope, self.path = document, scope, document.path

    @cached_property
    def _raw_fields(self) -> dict[str, str]:
        """Each field's text without comments, found without a YAML parser."""
        block = self.document.front_matter
        source = "\n".join(self.document.text[block.start : block.end].splitlines())
        found = re.findall(r"(?m)^(\w+):[ \t]*(.*(?:\n[ \t]*- .*)*)", source)
        return {
            key.lower(): re.sub(r"(?m)(?:^|[ \t])#.*$", "", value).strip() for key, value in found
        }

    def get(self, key: str) -> Any:
        if self.document.front_matter.error:
            return self._raw_fields[key].strip("\"'") if key in self._raw_fields else None
        return self.document.front_matter.get(key)

    def line_of(self, key: str) -> int:
        header = self.document.text[: self.document.front_matter.end]
        found = re.search(rf"(?i)(?<=[\r\n]){key}:", header)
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
        if self._raw_fields.get("when", "").startswith("!"):  # YAML takes that for a tag.
            return self._raw_fields["when"]
        value = self.get("when")
        return "" if value is None else str(value).strip()

    @property
    def on(self) -> list[str]:
        value = self.get("on")
        return re.findall(r"[^\s,\[\]\"'-][^\s,\[\]\"']*", str(value or "")) or ["PreToolUse"]

    @cached_property
    def rule_span(self) -> tuple[int, int]:
        """The offsets of the Rule section's text; if there is none, of the whole body."""
        headings, end = self.document.outline.headings, len(self.document.text)
        for index, heading in enumerate(headings):
            if heading.text.strip().lower() in ("rule", "rules"):
                ends = (h.start for h in headings[index + 1 :] if h.level <= heading.level)
                return heading.end, next(ends, end)
        return self.document.front_matter.body_start, end

    @property
    def summary(self) -> str:
        return self.document.text[slice(*self.rule_span)].strip().partition("\n")[0].strip()[:160]


def load(root: str, folders: list[PolicyFolder], problems: list[DocumentError]) -> list[Policy]:
    """Return the policies in scope order, and add the files that are unusable to `problems`."""
    found = []
    for scope, folder in folders:
        for name in sorted(os.listdir(folder)) if os.path.isdir(folder) else ():
            if not name.lower().endswith(hq.POLICY_SUFFIX):
                continue
            path = os.path.join(folder, name)
            shown = paths.name_of(root, path)
            if " " in name:
                cause = "a space in its name marks a sync copy, so it never applies; rename it"
                problems.append(DocumentError(shown, cause))
            elif not _SKIPPED.fullmatch(name.lower()) and os.path.isfile(path):
                try:
                    found.append(Policy(Document(shown, read_bytes(root, path)), scope))
                except DocumentError as error:
                    problems.append(DocumentError(shown, error.cause))
    return found
