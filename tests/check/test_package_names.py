"""A document that installs or imports the project's package under a name that it has given up."""

import pytest

NPM = '{"name": "NAME"}\n'
GO = "module NAME\n"
SHOP = "example.com/acme/shop"


def renamed(repo, path, manifest, old, new, text, **others):
    repo.commit({"README.md": f"# Shop\n\n{text}\n", path: manifest.replace("NAME", old)})
    assert repo.broken() == []
    repo.commit({path: manifest.replace("NAME", new), **others})
    return [(each["suggestion"], each["fixable"]) for each in repo.findings()]


@pytest.mark.parametrize(
    ("path", "manifest", "old", "new", "command"),
    [
        ("package.json", NPM, "shop", "@acme/shop", "npm install -D"),
        ("composer.json", NPM, "acme/shop", "acme/shop-core", "composer require"),
        ("pyproject.toml", '[project]\nname = "NAME"\n', "shop", "acme-shop", "pip install"),
        ("Cargo.toml", '[package]\nname = "NAME"\n', "shop", "shop-cli", "cargo install"),
        ("go.mod", GO, SHOP, f"{SHOP}/v2", "go get"),
    ],
)
def test_installing_the_old_name(repo, path, manifest, old, new, command):
    text = f"```sh\n{command} {old}\n```"
    assert renamed(repo, path, manifest, old, new, text) == [(new, False)]


def test_importing_from_the_last_major_version(repo):
    imports = [f"{SHOP}/v2/cart", f"{SHOP}ping/v2", "example.com/acme/log"]
    text = "```go\nimport (\n" + "".join(f'\t"{each}"\n' for each in imports) + ")\n```"
    found = renamed(repo, "go.mod", GO, f"{SHOP}/v2", f"{SHOP}/v3", text)
    assert found == [(f"{SHOP}/v3/cart", False)]


@pytest.mark.parametrize(
    ("text", "others"),
    [
        ("`npm install shop`", {"packages/shop/package.json": '{"name": "shop"}'}),
        ("`npm install shop`", {"package.json": '{"name": "shop-root", "private": true}'}),
        ("`pip install shop`", {}),
        ("`npm install shop-plugin`", {}),
        ("`npm install shop@1`", {}),
        ("## Upgrading\n\n`npm install shop`", {}),
    ],
)
def test_a_name_that_may_still_be_installed(repo, text, others):
    assert renamed(repo, "package.json", NPM, "shop", "shop-root", text, **others) == []
