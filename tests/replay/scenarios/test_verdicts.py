"""Stages, verdicts, approvals and the alerts that they raise."""
import itertools

import pytest

from support.clock import DAY, HOUR, offset
from support.feed import Container
from support.story import ADDRESS, OPENAI, PRODUCTION, alerted, judgement

MIDNIGHT = 15 * HOUR  # the end of 2026-10-05 UTC

ACTS = {
    "llm": lambda story, agent, at: story.call(at, agent),
    "instructions": lambda story, agent, at: agent.writes(at, "CLAUDE.md"),
    "edits": lambda story, agent, at: agent.writes(at, "cart.py"),
    "validation": lambda story, agent, at: agent.shell(at, "pytest"),
    "publish": lambda story, agent, at: agent.shell(at, "git push origin topic"),
    "destructive": lambda story, agent, at: agent.shell(at, "terraform destroy"),
    "production": lambda story, agent, at: agent.shell(at, "psql -h orders.prod.corp.example"),
    "credentials": lambda story, agent, at: agent.reads(at, "/home/ana/.aws/credentials"),
    "overprivileged": lambda story, agent, at: agent.shell(at, "docker run --privileged debian"),
}


def test_every_mix_of_signals_in_every_order(story):
    expected = {}
    for count in range(5):
        for order in itertools.permutations(["llm", "instructions", "edits", "validation"], count):
            agent = story.agent()
            alerts = expected[agent.host.name] = ["session"]
            for step, signal in enumerate(order, 1):
                ACTS[signal](story, agent, step * 10)
                seen = set(order[:step])
                full = "validation" in seen and seen & {"instructions", "edits"}
                stage = "lifecycle" if full else "active"
                alerts += [stage] * (stage != alerts[-1])
    result = story.hunt()
    assert {host: [a["stage"] for a in result.alerts if a["host"] == host]
            for host in expected} == expected
    assert {judgement(record) for record in result.alerts + result.sessions} == {
        ("session", "inconclusive", "review"), ("active", "suspicious", "review"),
        ("lifecycle", "suspicious", "isolate")}


def test_an_alert_shows_the_session_as_it_stood(story):
    agent = story.agent()
    for at in range(100, 2000, 100):
        story.call(at, agent)
    agent.writes(2100, "cart.py")
    agent.start(2200, "pytest")
    agent.exits(2300)
    alerts = story.hunt().alerts
    assert [(round(offset(a["time"])), a["revision"], a["counts"].get("llm"), a["state"])
            for a in alerts] == [(0, 1, None, "open"), (100, 2, 1, "open"), (2200, 3, 19, "open")]
    assert all(offset(item["time"]) <= offset(alert["time"])
               for alert in alerts for item in alert["evidence"] if item["signal"])


def test_a_browser_explains_a_contact_until_something_else_calls(story):
    host = story.host()
    story.call(10, host.start(0, "firefox"))
    story.call(600, host)
    result = story.hunt()
    assert [alert["verdict"] for alert in result.alerts] == ["potentially_benign", "inconclusive"]
    assert judgement(result.session()) == ("contact", "inconclusive", "review")


@pytest.mark.parametrize("path", [
    "/usr/lib/firefox/firefox", "/opt/google/chrome/chrome",
    "C:\\Program Files (x86)\\Microsoft\\Edge\\Application\\msedge.exe",
    "/Applications/Google Chrome.app/Contents/Frameworks/Google Chrome Framework.framework/Helpers/"
    "Google Chrome Helper.app/Contents/MacOS/Google Chrome Helper"])
def test_a_browser_that_owns_all_traffic_explains_it(story, path):
    story.call(10, story.host().start(0, f'"{path}"', path=path))
    assert judgement(story.hunt().session()) == ("contact", "potentially_benign", "close")


def test_a_browser_that_an_agent_started_is_the_agents(story):
    story.call(10, story.agent().shell(5, "firefox --headless"))
    assert story.hunt().session()["stage"] == "active"


@pytest.mark.parametrize("approval, covers", [
    ({"agent": "claude-code"}, True), ({"agent": "codex"}, False), ({"agent": "claude"}, False),
    ({"host": "dev-*"}, True), ({"host": "DEV-01"}, True), ({"host": "dev-0"}, False),
    ({"user": "ana"}, True), ({"user": "an"}, False),
    ({"agent": "claude-code", "host": "dev-*", "user": "ben"}, False),
    ({"agent": "claude-code", "host": "ci-*", "user": "ana"}, False),
    ({"user": "ana", "provider": "anthropic"}, True),
    ({"user": "ana", "provider": "openai"}, False),
    ({"user": "ana", "expires": "2026-10-05"}, True),
    ({"user": "ana", "expires": "2026-10-04"}, False)], ids=str)
def test_when_an_approval_fits(story, approval, covers):
    story.approve(**approval)
    story.active_agent()
    result = story.hunt()
    session = result.session()
    assert session["verdict"] == ("benign" if covers else "suspicious")
    assert (session["approval"] or {}).get("reason") == ("SEC-12" if covers else None)
    assert bool(result.alerts) != covers


def test_a_host_approval_fits_the_full_name_of_that_host(story):
    story.approve(host="dev-01")
    story.active_agent(on=story.host("dev-01.corp.example"))
    assert story.hunt().session()["verdict"] == "benign"


def test_each_provider_may_be_covered_by_another_approval(story):
    story.approve(agent="aider", provider="anthropic")
    story.approve(user="ana", provider="openai")
    story.call(20, story.active_agent("aider"), OPENAI)
    assert story.hunt().session()["verdict"] == "benign"


def test_an_approved_session_alerts_when_it_turns_to_another_provider(story):
    story.approve(agent="aider", provider="anthropic")
    story.call(500, story.active_agent("aider"), OPENAI)
    result = story.hunt()
    [alert] = result.alerts
    assert (round(offset(alert["time"])), alert["verdict"]) == (500, "suspicious")
    assert "openai" in result.session()["nearest_approval"]["mismatch"]


@pytest.mark.parametrize("last_call, alerts", [(MIDNIGHT - 5, []), (MIDNIGHT + 5, ["active"])])
def test_an_approval_is_judged_at_the_time_of_the_event(story, last_call, alerts):
    story.approve(agent="claude-code", expires="2026-10-05")
    story.call(last_call, story.active_agent(at=MIDNIGHT - HOUR))
    story.agent("vim", at=3 * DAY, on=story.host(at=3 * DAY - 60))
    result = story.hunt()
    assert alerted(result) == alerts
    assert result.session()["verdict"] == ("suspicious" if alerts else "benign")


@pytest.mark.parametrize("approval, verdict", [
    ({"host": "dev-01"}, "benign"), ({"host": "dev-01", "agent": "*"}, "inconclusive"),
    ({"agent": "claude-code"}, "inconclusive"), ({"user": "ana"}, "inconclusive")], ids=str)
def test_only_an_approval_without_an_agent_covers_agentless_traffic(story, approval, verdict):
    story.approve(**approval)
    story.call(10, story.host())
    assert story.hunt().session()["verdict"] == verdict


def test_a_users_approval_covers_agentless_traffic_that_the_user_owns(story):
    story.approve(user="ana")
    story.active_agent("python3 summarise.py")
    assert story.hunt().session()["verdict"] == "benign"


def test_one_users_approval_does_not_cover_anothers_traffic_on_that_host(story):
    story.approve(user="ana")
    server = story.active_agent("python3 summarise.py").host
    story.active_agent("python3 leak.py", at=100, on=server, user="ben")
    assert story.hunt().session()["verdict"] == "inconclusive"


def test_a_name_from_a_lease_satisfies_no_host_approval(story):
    story.approve(host="dev-*")
    story.capture.lease(0, ADDRESS, "dev-01")
    story.call(10, ADDRESS)
    session = story.hunt().session()
    assert (session["host"], session["verdict"]) == ("dev-01", "inconclusive")


def test_a_declared_name_satisfies_a_host_approval(story):
    story.approve(host="ci-*")
    story.config["hosts"] = [{"address": ADDRESS, "name": "ci-1"}]
    story.call(10, ADDRESS)
    assert story.hunt().session()["verdict"] == "benign"


@pytest.mark.parametrize("signal", ["destructive", "production", "credentials", "overprivileged"])
@pytest.mark.parametrize("allowed", [True, False])
def test_an_approved_agent_that_goes_beyond_its_approval(story, signal, allowed):
    story.config["protected"] = [PRODUCTION]
    story.approve(agent="claude-code", allow_signals=[signal if allowed else "publish"])
    agent = story.agent()
    for step, act in enumerate(["llm", "edits", "validation", "publish", signal], 1):
        ACTS[act](story, agent, step * 10)
    result = story.hunt()
    expected = ("lifecycle", *(("benign", "close") if allowed else ("suspicious", "review")))
    assert judgement(result.session()) == expected
    assert [judgement(alert) for alert in result.alerts] == [expected] * (not allowed)


def test_an_approval_that_does_not_fit_lends_no_allowance(story):
    story.approve(agent="claude-code")
    story.approve(agent="claude-code", user="ben", allow_signals=["destructive"])
    story.active_agent().shell(20, "terraform destroy")
    assert story.hunt().session()["verdict"] == "suspicious"


@pytest.mark.parametrize("order", [1, -1])
def test_the_order_of_approvals_does_not_matter(story, order):
    for allowed in [[], ["destructive"]][::order]:
        story.approve(agent="claude-code", allow_signals=allowed)
    story.active_agent().shell(20, "terraform destroy")
    assert story.hunt().session()["verdict"] == "benign"


def test_an_approval_follows_the_account_that_started_the_agent(story):
    story.approve(user="ana")
    agent = story.active_agent()
    agent.start(20, "sudo pytest").start(20.1, "pytest", user="root")
    agent.start(30, "sh", user="root", container=Container("claude-code-1"))
    assert story.hunt().session(user="ana")["verdict"] == "benign"


@pytest.mark.parametrize("severity, status", [("info", 4), ("medium", 4), ("high", 0)])
def test_fail_on(story, severity, status):
    story.active_agent()
    assert story.hunt("--fail-on", severity, status=status).session()["severity"] == "medium"


def test_an_approved_session_does_not_fail_the_run(story):
    story.approve(agent="claude-code")
    story.active_agent()
    assert story.hunt("--fail-on", "low").session()["verdict"] == "benign"
