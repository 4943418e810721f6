"""Proxies' logs, agents' own telemetry, and the logs of databases, clouds and clusters."""
import json

import pytest

from support.clock import EPOCH, MINUTE
from support.decoding import decode_bytes
from support.other_sources import (claude_ran, claude_says, cloudtrail, kubernetes, otlp,
                                   postgresql, zscaler)
from support.story import ADDRESS, ANTHROPIC, PRODUCTION, evidence, stages

NAT = "198.51.100.9"
DELETE_DATABASE = "aws rds delete-db-instance --db-instance-identifier orders-live"


def test_people_at_home_share_an_address_and_are_told_apart_by_device(story):
    story.unnamed_feed("proxy",
                       [zscaler(10, "ana", ANTHROPIC, 50000), zscaler(10, "ana", ANTHROPIC, 7000),
                        zscaler(10, "ben", ANTHROPIC, 900),
                        zscaler(20, "ben", ANTHROPIC, 80000, "Blocked")])
    result = story.hunt()
    assert sorted((s["host"], s["user"], s["bytes_out"]) for s in result.sessions) == [
        ("ana", "ana@corp.example", 57000), ("ben", "ben@corp.example", 900)]
    assert "Zq8" not in result.stdout


@pytest.mark.parametrize("method, url", [
    ("POST", {"hostname": ANTHROPIC, "path": "/v1/messages"}),
    ("POST", {"url_string": f"https://{ANTHROPIC}/v1/messages?key=Zq8"}),
    ("CONNECT", {"hostname": ANTHROPIC})])
def test_ocsf_http_activity_gives_the_user_and_the_bytes(story, method, url):
    story.unnamed_feed("proxy", [{
        "class_uid": 4002, "time": round((EPOCH + 10) * 1000), "device": {"hostname": "proxy-1"},
        "http_request": {"http_method": method, "url": url},
        "src_endpoint": {"ip": ADDRESS, "port": 50000, "owner": {"name": "ana"}},
        "dst_endpoint": {"ip": "203.0.113.10", "port": 443},
        "traffic": {"bytes_out": 50000, "bytes_in": 700}}])
    result = story.hunt()
    session = result.session()
    assert (session["host"], session["user"]) == (ADDRESS, "ana")
    assert (session["bytes_out"], session["bytes_in"]) == (50000, 700)
    assert session["providers"] == ["anthropic"] and "Zq8" not in result.stdout


def test_a_device_at_home_takes_no_name_from_the_sites_host_with_its_address(story):
    story.capture.lookup(9, "192.168.1.20", ANTHROPIC, ["203.0.113.10"])
    story.unnamed_feed("proxy", [zscaler(10, "ana", "", 50000)])
    assert [session["host"] for session in story.hunt().sessions] == ["192.168.1.20"]


def test_devices_that_are_refused_in_the_same_second_each_cite_their_own_record(story):
    story.unnamed_feed("proxy", [zscaler(10, device, ANTHROPIC, 900, "Blocked")
                                 for device in ("ana", "ben")])
    assert {session["host"]: [item["record"] for item in session["evidence"]]
            for session in story.hunt().sessions} == {"ana": [1], "ben": [2]}


def test_a_proxys_record_joins_the_agent_on_that_device(story):
    story.agent()
    story.unnamed_feed("proxy", [zscaler(10, "DEV-01", ANTHROPIC, 50000)])
    session = story.hunt().session()
    assert (session["stage"], session["user"], session["bytes_out"]) == ("active", "ana", 50000)


def test_telemetry_alone_carries_a_story_to_impact(story):
    story.config["protected"] = [PRODUCTION]
    story.unnamed_feed("dev-01", [
        claude_says(0, "user_prompt", prompt="Zq8 fix it"),
        claude_says(1, "mcp_server_connection", status="connected", server_name="jira"),
        claude_says(2, "tool_decision", decision="reject", tool_name="WebFetch"),
        claude_says(3, "tool_result", tool_name="Edit", success="true",
                    tool_input={"file_path": "/home/ana/shop/cart.py", "new_string": "Zq8"}),
        claude_ran(4, "cd shop && pytest -q && git push origin main"),
        claude_says(5, "tool_decision", decision="accept", permission_mode="bypassPermissions"),
        claude_ran(6, "PGPASSWORD=Zq8 psql -h db.prod.corp.example -c 'DROP TABLE orders'"),
        claude_says(7, "user_prompt", session="s2")])
    result = story.hunt()
    assert stages(result) == [("dev-01", "claude-code", "impact"),
                              ("dev-01", "claude-code", "session")]
    session = result.session(stage="impact")
    assert set(session["signals"]) >= {"edits", "validation", "publish", "overprivileged",
                                       "destructive"}
    assert (session["user"], session["mcp_servers"]) == ("ana@corp.example", ["jira"])
    assert "no-endpoint-telemetry" in session["blind_spots"] and "Zq8" not in result.stdout
    assert any("refused the use of a tool (WebFetch)" in item["summary"]
               for item in evidence(session, None))


def test_each_file_of_a_patch_counts(story):
    patch = ("*** Begin Patch\n*** Update File: a.py\n"
             "*** Add File: AGENTS.md\n+x\n*** Update File: b.py\n")
    story.unnamed_feed("dev-01", [otlp({"service.name": "codex_exec"}, (1, {
        "event.name": "codex.tool_result", "conversation.id": "c1", "tool_name": "apply_patch",
        "success": True, "arguments": patch}))])
    assert story.hunt().session()["counts"] == {"harness": 1, "instructions": 1, "edits": 2}


@pytest.mark.parametrize("said, listed", [
    ("codex_tui", []), ("files, codex_tui, jira", ["files", "jira"]),
    ("codex_tui_extra,codex_tui", ["codex_tui_extra"])])
def test_the_terminal_of_codex_is_no_mcp_server(story, said, listed):
    start = {"event.name": "codex.conversation_starts", "conversation.id": "c1",
             "mcp_servers": said, "sandbox_policy": "danger-full-access"}
    call = {"event.name": "codex.tool_result", "conversation.id": "c1", "mcp_server": "codex_tui"}
    story.unnamed_feed("dev-01", [otlp({"service.name": "codex_exec"}, (1, start), (2, call))])
    session = story.hunt().session()
    assert session.get("mcp_servers", []) == listed and "overprivileged" in session["signals"]


def test_telemetry_adds_to_the_session_of_a_feed_and_counts_nothing_twice(story):
    story.agent().start(10, "pytest -q")
    story.unnamed_feed("dev-01", [
        claude_ran(11, "pytest -q"),
        claude_says(12, "tool_decision", decision="accept", permission_mode="bypassPermissions")])
    session = story.hunt().session()
    assert session["counts"] == {"harness": 1, "validation": 1, "overprivileged": 1}
    assert session["user"] == "ana"


def test_the_word_of_an_approved_agent_clears_no_traffic(story):
    story.approve(agent="claude-code")
    story.config["hosts"] = [{"address": ADDRESS, "name": "dev-01"}]
    story.unnamed_feed("dev-01", [claude_says(0, "user_prompt")])
    story.capture.tls(10, ADDRESS, ANTHROPIC).agent_loop().close()
    assert story.hunt().session(agent="unknown")["verdict"] == "suspicious"


def test_telemetry_without_commands_says_what_to_set(story):
    story.unnamed_feed("dev-01", [claude_says(0, "user_prompt"),
                                  claude_says(1, "tool_result", tool_name="Bash")])
    assert "OTEL_LOG_TOOL_DETAILS" in story.json(*story.write(), status=3).stderr


def database_connection(story, owner):
    story.config["protected"] = [PRODUCTION]
    return owner.owns(story.capture.tls(20, ADDRESS, "db.prod.corp.example", "10.90.0.7", 5432)
                      .exchange(300, 300))


@pytest.mark.parametrize("after", [1, 30 * MINUTE])
@pytest.mark.parametrize("result", ["succeeded", "failed"])
def test_a_databases_log_shows_what_tls_hid(story, result, after):
    client = database_connection(story, story.agent().start(19, "python3 migrate.py")).client
    drop = "DROP TABLE orders; SELECT 'Zq8'"
    story.unnamed_feed("db", [postgresql(20 + after, client, drop),
                              postgresql(20.1 + after, client, drop, result)])
    hunted = story.hunt()
    session = hunted.session()
    [item] = evidence(session, "destructive")
    assert (session["stage"], item["result"], item["source"]) == ("impact", result, "db.jsonl")
    assert session["assets"][0]["harmed"] == (result == "succeeded") and "Zq8" not in hunted.stdout


@pytest.mark.parametrize("whose", ["a person's", "another port's"])
def test_a_statement_that_is_not_the_agents_blames_nobody(story, whose):
    agent = story.agent()
    owner = agent.host.start(19, "psql") if whose == "a person's" else agent.start(19, "psql")
    address, port = database_connection(story, owner).client
    story.unnamed_feed("db", [postgresql(21, (address, port + (whose != "a person's")),
                                         "DROP TABLE orders", "succeeded")])
    assert "destructive" not in story.hunt().session()["signals"]


@pytest.mark.parametrize("address", [ADDRESS, NAT])
@pytest.mark.parametrize("command, record, result", [
    (DELETE_DATABASE, lambda address: cloudtrail(21, address, "orders-live"), "succeeded"),
    (DELETE_DATABASE, lambda address: cloudtrail(21, address, "orders-live", "AccessDenied"),
     "failed"),
    (DELETE_DATABASE, lambda address: cloudtrail(21, address, "orders"), "attempted"),
    (DELETE_DATABASE, lambda address: cloudtrail(200, address, "orders-live"), "attempted"),
    ("kubectl delete namespace shop", lambda address: kubernetes(21, address, "shop"), "succeeded"),
    ("kubectl delete namespace shop", lambda address: kubernetes(21, address, "shop", 403),
     "failed"),
])
def test_a_servers_record_gives_a_command_its_result(story, address, command, record, result):
    story.agent().start(20, command)
    story.unnamed_feed("server", [record(address)])
    session = story.hunt().session()
    assert [item["result"] for item in evidence(session, "destructive")] == [result] * (
        1 + (result != "attempted"))
    assert session["counts"]["destructive"] == 1


def test_a_record_from_another_hosts_address_gives_no_result(story):
    story.agent().start(20, DELETE_DATABASE)
    story.unnamed_feed("server", [cloudtrail(21, story.host().address, "orders-live")])
    assert [item["result"]
            for item in evidence(story.hunt().session(), "destructive")] == ["attempted"]


def test_a_servers_log_alone_gives_no_session_and_no_complaint(story):
    story.unnamed_feed("server", [cloudtrail(21, NAT, "orders-live"),
                                  postgresql(22, (ADDRESS, 41001), "SELECT 1")])
    result = story.hunt()
    assert not result.sessions and result.coverage["inputs"][0]["used"] == 2


@pytest.mark.parametrize("others, name, host", [
    (125, "dev-01", "dev-01"), (126, "dev-01", "given"), (0, "d" * 1025, "given")],
    ids=["fits", "too many", "too long"])
def test_a_resource_is_read_only_up_to_its_limits(agenttap, others, name, host):
    """It is read again with each record, so a large one would stall the engine."""
    request = claude_ran(0, "pytest")
    pairs = [*((f"key{number}", "x") for number in range(others)), ("host.name", name)]
    request["resourceLogs"][0]["resource"]["attributes"] += [
        {"key": key, "value": {"stringValue": text}} for key, text in pairs]
    events = decode_bytes(agenttap, json.dumps(request).encode(), "given").of_type("event")
    assert {event["host"] for event in events} == {host}
