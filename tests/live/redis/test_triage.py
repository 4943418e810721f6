"""The commands that act: allow, isolate and close."""
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support.feed import Container
from support.program import PROJECT, environment, json_lines
from support.sensor import agent_on, check_schema, lines, recent_feed, whole_lines
from support.story import ANTHROPIC
from support.waiting import free_port, wait_until

KEEP_INPUT = [sys.executable, "-c", "import sys; open('hook-input', 'a').write(sys.stdin.read())"]
APPROVED = ["--approved-by", "lead"]
TERMS = ["--reason", "SEC-12", "--expires", "30d"]


def lifecycle(host="dev-01", age=120, command="claude", **details):
    feed = recent_feed(age)
    agent = feed.host(host, "10.20.1.11", **details).start(0, command, pid=1000 + age)
    agent.looks_up(1, ANTHROPIC)
    agent.writes(2, "CLAUDE.md")
    agent.start(3, "pytest -q", pid=5000 + age)
    return feed.records


def zeek(kind, **fields):
    return {"_path": kind, "ts": time.time() - 60, **fields}


def call_from(address):
    return zeek("ssl", uid="C1", server_name=ANTHROPIC, **{
        "id.orig_h": address, "id.orig_p": 40000, "id.resp_h": "198.18.0.1", "id.resp_p": 443})


@pytest.fixture
def ingest(analyst, tmp_path):
    """Ingests the records, and returns the most urgent session."""
    def run(records, *options):
        (tmp_path / "edr.jsonl").write_bytes(lines(records))
        analyst("ingest", "edr.jsonl", *options)
        return analyst("sessions", "--format", "json").sessions[0]
    return run


@pytest.fixture
def hook(sensors):
    """The options that make this the hook."""
    return lambda command, **more: ["-c", sensors.configure(
        {"isolate": {"command": command, **more}}, "analyst")]


def trail(analyst, session):
    records = analyst("show", session["id"], "--format", "json").records
    check_schema(records)
    return records[1:]


def results(analyst, session):
    return [audit["details"]["result"] for audit in trail(analyst, session)]


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and ") Z " not in status.read_text()


def test_from_an_alert_to_a_quiet_rerun(analyst, sensors, redis, hook, tmp_path):
    sensor = sensors.watch("--listen", 0, "--redis", redis.url)
    sensor.post(lines(lifecycle()))
    alert = sensor.wait_for("alert", route="isolate")
    assert alert["session"] in analyst("sessions", "--pending").stdout
    story = analyst("show", alert["id"]).stdout
    assert alert["summary"] in story and "Instruction   CLAUDE.md" in story

    analyst("isolate", alert["id"], *APPROVED, *hook(KEEP_INPUT))
    given = json.loads((tmp_path / "hook-input").read_text())
    assert (given["id"], given["host"]) == (alert["session"], "dev-01")
    analyst("close", alert["id"], "--as", "benign", "--note", "SEC-12", "--by", "triager",
            "--approve", "--expires", "30d")
    assert analyst("sessions", "--pending").stdout == "No sessions found.\n"
    story = analyst("show", alert["id"]).stdout
    assert "closed as benign by triager: SEC-12; the host was isolated" in story
    sensor.wait_for("audit", action="allow-add")
    audits = sensor.records("audit")
    assert [(audit["action"], audit["actor"]) for audit in audits] == [
        ("isolate", "lead"), ("isolate", "lead"), ("close", "triager"), ("allow-add", "triager")]
    assert all(audit["summary"] in story for audit in audits)

    alerts = len(sensor.records("alert"))
    sensor.post(lines(lifecycle(age=60)) + agent_on("other"))
    result = sensor.stop()
    assert [alert["host"] for alert in result.alerts[alerts:]] == ["other"]
    assert [(s["stage"], s["verdict"]) for s in result.sessions if s["host"] == "dev-01"] == [
        ("lifecycle", "benign")] * 2
    assert analyst("allow", "list", "--format", "json").records[0]["hits"] == 2


def test_nothing_runs_without_an_approval(analyst, ingest, hook, tmp_path):
    session = ingest(lifecycle(), *hook(KEEP_INPUT))
    assert session["route"] == "isolate"
    for options in [], ["--force"], ["--approved-by", " "]:
        assert "--approved-by" in analyst("isolate", session["id"], *options, *hook(KEEP_INPUT),
                                          status=2).stderr
    plan = analyst("isolate", session["id"], *APPROVED, "--dry-run", *hook([*KEEP_INPUT, "token"]))
    assert "dev-01" in plan.stdout and "token" not in plan.stdout
    assert "isolate.command" in analyst("isolate", session["id"], *APPROVED, status=2).stderr
    assert not (tmp_path / "hook-input").exists() and not trail(analyst, session)


def test_nothing_runs_unless_the_approval_is_on_record(analyst, ingest, hook, redis, tmp_path):
    session = ingest(lifecycle())
    redis.call("ACL", "SETUSER", "default", "-@write")
    analyst("isolate", session["id"], *APPROVED, *hook(KEEP_INPUT), status=1)
    assert not (tmp_path / "hook-input").exists()


@pytest.mark.parametrize("known, doubt", [
    ("dhcp", "only from DHCP"), ("nat", "share its address"), ("address", "only its address")])
def test_a_doubtful_host_needs_force(analyst, ingest, sensors, hook, tmp_path, known, doubt):
    lease = zeek("dhcp", uids=["C0"], mac="02:00:00:00:00:01", host_name="lab-pi", lease_time=3600,
                 assigned_addr="10.20.1.14", msg_types=["REQUEST", "ACK"])
    hosts = [{"address": "10.20.1.14", "name": "gateway", "role": "nat"}] if known == "nat" else []
    session = ingest([*[lease] * (known == "dhcp"), call_from("10.20.1.14")],
                     "-c", sensors.configure({"hosts": hosts}))
    refusal = analyst("isolate", session["id"], *APPROVED, *hook(KEEP_INPUT), status=1).stderr
    assert doubt in refusal and "--force" in refusal and not (tmp_path / "hook-input").exists()
    analyst("isolate", session["id"], *APPROVED, "--force", *hook(KEEP_INPUT))
    assert (tmp_path / "hook-input").exists() and trail(analyst, session)[0]["details"]["forced"]


def test_the_hook_gets_its_arguments_without_a_shell(analyst, ingest, hook):
    session = ingest(lifecycle())
    script = "import os, sys; print(sys.argv[1:], os.environ['AGENTTAP_APPROVED_BY'], '\\033[2J')"
    done = analyst("isolate", session["id"], *APPROVED,
                   *hook([sys.executable, "-c", script, "$HOME; a b", "*"]))
    assert "hook: ['$HOME; a b', '*'] lead \\x1b[2J" in done.stderr
    assert results(analyst, session) == ["approved", "done"]


@pytest.mark.parametrize("command, cause", [
    (["sh", "-c", "exit 7"], "failed with status 7"), (["./absent"], "could not be started"),
    (["sh", "-c", "kill -9 $$"], "ended by signal 9")])
def test_a_hook_that_fails(analyst, ingest, hook, command, cause):
    session = ingest(lifecycle())
    assert cause in analyst("isolate", session["id"], *APPROVED, *hook(command), status=1).stderr
    assert results(analyst, session) == ["approved", "failed"]
    assert not analyst("sessions", "--case", "isolated", "--format", "json").records


@pytest.mark.parametrize("ending", ["timed-out", "interrupted"])
def test_a_hook_that_hangs_is_ended_with_its_children(agenttap, analyst, ingest, hook, redis,
                                                      tmp_path, ending):
    session = ingest(lifecycle())
    options = hook(["sh", "-c", "(trap '' TERM; exec sleep 600) & echo $! >child; wait"],
                   timeout="1s" if ending == "timed-out" else "5m")
    with subprocess.Popen([agenttap, "isolate", session["id"], *APPROVED, *options, "--redis",
                           redis.url], cwd=tmp_path, env=environment()) as process:
        child = int(wait_until(lambda: whole_lines(tmp_path / "child"), "the hook"))
        if ending == "interrupted":
            process.send_signal(signal.SIGINT)
        assert process.wait(60) == 1
    wait_until(lambda: not is_running(child), "the end of the hook's child")
    assert results(analyst, session) == ["approved", ending]


def test_a_new_alert_reopens_a_closed_case(analyst, ingest):
    records = lifecycle()
    session = ingest(records[:2])
    analyst("close", session["id"][:6], "--as", "malicious", "--note", "stolen laptop")
    closed = analyst("sessions", "--verdict", "malicious", "--format", "json").session()
    assert [closed["triage"][key] for key in ("status", "sensor_verdict")] == [
        "closed", "suspicious"]
    exported = analyst("show", session["id"], "--format", "ocsf").records
    assert [record["verdict"] for record in exported] == ["True Positive"] * 2
    reopened = ingest(records)
    assert (reopened["triage"]["status"], reopened["verdict"]) == ("reopened", "suspicious")
    assert session["id"] in analyst("sessions", "--pending").stdout


def test_a_superseded_session_is_shown_with_its_successor_and_not_acted_on(analyst, ingest, hook):
    old = ingest([call_from("10.20.1.11")])
    new = ingest(lifecycle())
    story = analyst("show", old["id"]).stdout
    assert f"belongs to session {new['id']}" in story and "claude-code on dev-01" in story
    assert old["id"] not in analyst("sessions").stdout
    assert old["id"] in analyst("sessions", "--state", "superseded").stdout
    for command in (["isolate", *APPROVED, "--force", *hook(KEEP_INPUT)],
                    ["close", "--as", "benign", "--note", "x"]):
        assert new["id"] in analyst(*command, old["id"], status=1).stderr


def test_an_approval_made_from_a_session_is_no_wider_than_it(analyst, ingest):
    approve = ["--as", "benign", "--note", "x", "--approve", "--expires", "2099-06-30"]
    session = ingest(lifecycle("ubuntu", command="claude --dangerously-skip-permissions",
                               uid="device-7"))
    assert "--allow-signals overprivileged" in analyst("close", session["id"], *approve).stderr
    [approval] = analyst("allow", "list", "--format", "json").records
    assert [approval[key] for key in ("agent", "host", "user", "providers", "expires")] == [
        "claude-code", "device-7", "ana", ["anthropic"], "2099-07-01T00:00:00.000000Z"]
    wild = ingest(lifecycle("*"))
    assert "as a pattern" in analyst("close", wild["id"], *approve, status=1).stderr
    assert not trail(analyst, wild)


def test_allow_counts_hits_and_finds_unused_entries(analyst, ingest, sensors):
    ingest(lifecycle("dev-01") + lifecycle("dev-02"))
    config = ["-c", sensors.configure({"approvals": [
        {"agent": "claude-code", "expires": "2020-01-01", "reason": "old"}]})]
    assert "fits 2 stored" in analyst("allow", "add", "--host", "dev-*", *TERMS).stdout
    assert "fits 0 stored" in analyst("allow", "add", "--provider", "openai,groq", *TERMS).stdout

    def listed(*options):
        records = analyst("allow", "list", "--format", "json", *config, *options).records
        return {record["status"]: record for record in records}

    entries = listed()
    assert {status: (entry["hits"], entry["source"]) for status, entry in entries.items()} == {
        "used": (2, "redis"), "unused": (0, "redis"), "expired": (0, "config")}
    assert set(listed("--unused")) == {"unused", "expired"}
    assert "openai,groq" in analyst("allow", "list").stdout
    assert "in the configuration" in analyst("allow", "remove", entries["expired"]["id"], *config,
                                             status=1).stderr
    analyst("allow", "remove", entries["unused"]["id"][:8], "--reason", "never used")
    assert set(listed()) == {"used", "expired"}
    assert "no approval" in analyst("allow", "remove", entries["unused"]["id"], status=1).stderr


def test_prevalence_is_that_of_today(analyst, ingest):
    first = ingest(lifecycle("dev-01", age=600))
    assert first["prevalence"]["rare"]
    ingest(lifecycle("dev-02") + lifecycle("dev-03"))
    assert analyst("show", first["id"], "--format", "json").session()["prevalence"] == {
        "hosts": 3, "rare": False, "first_seen": first["start"]}


def test_an_analysts_config_does_not_shorten_the_lookback(analyst, ingest, redis):
    session = ingest(lifecycle(), "--set", "lookback_days=90")
    analyst("close", session["id"], "--as", "benign", "--note", "x", "--set", "lookback_days=1")
    assert min(redis.call("TTL", key) for key in redis.call("KEYS", "*")) > 89 * 86400


def test_audit_records_reach_the_sinks_with_no_sensor_running(analyst, sensors, redis, tmp_path):
    def add(agent, sink):
        return analyst("allow", "add", "--agent", agent, *TERMS,
                       "-c", sensors.configure({"sinks": [sink]}, "analyst"))

    add("sent", {"type": "file", "path": "audit.jsonl"})
    failed = add("waits", {"type": "webhook", "url": f"http://127.0.0.1:{free_port()}"})
    assert "waits in Redis" in failed.stderr
    later = sensors.watch("--listen", 0, "--redis", redis.url).stop().of_type("audit")
    assert [audit["details"]["approval"]["agent"] for audit in
            json_lines((tmp_path / "audit.jsonl").read_text()) + later] == ["sent", "waits"]


@pytest.mark.parametrize("words, cause", [
    ("allow", "'allow add'"),
    ("allow remove", "'allow remove ID'"),
    ("allow add --reason x --expires 1d", "would cover everything"),
    ("allow add --host= --agent a --reason x --expires 1d", "blank"),
    ("allow add --agent a --expires 1d", "--reason"),
    ("allow add --agent a --reason x", "--expires"),
    ("allow add --agent a --reason x --expires 2020-01-01", "already passed"),
    ("allow add --agent a --reason x --expires soon", "not understood"),
    ("allow add --agent a --reason x --expires 1d --allow-signals root", "no signal"),
    ("allow list --agent a", "only with 'allow add'"),
    ("close abcd --note x", "--as benign"),
    ("close abcd --as benign", "--note"),
    ("close abcd --as malicious --note x --approve --expires 1d", "only with --as benign"),
    ("close abcd --as benign --note x --expires 1d", "only with --approve"),
    ("isolate --approved-by lead", "one ID"),
    ("sessions --from saved.jsonl", "not both"),
])
def test_bad_usage_changes_nothing(analyst, redis, words, cause):
    assert cause in analyst(*words.split(), status=2).stderr
    assert redis.call("DBSIZE") == 0


@pytest.fixture
def stand_ins(tmp_path):
    """An environment whose only programs are a `docker` and an `nft` that note their arguments."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in "docker", "nft":
        (folder / name).write_text(f'#!/bin/sh\necho {name} "$@" >>calls\n[ ! -e {name}-fails ]\n')
        (folder / name).chmod(0o755)
    return {"PATH": str(folder)}


@pytest.mark.parametrize("host, fault, status", [
    ("dev-01", None, 0), ("dev-01", "docker-fails", 1), ("-oProxyCommand=x", None, 1)])
def test_the_example_hook(analyst, ingest, hook, stand_ins, tmp_path, host, fault, status):
    feed, container = recent_feed(120), Container("builder")
    feed.host(host, "10.20.1.11").start(0, "claude", container=container)
    ingest(feed.records)
    session = ingest([call_from("10.20.1.11")])
    if fault:
        (tmp_path / fault).touch()
    analyst("isolate", session["id"], *APPROVED, *hook([str(PROJECT / "deploy/isolate-hook")]),
            env=stand_ins, status=status)
    stops = [f"docker --host ssh://dev-01 stop {container.id[:12]}"] if host == "dev-01" else []
    assert (tmp_path / "calls").read_text().splitlines() == [
        *stops, "nft add element inet agenttap quarantine4 { 10.20.1.11 }"]
