"""Tell whether the project's code, manifests or documents already say what a new line says."""

import re
from functools import cached_property

from truelore.capture.reference_checker import ReferenceChecker
from truelore.core.encoding import decode_loosely
from truelore.core.errors import DocumentError
from truelore.core.findings import Verdict
from truelore.documents.document import read_bytes
from truelore.judge.local import rules
from truelore.judge.local.decisions import features
from truelore.project import discovery
from truelore.project.access_classes import Reader
from truelore.text import injected_context, sentences, words

_BARE_FACT = re.compile(
    r"\b(?:uses?|using|used|written in|built (?:with|on)|runs? on|depends? on|lives? in|is in"
    r"|defined in|implemented in|chose|adopted|picked|went with)\b|を(?:使|採用)",
    re.IGNORECASE,
)
_BEYOND_THE_CODE = frozenset(("reason", "rule", "contrast", "absolute", "order", "limit"))
_FILES_TO_READ = 20


def _words_only(text: str) -> str:
    """Comment markers, wrapping and punctuation do not change what a line says."""
    return " ".join(re.findall(r"\w+", text.casefold()))


class DocumentedFacts:
    def __init__(
        self, checker: ReferenceChecker, reader: Reader, ignored: set[str], is_personal: bool
    ) -> None:
        self._checker, self._reader = checker, reader
        self._ignored = ignored  # The notes, and the knowledge base itself.
        # A personal knowledge base can be updated from anywhere, such as the home folder.
        self._is_project = bool(checker.project.git) or not is_personal

    def where(self, text: str, besides: str = "") -> str | None:
        """Return the file from which a reader would learn this."""
        if not self._is_project:
            return None
        wanted = f" {_words_only(text)} "
        documents = (path for path, content in self._documents.items() if wanted in content)
        return self._in_code(text) or next((path for path in documents if path != besides), None)

    @cached_property
    def _documents(self) -> dict[str, str]:
        from truelore.verify.filters.document_type import by_path

        project, found = self._checker.project, {}
        for path in filter(self._reader.may_read, discovery.documents(project)):
            if path not in self._ignored and by_path(path, project.config) in (None, "living"):
                try:
                    text = decode_loosely(read_bytes(project.root, path))
                except DocumentError:
                    continue
                found[path] = f" {_words_only(injected_context.blanked(text))} "
        return found

    def _in_code(self, text: str) -> str | None:
        from truelore.verify.code import declared_dependencies

        checkout, wanted = self._checker.checkout, _words_only(text)
        is_bare = _BARE_FACT.search(text) and not _BEYOND_THE_CODE & rules.signals_of(text)
        if is_bare and len(sentences.of_text(text)) == 1 and not features.gives_cause(text):
            declared = declared_dependencies.declared(checkout)
            names = words.names(text) | set(re.findall(r"(?:uses?|with|on) ([\w.-]+\w)", text))
            for name in sorted(names):
                if places := declared.get(declared_dependencies.normal_name(name)):
                    return next(iter(places))
            if (found := self._checker.check(text)) and all(
                g.verdict is Verdict.HOLDS for g in found
            ):
                return found[0].place or None
        longest = sorted(re.findall(r"[A-Za-z]{4,}", text)[1:], key=len)[-5:]
        paths = checkout.files_with(*longest) if len(longest) > 2 else []
        paths = [path for path in paths if path not in self._ignored]
        paths = list(filter(self._reader.may_read, paths))[:_FILES_TO_READ]
        return next((path for path in paths if wanted in _words_only(checkout.text(path))), None)
