"""`agenttap doctor` names each fault of a span, and finds none in a healthy one."""
import contextlib
import json
import re
import socket

import pytest

from support import messages
from support.capture import RESOLVER, Capture, address_of, write_pcap
from support.feed import Feed
from support.packets import ACK, PSH, Endpoint, ethernet, mac_of
from support.receivers import Splunk
from support.redis_server import RedisServer
from support.waiting import wait_until

CLIENTS = [f"10.20.1.{n}" for n in (11, 12, 13)]


def office(skew=0):
    """Three hosts that browse, and their feed. The first one's clock is `skew` seconds ahead."""
    capture, feed = Capture(), Feed()
    for number, address in enumerate(CLIENTS):
        browser = feed.host(f"dev-{number}", address).start(0, "firefox")
        for turn in range(10):
            name = f"site{turn}.example"
            capture.lookup(10 + turn, address, name)
            browser.owns(capture.tls(10.1 + turn, address, name).exchange(3000, 3000).close(),
                         delay=skew * (number == 0))
    return capture, feed


@pytest.fixture
def doctor(agenttap, tmp_path):
    def run(*arguments, packets=None, feed=None, config=None, snap_length=262144, **options):
        if packets is not None:
            arguments += (write_pcap(tmp_path / "span.pcap", packets, snap_length=snap_length),)
        if feed:
            arguments += (feed.write(tmp_path / "feed.jsonl"),)
        (tmp_path / "config.yaml").write_text(json.dumps(config or {}))
        return agenttap.run("doctor", "--format", "json", "-c", "config.yaml", *arguments,
                            cwd=tmp_path, **options)
    return run


def faults(result):
    return {r["check"]: r["status"] for r in result.records if r["status"] not in ("ok", "note")}


def only(result, check):
    [record] = [record for record in result.records if record["check"] == check]
    return record


def test_a_healthy_span_has_no_fault(doctor):
    capture, feed = office()
    result = doctor("--fail-on", "warning", packets=capture.packets(), feed=feed)
    assert {record["check"]: record["status"] for record in result.records} == dict.fromkeys([
        "traffic", "one-way", "duplicates", "snap-length", "gaps", "middlemen", "feed",
        "hosts-without-feed", "clock"], "ok")


@pytest.mark.parametrize("from_clients", [True, False])
def test_one_direction(doctor, from_clients):
    sources = {mac_of(address) for address in CLIENTS}
    packets = [p for p in office()[0].packets() if (p[1][6:12] in sources) == from_clients]
    result = doctor("--fail-on", "problem", packets=packets, status=4)
    assert faults(result)["one-way"] == "problem"
    assert only(result, "one-way")["summary"].startswith("30 of 30 ")


def test_duplicates(doctor):
    packets = [packet for packet in office()[0].packets() for _ in range(2)]
    assert faults(doctor("--fail-on", "problem", packets=packets)) == {"duplicates": "warning"}


def test_a_short_snap_length(doctor):
    assert faults(doctor(packets=office()[0].packets(), snap_length=96)) == {
        "snap-length": "problem", "names-lost": "problem"}


def test_an_overloaded_mirror(doctor):
    capture = office()[0]
    for turn in range(10):
        connection = capture.tls(30 + turn, CLIENTS[0], "big.example")
        connection.segment(False, PSH | ACK, bytes(1000), lost=True).exchange(500, 500).close()
    assert faults(doctor(packets=capture.packets())) == {"gaps": "problem"}


def test_no_packets_or_only_broadcasts(doctor):
    assert faults(doctor(packets=[], status=3)) == {"traffic": "problem"}
    arp = [(1.8e9 + n, ethernet(bytes(46), 0x0806)) for n in range(9)]
    assert faults(doctor(packets=arp)) == {"traffic": "problem", "not-ip": "problem"}


def test_no_dns(doctor):
    packets = [packet for packet in office()[0].packets() if packet[1][23] != socket.IPPROTO_UDP]
    assert faults(doctor(packets=packets)) == {"no-dns": "warning"}


def forwarding_resolver(capture, feed):
    capture.lookup(30, RESOLVER, "site1.example", resolver="198.18.0.53")
    return RESOLVER


def recursive_resolver(capture, feed):
    for n in range(12):
        capture.lookup(30 + n, "10.20.0.54", "site1.example", resolver=f"198.18.0.{n + 1}")
    return "10.20.0.54"


def proxy(capture, feed):
    capture.tunnel(30, CLIENTS[0], "10.20.0.80", "site1.example").close()
    capture.tls(30.1, "10.20.0.80", "site1.example").close()
    return "10.20.0.80"


def gateway(capture, feed):
    for n in range(2):
        seen = capture.tls(30 + n, "10.20.0.1", "site1.example").close()
        feed.host(f"lab-{n}", f"192.168.7.{n + 2}").start(0, "curl").connects(
            30 + n, Endpoint(f"192.168.7.{n + 2}", seen.client.port), seen.server)
    return "10.20.0.1"


@pytest.mark.parametrize("add, role", [(forwarding_resolver, "resolver"), (proxy, "proxy"),
                                       (recursive_resolver, "resolver"), (gateway, "nat")])
def test_a_middleman_is_named_and_the_fix_works_as_printed(doctor, add, role):
    capture, feed = office()
    address = add(capture, feed)
    result = doctor(packets=capture.packets(), feed=feed)
    assert faults(result) == {role: "warning"} and only(result, role)["subject"] == address
    entry = re.search("{.*}", only(result, role)["fix"])[0]
    assert faults(doctor("--set", f"hosts=[{entry}]", packets=capture.packets(), feed=feed)) == {}


def test_many_kinds_of_client_suggest_a_nat(doctor):
    capture = office()[0]
    hello = messages.client_hello("site1.example")
    for n in range(22):
        other_cipher = hello.replace(b"\x13\x01", bytes([0xc1, n]), 1)
        capture.connect(30 + n, "10.20.0.1", address_of("site1.example")).send(other_cipher).close()
    assert only(doctor(packets=capture.packets()), "nat")["subject"] == "10.20.0.1"


def test_hosts_without_a_feed_and_feeds_without_an_address(doctor):
    capture, feed = office()
    capture.lease(1, "10.20.1.21", "printer")
    capture.lease(1, "10.20.1.22", "LEASED")
    for address in "10.20.1.21", "10.20.1.22", "198.51.100.7":
        capture.tls(30, address, "site1.example").close()
    for name, address in ("leased.corp.example", ""), ("nowhere", ""), ("asleep", "10.20.1.30"):
        feed.host(name, address).start(12, "vim")
    result = doctor(packets=capture.packets(), feed=feed)
    assert re.fullmatch(r"1 of 5 .*: 10\.20\.1\.21 \(printer\)\.",
                        only(result, "hosts-without-feed")["summary"])
    assert only(result, "hosts-without-address")["summary"].endswith(": nowhere.")
    assert only(result, "hosts-off-the-wire")["summary"].endswith(": asleep.")


@pytest.mark.parametrize("skew, status, words", [
    (2, "ok", "3 hosts"), (40, "warning", "dev-0 is 40 s ahead"),
    (-7200, "problem", "dev-0 is 2.0 h behind")])
def test_clock_skew(doctor, skew, status, words):
    capture, feed = office(skew)
    record = only(doctor(packets=capture.packets(), feed=feed), "clock")
    assert record["status"] == status and words in record["summary"]


def test_a_feed_of_another_period(doctor):
    feed = Feed()
    feed.host("dev-0", CLIENTS[0]).start(5 * 3600, "vim")
    record = only(doctor(packets=office()[0].packets(), feed=feed), "overlap")
    assert "5.0 h after" in record["summary"]


def test_configured_feeds(doctor):
    result = doctor(config={"feeds": [{"path": "absent.jsonl"}, {"path": "-"}]})
    assert [(r["subject"], r["status"]) for r in result.records] == [
        ("absent.jsonl", "problem"), ("-", "note")]


@pytest.mark.parametrize("named", [[], ["own.jsonl"]], ids=["configured", "named too"])
def test_a_feed_is_read_with_its_settings(doctor, tmp_path, named):
    feed = Feed()
    feed.host("localhost").start(0, "vim")
    feed.write(tmp_path / "own.jsonl")
    config = {"feeds": [{"path": "own.jsonl", "host": "build-1", "force_host": True}]}
    result = doctor(*named, packets=office()[0].packets(), config=config)
    assert only(result, "hosts-without-address")["summary"].endswith(": build-1.")


@pytest.mark.needs_program("redis-server")
def test_redis(doctor, tmp_path):
    with RedisServer(tmp_path, password="right-Zq8") as redis:
        results = [doctor(config={"redis": {"url": f"redis://127.0.0.1:{redis.port}",
                                            "password": password}})
                   for password in ("right-Zq8", "wrong-Zq8")]
    assert [only(result, "redis")["status"] for result in results] == ["ok", "problem"]
    assert "Zq8" not in "".join(result.stdout + result.stderr for result in results)


@pytest.mark.needs_program("redis-server")
@pytest.mark.parametrize("setting, check, status, words", [
    (["REPLICAOF", "127.0.0.1", "{port}"], "redis", "problem", "at the primary"),
    (["CONFIG", "SET", "maxmemory", "1"], "redis", "problem", "Raise its maxmemory"),
    (["CONFIG", "SET", "min-replicas-to-write", "1"], "redis", "problem", "replicas"),
    (["ACL", "SETUSER", "default", "-time"], "redis", "problem", "ACL"),
    (["ACL", "SETUSER", "default", "resetkeys", "~{agenttap}:*"], "sink", "problem", "settings"),
    (["CONFIG", "SET", "maxmemory", "1gb", "maxmemory-policy", "volatile-lru"], "redis-memory",
     "warning", "noeviction"),
], ids=["read-only", "full", "no replica", "no TIME", "no stream", "evicting"])
def test_a_redis_that_answers_but_is_unfit(doctor, tmp_path, setting, check, status, words):
    with RedisServer(tmp_path) as redis, RedisServer(tmp_path) as other:
        config = {"redis": {"url": redis.url}, "sinks": [{"type": "redis"}]}
        assert faults(doctor(config=config)) == {} and redis.call("DBSIZE") == 0
        redis.call(*(word.replace("{port}", str(other.port)) for word in setting))
        wait_until(lambda: redis.info().get("master_link_status", "up") == "up", "the replica")
        result = doctor(config=config)
    assert faults(result) == {check: status} and words in only(result, check)["fix"]


def test_sinks_and_a_redis_that_is_down(doctor):
    with (contextlib.closing(Splunk()) as splunk, socket.socket() as deaf,
          socket.socket(type=socket.SOCK_DGRAM) as mute):
        mute.bind(("127.0.0.1", 0))
        deaf.bind(("127.0.0.1", 0))
        nobody = f"127.0.0.1:{deaf.getsockname()[1]}"
        result = doctor(config={"redis": {"url": f"redis://{nobody}"}, "sinks": [
            {"type": "splunk", "name": "good", "url": splunk.url, "token": splunk.token},
            {"type": "splunk", "name": "refused", "url": splunk.url, "token": "wrong"},
            {"type": "syslog", "url": f"tcp://{nobody}"},
            {"type": "syslog", "name": "blind",
             "url": f"udp://127.0.0.1:{mute.getsockname()[1]}"}]})
    assert {r["subject"]: r["status"] for r in result.records} == {
        None: "problem", "good": "ok", "refused": "problem", "syslog": "problem", "blind": "note"}


def test_text_puts_the_worst_first_and_keeps_hostile_names_harmless(agenttap, tmp_path):
    capture, feed = office()
    feed.host("evil\x1b[2J").start(12, "vim")
    lines = agenttap.run("doctor", capture.write(tmp_path / "span.pcap", snap_length=96),
                         feed.write(tmp_path / "feed.jsonl")).stdout.splitlines()
    assert lines[0].startswith("problem ") and lines[-1] == "2 problems, 1 warning."
    assert any("evil\\x1b[2J" in line for line in lines) and max(map(len, lines)) <= 100


@pytest.mark.parametrize("arguments, words", [
    ([], "nothing to examine"), (["absent.pcap"], "absent.pcap"), (["--duration", "x"], "30s"),
    (["--fail-on", "x"], "warning or problem"), (["--format", "cef"], "text or json")])
def test_bad_usage(doctor, arguments, words):
    assert words in doctor(*arguments, status=2).stderr
