"""Crashes, outages and failovers lose no alert, and repeat none under a new id."""
import random
import time

import pytest

from support.capture import Capture
from support.program import json_lines
from support.redis_server import RedisServer, SentinelGroup
from support.sensor import agent_on, append, lines, recent_feed, whole_lines, working_day
from support.story import ANTHROPIC
from support.waiting import wait_until

pytestmark = pytest.mark.threaded
HASTY = {"timeout": "300ms"}


def redis_health(sensor):
    return [record["state"] for record in sensor.records("health", condition="redis-unavailable")]


@pytest.mark.parametrize("way", ["file", "http"])
def test_kill_9_of_any_process(sensors, agenttap, redis, tmp_path, way):
    feed, out = tmp_path / "edr.jsonl", tmp_path / "alerts.jsonl"
    feed.touch()
    source = ["--follow", feed] if way == "file" else ["--listen", 0]
    starts = {
        "feeder": lambda: sensors.start("ingest", *source, "--redis", redis.url, name="feeder"),
        "sensor": lambda: sensors.start("watch", "--listen", 0, "--redis", redis.url,
                                        config={"sinks": [{"type": "file", "path": out.name}]})}
    running = {name: start() for name, start in starts.items()}
    records, chance = working_day(40), random.Random(way)
    for start in range(0, len(records), 20):
        append(feed, lines(records[start:start + 20]))
        if way == "http":
            assert running["feeder"].post(lines(records[start:start + 20]))[0] == 200
        time.sleep(chance.uniform(0, 0.4))  # to land in different steps of their work
        victim = chance.choice(sorted(starts))
        running[victim].kill()
        running[victim] = starts[victim]()

    def sent():
        return {(r["id"], r["type"], r["host"], r["stage"]) for r in json_lines(whole_lines(out))}

    expected = {(a["id"], "alert", a["host"], a["stage"]) for a in agenttap.hunt(feed).alerts}
    wait_until(lambda: sent() >= expected, "every alert")
    for process in running.values():
        process.stop()
    assert sent() == expected and len(expected) == 120


def test_alerts_that_a_dead_sensor_had_taken_go_to_another(analyst, sensors, redis, tmp_path):
    analyst("ingest", append(tmp_path / "edr.jsonl", agent_on("a")))
    assert redis.call(*"XREADGROUP GROUP sinks dead STREAMS {agenttap}:v1:outbox >".split())
    sensors.watch("--listen", 0, "--redis", redis.url).wait_for("alert", host="a")


@pytest.mark.needs_root
@pytest.mark.parametrize("fault", ["down", "stalled"])
def test_capture_goes_on_through_an_outage(sensors, network, redis, analyst, tmp_path, fault):
    (tmp_path / "redis.sock").symlink_to(redis.socket)
    feed = append(tmp_path / "edr.jsonl", agent_on("before"))
    sensor = sensors.start("watch", "--format", "json", "-i", "span", "--feed", feed,
                           config={"redis": {"url": "unix:redis.sock", **HASTY}},
                           prefix=network.server.prefix)
    sensor.wait_for("alert", host="before")
    stop, resume = (redis.stop, redis.start) if fault == "down" else (redis.pause, redis.resume)
    stop()
    sensor.wait_for("health", condition="redis-unavailable")
    capture, clients = Capture(time.time()), [f"198.18.1.{number}" for number in range(100, 150)]
    for client in clients:
        capture.tls(0, client, ANTHROPIC).exchange(1200, 600).close()
    network.client.send(data for _, data in capture.packets())
    append(feed, agent_on("during"))
    time.sleep(1)
    assert len(sensor.records("alert")) == 1
    resume()
    expected = sorted([*clients, "before", "during"])
    sensor.wait_until(lambda: len(sensor.records("alert")) >= len(expected), "every alert")
    sensor.wait_for("health", state="cleared")
    result = sensor.stop()
    assert sorted(alert["host"] for alert in result.alerts) == expected
    assert sorted(s["host"] for s in analyst("sessions", "--format", "json").sessions) == expected
    assert redis_health(sensor) == ["raised", "cleared"]
    assert result.coverage["inputs"][0]["dropped"] == 0


def test_a_feed_waits_in_its_file_once_the_buffer_fills(sensors, redis, tmp_path):
    feed = append(tmp_path / "edr.jsonl", b"")
    sensor = sensors.watch("--feed", feed, config={"redis": {"url": redis.url, **HASTY},
                                                   "limits": {"memory": "64MiB"}})
    redis.stop()
    append(feed, b"".join(agent_on(f"dev-{number}") for number in range(3000)))
    sensor.wait_until(lambda: sensor.metrics()["facts_waiting"], "facts to wait")
    assert sensor.metrics()["events_total"] < 3000
    redis.start()
    sensor.wait_for_metric("alerts_total", 3000)
    assert sensor.metrics()["facts_dropped_total"] == 0


def test_a_sensor_starts_before_redis_does(sensors, tmp_path):
    with RedisServer(tmp_path) as redis:
        redis.stop()
        sensor = sensors.watch("--feed", append(tmp_path / "edr.jsonl", agent_on("a")),
                               "--redis", redis.url)
        sensor.wait_for("health", condition="redis-unavailable")
        redis.start()
        sensor.wait_for("alert", host="a")


def test_a_full_redis_is_an_outage_and_takes_no_half_write(sensors, redis, tmp_path):
    feed = append(tmp_path / "edr.jsonl", b"")
    sensor = sensors.watch("--feed", feed, "--redis", redis.url)
    redis.call("CONFIG", "SET", "maxmemory", 1)
    append(feed, agent_on("a"))
    assert "maxmemory" in sensor.wait_for("health", condition="redis-unavailable")["summary"]
    redis.call("CONFIG", "SET", "maxmemory", 0)
    sensor.wait_for("alert", host="a")
    assert len(sensor.stop().alerts) == 1


def test_a_restart_that_lost_everything_sends_no_false_correction(sensors, analyst, redis):
    """One process has the agent, and the other has its connection."""
    feed = recent_feed()
    feed.host("dev-01", "10.20.1.11").start(0, "claude")
    call = {"_path": "ssl", "ts": feed.epoch + 10, "uid": "C1", "server_name": ANTHROPIC,
            "id.orig_h": "10.20.1.11", "id.orig_p": 40000, "id.resp_h": "198.18.0.1",
            "id.resp_p": 443}
    sensor = sensors.watch("--listen", 0, "--redis", redis.url)
    feeder = sensors.start("ingest", "--listen", 0, "--redis", redis.url, name="feeder")
    feeder.post(lines(feed.records))
    sensor.post(lines([call]))
    sensor.wait_for("alert", stage="active")
    redis.stop()
    redis.start()
    for process in sensor, feeder:
        process.wait_for_log("Redis had lost recent writes")
    feeder.post(agent_on("later"))
    sensor.wait_for("alert", host="later")
    result = sensor.stop()
    assert len({alert["id"] for alert in result.alerts}) == 3 and not result.of_type("correction")
    assert analyst("sessions", "--format", "json").session(host="dev-01")["stage"] == "active"


@pytest.mark.needs_program("redis-sentinel")
@pytest.mark.parametrize("crash", [True, False], ids=["crash", "planned"])
def test_a_failover_replays_what_the_new_primary_lacks(sensors, agenttap, tmp_path, crash):
    records = working_day(10)
    with SentinelGroup(tmp_path, password="hunter2") as group:
        sensor = sensors.watch("--listen", 0, *group.options)
        feeder = sensors.start("ingest", "--listen", 0, *group.options, name="feeder")

        def post(part, alerts):
            feeder.wait_until(lambda: feeder.post(lines(part))[0] == 200, "a 200")
            sensor.wait_until(lambda: len({a["id"] for a in sensor.records("alert")}) >= alerts,
                              f"{alerts} alerts")

        post(records[:5], 5)
        group.cut_replication()
        post(records[5:30], 20)
        assert group.replica.call("DBSIZE") < group.primary.call("DBSIZE")
        group.fail_over(crash)
        post(records[30:], 30)
        feeder.wait_for_log("Redis had lost recent writes")
        feeder.stop()
        result = sensor.stop()
        stored = agenttap.run("sessions", "--format", "json", "--redis",
                              group.url + "?password=hunter2")
    hunted = agenttap.hunt(append(tmp_path / "edr.jsonl", lines(records)))
    assert {a["id"] for a in result.alerts} == {a["id"] for a in hunted.alerts}
    assert not result.of_type("correction")
    assert ({s["id"]: s["counts"] for s in stored.sessions}
            == {s["id"]: s["counts"] for s in hunted.sessions})
