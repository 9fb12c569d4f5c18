"""Tell whether a name, such as `DB_PASS` or `API key`, is that of a credential."""

import re
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

from truelore.text.credentials import randomness
from truelore.text.credentials.anchors import FOREIGN_PASSWORDS, FOREIGN_TOKENS


class Kind(Enum):
    PASSWORD = "a value that a person may have chosen"
    TOKEN = "a value that is mostly generated"
    KEY = "a word with many other meanings"
    LOGIN = "a token, or a user's name and password"
    USER = "a user's name, which a password may follow"


class Label(NamedTuple):
    kind: Kind
    name: str
    start: int
    end: int
    lead: str  # The end of what stands before it on its line.

    @property
    def is_login(self) -> bool:
        return self.kind in (Kind.LOGIN, Kind.USER)


_PHRASES = {
    "log in": Kind.USER,
    "sign in": Kind.USER,
    "recovery code": Kind.PASSWORD,
    "backup code": Kind.PASSWORD,
}
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-\\"
_REST_OF_NAME = re.compile(
    "|".join((*FOREIGN_PASSWORDS, *FOREIGN_TOKENS, *(f"(?i:{phrase})" for phrase in _PHRASES)))
    + r"|(?:[A-Za-z\dñ]|(?:\\?[_-]){1,2}(?=[A-Za-z\d])|\.(?=[a-z]{1,20} ?[=:])){1,60}"
)
_SQL_PASSWORD = re.compile(r"(?i) (?:with \S+ )?by ")  # What follows IDENTIFIED.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_PASSWORD = re.compile(
    r".*(?:pass(?:words?|wd|phrase|code|wort|e)|(?<!by)(?<!com)(?<!sur)(?<!tres)pass|pwd?)"
    r"|psk|pin|kennwort|contrase(?:na)?|senha|wachtwoord|identified|masterauth"
)
_TOKEN = re.compile(
    r".*(?:secrets?|tokens?|(?:api|access|auth|private)key)|bearer|authorization|cookie"
)
_KEY = re.compile(r"(?:app|account|master|license)?keys?|basic|pat|sig")
_LOGIN = re.compile(r"cred(?:entials?|s)?|logins?|(?:basic)?auth|authenticate")
_USER = re.compile(r"user(?:name)?|connect(?:ion)?|wifi|fi")
_SECRET_KEYS = frozenset(
    """
    api access secret private auth account master signing encryption license licence app client
    application service subscription shared preshared admin session hmac jwt write deploy
    integration routing unseal recovery functions storage webhook consumer ingest
    """.split()
)
# Before the credential's word, these make it a cursor, an id or something public.
_PUBLIC = frozenset(
    """
    next page paging pagination continuation forward backward starting sync block change request
    idempotency sequence cursor lock task csrf xsrf public pub publishable site cache partition
    websocket sort foreign object row hash gpg pgp signature host kms existing set recv receive
    hashed encrypted
    """.split()
)
_OTHER_NAMES = ("ClientToken", "clientToken", "--client-token", "NOPASSWD")  # AWS's, and sudo's.
_MEETING_HOSTS = ("zoom.us/", "zoomgov.com/", "webex.com/", "teams.microsoft.com/", "/meeting/")
# In a link, other tokens mostly select a page.
_QUERY_TOKEN = re.compile(r"(?i)(?:(?:access|auth|api|private|refresh|security|id|bot)[_-]?)?token")
# After it, these make it a fact about a credential.
_METADATA = frozenset(
    """
    id ids name names file files path dir url uri endpoint ref arn type length size policy hash
    hashed digest fingerprint version algorithm alg method mode format field header prefix count
    expiry expiration expires ttl timeout lifetime at date time age env var command cmd provider
    store manager alias label selector namespace pair ring encoder encoding pattern regex crt cert
    certificate ca
    """.split()
)


def around(text: str, at: int) -> Label | None:
    """Return the label that the keyword at this offset is part of."""
    if not (rest := _REST_OF_NAME.match(text, at)):
        return None
    before = text[max(0, at - 120) : at].rpartition("\n")[2]
    lead = before.rstrip(_NAME_CHARACTERS) if text[at].isascii() else before
    start, end = at - len(before) + len(lead), rest.end()
    previous = lead[-21:-1].rpartition(" ")[2].rpartition(".")[2].strip("*_`\"'|(")
    if not (kind := kind_of(text[start:end], previous)) or _is_in_address(
        lead, text[end : end + 1]
    ):
        return None
    name = text[start:end]
    if lead.endswith(("?", "&")) and "token" in name.lower() and not _QUERY_TOKEN.fullmatch(name):
        return None
    if name.lower() == "identified" and not _SQL_PASSWORD.match(text, end):
        return None
    return Label(kind, name, start, end, lead)


def _is_in_address(lead: str, following: str) -> bool:
    """A folder or an ARN only names a secret. A badge and a meeting's link are made for sharing."""
    is_folder = lead.endswith("/") and following == "/"
    is_invitation = lead.endswith(("?", "&")) and any(host in lead for host in _MEETING_HOSTS)
    return (
        is_folder
        or is_invitation
        or lead.endswith(".svg?")
        or ("arn:" in lead and lead.endswith(":"))
    )


@lru_cache(maxsize=4096)
def kind_of(name: str, previous_word: str = "") -> Kind | None:
    """Return what `name` is the label of. The word before it qualifies a name of one word."""
    if name in FOREIGN_PASSWORDS:
        return Kind.PASSWORD
    if name.lower() in _PHRASES:
        return _PHRASES[name.lower()]
    if name in FOREIGN_TOKENS:
        return Kind.TOKEN
    if len(name) >= 16 and randomness.is_random(name):
        return None
    words = [word.lower() for word in _WORD.findall(name)]
    if words[-2:] == ["secure", "string"]:
        return Kind.PASSWORD
    for index in reversed(range(len(words))):
        if words[index] in _METADATA:
            return None
        qualifier = words[index - 1] if index else previous_word.lower()
        if kind := _of_word(words[index], qualifier):
            is_public = qualifier in _PUBLIC and kind is not Kind.PASSWORD
            if is_public or name in _OTHER_NAMES:
                return None
            is_last = index == len(words) - 1
            return kind if is_last or kind in (Kind.PASSWORD, Kind.TOKEN) else _weaker(words[-1])
    return None


def _weaker(last_word: str) -> Kind | None:
    return Kind.KEY if last_word in ("data", "value", "base", "salt") else None


def _of_word(word: str, qualifier: str) -> Kind | None:
    if _PASSWORD.fullmatch(word):
        return Kind.PASSWORD
    if _TOKEN.fullmatch(word):
        return Kind.TOKEN
    if word == "key" and qualifier in ("wifi", "wi-fi", "fi", "wpa", "wpa2", "wlan"):
        return Kind.PASSWORD
    if _KEY.fullmatch(word):
        return Kind.TOKEN if "key" in word and qualifier in _SECRET_KEYS else Kind.KEY
    if _LOGIN.fullmatch(word):
        return Kind.LOGIN
    return Kind.USER if _USER.fullmatch(word) else None


def may_name_account(name: str) -> bool:
    """Say whether a name in a list of passwords could be whose password it is."""
    words = [word.lower() for word in _WORD.findall(name)]
    return 0 < len(words) <= 5 and words[-1] not in _METADATA and not _USER.fullmatch(words[-1])
