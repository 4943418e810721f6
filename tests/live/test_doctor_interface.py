"""`agenttap doctor -i` on a link between two test hosts."""
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.capture import Capture
from support.network import CLIENT, SERVER
from support.packets import mac_of
from support.sensor import recent_feed

pytestmark = pytest.mark.needs_root


def statuses(records):
    return {record["check"]: record["status"] for record in records}


def test_a_silent_interface_and_feeds_out_of_time(agenttap, network, tmp_path):
    for name, age in ("old", 7200), ("early", -7200):
        feed = recent_feed(age)
        feed.host(name, CLIENT).start(0, "vim")
        feed.write(tmp_path / f"{name}.jsonl")
    result = agenttap.run("doctor", "-i", "span", "--duration", "200ms", "--format", "json",
                          tmp_path, prefix=network.server.prefix)
    assert statuses(result.records) == {"traffic": "problem", "feed": "ok", "feed-age": "warning",
                                        "clock": "problem"}


def test_no_feed_is_too_old_where_that_check_is_off(agenttap, network, tmp_path):
    feed = recent_feed(7200)
    feed.host("old", CLIENT).start(0, "vim")
    result = agenttap.run("doctor", "-i", "span", "--duration", "200ms", "--format", "json",
                          "--set", "health.feed_dead_after=0s", feed.write(tmp_path / "old.jsonl"),
                          prefix=network.server.prefix)
    assert statuses(result.records) == {"traffic": "problem", "feed": "ok"}


def test_a_mirror_of_one_direction(agenttap, network):
    capture = Capture()
    for turn in range(5):
        capture.tls(turn, CLIENT, "site.example", SERVER).exchange(500, 500).close()
    frames = [frame for _, frame in capture.packets() if frame[6:12] == mac_of(CLIENT)]
    with ThreadPoolExecutor() as pool:
        doctor = pool.submit(agenttap.run, "doctor", "-i", "span", "--duration", "2s", "--format",
                             "json", prefix=network.server.prefix)
        while not doctor.done():
            network.client.send(frames)
    found = statuses(doctor.result().records)
    assert (found["one-way"], found["drops"]) == ("problem", "ok")


def test_an_interface_that_does_not_exist(agenttap, network):
    result = agenttap.run("doctor", "-i", "absent0", prefix=network.server.prefix, status=1)
    assert "absent0" in result.stderr and not result.stdout
