"""English wording that tells what a sentence does in a decision record."""

import re


def _any(*parts: str) -> re.Pattern[str]:
    return re.compile("|".join(parts), re.IGNORECASE)


_VERBS = (
    r"use|adopt|add|allow|avoid|build|create|define|deploy|deprecate|disable|distribute|do not"
    r"|don't|drop|enable|enforce|expose|extract|follow|generate|host|implement|introduce"
    r"|keep|limit|make|manage|merge|migrate|move|never|only|pin|prefer|provide|publish|put"
    r"|remove|rename|replace|require|restrict|retire|run|separate|serve|ship|split"
    r"|standardi[sz]e|stop|store|support|switch|treat|update|upgrade|write"
    r"|offer|leave|track|show|send|automate|consolidate|integrate|convert|restructure|rewrite"
)
_DOING = _VERBS.replace("e|", "|")
ORDER = _any(rf"^\W*(?:{_VERBS})\b(?! (?:of|is|are|cases?)\b)|^(?:{_DOING})ing\b")
RESOLVES = _any(
    r"\bwe(?:'ve| have| \w+ly| th\w+)* (?:decided|chosen?|agreed|opted|settled)\b",
    r"\bit was decided\b",
    rf"\bwe(?:'ll| will| are going to| propose to)(?: not| now)? (?:{_VERBS})\b",
)
CHOOSES = _any(
    r"\b(?:decided|agreed|chosen?|choose|selected|opted|settled on|consensus"
    r"|we recommend|the (?:best|optimal|preferred|suggested) (?:choice|option|approach)"
    r"|decision (?:is|was|has been) (?:to|that|made|taken))\b"
)
COMMITS = _any(
    CHOOSES.pattern,
    r"\bwe(?:'ll|'re| will| shall| are| have| should| must| now| do not| don't| won't| propose"
    rf"| went|'ve| (?:{_VERBS}))\b",
)
PRESCRIBES = _any(r"\b(?:will|shall|must|should)\b")
DELIBERATES = _any(
    r"\?|\b(?:could|might|maybe|perhaps|consider(?:ed)?|believe|discussed|evaluated"
    r"|explored|investigated|tbd|tbc|to be (?:decided|determined)|need to (?:decide|choose)|yet to"
    r"|not (?:an? )?(?:viable|feasible|option)"
    r"|(?:two|three|four|several|following|main) (?:\w+ )?(?:options|approaches|alternatives))\b"
)
# A sentence that leans on the one before it, by its first words or by later ones.
CONTINUES = _any(
    r"^(?!it'?s?(?: is| was)? (?:\w+er|best|decided|agreed)\b|this (?:adr|service|repo))"
    r"\W*(?:it|its|they|their|this|that|these|those|such|both|each|neither|either|doing so|also"
    r"|and|or|so|then|thus|hence|therefore|instead|otherwise|additionally|furthermore|moreover"
    r"|similarly|likewise|finally|second(?:ly)?|third(?:ly)?|in addition|for (?:example|instance)"
    r"|as (?:such|a result)|because of this|in (?:this|that|other)|the (?:former|latter|other"
    r"|same|first|second|last))\b"
)
REFERS_BACK = _any(
    r"\b(?:this|these|those|such) (?:\w+ )?(?:approach|option|solution|problem|issue|change|case"
    r"|limitation|reason|concern|requirement|goal|factor|consideration|way|scenario|question"
    r"|challenge|behaviou?r|process|risk)e?s?\b",
    r"\bof such \w+",
    r"\b(?:do|solve|address|fix|achieve|resolve|avoid|of|for|with|overcome) "
    r"(?:this|these|that)(?:\W*$|,| (?:at|and|in|we)\b)",
    r"^(?:\w+ ){0,2}\w+, (?:this|these|it)\b|^(?:while|although|though) (?:this|these|it)\b",
)
# One that leans on some other part of the record.
POINTS = _any(
    r"\b(?:above|below|aforementioned|as follows|here|mentioned|decision drivers|all forces"
    r"|adr[ -]?\d+)\b"
)
# A sentence says the same without such an opening.
LINKS = _any(
    r"^(?:however|but|yet|unfortunately|also|additionally|in addition|furthermore|moreover|finally"
    r"|specifically|therefore|thus|hence|so|consequently|as such|as a result(?: of [^,]{1,40})?)"
    r",? (?!that|to|of)"
)
OPENER = _any(r"^(?:in order )?to (?:\w+ ){1,2}(?:this|these|that|those)(?: \w+)?(?:, | (?=we\b))")
JUSTIFIES = _any(
    r"\b(?:we(?: have|'ve)? (?:chosen?|selected|picked|opted|went with|decided)"
    r"|(?:was|were) (?:chosen|selected))"
    r"\b.{0,150}?\b(?:because|since|due to|as it)\b"
)
# It announces the reason for the decision that it stands beside.
GIVES_REASON = _any(
    r"^(?:the|our) (?:\w+ ){0,2}(?:reasons?|benefits?|advantages?|motivation|factors?)\b"
    r".{0,80}?\b(?:is|are|was|were)\b(?! (?:\w+ed|below|above|in)\b)",
    r"\b(?:reasons|benefits|advantages)(?: \w+){0,4}: ",
    r"^(?:\w+, )?(?:this|the) (?:decision|choice) (?:\w+ly )?(?:was (?:driven|based)|came down)",
)
# It says how many there are, and leaves it to a list to say which.
COUNTS = _any(r"\b(?:two|three|four|five|six|several|\d\+?) (?:new |main |separate )?\w+s\b")
UNCONFIRMED = _any(
    r"^(?:proposed|tentative\w*|provisional\w*|pending):"
    r"|^(?:this |the decision )?(?:is |has |needs )?(?:still |yet )?"
    r"to be (?:confirm|ratifi|agre|decid)ed"
)
# As the name of an option, it does not say what is kept.
NO_CHANGE = _any(
    r"^\W*(?:(?:keep |maintain )?(?:the )?status quo|do nothing|no change"
    r"|(?:stick with|stay with|keep|leave) (?:what we have|(?:it|things) as \w+(?: are| is)?))\W*$"
)
CONTRASTS = _any(r"\b(?:however|but|yet|unfortunately|while|although|though)\b")
COMMENTS = _any(r"^(?:this|that|it|doing so|because|as|since)\b")
OPTION = re.compile(
    r"(?i:\b(?:option|alternative|approach|solution|proposal|variant)s?)"
    r" ?`?[#(]?(\d[a-d]?|[A-H])\b(?!\.\d)(?:\)`?)?"
)
ABOUT_RECORD = _any(
    r"\bthis (?:adr|document|record|rfc|proposal|section)\b|\bthe context (?:around|for|is)\b",
    r"\bprevious adr\b|\bsee\b|https?://",
    r"\b(?:need|needs|have|want) to (?:decide|choose|pick|select|determine|agree)\b",
)
DRIVERS = _any(r"\b(?:drivers|forces)\b")
BECAUSE = _any(r"\b(?:because|since|reasons|due to|so that|as (?:it|they|this|we))\b")
CAUSE = _any(
    r"\b(?:because|since(?! \d| then)|so that|so as|in order to|due to|owing to|given that"
    r"|reasons?\b|rationale|as (?:it|they|this|there)\b|for (?:its|their) )",
    r"(?:^|: )as we\b",
    # "We decided to keep it" gives no purpose.
    r"(?<!decided )(?<!agreed )(?<!chose )(?<!going )(?<!need )(?<!want )(?<!is )(?<!was )(?<!not )"
    r"(?<!made )\bto (?:avoid|prevent|ensure|reduce|keep|improve|simplify|minimi[sz]e|achieve"
    r"|protect|eliminate|guarantee|save|speed)\b|, so ",
    r"\bwhich (?:will |would )?(?:allow|avoid|give|keep|let|make|mean|reduce|enable|ensure)s?\b",
)
BENEFIT = _any(
    r"\b(?:allow|avoid|enabl|ensur|prevent|reduc|simplif|improv|eliminat|minimi[sz]|guarantee"
    r"|benefit|advantage|facilitat|help|sav(?:e|ing)|lets?\b|gives?\b|keeps|can now\b"
    r"|able to|remove[sd]?\b|resolves?\b|provides?\b)\w*",
    r"\b(?:eas(?:y|ier|ily)|simple[rs]?t?|faster|cheaper|safer|better|best|less|fewer|consistent"
    r"|no (?:need|longer|more)|without|familiar|mature|well[- ]\w+)\b",
)
PROBLEM = _any(
    r"\b(?:cannot|can't|unable|impossible|difficult\w*|hard(?:er)?|slow\w*|costly|expensive"
    r"|error-prone|fragile|brittle|complex\w*|complicat\w+|confus\w+|inconsisten\w+|duplicat\w+"
    r"|lack\w*|missing|problem\w*|risk\w*|fail\w*|break\w*|broken|bugs?|burden\w*|overhead"
    r"|pain\w*|manual\w*|outdated|deprecated|unmaintained|vulnerab\w+|limitations?|limited|too"
    r"|in(?:efficien|sufficien|secur|compatib|flexib)\w+|un(?:reliab|clear|necessar|safe)\w*"
    r"|time[- ]consuming|tedious|cumbersome|ambigu\w+|drift\w*|no (?:way|longer)|leads? to"
    r"|caus(?:e[sd]?|ing)|forces?|(?:does|do|is|are|did)(?: not|n't))\b"
)
COST = _any(
    r"\b(?:(?:ha(?:ve|s)|needs?) to|will need|must|requires?|negativ\w+|adds? (?:some|more|an?)"
    r"|additional|extra|won't|will not|however|cannot"
    r"|(?:more|less) (?:work|effort|compl\w+|diffi\w+)"
    r"|harder|los(?:e|ing|s)|only be able|no longer avail\w+"
    r"|depend(?:s|ency) on)\b"
)
RELIEF = _any(r"\b(?:no|not|never|without|n't)(?: longer)? (?:ha(?:ve|s|ving)|need\w*|requir\w+)\b")
VAGUE = _any(
    r"\b(?:all|every|each) (?:of )?(?:the |our )?(?:\w+ )?(?:box|requirement|criteri|driver|force)"
)
WISH = _any(r"\bwe(?:'d| would| \w+ly| also| now)? (?:want|like|need|wish|aim|prefer|don't want)")
PAST = _any(r"\b(?:was|were|had|originally|initially|previously|historically)\b")
PRAISE = _any(r"\b(?:strengths?|advantages?|benefits?|pros) of\b|\b(?:was|were) (?:eas|simpl|fast)")
NEED = _any(r"\b(?:needs?|needed|wants?|wanted|would like|requires?|required|must|goal|aim)\b")
CONCEDES = _any(
    r"^\W*(?:although|though|while|albeit|despite|unfortunately|bad|note|con)\b",
    r"\b(?:downside|drawback|disadvantage|trade-?off|in the future|later|revisit)",
)
