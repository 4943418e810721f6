"""The kernel's filter drops much, and the sensor learns the same. Nothing here is sent."""
import random

import pytest

from support import databases, messages, quic, wrappers
from support.both_ways import check_both_ways, filter_loads
from support.capture import Capture
from support.packets import ACK, RST, Endpoint

from .building import CLIENT, NAME, SERVER, rebuilt

pytestmark = pytest.mark.needs_root

OTHER = "cdn.example"
GRANTED = b"HTTP/1.1 200 OK\r\n\r\n"
LAGS = (0, 3, 30, 400)


@pytest.fixture
def skipped(tmp_path):
    """Checks a capture both ways, and gives the share of its packets that a prompt sensor skips."""
    if not filter_loads():
        pytest.skip("needs the kernel's filter, and the right to load it")

    def run(capture, config="", table=None):
        (tmp_path / "config.yaml").write_text(f"version: 1\n{config}")
        counts = check_both_ways(tmp_path / "config.yaml", capture.write(tmp_path / "a.pcap"), LAGS,
                                 table)
        return counts[0]["skipped_packets"] / len(capture)
    return run


def noise(size, seed=1):
    return random.Random(seed).randbytes(size)


def download(connection, rounds=40, pause=0.02):
    for _ in range(rounds):
        connection.reply(messages.tls_data(5000)).segment(True, ACK).wait(pause)
    return connection


def datagrams(capture, at, ends, first_byte, count=200):
    for number in range(count):
        capture.datagram(at + number / 100, *ends[::-1 if number % 3 else 1],
                         bytes([first_byte, 96]) + noise(300, number))


def quic_hello(name):
    return quic.initial(quic.crypto(0, messages.client_hello(name)[5:]))


@pytest.mark.parametrize("wrapping", ["ethernet", "padded", "gre", "erspan-1", "erspan-2",
                                      "erspan-3", "vxlan", "geneve", "ip-in-ip", "ip-in-ipv6"])
@pytest.mark.parametrize("client, server", [(CLIENT, SERVER), ("2001:2::a", "2001:2::b")])
def test_downloads_are_skipped_inside_tunnels_and_a_provider_is_not(skipped, wrapping, client,
                                                                    server):
    capture = Capture()
    download(capture.tls(0, client, OTHER, server)).close()
    capture.tls(0, client, NAME, server).exchange(3000, 2000).close()
    assert 0.75 < skipped(rebuilt(capture, lambda f: [wrappers.WRAPPERS[wrapping][1](f)])) < 0.95


@pytest.mark.parametrize("vlans", [(7,), (7, 8)])
def test_vlans(skipped, vlans):
    capture = Capture(vlans=vlans)
    download(capture.tls(0, CLIENT, OTHER))
    assert skipped(capture) > 0.9


@pytest.mark.parametrize("wrapping", ["mpls", "pppoe", "gtp-u", "tzsp", "three-vlans"])
def test_what_the_kernel_cannot_unwrap_is_all_read(skipped, wrapping):
    capture = Capture()
    download(capture.tls(0, CLIENT, OTHER))
    assert skipped(rebuilt(capture, lambda f: [wrappers.WRAPPERS[wrapping][1](f)])) == 0


@pytest.mark.parametrize("rounds", [0, 1, 40])
@pytest.mark.parametrize("ending", ["fin", "reset"])
def test_a_provider_on_a_reused_port_with_the_same_sequence_numbers(skipped, rounds, ending):
    """With few rounds, the port is reused before a sensor that lags has read the first hello."""
    capture = Capture()
    first = download(capture.tls(0, CLIENT, OTHER, SERVER, client_port=5000), rounds)
    first.close() if ending == "fin" else first.segment(True, RST)
    second = capture.connect(first.at, CLIENT, SERVER, client_port=5000).wait(0.4)
    second.handshake(NAME).agent_loop(4).close()
    assert (skipped(capture) > 0.3) == (rounds == 40)


def test_a_longer_first_segment_still_wins(skipped):
    capture = Capture()
    capture.tls(0, CLIENT, OTHER, SERVER, client_port=5000)
    again = Capture()
    again.connect(0.5, CLIENT, SERVER, client_port=5000).send(
        messages.client_hello(NAME) + messages.tls_data(400))
    capture.add(1, again.packets()[-1][1])
    assert skipped(capture) > 0


def test_a_kept_open_http_connection_that_turns_to_a_provider(skipped):
    capture = Capture()
    connection = capture.connect(0, CLIENT, SERVER, 3128)
    for name in (OTHER, OTHER, NAME, NAME):
        connection.send(messages.http_request(name, f"http://{name}/"))
        download(connection.reply(GRANTED))
    assert 0.4 < skipped(capture) < 0.5


def test_a_tunnel_through_a_proxy(skipped):
    capture = Capture()
    download(capture.tunnel(0, CLIENT, SERVER, OTHER))
    download(capture.tunnel(0, CLIENT, SERVER, NAME))
    assert 0.4 < skipped(capture) < 0.5


def test_an_unnamed_upload_keeps_its_bytes_and_a_late_hello_its_name(skipped):
    capture = Capture()
    for port, ending in (22, b""), (25, messages.client_hello(NAME)):
        connection = capture.connect(0, CLIENT, SERVER, port)
        for number in range(150):
            connection.send(noise(3000, number)).segment(False, ACK).wait(1)
        connection.send(ending)
    assert skipped(capture) > 0.9


def test_a_transfer_of_more_bytes_than_sequence_numbers(skipped):
    capture = Capture()
    connection = capture.connect(0, CLIENT, SERVER, 22).send(noise(3000))
    unseen = bytes(15 << 20)
    for _ in range(400):
        connection.segment(False, ACK, unseen, lost=True).reply(noise(100))
    assert skipped(capture) > 0.9


def test_a_long_connection_stays_alive_and_shows_its_client_each_hour(skipped):
    capture = Capture()
    download(capture.tls(0, CLIENT, OTHER), rounds=30, pause=400)
    assert skipped(capture) > 0.7


def test_a_connection_that_was_idle_for_too_long_is_a_new_one_both_ways(skipped):
    capture = Capture()
    download(download(capture.tls(0, CLIENT, OTHER)).wait(1000).handshake(NAME))
    assert 0.4 < skipped(capture) < 0.5


def test_quic_and_a_provider_on_its_ports_afterwards(skipped):
    capture = Capture()
    ends = Endpoint(CLIENT, 5000), Endpoint(SERVER, 443)
    for at, name in (0, OTHER), (2, NAME):
        capture.datagram(at, *ends, quic_hello(name))
        datagrams(capture, at + 0.005, ends, 0x41)
    assert 0.45 < skipped(capture) < 0.5


@pytest.mark.parametrize("copies", [1, 2])
def test_a_call_keeps_its_bytes_and_a_lookup_on_its_ports_is_read(skipped, copies):
    capture = Capture()
    ends = Endpoint(CLIENT, 5000), Endpoint(SERVER, 3478)
    datagrams(capture, 0, ends, 0x80)
    capture.datagram(1.505, *ends, messages.dns_query(NAME))
    share = skipped(rebuilt(capture, lambda frame: [frame] * copies))
    assert share > 0.9 if copies == 1 else share == 0


def test_fragments_are_read(skipped):
    capture = Capture()
    download(capture.tls(0, CLIENT, OTHER, SERVER, client_port=5000)).close()
    again = Capture(epoch=0)
    again.tls(2, CLIENT, NAME, SERVER, client_port=5000)
    for number, (at, frame) in enumerate(again.packets()):
        for piece in wrappers.fragments(frame, 16, number):
            capture.add(at, piece)
    assert skipped(capture) > 0.3


def test_a_database_and_a_sandbox_are_read_whole(skipped):
    capture = Capture()
    statement = "DROP TABLE orders -- " + "x" * 9000
    databases.postgres_simple(capture.connect(0, CLIENT, "10.90.0.5", 5432), statement)
    download(capture.tls(0, "10.30.0.7", OTHER))
    download(capture.connect(0, "10.30.0.7", SERVER, 22).send(noise(3000)))
    assert skipped(capture, "protected: [{name: db, kind: production, match: [10.90.0.0/16]}]\n"
                   "sandboxes: [{name: eval, networks: [10.30.0.0/24]}]") == 0


def test_colliding_keys_in_a_full_table(skipped):
    capture, chance = Capture(), random.Random(1)
    for number in range(300):
        at, client = chance.uniform(0, 6), f"10.20.{number // 200}.{number % 200 + 1}"
        connection = (capture.tls(at, client, chance.choice([OTHER] * 5 + [NAME])) if number % 3
                      else capture.connect(at, client, SERVER, 22).send(noise(3000)))
        download(connection, 10, chance.uniform(0.01, 0.4))
        if number % 2:
            connection.close()
    assert 0.1 < skipped(capture, table=64 * 64) < skipped(capture) - 0.1
