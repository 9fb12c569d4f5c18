"""The paths, repositories and workers that a policy's Rule names, and whether they still exist.

A vault has no history to tell a lost path from an example. So a missing path counts only if it
starts in a folder that such a tree really has, or if an earlier pulse saw it resolve.
"""

import os
import re
from collections.abc import Iterator, Set
from typing import NamedTuple

from truelore.policies.loader import Policy
from truelore.project import paths as places
from truelore.project import vaults
from truelore.project.presets import hq
from truelore.verify.filters.sentence_context import is_placeholder

PATH, REPO, WORKER = "path", "repo", "worker"
_USUAL_FOLDERS = frozenset(
    "scripts bin docs tools config knowledge policies settings workers".split()
)
_PATH = re.compile(
    r"(?<![\w/~.{}<>$*@:-])(?:\./)?[\w.][\w.{}<>$*-]*+(?:/(?:[^\s`'\"()\[\];|,]|,(?=\w))*+)?"
)
_MADE_LATER = re.compile(
    rf"{hq.RUNTIME_PATHS}|/(?:state|worktrees|cache|tmp|logs?)(?:/|$)|\.(?:log|jsonl)$"
)
_UNREAL = re.compile(r"[{}<>*$…]|\.\.|\b(?:foo|bar|baz|my-\w+|your-\w+|example|xxx+|YYYY|NN+)\b")
_EXAMPLE = re.compile(r"(?i)(?:e\.g\.|\b(?:for example|for instance|such as|like))[^.]{0,25}$")
_NEED_NOT_EXIST = re.compile(
    r"(?i)(?:\b(?:else|creates?|creating|generates?|formerly|deleted?|removed|if)\b|, then"
    r"|\bwrites? to)\W{0,4}$"
)
_WORKER = re.compile(
    r"`([a-z][\w-]+)` worker|\b(?:worker:?|/run) `([a-z][\w-]+)`|/run ([a-z][\w-]+)"
    r"|the ([a-z]+(?:-[a-z0-9]+)+) worker\b",
    re.I,
)
_REPO = re.compile(
    r"`([\w.-]+)` repo(?:sitory)?\b|\brepo(?:sitory)?:? `([\w.-]+)`|\brepos/(?:public"
    r"|private)/([\w.{<-]+)"
)


class Reference(NamedTuple):
    kind: str
    name: str
    line: int
    exists: bool

    @property
    def key(self) -> str:
        return f"{self.kind} {self.name}"


class ReferenceResolver:
    """What references are held to."""

    def __init__(self, root: str, home: str, company: str | None, seen: Set[str]) -> None:
        self._root, self._home, self._seen = root, home, seen
        self._bases = [home, *([f"{home}/{hq.company_folder(company)}"] if company else [])]
        self._workers = vaults.workers(home)
        self._once_workers = vaults.workers_on_disk(home) | (self._workers or set())
        self._once_workers |= {key.partition(" ")[2] for key in seen if key.startswith(WORKER)}
        companies = vaults.companies(home)
        entries = [companies[company]] if company in companies else list(companies.values())
        paths = [path for entry in entries for path in vaults.listed(entry, "repos")]
        is_kept = any("repos" in entry for entry in entries)
        self._repos = {path.rstrip("/").rpartition("/")[2] for path in paths} if is_kept else None

    def references(self, policy: Policy) -> list[Reference]:
        start, end = policy.rule
        text, found = policy.document.text[start:end], dict[tuple[str, str], Reference]()
        named = (
            *self._links(policy, text),
            *self._paths(text),
            *self._named_workers(text),
            *self._named_repos(text),
        )
        for kind, name, at, exists in named:
            line = policy.document.line_of(start + at)
            found.setdefault((kind, name), Reference(kind, name, line, exists))
        return list(found.values())

    def declared(self, policy: Policy) -> list[Reference]:
        """Return the repository and worker that a policy's front matter ties it to."""
        found = []
        for kind, known, keys in (
            (REPO, self._repos, ("repo", "repos", "repository")),
            (WORKER, self._workers, ("worker", "workers")),
        ):
            for key in keys if known is not None else ():
                names = [
                    n.rstrip("/").rpartition("/")[2]
                    for n in vaults.listed({key: policy.get(key)}, key)
                ]
                found += [
                    Reference(kind, n, policy.line_of(key), n in (known or ())) for n in names
                ]
        return found

    def _links(self, policy: Policy, text: str) -> Iterator[tuple[str, str, int, bool]]:
        for link in re.finditer(r"\]\((\.\.?/[\w./-]+|[\w.-]+\.md)(?:#[\w-]*)?\)", text):
            path = os.path.join(places.path_of(self._root, os.path.dirname(policy.path)), link[1])
            yield (
                PATH,
                link[1],
                link.start(),
                os.path.lexists(path) or os.path.lexists(f"{self._home}/{link[1]}"),
            )

    def _paths(self, text: str) -> Iterator[tuple[str, str, int, bool]]:
        for match in _PATH.finditer(text):
            name = re.sub(r"(?::\d+|#[\w-]*|[.:*]+(?<!/\*))*$", "", match[0][:300]).removeprefix(
                "./"
            )
            if not re.search(r"/|\w\.\w", name) or _UNREAL.search(name) or is_placeholder(name):
                continue
            exists = any(
                os.path.lexists(os.path.join(base, name.rstrip("/"))) for base in self._bases
            )
            before = text[max(0, match.start() - 60) : match.start()]
            if exists or f"{PATH} {name}" in self._seen or self._should_exist(name, before):
                yield PATH, name, match.start(), exists

    def _should_exist(self, name: str, before: str) -> bool:
        first, slash, _ = name.partition("/")
        is_a_file = bool(re.search(r"\.[A-Za-z]\w*$", name))
        if (
            not slash
            or first == "repos"
            or _MADE_LATER.search(name)
            or _NEED_NOT_EXIST.search(before)
        ):
            return False
        if not (is_a_file or name.endswith("/") or before.endswith("`")):
            return False  # Prose has slashes too, as in "test/e2e".
        parents = [os.path.join(base, os.path.dirname(name.rstrip("/"))) for base in self._bases]
        if _EXAMPLE.search(before) and not any(map(os.path.isdir, parents)):
            return False
        is_here = any(os.path.isdir(os.path.join(base, first)) for base in self._bases)
        return first in hq.TOP_FOLDERS or is_here or (is_a_file and first in _USUAL_FOLDERS)

    def _named_workers(self, text: str) -> Iterator[tuple[str, str, int, bool]]:
        if self._workers is None:
            return
        said = [("".join(filter(None, m.groups())), m.start()) for m in _WORKER.finditer(text)]
        spans = re.finditer(r"`([\w-]+)`|(?<![\w/.-])([a-z]+(?:-[a-z]+)+)(?![\w/-])", text)
        known = [(m[1] or m[2], m.start()) for m in spans if (m[1] or m[2]) in self._once_workers]
        for name, at in (*said, *known):
            if not _UNREAL.search(name):
                yield WORKER, name, at, name in self._workers

    def _named_repos(self, text: str) -> Iterator[tuple[str, str, int, bool]]:
        for match in _REPO.finditer(text) if self._repos is not None else ():
            name, before = "".join(filter(None, match.groups())).rstrip("."), text[: match.start()]
            is_a_sample = before.count("```") % 2 or _EXAMPLE.search(before[-60:])
            if (
                name
                and not _UNREAL.search(name)
                and (not is_a_sample or f"{REPO} {name}" in self._seen)
            ):
                yield REPO, name, match.start(), name in (self._repos or ())
