"""Docker and Podman events and inspect, Falco and Tetragon."""
from base64 import b64encode

import pytest

from support.clock import rfc3339
from support.decoding import check, decode_bytes
from support.tool_records import (CONTAINER_ID, HOST, NOW, SHORT_ID, docker_event, falco, inspect,
                                  lines, tetragon)

BENCH = {"id": SHORT_ID, "name": "bench", "image": "ruby:3.3"}
PODMAN = {"ID": CONTAINER_ID, "Image": "ruby:3.3", "Name": "bench", "Type": "container"}
NEVER = "0001-01-01T00:00:00Z"
ENDS = {"client_ip": "10.20.1.11", "client_port": 41001, "server_ip": "203.0.113.15",
        "server_port": 443}

DOCKER = {
    "start": (docker_event("start"), {"container": {"action": "started", **BENCH},
                                      "time": rfc3339(0.123456), "host": "given"}),
    **{action: (docker_event(action), {"container.action": result})
       for action, result in [("create", "created"), ("die", "stopped"), ("destroy", "stopped")]},
    "the oldest shape": ({"status": "start", "id": CONTAINER_ID, "from": "ruby", "time": NOW},
                         {"container": {"action": "started", "id": SHORT_ID, "image": "ruby"}}),
    "old fields are only fallbacks": ({**docker_event("start"), "status": "die", "from": "x"},
                                      {"container": {"action": "started", **BENCH}}),
    **{f"{kind} create": (docker_event("create", kind), "image, network")
       for kind in ("network", "volume", "image")},
    "network connect": (docker_event("connect", "network", container="ab"), "image, network"),
    "exec": (docker_event("exec_start: sh -c make test"),
             {"kind": "start", "process.command_line": "sh -c 'make test'", "container": BENCH}),
    "exec is counted once": (docker_event("exec_create: make"), "no creation"),
    "pod labels": (docker_event("start", **{"io.kubernetes.pod.name": "p",
                                            "io.kubernetes.pod.namespace": "n"}),
                   {"container.pod": "p", "container.namespace": "n"}),
    "Desktop's mounts": (docker_event("start", **{"desktop.docker.io/binds/0/Source": "/Users"}),
                         {"container.mounts": ["/Users"]}),
    "Podman 4": ({**PODMAN, "Status": "start", "Time": "2026-10-05T05:00:00.5-04:00"},
                 {"tool": "podman-events", "time": rfc3339(0.5),
                  "container": {"action": "started", **BENCH}}),
    "Podman 5": ({**PODMAN, "Status": "died", "time": NOW, "timeNano": NOW * 10**9 + 1000},
                 {"time": rfc3339(0.000001), "container.action": "stopped"}),
    "Podman's pod": ({**PODMAN, "Type": "pod", "Status": "start", "time": NOW}, "pod or"),
    "inspect": (inspect(), [
        {"time": rfc3339(0), "host": "given",
         "container": {"action": "started", **BENCH, "privileged": True, "address": "172.19.0.4",
                       "mounts": ["/home/ana"]}},
        {"kind": "running", "process.pid": 900, "process.cwd": "/w", "process.user": "app",
         "process.command_line": "/bin/make run 'task;1'", "container.id": SHORT_ID}]),
    "inspect, flat address and Podman's name": (
        inspect(NetworkSettings={"IPAddress": "10.88.0.2"}, Name="bench", Path=None),
        {"container.address": "10.88.0.2", "container.name": "bench"}),
    "inspect, not started": (
        inspect(State={"Running": False, "Pid": 0, "StartedAt": NEVER, "FinishedAt": NEVER},
                NetworkSettings={"Networks": {"lab": {"IPAddress": ""}}}),
        {"container.action": "created", "time": rfc3339(-1), "container.address": None}),
    "inspect, ended": (
        inspect(State={"Running": False, "StartedAt": rfc3339(0), "FinishedAt": rfc3339(9)}),
        [{"container.action": "started"}, {"kind": "running"},
         {"container.action": "stopped", "time": rfc3339(9)}]),
}

EXEC = {"evt.type": "execve"}
OPEN = {"evt.type": "openat", "fd.name": "/srv/a"}
FALCO = {
    "exec": (falco({**EXEC, "proc.ppid": 60, "proc.pname": "sh", "proc.aname[2]": "claude",
                    "proc.apid[2]": 50, "proc.cwd": "/srv/", "user.uid": 0, "user.loginuid": -1}),
             {"kind": "start", "host": HOST, "container": None, "process.cwd": "/srv",
              "process.user": "0", "process.login_user": None,
              "ancestors": [{"pid": 60, "parent_pid": 50, "name": "sh"},
                            {"pid": 50, "name": "claude"}]}),
    "no host name": (falco(EXEC, hostname=None), {"host": "given"}),
    "no pid or call": (falco({"proc.pid": None}), {"kind": "running", "process.name": "make"}),
    "unknown values": (falco({**EXEC, "user.name": "<NA>", "proc.pname": None}),
                       {"process.user": None, "ancestors": None}),
    "argv[0] replaces the name": (
        falco({**EXEC, "proc.name": "tool", "proc.exe": "node", "proc.cmdline": "tool /bin/tool"}),
        {"process.command_line": "node /bin/tool", "process.unquoted": True}),
    "a cut name is completed": (
        falco({**EXEC, "proc.name": "anthropic-agent", "proc.cmdline": "anthropic-agent -v",
               "proc.exepath": "/bin/anthropic-agent-2"}),
        {"process.command_line": "anthropic-agent-2 -v"}),
    "a shell's script is one word": (
        falco({**EXEC, "proc.cmdline": "bash -l -c make a; make b"}),
        {"process.command_line": "bash -l -c 'make a; make b'", "process.unquoted": None}),
    "nanoseconds": (falco({**EXEC, "evt.time.iso8601": NOW * 10**9 + 999}, time=None),
                    {"time": rfc3339(0)}),
    "exit": (falco({"evt.type": "procexit"}), {"kind": "exit"}),
    "write": (falco({**OPEN, "evt.is_open_write": True}), {"file.action": "written"}),
    "read": (falco({**OPEN, "evt.is_open_write": False}), {"file.action": "read"}),
    "an open of unknown kind is no write": (falco(OPEN), {"kind": "running", "file": None}),
    "failed": (falco({**OPEN, "evt.is_open_write": True, "evt.res": "EACCES"}), "failed"),
    "rename": (falco({"evt.type": "renameat2", "fs.path.source": "/b", "fs.path.target": "/a"}),
               {"file": {"action": "renamed", "path": "/a", "old_path": "/b"}}),
    "socket by name": (falco({"fd.name": "10.20.1.11:41001->203.0.113.15:443"}), {"net": ENDS}),
    "IPv6 socket": (falco({"evt.type": "connect", "fd.name": "fd00::1:41001->2001:db8::2:443"}),
                    {"net.server_ip": "2001:db8::2", "net.client_port": 41001}),
    "s means server": (
        falco({"evt.type": "connect", "evt.res": "EINPROGRESS", "fd.cip": "10.20.1.11",
               "fd.cport": 41001, "fd.sip": "203.0.113.15", "fd.sport": 443}), {"net": ENDS}),
    "container": (
        falco({**EXEC, "container.id": SHORT_ID, "container.name": "bench", "k8s.pod.name": "p",
               "container.image.repository": "ruby", "container.image.tag": "3.3",
               "k8s.ns.name": "n", "container.privileged": True,
               "container.mounts": "/home:/h:rw:true:rprivate /run/a.sock:/s::true:rprivate"}),
        {"container": {**BENCH, "pod": "p", "namespace": "n", "privileged": True,
                       "mounts": ["/home", "/run/a.sock"]}}),
    "metrics": (falco({}, source="internal"), "metrics"),
}


def hook(name, *arguments, **body):
    return tetragon("kprobe", function_name=name, args=list(arguments), **body)


PATH = {"file_arg": {"path": "/srv/a"}}
POD = {"name": "p", "namespace": "n", "container": {
    "id": "containerd://" + CONTAINER_ID, "name": "bench", "pid": 1, "image": {"name": "ruby:3.3"}}}
TETRAGON = {
    "a fork's parent is in its exec id": (
        tetragon("exec", parent={"pid": 60, "binary": "/bin/sh",
                                 "parent_exec_id": b64encode(b"dev-01:912345:50").decode()}),
        {"ancestors": [{"pid": 60, "parent_pid": 50, "name": "sh", "path": "/bin/sh",
                        "command_line": "/bin/sh"}]}),
    "no arguments": (tetragon("exec", parent={"pid": 60}),
                     {"kind": "start", "process.command_line": "/usr/bin/make",
                      "process.name": "make", "process.parent_pid": 60, "process.user": "0",
                      "process.login_user": None}),
    "wrapped arguments": (
        tetragon("exec", {"arguments": ' -c "make all"', "binary": "/bin/sh"}),
        {"process.command_line": "/bin/sh -c 'make all'"}),
    "numbers from a data frame": (tetragon("exec", {"pid": 70.0, "uid": 1000.0}),
                                  {"process.pid": 70, "process.user": "1000"}),
    "no time": ({**tetragon("exec"), "time": None}, {"time": rfc3339(-5)}),
    "found at start-up": (tetragon("exec", {"flags": "procFS auid"}),
                          {"kind": "running", "process.start": rfc3339(-5)}),
    "exec without fork": (
        tetragon("exec", parent={"pid": 70, "binary": "/bin/sh"},
                 ancestors=[{"pid": 60, "binary": "/bin/claude"}]),
        {"process.parent_pid": 60, "ancestors.0.name": "claude"}),
    "exit": (tetragon("exit"), {"kind": "exit"}),
    "31 digits": (tetragon("exec", {"docker": CONTAINER_ID[:31]}), {"container.id": SHORT_ID}),
    "pod": (tetragon("exec", {"pod": POD}),
            {"process.pid": 70, "container": {**BENCH, "pod": "p", "namespace": "n"}}),
    "write": (hook("security_file_permission", PATH, {"int_arg": 2}), {"file.action": "written"}),
    "read, in another order": (hook("security_file_permission", {"int_arg": 4}, PATH),
                               {"file": {"action": "read", "path": "/srv/a"}}),
    "denied": (hook("security_file_permission", PATH, {"int_arg": 2},
                    **{"return": {"int_arg": -13}}), "failed"),
    "rename": (hook("__x64_sys_renameat2", {"string_arg": "a.tmp"}, {"string_arg": "/srv/a"}),
               {"file": {"action": "renamed", "path": "/srv/a", "old_path": "/srv/a.tmp"}}),
    "connect": (hook("tcp_connect", {"sock_arg": {
        "saddr": "10.20.1.11", "sport": 41001, "daddr": "203.0.113.15", "dport": 443,
        "protocol": "IPPROTO_TCP"}}), {"net": {"transport": "tcp", **ENDS}}),
    "another hook": (hook("commit_creds"), "a hook that"),
}


@pytest.mark.parametrize("case", DOCKER)
def test_docker_and_podman(agenttap, case):
    check(agenttap, *DOCKER[case], host="given")


@pytest.mark.parametrize("case", FALCO)
def test_falco(agenttap, case):
    check(agenttap, *FALCO[case], host="given")


@pytest.mark.parametrize("case", TETRAGON)
def test_tetragon(agenttap, case):
    check(agenttap, *TETRAGON[case])


@pytest.mark.parametrize("record", [docker_event("start"), inspect()], ids=["event", "inspect"])
def test_a_feed_without_a_host_says_how_to_give_one(agenttap, record):
    result = decode_bytes(agenttap, lines([record]).encode(), status=3)
    assert result.of_type("event") == []
    assert "-:1: the record names no host; give the feed as HOST=PATH" in result.stderr
