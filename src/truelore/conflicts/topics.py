"""What a title or a heading says about the subject of the text below it."""

import re
from functools import lru_cache

from truelore.text import words

# Pages of these kinds speak for the whole team, whatever else their title says.
_GENERAL = frozenset(words.content("policy policies faq handbook rules terms conventions"))
# Words that say what kind of page or section it is, and not what it is about.
_KINDS = _GENERAL | frozenset(
    words.content("""
    guide guidelines overview process notes runbook playbook readme index docs documentation manual
    reference summary info information page agents claude gemini md instructions introduction basics
    how new old copy draft getting started quickstart installation install setup requirements
    prerequisites usage details general contributing development onboarding help wiki
    """)
)
# Alone, one of these says only whose page it is. In "Team plan", it says which plan.
_OWNERS = frozenset(
    words.content("""
    team company billing support sales pricing finance legal security operations engineering
    marketing hr
    """)
)
# Two statements that name different members of one group are about different cases.
CASES = [
    frozenset(words.content(group))
    for group in (
        "production prod staging development dev local sandbox",
        "eu europe uk usa america canada japan germany france india australia china emea apac "
        "domestic international",
        "free pro enterprise basic premium starter trial",
        "employees contractors interns managers executives",
        "linux macos windows ios android",
        "weekdays weekends holidays",
        "critical high medium low",
        "frontend backend mobile",
        "full part",
        "major minor patch",
    )
]


@lru_cache(maxsize=4096)
def stems(text: str) -> frozenset[str]:
    return frozenset(words.content(re.sub(r"\bU\.?S\b", "usa", text)))


def of_title(title: str) -> frozenset[str]:
    subject = stems(title) - _KINDS
    return frozenset() if subject <= _OWNERS else subject


def is_general(title: str) -> bool:
    return not _GENERAL.isdisjoint(stems(title))


def cases(text: str) -> frozenset[str]:
    """Return the environments, regions, plans and the like that a text names."""
    return stems(text) & frozenset().union(*CASES)
