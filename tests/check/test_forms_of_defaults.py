"""The ordinary ways to state a default and to declare one, each beside ways that do neither.

Every case has its own setting and files, so that one repository holds a whole table.
"""

import re

# `page_size` stands for the case's own name, and «old|new» for what the second commit changes.
CODE = 'def get(page_size="«json|yaml»"): ...\n'
STATES = [
    "`page_size`: the format. Default: json",
    "`page_size`: the format (defaults to json)",
    "`page_size`: the format. Default is **json**.",
    "`page_size`: the format. _Default_: `json`",
    "`page_size`: the format. **Default** `json`",
    "`page_size`: the format. Default - `json`",
    "`page_size`: the format. Default: <code>json</code>",
    "`page_size`: the format. Defaults to: [`json`](https://example.com)",
    "`page_size`: the format. The default\nis `json`.",
    "- `-f <name>, --page-size <name>`: the format (default: json)",
    "- page_size: the format (default: `json`)",
    "- `SHOP_PAGE_SIZE` (default: `json`)",
    "### `page_size` (default: `json`)",
    "### page_size\n\n#### Default\n\n`json`",
    "### page_size\n\nDefault:\n\n```\njson\n```",
    "### page_size\n\n| Type | Default |\n|---|---|\n| str | `json` |",
    "### page_size\n\n| | |\n|---|---|\n| Type | str |\n| Default | `json` |",
    "```\n│ --page-size  TEXT  The format [default: json] │\n```",
]
STATES_NOTHING = [
    "`page_size`: the format. It defaults to json files' own format.",
    "`page_size`: the format. is_default: json",
    "The default is json.",
    "### page_size\n\n#### Example\n\n`json`",
    "### page_size\n\n| Profile | Default |\n|---|---|\n| Small shop | `json` |",
    "### page_size\n\n| Profile | Format |\n|---|---|\n| `default` | `json` |",
    "### page_size\n\n| Profile | Format |\n|---|---|\n| Default | `json` |\n| Big | `xml` |",
]

TEXT = "- `--page-size` (default: `10`)"
DECLARES = [
    ("py", "class A:\n    page_size: Annotated[int, Field(ge=1)] = «10|60»\n"),
    ("py", 'def f():\n    n = os.environ.get(\n        "PAGE_SIZE", «10|60»\n    )\n'),
    ("py", "def f(o):\n    if o.page_size is None:\n        o.page_size = «10|60»\n"),
    ("js", 'p.option("--page-size <n>", "How many (Default is «10|60»)")\n'),
    ("js", "function f(o) {\n  const { pageSize = «10|60» } = o;\n}\n"),
    ("js", "function f(o) {\n  const {\n    a,\n    pageSize = «10|60»,\n  } = o;\n}\n"),
    ("js", "class A {\n  run(pageSize = «10|60») {}\n}\n"),
    ("js", "function f(o) {\n  return o.pageSize === undefined ? «10|60» : o.pageSize;\n}\n"),
    ("js", "function f(o) {\n  return {\n    pageSize: «10|60»,\n    ...o,\n  };\n}\n"),
    ("ts", "interface O {\n  /** @default «10|60» */\n  pageSize?: number;\n}\n"),
    ("go", "func f(c *C) {\n\tif c.PageSize == 0 {\n\t\tc.PageSize = «10|60»\n\t}\n}\n"),
    ("go", 'var n = app.Flag("page-size", "How many").Default("«10|60»").Int()\n'),
    ("go", 'type C struct {\n\tN int `env:"PAGE_SIZE" envDefault:"«10|60»"`\n}\n'),
    ("rs", 'fn f() {\n    arg.long("page-size")\n        .default_value("«10|60»")\n}\n'),
    ("rb", "class A\n  option :page_size, type: :numeric, default: «10|60»\nend\n"),
    ("rb", "class A\n  def initialize\n    @page_size = «10|60»\n  end\nend\n"),
    ("rb", 'def f\n  ENV.fetch("PAGE_SIZE") { «10|60» }\nend\n'),
    ("ex", "defmodule A do\n  defstruct a: 1,\n            page_size: «10|60»\nend\n"),
    ("ex", "@schema [\n  page_size: [\n    type: :integer,\n    default: «10|60»\n  ]\n]\n"),
    ("ex", "def f do\n  Application.get_env(:shop, :page_size, «10|60»)\nend\n"),
    ("cs", "public class A\n{\n    public int PageSize { get; set; } = «10|60»;\n}\n"),
    ("php", "<?php\n$n->integerNode('page_size')->defaultValue(«10|60»)->end();\n"),
    ("hpp", "class A {\n  public:\n    int page_size{«10|60»};\n};\n"),
]
DECLARES_NOTHING = [
    ("py", "def f(o):\n    if o.page_size > 99:\n        o.page_size = «10|60»\n"),
    ("py", "def f(o):\n    if o.is_big and not o.page_size:\n        o.page_size = «10|60»\n"),
    ("py", "def f():\n    send(pageSize = «10|60»)\n"),
    ("py", "def f(page_size=«10|limits.TEN»): ...\n"),
    ("js", 'p.option("--page-size <n>", "How many").option("-j", "Jobs (default: «10|60»)")\n'),
    ("js", "function f(o) {\n  return {\n    ...o,\n    pageSize: «10|60»,\n  };\n}\n"),
    ("js", "function f(o) {\n  let pageSize = «10|60»;\n}\n"),
    ("php", "<?php\n$n->node('page_size')->node('jobs')->defaultValue(«10|60»);\n"),
    ("rb", "class A\n  option :page_size, default: «10 * 1|5 * 2»\nend\n"),
]


def flagged(repo, cases):
    """Return the cases, each a suffix, code and text, whose document the change breaks."""

    def files(side):
        for index, (suffix, code, text) in enumerate(cases):
            word = "x" + chr(ord("a") + index // 26) + chr(ord("a") + index % 26)
            for path, content in ((f"src/{word}.{suffix}", code), (f"docs/{index}.md", text)):
                for case in (str.lower, str.title, str.upper):
                    content = content.replace(case("size"), case(word))
                yield path, re.sub(r"«(.*?)\|(.*?)»", rf"\{side}", content) + "\n"

    repo.commit(dict(files(1)))
    assert repo.broken() == []
    repo.commit(dict(files(2)))
    broken = {finding["file"] for finding in repo.findings() if finding["verdict"] == "broken"}
    return [case for index, case in enumerate(cases) if f"docs/{index}.md" in broken]


def test_ways_to_state_a_default(repo):
    cases = [("py", CODE, text) for text in STATES + STATES_NOTHING]
    assert [text for _, _, text in flagged(repo, cases)] == STATES


def test_ways_to_declare_a_default(repo):
    cases = [(*each, TEXT) for each in DECLARES + DECLARES_NOTHING]
    assert [case[:2] for case in flagged(repo, cases)] == DECLARES


def test_addresses_durations_and_names_as_values(repo):
    values = [
        ('"«0.0.0.0|127.0.0.1»"', "0.0.0.0"),
        ('"«~/.shop|~/.config/shop»"', "~/.shop"),
        ("timedelta(hours=«48|24»)", "48h0m0s"),
        ("logging.«INFO|ERROR»", "`INFO`"),
        ("«HelpFormatter|RawTextHelpFormatter»", "`argparse.HelpFormatter`"),
    ]
    same = [("«timedelta(hours=48)|timedelta(days=2)»", "48h0m0s"), ("«a.OK|b.FINE»", "`a.OK`")]
    cases = [
        ("py", f"def get(page_size={code}): ...", f"`page_size` (default: {text})")
        for code, text in values + same
    ]
    assert flagged(repo, cases) == cases[: len(values)]


def test_a_default_in_the_code_outranks_stale_help(repo):
    code = 'const PAGE_SIZE = «10|60»;\np.option("--page-size <n>", "How many (default: 10)")'
    assert flagged(repo, [("js", code, TEXT)])


def test_a_variable_that_the_code_spells_out_is_not_another_settings(repo):
    code = 'def get(page_size=«10|60»):\n    return os.environ["DB_PAGE_SIZE"]'
    assert not flagged(repo, [("py", code, "- `DB_PAGE_SIZE` (default: `10`)")])
