"""Find the values that labels introduce.

The less the surroundings say, the more a value must look like a credential: any word will do for a
password in a credential file, but a plain `key` needs a long random string.
"""

from collections.abc import Iterator

from truelore.text.credentials import assignments, labels, prose, tables
from truelore.text.credentials.secret import Secret


def find(text: str, keywords: list[int], is_credential_file: bool) -> Iterator[Secret]:
    """`keywords` are the offsets, in order, of the words that may be labels."""
    done = 0
    for at in keywords:
        if at < done or not (label := labels.around(text, at)):
            continue
        done = label.end
        if assigned := assignments.value_after(text, label, is_credential_file):
            yield from assigned
            done = assigned[0].end
        else:
            yield from prose.values_in_sentence(text, label)
            yield from prose.values_listed_below(text, label)
        yield from tables.values_in_column(text, label)
