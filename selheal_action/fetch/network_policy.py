"""Which part of the network a host is in, so that a public site can't lead to a private one."""

from __future__ import annotations

import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import NamedTuple, TypeAlias

from selheal_action.fetch.targets import Zone

Lookup: TypeAlias = Callable[[str], Sequence[str]]
# IPv4-compatible, IPv4-mapped and NAT64 addresses reach the IPv4 address in their last 32 bits.
_CARRY_IPV4 = tuple(map(IPv6Network, ("::/96", "::ffff:0:0/96", "64:ff9b::/96")))
# No public name ends in one of these, so one that is unknown here, as it is without the VPN, is an intranet's.
_PRIVATE_ENDINGS = frozenset({"internal", "local", "arpa", "lan", "corp", "home", "intranet"})


class ResolvedHost(NamedTuple):
    zone: Zone
    addresses: tuple[str, ...]
    """The only ones that may be connected to. Empty when the name is unknown here, as it can be behind a proxy."""


def system_resolve(host: str) -> list[str]:
    return list(dict.fromkeys(str(info[4][0]) for info in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)))


class Resolver:
    """Keeps each name's first answer for the whole run: a name can't turn private between its check and its use."""

    def __init__(self, resolve: Lookup = system_resolve) -> None:
        self._resolve = resolve
        self._known: dict[str, ResolvedHost] = {}
        self._lock = threading.Lock()

    def find(self, host: str) -> ResolvedHost:
        if resolved := self._known.get(host):
            return resolved
        zones = {address: zone_of(address) for address in self._addresses(host)}
        if not zones:
            name, _, ending = host.rstrip(".").rpartition(".")
            is_private = not name or ending in _PRIVATE_ENDINGS
            return ResolvedHost(
                Zone.LOOPBACK if ending == "localhost" else Zone.PRIVATE if is_private else Zone.PUBLIC, ()
            )
        lowest = min(zones.values())
        with self._lock:
            return self._known.setdefault(
                host, ResolvedHost(lowest, tuple(a for a, zone in zones.items() if zone == lowest))
            )

    def _addresses(self, host: str) -> Sequence[str]:
        with suppress(ValueError):
            return [str(ip_address(host))]
        try:
            return self._resolve(host)
        except (OSError, UnicodeError):
            return []


def zone_of(text: str) -> Zone:
    address = ip_address(text)
    if isinstance(address, IPv6Address) and not address.is_loopback:
        carries = any(address in network for network in _CARRY_IPV4)
        address = IPv4Address(address.packed[-4:]) if carries else address.sixtofour or address
    if address.is_link_local:
        return Zone.LINK_LOCAL
    if address.is_loopback or address.is_unspecified:
        return Zone.LOOPBACK
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    return Zone.PUBLIC if address.is_global and not (address.is_multicast or is_site_local) else Zone.PRIVATE
