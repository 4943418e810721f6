"""A sensor that reads a fleet's backlog in one go, with too little memory to keep all of it."""
import time

from support.busy_fleet import AGENT_PID, CONFIG, process
from support.clock import HOUR
from support.sensor import append

HOSTS, COMMANDS = 50, 300


def sessions_after(sensors, tmp_path, seconds):
    """Each agent ran its commands within that many seconds, an hour ago."""
    start, lines = time.time() - HOUR, []
    for host in range(HOSTS):
        lines.append(process(start, host, AGENT_PID, "claude"))
        lines += [process(start + seconds * number / COMMANDS, host, 1000 + number,
                          f"cc -c {'x' * 1500}", AGENT_PID) for number in range(COMMANDS)]
    sensor = sensors.watch("--feed", append(tmp_path / "edr.jsonl", "".join(lines).encode()),
                           config={**CONFIG, "limits": {"memory": "64MiB"}})
    sensor.wait_for_metric("events_total", len(lines))
    sessions = sensor.stop().sessions
    assert len(sessions) == HOSTS
    return sessions


def test_forgetting_what_the_feed_has_long_passed_is_no_loss(sensors, tmp_path):
    assert not any("state-evicted" in session["blind_spots"]
                   for session in sessions_after(sensors, tmp_path, HOUR))


def test_forgetting_what_has_just_started_is_one(sensors, tmp_path):
    assert any("state-evicted" in session["blind_spots"]
               for session in sessions_after(sensors, tmp_path, 60))
