"""A `watch` or `ingest` process under test. The `sensors` fixture makes them and ends them.

    sensor = sensors.watch("--feed", "edr.jsonl", config={"lookback_days": 1})
    alert = sensor.wait_for("alert", stage="session")
    assert sensor.stop().session()["id"] == alert["session"]
"""
import gzip
import http.client
import json
import re
import signal
import ssl
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from operator import itemgetter
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore[import]

from support.feed import Feed
from support.program import (PROJECT, Argument, Json, Program, Result, assert_no_sanitizer_report,
                             environment, json_lines)
from support.waiting import wait_until


@cache
def _validator() -> Any:
    schema = json.loads((PROJECT / "docs/records.schema.json").read_text())
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


def check_schema(records: Iterable[Json]) -> None:
    for record in records:
        _validator().validate(record)


def recent_feed(age: float = 60) -> Feed:
    """A feed whose time 0 was `age` seconds ago."""
    return Feed(epoch=int(time.time() - age))


def lines(records: Iterable[Json]) -> bytes:
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def agent_on(host: str, age: float = 60, command: str = "claude") -> bytes:
    """One feed line, which raises one alert for that host."""
    feed = recent_feed(age)
    feed.host(host).start(0, command)
    return lines(feed.records)


def working_day(hosts: int) -> list[Json]:
    """Records in time order. Each host's agent goes through three stages."""
    feed = recent_feed(300)
    for number in range(hosts):
        agent = feed.host(f"dev-{number}").start(number, "claude")
        shell = agent.start(number + 10, "bash")
        agent.looks_up(number + 20, "api.anthropic.com")
        shell.writes(number + 30, "src/cart.py")
        shell.start(number + 40, "pytest -q")
    return sorted(feed.records, key=itemgetter("time"))


def tls_log(address: str, age: float = 30, name: str = "api.anthropic.com") -> bytes:
    """One line of Zeek's ssl.log."""
    return lines([{"ts": time.time() - age, "uid": "C1", "id.orig_h": address, "id.orig_p": 50000,
                   "id.resp_h": "203.0.113.10", "id.resp_p": 443, "version": "TLSv13",
                   "cipher": "TLS_AES_128_GCM_SHA256", "server_name": name, "established": True}])


def append(path: Path, data: bytes) -> Path:
    with path.open("ab") as out:
        out.write(data)
    return path


def whole_lines(path: Path) -> str:
    """What a file that is still being written holds so far."""
    data = path.read_bytes() if path.exists() else b""
    return data[:data.rfind(b"\n") + 1].decode(errors="replace")


class Sensor:
    def __init__(self, command: Sequence[Argument], folder: Path, name: str,
                 env: Mapping[str, str]) -> None:
        self._out, self._err = folder / f"{name}.out", folder / f"{name}.err"
        self.tls: ssl.SSLContext | None = None
        with self._out.open("wb") as out, self._err.open("wb") as err:
            self.process = subprocess.Popen(list(map(str, command)), cwd=folder, stdout=out,
                                            stderr=err, stdin=subprocess.PIPE, bufsize=0,
                                            env=environment(env))

    @property
    def log(self) -> str:
        return whole_lines(self._err)

    def records(self, kind: str, **fields: Any) -> list[Json]:
        """Those printed so far that have this type and these values."""
        return [record for record in json_lines(whole_lines(self._out)) if record["type"] == kind
                and all(record[key] == fields[key] for key in fields)]

    def wait_until(self, condition: Any, what: str) -> Any:
        """Like waiting.wait_until(), but it fails at once, with the log, if the process ends."""
        def holds() -> Any:
            ended = self.process.poll() is not None
            value = condition()
            assert value or not ended, f"it ended before {what}: {self.log}"
            return value

        try:
            return wait_until(holds, what)
        except TimeoutError as error:
            raise TimeoutError(f"{error}\n{self.log}{whole_lines(self._out)[:4000]}") from None

    def wait_for(self, kind: str, **fields: Any) -> Json:
        found: list[Json] = self.wait_until(lambda: self.records(kind, **fields),
                                            f"a {kind} with {fields}")
        return found[0]

    def wait_for_log(self, text: str, count: int = 1) -> None:
        self.wait_until(lambda: self.log.count(text) >= count, f"{text!r} in the log")

    def request(self, listener: str, path: str, body: bytes | None = None,
                headers: Mapping[str, str] | None = None) -> tuple[int, str]:
        """`listener` is "feeds" or "metrics". It is a POST when there is a body."""
        found = re.search(rf"{listener} at https?://\S+:(\d+)/", self.log)
        assert found, self.log
        port = int(found[1])
        link = (http.client.HTTPSConnection("127.0.0.1", port, timeout=60, context=self.tls)
                if self.tls else http.client.HTTPConnection("127.0.0.1", port, timeout=60))
        try:
            link.request("GET" if body is None else "POST", path, body, dict(headers or {}))
            reply = link.getresponse()
            return reply.status, reply.read().decode()
        finally:
            link.close()

    def post(self, body: bytes, token: str | None = None, path: str = "/feed",
             compress: bool = False) -> tuple[int, Json]:
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if compress:
            body, headers = gzip.compress(body), {**headers, "Content-Encoding": "gzip"}
        status, reply = self.request("feeds", path, body, headers)
        return status, json.loads(reply)

    def metrics(self) -> dict[str, float]:
        """By name and labels, without the "agenttap_" in front."""
        status, page = self.request("metrics", "/metrics")
        assert status == 200
        samples = (line.rsplit(" ", 1) for line in page.splitlines() if not line.startswith("#"))
        return {name.removeprefix("agenttap_"): float(value) for name, value in samples}

    def wait_for_metric(self, name: str, value: float) -> None:
        self.wait_until(lambda: self.metrics().get(name) == value, f"{name} = {value}")

    def reload(self) -> None:
        """Waits until the reload has succeeded or failed."""
        before = self.log.count("reloaded")
        self.process.send_signal(signal.SIGHUP)
        self.wait_for_log("reloaded", before + 1)

    def result(self, status: int = 0) -> Result:
        """Waits for its end, and checks the status, and the first and last records' schema."""
        self.process.wait(120)
        assert_no_sanitizer_report(self.log)
        assert self.process.returncode == status, f"exit {self.process.returncode}: {self.log}"
        result = Result(status, whole_lines(self._out), self.log)
        if result.stdout.startswith('{"type"'):
            check_schema(result.records[:100] + result.records[-100:])
        return result

    def stop(self, status: int = 0) -> Result:
        self.process.terminate()
        return self.result(status)

    def kill(self) -> Result:
        self.process.kill()
        return self.result(-signal.SIGKILL)


class Sensors:
    """Processes with the same `name` share a config file and a state folder, as restarts do."""

    def __init__(self, program: Program, folder: Path) -> None:
        self.program, self.folder = program, folder
        self._started: list[Sensor] = []

    def configure(self, config: Json, name: str = "sensor") -> Path:
        path = self.folder / f"{name}.yaml"
        path.write_text(json.dumps({"version": 1, "state_dir": f"{name}-state", **config}))
        return path

    def start(self, *arguments: Argument, config: Json | None = None, name: str = "sensor",
              prefix: Sequence[str] = (), env: Mapping[str, str] | None = None) -> Sensor:
        """Returns once it is ready."""
        command: list[Argument] = [*prefix, self.program.path, *arguments, "--config",
                                   self.configure(config or {}, name).name]
        sensor = Sensor(command, self.folder, f"{name}-{len(self._started)}", env or {})
        self._started.append(sensor)
        sensor.wait_for_log("ready; ")
        return sensor

    def watch(self, *arguments: Argument, **options: Any) -> Sensor:
        """Prints JSON, and serves metrics on a free port."""
        return self.start("watch", "--format", "json", "--metrics", 0, *arguments, **options)

    def close(self) -> None:
        for sensor in self._started:
            sensor.process.kill()
            sensor.process.wait()
            if sensor.process.stdin:
                sensor.process.stdin.close()
        for sensor in self._started:
            assert_no_sanitizer_report(sensor.log)
