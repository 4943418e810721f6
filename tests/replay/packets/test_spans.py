"""Link layers, tunnels, fragments, and what span ports do to traffic."""
import random

import pytest

from replay.packets.building import (CLIENT, HELLO, NAME, SERVER, add_segments, lookup_frame,
                                     rebuilt, split)
from support import messages, wrappers
from support.capture import Capture, write_pcap
from support.clock import EPOCH
from support.packets import Endpoint, pack_ip, udp_frame

ENDS = {"ipv4": (CLIENT, SERVER), "ipv6": ("2001:db8::11", "2001:db8::9")}


def exchange(client=CLIENT, server=SERVER):
    capture = Capture()
    connection = capture.connect(0, client, server).send(HELLO[:40]).send(HELLO[40:])
    connection.reply(messages.server_hello()).exchange(3000, 2000).close()
    return capture


@pytest.mark.parametrize("wrapper", wrappers.WRAPPERS)
def test_wrappers_leave_the_innermost_addresses(agenttap, tmp_path, wrapper):
    link, wrap = wrappers.WRAPPERS[wrapper]
    packets = [(time, wrap(frame)) for ends in ENDS.values()
               for time, frame in exchange(*ends).packets()]
    records = agenttap.decode(write_pcap(tmp_path / "a.pcap", packets, link))
    assert [(r["name"], r["client_ip"], r["server_ip"]) for r in records] == [
        (NAME, *ends) for ends in ENDS.values()]


def test_ipv6_extension_headers(names):
    capture = rebuilt(exchange(*ENDS["ipv6"]), lambda f: [wrappers.with_extension_headers(f)])
    assert names(capture) == [("tls", NAME)]


@pytest.mark.parametrize("version", ENDS)
def test_fragments_in_any_order_and_twice(names, version):
    rng, capture = random.Random(1), Capture()
    for ident in range(50):
        pieces = wrappers.fragments(lookup_frame(f"name-{ident}.example", *ENDS[version]), 8, ident)
        for piece in rng.sample([*pieces, pieces[0]], len(pieces) + 1):
            capture.add(ident, piece)
    assert names(capture) == [("dns", f"name-{ident}.example") for ident in range(50)]


def from_client(frame):
    return frame[26:30] == pack_ip(CLIENT)


@pytest.mark.parametrize("counter, count, change", [
    ("duplicates", 14, lambda f: [f, f]),
    ("one_way_flows", 1, lambda f: [f] * from_client(f)),
    ("vlan_mismatches", 1, lambda f: [f if from_client(f) else f[:12] + b"\x81\0\0\7" + f[12:]]),
    ("no_syn_flows", 1, lambda f: [] if f[47] & 2 else [f]),
    ("bad_checksums", 14, lambda f: [f[:24] + b"\xde\xad" + f[26:]]),
    ("zero_ip_length", 14, lambda f: [f[:16] + b"\0\0" + f[18:]]),
    ("gaps", 1, lambda f: [] if from_client(f) and len(f) > 1000 else [f]),
], ids=lambda value: value if isinstance(value, str) else "")
def test_oddities_are_counted_and_change_no_total(observe, counter, count, change):
    clean, odd = observe(exchange()), observe(rebuilt(exchange(), change))
    assert (clean.records[-1][counter], odd.records[-1][counter]) == (0, count)
    assert [seen["name"] for seen in odd.of_type("connection")] == [NAME]
    for total in "bytes_out", "bytes_in":
        assert odd.of_type("progress")[-1][total] == clean.of_type("progress")[-1][total] > 2000


def test_a_duplicated_lookup_is_printed_once(names):
    capture = Capture()
    capture.add(0, lookup_frame(NAME))
    assert names(rebuilt(capture, lambda frame: [frame, frame])) == [("dns", NAME)]


def test_a_short_snap_length_gives_the_whole_name_or_none(agenttap, tmp_path):
    capture = Capture()
    capture.connect(0, CLIENT, SERVER).send(HELLO)
    capture.connect(1, CLIENT, SERVER, 80).send(messages.http_request(NAME))
    capture.add(2, lookup_frame(NAME))
    needed = {"tls": 54 + HELLO.index(NAME.encode()) + len(NAME),
              "http": 54 + len(messages.http_request(NAME)) - 2, "dns": len(lookup_frame(NAME))}
    for snap in range(1, 180):
        write_pcap(tmp_path / f"{snap}", [(time + 4000 * snap, frame) for time, frame
                                          in capture.packets()], snap_length=snap)
    assert [(r["source"], r["protocol"], r["name"]) for r in agenttap.decode(tmp_path)] == [
        (f"{tmp_path}/{snap}", protocol, NAME) for snap in range(1, 180)
        for protocol, size in needed.items() if snap >= size]


@pytest.mark.parametrize("syn", [True, False])
def test_a_hello_split_at_every_byte_in_both_orders(decode, observe, syn):
    capture, (whole,) = Capture(), decode(add_segments(Capture(), 9000, [(0, HELLO)]))
    for cut in range(1, len(HELLO)):
        add_segments(capture, 10000 + cut, split(HELLO, [cut]), syn)
        add_segments(capture, 20000 + cut, reversed(split(HELLO, [cut])), syn)
    add_segments(capture, 30000, split(HELLO, range(1, len(HELLO))), syn)
    for records in decode(capture), observe(capture).of_type("connection"):
        assert len({r["client_port"] for r in records}) == len(records) == 2 * len(HELLO) - 1
        assert {(r["name"], r["ja4"]) for r in records} == {(NAME, whole["ja4"])}


@pytest.mark.parametrize("seed", range(3))
def test_shuffled_repeated_and_overlapping_segments(decode, seed):
    rng, capture, expected = random.Random(seed), Capture(), {}
    for port in range(10000, 10200):
        expected[port] = name = f"host-{port}.example"
        data = rng.choice([messages.client_hello(name, padding=rng.randrange(3000)),
                           messages.http_request(name, "/" + "x" * rng.randrange(3000))])
        segments = split(data, rng.sample(range(1, len(data)), rng.randrange(12)))
        segments += rng.sample(split(data, rng.sample(range(1, len(data)), 4)), 2)
        add_segments(capture, port, rng.sample(segments, len(segments)), start=rng.getrandbits(32))
    assert sorted((r["client_port"], r["name"]) for r in decode(capture)) == list(expected.items())


def test_the_longer_of_two_segments_at_one_byte_wins(observe):
    decoy = messages.client_hello("api.harmlessx.org")
    capture = add_segments(Capture(), 10000, [(0, decoy[:70]), (0, HELLO)])
    add_segments(capture, 10001, [(0, HELLO), (0, decoy[:70])])
    add_segments(capture, 10002, [(0, messages.client_hello("a.org")), (0, HELLO)])
    add_segments(capture, 10003, [(50, decoy[50:100]), (50, HELLO[50:]), (0, HELLO[:50])])
    assert sorted((seen["client_port"], seen["name"]) for seen in observe(capture).of_type(
        "connection")) == [(port, NAME) for port in range(10000, 10004)]


def test_a_hello_without_its_tail_still_names_the_connection_in_time(observe):
    capture = add_segments(Capture(), 10000, [(0, HELLO[:100])])
    capture.add(60, lookup_frame("later.example"))
    (seen,) = observe(capture).of_type("connection")
    assert (seen["name"], seen["ja4"], seen["record"]) == (NAME, None, 2)
    assert seen["seen_at"] <= (EPOCH + 2) * 10**9


def test_a_lost_request_does_not_hide_the_next(names):
    capture = Capture()
    connection = capture.connect(0, CLIENT, SERVER, 80).send(messages.http_request("a.example"))
    connection.segment(True, 16, messages.http_request("b.example"), lost=True)
    connection.send(messages.http_request("c.example"))
    assert names(capture) == [("http", "a.example"), ("http", "c.example")]


def test_ports_are_used_again(decode):
    capture = add_segments(Capture(), 10000, [(0, messages.client_hello("first.example"))])
    add_segments(capture, 10000, [(0, HELLO)], start=7000, at=1)
    assert [record["name"] for record in decode(capture)] == ["first.example", NAME]


def test_without_a_syn_the_hello_tells_the_client(decode):
    (record,) = decode(add_segments(Capture(), 80, [(0, HELLO)], syn=False))
    assert (record["client_ip"], record["client_port"], record["server_port"]) == (CLIENT, 80, 443)


@pytest.mark.parametrize("second_client, second_id, overlapping", [
    (CLIENT, 2, 1), (CLIENT, 1, 0), ("10.20.1.12", 2, 0)])
def test_an_address_in_two_virtual_networks_is_reported(agenttap, tmp_path, second_client,
                                                        second_id,
                                                        overlapping):
    capture = Capture()
    for at, (client, network) in enumerate([(CLIENT, 1), *[(second_client, second_id)] * 2]):
        tenant = Capture()
        tenant.tls(0, client, NAME, client_port=5000 + at)
        for _, frame in tenant.packets():
            capture.add(at, udp_frame(Endpoint("192.0.2.1", 50000), Endpoint("192.0.2.2", 4789),
                                      bytes([8, 0, 0, 0, 0, 0, network, 0]) + frame))
    result = agenttap.hunt(capture.write(tmp_path / "a.pcap"))
    assert result.coverage["packets"]["overlapping_addresses"] == overlapping
    assert any("VXLAN" in gap for gap in result.coverage["gaps"]) == bool(overlapping)
    assert ("VXLAN" in result.stderr) == bool(overlapping)
