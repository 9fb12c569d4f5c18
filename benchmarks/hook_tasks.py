"""Replay real commits as tasks, and see whether the hooks give the page that had to be corrected.

At each commit's parent, its subject is sent as a prompt. In another conversation, the largest edit
of its most changed source file is announced. A page counts if the commit rewrote or removed a line
of it. Each repository's last state also gets short questions, chores, and prompts about other work.
"""

import json
import os
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import changes
import commit_tasks
import harness
from commit_tasks import Task
from hook_speed import fire, server
from tokenizers import Tokenizer

from truelore.models import embedding
from truelore.project import worktree_snapshot
from truelore.project.project import Project
from truelore.retrieval import indexer
from truelore.retrieval.context import freshness, page_tables
from truelore.search import embed_passages
from truelore.system.lock import locked

_PROMPTS, _QUESTIONS = (
    json.loads(Path(__file__).with_name(f"hook_{name}.json").read_text(encoding="utf-8"))
    for name in ("prompts", "questions")
)
_RECENT = 300  # Commits, from which ordinary ones are drawn.
_ROOT_INSTRUCTIONS = ("CLAUDE.md", "AGENTS.md", ".claude/")


@contextmanager
def _prepared(folder: Path) -> Iterator[None]:
    """Index and embed, and keep the background job from judging every passage of every commit."""
    with Project(str(folder)) as project, closing(indexer.open_store(project)) as store:
        snapshot = worktree_snapshot.take(project)
        indexer.update(project, store, *indexer.outdated(project, store))
        page_tables.update(project, store)
        embed_passages.fill(store, embedding.Embedder())
        freshness.mark_up_to_date(project, store, snapshot)
    with locked(os.path.join(project.cache_folder, "upkeep.lock")):
        yield


def _alone(project: Path, event: str, **fields: object) -> str:
    os.environ["TRUELORE_HOOKS"] = "1"  # A server declines a hook whose settings are not its own.
    try:
        return fire(project, event, **fields).context
    finally:
        del os.environ["TRUELORE_HOOKS"]


def _for_prompt(project: Path, prompt: str) -> dict[str, str]:
    with_server = fire(project, "request", prompt=prompt).context
    return {"with the server": with_server, "without": _alone(project, "request", prompt=prompt)}


def _for_task(project: Path, task: Task) -> dict[str, str]:
    found = {f"Prompt, {k}": context for k, context in _for_prompt(project, task.subject).items()}
    path = {"file_path": str(project / task.file)}
    texts = {"old_string": task.hunks[0].old, "new_string": task.hunks[0].new} if task.hunks else {}
    for title, given in ("Edit", path | texts), ("Edit, with the file's name alone", path):
        call = {"hook_event_name": "PreToolUse", "tool_name": "Edit", "tool_input": given}
        found[title] = _alone(project, "tool", **call) if task.file else ""
    return found


def _gives(context: str, pages) -> bool:
    return any(f"\n{page}:" in context for page in pages)


def _tasks(options, clone: Path, cases: list[dict]) -> list[Task]:
    if options.ordinary:
        drawn = commit_tasks.recent(clone, _RECENT)[: options.ordinary]
        return [commit_tasks.of_commit(clone, commit) for commit, _ in drawn]
    tasks = [commit_tasks.of_commit(clone, case["commit"]) for case in cases]
    return [
        t._replace(corrected=t.corrected | {c["file"]}) for t, c in zip(tasks, cases, strict=True)
    ]


def replay(options, cases: list[dict]) -> list[dict]:
    """The cases are of one repository. Return a record of each call."""
    name, records = changes.name_of(cases[0]), []
    clone, project = options.clones / name, (options.work / "tasks" / name).resolve()
    tasks, labelled = _tasks(options, clone, cases), {c["commit"]: c["file"] for c in cases}
    tasks.sort(key=lambda each: harness.git(clone, "show", "-s", "--format=%ct", each.commit))

    def record(title: str, context: str, is_right: bool, **more: object) -> None:
        records.append(
            {"repo": name, "title": title, "context": context, "right": is_right, **more}
        )

    with _prepared(changes.at_commit(options.clones, cases[0], tasks[0].parent, project)):
        pass
    with server(project):
        for task in tasks:
            with _prepared(changes.at_commit(options.clones, cases[0], task.parent, project)):
                found = _for_task(project, task)
            is_loaded = all(page.startswith(_ROOT_INSTRUCTIONS) for page in task.corrected)
            for title, context in found.items():
                is_labelled = _gives(context, [labelled.get(task.commit)])
                more = {"commit": task.commit, "labelled": is_labelled, "loaded": is_loaded}
                record(title, context, _gives(context, task.corrected), **more)
        if options.ordinary or name not in _QUESTIONS:
            return records
        with _prepared(
            changes.at_commit(options.clones, cases[0], _QUESTIONS[name]["at"], project)
        ):
            groups = {
                "Short question": _QUESTIONS[name]["questions"],
                "Silent on a chore": dict.fromkeys(_PROMPTS["chores"]),
                "Silent on other work": dict.fromkeys(_PROMPTS["tasks"]),
            }
            for title, prompts in groups.items():
                for prompt, pages in prompts.items():
                    for mode, context in _for_prompt(project, prompt).items():
                        is_right = _gives(context, pages) if pages else not context
                        record(f"{title}, {mode}", context, is_right, prompt=prompt)
    return records


def _report(records: list[dict]) -> None:
    counts = Counter()
    for each in records:
        part = changes.part_of(each["repo"])
        columns = {part: each["right"], "all": each["right"]}
        if "commit" in each:
            columns["the labelled page"] = each["labelled"]
            columns |= {} if each["loaded"] else {"not the host's own": each["right"]}
        for column, is_right in columns.items():
            counts.update({(each["title"], column, "of"): 1, (each["title"], column): is_right})
    columns = (*changes.PARTS, "all", "not the host's own", "the labelled page")
    harness.print_table(
        ("", *map(str.capitalize, columns)),
        [
            (title, *(f"{counts[title, c]} of {counts[title, c, 'of']}" for c in columns))
            for title in dict.fromkeys(each["title"] for each in records)
        ],
    )
    tokenizer = Tokenizer.from_file(embedding.MODEL.path("tokenizer.json")).compile()
    sizes = (tokenizer.encode(each["context"], padding=None, truncation=None) for each in records)
    print(f"At most {max(len(each.ids) for each in sizes)} tokens")


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("cases", type=Path, help="the folder of cases")
    parser.add_argument("clones", type=Path, help="a folder of full clones, each under its name")
    parser.add_argument("--only", choices=changes.ONLY)
    parser.add_argument(
        "--ordinary",
        type=int,
        help="replay this many random commits of each instead",
    )
    parser.add_argument("--save", type=Path, help="write what was injected here, to be read")
    options = parser.parse_args()
    os.environ["XDG_CACHE_HOME"] = str(options.work / "cache")
    embedding.MODEL.download()
    cases = changes.chosen(options)
    groups = [
        [case for case in cases if case["repo"] == each]
        for each in sorted({case["repo"] for case in cases})
    ]
    with ProcessPoolExecutor() as pool:
        records = [each for found in pool.map(partial(replay, options), groups) for each in found]
    if options.save:
        options.save.write_text("".join(json.dumps(each) + "\n" for each in records))
    _report(records)


if __name__ == "__main__":
    main()
