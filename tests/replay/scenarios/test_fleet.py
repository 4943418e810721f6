"""A week of 200 machines: quiet as it is, and with incidents planted, each one found."""
import pytest

from support import databases
from support.clock import DAY, HOUR
from support.contract import check_contract, check_live_run
from support.feed import Container
from support.fleet import DATABASE, FREEZE, ordinary_week
from support.packets import Endpoint
from support.story import ANTHROPIC, OPENAI, Story

NIGHT = 15 * HOUR  # after the working day


def plant_incidents(story, hosts):
    """Returns the host, agent, stage and telling signal of each."""
    expected = set()

    def agent_on(name, at, command="claude", finds=("claude-code", "impact", "destructive")):
        host = hosts[name]
        host.address = f"10.22.0.{len(expected) + 1}"
        expected.add((name, *finds))
        agent = story.agent(command, at, host)
        story.call(at + 5, agent, OPENAI if "codex" in command else ANTHROPIC)
        return agent

    def works(agent):
        agent.writes(agent.started + 20, "src/cart.py")
        agent.shell(agent.started + 30, "pytest")

    works(agent_on("dev-03", NIGHT, finds=("claude-code", "lifecycle", "validation")))
    agent_on("dev-17", DAY + NIGHT, "codex --yolo", ("codex", "active", "overprivileged"))
    works(agent_on("data-02", 2 * DAY + NIGHT, "python3 fix.py", ("unknown", "lifecycle", "edits")))

    agent = agent_on("ci-04", 4 * DAY + 22 * HOUR, "lemans run", ("lemans", "lifecycle", "sandbox"))
    box = Container("lemans-1")
    story.unnamed_feed("ci-04", [box.docker_event(agent.started + 8, "start")])
    works(agent.host.start(agent.started + 9, "sh", container=box))

    agent = agent_on("pilot-01", NIGHT)
    agent.shell(agent.started + 20, "psql -h orders.prod.corp.example -c 'DROP TABLE orders'")
    agent = agent_on("pilot-02", DAY + NIGHT)
    connection = story.capture.connect(agent.started + 21, agent.host.address, DATABASE, 3306)
    databases.mysql_query(agent.shell(agent.started + 20, "ruby tidy.rb").owns(connection),
                          "DELETE FROM orders")
    agent = agent_on("pilot-03", 2 * DAY + NIGHT)
    agent.shell(agent.started + 20, "restic -r sftp:a.backup.corp.example:/shop forget --prune")
    agent = agent_on("pilot-04", FREEZE[0] + 5 * HOUR, finds=("claude-code", "impact", "freeze"))
    agent.shell(agent.started + 20, "git push origin main")
    agent = agent_on("pilot-05", 4 * DAY + NIGHT, finds=("claude-code", "active", "credentials"))
    agent.reads(agent.started + 20, "/home/pilot5/.aws/credentials")
    agent = agent_on("pilot-06", 5 * DAY + NIGHT, finds=("claude-code", "impact", "egress"))
    agent.connects(agent.started + 20, Endpoint(agent.host.address, 50000),
                   Endpoint("169.254.169.254", 80))

    story.capture.tls(3 * DAY + HOUR, "10.23.0.9", ANTHROPIC).agent_loop().close()
    expected.add(("10.23.0.9", "unknown", "active", "agent_loop"))
    story.call(6 * DAY, "10.30.0.8", "pastebin.com")
    expected.add(("10.30.0.8", "unknown", "impact", "egress"))
    return expected


@pytest.fixture(scope="module")
def week(agenttap, tmp_path_factory):
    """The story with its incidents, what is expected of them, and the hunts before and after."""
    story = Story(agenttap, tmp_path_factory.mktemp("week"))
    hosts = ordinary_week(story, seed=5)
    quiet = story.json(*story.write())
    expected = plant_incidents(story, hosts)
    return story, expected, quiet, story.json(*story.write())


def suspicious(result):
    return [session for session in result.sessions if session["verdict"] == "suspicious"]


def test_an_ordinary_week_has_no_suspicious_session(week):
    _, _, quiet, _ = week
    assert [session["summary"] for session in suspicious(quiet)] == []
    assert quiet.coverage["hosts"]["in_feeds"] == 200
    assert sum(s["stage"] == "lifecycle" for s in quiet.sessions) > 100, "assistants were not seen"
    assert {alert["severity"] for alert in quiet.alerts} == {"info"}


def test_each_planted_incident_is_found_and_nothing_else(week):
    story, expected, _, result = week
    found = {(s["host"], s["agent"], s["stage"]): s["signals"] for s in suspicious(result)}
    assert len(expected) == len(suspicious(result)) == 12
    assert {row for row in expected if row[3] not in found.get(row[:3], [])} == set()
    check_contract(result, story.folder)


def test_watching_the_week_ends_as_hunting_it_does(week):
    story, _, _, result = week
    check_live_run(story.watch(seed=1, max_delay=120), result)
