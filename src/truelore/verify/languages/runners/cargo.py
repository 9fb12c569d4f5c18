"""What a Cargo command can name: an alias, a package of the workspace, or a target."""

from functools import partial

from truelore.verify.languages import base
from truelore.verify.languages.base import Invocation, TaskRunner, Tasks

_BUILT_IN = (
    "[bcdrt]|add|bench|build|check|clean|clippy|doc|fetch|fix|fmt|init|install|metadata|new|package"
    "|publish|remove|run|rustc|search|test|tree|uninstall|update|vendor"
)


def _aliases(text: str) -> Tasks:
    return Tasks(base.bodies(base.table(base.toml(text), "alias")), is_complete=False)


def _names(sections: tuple[str, ...], text: str) -> Tasks:
    manifest = base.toml(text)
    names: dict[str, str] = {}
    for section in sections:
        entries = manifest.get(section)
        for entry in map(base.table, entries if isinstance(entries, list) else [entries]):
            names |= dict.fromkeys(base.strings(entry.get("name")), str(entry.get("path", "")))
    return Tasks(names, is_complete=False)


def _selector(noun: str, options: str, sections: tuple[str, ...], folder: str = "") -> TaskRunner:
    endings = (".rs", "/main.rs") if folder else ()
    return TaskRunner(
        name=f"cargo {noun}",
        programs="cargo",
        noun=noun,
        files=r"Cargo\.toml",
        fragments=r"Cargo\.toml",  # A workspace runs its members' targets.
        parse=partial(_names, sections),
        invocation=lambda _, words: None if words[0] in ("new", "init") else Invocation(weak=True),
        task_options=options,
        task_files=lambda name: [f"{folder}/{name}{ending}" for ending in endings],
    )


RUNNERS = [
    TaskRunner(
        name="cargo alias",
        programs="cargo",
        noun="alias",
        files=r"config\.toml",
        fragments=r"config\.toml",  # It lies in `.cargo`, not where the command is run.
        parse=_aliases,
        invocation=lambda _, __: Invocation(weak=True),
        takes_paths=True,
        built_in=_BUILT_IN,
        spelling=lambda name: f"cargo-{name}",  # An installed program has taken the alias's place.
    ),
    _selector("package", "-p --package", ("package",)),
    _selector("binary", "--bin", ("bin", "package"), "src/bin"),
    _selector("example", "--example", ("example",), "examples"),
    _selector("benchmark", "--bench", ("bench",), "benches"),
    _selector("test", "--test", ("test",), "tests"),
]
