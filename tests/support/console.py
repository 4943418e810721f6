"""A client of the console's JSON API, and a small fleet for it to show."""
import http.client
import json
import re
import ssl
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from support.program import Json
from support.sensor import Sensor, lines, recent_feed
from support.story import ANTHROPIC

ANALYST, VIEWER = "analyst-token-0123456789", "viewer-token-0123456789"
ACCOUNTS = [{"name": "lena", "role": "analyst", "token": ANALYST}, {"name": "vic", "token": VIEWER}]
DROP_TABLE = "psql -h orders.prod.corp.example -c 'DROP TABLE orders'"


def run_on(number: int, age: int = 120, command: str = "claude", user: str = "ana",
           then: str | None = None) -> bytes:
    """The feed lines of one run of an agent on dev-NUMBER, which reaches `lifecycle`."""
    feed = recent_feed(age)
    host = feed.host(f"dev-{number:02}", f"10.20.1.{10 + number}", user=user)
    agent = host.start(0, command, pid=1000 + age % 30000)
    agent.looks_up(1, ANTHROPIC)
    agent.writes(2, "cart.py")
    agent.start(3, "pytest -q", pid=40000 + age % 30000)
    if then:
        agent.start(4, then, pid=80000 + age % 30000)
    return lines(feed.records)


@dataclass
class Reply:
    status: int
    headers: http.client.HTTPMessage
    text: str

    @property
    def json(self) -> Any:
        return json.loads(self.text)


class Client:
    def __init__(self, sensor: Sensor, token: str | None = ANALYST,
                 tls: ssl.SSLContext | None = None) -> None:
        sensor.wait_for_log("console at ")
        found = re.search(r"console at ((https?)://\S+:(\d+)/\S*)", sensor.log)
        assert found
        self.sensor, self.token, self.tls = sensor, token, tls
        self.link, self.port = found[1], int(found[3])
        self.url = f"{found[2]}://127.0.0.1:{self.port}/"
        if token:
            sensor.wait_until(lambda: self.send("me").status != 503, "the console's sessions")

    def send(self, path: str, body: Json | bytes | None = None,
             headers: Mapping[str, str | None] | None = None, source: str = "127.0.0.1") -> Reply:
        """A POST when there is a body. A header of None is left out."""
        given = {"Authorization": self.token and f"Bearer {self.token}",
                 "Content-Type": "application/json", **(headers or {})}
        options: Json = {"timeout": 120, "source_address": (source, 0)}
        link = (http.client.HTTPSConnection("127.0.0.1", self.port, context=self.tls, **options)
                if self.tls else http.client.HTTPConnection("127.0.0.1", self.port, **options))
        try:
            link.request("GET" if body is None else "POST",
                         path if path.startswith("/") else "/api/v1/" + path,
                         json.dumps(body) if isinstance(body, dict) else body,
                         {name: value for name, value in given.items() if value is not None})
            reply = link.getresponse()
            return Reply(reply.status, reply.headers, reply.read().decode())
        finally:
            link.close()

    def call(self, path: str, body: Json | None = None, status: int = 200) -> Any:
        reply = self.send(path, body)
        assert reply.status == status, reply.text
        return reply.json

    def cases(self, query: str = "pending=true") -> list[Json]:
        found: list[Json] = self.call(f"cases?{query}")["cases"]
        return found

    def wait_for_sessions(self, count: int, query: str = "stage=lifecycle") -> None:
        self.sensor.wait_until(lambda: self.call(f"sessions?limit=0&{query}")["total"] == count,
                               f"{count} sessions with {query}")
