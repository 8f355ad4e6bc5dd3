"""A small programmable site on loopback.

with Site({"/": "<h1>Hello</h1>", "/old": redirect("/")}) as site:
    site["/busy"] = [Reply(status=503), "<p>Up again</p>"]    # in turn; the last one repeats
    site["/echo"] = lambda request: f"<p>{request.headers['User-Agent']}</p>"
    fetch(site.url("/busy"))
    assert site.hits("/busy") == 2
"""

import contextlib
import socketserver
import threading
import time
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler


@dataclass
class Reply:
    """The body is text, bytes, or an iterable of bytes that is sent piece by piece. With no status, it is sent raw."""

    body: object = ""
    status: int | None = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0


@dataclass
class Request:
    method: str
    path: str
    headers: Message
    body: bytes


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


class Site:
    """Answers a path, looked up with its query and then without, or else gives `default`."""

    def __init__(self, pages=None, *, default=None, host="127.0.0.1", tls=None):
        self.pages = dict(pages or {})
        self.default = default or Reply("<h1>Not found</h1>", 404)
        self.requests = []
        self._lock = threading.Lock()
        self._server = _Server((host, 0), _Handler)
        self._server.site = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.port = self._server.server_address[1]
        self.origin = f"{'https' if tls else 'http'}://{host}:{self.port}"

    def url(self, path="/"):
        return self.origin + path

    def hits(self, path):
        return sum(path in (request.path, request.path.partition("?")[0]) for request in self.requests)

    def __setitem__(self, path, answer):
        self.pages[path] = answer

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.closed = True
        self._server.shutdown()
        self._server.server_close()

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            answer = self.pages.get(request.path, self.pages.get(request.path.partition("?")[0], self.default))
            if isinstance(answer, list):
                answer = answer.pop(0) if len(answer) > 1 else answer[0]
        if callable(answer):
            answer = answer(request)
        return answer if isinstance(answer, Reply) else Reply(answer)


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128
    closed = False


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with contextlib.suppress(OSError):
            super().handle()

    def do_GET(self):
        if self.server.closed:
            self.close_connection = True
            return
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.site.answer(Request(self.command, self.path, self.headers, sent))
        time.sleep(reply.delay)
        body = reply.body.encode() if isinstance(reply.body, str) else reply.body
        whole = isinstance(body, bytes)
        if reply.status:
            kind = "text/html; charset=utf-8" if isinstance(reply.body, str) else "text/html"
            length = {"Content-Length": len(body)} if whole else {"Connection": "close"}
            self.send_response(reply.status)
            for name, value in {"Content-Type": kind, **length, **reply.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
        else:
            self.close_connection = True
        for piece in [body] if whole else body:
            self.wfile.write(piece)

    do_POST = do_PUT = do_PATCH = do_DELETE = do_CONNECT = do_GET

    def log_message(self, *_):
        pass
