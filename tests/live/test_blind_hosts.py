"""Which hosts have gone quiet, which addresses have no feed, and how the sensor itself is doing."""
import contextlib
import json
import sqlite3

import pytest

from support.clock import HOUR
from support.redis_server import RedisServer
from support.sensor import agent_on, append, check_schema, lines, recent_feed, tls_log

pytestmark = pytest.mark.threaded


def heard(name, age, address=""):
    feed = recent_feed(age)
    feed.host(name, address).start(0, "vim")
    return lines(feed.records)


@pytest.fixture
def doctor(agenttap, tmp_path):
    """Gives the findings by check."""
    def run(*options):
        options = options or ("--state-dir", tmp_path / "sensor-state")
        return {r["check"]: r for r in agenttap.run("doctor", "--format", "json", *options).records}
    return run


def labelled(sensor, metric):
    return [name for name in sensor.metrics() if name.startswith(metric + "{")]


def test_quiet_hosts_outlast_a_restart_until_they_report(sensors, doctor):
    first = sensors.watch("--listen", 0)
    first.post(heard("busy", 60) + heard("gone", 3 * HOUR) + heard("gone", 9 * HOUR))
    first.wait_until(lambda: "hosts-quiet" in doctor(), "the finding")
    first.kill()
    finding = doctor()["hosts-quiet"]
    assert finding["status"] == "warning" and "busy" not in finding["summary"]
    assert "gone (ocsf/example-edr, for 3.0 h)" in finding["summary"]
    second = sensors.watch("--listen", 0)
    assert (second.metrics()["hosts_reporting"], second.metrics()["hosts_quiet"]) == (1, 1)
    assert labelled(second, "host_quiet_seconds") == [
        'host_quiet_seconds{host="gone",host_id="",tool="ocsf/example-edr"}']
    second.post(heard("gone", 0))
    second.wait_for_metric("hosts_quiet", 0)
    second.wait_until(lambda: doctor()["hosts-quiet"]["status"] == "ok", "the all-clear")


def test_one_tool_goes_quiet_while_another_reports(sensors, doctor):
    other = recent_feed(3 * HOUR)
    other.tool = "other-edr"
    other.host("a").start(0, "vim")
    sensor = sensors.watch("--listen", 0)
    sensor.post(heard("a", 0) + lines(other.records))
    sensor.stop()
    assert "reporting: a (ocsf/other-edr, for 3.0 h)." in doctor()["hosts-quiet"]["summary"]


def test_addresses_without_a_feed(sensors, doctor):
    sensor = sensors.watch("--listen", 0)
    sensor.post(heard("a", 60, "10.20.0.1") + tls_log("10.20.0.1") + tls_log("10.20.0.2"))
    sensor.wait_until(lambda: labelled(sensor, "address_without_feed_seen_seconds") == [
        'address_without_feed_seen_seconds{address="10.20.0.2",site="default"}'], "the address")
    assert doctor()["addresses-without-feed"]["summary"].endswith(": 10.20.0.2.")
    sensor.post(heard("b", 0, "10.20.0.2"))
    sensor.wait_for_metric("addresses_without_feed", 0)
    sensor.wait_until(lambda: "addresses-without-feed" not in doctor(), "the all-clear")


@pytest.mark.needs_program("redis-server")
def test_feeds_that_another_process_reads_count(sensors, agenttap, doctor, tmp_path):
    with RedisServer(tmp_path) as redis:
        feed = append(tmp_path / "edr.jsonl", heard("a", 60, "10.20.0.1") + heard("b", 2 * HOUR))
        agenttap.run("ingest", feed, "--redis", redis.url)
        agenttap.run("ingest", append(tmp_path / "old.jsonl", heard("a", 9 * HOUR)), "--redis",
                     redis.url)
        sensor = sensors.watch("--listen", 0, "--redis", redis.url)
        sensor.post(tls_log("10.20.0.1") + tls_log("10.20.0.2"))
        sensor.stop()
        found = doctor("--redis", redis.url)
    assert found["addresses-without-feed"]["summary"].endswith(": 10.20.0.2.")
    assert found["hosts-quiet"]["summary"].endswith(": b (ocsf/example-edr, for 2.0 h).")


def test_the_store_has_the_sensors_coverage_and_health(sensors, doctor, tmp_path):
    def stored():
        path = tmp_path / "sensor-state/watch/store.sqlite"
        with contextlib.closing(sqlite3.connect(path)) as db:
            [(text,)] = db.execute("SELECT record FROM documents WHERE type = 'sensor'")
        return json.loads(text)

    sensor = sensors.watch("--feed", "edr.jsonl", config={"sensor": "east"})
    sensor.wait_until(lambda: stored()["health"], "a health record")
    check_schema([stored()["coverage"], *stored()["health"]])
    assert "watch on east says: The feed edr.jsonl cannot" in doctor()["sensor"]["summary"]
    append(tmp_path / "edr.jsonl", agent_on("a"))
    sensor.wait_until(lambda: doctor()["sensor"]["status"] == "ok", "the all-clear")
    sensor.wait_until(lambda: stored()["coverage"]["hosts"]["in_feeds"] == 1, "the host")
    coverage = sensor.stop().coverage
    assert stored()["state"] == "stopped" and stored()["coverage"]["inputs"] == coverage["inputs"]
