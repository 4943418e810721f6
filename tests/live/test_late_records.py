"""Records in any order and with any time: `watch` ends with the sessions that `hunt` finds."""
import random

import pytest

from support.capture import Capture
from support.clock import DAY, HOUR
from support.sensor import agent_on, append, lines, recent_feed
from support.story import ANTHROPIC, OPENAI, PRODUCTION

CONFIG = {"protected": [PRODUCTION], "approvals": [{"host": "approved", "reason": "SEC-12"}]}
SAME = """id group host host_id user agent state stage verdict severity route signals counts
    providers prevalence""".split()


def sessions(result, keys=SAME):
    return sorted(([session[key] for key in keys] for session in result.sessions
                   if session["state"] != "superseded"), key=str)


def hunt(sensors, *paths):
    return sensors.program.hunt("-c", sensors.configure(CONFIG, "hunt"), *paths)


def busy_morning():
    feed = recent_feed(600)
    for name, commands in ("worker", ["pytest -q"]), ("approved", ["pytest -q"]), ("wrecker", [
            "psql -h db.prod.corp.example -c 'DROP TABLE orders'"]), ("idler", []):
        agent = feed.host(name).start(0, "bash").start(5, "claude")
        for command in commands:
            agent.looks_up(10, ANTHROPIC)
            agent.writes(20, "src/cart.py")
            agent.shell(30, command)
    agent.exits(40)
    return feed


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_and_repeated_records(sensors, tmp_path, seed):
    feed = busy_morning()
    chance = random.Random(seed)
    records = feed.records + chance.sample(feed.records, 5)
    chance.shuffle(records)
    sensor = sensors.watch("--listen", 0, config=CONFIG)
    for start in range(0, len(records), 3):
        assert sensor.post(lines(records[start:start + 3]))[0] == 200
    result, hunted = sensor.stop(), hunt(sensors, feed.write(tmp_path / "all.jsonl"))
    assert {s["stage"] for s in hunted.sessions} == {"session", "lifecycle", "impact"}
    assert sessions(result) == sessions(hunted)
    assert len({alert["id"] for alert in result.alerts}) == len(result.alerts)


@pytest.mark.needs_root
@pytest.mark.parametrize("feed_first", [True, False], ids=["feed first", "packets first"])
def test_packets_and_a_feed(sensors, network, tmp_path, feed_first):
    feed = recent_feed(0)
    capture = Capture(feed.epoch)
    agent = feed.host("dev-01", "198.18.1.11").start(-60, "claude")
    agent.writes(-20, "CLAUDE.md")
    agent.shell(-10, "pytest -q")
    capture.tls(0, "198.18.1.11", ANTHROPIC).exchange(1200, 600).close()
    feed.host("dev-02", "198.18.1.12").seen(-60)
    for client in "198.18.1.12", "198.18.1.13":
        capture.tls(0, client, OPENAI).exchange(1200, 600).close()
    path = append(tmp_path / "edr.jsonl", lines(feed.records) if feed_first else b"")
    sensor = sensors.start("watch", "--format", "json", "-i", "span", "--feed", path, config=CONFIG,
                           prefix=network.server.prefix)
    network.client.send(data for _, data in capture.packets())
    if not feed_first:
        sensor.wait_for("alert", host="198.18.1.13")
        append(path, lines(feed.records))
    sensor.wait_for("alert", stage="lifecycle")
    hunted = hunt(sensors, path, capture.write(tmp_path / "span.pcap"))
    keys = SAME[1:]  # an agentless session's id comes from its first packet's time
    assert len(hunted.sessions) == 3 and sessions(sensor.stop(), keys) == sessions(hunted, keys)


def test_a_late_parent_merges_a_session_that_has_alerted(sensors):
    feed = recent_feed()
    feed.host("a").start(0, "claude").start(1, "bash").start(2, "codex")
    sensor = sensors.watch("--listen", 0)
    sensor.post(lines(feed.records[2:]))
    inner = sensor.wait_for("alert", agent="codex")
    sensor.post(lines(feed.records[:2]))
    outer = sensor.wait_for("alert", agent="claude-code")
    correction = sensor.wait_for("correction", session=inner["session"])
    assert (correction["change"], correction["superseded_by"]) == ("merged", outer["session"])
    assert sensor.stop().session(id=inner["session"])["superseded_by"] == outer["session"]


def test_records_from_the_future_or_long_ago_are_counted_and_expire_nothing(sensors):
    feed = recent_feed()
    laptop = feed.host("a")
    agent = laptop.start(0, "claude")
    sensor = sensors.watch("--listen", 0)
    sensor.post(lines(feed.records))
    laptop.start(400 * DAY, "ls")
    sensor.post(lines(feed.records[-1:]) + agent_on("late", age=2 * HOUR))
    agent.start(5, "pytest")
    sensor.post(lines(feed.records[-1:]))
    sensor.wait_for_metric("future_events_total", 1)
    sensor.wait_for_metric("late_events_total", 1)
    result = sensor.stop()
    session = result.session(host="a")
    assert (session["state"], session["signals"]) == ("open", ["harness", "validation"])
    assert result.session(host="late")["agent"] == "claude-code"
