"""Which records are one host, and which host an address belongs to."""
import pytest

from support import messages
from support.capture import RESOLVER, address_of
from support.clock import DAY, HOUR, MINUTE
from support.feed import Container
from support.packets import Endpoint
from support.story import ADDRESS, ANTHROPIC, OPENAI, evidence, judgement, stages

PROXY, GATEWAY = "10.20.0.8", "10.20.0.9"


def test_two_laptops_with_one_name_stay_two(story):
    story.agent(on=story.host("ubuntu", uid="laptop-a"))
    story.call(10, story.host("ubuntu", uid="laptop-b"))
    result = story.hunt()
    assert result.session(host_id="laptop-a")["stage"] == "session"
    assert result.session(host_id="laptop-b")["stage"] == "contact"


def test_a_renamed_laptop_is_one_host(story):
    host = story.host("ubuntu", uid="laptop-a")
    agent = story.active_agent(on=host)
    host.name = "dev-ana"
    agent.writes(60, "cart.py")
    agent.shell(70, "pytest")
    session = story.hunt().session()
    assert (session["host_id"], session["host"], session["stage"]) == ("laptop-a", "dev-ana",
                                                                       "lifecycle")


@pytest.mark.parametrize("first, first_id, second, second_id", [
    ("dev-01", None, "DEV-01", None),
    ("dev-01", None, "dev-01.corp.example", None),
    ("DEV-01.Corp.Example", None, "dev-01", None),
    ("dev-01", "edr-7", "dev-01", None),
    ("dev-01", None, "dev-01.corp.example", "mdm-9"),
    ("dev-01", "edr-7", "dev-01", "mdm-9"),
])
@pytest.mark.parametrize("seen_at", [-60, 5])
def test_two_tools_join_by_name(story, first, first_id, second, second_id, seen_at):
    story.agent(on=story.host(first, "", uid=first_id))
    story.second_tool().host(second, ADDRESS, second_id).seen(seen_at)
    story.call(10, ADDRESS)
    assert story.hunt().session()["stage"] == "active"


@pytest.mark.parametrize("first, second", [("build.eu.example", "build.us.example"),
                                           ("dev-1", "dev-10"), ("10.1.1.1", "10.1.1.2")])
def test_names_that_only_start_alike_stay_apart(story, first, second):
    story.agent(on=story.host(first))
    story.call(10, story.host(second))
    assert stages(story.hunt()) == [(first, "claude-code", "session"), (second, "", "contact")]


@pytest.mark.parametrize("names", [("build.eu.example", "build.us.example"), ("build", "build")])
def test_a_name_that_fits_two_hosts_joins_neither(story, names):
    for number, name in enumerate(names):
        story.call(10, story.host(name, uid=f"id-{number}"))
    story.agent(on=story.second_tool().host("build"))
    session = story.hunt().session(agent="claude-code")
    assert session["stage"] == "session"
    assert "ambiguous-host" in session["blind_spots"]


def test_a_sockets_local_address_binds(story):
    agent = story.agent(on=story.host(address=""))
    agent.connects(2, Endpoint(ADDRESS, 50000), Endpoint("10.20.5.5", 22))
    story.call(10, ADDRESS)
    [call] = evidence(story.hunt().session(host="dev-01"), "llm")
    assert call["attribution"]["method"] == "socket"


def test_a_lease_ties_traffic_to_a_feed_that_names_no_address(story):
    story.agent(on=story.host(address=""))
    story.capture.lease(-100, ADDRESS, "DEV-01")
    story.call(10, ADDRESS)
    [call] = evidence(story.hunt().session(agent="claude-code"), "llm")
    assert (call["attribution"]["method"], call["attribution"]["source"]) == ("dhcp", "span.pcap")


@pytest.mark.parametrize("at, host", [(0, "dev-01"), (23.9 * HOUR, "dev-01"),
                                      (24.1 * HOUR, ADDRESS), (-55 * MINUTE, "dev-01"),
                                      (-65 * MINUTE, ADDRESS)])
def test_a_feeds_binding_reaches_a_day_on_and_an_hour_back(story, at, host):
    story.host(at=0)
    story.call(at, ADDRESS)
    assert story.hunt().session()["host"] == host


def test_each_confirmation_renews_a_binding(story):
    host = story.host(at=0)
    for at in range(MINUTE, 50 * MINUTE, MINUTE):
        host.seen(at)
    story.call(DAY + 45 * MINUTE, ADDRESS)
    assert story.hunt().session()["host"] == "dev-01"


@pytest.mark.parametrize("seconds, at, host", [
    (HOUR, 55 * MINUTE, "lab-pi"), (HOUR, 65 * MINUTE, ADDRESS), (7 * DAY, 3 * DAY, "lab-pi")])
def test_a_lease_binds_until_it_ends(story, seconds, at, host):
    story.capture.lease(0, ADDRESS, "lab-pi", seconds)
    story.call(at, ADDRESS)
    assert story.hunt().session()["host"] == host


def test_traffic_follows_an_address_from_holder_to_holder(story):
    for turn, name in enumerate(["first", "second", "third"]):
        story.host(name, ADDRESS, at=turn * 3 * HOUR)
    story.call(3 * HOUR - 1, ADDRESS, ANTHROPIC)  # nearer to the next binding than to its own
    story.call(3 * HOUR + 1, ADDRESS, OPENAI)
    found = {s["host"]: s["providers"] for s in story.hunt().sessions}
    assert found == {"first": ["anthropic"], "second": ["openai"]}


def test_an_address_that_goes_back_to_its_first_holder(story):
    first = story.host("first", ADDRESS, at=0)
    story.host("second", ADDRESS, at=4 * HOUR)
    first.seen(8 * HOUR)
    story.call(5 * HOUR, ADDRESS, ANTHROPIC)
    story.call(9 * HOUR, ADDRESS, OPENAI)
    found = {s["host"]: s["providers"] for s in story.hunt().sessions}
    assert found == {"second": ["anthropic"], "first": ["openai"]}


def test_one_session_follows_its_host_from_cable_to_wireless_to_ipv6(story):
    agent = story.agent()
    addresses = [ADDRESS, "10.21.7.7", "2001:db8:1::11"]
    for step, address in enumerate(addresses):
        agent.host.address = address
        agent.host.seen(step * 100 + 1)
        story.capture.tls(step * 100 + 10, address, ANTHROPIC,
                          "2001:db8:9::1" if ":" in address else None)
    session = story.hunt().session()
    assert (session["counts"]["llm"], sorted(session["addresses"])) == (3, addresses)


def test_declared_hosts_outrank_feeds_and_leases(story):
    story.config["hosts"] = [{"address": ADDRESS, "name": "printer"}]
    story.agent()
    story.capture.lease(1, ADDRESS, "dev-01")
    story.call(10, ADDRESS)
    assert stages(story.hunt()) == [("dev-01", "claude-code", "session"),
                                    ("printer", "", "contact")]


def test_a_declared_name_joins_the_feeds_host(story):
    story.config["hosts"] = [{"address": ADDRESS, "name": "DEV-01.corp.example"}]
    story.agent(on=story.host(address="", uid="edr-7"))
    story.call(10, ADDRESS)
    assert story.hunt().session()["stage"] == "active"


@pytest.mark.parametrize("at, host", [(14 * MINUTE, "dev-01"), (16 * MINUTE, ADDRESS),
                                      (-30, ADDRESS)])
def test_a_binding_in_a_pool_is_short_and_never_reaches_back(story, at, host):
    story.config["hosts"] = [{"address": "10.20.1.0/24", "role": "pool"}]
    story.host(at=0)
    story.call(at, ADDRESS)
    assert story.hunt().session()["host"] == host


@pytest.mark.parametrize("address", ["127.0.0.1", "172.17.0.1", "172.17.0.2"])
def test_loopback_and_bridge_addresses_bind_nothing(story, address):
    story.agent(on=story.host(address=address))
    story.call(10, address)
    assert stages(story.hunt()) == [(address, "", "contact"), ("dev-01", "claude-code", "session")]


def test_a_containers_socket_does_not_bind_its_bridge_address(story):
    worker = story.host().start(0, "node server.js", container=Container("web"))
    worker.connects(1, Endpoint("172.17.0.5", 50000), Endpoint("10.20.5.5", 80))
    story.call(10, "172.17.0.5")
    assert story.hunt().session()["host"] == "172.17.0.5"


def test_an_address_that_two_hosts_keep_claiming_binds_neither(story):
    hosts = [story.host(address="192.168.1.10"), story.host(address="192.168.1.10")]
    for minute in range(20):
        hosts[minute % 2].seen(minute * MINUTE)
    story.call(15.5 * MINUTE, "192.168.1.10")
    session = story.hunt().session()
    assert session["host"] == "192.168.1.10"
    assert {"shared-address", "ambiguous-host"} & set(session["blind_spots"])


def test_a_resolver_is_not_blamed_for_its_clients_lookup(story):
    story.config["hosts"] = [{"address": RESOLVER, "name": "ns1", "role": "resolver"}]
    story.capture.lookup(10, ADDRESS, ANTHROPIC)
    story.capture.lookup(10.001, RESOLVER, ANTHROPIC, resolver="198.51.100.53")
    story.capture.lookup(500, RESOLVER, OPENAI, resolver="198.51.100.53")
    result = story.hunt()
    assert stages(result) == [(ADDRESS, "", "contact")]
    assert result.coverage["engine"]["middleman_traffic"] > 0


def test_a_proxy_is_not_blamed_for_its_clients_loop(story):
    story.config["hosts"] = [{"address": PROXY, "name": "squid", "role": "proxy"}]
    story.capture.tunnel(10, ADDRESS, PROXY, ANTHROPIC).agent_loop()
    story.capture.lookup(10.01, PROXY, ANTHROPIC)
    story.capture.tls(10.02, PROXY, ANTHROPIC).agent_loop()
    assert stages(story.hunt()) == [(ADDRESS, "unknown", "active")]


def test_a_proxys_own_feed_does_not_get_it_blamed(story):
    story.config["hosts"] = [{"address": PROXY, "role": "proxy"}]
    squid = story.host("squid", PROXY).start(0, "squid")
    squid.looks_up(9, ANTHROPIC, [address_of(ANTHROPIC)])
    story.call(10, squid)
    assert story.hunt().sessions == []


def test_a_client_of_a_socks_proxy_is_blamed(story):
    story.config["hosts"] = [{"address": PROXY, "role": "proxy"}]
    agent = story.agent()
    tunnel = story.capture.connect(10, ADDRESS, PROXY, 1080).send(b"\5\1\0").reply(b"\5\0")
    tunnel.send(b"\5\1\0\3" + messages.prefixed(1, ANTHROPIC.encode()) + b"\1\xbb")
    agent.owns(tunnel.reply(b"\5\0\0\1" + bytes(6)).handshake(ANTHROPIC))
    session = story.hunt().session()
    assert (session["stage"], session["counts"]["llm"]) == ("active", 1)


def test_traffic_from_a_nat_joins_no_session_without_a_socket_record(story):
    story.config["hosts"] = [{"address": GATEWAY, "role": "nat"}]
    story.agent(on=story.host("node-1", GATEWAY))
    story.call(10, GATEWAY)
    result = story.hunt()
    assert result.session(agent="claude-code")["stage"] == "session"
    assert "shared-address" in result.session(agent=None)["blind_spots"]


def test_traffic_from_a_nat_joins_a_session_through_a_socket_record(story):
    story.config["hosts"] = [{"address": GATEWAY, "role": "nat"}]
    agent = story.active_agent(on=story.host("node-1", GATEWAY))
    agent.writes(20, "cart.py")
    agent.shell(30, "pytest")
    assert judgement(story.hunt().session()) == ("lifecycle", "suspicious", "isolate")


def test_a_nat_is_never_isolated_for_what_is_behind_it(story):
    story.config["hosts"] = [{"address": GATEWAY, "role": "nat"}]
    story.config["sandboxes"] = [{"name": "eval", "networks": [GATEWAY], "allow": [ANTHROPIC]}]
    story.capture.tls(10, GATEWAY, ANTHROPIC).agent_loop()
    story.call(20, GATEWAY, "files.example")
    result = story.hunt()
    assert {record["route"] for record in result.alerts + result.sessions} == {"review"}


def test_scope_limits_the_report_and_coverage_counts_the_rest(story):
    story.config["scope_hosts"] = ["DEV-02"]
    for _ in range(3):
        story.active_agent()
    story.call(10, "10.20.9.9")
    result = story.hunt()
    assert {record["host"] for record in result.alerts + result.sessions} == {"dev-02"}
    assert result.coverage["hosts"]["out_of_scope"] == 3
    assert result.session()["prevalence"]["hosts"] == 3


def test_scope_takes_a_short_name_for_the_full_one(story):
    story.config["scope_hosts"] = ["dev-01"]
    story.active_agent(on=story.host("DEV-01.corp.example"))
    assert story.hunt().session()["stage"] == "active"
