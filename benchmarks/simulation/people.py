"""People and their clones. Each change of a work tree is put down to an edit, to git or to sync."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from simulation import documents
from simulation.documents import Files, changed_paths
from simulation.drivers import Driver, ReleasedDriver
from simulation.repository import Repository
from simulation.world import World

HOST = "host"


@dataclass
class Stash:
    paths: set[str]
    must_apply: bool = True  # Its owner has done nothing that could be in the way of a pop.


class Person(Repository):
    """Someone with a clone. The host is one too: it merges pull requests, and has no sync."""

    def __init__(self, world: World, name: str) -> None:
        super().__init__(world.folder / name)
        self.world, self.name = world, name
        self.buffers: Files = {}
        self.renamed: set[str] = set()
        self.stash: Stash | None = None
        Repository(world.folder).git("clone", "-q", str(world.remote.folder), name)
        self.git("config", "user.email", f"{name}@example.invalid")
        self.last_round = self.files()

    def may_edit(self, path: str) -> bool:
        return path in self.world.oracle.paths

    def is_visible(self, phrase: str) -> bool:
        """Tell whether anything but this person's memory would show that `phrase` was here."""
        return True

    def touch(self, paths: list[str]) -> None:
        """The person has changed these files, and their editor reloads them."""
        for path in paths:
            self.buffers.pop(path, None)
            if self.stash and path in self.stash.paths:
                self.stash.must_apply = False

    @contextmanager
    def changing(self, cause: str) -> Iterator[Files]:
        before = self.files()
        yield before
        after = self.files()
        self.world.journal.compare(f"{self.name}'s {cause}", before, after)
        self.touch(changed_paths(before, after))

    @contextmanager
    def using_git(self, command: str) -> Iterator[None]:
        """Around git commands that can change the work tree or the branch."""
        self.world.tick()
        self.world.journal.say(f"  {self.name} runs git {command}")
        with self.changing(f"git {command}") as before:
            yield
        after = self.files()
        self.world.oracle.after_git(self.name, before, after)
        for path in changed_paths(before, after):
            if path in after and documents.defect(path, after[path]):
                self.world.made_by_git.add(after[path])
        if self.stash:
            self.stash.must_apply = False


class Teammate(Person):
    """Someone with sync."""

    def __init__(self, world: World, name: str, released: Path | None) -> None:
        super().__init__(world, name)
        self.driver = ReleasedDriver(self.folder, released) if released else Driver(self.folder)
        self.is_offline = False
        self._questions: set[str] = set()
        self.git("switch", "-qc", f"work{world.number()}")
        self.driver.report("sync", "on")

    @property
    def is_released(self) -> bool:
        return isinstance(self.driver, ReleasedDriver)

    def may_edit(self, path: str) -> bool:
        is_known_to_break = self.is_released and path.endswith((".json", ".yaml"))
        return super().may_edit(path) and not is_known_to_break

    def is_visible(self, phrase: str) -> bool:
        is_left_by_round = phrase in documents.phrases_in(self.last_round)
        return is_left_by_round or self.works("grep", "-qF", phrase, "HEAD")

    def set_offline(self, is_offline: bool) -> None:
        if is_offline != self.is_offline:
            self.world.journal.announce(
                f"  {self.name} goes {'offline' if is_offline else 'online'}"
            )
            for key in ("remote.origin.uploadpack", "remote.origin.receivepack"):
                self.git("config", *((key, "false") if is_offline else ("--unset", key)))
        self.is_offline = is_offline

    def turn(self) -> None:
        self.world.oracle.see_edits(self.name, self.files())
        self.round("turn", self.driver.turn)

    def prompt(self) -> None:
        self.round("prompt", self.driver.prompt)

    def exchange(self) -> None:
        self.world.oracle.see_edits(self.name, self.files())
        self.round("sync now", self.driver.exchange)

    def round(self, name: str, run: Callable[[], object]) -> None:
        world, before = self.world, self.files()
        world.tick()
        world.journal.say(f"  {self.name} has a {name}")
        world.journal.counts["rounds"] += 1
        run()
        self.last_round = after = self.files()
        world.journal.compare(f"sync, in {self.name}'s {name},", before, after)
        written = {path: after[path] for path in changed_paths(before, after) if path in after}
        world.check_files(written, f"after {self.name}'s {name}")
        world.watch_remote()
        if world.is_ordinary:
            self._count_questions()

    def inbox(self) -> list[dict[str, Any]]:
        items = self.driver.report("review", "list")["items"]
        return sorted(items, key=lambda item: (item["kind"], item["title"]))

    def _count_questions(self) -> None:
        journal, items = self.world.journal, self.inbox()
        new = [item for item in items if item["id"] not in self._questions]
        self._questions = {item["id"] for item in items}
        for item in new:
            journal.say(f"  {self.name} is asked: {item['kind']}: {item['title']}")
        if new:
            journal.counts["rounds that ask"] += 1
            journal.counts.update({f"rounds that ask: {_topic(item)}" for item in new})


def _topic(item: dict[str, Any]) -> str:
    is_structured = ".json" in item["title"] or ".yaml" in item["title"]
    return f"{item['kind']} in JSON or YAML" if is_structured else item["kind"]
