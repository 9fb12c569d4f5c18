"""Leaving lines out of a push, and reading them back in, loses and moves nothing."""

import json
from contextlib import closing
from types import SimpleNamespace

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from truelore.git.plumbing import Repository
from truelore.git.sync_trailer import Note
from truelore.sync.merge.foreign import line_keys
from truelore.sync.merge.formats import structure
from truelore.sync.remote import awaited_lines
from truelore.sync.remote.history import CommitRange, HistoryEntry
from truelore.sync.repo.objects import ObjectStore

ITEMS = [f"item {letter}" for letter in "abcdef"]
TABLES = st.dictionaries(
    st.sampled_from(["one", "two", "three"]),
    st.lists(st.sampled_from(ITEMS), min_size=1, max_size=4),
    min_size=1,
)
RENDER = {
    "a.json": lambda table: json.dumps(table, indent=2) + "\n",
    "a.yaml": yaml.safe_dump,
    "a.md": lambda table: "\n".join(
        f"## {name}\n\n" + "\n".join(f"{item}.\n" for item in items)
        for name, items in table.items()
    ),
}


def read_back(objects, path, whole, part, marks):
    old = HistoryEntry("old", (), {path: ("", whole)}, Note())
    new = HistoryEntry("new", (), {path: ("", part)}, Note(awaited={path: marks}))
    past = SimpleNamespace(
        former=[CommitRange("", [old])], current=CommitRange("", [new]), everything=[old, new]
    )
    return awaited_lines.whole_history(objects, past).current.entries[0].changes[path][1]


@pytest.mark.parametrize("path", RENDER)
@given(table=TABLES, hidden=st.sets(st.sampled_from([*ITEMS, "one", "two", "three"])))
def test_a_file_is_whole_again_for_a_clone_that_knows_its_lines(path, table, hidden):
    with closing(ObjectStore(Repository(".", ()))) as objects:
        whole = objects.add(RENDER[path](table).encode(), f"100644 {'0' * 40}")
        keys = line_keys(objects, whole)
        keys = {key for key in keys if any(word.encode() in key for word in hidden)}
        part, marks = awaited_lines.leave_out(objects, path, whole, keys)
        pushed = objects.read(part)
        assert not pushed or structure.parses(path, pushed)
        items = {item for each in table.values() for item in each}
        assert {item for item in items if item.encode() in pushed} == items - hidden
        assert objects.read(read_back(objects, path, whole, part, marks)) == objects.read(whole)
