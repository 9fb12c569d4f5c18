"""Tell what a project asks for today from the other reasons that a text has to name a version."""

import re

from truelore.core.findings import Claim
from truelore.verify.code.declared_dependencies import release_parts
from truelore.verify.code.filetypes import basename
from truelore.verify.filters import document_type, manual_versions
from truelore.verify.filters.sentence_context import SentenceContext
from truelore.verify.requirements.statements import MINIMUM

# In the patterns, § stands for the claim and ¤ for any other code. `re` compiles them on first use.
_RELEASE = r"(?<![\w.])(?:v\d+(?:\.[\dx]+)*|\d+(?:\.[\dx]+)+)(?![\w+])"
_ANOTHER_RELEASE = (
    # "2.x requires §"
    rf"(?:{_RELEASE}|\b(?:version|release) \d+)\W*(?:\w+ ){{0,3}}?"
    r"(?:requir|support|need|work|run|target|is|was|will|drop|rais)[^§]*§"
    # "§ for version 9.7"
    r"|§\W* for (?:version|release) \W*v?\d"
    # "As of 3.0"
    rf"|\b(?:since|as of|starting|beginning|until|up to|before|prior to) (?:\w+ ){{0,2}}{_RELEASE}"
    rf"|\b(?:from|in|for) (?:\w+ ){{0,2}}{_RELEASE}[^§]*§"
    # An item or a row that is keyed by release
    rf"|^\W*(?:[\w-]+ )?{_RELEASE}[^|§]{{0,20}}[|:][^§]*§"
    # "For §, install 1.4"
    rf"|§[^,;]{{0,40}},? (?:use|install|pin|stay on|see) (?:\S+ ){{0,3}}{_RELEASE}"
    # Another tense
    r"|§\W*(?:was|previously|unchanged)\b"
    r"|\b(?:(?<=\w )(?:required|supported)|needed|dropped|raised|bumped|will|last|final)\b"
    r"(?<!is required)"
    r"(?<!is supported)(?<!mum supported)(?<!mum required) (?!version)(?:\w+ ){0,3}§"
    r"|\b(?:older|previous|earlier|legacy|old|next|future) (?:major )?(?:version|release)[^.]*§"
)
_BY_RELEASE = (
    r"upgrad|migrat|\b(?:legacy|older|previous|histor|new requir|announc|release not)"
    r"|(?:^|\s)v?\d+\.(?:x|\d+)\W*$|\bv\d+\b"
)
_ROW_OF_A_RELEASE = rf"^\|(?:[^\w|]*\d|.*{_RELEASE})"
_NAMED_FOR_A_RELEASE = r"upgrad|migrat|legacy|\d[._][\dx]|(?<![a-z])v\d"
_VERSIONED_FOLDER = r"(?:^|/)v?\d+(?:\.[\dx]+)+/|(?:^|/)v\d+/"
_CONDITION = (
    r"\b(?:since|as of|added|introduced|available|starting|before|until|below|under|in|from"
    r"|than|if|when|unless|except|only)\b(?: (?!requir|need|support|work|run)\w+){0,4} \W?§"
    r"|^\W*(?:on|with|for|using) (?:\w+ ){0,2}§|§\W{0,3}(?:only|users|syntax|feature)"
    r"|\bif your\b[^,]*§|\byour (?:project|package|app\w*|library|code)\b[^,]*§|\busers of §"
    r"|§[^.;§]{0,20}\b(?:if|when|unless) (?:you|using)\b|\bdrop\w* (?:\w+ ){0,2}§"
    r"|^\W*§\W* (?:has(?! to)|provides|includes|comes|ships|adds|brings|supports|can)\b"
)
_ADVICE = (
    r"\b(?:(?:was|were) tested|recommend\w*|prefer\w*|benchmark\w*"
    r"|e\.g|for (?:example|instance)|such as)\b"
)
_LOWEST = r"\b(?:requir\w+|minim\w+|at least|lowest|oldest|msrv|needs?|must)\b"
_NEEDS = r"\b(?:requires|supports|needs?|works (?:with|on)|runs on|minimum)\b(?!-)"
_REQUIREMENT = (
    rf"{_LOWEST}|\b(?:support\w*|compatib\w+|works?|runs?|depends?|targets?|install\w*|ensure"
    r"|make sure|prerequisites?"
    r"|built|written|language|runtime)\b"
)
_SETUP = (
    r"requirement|prerequisite|pre-requisite|install|set ?up|getting started|quick ?start|compatib"
    r"|support|dependenc|stack|msrv|minimum|build|before you"
)
_SUBJECT = r"([\w.¤-]+) (?:(?:now|also|currently|only) )?(?:requires|needs|supports)\b[^§]*§"
_THE_PROJECT = (
    r"it|this|which|and|but|now|also|currently|project|package|library|crate|gem|module|tool|app"
    r"|application|plugin|sdk|cli|client|server|framework|source|development"
)
_LABEL_WORDS = 6
_DEVELOPMENT = r"develop|contribut|from source|building"


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))


def context(claim: Claim) -> SentenceContext:
    """Return the claim's context, in which a version counts although it is written as code."""
    block = re.sub(r"`([~^<>= v]*\d[\w.*]*)`", r"*\1*", claim.block)
    return SentenceContext(claim._replace(block=block), is_link=False)


def _sentence(context: SentenceContext) -> str:
    return re.sub(r"\((?:https?://|#)[^()]*\)|<[^<>]*>", "", context.sentence)


def is_about_another_release(document: str, claim: Claim, context: SentenceContext) -> bool:
    """Say whether the text tells what some one release of the project needs, or needed."""
    # A README's title may give the current release.
    headings = claim.headings.split("\n")[1 if document_type.is_readme(document) else 0 :]
    return (
        (_has(_VERSIONED_FOLDER, document) and not manual_versions.without_version(document))
        or _has(_ANOTHER_RELEASE, _sentence(context))
        or _has(_ROW_OF_A_RELEASE, claim.block[: claim.at])
        or any(_has(_BY_RELEASE, heading) for heading in headings)
        or _has(_NAMED_FOR_A_RELEASE, basename(document))
        or _has(rf"{_RELEASE}[^.]{{0,40}}:\W*$", claim.lead)
    )


def is_about_setup(claim: Claim) -> bool:
    heading = claim.headings.rpartition("\n")[2]
    return len(heading.split()) <= _LABEL_WORDS and _has(_SETUP, heading)


def is_in_a_manual(document: str, claim: Claim) -> bool:
    """Say whether the text teaches the product's use, so that its versions may be examples."""
    return not (
        document_type.is_readme(document)
        or is_for_contributors(document, claim)
        or is_about_setup(claim)
        or _has(_SETUP, basename(document))
    )


def is_a_label(context: SentenceContext) -> bool:
    """Say whether the sentence is so short that its heading or its list gives it its meaning."""
    return len(re.findall(r"[^\W\d]+", _sentence(context))) <= _LABEL_WORDS


def subject(context: SentenceContext) -> str:
    """Return the name of what is said to require the version, if the sentence gives one."""
    match = re.search(_SUBJECT, _sentence(context), re.IGNORECASE)
    return match[1] if match and not re.fullmatch(_THE_PROJECT, match[1].lower()) else ""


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


def _is_in_introduction(document: str, claim: Claim) -> bool:
    """Before its first section, a README says what the project is and what it runs on."""
    is_open = claim.detail.startswith(MINIMUM) and release_parts(claim.name)
    return bool(is_open) and document_type.is_readme(document) and "\n" not in claim.headings


def states_a_requirement(document: str, claim: Claim, context: SentenceContext) -> bool:
    if is_an_aside(context) or document_type.is_shipped_skill(document):
        return False
    if _has(r"\btested\b", f"{claim.lead} {context.sentence}") and not says_lowest(context):
        return is_about_setup(claim) and document_type.is_readme(document)
    if is_in_a_manual(document, claim):
        lead = claim.lead if is_a_label(context) else ""
        return _has(_NEEDS, f"{_sentence(context).partition('§')[0]} {lead}")
    return (
        _has(_REQUIREMENT, f"{_sentence(context)} {claim.lead} {claim.text}")
        or is_about_setup(claim)
        or _is_in_introduction(document, claim)
        or _has(_SETUP, basename(document))
        or document_type.is_for_contributors(document)
    )
