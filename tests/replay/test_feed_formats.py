"""Formats that users describe in YAML, and feeds that give nothing or are misunderstood."""
import json
import re

import pytest

from support.decoding import check, decode_bytes
from support.program import PROJECT
from support.tool_records import HOST, NOW, launch, lines, ocsf

MANUAL = re.findall(r"```yaml\n(.*?)```", (PROJECT / "docs/formats.md").read_text(), re.DOTALL)
ACME = {"acme_version": 2, "op": "spawn", "at": NOW, "box": HOST,
        "proc": {"id": 70, "parent": 60, "argv": ["claude"]}}


@pytest.fixture
def rules(tmp_path):
    (folder := tmp_path / "rules.d").mkdir()
    for number, text in enumerate(MANUAL):
        (folder / f"{number}.yaml").write_text(text)
    return folder


def test_the_manuals_formats_pass_their_examples(agenttap, rules):
    assert len(MANUAL) == 3
    assert "3 of your own" in agenttap.run("check", "--rules", rules).stdout


def test_a_described_format_is_hunted(agenttap, rules):
    feed = lines([ACME, "2026-10-05 09:00:05;ana;10.20.1.99;api.anthropic.com"]).encode()
    result = agenttap.hunt("--rules", rules, "-", stdin=feed)
    assert sorted((s["host"], s["stage"]) for s in result.sessions) == [
        ("10.20.1.99", "contact"), (HOST, "session")]
    assert result.coverage["inputs"][0]["format"] == "acme, resolver"


@pytest.mark.parametrize("old, new, cause", [
    ("process.pid:", "process.pdi:", 'did you mean "process.pid"'),
    ("kind: start\n", "kind: begin\n", "begin"),
    ("        action: written\n", "", "need an action"),
    ('    recognise: {acme_version: "*"}\n', "", "needs recognise"),
    ("host: box", "host: {from: box, extract: '('}", "PCRE2"),
    ("host: dev-01,", "host: dev-02,", 'must give host "dev-02", and gives "dev-01"'),
    ('"op": "heartbeat"', '"op": "spawn"', "gives no event"),
])
def test_a_mistake_is_named_with_its_line(agenttap, rules, old, new, cause):
    (rules / "0.yaml").write_text(MANUAL[0].replace(old, new, 1))
    result = agenttap.run("check", "--rules", rules, status=2)
    assert re.search(r"0\.yaml:\d+: .*" + re.escape(cause), result.stdout + result.stderr)


def test_a_feed_may_insist_on_a_described_format(agenttap, rules, tmp_path):
    (tmp_path / "feed").write_text(lines([ACME, launch()]))
    options = ["--events", "--rules", rules, "feed", "--set"]
    result = agenttap.run("decode", *options, "feeds=[{path: feed, format: acme}]", cwd=tmp_path,
                          status=3)
    assert [event["tool"] for event in result.of_type("event")] == ["acme"]
    assert 'did you mean "acme"' in agenttap.run(
        "decode", *options, "feeds=[{path: feed, format: acne}]", cwd=tmp_path, status=2).stderr


def test_a_feed_may_overrule_the_host(agenttap, tmp_path):
    (tmp_path / "feed").write_text(lines([launch("claude")]))
    result = agenttap.hunt("--set", "feeds=[{path: feed, host: node-3, force_host: true}]", "feed",
                           cwd=tmp_path)
    assert result.session()["host"] == "node-3"


@pytest.mark.parametrize("order", [1, -1])
def test_the_innermost_of_nested_feeds_counts(agenttap, tmp_path, order):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/feed").write_text(lines([launch("claude")]))
    feeds = [{"path": "logs", "host": "outer"},
             {"path": "logs/feed", "host": "inner", "force_host": True}][::order]
    result = agenttap.hunt("--set", f"feeds={json.dumps(feeds)}", cwd=tmp_path)
    assert result.session()["host"] == "inner"


def test_a_feed_of_no_use_is_a_gap_unless_it_lies_among_useful_ones(agenttap, tmp_path):
    (tmp_path / "logins").write_text(lines([ocsf(3002, 1)] * 3))
    (tmp_path / "starts").write_text(lines([launch()]))
    result = agenttap.hunt("logins", "starts", cwd=tmp_path, status=3)
    assert "nothing usable" in result.stderr and "OCSF class" in result.stderr
    assert "nothing usable" in result.coverage["inputs"][0]["error"]
    assert any("Files that" in gap for gap in result.coverage["gaps"])
    assert "logins: skipped" in agenttap.hunt(tmp_path).stderr


@pytest.mark.parametrize("record, cause", [
    ({"DeviceHostName": HOST, "Verdict": "fine"}, "in no known format"),
    ('Oct  5 09:00:00 dev-07 edr: {"exec": {"CmdLine": "claude"}}', "has a command line"),
    ({"ecs": {"version": "8"}, "auditd": {"log": {"sequence": 7}}}, "keep event.original"),
    ({**launch(), "time": "2026-10-05 14:30:00 IST"}, 'offset, such as +05:30: "2026-10-05 14:30'),
    ({**launch(), "time": "Mon Oct 5 11:00:00 Europe/Berlin 2026"}, "time zone's name"),
])
def test_the_real_cause_is_named(agenttap, record, cause):
    assert cause in decode_bytes(agenttap, lines([launch(), record]).encode(), status=3).stderr


def test_a_zones_name_is_read(agenttap):
    times = ["2026-10-05 11:00:00 CEST", "Mon Oct  5 02:00:00 PDT 2026",
             "2026-10-05T11:00:00+02:00[Europe/Berlin]", "2026-10-05 14:30:00 +0530 IST"]
    check(agenttap, [{**launch(), "time": time} for time in times],
          [{"time": "2026-10-05T09:00:00.000000Z"}] * len(times))


def test_kibanas_lists_numbers_and_blanks(agenttap):
    check(agenttap, [
        "@timestamp,event.dataset,event.action,host.name,user.name,process.pid,process.args",
        '"Oct 5, 2026 @ 09:00:00.000",endpoint.events.process,"fork, exec",dev-07,-,'
        '"4,006","git, push"'],
        {"process.pid": 4006, "process.command_line": "git push", "process.user": None})


def test_records_after_elastics_pipelines(agenttap):
    beat = {"@timestamp": "2026-10-05T09:00:00Z", "ecs": {"version": "8.0.0"}}
    ends = {"source": {"ip": "10.20.1.11", "port": 41001}, "destination": {"ip": "203.0.113.15"}}
    check(agenttap, [
        beat | ends | {"event": {"dataset": "zeek.ssl"},
                       "zeek": {"session_id": "C1", "ssl": {"server": {"name": "a.example"}}}},
        beat | ends | {"suricata": {"eve": {"event_type": "tls", "tls": {"sni": "b.example"}}}},
        beat | {"action_id": "1", "host": {"hostname": HOST},
                "osquery": {"pid": "7", "name": "make", "cmdline": "make", "start_time": NOW}},
        {"sequence": 9, "timestamp": f"{NOW}.000", "messages": [  # go-audit's
            {"type": 1300, "data": "arch=c000003e syscall=59 success=yes pid=8"},
            {"type": 1309, "data": 'argc=1 a0="make"'}]},
    ], [{"tool": "zeek", "net.name": "a.example"}, {"tool": "suricata", "net.name": "b.example"},
        {"tool": "osquery", "process.pid": 7}, {"tool": "auditd", "process.command_line": "make"}],
        host=HOST)
