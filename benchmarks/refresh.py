"""What a refresh costs, what its gates refuse, and what a reader sees while it is killed."""

import json
import os
import random
import re
import shutil
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import corpora
import harness


class Site:
    """A project with one approved folder, and state of its own."""

    def __init__(self, work: Path, name: str, documents: dict[str, str]) -> None:
        self.folder, self.cache = work / f"refresh-{name}", work / "cache"
        shutil.rmtree(self.folder, ignore_errors=True)
        self.project, self.source = self.folder / "project", self.folder / "source"
        self.project.mkdir(parents=True)
        harness.git(self.project, "init", "-q")
        self.write(documents)
        self.run("source", "add", self.source)

    def write(self, documents: dict[str, str | bytes | None]) -> None:
        for name, text in documents.items():
            (path := self.source / name).parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            if text is not None:
                path.write_bytes(text.encode() if isinstance(text, str) else text)
        time.sleep(0.1)  # A file written moments ago is always read again.

    def run(self, *arguments: object) -> harness.Run:
        return harness.truelore(self.project, *arguments, cache=self.cache)

    def refresh(self, *flags: str) -> tuple[float, str]:
        done = self.run("refresh", "--json", *flags)
        return done.seconds, json.loads(done.output)["decision"]

    def megabytes(self) -> float:
        files = (self.project / ".git/truelore").rglob("*")
        return sum(path.stat().st_size for path in files if path.is_file()) / 1e6


def excerpts(pages: dict[str, str], count: int) -> dict[str, str]:
    """Cut real pages into documents of about 2 kB."""
    found = {}
    for name, text in pages.items():
        parts, title = [""], text.partition("\n")[0]
        for block in text.split("\n\n"):
            is_open = parts[-1].count("```") % 2
            parts += [f"{title}\n\n"] * (len(parts[-1]) > 1200 and not is_open)
            parts[-1] += f"{block}\n\n"
        found |= {f"{name[:-3]}-{n}.md": part for n, part in enumerate(parts) if len(part) > 300}
    return dict(random.Random(0).sample(sorted(found.items()), count))


def edited(text: str, choose: random.Random, others: list[str]) -> str:
    """Change numbers, drop a paragraph, add another page's, or reflow."""
    blocks = text.split("\n\n")
    kind = choose.randrange(4)
    if kind == 0:
        blocks = [re.sub(r"\b\d\b", lambda _: str(choose.randint(2, 9)), each) for each in blocks]
    elif kind == 1 and len(blocks) > 4:
        del blocks[choose.randrange(1, len(blocks))]
    elif kind == 2:
        blocks.append(choose.choice(re.findall(r"(?m)^[A-Z].{40,}", choose.choice(others)) or [""]))
    else:
        blocks = [each.replace(". ", ".\n") for each in blocks]
    return "\n\n".join([*blocks, f"This page was reviewed in round {choose.randrange(10**6)}.\n"])


def cost(work: Path, pages: dict[str, str], count: int, flags: tuple[str, ...]) -> None:
    documents, choose = excerpts(pages, count), random.Random(1)
    site = Site(work, "cost", dict(documents))
    full, decision = site.refresh(*flags)
    size = start = site.megabytes()
    rows = [("Full build", decision, f"{full:.2f} s", "", f"{size:.1f} MB", "")]
    for _ in range(5):
        names = choose.sample(sorted(documents), count // 100)
        site.write({name: edited(documents[name], choose, [*pages.values()]) for name in names})
        seconds, decision = site.refresh(*flags)
        added, size = site.megabytes() - size, site.megabytes()
        shares = f"{seconds / full:.1%}", f"{added:.1f} MB", f"{added / start:.1%}"
        rows.append(("1% changed", decision, f"{seconds:.2f} s", *shares))
    idle = [site.run("refresh", *flags) for _ in range(3)]
    rows.append(("None changed", "", f"{harness.median(idle):.2f} s", "", "", ""))
    switches = [site.run("rollback", 5 + number % 2) for number in range(21)]
    rows.append(("Rollback", "", f"{harness.median(switches) * 1000:.0f} ms", "", "", ""))
    harness.print_table(("Run", "Decision", "Time", "Of a build", "Disk", "Of a build"), rows)


def _scrambled(text: str, choose: random.Random, pattern: str) -> str:
    pieces = re.findall(pattern, text)
    return "".join(choose.sample(pieces, len(pieces)))


def _letters(text: str, choose: random.Random) -> str:
    return re.sub("[a-z]", lambda _: choose.choice("abcdefghijklmnopqrstuvwxyz"), text)


_FILLER = "Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor {}.\n"
SPOILERS: dict[str, Callable[[str, random.Random], str | bytes]] = {
    "emptied": lambda text, choose: "",
    "title alone": lambda text, choose: text.partition("\n")[0],
    "random bytes": lambda text, choose: choose.randbytes(len(text)),
    "random letters": _letters,
    "letters shuffled": lambda text, choose: _scrambled(text, choose, r"(?s)."),
    "words shuffled": lambda text, choose: _scrambled(text, choose, r"\S+\s+"),
    "reversed": lambda text, choose: text[::-1],
    "wrong encoding": lambda text, choose: (
        (text + "  ").encode()[: len(text) & ~1].decode("utf-16-be", "replace")
    ),
    "filler": lambda text, choose: text.partition("\n")[0] + "\n\n" + _FILLER.format(len(text)),
    "error page": lambda text, choose: (
        f"# Sorry\n\nSomething went wrong with request {len(text)}.\n"
    ),
}


def gates(work: Path, pages: dict[str, str]) -> None:
    choose, spoilt, ordinary = random.Random(2), Counter[str](), Counter[str]()
    names = choose.sample(sorted(pages), 400)
    documents, spare = {name: pages[name] for name in names[:200]}, names[200:]
    site = Site(work, "gates", dict(documents))
    site.refresh("--keywords")
    for number in range(20):
        kind, spoil = list(SPOILERS.items())[number % len(SPOILERS)]
        victims = choose.sample(sorted(documents), len(documents) // 5)
        site.write({name: spoil(documents[name], choose) for name in victims})
        spoilt[
            decision
            if (decision := site.refresh("--keywords")[1]) == "refused"
            else f"{decision} ({kind})"
        ] += 1
        site.write({name: documents[name] for name in victims})
        share = choose.choice((0.01, 0.05, 0.2, 0.5))
        names = choose.sample(sorted(documents), int(share * len(documents)) + 3)
        update = {name: edited(documents[name], choose, [*pages.values()]) for name in names[3:]}
        update |= {names[0]: pages[spare.pop()], (new := spare.pop()): pages[new]}
        update[f"moved/{number}.md"] = documents.pop(names[1])
        del documents[names[2]]
        documents |= update
        site.write(update | {names[1]: None, names[2]: None})
        ordinary[site.refresh("--keywords")[1]] += 1
    rows = [("A fifth spoilt", dict(spoilt)), ("Ordinary update", dict(ordinary))]
    harness.print_table(("Candidate", "Decisions"), rows)


def kills(work: Path, pages: dict[str, str], count: int) -> None:
    documents, choose = excerpts(pages, 20), random.Random(3)

    def edition(number: int) -> dict[str, str | bytes | None]:
        return {
            n: f"{text}\n# Stamp\n\nzebrafinch edition{number}\n" for n, text in documents.items()
        }

    site, seen, is_over = Site(work, "kills", edition(0)), Counter[str](), threading.Event()
    site.refresh("--keywords")
    site.write(edition(1))
    wholes = {"refresh": site.refresh("--keywords")[0], "rollback": site.run("rollback").seconds}
    command = [harness.TRUELORE, "-C", site.project]
    environment, editions = os.environ | {"XDG_CACHE_HOME": str(site.cache)}, set[str]()

    def read() -> None:
        search = [*command, "search", "zebrafinch", "-k", "50", "--keywords", "--json"]
        while not is_over.is_set():
            done = subprocess.run(search, capture_output=True, text=True, env=environment)
            found = re.findall(r"edition\d+", done.stdout)
            is_whole = (len(found), len(set(found))) == (len(documents), 1)
            seen[
                "failed" if done.returncode or done.stderr else "whole" if is_whole else "mixed"
            ] += 1
            editions.update(found)

    (reader := threading.Thread(target=read)).start()
    killed = number = 0
    while killed < count:
        site.write(edition(number := number + 2))
        action = ["rollback"] if choose.random() < 0.2 else ["refresh", "--keywords"]
        silent, started = subprocess.DEVNULL, time.monotonic()
        process = subprocess.Popen(
            [*command, *action], stdout=silent, stderr=silent, env=environment
        )
        try:
            process.wait(choose.uniform(0.2, 1.3) * wholes[action[0]])
            wholes[action[0]] = time.monotonic() - started
        except subprocess.TimeoutExpired:
            process.kill()
            killed += process.wait() < 0
            wholes[action[0]] *= 1.02  # So that the kills reach the end of a slower run too.
    is_over.set()
    reader.join()
    site.write(edition(number + 1))
    row = (
        killed,
        seen["whole"],
        seen["mixed"],
        seen["failed"],
        len(editions),
        site.refresh("--keywords")[1],
    )
    harness.print_table(("Kills", "Whole", "Mixed", "Failed", "Releases seen", "Next run"), [row])


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("set", type=Path, help="the AWS documentation, in the BEIR layout")
    parser.add_argument("parts", nargs="+", choices=("cost", "gates", "kills"))
    parser.add_argument("--documents", type=int, default=10_000)
    parser.add_argument("--embed", action="store_true", help="with the model, and no cached vector")
    options = parser.parse_args()
    pages = {name: corpora.markdown(r) for name, r in corpora.load(options.set).documents.items()}
    harness.print_baseline(options.work)
    if "cost" in options.parts:
        for path in options.work.glob("cache/truelore/vectors-*") if options.embed else ():
            path.unlink()
        cost(options.work, pages, options.documents, () if options.embed else ("--keywords",))
    if "gates" in options.parts:
        gates(options.work, pages)
    if "kills" in options.parts:
        kills(options.work, pages, 200)


if __name__ == "__main__":
    main()
