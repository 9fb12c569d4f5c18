"""English phrases that signal a decision, rule or reason, and those that rule a sentence out."""

_DAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_WE = r"\b(?:we|team|i|group|committee|board|\w+ (?:has|have))(?:'ve| have| has| \w+ly| all| also)*"
_SETTLED = (
    r"decided|agreed|chose|chosen|settled on|adopted|opted|standardi[sz]ed|went with|picked"
    r"|switched|ruled out|rejected|resolved|concluded|approved|dropped|moved (?:from|to|off|away)"
    r"|migrated|abandoned|selected|stopped using"
)
_POLICY_VERB = (
    r"allow|disallow|require|use|support|keep|treat|permit|forbid|block|warn|error|adopt|go with"
    r"|stick with|stay (?:on|with)|drop|remove|prefer|emit|generate|restrict|store|ship|switch"
    r"|standardi[sz]e|migrate|move|pin|reject|report|follow|accept|deprecate|retire|replace|charge"
)
_THING = (
    r"approach|proposal|option|feature|change|idea|issue|case|one|point|scenario|question|syntax"
    r"|design|solution|rule|restriction|behaviou?r|plan|problem|way|form|example|pr|topic|version"
    r"|direction|recommendation|suggestion|alternative|work|model|pattern|code|part|area|space"
)

# The names are hashed into the models' features, so renaming one needs a new fit.
SIGNALS = {
    "decision": (
        rf"{_WE} (?:{_SETTLED})\b",
        r"^(?:decided|agreed|chose|settled on|opted|going with|went with|picked|ruled out|rejected"
        r"|switched|sticking with|staying (?:on|with)|standardi[sz](?:ed|ing) on)\b",
        r"\b(?:is|are|was|were|been) (?:decided|agreed|chosen|rejected|ruled out|adopted"
        r"|selected)\b",
        r"\b(?:we're|we are) (?:going with|sticking with|staying|standardi[sz]ing|switching"
        r"|dropping|moving (?:from|to|off|away)|adopting|keeping|not going to)\b",
        r"\b(?:the|our|final) (?:decision|consensus|conclusion) (?:is|was)\b"
        r"|\bconsensus (?:to|that)",
        r"\b(?:from now on|going forward|henceforth)\b",
    ),
    "intent": (
        rf"\bwe(?:'ll| will| won't| shall)(?: not| only| always| also| now)? (?:{_POLICY_VERB})\b",
    ),
    "practice": (
        r"\bwe (?:only |always |never |do not |don't |deliberately "
        rf"|intentionally )?(?:{_POLICY_VERB}"
        r"|avoid|run|deploy|bill|round|retain|delete|send|offer|give|host|build|write|version)\b",
    ),
    "rule": (
        r"\b(?:must|shall|mandatory|prohibited|forbidden|banned|obliged|non-refundable)\b",
        r"\b(?:is|are)(?: not| only| never|n't)? (?:required|allowed|permitted|exempt|eligible"
        r"|entitled)",
        r"\b(?:requires?|needs?|have|has) (?:\S+ ){0,4}(?:approv|sign-?off|review|consent"
        r"|signature)",
        r"\bmay (?:not|only|never)\b|\b(?:policy|rule) (?:is|says|that|of thumb)\b",
    ),
    "absolute": (
        r"\b(?:never|always|only|cannot|can't|no one|nobody)\b|^(?:all|every|each|any|no) ",
        r"\b(?:ha(?:s|ve) to|needs? to|requires?|should)\b",
    ),
    "order": (
        r"^(?:never|always|do not|don't|avoid|only|prefer|use|keep|store|treat|run|round|put"
        r"|pin)\b",
    ),
    "limit": (
        r"\b(?:within|at (?:least|most)|(?:no )?(?:more|less|fewer|older|later|longer) than|up to"
        r"|over|under|above|below|after|for|capped at|limited to|exceeds?|max(?:imum)?"
        r"|min(?:imum)?) (?:of |is )?[$€£¥]?(?:\d|(?:one|two|three|four|five|six|seven|ten|thirty"
        r"|ninety)\b)",
        r"\b(?:starts?|ends?|closes?|begins?|runs?|expires?|due|billed|paid) (?:on|in|at|from) "
        r"(?:the )?\w",
    ),
    "principle": (
        r"\b(?:prefers?|favou?rs?|value|prioriti[sz]e)\b.{0,80}\b(?:over|rather than|to)\b",
        r"\b(?:principle|philosophy|by design|on purpose|deliberately|intentionally|trade-?off"
        r"|source of truth|invariant)\b",
    ),
    "quality": (
        r"\bdefinition of done\b|\b(?:done|ready|complete|finished|mergeable|shippable)\"? "
        r"(?:only )?(?:means|when|if|once|until|unless|after)\b|\bcounts? as\b"
        r"|\bacceptance criteria\b",
    ),
    "reason": (
        r"\b(?:because|since(?! \d| last| then| \w+day)|so that|in order to|otherwise|due to"
        r"|to (?:avoid|prevent|keep|ensure|comply|reduce|protect)|(?:the )?reason|rationale"
        r"|that's why|which is why|by law|required by|per (?:the )?(?:contract|policy|legal))\b"
        r"|, (?:so|as) ",
    ),
    "contrast": (r"\b(?:instead of|rather than|in favou?r of|over|, not)\b",),
    "observation": (
        r"\b(?:customers?|users?|clients?|buyers?|auditors?|regulators?)\b.{0,40}\b(?:prefer"
        r"|expect|want|churn|cancel|value|care|insist|refuse|ask for|tend to|rarely|mostly"
        r"|usually)",
    ),
}

# Reports show these names. "needs its note" is a sentence that makes no sense out of context.
ANTI_PATTERNS = {
    "question": (r"\?\W*$|^(?:does|is|are|can|could|would|(?:do|should|shall) (?:we|you|i)) ",),
    "to-do": (
        r"^(?:todo|to do|fixme|action|follow[- ]up|remember to|remind|don't forget|need to|have to"
        r"|must (?:remember|ask|email|call|buy|finish|send|reply|book)|should|ask|ping|email|call"
        r"|schedule|book|buy|check|look into|investigate|let's|please)\b",
        r"\b(?:i'll|i will|i (?:still |really )?(?:need|have|want) to|i must|i should"
        r"|action item)\b",
        r"\b(?:to|will|'ll|should) (?:follow up|look (?:into|at)|investigate|take a look|reach out"
        r"|open an? (?:issue|pr)|ask|ping|chase|get back|write (?:it )?up|draft|think|explore"
        r"|work on|talk|meet|sync|chat|try|see|wait|check with)\b",
        rf"\b(?:by|before|until|till|due) (?:{_DAY}|eod|eow|(?:the )?end of (?:the )?(?:day"
        r"|week))\b(?!s)(?<!every \w{6})(?!.*\b(?:each|every)\b)",
    ),
    "status": (
        r"\b(?:tomorrow|tonight|right now|at the moment|for now|for today|so far|in progress"
        r"|underway|wip|(?:this|next|last) (?:week(?:end)?|sprint|time|meeting|morning|afternoon"
        r"|session)"
        rf"|(?:this|next) {_DAY}|asap|not yet|for the time being|working on|waiting (?:for|on)"
        r"|blocked (?:on|by)|out of office|ooo|on (?:vacation|holiday|leave|pto)|out sick)\b",
        r"\b(?:is|are|am|'m) (?:still |currently )?(?:running|failing|passing|down|green|red"
        r"|flaky)\b",
        r"^(?:fixed|merged|deployed|finished|started|reviewed|worked|spent|met|had|paired|shipped"
        r"|released|updated|added|wrote|ran|sent|talked|discussed|looked|tried|got|attended)\b"
        r"(?!.*\b(?:decided|agreed|chose|must|never|always)\b)",
    ),
    "meeting": (
        r"\b(?:agenda|adjourn\w*|revisit\w*|(?:come|coming|circle) back|postpon\w+|reschedul\w+"
        r"|out of time|no (?:conclusions?|decisions?|consensus|updates?)|undecided"
        r"|(?:didn't|did not|haven't|have not|not) (?:\w+ )?(?:decided?|agreed?|reach\w*"
        r"|conclu\w+)|(?:to|will|'ll|we) (?:\w+ )?discuss|further discussion"
        r"|lunch|coffee|pizza|dinner|offsite|party|birthday)\b",
    ),
    "opinion": (
        r"\b(?:we|was|were)(?: \w+)? (?:discussed|considered|debated)\b"
        r"(?!.*\b(?:decided|agreed|chose)\b)|\bbefore a (?:final )?decision|\bother options\b",
        r"\b(?:i (?:\w+ )?(?:think|feel|guess|wonder|like|love|hate|believe|suspect|hope|wish"
        r"|prefer)|i'm|i'd|imo|imho|maybe|perhaps|probably|possibly|might|seems?|not sure|unsure"
        r"|unclear|(?:would|could) be (?:nice|good|great|cool|better)|we could|what if|tentativ\w+"
        r"|leaning|considering|thinking (?:about|of)|some of us|suggest(?:s|ed)"
        r"|propos(?:es|ed) (?:to|that))\b",
    ),
    "user story": (r"^(?:when|as an?) .{5,300}, (?:i|they|he|she) (?:wants?|would like) to\b",),
    "pointer": (r"^(?:see|refer to|for (?:more |further )?(?:details|information))\b",),
    "shortcut": (
        r"\b(?:ctrl|cmd|alt|shift|option|meta)\s?[-+]\s?\w|[⌘⌥]"
        r"|\b(?:keybinding|hotkey|keyboard shortcut)",
    ),
    "AI tip": (
        r"^(?!.*\b(?:decided|chose|customer data|personal data|pii|contract|legal"
        r"|confidential)\b).*\b(?:chatgpt|claude|copilot|gpt-?\d?\w*|gemini|llms?|the ai|prompting"
        r"|system prompt|context window|step by step|few-shot|chain[- ]of[- ]thought)\b",
    ),
    "common knowledge": (
        r"\b(?:best practices?|good practice|(?:meaningful|descriptive|good) (?:\w+ )?"
        r"(?:names|commit messages)|clean code|premature optimi[sz]ation|don't repeat yourself"
        r"|keep it simple|is important|use version control|single responsibility"
        r"|composition over inheritance)\b",
        r"^(?:you should |we should )?always (?:write|add|run) (?:unit )?tests\W*$",
    ),
    "needs its note": (
        r"^\W*(?:it|it's|its|they|they're|he|she|this|that|that's|these|those|such|both|neither"
        r"|either|but|and|or|also|however|otherwise|then|thus|though|although|yet|instead|here|yes"
        r"|which|of course|moreover|furthermore|therefore|additionally|because|for example"
        r"|for instance|e\.g|i\.e|in (?:that|this|other|which)|similarly|likewise|same|another"
        r"|as such|as a result|the (?:other|same|first|second|third|last|former|latter))\b",
        rf"\b(?:this|that|these|those|such) (?:\w+ )?(?:{_THING})(?:e?s)?\b(?<!that code)",
        r"\b(?:option|approach|proposal|alternative|case|example|choice|solution|version|plan) #?"
        r"(?:\d|[a-d])\b(?!\.\d)",
        r"\b(?:the (?:former|latter|above|following(?! (?:\w+ )?(?:day|week|month|year))|proposal"
        r"|recommendations?|suggestion|feature|idea)|as (?:proposed|written|stated|is|described"
        r"|presented|specified|discussed|outlined|suggested)|(?:see|listed|shown|described"
        r"|the \w+) (?:above|below)(?! [$€£\d])|aforementioned"
        r"|(?:first|second|third|last|other) (?:option|approach|proposal|one))\b",
        r"\b(?:this|these|those|do so|do that|do it)(?:\W*$|[,;:]| (?:is|are|was|will|would|in|for"
        r"|to|as|at|with|on|and|but|because)\b)",
        r"^(?:\S+ ){1,5}(?:it|them)\b(?<!because it)(?<!since it)(?<!so it)(?<!when it)"
        r"(?<!until it)(?<!unless it)(?<!if it)",
        r"\bthe (?:new |existing |proposed )?(?:change|behaviou?r|restriction|scenarios?)\b"
        r"(?! (?:of|to|for|in|that))",
        r"\b(?:all|both|the other) (?:two|three|four|five)\b",
        r"\b(?:these|those) (?!who|that|which|with|in|on|of|days)[a-z]|\bthe (?:updated|revised) "
        r"|\bthat same\b|\bas well\W*$|\bthe (?:\"[^\"]*\"|extra) ",
        r"[:,]$",
    ),
}

# A sentence that gives the reason for the one before it.
GIVES_REASON = (
    r"^(?:because|(?:this|that|it)(?: is|'s| was) (?:because|required|needed|due to|so|to)\b"
    r"|the (?:\w+ )?(?:reason|rationale)|(?:reason|rationale|why):|otherwise"
    r"|(?:this|that|it) (?:avoids|prevents|keeps|lets|ensures|protects|saves))"
)
