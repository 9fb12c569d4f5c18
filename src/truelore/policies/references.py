"""The paths, repositories and workers that a policy's Rule names, and whether they still exist.

A vault has no history that could tell a deleted path from an example. So a missing path counts
only if it starts in a folder that such a tree really has, or if it existed at an earlier pulse.
"""

import os
import re
from collections.abc import Iterator, Set
from itertools import chain
from typing import Any, NamedTuple

from truelore.policies.loader import Policy
from truelore.project import paths, vaults
from truelore.project.presets import hq
from truelore.verify.filters.sentence_context import is_placeholder

PATH, REPO, WORKER = "path", "repo", "worker"
_USUAL_FOLDERS = frozenset(
    "scripts bin docs tools config knowledge policies settings workers".split()
)
_PATH = re.compile(
    r"(?<![\w/~.{}<>$*@:-])(?:\./)?[\w.][\w.{}<>$*-]*+(?:/(?:[^\s`'\"()\[\];|,]|,(?=\w))*+)?"
)
_GENERATED = re.compile(
    rf"{hq.RUNTIME_PATHS}|/(?:state|worktrees|cache|tmp|logs?)(?:/|$)|\.(?:log|jsonl)$"
)
_PLACEHOLDER = re.compile(
    r"[{}<>*$…]|\.\.|\b(?:foo|bar|baz|my-\w+|your-\w+|example|xxx+|YYYY|NN+)\b"
)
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
    r"`([\w.-]+)` repo(?:sitory)?\b|\brepo(?:sitory)?:? `([\w.-]+)`"
    rf"|\b(?:{'|'.join(hq.REPOSITORY_FOLDERS)})/([\w.{{<-]+)"
)
_PATH_ENDING = re.compile(r"(?::\d+|#[\w-]*|[.:*]+(?<!/\*))*$")  # A line, anchor or punctuation.

_Mentions = Iterator[tuple[str, str, int, bool]]  # Kind, name, offset, and whether it exists.


class Reference(NamedTuple):
    kind: str
    name: str
    line: int
    exists: bool

    @property
    def key(self) -> str:
        return f"{self.kind} {self.name}"


class ReferenceResolver:
    """Finds a policy's references, and looks them up on disk, in the manifest and the registry."""

    def __init__(self, root: str, home: str, company: str | None, seen: Set[str]) -> None:
        """`seen` has the `key` of each reference that existed at an earlier pulse."""
        self._root, self._home, self._seen = root, home, seen
        self._bases = [home, *([f"{home}/{hq.company_folder(company)}"] if company else [])]
        self._workers = vaults.workers(home)
        self._known_workers = vaults.workers_on_disk(home) | (self._workers or set())
        self._known_workers |= {key.partition(" ")[2] for key in seen if key.startswith(WORKER)}
        companies = vaults.companies(home)
        entries = [companies[company]] if company in companies else list(companies.values())
        self._repos: set[str] | None = None  # None, as for workers, if there is no list.
        if any("repos" in entry for entry in entries):
            self._repos = {name for entry in entries for name in _base_names(entry, "repos")}

    def references(self, policy: Policy) -> list[Reference]:
        start, end = policy.rule_span
        text, found = policy.document.text[start:end], dict[tuple[str, str], Reference]()
        paths_named = chain(self._links(policy, text), self._paths(text))
        mentions = chain(paths_named, self._named_workers(text), self._named_repos(text))
        for kind, name, at, exists in mentions:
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
            if known is None:
                continue
            for key in keys:
                for name in _base_names({key: policy.get(key)}, key):
                    found.append(Reference(kind, name, policy.line_of(key), name in known))
        return found

    def _links(self, policy: Policy, text: str) -> _Mentions:
        for link in re.finditer(r"\]\((\.\.?/[\w./-]+|[\w.-]+\.md)(?:#[\w-]*)?\)", text):
            path = os.path.join(paths.path_of(self._root, os.path.dirname(policy.path)), link[1])
            exists = os.path.lexists(path) or os.path.lexists(f"{self._home}/{link[1]}")
            yield PATH, link[1], link.start(), exists

    def _paths(self, text: str) -> _Mentions:
        for match in _PATH.finditer(text):
            name = _PATH_ENDING.sub("", match[0][:300]).removeprefix("./")
            if (
                not re.search(r"/|\w\.\w", name)
                or _PLACEHOLDER.search(name)
                or is_placeholder(name)
            ):
                continue
            exists = any(map(os.path.lexists, self._candidates(name.rstrip("/"))))
            before = text[max(0, match.start() - 60) : match.start()]
            if exists or f"{PATH} {name}" in self._seen or self._should_exist(name, before):
                yield PATH, name, match.start(), exists

    def _candidates(self, name: str) -> list[str]:
        return [os.path.join(base, name) for base in self._bases]

    def _should_exist(self, name: str, before: str) -> bool:
        """Tell a missing path from an example, by its form and by the text `before` it."""
        first, slash, _ = name.partition("/")
        if not slash or first == hq.REPOSITORIES:
            return False
        if _GENERATED.search(name) or _NEED_NOT_EXIST.search(before):
            return False
        is_a_file = bool(re.search(r"\.[A-Za-z]\w*$", name))
        if not (is_a_file or name.endswith("/") or before.endswith("`")):
            return False  # Prose has slashes too, as in "test/e2e".
        parents = self._candidates(os.path.dirname(name.rstrip("/")))
        if _EXAMPLE.search(before) and not any(map(os.path.isdir, parents)):
            return False
        is_here = any(map(os.path.isdir, self._candidates(first)))
        return first in hq.TOP_FOLDERS or is_here or (is_a_file and first in _USUAL_FOLDERS)

    def _named_workers(self, text: str) -> _Mentions:
        if self._workers is None:
            return
        explicit = [("".join(filter(None, m.groups())), m.start()) for m in _WORKER.finditer(text)]
        spans = re.finditer(r"`([\w-]+)`|(?<![\w/.-])([a-z]+(?:-[a-z]+)+)(?![\w/-])", text)
        known = [(m[1] or m[2], m.start()) for m in spans if (m[1] or m[2]) in self._known_workers]
        for name, at in (*explicit, *known):
            if not _PLACEHOLDER.search(name):
                yield WORKER, name, at, name in self._workers

    def _named_repos(self, text: str) -> _Mentions:
        if self._repos is None:
            return
        for match in _REPO.finditer(text):
            name, before = "".join(filter(None, match.groups())).rstrip("."), text[: match.start()]
            is_in_code_block = before.count("```") % 2 == 1
            is_example = is_in_code_block or _EXAMPLE.search(before[-60:])
            counts = not is_example or f"{REPO} {name}" in self._seen
            if name and counts and not _PLACEHOLDER.search(name):
                yield REPO, name, match.start(), name in self._repos


def _base_names(entry: dict[str, Any], key: str) -> list[str]:
    return [path.rstrip("/").rpartition("/")[2] for path in vaults.listed(entry, key)]
