"""Requests as a polite client makes them: in turn, with retries, and with every redirect checked."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias
from urllib.parse import urljoin

import httpcore
import httpx
import tenacity

from selheal_action.fetch.cache import Cache
from selheal_action.fetch.connections import Connections
from selheal_action.fetch.network_policy import Lookup, Resolver, system_resolve
from selheal_action.fetch.replies import Reply
from selheal_action.fetch.results import FetchError
from selheal_action.fetch.sessions import Session
from selheal_action.fetch.targets import DEFAULT_PORTS, Origin, Zone
from selheal_action.fetch.throttle import Throttle

MAX_REDIRECTS = 10
TOO_MANY_REDIRECTS = f"the site went past the limit of {MAX_REDIRECTS} redirects"
TRUST_PROXY = "SELHEAL_TRUST_PROXY"
TRANSIENT_STATUSES = frozenset({408, 429, 500, 502, 503, 504})
_NETWORK_ERRORS = (
    httpcore.TimeoutException,
    httpcore.NetworkError,
    httpcore.ProtocolError,
    httpcore.ProxyError,
    httpcore.UnsupportedProtocol,
    httpx.DecodingError,
)


@dataclass(frozen=True)
class FetchLimits:
    """In seconds, but for `tries`."""

    response: float = 30
    """For one whole response, from connecting to its last byte."""
    tries: int = 3
    back_off: float = 0.5
    longest_wait: float = 30
    """The longest `Retry-After` that is waited for."""
    crawl_delay: float = 10
    """The longest `Crawl-delay` that is kept. Some sites ask for minutes, meaning crawlers, not a check."""
    render: float = 20
    """For a page's scripts to finish."""


@dataclass(frozen=True)
class HttpRequest:
    url: str
    session: Session
    max_zone: Zone
    method: str = "GET"
    headers: Mapping[str, str] | None = None
    body: bytes | None = None
    retry: bool = True
    is_page: bool = True
    """False for what a rendered page loads, which `Crawl-delay` does not hold back."""


Permit: TypeAlias = Callable[[HttpRequest], None]


class HttpClient:
    def __init__(
        self,
        limits: FetchLimits | None = None,
        resolve: Lookup = system_resolve,
        network: httpcore.NetworkBackend | None = None,
    ) -> None:
        self.limits = limits or FetchLimits()
        self._resolver = Resolver(resolve)
        self._connections = Connections(network)
        self._throttles: Cache[Throttle] = Cache()
        self._closed = threading.Event()

    def send(self, request: HttpRequest, permit: Permit | None = None) -> tuple[Reply, Zone]:
        """The answer at the end of any redirects, and its zone. `permit` may refuse each step. Raises FetchError."""
        for _ in range(MAX_REDIRECTS + 1):
            request = replace(request, max_zone=self.admit(request.url, request.max_zone))
            self._require_safe_proxying(request)
            if permit:
                permit(request)
            reply = self._exchange(request)
            if not reply.response.has_redirect_location:
                return reply, request.max_zone
            request = _redirected(request, reply)
        raise FetchError("limit", TOO_MANY_REDIRECTS)

    def admit(self, url: str, max_zone: Zone) -> Zone:
        """The URL's zone. Raises FetchError when that is past `max_zone`."""
        origin = _origin(url)
        zone = self._resolver.find(origin.host).zone
        if zone > max_zone:
            raise FetchError("refused", f"a {max_zone} page may not lead to {origin.host}, which is a {zone} address")
        return zone

    def throttle(self, url: str) -> Throttle:
        scheme, name, port = _origin(url)
        key = name if port == DEFAULT_PORTS[scheme] else (name, port)
        return self._throttles.get(key, lambda: Throttle(self._closed, self.limits.longest_wait))

    def close(self) -> None:
        self._closed.set()
        self._connections.close()

    def _require_safe_proxying(self, request: HttpRequest) -> None:
        """A proxy looks a name up again, and may get a private address where selheal got a public one, or none.

        Under https that does no harm to a name that is public here, since no private server has its certificate.
        """
        origin = _origin(request.url)
        if request.session.is_home_host(origin.host) or not self._connections.is_proxied(origin):
            return
        addresses = self._resolver.find(origin.host).addresses
        if origin.host in addresses or (addresses and origin.scheme == "https") or os.environ.get(TRUST_PROXY) == "1":
            return
        advice = f"If your proxy blocks private addresses, set {TRUST_PROXY}=1"
        raise FetchError(
            "refused", f"the page leads to {origin.host}, which the proxy may resolve to a private address. {advice}"
        )

    def _exchange(self, request: HttpRequest) -> Reply:
        limits = self.limits
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_is_transient_error) | tenacity.retry_if_result(self._is_transient_reply),
            # A host that never answers gets a second try, but not a third.
            stop=tenacity.stop_after_attempt(limits.tries if request.retry else 1)
            | tenacity.stop_after_delay(limits.response * 1.5 + limits.back_off),
            wait=tenacity.wait_exponential(limits.back_off) + tenacity.wait_random(0, limits.back_off / 2),
            sleep=self._closed.wait,  # type: ignore[arg-type]
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        try:
            return retrying(self._attempt, request)
        except httpcore.ConnectTimeout:
            raise FetchError("network", "timed out while connecting") from None
        except httpcore.TimeoutException:
            raise FetchError("network", f"timed out: no complete response in {limits.response:g} seconds") from None
        except (httpx.InvalidURL, httpcore.LocalProtocolError, UnicodeError) as error:
            raise FetchError("refused", f"the request can't be sent: {error}") from None
        except _NETWORK_ERRORS as error:
            hint = ". For a private CA, name its file in SSL_CERT_FILE" if _is_certificate(error) else ""
            raise FetchError("network", f"network error: {str(error) or type(error).__name__}{hint}") from None

    def _attempt(self, request: HttpRequest) -> Reply:
        origin, throttle = _origin(request.url), self.throttle(request.url)
        resolved = self._resolver.find(origin.host)
        if resolved.zone != request.max_zone:
            raise FetchError("refused", f"{origin.host} turned into a {resolved.zone} address")
        with throttle.turn(is_page=request.is_page):
            prepared = request.session.prepare(request.url, request.method, request.headers, request.body)
            reply = self._connections.send(prepared, origin, resolved.addresses, self.limits.response)
            if reply.status in TRANSIENT_STATUSES:
                throttle.pause(reply.retry_after)
        request.session.keep_cookies(reply.response)
        return reply

    def _is_transient_reply(self, reply: Reply) -> bool:
        return reply.status in TRANSIENT_STATUSES and reply.retry_after <= self.limits.longest_wait


def _origin(url: str) -> Origin:
    if origin := Origin.of(url):
        return origin
    raise FetchError("refused", f"{url} is not a valid http or https URL")


def _redirected(request: HttpRequest, reply: Reply) -> HttpRequest:
    try:
        url = urljoin(reply.url, reply.response.headers["location"])
    except ValueError:
        raise FetchError("refused", "the site redirected to something that is not a URL") from None
    if reply.status in (307, 308):
        return replace(request, url=url)
    return replace(request, url=url, method="GET", body=None)


def _is_transient_error(error: BaseException) -> bool:
    lasting = isinstance(error, httpcore.LocalProtocolError) or _is_certificate(error)
    return isinstance(error, _NETWORK_ERRORS) and not lasting


def _is_certificate(error: BaseException) -> bool:
    return "CERTIFICATE_VERIFY_FAILED" in str(error)
