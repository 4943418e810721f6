"""What a SIEM learns of a session after its alerts: in OCSF, a finding's life cycle."""
import pytest

from support.receivers import Receiver
from support.sensor import lines, recent_feed

pytestmark = pytest.mark.threaded


@pytest.fixture
def siem(closing):
    return closing(Receiver())


@pytest.fixture
def analyst(agenttap, tmp_path):
    return lambda *words: agenttap.run(*words, "-c", "sensor.yaml", "--state-dir", "sensor-state",
                                       cwd=tmp_path)


def ocsf_config(siem, **settings):
    return {"sinks": [{"type": "webhook", "url": siem.url, "format": "ocsf", **settings}]}


def start_work(sensor, feed, host="a"):
    """Returns the agent, and the id of its session."""
    agent = feed.host(host).start(0, "claude")
    agent.looks_up(1, "api.anthropic.com")
    sensor.post(lines(feed.records))
    return agent, sensor.wait_for("alert", host=host, stage="active")["session"]


def events(siem, session):
    return [event for event in siem.stored if event["finding_info"]["uid"] == session]


def finding(siem, session):
    """The finding as a SIEM holds it, where each event overwrites the fields that it has."""
    return {key: value for event in events(siem, session) for key, value in event.items()}


def test_a_finding_is_created_once_and_keeps_the_analysts_verdict(sensors, siem, analyst):
    config = ocsf_config(siem, records=["alert", "session", "audit", "correction"])
    sensor = sensors.watch("--listen", 0, config=config)
    _, session = start_work(sensor, recent_feed())
    analyst("close", session, "--as", "malicious", "--note", "Not ana.")
    sensor.wait_until(lambda: finding(siem, session).get("status") == "Resolved", "the closing")
    sensor.stop()
    sensors.watch("--listen", 0, config=config).stop()  # sends the session again
    sent = events(siem, session)
    assert [event["metadata"]["log_name"] for event in sent].count("session") == 2
    assert [event["activity_name"] for event in sent].count("Create") == 1
    held = finding(siem, session)
    assert (held["status"], held["verdict"], held["comment"]) == (
        "Resolved", "True Positive", "Not ana.")


def test_a_new_alert_reopens_a_closed_finding(sensors, siem, analyst):
    sensor, feed = sensors.watch("--listen", 0, config=ocsf_config(siem)), recent_feed()
    agent, session = start_work(sensor, feed)
    analyst("close", session, "--as", "benign", "--note", "A trial.")
    sensor.wait_until(lambda: finding(siem, session).get("verdict") == "Benign", "the closing")
    agent.writes(2, "CLAUDE.md")
    agent.start(3, "pytest")
    sensor.post(lines(feed.records[-2:]))
    sensor.stop()
    held = finding(siem, session)
    assert (held["activity_name"], held["status"], held["verdict"]) == (
        "Update", "New", "Suspicious")


def test_an_approval_closes_findings_but_replaces_no_analysts_verdict(sensors, siem, analyst):
    config = ocsf_config(siem, min_severity="low")
    sensor = sensors.watch("--listen", 0, config=config)
    bad, good = (start_work(sensor, recent_feed(), host)[1] for host in "ab")
    analyst("close", bad, "--as", "malicious", "--note", "Not ana.")
    sensor.wait_until(lambda: finding(siem, bad).get("status") == "Resolved", "the closing")
    sensor.stop()
    sensor = sensors.watch("--listen", 0, config=config)
    analyst("allow", "add", "--agent", "claude-code", "--reason", "SEC-12", "--expires", "30d")
    sensor.wait_until(lambda: finding(siem, good).get("status") == "Resolved", "the approval")
    sensor.stop()
    assert [finding(siem, session)["verdict"] for session in (bad, good)] == [
        "True Positive", "Benign"]
