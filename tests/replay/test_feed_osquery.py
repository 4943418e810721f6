"""osquery and Fleet: the four log shapes, each table, and what the tool does to text."""
import pytest

from support.clock import rfc3339
from support.decoding import check
from support.tool_records import CONTAINER_ID, HOST, NOW, SHORT_ID, osquery

UUID = "0a1b2c3d-1111-2222-3333-444455556666"
LISTED = {"pid": "70", "parent": "60", "name": "make", "path": "/usr/bin/make",
          "start_time": str(NOW - 86400)}
EXEC = {"pid": "70", "parent": "60", "path": "/usr/bin/make", "cmdline": "make", "uid": "0",
        "auid": "1000", "syscall": "execve", "time": str(NOW)}
BPF = {"pid": "70", "path": "/bin/sh", "cmdline": "sh -c 'make all'", "syscall": "exec",
       "ntime": "91234000000", "cid": "4026"}
MAC = {"pid": "70", "path": "/bin/sh", "cmdline": 'sh -c "make all" ', "event_type": "exec",
       "uid": "501", "username": "ana", "time": str(NOW)}
ETW = {"pid": "70", "ppid": "60", "type": "ProcessStart", "path": "C:\\x64\\x86\\make.exe",
       "cmdline": 'make "a b"', "datetime": "2026-10-05 09:00:00"}
FILE = {"target_path": "/srv/AGENTS.md", "uid": "1000", "time": str(NOW)}
AUDITED = {"path": "/srv/a.tmp", "dest_path": "", "executable": "/usr/bin/make", "pid": "70",
           "ppid": "60", "time": str(NOW)}
SOCKET = {"pid": "70", "path": "/usr/bin/curl", "action": "connect", "local_address": "",
          "local_port": "0", "remote_address": "203.0.113.15", "remote_port": "443"}
OPEN = {"pid": "70", "path": "", "protocol": "6", "local_address": "10.20.1.11",
        "local_port": "41001", "remote_address": "203.0.113.15", "remote_port": "443"}
RUNNING = {"kind": "running", "process.pid": 70}

CASES = {
    "batch": (osquery(None, diffResults={"added": [LISTED, LISTED], "removed": [EXEC]}),
              [RUNNING] * 2),
    "batch of removals": (osquery(None, diffResults={"added": [], "removed": [EXEC]}), "left"),
    "snapshot": (osquery(None, action="snapshot", snapshot=[LISTED] * 3), [RUNNING] * 3),
    "empty snapshot": (osquery(None, action="snapshot", snapshot=[]), "empty listing"),
    "snapshot as events": (osquery(LISTED, action="snapshot", counter=0), RUNNING),
    "removed is no start": (osquery(EXEC, action="removed"), "left"),
    "removed is no write": (osquery({**FILE, "action": "UPDATED"}, action="removed"), "left"),
    "counter 0 is kept": (osquery({**FILE, "action": "CREATED"}, counter=0), {"kind": "file"}),
    "added again keeps its start": (
        osquery(LISTED, counter=999),
        {"kind": "running", "time": rfc3339(50), "process.start": rfc3339(-86400)}),
    "the row's time wins": (osquery(EXEC), {"kind": "start", "time": rfc3339(0)}),
    "version 2 strings": (osquery(LISTED, unixTime=str(NOW), counter="1"), {"time": rfc3339(0)}),
    "numerics": (osquery({**EXEC, "pid": 70, "uid": 0, "time": NOW}, numerics=True),
                 {"process.pid": 70, "process.user": "0", "time": rfc3339(0)}),
    "empty is not root": (osquery({**EXEC, "uid": "", "parent": "-1", "auid": None}),
                          {"process.user": None, "process.parent_pid": None,
                           "process.login_user": None}),
    "Fleet's id is no name": (
        osquery(EXEC, hostIdentifier=UUID, decorations={"hostname": "mac-3"}),
        {"host": "mac-3", "host_id": UUID}),
    "system_info names an id": (
        osquery({"hostname": "mac-3", "uuid": UUID}, hostIdentifier=UUID),
        {"kind": "device", "host": "mac-3", "host_id": UUID}),
    "the manual's hostname": (osquery(EXEC, hostIdentifier=None, hostname="h2"), {"host": "h2"}),
    "top-level decorations": (osquery(EXEC, hostname="h2", host_uuid=UUID, pid="1", path="/x"),
                              {"host": "h2", "host_id": UUID, "process.pid": 70}),
    "decorations are not the row": (
        osquery({"cpu": "9"}, decorations={"name": "osqueryd", "pid": "1", "path": "/x"}),
        "fit no table"),
    "the query's name is not the table": (osquery(LISTED, name="file_events"), RUNNING),
    "a stated table": (osquery({"agenttap_table": "process_events", "pid": "7", "path": "/bin/a"}),
                       {"kind": "start", "host": HOST}),
    "fork": (osquery({**EXEC, "syscall": "clone"}),
             {"kind": "start", "forked": True, "process.pid": 70, "process.parent_pid": 60}),
    "fork in a pid namespace": (osquery({**EXEC, "syscall": "clone", "pid": "3"}),
                                {"kind": "running", "process.pid": 60}),
    "another call": (osquery({**EXEC, "syscall": "kill"}), "no launch"),
    "quoted cwd": (osquery({**EXEC, "cwd": '"/srv"'}), {"process.cwd": "/srv"}),
    "hex cwd": (osquery({**EXEC, "cwd": b"/my dir".hex().upper()}), {"process.cwd": "/my dir"}),
    "escaped bytes": (osquery({**EXEC, "path": "/caf\\xC3\\xA9/a\\x09b"}),
                      {"process.path": "/café/a\tb"}),
    "bpf": (osquery(BPF), {"kind": "start", "time": rfc3339(50), "container": None,
                           "process.command_line": "sh -c 'make all'"}),
    "macOS exec": (osquery(MAC), {"kind": "start", "process.user": "ana",
                                  "process.command_line": "sh -c 'make all'"}),
    "macOS fork": (osquery({**MAC, "event_type": "fork", "child_pid": "71"}),
                   {"kind": "start", "forked": True, "process.pid": 71, "process.parent_pid": 70}),
    "macOS fork without its child": (osquery({**MAC, "event_type": "fork"}), "no launch"),
    "macOS exit": (osquery({**MAC, "event_type": "exit"}), {"kind": "exit"}),
    "Windows start": (osquery(ETW), {"kind": "start", "time": rfc3339(0), "windows": True,
                                     "process.path": ETW["path"], "process.parent_pid": 60}),
    "Windows stop": (osquery({**ETW, "type": "ProcessStop"}), {"kind": "exit"}),
    "a file's uid is its owner": (osquery({**FILE, "action": "MOVED_TO"}),
                                  {"file.action": "renamed", "process": None}),
    "moved from": (osquery({**FILE, "action": "MOVED_FROM"}), "no read, write"),
    "attributes": (osquery({**FILE, "action": "ATTRIBUTES_MODIFIED"}), "no read, write"),
    "audited write": (osquery({**AUDITED, "operation": "open+truncate"}),
                      {"file.action": "written", "file.path": "/srv/a.tmp",
                       "process.path": "/usr/bin/make", "process.parent_pid": 60}),
    "audited rename": (osquery({**AUDITED, "operation": "rename", "dest_path": "/srv/a"}),
                       {"file.path": "/srv/a", "file.old_path": "/srv/a.tmp"}),
    "macOS path is the program": (
        osquery({"event_type": "rename", "filename": "/a.tmp", "dest_filename": "/a", "pid": "70",
                 "path": "/bin/mv"}), {"file.path": "/a", "process.path": "/bin/mv"}),
    "NTFS rename": (osquery({"action": "FileRename_NewName", "path": "C:\\a", "old_path": "C:\\b"}),
                    {"file.path": "C:\\a", "file.old_path": "C:\\b", "windows": True}),
    "NTFS write": (osquery({"action": "FileWrite", "path": "C:\\a", "old_path": ""}),
                   {"file.path": "C:\\a", "file.action": "written"}),
    "connect without a local end": (
        osquery(SOCKET), {"net": {"server_ip": "203.0.113.15", "server_port": 443},
                          "process.name": "curl"}),
    "accept": (osquery({**SOCKET, "action": "accept"}), "inbound"),
    "open socket": (osquery(OPEN), {"net.listed": True, "net.client_port": 41001,
                                    "net.transport": "tcp"}),
    "served socket": (osquery({**OPEN, "local_port": "22", "remote_port": "50000"}), "inbound"),
    "listener": (osquery({**OPEN, "remote_address": "0.0.0.0", "remote_port": "0"}), "listening"),
    "lookup": (osquery({"pid": "70", "name": "API.example.com", "response": "203.0.113.15;"}),
               {"kind": "dns", "net.name": "api.example.com", "net.answers": ["203.0.113.15"]}),
    "container": (
        osquery({"id": CONTAINER_ID, "name": "/bench", "image": "ruby", "privileged": "1",
                 "state": "running", "pid": "900"}),
        {"container": {"action": "listed", "id": SHORT_ID, "name": "bench", "image": "ruby",
                       "privileged": True}}),
    "a network's name is not the container's": (
        osquery({"id": CONTAINER_ID, "name": "bridge", "ip_address": "172.17.0.3"}),
        {"container": {"action": "listed", "id": SHORT_ID, "address": "172.17.0.3"}}),
    "mount": (osquery({"id": CONTAINER_ID, "source": "/home", "destination": "/h", "rw": "1"}),
              {"container.mounts": ["/home"]}),
    **{f"package {column}": (osquery({"name": "podman", "version": "5", column: "Acme"}),
                             {"package": {"name": "podman", "version": "5", "vendor": "Acme"}})
       for column in ("maintainer", "vendor", "publisher", "author")},
    "app": (osquery({"name": "Docker.app", "bundle_identifier": "x", "bundle_short_version": "4"}),
            {"package": {"name": "Docker.app", "version": "4"}}),
    "os_version is no package": (osquery({"name": "Debian", "version": "12", "major": "12"}),
                                 "fit no table"),
    "interface": (osquery({"interface": "en0", "address": "10.20.1.11"}),
                  {"addresses": ["10.20.1.11"]}),
    **{f"interface {name}": (osquery({"interface": name, "address": address}), "bridge address")
       for name, address in [("lo", "127.0.0.1"), ("en0", "fe80::1%en0"), ("docker0", "10.9.0.1"),
                             ("br-0123456789ab", "10.9.1.1"), ("vEthernet (WSL)", "10.9.2.1")]},
    "Hyper-V's real adapter": (osquery({"interface": "vEthernet (LAN)", "address": "10.20.1.11"}),
                               {"addresses": ["10.20.1.11"]}),
}


@pytest.mark.parametrize("case", CASES)
def test_osquery(agenttap, case):
    check(agenttap, *CASES[case])
