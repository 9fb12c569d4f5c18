"""Read git's blobs, and write the blobs and commits that sync makes."""

import hashlib
import os
import re
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from truelore.core.errors import TrueloreError
from truelore.git.plumbing import Repository, quoted
from truelore.git.runner import Git
from truelore.sync.merge.files import TextFile, text_of

_SCRATCH = b"refs/truelore/draft"
_KEPT_IN_MEMORY = 64 * 1024


class CommitDraft(NamedTuple):
    files: Mapping[str, str]
    message: str
    author: Sequence[str] = ()  # By default, this person.


class SigningError(TrueloreError):
    """The person's settings ask for a signature, and none could be made."""


class ObjectStore:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._reader = Git(repository.root)
        self._read: dict[str, bytes] = {}
        self._made: dict[str, bytes] = {}
        self._unsaved: list[str] = []

    def close(self) -> None:
        self._reader.close()

    def read(self, version: str) -> bytes | None:
        """Return a version's bytes. An absent file is empty; None means the blob is missing."""
        blob = version.partition(" ")[2]
        data = self._made.get(blob, self._read.get(blob)) if blob else b""
        if data is None and (data := self._reader.blob(blob)) and len(data) < _KEPT_IN_MEMORY:
            self._read[blob] = data
        return data

    def text(self, version: str) -> TextFile | None:
        data = self.read(version)
        return None if data is None else text_of(data)

    def lines(self, version: str) -> Sequence[bytes]:
        """Return a version's lines. One that is missing, or is not text, has none."""
        text = self.text(version)
        return text.lines if text else []

    def with_lines(self, version: str, lines: Sequence[bytes]) -> str:
        """Return a version like this one but for its lines. With no text left, it is no file."""
        text = self.text(version)
        if text is None or list(lines) == list(text.lines):
            return version
        if not any(map(bytes.strip, lines)):
            return ""
        try:
            return self.add(text._replace(lines=lines).encode(), version)
        except UnicodeError:  # A line from another version does not fit this one's encoding.
            return version

    def add(self, data: bytes, like: str) -> str:
        """Add a blob, to be written by `save`. Return its version, with the mode of `like`."""
        mode, _, other = like.partition(" ")
        hashed = hashlib.sha256 if len(other) == 64 else hashlib.sha1
        blob = hashed(b"blob %d\0%s" % (len(data), data), usedforsecurity=False).hexdigest()
        if blob not in self._made:
            self._made[blob] = data
            self._unsaved.append(blob)
        return f"{mode} {blob}"

    @cached_property
    def me(self) -> tuple[str, str, str]:
        """This person's name and email, and the time."""
        result = self._repository.attempt("var", "GIT_AUTHOR_IDENT")
        if not (found := re.fullmatch(r"(.*) <(.*)> (\d+ [-+]\d+)\s*", result.output)):
            raise TrueloreError("git does not know who you are. Set user.name and user.email.")
        return found[1], found[2], found[3]

    def save(self) -> None:
        if self._unsaved:
            self.commits("", [])

    def commits(self, parent: str, drafts: Sequence[CommitDraft]) -> list[str]:
        """Write a chain of commits on no branch, with one process, and return their ids."""
        stream = [b"blob\n" + _data(self._made[blob]) for blob in self._unsaved]
        for number, draft in enumerate(drafts, 1):
            stream += [
                b"commit %s\nmark :%d\n" % (_SCRATCH, number),
                b"author %s\ncommitter %s\n" % (_person(draft.author or self.me), _person(self.me)),
                _data(draft.message.encode(errors="replace")),
                f"from {parent}\n".encode() if parent and number == 1 else b"",
            ]
            for path, file in sorted(draft.files.items(), key=lambda item: bool(item[1])):
                stream.append((f"M {file} " if file else "D ").encode() + quoted(path) + b"\n")
            stream.append(b"\nget-mark :%d\n" % number)
        stream.append(b"reset %s\n\ndone\n" % _SCRATCH)  # So that no ref is written.
        options = ("--quiet", "--done", "--date-format=raw-permissive")
        made = self._repository.run("fast-import", *options, stdin=b"".join(stream)).split()
        self._unsaved = []
        return made

    def signed(self, parent: str, made: Sequence[str], drafts: Sequence[CommitDraft]) -> list[str]:
        """Return those commits signed, if the person's settings ask for that."""
        if not self._repository.is_set("commit.gpgsign"):
            return list(made)
        signed = []
        for commit, draft in zip(made, drafts, strict=True):
            names = ("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE")
            parents = ("-p", parent) if parent else ()
            result = self._repository.attempt(
                *("commit-tree", "-S", *parents, f"{commit}^{{tree}}"),
                stdin=draft.message.encode(errors="replace"),
                variables=dict(zip(names, draft.author, strict=False)),
                seconds=3,
            )
            if result.code != 0:
                raise SigningError(f"cannot sign a commit ({result.cause}). Unlock your key")
            signed.append(parent := result.output.strip())
        return signed


def _data(data: bytes) -> bytes:
    return b"data %d\n%s\n" % (len(data), data)


def _person(author: Sequence[str]) -> bytes:
    name, email, date = (re.sub(r"[<>\n]", "", part) for part in author)
    date = date if re.fullmatch(r"\d{1,11} [-+]\d{4}", date) else "0 +0000"
    return os.fsencode(f"{name} <{email}> {date}")
