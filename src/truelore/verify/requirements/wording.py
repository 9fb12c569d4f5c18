"""Tell what a project asks for today from the other reasons that a text has to name a version."""

import re

from truelore.core.findings import Claim
from truelore.verify.code.filetypes import basename
from truelore.verify.filters import document_type, manual_versions
from truelore.verify.filters.sentence_context import SentenceContext

# In the patterns, § stands for the claim and ¤ for any other code. `re` compiles them on first use.
_RELEASE = r"(?<![\w.])(?:v\d+(?:\.[\dx]+)*|\d+(?:\.[\dx]+)+)(?![\w+])"
_ANOTHER_RELEASE = (
    # "2.x requires §"
    rf"(?:{_RELEASE}|\b(?:version|release) \d+)\W*(?:\w+ ){{0,3}}?"
    r"(?:requir|support|need|work|run|target|is|was|will|drop|rais)[^§]*§"
    # "As of 3.0"
    rf"|\b(?:since|as of|starting|beginning|until|up to|before|prior to) (?:\w+ ){{0,2}}{_RELEASE}"
    rf"|\b(?:from|in|for) (?:\w+ ){{0,2}}{_RELEASE}[^§]*§"
    # An item or a row that is keyed by release
    rf"|^\W*(?:[\w-]+ )?{_RELEASE}[^|§]{{0,20}}[|:][^§]*§"
    # "For §, install 1.4"
    rf"|§[^,;]{{0,40}},? (?:use|install|pin|stay on|see) (?:\S+ ){{0,3}}{_RELEASE}"
    # Another tense
    r"|\b(?:required|needed|supported|dropped|raised|bumped|will|last|final)\b(?<!is required)"
    r"(?<!is supported)(?<!mum supported)(?<!mum required) (?!version)(?:\w+ ){0,3}§"
    r"|\b(?:older|previous|earlier|legacy|old|next|future) (?:major )?(?:version|release)[^.]*§"
)
_BY_RELEASE = (
    r"\b(?:upgrad|migrat|legacy|older|previous|histor)|(?:^|\s)v?\d+\.(?:x|\d+)\W*$|\bv\d+\b"
)
_VERSIONED_FOLDER = r"(?:^|/)v?\d+(?:\.[\dx]+)+/|(?:^|/)v\d+/"
_CONDITION = (
    r"\b(?:since|as of|added|introduced|new|available|starting|before|until|below|under|in|from"
    r"|than|if|when|unless|except|only)\b(?: (?!requir|need|support|work|run)\w+){0,4} \W?§"
    r"|^\W*(?:on|with|for|using) (?:\w+ ){0,2}§|§\W{0,3}(?:only|users|syntax|feature)"
    r"|\bif your\b[^,]*§|\busers of §"
)
_ADVICE = (
    r"\b(?:(?:was|were) tested|recommend\w*|prefer\w*|benchmark\w*"
    r"|e\.g|for (?:example|instance)|such as)\b"
)
_LOWEST = r"\b(?:requir\w+|minim\w+|at least|lowest|oldest|msrv|needs?|must)\b"
_REQUIREMENT = (
    rf"{_LOWEST}|\b(?:support\w*|compatib\w+|works?|runs?|depends?|targets?|install\w*|ensure"
    r"|make sure|prerequisites?"
    r"|built|written|language|runtime)\b"
)
_SETUP = (
    r"requirement|prerequisite|pre-requisite|install|set ?up|getting started|quick ?start|compatib"
    r"|support|dependenc|stack|msrv|minimum|build|before you"
)
_DEVELOPMENT = r"develop|contribut|from source|building"


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))


def _sentence(context: SentenceContext) -> str:
    return re.sub(r"\((?:https?://|#)[^()]*\)|<[^<>]*>", "", context.sentence)


def is_about_another_release(document: str, claim: Claim, context: SentenceContext) -> bool:
    """Say whether the text tells what some one release of the project needs, or needed."""
    return (
        (_has(_VERSIONED_FOLDER, document) and not manual_versions.without_version(document))
        or _has(_ANOTHER_RELEASE, _sentence(context))
        or any(_has(_BY_RELEASE, heading) for heading in claim.headings.split("\n")[1:])
        or _has(rf"{_RELEASE}[^.]{{0,40}}:\W*$", claim.lead)
    )


def is_about_setup(claim: Claim) -> bool:
    return _has(_SETUP, claim.headings.rpartition("\n")[2])


def is_for_contributors(document: str, claim: Claim) -> bool:
    return document_type.is_for_contributors(document) or _has(_DEVELOPMENT, claim.headings)


def says_lowest(context: SentenceContext) -> bool:
    return _has(_LOWEST, context.sentence)


def is_under_minimum(claim: Claim) -> bool:
    """Say whether the header of a row's table speaks of the lowest version."""
    return _has(_LOWEST, claim.lead.rpartition("\n")[2])


def is_an_aside(context: SentenceContext) -> bool:
    """Say whether the version is a condition, advice or an example."""
    sentence = _sentence(context)
    return _has(_CONDITION, sentence) or (_has(_ADVICE, sentence) and not says_lowest(context))


def states_a_requirement(document: str, claim: Claim, context: SentenceContext) -> bool:
    if is_an_aside(context) or document_type.is_shipped_skill(document):
        return False
    if _has(r"\btested\b", f"{claim.lead} {context.sentence}") and not says_lowest(context):
        return is_about_setup(claim) and document_type.is_readme(document)
    return (
        _has(_REQUIREMENT, f"{_sentence(context)} {claim.lead} {claim.text}")
        or is_about_setup(claim)
        or _has(_SETUP, basename(document))
        or document_type.is_for_contributors(document)
    )
