"""The documents at the tip of one branch or tag of a git repository."""

import os
import re
from collections.abc import Collection, Sequence
from contextlib import ExitStack, suppress

from truelore.git import file_listing
from truelore.git.process import GitError
from truelore.git.runner import Git
from truelore.refresh.converters.registry import is_supported
from truelore.refresh.sources import etag_cache, git_clone
from truelore.refresh.sources.base import MAX_BYTES, TOO_LARGE, Answer, Fetched, Place, Unavailable
from truelore.refresh.sources.folder import printable
from truelore.refresh.sources.scope import holds_path


class GitOrigin:
    def __init__(self, place: Place, deadline: float) -> None:
        self._place, self._deadline = place, deadline
        self._cleanup = ExitStack()
        self._git: Git | None = None
        self._ref = self._tip = ""
        self._blobs: dict[str, str] = {}  # Each document's blob id.
        self._changed: set[str] = set()  # Blobs that the last listing did not have.
        self._sizes: dict[str, int] = {}  # Of the objects in the clone.
        self._failure: Unavailable | None = None
        self._attempts = 0
        self.unlisted: Sequence[str] = ()

    def list(self) -> dict[str, str]:
        self.close()
        self._ref, self._tip = self._resolve()
        known: tuple[str, dict[str, str]] = etag_cache.recall(self._place) or ("", {})
        tip, before = known
        blobs = before
        if tip != self._tip:
            git = self._clone(with_blobs=False)
            try:
                self._tip = git.run("rev-parse", "FETCH_HEAD").strip()
                files = file_listing.of_commit(git, self._tip)
            except GitError as error:
                raise Unavailable(str(error)) from None
            blobs = {
                path: blob
                for path, blob in files.versions.items()
                if is_supported(path) and path not in files.symlinks
                if holds_path(self._place, path)
            }
            etag_cache.remember(self._place, (self._tip, blobs))
        self._blobs = {path: blob for path, blob in blobs.items() if path.isprintable()}
        self.unlisted = [printable(path) for path in blobs if not path.isprintable()]
        self._changed = set(blobs.values()) - set(before.values())
        if not self._blobs:
            raise Unavailable(f"{self._place.location} holds no document that can be read")
        return dict(self._blobs)

    def _resolve(self) -> tuple[str, str]:
        """Return the full name of the approved ref, and the object that it points to."""
        ref = self._place.ref or "HEAD"
        if re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", ref):
            return ref, ref
        is_full = ref == "HEAD" or ref.startswith("refs/")
        names = [ref] if is_full else [f"refs/heads/{ref}", f"refs/tags/{ref}"]
        asking = ["ls-remote", "--", self._place.location, *names]
        lines = git_clone.run(os.devnull, asking, self._deadline).splitlines()
        tips = {name: tip for tip, _, name in (line.partition("\t") for line in lines)}
        for name in names:
            if name in tips:
                return name, tips[name]
        raise Unavailable(f"{self._place.location} has no branch or tag {ref}")

    def _clone(self, with_blobs: bool) -> Git:
        self.close()
        try:
            folder = git_clone.new_folder(self._cleanup)
        except OSError as error:
            raise Unavailable(f"cannot make a temporary clone ({error.strerror})") from None
        hashing = ["--object-format=sha256"] if len(self._tip) == 64 else []
        only_names = [] if with_blobs else ["--filter=blob:none"]
        for command in (
            ["init", "-q", "--bare", "--template=", *hashing],
            ["config", "remote.origin.url", self._place.location],
            ["fetch", "-q", "--no-tags", "--depth=1", *only_names, "origin", "--", self._ref],
        ):
            git_clone.run(folder, command, self._deadline)
        self._git = Git(os.path.dirname(folder))  # Or `safe.bareRepository` might refuse it.
        self._cleanup.callback(self._git.close)
        self._count(self._git)
        return self._git

    def _count(self, git: Git) -> None:
        asking = ["cat-file", "--batch-all-objects", "--batch-check=%(objectname) %(objectsize)"]
        lines = git_clone.run(f"{git.root}/.git", asking, self._deadline).splitlines()
        self._sizes = {name: int(size) for name, size in map(str.split, lines)}
        git.close()  # Its reader knows only the older packs.

    def fetch(self, name: str, validator: str = "") -> Fetched | Answer:
        if not holds_path(self._place, name):
            raise Unavailable(f"{name} lies outside the approved scope")
        blob = (self._blobs or self.list()).get(name)
        if blob is None:
            return Answer.GONE
        if blob == validator:
            return Answer.UNCHANGED
        if blob not in self._sizes:
            self._download(self._changed if blob in self._changed else set(self._blobs.values()))
        if self._sizes.get(blob, 0) > MAX_BYTES:
            raise Unavailable(f"{name}: {TOO_LARGE}")
        data = self._git.blob(blob) if self._git and blob in self._sizes else None
        if data is None:
            raise Unavailable(f"{self._place.location} changed while {name} was being read")
        return Fetched(data, "", blob)

    def _download(self, blobs: Collection[str]) -> None:
        """Get many blobs at once. A failure is not repeated for each of their documents."""
        if self._failure:
            raise self._failure
        try:
            git = self._git or self._clone(with_blobs=False)
            if missing := "".join(f"{blob}\n" for blob in blobs if blob not in self._sizes):
                with suppress(Unavailable):  # Not every server hands out single objects.
                    asking = ["fetch", "-q", "--no-tags", "--filter=blob:none", "--stdin", "origin"]
                    git_clone.run(f"{git.root}/.git", asking, self._deadline, missing)
                    self._count(git)
            if not all(blob in self._sizes for blob in blobs):
                self._clone(with_blobs=True)
                self._failure = Unavailable(f"{self._place.location} changed as it was being read")
        except Unavailable as error:
            self._attempts += 1
            if error.retry_after is None or self._attempts > 2:
                self._failure = Unavailable(str(error))
            raise

    def close(self) -> None:
        self._cleanup.close()
        self._git, self._sizes = None, {}
