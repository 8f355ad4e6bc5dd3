"""Requests as a polite client makes them: in turn, with retries, and with every redirect checked."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias
from urllib.parse import urljoin

import httpcore
import httpx
import tenacity

from selheal_action.fetch.connections import Connections
from selheal_action.fetch.hosts import Host
from selheal_action.fetch.once import Once
from selheal_action.fetch.replies import Reply
from selheal_action.fetch.results import FetchError
from selheal_action.fetch.sessions import Session
from selheal_action.fetch.targets import DEFAULT_PORTS, Origin, Zone
from selheal_action.fetch.zones import Places, Resolve, system_resolve

MAX_REDIRECTS = 10
TOO_MANY_REDIRECTS = f"the site went past the limit of {MAX_REDIRECTS} redirects"
PASSING_STATUSES = frozenset({408, 429, 500, 502, 503, 504})


@dataclass(frozen=True)
class Patience:
    """In seconds, but for `tries`."""

    response: float = 30
    """For one whole response, from connecting to its last byte."""
    tries: int = 3
    back_off: float = 0.5
    longest_wait: float = 30
    """The longest `Retry-After` that is waited for."""
    render: float = 20
    """For a page's scripts to finish, after which it is read as it stands."""


@dataclass(frozen=True)
class Ask:
    url: str
    session: Session
    reach: Zone
    method: str = "GET"
    headers: Mapping[str, str] | None = None
    body: bytes | None = None
    retry: bool = True


Permit: TypeAlias = Callable[[Ask], None]


class Web:
    def __init__(
        self,
        patience: Patience | None = None,
        resolve: Resolve = system_resolve,
        network: httpcore.NetworkBackend | None = None,
    ) -> None:
        self.patience = patience or Patience()
        self._places = Places(resolve)
        self._connections = Connections(network)
        self._hosts: Once[Host] = Once()
        self._closed = threading.Event()

    def send(self, ask: Ask, permit: Permit | None = None) -> tuple[Reply, Zone]:
        """The answer at the end of any redirects, and its zone. `permit` may refuse each step. Raises FetchError."""
        for _ in range(MAX_REDIRECTS + 1):
            ask = replace(ask, reach=self.admit(ask.url, ask.reach))
            if permit:
                permit(ask)
            reply = self._exchange(ask)
            if not reply.response.has_redirect_location:
                return reply, ask.reach
            ask = _redirected(ask, reply)
        raise FetchError("limit", TOO_MANY_REDIRECTS)

    def admit(self, url: str, reach: Zone) -> Zone:
        """The address's zone. Raises FetchError when that is out of reach."""
        origin = _origin(url)
        zone = self._places.find(origin.host).zone
        if zone > reach:
            raise FetchError("refused", f"a {reach} page may not lead to {origin.host}, which is a {zone} address")
        return zone

    def host(self, url: str) -> Host:
        scheme, name, port = _origin(url)
        key = name if port == DEFAULT_PORTS[scheme] else (name, port)
        return self._hosts.get(key, lambda: Host(self._closed, self.patience.longest_wait))

    def close(self) -> None:
        self._closed.set()
        self._connections.close()

    def _exchange(self, ask: Ask) -> Reply:
        patience = self.patience
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_may_pass) | tenacity.retry_if_result(self._is_passing),
            # A host that never answers gets a second try, but not a third.
            stop=tenacity.stop_after_attempt(patience.tries if ask.retry else 1)
            | tenacity.stop_after_delay(patience.response * 1.5 + patience.back_off),
            wait=tenacity.wait_exponential(patience.back_off) + tenacity.wait_random(0, patience.back_off / 2),
            sleep=self._closed.wait,  # type: ignore[arg-type]
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        try:
            return retrying(self._attempt, ask)
        except httpx.ConnectTimeout:
            raise FetchError("network", "timed out while connecting") from None
        except httpx.TimeoutException:
            raise FetchError("network", f"timed out: no whole answer in {patience.response:g} seconds") from None
        except (httpx.InvalidURL, httpx.LocalProtocolError, UnicodeError) as error:
            raise FetchError("refused", f"the request can't be sent: {error}") from None
        except httpx.HTTPError as error:
            hint = ". For a private CA, name its file in SSL_CERT_FILE" if _is_certificate(error) else ""
            raise FetchError("network", f"network error: {error or type(error).__name__}{hint}") from None

    def _attempt(self, ask: Ask) -> Reply:
        origin, host = _origin(ask.url), self.host(ask.url)
        place = self._places.find(origin.host)
        if place.zone != ask.reach:
            raise FetchError("refused", f"{origin.host} turned into a {place.zone} address")
        with host.turn():
            request = ask.session.request(ask.url, ask.method, ask.headers, ask.body)
            reply = self._connections.send(request, origin, place.addresses, self.patience.response)
            if reply.status in PASSING_STATUSES:
                host.pause(reply.retry_after)
        ask.session.keep_cookies(reply.response)
        return reply

    def _is_passing(self, reply: Reply) -> bool:
        return reply.status in PASSING_STATUSES and reply.retry_after <= self.patience.longest_wait


def _origin(url: str) -> Origin:
    if origin := Origin.of(url):
        return origin
    raise FetchError("refused", f"{url} is not a valid http or https address")


def _redirected(ask: Ask, reply: Reply) -> Ask:
    try:
        url = urljoin(reply.url, reply.response.headers["location"])
    except ValueError:
        raise FetchError("refused", "the site redirected to something that is no address") from None
    if reply.status in (307, 308):
        return replace(ask, url=url)
    return replace(ask, url=url, method="GET", body=None)


def _may_pass(error: BaseException) -> bool:
    lasting = isinstance(error, httpx.LocalProtocolError) or _is_certificate(error)
    return isinstance(error, httpx.RequestError) and not lasting


def _is_certificate(error: BaseException) -> bool:
    return "CERTIFICATE_VERIFY_FAILED" in str(error)
