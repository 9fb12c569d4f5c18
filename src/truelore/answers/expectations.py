"""What kind of thing a question asks for, and whether a text gives one."""

import re

from truelore.judge import quantities

_ASKS = {
    "duration": r"\bhow (?:long|soon|often|frequently|quickly)\b",
    "number": r"\bhow (?:many|much)\b",
}


def of_question(text: str) -> tuple[str, str]:
    """Return the kind, or nothing, and the question without the words that only ask for it."""
    for kind, pattern in _ASKS.items():
        if re.search(pattern, text, re.IGNORECASE):
            return kind, re.sub(pattern, " ", text, flags=re.IGNORECASE)
    return "", text


def is_met(kind: str, text: str) -> bool:
    return not kind or bool(quantities.read(text).quantities)
