"""What deploy/endpoint asks each tool to report is what the parsers read."""
import json
import re
import sqlite3
import subprocess

import pytest

from support.decoding import check, decode_bytes
from support.program import PROJECT
from support.tool_records import CONTAINER_ID, NOW, docker_event, falco, inspect, osquery

FOLDER = PROJECT / "deploy/endpoint"
QUERIES = json.loads((FOLDER / "osquery-pack.json").read_text())["queries"]
VALUES = {"pid": "70", "parent": "60", "ppid": "60", "time": NOW, "start_time": NOW,
          "address": "10.20.1.11", "remote_address": "203.0.113.15", "remote_port": "443",
          "syscall": "execve", "operation": "write", "type": "ProcessStart"}
ROWS = {
    "system": ("device", {}), "addresses": ("device", {}), "processes": ("running", {}),
    "open_sockets": ("socket", {}), "linux_starts": ("start", {}),
    "linux_connects": ("socket", {"action": "connect"}), "linux_files": ("file", {}),
    "macos_starts": ("start", {"event_type": "exec"}),
    "macos_files": ("file", {"event_type": "write"}), "windows_starts": ("start", {}),
    "windows_files": ("file", {"action": "FileWrite"}), "windows_lookups": ("dns", {}),
    "containers": ("container", {}), "container_addresses": ("container", {}),
    "container_mounts": ("container", {}), "debian_packages": ("package", {}),
    "rpm_packages": ("package", {}), "macos_apps": ("package", {}),
    "windows_programs": ("package", {}),
}


@pytest.mark.parametrize("name", QUERIES)
def test_each_query_of_the_pack_is_told_by_its_columns(agenttap, name):
    kind, values = ROWS[name]
    selected = re.match(r"SELECT (.*?) FROM", QUERIES[name]["query"])[1]
    columns = [column.split(".")[-1] for column in selected.split(", ")]
    check(agenttap, osquery({column: {**VALUES, **values}.get(column, "x") for column in columns}),
          {"kind": kind})


@pytest.mark.parametrize("rule, call, expected", [
    ("process start", "execve", {"kind": "start", "process.parent_pid": 60}),
    ("process fork", "clone", {"kind": "start", "forked": True, "process.parent_pid": 60}),
    ("process exit", "procexit", {"kind": "exit"}),
    ("connection", "connect", {"net.client_port": 41001, "net.server_ip": "203.0.113.15"}),
    ("file use", "openat", {"file": {"action": "written", "path": "/x"}}),
    ("file rename", "renameat2", {"file": {"action": "renamed", "path": "/x", "old_path": "/x"}}),
])
def test_each_falco_rule_prints_what_its_event_needs(agenttap, rule, call, expected):
    rules = (FOLDER / "falco-rules.yaml").read_text()
    output = re.search(f"rule: agenttap {rule}\n.*?output:(.*?)priority:", rules, re.DOTALL)[1]
    values = {"evt.type": call, "proc.pid": 71, "proc.ppid": 60, "evt.is_open_write": True,
              "evt.rawres": 0, "thread.ismain": True,
              "fd.cport": 41001, "fd.sip": "203.0.113.15", "fd.sport": 443}
    fields = {name: values.get(name, "/x") for name in re.findall(r"%(\S+)", output)}
    check(agenttap, falco(fields), {"process.pid": 71, **expected})


@pytest.mark.parametrize("name, home, action", [("linux_files", "/home/ana", "read"),
                                                ("macos_files", "/Users/ana", "open")])
def test_the_pack_selects_reads_of_keys_and_not_of_source_files(name, home, action):
    """osquery's queries are SQLite's."""
    keys = [f"{home}/{path}" for path in (".netrc", ".pgpass", ".git-credentials", "shop/.env",
                                          ".ssh/id_ed25519", ".aws/credentials")]
    query = QUERIES[name]["query"]
    columns, table = re.match(r"SELECT (.*?) FROM (\w+)", query).groups()
    kind, file = ("operation", "path") if name == "linux_files" else ("event_type", "filename")
    database = sqlite3.connect(":memory:")
    database.execute(f"CREATE TABLE {table} ({columns})")
    database.executemany(f"INSERT INTO {table} ({kind}, {file}) VALUES (?, ?)",
                         [(action, path) for path in [*keys, f"{home}/shop/cart.py"]])
    assert [row[columns.split(", ").index(file)] for row in database.execute(query)] == keys


def test_the_forwarder_describes_each_start_and_outlives_a_vanished_container(agenttap, tmp_path):
    gone = docker_event("start")
    gone["Actor"]["ID"] = "0" * 64
    events = [gone, docker_event("start"), docker_event("die")]
    (tmp_path / "events").write_text(
        "".join(json.dumps(event, separators=(",", ":")) + "\n" for event in events))
    (tmp_path / CONTAINER_ID).write_text(json.dumps(inspect(Path=None)))
    (tmp_path / "runtime").write_text('case $1 in events) cat events;; container) cat "$5";; esac')
    done = subprocess.run([FOLDER / "container-events", "sh", "runtime"], cwd=tmp_path,
                          capture_output=True, check=True)
    found = decode_bytes(agenttap, done.stdout, "given").of_type("event")
    assert [(e["container"]["action"], e["container"].get("mounts")) for e in found] == [
        ("started", None), ("started", None), ("started", ["/home/ana"]), ("stopped", None)]
