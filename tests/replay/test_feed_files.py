"""Feeds as people save and damage them: encodings, layouts, limits, secrets and the counts."""
import gzip
import json

import pytest

from support.decoding import check, decode_bytes
from support.program import PROJECT
from support.tool_records import (HOST, NOW, audit, ecs, falco, inspect, launch, lines, ocsf,
                                  osquery, sysmon_xml, tetragon, zeek)

SAMPLES = sorted((PROJECT / "tests/fuzz/corpus/feeds").glob("sample.*"))
RECORDS = [launch("café 🙂"), launch("b", cmd_line="b '{[\"'"), launch("c")]
MIB = 1 << 20


def uncited(result):
    return [{**event, "record": 0} for event in result.of_type("event")]


def names(result):
    return [event["process"]["name"] for event in result.of_type("event")]


SAVED = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16BE without a mark": lambda text: text.encode("utf-16-be"),
    "UTF-32": lambda text: text.encode("utf-32"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n \n")).encode(),
    "no last line break": lambda text: text.rstrip("\n").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_every_format_however_it_was_saved(agenttap, sample):
    text = sample.read_text(encoding="utf-8")
    clean = decode_bytes(agenttap, text.encode(), HOST)
    assert clean.coverage["inputs"][0]["format"] == sample.name.split(".")[1]
    assert uncited(clean)
    for name, save in SAVED.items():
        assert uncited(decode_bytes(agenttap, save(text), HOST)) == uncited(clean), name


LAYOUTS = {
    "one array": json.dumps(RECORDS),
    "an indented array": json.dumps(RECORDS, indent=2),
    "no indentation": json.dumps(RECORDS, indent=0),
    "indented values": "\n".join(json.dumps(record, indent="\t") for record in RECORDS),
    "back to back": "".join(map(json.dumps, RECORDS)),
    "RFC 7464": "".join(f"\x1e{json.dumps(record)}\n" for record in RECORDS),
    "joined files": "".join(f"\ufeff{json.dumps([record])}\n" for record in RECORDS),
    "comments": "# exported today\n" + lines(RECORDS) + "// the end\n",
    "syslog": lines(f"Oct  5 09:00:00 relay edr[7]: {json.dumps(record)}" for record in RECORDS),
    "Splunk's envelope": lines({"time": 1, "event": record} for record in RECORDS),
    "a search result": json.dumps({"hits": {"hits": [{"_source": record} for record in RECORDS]}}),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_json_layouts(agenttap, layout):
    clean = decode_bytes(agenttap, lines(RECORDS).encode())
    assert names(clean) == ["café 🙂", "b", "c"]
    assert uncited(decode_bytes(agenttap, LAYOUTS[layout].encode())) == uncited(clean)


def test_tools_may_share_a_file(agenttap):
    check(agenttap, [launch(), falco({}), tetragon("exit"), zeek(query="a.example")],
          [{"tool": tool} for tool in ("ocsf", "falco", "tetragon", "zeek")])


def nested(depth):
    return json.dumps(launch("deep", more=0)).replace('"more": 0', '"more": ' + (
        "[" * (depth - 2) + "]" * (depth - 2)))


BAD = {
    "text": (lambda: "the disk is full", "not JSON"),
    "a log line": (lambda: "[WARN] the disk is full", "not JSON"),
    "syntax": (lambda: '{"class_uid": 1007 "time": 1}', "comma"),
    "escape": (lambda: '{"path": "C:\\src"}', "unknown \\ escape"),
    "brackets": (lambda: "[[[[", "no closing bracket"),
    "foreign": (lambda: {"weather": "fine"}, "no known format"),
    "no time": (lambda: {**launch(), "time": None}, "has no time"),
    "absurd time": (lambda: {**launch(), "time": "9999-01-01T00:00:00Z"}, "1970 and 2100"),
    "long record": (lambda: launch(note="x" * 16 * MIB), "limit of 16 MiB"),
    "deep": (lambda: nested(65), "limit of 64 levels"),
    "very deep": (lambda: nested(MIB), "limit of 64 levels"),
    "wide": (lambda: launch(note=[0] * 500_000), "limit of 500,000 values"),
    "long command": (lambda: launch(cmd_line="x" * (MIB + 1)), "limit of 1 MiB"),
    "long path": (lambda: launch(path="x" * 65537), "limit of 64 KiB"),
    "long host": (lambda: {**launch(), "device": {"hostname": "x" * 256}}, "limit of 255 bytes"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_record_is_named_and_costs_only_itself(agenttap, case):
    make, cause = BAD[case]
    result = decode_bytes(agenttap, lines([launch("a"), make(), launch("b")]).encode(), status=3)
    assert [(e["record"], e["process"]["name"]) for e in result.of_type("event")] == [
        (1, "a"), (3, "b")]
    [warning] = result.stderr.splitlines()
    assert "-:2: " in warning and cause in warning
    [feed] = result.coverage["inputs"]
    assert (feed["records"], feed["used"], feed["unreadable"]) == (3, 2, 1)
    assert cause in feed["error"]


def test_records_at_the_limits_are_read(agenttap):
    records = [nested(64), launch("long", cmd_line="x " * (MIB // 2)),
               launch("child", parent_process={"pid": 60, "cmd_line": "x" * (MIB + 1)})]
    assert names(decode_bytes(agenttap, lines(records).encode())) == ["deep", "long", "child"]


@pytest.mark.parametrize("long, sound", [
    (lambda: [sysmon_xml(1, CommandLine="x" * 16 * MIB)], [sysmon_xml(5)]),
    (lambda: audit(59, *[("EXECVE", "a1[1]=" + "61" * 4000)] * 2200), audit(231, serial=2)),
], ids=["xml", "auditd"])
def test_other_syntaxes_have_the_same_limit(agenttap, long, sound):
    result = decode_bytes(agenttap, lines(long() + sound).encode(), status=3)
    assert [event["kind"] for event in result.of_type("event")] == ["exit"]
    assert "limit of 16 MiB" in result.stderr


def test_an_array_that_ends_between_records_is_cut_off(agenttap):
    result = decode_bytes(agenttap, json.dumps(RECORDS)[:-1].encode(), status=3)
    assert len(names(result)) == 3 and "no closing bracket" in result.stderr


@pytest.mark.parametrize("records", [[launch()], audit(231)], ids=["json", "lines"])
def test_the_hole_that_a_crash_leaves_is_named_and_hides_no_record(agenttap, records):
    result = decode_bytes(agenttap, b"\0" * 100_000 + lines(records).encode(), status=3)
    assert names(result) == ["make"] and "NUL bytes" in result.stderr


def test_warnings_are_few_and_counts_are_whole(agenttap):
    records = [launch(), ocsf(3002, 1), *["oops"] * 100]
    result = decode_bytes(agenttap, lines(records).encode(), status=3)
    assert len(result.stderr.splitlines()) == 6 and "95 more" in result.stderr
    [feed] = result.coverage["inputs"]
    assert (feed["used"], feed["irrelevant"], feed["unreadable"]) == (1, 1, 100)
    assert sorted(feed["reasons"].values()) == [1, 100]


def test_coverage_says_which_signals_a_feed_cannot_give(agenttap):
    def missing(*records):
        result = decode_bytes(agenttap, lines(records).encode())
        return set(result.coverage["inputs"][0]["cannot_give"])

    command = launch(cmd_line="make", parent_process={"pid": 60})
    unowned_write = osquery({"target_path": "/a", "action": "UPDATED"})
    assert missing(command) == {"instructions", "edits", "llm", "agent_loop"}
    assert missing(command, unowned_write) == {"edits", "llm", "agent_loop"}
    assert "destructive" in missing(launch(cmd_line="make"))


@pytest.mark.parametrize("content, cause", [
    (b"", "is empty"), (b"\n\n", "no records"), (b"Dear diary\n", "known format"),
    (b'{"name": "left-pad"}', "known format"), (b"\x7fELF\2\1\1\0\0\0", "binary data"),
])
def test_a_file_that_is_no_feed(agenttap, tmp_path, content, cause):
    (tmp_path / "feed").write_text(lines([launch()]))
    (tmp_path / "other").write_bytes(content)
    named = agenttap.run("decode", "--events", "feed", "other", cwd=tmp_path, status=3)
    found = agenttap.run("decode", "--events", tmp_path)
    for result in (named, found):
        [warning] = result.stderr.splitlines()
        assert cause in warning and ("skipped" in warning) == (result is found)
        assert [item["kind"] for item in result.coverage["inputs"]] == ["feed", "unknown"]
    agenttap.run("decode", "--events", tmp_path / "other", status=1)


def test_a_cut_off_archive_gives_what_it_holds(agenttap):
    whole = gzip.compress(lines(launch(f"p{i}") for i in range(3000)).encode())
    result = decode_bytes(agenttap, whole[:len(whole) // 2], status=3)
    assert 1000 < len(names(result)) < 3000
    assert "cut off" in result.coverage["inputs"][0]["error"]


def test_environments_and_secrets_are_never_printed(agenttap):
    secret = "plum-orchard"
    environment = [f"WORD={secret}"]
    command = f"mysql --password={secret}"
    records = [
        inspect(), tetragon("exec", {"environment_variables": [{"Key": "W", "Value": secret}]}),
        osquery({"pid": "1", "name": "a", "env": environment[0], "env_variables": environment[0]}),
        ecs("process", "exec", process={"pid": 1, "env_vars": environment}),
        launch(cmd_line=command, parent_process={"pid": 60, "cmd_line": command}),
        falco({"evt.type": "execve", "proc.cmdline": f"claude -p go and pick the {secret}",
               "proc.name": "claude"}),
        osquery({"pid": "1", "time": NOW, "path": "/usr/bin/curl",  # shuffled: a0 a1 a10 a2 ...
                 "cmdline": f"curl -s me:{secret} -s -s -s -s -s -s -s --user"}),
        zeek(trans_depth=1, method="GET", host="a.example", uri=f"/{secret}", password=secret),
        {**launch(), "time": secret},
    ]
    result = decode_bytes(agenttap, lines(records).encode(), HOST, status=3)
    assert len(result.of_type("event")) == 9
    assert secret not in result.stdout + result.stderr
