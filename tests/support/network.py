"""Two test hosts, each in a network namespace of its own, joined by one veth pair. Neither has any
other link, so nothing that is sent there can leave.

    with Network() as network:
        sensors.watch("-i", "span", prefix=network.server.prefix)
        network.client.send(frames)
"""
import contextlib
import itertools
import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

CLIENT, SERVER = "198.18.1.11", "198.18.1.53"
# Frames that a test makes up use these, and the server owns them all.
RANGES = ("198.18.0.0/15", "2001:2::/48")
PATH = os.environ["PATH"] + ":/usr/sbin:/sbin"
# The C library asks nscd and systemd-resolved through these, from any network namespace.
RESOLVER_SOCKETS = [Path("/run/nscd/socket"), Path("/run/systemd/resolve/io.systemd.Resolve")]

SEND_FRAMES = """
import pickle, socket, sys
link = socket.socket(socket.AF_PACKET, socket.SOCK_RAW)
for frame, interface in pickle.load(sys.stdin.buffer):
    link.sendto(frame, (interface, 0))
"""


class TestHost:
    __test__ = False

    def __init__(self, cleanup: contextlib.ExitStack) -> None:
        """The namespace has no name, so it goes away with its last process."""
        self._cleanup = cleanup
        holder = subprocess.Popen(["unshare", "--net", "--mount", "sh", "-c", "echo; exec cat"],
                                  stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        cleanup.enter_context(holder)
        assert holder.stdout
        if not holder.stdout.readline():
            raise PermissionError("cannot make a network namespace")
        self.pid = holder.pid
        self.prefix = ["nsenter", f"--net=/proc/{self.pid}/ns/net"]
        # So that the link is silent unless a test speaks.
        self.run("sh", "-c", "f=/proc/sys/net/ipv6/conf/default/disable_ipv6; "
                 "[ ! -e $f ] || echo 1 >$f")
        self.ip("link set lo up")
        for path in filter(Path.is_socket, RESOLVER_SOCKETS):
            self.run("mount", "--bind", os.devnull, path)

    def _command(self, words: Iterable[str | Path]) -> list[str]:
        return [*self.prefix, f"--mount=/proc/{self.pid}/ns/mnt", *map(str, words)]

    def run(self, *words: str | Path, stdin: bytes = b"") -> str:
        done = subprocess.run(self._command(words), input=stdin, capture_output=True, timeout=300,
                              env={"PATH": PATH})
        assert done.returncode == 0, f"{words}: {done.stderr.decode()}"
        return done.stdout.decode(errors="replace")

    def start(self, *words: str | Path) -> None:
        """Starts a program that runs until the network ends."""
        process = subprocess.Popen(self._command(words), stdin=subprocess.DEVNULL,
                                   stdout=subprocess.DEVNULL, env={"PATH": PATH})
        self._cleanup.callback(process.wait)
        self._cleanup.callback(process.kill)

    def ip(self, arguments: str) -> None:
        self.run("ip", *arguments.split())

    def send(self, frames: Iterable[bytes], interfaces: Sequence[str] = ("wire",)) -> None:
        """The frames take the interfaces in turn."""
        pairs = list(zip(frames, itertools.cycle(interfaces)))
        self.run(sys.executable, "-c", SEND_FRAMES, stdin=pickle.dumps(pairs))


class Network:
    """The client's end of the link is "wire", and the server's is "span"."""

    def __enter__(self) -> "Network":
        with contextlib.ExitStack() as cleanup:
            self.client, self.server = TestHost(cleanup), TestHost(cleanup)
            self.link("wire", "span")
            self._own_ranges()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def link(self, client_end: str, server_end: str) -> None:
        self.client.ip(f"link add {client_end} mtu 9216 type veth peer name {server_end} mtu 9216 "
                       f"netns {self.server.pid}")
        self.client.ip(f"link set {client_end} up")
        self.server.ip(f"link set {server_end} up")

    def _own_ranges(self) -> None:
        self.server.run("sh", "-c", "f=/proc/sys/net/ipv6/conf/lo/disable_ipv6; "
                        "[ ! -e $f ] || echo 0 >$f; ip link set lo up")
        for addresses in RANGES:
            if ":" not in addresses or Path("/proc/net/if_inet6").exists():
                self.server.ip(f"route add local {addresses} dev lo")

    def assign_addresses(self) -> None:
        """For real clients, which need the server to answer them."""
        self.server.ip(f"route del local {RANGES[0]} dev lo")
        self.client.ip(f"address add {CLIENT}/24 dev wire")
        self.server.ip(f"address add {SERVER}/24 dev span")
