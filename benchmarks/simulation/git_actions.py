"""What people do with git, in their clones and on the host. None of it is meant as an edit."""

from simulation import documents
from simulation.documents import note_of
from simulation.people import Person, Stash, Teammate
from simulation.repository import EXCHANGE, MAIN


def write_code(person: Teammate) -> None:
    person.write(path := f"{person.name}.py", f"private = {person.world.number()}\n".encode())
    person.touch([path])


def commit(person: Teammate) -> None:
    """Nobody commits on the default branch, which is closed."""
    if person.is_on_main():
        person.git("switch", "-qc", f"work{person.world.number()}")
    person.git("add", "-A")
    person.works("commit", "-qm", f"Work {person.world.number()}")


def amend(person: Teammate) -> None:
    if not person.works("merge-base", "--is-ancestor", "HEAD", "origin/main"):
        person.git("add", "-A")
        person.git("commit", "-q", "--amend", "--allow-empty", "--no-edit")


def switch(person: Teammate) -> None:
    world = person.world
    known = person.git("branch", "--format=%(refname:short)").split()
    fresh = ("-c", f"work{world.number()}")
    targets = [fresh, (*fresh, "origin/main"), ("main",), (world.random.choice(known),)]
    command = ("switch", "-q", *world.random.choice(targets))
    if not _run(person, *command):
        _clear(person)
        _run(person, *command)
    if person.is_on_main():
        _run(person, "pull", "-q", "--ff-only")


def merge(person: Teammate) -> None:
    _clear(person)
    with person.using_git("merge origin/main"):
        if not person.works("merge", "-q", "--no-edit", "origin/main"):
            person.driver.turn()  # A turn can end in the middle of a merge.
            _take_a_side(person)
            person.git("commit", "-q", "--no-edit")


def rebase(person: Teammate) -> None:
    _clear(person)
    with person.using_git("rebase origin/main"):
        done = person.attempt("rebase", "-q", "origin/main")
        while done.returncode and person.unmerged():
            _take_a_side(person)
            done = person.attempt("rebase", "--continue")
        if done.returncode:
            person.git("rebase", "--abort")


def reset(person: Teammate) -> None:
    choose = person.world.random.choice
    mode = choose(("--hard", "--hard", "--mixed", "--soft"))
    target = "HEAD" if person.is_on_main() else choose(("HEAD", "HEAD~", "HEAD~2", "origin/main"))
    _run(person, "reset", "-q", mode, target)


def restore(person: Teammate) -> None:
    choose = person.world.random.choice
    _run(person, "restore", "--", choose((".", choose([".", *person.files()]))))


def check_out_file(person: Teammate) -> None:
    choose = person.world.random.choice
    source = choose(("HEAD~", "origin/main"))
    _run(person, "checkout", source, "--", choose((".", choose([".", *person.files()]))))


def restore_source(person: Teammate) -> None:
    """This leaves no trace in git, so nothing tells it from undoing or deleting by hand."""
    choose = person.world.random.choice
    source = choose(("--source=HEAD~", "--source=origin/main"))
    _run(person, "restore", source, "--", choose((".", choose([".", *person.files()]))))


def clean(person: Teammate) -> None:
    _run(person, "clean", "-qfd")


def revert(person: Teammate) -> None:
    _clear(person)
    if commits := person.git("rev-list", "-3", "--no-merges", "origin/main..HEAD").split():
        with person.using_git("revert"):
            if not person.works("revert", "--no-edit", person.world.random.choice(commits)):
                _take_a_side(person)
                person.works("commit", "-q", "--no-edit")
                person.git("revert", "--quit")


def stash_and_pop(person: Teammate) -> None:
    if not person.stash:
        with person.using_git("stash, and pop at once"):
            if _push_stash(person):
                person.git("stash", "pop", "-q")


def stash(person: Teammate) -> None:
    """Put work aside for some rounds. `unstash` ends that."""
    if not person.stash:
        with person.using_git("stash"):
            is_stashed = _push_stash(person)
        if is_stashed:
            listed = person.git("diff", "--name-only", "--no-renames", "-z", "stash^", "stash")
            listed += person.attempt("ls-tree", "-r", "--name-only", "-z", "stash^3").stdout
            person.stash = Stash(set(listed.split("\0")[:-1]))


def unstash(person: Teammate) -> None:
    stashed, person.stash, journal = person.stash, None, person.world.journal
    if person.world.chance(0.25):
        journal.say(f"  {person.name} runs git stash drop")
        person.git("stash", "drop", "-q")
        return
    with person.using_git("stash pop"):
        done = person.attempt("stash", "pop")
        conflicts = person.unmerged()
        if done.returncode:
            _take_a_side(person)
            person.git("reset", "-q")
            person.git("stash", "drop", "-q")
    if stashed.must_apply:
        journal.counts["stash pops checked"] += 1
        if done.returncode:
            said = " ".join([*conflicts, *done.stderr.split()])
            journal.fail("stash pop failed", f"{person.name}: {said}", note_of(said))


def pull_request(person: Teammate, host: Person) -> None:
    """Sync, and have the host merge the branch. It may conflict only where sync said so."""
    if person.is_on_main() or person.is_offline:
        return
    world = person.world
    person.turn()
    person.prompt()
    status = person.driver.report("sync", "status")
    host.git("fetch", "-q", str(person.folder), "HEAD")
    way = world.random.choice(("--squash", "--squash", "--no-ff"))
    if host.works("merge", way, "--no-commit", "FETCH_HEAD"):
        if _publish_if_sound(host, f"Pull request of {person.name} ({way})"):
            world.pull_requests.append(world.main)
            world.journal.counts["pull requests merged"] += 1
        return
    reported = [*status["contested"], *(held["path"] for held in status["held"])]
    for path in host.unmerged():
        if note_of(path) in map(note_of, reported):
            world.journal.counts["pull request conflicts reported"] += 1
        elif not path.endswith(".py"):
            text = f"{person.name}'s, at step {world.journal.step}, in {path}"
            world.journal.fail("pull requests in conflict", text, note_of(path))
    host.git("reset", "-q", "--hard")


def revert_pull_request(host: Person) -> None:
    if recent := host.world.pull_requests[-3:]:
        host.world.pull_requests.remove(merged := host.world.random.choice(recent))
        if host.works("revert", "--no-commit", "-m1", merged):
            _publish_if_sound(host, "")
        else:
            host.git("reset", "-q", "--hard")


def publish(host: Person, message: str) -> None:
    """Commit and push the host's work tree. Without a `message`, git's own is kept."""
    world = host.world
    host.git("add", "-A")
    host.git("commit", "-q", "--allow-empty", *(("-m", message) if message else ("--no-edit",)))
    host.git("push", "-q", "origin", "HEAD:main")
    world.main = world.remote.tip(MAIN)
    host.last_round = host.files()
    world.oracle.see_edits(host.name, host.last_round)
    world.watch_remote(f" [{message or 'Revert of a pull request'}]")


def delete_exchange(host: Person) -> None:
    host.world.remote.git("update-ref", "-d", EXCHANGE)
    _announce_rewrite(host, "deleted", [])


def force_push(host: Person) -> None:
    world = host.world
    if earlier := world.exchange_tips[-8:-1]:
        world.remote.git("update-ref", EXCHANGE, tip := world.random.choice(earlier))
        kept = world.exchange_tips[: world.exchange_tips.index(tip)]
        _announce_rewrite(host, "forced back", kept)


def _announce_rewrite(host: Person, verb: str, tips: list[str]) -> None:
    host.world.journal.announce(f"  the exchange branch is {verb}")
    host.world.exchange_tips = tips
    host.world.watch_remote()


def _publish_if_sound(host: Person, message: str) -> bool:
    """Git can merge without a conflict and still break a file. Checks on the host refuse that."""
    for path, data in host.files().items():
        if defect := documents.defect(path, data):
            if defect[0] == "markers":
                host.world.check_files({path: data}, "in a pull request that git merged")
            host.world.journal.counts["pull requests that git would break"] += 1
            host.git("reset", "-q", "--hard")
            return False
    publish(host, message)
    return True


def _run(person: Teammate, *arguments: str) -> bool:
    with person.using_git(" ".join(word for word in arguments if word != "-q")):
        return person.works(*arguments)


def _push_stash(person: Teammate) -> bool:
    untracked = ["-u"] if person.world.chance(0.5) else []
    return "Saved" in person.attempt("stash", *untracked).stdout


def _clear(person: Teammate) -> None:
    """Fetch, and make the work tree clean by a commit or, out of ordinary work, by force."""
    world = person.world
    person.works("fetch", "-q", "origin", "main")
    if world.is_ordinary or person.is_released or world.chance(0.6):
        commit(person)
        return
    if world.chance(0.8):
        person.turn()
    with person.using_git("reset --hard, and clean"):
        person.git("reset", "-q", "--hard")
        person.git("clean", "-qfd")


def _take_a_side(person: Teammate) -> None:
    """Resolve conflicts as carelessly as a person in a hurry, but leave no markers."""
    side = person.world.random.choice(("--ours", "--theirs"))
    for path in person.unmerged():
        if not person.works("checkout", side, "--", path):
            person.git("rm", "-qf", "--", path)
    for path, data in person.files().items():  # After two renames, both sides have markers.
        if documents.defect(path, data) and not person.works("checkout", "HEAD", "--", path):
            (person.folder / path).unlink()
    person.git("add", "-A")
