"""What a risk signal does to a session's alerts, severity and route."""
import pytest

from support.clock import HOUR
from support.story import PRODUCTION, alerted, judgement

KEYS = "/home/ana/.aws/credentials"


def working_agent(story):
    agent = story.active_agent()
    agent.writes(20, "cart.py")
    agent.shell(30, "pytest")
    return agent


def test_each_new_risk_alerts_once_at_an_unchanged_stage(story):
    agent = working_agent(story)
    for at in 100, 300:
        agent.reads(at, KEYS)
        agent.shell(at + 50, "terraform destroy -auto-approve")
    alerts = story.hunt().alerts
    assert [(a["stage"], a["new_signals"]) for a in alerts[2:]] == [
        ("lifecycle", []), ("lifecycle", ["credentials"]), ("lifecycle", ["destructive"])]
    assert KEYS in alerts[3]["summary"].split(". ")[0], "the cause comes first"


def test_a_risk_raises_the_severity_and_not_the_stage(story):
    story.active_agent().shell(50, "terraform destroy -auto-approve")
    story.agent("claude --dangerously-skip-permissions")
    result = story.hunt()
    assert [(s["stage"], s["severity"]) for s in
            (result.session(host="dev-01"), result.session(host="dev-02"))] == [
        ("active", "high"), ("session", "medium")]


def test_an_approval_silences_only_the_risks_that_it_allows(story):
    story.approve(agent="claude-code", allow_signals=["destructive"])
    agent = story.active_agent()
    agent.shell(50, "terraform destroy -auto-approve")
    agent.reads(100, KEYS)
    [alert] = story.hunt().alerts
    assert (alert["new_signals"], alert["severity"]) == (["credentials"], "medium")


def test_a_new_risk_alerts_after_the_twentieth_alert_at_impact(story):
    story.config["protected"] = [PRODUCTION]
    agent = story.active_agent()
    for table in range(25):
        agent.shell(20 + table, f"psql -h orders.prod.corp.example -c 'drop table t{table}'")
    agent.reads(100, KEYS)
    result = story.hunt()
    assert alerted(result).count("impact") == 21
    assert result.alerts[-1]["new_signals"] == ["credentials"]


def test_a_risk_that_arrives_late_still_alerts(story):
    """The late read comes before the call, so it reaches a stage that has already been sent."""
    for _ in range(8):
        agent = story.agent()
        agent.reads(5, KEYS)
        story.call(10, agent.host)
    story.hunt()
    for seed in range(3):
        alerts = story.watch(seed).alerts
        assert len({a["host"] for a in alerts if "credentials" in a["new_signals"]}) == 8


def test_an_agent_that_acts_is_active_with_no_wire(story):
    agent = story.agent()
    agent.writes(20, "cart.py")
    agent.shell(30, "pytest")
    result = story.hunt()
    assert alerted(result) == ["session", "active", "lifecycle"]
    assert "is changing source files and running tests" in result.session()["summary"]


def test_acts_that_may_be_a_persons_do_not_make_an_agent_active(story):
    host = story.second_tool(ancestry=False).host("dev-09", "10.20.1.99")
    host.start(0, "claude")
    host.start(30, "pytest")
    session = story.hunt().session()
    assert (session["stage"], "validation" in session["signals"]) == ("session", True)


@pytest.mark.parametrize("setting, route", [("isolate", "isolate"), ("review", "review")])
def test_the_route_of_unapproved_use_is_a_setting_and_that_of_impact_is_not(story, setting, route):
    story.config |= {"unapproved": setting, "protected": [PRODUCTION]}
    working_agent(story)
    working_agent(story).shell(40, "psql -h orders.prod.corp.example -c 'drop table orders'")
    result = story.hunt()
    assert judgement(result.session(host="dev-01")) == ("lifecycle", "suspicious", route)
    assert judgement(result.session(host="dev-02")) == ("impact", "suspicious", "isolate")


def test_an_approval_reaches_back_only_to_its_start(story):
    story.approve(agent="claude-code", starts="2026-10-05T11:00:00Z")
    story.active_agent()
    story.active_agent(at=3 * HOUR)
    result = story.hunt()
    early = result.session(host="dev-01")
    assert "it starts at 2026-10-05T11:00" in early["nearest_approval"]["mismatch"]
    assert result.session(host="dev-02")["verdict"] == "benign"


def test_among_many_approvals_each_host_finds_its_own(story):
    for number in range(200):
        story.approve(agent="claude-code", host=f"other-{number}", user=f"user-{number}")
    story.approve(agent="Claude-Code", host="DEV-01", reason="exact")
    story.approve(host="dev-02", user="ana", reason="short name and bare user")
    story.approve(agent="claude-*", host="lab-?", reason="pattern")
    story.approve(agent="codex", host="dev-04", user="ana", reason="near")
    story.active_agent()
    story.active_agent(on=story.host("dev-02.corp.example", user="CORP\\ana"))
    story.active_agent(on=story.host("lab-7"))
    story.active_agent(on=story.host("dev-04"))
    found = {s["host"]: (s["approval"] or {}).get("reason") for s in story.hunt().sessions}
    assert found == {"dev-01": "exact", "dev-02.corp.example": "short name and bare user",
                     "lab-7": "pattern", "dev-04": None}
