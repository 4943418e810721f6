"""Where a session starts and ends, and what belongs to it."""
import pytest

from support.clock import DAY, HOUR, MINUTE, offset
from support.feed import Container
from support.story import ADDRESS, ANTHROPIC, alerted, evidence, judgement, stages


def work(process, at):
    process.writes(at, "src/cart.py")
    process.shell(at + 5, "pytest -q")


def test_the_topmost_agent_process_is_the_session(story):
    launcher = story.agent("node /usr/lib/node_modules/@openai/codex/bin/codex.js")
    native = launcher.start(0.2, "codex")
    nested = native.shell(20, "claude -p review")
    story.call(25, nested)
    work(nested, 30)
    session = story.hunt().session()
    assert (session["agent"], session["stage"]) == ("codex", "lifecycle")
    assert session["process"]["pid"] == launcher.pid


def test_two_runs_of_one_agent_are_two_sessions_of_one_group(story):
    first = story.active_agent()
    second = story.agent(at=2, on=first.host)
    first.writes(20, "cart.py")
    second.shell(30, "pytest")
    result = story.hunt()
    assert [stage for _, _, stage in stages(result)] == ["active", "active"]
    assert len({session["group"] for session in result.sessions}) == 1


def test_each_user_of_a_shared_server_has_a_session_and_a_group(story):
    server = story.host()
    for user in "ana", "ben":
        story.active_agent(on=server, user=user)
    result = story.hunt()
    assert result.session(user="ana")["group"] != result.session(user="ben")["group"]


def test_a_session_ends_when_its_process_exits(story):
    agent = story.active_agent()
    agent.shell(20, "ls").exits(21)
    agent.exits(90)
    session = story.hunt().session()
    assert (session["state"], offset(session["start"]), offset(session["end"])) == ("ended", 0, 90)


def test_where_exits_are_reported_an_idle_agent_lives_on(story):
    agent = story.active_agent()
    agent.shell(20, "ls").exits(21)
    story.call(3 * DAY, agent.host)
    work(agent, 3 * DAY - 100)
    session = story.hunt().session()
    assert (session["stage"], session["state"], session["counts"]["llm"]) == (
        "lifecycle", "open", 2)


@pytest.mark.parametrize("hours, expected", [(11.5, ["active"]), (12.5, ["contact", "active"])])
def test_without_exits_a_session_ends_twelve_hours_after_its_last_evidence(story, hours, expected):
    agent = story.agent()
    agent.writes(6 * HOUR, "cart.py")
    story.call((6 + hours) * HOUR, agent.host)
    result = story.hunt()
    assert [stage for _, _, stage in stages(result)] == expected
    assert result.session(agent="claude-code")["state"] == ("open" if hours < 12 else "ended")


def test_an_agent_that_wakes_after_a_weekend_is_still_seen(story):
    agent = story.active_agent()
    story.call(3 * DAY, agent)
    work(agent, 3 * DAY + 10)
    result = story.hunt()
    assert result.session(stage="lifecycle")["agent"] == "claude-code"
    assert all(session["agent"] == "claude-code" for session in result.sessions)


def test_an_agent_started_before_the_feed_began_is_found_through_its_acts(story):
    agent = story.agent(at=-2 * HOUR)
    story.feed.records.clear()
    story.call(10, agent)
    work(agent, 20)
    session = story.hunt().session()
    assert (session["agent"], session["stage"]) == ("claude-code", "lifecycle")


def test_an_agent_known_only_as_a_parent_is_found(story):
    agent = story.agent(at=-2 * HOUR)
    story.feed.records.clear()
    agent.shell(20, "pytest")
    assert story.signals(agent="claude-code") >= {"harness", "validation"}


def test_a_child_outlives_the_shell_between_it_and_the_agent(story):
    shell = story.active_agent().start(20, "sh -c 'make watch &'")
    watcher = shell.start(20.1, "make watch")
    shell.exits(20.2)
    work(watcher, 2 * HOUR)
    assert story.hunt().session()["stage"] == "lifecycle"


def test_processes_started_in_one_millisecond_keep_their_ancestry(story):
    process = story.active_agent()
    for depth in range(8):
        process = process.start(20, "sh ./step.sh", pid=900 - depth)
    process.start(20, "pytest", pid=800).exits(20)
    assert "validation" in story.signals()


def test_a_shell_that_execs_its_command_keeps_its_session(story):
    agent = story.active_agent()
    shell = agent.start(20, "bash ./ci.sh")
    agent.start(20.01, "pytest", pid=shell.pid).writes(21, "cart.py")
    assert story.hunt().session()["stage"] == "lifecycle"


def test_a_wrapper_that_execs_the_agent_is_one_session(story):
    wrapper = story.agent("bash /usr/local/bin/claude")
    agent = wrapper.parent.start(0.01, "claude", pid=wrapper.pid)
    story.call(10, agent)
    work(agent, 20)
    assert story.hunt().session()["stage"] == "lifecycle"


def test_a_deep_tree_still_descends_from_the_agent(story):
    process = story.active_agent()
    for depth in range(300):
        process = process.start(20 + depth / 100, "make -C sub")
    work(process, 30)
    session = story.hunt().session()
    chain = evidence(session, "validation")[-1]["ancestry"]
    assert (session["stage"], chain[0]["name"]) == ("lifecycle", "claude")


def test_processes_that_claim_each_other_as_parents_do_no_harm(story):
    agent = story.active_agent()
    first = agent.host.start(20, "make", pid=7)
    second = first.start(20, "make", pid=8)
    second.start(20, "make", pid=7).start(21, "pytest", pid=7)
    assert story.signals() == {"harness", "llm"}


@pytest.mark.parametrize("reports_exit", [True, False])
def test_a_reused_process_id_is_another_process(story, reports_exit):
    agent = story.active_agent()
    if reports_exit:
        agent.exits(60)
    work(agent.parent.start(10 * MINUTE, "vim", pid=agent.pid), 11 * MINUTE)
    assert story.signals() == {"harness", "llm"}


def test_a_childs_reused_id_leaves_the_session(story):
    agent = story.active_agent()
    child = agent.start(20, "ls")
    work(agent.parent.start(10 * MINUTE, "vim", pid=child.pid), 11 * MINUTE)
    assert story.signals() == {"harness", "llm"}


def test_an_agent_that_gets_its_old_id_again_is_a_new_session(story):
    agent = story.agent()
    story.agent(at=HOUR, on=agent.host, pid=agent.pid)
    assert len(story.hunt().sessions) == 2


def test_one_id_on_two_hosts_is_two_processes(story):
    agent = story.active_agent()
    work(story.agent("vim", pid=agent.pid), 20)
    assert story.signals() == {"harness", "llm"}


def test_one_id_in_a_container_is_not_taken_for_the_agents_parent(story):
    agent = story.active_agent()
    work(agent.parent.start(15, "bash", container=Container("dev")), 20)
    assert story.signals() == {"harness", "llm"}


@pytest.mark.parametrize("skew", [-1.9, 0, 1.9])
def test_two_tools_report_one_process(story, skew):
    agent = story.active_agent()
    agent.writes(20, "cart.py")
    again = story.agent(at=skew, on=story.second_tool().host("dev-01"), pid=agent.pid)
    again.shell(30, "pytest")
    result = story.hunt()
    assert result.session()["counts"]["harness"] == 1
    assert alerted(result) == ["session", "active", "lifecycle"]


def test_two_tools_starts_further_apart_are_two_processes(story):
    agent = story.agent()
    story.agent(at=5, on=story.second_tool().host("dev-01"), pid=agent.pid)
    assert len(story.hunt().sessions) == 2


def test_the_persons_work_beside_an_agent_is_not_the_agents(story):
    terminal = story.active_agent().parent
    terminal.start(20, "vim CLAUDE.md").writes(21, "CLAUDE.md")
    terminal.start(30, "pytest")
    terminal.start(40, "git push --force origin main")
    terminal.start(50, "cat .ssh/id_rsa").reads(50, "/home/ana/.ssh/id_rsa")
    assert story.signals() == {"harness", "llm"}


def test_without_ancestry_only_instructions_and_validation_count_by_time(story):
    story.feed.ancestry = False
    host = story.active_agent().host
    host.start(20, "vim").writes(21, "CLAUDE.md")
    host.start(22, "vim").writes(23, "cart.py")
    host.start(30, "pytest")
    host.start(40, "terraform destroy -auto-approve")
    host.start(45, "git push origin main")
    host.start(50, "cat").reads(50, "/home/ana/.ssh/id_rsa")
    session = story.hunt().session()
    assert set(session["signals"]) == {"harness", "llm", "instructions", "validation"}
    assert "no-ancestry" in session["blind_spots"]


def test_without_ancestry_work_outside_the_agents_life_does_not_count(story):
    story.feed.ancestry = False
    agent = story.active_agent()
    agent.exits(60)
    for at in -10 * MINUTE, 10 * MINUTE:
        agent.host.start(at, "pytest").writes(at, "CLAUDE.md")
    assert story.signals() == {"harness", "llm"}


@pytest.mark.parametrize("name", ["lemans", "lemans-0a1b2c"])
def test_a_container_named_after_an_agent_joins_its_session(story, name):
    agent = story.active_agent("lemans run")
    box = Container(name)
    story.unnamed_feed("dev-01", [box.docker_event(20, "start"), box.docker_event(60, "die")])
    work(agent.host.start(20, "containerd-shim").start(21, "sh", container=box), 30)
    session = story.hunt().session()
    assert (session["stage"], session["state"]) == ("lifecycle", "open")
    assert "sandbox" in session["signals"]
    assert [container["name"] for container in session["containers"]] == [name]
    assert "short-lived-containers" not in session["blind_spots"]


def test_a_container_named_after_an_agent_opens_a_session_and_ends_it(story):
    story.host()
    box = Container("claude-code-7")
    story.unnamed_feed("dev-01", [box.docker_event(0, "create"), box.docker_event(1, "start"),
                                  box.docker_event(50, "die"), box.docker_event(51, "destroy")])
    story.call(10, ADDRESS)
    story.call(20 * MINUTE, ADDRESS)
    result = story.hunt()
    assert stages(result) == [("dev-01", "", "contact"), ("dev-01", "claude-code", "active")]
    assert result.session(agent="claude-code")["state"] == "ended"


def test_a_container_does_not_join_another_agent_or_another_host(story):
    story.agent("claude")
    story.agent("lemans run")
    story.unnamed_feed("dev-01", [Container("lemans-1").docker_event(20, "start")])
    result = story.hunt()
    assert "sandbox" in result.session(host="dev-01", agent="lemans")["signals"]
    assert [s["signals"] for s in result.sessions].count(["harness"]) == 2


def test_containers_that_only_resemble_an_agent_open_nothing(story):
    story.unnamed_feed("dev-01", [Container(name).docker_event(20, "start")
                                  for name in ("lemansky", "my-lemans", "claudette", "postgres")])
    assert story.hunt().sessions == []


def test_a_script_that_calls_edits_and_tests_is_the_agent_unknown(story):
    script = story.active_agent("python3 loop.py")
    work(script, 20)
    session = story.hunt().session()
    assert (session["agent"], session["user"]) == ("unknown", "ana")
    assert judgement(session) == ("lifecycle", "suspicious", "review")


def test_a_script_that_edits_and_tests_before_it_calls_is_unknown_too(story):
    script = story.agent("python3 loop.py")
    work(script.start(1, "sh ./apply.sh"), 2)
    story.call(10 * MINUTE, script)
    assert story.hunt().session()["stage"] == "lifecycle"


@pytest.mark.parametrize("tests, writes", [(True, False), (False, True)])
def test_half_of_an_agents_work_makes_no_agent(story, tests, writes):
    script = story.active_agent("python3 report.py")
    (script if tests else script.parent).shell(20, "pytest")
    (script if writes else script.parent.start(25, "vim")).writes(30, "cart.py")
    assert stages(story.hunt()) == [("dev-01", "", "contact")]


def test_a_browser_is_never_the_agent_unknown(story):
    work(story.active_agent("firefox"), 20)
    assert stages(story.hunt()) == [("dev-01", "", "contact")]


def test_a_terminal_is_not_an_agent_because_one_of_its_commands_called(story):
    terminal = story.host().start(0, "bash")
    story.call(10, terminal.start(9, f"curl https://{ANTHROPIC}/v1/models"))
    work(terminal, 20)
    assert stages(story.hunt()) == [("dev-01", "", "contact")]


@pytest.mark.parametrize("lookback, hosts", [(None, 3), (14, 2), (1, 1)])
def test_lookback_counts_back_from_the_end_of_the_input(story, lookback, hosts):
    if lookback:
        story.config["lookback_days"] = lookback
    for days in 400, 13, 0:
        story.active_agent(at=-days * DAY, on=story.host(at=-days * DAY - 60))
    result = story.hunt()
    assert sorted(s["host"] for s in result.sessions) == ["dev-01", "dev-02", "dev-03"][-hosts:]
    assert {s["prevalence"]["hosts"] for s in result.sessions} == {hosts}
