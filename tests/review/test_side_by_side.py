"""The side-by-side diff."""

from hypothesis import given
from hypothesis import strategies as st

from truelore.review import side_by_side

lines = st.lists(st.sampled_from(["a", "b", "", "a b", "é"]), max_size=20)


@given(lines, lines, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8", "utf-16"]))
def test_the_rows_hold_every_difference(old, new, newline, encoding):
    before, after = ("".join(x + newline for x in side).encode(encoding) for side in (old, new))
    changed = [
        row for hunk in side_by_side.hunks(before, after, str) for row in hunk if row.is_changed
    ]
    removed, added = (dict(filter(None, (row[side] for row in changed))) for side in (0, 1))
    rebuilt = [line for number, line in enumerate(old, 1) if number not in removed]
    for number, line in added.items():
        rebuilt.insert(number - 1, line)
    assert rebuilt == new and all(old[number - 1] == line for number, line in removed.items())


def test_words_are_marked_only_in_lines_that_are_alike():
    assert side_by_side.word_diff("Keep it 5 days", "Keep it 7 days") == [
        ("Keep it ", False),
        ("5", True),
        (" days", False),
    ]
    assert side_by_side.word_diff("Keep it", "Other words") == [("Keep it", False)]
