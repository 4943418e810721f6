"""What a connection is called, and whose it is."""
import pytest

from support import messages
from support.capture import address_of
from support.clock import HOUR, MINUTE, offset
from support.packets import ACK, PSH, Endpoint, tcp_frame
from support.story import ADDRESS, ANTHROPIC, MISTRAL, OPENAI, evidence, judgement, stages

SHARED = address_of(ANTHROPIC)


def connections(session):
    return [item for item in evidence(session, "llm") if item.get("transport") == "tcp"]


@pytest.mark.parametrize("shown", [None, "cloudflare-ech.com"])
@pytest.mark.parametrize("minutes, named", [(0.1, True), (55, True), (65, False)])
def test_a_lookup_of_the_last_hour_names_a_hidden_connection(story, shown, minutes, named):
    story.agent()
    story.capture.lookup(10, ADDRESS, ANTHROPIC, aliases=["edge.cdn.example"])
    story.capture.connect(10 + minutes * MINUTE, ADDRESS, SHARED).handshake(shown, ech=bool(shown))
    found = [(item["name"], item["named_by"]) for item in connections(story.hunt().session())]
    assert found == [(ANTHROPIC, "dns")] * named


def test_a_lookup_in_a_feed_names_a_socket_in_that_feed(story):
    agent = story.agent()
    browser = agent.parent.start(1, "firefox")
    agent.parent.start(2, "systemd-resolved").looks_up(9, ANTHROPIC, [SHARED])
    browser.connects(10, Endpoint(ADDRESS, 50000), Endpoint(SHARED, 443))
    assert stages(story.hunt()) == [("dev-01", "", "contact"), ("dev-01", "claude-code", "session")]


def test_another_clients_lookup_names_nothing(story):
    story.agent()
    story.capture.lookup(10, "10.20.1.99", ANTHROPIC)
    story.capture.connect(11, ADDRESS, SHARED).handshake(None)
    assert story.hunt().session(host="dev-01")["stage"] == "session"


def test_the_latest_lookup_of_a_shared_address_names_the_connection(story):
    story.agent()
    story.capture.lookup(10, ADDRESS, ANTHROPIC)
    story.capture.lookup(600, ADDRESS, "blog.example", [SHARED])
    story.capture.connect(601, ADDRESS, SHARED).handshake(None)
    assert connections(story.hunt().session()) == []


@pytest.mark.parametrize("ech", [False, True])
def test_a_visible_name_wins_over_a_lookup(story, ech):
    story.agent()
    story.capture.lookup(10, ADDRESS, ANTHROPIC)
    story.capture.tls(11, ADDRESS, "blog.example", SHARED, ech=ech)
    assert connections(story.hunt().session()) == []


def test_a_visible_provider_wins_over_an_innocent_lookup(story):
    story.capture.lookup(10, ADDRESS, "blog.example", [SHARED])
    story.call(11, ADDRESS)
    assert connections(story.hunt().session())[0]["named_by"] == "wire"


@pytest.mark.parametrize("longer_first", [False, True])
def test_of_two_segments_at_one_byte_the_longer_wins(story, longer_first):
    client, server = Endpoint(ADDRESS, 50000), Endpoint(SHARED, 443)
    hellos = [messages.client_hello("decoy.example")[:40], messages.client_hello(ANTHROPIC)]
    for at, hello in enumerate(reversed(hellos) if longer_first else hellos):
        story.capture.add(at, tcp_frame(client, server, 1, 1, PSH | ACK, hello, ident=at))
    assert story.hunt().session()["providers"] == ["anthropic"]


def test_a_host_header_names_a_connection_on_any_port(story):
    story.capture.connect(10, ADDRESS, SHARED, 8081).send(
        messages.http_request("API.Anthropic.com.:8081"))
    assert connections(story.hunt().session())[0]["name"] == ANTHROPIC


@pytest.mark.parametrize("delay", [-0.5, 0, 2, 45])
def test_traffic_goes_to_its_owner_whatever_the_rules_list(story, delay):
    claude = story.agent()
    story.agent("codex", at=5, on=claude.host)
    claude.owns(story.call(10, ADDRESS, OPENAI), delay)
    result = story.hunt()
    assert stages(result) == [("dev-01", "claude-code", "active"), ("dev-01", "codex", "session")]


def test_a_descendants_traffic_is_the_agents(story):
    claude = story.agent()
    story.agent("codex", at=5, on=claude.host)
    story.call(10, claude.shell(8, "python3 review.py"), OPENAI)
    assert story.hunt().session(stage="active")["agent"] == "claude-code"


def test_a_socket_record_without_a_local_end_still_names_the_owner(story):
    browser = story.agent().parent.start(1, "firefox")
    call = story.call(10, ADDRESS)
    del browser.connects(10, call.client, call.server)["src_endpoint"]
    assert story.hunt().session(agent="claude-code")["stage"] == "session"


def test_a_port_used_again_has_a_new_owner(story):
    agent = story.agent()
    browser = agent.parent.start(1, "firefox")
    for at, owner in (10, browser), (20 * MINUTE, agent), (40 * MINUTE, browser):
        owner.owns(story.capture.tls(at, ADDRESS, ANTHROPIC, client_port=50000).close())
    result = story.hunt()
    assert result.session(agent="claude-code")["counts"]["llm"] == 1
    assert result.session(agent=None)["counts"]["llm"] == 2


def test_owners_of_connections_made_at_once_are_told_apart_by_port(story):
    agent = story.agent()
    browser = agent.parent.start(1, "firefox")
    story.call(10, browser)
    mine = story.call(10.001, agent)
    story.call(10.002, browser)
    [call] = connections(story.hunt().session(agent="claude-code"))
    assert call["client_port"] == mine.client.port


def test_a_script_that_owns_its_traffic_does_not_lend_it_to_the_agent(story):
    story.call(10, story.agent().parent.start(1, "python3 summarise.py"))
    result = story.hunt()
    assert result.session(agent="claude-code")["stage"] == "session"
    assert judgement(result.session(agent=None)) == ("contact", "inconclusive", "review")


@pytest.mark.parametrize("pause, stage", [(0.05, "session"), (55, "session"), (70, "active")])
def test_a_lookup_goes_with_the_connection_within_a_minute(story, pause, stage):
    browser = story.agent().parent.start(1, "firefox")
    story.capture.lookup(10, ADDRESS, ANTHROPIC)
    story.call(10 + pause, browser)
    assert story.hunt().session(agent="claude-code")["stage"] == stage


def test_both_address_lookups_go_with_the_connection(story):
    browser = story.agent().parent.start(1, "firefox")
    story.capture.lookup(10, ADDRESS, ANTHROPIC)
    story.capture.lookup(10.001, ADDRESS, ANTHROPIC, ["2001:db8:9::1"])
    story.call(10.1, browser)
    result = story.hunt()
    assert result.session(agent="claude-code")["stage"] == "session"
    assert result.session(agent=None)["verdict"] == "potentially_benign"


def test_a_lookup_without_an_answer_counts(story):
    story.capture.datagram(10, Endpoint(ADDRESS, 50000), Endpoint("10.20.0.53", 53),
                           messages.dns_query(ANTHROPIC))
    assert story.hunt().session()["providers"] == ["anthropic"]


def test_a_lookup_in_a_feed_belongs_to_the_process_that_made_it(story):
    agent = story.agent()
    agent.looks_up(10, ANTHROPIC)
    agent.parent.start(1, "firefox").looks_up(20, OPENAI)
    result = story.hunt()
    assert result.session(agent="claude-code")["providers"] == ["anthropic"]
    assert result.session(agent=None)["verdict"] == "potentially_benign"


@pytest.mark.parametrize("path", [
    "/Applications/Docker.app/Contents/MacOS/com.docker.backend", "/usr/bin/slirp4netns",
    "C:\\Program Files\\WSL\\wslrelay.exe", "/usr/sbin/tailscaled", "/usr/sbin/openvpn",
    "/usr/lib/systemd/systemd-resolved", "/usr/sbin/mDNSResponder", "/usr/sbin/dnsmasq"])
def test_a_forwarder_is_no_owner(story, path):
    forwarder = story.agent().host.start(-100, "forwarder", path=path)
    story.call(10, forwarder)
    assert stages(story.hunt()) == [("dev-01", "claude-code", "active")]


def test_a_forwarder_explains_nothing(story):
    story.call(10, story.host().start(0, "tailscaled"))
    assert judgement(story.hunt().session()) == ("contact", "inconclusive", "review")


def test_unowned_traffic_goes_to_the_agents_whose_rule_lists_the_provider(story):
    host = story.host()
    story.agent("claude", 0, host)
    story.agent("codex", 5, host)
    story.call(10, host, ANTHROPIC)
    story.call(20, host, OPENAI)
    found = {s["agent"]: s["providers"] for s in story.hunt().sessions}
    assert found == {"claude-code": ["anthropic"], "codex": ["openai"]}


@pytest.mark.parametrize("older, newer", [("claude", "codex"), ("codex", "claude")])
def test_unowned_traffic_that_no_rule_lists_goes_to_the_newest(story, older, newer):
    host = story.host()
    story.agent(older, 0, host)
    newest = story.agent(newer, 5, host)
    story.call(10, host, MISTRAL)
    assert story.hunt().session(stage="active")["process"]["pid"] == newest.pid


@pytest.mark.parametrize("at", [-2 * MINUTE, 10 * MINUTE])
def test_unowned_traffic_outside_the_agents_life_is_agentless(story, at):
    story.agent().exits(60)
    story.call(at, ADDRESS)
    assert stages(story.hunt()) == [("dev-01", "", "contact"), ("dev-01", "claude-code", "session")]


def test_unowned_traffic_passes_over_an_agent_that_has_exited(story):
    host = story.host()
    story.agent("codex", 0, host)
    story.agent("claude", 5, host).exits(20)
    story.call(10 * MINUTE, host, ANTHROPIC)
    assert story.hunt().session(stage="active")["agent"] == "codex"


def test_a_host_has_one_agentless_session_until_it_idles_for_an_hour(story):
    for minutes, name in (0, ANTHROPIC), (50, OPENAI), (100, ANTHROPIC), (170, MISTRAL):
        story.call(minutes * MINUTE, ADDRESS, name)
    first, second = sorted(story.hunt().sessions, key=lambda s: s["start"])
    assert (first["providers"], first["state"]) == (["anthropic", "openai"], "ended")
    assert (second["providers"], second["state"]) == (["mistral"], "open")
    assert first["group"] == second["group"]


def test_a_connection_that_stays_open_is_reported_from_its_start(story):
    story.capture.tls(10, ADDRESS, ANTHROPIC).wait(3 * HOUR).exchange(900, 900).close()
    assert 10 <= offset(story.hunt().alerts[0]["time"]) < 11


def test_a_server_is_not_blamed_for_its_clients(story):
    story.config["llm_domains"] = ["llm.corp.example"]
    server = story.host("gpu-1", "10.20.5.5")
    story.capture.tls(10, ADDRESS, "llm.corp.example", server.address).exchange(900, 900)
    assert stages(story.hunt()) == [(ADDRESS, "", "contact")]
