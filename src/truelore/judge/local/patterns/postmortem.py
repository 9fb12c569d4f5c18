"""The grammar of an explanation: what joins a cause to its effect, and what marks a remedy."""

import re

from truelore.core.patterns import lazy


def _words(pattern: str) -> re.Pattern[str]:
    return lazy(pattern, re.IGNORECASE)


_FAILS = (
    r"crash(?:es|ed)|panic(?:s|ked)|segfault(?:s|ed)|hangs|hung|deadlock(?:s|ed)|leak(?:s|ed)"
    r"|fail(?:s|ed)(?!-)|broke|breaks|throws|threw|raise[sd]|time[sd] out"
)
# A failure that a person can see: told with a verb, or in any form.
FAILS = _words(rf"\b(?:{_FAILS})\b|(?:失敗|文字化け)[しす]|落ち")
FAILURE = _words(
    rf"\b(?:{_FAILS}|crash\w*|panic|segfault|hang(?:ing)?|deadlock|leak|corrupt\w*|broken|garbled"
    r"|fail(?:ing|ures?)?(?!-)|errors?(?! messag| handl)|exceptions?"
    r"|(?-i:\w+(?:Error|Exception)))\b"
    r"|不具合|障害|失敗|エラー|落ち|文字化け"
)
# Something is amiss. That may be the cause or the symptom, and only its place in a link tells.
AMISS = _words(
    r"\b(?:not|never|no|cannot|unable|wrong\w*|incorrect\w*|invalid|stale|missing|lost|ignored"
    r"|dropped|skipped|rejected|silently|twice|duplicat\w+|unexpected\w*|instead of)\b|n't"
)

# The effect, and then its cause.
BECAUSE = _words(
    r",? \b(?:because(?: of)?|(?<!, )due to|weil|porque|parce que|since(?= (?:the|it|we|`)))\s"
)
# The cause, and then its effect.
SO = _words(
    r"(?:[,;]| [—-]|,? and(?= \w+ (?:the|an?) )) (?:so(?! that)|therefore|thus|as a result),? "
    r"|(?:,| [—-]|,? which) (?P<verb>caus(?:ing|ed|es)|le(?:ading|d|ads) to|result(?:ing|ed|s) in"
    r"|mean[st](?: that)?) |(?:ため|ので|せいで)、?"
)
# The effect of the sentence before.
AS_A_RESULT = _words(
    r"(?:as a result|consequently|because of this),? |(?:this|that) (?:\w+ )?(?P<verb>cause[sd]?"
    r"|le(?:ads?|d) to|result(?:s|ed)? in|mean[st](?: that)?) "
)
# It says outright that it gives the cause.
NAMED_CAUSE = _words(
    r"\bthe (?:\w+ )?(?:cause|reason|culprit) (?:is|was)\b|\bthe (?:problem|issue|bug) (?:is|was) "
    r"that\b|\b(?:is|was) (?:because|caused by|due to)\b|\bturn(?:s|ed) out\b|原因は"
    r"|\b(?:happen|occur)\w* because\b"
)
# What follows it is the trouble that the work ended.
FIXES_A_BUG = _words(
    r"^(?:this (?:\w+ )?)?(?:fix|resolve)\w* (?:an? |the )?(?:bug|issue|problem|regression) "
    r"(?:#\d+ )?(?:where|in which) "
)
ANNOUNCES_FIX = _words(r"^(?:this )?(?:fix|resolve|ensure|prevent|avoid|handle)(?:e?[sd])? ")
LOOKS_BACK = _words(r"(?:previously|before|until now)\b")
POINTS_BACK = _words(
    r"(?:(?:in|under|with|previously,?) )?(?:this(?! caused)|that|these|those|it|they|but"
    r"|however)\b"
)
PAST = _words(
    r"\b(?:was|were|did|had|would|could|previously|used to)(?:n't)?\b"
    r"|\b(?:never|silently|wrongly|incorrectly) \w+ed\b"
)

SECTIONS = {
    "symptom": _words(r"\W*(?:the )?(?:symptoms?|problem|issue|bug|症状|問題)\W*$"),
    "cause": _words(r"\W*(?:the )?(?:(?:root )?cause|原因)\W*$"),
    "remedy": _words(r"\W*(?:the )?(?:fix|solution|remedy|resolution|対応|修正)\W*$"),
    "aside": _words(r"\W*(?:how .*)?(?:test|verif|validat|note|screenshot|related|checklist)"),
}
INLINE_LABEL = lazy(
    r"(?<=[.;!]) (?=(?i:symptoms?|problem|(?:root )?cause|fix|solution|remedy|verification): )"
)
REMEDY = _words(
    r"^(?:this|the) (?:pr|commit|patch|change|fix|solution)\b|\bnow\b"
    r"|^to (?:fix|solve|avoid|prevent) (?:this|it|that)\b"
    r"|\b(?:fix(?:e[sd])?|solve[sd]?|resolve[sd]?)(?: this| it| that)? by \w+ing\b"
    r"|(?:修正|変更|統一|追加|削除)し(?:た|まし)|ようにした"
)
DID = _words(r"(?:(?:so|then),? )?(?:(?:i|we) (?:\w+ )?\w+ed\b|\w+ed (?:the|an?|it|them|to|`))")
# Commits give their remedy in the imperative. The verb shows by the article after it, or by being
# a common one. That may be a noun too, as in "Sort failed", and then the real verb soon follows.
_IMPERATIVE = _words(
    r"(?:(?:also|instead|so|simply|just|explicitly|only),? )?(?:(?:add|allow|apply|call|change"
    r"|check|clear|compare|convert|disable|drop|enable|escape|fall back|guard|ignore|keep|make|move"
    r"|pass|pin|preserve|read|refuse|register|reject|remove|replace|reset|restore|retry|return|send"
    r"|set|skip|sort|strip|switch|treat|update|use|wait|wrap) (?!of |(?:(?!the |an? |it )\S+ ){0,2}"
    r"(?:is|are|was|were|has|have|had|did|does|could|would|can|fail\w*|crash\w*|hangs|broke)\b)"
    r"|(?!(?:for|in|on|at|with|when|while|if|after|before|since|because|but|and|so|then|without"
    r"|under|from|to|by|once|until|all|both|however|now|today|as|although|unless|where|that|thus"
    r"|otherwise|like|unlike|given|within|upon|whenever|note|see)\b)"
    r"[a-z]+(?<!ed)(?<!ng)(?<!ly)(?<![^s]s) (?:the|an?|it|its|them|each|every)\b)"
)
# It says that the trouble is over, or speaks of what came with the fix, and not how it was fixed.
NO_REMEDY = _words(
    r"^(?:this (?:\w+ )?)?(?:fix|resolve|handle|correct|prevent|avoid|stop|ensure|address)\w* "
    r"(?!.*\bby \w+ing\b)(?!(?:is|was|\w+s)\b)|^(?:\S+ ){0,6}(?:tests?|coverage|docs|changelog)\b"
    r"|^(?:also|additionally)\b"
)
RULE = _words(r"^\W*(?:always|never|do not|don't)\b|\bfrom now on\b|必ず")
OBLIGATION = _words(r"\bmust\b|こと。?$")
DECISION = _words(r"\bwe (?:decided|chose|opted|went with|settled on)\b|採用し|ことにした")
TRIED = _words(
    r"^(?:(?:i|we) (?:\w+ )?)?(?:tried|considered)\b|^(?:our|my|the) first attempt|試したが"
)
TRIED_BUT = _words(r",? (?:but|because|which)\b|; |が、")

_DOUBT = _words(
    r"\b(?:maybe|perhaps|presumably|i (?:guess|suspect)|not sure|no idea|for some reason"
    r"|(?:don't|do not) (?:yet )?know|cause (?:is|remains) (?:still )?(?:unknown|unclear))\b"
    r"|(?:\bnot|n't) (?:caused by|because|due to|the (?:root )?cause)|\bred herring\b|\?$"
    r"|\b(?:at first|initially),? (?:\w+ ){0,2}(?:thought|suspected|blamed)|原因は?不明|かもしれ"
)
_CHECK = _words(
    r"(?:^|\b(?:i|we|was|were|been|also|manually|locally|and) )(?:verified|tested|confirmed"
    r"|validated)\b|\b(?:tests?|suite|specs?|reproducer)\b[^.;]{0,60}\bpass(?:es|ed)?\b(?! (?:an?"
    r"|the|`))|確認し(?:た|まし)"
)
_NOT_DONE = _words(
    r"(?:\b(?:not|never|cannot|should|will|would|must|could|might|may|if|please|to|sure|ensure)\b"
    r"|n't)(?:\W+\w+){0,5}?\W+(?:verified|tested|confirmed|validated|pass)"
)
_DEFINITION = lazy(
    r"^(?:(?:An?|The) )?[\"“*`]*([\w -]{3,40}?)[\"”*`]* (?:here means|means here"
    r"|is our (?:name|word|term) for|is what we call) (.{10,200})|^(?:An? |The )?(?:[\"“]|\*\*)"
    r"([\w -]{3,40})(?:[\"”]|\*\*) (?:is|are|means|refers to) ((?:an?|the|any|one) .{10,200})"
)


def is_imperative(text: str) -> bool:
    return bool(_IMPERATIVE.match(text))


def is_doubted(text: str) -> bool:
    """Say whether a sentence guesses, asks or denies, and so asserts no cause."""
    return bool(_DOUBT.search(text.replace("’", "'")))


def states_check(text: str) -> bool:
    """Say whether a sentence reports a check that was run, and not one to be run."""
    text = text.replace("’", "'")
    return bool(_CHECK.search(text)) and not (_NOT_DONE.search(text) or is_doubted(text))


def definition(text: str) -> dict[str, str] | None:
    """Return the term that a sentence defines, if it plainly does."""
    if not (match := _DEFINITION.match(text)):
        return None
    return {"term": match[1] or match[3], "definition": match[2] or match[4]}
