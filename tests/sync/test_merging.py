import json
import random
import tomllib
from collections import Counter

import merge_model
import pytest
import tomlkit
import yaml
from hypothesis import given
from hypothesis import strategies as st

from truelore.sync.merge import diff3, files
from truelore.sync.merge.formats import structure


def merged(base, mine, theirs, keep="", codec="utf-8", sizes=None, path="a.md"):
    texts = [files.text_of(side.encode(codec)) for side in (base, mine, theirs)]
    data = files.merge(texts, keep, sizes, path)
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
        (
            "# T\n\n## A\n\n- a\n- r\n- b\n",
            "# T\n\n## A\n\n- a\n- r\n- b\n- m\n",
            "# T\n\n## B\n\n- r\n- c\n- r\n- d\n",
            None,
        ),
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


def lines(text):
    """Write a page in one line, with `;` for each line's end."""
    return text and text.replace(";", "\n") + "\n"


TABLE = "| a | b |;|---|---|;| 1 | 2 |"
LOG = "## Next;;### Added;;- a"


@pytest.mark.parametrize(
    ("base", "one", "other", "wanted"),
    [
        # What belongs to the open section, table or item goes first.
        ("## Do;- a", "## Do;- a;- b", "## Do;- a;;## No;;- x", "## Do;- a;- b;;## No;;- x"),
        ("## A;;a", "## A;;a;;### Sub;;s", "## A;;a;;## B;;b", "## A;;a;;### Sub;;s;;## B;;b"),
        ("- a;;## Z", "- a;;Text.;;## Z", "- a;- b;;## N;;## Z", "- a;- b;;Text.;;## N;;## Z"),
        ("- ask", "- ask;- b", "- ask me;;## No;- x", "- ask me;- b;;## No;- x"),
        ("- a", "- a;- b", "- a;;No;==;- x", "- a;- b;;No;==;- x"),
        ("- a", "- a;  - sub", "- a;- b", "- a;  - sub;- b"),
        (TABLE, f"{TABLE};| 3 | 4 |", f"{TABLE};;Text.", f"{TABLE};| 3 | 4 |;;Text."),
        ("a", "a;;```;# no;;x;```", "a;;## B", "a;;```;# no;;x;```;;## B"),
        ("```;a;b;```", "```;a;# no;b;```", "```;a;b;c;```", "```;a;# no;b;c;```"),
        ("## A;- a", "## Other;- a", "## A;- a;- b", "## Other;- a;- b"),
        ("- a", "# Title;;- a", "- a;- b", "# Title;;- a;- b"),
        (
            "1. Test;   make",
            "1. Build;   make;2. Test;   make",
            "1. Test;   make;   - unit",
            "1. Build;   make;2. Test;   make;   - unit",
        ),
        # Changes side by side.
        ("p;;q", "p", "p;;n;;q", "p;;n"),
        ("p;;q", "q", "p;;n;;q", "n;;q"),
        ("- a;- b;- c", "- c", "- a;- n;- b;- c", "- n;- c"),
        ("p;;- a", "p", "p;;- a;- b", "p;;- b"),
        ("- use tabs;- b", "- new;- use tabs now", "- use tabs", "- new;- use tabs now"),
        # A line would lose its heading, item, table or code block.
        ("## A;- a;## B;- b", "## A;- a", "## A;- a;## B;- b;- c", None),
        ("## A;- a;## B;- b", "## A;- a;## C;- x", "## A;- a;## B;- b;- c", None),
        ("## Do;- a;- b", "## Do;- a;## No;- b", "## Do;- a;- b;- c", None),
        (LOG, LOG.replace(";;", ";;## 1.2;;", 1), f"{LOG};- b", None),
        ("- a;- b", "- a", "- a;- b;  - sub", None),
        (f"p;;{TABLE}", "p", f"p;;{TABLE};| 3 | 4 |", None),
        (TABLE, "| a | b | c |;|---|---|---|;| 1 | 2 | 0 |", f"{TABLE};| 3 | 4 |", None),
        ("a;;b;;c", "```;a;;b;```;;c", "a;;```;b;;c;```", None),
        # Moves.
        ("- a;- b;- c", "- b;- c;- a", "- b;- c", "- b;- c"),
        ("- a;- b;- c", "- b;- c;- a", "- A;- b;- c", "- b;- c;- A"),
        ("- a;- b", "- b;- a", "- a;- B", "- B;- a"),
        ("- a;- b;- c", "- b;- c;- a", "- b;- C;- a", "- b;- C;- a"),
        ("- a;- b;- c;- d;- e", "- b;- c;- a;- d;- e", "- b;- c;- d;- e;- a", None),
        ("## A;a;;## B;b", "## B;b;;## A;a", "## A;a;n;;## B;B", "## B;B;;## A;a;n"),
        ("## A;- a;- x;## B;- b", "## A;- a;## B;- b;- x", "## A;- a;## B;- b", None),
        ("- x;- a;- b;- x", "- a;- x;- b;- x", "- a;- b;- x", None),
    ],
)
def test_markdown_keeps_its_structure(base, one, other, wanted):
    for sides in ((base, one, other), (base, other, one)):
        assert merged(*map(lines, sides)) == lines(wanted)


@pytest.mark.parametrize(
    ("base", "mine", "theirs", "wanted"),
    [
        (
            "- a;- b;- c;- d;- e",
            "- b;- c;- a;- d;- e;;m",
            "- b;- t;- c;- d;- e;- a",
            {"mine": "- b;- t;- c;- a;- d;- e;;m", "theirs": "- b;- t;- c;- d;- e;- a;;m"},
        ),
        (
            "## A;- a;## B;- b",
            "## A;- a;## B;- b;- m",
            "## A;- A",
            {
                "mine": "## A;- A;## B;- b;- m",
                "theirs": "## A;- A",
                "both": "## A;- A;## B;- b;- m",
            },
        ),
    ],
)
def test_keep_settles_only_what_is_disputed(base, mine, theirs, wanted):
    for keep, text in wanted.items():
        assert merged(*map(lines, (base, mine, theirs)), keep) == lines(text)


def test_random_edits_with_repeats_and_moves():
    found = Counter(map(merge_model.outcome, range(500)))
    assert found["wrong"] == found["wrong count"] == found["wrong heading"] == 0
    assert found["wrong, with a repeat"] <= 2
    assert found["asked needlessly"] < 0.02 * found["right"]


def test_keeping_a_side_keeps_its_new_lines():
    for seed in range(200):
        base, *sides = pages = merge_model.versions(seed)
        if merge_model.merged(pages) is None:
            for keep, kept in (("mine", sides[:1]), ("theirs", sides[1:]), ("both", sides)):
                new = {line for side in kept for line in side.text().split("\n")}
                text = merge_model.merged(pages, keep)
                assert new - set(base.text().split("\n")) <= set(text.split("\n"))


FRAGMENTS = [
    *("", "# T", "## A", "###", "- a", "  - b", "1. c", "- ## h", "- ```", "```", "~~~~", "> q"),
    *("    x", "text", "===", "---", "| a |", "|---|", "<div>", "[r]: u", "[^n]: é", "a\r## b"),
    *("k: 1", "k:", "{", "}", "[", "]", '"k": 1,', "1", "<a>", "</a>", "[t]", "k = 1", "a,b"),
]


@pytest.mark.parametrize("path", ["a.md", "a.txt", "a.json", "a.yml", "a.toml", "a.xml", "a.csv"])
def test_any_text_merges_or_conflicts(path):
    for seed in range(150):
        rng = random.Random(seed)
        base = rng.choices(FRAGMENTS, k=rng.randrange(10))
        sides = [base, list(base), list(base)]
        for side in sides[1:] * 2:
            at = rng.randint(0, len(side))
            side[at : at + rng.randrange(3)] = rng.choices(base + FRAGMENTS, k=rng.randrange(4))
        texts = ["\n".join(side) for side in sides]
        text = merged(*texts, rng.choice(["", "mine", "theirs", "both"]), path=path)
        if text is not None and all(structure.parses(path, x.encode()) for x in texts[1:]):
            assert structure.parses(path, text.encode())


def xml(*elements):
    return ";".join(["<svg>", *elements, "</svg>"])


@pytest.mark.parametrize(
    ("path", "base", "mine", "theirs", "wanted"),
    [
        ("a.json", '{;"a":1;}', '{;"a":1,;"m":2;}', '{;"a":1,;"t":3;}', '{;"a":1,;"t":3,;"m":2;}'),
        ("a.canvas", '{"e":[]}', '{"e":[;\t1;]}', '{"e":[;\t2;]}', '{"e":[;\t2,;\t1;]}'),
        ("a.json", '[1.0, "\\u00e9"]', '[1.0, "\\u00e9", 2]', '["\\u00e9"]', '["\\u00e9", 2]'),
        ("a.json", '[{"x": [1]}]', '[{"x": [1, 2]}]', '[{"x": [1, 3]}]', '[{"x": [1, 3, 2]}]'),
        ("a.json", '{;"a": 1;}', '{;"k": 1,;"a": 1;}', '{;"a": 1,;"k": 2;}', None),
        ("a.json", "[]", '[{"id": 1, "x": 1}]', '[{"id": 1, "x": 2}]', None),
        ("a.json", "{;// c;}", "{;// c;// m;}", "{;// t;// c;}", "{;// t;// c;// m;}"),
        ("a.ipynb", '{"source":["a"]}', '{"source":["a\\n","m"]}', '{"source":["a\\n","t"]}', None),
        ("a.jsonl", "[1]", "[1];[2]", "[1];[3]", "[1];[3];[2]"),
        ("a.yml", "a:; x: 1", "a:; x: 1; m: !Ref b", "a:; x: 1;t: 1", "a:; x: 1; m: !Ref b;t: 1"),
        ("a.base", "a: 1", "k: 1;a: 1", "a: 1;k: 2", None),
        ("a.yaml", "a:;  x: 1;b:;  y: 1", "a:;  x: 1", "a:;  x: 1;b:;  y: 1;  z: 1", None),
        ("a.yaml", "a: &x 1;b: 1", "b: 1", "a: &x 1;b: 1;c: *x", None),
        ("a.toml", "a = 1", "a = 1;m = 1", "a = 1;;# T;[t];x = 1", "a = 1;m = 1;;# T;[t];x = 1"),
        ("a.toml", "a = 1;b = 1", "a = 1;[t];b = 1", "a = 1;b = 1;c = 1", None),
        ("a.toml", "a = 1", "a = 1;k = 1", "a = 1;k = 2", None),
        ("a.svg", xml(), xml("<m/>"), xml("<t/>"), xml("<t/>", "<m/>")),
        ("a.xml", xml("<a", "/>"), xml("<a", 'k="1"', "/>"), xml("<a", 'k="2"', "/>"), None),
        ("a.xml", xml("<a/>;<b/>"), xml("<g>;<a/>;<b/>;</g>"), xml("<a/>;<n/>;<b/>"), None),
        ("a.csv", "a,b;1,2", "a,b;1,2;3,4", 'a,b;1,2;"5,5",6', 'a,b;1,2;"5,5",6;3,4'),
        ("a.csv", "a,b;1,2", "a,b;1,2;3,4", "a,b,c;1,2,0", None),
        ("a.csv", "a,b;1,2", "a,b;1,2;3,4", "b,a;2,1", None),
        ("a.md", "---;a: 1;---", "---;a: 1;k: 1;---", '---;a: 1;"k": 2;---', None),
        ("a.md", "---;a: 1;---;x", "x", "---;a: 1;b: 1;---;x", None),
        ("a.md", "x", "---;a: 1;---;x", "x;;y", "---;a: 1;---;x;;y"),
    ],
)
@pytest.mark.parametrize(("codec", "newline"), [("utf-8", "\n"), ("utf-16", "\r\n")])
def test_data_keeps_its_structure(path, base, mine, theirs, wanted, codec, newline):
    *sides, wanted = (x and lines(x).replace("\n", newline) for x in (base, mine, theirs, wanted))
    assert merged(*sides, codec=codec, path=path) == wanted


def test_keep_never_breaks_a_data_file():
    sides = '{"k": 0, "a": 0}', '{"k": 1, "a": 0, "m": 0}', '{"k": 2, "a": 5}'
    assert merged(*sides, "mine", path="a.json") == '{"k": 1, "a": 5, "m": 0}'
    assert merged(*sides, "theirs", path="a.json") == '{"k": 2, "a": 5, "m": 0}'
    assert merged(*sides, "both", path="a.json") is None
    assert merged("k = 0\n", "k = 1\n", "k = 2\n", "both", path="a.toml") is None
    assert merged("k: 0\n", "k: 1\n", "k: 2\n", "both", path="a.yaml") is None


@pytest.mark.parametrize(
    ("path", "data", "is_valid"),
    [
        ("a.JSON", b"{", False),
        ("a.json", b'\xef\xbb\xbf{"caf\xe9": 1}', True),
        ("a.jsonl", b"1\n{\n", False),
        ("a.yaml", b"a: [", False),
        ("a.yaml", b"a: &a [*a, *a]\n---\nb: !Custom c\n", True),
        ("a.toml", b"a = 1\na = 2\n", False),
        ("a.svg", b"<a><b></a>", False),
        ("a.svg", b'<!DOCTYPE a [<!ENTITY e "x">]><a>&e;</a>', True),
        ("a.md", b"---\na: [\n---\n", False),
        ("a.md", b"---\nProse between rules.\n---\n", True),
        ("a.unknown", b"{", True),
    ],
)
def test_parses(path, data, is_valid):
    assert structure.parses(path, data) is is_valid


@pytest.mark.parametrize(
    ("path", "opening", "closing"),
    [("a.json", "[", "]"), ("a.yml", "[", "]"), ("a.xml", "<a>", "</a>")],
)
def test_a_file_too_deep_to_check_is_a_conflict(path, opening, closing):
    sides = [f"{opening * 900}\n{middle}\n{closing * 900}\n" for middle in ("0", "1,\n0", "0\n,2")]
    assert structure.parses(path, sides[0].encode())
    assert merged(*sides, path=path) is None


def random_value(rng, depth):
    """Every scalar and key is new, and lists hold no mapping, so that each has one path."""
    kind = rng.choice(["scalar", "list", "mapping"][: 3 if depth else 2])
    if kind == "mapping":
        return random_mapping(rng, depth - 1)
    return (
        [rng.getrandbits(40) for _ in range(rng.randrange(4))]
        if kind == "list"
        else rng.getrandbits(40)
    )


def random_mapping(rng, depth):
    return {f"k{rng.getrandbits(40)}": random_value(rng, depth) for _ in range(rng.randint(1, 4))}


def edited(rng, value):
    if isinstance(value, list):
        at = rng.randint(0, len(value))
        return [*value[:at], rng.getrandbits(40), *value[at:]]
    if not isinstance(value, dict):
        return rng.getrandbits(40)
    key, chance = rng.choice(list(value)), rng.random()
    if chance < 0.1 and len(value) > 1:
        return {name: each for name, each in value.items() if name != key}
    return value | (random_mapping(rng, 1) if chance < 0.4 else {key: edited(rng, value[key])})


def leaves(value, path=()):
    if isinstance(value, dict):
        return {leaf for key, each in value.items() for leaf in leaves(each, (*path, key))}
    return {(path, each) for each in (value if isinstance(value, list) else [value])}


FORMATS = {
    "indented.json": (lambda value: json.dumps(value, indent=2), json.loads),
    "one-line.json": (json.dumps, json.loads),
    "a.yaml": (lambda value: yaml.safe_dump(value, sort_keys=False), yaml.safe_load),
    "a.toml": (tomlkit.dumps, tomllib.loads),
}


@pytest.mark.parametrize("path", FORMATS)
def test_random_data_has_exactly_the_values_of_both_sides(path):
    dump, load = FORMATS[path]
    asked = 0
    for seed in range(150):
        rng = random.Random(seed)
        base = random_mapping(rng, 3)
        sides = base, edited(rng, base), edited(rng, base)
        was, a, b = map(leaves, sides)
        text = merged(*map(dump, sides), path=path)
        if text is not None:
            assert leaves(load(text)) == (a & b) | (a - was) | (b - was)
        elif was <= a and was <= b:
            asked += 1
    assert asked == 0 or not path.endswith(".json")


@pytest.mark.parametrize(("path", "heading"), [("a.md", "## {}\n"), ("a.yaml", "{}:\n")])
def test_keeping_both_leaves_each_item_in_its_section(path, heading):
    def text(**sections):
        rows = (heading.format(k) + "".join(f"- {x}\n" for x in v) for k, v in sections.items())
        return files.text_of("".join(rows).encode())

    sides = text(one="ab", two="cd"), text(one="ab", two="cmd"), text(one="abt")
    assert files.merge(sides, path=path) is None
    kept = files.merge(sides, "both", path=path).decode()
    first, second = kept.split(heading.format("two"))
    assert "- t\n" in first and "- m\n" in second
