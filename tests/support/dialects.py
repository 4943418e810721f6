"""Retells a Feed's records as other endpoint tools would write them. All of it is synthetic.

Each function turns one OCSF record into that tool's lines, or none where it has no such record.
"""
import csv
import json
import shlex
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from xml.sax.saxutils import escape

from support.clock import rfc3339
from support.feed import DNS, FILE, NETWORK, PROCESS, RENAME, UPDATE, Feed
from support.program import Json

KINDS = {(PROCESS, 1): "start", (PROCESS, 2): "exit", (FILE, 1): "write", (FILE, UPDATE): "write",
         (FILE, RENAME): "rename", (NETWORK, 1): "connect", (DNS, 1): "lookup", (DNS, 6): "lookup"}


class Event:
    """The parts of an OCSF record under short names."""

    def __init__(self, record: Json, serial: int) -> None:
        self.kind = KINDS.get((record["class_uid"], record["activity_id"]))
        self.serial, self.milliseconds = serial, record["time"]
        self.time = rfc3339(record["time"] / 1000, 0)
        self.host, self.address = record["device"]["hostname"], record["device"].get("ip")
        self.process = record.get("process") or record.get("actor", {}).get("process", {})
        self.parent = self.process.get("parent_process", {})
        self.pid, self.ppid = self.process.get("pid"), self.parent.get("pid", 1)
        self.exe = self.process.get("file", {}).get("path")
        self.name, self.command = self.process.get("name"), self.process.get("cmd_line", "")
        self.cwd = self.process.get("working_directory")
        self.user = self.process.get("user", {}).get("name")
        self.old_path = record.get("file", {}).get("path")
        self.path = record.get("file_result", {}).get("path", self.old_path)
        self.client, self.server = record.get("src_endpoint", {}), record.get("dst_endpoint", {})
        self.query = record.get("query", {}).get("hostname")


def osquery(e: Event) -> list[str]:
    common = {"pid": e.pid, "uid": 1000, "time": e.milliseconds // 1000}
    file = {"executable": e.exe, "ppid": e.ppid, "cwd": e.cwd, "path": e.old_path}
    columns = {
        "start": {"parent": e.ppid, "path": e.exe, "cmdline": e.command, "cwd": f'"{e.cwd}"',
                  "syscall": "execve"},
        "write": {**file, "operation": "write", "dest_path": ""},
        "rename": {**file, "operation": "rename", "dest_path": e.path},
        "connect": {"action": "connect", "path": e.exe, "protocol": 6,
                    "local_address": e.client.get("ip"), "local_port": e.client.get("port"),
                    "remote_address": e.server.get("ip"), "remote_port": e.server.get("port")},
    }.get(e.kind or "")
    return [json.dumps({
        "name": f"pack_fleet_{e.kind}", "hostIdentifier": e.host, "action": "added", "counter": 0,
        "unixTime": e.milliseconds // 1000 + 9,
        "columns": {key: str(value) for key, value in {**common, **columns}.items()},
    })] if columns else []


def falco(e: Event) -> list[str]:
    fields: dict[str, Json] = {
        "start": {"evt.type": "execve"},
        "write": {"evt.type": "openat", "evt.is_open_write": True, "fd.name": e.path},
        "rename": {"evt.type": "renameat2", "fs.path.source": e.old_path, "fs.path.target": e.path},
        "connect": {"evt.type": "connect", "fd.l4proto": "tcp", "fd.cip": e.client.get("ip"),
                    "fd.cport": e.client.get("port"), "fd.sip": e.server.get("ip"),
                    "fd.sport": e.server.get("port")}}
    if e.kind not in fields:
        return []
    process = {"proc.pid": e.pid, "proc.ppid": e.ppid, "proc.name": e.name[:15],
               "proc.exepath": e.exe, "proc.cmdline": " ".join(shlex.split(e.command)),
               "proc.cwd": e.cwd + "/", "user.name": e.user, "container.id": "host"}
    return [json.dumps({"rule": "Activity", "priority": "Notice", "source": "syscall",
                        "time": e.time, "hostname": e.host,
                        "output_fields": process | fields[e.kind]})]


def _tetragon_process(process: Json) -> Json:
    words = shlex.split(process["cmd_line"])[1:]
    return {"exec_id": f"{process['pid']}:{process['created_time']}", "pid": process["pid"],
            "uid": 1000, "binary": process["file"]["path"], "cwd": process["working_directory"],
            "arguments": " ".join(f'"{word}"' if " " in word else word for word in words),
            "start_time": rfc3339(process["created_time"] / 1000, 0)}


def tetragon(e: Event) -> list[str]:
    socket = {"saddr": e.client.get("ip"), "sport": e.client.get("port"), "protocol": "IPPROTO_TCP",
              "daddr": e.server.get("ip"), "dport": e.server.get("port")}
    write = {"function_name": "security_file_permission",
             "args": [{"file_arg": {"path": e.old_path}}, {"int_arg": 2}]}
    shapes: dict[str, tuple[str, Json]] = {
        "start": ("process_exec", {}), "exit": ("process_exit", {}),
        "write": ("process_kprobe", write), "rename": ("process_kprobe", write),
        "connect": ("process_kprobe", {"function_name": "tcp_connect",
                                       "args": [{"sock_arg": socket}]})}
    if e.kind not in shapes:
        return []
    key, body = shapes[e.kind]
    body["process"] = _tetragon_process(e.process)
    if e.parent:
        body["parent"] = _tetragon_process(e.parent)
        body["process"]["parent_exec_id"] = body["parent"]["exec_id"]
    return [json.dumps({key: body, "node_name": e.host, "time": e.time})]


def elastic(e: Event) -> list[str]:
    shapes: dict[str, tuple[str, str, Json]] = {
        "start": ("process", "exec", {}), "exit": ("process", "end", {}),
        "write": ("file", "creation", {"file": {"path": e.path}}),
        "rename": ("file", "rename",
                   {"file": {"path": e.path, "Ext": {"original": {"path": e.old_path}}}}),
        "lookup": ("network", "lookup_requested", {"dns": {"question": {"name": e.query}}}),
        "connect": ("network", "connection_attempted",
                    {"source": e.client, "destination": e.server, "network": {"transport": "tcp"}})}
    if e.kind not in shapes:
        return []
    category, action, fields = shapes[e.kind]
    process = {"pid": e.pid, "name": e.name, "executable": e.exe}
    if category == "process":
        process |= {"command_line": e.command, "working_directory": e.cwd,
                    "parent": {"pid": e.ppid}}
    return [json.dumps({
        "@timestamp": e.time, "process": process, "user": {"name": e.user}, **fields,
        "host": {"hostname": e.host, "id": f"elastic-{e.host}", "ip": ["127.0.0.1", e.address]},
        "event": {"dataset": f"endpoint.events.{category}", "category": [category],
                  "action": action}})]


def _audit_text(text: str) -> str:
    return text.encode().hex().upper() if " " in text or '"' in text else f'"{text}"'


def auditd(e: Event) -> list[str]:
    words = shlex.split(e.command)
    if e.kind == "start":
        call, rest = 59, [("EXECVE", f"argc={len(words)} " + " ".join(
            f"a{n}={_audit_text(word)}" for n, word in enumerate(words)))]
    elif e.kind == "write":
        call, rest = 257, [("PATH", f"item=0 name={_audit_text(e.path)} nametype=NORMAL")]
    elif e.kind == "rename":
        call, rest = 82, [("PATH", f"item=2 name={_audit_text(e.old_path)} nametype=DELETE"),
                          ("PATH", f"item=3 name={_audit_text(e.path)} nametype=CREATE")]
    elif e.kind == "connect":
        address = bytes(map(int, e.server["ip"].split("."))).hex().upper()
        call, rest = 42, [("SOCKADDR", f"saddr=0200{e.server['port']:04X}{address}{'0' * 16}")]
    else:
        return []
    records = [("SYSCALL", f"arch=c000003e syscall={call} success=yes exit=0 a0=3 a1=7f00 a2=241 "
                           f"ppid={e.ppid} pid={e.pid} auid=1000 uid=1000 "
                           f'comm={_audit_text(e.name[:15])} exe={_audit_text(e.exe)}'
                           f'\x1dUID="{e.user}"'),
               ("CWD", f"cwd={_audit_text(e.cwd)}"), *rest,
               ("PROCTITLE", "proctitle=" + "\0".join(words).encode()[:128].hex().upper())]
    return [f"node={e.host} type={kind} msg=audit({e.milliseconds / 1000:.3f}:{e.serial}): {text}"
            for kind, text in records]


def _sysmon(e: Event) -> tuple[int, dict[str, str]] | None:
    def guid(process: Json) -> str:
        return f"{{00000000-0000-0000-0000-{process.get('pid', 1):012}}}"

    shapes: dict[str, tuple[int, Json]] = {
        "start": (1, {"CommandLine": e.command, "CurrentDirectory": e.cwd,
                      "ParentProcessId": e.ppid, "ParentProcessGuid": guid(e.parent)}),
        "exit": (5, {}), "write": (11, {"TargetFilename": e.path}),
        "rename": (11, {"TargetFilename": e.old_path}), "lookup": (22, {"QueryName": e.query}),
        "connect": (3, {"Protocol": "tcp", "Initiated": "true", "SourceIp": e.client.get("ip"),
                        "SourcePort": e.client.get("port"), "DestinationIp": e.server.get("ip"),
                        "DestinationPort": e.server.get("port")})}
    if e.kind not in shapes:
        return None
    number, fields = shapes[e.kind]
    fields |= {"UtcTime": e.time[:23].replace("T", " "), "ProcessId": e.pid, "Image": e.exe,
               "ProcessGuid": guid(e.process), "User": e.user}
    return number, {key: str(value) for key, value in fields.items()}


def winlogbeat(e: Event) -> list[str]:
    event = _sysmon(e)
    return [json.dumps({"@timestamp": e.time, "winlog": {
        "provider_name": "Microsoft-Windows-Sysmon", "event_id": str(event[0]),
        "computer_name": e.host, "process": {"pid": 4}, "event_data": event[1]}})] if event else []


def sysmon_xml(e: Event) -> list[str]:
    event = _sysmon(e)
    if not event:
        return []
    data = "".join(f'<Data Name="{key}">{escape(value)}</Data>' for key, value in event[1].items())
    return [f'<Event><System><Provider Name="Microsoft-Windows-Sysmon"/><EventID>{event[0]}'
            f'</EventID><TimeCreated SystemTime="{e.time}"/><Computer>{e.host}</Computer></System>'
            f"<EventData>{data}</EventData></Event>"]


Dialect = Callable[[Event], list[str]]


def _events(feed: Feed) -> list[Event]:
    records = sorted(feed.records, key=itemgetter("time"))
    return [Event(record, serial) for serial, record in enumerate(records, 1)]


def write_as(dialect: Dialect, feed: Feed, folder: Path) -> str:
    """Returns the file's name."""
    path = folder / f"{dialect.__name__}.log"
    path.write_text("".join(line + "\n" for event in _events(feed) for line in dialect(event)))
    return path.name


def write_tables(feed: Feed, folder: Path, separator: str = ",") -> list[str]:
    """The flat tables, which have no process ids. Returns the files' names."""
    tables: dict[str, list[Json]] = {}
    for e in _events(feed):
        file = {"file_name": Path(e.path or "").name, "file_path": e.path}
        rows: dict[str, tuple[str, Json]] = {
            "start": ("process", {"process_path": e.exe, "user_name": e.user,
                                  "process_cmd_line": e.command}),
            "write": ("file", {**file, "activity_id": UPDATE}),
            "rename": ("file", {**file, "activity_id": RENAME}),
            "lookup": ("dns", {"query_hostname": e.query})}
        if e.kind in rows:
            table, row = rows[e.kind]
            tables.setdefault(f"hb_{table}_activity.csv", []).append(
                {"device_hostname": e.host, "process_name": e.name, **row, "time": e.time})
    for name, table_rows in tables.items():
        with (folder / name).open("w", newline="") as out:
            writer = csv.DictWriter(out, list(table_rows[0]), delimiter=separator)
            writer.writeheader()
            writer.writerows(table_rows)
    return list(tables)
