"""Find passwords after short options. A long option such as `--password` is a label."""

import re
from collections.abc import Iterator

from truelore.text.credentials import values
from truelore.text.credentials.secret import Secret
from truelore.text.credentials.values import Strength

_REACH = 400
_PROGRAMS = {
    "p": r"mysql\w*|mariadb[\w-]*|mongo\w*|sshpass|login|cqlsh|cypher-shell|7za?|rar|wsadmin",
    "P": r"sqlcmd|bcp|osql|isql|mosquitto_\w+|ipmitool|zip|unzip|ssh-keygen",
    "w": r"ldap\w+|security",
    "a": r"redis-\w+|valkey-cli",
    "N": r"ssh-keygen",
    "k": r"openssl",
    # These take a user and a password as one argument.
    "u": r"curl|lftp",
    "U": r"curl|smbclient|rpcclient",
}
_ARGUMENT = re.compile(r""" ?(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'`]{1,200}))""")
_ECHOED = re.compile(
    r"""(?:echo|printf)(?: -\w+| ["']%s["'])? ["']?(?:\w+:)?([^\s"']+)["']? *\|.*\Z"""
)
_USER = re.compile(r"[^:%,]*[:%,]")


def find(text: str, options: list[int]) -> Iterator[Secret]:
    """`options` are the offsets of the dashes."""
    for at in options:
        if (letter := text[at + 1]) in "-S":  # It makes the program read standard input.
            yield from piped(text, at)
            continue
        if not (argument := _ARGUMENT.match(text, at + 2)):
            continue
        group = argument.lastindex or 0
        start, value = argument.start(group), argument[group]
        if letter in "uU":
            if not (user := _USER.match(value)):
                continue
            start, value = start + user.end(), value[user.end() :] or user[0][:-1]
            if start == argument.end(group):  # An API key may stand in place of the user.
                start = argument.start(group)
        if found := values.judge(value, start, Strength.NAME):
            lines = text[max(0, at - _REACH) : at].replace("\r", "").replace("\\\n", " ")
            if re.search(
                rf"(?<![\w-])(?:{_PROGRAMS[letter]})(?:\.exe)? ", lines.rpartition("\n")[2]
            ):
                yield from found


def piped(text: str, at: int) -> list[Secret]:
    """Return the password that is echoed into the command at this offset."""
    match = _ECHOED.search(text, max(0, at - _REACH), at)
    return values.judge(match[1], match.start(1), Strength.NAME) if match else []
