"""A real Gitea on loopback, and repositories on it."""

import contextlib
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import httpx

OWNER, BOT, REVIEWER = "team", "selheal", "reviewer"
NOBODY = 65534
SETTINGS = """\
[server]
HTTP_ADDR=127.0.0.1
HTTP_PORT={port}
ROOT_URL=http://127.0.0.1:{port}/
DISABLE_SSH=true
OFFLINE_MODE=true
[database]
DB_TYPE=sqlite3
SQLITE_JOURNAL_MODE=WAL
SQLITE_TIMEOUT=20000
[security]
INSTALL_LOCK=true
[cron.update_checker]
ENABLED=false
"""


def eventually(attempt, seconds=120):
    """Gitea does some of its work in the background."""
    deadline = time.monotonic() + seconds
    while not (result := attempt()):
        assert time.monotonic() < deadline, "Gitea took too long."
        time.sleep(0.1)
    return result


@contextlib.contextmanager
def running_gitea():
    # Not under pytest's folder, which only its owner may enter: Gitea won't run as root, so root runs it as nobody.
    with tempfile.TemporaryDirectory(prefix="gitea-", ignore_cleanup_errors=True) as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        settings = Path(folder, "app.ini")
        settings.write_text(SETTINGS.format(port=port))
        options = {"cwd": folder, "env": {"PATH": os.environ["PATH"], "HOME": folder, "USER": "gitea"}}
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
            for path in (folder, settings):
                os.chown(path, NOBODY, NOBODY)
        command = [shutil.which("gitea"), "-w", folder, "-c", settings]

        def run(*arguments):
            done = subprocess.run([*command, *arguments], capture_output=True, text=True, **options)
            assert done.returncode == 0, done.stdout + done.stderr
            return done.stdout.strip()

        run("migrate")
        tokens = {}
        for name in (OWNER, BOT, REVIEWER):
            account = ["--username", name, "--email", f"{name}@selheal.invalid", "--random-password"]
            created = run("admin", "user", "create", *account, "--must-change-password=false", "--access-token")
            tokens[name] = next(line for line in created.splitlines() if "Access token" in line).split()[-1]
        server = subprocess.Popen([*command, "web"], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
        try:
            gitea = Gitea(f"http://127.0.0.1:{port}", tokens)
            eventually(lambda: server.poll() is not None or gitea.is_up())
            assert server.poll() is None, "Gitea did not start."
            yield gitea
        finally:
            server.kill()
            server.wait()


class Gitea:
    def __init__(self, origin, tokens):
        self.origin, self.tokens = origin, tokens
        self._numbers = itertools.count(1)

    def is_up(self):
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"{self.origin}/api/v1/version").is_success

    def new_repository(self, name=None):
        return GiteaRepository(self, name or f"scrapers-{next(self._numbers)}")


class GiteaRepository:
    """`token` is the bot's, and `own_token` a person's."""

    def __init__(self, gitea, name):
        self.token, self.own_token, self.tokens = gitea.tokens[BOT], gitea.tokens[OWNER], gitea.tokens
        self.repository = f"{OWNER}/{name}"
        self.api, self.remote = f"{gitea.origin}/api/v1", f"{gitea.origin}/{self.repository}.git"
        self._headers = {"Authorization": f"Bearer {self.own_token}"}
        # Gitea notices the first push to an empty repository only later, and has no pull requests until then.
        new = {"name": name, "default_branch": "main", "auto_init": True}
        httpx.post(f"{self.api}/user/repos", json=new, headers=self._headers, timeout=60).raise_for_status()
        for user in (BOT, REVIEWER):
            self._call("PUT", f"collaborators/{user}", permission="write").raise_for_status()

    def activity(self):
        """Each issue and pull request, with whatever selheal has done to it, and selheal's branches."""
        issues = self._call("GET", "issues?state=all").json()
        return [
            (issue["title"], issue["body"], issue["state"], [event["id"] for event in events if _is_edit(event)])
            for issue in issues
            for events in [self._call("GET", f"issues/{issue['number']}/timeline").json() or []]
        ] + [ref["object"]["sha"] for ref in self._call("GET", "git/refs").json() if "heads/selheal/" in ref["ref"]]

    def merge(self, number):
        eventually(lambda: self._call("POST", f"pulls/{number}/merge", Do="merge").is_success)

    def protect(self):
        self._call("POST", "branch_protections", rule_name="selheal/**").raise_for_status()

    def _call(self, method, path, **body):
        address = f"{self.api}/repos/{self.repository}/{path}"
        return httpx.request(method, address, json=body or None, headers=self._headers, timeout=60)


def _is_edit(event):
    # A push is logged some time after it, and shows in the branch anyway.
    return event["user"]["login"] == BOT and event["type"] != "pull_push"
