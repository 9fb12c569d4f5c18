"""Samples are bound to the project's declarations, in each language."""

import pytest

PYPROJECT = {"pyproject.toml": '[project]\nname = "shop"\n'}


def fenced(language, code):
    return f"# Shop\n\n```{language}\n{code}\n```\n"


# The file, its other files, and a sample. `Other` keeps a method of the old name throughout.
MEMBERS = {
    "python": (
        "shop/__init__.py",
        "class Cart:\n    def NAME(self):\n        pass\n\nclass Other:\n    def total(self):\n"
        "        pass\n",
        "from shop import Cart\n\ncart = Cart()\ncart.total()",
    ),
    "typescript": (
        "src/index.ts",
        "export class Cart {\n  NAME(): void {}\n}\nexport class Other {\n  total(): void {}\n}\n",
        "import { Cart } from 'shop';\n\nconst c = new Cart();\nawait c.total();",
    ),
    "go": (
        "cart.go",
        "package shop\n\ntype Cart struct{}\ntype Other struct{}\n\nfunc New() (*Cart, error) {}\n"
        "func (c *Cart) NAME() {}\nfunc (o *Other) total() {}\n",
        'import "example.org/shop"\n\nc, err := shop.New()\nc.total()',
    ),
    "rust": (
        "src/lib.rs",
        "pub struct Cart;\npub struct Other;\nimpl Cart {\n    pub fn open() -> Result<Self> {}\n"
        "    pub fn NAME(&self) {}\n}\nimpl Other {\n    pub fn total(&self) {}\n}\n",
        "use shop::Cart;\n\nlet c = Cart::open().unwrap();\nc.total();",
    ),
    "ruby": (
        "lib/shop.rb",
        "class Cart\n  def NAME\n  end\nend\nclass Other\n  def total\n  end\nend\n",
        "require 'shop'\n\nc = Cart.new\nc.total",
    ),
    "java": (
        "src/Cart.java",
        "package a.shop;\nclass Cart {\n  void NAME() {}\n}\nclass Other {\n  void total() {}\n}\n",
        "import a.shop.Cart;\n\nCart c = make();\nc.total();",
    ),
    "kotlin": (
        "src/Cart.kt",
        "package a.shop\nclass Cart\nfun Cart.NAME() {}\nclass Other {\n  fun total() {}\n}\n",
        "import a.shop.Cart\n\nval c = Cart()\nc.total()",
    ),
    "csharp": (
        "src/Cart.cs",
        "class Cart {\n  public void NAME() {}\n}\nclass Other {\n  public void total() {}\n}\n",
        "using Shop;\n\nvar c = new Cart();\nc.total();",
    ),
    "cpp": (
        "src/cart.hpp",
        "class Cart {\n  void NAME();\n};\nclass Other {\n  void total();\n};\n",
        "#include <cart.hpp>\n\nCart c;\nc.total();",
    ),
    "c": (
        "src/cart.c",
        "struct Cart {\n  int NAME;\n};\nstruct Other {\n  int total;\n};\n",
        "#include <cart.h>\n\nCart c;\nuse(c.total);",
    ),
    "php": (
        "src/Cart.php",
        "<?php\nnamespace Shop;\nclass Cart {\n  function NAME() {}\n}\n"
        "class Other {\n  function total() {}\n}\n",
        "use Shop\\Cart;\n\n$c = new Cart();\n$c->total();",
    ),
    "swift": (
        "Sources/Cart.swift",
        "struct Cart {}\nextension Cart {\n  func NAME() {}\n}\n"
        "struct Other {\n  func total() {}\n}\n",
        "import Shop\n\nlet c = Cart()\nc.total()",
    ),
    "elixir": (
        "lib/cart.ex",
        "defmodule Shop.Cart do\n  def NAME(a), do: a\nend\n"
        "defmodule Shop.Other do\n  def total(a), do: a\nend\n",
        "alias Shop.Cart\n\nitems\n|> Cart.total()",
    ),
}
MANIFESTS = {
    "package.json": '{\n  "name": "shop",\n  "main": "dist/index.js"\n}\n',
    "go.mod": "module example.org/shop\n",
    "Cargo.toml": '[package]\nname = "shop"\n',
}


def places(repo):
    return [(each["line"], each["text"]) for each in repo.findings()]


@pytest.mark.parametrize("language", MEMBERS)
def test_a_namesake_does_not_excuse_a_member_that_left_its_type(repo, language):
    path, source, sample = MEMBERS[language]
    readme = fenced(language, sample)
    repo.commit({**MANIFESTS, "README.md": readme, path: source.replace("NAME", "total")})
    assert repo.verdicts() == {}
    commit = repo.commit({path: source.replace("NAME", "amount")})
    assert [(f["line"], f["text"], f["commit"]) for f in repo.findings()] == [(7, "total", commit)]


@pytest.mark.parametrize(
    ("before", "after", "call", "broken"),
    [
        ("rows, name=None", "rows, target=None", 'export([], name="a")', ["name"]),
        ("rows", "rows, target", "export([])", ["export"]),
        ("rows, target", "rows", "export([], 1)", ["export"]),
        ("rows, limit=1", "rows, *, limit=1", "export([], 5)", ["export"]),
        ("rows", "rows, *, target", "export([])", ["export"]),
        ("rows", "rows, target=None", "export([])", []),
        ("rows", "rows, target", "export(...)", []),
        ("rows", "rows, target", "export(*arguments)", []),
        ("rows, top_p=1", "rows, **options", "export([], top_p=1)", []),
        ("a: Literal['csv', 'xml']", "a: Literal['csv']", "export(a='xml')", ["xml"]),
        ("a: Literal['csv', 'xml']", "a: str", "export(a='xml')", []),
    ],
)
def test_a_call_is_compared_with_the_signature(repo, before, after, call, broken):
    readme = fenced("python", f"from shop import export\n\n{call}")
    repo.commit({"README.md": readme, "shop/__init__.py": f"def export({before}):\n    pass\n"})
    repo.commit({"shop/__init__.py": f"def export({after}):\n    pass\n"})
    assert repo.broken() == broken


def test_the_evidence_shows_the_new_signature_and_search_serves_the_verdict(repo):
    readme = fenced("python", "from shop import flush\n\nflush()")
    repo.commit({"README.md": readme, "shop/__init__.py": "def flush():\n    pass\n"})
    repo.commit({"shop/__init__.py": "def flush(timeout, force=False):\n    pass\n"})
    assert "became `flush(timeout, force=…)`" in repo.findings()[0]["evidence"]
    assert [hit["verdict"] for hit in repo.hits("flush", "--keywords")] == ["broken"]


def test_a_keyword_is_followed_to_the_parent_that_takes_it(repo):
    source = (
        "class Base:\n    def __init__(self, STEPS=1):\n        pass\n\n"
        "class Agent(Base):\n    def __init__(self, **rest):\n        super().__init__(**rest)\n"
    )
    readme = fenced("python", "import shop\n\nshop.Agent(rounds=2)")
    repo.commit({"README.md": readme, "shop/__init__.py": source.replace("STEPS", "rounds")})
    repo.commit({"shop/__init__.py": source.replace("STEPS", "steps")})
    assert [(f["text"], f["suggestion"]) for f in repo.findings()] == [("rounds", "steps")]


def test_the_keys_of_an_option_object_are_bound_through_its_types(repo):
    source = (
        "interface Retry {\n  KEY?: number;\n}\nexport interface Options {\n  retry?: Retry;\n"
        "  limit?: number;\n}\nexport default function get(url: string, options?: Options) {}\n"
    )
    sample = "import get from 'shop';\n\nget(url, {\n  limit: 1,\n  retry: { limit: 2 },\n});"
    files = {**MANIFESTS, "README.md": fenced("js", sample)}
    repo.commit({**files, "src/index.ts": source.replace("KEY", "limit")})
    repo.commit({"src/index.ts": source.replace("KEY", "attempts")})
    assert places(repo) == [(8, "limit")]


@pytest.mark.parametrize(
    ("entry", "inner", "exported", "sample"),
    [
        ("shop/__init__.py", "shop/cart.py", "from .cart import Cart\n", "from shop import Cart"),
        ("shop/__init__.py", "shop/cart.py", "from .cart import *\n", "from shop import Cart"),
        ("src/index.ts", "src/cart.ts", "export * from './cart';\n", "import {Cart} from 'shop'"),
        ("src/lib.rs", "src/cart.rs", "pub use cart::{Cart};\n", "use shop::Cart;"),
    ],
)
def test_an_import_breaks_when_its_export_goes(repo, entry, inner, exported, sample):
    language = entry.rpartition(".")[2]
    cart = {"py": "class Cart: ...\n", "ts": "export class Cart {}\n", "rs": "pub struct Cart;\n"}
    rest = {"py": "x = 1\n", "ts": "export const x = 1;\n", "rs": "mod cart;\n"}[language]
    files = {"README.md": fenced(language, sample), inner: cart[language]}
    repo.commit({**MANIFESTS, **files, entry: exported + rest})
    assert repo.broken() == []
    repo.commit({entry: rest})
    assert [f["evidence"].partition(" in ")[0] for f in repo.findings()] == [
        f"{entry} stopped exporting it"
    ]


@pytest.mark.parametrize(
    "after",
    [
        "class Base:\n    def total(self): ...\n\nclass Cart(Base): ...\n",
        "from money import Priced\n\nclass Cart(Priced): ...\nlabel = 'total'\n",
        "class Cart:\n    def __getattr__(self, name): ...\nlabel = 'total'\n",
        "class Cart:\n    def __init__(self):\n        self.total = lambda: 0\n",
        "class Cart: ...\n\nCart.total = lambda self: 0\n",
    ],
)
def test_a_member_that_may_come_from_elsewhere_is_not_broken(repo, after):
    readme = fenced("python", MEMBERS["python"][2])
    repo.commit(
        {"README.md": readme, "shop/__init__.py": "class Cart:\n    def total(self): ...\n"}
    )
    repo.commit({"shop/__init__.py": after})
    assert repo.broken() == []


@pytest.mark.parametrize(
    "sample",
    [
        "import money\n\nmoney.add_tax(1)",
        "from money import Wallet\n\nw = Wallet()\nw.add_tax(1)",
        "add_tax(1)\n\ndef add_tax(price):\n    return price",
        "# Before:\nimport shop\n\nshop.add_tax(1)",
    ],
)
def test_a_name_of_a_library_of_the_sample_or_of_the_past_is_not_the_projects(repo, sample):
    source = "def add_tax(price):\n    return price\n"
    repo.commit({"README.md": fenced("python", sample), "shop/__init__.py": source})
    repo.commit({"shop/__init__.py": "x = 1\n"})
    assert repo.broken() == []


def test_a_later_sample_uses_what_an_earlier_one_set_up(repo):
    path, source, _ = MEMBERS["python"]
    first = fenced("python", "from shop import Cart\nbasket = Cart()")
    second = "\n```pycon\n>>> basket.total()\ntotal(3)\n```\n"
    repo.commit({"README.md": first + second, path: source.replace("NAME", "total")})
    repo.commit({path: source.replace("NAME", "amount")})
    assert places(repo) == [(9, "total")]


def test_an_overridden_method_and_a_copied_signature_are_uses(repo):
    python = fenced("python", "import shop\n\nclass Mine(shop.Cart):\n    def total(self): ...")
    go = fenced("go", "func (c *Cart) total()")
    sources = {path: text for path, text, _ in (MEMBERS["python"], MEMBERS["go"])}
    old, new = ({p: s.replace("NAME", n) for p, s in sources.items()} for n in ("total", "amount"))
    repo.commit({"docs/python.md": python, "docs/go.md": go, **old})
    repo.commit(new)
    assert places(repo) == [(4, "total"), (7, "total")]


def test_spans_give_keywords_parameters_and_elixirs_arity(repo):
    text = "Call `save_note(title, folder)` or `save_note(folder='a')`, and `Shop.total/1`.\n"
    elixir = "defmodule Shop do\n  def total(ARGUMENTS), do: 1\nend\n"
    files = {"a.py": "def save_note(title, folder): ...\n", "lib/shop.ex": elixir}
    repo.commit({"README.md": text, **files, "lib/shop.ex": elixir.replace("ARGUMENTS", "a")})
    repo.commit({"a.py": "def save_note(title): ...\nfolder = 1\n"})
    repo.commit({"lib/shop.ex": elixir.replace("ARGUMENTS", "a, b")})
    assert repo.broken() == ["folder", "folder", "total/1"]


def test_modules_that_import_everything_from_each_other_are_read_once(repo):
    names = [f"m{number}" for number in range(12)]
    stars = "".join(f"from .{name} import *\n" for name in names)
    files = {f"shop/{name}.py": stars for name in ("__init__", *names)}
    readme = fenced("python", "from shop import add_tax")
    repo.commit({**files, "README.md": readme, "shop/m3.py": stars + "def add_tax(): ...\n"})
    repo.commit(files)
    assert repo.broken() == ["add_tax"]


@pytest.mark.parametrize(
    "deprecated",
    [
        '@deprecated("Use pay")\ndef add_tax(): ...\n',
        'def add_tax():\n    warnings.warn("Use pay", DeprecationWarning)\n',
    ],
)
def test_newly_deprecated_use_is_listed_by_strict_alone(repo, deprecated):
    readme = fenced("python", "import shop\n\nshop.add_tax()")
    repo.commit({"README.md": readme, "shop/__init__.py": "def add_tax(): ...\n"})
    commit = repo.commit({"shop/__init__.py": deprecated})
    assert repo.findings() == []
    [finding] = repo.findings("--strict")
    assert finding["verdict"] == "changed"
    assert f"was deprecated in {commit[:7]}" in finding["evidence"]
    repo.commit({"README.md": readme.replace("add_tax()", "add_tax()  # It still works.")})
    assert repo.verdicts() == {}


def test_a_member_that_never_existed_is_unresolved_and_no_alarm(repo):
    readme = fenced("python", "import shop\n\nshop.add_levy()")
    repo.commit({"README.md": readme, "shop/__init__.py": "def add_tax(): ...\n"})
    assert repo.verdicts() == {"add_levy": "unresolved"}


def test_a_lost_name_that_outlived_years_of_revisions_is_left_to_strict(repo):
    repo.commit({"README.md": "Parse with `make_soup()`.\n", "a.py": "def make_soup(): ...\n"})
    repo.commit({"a.py": "x = 1\n"})
    assert repo.verdicts() == {"make_soup": "broken"}
    for number in range(5):
        repo._days += 250
        repo.commit({"README.md": repo.read("README.md") + f"\nNote {number}.\n"})
    assert repo.verdicts() == {"make_soup": "changed"}


def test_a_shell_function_is_a_symbol(repo):
    repo.commit({"AGENTS.md": "Call `load_env`.\n", "lib.sh": "load_env() {\n  :\n}\n"})
    repo.commit({"lib.sh": "true\n"})
    assert repo.broken() == ["load_env"]


def test_an_alias_has_the_parameters_of_its_class(repo):
    text = '```python\nimport shop\nshop.client(region="eu")\n```\n'
    source = "class Client:\n    def __init__(self, region=None): ...\n\nclient = Client\n"
    repo.commit({"README.md": text, "shop/__init__.py": source, "shop/b.py": "region = 1\n"})
    repo.commit({"shop/__init__.py": "def client(name=None): ...\n"})
    assert repo.broken() == ["region"]


def test_a_samples_own_function_does_not_hide_an_imported_member(repo):
    text = "```python\nimport shop\n\ndef connect():\n    shop.connect()\n```\n"
    repo.commit({"README.md": text, "shop/__init__.py": "def connect(): ...\n"})
    repo.commit({"shop/__init__.py": "def close(): ...\n"})
    assert [(each["line"], each["text"]) for each in repo.findings()] == [(5, "connect")]


def test_a_generic_type_is_not_its_plain_namesake(repo):
    text = "```csharp\nvar mock = Mock.Of<A>();\nmock.CountCalls();\n```\n"
    maker = "public static class Mock {\n  public static Mock<T> Of<T>() => new();\n}\n"
    generic = "public class Mock<T> {\n  public int CountCalls() => 0;\n}\n"
    engine = "class Engine {\n  int CountCalls() => 0;\n}\n"
    repo.commit({"README.md": text, "Mock.cs": maker, "MockOfT.cs": generic, "Engine.cs": engine})
    repo.commit({"MockOfT.cs": generic.replace("CountCalls", "Reset")})
    assert repo.broken() == ["CountCalls"]


def test_a_type_is_followed_back_to_a_file_that_is_gone(repo):
    source = "public class Order {\n  public static int Total() => 0;\n}\n"
    repo.commit({"README.md": "Call `Order.Total()`.\n", "Order.cs": source})
    moved = "public class Order {}\n" + source.replace("Order", "Sums")
    repo.commit({"Order.cs": None, "Models.cs": moved})
    assert repo.broken() == ["Order.Total"]


def test_a_field_that_was_pasted_without_its_type(repo):
    source = "package a\n\ntype DB struct {\n%s}\n"
    fields = "\tMaxCheckpointPageCount int\n\tPageCount int\n"
    repo.commit({"README.md": f"```go\n{fields}```\n", "a.go": source % fields})
    repo.commit({"a.go": source % ""})
    assert repo.broken() == ["MaxCheckpointPageCount"]


def test_a_member_of_an_interface_that_many_classes_have(repo):
    interface = "<?php\ninterface {0} {{\n    public const {1} = 1;\n}}\n"

    def classes(parent):
        source = "<?php\nfinal class Check{0} implements {1} {{}}\n"
        return {f"src/all/Check{n}.php": source.format(n, parent) for n in range(40)}

    files = {"README.md": "Use `Check1::PLAIN_TEXT`.\n"} | classes("Rule")
    repo.commit(files | {"src/all/Rule.php": interface.format("Rule", "PLAIN_TEXT")})
    renamed = {"src/all/Rule.php": None}
    renamed["src/Validator.php"] = interface.format("Validator", "PLAIN_TEXT")
    repo.commit(renamed | classes("Validator"))
    assert repo.verdicts() == {}
    repo.commit({"src/Validator.php": interface.format("Validator", "OTHER")})
    assert repo.broken() == ["Check1::PLAIN_TEXT"]


RUBY = "lib/shop.rb", "module Shop\n  def NAME(a = nil)\n  end\nend\n"
KOTLIN = "src/Shop.kt", "infix fun Any.NAME(a: String) {}\n"


@pytest.mark.parametrize(
    ("language", "file", "name", "sample", "is_broken"),
    [
        ("ruby", RUBY, "price_rules", "price_rules.add(:tax)", True),
        ("ruby", RUBY, "price_rules", "class Cart\n  price_rules :tax\nend", True),
        ("ruby", RUBY, "price_rules", "price_rules = []\nprice_rules.add(:tax)", False),
        ("ruby", RUBY, "price_rules", "all.each do |price_rules|\n  price_rules.add\nend", False),
        ("ruby", RUBY, "price_rules", "def apply(price_rules)\n  price_rules.add\nend", False),
        ("ruby", RUBY, "price_rules", "def price_rules\nend\nprice_rules.add", False),
        ("ruby", RUBY, "price_rules", "@price_rules.add(:tax)", False),
        ("kotlin", KOTLIN, "paidWith", 'check { cart paidWith "card" }', True),
        ("kotlin", KOTLIN, "paidWith", "paidWith {\n  card()\n}", True),
        ("kotlin", KOTLIN, "paidWith", "for (paidWith in all) print(paidWith)", False),
    ],
)
def test_a_call_needs_no_brackets(repo, language, file, name, sample, is_broken):
    path, source = file
    repo.commit({"README.md": fenced(language, sample), path: source.replace("NAME", name)})
    repo.commit({path: source.replace("NAME", "other")})
    assert repo.broken() == ([name] if is_broken else [])


@pytest.mark.parametrize(("init", "broken"), [("", ["style"]), ("from paint import *\n", [])])
def test_a_dotted_name_breaks_with_a_module_in_its_middle(repo, init, broken):
    files = {"shop/__init__.py": init, "shop/style.py": "MAX_WIDTH = 1\n"}
    repo.commit({**PYPROJECT, **files, "README.md": "Set `shop.style.MAX_WIDTH`.\n"})
    repo.commit({"shop/style.py": None, "shop/looks.py": "MAX_WIDTH = 1\n"})
    assert repo.broken() == broken


@pytest.mark.parametrize(("old", "new"), [("", "/v2"), ("/v2", "/v3")])
@pytest.mark.parametrize("shows_both", [False, True])
def test_a_go_import_breaks_with_a_new_major_version(repo, old, new, shows_both):
    path = "example.org/shop{}/cart"
    readme = fenced("go", f'import "{path.format(old)}"\nimport "example.org/shopping/cart"')
    readme += fenced("go", f'import "{path.format(new)}"') if shows_both else ""
    files = {"README.md": readme, "cart/cart.go": "package cart\n"}
    repo.commit({**files, "go.mod": f"module example.org/shop{old}\n"})
    commit = repo.commit({"go.mod": f"module example.org/shop{new}\n"})
    found = [(f["text"], f["commit"], f["suggestion"]) for f in repo.findings()]
    assert found == ([] if shows_both else [(path.format(old), commit, path.format(new))])
