"""Where plain text may be cut between sentences, for callers that need no parsed document."""

import re

# Passages are cut here, so a change needs a new `chunking.VERSION`.
BREAK = re.compile(r"\n|(?<=[.!?])[ \t]+|(?<=[。！？])")
# A match ends where an excerpt may start: after any indentation.
BEFORE_SENTENCE = re.compile(r"\n\s*|[.!?] +|。")
