"""Which forge and repository a checkout belongs to."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from functools import partial

import httpx

from selheal_action.errors import PublishError, UsageError
from selheal_action.fetch.certificates import tls_context
from selheal_action.publish.forges.base import Forge
from selheal_action.publish.forges.gitea import Gitea
from selheal_action.publish.forges.github import GitHub
from selheal_action.publish.forges.rest import TIMEOUT, RestClient

GITHUB = "https://api.github.com"
GITEA_PATH = "/api/v1"
ENTERPRISE_PATH = "/api/v3"
_HTTP_REMOTE = re.compile(r"(?P<site>https?://.+)/(?P<repository>[^/]+/[^/]+?)(?:\.git)?/?")
_SSH_REMOTE = re.compile(
    r"(?:ssh://(?P<host>[^/:]+)(?::\d+)?/|(?:[^/@]+@)?(?P<short>[^/:]{2,}):(?!//)/?)"
    r"(?P<repository>[^/]+/[^/]+?)(?:\.git)?/?"
)


@dataclass(frozen=True)
class Location:
    api: str
    repository: str

    def connect(self, client: RestClient) -> Forge:
        return (Gitea if self.api.endswith(GITEA_PATH) else GitHub)(client, self.repository)

    def serves(self, remote: str) -> bool:
        """Whether git may send the token to this remote: only to the API's own site, and never less securely."""
        if not _HTTP_REMOTE.fullmatch(remote):
            return False
        api, site = httpx.URL(self.api), httpx.URL(remote)
        return (site.scheme, site.port) == (api.scheme, api.port) and api.host in (site.host, f"api.{site.host}")


def read_token() -> str:
    token = os.environ.get("GITHUB_TOKEN", "").strip()
    if not token:
        raise UsageError("--pr needs a token: set GITHUB_TOKEN. With GitHub's CLI, `gh auth token` prints one.")
    if not re.fullmatch(r"[!-~]+", token):
        raise UsageError(
            "GITHUB_TOKEN holds a space, a line break or a non-ASCII character. Set it to the token alone."
        )
    return token


def locate(remote: str, push_remote: str = "") -> Location:
    """A pull request must go where its branch goes, and GITHUB_REPOSITORY names only the workflow's repository."""
    (site, named), (_, pushed_to) = _parse(remote), _parse(push_remote)
    repository = named or pushed_to or os.environ.get("GITHUB_REPOSITORY", "")
    if pushed_to and pushed_to.casefold() != repository.casefold():
        raise UsageError(
            f"The remote fetches from {named} and pushes to {pushed_to}. --pr needs one repository for both."
        )
    if not re.fullmatch(r"[\w.-]+/[\w.-]+", repository):
        raise UsageError(f"Set GITHUB_REPOSITORY to OWNER/NAME. selheal can't read it from {repository or remote!r}.")
    api = os.environ.get("GITHUB_API_URL", "").rstrip("/") or (_api_of(site) if site else GITHUB)
    if not re.fullmatch(r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d+)?(?:/\S*)?", api):
        raise UsageError(f"GITHUB_API_URL must be a URL with no password in it, such as {GITHUB}.")
    return Location(api, repository)


def _parse(remote: str) -> tuple[str, str]:
    if found := _HTTP_REMOTE.fullmatch(remote):
        return found["site"], found["repository"]
    if found := _SSH_REMOTE.fullmatch(remote):
        return f"https://{found['host'] or found['short']}", found["repository"]
    return "", ""


def _api_of(site: str) -> str:
    """An unknown site is asked what it is, without the token: that goes only to one that answers like a forge."""
    host = httpx.URL(site).host
    if host in ("github.com", "www.github.com", "ssh.github.com"):
        return GITHUB
    if host.endswith(".ghe.com"):
        return f"https://api.{host}"
    advice = f"Set GITHUB_API_URL, to {site}{ENTERPRISE_PATH} for GitHub Enterprise or {site}{GITEA_PATH} for Gitea."
    get = partial(httpx.get, timeout=TIMEOUT, verify=tls_context())
    try:
        if "x-github-enterprise-version" in get(f"{site}{ENTERPRISE_PATH}/meta").headers:
            return site + ENTERPRISE_PATH
        if re.match(r'\s*\{\s*"version"', get(f"{site}{GITEA_PATH}/version").text):
            return site + GITEA_PATH
    except httpx.HTTPError as error:
        raise PublishError(f"{site} can't be reached: {error}. {advice}") from None
    raise UsageError(f"{site} does not answer like GitHub or Gitea. {advice}")
