"""Front matter for documents that have none, in the words that the others already use.

Only the text decides, and no model, so the result is the same in every clone.
"""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from truelore.core.errors import DocumentError
from truelore.documents import edits
from truelore.documents.document import Document
from truelore.documents.edits import Edit
from truelore.pulse import document_cache
from truelore.pulse.document_cache import Page
from truelore.text import words
from truelore.verify.filters import document_type

MAX_PER_RUN = 20
_SIGNS = {
    "type": {
        "reference": "api reference schema spec specification architecture fields format "
        "parameters options policy",
        "guide": "guide setup runbook procedure onboarding steps step install tutorial checklist "
        "workflow troubleshooting",
        "overview": "overview summary introduction about welcome",
        "strategy": "strategy roadmap positioning vision goals priorities narrative competitive",
        "analysis": "analysis research findings benchmark audit results study survey postmortem",
        "brand": "brand voice tone logo identity messaging typography",
    },
    "domain": {
        "operations": "workflow process team compliance policy hiring meeting expenses tools "
        "onboarding",
        "engineering": "system architecture api database infrastructure code deploy server test "
        "git security",
        "product": "product feature pricing roadmap plan release users",
        "data": "metrics analytics reporting tracking dashboard dataset warehouse",
        "brand": "brand voice visual messaging tone logo",
        "market": "market competitor competitive segment vertical icp",
        "growth": "growth campaign channel partnership acquisition marketing funnel seo",
    },
}
_NEVER = re.compile(
    r"(?:readme|index|memory|concepts|changelog|license|contributing|company-info|knowledge-base)"
    r"(?:[.-][\w-]+)*\.md",
    re.IGNORECASE,
)
_RELATED, _MIN_LIKENESS = 3, 0.3


def is_an_instruction(path: str) -> bool:
    """Agents and their hosts read these, and give their front matter a meaning of their own."""
    folders = path.split("/")[:-1]
    is_hidden = any(folder.startswith(".") for folder in folders)
    is_a_skill = "skills" in folders or posixpath.basename(path).lower() == "skill.md"
    return (
        is_hidden or is_a_skill or "policies" in folders[-1:] or document_type.is_agent_file(path)
    )


def is_untagged(path: str, page: Page) -> bool:
    is_exempt = _NEVER.fullmatch(posixpath.basename(path))
    return path.lower().endswith(".md") and not (page.has_block or page.problem or is_exempt)


def _stems(text: str) -> tuple[str, ...]:
    return words.content(text.replace("_", " "))


class Tagger:
    def __init__(self, known: Mapping[str, Page], ontology: Mapping[str, Any]) -> None:
        self._pages = {
            path: page for path, page in known.items() if not path.lower().endswith("/index.md")
        }
        self._frequency = Counter(word for page in self._pages.values() for word, _ in page.terms)
        self._tags = Counter(tag for page in known.values() for tag in page.tags)
        self._values = {
            "type": Counter(page.type for page in known.values() if page.type),
            "domain": Counter(domain for page in known.values() for domain in page.domains),
        }
        self._ontology: Any = ontology.get("dimensions")

    def _weight(self, word: str, count: int) -> float:
        return math.log1p(count) * math.log(2 + len(self._pages) / (1 + self._frequency[word]))

    def _vector(self, page: Page) -> dict[str, float]:
        weights = {word: self._weight(word, count) for word, count in page.terms}
        length = math.hypot(*weights.values()) or 1
        return {word: weight / length for word, weight in weights.items()}

    @cached_property
    def _holders(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for path, page in self._pages.items():
            for word, _ in page.terms:
                holders[word].append(path)
        return holders

    def _neighbours(self, path: str) -> list[tuple[float, str]]:
        ours = self._vector(self._pages[path])
        sharing = Counter(
            other for word in ours for other in self._holders[word][:1000] if other != path
        )
        scored = []
        for other, _ in sharing.most_common(50):
            theirs = self._vector(self._pages[other])
            scored.append(
                (round(sum(w * theirs.get(word, 0) for word, w in ours.items()), 6), other)
            )
        return sorted(scored, key=lambda pair: (-pair[0], pair[1]))[:8]

    def _vocabulary(self, dimension: str) -> list[str]:
        """The ontology's values; else the corpus's own, if it has some that are not the usual."""
        try:
            return [str(value) for value in self._ontology[dimension]["values"]] or [
                *_SIGNS[dimension]
            ]
        except (KeyError, TypeError):
            used = [value for value, _ in self._values[dimension].most_common(30)]
            return used if set(used) - set(_SIGNS[dimension]) else [*_SIGNS[dimension]]

    def _ranked(
        self, dimension: str, path: str, stems: Counter[str], near: list[tuple[float, str]]
    ) -> list[tuple[float, str]]:
        folders, scores = set(_stems(posixpath.dirname(path).rpartition("/")[2])), {}
        for value in self._vocabulary(dimension):
            signs = set(_stems(f"{value} {_SIGNS[dimension].get(value, '')}"))
            votes = (
                likeness
                for likeness, other in near
                if value
                in (
                    self._pages[other].domains
                    if dimension == "domain"
                    else [self._pages[other].type]
                )
            )
            scores[value] = (
                sum(math.log1p(stems[sign]) for sign in signs)
                + 8 * sum(votes)
                + 6 * bool(signs & folders)
            )
        return sorted(
            ((round(score, 6), value) for value, score in scores.items()), key=lambda pair: -pair[0]
        )

    def _tags_of(self, terms: Counter[str], stems: Counter[str], fallback: list[str]) -> list[str]:
        """A tag in use is preferred to a new word, and lends its spelling to one."""
        weights: dict[str, float] = {}
        for word, count in terms.items():
            weights.setdefault(word, self._weight(word, count))
        top = max(weights.values(), default=1)
        for tag, uses in self._tags.items():
            if count := min((stems[stem] for stem in _stems(tag)), default=0):
                weights[tag] = (
                    max(weights.get(tag, 0), top * min(1, count / 4)) + 1 + math.log(uses)
                )
        chosen, covered = list[str](), set[str]()
        for tag in [*sorted(weights, key=lambda tag: (-round(weights[tag], 6), tag)), *fallback]:
            is_wanted = len(chosen) < 3 or weights.get(tag, 0) >= top * 0.6
            if len(chosen) < 5 and is_wanted and not covered.issuperset(_stems(tag)):
                chosen.append(tag)
                covered.update(_stems(tag))
        return chosen

    def tagged(self, document: Document) -> Document:
        import yaml

        path, terms, stems = document.path, document_cache.terms(document), Counter[str]()
        for word, count in terms.items():
            stems.update(dict.fromkeys(_stems(word), count))
        near = self._neighbours(path)
        kind = self._ranked("type", path, stems, near)[0][1]
        ranked = self._ranked("domain", path, stems, near)
        domains = [
            ranked[0][1],
            *(value for score, value in ranked[1:2] if score > 0.8 * ranked[0][0]),
        ]
        related = [other for likeness, other in near[:_RELATED] if likeness >= _MIN_LIKENESS]
        fields = {
            "type": kind,
            "domain": domains,
            "status": "draft",
            "tags": self._tags_of(terms, stems, [*domains, kind, "notes", "untitled"]),
            "relates_to": [
                posixpath.relpath(other, posixpath.dirname(path) or ".") for other in related
            ],
        }
        block = yaml.safe_dump(
            fields, sort_keys=False, default_flow_style=None, allow_unicode=True, width=1 << 30
        )
        edited = edits.apply(
            document, [Edit(0, 0, f"---\n{block}---\n\n".replace("\n", document.newline))]
        )
        if edited.front_matter.fields != fields:
            raise DocumentError(path, "it cannot be tagged safely; add its front matter by hand")
        return edited
