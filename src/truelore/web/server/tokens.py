"""Bearer tokens. Only their hashes are stored: a token is 256 random bits, so SHA-256 will do."""

import hashlib
import hmac
import os
import re
import secrets
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from truelore.core.errors import DocumentError, TrueloreError
from truelore.project import paths
from truelore.project.project import Project
from truelore.project.source_registry import NAME
from truelore.retrieval.hits import iso_time
from truelore.search.store import PUBLIC, View
from truelore.system import json_records
from truelore.system.lock import locked
from truelore.system.stat import stat_key

FORMAT_VERSION = 1
PATTERN = re.compile(r"truelore_([0-9a-f]{8})_[0-9a-f]{64}")


class Token(NamedTuple):
    id: str  # It is part of the token, and no secret.
    name: str
    company: str
    access: tuple[str, ...]
    created: str
    revoked: str
    sha256: str

    @property
    def view(self) -> View:
        """What the token may see. The access classes in the server's environment do not apply."""
        return View(tuple(sorted({PUBLIC, *self.access})))

    def as_json(self) -> dict[str, Any]:
        fields = dict(zip(self._fields[:5], self, strict=False))
        return fields | {"revoked": self.revoked or None}


def location(project: Project, given: str | None) -> str:
    named = given or os.environ.get("TRUELORE_TOKENS_FILE", "").strip()
    default = os.path.join(paths.clone_state(project), "tokens.json")
    return os.path.realpath(os.path.expanduser(named)) if named else default


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def load(path: str) -> dict[str, Token]:
    if os.path.isfile(path) and not os.path.getsize(path):
        return {}  # It is created empty, with private permissions, before it is first written.
    listed = (json_records.load(path, FORMAT_VERSION) or {"tokens": []}).get("tokens")
    if not isinstance(listed, list) or not all(map(_is_valid, listed)):
        raise DocumentError(path, "it is no valid list of tokens; restore or remove it")
    return {each["id"]: Token(**each | {"access": tuple(each["access"])}) for each in listed}


def _is_valid(fields: Any) -> bool:
    if not isinstance(fields, dict) or fields.keys() != set(Token._fields):
        return False
    access, texts = fields["access"], [fields[name] for name in Token._fields if name != "access"]
    return (
        isinstance(access, list)
        and all(isinstance(text, str) and text.isascii() for text in (*texts, *access))
        and all(map(NAME.fullmatch, (fields["company"], *access)))
    )


@contextmanager
def _editing(path: str) -> Iterator[dict[str, Token]]:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    with locked(f"{path}.lock"):
        known = load(path)
        yield known
        os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        listed = [token._asdict() for token in known.values()]
        json_records.save(path, {"version": FORMAT_VERSION, "tokens": listed})


def create(path: str, name: str, company: str, access: Iterable[str]) -> tuple[Token, str]:
    """Return the record, and the token itself, which is not stored."""
    name, company = name.strip().lower(), company.strip().lower()
    classes = tuple(sorted({PUBLIC, *",".join(access).lower().replace(",", " ").split()}))
    if not all(map(NAME.fullmatch, (name, company, *classes))):
        raise TrueloreError(
            "a token's name, company and classes each take "
            "up to 64 letters, digits, dots and hyphens."
        )
    with _editing(path) as known:
        if any(each.name == name and not each.revoked for each in known.values()):
            raise TrueloreError(f"a token is named {name} already. Revoke it, or choose another.")
        while (number := secrets.token_hex(4)) in known:
            pass
        secret = f"truelore_{number}_{secrets.token_hex(32)}"
        known[number] = Token(
            number, name, company, classes, iso_time(time.time()), "", _hash(secret)
        )
    return known[number], secret


def revoke(path: str, wanted: str) -> Token:
    """`wanted` is an id, a name, or a token that has leaked."""
    wanted = found[1] if (found := PATTERN.fullmatch(wanted.strip())) else wanted.strip().lower()
    with _editing(path) as known:
        named = [each for each in known.values() if each.name == wanted]
        if not (token := known.get(wanted) or (named[-1] if named else None)):
            raise TrueloreError("no token has that id or name. See `truelore token list`.")
        known[token.id] = token._replace(revoked=token.revoked or iso_time(time.time()))
    return known[token.id]


class Keyring:
    """Checks the file for changes on every request, so that a revocation applies at once."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._read: tuple[str | None, dict[str, Token]] = None, {}

    def current(self) -> dict[str, Token]:
        """Raise DocumentError if the file is damaged: then nobody is let in."""
        if (version := stat_key(self._path)) is None or version != self._read[0]:
            self._read = version, load(self._path)
        return self._read[1]

    def find(self, secret: str) -> Token | None:
        if not (found := PATTERN.fullmatch(secret)):
            return None
        token = self.current().get(found[1])
        is_right = hmac.compare_digest(_hash(secret), token.sha256 if token else "-" * 64)
        return token if token and is_right and not token.revoked else None
