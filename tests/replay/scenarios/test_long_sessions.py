"""Sessions that outlast the time in which facts are kept whole."""
from support.clock import DAY, HOUR, MINUTE, offset
from support.story import ADDRESS, ANTHROPIC, alerted, evidence, stages


def test_days_of_work_keep_their_counts_and_their_first_and_last_evidence(story):
    agent = story.agent()
    times = range(100, 2 * DAY, 10 * MINUTE)
    for number, at in enumerate(times):
        story.capture.lookup(at, ADDRESS, ANTHROPIC)
        story.call(at + 1, agent if number % 3 else agent.host)
        agent.writes(at + 5, f"src/part{number % 70}.py")
        if at > DAY:
            agent.shell(at + 10, "pytest")
    result = story.hunt()
    session, tests = result.session(), sum(at > DAY for at in times)
    assert session["counts"] == {"harness": 1, "llm": len(times), "edits": len(times),
                                 "validation": tests}
    kept = [offset(item["time"]) - 5 for item in evidence(session, "edits")]
    assert kept == [*times[:5], *times[-5:]]
    assert session["bytes_out"] == len(times) * evidence(session, "llm")[0]["bytes_out"]
    assert len(session["changed_files"]) == 50 and "state-evicted" not in session["blind_spots"]
    assert alerted(result) == ["session", "active", "lifecycle"]
    assert result.alerts[-1]["counts"]["llm"] == len(times) - tests + 1


def test_steady_traffic_for_days_is_one_agentless_session(story):
    times = range(0, 3 * DAY, 40 * MINUTE)
    for at in times:
        story.call(at, ADDRESS)
    assert story.hunt().session()["counts"] == {"llm": len(times)}


def test_a_daemon_that_calls_now_and_then_gives_each_contact_once(story):
    daemon = story.agent("python3 digest.py")
    daemon.shell(1, "ls").exits(2)
    for at in range(10, 2 * DAY, 6 * HOUR):
        story.call(at, daemon)
    assert stages(story.hunt()) == [("dev-01", "", "contact")] * 8


def test_an_agent_that_shared_traffic_with_a_finished_one_keeps_it(story):
    first = story.agent()
    second = story.agent(at=5, on=first.host)
    story.call(10, first.host)
    first.exits(20)
    for at in range(HOUR, DAY, HOUR):
        second.writes(at, "cart.py")
    assert stages(story.hunt()) == [("dev-01", "claude-code", "active")] * 2


def test_a_flood_from_one_agent_is_counted_whole(story):
    agent = story.active_agent()
    for number in range(9000):
        agent.writes(20 + number / 2, f"gen/part{number}.py")
    agent.shell(5000, "terraform destroy")
    session = story.json(*story.write()).session()
    assert session["counts"]["edits"] == 9000 and "destructive" in session["signals"]
    assert "state-evicted" not in session["blind_spots"]


def test_an_agent_is_still_followed_when_its_host_outgrows_the_memory(story):
    story.config["limits"] = {"memory": "64MiB"}
    agent = story.active_agent()
    for number in range(50_000):
        agent.start(20 + number / 2500, "true")
    agent.writes(60, "cart.py")
    agent.shell(70, "pytest")
    result = story.json(*story.write())
    assert result.session()["stage"] == "lifecycle" and result.coverage["engine"]["evictions"]
    assert "state-evicted" in result.session()["blind_spots"]
