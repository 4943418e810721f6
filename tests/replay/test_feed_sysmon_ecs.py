"""Sysmon in each of its shapes, Elastic Defend and Auditbeat."""
import pytest

from support.clock import rfc3339
from support.decoding import check, decode_bytes
from support.tool_records import (CONTAINER_ID, HOST, SHORT_ID, ecs, lines, nxlog, sysmon_xml,
                                  winlogbeat)

ENDS = {"transport": "tcp", "client_ip": "10.20.1.11", "client_port": 41001,
        "server_ip": "203.0.113.15", "server_port": 443}
CONNECTION = {"Protocol": "tcp", "Initiated": "true", "SourceIp": "10.20.1.11",
              "SourcePort": "41001", "DestinationIp": "203.0.113.15", "DestinationPort": "443"}
SYSMON = {
    "start": (1, {"CommandLine": 'make "a&b"', "CurrentDirectory": "C:\\src\\",
                  "ParentProcessId": "60", "ParentImage": "C:\\claude.exe"},
              {"kind": "start", "tool": "sysmon", "time": rfc3339(0), "host": HOST, "windows": True,
               "process.pid": 70, "process.parent_pid": 60, "process.user": "CORP\\ana",
               "process.cwd": "C:\\src", "ancestors.0.name": "claude.exe"}),
    "unknown parent": (1, {"ParentImage": "-", "ParentCommandLine": "-"}, {"ancestors": None}),
    "exit": (5, {}, {"kind": "exit", "process.pid": 70}),
    "connection": (3, CONNECTION, {"net": ENDS}),
    "accepted": (3, {**CONNECTION, "Initiated": "false"}, "inbound"),
    "file": (11, {"TargetFilename": "C:\\a"}, {"file": {"action": "created", "path": "C:\\a"}}),
    "deletion": (26, {"TargetFilename": "C:\\a"}, {"file.action": "deleted"}),
    "lookup": (22, {"QueryName": "API.example.com", "Image": "<unknown process>",
                    "QueryResults": "type:  5 b.example;::ffff:203.0.113.15;2001:db8::1;"},
               {"net": {"name": "api.example.com", "answers": ["203.0.113.15", "2001:db8::1"]},
                "process.path": None}),
    "registry": (13, {}, "other than"),
}


@pytest.mark.parametrize("shape", [winlogbeat, nxlog, sysmon_xml])
@pytest.mark.parametrize("case", SYSMON)
def test_sysmon(agenttap, shape, case):
    event_id, data, expected = SYSMON[case]
    check(agenttap, [shape(event_id, **data)], expected)


@pytest.mark.parametrize("shape", [winlogbeat, sysmon_xml])
def test_the_provider_comes_before_the_event_id(agenttap, shape):
    check(agenttap, [shape(1, "Microsoft-Windows-Kernel-General")], "not Sysmon's")


def test_nxlog_without_the_message_joins_on_the_guid(agenttap):
    parent = {**nxlog(1), "Message": None, "ExecutionProcessID": 2222}
    child = {**nxlog(1, ProcessGuid="{b}", ParentProcessId="70",
                     ParentProcessGuid=parent["ProcessGuid"].upper()), "Message": None}
    first, second = decode_bytes(agenttap, lines([parent, child]).encode()).of_type("event")
    assert "pid" not in first["process"]
    assert first["process"]["key"] == second["process"]["parent_key"] != second["process"]["key"]


def test_after_elastics_pipeline(agenttap):
    moved = {"@timestamp": rfc3339(0), "host": {"name": HOST},
             "event": {"code": "3", "provider": "Microsoft-Windows-Sysmon", "module": "sysmon"},
             "winlog": {"process": {"pid": 2222}, "event_data": {"RuleName": "-"}},
             "user": {"name": "ana", "domain": "CORP"},
             "process": {"pid": 70, "executable": "C:\\make.exe"},
             "network": {"transport": "tcp", "direction": "egress"},
             "source": {"ip": "10.20.1.11", "port": 41001},
             "destination": {"ip": "203.0.113.15", "port": 443}}
    check(agenttap, moved, {"tool": "sysmon", "net": ENDS, "process.pid": 70,
                            "process.user": "CORP\\ana", "time": rfc3339(0)})


def test_sysmon_for_linux_inside_syslog(agenttap):
    start = sysmon_xml(1, "Linux-Sysmon", Image="/bin/make", CommandLine="make\x1ball", User="ana",
                       CurrentDirectory="(null)", UtcTime="2026-10-05 08:37:00.000")
    prefix = "Oct  5 09:00:03 dev-07 sysmon: "
    text = lines(["Oct  5 09:00:01 dev-07 cron[1]: ok", prefix + start[:300], prefix + start,
                  "Oct  5 09:00:04 dev-07 cron[1]: ok"])
    result = decode_bytes(agenttap, text.encode(), status=3)
    [event] = result.of_type("event")
    assert (event["record"], event["time"], "windows" in event) == (3, rfc3339(3), False)
    assert event["process"]["command_line"] == "make all" and "cwd" not in event["process"]
    assert "-:2: the record is cut off" in result.stderr


def test_xml_expands_no_entities(agenttap):
    text = '<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e "boom">]>' + sysmon_xml(5)
    text += sysmon_xml(1, CommandLine="HERE").replace("HERE", "&e;")
    result = decode_bytes(agenttap, text.encode(), status=3)
    assert [event["kind"] for event in result.of_type("event")] == ["exit"]
    assert "undefined entity" in result.stderr


def audited(action, **fields):
    return ecs("auditd", action, "auditd", **fields)


FILE = {"path": "/srv/a"}
SOCKET = {"source": {"ip": "10.20.1.11", "port": 41001}, "network": {"transport": "tcp"},
          "destination": {"ip": "203.0.113.15", "port": 443}}
PACKAGE = {"audit": {"package": {"name": "podman", "version": "5"}}}
ECS = {
    **{action: (ecs("process", action), {"kind": kind, "time": rfc3339(0), "tool": "ecs"})
       for action, kind in [("exec", "start"), ("start", "start"), ("end", "exit"),
                            ("already_running", "running")]},
    **{action: (ecs("process", action, "system"), {"kind": kind})
       for action, kind in [("process_started", "start"), ("existing_process", "running"),
                            ("process_stopped", "exit")]},
    "agent": (ecs("process", "exec", agent={"type": "endpoint"}), {"tool": "ecs/endpoint"}),
    "fork": (ecs("process", "fork"), [{"kind": "start", "forked": True}]),
    "merged": (ecs("process", ["fork", "exec", "end"]), [{"kind": "start"}, {"kind": "exit"}]),
    "dotted keys": ({"@timestamp": rfc3339(0), "event.dataset": "endpoint.events.process",
                     "event.action": "exec", "host.name": HOST, "process": {"parent.pid": 60},
                     "process.pid": "70"}, {"process.pid": 70, "process.parent_pid": 60}),
    "arguments keep their bounds": (
        ecs("process", "exec", process={"pid": 70, "ppid": 60, "args": ["make", "a;b"],
                                        "command_line": "make a;b"}),
        {"process.command_line": "make 'a;b'", "process.parent_pid": 60}),
    "Windows arguments": (
        ecs("process", "start", process={"executable": "C:\\ls.exe", "args": ["ls", "b;c"]}),
        {"process.command_line": "ls b;c", "windows": True}),
    "addresses": (ecs("process", "exec", host={"name": HOST, "id": "h-1", "ip": [
        "127.0.0.1", "::1", "fe80::1", "169.254.3.3", "10.20.1.11"]}),
        {"addresses": ["10.20.1.11"], "host_id": "h-1"}),
    "container": (
        ecs("process", "exec", orchestrator={"namespace": "n", "resource": {"name": "p"}},
            container={"id": CONTAINER_ID, "image": {"name": "ruby", "tag": ["3.3"]}}),
        {"container": {"id": SHORT_ID, "image": "ruby:3.3", "pod": "p", "namespace": "n"}}),
    "rename": (ecs("file", "rename", file={**FILE, "Ext": {"original": {"path": "/b"}}}),
               {"file": {"action": "renamed", "path": "/srv/a", "old_path": "/b"}}),
    "integrity": (ecs("file", ["updated", "created"], "file_integrity", file=FILE, process=None),
                  {"file.action": "created", "process": None}),
    "first scan": (ecs("file", ["initial_scan"], "file_integrity", file=FILE), "no read, write"),
    "the program is no write": (audited("executed", file=FILE), {"kind": "start", "file": None}),
    **{f"audited open {flags}": (
        audited("opened-file", file=FILE, auditd={"data": {"syscall": "openat", "a2": flags}}),
        {"file.action": action}) for flags, action in [("241", "written"), ("80000", "read")]},
    "audited rename": (
        audited("renamed", file={"path": "/b"}, auditd={"paths": [
            {"nametype": "DELETE", "name": "/b"}, {"nametype": "CREATE", "name": "/a"}]}),
        {"file.path": "/a", "file.old_path": "/b"}),
    "connect": (ecs("network", "connection_attempted", **SOCKET), {"net": ENDS}),
    "accept": (ecs("network", "connection_accepted", **SOCKET), "inbound"),
    "flow": (ecs("socket", "network_flow", "system", **SOCKET), {"net": {**ENDS, "listed": True}}),
    "lookup": (ecs("network", "lookup_result", dns={"question": {"name": "a.example"},
                                                    "resolved_ip": ["203.0.113.15"]}),
               {"kind": "dns", "net.answers": ["203.0.113.15"]}),
    "package": (ecs("package", "existing_package", "system", system=PACKAGE),
                {"package.name": "podman"}),
    "removed package": (ecs("package", "package_removed", "system", system=PACKAGE), "removed"),
    "another dataset": (ecs("registry", "modification"), "an ECS dataset"),
}


@pytest.mark.parametrize("case", ECS)
def test_ecs(agenttap, case):
    check(agenttap, *ECS[case])
