"""Patterns that cut plain text between sentences. A hook compiles only the one that it uses."""

# Passages are cut here, so a change needs a new `chunking.VERSION`.
BREAK = r"\n|(?<=[.!?])[ \t]+|(?<=[。！？])"
# A match ends where an excerpt may start: after any indentation.
BEFORE_SENTENCE = r"\n\s*|[.!?] +|。"
