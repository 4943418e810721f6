"""Link, network and transport headers, with right lengths and checksums."""
import socket
import struct
from typing import NamedTuple

TCP, UDP = 6, 17
FIN, SYN, RST, PSH, ACK = 1, 2, 4, 8, 16
ETHERTYPE_IPV4, ETHERTYPE_IPV6, ETHERTYPE_VLAN = 0x0800, 0x86DD, 0x8100


class Endpoint(NamedTuple):
    ip: str
    port: int


def pack_ip(address: str) -> bytes:
    return socket.inet_pton(socket.AF_INET6 if ":" in address else socket.AF_INET, address)


def mac_of(address: str) -> bytes:
    """A locally administered MAC address made from an IP address."""
    return b"\x02\x00" + pack_ip(address)[-4:]


def checksum(data: bytes) -> bytes:
    """RFC 1071. The ones' complement sum of 16-bit words is the whole number modulo 65535."""
    total = int.from_bytes(data + bytes(len(data) % 2), "big") % 0xFFFF
    return (0xFFFF - total).to_bytes(2, "big")


def ethernet(payload: bytes, ethertype: int, source: bytes = b"\x02\0\0\0\0\1",
             destination: bytes = b"\x02\0\0\0\0\2", vlans: tuple[int, ...] = ()) -> bytes:
    tags = b"".join(struct.pack("!HH", ETHERTYPE_VLAN, vlan) for vlan in vlans)
    return destination + source + tags + struct.pack("!H", ethertype) + payload


def ip(source: str, destination: str, protocol: int, payload: bytes, ident: int = 0) -> bytes:
    """An IPv4 or IPv6 packet, by the look of the addresses."""
    addresses = pack_ip(source) + pack_ip(destination)
    if ":" in source:
        return struct.pack("!IHBB", 6 << 28, len(payload), protocol, 64) + addresses + payload
    head = struct.pack("!BBHHHBB", 0x45, 0, 20 + len(payload), ident & 0xFFFF, 0, 64, protocol)
    return head + checksum(head + addresses) + addresses + payload


def frame(source: str, destination: str, protocol: int, payload: bytes,
          vlans: tuple[int, ...] = (), ident: int = 0) -> bytes:
    """An IP packet in an Ethernet frame."""
    return ethernet(ip(source, destination, protocol, payload, ident),
                    ETHERTYPE_IPV6 if ":" in source else ETHERTYPE_IPV4,
                    mac_of(source), mac_of(destination), vlans)


def _with_checksum(source: Endpoint, destination: Endpoint, protocol: int, before: bytes,
                   after: bytes) -> bytes:
    # The IPv4 and IPv6 pseudo-headers hold the same words, so one layout gives both sums.
    pseudo = (pack_ip(source.ip) + pack_ip(destination.ip)
              + struct.pack("!HH", protocol, len(before) + 2 + len(after)))
    return before + checksum(pseudo + before + after) + after


def tcp(source: Endpoint, destination: Endpoint, seq: int, ack: int, flags: int,
        payload: bytes = b"") -> bytes:
    head = struct.pack("!HHIIBBH", source.port, destination.port, seq % 2**32, ack % 2**32,
                       5 << 4, flags, 65535)
    return _with_checksum(source, destination, TCP, head, b"\0\0" + payload)


def udp(source: Endpoint, destination: Endpoint, payload: bytes) -> bytes:
    head = struct.pack("!HHH", source.port, destination.port, 8 + len(payload))
    return _with_checksum(source, destination, UDP, head, payload)


def tcp_frame(source: Endpoint, destination: Endpoint, seq: int, ack: int, flags: int,
              payload: bytes = b"", vlans: tuple[int, ...] = (), ident: int = 0) -> bytes:
    segment = tcp(source, destination, seq, ack, flags, payload)
    return frame(source.ip, destination.ip, TCP, segment, vlans, ident)


def udp_frame(source: Endpoint, destination: Endpoint, payload: bytes,
              vlans: tuple[int, ...] = (), ident: int = 0) -> bytes:
    return frame(source.ip, destination.ip, UDP, udp(source, destination, payload), vlans, ident)
