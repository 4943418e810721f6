"""Builds OCSF feeds from hosts and their process trees.

    feed = Feed()
    laptop = feed.host("dev-01", "10.20.1.11")
    agent = laptop.start(0, "bash").start(5, "claude")
    agent.owns(capture.tls(10, laptop.address, "api.anthropic.com"))
    agent.shell(20, "pytest -q")
    agent.writes(30, "src/cart.py")
    feed.write(folder / "endpoint.jsonl")
"""
from __future__ import annotations

import hashlib
import json
import ntpath
import posixpath
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
from pathlib import Path
from typing import Any

from support.capture import Connection
from support.clock import EPOCH
from support.packets import Endpoint
from support.program import Json

FILE, PROCESS, NETWORK, DNS, DEVICE, SOFTWARE = 1001, 1007, 4001, 4003, 5001, 5020
CREATE, READ, UPDATE, DELETE, RENAME = 1, 2, 3, 4, 5


def write_lines(path: Path, records: Iterable[Json]) -> Path:
    """Writes JSON Lines in the order given."""
    with path.open("w", encoding="utf-8") as out:
        out.writelines(json.dumps(record) + "\n" for record in records)
    return path


def _file(path: str) -> Json:
    return {"path": path, "name": ntpath.basename(path), "type_id": 1}


@dataclass(frozen=True)
class Container:
    name: str
    image: str = "debian:12"
    pod: str | None = None
    namespace: str | None = None

    @property
    def id(self) -> str:
        return hashlib.sha256(self.name.encode()).hexdigest()

    def ocsf(self) -> Json:
        return {"uid": self.id, "name": self.name, "image": {"name": self.image}}

    def docker_event(self, at: float, action: str, epoch: float = EPOCH) -> Json:
        """A line of `docker events --format json`, a feed that has to be given as HOST=PATH."""
        attributes = {"name": self.name, "image": self.image}
        if self.pod and self.namespace:
            attributes["io.kubernetes.pod.name"] = self.pod
            attributes["io.kubernetes.pod.namespace"] = self.namespace
        return {"Type": "container", "Action": action, "scope": "local",
                "Actor": {"ID": self.id, "Attributes": attributes},
                "time": int(epoch + at), "timeNano": round((epoch + at) * 1e3) * 10**6}


class Feed:
    """What one endpoint tool reports. Without `ancestry`, no record names a parent process."""

    def __init__(self, epoch: float = EPOCH, tool: str = "example-edr",
                 ancestry: bool = True) -> None:
        self.epoch, self.tool, self.ancestry = epoch, tool, ancestry
        self.records: list[Json] = []

    def milliseconds(self, at: float) -> int:
        return round((self.epoch + at) * 1000)

    def host(self, name: str, address: str = "", uid: str | None = None,
             user: str = "ana") -> Host:
        """Writes no record. Every record of the host will carry its name, address and uid."""
        return Host(self, name, address, uid, user)

    def write(self, path: Path) -> Path:
        return write_lines(path, sorted(self.records, key=itemgetter("time")))


@dataclass
class Host:
    feed: Feed
    name: str
    address: str
    uid: str | None
    user: str
    last_pid: int = 1000

    def record(self, at: float, class_uid: int, activity: int, **fields: Any) -> Json:
        """Adds a record and returns it, so that a test can still change it."""
        device = {"hostname": self.name, "ip": self.address, "uid": self.uid}
        record = {"class_uid": class_uid, "category_uid": class_uid // 1000,
                  "activity_id": activity, "type_uid": class_uid * 100 + activity,
                  "severity_id": 1, "time": self.feed.milliseconds(at),
                  "metadata": {"version": "1.3.0", "product": {"name": self.feed.tool}},
                  "device": {key: value for key, value in device.items() if value}, **fields}
        self.feed.records.append(record)
        return record

    def seen(self, at: float) -> Json:
        """A device inventory record."""
        return self.record(at, DEVICE, 2)

    def has_package(self, at: float, name: str, vendor: str = "", version: str = "1.0") -> Json:
        return self.record(at, SOFTWARE, 2,
                           package={"name": name, "vendor_name": vendor, "version": version})

    def start(self, at: float, command: str, **details: Any) -> Process:
        """Starts a process that has no known parent. See Process.start()."""
        nobody = Process(self, 0, at, "", "", self.user, f"/home/{self.user}/shop")
        return nobody.start(at, command, **{"parent": None, **details})


@dataclass(frozen=True)
class Process:
    host: Host
    pid: int
    started: float
    command: str
    path: str
    user: str
    cwd: str
    container: Container | None = None
    parent: Process | None = None

    def ocsf(self, with_parent: bool = True) -> Json:
        process: Json = {"pid": self.pid, "name": ntpath.basename(self.path),
                         "cmd_line": self.command, "file": _file(self.path),
                         "created_time": self.host.feed.milliseconds(self.started),
                         "user": {"name": self.user}, "working_directory": self.cwd}
        if self.container:
            process["container"] = self.container.ocsf()
        if self.parent and with_parent and self.host.feed.ancestry:
            process["parent_process"] = self.parent.ocsf(with_parent=False)
        return process

    def _lifetime(self, at: float, activity: int) -> Json:
        actor: Json = {"user": {"name": self.user}}
        if self.parent and self.host.feed.ancestry:
            actor["process"] = self.parent.ocsf(with_parent=False)
        return self.host.record(at, PROCESS, activity, process=self.ocsf(), actor=actor)

    def _acts(self, at: float, class_uid: int, activity: int, **fields: Any) -> Json:
        actor = {"process": self.ocsf(), "user": {"name": self.user}}
        return self.host.record(at, class_uid, activity, actor=actor, **fields)

    def start(self, at: float, command: str, **details: Any) -> Process:
        """Starts a child. `details` may set its pid, path, user, cwd or container."""
        self.host.last_pid += 1
        path = details.get("path") or posixpath.join("/usr/bin", command.split()[0])
        fields = {"pid": self.host.last_pid, "path": path, "parent": self, **details}
        child = replace(self, started=at, command=command, **fields)
        child._lifetime(at, 1)
        return child

    def shell(self, at: float, command: str, **details: Any) -> Process:
        """Runs a command through `sh -c`, as agents do, and returns the command's process."""
        shell = self.start(at, f"sh -c {shlex.quote(command)}")
        return shell.start(at + 0.02, command, **details)

    def exits(self, at: float) -> Json:
        return self._lifetime(at, 2)

    def _locate(self, path: str) -> Json:
        return _file((posixpath if self.cwd.startswith("/") else ntpath).join(self.cwd, path))

    def _touches(self, at: float, activity: int, path: str, **fields: Any) -> Json:
        return self._acts(at, FILE, activity, file=self._locate(path), **fields)

    def creates(self, at: float, path: str) -> Json:
        return self._touches(at, CREATE, path)

    def writes(self, at: float, path: str) -> Json:
        return self._touches(at, UPDATE, path)

    def reads(self, at: float, path: str) -> Json:
        return self._touches(at, READ, path)

    def deletes(self, at: float, path: str) -> Json:
        return self._touches(at, DELETE, path)

    def renames(self, at: float, old: str, new: str) -> Json:
        return self._touches(at, RENAME, old, file_result=self._locate(new))

    def looks_up(self, at: float, name: str, answers: Sequence[str] = ()) -> Json:
        return self._acts(at, DNS, 6 if answers else 1, query={"hostname": name},
                          answers=[{"rdata": answer} for answer in answers])

    def connects(self, at: float, client: Endpoint, server: Endpoint,
                 protocol: str = "tcp") -> Json:
        return self._acts(at, NETWORK, 1, src_endpoint=client._asdict(),
                          dst_endpoint=server._asdict(),
                          connection_info={"protocol_name": protocol, "direction_id": 2})

    def owns(self, connection: Connection, delay: float = 0) -> Connection:
        """Reports the socket of a captured connection, `delay` seconds after it opened."""
        self.connects(connection.start + delay, connection.client, connection.server)
        return connection
