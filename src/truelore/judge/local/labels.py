"""Label a knowledge base entry: choose its category and its bold key."""

import re
from collections.abc import Sequence

import numpy as np

from truelore.judge import duplicates
from truelore.judge.base import Insight
from truelore.judge.embeddings import Embeddings
from truelore.judge.local import features, rules, weights
from truelore.judge.local.rules import Analysis
from truelore.text import words
from truelore.text.sentences import Sentence
from truelore.text.writing_systems import CJK_PUNCTUATION, HIRAGANA

# A custom category is known by its name, and these common ones by their subject too.
_SUBJECTS = {
    "customer|user|client": r"(?:customer|user|client|buyer)s?\b.{0,40}\b(?:prefer|expect|want"
    r"|churn|value|care|insist|ask for|tend to)|(?:顧客|お客様|ユーザー).{0,30}(?:好む|求め|重視"
    r"|傾向)",
    "complian|legal|regulat|privacy": r"\b(?:gdpr|hipaa|pci|sox|soc ?2|ccpa|iso ?27001|audit\w*"
    r"|law|legal\w*|regulat\w+|statut\w+|personal data|consent)\b|法令|法律|監査|規制|個人情報"
    r"|保存法",
    "secur": r"\b(?:secur\w+|encrypt\w*|credentials?|passwords?|mfa|2fa|vulnerab\w+)|暗号|脆弱"
    r"|認証",
    "operat|incident|call": r"\b(?:on-?call|incidents?|alerts?|paging|runbooks?|outages?)\b|障害"
    r"|運用",
}
_GENERIC = frozenset(
    words.content("rules requirements insights notes decisions criteria principles standards")
)
# The model was fitted on notes, where the four kinds are about as common. Decisions are not.
_DECISION_ODDS = {"technical-decisions": 10, "design-principles": 6}
_TOOL_CHOICE = re.compile(
    r"(?i:\b(?:us(?:e|ing)|adopt\w*|chose|(?:switch|migrat|mov)\w* to)) (?:the )?[\"`]?[A-Z]"
    r"|(?i:\b(?:library|framework|gem|toolkit|will be used)\b)"
)
_MIN_NAME_COSINE = 0.35
_FILLER = re.compile(
    r"(?:ok|okay|well|wir|haben|uns|the|an?|all|any|every|each|our|we(?:'\w+)?|i|you|team|it|there"
    r"|no|not|never|always|only|do|does|don't|won't|will|shall|must|should|may|can|cannot|can't"
    r"|have|has|had|is|are|was|were|be|been|to|of|on|in|at|by|for|with|from|as|that|which|who|when"
    r"|if|unless|until|because|since|so|and|or|but|over|under|above|within|without|instead|rather"
    r"|than|before|after|now|going|forward|decided|agreed|chose|picked|settled|went|go|use|uses"
    r"|using|keep|keeps|allow|prefer|needs?|requires?|gets?|stays?|means|also|still|like|into|per"
    r"|via|goes|through|comes?|takes?|remains?|runs?|their|its|them|they)",
    re.IGNORECASE,
)
_JAPANESE_TOPIC = re.compile(r"(?:^|、)(?:今後は?)?([^\s、。（）]{2,20}?)(?:では|には|は(?!ず))")
_KEY_WORDS, _KEY_CHARACTERS = 3, 48


def category(
    sentence: Sentence,
    analysis: Analysis,
    categories: Sequence[str],
    embeddings: Embeddings,
    is_decision: bool = False,
) -> str | None:
    """Return the category that fits best, or None if the statement is of a kind not asked for."""
    text = sentence.text
    custom = [name for name in categories if name not in features.CATEGORIES]
    about = " ".join((text, sentence.label, *sentence.headings[-1:]))
    for name in custom:
        subjects = [pattern for key, pattern in _SUBJECTS.items() if re.search(key, name, re.I)]
        if any(re.search(pattern, text, re.IGNORECASE) for pattern in subjects):
            return name
        if not subjects and set(words.content(name)) - _GENERIC & set(words.content(about)):
            return name
    names = [name.replace("-", " ") for name in custom]
    vectors = embeddings.embed([text, *names]) if analysis.language == "en" else None
    if vectors is not None:
        cosines = vectors[1:] @ vectors[0]
        if custom and (cosines.max() > _MIN_NAME_COSINE or len(custom) == len(categories)):
            return custom[int(cosines.argmax())]
    if len(custom) == len(categories):
        return custom[0]
    scores = _scores(text, analysis, embeddings, is_decision)
    best = max((name for name in categories if name in scores), key=scores.__getitem__)
    return best if scores[best] >= 0.15 else None


def _scores(
    text: str, analysis: Analysis, embeddings: Embeddings, is_decision: bool
) -> dict[str, float]:
    rows, model = features.wording([text], [analysis.signals]), "category by wording"
    if analysis.language == "en" and (vectors := embeddings.embed([text])) is not None:
        rows, model = np.hstack([rows, vectors]), "category"
    scores = dict(zip(features.CATEGORIES, weights.probabilities(model, rows)[0], strict=True))
    if is_decision:
        scores |= {name: scores[name] * odds for name, odds in _DECISION_ODDS.items()}
        if _TOOL_CHOICE.search(duplicates.claim_of(text).partition(". ")[0]):
            scores["technical-decisions"] += sum(_DECISION_ODDS.values())
    return scores


def fit(decision: Insight, categories: Sequence[str], embeddings: Embeddings) -> dict[str, float]:
    """Return how well each category that may take a decision suits it. Its own suits it best."""
    text = f"{decision.key}: {decision.text}"
    scores = _scores(text, rules.analyze(Sentence(0, 0, 0, text)), embeddings, is_decision=True)
    found = {name: scores[name] for name in categories if name in scores}
    own = found.get(decision.category, 0) + max(scores.values())
    return found | {decision.category: own}


def key(text: str) -> str:
    """Return a few of the statement's own words that name its subject."""
    if bold := re.match(r"\*\*([^*]{3,48})\*\*", text):
        return bold[1].strip(" :.")
    prose = words.plain(re.sub(r"`([^`]*)`", lambda code: _name_in(code[1]), text))
    if words.is_unspaced(prose):
        if topic := _JAPANESE_TOPIC.search(prose):
            return topic[1]
        noun = re.search(rf"[^\s{CJK_PUNCTUATION}{HIRAGANA}（）]{{2,20}}", prose)
        return noun[0] if noun else prose[:12]
    runs: list[list[str]] = [[]]
    for word in re.findall(r"[$€£]?\w[\w'’./+#%-]*(?<![./-])|[,;:()—]", prose):
        if _FILLER.fullmatch(word) or word in ",;:()—":
            runs.append([])
        else:
            runs[-1].append(word)
            if re.search(r"[a-z][^isu'’]s$", word):  # What follows a plural is usually its verb.
                runs.append([])
    runs = [run for run in runs if run]
    chosen = next((run for run in runs[:3] if len(run) > 1 or _is_subject(run[0])), None)
    name = " ".join((chosen or next(iter(runs), ["Note"]))[:_KEY_WORDS])[:_KEY_CHARACTERS]
    return name[0].upper() + name[1:] if name.split()[0].islower() else name


def _name_in(code: str) -> str:
    """Return the name that a piece of code starts with, such as a call's without its arguments."""
    name = re.search(r"\w[\w./-]*", code)
    return name[0] if name else ""


def _is_subject(word: str) -> bool:
    return word[0].isupper() or word.endswith("s")
