"""A strict stand-in for GitHub on loopback: the REST calls that selheal makes, and real git over HTTP.

It refuses what GitHub refuses, and also anything that it does not know, so that a made-up call fails a test.
"""

import base64
import json
import math
import os
import re
import subprocess
import tempfile
import threading
from urllib.parse import parse_qsl, urlencode, urlsplit

from tests.support.server import Reply, Site

REPOSITORY = {"id": 1, "full_name": "team/scrapers", "default_branch": "main", "fork": False}
BODY_LIMIT = 65_536
TITLE_LIMIT = 256
BOT, OWNER = {"login": "github-actions[bot]", "type": "Bot"}, {"login": "team", "type": "User"}
NO_NODE = "Could not resolve to a node with the global id of 'PR_kwDOA'."
SIGNATURE = "gpgsig -----BEGIN PGP SIGNATURE-----\n \n c3RhbmQtaW4=\n -----END PGP SIGNATURE-----"


def git(folder, *arguments, given=None, env=()):
    command = ["git", "-c", "user.name=Tester", "-c", "user.email=tester@example.invalid", *map(str, arguments)]
    environment = os.environ | {"GIT_TEST_ASSUME_DIFFERENT_OWNER": "0"} | dict(env)  # a test sets that for selheal
    done = subprocess.run(command, cwd=folder, capture_output=True, input=given, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode().strip()


class FakeClock:
    """Time passes only when someone sleeps."""

    now = 0.0

    def monotonic(self):
        return self.now

    def sleep(self, seconds):
        self.now += seconds


def answer(data, status=200, **headers):
    return Reply(json.dumps(data), status, {"Content-Type": "application/json; charset=utf-8", **headers})


def refusal(status, message, *errors, **headers):
    return answer({"message": message, **({"errors": list(errors)} if errors else {})}, status, **headers)


class GitHub:
    """`token` is the workflow's, and has `permissions`. `own_token` is a person's, and may do anything."""

    token, own_token = "ghs_workflow0123456789", "ghp_person0123456789"
    repository = REPOSITORY["full_name"]

    def __init__(self, folder):
        self.permissions = {"contents", "pull-requests", "issues"}
        self.may_create_pull_requests = True
        self.collaborators, self.teams = {"reviewer"}, {"maintainers"}
        self.interruptions = []
        """Pairs of a pattern for "METHOD /path" and a Reply. Each is given once, in place of the real answer."""
        self.access = {"team": "admin", "reviewer": "write"}
        self.is_fork, self._by_bot = False, False
        self.clock, self.write_gap, self._written = FakeClock(), 1, -math.inf
        self.lag, self._opened = 0, {}
        """Seconds until a new pull request can be labelled, or given reviewers."""
        self.items, self.labels, self.calls = [], [], []
        self._root, self.bare = folder, folder / f"{self.repository}.git"
        self.bare.mkdir(parents=True)
        git(self.bare, "init", "--bare", "--initial-branch=main")
        git(self.bare, "config", "http.receivepack", "true")
        git(self.bare, "config", "uploadpack.allowAnySHA1InWant", "true")
        self._lock = threading.Lock()
        self.site = Site(default=self._serve)
        self.api, self.remote = self.site.url("/api/v3"), self.site.url(f"/{self.repository}.git")

    def __enter__(self):
        self.site.__enter__()
        return self

    def __exit__(self, *_):
        self.site.__exit__()

    def activity(self):
        return [call for call in self.calls if not call.startswith("GET")]

    def merge(self, number):
        pull = self.items[number - 1]
        with tempfile.TemporaryDirectory() as clone:
            git(clone, "clone", "--branch", pull["base"]["ref"], self.bare, ".")
            git(clone, "merge", "--no-ff", "-m", "Merge", f"origin/{pull['head']['ref']}")
            git(clone, "push")
        pull.update(state="closed", merged_at="2027-01-01T00:00:00Z")

    def protect(self, exempt=""):
        """`exempt` is read as by Ruby's fnmatch with FNM_PATHNAME: only `**/` crosses a slash."""
        pattern = re.sub(r"\*\*/|\*+", lambda stars: "([^/]+/)*" if stars[0] == "**/" else "[^/]*", exempt)
        self.refuse_pushes(
            "GH006: Protected branch update failed.", unless=f"echo $ref | grep -qEx 'refs/heads/{pattern}'"
        )

    def require_signatures(self):
        said = "GH013: Repository rule violations found. Commits must have verified signatures."
        self.refuse_pushes(said, unless="git cat-file commit $new | grep -q ^gpgsig")

    def refuse_pushes(self, said, unless="false"):
        hook = self.bare / "hooks" / "pre-receive"
        hook.write_text(f"#!/bin/sh\nread old new ref\n{unless} && exit\necho '{said}' >&2\nexit 1\n", newline="\n")
        hook.chmod(0o755)

    def add(self, title="Something else", body=None, head=None, base="main", repository=REPOSITORY, **more):
        """An issue, or with `head` a pull request."""
        number = len(self.items) + 1
        address = self.site.url(f"/{self.repository}/{'pull' if head else 'issues'}/{number}")
        item = {"number": number, "html_url": address, "title": title, "body": body, "state": "open", "labels": []}
        item["user"] = BOT if self._by_bot else OWNER
        if head:
            owner = repository["full_name"].partition("/")[0] if repository else "ghost"
            item |= {"head": {"ref": head, "label": f"{owner}:{head}", "repo": repository}, "base": {"ref": base}}
            item |= {"merged_at": None, "draft": False, "requested_reviewers": [], "requested_teams": []}
        self.items.append(item | more)
        return self.items[-1]

    def _serve(self, request):
        address = urlsplit(request.path)
        if len(request.headers.get_all("Authorization", [])) > 1:
            return Reply('Duplicate header: "Authorization"', 400)
        with self._lock:
            if address.path.startswith("/api/v3/"):
                reply = self._rest(request, address.path.removeprefix("/api/v3"), dict(parse_qsl(address.query)))
                reply.headers["X-GitHub-Enterprise-Version"] = "3.19.0"
                return reply
            return self._git(request, address)

    def _git(self, request, address):
        encoded = request.headers.get("Authorization", "").partition(" ")[2]
        token = base64.b64decode(encoded).decode().partition(":")[2]
        if token not in (self.token, self.own_token):
            return Reply("Invalid username or token.", 401, {"WWW-Authenticate": 'Basic realm="GitHub"'})
        if "git-receive-pack" in request.path and token == self.token and "contents" not in self.permissions:
            return Reply("Write access to repository not granted.", 403, {"Content-Type": "text/plain"})
        environment = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self._root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": request.method,
            "PATH_INFO": address.path,
            "QUERY_STRING": address.query,
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=request.body, env=environment, capture_output=True)
        head, _, body = output.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        if address.path.endswith("git-receive-pack"):
            self.calls += ["PUSH"] * (token == self.token)
            self._follow_branches()
        return Reply(body, int(headers.pop("Status", "200")[:3]), headers)

    def _tip(self, branch):
        return git(self.bare, "for-each-ref", "--format=%(objectname)", f"refs/heads/{branch}")

    def _follow_branches(self):
        for pull in self.items:
            if pull["state"] == "open" and "sha" in pull.get("head", {}):
                if tip := self._tip(pull["head"]["ref"]):
                    pull["head"]["sha"] = tip
                    git(self.bare, "update-ref", f"refs/pull/{pull['number']}/head", tip)
                else:
                    pull["state"] = "closed"

    def _rest(self, request, path, query):
        token = request.headers.get("Authorization", "").removeprefix("Bearer ")
        if token not in (self.token, self.own_token):
            return refusal(401, "Bad credentials")
        call = f"{request.method} {path.removeprefix(f'/repos/{self.repository}')}"
        if token == self.token:
            self.calls.append(call)
            if interruption := next((each for each in self.interruptions if re.fullmatch(each[0], call)), None):
                self.interruptions.remove(interruption)
                return interruption[1]
            if request.method != "GET":
                gap, self._written = self.clock.now - self._written, self.clock.now
                if gap < self.write_gap:
                    return refusal(403, "You have exceeded a secondary rate limit.", **{"Retry-After": "3600"})
            if request.headers["X-GitHub-Api-Version"] != "2022-11-28" or "github" not in request.headers["Accept"]:
                return refusal(400, "The request names no API version or media type.")
        given = json.loads(request.body) if request.body else query
        self._by_bot = token == self.token
        for pattern, permission, keys, handle in self._routes():
            if found := re.fullmatch(pattern, call):
                if token == self.token and permission and permission not in self.permissions:
                    return refusal(403, "Resource not accessible by integration")
                if unknown := set(given) - set(keys.split()):
                    return refusal(422, f"Invalid request. {unknown} are not permitted keys.")
                if len(given.get("body", "")) > BODY_LIMIT or len(given.get("title", "")) > TITLE_LIMIT:
                    return refusal(422, "Validation Failed", {"message": "body or title is too long"})
                return handle(*(self.items[int(p) - 1] if p.isdecimal() else p for p in found.groups()), **given)
        return refusal(404, "Not Found")

    def _routes(self):
        return [
            ("GET ", None, "", lambda: answer(REPOSITORY | {"fork": self.is_fork})),
            (r"GET /collaborators/([\w-]+)/permission", None, "", self._permission),
            ("POST /git/blobs", "contents", "content encoding", self._create_blob),
            ("POST /git/trees", "contents", "base_tree tree", self._create_tree),
            ("POST /git/commits", "contents", "message tree parents author committer", self._create_commit),
            ("GET /pulls", "pull-requests", "state head page per_page", self._list_pulls),
            ("POST /pulls", "pull-requests", "title body head base draft", self._create_pull),
            (r"PATCH /pulls/(\d+)", "pull-requests", "title body state base", self._edit),
            (r"POST /pulls/(\d+)/requested_reviewers", "pull-requests", "reviewers team_reviewers", self._request),
            (r"POST /issues/(\d+)/labels", "pull-requests", "labels", self._label),
            ("GET /labels", None, "page per_page", lambda **paging: self._page(self.labels, "all", **paging)),
            ("POST /labels", "issues", "name color", self._create_label),
            ("GET /issues", "issues", "state labels page per_page", self._list_issues),
            ("POST /issues", "issues", "title body labels", self._create_issue),
            (r"PATCH /issues/(\d+)", "issues", "title body state", self._edit),
        ]

    def _page(self, items, state="open", page="1", per_page="30"):
        size, newest_first = (
            min(int(per_page), 100),
            [item for item in items[::-1] if state in ("all", item.get("state"))],
        )
        page, last = int(page), math.ceil(len(newest_first) / size)
        links = [
            f'<{self.api}/repositories/1/items?{urlencode({"per_page": size, "page": number})}>; rel="{relation}"'
            for relation, number in (("next", page + 1), ("last", last))
        ]
        return answer(
            newest_first[(page - 1) * size : page * size], **{"Link": ", ".join(links)} if page < last else {}
        )

    def _permission(self, login):
        return answer({"permission": self.access.get(login, "read"), "user": {"login": login}})

    def _create_blob(self, content, encoding="utf-8"):
        data = base64.b64decode(content) if encoding == "base64" else content.encode()
        return answer({"sha": git(self.bare, "hash-object", "-w", "--stdin", given=data)}, 201)

    def _create_tree(self, tree, base_tree=None):
        index = {"GIT_INDEX_FILE": str(self._root / "index")}
        git(self.bare, "read-tree", base_tree or "--empty", env=index)
        for entry in tree:
            assert entry["type"] == "blob"
            git(
                self.bare, "update-index", "--add", "--cacheinfo", entry["mode"], entry["sha"], entry["path"], env=index
            )
        return answer({"sha": git(self.bare, "write-tree", env=index)}, 201)

    def _create_commit(self, message, tree, parents=(), **people):
        """It is signed only for a bot, and only if the request names no author or committer."""
        signed = self._by_bot and not people
        lines = [f"tree {tree}", *(f"parent {parent}" for parent in parents)]
        lines += [f"{role} Bot <bot@example.invalid> 1800000000 +0000" for role in ("author", "committer")]
        text = "\n".join([*lines, *[SIGNATURE] * signed, "", message])
        sha = git(self.bare, "hash-object", "-w", "-t", "commit", "--stdin", given=text.encode())
        verification = {"verified": signed, "reason": "valid" if signed else "unsigned"}
        return answer({"sha": sha, "tree": {"sha": tree}, "verification": verification}, 201)

    def _is_lagging(self, item):
        return self.clock.now < self._opened.get(item["number"], -math.inf) + self.lag

    def _list_pulls(self, head=None, **paging):
        if head and self.is_fork:  # as when the fork and its parent have one owner
            return answer([])
        return self._page([i for i in self.items if "head" in i and head in (None, i["head"]["label"])], **paging)

    def _list_issues(self, labels=None, **paging):
        issues = [item | ({"pull_request": {"url": item["html_url"]}} if "head" in item else {}) for item in self.items]
        return self._page([issue for issue in issues if not labels or {"name": labels} in issue["labels"]], **paging)

    def _create_pull(self, title, head, base, body=None, draft=False):
        if not self.may_create_pull_requests:
            return refusal(403, "GitHub Actions is not permitted to create or approve pull requests.")
        for field, branch in (("head", head), ("base", base)):
            if not self._tip(branch):
                return refusal(422, "Validation Failed", {"resource": "PullRequest", "field": field, "code": "invalid"})
        if any(i["state"] == "open" and i.get("head", {}).get("label") == f"team:{head}" for i in self.items):
            return refusal(422, "Validation Failed", {"message": f"A pull request already exists for team:{head}."})
        if not git(self.bare, "rev-list", f"{base}..{head}", "--"):
            return refusal(422, "Validation Failed", {"message": f"No commits between {base} and {head}"})
        pull = self.add(title, body, head, base, draft=draft)
        pull["head"]["sha"], self._opened[pull["number"]] = None, self.clock.now
        self._follow_branches()
        return answer(pull, 201)

    def _create_issue(self, title, body=None, labels=()):
        issue = self.add(title, body)
        self._label(issue, labels)
        return answer(issue, 201)

    def _edit(self, item, base=None, **changes):
        item.update(changes, **{"base": {"ref": base}} if base else {})
        return answer(item)

    def _label(self, item, labels):
        if self._is_lagging(item):
            return refusal(422, "Validation Failed", {"code": "unprocessable", "field": "data", "message": NO_NODE})
        if not all(isinstance(name, str) for name in labels):
            return refusal(422, "Invalid request. A label is a name.")
        # GitHub is said to make a missing label, but its docs don't promise that.
        item["labels"] += [{"name": label["name"]} for label in self.labels if label["name"] in labels]
        return answer(item["labels"])

    def _create_label(self, name, color):
        if any(label["name"].lower() == name.lower() for label in self.labels):
            return refusal(422, "Validation Failed", {"resource": "Label", "code": "already_exists", "field": "name"})
        self.labels.append({"id": len(self.labels) + 1, "name": name, "color": color})
        return answer(self.labels[-1], 201)

    def _request(self, pull, reviewers=(), team_reviewers=()):
        if self._is_lagging(pull):
            return refusal(422, "Validation Failed", {"code": "unprocessable", "field": "data", "message": NO_NODE})
        if not (set(reviewers) <= self.collaborators and set(team_reviewers) <= self.teams):
            return refusal(422, "Reviews may only be requested from collaborators.")
        pull["requested_reviewers"] += [{"login": login} for login in reviewers]
        pull["requested_teams"] += [{"slug": slug} for slug in team_reviewers]
        return answer(pull, 201)
