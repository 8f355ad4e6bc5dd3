"""A web server on loopback and a git repository, both gone when the demo ends."""

from __future__ import annotations

import os
import subprocess
import threading
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from tempfile import TemporaryDirectory

from selheal_action.errors import UsageError

HOST = "127.0.0.1"


@contextmanager
def serving(pages: Mapping[str, str]) -> Iterator[str]:
    """The site's URL. It answers with whatever `pages` holds at the time."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(HTTPStatus.OK if self.path in pages else HTTPStatus.NOT_FOUND)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(pages.get(self.path, "").encode())

        def log_message(self, *_: object) -> None:
            pass

    os.environ["no_proxy"] = HOST  # the user's proxy can't reach it
    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def temporary_repository() -> Iterator[None]:
    """Work in a new, empty repository."""
    with TemporaryDirectory(prefix="selheal-demo-", ignore_cleanup_errors=True) as folder, chdir(folder):
        git("init")
        yield


def git(*arguments: str) -> str:
    """Free of the user's own settings, hooks and signing key, and of any repository that a variable points to."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    command = ["git", "-c", "user.name=selheal demo", "-c", "user.email=demo@selheal.invalid", *arguments]
    try:
        return subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", check=True).stdout
    except FileNotFoundError:
        raise UsageError("the demo needs git, which is not on PATH.") from None
