"""A token that is limited to some hosts can harm no other host and no other sender."""
import contextlib
import re
import socket
import time

import pytest

from support.sensor import agent_on, lines, recent_feed, tls_log

pytestmark = pytest.mark.threaded

ADDRESS, FULL_SIZE = "10.20.0.2", 16 << 20
CONFIG = {
    "approvals": [{"host": "lab-*"}],
    "protected": [{"name": "orders-db", "match": ["*.prod.corp.example"]}],
    "listen": {"tokens": [{"token": "all"}, {"token": "lab", "hosts": ["lab-*"]},
                          {"token": "dev", "hosts": ["dev-*"]},
                          {"token": "domain", "hosts": ["*.lab.example"]},
                          {"token": "subnet", "hosts": ["ci-*"], "addresses": ["10.30.0.0/24"]}]}}


def record(name, command="bash", age=60, **host):
    feed = recent_feed(age)
    feed.host(name, **host).start(0, command)
    return lines(feed.records)


@pytest.fixture
def sensor(sensors):
    return sensors.watch("--listen", 0, config=CONFIG)


def outcome(sensor):
    return sorted((s["host"], s["stage"], s["verdict"]) for s in sensor.stop().sessions
                  if s["state"] != "superseded")


@pytest.mark.parametrize("owner", ["all", "dev"])
@pytest.mark.parametrize("step", [1, -1], ids=["owner first", "owner last"])
def test_another_hosts_device_id(sensor, owner, step):
    for name, token in [("dev-3", owner), ("lab-3", "lab")][::step]:
        assert sensor.post(record(name, "claude", uid="U3"), token)[0] == 200
    assert outcome(sensor) == [("dev-3", "session", "inconclusive"), ("lab-3", "session", "benign")]


def test_its_own_hosts_of_one_name_stay_apart(sensor):
    sensor.post(record("dev-1", "claude", uid="A") + record("dev-1", "claude", uid="B"), "dev")
    assert sorted(s["host_id"] for s in sensor.stop().sessions) == ["dev-1#A", "dev-1#B"]


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("owner", ["all", "dev"])
def test_another_hosts_address(sensors, sensor, owner, restart):
    sensor.post(record("dev-2", age=600, address=ADDRESS), owner)
    if restart:
        sensor.stop()
        sensor = sensors.watch("--listen", 0, config=CONFIG)
    assert sensor.post(record("lab-2", address=ADDRESS), "lab")[1]["addresses_ignored"] == 1
    sensor.post(tls_log(ADDRESS), "all")
    sensor.wait_for_metric("feed_addresses_ignored_total", 1)
    assert outcome(sensor) == [("dev-2", "contact", "inconclusive")]


@pytest.mark.parametrize("earlier, age", [("dev-2", 2 * 3600), ("lab-1", 600)],
                         ids=["that another host has left", "from one of its own hosts"])
def test_it_may_take_an_address(sensor, earlier, age):
    sensor.post(record(earlier, age=age, address=ADDRESS), "all")
    sensor.post(record("lab-2", address=ADDRESS), "lab")
    sensor.post(tls_log(ADDRESS), "all")
    assert outcome(sensor) == [("lab-2", "contact", "benign")]


def test_a_token_with_addresses_claims_no_others(sensor):
    sensor.post(record("ci-1", address=ADDRESS) + record("ci-2", address="10.30.0.2"), "subnet")
    sensor.post(tls_log(ADDRESS) + tls_log("10.30.0.2"), "all")
    assert [host for host, *_ in outcome(sensor)] == [ADDRESS, "ci-2"]


@pytest.mark.parametrize("name, stage", [("dev-4", "session"), ("dev-4.lab.example", "impact")])
def test_a_full_name_does_not_reach_the_short_one(sensor, name, stage):
    feed = recent_feed()
    agent = feed.host(name).start(0, "claude")
    agent.start(1, "psql -h db.prod.corp.example -c 'DROP TABLE orders'")
    feed.records[1]["device"]["hostname"] = "dev-4.lab.example"
    sensor.post(lines(feed.records[:1]), "all")
    assert sensor.post(lines(feed.records[1:]), "domain")[0] == 200
    assert [reached for host, reached, _ in outcome(sensor) if host == name] == [stage]


@pytest.fixture
def stall(sensor):
    """Starts an upload, sends all but its last byte, and gives its socket."""
    port = int(re.search(r"feeds at http://\S+:(\d+)/", sensor.log)[1])
    with contextlib.ExitStack() as stack:
        def start(token, size=FULL_SIZE):
            link = stack.enter_context(socket.create_connection(("127.0.0.1", port), 60))
            link.sendall(f"POST /feed HTTP/1.1\r\nHost: sensor\r\nAuthorization: Bearer {token}\r\n"
                         f"Content-Length: {size}\r\n\r\n".encode() + b" " * (size - 1))
            return link
        yield start


def finish(link):
    link.sendall(b" ")
    return int(link.recv(4096).split()[1])


def test_a_limited_token_has_only_its_share_of_the_memory(sensor, stall):
    slow = [stall("lab") for _ in range(4)]
    assert sensor.post(agent_on("dev-1"), "all")[0] == 200
    assert sorted(map(finish, slow)) == [200, 200, 503, 503]


def test_a_limited_token_has_only_its_share_of_the_connections(sensor, stall):
    for _ in range(128):
        stall("lab", 2)
    sensor.wait_until(lambda: sensor.post(agent_on("lab-1"), "lab")[0] == 503, "a refusal")
    assert sensor.post(agent_on("dev-1"), "dev")[0] == 200


def test_a_slow_upload_makes_room_only_when_it_is_needed(sensor, stall):
    slow = [stall("all") for _ in range(4)]
    sensor.wait_for_metric('feed_behind_bytes{feed="http"}', 4 * (FULL_SIZE - 1))
    time.sleep(6)  # after 5 s they count as slow
    assert sensor.post(agent_on("dev-1"), "all")[0] == 200
    assert list(map(finish, slow)) == [503, 200, 200, 200]
