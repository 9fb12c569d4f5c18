"""Generate front matter for documents that have none, in the vocabulary of the others.

It depends on the text alone and uses no model, so the result is the same in every clone.
"""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

from truelore.core.errors import DocumentError
from truelore.documents import edits
from truelore.documents.document import Document
from truelore.documents.edits import Edit
from truelore.pulse import document_cache
from truelore.pulse.document_cache import DocumentSummary
from truelore.text import words
from truelore.verify.filters import document_type

MAX_PER_RUN = 20
_KEYWORDS = {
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
_NEVER_TAGGED = re.compile(
    r"(?:readme|index|memory|concepts|changelog|license|contributing|company-info|knowledge-base)"
    r"(?:[.-][\w-]+)*\.md",
    re.IGNORECASE,
)
_MAX_RELATED, _MIN_SIMILARITY = 3, 0.3


def is_instruction_file(path: str) -> bool:
    """Agents and their hosts read these, and give their front matter a meaning of their own."""
    folders = path.split("/")[:-1]
    is_hidden = any(folder.startswith(".") for folder in folders)
    is_skill = "skills" in folders or posixpath.basename(path).lower() == "skill.md"
    is_policy = folders[-1:] == ["policies"]
    return is_hidden or is_skill or is_policy or document_type.is_agent_file(path)


def is_untagged(path: str, summary: DocumentSummary) -> bool:
    if summary.problem or _NEVER_TAGGED.fullmatch(posixpath.basename(path)):
        return False
    # Only plain Markdown: other tools give a meaning to the front matter of .mdx and .mdc.
    return summary.needs_front_matter and path.lower().endswith(".md")


def _stems(text: str) -> tuple[str, ...]:
    return words.content(text.replace("_", " "))


class Tagger:
    def __init__(
        self, summaries: Mapping[str, DocumentSummary], ontology: Mapping[str, Any]
    ) -> None:
        self._summaries = {
            path: each for path, each in summaries.items() if not path.lower().endswith("/index.md")
        }
        self._postings: dict[str, list[str]] = defaultdict(list)  # The documents with each term.
        for path, summary in self._summaries.items():
            for word, _ in summary.terms:
                self._postings[word].append(path)
        self._tags = Counter(tag for summary in summaries.values() for tag in summary.tags)
        self._values = {
            "type": Counter(summary.type for summary in summaries.values() if summary.type),
            "domain": Counter(domain for each in summaries.values() for domain in each.domains),
        }
        self._ontology: Any = ontology.get("dimensions")

    def _weight(self, word: str, count: int) -> float:
        """TF-IDF."""
        rarity = len(self._summaries) / (1 + len(self._postings[word]))
        return math.log1p(count) * math.log(2 + rarity)

    def _vector(self, summary: DocumentSummary) -> dict[str, float]:
        weights = {word: self._weight(word, count) for word, count in summary.terms}
        length = math.hypot(*weights.values()) or 1
        return {word: weight / length for word, weight in weights.items()}

    def _neighbours(self, path: str) -> list[tuple[float, str]]:
        """Return the most similar documents, each with its cosine similarity."""
        ours = self._vector(self._summaries[path])
        sharing = Counter(other for word in ours for other in self._postings[word][:1000])
        del sharing[path]
        scored = []
        for other, _ in sharing.most_common(50):
            theirs = self._vector(self._summaries[other])
            similarity = sum(weight * theirs.get(word, 0) for word, weight in ours.items())
            scored.append((round(similarity, 6), other))
        return sorted(scored, key=lambda pair: (-pair[0], pair[1]))[:8]

    def _vocabulary(self, dimension: str) -> list[str]:
        """Return the ontology's values, else those in use if any is custom, else the defaults."""
        defaults = list(_KEYWORDS[dimension])
        try:
            return [str(value) for value in self._ontology[dimension]["values"]] or defaults
        except (KeyError, TypeError):
            used = [value for value, _ in self._values[dimension].most_common(30)]
            return used if set(used) - set(defaults) else defaults

    def _ranked(
        self, dimension: str, path: str, stems: Counter[str], near: list[tuple[float, str]]
    ) -> list[tuple[float, str]]:
        """Score each value by the document's words, its neighbours' values and its folder."""
        folder, scores = set(_stems(posixpath.basename(posixpath.dirname(path)))), {}
        for value in self._vocabulary(dimension):
            keywords = set(_stems(f"{value} {_KEYWORDS[dimension].get(value, '')}"))
            score = sum(math.log1p(stems[keyword]) for keyword in keywords)
            for similarity, other in near:
                summary = self._summaries[other]
                if value in (summary.domains if dimension == "domain" else [summary.type]):
                    score += 8 * similarity
            scores[value] = round(score + 6 if keywords & folder else score, 6)
        return sorted(((score, value) for value, score in scores.items()), key=lambda p: -p[0])

    def _tags_of(self, terms: Counter[str], stems: Counter[str], fallback: list[str]) -> list[str]:
        """Choose three to five tags. One already in use wins over a new word with the same stem."""
        weights = {word: self._weight(word, count) for word, count in terms.items()}
        top = max(weights.values(), default=1)
        for tag, uses in self._tags.items():
            if count := min((stems[stem] for stem in _stems(tag)), default=0):
                weight = max(weights.get(tag, 0), top * min(1, count / 4))
                weights[tag] = weight + 1 + math.log(uses)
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
        (best, domain), *others = self._ranked("domain", path, stems, near)
        domains = [domain, *(value for score, value in others[:1] if score > 0.8 * best)]
        folder = posixpath.dirname(path) or "."
        related = [other for score, other in near[:_MAX_RELATED] if score >= _MIN_SIMILARITY]
        fields = {
            "type": kind,
            "domain": domains,
            "status": "draft",
            "tags": self._tags_of(terms, stems, [*domains, kind, "notes", "untitled"]),
            "relates_to": [posixpath.relpath(other, folder) for other in related],
        }
        block = yaml.safe_dump(
            fields, sort_keys=False, default_flow_style=None, allow_unicode=True, width=1 << 30
        )
        header = f"---\n{block}---\n\n".replace("\n", document.newline)
        edited = edits.apply(document, [Edit(0, 0, header)])
        if edited.front_matter.fields != fields:
            raise DocumentError(path, "it cannot be tagged safely; add its front matter by hand")
        return edited
