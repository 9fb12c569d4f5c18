import pytest

LANGUAGES = {
    "py": "class Invoice:\n    def NAME(self, rate):\n        tax = rate * 2\n        return tax\n",
    "js": "class Invoice {\n  NAME(rate) {\n    const tax = rate * 2\n    return tax\n  }\n}\n",
    "ts": "export class Invoice {\n  NAME(rate: number) {\n    const tax = rate * 2\n"
    "    return tax\n  }\n}\n",
    "go": "package a\n\ntype Invoice struct {\n}\n\nfunc (i *Invoice) NAME(rate int) int {\n"
    "\ttax := rate * 2\n\treturn tax\n}\n",
    "rs": "pub struct Invoice;\n\nimpl Invoice {\n    pub fn NAME(rate: u32) -> u32 {\n"
    "        let tax = rate * 2;\n        tax\n    }\n}\n",
    "rb": "class Invoice\n  def NAME(rate)\n    tax = rate * 2\n    tax\n  end\nend\n",
    "java": "public class Invoice {\n  public int NAME(int rate) {\n    int tax = rate * 2;\n"
    "    return tax;\n  }\n}\n",
}
PYTHON = LANGUAGES["py"].replace("NAME", "add_tax")


@pytest.mark.parametrize("suffix", LANGUAGES)
@pytest.mark.parametrize("written", ["addTax", "Invoice.addTax"])
def test_a_renamed_method_is_found_and_fixed(repo, suffix, written):
    path, source = f"src/invoice.{suffix}", LANGUAGES[suffix]
    repo.commit({"AGENTS.md": f"Call `{written}()`.\n", path: source.replace("NAME", "addTax")})
    assert repo.verdicts() == {}
    commit = repo.commit({path: source.replace("NAME", "applyLevy")})
    assert [(f["kind"], f["commit"]) for f in repo.findings()] == [("symbol", commit)]
    repo.run("check", "--fix")
    assert repo.read("AGENTS.md") == f"Call `{written.replace('addTax', 'applyLevy')}()`.\n"


@pytest.mark.parametrize("suffix", LANGUAGES)
def test_a_removed_type_is_broken(repo, suffix):
    path = f"src/invoice.{suffix}"
    repo.commit({"AGENTS.md": "Totals come from `Invoice`.\n", path: LANGUAGES[suffix]})
    repo.commit({path: None})
    assert [(f["text"], f["suggestion"]) for f in repo.findings()] == [("Invoice", None)]


def test_a_symbol_that_moves_to_another_file_holds(repo):
    repo.commit({"AGENTS.md": "Call `add_tax()`.\n", "a.py": PYTHON})
    repo.commit({"a.py": "", "b.py": PYTHON})
    assert repo.verdicts() == {}


def test_a_comment_does_not_keep_a_symbol_alive(repo):
    repo.commit({"AGENTS.md": "Call `add_tax()`.\n", "a.py": PYTHON})
    repo.commit({"a.py": '"""Once had add_tax."""\n# add_tax went away.\n'})
    assert repo.broken() == ["add_tax"]


def test_a_member_of_another_type_does_not_count(repo):
    other = PYTHON.replace("Invoice", "Quote")
    repo.commit({"AGENTS.md": "Call `Invoice.add_tax()`.\n", "a.py": PYTHON, "b.py": other})
    repo.commit({"a.py": "class Invoice:\n    pass\n"})
    assert repo.broken() == ["Invoice.add_tax"]


def test_a_member_that_moves_to_a_parent_holds(repo):
    repo.commit({"AGENTS.md": "Call `Invoice.add_tax()`.\n", "a.py": PYTHON})
    repo.commit({"a.py": PYTHON.replace("Invoice", "Base") + "class Invoice(Base):\n    pass\n"})
    assert repo.broken() == []


def test_an_imported_name_that_is_no_longer_used_is_not_broken(repo):
    repo.commit({"AGENTS.md": "Prefer `lru_cache`.\n", "a.py": "from functools import lru_cache\n"})
    repo.commit({"a.py": "x = 1\n"})
    assert repo.broken() == []


def test_a_misspelt_symbol_needs_no_history(repo):
    source = PYTHON.replace("add_tax", "calculate_total")
    repo.commit({"AGENTS.md": "Call `calcualte_total()`.\n", "a.py": source})
    assert [finding["suggestion"] for finding in repo.findings()] == ["calculate_total"]


def test_a_renamed_environment_variable(repo):
    source = 'import os\nurl = os.environ["SHOP_DB"]\npool = connect(url)\npool.ping()\n'
    repo.commit({"README.md": "Set `SHOP_DB` first.\n", "a.py": source})
    repo.commit({"a.py": source.replace("SHOP_DB", "SHOP_DATABASE_URL")})
    assert [(f["kind"], f["suggestion"]) for f in repo.findings()] == [("env", "SHOP_DATABASE_URL")]


def test_a_variable_built_from_a_prefix_holds(repo):
    repo.commit({"README.md": "Set `SHOP_LOG_LEVEL`.\n", "a.py": 'get("SHOP_LOG_LEVEL")\n'})
    repo.commit({"a.py": 'class Settings:\n    env_prefix = "SHOP_"\n    log_level = "info"\n'})
    assert repo.verdicts() == {}


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("config/app.yml", "queue:\n  max_retries: 3\n"),
        ("config/app.toml", "[queue]\nmax_retries = 3\n"),
        ("config/app.json", '{"queue": {"max_retries": 3}}\n'),
        ("app.py", 'limit = settings["queue"]["max_retries"]\n'),
    ],
)
def test_a_renamed_config_key(repo, path, source):
    repo.commit({"README.md": "Raise `queue.max_retries` under load.\n", path: source})
    repo.commit({path: source.replace("max_retries", "max_attempts")})
    found = [(f["kind"], f["suggestion"]) for f in repo.findings()]
    assert found == [("config", "queue.max_attempts")]


class TestChanged:
    REWRITTEN = "class Invoice:\n    def add_tax(cls, zone):\n        yield lookup(zone).percent\n"

    @pytest.fixture(autouse=True)
    def documented(self, repo):
        repo.commit({"docs/tax.md": "`add_tax()` doubles the rate.\n", "a.py": PYTHON})

    def test_a_rewrite_marks_the_claim_and_fails_nothing(self, repo):
        commit = repo.commit({"a.py": self.REWRITTEN})
        assert repo.findings() == []
        (finding,) = repo.findings("--strict")
        assert finding["verdict"] == "changed"
        assert commit[:7] in finding["evidence"]

    def test_a_small_edit_is_no_rewrite(self, repo):
        repo.commit({"a.py": PYTHON.replace("* 2", "* 3")})
        assert repo.verdicts() == {}

    def test_editing_the_passage_clears_it(self, repo):
        repo.commit({"a.py": self.REWRITTEN})
        repo.commit({"docs/tax.md": "`add_tax()` looks the rate up.\n"})
        assert repo.verdicts() == {}

    @pytest.mark.parametrize(
        ("date", "verdicts"),
        [
            ("2026-01-05", {}),
            ("2026/1/5", {}),
            ("5 January 2026", {}),
            ("2026-01-01", {"add_tax": "changed"}),
        ],
    )
    def test_a_later_last_verified_clears_it(self, repo, date, verdicts):
        repo.commit({"a.py": self.REWRITTEN})
        repo.commit({"docs/tax.md": f"---\nlast_verified: {date}\n---\n{repo.read('docs/tax.md')}"})
        assert repo.verdicts() == verdicts


@pytest.mark.parametrize(
    ("names", "suggestions"),
    [(["spot"], ["create_linked_role_for_spot"]), (["spot", "fleet"], []), (["spot_fleet"], [])],
)
def test_a_long_name_that_lacks_its_last_word(repo, names, suggestions):
    source = "".join(f'variable "create_linked_role_for_{name}" {{}}\n' for name in names)
    repo.commit({"README.md": "Set `create_linked_role_for`.\n", "variables.tf": source})
    assert [each["suggestion"] for each in repo.findings()] == suggestions


@pytest.mark.parametrize(("tag", "broken"), [("", []), ('`json:"max_size"`', ["maxSize"])])
def test_a_key_may_be_derived_from_its_field_unless_a_tag_respells_it(repo, tag, broken):
    source = "package a\n\ntype Limits struct {\n\tMaxSize int %s\n}\n"
    repo.commit({"README.md": "Set `maxSize`.\n", "a.go": source % '`json:"maxSize"`'})
    repo.commit({"a.go": source % tag})
    assert repo.broken() == broken


def test_an_actions_input_is_not_derived_from_a_variable(repo):
    action = "inputs:\n  token:\n    description: a\n"
    before = {"action.yml": action + "  mcp_config:\n    description: b\n", "a.ts": "let a = 1;\n"}
    repo.commit(before | {"README.md": "The `mcp_config` input adds servers.\n"})
    repo.commit({"action.yml": action, "a.ts": "let mcpConfig = 1;\n"})
    assert repo.broken() == ["mcp_config"]


def test_a_property_that_javascript_only_gives_to_an_object(repo):
    source = "function f(a) {\n  return {\n    %s: a\n  };\n}\n"
    repo.commit({"README.md": "Read `sentOptions`.\n", "a.js": source % "sentOptions"})
    repo.commit({"a.js": source % "value"})
    assert [(f["text"], f["fixable"]) for f in repo.findings()] == [("sentOptions", False)]


@pytest.mark.parametrize("readme", ["README.md", "readme.md"])
def test_a_readme_lists_a_dependency_that_was_dropped(repo, readme):
    manifest = '[project]\nname = "shop"\ndependencies = [%s]\n'
    files = {"a.py": "# We once used rfc3986.\na = 1\n", "pyproject.toml": manifest % '"rfc3986"'}
    repo.commit(files | {readme: "* `rfc3986` - URL parsing.\n"})
    repo.commit({"pyproject.toml": manifest % ""})
    assert repo.broken() == ["rfc3986"]


def test_a_dependency_is_followed_into_the_manifest_that_took_over(repo):
    old = 'from setuptools import setup\nsetup(name="shop", install_requires=["rfc3986"])\n'
    new = '[project]\nname = "shop"\ndependencies = [%s]\n'
    repo.commit({"README.md": "* `rfc3986` - URL parsing.\n", "setup.py": old, "a.py": "a = 1\n"})
    repo.commit({"pyproject.toml": new % '"rfc3986"'})
    repo.commit({"setup.py": None})
    commit = repo.commit({"pyproject.toml": new % ""})
    assert [finding["commit"] for finding in repo.findings()] == [commit]


@pytest.mark.parametrize(
    ("line", "after", "broken"),
    [
        ("- `warn(text, level)` prints it.", "", ["warn"]),
        ("- `warn (text, level)`", "", ["warn"]),
        ("Problems go to `warn(text, level)`.", "", []),
        ("- `warn(text, level)` prints it.", "export { warn } from 'logs'\n", []),
        ("- `warn(text, level)` prints it.", "export const warn = make()\n", []),
    ],
)
def test_a_call_of_a_namesake_does_not_keep_a_listed_function(repo, line, after, broken):
    source = "export function NAME(text, level) {\n  console.warn(text)\n}\n"
    repo.commit({"README.md": line + "\n", "src/log.js": source.replace("NAME", "warn")})
    repo.commit({"src/log.js": source.replace("NAME", "report") + after})
    assert repo.broken() == broken


def test_a_listed_method_may_now_be_inherited(repo):
    source = "class Cache:\n    def pop(self, key):\n        return self.data.pop(key)\n"
    repo.commit({"README.md": "- `pop(key)` takes it out.\n", "a.py": source})
    repo.commit({"a.py": "class Cache(dict):\n    def drop(self, key):\n        self.pop(key)\n"})
    assert repo.broken() == []
