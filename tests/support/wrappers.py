"""What goes around a packet or before a stream: file formats, link layers, tunnels, fragments."""
import struct
from collections.abc import Callable, Iterable

from support.messages import prefixed
from support.packets import Endpoint, checksum, ethernet, frame, udp_frame

Packets = Iterable[tuple[float, bytes]]
NEAR, FAR = "192.0.2.1", "192.0.2.2"  # a tunnel's ends
GRE = 47


def pcap(packets: Packets, link: int = 1, order: str = "<", nano: bool = False) -> bytes:
    rate = 10**9 if nano else 10**6
    head = struct.pack(order + "IHHiIII", 0xA1B23C4D if nano else 0xA1B2C3D4, 2, 4, 0, 0, 0, link)
    return head + b"".join(
        struct.pack(order + "4I", *divmod(round(time * 1e6) * rate // 10**6, rate), len(data),
                    len(data)) + data for time, data in packets)


def block(kind: int, body: bytes, order: str = "<") -> bytes:
    body += bytes(-len(body) % 4)
    size = struct.pack(order + "I", len(body) + 12)
    return struct.pack(order + "I", kind) + size + body + size


def section(links: Iterable[int], packets: Iterable[tuple[int, float, bytes]], order: str = "<",
            digits: int = 6) -> bytes:
    """One pcapng section, from (interface, time, frame) triples."""
    blocks = [block(0x0A0D0D0A, struct.pack(order + "IHHq", 0x1A2B3C4D, 1, 0, -1), order)]
    blocks += [block(1, struct.pack(order + "HHIHHB3xI", link, 0, 1000 * link, 9, 1, digits, 0),
                     order) for link in links]
    for interface, time, data in packets:
        ticks = round(time * 1e6) * 10**digits // 10**6
        blocks.append(block(6, struct.pack(order + "5I", interface, *divmod(ticks, 2**32),
                                           len(data), len(data)) + data, order))
    return b"".join(blocks)


def _is_v6(inner: bytes) -> bool:
    return inner[14] >> 4 == 6


def _ppp(inner: bytes) -> bytes:
    return (b"\0\x57" if _is_v6(inner) else b"\0\x21") + inner[14:]


def _in_udp(port: int, payload: bytes) -> bytes:
    return udp_frame(Endpoint(NEAR, 50000), Endpoint(FAR, port), payload)


def _in_gre(payload: bytes) -> bytes:
    return frame(NEAR, FAR, GRE, payload)


def _nflog(inner: bytes) -> bytes:
    return (b"\2\0\0\0" + struct.pack("<HH4s", 5, 10, b"x")
            + struct.pack("<HH", 4 + len(inner[14:]), 9) + inner[14:])


# Each takes an Ethernet frame without tags, and has the link type of what it gives.
WRAPPERS: dict[str, tuple[int, Callable[[bytes], bytes]]] = {
    "ethernet": (1, lambda f: f),
    "padded": (1, lambda f: f + bytes(9)),
    "three-vlans": (1, lambda f: f[:12] + b"\x88\xa8\0\1\x91\0\0\2\x81\0\0\3" + f[12:]),
    "vn-tag": (1, lambda f: f[:12] + b"\x89\x26\0\0\0\0" + f[12:]),
    "mpls": (1, lambda f: ethernet(b"\0\1\0\x40\0\2\1\x40" + f[14:], 0x8847)),
    "pseudowire": (1, lambda f: ethernet(b"\0\2\1\x40" + bytes(4) + f, 0x8847)),
    "pppoe": (1, lambda f: ethernet(b"\x11\0\0\1" + prefixed(2, _ppp(f)), 0x8864)),
    "ppp": (9, lambda f: b"\xff\3" + _ppp(f)),
    "cooked": (113, lambda f: bytes(14) + f[12:]),
    "cooked-2": (276, lambda f: f[12:14] + bytes(18) + f[14:]),
    "raw": (101, lambda f: f[14:]),
    "null": (0, lambda f: struct.pack("<I", 30 if _is_v6(f) else 2) + f[14:]),
    "loop": (108, lambda f: struct.pack(">I", 24 if _is_v6(f) else 2) + f[14:]),
    "nflog": (239, _nflog),
    "gre": (1, lambda f: _in_gre(b"\x20\0" + f[12:14] + b"key!" + f[14:])),
    "erspan-1": (1, lambda f: _in_gre(b"\0\0\x88\xbe" + f)),
    "erspan-2": (1, lambda f: _in_gre(b"\x10\0\x88\xbe" + bytes(4) + b"\x10" + bytes(7) + f)),
    "erspan-3": (1, lambda f: _in_gre(b"\0\0\x22\xeb\x20" + bytes(10) + b"\1" + bytes(8) + f)),
    "vxlan": (1, lambda f: _in_udp(4789, b"\x08\0\0\0\0\0\1\0" + f)),
    "geneve": (1, lambda f: _in_udp(6081, b"\1\0\x65\x58\0\0\1\0" + bytes(4) + f)),
    "gtp-u": (1, lambda f: _in_udp(2152, b"\x34\xff" + struct.pack("!H", len(f) - 6) + bytes(7)
                                   + b"\x85\1\0\0\0" + f[14:])),
    "tzsp": (1, lambda f: _in_udp(37008, b"\1\0\0\1\1" + f)),
    "ip-in-ip": (1, lambda f: frame(NEAR, FAR, 41 if _is_v6(f) else 4, f[14:])),
    "ip-in-ipv6": (1, lambda f: frame("2001:db8::a", "2001:db8::b", 41 if _is_v6(f) else 4,
                                      f[14:])),
}


def fragments(whole: bytes, size: int, ident: int = 7) -> list[bytes]:
    """An Ethernet frame's IP packet in pieces of `size` bytes, a multiple of 8."""
    start = 54 if _is_v6(whole) else 34
    pieces = []
    for offset in range(0, len(whole) - start, size):
        data = whole[start + offset:start + offset + size]
        more = start + offset + size < len(whole)
        if _is_v6(whole):
            data = struct.pack("!BxHI", whole[20], offset | more, ident) + data
            pieces.append(whole[:18] + struct.pack("!HB", len(data), 44) + whole[21:54] + data)
        else:
            head = (whole[14:16]
                    + struct.pack("!3H", 20 + len(data), ident, more << 13 | offset // 8)
                    + whole[22:24])
            pieces.append(whole[:14] + head + checksum(head + whole[26:34]) + whole[26:34] + data)
    return pieces


def with_extension_headers(whole: bytes) -> bytes:
    """Adds hop-by-hop and destination options to a frame's IPv6 packet."""
    data = b"\x3c\0\1\4" + bytes(4) + whole[20:21] + b"\1\1\x0c" + bytes(12) + whole[54:]
    return whole[:18] + struct.pack("!HB", len(data), 0) + whole[21:54] + data


def socks5(name: str, port: int = 443) -> bytes:
    """The request that follows a greeting."""
    return b"\5\1\0\3" + prefixed(1, name.encode()) + struct.pack("!H", port)


def socks4a(name: str, port: int = 443) -> bytes:
    return b"\4\1" + struct.pack("!H", port) + b"\0\0\0\1ana\0" + name.encode() + b"\0"


def http2_request(name: str, path: str = "/", method: str = "GET", stream: int = 1) -> bytes:
    """A HEADERS frame of literal fields."""
    fields = b"".join(bytes([index]) + prefixed(1, value.encode())
                      for index, value in ((2, method), (6, "http"), (4, path), (1, name)))
    return len(fields).to_bytes(3, "big") + b"\1\5" + struct.pack("!I", stream) + fields


SOCKS5_GREETING = b"\5\1\0"
SOCKS5_GRANTED = b"\5\0\0\1" + bytes(6)
HTTP2_PREFACE = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n" + b"\0\0\0\4\0\0\0\0\0"
PROXY_V1 = b"PROXY TCP4 192.0.2.7 192.0.2.8 5000 443\r\n"
PROXY_V2 = b"\r\n\r\n\0\r\nQUIT\n\x21\x11" + prefixed(2, bytes(range(12)))
