"""Links that work on the published site, though the checkout does not show it."""

import pytest

MKDOCS = {"mkdocs.yml": "site_name: x\n"}
ABSENT = "[a](till.md) [b](stock.md#count) [c](../api/shop.md)\n"


@pytest.mark.parametrize(
    "badge", ['<p><a href="#ideas-kim" title="Ideas">💡</a></p>', '[💡](#ideas-kim "Ideas")']
)
def test_a_symbol_with_a_tooltip_need_not_lead_anywhere(folder, badge):
    text = f'# Shop\n\n{badge}\n\n[Usage](#usage "How") [⬆](#contents)\n'
    assert folder.write({"README.md": text}).broken() == ["#usage", "#contents"]


def test_pages_whose_links_mostly_never_led_anywhere_belong_to_another_site(folder):
    folder.write(MKDOCS | {"docs/index.md": ABSENT + "[d](#gone)\n", "notes/README.md": ABSENT})
    found = [(each["file"], each["text"]) for each in folder.findings()]
    assert [text for file, text in found if file == "docs/index.md"] == ["#gone"]
    assert len(found) == 4


def test_dead_links_are_reported_where_the_other_links_work(folder):
    pages = {f"docs/{name}.md": "Text\n" for name in "xyz"}
    index = "[x](x.md) [y](y.md) [z](z.md)\n"
    folder.write(MKDOCS | pages | {"docs/index.md": index, "docs/new.md": ABSENT})
    assert len(folder.broken()) == 3


def test_removed_pages_are_reported_however_many(repo):
    pages = ("docs/till.md", "docs/stock.md", "api/shop.md")
    repo.commit(MKDOCS | {"docs/index.md": ABSENT} | {page: f"# {page}\n" for page in pages})
    repo.commit(dict.fromkeys(pages))
    assert len(repo.broken()) == 3


def test_a_url_has_no_ordering_numbers(folder):
    links = "[a](/recipes/soup) [b](../intro/setup) [c](/recipes/stew)\n"
    pages = {"docs/2.recipes/1.soup.md": "Soup\n", "docs/1.intro/3.setup.md": "Set up\n"}
    folder.write(pages | {"docs/2.recipes/0.index.md": links, "recipes/a.py": "x = 1\n"})
    assert folder.broken() == ["/recipes/stew"]


def test_a_script_may_copy_a_page_into_the_site(repo):
    links = "[a](till.md) [b](stock.md) [c](gone.md) [d](index.md) [e](more.md) [f](most.md)\n"
    others = {"docs/more.md": "More\n", "docs/most.md": "Most\n"}
    repo.commit(MKDOCS | others | {"docs/index.md": links, "docs/till.md": "# Till\n"})
    script = "cp till/README.md docs/till.md\n./table > docs/stock.md\ncp docs/gone.md out\n"
    repo.commit({"graph.dot": '"a" -> "docs/gone.md"\n'})
    repo.commit({"docs/till.md": None, "till/README.md": "# Till\n", "publish.sh": script})
    assert repo.broken() == ["gone.md"]


def test_doxygen_finds_an_image_by_name(folder):
    files = {"docs/Doxyfile": "IMAGE_PATH = art\n", "art/a.png": "a", "other/b.png": "b"}
    folder.write(files | {"manual/use.md": "![a](a.png) ![b](b.png)\n"})
    assert folder.broken() == ["b.png"]


def test_docsify_has_aliases_and_shows_its_menu_beside_any_page(folder):
    config = "<script>$docsify = {alias: {'.*?/news': 'https://example.invalid/n.md'}}</script>"
    menu = "[a](news.md) [b](gone.md)\n"
    files = {"docs/index.html": config, "docs/_sidebar.md": menu}
    folder.write(files | {"docs/_coverpage.md": "[Start](#shop)\n"})
    assert folder.broken() == ["gone.md"]


def test_vitepress_puts_no_slash_after_its_root(folder):
    files = {"docs/.vitepress/config.mjs": "export default {}\n", "help.txt": "Help\n"}
    folder.write(files | {"docs/a/b.md": "<<< @../../help.txt\n\n<<< @../../gone.txt\n"})
    assert folder.broken() == ["@../../gone.txt"]


def test_a_place_in_a_menu_shows_that_a_site_gives_the_ids(folder):
    text = "## Tills (old)\n\n[a](#tills-(old))\n"
    folder.write({"docs/a.md": f"---\nnav: 2\n---\n{text}", "docs/b.md": text})
    assert [each["file"] for each in folder.findings()] == ["docs/b.md"]


@pytest.mark.parametrize("lines", ["\n.\n└── shop\n    └── till.py", "sh\napp/\n  shop/till.py"])
def test_an_example_of_a_layout_is_the_readers(repo, lines):
    drawing = f"\n\n```{lines}\n```\n"
    pages = {"docs/a.md": f"For example, you have:{drawing}", "docs/b.md": f"The code:{drawing}"}
    repo.commit(pages | {"shop/till.py": "x = 1\n", "shop/stock.py": "y = 2\n"})
    repo.commit({"shop/till.py": None})
    assert {each["file"] for each in repo.findings()} == {"docs/b.md"}


@pytest.mark.parametrize("page", ["docs/previous-versions/setup.md", "docs/setup-legacy.md"])
def test_a_page_for_an_earlier_version_is_a_record(repo, page):
    text = "Run `shop/till.py`.\n"
    repo.commit({page: text, "docs/setup.md": text, "shop/till.py": "x = 1\n"})
    repo.commit({"shop/till.py": None})
    assert [each["file"] for each in repo.findings()] == ["docs/setup.md"]
