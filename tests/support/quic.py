"""A client's QUIC Initial packets, protected as RFC 9001 and RFC 9369 say."""
import hmac
from collections.abc import Sequence

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from support.messages import prefixed

V1, V2, DRAFT_29 = 1, 0x6B3343CF, 0xFF00001D
SALTS = {V1: "38762cf7f55934b34d179ae6a4c80cadccbb7f0a",
         V2: "0dede3def700a6db819381be6e269dcbf9bd2ed9",
         DRAFT_29: "afbfec289993d24c9e9786f19c6111e04390a899"}
FIRST_ID = bytes.fromhex("8394c8f03e515708")
PING = b"\x01"


def varint(value: int) -> bytes:
    return (0x4000 | value).to_bytes(2, "big") if value < 0x4000 else (
        0x80000000 | value).to_bytes(4, "big")


def crypto(offset: int, data: bytes) -> bytes:
    return b"\x06" + varint(offset) + varint(len(data)) + data


def pieces(handshake: bytes, cuts: Sequence[int]) -> list[bytes]:
    """A handshake message as CRYPTO frames."""
    edges = [0, *cuts, len(handshake)]
    return [crypto(start, handshake[start:end]) for start, end in zip(edges, edges[1:])]


def _expand(secret: bytes, label: str, size: int) -> bytes:
    info = size.to_bytes(2, "big") + prefixed(1, b"tls13 " + label.encode()) + b"\0\1"
    return hmac.digest(secret, info, "sha256")[:size]


def initial(frames: bytes, version: int = V1, number: int = 0, destination: bytes = FIRST_ID,
            keyed_by: bytes | None = None, token: bytes = b"", padded_to: int = 1162) -> bytes:
    """`keyed_by` is the client's first destination ID, where it has since adopted another."""
    first = destination if keyed_by is None else keyed_by
    secret = _expand(hmac.digest(bytes.fromhex(SALTS[version]), first, "sha256"), "client in", 32)
    prefix = "quicv2" if version == V2 else "quic"
    key, iv, mask_key = (_expand(secret, f"{prefix} {label}", size)
                         for label, size in (("key", 16), ("iv", 12), ("hp", 16)))
    frames = frames.ljust(padded_to, b"\0")
    header = (bytes([0xD3 if version == V2 else 0xC3]) + version.to_bytes(4, "big")
              + prefixed(1, destination) + b"\0" + varint(len(token)) + token
              + varint(4 + len(frames) + 16))
    nonce = (int.from_bytes(iv, "big") ^ number).to_bytes(12, "big")
    sealed = AESGCM(key).encrypt(nonce, frames, header + number.to_bytes(4, "big"))
    mask = Cipher(algorithms.AES(mask_key), modes.ECB()).encryptor().update(sealed[:16])
    hidden_number = (number ^ int.from_bytes(mask[1:5], "big")).to_bytes(4, "big")
    return bytes([header[0] ^ mask[0] & 0x0F]) + header[1:] + hidden_number + sealed
