"""One request and its answer, over a kept connection. httpcore sends it, since httpx takes no network backend."""

from __future__ import annotations

import ssl
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from importlib.util import find_spec
from urllib.request import getproxies, proxy_bypass_environment  # type: ignore[attr-defined]

import httpcore
import httpx

from selheal_action.errors import UsageError
from selheal_action.fetch.certificates import tls_context
from selheal_action.fetch.replies import Reply, read_reply
from selheal_action.fetch.results import FetchError
from selheal_action.fetch.sockets import Sockets
from selheal_action.fetch.targets import Origin

# Well under the 256 open files that macOS allows a process.
MAX_IDLE = 64
KEEP_ALIVE_SECONDS = 5


class _Connection(httpcore.ConnectionPool):
    """A pool of one. A shared pool looks at every connection on every request, which is slow for many hosts."""

    def __init__(self, origin: Origin, sockets: Sockets, tls: ssl.SSLContext | None, proxy: httpcore.Proxy | None):
        super().__init__(tls, proxy, keepalive_expiry=KEEP_ALIVE_SECONDS, network_backend=sockets)
        self.origin, self.sockets = origin, sockets


class Connections:
    def __init__(self, network: httpcore.NetworkBackend | None = None) -> None:
        self._network = network or httpcore.SyncBackend()
        self._proxies = getproxies()
        self._idle: list[_Connection] = []
        self._busy: set[_Connection] = set()
        self._lock = threading.Lock()

    def send(self, request: httpx.Request, origin: Origin, addresses: Sequence[str], seconds: float) -> Reply:
        """Connects to one of the addresses, or to the environment's proxy, and never looks the host up again."""
        url = request.url
        target = httpcore.URL(scheme=url.scheme, host=url.raw_host, port=url.port, target=url.raw_path)
        with self._borrow(origin, addresses) as connection:
            connection.sockets.deadline = time.monotonic() + seconds
            with connection.stream(
                request.method, target, headers=request.headers.raw, content=request.content or None
            ) as raw:
                head = httpx.Response(raw.status, headers=raw.headers, stream=httpx.ByteStream(b""), request=request)
                return read_reply(head, raw.iter_stream())

    def is_proxied(self, origin: Origin) -> bool:
        return self._proxy(origin) is not None

    def close(self) -> None:
        with self._lock:
            for connection in self._busy:
                connection.sockets.interrupt()
            while self._idle:
                self._idle.pop().close()

    @contextmanager
    def _borrow(self, origin: Origin, addresses: Sequence[str]) -> Iterator[_Connection]:
        with self._lock:
            if connection := next((idle for idle in reversed(self._idle) if idle.origin == origin), None):
                self._idle.remove(connection)
            connection = connection or self._open(origin, addresses)
            self._busy.add(connection)
        try:
            yield connection
        finally:
            with self._lock:
                self._busy.remove(connection)
                self._idle.append(connection)
                if len(self._idle) > MAX_IDLE:
                    self._idle.pop(0).close()

    def _open(self, origin: Origin, addresses: Sequence[str]) -> _Connection:
        proxy = self._proxy(origin)
        if not (proxy or addresses):
            raise httpcore.ConnectError(f"the name {origin.host} could not be looked up")
        sockets = Sockets(self._network, None if proxy else addresses)
        return _Connection(origin, sockets, self._tls if origin.scheme == "https" else None, proxy)

    def _proxy(self, origin: Origin) -> httpcore.Proxy | None:
        url = self._proxies.get(origin.scheme) or self._proxies.get("all")
        if not url or proxy_bypass_environment(f"{origin.host}:{origin.port}", self._proxies):
            return None
        try:
            proxy = httpx.Proxy(url if "://" in url else f"http://{url}")
        except (ValueError, httpx.InvalidURL):
            raise FetchError("set-up", "the proxy's URL in the environment is not valid") from None
        if proxy.url.scheme.startswith("socks") and not find_spec("socksio"):
            raise FetchError("set-up", "the environment names a SOCKS proxy, which needs the package socksio")
        tls = self._tls if proxy.url.scheme == "https" else None
        return httpcore.Proxy(str(proxy.url), proxy.raw_auth, ssl_context=tls)

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        try:
            return tls_context()
        except UsageError as error:
            raise FetchError("set-up", str(error)) from None
