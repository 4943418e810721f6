"""OCSF, and the flat hb_* tables."""
import pytest

from support.clock import rfc3339
from support.decoding import check, decode_bytes
from support.tool_records import CONTAINER_ID, HOST, NOW, SHORT_ID, launch, ocsf

ACTOR = {"process": {"pid": 60, "name": "sh"}, "user": {"name": "ana"}}
ENDS = {"src_endpoint": {"ip": "10.20.1.11", "port": 41001},
        "dst_endpoint": {"ip": "203.0.113.15", "port": 443}}
QUERY = {"query": {"hostname": "API.example.com."},
         "answers": [{"rdata": "b.example"}, {"rdata": "203.0.113.15"}], **ENDS}

OCSF = {
    "the actor launches": ({**launch(), "actor": ACTOR},
                           {"process.pid": 70, "process.parent_pid": 60, "process.user": "ana"}),
    "the actor of an exit is no parent": (
        ocsf(1007, 2, process={"pid": 70}, actor=ACTOR), {"kind": "exit", "ancestors": None}),
    "a name only in the file": (launch(None, file={"name": "make"}), {"process.name": "make"}),
    "nested parents": (launch(parent_process={"pid": 60, "parent_process": ACTOR["process"] | {
        "pid": 50}}), {"process.parent_pid": 60, "ancestors.0.parent_pid": 50}),
    "ancestry": (launch(ancestry=[{"pid": 60, "name": "sh"}, {"pid": 50, "name": "claude"}]),
                 {"process.parent_pid": 60, "ancestors.1.name": "claude"}),
    "old state": (launch(created_time=(NOW - 86400) * 1000),
                  {"kind": "running", "process.start": rfc3339(-86400)}),
    "container": (launch(container={"uid": CONTAINER_ID, "image": {"name": "ruby"}}),
                  {"container": {"id": SHORT_ID, "image": "ruby"}}),
    "product": ({**launch(), "metadata": {"product": {"name": "edr"}}}, {"tool": "ocsf/edr"}),
    "seconds": ({**launch(), "time": NOW}, {"time": rfc3339(0)}),
    "numbers as text": ({**launch(pid="70"), "class_uid": "1007", "activity_id": "1"},
                        {"process.pid": 70}),
    "only type_uid": ({**launch(), "class_uid": None, "activity_id": None, "type_uid": 100702},
                      {"kind": "exit"}),
    "injection": (ocsf(1007, 4), "no launch"),
    "rename": (ocsf(1001, 5, actor=ACTOR, file={"path": "/b"}, file_result={"path": "/a"}),
               {"process.pid": 60, "file": {"action": "renamed", "path": "/a", "old_path": "/b"}}),
    "rename with one name": (ocsf(1001, 5, file={"path": "/a"}), {"file.path": "/a"}),
    "failed write": (ocsf(1001, 3, file={"path": "/a"}, status_id=2), "failed"),
    "lookup": (ocsf(4003, 6, **QUERY), {"kind": "dns", "net.name": "api.example.com",
                                        "net.answers": ["203.0.113.15"]}),
    "a resolver's log": (ocsf(4003, 6, **QUERY, device=None),
                         {"kind": "lookup", "net.client_ip": "10.20.1.11"}),
    "socket": (ocsf(4001, 1, **ENDS, connection_info={"protocol_name": "TCP"}),
               {"kind": "socket", "net.transport": "tcp", "net.listed": None}),
    "close": (ocsf(4001, 2, **ENDS, connection_info={"protocol_num": 17}),
              {"net.transport": "udp", "net.listed": True}),
    "listen": (ocsf(4001, 7, **ENDS), "listening"),
    "the reporter is no package": (
        ocsf(5020, 2, metadata={"product": {"name": "edr"}},
             sbom={"software_components": [{"name": "a"}, {"name": "b"}]}),
        [{"package.name": "a"}, {"package.name": "b"}]),
    "device": (ocsf(5001, 2, device={"hostname": HOST, "uid": "u", "network_interfaces": [
        {"name": "docker0", "ip": "10.9.0.1"}, {"name": "en0", "ip": "10.20.1.11"}]}),
        {"host_id": "u", "addresses": ["10.20.1.11"]}),
    "another class": (ocsf(3002, 1), "an OCSF class"),
}


@pytest.mark.parametrize("case", OCSF)
def test_ocsf(agenttap, case):
    check(agenttap, *OCSF[case])


PROCESSES = "device_hostname,process_name,process_cmd_line,time"
FILES = "device_hostname,process_name,file_name,file_path,activity_id,time"
SOFTWARE = "device_hostname,device_uid,package_name,vendor_name,asset_scope"
START = {"kind": "start", "host": HOST, "time": rfc3339(0), "process.command_line": 'make "a,b"'}
CELL = '"make ""a,b"""'

TABLES = {
    **{f"separator {name}": (
        [PROCESSES.replace(",", mark), mark.join([HOST, "make", CELL, str(NOW)])], START)
       for name, mark in [("comma", ","), ("semicolon", ";"), ("tab", "\t"), ("bar", "|")]},
    "title, case, order and spaces": (
        ["sep=,", "Process report, October", "", "Time, Process Cmd Line ,DEVICE_HOSTNAME,extra",
         f"{NOW}, {CELL} , {HOST} ", ",,,"], {**START, "record": 5}),
    "JSON Lines": ({"Device_Hostname": HOST, "process_cmd_line": 'make "a,b"', "time": NOW}, START),
    "a cell of two lines": (
        [PROCESSES, f'{HOST},sh,"make', f'all",{NOW}', f"{HOST},ls,ls,{NOW}"],
        [{"record": 2, "process.name": "sh"}, {"record": 4, "process.name": "ls"}]),
    "joined tables": (
        [FILES, f"{HOST},sh,a,/srv/,5,{NOW}", "device_hostname,query_hostname,time",
         f"{HOST},A.example.,{NOW}"],
        [{"file": {"action": "renamed", "path": "/srv/a"}}, {"net.name": "a.example"}]),
    "software": ([SOFTWARE, f"{HOST},u,podman,NULL,Endpoint"],
                 {"time": None, "host_id": "u", "package": {"name": "podman"}}),
    "cloud software": ([SOFTWARE, f"{HOST},u,podman,Acme,cloud"], "not endpoint"),
    **{f"time {text}": ([PROCESSES, f'{HOST},make,{CELL},"{text}"'], START)
       for text in [NOW * 10**3, NOW * 10**6, NOW * 10**9, f"{NOW}.0", "2026-10-05 09:00:00",
                    "2026-10-05T11:00:00+02:00", "5 Oct 2026 09:00", "05.10.2026 09:00"]},
}


@pytest.mark.parametrize("case", TABLES)
def test_tables(agenttap, case):
    check(agenttap, *TABLES[case])


@pytest.mark.parametrize("row, cause", [
    (f"{HOST},a,a,10/05/2026 09:00", 'ambiguous (day or month first'),
    (f"{HOST},a,a,yesterday", "neither a date nor"),
    (f"{HOST},a,a,", "has no time"),
    (f"{HOST},a,a,b,{NOW}", "more cells than the header"),
    (f'{HOST},a,"cut off in a quo', "not closed"),
])
def test_a_bad_row_costs_only_itself(agenttap, row, cause):
    text = f"{PROCESSES}\n{row}\n{HOST},b,b,{NOW}\n{HOST},c,{CELL},{NOW}\n"
    result = decode_bytes(agenttap, text.encode(), status=3)
    assert [(e["record"], e["process"]["name"]) for e in result.of_type("event")] == [
        (3, "b"), (4, "c")]
    assert "-:2: " in result.stderr and cause in result.stderr


def test_a_file_row_without_its_file_is_no_process_start(agenttap):
    result = decode_bytes(agenttap, f"{FILES}\n{HOST},claude,,,1,{NOW}\n".encode(), status=3)
    assert result.of_type("event") == [] and "names no file" in result.stderr


def test_a_table_in_windows_1252(agenttap):
    text = f"{PROCESSES}\n{HOST},café€,x,{NOW}\n".encode("cp1252")
    assert decode_bytes(agenttap, text).of_type("event")[0]["process"]["name"] == "café€"
