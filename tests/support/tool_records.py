"""Records in each endpoint tool's own shape. All are synthetic, written from the tools' documented
fields. Each builder gives a sound record; keyword arguments replace or add to its fields."""
import json
from collections.abc import Iterable
from typing import Any
from xml.sax.saxutils import escape

from support.clock import EPOCH, rfc3339
from support.program import Json

NOW = int(EPOCH)
HOST = "dev-07"
CONTAINER_ID = "4be1" * 16
SHORT_ID = CONTAINER_ID[:12]


def lines(records: Iterable[Json | str]) -> str:
    return "".join((r if isinstance(r, str) else json.dumps(r)) + "\n" for r in records)


def ocsf(class_uid: int, activity: int, **fields: Any) -> Json:
    return {"class_uid": class_uid, "activity_id": activity, "time": NOW * 1000,
            "device": {"hostname": HOST}, **fields}


def launch(name: str = "make", **process: Any) -> Json:
    return ocsf(1007, 1, process={"pid": 70, "name": name, **process})


def osquery(columns: Json | None, **envelope: Any) -> Json:
    rows = {} if columns is None else {"columns": columns, "action": "added"}
    return {"name": "pack/Global/Anything at all", "hostIdentifier": HOST, "unixTime": NOW + 50,
            "epoch": 0, "counter": 3, **rows, **envelope}


def docker_event(action: str, kind: str = "container", **attributes: str) -> Json:
    return {"Type": kind, "Action": action, "scope": "local", "time": NOW,
            "timeNano": NOW * 10**9 + 123456789,
            "Actor": {"ID": CONTAINER_ID,
                      "Attributes": {"name": "bench", "image": "ruby:3.3", **attributes}}}


def inspect(**fields: Any) -> Json:
    return {"Id": CONTAINER_ID, "Created": rfc3339(-1), "Path": "/bin/make",
            "Args": ["run", "task;1"], "Image": "sha256:" + "0" * 64, "Name": "/bench",
            "State": {"Running": True, "Pid": 900, "StartedAt": rfc3339(0),
                      "FinishedAt": "0001-01-01T00:00:00Z"},
            "HostConfig": {"Privileged": True},
            "Mounts": [{"Type": "bind", "Source": "/home/ana", "Destination": "/w", "RW": True}],
            "Config": {"Hostname": SHORT_ID, "Image": "ruby:3.3", "WorkingDir": "/w",
                       "User": "app", "Env": ["DB_WORD=plum-orchard"]},
            "NetworkSettings": {"Networks": {"lab": {"IPAddress": "172.19.0.4"}}}, **fields}


def falco(fields: Json, **envelope: Any) -> Json:
    return {"hostname": HOST, "rule": "Any rule", "priority": "Notice", "source": "syscall",
            "time": rfc3339(0), **envelope,
            "output_fields": {"container.id": "host", "proc.pid": 70, "proc.name": "make",
                              **fields}}


def tetragon(kind: str, process: Json | None = None, **body: Any) -> Json:
    known = {"pid": 70, "uid": 0, "auid": 4294967295, "binary": "/usr/bin/make", "cwd": "/srv",
             "flags": "execve clone", "start_time": rfc3339(-5), **(process or {})}
    return {f"process_{kind}": {"process": known, **body}, "node_name": HOST, "time": rfc3339(0)}


def sysmon_data(**data: str) -> Json:
    return {"UtcTime": "2026-10-05 09:00:00.000", "ProcessGuid": "{aaaaaaaa-0000-0000-0000-1}",
            "ProcessId": "70", "Image": "C:\\Tools\\make.exe", "User": "CORP\\ana", **data}


def winlogbeat(event_id: int, provider: str = "Microsoft-Windows-Sysmon", **data: str) -> Json:
    return {"@timestamp": rfc3339(3), "ecs": {"version": "8.0.0"},
            "event": {"code": str(event_id), "module": "sysmon"},
            "winlog": {"provider_name": provider, "event_id": str(event_id), "computer_name": HOST,
                       "process": {"pid": 2222}, "user": {"name": "SYSTEM"},
                       "event_data": sysmon_data(**data)}}


def nxlog(event_id: int, **data: str) -> Json:
    fields = sysmon_data(**data)
    message = "Event:" + "".join(f"\r\n{key}: {value}" for key, value in fields.items())
    del fields["ProcessId"]
    return {"EventTime": "2026-10-05 18:00:00", "Hostname": HOST, "EventID": event_id,
            "SourceName": "Microsoft-Windows-Sysmon", "ProcessID": 2222, "AccountName": "SYSTEM",
            "Message": message, **fields}


def sysmon_xml(event_id: int, provider: str = "Microsoft-Windows-Sysmon", **data: str) -> str:
    items = "".join(f"<Data Name='{key}'>{escape(value)}</Data>"
                    for key, value in sysmon_data(**data).items())
    return (f"<Event xmlns='http://schemas.microsoft.com/win/2004/08/events/event'><System>"
            f"<Provider Name='{provider}'/><EventID>{event_id}</EventID>"
            f"<TimeCreated SystemTime='{rfc3339(3)}'/><Execution ProcessID='2222'/>"
            f"<Computer>{HOST}</Computer></System><EventData>{items}</EventData></Event>")


def audit_line(kind: str, body: str, serial: int = 1, at: float = 0, node: str = HOST) -> str:
    prefix = f"node={node} " if node else ""
    return f"{prefix}type={kind} msg=audit({NOW + at:.3f}:{serial}): {body}"


def audit(syscall: int, *more: tuple[str, str], serial: int = 1, at: float = 0, node: str = HOST,
          enriched: str = "", **fields: Any) -> list[str]:
    """The SYSCALL line, a CWD line, and one line for each type and body in `more`."""
    call = {"arch": "c000003e", "syscall": syscall, "success": "yes", "exit": 0, "a0": "ffffff9c",
            "a1": "0", "a2": "0", "ppid": 60, "pid": 70, "auid": 4294967295, "uid": 0,
            "comm": '"make"', "exe": '"/usr/bin/make"', "key": "(null)", **fields}
    body = " ".join(f"{key}={value}" for key, value in call.items()) + enriched
    return [audit_line(kind, text, serial, at, node)
            for kind, text in [("SYSCALL", body), ("CWD", 'cwd="/srv"'), *more]]


def ecs(dataset: str, action: str | list[str], module: str = "endpoint", **fields: Any) -> Json:
    prefix = "endpoint.events." if module == "endpoint" else ""
    return {"@timestamp": rfc3339(0), "host": {"hostname": HOST},
            "event": {"dataset": prefix + dataset, "module": module, "action": action,
                      "ingested": rfc3339(40)},
            "process": {"pid": 70, "executable": "/usr/bin/make"}, **fields}


def zeek(**fields: Any) -> Json:
    return {"ts": NOW + 0.25, "uid": "Cx1", "id.orig_h": "10.20.1.11", "id.orig_p": 41001,
            "id.resp_h": "203.0.113.15", "id.resp_p": 443, **fields}


def zeek_tsv(path: str, *records: Json) -> list[str]:
    def cell(value: Any) -> str:
        if isinstance(value, list):
            return ",".join(value) or "(empty)"
        return "-" if value is None else str(value)

    return ["#separator \\x09", "#set_separator\t,", "#empty_field\t(empty)", "#unset_field\t-",
            f"#path\t{path}", "#open\t2026-10-05-09-00-00", "\t".join(["#fields", *records[0]]),
            *("\t".join(map(cell, record.values())) for record in records),
            "#close\t2026-10-05-10-00-00"]


def eve(kind: str, body: Json, **fields: Any) -> Json:
    return {"timestamp": "2026-10-05T11:00:00.250000+0200", "flow_id": 1, "event_type": kind,
            "src_ip": "10.20.1.11", "src_port": 41001, "dest_ip": "203.0.113.15", "dest_port": 443,
            "proto": "TCP", "host": "the-sensor", kind: body, **fields}
