"""Application messages: DNS, TLS, DHCP, HTTP and the openings of database protocols."""
import struct
from collections.abc import Sequence

from support.packets import pack_ip

DNS_A, DNS_CNAME, DNS_AAAA = 1, 5, 28
TLS_HANDSHAKE, TLS_DATA = 22, 23
TLS_RECORD_LIMIT = 16384
DHCP_REQUEST, DHCP_ACK, DHCP_RELEASE = 3, 5, 7


def prefixed(width: int, data: bytes) -> bytes:
    """`data` after its big-endian length."""
    return len(data).to_bytes(width, "big") + data


def dns_name(name: str) -> bytes:
    return b"".join(prefixed(1, label.encode()) for label in name.split(".") if label) + b"\0"


def _dns_question(name: str, qtype: int) -> bytes:
    return dns_name(name) + struct.pack("!HH", qtype, 1)


def _dns_record(owner: str, rtype: int, ttl: int, data: bytes) -> bytes:
    return _dns_question(owner, rtype) + struct.pack("!I", ttl) + prefixed(2, data)


def dns_query(name: str, ident: int = 1, qtype: int = DNS_A) -> bytes:
    return struct.pack("!6H", ident, 0x0100, 1, 0, 0, 0) + _dns_question(name, qtype)


def dns_response(name: str, addresses: Sequence[str], ident: int = 1, qtype: int = DNS_A,
                 aliases: Sequence[str] = (), ttl: int = 300) -> bytes:
    """`aliases` is the CNAME chain from `name` to the owner of the addresses."""
    owners = [name, *aliases]
    records = [_dns_record(owner, DNS_CNAME, ttl, dns_name(alias))
               for owner, alias in zip(owners, aliases)]
    records += [_dns_record(owners[-1], DNS_AAAA if ":" in address else DNS_A, ttl,
                            pack_ip(address)) for address in addresses]
    header = struct.pack("!6H", ident, 0x8180, 1, len(records), 0, 0)
    return header + _dns_question(name, qtype) + b"".join(records)


def tls_record(kind: int, body: bytes) -> bytes:
    return bytes([kind, 3, 3]) + prefixed(2, body)


def _extension(kind: int, body: bytes) -> bytes:
    return struct.pack("!H", kind) + prefixed(2, body)


def client_hello(name: str | None, alpn: Sequence[str] = ("h2", "http/1.1"), ech: bool = False,
                 padding: int = 0) -> bytes:
    """A TLS 1.3 ClientHello in one record. `padding` bytes come before the server name."""
    extensions = _extension(21, bytes(padding)) if padding else b""
    if name is not None:
        extensions += _extension(0, prefixed(2, b"\0" + prefixed(2, name.encode())))
    if alpn:
        extensions += _extension(16, prefixed(2, b"".join(prefixed(1, p.encode()) for p in alpn)))
    extensions += _extension(10, prefixed(2, b"\x00\x1d"))
    extensions += _extension(13, prefixed(2, b"\x04\x03\x08\x04"))
    extensions += _extension(43, prefixed(1, b"\x03\x04\x03\x03"))
    extensions += _extension(51, prefixed(2, b"\x00\x1d" + prefixed(2, bytes(range(32)))))
    if ech:
        extensions += _extension(0xFE0D, b"\0\0\1\0\1\7" + prefixed(2, bytes(32))
                                 + prefixed(2, bytes(144)))
    body = (b"\x03\x03" + bytes(range(32)) + prefixed(1, b"")
            + prefixed(2, b"\x13\x01\x13\x02\xc0\x2f") + prefixed(1, b"\0")
            + prefixed(2, extensions))
    return tls_record(TLS_HANDSHAKE, b"\x01" + prefixed(3, body))


def server_hello() -> bytes:
    body = (b"\x03\x03" + bytes(range(32, 64)) + prefixed(1, b"") + b"\x13\x01\0"
            + prefixed(2, _extension(43, b"\x03\x04")))
    return tls_record(TLS_HANDSHAKE, b"\x02" + prefixed(3, body))


def tls_data(size: int) -> bytes:
    """Application data records whose bodies add up to `size` bytes."""
    return b"".join(tls_record(TLS_DATA, b"\xa5" * min(TLS_RECORD_LIMIT, size - at))
                    for at in range(0, size, TLS_RECORD_LIMIT))


def dhcp(kind: int, mac: bytes, address: str, name: str | None = None, lease: int | None = None,
         ident: int = 1) -> bytes:
    """A request for, acknowledgement of or release of `address` (RFC 2131)."""
    held, given = (pack_ip(address if kind == k else "0.0.0.0") for k in (DHCP_RELEASE, DHCP_ACK))
    options = bytes([53, 1, kind])
    if kind == DHCP_REQUEST:
        options += b"\x32" + prefixed(1, pack_ip(address))
    if name is not None:
        options += b"\x0c" + prefixed(1, name.encode())
    if lease is not None:
        options += b"\x33" + prefixed(1, struct.pack("!I", lease))
    head = struct.pack("!4BIHH", 2 if kind == DHCP_ACK else 1, 1, 6, 0, ident, 0, 0)
    return (head + held + given + bytes(8) + mac.ljust(16 + 64 + 128, b"\0") + b"\x63\x82\x53\x63"
            + options + b"\xff")


def http_request(host: str, path: str = "/", method: str = "GET", body: bytes = b"",
                 headers: Sequence[str] = ()) -> bytes:
    lines = [f"{method} {path} HTTP/1.1", f"Host: {host}", *headers]
    if body:
        lines.append(f"Content-Length: {len(body)}")
    return "\r\n".join([*lines, "", ""]).encode() + body


def http_response(body: bytes = b"", status: str = "200 OK") -> bytes:
    return f"HTTP/1.1 {status}\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body


def postgres_startup(user: str, database: str) -> bytes:
    body = b"\0\3\0\0" + f"user\0{user}\0database\0{database}\0\0".encode()
    return struct.pack("!I", 4 + len(body)) + body


def postgres(kind: str, body: bytes) -> bytes:
    return kind.encode() + struct.pack("!I", 4 + len(body)) + body


def mysql(sequence: int, body: bytes) -> bytes:
    return len(body).to_bytes(3, "little") + bytes([sequence]) + body


def redis_command(*words: str) -> bytes:
    return (f"*{len(words)}\r\n" + "".join(f"${len(w)}\r\n{w}\r\n" for w in words)).encode()
