"""The `git` kind of source: the documents at the tip of one branch or tag."""

import os
import re
from collections.abc import Collection
from contextlib import ExitStack, suppress
from urllib.parse import unquote

from truelore.git import file_listing
from truelore.git.process import GitError
from truelore.git.runner import Git
from truelore.refresh.converters.registry import is_supported
from truelore.refresh.sources import base, git_clone, scope, urls
from truelore.refresh.sources.base import Address, Fetched, FetchStatus, SourceSpec, Unavailable
from truelore.refresh.sources.folder import printable

_GIT_URL = re.compile(r"(?:https?|git|ssh)://(?:\w[\w.-]*@)?[\w\[][^\s@]*")
_FORGE = re.compile(
    r"(https://(?:github\.com|gitlab\.com|bitbucket\.org|codeberg\.org)/[\w.-]+/[\w.-]+)"
    r"(?:(?:/-)?/(?:tree|blob)/([^/]+)(/[^?]+?)?)?/?"
)
_REF = re.compile(r"(?:\w[\w./+@-]*)?")


class GitConnector(base.Connector):
    def __init__(self, spec: SourceSpec, deadline: float = 0) -> None:
        super().__init__(spec, deadline)
        self._cleanup = ExitStack()
        self._git: Git | None = None
        self._ref = self._tip = ""
        self._blobs: dict[str, str] = {}  # Each document's blob id.
        self._changed: set[str] = set()  # Blobs that the last listing did not have.
        self._sizes: dict[str, int] = {}  # Of the objects in the clone.
        self._failure: Unavailable | None = None
        self._attempts = 0

    @staticmethod
    def recognize(address: Address) -> SourceSpec | None:
        location, ref = address.location, address.fragment or ""
        if address.scheme == "file":
            is_bare = all(os.path.exists(f"{location}/{n}") for n in ("HEAD", "objects", "refs"))
            # A work tree is read as a folder, unless it is named by URL or with a ref.
            if is_bare or (address.fragment is not None and os.path.exists(f"{location}/.git")):
                return SourceSpec("git", location, ref)
        elif address.scheme in ("git", "ssh", "git+ssh", "git+http", "git+https"):
            return SourceSpec("git", location.removeprefix("git+"), ref)
        elif forge := _FORGE.fullmatch(location):
            ref = ref if location.endswith(".git") else unquote(forge[2] or "")
            return SourceSpec("git", forge[1], ref, (unquote(forge[3]),) if forge[3] else ())
        elif address.is_web and re.search(r"\.git/*$|/_git/", urls.path_of(location)):
            return SourceSpec("git", location.rstrip("/"), ref)
        return None

    @staticmethod
    def problem(spec: SourceSpec) -> str | None:
        is_remote = _GIT_URL.fullmatch(spec.location) or urls.SSH_SHORTHAND.fullmatch(spec.location)
        if not (is_remote or os.path.isabs(spec.location)):
            return f"{spec.location!r} is not the address of a git repository"
        return None if _REF.fullmatch(spec.ref) else f"{spec.ref!r} is not a branch or tag name"

    def contains(self, name: str) -> bool:
        return scope.contains_file(self.spec, name)

    def list(self) -> dict[str, str]:
        self.close()
        self._ref, self._tip = self._resolve()
        cached: tuple[str, dict[str, str]] = self.cached_listing() or ("", {})
        tip, before = cached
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
                if is_supported(path) and path not in files.symlinks and self.contains(path)
            }
            self.cache_listing((self._tip, blobs))
        self._blobs = {path: blob for path, blob in blobs.items() if path.isprintable()}
        self.unlisted = tuple(printable(path) for path in blobs if not path.isprintable())
        self._changed = set(blobs.values()) - set(before.values())
        if not self._blobs:
            raise Unavailable(f"{self.spec.location} holds no document that can be read")
        return dict(self._blobs)

    def _resolve(self) -> tuple[str, str]:
        """Return the full name of the approved ref, and the object that it points to."""
        ref = self.spec.ref or "HEAD"
        if re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", ref):
            return ref, ref
        is_full = ref == "HEAD" or ref.startswith("refs/")
        names = [ref] if is_full else [f"refs/heads/{ref}", f"refs/tags/{ref}"]
        command = ["ls-remote", "--", self.spec.location, *names]
        lines = git_clone.run(os.devnull, command, self.deadline).splitlines()
        tips = {name: tip for tip, _, name in (line.partition("\t") for line in lines)}
        for name in names:
            if name in tips:
                return name, tips[name]
        raise Unavailable(f"{self.spec.location} has no branch or tag {ref}")

    def _clone(self, with_blobs: bool) -> Git:
        self.close()
        try:
            folder = git_clone.new_folder(self._cleanup)
        except OSError as error:
            raise Unavailable(f"cannot make a temporary clone ({error.strerror})") from None
        hashing = ["--object-format=sha256"] if len(self._tip) == 64 else []
        blob_filter = [] if with_blobs else ["--filter=blob:none"]
        for command in (
            ["init", "-q", "--bare", "--template=", *hashing],
            ["config", "remote.origin.url", self.spec.location],
            ["fetch", "-q", "--no-tags", "--depth=1", *blob_filter, "origin", "--", self._ref],
        ):
            git_clone.run(folder, command, self.deadline)
        self._git = Git(os.path.dirname(folder))  # Or `safe.bareRepository` might refuse it.
        self._cleanup.callback(self._git.close)
        self._read_sizes(self._git)
        return self._git

    def _read_sizes(self, git: Git) -> None:
        command = ["cat-file", "--batch-all-objects", "--batch-check=%(objectname) %(objectsize)"]
        lines = git_clone.run(f"{git.root}/.git", command, self.deadline).splitlines()
        self._sizes = {name: int(size) for name, size in map(str.split, lines)}
        git.close()  # Its `cat-file` process knows only the older packs.

    def fetch(self, name: str, validator: str = "") -> Fetched | FetchStatus:
        if not self.contains(name):
            raise Unavailable(f"{name} lies outside the approved scope")
        blob = (self._blobs or self.list()).get(name)
        if blob is None:
            return FetchStatus.GONE
        if blob == validator:
            return FetchStatus.UNCHANGED
        if blob not in self._sizes:
            self._download(self._changed if blob in self._changed else set(self._blobs.values()))
        if self._sizes.get(blob, 0) > base.MAX_BYTES:
            raise Unavailable(f"{name}: {base.TOO_LARGE}")
        data = self._git.blob(blob) if self._git and blob in self._sizes else None
        if data is None:
            raise Unavailable(f"{self.spec.location} changed while {name} was being read")
        return Fetched(data, "", blob)

    def _download(self, blobs: Collection[str]) -> None:
        """Fetch blobs in one request. A lasting failure is not tried again for each document."""
        if self._failure:
            raise self._failure
        try:
            git = self._git or self._clone(with_blobs=False)
            if missing := "".join(f"{blob}\n" for blob in blobs if blob not in self._sizes):
                with suppress(Unavailable):  # Not every server hands out single objects.
                    command = [
                        "fetch",
                        "-q",
                        "--no-tags",
                        "--filter=blob:none",
                        "--stdin",
                        "origin",
                    ]
                    git_clone.run(f"{git.root}/.git", command, self.deadline, missing)
                    self._read_sizes(git)
            if not all(blob in self._sizes for blob in blobs):
                self._clone(with_blobs=True)
                self._failure = Unavailable(f"{self.spec.location} changed as it was being read")
        except Unavailable as error:
            self._attempts += 1
            if error.retry_after is None or self._attempts > 2:
                self._failure = Unavailable(str(error))
            raise

    def close(self) -> None:
        self._cleanup.close()
        self._git, self._sizes = None, {}
