"""One run: a team takes random steps, comes to rest, and is judged."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from simulation import answers, edits, git_actions
from simulation.documents import changed_paths, note_of
from simulation.drivers import Driver
from simulation.edits import Draft
from simulation.people import HOST, Person, Teammate
from simulation.repository import EXCHANGE, MAIN
from simulation.world import World

# The weight of each action.
EDITS = {
    "add": 16, "add_section": 3, "reword": 10, "edit_back": 4, "remove": 5, "remove_section": 1,
    "repeat": 3, "remove_repeat": 2, "reorder": 4, "rename": 2, "delete": 1, "create": 3,
}  # fmt: skip
ORDINARY = EDITS | {
    "write_code": 4, "commit": 4, "amend": 1, "switch": 6, "merge": 3, "pull_request": 4,
    "prompt": 10, "exchange": 2, "review": 5,
}  # fmt: skip
RISKY = {
    "open_buffer": 5, "rebase": 3, "stash": 3, "stash_and_pop": 3, "reset": 3, "restore": 2,
    "check_out_file": 1, "restore_source": 1, "clean": 1, "revert": 1.5, "kill": 4,
}  # fmt: skip
OUTSIDE = {
    "outage": 3, "direct": 1.5, "revert_pull_request": 1, "delete_exchange": 0.4, "force_push": 0.4,
}  # fmt: skip
ACTIONS = ORDINARY | RISKY | OUTSIDE
USUAL = ACTIONS.keys() - {"restore_source"}  # Sync is known to take that for an edit.
_SMALL_EDITS = (Draft.add, Draft.reword, Draft.remove)
_ROUNDS_TO_SETTLE = 12


class Plan(NamedTuple):
    clones: int
    steps: int
    weights: dict[str, float]
    released: Path | None
    upgrade: bool


class Team:
    def __init__(self, world: World, plan: Plan) -> None:
        self.world, self.plan, self.journal = world, plan, world.journal
        self.host = Person(world, HOST)
        self.host.write("Dockerfile", b"")  # It closes the default branch.
        for suffix in ("md", "md", "json", "yaml", "bin", *["md"] * plan.clones):
            edits.create(self.host, suffix)
        git_actions.publish(self.host, "Start")
        self.people = [
            Teammate(world, f"clone{number}", None if number else plan.released)
            for number in range(plan.clones)
        ]

    def run(self) -> None:
        for step in range(1, self.plan.steps + 1):
            self.journal.step = step
            if self.plan.upgrade and step == self.plan.steps // 2:
                self._upgrade(self.people[0])
            self._step(self.world.random.choice(self.people))
        self.journal.step += 1
        self._settle()
        self._judge()

    def _step(self, person: Teammate) -> None:
        world = self.world
        name, action = self._choose(person)
        world.tick()
        self.journal.say(f"{person.name}: {name}")
        if name in EDITS and world.chance(0.5):
            person.prompt()
        action()
        is_round = name in ("kill", "prompt", "exchange", "pull_request")
        if not is_round and name != "open_buffer" and world.chance(0.6):
            person.turn()

    def _choose(self, person: Teammate) -> tuple[str, Callable[[], object]]:
        world, files = self.world, person.files()
        if person.stash and world.chance(0.4):
            return "unstash", partial(git_actions.unstash, person)
        stale = [path for path, data in person.buffers.items() if files.get(path) != data]
        if stale and world.chance(0.5):
            change = world.random.choice(_SMALL_EDITS)
            return "save_buffer", partial(edits.edit, person, change, stale[0])
        weights = {
            name: weight
            for name, weight in self.plan.weights.items()
            if not (person.is_released and name in RISKY)
        }
        name = world.random.choices(list(weights), list(weights.values()))[0]
        others = {
            "create": partial(edits.create, person),
            "open_buffer": partial(edits.open_buffer, person),
            "prompt": person.prompt,
            "exchange": person.exchange,
            "review": partial(answers.review, person),
            "kill": partial(self._kill, person),
            "outage": partial(self._outage, person),
            "direct": self._direct,
            "pull_request": partial(git_actions.pull_request, person, self.host),
        }
        if name in others:
            return name, others[name]
        if name in EDITS:
            return name, partial(edits.edit, person, getattr(Draft, name))
        return name, partial(getattr(git_actions, name), self.host if name in OUTSIDE else person)

    def _kill(self, person: Teammate) -> None:
        edits.edit(person, self.world.random.choice(_SMALL_EDITS))
        countdown = self.world.random.randint(1, 100)

        def run() -> None:
            if person.driver.kill(countdown):
                self.journal.counts["killed"] += 1
                self.journal.say(f"  {person.name} is killed at operation {countdown}")

        person.round("round to be killed", run)

    def _outage(self, person: Teammate) -> None:
        offline = [each for each in self.people if each.is_offline]
        if offline and self.world.chance(0.6):
            person = self.world.random.choice(offline)
        person.set_offline(not person.is_offline)

    def _direct(self) -> None:
        edits.edit(self.host, self.world.random.choice((Draft.add, *_SMALL_EDITS)))
        git_actions.publish(self.host, "Edit without sync")

    def _upgrade(self, person: Teammate) -> None:
        """Upgrade with edits in the queue."""
        was_offline = person.is_offline
        person.set_offline(True)
        for change in _SMALL_EDITS:
            edits.edit(person, change)
        person.turn()
        self.journal.announce(f"  {person.name} is upgraded")
        person.driver = Driver(person.folder)
        person.set_offline(was_offline)

    def _settle(self) -> None:
        """Bring everyone online and level with the default branch, and answer every question."""
        self.journal.announce("  everyone comes online, merges and answers")
        for person in self.people:
            person.set_offline(False)
            if person.stash:
                git_actions.unstash(person)
            person.turn()
            person.git("switch", "-qc", "last")
            git_actions.merge(person)
        for _ in range(_ROUNDS_TO_SETTLE):
            before, answered = self._state(), 0
            for person in self.people:
                person.prompt()
                answered += answers.review(person)
            if not answered and before == self._state():
                return
        self.journal.fail("faults", f"no rest after {_ROUNDS_TO_SETTLE} rounds each")

    def _state(self) -> object:
        return self.world.remote.tip(EXCHANGE), [person.files() for person in self.people]

    def _judge(self) -> None:
        world, fail = self.world, self.journal.fail
        first, files = self.people[0], self.people[0].files()
        for person in self.people:
            for path in changed_paths(files, person.files()):
                fail("diverged", f"{path} in {first.name} and {person.name}", note_of(path))
            status = person.driver.report("sync", "status")
            waiting = [item["title"] for item in person.inbox()]
            for each in map(str, (*status["problems"], *status["held"], *waiting)):
                fail("faults", f"{person.name} is left with: {each}", note_of(each))
            if not person.works("merge-base", "--is-ancestor", "main", "origin/main"):
                fail("default branch touched", f"{person.name} has commits on it")
        for ref in world.remote.git("for-each-ref", "--format=%(refname)").split():
            if ref not in (MAIN, EXCHANGE):
                fail("code pushed", f"the remote has {ref}")
        world.oracle.judge(files)
