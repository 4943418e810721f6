"""The same stories, told by each endpoint tool, by two at once, and on Windows."""
import itertools

import pytest

from support import dialects
from support.dialects import write_as
from support.story import ANTHROPIC, PRODUCTION, alerted, stages

LINUX = [dialects.osquery, dialects.falco, dialects.tetragon, dialects.elastic, dialects.auditd]
WINDOWS = [dialects.winlogbeat, dialects.sysmon_xml, dialects.elastic]
CLAUDE = "/home/ana/.local/share/claude/versions/2.1.90"


@pytest.fixture
def office(story):
    """Fills the story with four laptops, and gives the sessions that they must yield."""
    story.config["protected"] = [PRODUCTION]
    agents = [story.agent(path=CLAUDE) for _ in range(4)]
    for agent in agents:
        story.capture.lease(-100, agent.host.address, agent.host.name)
    worker, vandal, idler, quitter = agents
    for agent in worker, vandal, quitter:
        story.call(10.7, agent)
    worker.renames(20, "CLAUDE.md.tmp.77.1791190820000", "CLAUDE.md")
    worker.shell(30, "bundle exec rspec").exits(35)
    vandal.shell(20, "psql -h orders.prod.corp.example -c 'drop table orders'")
    story.call(10.7, idler.parent.start(1, "firefox"))
    quitter.shell(15, "git checkout main").writes(15.5, "CLAUDE.md")
    quitter.exits(60)
    editor = quitter.parent.start(600, "vim", pid=quitter.pid)
    editor.writes(610, "cart.py")
    editor.shell(620, "pytest")
    story.write()
    return [("dev-01", "claude-code", "lifecycle"), ("dev-02", "claude-code", "impact"),
            ("dev-03", "", "contact"), ("dev-03", "claude-code", "session"),
            ("dev-04", "claude-code", "active")]


@pytest.mark.parametrize("dialect", LINUX)
def test_one_tool(story, office, dialect):
    assert stages(story.json(write_as(dialect, story.feed, story.folder), "span.pcap")) == office


@pytest.mark.parametrize("first, second", itertools.combinations(LINUX, 2))
def test_two_tools(story, office, first, second):
    paths = [write_as(dialect, story.feed, story.folder) for dialect in (first, second)]
    result = story.json(*paths, "span.pcap")
    assert stages(result) == office
    assert result.stdout == story.json("span.pcap", *reversed(paths)).stdout
    assert [a["stage"] for a in result.alerts if a["host"] == "dev-01"] == [
        "session", "active", "lifecycle"]


def test_every_tool_at_once(story, office):
    paths = [write_as(dialect, story.feed, story.folder) for dialect in LINUX]
    assert stages(story.json(*paths, *story.write())) == office


@pytest.mark.parametrize("separator", ",;\t")
def test_flat_tables(story, separator):
    for command in "claude", "vim":
        program = story.agent(command)
        program.looks_up(10, ANTHROPIC if command == "claude" else "news.example")
        program.writes(20, ".claude/skills/shop/SKILL.md")
        program.shell(30, 'rspec -e "totals, with tax; rounded"')
        program.shell(40, "terraform destroy")
    result = story.json(*dialects.write_tables(story.feed, story.folder, separator))
    session = result.session()
    assert set(session["signals"]) == {"harness", "llm", "instructions", "validation"}
    assert {"no-ancestry", "no-network-visibility"} <= set(session["blind_spots"])


def test_a_flat_table_that_lists_an_agent_again_and_again(story):
    host = story.host()
    for minute in range(5):
        host.start(minute * 60, "claude")
    story.capture.lease(-100, host.address, host.name)
    story.call(400, host)
    story.write()
    result = story.json(*dialects.write_tables(story.feed, story.folder), "span.pcap")
    assert alerted(result).count("active") == 1


@pytest.mark.parametrize("dialect", WINDOWS)
def test_windows(story, dialect):
    def start(parent, at, path, arguments=""):
        return parent.start(at, f'"{path}" {arguments}'.strip(), path=path, user="CORP\\Ana",
                            cwd="C:\\Users\\Ana\\Shop\\")

    powershell = "C:\\Windows\\System32\\WindowsPowerShell\\v1.0\\powershell.exe"
    story.approve(user="ana", host="pc-*")
    for name, command in [("PC-1", "Remove-Item -Recurse -Force c:\\users\\ana\\shop\\obj"),
                          ("PC-2", "Remove-Item -Recurse -Force D:\\Data")]:
        terminal = start(story.host(f"{name}.corp.example"), -5, powershell)
        agent = start(terminal, 0, "C:\\Users\\Ana\\.local\\bin\\Claude.exe")
        story.call(10, agent)
        agent.creates(20, ".Claude\\Skills\\shop\\skill.MD")
        start(start(agent, 30, "C:\\Windows\\System32\\cmd.exe", '/d /s /c "dotnet test"'),
              30.1, "C:\\Program Files\\dotnet\\dotnet.exe", "test")
        start(agent, 40, powershell, f'-NoProfile -Command "{command}"')
    story.write()
    result = story.json(write_as(dialect, story.feed, story.folder), "span.pcap")
    assert sorted((s["host"].lower(), s["stage"], s["verdict"]) for s in result.sessions) == [
        ("pc-1.corp.example", "lifecycle", "benign"),
        ("pc-2.corp.example", "lifecycle", "suspicious")]
