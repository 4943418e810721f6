"""`ingest`: feeds into Redis, and its alerts out through whichever process has sinks."""
import gzip

import pytest

from support.capture import Capture
from support.clock import DAY, HOUR
from support.program import json_lines
from support.redis_server import RedisServer
from support.sensor import agent_on, append, lines, recent_feed, tls_log
from support.waiting import free_port

pytestmark = [pytest.mark.threaded, pytest.mark.needs_program("redis-server")]


@pytest.fixture
def redis(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


def test_alerts_wait_for_a_sensor_and_a_second_run_repeats_none(agenttap, sensors, redis, tmp_path):
    path = append(tmp_path / "edr.jsonl.gz", gzip.compress(agent_on("a") + agent_on("b")))
    for _ in range(2):
        assert agenttap.run("ingest", "--redis", redis.url, path).stdout == ""
    result = sensors.watch("--listen", 0, "--redis", redis.url).stop()
    assert sorted(alert["host"] for alert in result.alerts) == ["a", "b"]


def test_it_delivers_by_itself_when_it_has_sinks(agenttap, sensors, redis, tmp_path):
    append(tmp_path / "edr.jsonl", agent_on("a"))
    config = sensors.configure({"feeds": [{"path": "edr.jsonl"}], "redis": {"url": redis.url},
                                "sinks": [{"type": "file", "path": "out.jsonl"}]})
    agenttap.run("ingest", "-c", config, cwd=tmp_path)
    assert [record["host"] for record in json_lines((tmp_path / "out.jsonl").read_text())] == ["a"]


def test_following_and_its_health_reach_the_sensor(sensors, redis, tmp_path):
    sensor = sensors.watch("--listen", 0, "--redis", redis.url)
    ingest = sensors.start("ingest", "--follow", "edr.jsonl", "--redis", redis.url, name="feeder",
                           config={"sensor": "feeder"})
    assert sensor.wait_for("health", condition="feed-dead")["sensor"] == "feeder"
    append(tmp_path / "edr.jsonl", agent_on("a"))
    assert sensor.wait_for("alert", host="a")["evidence"][0]["sensor"] == "feeder"
    assert ingest.stop().stdout == ""


def test_stdin_is_taken_before_it_ends(sensors, redis):
    sensor = sensors.watch("--listen", 0, "--redis", redis.url)
    ingest = sensors.start("ingest", "-", "--redis", redis.url, name="feeder")
    ingest.process.stdin.write(agent_on("a"))
    sensor.wait_for("alert", host="a")
    ingest.process.stdin.close()
    ingest.result()


def test_senders_are_told_to_retry_while_redis_is_away(sensors, redis):
    sensor = sensors.watch("--listen", 0, "--redis", redis.url)
    redis.stop()
    line = agent_on("a")
    assert sensor.post(line)[0] == 503
    redis.start()
    sensor.wait_until(lambda: sensor.post(line)[0] == 200, "a 200")
    assert len(sensor.stop().alerts) == 1


@pytest.mark.parametrize("age", [60, 3 * HOUR, 2 * DAY])
def test_a_state_folder_carries_process_trees_to_the_next_run(agenttap, redis, tmp_path, age):
    feed = recent_feed(age)
    shell = feed.host("a").start(0, "claude").start(1, "bash")
    shell.writes(2, "src/cart.py")
    shell.start(3, "pytest -q")
    for number, record in enumerate(feed.records):
        agenttap.run("ingest", append(tmp_path / f"part-{number}.jsonl", lines([record])),
                     "--redis", redis.url, "--state-dir", tmp_path / "state")
    session = agenttap.run("sessions", "--format", "json", "--redis", redis.url).session()
    assert (session["stage"], session["counts"]["harness"]) == ("lifecycle", 1)


def test_one_ingest_serves_two_sites_with_the_same_addresses(agenttap, sensors, redis, tmp_path):
    feeds = []
    for site, provider in ("london", "api.anthropic.com"), ("paris", "api.openai.com"):
        feed = recent_feed()
        feed.host(f"dev-{site}", "10.20.0.1").seen(0)
        feeds.append({"path": str(feed.write(tmp_path / f"{site}.jsonl")), "site": site})
        append(tmp_path / f"{site}-ssl.log", tls_log("10.20.0.1", name=provider))
    feeds.append({"path": str(tmp_path / "paris-ssl.log"), "site": "paris"})
    agenttap.run("ingest", "--redis", redis.url, "-c", sensors.configure({"feeds": feeds}, "in"),
                 cwd=tmp_path)
    sensor = sensors.watch("--feed", "london-ssl.log", "--redis", redis.url,
                           config={"site": "london"})
    sensor.wait_for("alert", host="dev-london")
    assert sorted((s["host"], s["providers"]) for s in sensor.stop().sessions) == [
        ("dev-london", ["anthropic"]), ("dev-paris", ["openai"])]


def test_what_it_cannot_do(agenttap, redis, tmp_path):
    def run(path, status, url=redis.url):
        return agenttap.run("ingest", "--redis", url, path, status=status).stderr

    feed = append(tmp_path / "old.jsonl", agent_on("a", age=30 * DAY))
    assert "older than lookback_days" in run(feed, 0)
    assert "refused" in run(feed, 1, f"redis://127.0.0.1:{free_port()}")
    assert "No such file" in run(tmp_path / "absent", 2)
    assert "is a capture" in run(Capture().write(tmp_path / "span.pcap"), 2)
    assert "cut.gz" in run(append(tmp_path / "cut.gz", gzip.compress(agent_on("a"))[:-20]), 3)
