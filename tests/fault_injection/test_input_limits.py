"""Input past a limit is refused, within 1 GB of memory."""

import fork_server
import pytest
from folders import ROOT

ALIASES = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n},' * 9}]\n" for n in range(12))
FRONT_MATTER = {
    "aliases": f"---\nk0: &k0 [x]\n{ALIASES}---\n",
    "nesting": f"---\nk: {'[' * 30_000}\n---\n",
    "characters": f"---\nk: {'x' * 70_000}\n---\n",
}
COMMANDS = ["check", "search heron --keywords", "pulse --rules-only", "distill --source ."]


def capped(folder, *arguments, given=""):
    job = fork_server.Job(ROOT, ["-C", folder.path, *arguments], given, max_memory=1 << 30)
    (result,) = fork_server.run(job)
    output = result.out + result.err
    assert (
        "Traceback" not in output and "MemoryError" not in output and "enough memory" not in output
    )
    return result.code, output


def sparse(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "wb") as file:
        file.truncate(3 << 30)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_huge_document_is_named_and_the_rest_are_read(folder, command):
    sparse(folder.write({"a.md": "Staging is called heron.\n"}).path / "huge.md")
    code, output = capped(folder, *command.split())
    assert code == 0 and "huge.md" in output and "5 MB" in output


@pytest.mark.parametrize("limit", FRONT_MATTER)
def test_front_matter_past_a_limit_is_named_and_its_body_read(folder, limit):
    folder.write({"a.md": FRONT_MATTER[limit] + "Staging is called heron.\n"})
    assert limit in capped(folder, "check")[1]
    assert "called heron" in capped(folder, "search", "heron", "--keywords")[1]


@pytest.mark.parametrize(
    "content", [None, "a = " + "[" * 100_000, '{"a":' * 100_000], ids=["huge", "lists", "maps"]
)
@pytest.mark.parametrize(
    ("name", "command"),
    [
        (".truelore/config.toml", "check"),
        (".truelore/baseline.json", "check"),
        (".truelore/sources.json", "refresh"),
        (".claude/settings.json", "init --yes --host claude"),
        ("companies/manifest.yaml", "pulse --company acme"),
        ("given.json", "distill --config given.json"),
        ("given.json", "pulse --input given.json"),
        ("given.json", "distill --source . --proposal given.json"),
        ("given.json", "refresh --import given.json"),
    ],
    ids=lambda value: value[:30],
)
def test_settings_that_are_huge_or_deep_are_refused(folder, name, command, content):
    if content:
        folder.write({name: content})
    else:
        sparse(folder.path / name)
    code, output = capped(folder, *command.split())
    assert code == 2 and name in output, output


@pytest.mark.parametrize("command", ["search", "ask"])
def test_a_long_query_or_batch_is_refused(folder, command):
    folder.write({"a.md": "Staging is called heron.\n"})
    code, output = capped(folder, command, "heron " * 2000)
    assert code == 2 and "10,000" in output
    sparse(folder.path / "queries.txt")
    code, output = capped(folder, command, "--keywords", "--batch", folder.path / "queries.txt")
    assert code == 2 and "queries.txt" in output


def test_a_huge_payload_does_not_block_the_agent(repo):
    given = '{"prompt": "' + "heron " * 3_000_000 + '"}'
    code, output = capped(repo, "hook", "claude", "request", given=given)
    assert code == 0 and "16 MB" in output
