"""What a running sensor says of a session after approvals change, or its store loses facts."""
import contextlib
import sqlite3
import time

import pytest

from support.busy_fleet import AGENT_PID, CONFIG, HARM, connection, edit, process, short_run
from support.sensor import append


def grow(tmp_path, *lines):
    return append(tmp_path / "feed.jsonl", "".join(lines).encode())


@pytest.mark.parametrize("lost", ["DROP TABLE", "claude-code"])
def test_lost_facts_neither_lower_a_session_nor_retract_its_alert(sensors, tmp_path, lost):
    now = time.time()
    feed = grow(tmp_path, process(now - 9, 1, AGENT_PID, "claude"),
                process(now - 8, 1, 900, HARM, AGENT_PID))
    sensor = sensors.watch("--feed", feed, config=CONFIG)
    alert = sensor.wait_for("alert", stage="impact")
    sensor.stop()
    with contextlib.closing(sqlite3.connect(next(tmp_path.rglob("store.sqlite")))) as store, store:
        assert store.execute("DELETE FROM entries WHERE instr(bytes, ?) AND NOT instr(bytes, ?)",
                             (lost.encode(), b"key_facts")).rowcount

    sensor = sensors.watch("--feed", feed, config=CONFIG)
    grow(tmp_path, connection(time.time(), 1, 40000), process(time.time(), 2, 7, "codex"))
    sensor.wait_for("alert", host="ws-2")
    result = sensor.stop()
    session = result.session(host="ws-1")
    assert not result.of_type("correction") and len(result.alerts) == 1
    assert (session["id"], session["stage"], session["route"]) == (alert["session"], "impact",
                                                                   "isolate")
    assert "state-evicted" in session["blind_spots"] and "llm" in session["signals"]
    assert "destructive" in {item["signal"] for item in session["evidence"]}


def test_an_alert_raises_the_revision_after_an_approval_took_others_away(sensors, tmp_path):
    now = time.time()
    feed = grow(tmp_path, process(now - 9, 1, AGENT_PID, "claude"), edit(now - 8, 1, "a.py"),
                process(now - 7, 1, 800, "pytest", AGENT_PID))
    sensor = sensors.watch("--feed", feed, config={"protected": CONFIG["protected"]})
    before = sensor.wait_for("alert", stage="lifecycle")["revision"]
    sensors.configure(CONFIG)
    sensor.reload()
    sensor.wait_for("correction", verdict="benign")
    grow(tmp_path, process(time.time(), 1, 900, HARM, AGENT_PID))
    assert sensor.wait_for("alert", stage="impact")["revision"] == before + 1 == 4
    assert sensor.stop().session()["revision"] == 4


def test_an_approval_corrects_runs_that_have_finished(sensors, tmp_path):
    runs, began = 12, time.time() - 1800
    feed = grow(tmp_path, *(short_run(began + 60 * number, 1, number) for number in range(runs)))
    sinks = [{"type": "stdout", "format": "json", "records": ["correction", "session"]}]
    sensor = sensors.start("watch", "--feed", feed, config={"sinks": sinks})
    sensor.wait_until(lambda: len(sensor.records("session", state="ended")) >= runs, "the ends")
    sensors.configure({**CONFIG, "sinks": sinks})
    sensor.reload()
    sensor.wait_until(lambda: len(sensor.records("correction", verdict="benign")) == runs,
                      "a correction of each run")
