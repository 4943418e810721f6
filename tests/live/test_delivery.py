"""At least once, whatever happens to the sensor, its disk or one of its receivers; and no flood."""
import shutil
import subprocess
from pathlib import Path

import pytest

from support.feed import Feed
from support.receivers import Receiver, Reply
from support.sensor import agent_on, lines, recent_feed

pytestmark = pytest.mark.threaded

AWAY = [Reply(503)] * 10_000


def webhook(receiver, name="siem", **settings):
    return {"type": "webhook", "name": name, "url": receiver.url, "records": ["alert"], **settings}


def hosts(receiver):
    return [record["host"] for record in receiver.stored]


@pytest.mark.parametrize("ending", ["kill", "stop"])
def test_the_spool_outlives_the_process(sensors, closing, ending):
    hook = closing(Receiver())
    hook.script = list(AWAY)
    config = {"sinks": [webhook(hook)]}
    first = sensors.watch("--listen", 0, config=config)
    first.post(agent_on("a") + agent_on("b"))
    first.wait_for("alert", host="b")
    alerts = getattr(first, ending)().alerts
    hook.script.clear()
    sensors.watch("--listen", 0, config=config).stop()
    assert hook.stored[:2] == alerts
    assert {record["id"] for record in hook.stored} == {alert["id"] for alert in alerts}


def test_a_spool_of_the_first_release_is_delivered(sensors, closing, tmp_path):
    hook = closing(Receiver())
    shutil.copytree(Path(__file__).with_name("spool-1"), tmp_path / "sensor-state/watch/spool")
    sensors.watch("--listen", 0, config={"sinks": [webhook(hook, "our siem")]}).stop()
    assert hosts(hook) == ["a", "b"]


def test_a_stalled_sink_holds_back_no_other(sensors, closing):
    stalled, well = closing(Receiver()), closing(Receiver())
    stalled.answering.clear()
    sensor = sensors.watch("--listen", 0, config={
        "sinks": [webhook(stalled, "stalled", timeout="10m"), webhook(well)]})
    for host in "abc":
        sensor.post(agent_on(host))
        sensor.wait_until(lambda: host in hosts(well), "the other sink")
    sensor.wait_for_metric('sink_queue_depth{sink="stalled"}', 3)
    assert sensor.metrics()['sink_lag_seconds{sink="stalled"}'] > 0
    stalled.answering.set()
    sensor.stop()
    assert stalled.stored == well.stored


def test_a_failing_sink_raises_one_health_alert_and_clears_it(sensors, closing):
    hook = closing(Receiver())
    hook.script = list(AWAY)
    sensor = sensors.watch("--listen", 0, config={"sinks": [webhook(hook)]})
    sensor.post(agent_on("a"))
    assert "HTTP 503" in sensor.wait_for("health", condition="sink-failing")["summary"]
    hook.script.clear()
    sensor.reload()  # ends the pause between tries
    sensor.wait_for("health", state="cleared")
    assert [record["state"] for record in sensor.stop().of_type("health")] == ["raised", "cleared"]


def test_a_full_spool_drops_the_oldest_and_says_so(sensors, closing, tmp_path):
    hook = closing(Receiver())
    hook.script = list(AWAY)
    sensor = sensors.watch("--listen", 0, config={"sinks": [webhook(hook, spool="64KiB")]})
    sensor.post(b"".join(agent_on(f"h{number:03}") for number in range(200)))
    sensor.wait_for("health", condition="sink-loss")
    files = (tmp_path / "sensor-state/watch/spool").glob("siem.*.spool")
    assert sum(path.stat().st_size for path in files) < 66_000
    hook.script.clear()
    sensor.reload()
    sensor.wait_for_metric('sink_queue_depth{sink="siem"}', 0)
    sensor.wait_for_metric('sink_dropped_total{sink="siem"}', 200 - len(hook.stored))
    assert hook.stored[-1] == sensor.stop().alerts[-1]


@pytest.mark.needs_root
def test_a_full_disk_loses_nothing(sensors, closing, tmp_path):
    if subprocess.run(["unshare", "--mount", "true"]).returncode:
        pytest.skip("needs root with the right to mount a small file system")
    hook = closing(Receiver())
    (tmp_path / "disk").mkdir()
    on_small_disk = ["unshare", "--mount", "sh", "-c",
                     'mount -t tmpfs -o size=16m none disk && exec "$@"', "sh"]
    sensor = sensors.watch("--listen", 0, prefix=on_small_disk,
                           config={"state_dir": "disk", "sinks": [webhook(hook)]})
    filler = f"/proc/{sensor.process.pid}/cwd/disk/filler"
    assert subprocess.run(["cp", "/dev/zero", filler], stderr=subprocess.DEVNULL).returncode
    names = [f"h{number:02}" for number in range(20)]
    upload = b"".join(map(agent_on, names))
    assert sensor.post(upload)[0] == 503  # so the sender keeps it
    assert "is full" in sensor.wait_for("health", condition="store-unavailable")["summary"]
    subprocess.run(["rm", filler], check=True)
    sensor.wait_until(lambda: sensor.post(upload)[0] == 200, "the upload to be taken")
    sensor.wait_for("health", condition="store-unavailable", state="cleared")
    assert sensor.stop().alerts == hook.stored and sorted(hosts(hook)) == names


def test_min_severity(sensors, closing):
    hook = closing(Receiver())
    sensor = sensors.watch("--listen", 0, config={"sinks": [webhook(hook, min_severity="medium")]})
    feed = recent_feed()
    feed.host("idle").start(0, "claude")
    feed.host("busy").start(0, "claude").looks_up(1, "api.anthropic.com")
    sensor.post(lines(feed.records))
    assert {alert["severity"] for alert in sensor.stop().alerts} == {"low", "medium"}
    assert [(record["host"], record["stage"]) for record in hook.stored] == [("busy", "active")]


def test_repeat_after_holds_back_repeats_and_counts_them(sensors, closing):
    hook = closing(Receiver())
    sensor = sensors.watch("--listen", 0, config={"sinks": [webhook(hook, repeat_after="10m")]})
    feed = recent_feed(1800)
    laptop, other = feed.host("a"), feed.host("b")
    for at, host in (0, laptop), (60, laptop), (120, laptop), (180, other), (900, laptop):
        host.start(at, "claude")
        sensor.post(lines(feed.records[-1:]))
    sensor.wait_for_metric('sink_held_back_total{sink="siem"}', 2)
    assert len(sensor.stop().alerts) == 5
    assert [(r["host"], r.get("held_back")) for r in hook.stored] == [
        ("a", None), ("b", None), ("a", 2)]


def test_impact_is_never_held_back(sensors, closing):
    hook = closing(Receiver())
    sensor = sensors.watch("--listen", 0, config={
        "protected": [{"name": "db", "kind": "production", "match": ["db.corp.example"]}],
        "sinks": [webhook(hook, repeat_after="1h")]})
    feed = recent_feed()
    laptop = feed.host("a")
    for at in 0, 10:
        laptop.start(at, "claude").shell(at + 1, "psql -h db.corp.example -c 'DROP TABLE t'")
    sensor.post(lines(feed.records))
    impacts = [alert for alert in sensor.stop().alerts if alert["stage"] == "impact"]
    assert len({alert["session"] for alert in impacts}) == 2
    assert [record for record in hook.stored if record["stage"] == "impact"] == impacts


def test_a_new_risk_signal_is_never_held_back(sensors, closing):
    hook = closing(Receiver())
    sensor = sensors.watch("--listen", 0, config={"sinks": [webhook(hook, repeat_after="1h")]})
    feed = recent_feed()
    agent = feed.host("a").start(0, "claude")
    agent.looks_up(1, "api.anthropic.com")
    agent.shell(2, "cat /home/ana/.aws/credentials")
    agent.shell(3, "terraform destroy -auto-approve")
    sensor.post(lines(feed.records))
    sensor.stop()
    assert [record.get("new_signals") for record in hook.stored if record["stage"] == "active"][
        1:] == [["credentials"], ["destructive"]]


def test_versions_of_a_long_session_get_different_keys(sensors, agenttap, closing, tmp_path):
    hook = closing(Receiver())
    config = sensors.configure({"sinks": [webhook(hook, records=["session"])]})
    for last in "a.py", "b.py", "b.py":
        feed = Feed()
        agent = feed.host("a").start(0, "claude")
        for at in range(1, 60):
            agent.writes(at, f"src/{'deep/' * 20}{at}.py")
        agent.writes(60, f"src/z/{last}")
        agenttap.hunt("-c", config, "--send", feed.write(tmp_path / "edr.jsonl"))
    first, second, _ = hook.requests
    assert first.body[:4096] == second.body[:4096] and first.body != second.body
    keys = [request.headers["Idempotency-Key"] for request in hook.requests]
    assert keys[0] != keys[1] == keys[2]
