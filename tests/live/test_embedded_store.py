"""`watch` without Redis: its SQLite store outlasts crashes and a full disk, and serves triage."""
import contextlib
import random
import sqlite3
import subprocess
import time

import pytest

from support.program import json_lines
from support.sensor import agent_on, append, lines, recent_feed, whole_lines, working_day
from support.waiting import wait_until

pytestmark = pytest.mark.threaded

TO_FILE = {"sinks": [{"type": "file", "path": "alerts.jsonl"}]}


@pytest.fixture
def analyst(agenttap, tmp_path):
    return lambda *words, **options: agenttap.run(*words, "--state-dir", tmp_path / "sensor-state",
                                                  **options)


@pytest.fixture
def small_disk(tmp_path):
    """Mounted as the sensor's state_dir."""
    folder = tmp_path / "sensor-state"
    folder.mkdir()
    if subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", folder]).returncode:
        pytest.skip("needs the right to mount a tmpfs")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


def fill(folder):
    with contextlib.suppress(OSError), (folder / "filler").open("ab", buffering=0) as filler:
        while True:
            filler.write(bytes(4096))


def assert_sends_what_a_hunt_finds(agenttap, sensor, feed):
    def sent():
        records = json_lines(whole_lines(feed.with_name("alerts.jsonl")))
        return {(r["id"], r["type"], r["host"], r["stage"]) for r in records
                if r["type"] != "health"}

    expected = {(a["id"], "alert", a["host"], a["stage"]) for a in agenttap.hunt(feed).alerts}
    wait_until(lambda: sent() >= expected, "every alert")
    sensor.stop()
    assert sent() == expected != set()


def test_a_restart_keeps_the_evidence(sensors, analyst):
    feed = recent_feed()
    agent = feed.host("a").start(0, "claude")
    agent.writes(1, "src/cart.py")
    first = sensors.watch("--listen", 0)
    first.post(lines(feed.records))
    first.wait_for("alert", stage="active")
    first.kill()
    agent.start(2, "pytest -q")
    second = sensors.watch("--listen", 0)
    second.post(lines(feed.records[-1:]))
    second.wait_for("alert", stage="lifecycle")
    assert analyst("sessions", "--format", "json").session()["counts"] == {
        "harness": 1, "edits": 1, "validation": 1}


def test_kill_9_at_any_step(sensors, agenttap, tmp_path):
    feed, records, chance = append(tmp_path / "edr.jsonl", b""), working_day(40), random.Random(1)
    sensor = sensors.start("watch", "--feed", feed, config=TO_FILE)
    for start in range(0, len(records), 16):
        append(feed, lines(records[start:start + 16]))
        time.sleep(chance.uniform(0, 0.4))  # to land in different steps of its work
        sensor.kill()
        sensor = sensors.start("watch", "--feed", feed, config=TO_FILE)
    assert_sends_what_a_hunt_finds(agenttap, sensor, feed)


@pytest.mark.needs_root
@pytest.mark.parametrize("crash", [False, True], ids=["running on", "killed while full"])
def test_a_full_disk(small_disk, sensors, agenttap, tmp_path, crash):
    def start():
        return sensors.start("watch", "--feed", feed, "--listen", 0, "--metrics", 0, config=TO_FILE)

    records = working_day(60)
    feed = append(tmp_path / "edr.jsonl", lines(records[:60]))
    sensor = start()
    sensor.wait_until(lambda: sensor.metrics()["alerts_total"], "an alert")
    fill(small_disk)
    append(feed, lines(records[60:]))
    sensor.wait_for_log("store-unavailable")
    if crash:
        sensor.kill()
        sensor = start()
    sensor.wait_until(lambda: "disk is full" in sensor.request("metrics", "/healthz")[1], "why")
    (small_disk / "filler").unlink()
    assert_sends_what_a_hunt_finds(agenttap, sensor, feed)


@pytest.mark.needs_root
def test_a_first_start_on_a_full_disk(small_disk, sensors):
    fill(small_disk)
    sensor = sensors.watch("--listen", 0)
    sensor.wait_for_log("store-unavailable")
    assert sensor.post(agent_on("a"))[0] == 503
    (small_disk / "filler").unlink()
    sensor.wait_until(lambda: sensor.post(agent_on("a"))[0] == 200, "a 200")
    sensor.wait_for("alert", host="a")


def test_triage_reaches_the_running_sensor(sensors, analyst):
    sensor = sensors.watch("--listen", 0)
    sensor.post(agent_on("a") + agent_on("b", command="codex"))
    claude, codex = (sensor.wait_for("alert", host=host) for host in "ab")
    assert "claude-code on a" in analyst("show", claude["id"]).stdout
    analyst("close", codex["id"], "--as", "malicious", "--note", "not ours")
    analyst("allow", "add", "--agent", "claude-code", "--reason", "SEC-12", "--expires", "1d")
    assert sensor.wait_for("correction", session=claude["session"])["verdict"] == "benign"
    assert [audit["action"] for audit in sensor.records("audit")] == ["close", "allow-add"]
    sensor.kill()
    assert "SEC-12" in analyst("allow", "list").stdout


@pytest.mark.parametrize("harm, cause", [("garbage", "is damaged"), ("newer", "upgrade agenttap")])
def test_a_store_that_it_cannot_use_is_left_alone(sensors, analyst, tmp_path, harm, cause):
    sensors.watch("--listen", 0).stop()
    path = tmp_path / "sensor-state/watch/store.sqlite"
    if harm == "garbage":
        path.write_bytes(b"not a database " * 1000)
    else:
        with contextlib.closing(sqlite3.connect(path)) as database:
            database.execute("PRAGMA user_version = 99")
    before = path.read_bytes()
    for command in ["sessions"], ["watch", "--listen", 0]:
        assert cause in analyst(*command, status=1).stderr
    assert path.read_bytes() == before
