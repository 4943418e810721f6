"""Every format gives the same events through every shipper, and through one after another."""
import functools
import json
import socket
import subprocess

import pytest

from support import dialects, vendors
from support.decoding import check, decode_bytes
from support.dialects import Event
from support.feed import Feed
from support.packets import Endpoint
from support.shippers import HOST, NAME_THE_HOST, SHIPPERS
from support.waiting import wait_until
from support.tool_records import falco, launch, lines

DIALECTS = [dialects.osquery, dialects.falco, dialects.tetragon, dialects.elastic, dialects.auditd,
            dialects.winlogbeat, dialects.sysmon_xml, vendors.crowdstrike, vendors.defender,
            vendors.sentinelone, vendors.eslogger, vendors.santa, vendors.laurel,
            vendors.security_evtx_dump]


def written_by(dialect):
    feed = Feed()
    shell = feed.host(HOST, "10.20.1.11").start(0, "bash")
    git = shell.start(1, "git commit -m 'café #12, \"b\" \\ {c}'")
    git.renames(2, "a.tmp", "a b")
    git.connects(3, Endpoint("10.20.1.11", 41001), Endpoint("203.0.113.15", 443))
    return [line for serial, record in enumerate(feed.records, 1)
            for line in dialect(Event(record, serial))]


def events(agenttap, rows, host=HOST):
    result = decode_bytes(agenttap, lines(rows).encode(), host)
    return [{**event, "record": 0} for event in result.of_type("event")]


@pytest.fixture(scope="module")
def everything(agenttap):
    """All formats' lines, and what they give."""
    rows = [line for dialect in DIALECTS for line in written_by(dialect)]
    expected = [event for dialect in DIALECTS for event in events(agenttap, written_by(dialect))]
    assert len(expected) >= 2 * len(DIALECTS)
    return rows, expected


@pytest.mark.parametrize("shipper", SHIPPERS)
def test_each_format_through_each_shipper(agenttap, everything, shipper):
    rows, expected = everything
    assert events(agenttap, SHIPPERS[shipper](rows)) == expected
    # A feed is recognised by its first lines, so each syntax has to come first once.
    for dialect, tool in (dialects.auditd, "auditd"), (vendors.santa, "santa"):
        assert events(agenttap, SHIPPERS[shipper](written_by(dialect)))[0]["tool"] == tool


@pytest.mark.parametrize("outer", SHIPPERS)
def test_two_layers(agenttap, everything, outer):
    rows, expected = everything
    inner = ["filebeat", "journald", "rsyslog", "docker", "cri"]
    wrapped = [line for name in inner for line in SHIPPERS[name](rows)]
    assert events(agenttap, SHIPPERS[outer](wrapped)) == expected * len(inner)


def test_five_layers(agenttap, everything):
    rows, expected = everything
    layers = ["rsyslog", "cri", "fluent-bit", "vector", "splunk-csv"]
    wrapped = functools.reduce(lambda inner, name: SHIPPERS[name](inner), layers, rows)
    assert events(agenttap, wrapped) == expected


@pytest.mark.parametrize("shipper", NAME_THE_HOST)
def test_a_shipper_names_the_host_of_records_that_name_none(agenttap, shipper):
    rows = [line.removeprefix(f"node={HOST} ") for line in written_by(dialects.auditd)]
    rows += written_by(vendors.santa)
    assert {event["host"] for event in events(agenttap, SHIPPERS[shipper](rows), "")} == {HOST}


def test_a_relay_is_not_the_host_of_a_record_that_names_its_own(agenttap):
    check(agenttap, [f"Oct  5 09:00:00 relay edr: {json.dumps(launch())}"], {"host": HOST})


OTHER_PROGRAMS = ["Oct  5 08:59:55 dev-07 systemd[1]: Started Daily apt download activities.",
                  'Oct  5 08:59:56 dev-07 containerd[700]: {"level":"info","msg":"ready"}',
                  "Oct  5 08:59:57 dev-07 app[9]: {not json} <b>", "\tat Main.run(Main.java:7)"]


def test_other_programs_lines_are_no_damage(agenttap, everything):
    rows, expected = everything
    mixed = [line for row in SHIPPERS["rsyslog"](rows) for line in (*OTHER_PROGRAMS, row)]
    assert events(agenttap, mixed) == expected


def test_a_record_that_syslog_cut_short_is_damage(agenttap):
    whole = json.dumps(falco({"evt.type": "execve"}))
    rows = SHIPPERS["rsyslog"]([whole, whole[:-20]])
    assert "-:2: bad JSON" in decode_bytes(agenttap, lines(rows).encode(), status=3).stderr


def test_a_record_inside_a_command_line_is_only_text(agenttap):
    forged = json.dumps(launch("forged"))
    record = falco({"evt.type": "execve", "proc.cmdline": f"echo {forged}"}, message=forged)
    for shipper in "filebeat", "rsyslog", "splunk":
        check(agenttap, SHIPPERS[shipper]([json.dumps(record)]), {"tool": "falco"})


def without_dots(value):
    if isinstance(value, dict):
        return {key.replace(".", "_"): without_dots(inner) for key, inner in value.items()}
    return value


@pytest.mark.parametrize("dialect", [dialects.falco, vendors.sentinelone])
def test_keys_that_lost_their_dots(agenttap, dialect):
    rows = written_by(dialect)
    assert events(agenttap, [without_dots(json.loads(row)) for row in rows]) == events(agenttap,
                                                                                       rows)


@pytest.mark.needs_program("rsyslogd")
@pytest.mark.parametrize("template", ["RSYSLOG_TraditionalFileFormat", "RSYSLOG_FileFormat",
                                      "RSYSLOG_SyslogProtocol23Format", "json"])
def test_the_real_rsyslog(agenttap, everything, tmp_path, template):
    rows, expected = everything
    log, address = tmp_path / "log", tmp_path / "in"
    (tmp_path / "conf").write_text(f"""
        module(load="imuxsock" SysSock.Use="off")
        input(type="imuxsock" Socket="{address}" RateLimit.Interval="0")
        template(name="json" type="string" string="%jsonmesg%\\n")
        action(type="omfile" file="{log}" template="{template}")""")

    command = ["/usr/sbin/rsyslogd", "-n", "-f", tmp_path / "conf", "-i", tmp_path / "pid"]
    with subprocess.Popen(command) as daemon, socket.socket(socket.AF_UNIX,
                                                            socket.SOCK_DGRAM) as out:
        try:
            wait_until(address.exists)
            for row in *rows, "the end":
                out.sendto(f"<14>Oct  5 09:00:01 tool[812]: {row}".encode(), str(address))
            wait_until(lambda: log.exists() and "the end" in log.read_text())
        finally:
            daemon.terminate()
    assert events(agenttap, log.read_text().splitlines()) == expected
