"""Builds capture files from lookups, leases and connections.

    capture = Capture()
    capture.lookup(9, "10.20.1.11", "api.anthropic.com")
    capture.tls(10, "10.20.1.11", "api.anthropic.com").exchange(2000, 500).close()
    capture.write(folder / "span.pcap")
"""
from __future__ import annotations

import struct
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from support import messages
from support.clock import DAY, EPOCH
from support.packets import ACK, FIN, PSH, SYN, Endpoint, mac_of, tcp_frame, udp_frame

RESOLVER = "10.20.0.53"
DHCP_SERVER = "10.20.0.1"
ONE_WAY = 0.005  # seconds between a packet and its answer
SEGMENT_SIZE = 1448


def address_of(name: str) -> str:
    """A steady address for a name, in the benchmarking range 198.18.0.0/15 (RFC 2544)."""
    number = zlib.crc32(name.encode())
    return f"198.{18 + (number >> 16 & 1)}.{number >> 8 & 255}.{1 + number % 251}"


def write_pcap(path: Path, packets: Iterable[tuple[float, bytes]], link_type: int = 1,
               snap_length: int = 262144) -> Path:
    """Writes (seconds since 1970, frame) pairs in the order given."""
    with path.open("wb") as out:
        out.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, snap_length, link_type))
        for time, frame in packets:
            kept = frame[:snap_length]
            out.write(struct.pack("<4I", *divmod(round(time * 1e6), 10**6), len(kept), len(frame)))
            out.write(kept)
    return path


class Connection:
    """One TCP connection with its own clock, `at`. Every step returns the connection."""

    def __init__(self, capture: Capture, at: float, client: Endpoint, server: Endpoint) -> None:
        self.capture, self.at, self.client, self.server = capture, at, client, server
        self.start = at
        self.segment_size = SEGMENT_SIZE
        self._next_seq = {True: 1000 + client.port * 7919, False: 5000 + client.port * 104729}

    def segment(self, from_client: bool, flags: int, payload: bytes = b"",
                lost: bool = False) -> Connection:
        """One packet. A `lost` one uses up sequence numbers but is not captured."""
        ends = (self.client, self.server) if from_client else (self.server, self.client)
        ack = self._next_seq[not from_client] if flags & ACK else 0
        if not lost:
            self.capture.add(self.at, tcp_frame(*ends, self._next_seq[from_client], ack, flags,
                                                payload, self.capture.vlans, len(self.capture)))
        self._next_seq[from_client] += len(payload) + bool(flags & (SYN | FIN))
        return self.wait(0.00001)

    def wait(self, seconds: float) -> Connection:
        self.at += seconds
        return self

    def _stream(self, from_client: bool, data: bytes) -> Connection:
        for at in range(0, len(data), self.segment_size):
            self.segment(from_client, PSH | ACK, data[at:at + self.segment_size])
        return self.wait(ONE_WAY)

    def send(self, data: bytes) -> Connection:
        return self._stream(True, data)

    def reply(self, data: bytes) -> Connection:
        return self._stream(False, data)

    def handshake(self, name: str | None, ech: bool = False) -> Connection:
        """A TLS 1.3 handshake."""
        self.send(messages.client_hello(name, ech=ech))
        return self.reply(messages.server_hello() + messages.tls_data(900)).send(
            messages.tls_data(53))

    def exchange(self, request: int, reply: int, thinking: float = 0.5) -> Connection:
        """An encrypted request and its reply, by size."""
        return self.send(messages.tls_data(request)).wait(thinking).reply(messages.tls_data(reply))

    def agent_loop(self, turns: int = 12) -> Connection:
        """Large, growing requests that follow each reply at once, but for pauses to run tools."""
        for turn in range(turns):
            self.exchange(60_000 + turn * 4_000, 1_500, thinking=3)
            self.wait(14 if turn % 4 == 3 else 0.6)
        return self

    def close(self) -> Connection:
        self.segment(True, FIN | ACK).wait(ONE_WAY).segment(False, FIN | ACK)
        return self.wait(ONE_WAY).segment(True, ACK)


class Capture:
    """Ethernet frames, added in any order and written in time order."""

    def __init__(self, epoch: float = EPOCH, vlans: tuple[int, ...] = ()) -> None:
        self.epoch, self.vlans = epoch, vlans
        self._frames: list[tuple[float, bytes]] = []
        self._ports_used = 0

    def __len__(self) -> int:
        return len(self._frames)

    def add(self, at: float, frame: bytes) -> None:
        self._frames.append((self.epoch + at, frame))

    def packets(self) -> list[tuple[float, bytes]]:
        """(seconds since 1970, frame) pairs in time order."""
        return sorted(self._frames, key=lambda packet: packet[0])

    def write(self, path: Path, snap_length: int = 262144) -> Path:
        return write_pcap(path, self.packets(), snap_length=snap_length)

    def _client(self, address: str, port: int | None = None) -> Endpoint:
        self._ports_used += 1
        return Endpoint(address, port or 32768 + self._ports_used % 28000)

    def datagram(self, at: float, source: Endpoint, destination: Endpoint, payload: bytes) -> None:
        self.add(at, udp_frame(source, destination, payload, self.vlans, len(self)))

    def lookup(self, at: float, client: str, name: str, answers: Sequence[str] | None = None,
               resolver: str = RESOLVER, aliases: Sequence[str] = ()) -> None:
        """A DNS query and its response, which by default gives address_of(name)."""
        asker, server = self._client(client), Endpoint(resolver, 53)
        answers = [address_of(name)] if answers is None else answers
        qtype = messages.DNS_AAAA if answers and ":" in answers[0] else messages.DNS_A
        self.datagram(at, asker, server, messages.dns_query(name, asker.port, qtype))
        self.datagram(at + ONE_WAY, server, asker,
                      messages.dns_response(name, answers, asker.port, qtype, aliases))

    def lease(self, at: float, address: str, name: str | None, seconds: int = DAY,
              mac: bytes | None = None) -> None:
        """A DHCP request that carries the host's name, and the server's acknowledgement."""
        mac = mac or b"\x02\x01" + zlib.crc32((name or address).encode()).to_bytes(4, "big")
        ident = len(self) + 1
        request = udp_frame(Endpoint("0.0.0.0", 68), Endpoint("255.255.255.255", 67),
                            messages.dhcp(messages.DHCP_REQUEST, mac, address, name, None, ident))
        answer = udp_frame(Endpoint(DHCP_SERVER, 67), Endpoint(address, 68),
                           messages.dhcp(messages.DHCP_ACK, mac, address, None, seconds, ident))
        self.add(at, b"\xff" * 6 + mac + request[12:])
        self.add(at + ONE_WAY, mac + mac_of(DHCP_SERVER) + answer[12:])

    def connect(self, at: float, client: str, server: str, port: int = 443,
                client_port: int | None = None, answered: bool = True) -> Connection:
        """A TCP handshake, or a lone SYN."""
        connection = Connection(self, at, self._client(client, client_port), Endpoint(server, port))
        connection.segment(True, SYN).wait(ONE_WAY)
        if answered:
            connection.segment(False, SYN | ACK).wait(ONE_WAY).segment(True, ACK)
        return connection

    def tls(self, at: float, client: str, name: str, server: str | None = None, port: int = 443,
            client_port: int | None = None, ech: bool = False) -> Connection:
        """A TLS connection, left open, to `server` or by default to address_of(name)."""
        connection = self.connect(at, client, server or address_of(name), port, client_port)
        return connection.handshake(name, ech)

    def tunnel(self, at: float, client: str, proxy: str, name: str, port: int = 3128) -> Connection:
        """A TLS connection to `name` through an HTTP proxy."""
        connection = self.connect(at, client, proxy, port)
        connection.send(messages.http_request(f"{name}:443", f"{name}:443", "CONNECT"))
        return connection.reply(b"HTTP/1.1 200 Connection established\r\n\r\n").handshake(name)
