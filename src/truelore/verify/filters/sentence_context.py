"""What a sentence does with a name: it may tell of the past, deny, propose or give an example.

The patterns are English, with the commonest Japanese and Chinese markers. In other languages
only git history counts.
"""

import re
from functools import cache, cached_property

from truelore.core.findings import Claim

# In the patterns, § stands for the claim and ¤ for any other code.
_LIST = r"(?:[\s,/()]|¤|\band\b|\bor\b)*"
_GONE = (
    "removed|deleted|dropped|retired|renamed|replaced|superseded|deprecated|obsolete|gone|moved"
    "|defunct|discontinued|eliminated|consolidated"
)
_FORMER = r"old|older|former(?:ly)?|previous(?:ly)?|legacy|original(?:ly)?|earlier|prior|stale"
_FILLER = (
    r"[:\s(]+(?:(?:the|an?|from|called|named|known as|in|at|under|current) )*"
    r"(?:(?!to |by |with |into |as |and )[\w-]+ )?"
)
_RELEASE = r"^\W*v?\d+\.\d+\.\d+"
_LEADS_IN = r"[^.\n]{0,40}(?::\W*|\|[^\n]*)(?:\n|$)"

_CUES = {
    # The thing is said to be gone, or on its way out.
    "gone": (
        rf"\b(?:{_GONE}|former(?:ly)?|previously|replaces|supersedes|used to be)\b"
        rf"{_FILLER}{_LIST}§",
        rf"§{_LIST}(?:[\w-]+ ){{0,3}}?(?:is|are|was|were|been|got|be) (?:\w+ )?(?:{_GONE})\b",
        r"§[^;,]{0,30}\b(?:no longer|used to (?:be|live|have|exist)|ha(?:s|ve) (?:been )?moved)\b",
        r"§[^;,]{0,30}\b(?:does|do|did) ?(?:not|n't) exist",
        rf"§(?:[\s)]*[(:—–|-]|[^;]{{0,40}}(?:→|->))\s*(?:now )?(?:{_GONE}|legacy|old|formerly)\b",
        r"\b(?:no longer|formerly|previously|no more|there(?: is|'s| are) no)\b[^;—]{0,70}§",
        r"(?:\bnot|\bnever|n't) (?:re-?)?(?:add|create|introduce|restore)\b[^;—]{0,30}§",
        rf"\b(?:remove|delete|drop) {_LIST}§{_LIST}from (?:your|any|all)\b",
        rf"\b(?:replaces?|replacing|supersedes?) the (?:{_FORMER}) (?:[\w-]+ ){{0,3}}§",
        r"\bif you (?:configured|installed|still|previously|used|were)\b[^,;]{0,80}§",
        r"\b(?:migrated|moved|switched) (?:away )?from (?:(?! to )[^;]){0,70}§",
        r"削除(?:され|済|しまし)|廃止|以前|旧|已(?:被)?(?:删除|移除)|废弃|弃用|❌",
    ),
    # The thing is rejected, or spoken of in the past tense.
    "denied": (
        rf"\b(?:{_FORMER}|was|were|replacing|absent|missing|unused|used to \w+)\b{_FILLER}{_LIST}§",
        rf"§{_LIST}(?:[\w-]+ ){{0,3}}?(?:was|were|became|(?:is|are) (?:now|absent|missing))\b",
        r"§\s*(?:→|->|=>)\s*(?:¤|now)",
    ),
    "refused": (
        r"\b(?:instead of|rather than|not|no|without|nor|(?:never|not|n't) use|avoid) "
        rf"(?:\w+ing )?(?:the |an? |¤ from )?{_LIST}§",
    ),
    "conditional": (
        r"\b(?:if|when|unless|whether)\b[^;,]{0,50}§[^;,]{0,40}\b(?:exists?|present|found)\b",
        r"§[\s(,]*(?:if|when|where) (?:it |one |they )?(?:exists?|present|any|available)",
    ),
    "made": (
        r"\b(?:creates?|creating|created|generates?|generated|writes?|written|saves?|saved"
        r"|produces?|emits?|outputs?|scaffolds?|installs?|installed)\b (?:(?:an?|the|new|file"
        rf"|folder|directory|called|named|to|in|into|at|under|as|it|them|results|output) )*"
        rf"{_LIST}§",
        r"§[^;,]{0,30}\b(?:is|are|be|gets?) (?:auto\w*[ -])?(?:created|generated|written)",
        r"git-?ignored|not committed|untracked|(?:never|not|n't) commit",
    ),
    "naming": (r"\bnaming\b|\bname (?:patterns?|formats?)\b|\bnamed like\b",),
    "ours": (r"\bthis repo(?:sitory)?'s §|§ (?:in|from|of) this repo",),
    "reader": (r"\b(?:your|their|user's|users'|consumer|downstream) (?!.*\bthis repo)",),
    "example": (
        r"\b(?:e\.g|eg|for instance|such as|examples?|like|say|imagine|suppose|sample)\b|例",
    ),
    "foreign": (
        r"\bupstream\b|\(external\)",
        r"\b(?:other|another|separate|sibling|external|their) (?:repo|project)",
        r"\bin (?:the )?(?:¤|(?!this |our |the |your )[\w./-]+) repo(?:sitory)?\b",
        r"https?://(?:github|gitlab)\.com/",
    ),
    "about_a_release": (
        r"\b(?:since|as of|added|introduced|starting|before|until|older|earlier|below|under|in"
        r"|from|than|if you|supports?)\b[^,;]{0,20}§",
    ),
    # Anywhere near, and only a doubt.
    "hedged": (
        rf"\b(?:{_GONE}|{_FORMER}|histor\w+|was|were|had|used to|no longer|instead)\b",
        r"\b(?:until|anymore)\b",
        r"\b(?:migrat\w+|will|would|could|might|todo|planned|propos\w+|future|renames?|removal)\b",
        r"(?:\b(?:not|never|no)|n't)\b[^;,]{0,40}§|§[^;,]{0,20}(?:\bnot|n't)\b|\[ \]",
    ),
    # These three are matched against the headings above, and the text that introduces a list.
    "past_section": (
        r"\b(?:change ?log|release notes|what'?s new|what changed|breaking changes?|deprecated)\b",
        r"^\W*deprecations?\b|\bdeprecations\b",
        r"\b(?:migrat(?:ion|ing)|upgrad(?:e|ing)) (?:from|to|guide|notes|path)\b",
        r"\b(?:removed|superseded|replaces|historical|(?:version|revision|change) history)\b",
        r"\b(?:roadmap|future|planned|proposed|proposal|open questions|rejected|didn't work)\b",
        rf"\b(?:phase \d|20\d\d-\d\d|pseudo-?code)|{_RELEASE}",
        r"^\W*(?:before|old|bad|wrong|incorrect|history|todo|legacy)\W*(?:\(.*)?$",
    ),
    "past_lead": (
        r"\b(?:deprecated|obsolete|previously|formerly|no longer|to (?:delete|remove)|new files"
        rf"|(?:was|were|been|be) (?:{_GONE})|^\W*(?:{_GONE}))\b{_LEADS_IN}",
        r"^(?:#|//)?\W*(?:old|before|wrong|bad|incorrect|legacy)\b"
        r"(?: name| way| \(.*\))? ?(?:[:|]|$)",
        r"^(?:#|//)\W*(?:deprecated|❌)|^(?:added|changed|removed) in version\b",
        r"\b(?:the|our) (?:old|original|previous|earlier|former) (?:[\w-]+ ){0,3}?"
        r"(?:implementation|design|approach|version|system|architecture|layout|structure|code)"
        r" (?:\w+ed|had|was|kept|ran)\b[^.\n]*:\W*$",
        r"\b(?:before|old|previous|legacy|v\d)\b[^|\n]*\|[^|\n]*\b(?:after|new|now|v\d)\b",
    ),
    "removal_lead": (rf"\b(?:{_GONE})\b{_LEADS_IN}",),
    "placeholder": (
        r"(?:^|[/_.:#-])(?:foo|bar|baz|qux|xxx+|xyz|my|your|some|sample|example|dummy|placeholder"
        r"|path/to|filename|x\.y(?:\.z)?|nn+|yyyy)(?:$|[/_.-])",
        r"(?-i:(?:^|/)(?:[Mm]y|[Yy]our|Foo|Some)[A-Z])|[<>{}$*…]|\.\.\.",
    ),
}


@cache
def _pattern(cue: str) -> re.Pattern[str]:
    # Compiled late: most claims resolve, and never need their sentence read.
    return re.compile("|".join(_CUES[cue]), re.IGNORECASE | re.MULTILINE)


def is_placeholder(name: str) -> bool:
    return bool(_pattern("placeholder").search(name))


class SentenceContext:
    def __init__(self, claim: Claim, is_link: bool) -> None:
        self._claim = claim
        self._width = 0 if is_link else len(claim.text)  # A link's text is not where it is used.

    @cached_property
    def sentence(self) -> str:
        """The claim's sentence, with the marks § and ¤ and without markup.

        `text.sentences` would lose cues: it drops a label such as "Removed:", and cuts at some
        line breaks.
        """
        claim = self._claim
        after = claim.block[claim.at + self._width :]
        text = claim.block[: claim.at].replace("§", "") + "§" + after.replace("§", "")
        text = re.sub(r"`+[^`]*`+", lambda code: "§" if "§" in code[0] else "¤", text)
        text = " ".join(re.sub(r"(?m)\*|\[(?! \])|(?<!\[ )\]|^\s*>", "", text).split())
        parts = re.split(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?]) +|(?<=。)", text)
        return next(part for part in parts if "§" in part)

    def says(self, cue: str) -> bool:
        return bool(_pattern(cue).search(self.sentence))

    def says_nearby(self, cue: str) -> bool:
        """Say whether the sentence, or the text that introduces it, has the cue."""
        return self.says(cue) or bool(_pattern(cue).search(self._claim.lead))

    @cached_property
    def is_about_the_past(self) -> bool:
        """The text is not about what the checkout holds now, if it was written after the change."""
        return self.is_history or bool(_pattern("removal_lead").search(self._claim.lead))

    @cached_property
    def is_history(self) -> bool:
        """The text is plainly not about what the checkout holds now, whenever it was written."""
        claim = self._claim
        title, _, sections = claim.headings.partition("\n")
        return (
            self.says("gone")
            or self.says("refused")
            or bool(_pattern("past_section").search(sections or title))
            or bool(re.match(_RELEASE, title))
            or bool(_pattern("past_lead").search(claim.lead))
        )

    @cached_property
    def is_about_another_project(self) -> bool:
        """The name may be the reader's, another project's, or an example."""
        return any(map(self.says_nearby, ("reader", "example", "foreign")))

    @cached_property
    def is_about_something_else(self) -> bool:
        """The name may be another project's, optional, or made by a run."""
        return self.is_about_another_project or self.says("conditional") or self.says("made")

    @cached_property
    def is_doubtful(self) -> bool:
        """Something near the name suggests that it need not exist here."""
        return (
            self.is_about_the_past
            or self.is_about_something_else
            or self.says("denied")
            or self.says_nearby("hedged")
            or is_placeholder(self._claim.name)
        )
