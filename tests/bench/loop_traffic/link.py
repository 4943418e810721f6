"""A wide-area link with delay and loss, inside a network namespace, and a tap on it.

Client 10.20.A.B connects to 10.21.A.B, which is routed to a TUN device. The link swaps each
packet's addresses and hands it back, so it reaches the provider on the same host and its checksums
stay right. The kernel's own TCP runs on both ends. The tap is at the clients' end.
"""
import fcntl
import heapq
import os
import random
import select
import struct
import subprocess
import time
from multiprocessing.synchronize import Event
from pathlib import Path

PORT = 443
SNAP_LENGTH = 640  # holds a ClientHello; of the rest only the size matters
TUNSETIFF, IFF_TUN, IFF_NO_PI, LINKTYPE_RAW = 0x400454CA, 0x0001, 0x1000, 101


def addresses(number: int) -> tuple[str, str]:
    """A client's own address, and the one at which it finds the provider."""
    host = f"{number // 250}.{1 + number % 250}"
    return f"10.20.{host}", f"10.21.{host}"


def open_device() -> int:
    device = os.open("/dev/net/tun", os.O_RDWR | os.O_NONBLOCK)
    fcntl.ioctl(device, TUNSETIFF, struct.pack("16sH22x", b"wan", IFF_TUN | IFF_NO_PI))
    for command in ("link set lo up", "link set wan up mtu 1500 txqueuelen 20000",
                    "route add local 10.20.0.0/16 dev lo", "address add 10.21.255.254/16 dev wan"):
        subprocess.run(["ip", *command.split()], check=True)
    return device


def carry(device: int, capture: Path, seed: int, stop: Event) -> None:
    rng = random.Random(seed)
    paths: dict[bytes, tuple[float, float]] = {}  # one-way delay and loss, for each client
    in_flight: list[tuple[float, bytes]] = []
    port = PORT.to_bytes(2, "big")
    with capture.open("wb") as out:
        out.write(struct.pack("<IHHiIII", 0xA1B2C3D4, 2, 4, 0, 0, SNAP_LENGTH, LINKTYPE_RAW))

        def tap(packet: bytes) -> None:
            kept = packet[:SNAP_LENGTH]
            out.write(struct.pack("<4I", *divmod(time.time_ns() // 1000, 10**6), len(kept),
                                  len(packet)) + kept)

        def take(packet: bytes) -> None:
            if packet[22:24] == port:
                tap(packet)
            if packet[14:16] not in paths:
                paths[packet[14:16]] = rng.uniform(0.004, 0.075), rng.choice([0, 0, 0.002, 0.01])
            delay, loss = paths[packet[14:16]]
            if rng.random() >= loss:
                swapped = packet[:12] + packet[16:20] + packet[12:16] + packet[20:]
                heapq.heappush(in_flight, (time.monotonic() + delay, swapped))

        while not stop.is_set():
            wait = max(in_flight[0][0] - time.monotonic(), 0.001) if in_flight else 0.1
            while select.select([device], [], [], wait)[0]:
                packet, wait = os.read(device, 2048), 0
                if packet[0] == 0x45:  # IPv4; the kernel also announces itself over IPv6
                    take(packet)
            while in_flight and in_flight[0][0] <= time.monotonic():
                packet = heapq.heappop(in_flight)[1]
                if packet[20:22] == port:
                    tap(packet)
                os.write(device, packet)
