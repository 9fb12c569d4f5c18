"""Build a small site with each generator, and compare its real ids and dead links with `check`.

The generators must be on the PATH: mkdocs (with pymdown-extensions), sphinx-build (with
myst-parser), hugo and mdbook. `--node-modules` names a folder that has vitepress, github-slugger,
@docusaurus/core, @docusaurus/preset-classic, react and react-dom. One that is missing is left out.
"""

import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urljoin, urlsplit

import harness

from truelore.verify.links import slugs

HEADINGS = [
    *("Plain words", "Same", "Same", "Same 1", "Größe und Maß", "Café crème", "配置 文件"),
    *("Привет мир", "🚀 Lift off", "⚙️ Gears", "`fire()` & friends (v2.1)", "snake_case_name"),
    *("1. First step", "2024", "What's new?", "C++ / C#", "One - two", "The `--cone` flag"),
    *("**Bold** and *slanted*", "A [link](https://example.com) inside", "a.b.c", "Q&A: why"),
    *("_private", "Ends with a dash -", "50% off!", "“Quoted” text", "One — two", "ÀÉ Upper"),
    *("Wait... what", "x < y", "a_b-c d", "हिन्दी पाठ", "m² area", "path/to/file.py"),
]
HEADING_TEXTS = [re.sub(r"[`*\[]|\]\(.*\)", "", heading) for heading in HEADINGS]
RULES = (slugs.github, slugs.mkdocs, slugs.vitepress, slugs.hugo, slugs.mdbook, slugs.docutils)
# From guide/links.md, which has guide/start.md and guide/index.md beside it, and top.md above.
TARGETS = """
    start.md ./start.md ../top.md top.md guide/start.md gone.md index.md /top.md /guide/gone.md
    start start/ start.html ./start ../start ../start/ ../top ../../top/ ../top.html gone ../gone/
    {0}/top {0}/top/ {0}/guide/ {0}/guide/start {0}/guide/start.html {0}/guide/gone {0}/start
    {0}/guide/start#steps {0}/guide/start#gone start.md#steps start.md#Steps start.md#gone
    """
PAGES = "start start.md /top top.md ../top /guide gone start#steps start#no".split()
MARK = "INCLUDED"  # What every included file and part says.


class Site(NamedTuple):
    name: str
    command: str  # It writes to `out`.
    content: str
    files: dict[str, str]
    syntax: list[str]  # Links and includes in the generator's own syntax.
    prefix: str = ""
    index: str = "index.md"


def _links(*targets: str) -> list[str]:
    return [f"[x]({target})" for target in targets]


def _myst(name: str, argument: str, option: str = "") -> str:
    return f"\n\n```{{{name}}} {argument}\n{option}\n```"


SITES = [
    Site(
        "MkDocs",
        "mkdocs build -q -d out",
        "docs",
        {
            "mkdocs.yml": "site_name: x\nmarkdown_extensions: [pymdownx.snippets, admonition]\n",
            "parts/a.md": f"## Inner\n\n<!-- --8<-- [start:one] -->\n{MARK}\n"
            "<!-- --8<-- [end:one] -->\n",
            "docs/host.md": '# Host\n\n--8<-- "parts/a.md"\n\n!!! note\n\n    ## Noted\n',
        },
        [
            *(f'\n\n--8<-- "{x}"' for x in ("parts/a.md", "parts/a.md:one", "parts/a.md:two")),
            *('\n\n--8<-- "../../parts/gone.md"', '\n\n--8<-- "parts/gone.md"'),
            *_links("../host.md#inner", "../host.md#noted", "../host.md#gone"),
        ],
    ),
    Site(
        "Sphinx with MyST",
        "sphinx-build -q docs out",
        "docs",
        {
            "docs/conf.py": 'extensions = ["myst_parser"]\nmyst_heading_anchors = 3\n',
            "docs/index.rst": "Home\n====\n\n.. _The-Label:\n\nPart\n----\n\nText.\n",
            "docs/a.py": f'class A:\n    def b(self):\n        # from here\n        "{MARK}"\n',
        },
        [
            *(f"{{doc}}`{x}`" for x in ("start", "/top", "../top", "top", "gone")),
            *(f"{{ref}}`{x}`" for x in ("the-label", "x <The-Label>", "gone")),
            *(f"{{download}}`{x}`" for x in ("../a.py", "/a.py", "a.py")),
            *(_myst("literalinclude", x) for x in ("../a.py", "/a.py", "a.py")),
            *(_myst("literalinclude", "/a.py", f":pyobject: {x}") for x in ("A.b", "A.c")),
            *(_myst("literalinclude", "/a.py", f":start-after: {x}") for x in ("from here", "no!")),
            *_links("#the-label", "#gone", "../index.html#part", "../index.html#gone"),
        ],
    ),
    Site(
        "Hugo",
        "hugo --quiet -d out",
        "content",
        {
            "hugo.toml": 'baseURL = "/"\nrefLinksErrorLevel = "WARNING"\n'
            'refLinksNotFoundURL = "/nowhere"\n',
            "layouts/_default/single.html": "{{ .Content }}",
            "layouts/_default/list.html": "{{ .Content }}",
            "content/guide/Old Name.md": '+++\nslug = "new"\n+++\nText.\n',
            "content/guide/moved.md": "---\nurl: /far/away/\naliases: [/guide/former]\n---\nA\n",
        },
        [
            *_links("/guide/new/", "/far/away/", "/guide/former", "/guide/moved"),
            *_links(*(f'{{{{< relref "{x}" >}}}}' for x in PAGES)),
        ],
        index="_index.md",
    ),
    Site(
        "mdBook",
        "mdbook build -d out",
        "src",
        {
            "book.toml": "[book]\n",
            "src/SUMMARY.md": "".join(
                f"- [x]({name}.md)\n"
                for name in ("top", "headings", "guide/README", "guide/start", "guide/links")
            ),
            "src/a.rs": f"// ANCHOR: one\n{MARK}\n// ANCHOR_END: one\n",
            "src/guide/unlisted.md": "# Unlisted\n",
        },
        [
            *(
                f"\n\n```rust\n{{{{#include {x}}}}}\n```"
                for x in ("../a.rs", "../a.rs:one", "../a.rs:2:2", "../a.rs:two", "a.rs")
            ),
            *_links("unlisted.html", "index.html"),
        ],
        index="README.md",
    ),
    Site(
        "VitePress",
        "vitepress build docs --outDir out",
        "docs",
        {
            "docs/.vitepress/config.mjs": "export default { ignoreDeadLinks: true }\n",
            "docs/a.js": f"// #region one\n{MARK}\n// #endregion one\n",
            "docs/part.md": f"## Inner\n\n{MARK}\n",
            "docs/host.md": "# Host\n\n<!--@include: ./part.md-->\n",
            "docs/public/file.pdf": "x",
        },
        [
            *(f"\n\n<<< {x}" for x in ("@/a.js", "../a.js#one", "@/a.js{2}")),
            *(f"\n\n<!--@include: {x}-->" for x in ("../part.md", "@/part.md", "./gone.md")),
            *_links("../host#inner", "../host#gone", "/file.pdf"),
        ],
    ),
    Site(
        "Docusaurus",
        "docusaurus build --no-minify --out-dir out",
        "docs",
        {
            "package.json": "{}",
            "docusaurus.config.js": "module.exports = {\n  title: 'x', url: 'https://example.com',\n"
            "  baseUrl: '/', onBrokenLinks: 'ignore', onBrokenAnchors: 'ignore',\n"
            "  presets: [['classic', {docs: {}, blog: false}]],\n}\n",
            "docs/guide/02-second.md": "# Second\n",
            "docs/guide/named.md": "---\nid: own-id\n---\n# Named\n",
            "docs/guide/moved.md": "---\nslug: /far/away\n---\n# Moved\n",
            "docs/_part.mdx": "## Inner\n\n## Titled {#own}\n",
            "docs/host.mdx": "import Part from './_part.mdx';\n\n# Host\n\n<Part />\n",
        },
        _links(
            *("second", "02-second", "own-id", "named", "/docs/far/away", "/docs/guide/moved"),
            *(f"../host.mdx#{x}" for x in ("inner", "own", "titled", "gone")),
        ),
        prefix="/docs",
    ),
]


def _write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def _page(out: Path, path: str) -> Path | None:
    """Return the file that a static host serves."""
    name = unquote(path).strip("/")
    tried = (
        [f"{name}/index.html"]
        if path.endswith("/")
        else [name, f"{name}.html", f"{name}/index.html"]
    )
    return next(
        (out / each.lstrip("/") for each in tried if (out / each.lstrip("/")).is_file()), None
    )


def _works(out: Path, url: str, shown: str) -> bool:
    if MARK in shown:
        return True
    if not (href := re.search(r'<a [^>]*href="([^"]*)"', shown)):
        return False
    target = urlsplit(urljoin(url, html.unescape(href[1])))
    page = _page(out, target.path)
    wanted = f'id="{unquote(target.fragment)}"' if target.fragment else ""
    return bool(page) and wanted in page.read_text(encoding="utf-8")


def _flagged(project: Path, document: str, probes: list[str], cache: Path) -> list[bool]:
    lines = {f["line"] for f in harness.broken(project, cache) if f["file"] == document}
    text = (project / document).read_text(encoding="utf-8")
    starts = [text.count("\n", 0, text.index(f"PROBE{n}:")) + 1 for n in range(len(probes) + 1)]
    return [not lines.isdisjoint(range(*starts[n : n + 2])) for n in range(len(probes))]


def _probe_page(probes: list[str]) -> str:
    return "# Links\n\n" + "".join(f"PROBE{n}: {x}\n\n" for n, x in enumerate([*probes, "end"]))


def _score(name: str, probes: list[str], works: list[bool], flagged: list[bool]) -> list[str]:
    for probe, is_alive, is_flagged in zip(probes, works, flagged, strict=True):
        if is_alive == is_flagged:
            print(f"{name}: {'false alarm' if is_alive else 'missed'}: {' '.join(probe.split())}")
    alarms = [alive for alive, alarm in zip(works, flagged, strict=True) if alarm]
    return [
        f"{alarms.count(True)} of {sum(works)}",
        f"{alarms.count(False)} of {works.count(False)}",
    ]


def _score_ids(name: str, project: Path, folder: str, ids: list[str], cache: Path) -> list[str]:
    """Link to each real id, and to each that another generator would have given."""
    others = sorted({rule(text) for rule in RULES for text in HEADING_TEXTS} - {"", *ids})
    probes = _links(*(f"headings.md#{each}" for each in (*ids, *others)))
    document = f"{folder}/fragments.md"
    _write(project, {document: _probe_page(probes)})
    works = [True] * len(ids) + [False] * len(others)
    return _score(name, probes, works, _flagged(project, document, probes, cache))


def _headings_page() -> str:
    return "# Headings\n\n" + "".join(f"## {heading}\n\nText.\n\n" for heading in HEADINGS)


def _compare(site: Site, work: Path, modules: Path | None) -> list[str] | None:
    source, built = work / "source", work / "built"
    probes = [*_links(*TARGETS.format(site.prefix).split()), *site.syntax]
    pages = {
        "top.md": "# Top\n",
        "headings.md": _headings_page(),
        f"guide/{site.index}": "# Guide\n",
        "guide/start.md": "# Start\n\n## Steps\n",
        "guide/links.md": _probe_page(probes),
    }
    for folder in (source, built):
        _write(folder, site.files | {f"{site.content}/{name}": x for name, x in pages.items()})
    if modules:
        (built / "node_modules").symlink_to(modules)
    if not shutil.which(site.command.split()[0]):
        return None
    done = subprocess.run(site.command.split(), cwd=built, capture_output=True, text=True)
    if done.returncode:
        print(f"{site.name} did not build:\n{(done.stdout + done.stderr)[-1500:]}")
        return None
    out, url = built / "out", f"{site.prefix}/guide/links"
    page = _page(out, url)
    # Docusaurus writes folders, but its router follows links from the URL without a slash.
    url += "/" if page.name == "index.html" and site.name != "Docusaurus" else ""
    shown = re.split(r"PROBE\d+:", page.read_text(encoding="utf-8"))[-len(probes) - 1 : -1]
    works = [_works(out, url, each) for each in shown]
    flagged = _flagged(source, f"{site.content}/guide/links.md", probes, work / "cache")
    text = _page(out, f"{site.prefix}/headings").read_text(encoding="utf-8")
    ids = re.findall(
        r'<h2 [^>]*?\bid="([^"]*)"|<section id="([^"]*)">\s*(?:<span[^>]*></span>)*<h2', text
    )
    ids = [html.unescape("".join(each)) for each in ids]
    (work / "ids.json").write_text(json.dumps(ids, ensure_ascii=False), encoding="utf-8")
    if site.name.startswith("Sphinx"):  # A link to the source takes MyST's slug too.
        anchors = subprocess.check_output(["myst-anchors", "-l", "2", source / "docs/headings.md"])
        ids = [x for x in ids if not re.fullmatch(r"id\d+", x)]
        ids += re.findall(r'<h2 id="([^"]+)"', anchors.decode())
    fragments = _score_ids(site.name, source, site.content, [*dict.fromkeys(ids)], work / "cache")
    return [*fragments, *_score(site.name, probes, works, flagged)]


def _github(work: Path, modules: Path) -> list[str]:
    script = (
        "import Slugger from 'github-slugger'; const s = new Slugger();"
        "console.log(JSON.stringify(JSON.parse(process.argv[1]).map(x => s.slug(x))))"
    )
    command = ["node", "--input-type=module", "-e", script, json.dumps(HEADING_TEXTS)]
    ids = json.loads(subprocess.check_output(command, cwd=modules.parent))
    _write(work, {"source/notes/headings.md": _headings_page()})
    return [*_score_ids("GitHub", work / "source", "notes", ids, work / "cache"), "", ""]


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("--node-modules", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", default="", help="the start of one generator's name")
    options = parser.parse_args()
    modules, rows = options.node_modules, []
    if modules:
        os.environ["PATH"] += f"{os.pathsep}{modules / '.bin'}"
    for site in (site for site in SITES if site.name.startswith(options.only)):
        shutil.rmtree(work := options.work / "sites" / site.name.split()[0], ignore_errors=True)
        rows.append([site.name, *(_compare(site, work, modules) or ["not built", "", "", ""])])
    if modules and "GitHub".startswith(options.only):
        rows.append(["GitHub (github-slugger)", *_github(options.work / "sites/GitHub", modules)])
    header = ["Real ids flagged", "Wrong ids found", "Working links flagged", "Dead links found"]
    harness.print_table(["Generator", *header], rows)


if __name__ == "__main__":
    main()
