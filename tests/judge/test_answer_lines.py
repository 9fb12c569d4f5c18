"""Properties of the parser of answers."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from truelore.judge.llm.answers import Answer, Problem, parse

PIECES = ["a", "決", "```", "{", "}", '"', "\\", "\n", "\u2028", "<think>", "</think>", "\ufeff"]
texts = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
values = st.dictionaries(texts, texts | st.booleans() | st.lists(texts, max_size=2), max_size=3)
wrappers = st.sampled_from([None, "{}", " ```json\n{}\n```\n", "Here:\n```\n{}\n```"])
junk = st.binary(max_size=20).map(lambda data: b"?" + data.replace(b"\n", b"")) | st.sampled_from(
    [
        b"[" * 100_000,
        b"9" * 5000,
        b"null",
        b'{"id": ["a"], "answer": {}}',
        b'{"id": "a", "answer": {"text": "\\ud800"}}',
        b'{"id": "a", "answer": "{\\"cut"}',
    ]
)
lines = st.lists(st.tuples(texts, values, wrappers) | junk | st.sampled_from([b"", b" \t"]))


def written(task_id, value, wrapper):
    answer = wrapper.format(json.dumps(value, ensure_ascii=False)) if wrapper else value
    return json.dumps({"id": task_id, "answer": answer}, ensure_ascii=False).encode()


@settings(max_examples=150)
@given(lines, st.sampled_from([b"\n", b"\r\n"]), st.sampled_from([b"", b"\xef\xbb\xbf"]))
def test_each_line_is_read_as_written_whatever_surrounds_it(items, ending, mark):
    data = mark + ending.join(each if isinstance(each, bytes) else written(*each) for each in items)
    expected = [
        number if isinstance(each, bytes) else Answer(number, *each[:2])
        for number, each in enumerate(items, 1)
        if not isinstance(each, bytes) or each.strip()
    ]
    assert [each.line if isinstance(each, Problem) else each for each in parse(data)] == expected


@settings(max_examples=30)
@given(texts, values, st.sampled_from(["utf-16-le", "utf-16-be"]))
def test_utf_16_with_a_byte_order_mark(task_id, value, encoding):
    data = f"\ufeff{written(task_id, value, None).decode()}\r\n".encode(encoding)
    assert list(parse(data)) == [Answer(1, task_id, value)]
