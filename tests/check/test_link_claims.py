import pytest

GUIDE = "# Guide\n\n## Rotate keys\n\nEvery ninety days, by the on-call engineer.\n"


def test_a_link_to_nothing_needs_no_history(folder):
    folder.write({"README.md": "[a](docs/a.md) [b](docs/b.md) ![c](c.png)\n", "docs/a.md": "A\n"})
    assert folder.broken() == ["docs/b.md", "c.png"]


@pytest.mark.parametrize(
    "link",
    [
        "[a](https://example.invalid/missing.md)",
        "[a](mailto:ops@example.invalid)",
        "[a](my%20guide.md)",
        "[a](<my guide.md>)",
        "[a](my%20guide.md?plain=1#rotate-keys)",
        "[a](/docs/my%20guide.md)",
        "[a](../src/)",
        "[a](../src/a.py#L3-L9)",
        "[a](../../../issues/12)",
        "[a](#top)",
        "[a]({{base}}/a.md)",
        "[[My Guide#Rotate keys]]",
        "[[A note yet to be written]]",
    ],
)
def test_a_good_link_is_not_reported(folder, link):
    folder.write({"docs/a.md": link + "\n", "docs/my guide.md": GUIDE, "src/a.py": "x = 1\n"})
    assert folder.broken() == []


@pytest.mark.parametrize(
    ("heading", "fragment"),
    [
        ("## ⚙️ 配置", "%EF%B8%8F-%E9%85%8D%E7%BD%AE"),
        ("## 🚀 Quick start", "-quick-start"),
        ("## デプロイの手順", "デプロイの手順"),
        ("## `run()` & friends (v2.1)", "run--friends-v21"),
        ("## Same\n\n## Same", "same-1"),
        ("## Title {#custom-id}", "custom-id"),
        ('<a name="legacy-id"></a>', "legacy-id"),
    ],
)
def test_an_anchor_holds_until_its_heading_goes(repo, heading, fragment):
    repo.commit({"README.md": f"[setup](a.md#{fragment})\n", "a.md": f"{heading}\n\nText.\n"})
    assert repo.findings() == []
    commit = repo.commit({"a.md": "## Other\n\nWords.\n"})
    assert [(f["kind"], f["commit"]) for f in repo.findings()] == [("anchor", commit)]


def test_a_misspelt_anchor_gets_a_suggestion_but_no_fix(folder):
    (finding,) = folder.write({"a.md": GUIDE + "\n[up](#rotate-key)\n"}).findings()
    assert (finding["suggestion"], finding["fixable"]) == ("#rotate-keys", False)


def test_a_link_in_the_wrong_letter_case_is_broken(folder):
    (finding,) = folder.write({"a.md": "[g](Guide.md)\n", "guide.md": GUIDE}).findings()
    assert finding["suggestion"] == "guide.md"


def test_a_reference_link_is_reported_once_at_its_definition(folder):
    folder.write({"a.md": "See [one][g] and [two][g].\n\n[g]: gone.md\n"})
    assert [(f["line"], f["text"]) for f in folder.findings()] == [(3, "gone.md")]


@pytest.mark.parametrize(
    ("document", "before", "after"),
    [
        ("docs/a.md", "[g](guide.md#rotate-keys)", "[g](../ops/key%20guide.md#rotate-keys)"),
        ("docs/a.md", "[g](/docs/guide.md)", "[g](/ops/key%20guide.md)"),
        ("docs/a.md", '<a href="guide.md">g</a>', '<a href="../ops/key%20guide.md">g</a>'),
        ("docs/a.md", "[[guide|the guide]]", "[[key guide|the guide]]"),
        ("docs/a.md", "[g]\n\n[g]: guide.md", "[g]\n\n[g]: ../ops/key%20guide.md"),
        (".cursor/rules/a.mdc", "[g](mdc:docs/guide.md)", "[g](mdc:ops/key%20guide.md)"),
        (".cursor/rules/a.mdc", "[g](docs/guide.md)", "[g](ops/key%20guide.md)"),
    ],
)
def test_a_link_is_repaired_in_its_own_style(repo, document, before, after):
    repo.commit({document: before + "\n", "docs/guide.md": GUIDE})
    repo.rename("docs/guide.md", "ops/key guide.md")
    assert repo.run("check", "--fix").code == 0
    assert repo.read(document) == after + "\n"
    assert repo.findings() == []


def test_a_cursor_link_starts_at_the_root(folder):
    (finding,) = folder.write({".cursor/rules/a.mdc": "[g](mdc:src/gone.ts)\n"}).findings()
    assert finding["evidence"] == "the link leads to src/gone.ts, which does not exist"


def test_a_renamed_heading_is_followed(repo):
    repo.commit({"README.md": "[keys](guide.md#rotate-keys)\n", "guide.md": GUIDE})
    repo.commit({"guide.md": GUIDE.replace("Rotate keys", "Key rotation")})
    (finding,) = repo.findings()
    assert (finding["suggestion"], finding["fixable"]) == ("guide.md#key-rotation", True)


def test_page_urls_resolve_loosely_where_the_generator_is_unknown(folder):
    links = "[a](../guide/) [b](/guide#rotate-keys) [c](guide.html) [d](/api/generated)\n"
    folder.write({"_config.yml": "title: x\n", "docs/a.md": links, "docs/guide.md": GUIDE})
    assert folder.broken() == []


def test_a_web_link_into_this_repository_is_checked(repo):
    address = "https://github.com/{}/blob/main/src/pay.py"
    repo.git("remote", "add", "origin", "git@github.com:acme/shop.git")
    text = f"[a]({address.format('acme/shop')}) [b]({address.format('acme/other')})\n"
    repo.commit({"README.md": text, "src/pay.py": "x = 1\n"})
    repo.commit({"src/pay.py": None})
    assert repo.broken() == [address.format("acme/shop")]


def test_a_licence_link_is_a_file_though_it_has_no_suffix(folder):
    folder.write({"README.md": "[MIT](LICENCE) [todo](link)\n", "LICENSE": "MIT\n"})
    assert folder.broken() == ["LICENCE"]
