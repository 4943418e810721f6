"""A sink hears of a session's end while the sensor runs."""
import pytest

from support.receivers import Receiver
from support.sensor import lines, recent_feed

pytestmark = pytest.mark.threaded

APPROVAL = {"agent": "claude-code", "reason": "SEC-12"}


def test_an_approved_session_is_sent_when_it_ends(sensors, closing):
    siem = closing(Receiver())
    sensor = sensors.watch("--listen", 0, config={"approvals": [APPROVAL], "sinks": [
        {"type": "webhook", "url": siem.url, "records": ["session"]}]})
    feed = recent_feed(600)
    agent = feed.host("a").start(0, "claude")
    for at in range(1, 21):
        agent.writes(at, f"src/{at}.py")
    agent.exits(30)
    sensor.post(lines(feed.records))
    [record] = sensor.wait_until(lambda: siem.stored, "the final record")
    assert (record["state"], record["verdict"]) == ("ended", "benign")
    assert record["counts"]["edits"] == 20
    assert not sensor.records("session")  # standard output gets sessions only at the stop
    sensor.stop()
    assert len(siem.stored) == 1
