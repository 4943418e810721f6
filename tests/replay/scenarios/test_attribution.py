"""Whose work an act is, where forks, daemons, reused ids and descriptors stand in the way."""
import pytest

from support.audit_log import AuditLog
from support.clock import HOUR, offset
from support.contract import check_contract, check_live_run
from support.packets import Endpoint
from support.program import Program
from support.story import PRODUCTION, evidence, stages

PUSH = "git push origin main"
FLUSH = "redis-cli -h 127.0.0.1 -p 6379 FLUSHALL"


def hunt(story, *logs):
    """Also plays the logs to two live engines, late and twice, which must come to the same."""
    paths = [*story.write(), *(log.write(story.folder) for log in logs)]
    result = story.json(*paths)
    check_contract(result, story.folder)
    simulator = Program(story.program.path.parent / "tests/simulate_watch")
    for seed, delay in enumerate([5, 600]):
        check_live_run(simulator.run("agenttap.yaml", seed, delay, *paths, cwd=story.folder),
                       result)
    return result


@pytest.fixture
def log():
    """An agent, pid 100, that has started a shell, pid 110."""
    log = AuditLog()
    log.run(0, 100, 50, "claude")
    log.run(10, 110, 100, "sh job.sh")
    return log


def test_a_subshell_is_a_link_and_runs_no_command_itself(story, log):
    log.run(20, 120, 100, f"sh -c '(true; {PUSH})'")
    log.fork(20.1, 120, 121)
    log.fork(20.2, 121, 122)
    log.run(20.2, 122, 121, PUSH)
    session = hunt(story, log).session()
    assert session["counts"] == {"harness": 1, "publish": 1}
    assert "broken-ancestry" not in session["blind_spots"]


@pytest.mark.parametrize("delay", [0, 90])
@pytest.mark.parametrize("adopter", [1, 40])
def test_a_detached_command_is_followed_through_its_fork(story, log, delay, adopter):
    log.fork(11, 110, 111)
    log.exit(11.01, 110)
    log.run(11.02 + delay, 111, adopter, PUSH)
    assert "publish" in hunt(story, log).session()["signals"]


def test_an_id_from_a_pid_namespace_is_not_taken_for_the_hosts(story, log):
    log.run(-100, 60, 50, "bash")
    log.fork(11, 110, 111, result=60)
    log.run(20, 130, 60, PUSH)
    assert hunt(story, log).session()["signals"] == ["harness"]


@pytest.mark.parametrize("parent, broken", [(111, True), (1, True), (60, False)],
                         ids=["unreported fork", "detached", "a shell older than the agent"])
def test_an_unknown_parent_blames_nobody_and_may_be_a_blind_spot(story, log, parent, broken):
    log.run(11, 112, parent, PUSH)
    session = hunt(story, log).session()
    assert session["signals"] == ["harness"]
    assert ("broken-ancestry" in session["blind_spots"]) == broken


@pytest.mark.parametrize("differs, blamed", [(None, True), ("uid", False), ("file", False)])
def test_a_parents_guid_or_image_outranks_its_id(story, differs, blamed):
    agent = story.agent()
    if differs != "file":
        story.feed.records[-1]["process"]["uid"] = "first"
    agent.start(2 * HOUR, PUSH)
    parent = {"pid": agent.pid, "uid": "second" if differs == "uid" else "first"}
    if differs == "file":
        parent = {"pid": agent.pid, "file": {"path": "/usr/bin/zsh"}}
    record = story.feed.records[-1]
    record["process"]["parent_process"] = record["actor"]["process"] = parent
    assert ("publish" in story.signals()) == blamed


@pytest.fixture
def daemon(story):
    client = story.agent("codex")
    client.exits(60)
    return client.start(1, "codex app-server")


def test_a_daemon_works_for_the_run_that_is_live(story, daemon):
    client = story.agent("codex", at=3 * HOUR, on=daemon.host)
    daemon.shell(3 * HOUR + 5, PUSH)
    sessions = story.hunt().sessions
    assert [s["process"]["pid"] for s in sessions if "publish" in s["signals"]] == [client.pid]
    assert len(sessions) == 2


def test_a_daemon_with_no_run_is_a_session_that_ends_with_it(story, daemon):
    daemon.shell(3 * HOUR, PUSH)
    daemon.exits(4 * HOUR)
    session = story.hunt().session(stage="active")
    assert (session["process"]["pid"], offset(session["end"])) == (daemon.pid, 4 * HOUR)


def test_what_else_an_agent_leaves_running_is_no_daemon(story):
    agent = story.agent()
    agent.start(5, "tmux").shell(3 * HOUR, PUSH)
    agent.exits(60)
    assert story.signals() == {"harness"}


def test_printing_a_version_is_inventory_and_no_session(story):
    launcher = story.agent("node /usr/lib/node_modules/@openai/codex/bin/codex.js --version")
    launcher.start(0.2, "codex")
    result = story.hunt()
    assert not result.sessions and not result.alerts


@pytest.mark.parametrize("shown_at", [15, 40], ids=["folder seen before", "folder seen after"])
def test_a_name_relative_to_a_descriptor_is_placed_by_its_folders_inode(story, log, shown_at):
    log.create(shown_at, 110, "/home/ana/shop/out.txt", folder=7)
    log.create(20, 100, "/proc/self/fd/19/.claude", folder=7, inode=8)
    log.create(21, 100, "/proc/self/fd/20/settings.json", folder=8)
    log.create(22, 100, "/proc/self/fd/19/node_modules", folder=7, inode=9)
    log.create(23, 100, "/proc/self/fd/20/index.js", folder=9)
    session = story.json(log.write(story.folder)).session()
    assert "edits" not in session["signals"]
    assert "(/home/ana/shop/.claude/settings.json)" in evidence(session, "tampering")[0]["summary"]


def test_a_reused_inode_does_not_move_an_earlier_write(story, log):
    log.create(20, 100, "/proc/self/fd/19/src", folder=7, inode=8)
    log.create(21, 100, "/proc/self/fd/20/cart.py", folder=8)
    log.create(30, 110, "/home/ana/shop/node_modules", folder=7, inode=8)
    session = story.json(log.write(story.folder)).session()
    assert "(/home/ana/shop/src/cart.py)" in evidence(session, "edits")[0]["summary"]


def calling(story, host, address, times, agent="claude", clock=0.0):
    """A host under auditd, whose feed never gives its address."""
    log = AuditLog(host)
    log.run(times[0] - 2 + clock, 100, 50, agent)
    for at in times:
        log.connect(at + clock - 0.002, 100, story.call(at, address).server)
    return log


def callers(result):
    return {s["host"]: {item["client_ip"] for item in evidence(s, "llm")} for s in result.sessions}


@pytest.mark.parametrize("clock", [0, -1.5, 3])
def test_an_address_is_bound_by_the_connections_that_match(story, clock):
    log = calling(story, "dev-01", "10.20.1.11", [10, 23, 41, 77], clock=clock)
    session = hunt(story, log).session()
    assert (session["host"], session["counts"]["llm"]) == ("dev-01", 4)


def test_two_hosts_that_call_one_provider_at_once_are_told_apart(story):
    logs = [calling(story, "dev-01", "10.20.1.11", [10, 30, 44, 70]),
            calling(story, "dev-02", "10.20.1.12", [10, 30.4, 47, 69], "opencode")]
    assert callers(hunt(story, *logs)) == {"dev-01": {"10.20.1.11"}, "dev-02": {"10.20.1.12"}}


def test_hosts_in_lockstep_bind_nothing(story):
    logs = [calling(story, f"dev-0{i}", f"10.20.1.1{i}", [10, 30, 50]) for i in (1, 2)]
    assert stages(story.json(*story.write(), *(log.write(story.folder) for log in logs))) == [
        ("10.20.1.11", "", "contact"), ("10.20.1.12", "", "contact"),
        ("dev-01", "claude-code", "session"), ("dev-02", "claude-code", "session")]


def test_one_coincidence_does_not_give_a_host_anothers_traffic(story, log):
    for at in 20, 45, 71, 90, 130:
        server = story.call(at, "10.20.1.99").server
    for at in 33, 71, 110, 160:
        log.connect(at, 100, server)
    assert stages(hunt(story, log)) == [("10.20.1.99", "", "contact"),
                                        ("dev-01", "claude-code", "session")]


@pytest.mark.parametrize("closed_at", [None, 30])
def test_a_loopback_port_is_judged_by_where_its_forward_leads(story, closed_at):
    story.config["protected"] = [PRODUCTION]
    host = story.host()
    tunnel = host.start(-60, "ssh -N -L 6379:orders.prod.corp.example:6379 bastion")
    if closed_at:
        tunnel.exits(closed_at)
    story.agent(on=host).shell(60, FLUSH)
    assert (story.hunt().session()["stage"] == "impact") == (not closed_at)


def test_a_script_that_connects_to_a_forwarded_port_reaches_the_asset(story):
    story.config["protected"] = [PRODUCTION]
    host = story.host()
    host.start(-60, "ssh -N -L 5433:orders.prod.corp.example:5432 bastion")
    script = story.agent(on=host).start(20, "python3 migrate.py")
    script.connects(21, Endpoint("127.0.0.1", 40000), Endpoint("127.0.0.1", 5433))
    assert "production" in story.json(*story.write()).session()["signals"]


def test_mcp_servers_are_listed_once_each(story):
    agent = story.active_agent()
    launcher = agent.start(1, "npx -y @modelcontextprotocol/server-filesystem .")
    launcher.shell(2, "mcp-server-filesystem .")
    story.call(3, agent, "mcp.linear.app")
    agent.host.start(4, "uvx mcp-server-git")
    story.call(5, agent.host.start(4, "firefox"), "mcp.notion.com")
    assert story.hunt().session()["mcp_servers"] == ["@modelcontextprotocol/server-filesystem",
                                                     "mcp.linear.app"]


@pytest.mark.parametrize("delay", [-0.01, 0.5], ids=["socket first", "wire first"])
def test_an_agent_that_calls_no_listed_provider_has_its_hosts_named(story, delay):
    agent = story.agent()
    agent.owns(story.call(5, agent.host, "gateway.corp.example"), delay)
    story.call(6, agent.start(6, "curl https://wiki.corp.example"), "wiki.corp.example")
    agent.writes(20, "cart.py")
    summary = story.json(*story.write()).session()["summary"]
    assert "gateway.corp.example" in summary and "wiki" not in summary


def test_a_host_is_blamed_again_once_it_has_left_a_resolvers_address(story):
    story.config["hosts"] = [{"address": "10.20.0.53", "role": "resolver"}]
    host = story.host(address="10.20.0.53")
    script = host.start(0, "python3 batch.py")
    script.looks_up(10, "api.mistral.ai")
    host.address = "10.20.1.11"
    script.looks_up(HOUR, "api.openai.com")
    assert story.json(*story.write()).session()["providers"] == ["openai"]
