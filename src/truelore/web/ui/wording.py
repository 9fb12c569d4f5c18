"""Reword messages of the lower layers, which advise someone at a command line, for the page."""

import re

_REWORDINGS = [
    (re.compile(pattern), words)
    for pattern, words in {
        r"that you lack[.;] (?:[Gg]ive it with )?`--access CLASS`(?: includes it)?": (
            "that this page was not started with"
        ),
        r"[Rr]un the command again": "try again",
        r"give (.+?) with `review edit`": r"fill in \1 under Edit",
        r"Give it with `truelore review edit [^`]*`(?: or by running .*? in `--note`)?": (
            "Fill it in under Edit"
        ),
        r"or first set `keep` to mine or theirs": "or first choose yours or theirs",
        r"(?:[Ss]ee|Decide with) `truelore review(?: list| show \w+)?`": "see the inbox",
        r"`truelore review` removes it": "its removal waits in the inbox",
        r"the next `truelore refresh`": "the next refresh",
        r"name them with `truelore source add [^`]*`": "allow them in their source's settings",
        r"`ask` shows": "answers show",
        r"The change is from (?:`git show \w+`|no file) to (?:`git show \w+`|no file)\.": "",
        r"; --exclude it there": "; exclude it there",
        r"Clone without --filter": "Make a full clone",
        r"Run `git fetch --unshallow`": "Fetch the whole history",
        r"Run `git submodule update --init`": "Check the submodules out",
        r" TRUELORE_OFFLINE=1 turns this off\.": "",
        r"Restore it, or move it away and run `truelore refresh`": (
            "Restore it, or move it away and refresh the sources"
        ),
        r"Run `truelore database migrate`": "Migrate the database",
        r"TRUELORE_DATABASE_URL is set": "a shared database is named",
        r"\bTRUELORE_DATABASE_URL(?= is (?:right|not of))": "the database's address",
        r"\bTRUELORE_COMPANY(?= takes)": "the company's name",
        r"\bTRUELORE_SERVER_TIMEOUT(?= must)": "the time to wait for the shared server",
        r"\bTRUELORE_SERVER(?= must| an https| the final)": "the shared server's setting",
        r"set TRUELORE_TOKEN to a token from `truelore token create`": (
            "this page was started without a token for the shared server"
        ),
        r"Resolve it and `git add` it": "Resolve and stage it",
        r"; create it, or give --knowledge": "; create it",
        r"name one company with --company": "name one of these companies",
        r" Use -C to choose another project\.": "",
        r"Sign in again, as with `git fetch \w+`": "Sign in to the remote again",
    }.items()
]
# What follows a message's first clause and names a command or an option is advice. Quotes are not.
_CLAUSE = r"""(?:[^.;`"\n]|[.;](?!\s|$))"""
_ADVICE = re.compile(
    rf""""[^"\n]*"|[.;] (?:{_CLAUSE}|`[^`]*`)*?`truelore [^`]*`(?:{_CLAUSE}|`[^`]*`)*"""
)
_SENTENCE_START = re.compile(r"(?<=\. )(?:see the inbox|try again)")


def reworded(text: str) -> str:
    """Replace truelore's own phrases, in a text that may also hold the user's."""
    for pattern, words in _REWORDINGS:
        text = pattern.sub(words, text)
    return _SENTENCE_START.sub(lambda match: match[0].capitalize(), text)


def for_page(message: str) -> str:
    """Reword a message, and leave out advice that only a command can follow."""
    return _ADVICE.sub(lambda match: match[0] if match[0][0] == '"' else "", reworded(message))
