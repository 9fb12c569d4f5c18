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
SEEN = _words(
    r"\b(?:saw|see[ns]?|show(?:s|ed|ing)?|report(?:s|ed)|print(?:s|ed|ing)|reject(?:s|ed)"
    r"|complain\w+|warn\w+|users?|customers?)\b"
)
# It goes on with the symptom: when it happens, or a further line of a pasted error.
CIRCUMSTANCE = _words(
    r"(?:(?:it|this|only) )*(?:happen|occur|repro|seen\b|(?:got|get|saw|hit) (?:this|it)\b)"
    r"|(?:only )?(?:on|when|after|in|with|during|every time)\b(?!.*(?:,|\b(?:is|was|we|had|has)\b))"
)
PASTED = lazy(r"[\w.]*(?:Error|Exception)(?::|$)|at \S+(?: ?\(.*\))?$|File \"|\S+:\d+\b")

# The effect, and then its cause.
BECAUSE = _words(
    r",? \b(?:because(?: of)?|bc|b/c|cuz|(?<!, )due to|caused by|weil|porque|parce que"
    r"|(?<=, )since|since(?= (?:it|we|`)"
    r"|(?: \S+){1,4} (?:is|was|has|had|does|did|\w+[^\Ws]s \w+ \w+)\b))\s"
)
# The cause, and then its effect.
SO = _words(
    r"(?:[,;]| [—-]|,? and(?= \w+ (?:the|an?) )) (?:so(?! that)|therefore|thus|as a result),? "
    r"|(?:,| [—-]|,? which) (?P<verb>caus(?:ing|ed|es)|le(?:ading|d|ads) to|result(?:ing|ed|s) in"
    r"|mean[st](?: that)?|ma(?:de|kes|king)) |(?:ため|ので|せいで)、?"
)
# The effect of the sentence before.
AS_A_RESULT = _words(
    r"(?:so|as a result|consequently|because of this),? |(?:this|that) (?:\w+ )?(?P<verb>cause[sd]?"
    r"|le(?:ads?|d) to|result(?:s|ed)? in|mean[st](?: that)?) "
)
# It says outright that it gives the cause.
NAMED_CAUSE = _words(
    r"\bthe (?:\w+ )?(?:cause|reason|culprit) (?:is|was)\b|\bthe (?:problem|issue|bug) (?:is|was) "
    r"that\b|\b(?:is|was) (?:because|caused by|due to)\b|\bturn(?:s|ed) out\b|原因は"
    r"|\b(?:happen|occur)\w* because\b|^(?:because|caused by|(?:root )?cause (?:is|was))\b"
)
LEAD_IN = _words(r"^(?:(?:it )?turn(?:s|ed) out,?(?: that)?|because) ")
ONLY_POINTS_BACK = _words(r"(?:it|this|that)(?: \w+)?")

SECTIONS = {
    "symptom": _words(r"\W*(?:the )?(?:symptoms?|problem|issue|bug|症状|問題)\W*$"),
    "cause": _words(r"\W*(?:the )?(?:(?:root )?cause|原因)\W*$"),
    "remedy": _words(r"\W*(?:the )?(?:fix|solution|remedy|resolution|対応|修正)\W*$"),
    "rule": _words(r"\W*(?:decision|rule|lesson|prevention)\W*$"),
    "aside": _words(r"\W*(?:how .*)?(?:test|verif|validat|note|screenshot|related|checklist)"),
}
# In a pull request's template these ask for something else, such as the motive.
NOTE_LABELS = {
    "symptom": _words(
        r"(?:seen|saw|observed|observation|effect|impact|failure|what|what (?:happened|broke))$"
    ),
    "cause": _words(r"(?:why|reason|because|caused by|culprit|diagnosis|rca?|root[-_]cause)$"),
    "remedy": _words(
        r"(?:fixe[sd]|(?:fixed|solved|resolved) (?:by|with)|solved|resolved|workaround"
        r"|change|action|did|what (?:i|we) did|how)$"
    ),
}
LABEL = _words(
    r"(?m)^#{1,6} +(?P<heading>.{1,80})$|(?:\A|(?<=\n\n))\*{0,2}(?P<bare>(?:root )?\w+)\*{0,2}$"
    r"|(?:^[ \t]{0,8}(?:(?:[-*+•]|\d[.)]) +)?|(?<=[.;,!?|/] )|(?<=。)|(?<= )(?P<inside>))[*_]{0,2}"
    r"(?P<label>(?:(?:the )?root |the |what (?:i |we )?)?[^\W\d_][\w-]{0,14}?(?: by| with)?)"
    r"[*_]{0,2}(?::[*_]{0,2}(?![:/])|：|(?(inside)(?!)| [-–—=] ))"
)
BLANK = _words(r"(?:unknown|unclear|no idea|not sure|none|n/a|tbd|todo)\W*")
REMEDY = _words(
    r"^(?:this|the) (?:pr|commit|patch|change|fix|solution)\b|\bnow\b"
    r"|^to (?:fix|solve|avoid|prevent) (?:this|it|that)\b"
    r"|\b(?:fix(?:e[sd])?|solve[sd]?|resolve[sd]?)(?: this| it| that)? by \w+ing\b"
    r"|\bfix(?:es|ed) (?:it|this|that)\b|^fix (?:is|was)\b"
    r"|(?:修正|変更|統一|追加|削除)し(?:た|まし)|ようにした"
)
_PAST_ACTION = (
    r"(?!(?:used|need\w*|\w*(?:failed|expected|assumed|happened|crashed|noticed|caused|started))"
    r" to\b|(?:assumed|expected|failed|crashed|happened|noticed|caused|started|turned out|need)\b)"
    r"(?:[a-z-]{2,}ed|made|put|(?:re|un)?set|(?:re)?built|froze|(?:re)?wrote|took|split|gave|kept)"
    r" (?!(?:\S+ ){0,2}(?:is|are|was|were|had|has|did|never) )"
)
DID = _words(rf"(?:(?:so|then|just|also),? )?(?:{_PAST_ACTION}|(?:had|ended up) (?:to|\w+ing) )")
# That may as well confess the mistake.
WE_DID = _words(rf"(?:(?:so|then),? )?(?:i|we)(?:'ve)? (?:\w+ )?{_PAST_ACTION}")
_RAN = (
    r"(?:(?:i|we|also|manually|locally|not) )*"
    r"(?:(?:re-?)?(?:ran|tested)|verified|confirmed|validated|untested)\b"
)
_WENT_WELL = (
    r"(?:all )?green\b|(?:(?:it|that) )?work(?:s|ed|ing)(?: now| fine| again|\W*$)|all good\b"
    r"|(?:\w+ ){1,2}(?:gone|went away)\W*$"
)
REPORTS_OUTCOME = _words(
    rf"{_RAN}|{_WENT_WELL}|(?:all )?(?:tests?|specs?|ci|suite) (?:\w+ )?(?:pass|green)"
)
# After a comma, it begins a clause of its own.
NEXT_STEP = _words(rf"{DID.pattern}|(?<=so ){WE_DID.pattern}|{REPORTS_OUTCOME.pattern}|now ")
# Commits give their remedy in the imperative. The verb shows by the article after it, or by being
# a common one. That may be a noun too, as in "Sort failed", and then the real verb soon follows.
_IMPERATIVE = _words(
    r"(?:(?:also|instead|so|simply|just|explicitly|only),? )?(?:(?:add|allow|apply|call|change"
    r"|bump|check|clear|compare|convert|disable|drop|enable|escape|fall back|guard|ignore|keep"
    r"|make|move|pass|pin|preserve|read|refuse|register|reject|remove|replace|reset|restore|retry|return|send"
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
_CONFIRMED = _words(
    r"(?:^|[,:] |\b(?:i|we|was|were|been|also|manually|locally|and) )(?:verified|confirmed"
    r"|validated)\b(?! (?:the |this )?(?:bug|issue|problem|cause|repro))|確認し(?:た|まし)"
    r"|\b(?:tests?|suite|specs?|reproducer|ci)\b[^.;]{0,60}\b(?:green|pass(?:es|ed|ing)?)\b"
    r"(?! (?:an?|the|`))|\ball green\b"
)
_TESTED = _words(r"\b(?:(?:re-?)?(?:ran|tested)|checked|verification)\b")
# What a check found, in words that deny the failure or affirm the result.
_PASSED = _words(
    r"\b(?:(?:no (?:more |longer )?|without (?:any )?|0 |zero )[\w-]+(?<!luck)(?<!change)"
    r"(?<!effect)(?<!difference)(?<!success)(?<!improvement)(?<!works)(?<!passes)"
    r"|(?:\w+ ){1,2}(?:gone|went away)|(?:still )?(?:green|pass(?:es|ed|ing)?|work(?:s|ed))"
    r"|succe\w+|fine|ok|yes|all good|fail\w* (?:before|without))\b"
)
_SETBACK = _words(
    r"\b(?:still|but|not|no|nope|none|never|persists?|remains?|same|red|pending|todo|n/a|later"
    r"|fail\w*|crash\w*|broken?|errors?)\b|n't"
)
_UNTESTED = _words(
    r"\buntested\b|(?:\bnot|n't) (?:yet |been )*(?:tested|verified|run (?:it|the tests))\b"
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
    """Say whether a sentence reports a check that was run, and that passed."""
    text = text.replace("’", "'")
    if _NOT_DONE.search(text) or is_doubted(text) or denies_check(text):
        return False
    tested = _TESTED.search(text)
    return bool(_CONFIRMED.search(text) or (tested and _PASSED.search(text, tested.end())))


def denies_check(text: str) -> bool:
    """Say whether a sentence reports a check that failed, or that none was run."""
    text = text.replace("’", "'")
    check = _TESTED.search(text) or _CONFIRMED.search(text)
    result = text[check.start() :] if check else ""
    is_negated = re.search(r"(?i)(?:\bnot|n't) (?:\w+ )?(?:gone|work|pass|green|fine|ok)", result)
    return bool(_UNTESTED.search(text) or is_negated or _SETBACK.search(_PASSED.sub("", result)))


def definition(text: str) -> dict[str, str] | None:
    """Return the term that a sentence defines, if it plainly does."""
    if not (match := _DEFINITION.match(text)):
        return None
    return {"term": match[1] or match[3], "definition": match[2] or match[4]}
