import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from truelore.sync.merge import diff3, files


def merged(base, mine, theirs, keep="", codec="utf-8", sizes=None):
    texts = [files.text_of(side.encode(codec)) for side in (base, mine, theirs)]
    data = files.merge(texts, keep, sizes)
    return None if data is None else data.decode(codec)


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "wanted"),
    [
        ("- a\n", "- a\n- m\n", "- a\n- t\n", "- a\n- t\n- m\n"),
        ("- a", "- a\n- m", "- a\n- t", "- a\n- t\n- m"),
        ("- a\n", "- a\n- x\n- m\n", "- a\n- t\n- x\n", "- a\n- t\n- x\n- m\n"),
        ("a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"),
        ("a\nb\nc\n", "c\n", "a\n", ""),
        ("a\n", "A\nm\n", "A\nt\n", "A\nt\nm\n"),
        ("a\n", "A\nn\n", "a\nn\n", "A\nn\n"),
        ("a\n", "a\n\n## M\n\nm\n", "a\n\n## T\n\nt\n", "a\n\n## T\n\nt\n\n## M\n\nm\n"),
        ("a\n", "a\n\n```\nm\n```\n", "a\n\n```\nt\n```\n", "a\n\n```\nt\n```\n\n```\nm\n```\n"),
        ("a\nb\n", "a\r\nb\r\n", "a\nB\n", "a\r\nB\r\n"),
        ("", "# List\n\n- m\n", "# List\n\n- t\n", "# List\n\n- t\n- m\n"),
        ("a\n", "m\n", "t\n", None),
        ("a\nb\n", "b\n", "A\nb\n", None),
        ("", "# Plan\n\nGo.\n", "# Plan\n\nStop.\n", None),
        ("", "m\n", "t\n", None),
    ],
)
@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines(base, mine, theirs, wanted, codec):
    assert merged(base, mine, theirs, codec=codec) == wanted


def page(fields, body="Body.\n"):
    return f"---\n{fields}\n---\n{body}"


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "wanted"),
    [
        ("a: 1\nb: 1", "b: 1\na: 2", "a: 1\nb: 3", {"a": 2, "b": 3}),
        ("a: 1", "n: 5\na: 1", "a: 1\nn: 5", {"a": 1, "n": 5}),
        ("t: [a, b]", "t: [a, b, m]", "t: [b, t]", {"t": ["b", "t", "m"]}),
        ("a: 1", "a: 1\nt:\n  - m", "a: 1\nt:\n  - t", {"a": 1, "t": ["t", "m"]}),
        ("updated: '2026-01-01'", "updated: '2026-01-03'", "updated: '2026-01-02'", None),
    ],
)
def test_front_matter_merges_by_key(base, mine, theirs, wanted):
    text = merged(page(base), page(mine, "Mine.\n"), page(theirs))
    assert yaml.safe_load(text.split("---")[1]) == (wanted or yaml.safe_load(mine))
    assert text.endswith("---\nMine.\n")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("codec", "word"), [("cp1250", "Łódź"), ("shift_jis", "表示"), ("utf-16", "表示")]
)
def test_front_matter_merges_in_any_encoding(codec, word, newline):
    base, mine, theirs, wanted = (
        f"--- \nname:  {word} # x\ntags: [{tags}]\n...\n{word}\n".replace("\n", newline)
        for tags in ("a", "a, m", "a, t", "a, t, m")
    )
    assert merged(base, mine, theirs, codec=codec) == wanted


@pytest.mark.parametrize("parent", ["", "meta:\n  a: 1\n  "])
def test_two_values_for_one_key_conflict(parent):
    sides = [page(f"z: 1\n{parent}{field}".rstrip()) for field in ("", "owner: ops", "owner: web")]
    assert merged(*sides) is None
    assert merged(*sides, keep="both").count("owner") == 2


def test_an_index_table_is_rebuilt():
    def index(day, *rows):
        head = f"# Wiki\n\n> Auto-generated. Updated: 2026-01-0{day}\n\n| Name | Description |\n"
        return head + "|---|---|\n" + "".join(f"| {row} |\n" for row in rows) + "\nBy hand.\n"

    text = merged(
        index(1, "`ops/` | Ops (1 file)", "`b.md` | B", "`old.md` | Old"),
        index(3, "`ops/` | Ops (2 files)", "`b.md` | Better", "`c.md` | C", "`old.md` | Old"),
        index(2, "`ops/` | Ops (3 files)", "`b.md` | B", "`d.md` | D"),
        sizes=lambda: {b"ops/": 4},
    )
    rows = "`ops/` | Ops (4 files)", "`b.md` | Better", "`c.md` | C", "`d.md` | D"
    assert text == index(3, *rows)


ANY_LINES = st.lists(st.sampled_from([b"a\n", b"b\n", b"- c\n", b"\n", b"---\n", b"k: 1\n"]))


@given(ANY_LINES, ANY_LINES)
def test_hunks_lead_from_one_side_to_the_other(old, new):
    assert diff3.applied(old, diff3.hunks(old, new)) == new
    assert diff3.merge(old, old, new) == diff3.merge(old, new, old) == new
    assert diff3.merge(old, new, new) == new


@given(st.binary())
def test_text_keeps_every_byte(data):
    text = files.text_of(data)
    assert text is None or text.encode() == data


@given(ANY_LINES, st.data(), st.sampled_from(["", "both"]))
def test_no_new_line_is_lost_or_doubled(base, data, keep):
    sides, written = [], []
    for name in ("m", "t"):
        side = list(base)
        for number in range(data.draw(st.integers(0, 4))):
            at, drops = data.draw(st.integers(0, len(side))), data.draw(st.integers(0, 2))
            side[at : at + drops] = [f"- {name}{number}\n".encode()]
        sides.append(files.TextFile(side))
        written += [line for line in side if line not in base]
    result = files.merge([files.TextFile(base), *sides], keep)
    assert result is not None or not keep
    assert result is None or all(result.count(line) == 1 for line in written)
