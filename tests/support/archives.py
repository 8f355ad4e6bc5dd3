"""Captures in a WARC file, and two archives that serve them: a real pywb, and a stand-in for the Wayback Machine."""

import contextlib
import io
import json
import re
import socket
import subprocess
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import format_datetime
from urllib.parse import parse_qsl, urlsplit

import brotli
import httpx
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from tests.support.gitea import eventually
from tests.support.server import Reply, Site, redirect


@dataclass
class Capture:
    url: str
    timestamp: str
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)
    warc_headers: dict = field(default_factory=dict)

    @property
    def moment(self):
        return datetime.strptime(self.timestamp.ljust(14, "0"), "%Y%m%d%H%M%S").replace(tzinfo=UTC)

    @property
    def content(self):
        return self.body.encode() if isinstance(self.body, str) else self.body


def write_warc(path, captures):
    """As a crawler does, it writes a revisit for a body that it has already stored."""
    stored = {}
    with path.open("wb") as file:
        writer = WARCWriter(file, gzip=path.suffix == ".gz")
        for each in captures:
            fields = {"Content-Type": "text/html; charset=utf-8", **each.headers}
            head = StatusAndHeaders(f"{each.status} Status", list(fields.items()), protocol="HTTP/1.1")
            dated = {"WARC-Date": each.moment.strftime("%Y-%m-%dT%H:%M:%SZ"), **each.warc_headers}
            if each.content and (first := stored.get(each.content)):
                refers = map(first.get_header, ("WARC-Payload-Digest", "WARC-Target-URI", "WARC-Date"))
                record = writer.create_revisit_record(each.url, *refers, head, dated)
            else:
                payload = io.BytesIO(each.content)
                record = writer.create_warc_record(
                    each.url, "response", payload, len(each.content), "", dated, None, head
                )
                stored[each.content] = record.rec_headers
            writer.write_record(record)
    return path


@contextlib.contextmanager
def running_pywb(folder, collections):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    for name, captures in collections.items():
        for command in (["init", name], ["add", name, write_warc(folder / f"{name}.warc.gz", captures)]):
            subprocess.run(["wb-manager", *command], cwd=folder, check=True, capture_output=True)

    def answers():
        with contextlib.suppress(httpx.TransportError):
            return httpx.get(f"http://127.0.0.1:{port}/")

    command = ["wayback", "--bind", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(answers)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


class Wayback(Site):
    """It knows only the documented parameters, sends Brotli unasked, and lists in `faults` what is forbidden."""

    def __init__(self, captures):
        super().__init__({"/cdx/search/cdx": self.index}, default=self.replay)
        self.captures, self.faults, self.asked = sorted(captures, key=lambda each: each.moment), [], {}

    def index(self, request):
        self._count("index", request, 60 / 24)
        query = dict(parse_qsl(urlsplit(request.path).query))
        if query.keys() - {"url", "output", "fl", "filter", "collapse", "limit"} or query["output"] != "json":
            self.faults.append(f"unknown parameters: {query}")
        rows = [
            {"timestamp": f"{each.moment:%Y%m%d%H%M%S}", "original": each.url, "statuscode": str(each.status)}
            for each in self.captures
            if each.url == query["url"]
        ]
        name, _, pattern = query["filter"].partition(":")
        rows = [row for row in rows if re.fullmatch(pattern, row[name])]
        name, _, digits = query["collapse"].partition(":")
        rows = list({row[name][: int(digits)]: row for row in reversed(rows)}.values())[::-1]
        limit, columns = int(query["limit"]), query["fl"].split(",")
        table = [[row[name] for name in columns] for row in (rows[limit:] if limit < 0 else rows[:limit])]
        return Reply(json.dumps([columns, *table] if table else []), headers={"Content-Type": "application/json"})

    def replay(self, request):
        self._count("replay", request, 60 / 480)
        if not (asked := re.fullmatch(r"/web/(\d{14})id_/(.+)", request.path)):
            self.faults.append(f"not a raw replay: {request.path}")
            return Reply(status=400)
        if not (same := [each for each in self.captures if each.url == asked[2]]):
            return Reply("Not archived", 404)
        found = min(same, key=lambda each: abs(each.moment - Capture("", asked[1]).moment))
        if (timestamp := f"{found.moment:%Y%m%d%H%M%S}") != asked[1]:
            return redirect(self.url(f"/web/{timestamp}id_/{found.url}"))
        headers = {"Memento-Datetime": format_datetime(found.moment, usegmt=True), "Content-Encoding": "br"}
        if location := found.headers.get("Location"):
            headers["Location"] = f"/web/{timestamp}id_/{httpx.URL(found.url).join(location)}"
        return Reply(
            brotli.compress(found.content), found.status, {**headers, "Content-Type": "text/html; charset=utf-8"}
        )

    def _count(self, kind, request, gap):
        times = self.asked.setdefault(kind, [])
        if times and time.monotonic() - times[-1] < gap:
            self.faults.append(f"{kind} requests came too quickly")
        if "selheal" not in request.headers["User-Agent"] or request.headers["Cookie"] or request.headers["X-Key"]:
            self.faults.append("it did not name itself, or sent the site's headers")
        times.append(time.monotonic())
