"""Say in words why a passage is at risk."""

from collections.abc import Sequence

from truelore.impact import terms
from truelore.impact.terms import ChangeTerms
from truelore.text import stopwords

_MAX_TERMS = 4
_MAX_CLAUSES = 2
_RELATIONS = {
    "gone": "gone from",
    "fewer": "on lines that changed in",
    "kept": "on lines that changed in",
    "more": "on lines added to",
    "new": "new in",
    "scope": "around a change in",
    "near": "around a change in",
    "path": "from the name of the changed",
    "deleted": "from the name of the deleted",
}


def reason(change: ChangeTerms, shared: Sequence[tuple[str, str]], text: str) -> str:
    """`shared` has the roles and terms that the passage `text` mentions, the most telling first."""
    clauses: dict[tuple[str, str], list[str]] = {}
    said: set[str] = set()
    telling = [pair for pair in shared if pair[1] not in stopwords.TOPIC]
    for role, term in telling or shared:
        _, spelling, path = change.by_role[role][term]
        key, words = (_RELATIONS[role], path), set(terms.stem_of(term).split())
        if words <= said or (key not in clauses and len(clauses) == _MAX_CLAUSES):
            continue
        said |= words
        clauses.setdefault(key, []).append(_as_written(term, spelling, text))
        if sum(map(len, clauses.values())) == _MAX_TERMS:
            break
    parts = (f"{_listed(names)}, {relation} {path}" for (relation, path), names in clauses.items())
    return f"mentions {'; and '.join(parts)}"


def _as_written(term: str, spelling: str, text: str) -> str:
    """The reader will look for it in the passage, so a name is given as that spells it."""
    if " " not in term and not term.isdigit():
        return f'"{term}"'
    tokens, stem = terms.tokens(text.replace("\\_", "_")), terms.stem_of(term)
    alike = [token for token in tokens if terms.stem_of(" ".join(terms.words_of(token))) == stem]
    if not alike:
        return f'"{term}"'
    return f"`{spelling if spelling in alike else alike[0]}`"


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), names[-1])))
