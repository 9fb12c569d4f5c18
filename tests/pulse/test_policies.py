"""Matching policies, and checking them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from vaults import POLICIES, of_kind, policy

from truelore.policies import expression, facts

REGISTRY = {"core/workers/registry.yaml": "workers:\n  - id: qa-tester\n  - id: architect\n"}
REFERENCES = ("policy-path", "policy-repo", "policy-worker")

trees = st.recursive(
    st.sampled_from("abc"),
    lambda inner: (
        inner.map("!{}".format)
        | inner.map("({})".format)
        | st.builds("{} {} {}".format, inner, st.sampled_from(["&&", "||"]), inner)
    ),
    max_leaves=8,
)


@given(trees, st.sets(st.sampled_from("abc")))
def test_precedence_is_pythons(text, present):
    in_python = text.replace("&&", "and").replace("||", "or").replace("!", " not ")
    expected = eval(in_python.strip(), {name: name in present for name in "abc"})
    assert expression.parse(text).evaluate(present) == expected


@given(st.text("ab !&|()-'é", max_size=12))
def test_any_text_parses_or_is_refused(text):
    try:
        names = expression.parse(text).names()
    except ValueError as error:
        assert str(error)
    else:
        assert all(name in text for name in names)


@pytest.mark.parametrize(
    "text", ["a b", "a & b", "(a", "a &&", "a)", "-a", "", "!" * 99 + "a", "a||" * 2000 + "a"]
)
def test_malformed_expressions(text):
    with pytest.raises(ValueError):
        expression.parse(text)


@pytest.mark.parametrize(
    ("text", "present", "absent"),
    [
        (
            "Edit src/App.TSX and .mcp.json, v1.5.",
            {"app.tsx", ".tsx", ".mcp.json", "edit"},
            {"v1.5", ".5", "/app"},
        ),
        ("/plan a 42 x", {"/plan", "plan", "always"}, {"a", "42", "x"}),
        ("cat .env", {"secret"}, {"apikey"}),
        ("export K=ghp_" + "a" * 20, {"secret", "apikey"}, set()),
        ("git push origin release/1; successfully pushed", {"shared_branch", "completed"}, set()),
    ],
)
def test_facts(text, present, absent):
    assert present <= facts.of_text(text) and not absent & facts.of_text(text)


def applying(vault, *arguments):
    return [
        (each["id"], each["scope"]) for each in vault.report("policies", *arguments)["policies"]
    ]


def test_which_apply_and_why(vault):
    core = {
        "shared": policy("shared"),
        "start": policy("start", when="always", on="\n  - SessionStart"),
        "negated": policy("negated", when="!test && deploy # why"),
        "misspelt": policy("misspelt", when="a b", on=None),
        "broken": policy("broken", title="a: b"),
        "never": policy("never", when=None),
        "intent": policy("intent", when="deploy && fast", on="[AssistantIntent]"),
        "shared copy": policy("copy"),
        "example-policy": policy("example"),
    }
    vault.write(
        {f"core/policies/{name}.md": text for name, text in core.items()}
        | {f"{POLICIES}/x.md": policy("shared")}
    )
    assert vault.run("policies", "--company", "acmee").code == 2
    assert applying(vault) == [("start", "core")]
    command = ("--event", "tool", "--company", "acme", "make deploy")
    assert applying(vault, *command, "--intent", "fast") == [
        ("shared", "company"),
        *((name, "core") for name in ("broken", "misspelt", "negated", "start")),
    ]
    assert ("intent", "core") in applying(vault, *command, "--intent", "deploy fast")
    assert f"{POLICIES}/x.md overrides it" in vault.run("policies", *command, "--all").out


def test_at_most_sixteen_apply_at_a_time(vault):
    vault.write({f"core/policies/{n}.md": policy(f"p{n}") for n in range(20)})
    assert len(applying(vault, "--event", "PreToolUse", "deploy")) == 16


def test_fields_and_triggers_are_reported_and_never_corrected(vault):
    files = {
        "good": policy("good", when="a1 && !a1").replace("\n", "\r\n").encode("utf-16"),
        "lacking": policy("lacking", title=None, updated=None),
        "yaml": policy("yaml", title="a: b"),
        "when": policy("when", when="git worktree"),
        "names": policy("names", when="SIGTERM", on="[OnStart]"),
    }
    before = vault.write(
        {f"{POLICIES}/{name}.md": text for name, text in files.items()}
    ).knowledge()
    result = vault.pulse()
    assert result["policies"][f"{POLICIES}/lacking.md"] == {
        "status": "missing_fields",
        "missing": ["title", "updated"],
    }
    assert (result["policies_validated"], result["policies_invalid"], vault.knowledge()) == (
        5,
        2,
        before,
    )
    assert sorted(each["text"] for each in of_kind(result, "policy-trigger")) == [
        "on",
        "when",
        "when",
    ]


def test_stale_references(vault):
    real = (
        "Run `core/scripts/gone.sh --fast`, then ask the `old-hand` worker about the `blog` repo."
        " Read [it](../knowledge/gone.md) and core/scripts/bare.sh."
    )
    fine = (
        "Read `companies/manifest.yaml`, `companies/{co}/a.md`, `core/scripts/foo.sh`, "
        "`core/*.md` and "
        "`workspace/log.jsonl`. Push `origin/main` and/or `dist/`; use `/deploy`, `~/x/y.md`, "
        "https://a.example/core/x.md, the `shop` repo and the `architect` worker."
    )
    result = vault.write(REGISTRY | {f"{POLICIES}/p.md": policy("p", f"{real}\n{fine}")}).pulse()
    assert sorted(each["text"] for each in of_kind(result, *REFERENCES)) == [
        "../knowledge/gone.md",
        "blog",
        "core/scripts/bare.sh",
        "core/scripts/gone.sh",
        "old-hand",
    ]


def test_a_name_that_once_existed_is_a_reference(vault):
    vault.write(
        REGISTRY
        | {"lib/a.py": "", f"{POLICIES}/p.md": policy("p", "Give `lib/a.py` to `qa-tester`.")}
    )
    assert of_kind(vault.pulse(), *REFERENCES) == []
    vault.write({"lib/a.py": None, "core/workers/registry.yaml": "workers: []"})
    (vault.path / "lib").rmdir()
    assert [each["text"] for each in of_kind(vault.pulse(), *REFERENCES)] == [
        "lib/a.py",
        "qa-tester",
    ]


def test_orphans_and_conflicts_between_scopes(vault):
    squash, never = "Always squash commits when merging.", "Never squash commits when merging."
    ours = {
        "a": policy("a", squash),
        "b": policy("b", scope="repo", repo="gone"),
        "c": policy("c", scope="repo", repo="shop"),
    }
    vault.write(
        {
            "repos/private/shop/.claude/policies/r.md": policy(
                "r", "Never squash any commits when merging."
            )
        }
    )
    core = {
        "a": policy("a", never),
        "hard": policy("hard", never),
        "soft": policy("soft", never, enforcement="soft"),
        "unrelated": policy("unrelated", never, when="lunch"),
    }
    vault.write(
        {f"{POLICIES}/{n}.md": t for n, t in ours.items()}
        | {f"core/policies/{n}.md": t for n, t in core.items()}
    )
    counts = [
        (r["policy_conflicts"], r["policies_orphaned"])
        for r in (vault.pulse("--caller", c) for c in ("startwork", "plan"))
    ]
    assert counts == [(0, 0), (2, 1)]
    vault.report("review", "reject", "--all")
    assert vault.pulse()["policy_conflicts"] == 0
