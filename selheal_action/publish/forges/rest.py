"""Requests to a forge's REST API: waits for rate limits, paged lists, and refusals that name their fix."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

import httpx
import tenacity

from selheal_action.errors import PublishError
from selheal_action.fetch.certificates import tls_context
from selheal_action.publish.settings import Clock

ATTEMPTS = 3
TIMEOUT = 30
DEFAULT_WAIT = 60  # seconds; GitHub asks for at least this when a limit names no time
LONGEST_WAIT = 120  # past this, the next scheduled run is the better retry
NO_NODE = "Could not resolve to a node"  # GitHub's 422 for a pull request that is too new for all of it to know
NO_NODE_WAIT = 5
HEADERS = {
    "Accept": "application/vnd.github+json",
    "X-GitHub-Api-Version": "2022-11-28",
    "User-Agent": "selheal",
}
OWN_REPOSITORY = "A workflow's own token can write to no other repository."
ACTIONS_FIX = (
    'Turn on "Allow GitHub Actions to create and approve pull requests" under Settings > Actions > General '
    "(the organisation's setting comes first), or pass an App's or a person's token."
)


class ApiError(PublishError):
    def __init__(self, response: httpx.Response, permission: str) -> None:
        self.status, self.said = response.status_code, _said(response)
        request = f"{response.request.method} {response.request.url.path}"
        super().__init__(f"{request} was refused ({self.status}: {self.said}). {self._fix(permission)}".strip())

    @property
    def is_final(self) -> bool:
        """Whether the request itself is wrong, so that no later run or wider permission would help."""
        return self.status in (404, 422) and NO_NODE not in self.said

    def _fix(self, permission: str) -> str:
        if NO_NODE in self.said:
            return "The next run tries again. To ask a team for a review, pass an App's or a person's token."
        if "not permitted to create" in self.said:
            return ACTIONS_FIX
        if "Draft pull requests are not supported" in self.said:
            return "Leave out --draft."
        access = f"The token needs `{permission}` on this repository: add it to the workflow's `permissions`."
        return {
            401: "GITHUB_TOKEN is wrong or has expired: replace it.",
            403: f"{access} {OWN_REPOSITORY}",
            404: f"Check the remote's URL and GITHUB_API_URL. {access} {OWN_REPOSITORY}",
            410: "Turn on Issues in the repository's settings.",
        }.get(self.status, "")


class RestClient:
    def __init__(self, url: str, token: str, clock: Clock) -> None:
        headers = {**HEADERS, "Authorization": f"Bearer {token}"}
        # httpx drops the token on a redirect to another origin. A renamed repository answers with one to its own.
        self._client = httpx.Client(
            base_url=url, headers=headers, timeout=TIMEOUT, follow_redirects=True, verify=tls_context()
        )
        self._exhausted: PublishError | None = None
        self._clock, self._next_write = clock, float("-inf")
        self.write_gap = 0.0
        """Seconds from the answer to one write until the next write."""

    def close(self) -> None:
        self._client.close()

    def send(self, method: str, path: str, permission: str, **options: Any) -> httpx.Response:
        """`permission` is the one to ask for if the request is refused."""
        if self._exhausted:  # GitHub may ban a client that goes on asking
            raise self._exhausted
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_result(lambda response: _pause(response) <= LONGEST_WAIT),
            wait=lambda state: _pause(_last_response(state)),
            stop=tenacity.stop_after_attempt(ATTEMPTS),
            retry_error_callback=_last_response,
            sleep=self._clock.sleep,
        )
        try:
            response: httpx.Response = retrying(self._request, method, path, **options)
        except httpx.HTTPError as error:
            raise PublishError(f"{self._client.base_url} can't be reached: {error}. Check GITHUB_API_URL.") from None
        if _is_limited(response):
            self._exhausted = PublishError(
                f"The API's rate limit was reached, and resets in about {_pause(response) / 60:.0f} minutes. The next "
                "run finishes the job. To avoid this, run less often, or pass an App's token, whose limit is higher."
            )
            raise self._exhausted
        if not response.is_success:
            raise ApiError(response, permission)
        if "json" not in response.headers.get("content-type", ""):
            raise PublishError(f"{self._client.base_url} does not answer like an API. Check GITHUB_API_URL.")
        return response

    def pages(self, path: str, permission: str, **params: object) -> Iterator[httpx.Response]:
        # Counted here: behind a proxy, the URLs in `Link` may be of another host, which must not get the token.
        page = 1
        while True:
            response = self.send("GET", path, permission, params={**params, "page": page})
            yield response
            if "next" not in response.links:
                return
            page += 1

    def _request(self, method: str, path: str, **options: Any) -> httpx.Response:
        if method == "GET":
            return self._client.request(method, path, **options)
        self._clock.sleep(max(0, self._next_write - self._clock.monotonic()))
        try:
            return self._client.request(method, path, **options)
        finally:
            self._next_write = self._clock.monotonic() + self.write_gap


def _last_response(state: tenacity.RetryCallState) -> Any:
    return state.outcome and state.outcome.result()


def _is_limited(response: httpx.Response) -> bool:
    return response.status_code == 429 or (response.status_code == 403 and "rate limit" in response.text.lower())


def _pause(response: httpx.Response) -> float:
    """Seconds until the request is worth sending again."""
    headers = response.headers
    if response.status_code == 422 and NO_NODE in response.text:
        return NO_NODE_WAIT
    if not _is_limited(response):
        # A POST that failed this way may have taken effect all the same.
        return 1 if response.is_server_error and response.request.method != "POST" else float("inf")
    if headers.get("retry-after", "").isdecimal():
        return int(headers["retry-after"])
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(1, int(headers["x-ratelimit-reset"]) - time.time())
    return DEFAULT_WAIT


def _said(response: httpx.Response) -> str:
    try:
        body = response.json()
        details = [e if isinstance(e, str) else e.get("message") or str(e) for e in body.get("errors") or ()]
        return "; ".join([body["message"], *details])
    except (ValueError, LookupError, AttributeError, TypeError):
        return response.reason_phrase
