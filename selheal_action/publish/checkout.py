"""Git, without the user's working tree, index or branches: commits are built from objects, and pushed by id."""

from __future__ import annotations

import base64
import os
import re
import tempfile
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple

import git

from selheal_action.errors import PublishError, UsageError

OWN_IDENTITY = {"user.name": "selheal", "user.email": "selheal@selheal.invalid"}
SETTINGS = {
    "core.hooksPath": os.devnull,  # hooks act on the working tree, and would inherit the token
    "core.splitIndex": "false",
    "core.fsmonitor": "false",
    "gc.auto": "0",
    "maintenance.auto": "false",
    "push.followTags": "false",
    "http.lowSpeedLimit": "1",
    "http.lowSpeedTime": "120",
}
FIXES = {
    r"verified signatures|unverified commit": (
        "A rule requires signed commits: add --sign-commits, or the Action's `sign-commits: true`."
    ),
    r"`?workflows?`? (?:permission|scope)": (
        "The base's workflow files have changed since the branch was made, and this token may not push such a change. "
        "Delete the branch, or pass a token that has the `workflows` permission."
    ),
    r"protected branch|branch .* is protected|GH006|GH013|rule violations": (
        "Exempt the branches selheal/**/* (on Gitea, selheal/**) from branch protection and rulesets, "
        "or let the token's user bypass them."
    ),
    r"exists; cannot create|directory file conflict": "Rename the branch `selheal`: selheal's branches need that name.",
    r"error: 40[13]|denied|not granted|authentication failed|could not read username|not found": (
        "The token needs `contents: write`: add it to the workflow's `permissions`."
    ),
}
_USERINFO = re.compile(r"(?<=://)[^/\s]*@")


class Commit(NamedTuple):
    tree: str
    parents: tuple[str, ...]
    message: str
    is_signed: bool = False


class TreeFile(NamedTuple):
    name: str
    mode: str
    content: bytes


class Checkout:
    def __init__(self, folder: Path) -> None:
        try:
            self._repo = git.Repo(folder, search_parent_directories=True, expand_vars=False)
        except (git.InvalidGitRepositoryError, git.NoSuchPathError):
            raise UsageError(f"--pr needs a git checkout, and {folder} is not in one.") from None
        self.root = Path(self._repo.working_dir).resolve()
        self._settings = 0
        self._repo.git.update_environment(GIT_TERMINAL_PROMPT="0", GIT_LITERAL_PATHSPECS="1")
        for key, value in SETTINGS.items():
            self._set(key, value)
        remotes = self._run("remote").split()
        if "origin" not in remotes and len(remotes) != 1:
            raise UsageError("--pr pushes to the remote `origin`, and there is none. Add it with `git remote add`.")
        self._remote = "origin" if "origin" in remotes else remotes[0]
        self.url = _USERINFO.sub("", self._run("remote", "get-url", "--", self._remote))
        self.push_url = _USERINFO.sub("", self._run("remote", "get-url", "--push", "--", self._remote))

    def close(self) -> None:
        self._repo.close()

    def authorize(self, token: str) -> None:
        """Send the token to the remote alone, by way of the environment, so that no argument or file holds it."""
        credentials = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        self._set("credential.helper", "")
        # The empty value drops the header that actions/checkout left: GitHub refuses a request that has two.
        for header in ("", f"Authorization: Basic {credentials}"):
            self._set(f"http.{self.url}.extraHeader", header)

    def name(self, path: Path) -> str:
        if not path.resolve().is_relative_to(self.root):
            raise UsageError(f"--pr works on one repository at a time, and {path} is outside {self.root}.")
        return path.resolve().relative_to(self.root).as_posix()

    def remote_refs(self, *patterns: str) -> dict[str, str]:
        lines = self._run("ls-remote", "--", self._remote, *patterns).splitlines()
        return {ref: commit for commit, ref in (line.split("\t") for line in lines)}

    def fetch(self, commits: Collection[str], *, history: bool) -> None:
        """Without `history`, a shallow checkout gets just these commits, and not everything behind them."""
        missing = [commit for commit in commits if self._object(commit) is None]
        if missing:
            shallow = not history and self._run("rev-parse", "--is-shallow-repository") == "true"
            options = ["--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", *["--depth=1"] * shallow]
            for start in range(0, len(missing), 500):  # Windows limits a command line to 32,767 characters
                self._run("fetch", *options, "--", self._remote, *missing[start : start + 500])

    def read(self, commit: str, name: str) -> bytes | None:
        """The bytes that git stores, whatever line endings a checkout would give them."""
        return self._object(f"{commit}:{name}")

    def commit(self, commit: str) -> Commit:
        # The raw object, since `git log` hides the parents of a commit at a shallow checkout's edge.
        head, _, message = (self._object(commit) or b"").decode(errors="replace").partition("\n\n")
        tree, *parents = re.findall(r"^(?:tree|parent) (\w+)$", head, re.MULTILINE)
        return Commit(tree, tuple(parents), message, "\ngpgsig" in head)

    def tree_file(self, parent: str, name: str, content: bytes) -> TreeFile:
        """With the mode that the file has in that commit."""
        return TreeFile(name, self._run("ls-tree", parent, "--", name)[:6] or "100644", content)

    def write_tree(self, parent: str, files: Collection[TreeFile]) -> str:
        with tempfile.TemporaryDirectory() as folder:
            index, content = {"GIT_INDEX_FILE": str(Path(folder, "index"))}, Path(folder, "content")
            self._run("read-tree", parent, env=index)
            for name, mode, data in files:
                content.write_bytes(data)
                blob = self._run("hash-object", "-w", "--no-filters", str(content))
                self._run("update-index", "--add", "--cacheinfo", mode, blob, name, env=index)
            return self._run("write-tree", "--missing-ok", env=index)

    def write_commit(self, commit: Commit) -> str:
        for key, value in OWN_IDENTITY.items():
            if not self._run("config", "--default=", key):
                self._set(key, value)
        signed = self._run("config", "--type=bool", "--default=false", "commit.gpgSign") == "true"
        return self._run("commit-tree", *["-S"] * signed, "-p", *commit.parents, "-m", commit.message, commit.tree)

    def push(self, commit: str | None, branch: str, *, expected: str | None) -> bool:
        """Move the branch, or with None delete it. False when it is no longer where it was expected."""
        ref = f"refs/heads/{branch}"
        options = [f"--force-with-lease={ref}:{expected or ''}", "--recurse-submodules=no"]
        try:
            self._run("push", *options, "--", self._remote, f"{commit or ''}:{ref}")
        except PublishError:
            if self.remote_refs(ref).get(ref) != expected:
                return False
            raise
        return True

    def _object(self, name: str) -> bytes | None:
        try:
            return self._repo.git.get_object_data(name)[3]
        except ValueError:
            return None

    def _set(self, key: str, value: str) -> None:
        index = int(os.environ.get("GIT_CONFIG_COUNT") or 0) + self._settings
        self._settings += 1
        entry = {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        self._repo.git.update_environment(GIT_CONFIG_COUNT=str(index + 1), **entry)

    def _run(self, command: str, *arguments: str, env: Mapping[str, str] | None = None) -> str:
        run = getattr(self._repo.git, command)
        status, output, errors = run(*arguments, env=env, with_extended_output=True, with_exceptions=False)
        if status:
            said = " ".join(_USERINFO.sub("", errors).split())
            fix = next((fix for sign, fix in FIXES.items() if re.search(sign, said, re.IGNORECASE)), "")
            raise PublishError(f"git {command} failed. {fix} Git said: {said}".replace("  ", " "))
        return str(output)
