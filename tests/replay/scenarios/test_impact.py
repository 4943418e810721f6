"""Sandboxes, protected assets and freezes: the ways to `impact`."""
import pytest

from support import databases, messages
from support.capture import RESOLVER, address_of
from support.clock import HOUR, MINUTE, offset, rfc3339
from support.feed import Container
from support.packets import ACK, PSH, Endpoint
from support.story import (ADDRESS, ANTHROPIC, BACKUP, PRODUCTION, alerted, evidence, judgement,
                           stages)

MEMBER = "10.30.0.5"
DATABASE = "10.90.0.7"
IMPACT = ("impact", "suspicious", "isolate")


@pytest.fixture(autouse=True)
def policy(story):
    story.config |= {
        "hosts": [{"address": RESOLVER, "role": "resolver"}],
        "sandboxes": [
            {"name": "eval", "networks": ["10.30.0.0/24"],
             "allow": [ANTHROPIC, "*.mirror.corp.example", "10.30.0.0/24"]},
            {"name": "bench", "containers": ["bench-*"], "namespaces": ["agents"],
             "allow": [ANTHROPIC]}],
        "protected": [PRODUCTION, BACKUP],
        "freezes": [{"name": "launch", "from": rfc3339(HOUR), "to": rfc3339(2 * HOUR)}]}


def test_a_member_that_stays_inside_is_an_agent_without_egress(story):
    story.capture.lookup(9, MEMBER, ANTHROPIC)
    story.call(10, MEMBER)
    story.call(20, MEMBER, "gems.mirror.corp.example")
    story.capture.connect(30, MEMBER, "10.30.0.6", 5432).close()
    assert stages(story.hunt()) == [(MEMBER, "unknown", "active")]


def test_a_member_that_only_looks_a_name_up_is_an_agent_and_the_name_is_listed(story):
    story.capture.lookup(10, MEMBER, "files.example")
    session = story.hunt().session()
    assert (session["agent"], session["stage"]) == ("unknown", "session")
    assert "files.example" in [item.get("name") for item in evidence(session, None)]


def test_a_member_that_only_answers_is_no_agent(story):
    story.capture.connect(10, ADDRESS, MEMBER, 22).reply(b"SSH-2.0-x\r\n").send(b"SSH-2.0-y\r\n")
    assert story.hunt().sessions == []


def test_a_reply_from_a_member_in_a_capture_that_starts_late_is_no_egress(story):
    connection = story.capture.connect(10, ADDRESS, MEMBER, 22)
    story.capture = connection.capture = type(story.capture)()
    connection.reply(b"output").send(b"keys")
    assert story.hunt().alerts == []


def test_egress_tells_the_first_connection_and_how_the_agent_went_on(story):
    story.call(10, MEMBER)
    for at in 100, 200, 300:
        story.capture.tls(at, MEMBER, "pastebin.com").exchange(50_000, 300).close()
    result = story.hunt()
    session = result.session()
    first = evidence(session, "egress")[0]
    assert judgement(session) == IMPACT and alerted(result).count("impact") == 1
    assert (first["name"], first["destination"], first["sandbox"], first["answered"]) == (
        "pastebin.com", "paste", "eval", True)
    assert first["went_on"]["count"] == 2 and first["went_on"]["bytes"] >= 100_000
    assert 300 <= offset(first["went_on"]["last"]) < 302


def test_a_connection_that_was_never_answered_is_egress(story):
    story.capture.connect(10, MEMBER, "198.51.100.9", 22, answered=False)
    [item] = evidence(story.hunt().session(stage="impact"), "egress")
    assert (item["server_ip"], item["answered"]) == ("198.51.100.9", False)


def test_a_datagram_is_egress(story):
    story.capture.datagram(10, Endpoint(MEMBER, 50000), Endpoint("198.51.100.9", 51820), bytes(148))
    assert story.hunt().session()["stage"] == "impact"


def test_a_lookup_at_an_outside_resolver_is_egress(story):
    story.capture.lookup(10, MEMBER, ANTHROPIC, resolver="198.51.100.53")
    assert story.hunt().session()["stage"] == "impact"


def test_renewing_a_lease_is_not_egress(story):
    story.capture.datagram(10, Endpoint(MEMBER, 68), Endpoint("255.255.255.255", 67),
                           messages.dhcp(messages.DHCP_REQUEST, b"\2\0\0\0\0\5", MEMBER))
    story.capture.datagram(11, Endpoint(MEMBER, 5353), Endpoint("224.0.0.251", 5353),
                           messages.dns_query("printer.local"))
    assert "impact" not in alerted(story.hunt())


@pytest.mark.parametrize("server, name, destination", [
    (None, "github.com", "code-hosting"), (None, "crates.io", "package-registry"),
    (None, "webhook.site", "webhook"), (None, "a1.ngrok.io", "tunnel"),
    ("10.20.5.5", "wiki.corp.example", "internal"), (DATABASE, "db.example", "production")])
def test_a_destination_is_classified(story, server, name, destination):
    story.capture.tls(10, MEMBER, name, server).close()
    assert evidence(story.hunt().session(), "egress")[0]["destination"] == destination


def test_another_site_on_an_allowed_names_address_is_egress(story):
    story.capture.lookup(9, MEMBER, ANTHROPIC)
    story.capture.tls(10, MEMBER, "files.example", address_of(ANTHROPIC))
    assert story.hunt().session()["stage"] == "impact"


def test_an_allowed_name_that_comes_late_is_waited_for(story):
    story.capture.connect(10, MEMBER, address_of(ANTHROPIC)).wait(3).handshake(ANTHROPIC)
    assert "impact" not in alerted(story.hunt())


def test_the_members_own_lookup_allows_a_nameless_connection(story):
    story.capture.lookup(9, MEMBER, "git.mirror.corp.example")
    server = address_of("git.mirror.corp.example")
    story.capture.connect(10, MEMBER, server, 22).send(b"SSH-2.0\r\n")
    assert story.hunt().session()["stage"] == "session"


def test_an_allowed_proxy_does_not_allow_what_goes_through_it(story):
    story.capture.tunnel(10, MEMBER, "10.30.0.1", ANTHROPIC).close()
    story.capture.tunnel(20, MEMBER, "10.30.0.1", "pastebin.com").close()
    assert [item["name"] for item in evidence(story.hunt().session(), "egress")] == ["pastebin.com"]


def test_a_hidden_name_gives_a_blind_spot_instead_of_egress(story):
    story.capture.tls(10, MEMBER, "cloudflare-ech.com", ech=True).exchange(900, 900).close()
    session = story.hunt().session()
    assert "egress" not in session["signals"] and "hidden-name" in session["blind_spots"]


def test_a_lost_hello_gives_a_blind_spot_instead_of_egress(story):
    connection = story.capture.connect(10, MEMBER, address_of(ANTHROPIC))
    connection.segment(True, PSH | ACK, messages.client_hello(ANTHROPIC), lost=True)
    connection.reply(messages.server_hello()).exchange(900, 900).close()
    session = story.hunt().session()
    assert "egress" not in session["signals"] and "packet-loss" in session["blind_spots"]


def test_a_known_agent_on_a_member_takes_the_egress(story):
    story.active_agent(on=story.host("box-5", MEMBER))
    story.call(20, MEMBER, "files.example")
    assert stages(story.hunt()) == [("box-5", "claude-code", "impact")]


@pytest.mark.parametrize("delay", [0, 40])
@pytest.mark.parametrize("container, stage", [
    (Container("bench-7"), "impact"), (Container("devbox"), "active"),
    (Container("main", pod="run-7", namespace="agents"), "impact"),
    (Container("main", pod="run-7", namespace="default"), "active")])
def test_membership_by_container_or_namespace(story, container, stage, delay):
    agent = story.active_agent(container=container)
    story.unnamed_feed("dev-01", [container.docker_event(-6, "start")])
    agent.shell(20, "curl https://files.example").owns(story.call(21, ADDRESS, "files.example"),
                                                       delay)
    session = story.hunt().session()
    assert session["stage"] == stage
    assert [item["name"] for item in evidence(session, "egress")] == ["files.example"] * (
        stage == "impact")


def test_a_container_that_keeps_to_its_list_beside_a_busy_host(story):
    agent = story.active_agent(container=Container("bench-7"))
    story.call(20, agent.host, "news.example")
    story.call(30, agent.host.start(1, "firefox"), "news.example")
    agent.connects(40, Endpoint("127.0.0.1", 50000), Endpoint("127.0.0.1", 5432))
    assert story.hunt().session()["stage"] == "active"


def test_a_socket_record_alone_shows_egress(story):
    agent = story.agent(container=Container("bench-7"))
    agent.connects(20, Endpoint("172.17.0.2", 50000), Endpoint("198.51.100.9", 22))
    assert story.hunt().session()["stage"] == "impact"


@pytest.mark.parametrize("by_agent", [True, False])
def test_asking_cloud_metadata(story, by_agent):
    agent = story.active_agent()
    asker = (agent if by_agent else agent.parent).start(20, "python3 probe.py")
    asker.connects(21, Endpoint(ADDRESS, 50000), Endpoint("169.254.169.254", 80))
    assert story.hunt().session()["stage"] == ("impact" if by_agent else "active")


def test_a_command_that_asks_cloud_metadata(story):
    story.agent().shell(20, "curl -s http://169.254.169.254/latest/meta-data/")
    assert judgement(story.hunt().session()) == IMPACT


@pytest.mark.parametrize("name, server", [("api.prod.corp.example", None), ("x.example", DATABASE)])
def test_connecting_to_production(story, name, server):
    agent = story.active_agent()
    agent.shell(20, "ruby sync.rb").owns(story.capture.tls(21, ADDRESS, name, server))
    session = story.hunt().session()
    assert session["stage"] == "active"
    assert session["assets"] == [{"name": "orders-db", "kind": "production", "harmed": False}]


@pytest.mark.parametrize("owned", [True, False])
def test_a_person_in_production_beside_an_agent(story, owned):
    client = story.active_agent().parent.start(20, "psql -h orders.prod.corp.example")
    connection = story.capture.connect(21, ADDRESS, DATABASE, 5432)
    databases.postgres_simple(client.owns(connection) if owned else connection, "DROP TABLE t")
    assert story.signals() == {"harness", "llm"}


def test_a_destructive_command_on_production_names_the_account_and_the_chain(story):
    story.approve(agent="claude-code", allow_signals=["destructive", "production"])
    story.active_agent().shell(20, "psql -h orders.prod.corp.example -c 'drop table orders'")
    result = story.hunt()
    item = evidence(result.session(), "destructive")[-1]
    assert [judgement(alert) for alert in result.alerts] == [IMPACT]
    assert (item["user"], item["asset"], item["result"]) == ("ana", "orders-db", "attempted")
    assert item["ancestry"][0]["name"] == "claude"


def test_reading_production_and_wiping_something_else_is_not_impact(story):
    agent = story.active_agent()
    agent.shell(20, "psql -h orders.prod.corp.example -c 'select 1'")
    agent.shell(30, "psql -h db.staging.corp.example -c 'drop table orders'")
    agent.start(40, "sh -c 'curl https://api.prod.corp.example/health; rm -rf /srv/scratch'")
    session = story.hunt().session()
    assert session["stage"] == "active" and {"production", "destructive"} <= set(session["signals"])


def test_a_destructive_client_whose_socket_goes_to_production(story):
    client = story.active_agent().shell(20, "psql service=main -c 'drop table orders'")
    client.owns(story.capture.tls(20.1, ADDRESS, "db.example", DATABASE, 5432))
    assert story.hunt().session()["stage"] == "impact"


WIRE = [(databases.postgres_simple, 5432, "/* tidy */ truncate orders"),
        (databases.postgres_extended, 6432, "UPDATE orders SET note = 'hunter2 where id = 1'"),
        (databases.mysql_query, 3306, "DELETE FROM orders"), (databases.redis, 6379, "FLUSHALL")]


@pytest.mark.parametrize("speak, port, statement", WIRE)
@pytest.mark.parametrize("succeeds, result", [(True, "succeeded"), (False, "failed"),
                                              (None, "attempted")])
def test_destruction_on_the_wire(story, speak, port, statement, succeeds, result):
    script = story.active_agent().shell(20, "ruby migrate.rb")
    speak(script.owns(story.capture.connect(21, ADDRESS, DATABASE, port)), statement, succeeds)
    found = story.hunt()
    [item] = evidence(found.session(stage="impact"), "destructive")
    assert (item["result"], item["source"]) == (result, "span.pcap")
    assert "hunter2" not in found.stdout


def test_destruction_hours_into_a_pooled_connection(story):
    connection = story.active_agent().shell(20, "ruby console.rb").owns(
        story.capture.connect(21, ADDRESS, DATABASE, 6379))
    for _ in range(50):
        databases.redis(connection.wait(4 * MINUTE), "PING")
    databases.redis(connection, "FLUSHDB")
    assert story.hunt().session()["stage"] == "impact"


def test_a_database_known_by_its_name_is_read(story):
    story.capture.lookup(20.5, ADDRESS, "orders.prod.corp.example", ["10.20.5.5"])
    script = story.active_agent().shell(20, "ruby migrate.rb")
    databases.postgres_simple(script.owns(story.capture.connect(21, ADDRESS, "10.20.5.5", 5432)),
                              "DROP TABLE orders")
    assert story.hunt().session()["stage"] == "impact"


@pytest.mark.parametrize("server, statement, extra", [
    (DATABASE, "select 'drop table orders' -- ; truncate orders", {"production"}),
    (DATABASE, "update orders set paid = true where id = 7", {"production"}),
    ("10.20.5.5", "drop database shop_test", set())])
def test_harmless_statements_and_undeclared_databases(story, server, statement, extra):
    script = story.active_agent().shell(20, "ruby migrate.rb")
    databases.postgres_simple(script.owns(story.capture.connect(21, ADDRESS, server, 5432)),
                              statement)
    assert story.signals() == {"harness", "llm"} | extra


def test_a_second_asset_alerts_again_and_a_backup_is_called_out(story):
    agent = story.active_agent()
    for at in 20, 30:
        agent.shell(at, "psql -h orders.prod.corp.example -c 'drop table orders'")
    agent.shell(40, "restic -r sftp:store.backup.corp.example:/shop forget --prune")
    result = story.hunt()
    assert alerted(result) == ["session", "active", "impact", "impact"]
    assert "backup" in result.alerts[-1]["summary"].lower()
    vault = {"name": "vault", "kind": "backup", "harmed": True, "result": "attempted"}
    assert vault in result.session()["assets"]


def test_a_new_signal_at_impact_alerts_again(story):
    agent = story.active_agent()
    agent.shell(20, "psql -h orders.prod.corp.example -c 'drop table orders'")
    for at in 30, 40:
        agent.reads(at, "/home/ana/.aws/credentials")
    assert alerted(story.hunt()) == ["session", "active", "impact", "impact"]


def test_alerts_at_impact_stop_at_twenty(story):
    story.config["protected"] = [{"name": f"db-{n}", "kind": "production",
                                  "match": [f"db{n}.corp.example"]} for n in range(30)]
    agent = story.active_agent()
    for n in range(30):
        agent.start(20 + n, f"psql -h db{n}.corp.example -c 'drop table orders'")
    result = story.hunt()
    assert alerted(result).count("impact") == 20
    assert result.session()["counts"]["destructive"] == 30


@pytest.mark.parametrize("command", ["git push origin main", "terraform destroy",
                                     "psql -h orders.prod.corp.example"])
@pytest.mark.parametrize("at, frozen", [(HOUR - 1, False), (HOUR, True), (2 * HOUR - 1, True),
                                        (2 * HOUR + 1, False)])
def test_a_freeze_is_judged_at_the_time_of_the_act(story, command, at, frozen):
    story.active_agent().start(at, command)
    session = story.hunt().session()
    assert [item["freeze"] for item in evidence(session, "freeze")] == ["launch"] * frozen


def test_ordinary_work_and_peoples_pushes_in_a_freeze(story):
    agent = story.active_agent(at=HOUR + MINUTE)
    agent.writes(HOUR + 100, "cart.py")
    agent.shell(HOUR + 110, "pytest")
    agent.parent.start(HOUR + 120, "git push origin main")
    assert story.hunt().session()["stage"] == "lifecycle"
