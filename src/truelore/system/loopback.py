"""Tell which hosts mean this machine. What is sent to them must never go to a proxy."""

import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address

_NAMES_IN_HOSTS_FILES = ("localhost.localdomain", "ip6-localhost", "ip6-loopback")


def is_loopback(host: str) -> bool:
    """Say whether only this machine is reached by, or can reach, this address."""
    with suppress(ValueError):
        return _address(host).is_loopback
    return host.lower() == "localhost"


def means_this_machine(host: str) -> bool:
    """Wider than `is_loopback`: it includes 0.0.0.0, and spellings on which resolvers differ."""
    host = host.lower().removesuffix(".")
    with suppress(OSError, ValueError):
        # Unlike `ipaddress`, `inet_aton` reads 127.1 and 0x7f000001, as most resolvers do.
        address = _address(host if ":" in host else socket.inet_ntoa(socket.inet_aton(host)))
        return address.is_loopback or address.is_unspecified
    return host.rpartition(".")[2] == "localhost" or host in _NAMES_IN_HOSTS_FILES


def _address(text: str) -> IPv4Address | IPv6Address:
    if ":" not in text:
        return IPv4Address(text)
    address = IPv6Address(text)
    return address.ipv4_mapped or address
