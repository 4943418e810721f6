"""What a release stored opens whole. tools/freeze_samples.py wrote the samples with that release:
one agent on dev-01, which edits a file and looks up its provider."""
import base64
import json
import shutil

import pytest

from support.feed import Feed
from support.program import PROJECT, json_lines
from support.receivers import Receiver
from support.redis_server import RedisServer
from support.sensor import append, lines

SAMPLES = PROJECT / "tests/unit/stored"
FIRST = SAMPLES / "first-release"
SESSION = "1200dc41768bd58ec488"
KEEP = ["--set", "lookback_days=3650"]
ALERTS = [record["id"] for record in json_lines((FIRST / "records.jsonl").read_text())
          if record["type"] == "alert"]


def later_test_run():
    """The next line of the samples' feed: a grandchild of the agent runs the tests."""
    feed = Feed()
    feed.host("dev-01", "10.20.1.11").start(0, "claude").start(1, "bash").start(9, "pytest -q")
    return lines(feed.records[-1:])


def assert_shows_the_session(agenttap, *where):
    session = agenttap.run("sessions", "--format", "json", *where).session(id=SESSION)
    assert {"harness", "edits", "llm"} <= set(session["signals"])
    shown = agenttap.run("show", ALERTS[0], *where).stdout
    assert "src/cart.py" in shown and "api.anthropic.com" in shown
    return shown


def test_saved_records(agenttap):
    assert_shows_the_session(agenttap, "--from", FIRST / "records.jsonl")


def test_a_state_folder_is_taken_over_whole(sensors, closing, tmp_path):
    shutil.copytree(FIRST / "watch", tmp_path / "sensor-state/watch")
    append(tmp_path / "feed.jsonl", (FIRST / "feed.jsonl").read_bytes() + later_test_run())
    receiver = closing(Receiver())
    sensor = sensors.watch("--feed", "feed.jsonl", *KEEP,
                           config={"sinks": [{"type": "webhook", "url": receiver.url}]})
    sensor.wait_until(lambda: len(receiver.stored) >= len(ALERTS), "the spooled alerts")
    result = sensor.stop()
    assert [record["id"] for record in receiver.stored[:len(ALERTS)]] == ALERTS
    assert result.coverage["inputs"][0]["records"] == 1  # it went on from the saved position
    assert "validation" in result.session(id=SESSION)["signals"]  # and knew the process tree


@pytest.mark.needs_program("redis-server")
def test_redis(agenttap, sensors, tmp_path):
    with RedisServer(tmp_path) as redis:
        for key, dump in json.loads((FIRST / "redis.json").read_text()).items():
            redis.call("RESTORE", key, 0, base64.b64decode(dump))
        where = ["--redis", redis.url, *KEEP]
        assert "first look" in assert_shows_the_session(agenttap, *where)
        assert "SEC-7" in agenttap.run("allow", "list", *where).stdout
        assert redis.call("HGET", "{agenttap}:meta", "layout") == "1"
        sensor = sensors.watch("--listen", 0, *where)
        sensor.wait_for("audit", action="close")
        result = sensor.stop()
        assert [alert["id"] for alert in result.alerts] == ALERTS  # from the outbox, once
        assert not result.of_type("correction")
        assert redis.call("HGET", "{agenttap}:meta", "layout") == "2"
        assert "first look" in assert_shows_the_session(agenttap, *where)


def test_sqlite(agenttap, sensors, tmp_path):
    shutil.copytree(SAMPLES / "sqlite-1", tmp_path / "sensor-state/watch")
    where = ["--state-dir", tmp_path / "sensor-state"]
    assert_shows_the_session(agenttap, *where)
    result = sensors.watch("--listen", 0, *KEEP).stop()
    assert not result.alerts and not result.of_type("correction")
    assert_shows_the_session(agenttap, *where)
