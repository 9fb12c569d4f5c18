"""What a language model answers to a question about conflicts."""

import re

NO_CONFLICT = {"conflicts": []}


def conflict(first, second, verdict="conflict"):
    """Each side is a statement's number and a quote from it."""
    a, b = ({"number": number, "quote": quote} for number, quote in (first, second))
    reasons = {"defence": "None.", "verdict": verdict, "why": "They give different values."}
    return {"conflicts": [{"a": a, "b": b, **reasons}]}


def naming(prompt, first, second):
    """Report the two statements of a prompt that hold these words, if it has both."""
    found = [re.search(rf"(?m)^(\d+)\. .*{re.escape(text)}", prompt) for text in (first, second)]
    if not all(found):
        return NO_CONFLICT
    return conflict((int(found[0][1]), first), (int(found[1][1]), second))
