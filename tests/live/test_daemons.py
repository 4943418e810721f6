"""Attribution across a restart."""
from support.sensor import append, lines, recent_feed


def test_a_daemon_is_still_known_after_a_restart(sensors, tmp_path):
    feed = recent_feed(600)
    client = feed.host("dev-01", "10.20.1.11").start(0, "codex")
    daemon = client.start(1, "codex app-server")
    client.exits(10)
    options = "--feed", append(tmp_path / "edr.jsonl", lines(feed.records)).name
    sensor = sensors.watch(*options, "--state-dir", "state")
    sensor.wait_for("alert", agent="codex")
    sensor.stop()

    feed.records.clear()
    second = client.host.start(300, "codex")
    daemon.start(310, "git push origin main")
    record = feed.records[-1]
    record["process"]["parent_process"] = record["actor"]["process"] = {"pid": daemon.pid}
    append(tmp_path / "edr.jsonl", lines(feed.records))
    sensor = sensors.watch(*options, "--state-dir", "state", name="again")
    assert sensor.wait_for("alert", stage="active")["process"]["pid"] == second.pid
    sensor.stop()
