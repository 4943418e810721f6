"""Where sinks deliver to, on loopback: a real rsyslog, and mocks that give the documented replies
of Splunk's HTTP Event Collector, of the _bulk API and of a webhook."""
import json
import os
import shutil
import socket
import subprocess
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support.certificates import Certificate
from support.program import Json, json_lines
from support.sensor import whole_lines
from support.waiting import free_port, wait_for_port


@dataclass
class Request:
    path: str
    headers: dict[str, str]
    body: str


@dataclass
class Reply:
    status: int
    body: Json | str | None = None  # a text is sent as it is
    headers: dict[str, str] = field(default_factory=dict)


class Receiver:
    """A webhook. It gives the replies in `script` first, and stores nothing for those."""

    def __init__(self, certificate: Certificate | None = None, port: int = 0) -> None:
        self.requests: list[Request] = []
        self.stored: list[Json] = []
        self.script: list[Reply] = []
        self.is_bad: Callable[[Json], bool] = lambda record: False
        self.answering = threading.Event()  # clear it to stall every request
        self.answering.set()
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_POST(self) -> None:
                body = self.rfile.read(int(self.headers["Content-Length"])).decode()
                reply = receiver._handle(Request(self.path, dict(self.headers.items()), body))
                data = (json.dumps(reply.body) if isinstance(reply.body, dict)
                        else reply.body or "").encode()
                self.send_response(reply.status)
                for name, value in {**reply.headers, "Content-Length": str(len(data))}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

            def log_message(self, *_: object) -> None:
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        if certificate:
            self._server.socket = certificate.server_context().wrap_socket(self._server.socket,
                                                                           server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def close(self) -> None:
        self.answering.set()
        self._server.shutdown()
        self._server.server_close()

    def _handle(self, request: Request) -> Reply:
        self.requests.append(request)
        self.answering.wait()
        return self.script.pop(0) if self.script else self.answer(request)

    def answer(self, request: Request) -> Reply:
        record = json.loads(request.body)
        if self.is_bad(record):
            return Reply(422)
        self.stored.append(record)
        return Reply(200)


class Splunk(Receiver):
    """It keeps repeats, and indexes the events before a bad one."""

    token = "0f6c2a52-test-token"

    def answer(self, request: Request) -> Reply:
        if request.path != "/services/collector/event":
            return Reply(404, {"text": "The requested URL was not found.", "code": 404})
        if request.headers.get("Authorization") != f"Splunk {self.token}":
            return Reply(403, {"text": "Invalid token", "code": 4})
        if not request.body:
            return Reply(400, {"text": "No data", "code": 5})
        for number, envelope in enumerate(json_lines(request.body)):
            if self.is_bad(envelope["event"]):
                return Reply(400, {"text": "Invalid data format", "code": 6,
                                   "invalid-event-number": number})
            self.stored.append(envelope)
        return Reply(200, {"text": "Success", "code": 0})


class AcknowledgingSplunk(Splunk):
    """A token with indexer acknowledgement, behind a load balancer that sets a cookie."""

    def __init__(self) -> None:
        self.indexing = True  # clear it to leave every batch unacknowledged
        self.losing = False  # set it to take batches and lose them, as a crashing indexer does
        self.polls: list[Request] = []
        self._batches = 0
        super().__init__()

    def answer(self, request: Request) -> Reply:
        if "X-Splunk-Request-Channel" not in request.headers:
            return Reply(400, {"text": "Data channel is missing", "code": 10})
        if request.path == "/services/collector/ack":
            self.polls.append(request)
            known = self.indexing and request.headers.get("Cookie") == "node=2"
            return Reply(200, {"acks": {str(number): known and number < self._batches
                                        for number in json.loads(request.body)["acks"]}})
        if self.losing:
            return Reply(200, {"text": "Success", "code": 0, "ackId": 1_000_000})
        reply = super().answer(request)
        if reply.status != 200:
            return reply
        self._batches += 1
        return Reply(200, {"text": "Success", "code": 0, "ackId": self._batches - 1},
                     {"Set-Cookie": "node=2; Path=/"})


class Elastic(Receiver):
    """A data stream: it takes only `create`, and judges each item by itself."""

    def __init__(self, certificate: Certificate | None = None, port: int = 0) -> None:
        self.ids: list[str] = []
        self.busy_items = 0  # how many more get a 429
        self.item_error: Json | None = None  # every item gets a 400 with it
        self.largest_batch = 1000
        self.lost_replies = 0  # how many more batches are stored, and answered with a 502
        super().__init__(certificate, port)

    def _item(self, action: Json, document: Json) -> Json:
        name = action["create"]["_id"]
        if self.busy_items:
            self.busy_items -= 1
            return {"status": 429, "error": {"type": "es_rejected_execution_exception"}}
        if self.item_error:
            return {"status": 400, "error": self.item_error}
        if "@timestamp" not in document or self.is_bad(document):
            return {"status": 400, "error": {"type": "mapper_parsing_exception",
                                             "reason": "failed to parse"}}
        if name in self.ids:
            return {"status": 409, "error": {"type": "version_conflict_engine_exception"}}
        self.ids.append(name)
        self.stored.append(document)
        return {"status": 201}

    def answer(self, request: Request) -> Reply:
        if request.headers["Content-Type"] != "application/x-ndjson":
            return Reply(406, {"error": "Content-Type header is not supported"})
        if not request.path.endswith("/_bulk") or not request.body.endswith("\n"):
            return Reply(400, {"error": {"reason": "must be terminated by a newline"}})
        parts = json_lines(request.body)
        if len(parts) > 2 * self.largest_batch:
            return Reply(413)
        items = [self._item(*pair) for pair in zip(parts[::2], parts[1::2])]
        if self.lost_replies:
            self.lost_replies -= 1
            return Reply(502)
        return Reply(200, {"errors": any("error" in item for item in items),
                           "items": [{"create": item} for item in items]})


class Rsyslog:
    """Listens at `url`, by "udp", "tcp" or "tls", and writes down how it parsed each message."""

    FIELDS = ("protocol-version", "syslogfacility-text", "syslogseverity-text", "hostname",
              "app-name", "msgid", "msg")

    def __init__(self, folder: Path, scheme: str, certificate: Certificate) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._folder = folder / f"rsyslog-{scheme}"
        self._folder.mkdir()
        self._tcp_port = free_port()
        port = free_port(socket.SOCK_DGRAM) if scheme == "udp" else self._tcp_port
        self.url = f"{scheme}://127.0.0.1:{port}"
        tls = 'StreamDriver.Name="gtls" StreamDriver.Mode="1" StreamDriver.AuthMode="anon"'
        udp = f'module(load="imudp") input(type="imudp" address="127.0.0.1" port="{port}")'
        fields = " ".join(f'property(outname="{name}" name="{name}" format="jsonf")'
                          for name in self.FIELDS)
        (self._folder / "conf").write_text(f"""
            global(workDirectory="{self._folder}" defaultNetstreamDriverCAFile="{certificate.cert}"
                   defaultNetstreamDriverCertFile="{certificate.cert}"
                   defaultNetstreamDriverKeyFile="{certificate.key}")
            {udp if scheme == "udp" else ""}
            module(load="imtcp" {tls if scheme == "tls" else ""})
            input(type="imtcp" address="127.0.0.1" port="{self._tcp_port}")
            template(name="parsed" type="list" option.jsonf="on") {{ {fields} }}
            if $app-name == "agenttap" then
                action(type="omfile" file="{self._folder}/messages" template="parsed")
        """)

    def start(self) -> None:
        program = shutil.which("rsyslogd", path=os.environ["PATH"] + ":/usr/sbin:/sbin")
        self._process = subprocess.Popen([str(program), "-n", "-f", self._folder / "conf", "-i",
                                          "NONE"], stdin=subprocess.DEVNULL)
        wait_for_port(self._tcp_port)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            self._process.wait()

    @property
    def messages(self) -> list[Json]:
        return json_lines(whole_lines(self._folder / "messages"))
