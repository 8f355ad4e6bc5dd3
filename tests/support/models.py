"""Strict loopback stand-ins for Jev and Ollama. Each refuses what the real service is known to refuse.

Import the `jev` and `ollama` fixtures, and set `.pick` or `.mark` to say how the model answers.
"""

import importlib
import json
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "stand-in-key"


class RefusedError(Exception):
    """Its arguments are the status and the body."""


def holding(*wanted):
    """A model that picks the option whose selector, or one of whose values, is among these, and else NONE."""

    def pick(instructions, options):
        offered = {label: option for label, option in options.items() if isinstance(option, dict)}
        return next((label for label, o in offered.items() if {o["selector"], *o["values"]} & set(wanted)), "NONE")

    return pick


class StandIn:
    def __init__(self):
        self.pick = lambda instructions, options: next(iter(options))
        self.mark = lambda candidate: 5
        self.tamper = lambda reply: None
        """Called with each good reply, to spoil it."""
        self.failure = None
        """A status and a body to answer with instead."""
        self.hangs = False
        self.bodies = []
        """Each request's bytes, uncompressed."""

    @property
    def requests(self):
        return [json.loads(body) for body in self.bodies]

    def respond(self, path, headers, body):
        self.bodies.append(body)
        try:
            if self.failure:
                return self.failure
            if path != self.path or headers["Content-Type"] != "application/json":
                raise RefusedError(404, {"detail": "Not Found"})
            reply = self.answer(headers, json.loads(body))
        except RefusedError as refusal:
            return refusal.args
        self.tamper(reply)
        return 200, reply


class JevStandIn(StandIn):
    path = "/v1/systemone"
    bytes_a_token = 3.5

    def tokens(self, content):
        return int(len(json.dumps(content, ensure_ascii=False).encode()) / self.bytes_a_token)

    def answer(self, headers, request):
        if headers["Authorization"] != f"Bearer {KEY}":
            raise RefusedError(401 if headers["Authorization"] else 403, {"detail": "Invalid API key"})
        self.require(set(request) == {"model", "state", "questions"} and request["questions"], "body")
        self.require(isinstance(request["state"], str | dict | list), "state")
        longest = max(map(self.tokens, request["questions"].values()))
        if self.tokens(request) > 64_000 or self.tokens(request["state"]) + longest > 32_000:
            raise RefusedError(400, {"detail": {"error_type": "max_tokens_exceeded"}})
        answers = {name: self.answer_one(question) for name, question in request["questions"].items()}
        usage = {"input_tokens": self.tokens(request), "output_tokens": 4 * len(answers)}
        return {"model": request["model"], "usage": usage, "answers": answers}

    def answer_one(self, question):
        self.require(set(question) == {"type", "instructions", "criteria"}, "questions")
        criteria = question["criteria"]
        if question["type"] == "score":
            self.require(isinstance(criteria, list) and 2 <= len(criteria) <= 10, "criteria")
            score = self.mark(question["instructions"]["candidate"]) - 1
            legend, odds = dict(enumerate(criteria)), {int(score): 1.0}
            return {"type": "score", "score": float(score), "confidence": 1.0, "legend": legend, "probabilities": odds}
        self.require(question["type"] == "choice" and isinstance(criteria, dict) and len(criteria) <= 255, "criteria")
        label = self.pick(question["instructions"], criteria)
        return {"type": "choice", "choice": label, "confidence": 0.42, "probabilities": {label: 0.5}}

    def require(self, condition, where):
        if not condition:
            raise RefusedError(422, {"detail": [{"loc": ["body", where], "msg": "Invalid", "type": "value_error"}]})


class OllamaStandIn(StandIn):
    path = "/api/chat"
    models = ("gemma3:4b", "other:1b")
    longest_context = 131_072

    def answer(self, headers, request):
        if request["model"] not in self.models:
            raise RefusedError(404, {"error": f"model '{request['model']}' not found"})
        if request.get("stream") is not False or not isinstance(request.get("format"), dict):
            raise RefusedError(500, {"error": "the stand-in neither streams nor writes free text"})
        tokens = sum(len(message["content"].encode()) for message in request["messages"]) // 3
        context = min(request["options"].get("num_ctx", 4096), self.longest_context)
        if tokens > context and request.get("truncate") is False:
            raise RefusedError(400, {"error": "the input length exceeds the context length"})
        prompt = json.loads(request["messages"][-1]["content"])
        answers = {name: self.pick(q["question"], q["options"]) for name, q in prompt.get("questions", {}).items()}
        answers |= {name: self.mark(candidate) for name, candidate in prompt.get("candidates", {}).items()}
        if list(answers) != request["format"]["required"]:
            raise RefusedError(500, {"error": "the schema and the prompt disagree"})
        message = {"role": "assistant", "content": json.dumps(answers)}
        counts = {"prompt_eval_count": min(tokens, context), "eval_count": 9}
        return {"model": request["model"], "message": message, "done": True, "done_reason": "stop", **counts}


@contextmanager
def serving(stand_in):
    over = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            if self.headers["Content-Encoding"] == "zstd":
                zstd = importlib.import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
                body = zstd.decompress(body)
            if stand_in.hangs:
                over.wait()
                return
            status, reply = stand_in.respond(self.path, self.headers, body)
            content = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(content)))
            self.send_header("retry-after-ms", "1")
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            over.set()
            server.shutdown()


@pytest.fixture
def jev(monkeypatch):
    with serving(stand_in := JevStandIn()) as address:
        monkeypatch.setenv("TYPESAFE_BASE_URL", address)
        monkeypatch.setenv("TYPESAFE_API_KEY", KEY)
        monkeypatch.delenv("TYPESAFE_DEFAULT_MODEL", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield stand_in


@pytest.fixture
def ollama(monkeypatch):
    with serving(stand_in := OllamaStandIn()) as address:
        monkeypatch.setenv("OLLAMA_HOST", address)
        yield stand_in
