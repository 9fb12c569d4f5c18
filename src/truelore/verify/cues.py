"""What a sentence does with a name: it may tell of the past, deny, propose or give an example.

The wording is English, with the commonest Japanese and Chinese markers. In other languages
the evidence of history stands alone.
"""

import re
from functools import cache, cached_property

from truelore.core.findings import Claim

NAME = "§"  # Stands for the claim in the sentence; other code is blanked to ¤.
_LIST = r"(?:[\s,/(]|¤|\band\b|\bor\b)*"
_GONE = (
    r"removed|deleted|dropped|retired|renamed|replaced|superseded|deprecated|obsolete|gone|moved"
    r"|merged|split|absent|missing|defunct|unused|discontinued|eliminated"
)
_PATTERNS = {
    # Close to the name, and plain about it.
    "absent": (
        rf"\b(?:{_GONE}|old|older|former(?:ly)?|previous(?:ly)?|legacy|original(?:ly)?|earlier|prior"
        rf"|was|were|replaces|replacing|supersedes|stale|used to \w+)\b[:\s(]+(?:(?:the|a|an|from|called"
        rf"|named|known as|in|at|under|current) )*(?:(?!to |by |with |into |as |and )[\w-]+ )?{_LIST}§"
        rf"|§{_LIST}(?:[\w-]+ ){{0,3}}?(?:(?:is|are|has been|have been|got) (?:now |since |also )?(?:{_GONE})"
        rf"|was|were|no longer|used to(?= be| live| have| exist)|became|(?:does|do|did) ?(?:not|n't) exist"
        rf"|(?:has|have) moved|(?:is|are) now (?:called |named )?¤)\b"
        rf"|§[\s)]*(?:[(:—–|-]|→|->)\s*(?:now )?(?:{_GONE}|legacy|old|formerly)\b|§\s*(?:→|->|=>)\s*(?:¤|now)"
        rf"|\b(?:no longer|formerly|previously|used to be|no more|there(?: is|'s| are) no)\b[^;—]{{0,70}}§"
        rf"|\b(?:not|never|n't) (?:re-?)?(?:add|create|introduce|restore|commit)\b[^;—]{{0,30}}§"
        rf"|\b(?:instead of|rather than|not|no|without|nor) (?:\w+ing )?(?:the |a |an |¤ from )?{_LIST}§|❌|~~"
        rf"|§[^;]{{0,40}}(?:→|->) (?:{_GONE})\b"
        r"|削除|廃止|以前|旧|删除|移除|废弃"
    ),
    "conditional": (
        r"\b(?:if|when|unless|whether)\b[^;,]{0,50}§[^;,]{0,40}\b(?:exists?|present|found|available)\b"
        r"|§[\s(,]*(?:if|when|where) (?:it |one |they )?(?:exists?|present|any|available)"
    ),
    "made": (
        r"\b(?:creates?|creating|created|generates?|generated|writes?|written|saves?|saved|produces?"
        r"|emits?|outputs?|scaffolds?|stored|installs?|installed)\b (?:(?:a|an|the|new|file|folder"
        rf"|directory|called|named|to|in|into|at|under|as|it|them|results|output) )*{_LIST}§"
        r"|§[^;,]{0,30}\b(?:is|are|will be|gets?) (?:auto(?:matically)?[ -])?(?:created|generated|written)"
        r"|git-?ignored|not committed|untracked"
    ),
    "reader": r"\b(?:your|their|user's|users'|consumer|downstream|target) (?:own )?(?!.*\bthis repo)",
    "example": r"\b(?:e\.g|eg|for (?:example|instance)|such as|examples?|like|say|imagine|suppose|sample)\b|例",
    "foreign": (
        r"\b(?:upstream|(?:other|another|separate|sibling|external|their) (?:repo|project)\w*"
        r"|in (?:the )?(?:¤|[\w./-]+) repo(?:sitory)?)\b|https?://(?:github|gitlab)\.com/"
    ),
    "about_a_release": (
        r"\b(?:since|as of|added|introduced|starting|before|until|older|earlier|below|under|in|on|with|for"
        r"|from|than|if you|supports?)\b[^,;]{0,20}§"
    ),
    # Anywhere near, and only a doubt.
    "hedged": (
        rf"\b(?:{_GONE}|old|older|former\w*|previous\w*|legacy|histor\w+|was|were|had|used to|no longer"
        r"|not|never|no|instead|before|until|migrat\w+|will|would|could|might|todo|planned|propos\w+"
        r"|future|once|originally|prior|earlier|anymore|renames?|removes?|removal)\b|n't\b|❌"
    ),
    "past_section": (
        r"\b(?:change ?log|history|historical|release notes|what'?s new|what changed|migrat(?:ion|ing) (?:from|to|guide|notes|path)"
        r"|upgrad(?:e|ing) (?:from|to|guide|notes)|deprecat\w+|removed|legacy|breaking changes?|roadmap|future|planned|proposed"
        r"|proposal|todo|open questions|alternatives|rejected|didn't work|superseded|replaces|previous(?:ly)?"
        r"|phase \d|20\d\d-\d\d(?:-\d\d)?)\b|(?:^|\n)\W*(?:v?\d+\.\d+\.\d+|before|old|bad|wrong|incorrect)\b"
    ),
    "past_lead": (
        rf"\b(?:{_GONE}|old|legacy|previous(?:ly)?|formerly|before|no longer|wrong|bad|incorrect"
        r"|to (?:create|add|delete|remove)|new files)\b[^.\n]{0,40}(?::\W*|\|[^\n]*)(?:\n|$)"
        r"|(?:^|\n)(?:#|//)\W*(?:old|before|wrong|bad|deprecated|legacy|❌)"
    ),
    "placeholder": (
        r"(?:^|[/_.:#-])(?:foo|bar|baz|qux|xxx+|xyz|my|your|some|sample|example|dummy|fake|placeholder"
        r"|path/to|name|filename|x\.y(?:\.z)?|nn+|yyyy)(?:$|[/_.-])|(?-i:(?:^|/)(?:[Mm]y|[Yy]our|Foo|Some)[A-Z])"
        r"|[<>{}$*…]|\.\.\."
    ),
}


@cache
def _pattern(name: str) -> re.Pattern[str]:
    # Compiled late: most claims resolve, and never need their sentence read.
    return re.compile(_PATTERNS[name], re.IGNORECASE)


def is_placeholder(name: str) -> bool:
    return bool(_pattern("placeholder").search(name))


class Wording:
    def __init__(self, claim: Claim) -> None:
        self._claim = claim

    @cached_property
    def sentence(self) -> str:
        claim = self._claim
        is_link = claim.kind in ("link", "anchor")
        after = claim.block[claim.at + (0 if is_link else len(claim.text)) :]
        text = claim.block[: claim.at].replace(NAME, "") + NAME + after.replace(NAME, "")
        text = re.sub(r"`+[^`]*`+", lambda code: NAME if NAME in code[0] else "¤", text)
        text = " ".join(re.sub(r"[*\[\]]|^\s*>", "", text, flags=re.MULTILINE).split())
        parts = re.split(r"(?<!e\.g\.)(?<!i\.e\.)(?<=[.!?]) +|(?<=。)", text)
        return next(part for part in parts if NAME in part)

    def says(self, cue: str) -> bool:
        return bool(_pattern(cue).search(self.sentence))

    def is_set_in(self, cue: str) -> bool:
        """Say whether the sentence, or the text that introduces it, has the cue."""
        return self.says(cue) or bool(_pattern(cue).search(self._claim.lead))

    @cached_property
    def tells_history(self) -> bool:
        """The text is plainly not about what the checkout holds now."""
        claim = self._claim
        sections = claim.headings.partition("\n")[2] or claim.headings
        return (
            self.says("absent")
            or bool(_pattern("past_section").search(sections))
            or bool(_pattern("past_lead").search(claim.lead))
        )

    @cached_property
    def is_about_something_else(self) -> bool:
        """The name may be the reader's, another project's, an example, or made by a run."""
        return any(map(self.is_set_in, ("reader", "example", "foreign"))) or any(
            map(self.says, ("conditional", "made"))
        )

    @cached_property
    def is_doubtful(self) -> bool:
        """Something near the name suggests that it need not exist here."""
        return (
            self.tells_history
            or self.is_about_something_else
            or self.is_set_in("hedged")
            or is_placeholder(self._claim.name)
        )
