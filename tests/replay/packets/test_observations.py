"""What the flow tables tell a hunt, and what they keep to themselves."""
import pytest

from replay.packets.building import CLIENT, HELLO, NAME, SERVER, add_segments, lookup_frame, rebuilt
from support import messages, wrappers
from support.capture import Capture
from support.clock import EPOCH
from support.packets import ACK, RST, SYN, Endpoint, pack_ip, tcp_frame

PROTECTED = "protected: [{name: orders, kind: production, match: [db.example, 10.90.0.0/16]}]"
SANDBOX = "sandboxes: [{name: eval, networks: [10.30.0.0/24], allow: [a.example]}]"


def brief(result, kind="connection"):
    return [(seen["name"], *seen["flags"]) for seen in result.of_type(kind)]


def seconds(seen):
    return seen["seen_at"] / 1e9 - EPOCH


def test_ordinary_traffic_gives_only_its_names_and_its_clients_each_hour(observe):
    capture = Capture()
    for at in 0, 1, 2:
        capture.lookup(at, CLIENT, "example.org")
    connection = capture.tls(3, CLIENT, "example.org")
    for _ in range(7):
        connection.wait(600).exchange(100, 100)
    result = observe(capture)
    assert [(seen["type"], seen["client"], seconds(seen) // 3600)
            for seen in result.records[:-1]] == [
        ("presence", CLIENT, 0), ("name", CLIENT, 0), ("presence", CLIENT, 1)]
    assert [result.records[-1][key] for key in ("clients", "flows", "names")] == [1, 4, 4]


def test_a_providers_connection_is_reported_at_once_then_each_minute_and_at_its_end(observe):
    capture = Capture()
    capture.tls(0, CLIENT, NAME).wait(10).exchange(9000, 4000).wait(90).exchange(500, 2000).close()
    capture.lookup(500, CLIENT, "example.org")
    result = observe(capture)
    (connection,) = result.of_type("connection")
    assert connection["record"] == 4 and connection["seen_at"] == connection["time"]
    *during, end = result.of_type("progress")
    assert during and all(seconds(seen) < 100 for seen in during)
    assert "ended" in end["flags"] and 100 < seconds(end) < 105
    assert end["bytes_out"] == len(HELLO) + 58 + 9005 + 505
    assert [(t["request_bytes"], t["reply_bytes"]) for t in result.of_type("turn")][-2:] == [
        (9005, 4005), (505, 2005)]


def test_answers_that_may_displace_a_providers_are_reported_for_a_while(observe):
    capture = Capture()
    capture.lookup(0, CLIENT, "before.example")
    capture.lookup(1, CLIENT, "llm.corp.example", aliases=[NAME])
    capture.lookup(2, "10.20.1.12", "elsewhere.example")
    capture.lookup(3500, CLIENT, "after.example")
    capture.lookup(6000, "10.20.1.12", "elsewhere.example")
    capture.lookup(7300, CLIENT, "long-after.example")
    assert [seen["name"] for seen in observe(capture).of_type("answer")] == [
        "llm.corp.example", "after.example"]


def test_why_a_connection_has_no_name(observe):
    capture = Capture()
    capture.connect(0, CLIENT, SERVER, answered=False)
    capture.connect(10, CLIENT, SERVER, 22).send(b"SSH-2.0-x\r\n")
    capture.connect(20, CLIENT, SERVER).handshake(None)
    capture.connect(30, CLIENT, SERVER).segment(True, ACK, HELLO, lost=True).reply(b"\x16\3\3")
    add_segments(capture, 40000, [(0, messages.tls_data(300))], syn=False, at=40)
    capture.add(50, tcp_frame(Endpoint(CLIENT, 40001), Endpoint(SERVER, 443), 1, 1, RST | ACK))
    result = observe(capture)
    assert brief(result) == [(None,), (None, "answered"), (None, "answered", "hidden"),
                             (None, "answered", "lost", "gaps"), (None, "answered", "lost")]
    assert [int(seconds(seen)) for seen in result.of_type("connection")] == [4, 14, 20, 34, 44]
    assert [result.records[-1][key] for key in ("names_hidden", "names_lost")] == [1, 1]


def test_a_late_name_follows_the_unnamed_report(observe):
    capture = Capture()
    capture.connect(0, CLIENT, SERVER).wait(9).handshake("example.org")
    assert brief(observe(capture)) == [(None, "answered"), ("example.org", "answered")]


def test_with_only_the_servers_side_the_name_is_lost(observe):
    capture = Capture()
    capture.tls(0, CLIENT, NAME)
    (seen,) = observe(rebuilt(capture,
                              lambda f: [f] * (f[30:34] == pack_ip(CLIENT)))).of_type("connection")
    assert seen["client"] == CLIENT and "lost" in seen["flags"]


@pytest.mark.parametrize("opening, reply, answered", [
    (messages.http_request(NAME, f"{NAME}:443", "CONNECT"), b"HTTP/1.1 200 OK\r\n\r\n", True),
    (messages.http_request(NAME, f"{NAME}:443", "CONNECT"), b"HTTP/1.1 403 No\r\n\r\n", False),
    (wrappers.socks4a(NAME), b"\0\x5a" + bytes(6), True),
    (wrappers.socks4a(NAME), b"\0\x5b" + bytes(6), False),
    (wrappers.SOCKS5_GREETING + wrappers.socks5(NAME), b"\5\0" + wrappers.SOCKS5_GRANTED, True),
    (wrappers.SOCKS5_GREETING + wrappers.socks5(NAME), b"\5\0\5\2\0\1" + bytes(6), False),
], ids=["connect", "connect-refused", "socks4", "socks4-refused", "socks5", "socks5-refused"])
def test_a_tunnel_is_answered_only_if_the_proxy_agrees(observe, opening, reply, answered):
    capture = Capture()
    capture.connect(0, CLIENT, SERVER, 3128).send(opening).reply(reply).close()
    result = observe(capture)
    assert brief(result) == [(NAME, "tunnelled")]
    assert ("answered" in result.of_type("progress")[-1]["flags"]) == answered


def test_a_request_through_a_plain_proxy_is_answered(observe):
    capture = Capture()
    capture.connect(0, CLIENT, SERVER, 3128).send(messages.http_request(NAME, f"http://{NAME}/"))
    assert brief(observe(capture)) == [(NAME, "answered", "tunnelled")]


def test_inference_after_other_requests_on_one_connection(observe):
    capture = Capture()
    connection = capture.connect(0, CLIENT, SERVER, 8000).send(messages.http_request("gpu"))
    for _ in range(2):
        connection.send(messages.http_request("gpu", "/v1/chat/completions", "POST", bytes(5000)))
    assert brief(observe(capture)) == [("gpu", "answered", "inference")]


def test_what_the_configuration_watches(observe):
    capture = Capture()
    capture.lookup(0, "10.30.0.5", "a.example")
    capture.tls(1, "10.30.0.5", "b.example")
    capture.lookup(2, CLIENT, "db.example")
    capture.tls(3, CLIENT, "c.example", "10.90.0.7")
    capture.connect(4, CLIENT, "169.254.169.254", 80).send(messages.http_request("d.example"))
    assert [seen[0] for seen in brief(observe(capture))] == ["d.example"]
    result = observe(capture, f"{PROTECTED}\n{SANDBOX}")
    assert [seen[0] for seen in brief(result)] == ["b.example", "c.example", "d.example"]
    assert [seen[0] for seen in brief(result, "lookup")] == ["a.example", "db.example"]


def test_a_lease_takes_its_name_from_the_request(observe):
    capture = Capture()
    capture.lease(0, CLIENT, "Dev-01", 7200)
    (lease,) = observe(capture).of_type("lease")
    assert (lease["client"], lease["name"], lease["lease_seconds"]) == (CLIENT, "dev-01", 7200)


@pytest.mark.parametrize("through_socks", [False, True])
def test_a_statement_follows_its_connection_and_is_read_only_with_assets(observe, through_socks):
    capture = Capture()
    connection = capture.connect(0, CLIENT, SERVER, 5432)
    if through_socks:
        connection.send(wrappers.socks4a("db.example", 5432)).reply(b"\0\x5a" + bytes(6))
    connection.send(messages.postgres_startup("ana", "orders")).reply(messages.postgres("Z", b"I"))
    connection.segment_size = 9
    connection.send(messages.postgres("Q", b"DROP TABLE orders\0"))
    connection.reply(messages.postgres("C", b"DROP TABLE\0") + messages.postgres("Z", b"I"))
    seen = [(r["type"], r["verb"], r["result"]) for r in observe(capture, PROTECTED).records[1:4]]
    assert seen == [("connection", None, 0), ("statement", "DROP TABLE", 0),
                    ("statement", "DROP TABLE", 1)]
    assert observe(capture).of_type("statement") == []


@pytest.mark.parametrize("counter", ["flows_evicted", "buffers_evicted", "unfinished_datagrams"])
def test_a_flood_is_counted_and_the_provider_is_still_followed(observe, counter):
    capture, size = Capture(), 30_000 if counter == "flows_evicted" else 3000
    start = messages.client_hello(NAME, padding=3000)[:1400]
    fragment = lookup_frame(NAME)
    for number in range(size):
        ends = Endpoint("10.99.0.1", 2000 + number), Endpoint(SERVER, 443)
        capture.add(1 + number / size, {
            "flows_evicted": lambda: tcp_frame(*ends, 0, 0, SYN),
            "buffers_evicted": lambda: tcp_frame(*ends, 0, 0, ACK, start),
            "unfinished_datagrams": lambda: wrappers.fragments(fragment, 16, number)[0]}[counter]())
    capture.tls(0, CLIENT, NAME).wait(3).exchange(9000, 4000)
    capture.connect(1.9, "10.20.1.12", SERVER).send(HELLO[:40]).send(HELLO[40:])
    result = observe(capture, "limits: {memory: 16MiB}")
    assert result.records[-1][counter] > 1000
    assert [seen["client"] for seen in result.of_type("connection") if seen["name"]] == [
        CLIENT, "10.20.1.12"]
    assert 9005 in [turn["request_bytes"] for turn in result.of_type("turn")]


def test_a_routine_question_is_judged_again_when_its_chain_changes(observe):
    capture = Capture()
    for at, chain in enumerate([[], ["cdn.example"], ["cdn.example"], ["cdn.example", NAME]]):
        capture.lookup(at, CLIENT, "app.example", aliases=chain)
    assert [seen["record"] for seen in observe(capture).of_type("answer")] == [8]
