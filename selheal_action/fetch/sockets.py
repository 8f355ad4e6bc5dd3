"""httpcore's way to the network, held to checked addresses and to one deadline for a whole response."""

from __future__ import annotations

import socket
import ssl
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import httpcore

# Long enough for a slow site, and short enough to go on to a host's next address.
CONNECT_SECONDS = 10


class Sockets(httpcore.NetworkBackend):
    """Serves one connection. httpx's own time-outs start again with each byte, so a trickle would never end."""

    def __init__(self, network: httpcore.NetworkBackend, addresses: Sequence[str] | None) -> None:
        self._network = network
        self._addresses = addresses
        self.stream: httpcore.NetworkStream | None = None
        self.deadline = 0.0

    def connect_tcp(
        self,
        host: str,
        port: int,
        timeout: float | None = None,
        local_address: str | None = None,
        socket_options: Iterable[Any] | None = None,
    ) -> httpcore.NetworkStream:
        *first, last = self._addresses or [host]
        for address in first:
            with suppress(httpcore.ConnectError, httpcore.ConnectTimeout):
                return self._connect(address, port)
        return self._connect(last, port)

    def time_left(self) -> float:
        if (left := self.deadline - time.monotonic()) <= 0:
            raise httpcore.ReadTimeout
        return left

    def interrupt(self) -> None:
        """Wakes the thread that is waiting on this connection."""
        self.deadline = 0.0
        if self.stream and (raw := self.stream.get_extra_info("socket")):
            with suppress(OSError):
                socket.socket.shutdown(raw, socket.SHUT_RDWR)

    def _connect(self, address: str, port: int) -> httpcore.NetworkStream:
        return _Stream(self._network.connect_tcp(address, port, min(CONNECT_SECONDS, self.time_left())), self)


class _Stream(httpcore.NetworkStream):
    def __init__(self, stream: httpcore.NetworkStream, sockets: Sockets) -> None:
        self._stream = sockets.stream = stream
        self._sockets = sockets

    def read(self, max_bytes: int, timeout: float | None = None) -> bytes:
        return self._stream.read(max_bytes, self._sockets.time_left())

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        self._stream.write(buffer, self._sockets.time_left())

    def close(self) -> None:
        self._stream.close()

    def start_tls(
        self, ssl_context: ssl.SSLContext, server_hostname: str | None = None, timeout: float | None = None
    ) -> httpcore.NetworkStream:
        return _Stream(self._stream.start_tls(ssl_context, server_hostname, self._sockets.time_left()), self._sockets)

    def get_extra_info(self, info: str) -> Any:
        return self._stream.get_extra_info(info)
