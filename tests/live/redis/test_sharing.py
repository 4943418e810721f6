"""Several processes on one Redis, and hunts that read it."""
import time
from collections import Counter

import pytest

from support.capture import Capture
from support.clock import DAY, HOUR
from support.sensor import agent_on, append, lines, recent_feed
from support.story import ANTHROPIC, OPENAI
from support.waiting import wait_until

pytestmark = pytest.mark.threaded
ADDRESS = "198.18.1.11"
SAME = "id host user agent stage verdict route signals counts providers".split()


def outline(result):
    return [[s[key] for key in SAME] for s in result.sessions if s["state"] != "superseded"]


def all_records(processes, kind):
    return [record for process in processes for record in process.records(kind)]


@pytest.mark.needs_root
@pytest.mark.parametrize("feed_first", [True, False], ids=["feed first", "packets first"])
def test_the_feed_at_one_process_and_packets_at_two_others(sensors, network, redis, agenttap,
                                                           tmp_path, feed_first):
    """Both sensors see the same packets, as on overlapping spans."""
    (tmp_path / "redis.sock").symlink_to(redis.socket)  # loopback does not reach their namespace
    watchers = [sensors.start("watch", "--format", "json", "-i", "span", "--redis",
                              "unix:redis.sock", name=name, prefix=network.server.prefix)
                for name in ("east", "west")]
    feeder = sensors.start("ingest", "--listen", 0, "--redis", redis.url, name="feeder")
    feed = recent_feed(0)
    capture = Capture(feed.epoch)
    agent = feed.host("dev-01", ADDRESS).start(-60, "claude")
    agent.owns(capture.tls(0, ADDRESS, ANTHROPIC).exchange(1200, 600).close())

    def wait_for(stage):
        wait_until(lambda: any(alert["stage"] == stage
                               for alert in all_records(watchers, "alert")), stage)

    if feed_first:
        feeder.post(lines(feed.records[:1]))
        wait_for("session")
    network.client.send(data for _, data in capture.packets())
    wait_for("active" if feed_first else "contact")
    feeder.post(lines(feed.records))
    wait_for("active")
    agent.writes(20, "src/cart.py")
    agent.shell(30, "pytest -q")
    feeder.post(lines(feed.records))
    wait_for("lifecycle")
    for process in feeder, *watchers:
        process.stop()

    stored = agenttap.run("sessions", "--format", "json", "--redis", redis.url)
    hunted = agenttap.hunt(feed.write(tmp_path / "edr.jsonl"), capture.write(tmp_path / "a.pcap"))
    assert outline(stored) == outline(hunted) and len(stored.sessions) == 1
    ours = [a for a in all_records(watchers, "alert") if a["session"] == stored.session()["id"]]
    assert sorted(alert["id"] for alert in ours) == sorted(alert["id"] for alert in hunted.alerts)
    assert Counter(alert["stage"] for alert in ours) == Counter(["session", "active", "lifecycle"])
    corrections = [(c["change"], c["superseded_by"]) for c in all_records(watchers, "correction")]
    assert corrections == ([] if feed_first else [("moved", stored.session()["id"])])


def test_each_alert_goes_to_one_of_the_sensors(sensors, redis):
    watchers = [sensors.watch("--listen", 0, "--redis", redis.url, name=name) for name in "abc"]
    for batch in range(12):
        watchers[batch % 3].post(b"".join(agent_on(f"dev-{batch}-{n}") for n in range(10)))
    hosts = Counter(alert["host"] for watcher in watchers for alert in watcher.stop().alerts)
    assert len(hosts) == 120 and set(hosts.values()) == {1}


def test_two_engines_split_the_work(sensors, analyst, redis):
    """An approval makes every host due at once, though only one process has read their feed."""
    def total(metric):
        return [watcher.metrics()[metric] for watcher in watchers]

    watchers = [sensors.watch("--listen", 0, "--redis", redis.url, name=name) for name in "ab"]
    hosts = [f"dev-{number}" for number in range(3000)]
    watchers[0].post(b"".join(map(agent_on, hosts)))
    wait_until(lambda: sum(total("alerts_total")) == len(hosts), "every alert")
    before = total("redis_commits_total")
    analyst("allow", "add", "--agent", "claude-*", "--reason", "SEC-12", "--expires", "1d")
    wait_until(lambda: sum(total("redis_commits_total")) >= sum(before) + len(hosts), "every host")
    assert all(now > then for now, then in zip(total("redis_commits_total"), before))
    wait_until(lambda: len(all_records(watchers, "correction")) >= len(hosts), "every correction")
    assert sorted(record["host"] for record in all_records(watchers, "correction")) == sorted(hosts)


@pytest.mark.parametrize("age", [HOUR / 2, 3 * DAY], ids=["open", "archived"])
def test_a_hunt_joins_an_old_capture_and_writes_nothing(analyst, agenttap, redis, tmp_path, age):
    feed = recent_feed(age)
    capture = Capture(feed.epoch)
    for host, address, command, name in (("dev-01", ADDRESS, "claude", ANTHROPIC),
                                         ("dev-02", "198.18.1.12", "codex", OPENAI)):
        agent = feed.host(host, address).start(0, command)
        capture.tls(10, address, name).exchange(1200, 600).close()
        agent.writes(20, "src/cart.py")
        agent.shell(30, "pytest -q")
        agent.exits(60)
    analyst("ingest", feed.write(tmp_path / "edr.jsonl"))
    analyst("ingest", append(tmp_path / "today.jsonl", agent_on("dev-03")))
    analyst("allow", "add", "--agent", "codex", "--reason", "SEC-12", "--expires", "never")
    assert bool(redis.call("KEYS", "*:archive:*")) == (age > DAY)
    changes = redis.info()["rdb_changes_since_last_save"]

    path = capture.write(tmp_path / "old.pcap")
    joined = analyst("hunt", "--format", "json", path)
    assert sorted((s["host"], s["stage"], s["verdict"]) for s in joined.sessions) == [
        ("dev-01", "lifecycle", "suspicious"), ("dev-02", "lifecycle", "benign")]
    assert {s["stage"] for s in agenttap.hunt(path).sessions} == {"contact"}
    assert redis.info()["rdb_changes_since_last_save"] == changes


def test_ingesting_an_old_feed_does_not_age_a_hosts_state(analyst, sensors, redis, tmp_path):
    sensor = sensors.watch("--listen", 0, "--redis", redis.url)
    sensor.post(agent_on("a"))
    sensor.stop()
    old = recent_feed(30 * DAY)
    for number in range(3000):  # enough for it to write before it reaches the present
        old.host(f"old-{number}").start(number, "claude")
    old.host("a").start(0, "codex")
    analyst("ingest", old.write(tmp_path / "old.jsonl"), "--set", "limits.memory=64MiB")
    written = redis.call("ZRANGE", "{agenttap}:v1:keys", 0, 0, "WITHSCORES")[1]
    assert float(written) / 1000 > time.time() - HOUR


def test_approvals_reach_running_sensors_and_their_open_sessions(analyst, sensors, redis):
    sensor = sensors.watch("--listen", 0, "--redis", redis.url)
    sensor.post(agent_on("before"))
    alert = sensor.wait_for("alert", host="before")
    added = analyst("allow", "add", "--agent", "claude-*", "--reason", "SEC-12", "--expires", "1d",
                    "--format", "json").records[0]
    assert sensor.wait_for("correction", session=alert["session"])["verdict"] == "benign"
    sensor.post(agent_on("during"))
    assert analyst("sessions", "--format", "json").session(host="during")["verdict"] == "benign"
    assert not sensor.records("alert", host="during")
    analyst("allow", "remove", added["details"]["approval"]["id"])
    sensor.wait_for("alert", host="during")
    assert [audit["action"] for audit in sensor.records("audit")] == ["allow-add", "allow-remove"]
