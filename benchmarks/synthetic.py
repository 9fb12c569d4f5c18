"""A seeded repository of any size, with a history in which some documented things are removed."""

import random
import subprocess
from pathlib import Path

from harness import git

_WORDS = """
    account audit batch billing cache client config cursor digest event export filter gateway
    handler import index invoice ledger limit message order parser payment queue record refund
    report retry route schema session signal stock stream ticket token upload wallet worker
    """.split()
_FUNCTIONS = {
    "py": "def {name}(value):\n    {local} = value + {number}\n    return {local} * 2\n",
    "ts": "export function {name}(value: number) {{\n"
    "  const {local} = value + {number};\n  return {local} * 2;\n}}\n",
    "go": "func {name}(value int) int {{\n"
    "\t{local} := value + {number}\n\treturn {local} * 2\n}}\n",
}
_FUNCTIONS_PER_FILE = 40
_FILES_PER_DOCUMENT = 20


class Project:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.sources: dict[str, dict[str, str]] = {}  # Path to function name to its text.
        self.paths: list[str] = []
        self.documents: list[str] = []
        self.mentions: list[tuple[str, str]] = []  # Each documented path, and a function in it.

    def _name(self) -> str:
        return "_".join(self.random.sample(_WORDS, 5))

    def _function(self, path: str, name: str) -> str:
        local, number = "_".join(self.random.sample(_WORDS, 2)), self.random.randrange(999)
        return _FUNCTIONS[path.rpartition(".")[2]].format(name=name, local=local, number=number)

    def _text(self, path: str) -> dict[str, str | None]:
        return {path: "\n".join(self.sources[path].values())}

    def add_source(self) -> dict[str, str | None]:
        folder = "/".join(self.random.sample(_WORDS, 2))
        path = f"src/{folder}/{self._name()}.{self.random.choice(list(_FUNCTIONS))}"
        names = [self._name() for _ in range(_FUNCTIONS_PER_FILE)]
        self.sources[path] = {name: self._function(path, name) for name in names}
        self.paths.append(path)
        return self._text(path)

    def _any_source(self) -> str:
        while (path := self.random.choice(self.paths)) not in self.sources:
            pass
        return path

    def edit_source(self) -> dict[str, str | None]:
        path = self._any_source()
        name = self.random.choice(list(self.sources[path]))
        self.sources[path][name] = self._function(path, name)
        return self._text(path)

    def add_document(self) -> dict[str, str | None]:
        lines = [f"# {self._name().replace('_', ' ')}"]
        for _ in range(8):
            path = self._any_source()
            name = self.random.choice(list(self.sources[path]))
            self.mentions.append((path, name))
            prose = " ".join(self.random.choices(_WORDS, k=60))
            lines.append(f"## {name.replace('_', ' ')}\n\n{prose}.\n\nCall `{name}()` in `{path}`.")
        if self.documents:
            lines.append(f"See [more]({self.random.choice(self.documents).removeprefix('docs/')}).")
        self.documents.append(f"docs/guide{len(self.documents)}.md")
        changes = {self.documents[-1]: "\n\n".join(lines) + "\n"}
        if len(self.documents) == 1:  # The peers read agents' instruction files alone.
            changes["AGENTS.md"] = changes[self.documents[0]]
        return changes

    def break_a_mention(self) -> dict[str, str | None]:
        path, name = self.random.choice(self.mentions)
        if name not in self.sources.get(path, ()):
            return {}
        if self.random.random() < 0.5:
            del self.sources[path][name]
            return self._text(path)
        moved = path.replace("src/", "lib/", 1)
        self.sources[moved] = self.sources.pop(path)
        self.paths.append(moved)
        return {path: None} | self._text(moved)


def build(folder: Path, size: int) -> Path:
    """Create a repository of `size` files and `size` commits, unless it is there already."""
    if folder.exists():
        return folder
    folder.mkdir(parents=True)
    git(folder, "init", "-q", "-b", "main")
    project = Project(seed=size)
    with subprocess.Popen(
        ["git", "-C", folder, "fast-import", "--quiet"], stdin=subprocess.PIPE
    ) as importer:
        for number in range(1, size + 1):
            changes = (
                project.add_source() if number % _FILES_PER_DOCUMENT else project.add_document()
            )
            changes |= project.edit_source() | project.edit_source()
            if number % 50 == 0:
                changes |= project.break_a_mention()
            importer.stdin.write(_commit(number, changes).encode())
    git(folder, "repack", "-adfq")
    git(folder, "reset", "-q", "--hard")
    return folder


def _commit(number: int, changes: dict[str, str | None]) -> str:
    seconds, message = 1_700_000_000 + number * 3600, f"Change {number}"
    lines = [f"commit refs/heads/main\ncommitter Benchmark <> {seconds} +0000"]
    lines.append(f"data {len(message)}\n{message}")
    for path, text in changes.items():
        lines.append(
            f"D {path}" if text is None else f"M 644 inline {path}\ndata {len(text)}\n{text}"
        )
    return "\n".join(lines) + "\n"
