"""Where plain text may be cut between sentences, for callers that need no parsed document."""

import re

BREAK = re.compile(r"\n|(?<=[.!?])[ \t]+|(?<=[。！？])")
