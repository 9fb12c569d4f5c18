"""No text makes a parser fail in a way that its callers do not expect."""

import pytest
from fuzz_targets import PARSERS, run
from hypothesis import given, settings
from hypothesis import strategies as st

pieces = st.text("\n\r\t -#[](){}<>`|:'\"\\&*!%.,/019aé日²٣\0", max_size=6)
splices = st.lists(st.tuples(st.integers(0, 400), st.integers(0, 20), pieces), max_size=5)


@pytest.mark.parametrize("name", PARSERS)
def test_the_sample_is_read(name):
    parse, sample, _ = PARSERS[name]
    assert parse(sample) != []


@pytest.mark.parametrize("name", PARSERS)
@settings(max_examples=60)
@given(splices)
def test_a_damaged_sample_is_read_or_refused(name, changes):
    text = PARSERS[name][1]
    for at, length, piece in changes:
        at %= len(text) + 1
        text = text[:at] + piece + text[at + length :]
    run(name, text)
