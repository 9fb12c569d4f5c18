"""Find tokens by the shapes that their vendors give them."""

import re
from collections.abc import Iterator

from truelore.text.credentials import randomness, values
from truelore.text.credentials.secret import Secret

# These say enough by themselves, if the rest is more than lower-case words.
_PLAIN_PREFIXES = "sk- sk_ rk- rk_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- xapp- whsec_ shpat_"
# After these, the rest must look random.
_PREFIXES = """
    hf_ npm_ pypi- gldt- glrt- glptt- glcbt- glft- glsoat- gloas- glagent- glimt- GR1348941 glc_
    glsa_ shpca_ shppa_ shpss_ dop_v1_ doo_v1_ dor_v1_ dp.pt. dp.st. dp.sa. dp.ct. dckr_pat_ hvs.
    hvb. hvr. lin_api_ ntn_ secret_ pplx- gsk_ xai- r8_ pul- pnu_ PMAK- NRAK- NRII- HRKU- SG.
    sntrys_ sntryu_ sgp_ sbp_ sb_secret_ sq0atp- sq0csp- pscale_tkn_ pscale_pw_ pscale_oauth_
    rubygems_ CLOJARS_ rdme_ xkeysib- xsmtpsib- shippo_live_ duffel_live_ dt0c01. fo1_ fm1r_ fm2_
    ops_eyJ tskey- nfp_ figd_ bkua_ CCIPAT_ squ_ sqp_ sqa_ GOCSPX- ya29. AGE-SECRET-KEY-1 ATATT
    ATBB AKCp ABSK LTAI EAAA sha256~ pat-na1- pat-eu1- lsv2_ nvapi- truelore_ dapi key- eyJrIjoi
"""
_BODY = r"(?:[\w-]|\\[_-])"


def _any_of(prefixes: str) -> str:
    return "|".join(re.escape(prefix).replace("_", r"\\?_") for prefix in prefixes.split())


_TOKEN = re.compile(
    rf"""
    (?<![A-Za-z\d]) (?:
      (?: {_any_of(_PLAIN_PREFIXES)} | xox[abeoprs]- ) (?P<plain>{_BODY}{{16,}}+)
    | (?: {_any_of(_PREFIXES)} ) (?P<random>{_BODY}{{16,}}+ (?:[.+/=]{_BODY}{{8,}}+)*+ =*)
    | (?:AKIA|ASIA|ABIA|ACCA) [A-Z\d]{{16}}\b
    | AIza {_BODY}{{30,}}
    | (?<![_/-]) eyJ[\w-]{{8,}}+ \. [\w-]{{8,}}+ \. [\w-]{{8,}}
    | SK[\da-f]{{32}}\b | [\da-f]{{32}}-us\d\d?\b | pat[A-Za-z\d]{{14}}\.[\da-f]{{64}}
    | [A-Za-z\d]{{14}}\.atlasv1\.[\w=-]{{40,}} | [\w~.]{{3}}\dQ~[\w~.-]{{31,}}
    | (?: (?:bot)?\d{{8,10}}:(?=[\w-]{{35}}(?![\w-])) | [MNO][\w-]{{23,25}}\.[\w-]{{6}}\. )
      (?P<bot>[\w-]{{27,}})
    | (?: hooks\.slack\.com/(?:services|workflows|triggers) | discord(?:app)?\.com/api/webhooks
        | webhook\.office\.com/webhookb2 | hooks\.zapier\.com/hooks/catch ) /(?P<hook>[\w/-]{{20,}})
    )
    """,
    re.VERBOSE,
)
_LEFT_OUT = re.compile(r"\.\.\.|…|\*{3}|(?<=-)[<{$]")
_SERIAL = re.compile(r"[^\W_]{16}|\d{10}")


def find(text: str, runs: list[tuple[int, int]]) -> Iterator[Secret]:
    """`runs` are the stretches of text that could hold a token."""
    for start, end in runs:
        for match in _TOKEN.finditer(text, start, end):
            rest = match[match.lastgroup or 0][: values.MAX_LENGTH]
            is_random = randomness.is_random(rest)
            if match.lastgroup in ("random", "bot") and not is_random:
                continue
            if match.lastgroup == "plain" and rest.islower() and not any(map(str.isdigit, rest)):
                continue
            is_name = match.lastgroup == "plain" and not is_random and not _SERIAL.search(rest)
            if match.lastgroup == "hook":
                is_name = not is_random and not _SERIAL.search(rest)
            is_cut = bool(_LEFT_OUT.match(text, match.end()))
            yield Secret(*match.span(), is_name or is_cut or values.is_marked(match[0]))
