"""The name in each protocol, on any port."""
import random
import struct

import pytest

from replay.packets.building import CLIENT, HELLO, NAME, SERVER, add_segments, split
from support import messages, quic, wrappers
from support.capture import Capture
from support.messages import http_request, prefixed
from support.packets import Endpoint

TLS = ("tls", NAME)
CONNECT = http_request("ignored.example", f"{NAME}:443", "CONNECT")
ESTABLISHED = b"HTTP/1.1 200 OK\r\n\r\n"
CHUNKED = http_request("a.example", "/", "POST", headers=["Transfer-Encoding: chunked"])
SMUGGLED = http_request("body.example")
QUERY = prefixed(2, messages.dns_query(NAME))

# The client's messages, the server's between them, and the names that they give.
CONVERSATIONS = {
    "records": ([messages.tls_record(22, HELLO[5:70]) + messages.tls_record(22, HELLO[70:])],
                [TLS]),
    "capitals-and-dot": ([messages.client_hello("API.Anthropic.COM.")], [TLS]),
    "no-name": ([messages.client_hello(None)], []),
    "smtp": ([b"", b"220 mail\r\n", b"EHLO a\r\n", b"250 OK\r\n", b"STARTTLS\r\n", b"220\r\n",
              HELLO],
             [TLS]),
    "postgres": ([struct.pack("!II", 8, 80877103), b"S", HELLO], [TLS]),
    "proxy-1": ([wrappers.PROXY_V1 + HELLO], [TLS]),
    "proxy-2": ([wrappers.PROXY_V2 + HELLO], [TLS]),
    "host-with-port": ([http_request("A.Example:8080")], [("http", "a.example")]),
    "absolute": ([http_request("x", "http://user:secret@a.example/")], [("http", "a.example")]),
    "pipelined": ([http_request("a.example", body=SMUGGLED) + http_request("b.example")],
                  [("http", "a.example"), ("http", "b.example")]),
    "chunked": ([CHUNKED + b"%x\r\n%s\r\n0\r\n\r\n" % (len(SMUGGLED), SMUGGLED)
                 + http_request("b")],
                [("http", "a.example"), ("http", "b")]),
    "connect": ([CONNECT, ESTABLISHED, HELLO], [("http", NAME), TLS]),
    "connect-after-407": ([CONNECT, b"HTTP/1.1 407 No\r\n\r\n", CONNECT, ESTABLISHED, HELLO],
                          [("http", NAME), TLS]),
    "socks-4a": ([wrappers.socks4a(NAME), b"\0\x5a" + bytes(6), HELLO], [("socks", NAME), TLS]),
    "socks-5": ([b"\5\1\2", b"\5\2", b"\1\3ana\2pw", b"\1\0", wrappers.socks5(NAME),
                 wrappers.SOCKS5_GRANTED, http_request(NAME)], [("socks", NAME), ("http", NAME)]),
    "socks-address": ([b"\4\1\0\x50\xc0\0\2\7\0"], [("socks", "192.0.2.7")]),
    "http2": ([wrappers.HTTP2_PREFACE + wrappers.http2_request("a.example:80")
               + wrappers.http2_request(NAME, stream=3)],
              [("http2", "a.example"), ("http2", NAME)]),
    "upgrade": ([http_request("a.example", headers=["Upgrade: h2c"]), b"HTTP/1.1 101 OK\r\n\r\n",
                 wrappers.HTTP2_PREFACE + wrappers.http2_request(NAME, stream=3)],
                [("http", "a.example"), ("http2", NAME)]),
    "connect-to-a-path": ([b"CONNECT /_goRPC_ HTTP/1.0\r\nHost: a.example\r\n\r\n"], []),
    "wrong-version": ([b"GET / HTTP/7\r\nHost: a.example\r\n\r\n"], [("http", "a.example")]),
    "no-target": ([b"GET HTTP/1.1\r\nHost: a.example\r\n\r\n"], [("http", "a.example")]),
    "ssh": ([b"SSH-2.0-OpenSSH_9.2\r\n", b"SSH-2.0-x\r\n", random.Random(1).randbytes(900)], []),
}


def converse(turns, port=4711, segment_size=1448):
    capture = Capture()
    connection = capture.connect(0, CLIENT, SERVER, port)
    connection.segment_size = segment_size
    for number, data in enumerate(turns):
        (connection.reply if number % 2 else connection.send)(data)
    return capture


@pytest.mark.parametrize("segment_size", [1448, 7, 1])
@pytest.mark.parametrize("case", CONVERSATIONS)
def test_conversations(names, case, segment_size):
    turns, expected = CONVERSATIONS[case]
    assert names(converse(turns, segment_size=segment_size)) == expected


@pytest.mark.parametrize("line", [b"GET /index.html", b"get / HTTP/1.1", b" GET / HTTP/1.1",
                                  b"GET\t/\tHTTP/1.1", b"GET/a HTTP/1.1", b"/a HTTP/1.1",
                                  b"GET / http/1.1", b"GET /a b HTTP/1.1 x", b"GET /\1 HTTP/1.x"])
def test_a_damaged_request_line_still_gives_the_host(names, line):
    assert names(converse([line + b"\r\nAccept: */*\r\nHost: a.example\r\n\r\n"])) == [
        ("http", "a.example")]


@pytest.mark.parametrize("text", [b"HTTP/1.1 200 OK", b"Subject: a note", b"Via: HTTP/1.1 proxy",
                                  b"MAIL FROM:<ana>", b"CONNECT"])
def test_other_text_before_a_host_field_gives_no_name(names, text):
    assert names(converse([text + b"\r\nHost: a.example\r\n\r\n"])) == []


def test_mysql_sends_its_request_for_tls_and_the_hello_together(names):
    assert names(converse([b"", messages.mysql(0, b"\x0a8.0\0"),
                           messages.mysql(1, bytes(32)) + HELLO])) == [TLS]


def test_a_long_hello_that_drips_in(names):
    hello = messages.client_hello(NAME, padding=6000)
    assert names(add_segments(Capture(), 9000, split(hello, range(3, len(hello), 3)))) == [TLS]


def test_the_fields_of_a_hello(decode):
    capture = Capture()
    capture.connect(0, "128.232.110.120", "66.35.250.204", 80, client_port=34855).send(HELLO)
    (record,) = decode(capture)
    assert record["community_id"] == "1:LQU9qZlK+B5F3KDmev6m5PMibrg="
    assert record["ja4"].startswith("t13d0306h2_")
    assert (record["alpn"], record["provider"], record["kind"]) == ("h2", "anthropic", "api")


def test_only_a_known_cover_name_hides_the_name(decode):
    capture = Capture()
    capture.tls(0, CLIENT, NAME, ech=True)
    capture.tls(1, CLIENT, "cloudflare-ech.com", ech=True)
    capture.tls(2, CLIENT, NAME)
    assert [(record.get("ech"), record.get("cover_name")) for record in decode(capture)] == [
        (True, None), (True, True), (None, None)]


def datagrams(payloads, port=443):
    capture = Capture()
    for number, payload in enumerate(payloads):
        capture.datagram(number / 100, Endpoint(CLIENT, 50000), Endpoint(SERVER, port), payload)
    return capture


def test_an_answer_has_its_chain_and_its_addresses(decode):
    capture = Capture()
    capture.lookup(0, CLIENT, "LLM.corp.example", ["192.0.2.1", "2001:db8::1"],
                   aliases=["b.example", NAME])
    query, answer = decode(capture)
    assert query["name"] == answer["name"] == "llm.corp.example" and "answers" not in query
    assert (answer["client_ip"], answer["provider"]) == (CLIENT, "anthropic")
    assert (answer["aliases"], answer["answers"]) == (["b.example", NAME],
                                                      ["192.0.2.1", "2001:db8::1"])


def test_an_https_record_gives_its_hints(decode):
    query = messages.dns_query(NAME, qtype=65)
    record = b"\xc0\x0c\0\x41\0\1\0\0\0\1" + prefixed(2, b"\0\1\0\0\4\0\4\xc0\0\2\1")
    capture = Capture()
    capture.datagram(0, Endpoint(SERVER, 53), Endpoint(CLIENT, 5000),
                     query[:2] + b"\x81\x80\0\1\0\1" + query[8:] + record)
    assert decode(capture)[0]["answers"] == ["192.0.2.1"]


@pytest.mark.parametrize("port, segment_size", [(53, 1448), (53, 2), (53, 1), (5300, 1448)])
def test_dns_over_tcp(decode, port, segment_size):
    answer = prefixed(2, messages.dns_response(NAME, ["192.0.2.1"]))
    records = decode(converse([QUERY + prefixed(2, messages.dns_query("b.example")), answer], port,
                              segment_size))
    assert [(r["name"], r.get("answers")) for r in records] == [
        (NAME, None), ("b.example", None), (NAME, ["192.0.2.1"])]


def test_dns_on_another_port_must_be_exact(names):
    assert names(datagrams([QUERY[2:]], 5300)) == [("dns", NAME)]
    assert names(datagrams([QUERY[2:] + b"more"], 5300)) == []


def test_a_label_cannot_pass_for_two(names):
    query = messages.dns_query("api-anthropic.com").replace(b"-", b".")
    assert names(datagrams([query], 53)) == [("dns", "api?anthropic.com")]


@pytest.mark.parametrize("version", [quic.V1, quic.V2, quic.DRAFT_29])
def test_quic_with_shuffled_frames_over_several_initials(decode, version):
    rng, handshake = random.Random(version), messages.client_hello(NAME, ["h3"], padding=1500)[5:]
    frames = quic.pieces(handshake, sorted(rng.sample(range(1, len(handshake)), 11)))
    rng.shuffle(frames)
    (record,) = decode(datagrams([quic.initial(quic.PING.join(frames[number::3]), version, number)
                                  for number in (2, 0, 0, 1, 2)], 8443))
    assert (record["protocol"], record["name"], record["alpn"], record["record"]) == ("quic", NAME,
                                                                                      "h3", 4)
    assert record["ja4"].startswith("q13d")


HEAD, TAIL = quic.pieces(HELLO[5:], [60])
OTHER = quic.initial(quic.crypto(0, messages.client_hello("b.example")[5:]), destination=b"2" * 8)


@pytest.mark.parametrize("payloads, expected", [
    pytest.param([quic.initial(HEAD), quic.initial(TAIL, number=1, destination=b"server",
                                                   keyed_by=quic.FIRST_ID)], [NAME], id="new-id"),
    pytest.param([quic.initial(HEAD + TAIL), quic.initial(
        HEAD + TAIL, number=1, destination=b"retry", token=b"t")], [NAME], id="retry"),
    pytest.param([quic.initial(HEAD), quic.initial(HEAD + TAIL, number=1, destination=b"",
                                                   token=b"t")], [NAME], id="retry-midway"),
    pytest.param([quic.initial(HEAD, padded_to=0) + quic.initial(TAIL, number=1)], [NAME],
                 id="coalesced"),
    pytest.param([quic.initial(quic.crypto(0, HELLO[5:100]))], [NAME], id="no-tail"),
    pytest.param([quic.initial(HEAD)], [], id="half-a-name"),
    pytest.param([quic.initial(HEAD + TAIL)[:-1] + b"!"], [], id="forged"),
    pytest.param([OTHER, b"\x40" + bytes(40), quic.initial(HEAD + TAIL)], ["b.example", NAME],
                 id="second-connection"),
])
def test_quic_handshakes(names, observe, payloads, expected):
    assert names(datagrams(payloads)) == [("quic", name) for name in expected]
    hunted = [seen["name"] for seen in observe(datagrams(payloads)).of_type("connection")]
    assert hunted == (expected[-1:] or [None])


def test_quic_cut_by_the_snap_length(names):
    assert names(datagrams([quic.initial(HEAD + TAIL)]), snap_length=200) == [("quic", NAME)]
