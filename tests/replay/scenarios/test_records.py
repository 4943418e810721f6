"""What a record tells: evidence, prevalence, blind spots, ids and coverage."""
import json

import pytest

from support.capture import Capture, address_of
from support.clock import HOUR, offset
from support.feed import Container
from support.packets import ACK, PSH
from support.story import ADDRESS, ANTHROPIC, evidence


def test_evidence_keeps_the_first_and_last_five(story):
    agent = story.agent()
    for n in range(40):
        agent.writes(100 + n, f"src/part{n}.py")
        story.call(200 + n, agent)
    session = story.hunt().session()
    kept = [*range(5), *range(35, 40)]
    assert [offset(item["time"]) - 100 for item in evidence(session, "edits")] == kept
    assert [round(offset(item["time"])) - 200 for item in evidence(session, "llm")] == kept
    assert session["counts"] == {"harness": 1, "edits": 40, "llm": 40}


def test_a_connections_evidence_needs_no_other_tool(story, agenttap):
    agent = story.agent()
    call = agent.owns(story.capture.tls(10, ADDRESS, ANTHROPIC).exchange(20_000, 7_000).close())
    [item] = evidence(story.hunt().session(), "llm")
    [decoded] = agenttap.decode(story.folder / "span.pcap")
    assert (item["client_ip"], item["client_port"]) == call.client
    assert (item["server_ip"], item["server_port"]) == (address_of(ANTHROPIC), 443)
    assert (item["community_id"], item["ja4"]) == (decoded["community_id"], decoded["ja4"])
    assert 20_000 < item["bytes_out"] < 21_000 and 7_000 < item["bytes_in"] < 8_500
    assert item["sensor"] and item["attribution"]["source"] == "example-edr.jsonl"


def test_a_commands_evidence_needs_no_other_tool(story):
    box = Container("main", "shop:7", "run-7", "agents")
    story.unnamed_feed("dev-01", [box.docker_event(-10, "start")])
    story.agent(container=box).start(20, "make nightly").start(21, "rspec spec/models")
    result = story.hunt()
    item = evidence(result.session(), "validation")[-1]
    assert [process["name"] for process in item["ancestry"]] == ["claude", "make", "rspec"]
    assert (item["process"]["cwd"], item["user"]) == ("/home/ana/shop", "ana")
    assert item["process"]["command_line"] == "rspec spec/models"
    assert (item["container"]["pod"], item["container"]["namespace"]) == ("run-7", "agents")
    line = (story.folder / item["source"]).read_text().split("\n")[item["record"] - 1]
    assert json.loads(line)["process"]["name"] == "rspec"


def test_a_source_is_the_path_as_given_without_its_host(story):
    story.unnamed_feed("dev-01", [Container("lemans-1").docker_event(0, "start")])
    story.write()
    session = story.json("dev-01=./dev-01.jsonl").session()
    assert {item["source"] for item in session["evidence"]} == {"./dev-01.jsonl"}


def test_a_summary_says_who_ran_what_where(story):
    story.active_agent()
    summary = story.hunt().session()["summary"]
    assert all(word in summary for word in ("claude-code", "ana", "dev-01"))


def test_a_span_that_repeats_every_packet_changes_no_count(story):
    story.active_agent()
    story.capture.lookup(500, ADDRESS, ANTHROPIC)
    once = story.hunt().session()
    for time, frame in story.capture.packets():
        story.capture.add(time - story.capture.epoch + 2e-6, frame)
    twice = story.hunt().session()
    assert (twice["counts"], twice["bytes_out"]) == (once["counts"], once["bytes_out"])


def test_a_shell_and_its_command_are_one_act(story):
    story.agent().shell(20, "pytest -q")
    assert story.hunt().session()["counts"]["validation"] == 1


def test_prevalence_counts_hosts_so_far_in_alerts_and_in_all_in_sessions(story):
    hosts = [story.host() for _ in range(4)]
    for hour, host in enumerate([hosts[0], hosts[0], hosts[1], hosts[2], hosts[3]]):
        story.agent("claude", hour * HOUR, host)
    story.agent("aider", 9 * HOUR, hosts[0])
    result = story.hunt()
    assert [(a["prevalence"]["hosts"], a["prevalence"]["rare"]) for a in result.alerts] == [
        (1, True), (1, True), (2, True), (3, False), (4, False), (1, True)]
    assert {(s["agent"], s["prevalence"]["hosts"], offset(s["prevalence"]["first_seen"]))
            for s in result.sessions} == {("claude-code", 4, 0), ("aider", 1, 9 * HOUR)}


def test_one_host_under_two_spellings_counts_once_for_prevalence(story):
    story.agent(on=story.host("dev-01"))
    story.agent("claude", HOUR, story.second_tool().host("DEV-01.corp.example", uid="mdm-9"))
    assert {session["prevalence"]["hosts"] for session in story.hunt().sessions} == {1}


def test_a_fully_seen_session_is_blind_only_to_the_prompts(story):
    agent = story.active_agent()
    agent.writes(20, "cart.py")
    assert story.hunt().session()["blind_spots"] == ["encrypted-prompt-content"]


def test_each_missing_source_is_a_blind_spot_of_its_own_host(story):
    story.active_agent().writes(20, "cart.py")
    story.call(10, story.agent().host)
    story.agent().looks_up(10, ANTHROPIC)
    story.call(10, "10.20.9.9")
    spots = {s["host"]: set(s["blind_spots"]) for s in story.hunt().sessions}
    assert spots["dev-01"] == {"encrypted-prompt-content"}
    assert spots["dev-02"] >= {"no-file-events", "no-socket-owner"}
    assert "no-network-visibility" in spots["dev-03"]
    assert "no-endpoint-telemetry" in spots["10.20.9.9"]


def test_a_feed_that_fell_silent_long_ago_is_no_telemetry(story):
    story.config["hosts"] = [{"address": ADDRESS, "name": "dev-01"}]
    story.host().start(0, "bash")
    story.call(100 * HOUR, ADDRESS)
    assert "no-endpoint-telemetry" in story.hunt().session()["blind_spots"]


def test_a_container_runtime_without_its_events_is_a_blind_spot(story):
    story.agent().host.has_package(-100, "docker-ce", "Docker")
    story.agent().host.has_package(-100, "vim")
    result = story.hunt()
    assert [s["host"] for s in result.sessions if "short-lived-containers" in s["blind_spots"]] == [
        "dev-01"]


def test_encrypted_dns_is_a_blind_spot(story):
    story.call(10, story.agent().host, "dns.google")
    assert "hidden-name" in story.hunt().session()["blind_spots"]


def test_lost_segments_are_a_blind_spot(story):
    connection = story.capture.tls(10, ADDRESS, ANTHROPIC)
    for _ in range(5):
        connection.segment(True, PSH | ACK, bytes(1400), lost=True).exchange(2000, 900)
    connection.close()
    assert "packet-loss" in story.hunt().session()["blind_spots"]


def test_ids_come_from_identity_and_not_from_evidence_or_paths(story):
    agent = story.active_agent()
    first = story.hunt()
    story.call(5, agent)
    agent.writes(20, "cart.py")
    story.feed.tool = "renamed"
    story.agent("aider")
    second = story.hunt()
    assert [r["id"] for r in first.alerts + first.sessions] == [
        r["id"] for r in second.alerts + second.sessions if r["host"] == "dev-01"]


def test_coverage_counts_what_was_read(story):
    story.active_agent()
    story.host()
    story.call(20, "10.20.9.9")
    coverage = story.hunt().coverage
    assert {(i["source"], i["kind"], i["records"], i["error"]) for i in coverage["inputs"]} == {
        ("span.pcap", "capture", len(story.capture), None),
        ("example-edr.jsonl", "feed", len(story.feed.records), None)}
    assert coverage["packets"]["packets"] == len(story.capture)
    assert (offset(coverage["start"]), int(offset(coverage["end"]))) == (-300, 20)
    assert coverage["hosts"] == {"in_feeds": 2, "on_wire": 2, "in_both": 1, "without_feed": 1,
                                 "out_of_scope": 0}


@pytest.mark.parametrize("side", ["capture", "feed"])
def test_one_side_alone_is_a_gap(story, side):
    if side == "capture":
        story.call(10, ADDRESS, "news.example")
    else:
        story.agent("vim")
    assert story.hunt().coverage["gaps"]


def test_a_capture_and_a_feed_from_different_days_are_a_gap(story):
    story.call(10, story.agent("vim").host, "news.example")
    together = story.hunt().coverage["gaps"]
    story.capture = Capture()
    story.call(100 * HOUR, ADDRESS, "news.example")
    assert set(story.hunt().coverage["gaps"]) - set(together)


def test_since_and_until_bound_a_hunt(story):
    for hour in range(3):
        story.active_agent(at=hour * HOUR, on=story.host(at=hour * HOUR - 60))
    result = story.hunt("--since", "2026-10-05T09:30:00Z", "--until", "2026-10-05T12:30:00+02:00")
    assert result.session()["host"] == "dev-02"


def test_a_date_for_until_lasts_through_that_day(story):
    for at in 14 * HOUR, 16 * HOUR:  # either side of midnight
        story.active_agent(at=at, on=story.host(at=at - 60))
    assert story.hunt("--until", "2026-10-05").session()["host"] == "dev-01"


def test_text_gives_coverage_first_and_then_sessions_by_severity(story):
    story.call(5, "10.20.9.9")
    story.active_agent(on=story.host("a-medium"))
    agent = story.active_agent(at=100, on=story.host("b-high"))
    agent.writes(120, "cart.py")
    agent.shell(130, "pytest")
    text = story.run(*story.write()).stdout
    places = [text.index(word) for word in ("span.pcap", "b-high", "a-medium")]
    assert places == sorted(places) and text.rindex("10.20.9.9") > text.rindex("a-medium")
