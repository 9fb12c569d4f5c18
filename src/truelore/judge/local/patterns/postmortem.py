"""Phrases that describe a defect, its cause and its fix, in English and some Japanese."""

import re
from functools import cache

_DEFECT = (
    r"crash\w*|panic\w*|segfault\w*|hangs?|hanging|hung|deadlock\w*|leak\w*|races?|racy"
    r"|overflow\w*|underflow\w*|corrupt\w*|fail(?:s|ed|ing|ures?)?|broken?|breaks?|breaking"
    r"|regress\w+|bugs?|wrong\w*|incorrect\w*|invalid|stale|inconsisten\w+|unexpected\w*"
    r"|spurious\w*|garbled|flak\w+|lost|loses?|losing|silently|stuck|infinite|twice|double[- ]\w+"
    r"|duplicat(?:es|ed)|truncat\w+|out[- ]of[- ](?:bounds|range|memory|order|sync|scope)"
    r"|use[- ]after[- ]free|exceptions?|throws?|threw|errors?|timeouts?|timed? out|unable to"
    r"|mistaken\w*|erroneous\w*|accidental\w*|missing|misses|missed|ignored|dropped|rejects?"
    r"|rejected|undefined|uninitiali[sz]ed|confusing|(?:take|took) a long time|too (?:\w+)|slow\w*"
    r"|(?-i:\w+(?:Error|Exception))|never"
    r"|(?:does|did|do|would|could|was|were|is|will|wo)n't|(?:does|did|would|could|was|were"
    r"|will) not"
)
# Commits describe their fix in the imperative. Such a verb may be a noun too, as in "Import
# failed" or "Cache keys were stale", and then the sentence's own verb soon follows.
_IMPERATIVE = (
    r"^(?:(?:also|instead|now|so|then|simply|just|explicitly|always|only),? )*(?:accept|add|adjust"
    r"|align|allow|apply|avoid|bound|bundle|call|cap|catch|centrali[sz]e|change|check|clamp|clear"
    r"|close|combine|compare|compute|convert|copy|correct|declare|dedupe|deduplicate|defer|delete"
    r"|derive|detect|disable|drop|emit|enable|enforce|ensure|escape|exclude|expose|extend|extract"
    r"|fall back|filter|fix|flush|force|gate|guard|handle|hold|honou?r|ignore|implement|include"
    r"|inherit|initiali[sz]e|introduce|invalidate|keep|limit|lock|make|mark|mirror|move"
    r"|normali[sz]e|omit|parse|pass|pin|prefer|prepend|preserve|prevent|propagate|quote|raise|read"
    r"|refuse|register|reject|remove|rename|renumber|reorder|replace|require|reset|resolve|respect"
    r"|restore|restrict|retry|return|reuse|revert|rewrite|round|route|saniti[sz]e|scope|send|set"
    r"|skip|sort|split|stop|store|strip|surface|switch|take|teach|track|treat|trim|update|use"
    r"|validate|wait|widen|wire|wrap|write) (?!of |(?:(?!the |an? |it |that |what )\S+ ){0,2}"
    r"(?:is|are|was|were|has|have|had|did|does|could|would|can|failed|fails?|crashed|crashes"
    r"|hangs|hung|broke)\b)"
)
_ROLES = {
    # It says outright that this is the cause.
    "named cause": r"\broot cause\b|\bthe (?:real |underlying |actual )?(?:cause|reason|culprit)\b"
    r"|\bthe (?:problem|issue|bug) (?:is|was) (?:that|in)\b|\bcaused by\b|\bturn(?:s|ed) out\b"
    r"|\b(?:happen|occur|fail|br[eo]a?k)\w* (?:\w+ )?because\b|\b(?:is|was) because\b|原因",
    # It links a cause to an effect.
    "cause": r"\b(?:because|due to|since(?! v?\d| \w+day| last| then| (?:the )?(?:\w+ )?(?:upgrad"
    r"|releas|deploy|migrat|version|commit))|weil|porque|parce que|otherwise"
    r"|without (?:this|it|that|which)|therefore|caus(?:es?|ed|ing)|(?:leads?|led|leading) to"
    r"|result(?:s|ed|ing) in|as a result|hence|thus|(?:which|this|that) (?:mean[st]|made|makes"
    r"|left|leaves|prevent\w+|allow(?:ed))|assum\w+|consequently|forg[eo]t\w*"
    r"|this (?:happens|happened|occurs) when)\b|[,-] (?:producing|leaving|making|adding|losing"
    r"|breaking|triggering)\b|(?:[,;—]|\band) so\b(?! that)|^so\b|ため|ので|せいで|因为",
    # It says what the code used to do.
    "before": r"\b(?:previous(?:ly)?|prior to|before this|used to|currently|originally|the old"
    r"|until now|at present|as it stands)\b|\b(?:was|were) (?:\w+ )?\w+(?:ing|ed)\b|ていた",
    "condition": r"^\W*(?:when|if|while|after|on|with|during|in case)\b"
    r"|\b(?:when|if|but|instead of)\b",
    "defect": rf"\b(?:{_DEFECT})\b|不具合|障害|失敗|エラー|落ち|バグ|文字化け|二重",
    "fix": r"(?<!prior to )(?<!before )(?<!without )\b(?:this pr|(?:this|the) (?:commit"
    r"|patch|change|fix|solution|workaround))\b(?! (?:is|was) that)"
    r"|\bto (?:fix|solve|address|avoid|prevent"
    r"|get around|work around) (?:this|it|that)\b|\bnow\b|\b(?:fix(?:ed|es)?|solved?|this"
    r"|it) by \w+ing\b|^[^\w`]*(?:this (?:fixes|sets|adds|changes|ensures)|instead\b"
    r"|(?:we (?:now|fix|add|check|use)|do not|don't|always|never|let's)\b"
    r"|(?:added|changed|fixed|moved|removed|replaced|switched|updated) (?:the|an?|to|from|`))"
    r"|(?:修正|変更|統一|追加|削除)し(?:た|まし)|ようにした",
    "imperative": rf"{_IMPERATIVE}|^(?!(?:for|in|on|at|with|when|while|if|after|before|since"
    r"|because|but|and|so|then|without"
    r"|under|from|to|by|once|until|all|both|however|now|sometimes|later|today|half|here|there|as"
    r"|over|although|though|unless|during|inside|where|that|thus|hence|therefore|otherwise|yet|even"
    r"|only|like|unlike|given|within|upon|whenever|note|see)\b)"
    r"[a-z]+(?<!ed)(?<!ng)(?<!ly)(?<![^s]s) (?:the|an?|it|its|them|each|every)\b",
    # It is about the tests, comments and documents that came with the fix.
    "housekeeping": r"^(?:also,? )?(?:document(?:ed|s)?|(?:add|update|extend|include)(?:e?d|s)? "
    r"(?:(?!and |so |to )\S+ ){0,4}(?:tests?|coverage|comments?|docs|documentation|changelog))\b",
    # What one component expects, another does not do.
    "mismatch": r"\bbut\b[^;]{0,60}(?:\b(?:never|no|not|only|still)\b|n't)",
    "lack": r"\b(?:never|only) \w+ed\b|\b(?:did not|didn't|forgot|lacked)\b",
    "guidance": r"^\W*(?:always|never|do not|don't|avoid|prefer|make sure|be careful)\b"
    r"|\b(?:must|from now on|going forward|should (?:always|never))\b|必ず|こと。?$",
    "rejected": r"\b(?:(?:i|we|first|also) (?:\w+ )?(?:tried|considered|attempted)|^tried"
    r"|first attempt|ruled out|rejected (?:\w+ ){1,6}because|(?:an|another|one) (?:alternative"
    r"|option|approach)|(?:did not|didn't) (?:help|fix)|\w+ing (?:\S+ ){1,6}(?:did not|didn't"
    r"|does not|doesn't) work)\b|試したが",
    "decision": r"\b(?:decided|chose|opted|went with|settled on|in favou?r of)\b|採用し|ことにした",
    "doubt": r"\b(?:maybe|perhaps|probably|presumably|i (?:guess|suspect|hope)|hopefully|not sure"
    r"|no idea|unclear|unknown (?:reason|cause)|(?:for )?some reason|somehow"
    r"|(?:don't|do not) (?:yet )?(?:know|understand)|cause (?:is |remains )?(?:still |yet )?"
    r"(?:unknown|not)|can only guess|(?:not|never|n't) (?:\w+ )?(?:f[io]u?nd|identif\w+"
    r"|determin\w+) (?:the|a|out|why)|seems? to|let me|i'll)\b|\?$|原因は?不明|かもしれ|たぶん",
    "denied": r"(?:\bnot|n't) (?:\w+ )?(?:caused by|because|due to|the (?:root )?cause)"
    r"|red herring|\b(?:at first|initially|originally),? (?:\w+ ){0,2}(?:thought|suspected|blamed"
    r"|assumed|seemed)|\b(?:that|this|which|i|we) (?:is|was|were) (?:wrong|mistaken)\b|^no,"
    r"|原因では(?:な|あり)",
    # It weighs what to do, and does not explain the defect.
    "speculation": r"\b(?:theoretically|in theory|could be argued|it seems|arguably|bother|whether"
    r"|in future|so (?:we're|we are|i'm|i am|this addresses|let's)|follow-up)\b",
    "mechanism": r"`[^`]+`|\w\(\)|\b[a-z]+_\w+|(?-i:\b[A-Za-z][a-z]+[A-Z][a-z])",
    "verification": r"\b(?:verified|tested|reproduc\w+|(?:regression|unit|new|added|adds?) "
    r"(?:an? )?tests?)\b",
}
_DEFINITION = re.compile(
    r"^(?:(?:An?|The) )?[\"“*`]*([\w -]{3,40}?)[\"”*`]* (?:here means|means here"
    r"|is our (?:name|word|term) for|is what we call) (.{10,200})|^(?:An? |The )?(?:[\"“]|\*\*)"
    r"([\w -]{3,40})(?:[\"”]|\*\*) (?:is|are|means|refers to) ((?:an?|the|any|one) .{10,200})"
)


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {role: re.compile(pattern, re.IGNORECASE) for role, pattern in _ROLES.items()}


def roles_of(text: str) -> frozenset[str]:
    """Return the roles that a sentence may play in the description of a change."""
    text = text.replace("’", "'")
    roles = {role for role, pattern in _patterns().items() if pattern.search(text)}
    return frozenset(roles | {"fix"} if "imperative" in roles else roles)


def definition(text: str) -> dict[str, str] | None:
    """Return the term that a sentence defines, if it plainly does."""
    if not (match := _DEFINITION.match(text)):
        return None
    return {"term": match[1] or match[3], "definition": match[2] or match[4]}
