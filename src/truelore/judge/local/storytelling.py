"""How people tell what went wrong, why, and what they did about it: English and some Japanese."""

import re
from functools import cache

_DEFECT = (
    r"crash\w*|panic\w*|segfault\w*|hangs?|hanging|hung|deadlock\w*|leak\w*|races?|racy|overflow\w*"
    r"|underflow\w*|corrupt\w*|fail(?:s|ed|ing|ures?)?|broken?|breaks?|breaking|regress\w+|bugs?"
    r"|wrong\w*|incorrect\w*|invalid|stale|inconsisten\w+|unexpected\w*|spurious\w*|garbled|flak\w+"
    r"|lost|loses?|losing|silently|stuck|infinite|twice|double[- ]\w+|duplicat(?:es|ed)|truncat\w+"
    r"|out[- ]of[- ](?:bounds|range|memory|order|sync|scope)|use[- ]after[- ]free|exceptions?"
    r"|throws?"
    r"|threw|errors?|timeouts?|timed? out|unable to|mistaken\w*|erroneous\w*|accidental\w*|missing"
    r"|misses|missed|ignored|dropped|rejects?|rejected|undefined|uninitiali[sz]ed|too (?:\w+)"
    r"|slow\w*"
    r"|(?-i:\w+(?:Error|Exception))|never|(?:does|did|do|would|could|was|were|is|will|wo)n't"
    r"|(?:does|did|would|could|was|were|will) not"
)
_PARTS = {
    # It says outright that this is the cause.
    "named cause": r"\broot cause\b|\bthe (?:real |underlying |actual )?(?:cause|reason|culprit)\b"
    r"|\bthe (?:problem|issue|bug) (?:is|was) (?:that|in)\b|\bcaused by\b|\bturn(?:s|ed) out\b"
    r"|\b(?:happen|occur|fail|br[eo]a?k)\w* (?:\w+ )?because\b|\b(?:is|was) because\b|原因",
    # It ties one thing to another.
    "cause": r"\b(?:because|due to|since(?! v?\d)|otherwise|without (?:this|it|that|which)"
    r"|therefore"
    r"|caus(?:es?|ed|ing)|(?:leads?|led|leading) to|result(?:s|ed|ing) in|as a result|hence|thus"
    r"|(?:which|this|that) (?:mean[st]|made|makes|left|leaves|prevent\w+|allow(?:ed))|assum\w+"
    r"|consequently|forg[eo]t\w*|this (?:happens|happened|occurs) when)\b"
    r"|[,-] (?:producing|leaving|making|adding|losing|breaking|triggering)\b|(?:[,;—]"
    r"|\band) so\b(?! that)|^so\b|ため|ので|せいで",
    # It says what the code used to do.
    "before": r"\b(?:previous(?:ly)?|prior to|before this|used to|currently|originally|the old"
    r"|until now"
    r"|at present|as it stands)\b|\b(?:was|were) (?:\w+ )?\w+(?:ing|ed)\b|ていた",
    "condition": r"^\W*(?:when|if|while|after|on|with|during|in case)\b|\b(?:when|if|but"
    r"|instead of)\b",
    "defect": rf"\b(?:{_DEFECT})\b|不具合|障害|失敗|エラー|落ち|バグ|文字化け|二重",
    "remedy": r"(?<!prior to )(?<!before )(?<!without )\b(?:this|the) (?:commit|patch|change|pr"
    r"|fix|solution|workaround)\b(?! (?:is|was) that)"
    r"|\bto (?:fix|solve|address|avoid|prevent|get around|work around) (?:this|it|that)\b|\bnow\b"
    r"|\b(?:fix(?:ed|es)?|solved?|this|it) by \w+ing\b|^\W*(?:this (?:fixes|sets|adds|changes"
    r"|ensures)"
    r"|instead\b|we (?:now|fix|add|check|use)\b|(?:fix|use|add|remove|make|set|check|guard|return"
    r"|move"
    r"|keep|pass|stop|skip|call|ensure|switch|replace|restore|reset|clear|hold|lock|take|wait|copy"
    r"|handle|avoid|resolve|combine|change|treat|store|close|read|round|compute|convert|include"
    r"|retry"
    r"|do not|don't|only|always|never|let's)\b)|修正した|ようにした|に変更",
    "guidance": r"^\W*(?:always|never|do not|don't|avoid|prefer|make sure|be careful)\b"
    r"|\b(?:must|from now on|going forward|should (?:always|never))\b|必ず|こと。?$",
    "rejected": r"\b(?:(?:i|we|first|also) (?:\w+ )?(?:tried|considered|attempted)|^tried"
    r"|first attempt"
    r"|ruled out|rejected (?:\w+ ){1,6}because|(?:an|another|one) (?:alternative|option|approach)"
    r"|(?:did not|didn't) (?:help|fix)|\w+ing (?:\S+ ){1,6}(?:did not|didn't|does not"
    r"|doesn't) work)\b"
    r"|試したが",
    "decision": r"\b(?:decided|chose|opted|went with|settled on|in favou?r of)\b|採用し|ことにした",
    "doubt": r"\b(?:maybe|perhaps|probably|presumably|i (?:guess|suspect|hope)|hopefully|not sure"
    r"|no idea|unclear|unknown (?:reason|cause)|(?:for )?some reason|somehow|(?:don't"
    r"|do not) (?:yet )?"
    r"(?:know|understand)|cause (?:is |remains )?(?:still |yet )?(?:unknown|not)|can only guess"
    r"|(?:not|never|n't) (?:\w+ )?(?:f[io]u?nd|identif\w+|determin\w+) (?:the|a|out|why)|seems? to"
    r"|let me|i'll)\b|\?$|原因は?不明|かもしれ|たぶん",
    # It weighs what to do, and tells nothing of how the fault came about.
    "musing": r"\b(?:theoretically|in theory|could be argued|it seems|arguably|bother|whether"
    r"|in future"
    r"|so (?:we're|we are|i'm|i am|this addresses|let's)|follow-up)\b",
    "mechanism": r"`[^`]+`|\w\(\)|\b[a-z]+_\w+|(?-i:\b[A-Za-z][a-z]+[A-Z][a-z])",
    "verification": r"\b(?:verified|tested|reproduc\w+|(?:regression|unit|new|added"
    r"|adds?) (?:an? )?tests?)\b",
}
_DEFINITION = re.compile(
    r"^(?:(?:An?|The) )?[\"“*`]*([\w -]{3,40}?)[\"”*`]* (?:here means|means here|is our (?:name"
    r"|word|term)"
    r" for|is what we call) (.{10,200})|^(?:An? |The )?(?:[\"“]|\*\*)([\w -]{3,40})(?:[\"”]|\*\*)"
    r" (?:is|are|means|refers to) ((?:an?|the|any|one) .{10,200})"
)


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    return {part: re.compile(pattern, re.IGNORECASE) for part, pattern in _PARTS.items()}


def parts_of(text: str) -> frozenset[str]:
    """Return the parts that a sentence may play in the story of a piece of work."""
    text = text.replace("’", "'")
    return frozenset(part for part, pattern in _patterns().items() if pattern.search(text))


def definition(text: str) -> dict[str, str] | None:
    """Return the term that a sentence defines, if it plainly does."""
    if not (match := _DEFINITION.match(text)):
        return None
    return {"term": match[1] or match[3], "definition": match[2] or match[4]}
