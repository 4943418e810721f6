"""`resend` sends what a receiver once refused, and loses none of it."""
import json

import pytest

from support.receivers import Receiver, Reply
from support.sensor import agent_on

pytestmark = pytest.mark.threaded


@pytest.fixture
def hook(closing):
    return closing(Receiver())


@pytest.fixture
def sensor(sensors, hook):
    """A running sensor whose sink has set aside the alerts of the hosts a, b and c."""
    hook.is_bad = lambda record: True
    started = sensors.watch("--listen", 0, config={"sinks": [
        {"type": "webhook", "name": "our siem", "url": hook.url, "records": ["alert"]}]})
    started.post(b"".join(map(agent_on, "abc")))
    started.wait_for_metric('sink_rejected_total{sink="our siem"}', 3)
    return started


@pytest.fixture
def resend(agenttap, tmp_path):
    return lambda *words, **options: agenttap.run(
        "resend", "-c", "sensor.yaml", "--format", "json", *words, cwd=tmp_path, **options)


def waiting(resend):
    return [note["record"]["host"] for note in resend("--list").records]


def test_each_record_goes_once_and_the_still_refused_stay(sensor, hook, resend):
    assert waiting(resend) == ["a", "b", "c"] and len(hook.requests) == 3
    hook.is_bad = lambda record: record["host"] == "b"
    [tally] = resend(status=1).records
    assert (tally["sent"], tally["left"]) == (2, 1) and "422" in tally["cause"]
    assert waiting(resend) == ["b"]
    hook.is_bad = lambda record: False
    assert resend("our siem").records[0]["sent"] == 1
    assert resend().records[0]["sent"] == 0
    assert sorted(hook.stored, key=lambda record: record["host"]) == sensor.stop().alerts
    assert len({request.headers["Idempotency-Key"] for request in hook.requests}) == 3


def test_a_receiver_that_turns_us_away_costs_nothing(sensor, hook, resend):
    hook.script = [Reply(401)]
    assert "credentials" in resend(status=1).records[0]["cause"]
    hook.is_bad = lambda record: True
    sensor.post(agent_on("d"))  # the sensor goes on setting aside meanwhile
    sensor.wait_for_metric('sink_rejected_total{sink="our siem"}', 4)
    assert waiting(resend) == ["a", "b", "c", "d"]


def test_files_of_the_first_release_are_sent_and_a_damaged_line_is_kept(sensors, hook, resend,
                                                                        tmp_path):
    sensors.configure({"sinks": [{"type": "webhook", "url": hook.url}]})
    spool = tmp_path / "sensor-state/ingest/spool"
    spool.mkdir(parents=True)
    for name, host in ("webhook.rejected.1", "older"), ("webhook.rejected", "newer"):
        (spool / name).write_text('{"type":"rej\n' + json.dumps({
            "type": "rejected", "schema": 1, "time": "2026-10-05T09:00:00.000000Z", "cause": "400",
            "record": {"type": "alert", "id": host, "host": host}}) + "\n")
    assert "damaged" in resend(status=1).records[0]["cause"]
    assert [record["host"] for record in hook.stored] == ["older", "newer"]
    assert [path.read_text() for path in spool.iterdir()] == ['{"type":"rej\n'] * 2


@pytest.mark.parametrize("words, status, cause", [
    (["splunk"], 2, 'no sink named "splunk"'), (["--state-dir", "absent"], 1, "absent")])
def test_mistakes_are_named(sensors, hook, resend, words, status, cause):
    sensors.configure({"sinks": [{"type": "webhook", "url": hook.url}]})
    assert cause in resend(*words, status=status).stderr
