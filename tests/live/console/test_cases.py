"""Cases and usage through the commands, on the SQLite store of a running sensor."""
import json
import sqlite3
import time

import pytest

from support.clock import DAY
from support.console import DROP_TABLE, run_on
from support.sensor import check_schema, lines, recent_feed
from support.fake_clock import FakeClock
from support.story import ANTHROPIC

BENIGN = ["--as", "benign", "--note", "SEC-12"]
TERMS = ["--reason", "SEC-12", "--expires", "90d"]


@pytest.fixture
def listed(command):
    return lambda *words: command(*words, "--format", "json").records


def ended_run(host, days_ago, then=None):
    feed = recent_feed(days_ago * DAY)
    agent = feed.host(host).start(0, "claude", pid=1000 + days_ago)
    agent.looks_up(1, ANTHROPIC)
    agent.writes(2, "cart.py")
    agent.start(3, "pytest -q", pid=2000 + days_ago)
    if then:
        agent.start(4, then, pid=3000 + days_ago)
    agent.exits(5)
    return lines(feed.records)


def test_a_case_holds_the_sessions_of_one_host_user_and_agent(sensor, api, command, listed):
    sensor.post(run_on(1, 300) + run_on(1, 200) + run_on(1, user="ben") + run_on(2))
    api.wait_for_sessions(4)
    [case] = listed("cases", "--host", "dev-01", "--user", "ana")
    assert (case["sessions"], case["pending"], len(listed("cases"))) == (2, 2, 3)
    command("assign", case["id"][:8], "--to", "lena", "--by", "lead")
    command("note", case["session"], "Asked her manager.")
    assert [each["id"] for each in listed("cases", "--assignee", "lena")] == [case["id"]]
    story = command("show", case["id"]).stdout
    assert "2 sessions" in story and "assigned to lena" in story and "Asked her manager." in story

    assert "Closed 2 sessions in 1 case" in command("close", case["id"], *BENIGN).stdout
    records = listed("show", case["id"])
    check_schema(records)
    assert [record.get("action") or record["triage"]["status"] for record in records] == [
        "closed", "closed", "assign", "note", "close", "close"]
    assert "awaits a decision" in command("close", case["id"], *BENIGN, status=1).stderr
    sensor.post(run_on(1, 0))
    api.wait_for_sessions(3, "pending=true")
    [again] = listed("cases", "--assignee", "lena")
    assert (again["status"], again["sessions"], again["pending"]) == ("reopened", 3, 1)


def test_closing_in_bulk_takes_only_what_passes_the_filters(sensor, api, command, listed):
    sensor.post(b"".join(run_on(n, command="codex" if n < 3 else "claude") for n in range(6)))
    api.wait_for_sessions(6)
    bulk = ["close", "--all", "--agent", "claude*", *BENIGN]
    assert "would close 3 sessions in 3 cases" in command(*bulk, "--dry-run").stdout
    assert len(listed("cases", "--pending")) == 6
    command(*bulk)
    assert [case["agent"] for case in listed("cases", "--pending")] == ["codex"] * 3
    sensor.wait_until(lambda: len(sensor.records("audit", action="close")) == 3, "the audits")


def test_harm_reopens_a_case_that_was_closed_with_an_approval(sensor, api, command, listed):
    feed = recent_feed(60)
    agent = feed.host("dev-01").start(0, "claude")
    agent.looks_up(1, ANTHROPIC)
    agent.writes(2, "cart.py")
    agent.start(3, "pytest -q")
    sensor.post(lines(feed.records))
    api.wait_for_sessions(1)
    command("close", api.cases()[0]["id"], *BENIGN, "--approve", "--expires", "90d")
    sensor.wait_for("correction")
    agent.start(50, DROP_TABLE)
    sensor.post(lines(feed.records[-1:]))
    api.wait_for_sessions(1, "stage=impact")
    assert [(s["verdict"], s["triage"]["status"]) for s in listed("sessions", "--pending")] == [
        ("suspicious", "reopened")]


def test_an_approval_reaches_sessions_that_ended_days_ago(sensor, api, command, listed):
    sensor.post(ended_run("plain", 6) + ended_run("bad", 5) + ended_run("harm", 4, DROP_TABLE) +
                ended_run("risky", 3, "cat /home/ana/.aws/credentials") + ended_run("plain", 2))
    api.wait_for_sessions(5, "state=ended")
    command("close", listed("cases", "--host", "bad")[0]["id"], "--as", "malicious", "--note", "x")

    def pending():
        return sorted(session["host"] for session in listed("sessions", "--pending"))

    starts = time.strftime("%F", time.gmtime(time.time() - 3 * DAY))
    command("allow", "add", "--agent", "claude-code", "--starts", starts, *TERMS)
    assert pending() == ["harm", "plain", "risky"]
    assert "fits 4 stored" in command("allow", "add", "--agent", "claude-code", *TERMS).stdout
    assert pending() == ["harm", "risky"]
    [bad] = listed("sessions", "--approval", "unapproved")
    assert (bad["host"], bad["verdict"], bad["approval"]) == ("bad", "malicious", None)
    [total] = listed("inventory", "--totals", "--kind", "agent")
    assert (total["count"], total["approved"]) == (5, 4)
    for approval in listed("allow", "list"):
        command("allow", "remove", approval["id"])
    sensor.wait_until(lambda: pending() == ["harm", "plain", "plain", "risky"], "the queue")


def test_release_undoes_what_was_isolated(sensor, api, command, listed, tmp_path):
    sensor.post(run_on(1) + run_on(1, 200, user="ben"))
    api.wait_for_sessions(2)
    assert "not isolated" in command("release", "dev-01", "--approved-by", "x", status=1).stderr
    command("isolate", api.cases()[0]["id"], "--approved-by", "lead")
    assert len(listed("cases", "--isolated")) == 2
    assert "--approved-by" in command("release", "dev-01", status=2).stderr
    command("release", "dev-01", "--approved-by", "lena", "--set", "release.command=false",
            status=1)
    assert len(listed("cases", "--isolated")) == 2
    command("release", "dev-01", "--approved-by", "lena")
    isolated, released = (json.loads((tmp_path / name).read_text())
                          for name in ("isolated", "released"))
    assert all(released[key] == isolated[key] for key in ("host", "host_id", "addresses"))
    assert (tmp_path / "released-by").read_text() == "lena\n" and not listed("cases", "--isolated")


def test_usage_outlasts_the_sessions(sensors, settings, sensor, api, command, listed, tmp_path):
    sensor.post(ended_run("dev-01", 9) + ended_run("dev-02", 9) + ended_run("dev-01", 2))
    api.wait_for_sessions(3, "state=ended")
    command("close", listed("cases", "--host", "dev-02")[0]["id"], "--as", "malicious", "--note",
            "x")
    sensor.stop()
    clock = FakeClock(tmp_path)
    clock.set(time.time() + DAY / 4)  # when no late record can change them any more
    sensor = sensors.watch("--listen", 0, config=settings, env=clock.env)
    store = sqlite3.connect(tmp_path / "sensor-state/watch/store.sqlite")
    sensor.wait_until(lambda: store.execute(
        "SELECT count(*) FROM documents WHERE type = 'daily_usage'").fetchone()[0] == 3, "totals")
    sensor.stop()

    def days(*options):
        return [(row["count"], row["approved"], row["hosts"])
                for row in listed("inventory", "--by-day", "--totals", "--kind", "agent", *options)]

    assert days() == [(2, 0, 2), (1, 0, 1)]
    with store:  # as a month from now
        store.execute("DELETE FROM documents WHERE expires < ?", [(time.time() + 30 * DAY) * 1e9])
    store.close()
    assert not listed("sessions") and days() == [(2, 0, 2), (1, 0, 1)]
    command("allow", "add", "--agent", "claude-code", *TERMS)
    assert days() == [(2, 1, 2), (1, 1, 1)]
    assert (days("--since", "5d"), days("--unapproved")) == ([(1, 1, 1)], [(1, 0, 1)])


@pytest.mark.parametrize("setting, days", [({}, 400), ({"usage_days": 60}, 60)])
def test_totals_are_kept_for_usage_days(sensors, settings, sensor, api, tmp_path, setting, days):
    sensor.post(ended_run("dev-01", 2))
    api.wait_for_sessions(1, "state=ended")
    sensor.stop()
    clock = FakeClock(tmp_path)
    clock.set(time.time() + DAY / 4)
    sensor = sensors.watch("--listen", 0, config=settings | setting, env=clock.env)
    store = sqlite3.connect(tmp_path / "sensor-state/watch/store.sqlite")
    [expires] = sensor.wait_until(lambda: store.execute(
        "SELECT expires FROM documents WHERE type = 'daily_usage'").fetchone(), "totals")
    store.close()
    assert days - 3 < (expires / 1e9 - time.time()) / DAY < days


def test_the_state_folder_and_the_environment_stand_in_for_a_config(sensor, api, agenttap,
                                                                    tmp_path):
    sensor.post(run_on(1))
    api.wait_for_sessions(1)
    assert "dev-01" in agenttap.run("cases", "--state-dir", tmp_path / "sensor-state").stdout
    assert "dev-01" in agenttap.run("cases", cwd=tmp_path,
                                    env={"AGENTTAP_CONFIG": "sensor.yaml"}).stdout


@pytest.mark.parametrize("words, cause", [
    ("close --as benign --note x", "--all"),
    ("close abcd --host a --as benign --note x", "only with --all"),
    ("close --all --as benign --note x --approve --expires 1d", "allow add"),
    ("assign abcd", "--to"),
    ("note abcd", "the note"),
    ("release a --approved-by x", "release.command"),
    ("allow add --agent a --reason x --expires 1d --starts 2099-01-01", "before it starts"),
    ("cases --approval maybe", "approved unapproved"),
])
def test_bad_usage(agenttap, words, cause):
    assert cause in agenttap.run(*words.split(), status=2).stderr
