"""Another program's settings take our entries, and give back their own bytes."""

import json
import tomllib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truelore.install.config_files import JsonSettings, TomlSettings
from truelore.text import jsonc

OURS = {"matcher": "Bash", "hooks": [{"type": "command", "command": "ours"}]}
THEIRS = {"hooks": [{"type": "command", "command": "theirs"}]}
SERVER = {"command": "/opt/é/truelore", "args": ["mcp"]}

SCALARS = st.none() | st.booleans() | st.integers() | st.text('a/*,"\\]}é\n ', max_size=5)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text("ab", max_size=2), inner),
    max_leaves=4,
)
GROUPS = st.lists(st.just(THEIRS) | VALUES, max_size=2)
SETTINGS = st.fixed_dictionaries(
    {},
    optional={
        "env": VALUES,
        "hooks": st.fixed_dictionaries({}, optional={"Stop": GROUPS, "Other": GROUPS}),
        "mcpServers": st.fixed_dictionaries({}, optional={"other": VALUES}),
    },
)
GAPS = ["", "", " ", "\n", "\n\t", "\n    ", " \n\n", ' // a "b", ]  \n', "/* { , */", "/*\n//*/ "]


@st.composite
def saved(draw):
    """Return some settings, and one of the ways in which they might be written."""
    value, newline = draw(SETTINGS), draw(st.sampled_from(["\n", "\r\n"]))

    def gap():
        return draw(st.sampled_from(GAPS)).replace("\n", newline)

    def write(each):
        if not isinstance(each, dict | list):
            return json.dumps(each, ensure_ascii=False)
        if isinstance(each, dict):
            items = [f"{json.dumps(key)}{gap()}:{gap()}{write(v)}" for key, v in each.items()]
        else:
            items = list(map(write, each))
        inside = ",".join(gap() + item + gap() for item in items)
        inside += ("," if items and draw(st.booleans()) else "") + gap()
        return "{" + inside + "}" if isinstance(each, dict) else f"[{inside}]"

    return value, gap() + write(value) + gap()


def add(file):
    file.append(["hooks", "Stop"], OURS)
    file.append(["hooks", "Start"], OURS)
    file.put(["mcpServers", "truelore"], SERVER)
    return file


def take_out(file):
    file.delete(["mcpServers", "truelore"])
    for event in ("Start", "Stop"):
        file.remove_hooks(["hooks", event], lambda entry: entry == OURS["hooks"][0])
    return file


@given(saved())
@settings(max_examples=150)
def test_any_json_takes_the_entries_and_gives_back_its_text(pair):
    value, text = pair
    assert jsonc.parse(text).value == value
    file, hooks = add(JsonSettings(text, {})), value.get("hooks", {})
    assert file.get([]) == value | {
        "hooks": hooks | {"Stop": [*hooks.get("Stop", []), OURS], "Start": [OURS]},
        "mcpServers": value.get("mcpServers", {}) | {"truelore": SERVER},
    }
    remaining = iter(file.text)
    assert all(character in remaining for character in text)  # Text was only inserted.
    assert take_out(file).text == text
    assert file.originals == {}


@given(saved())
def test_later_edits_survive_even_with_no_record(pair):
    file = add(JsonSettings(pair[1], {}))
    file.append(["hooks", "Start"], THEIRS)
    file.put(["later"], 1)
    left = take_out(JsonSettings(file.text, {}))
    assert left.get(["hooks", "Start"]) == [THEIRS]
    assert (left.get(["later"]), left.get(["env"])) == (1, pair[0].get("env"))
    assert "ours" not in left.text
    assert "truelore" not in left.text
    assert [left.text.count(mark) for mark in ("//", "/*")] == [
        pair[1].count(mark) for mark in ("//", "/*")
    ]


@given(st.text('{}[]",:/*\\ \n1at', max_size=12))
def test_any_text_is_read_as_json_reads_it_or_refused(text):
    try:
        expected = json.loads(text)
    except ValueError:
        try:
            jsonc.parse(text)
        except ValueError as error:
            assert "line " in str(error)
        else:
            assert "/" in text or "," in text
    else:
        assert jsonc.parse(text).value == expected


@pytest.mark.parametrize("indent", [2, 4, "\t"])
def test_entries_are_laid_out_like_the_rest(indent):
    file = add(JsonSettings(json.dumps({"hooks": {"Stop": [THEIRS]}}, indent=indent), {}))
    assert file.text == json.dumps(file.get([]), indent=indent, ensure_ascii=False)


@pytest.mark.parametrize("text", [None, "", "\n", "// Nothing yet.", "{}", "{\r\n}\r\n"])
def test_a_file_with_nothing_in_it(text):
    file = add(JsonSettings(text, {}))
    assert file.get(["hooks", "Stop"]) == [OURS]
    assert take_out(file).text == text


def test_a_hook_that_joined_our_group_stays():
    shared = {"matcher": "Bash", "hooks": [*OURS["hooks"], *THEIRS["hooks"]]}
    file = take_out(JsonSettings(json.dumps({"hooks": {"Stop": [shared]}}), {}))
    assert file.get(["hooks", "Stop"]) == [{"matcher": "Bash", **THEIRS}]


def test_deep_nesting_is_refused():
    with pytest.raises(ValueError, match="nested more than 100"):
        jsonc.parse("[" * 100_000)


TOML_PARTS = [
    "",
    "# A comment",
    '[mcpServers.other]\ncommand = "x"  # Why',
    "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = 'theirs'",
    '[projects."/a b"]\n\ttrust_level="trusted"',
    '[notes]\ntext = """\n[mcpServers.truelore]\n"""',
]


@given(
    st.lists(st.sampled_from(TOML_PARTS), unique=True),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(0, 2),
)
def test_any_toml_takes_the_entries_and_gives_back_its_text(parts, newline, ending):
    text = ("\n".join(parts) + "\n" * ending).replace("\n", newline)
    file = add(TomlSettings(text, {}))
    assert tomllib.loads(file.text)["mcpServers"]["truelore"] == SERVER
    assert file.get(["hooks", "Stop"])[-1] == OURS
    assert take_out(file).text == text


@pytest.mark.parametrize(
    "edit",
    [
        lambda text: text.replace('args = ["mcp"]', "args = [ 'mcp' ]"),
        lambda text: text + "enabled = false\n",
        lambda text: text + "\n[mcpServers.truelore.tools.search]\napproval = 'auto'\n",
    ],
)
def test_a_toml_entry_that_was_rewritten_is_still_removed(edit):
    file = TomlSettings("model = 'm'  # Mine\n", {})
    file.put(["mcpServers", "truelore"], SERVER)
    file.text = edit(file.text) + "\n# Why\n[later]\na = 1\n"
    file.delete(["mcpServers", "truelore"])
    assert tomllib.loads(file.text) == {"model": "m", "later": {"a": 1}}
    assert "# Mine" in file.text
    assert "# Why" in file.text
