"""Writes one host's audit log as the kernel would, under the shipped rules.

    log = AuditLog("dev-01")
    log.run(0, 100, 50, "claude")
    log.connect(1, 100, connection.server)
"""
import shlex
import socket
from pathlib import Path

from support.packets import Endpoint
from support.tool_records import audit

OPENAT, CONNECT, CLONE, EXECVE, MKDIR, EXIT_GROUP = 257, 42, 56, 59, 83, 231


class AuditLog:
    def __init__(self, host: str = "dev-01") -> None:
        self.host = host
        self.events: list[tuple[float, list[str]]] = []
        self._processes: dict[int, tuple[int, str]] = {}

    def _add(self, at: float, pid: int, call: int, *lines: tuple[str, str],
             **fields: int | str) -> None:
        parent, name = self._processes[pid]
        known = {"pid": pid, "ppid": parent, "uid": 1000, "comm": f'"{name}"',
                 "exe": f'"/usr/bin/{name}"', **fields}
        self.events.append((at, audit(call, *lines, ("EOE", ""), serial=len(self.events) + 1, at=at,
                                      node=self.host, enriched="", **known)))

    def run(self, at: float, pid: int, parent: int, command: str) -> None:
        words = shlex.split(command)
        self._processes[pid] = parent, words[0]
        arguments = " ".join(f"a{i}={word.encode().hex()}" for i, word in enumerate(words))
        self._add(at, pid, EXECVE, ("EXECVE", f"argc={len(words)} {arguments}"))

    def fork(self, at: float, pid: int, child: int, result: int | None = None) -> None:
        """`result` is the child's id inside a pid namespace."""
        self._processes[child] = pid, self._processes[pid][1]
        self._add(at, pid, CLONE, a0="1200011", exit=result or child)

    def exit(self, at: float, pid: int) -> None:
        self._add(at, pid, EXIT_GROUP)

    def connect(self, at: float, pid: int, server: Endpoint) -> None:
        address = f"0200{server.port:04X}{socket.inet_aton(server.ip).hex()}{'0' * 16}"
        self._add(at, pid, CONNECT, ("SOCKADDR", f"saddr={address}"))

    def create(self, at: float, pid: int, path: str, folder: int, inode: int | None = None) -> None:
        """Makes a file in the folder with that inode, or a folder if it has an `inode` itself."""
        items = [(path.rpartition("/")[0] + "/", folder, "040755", "PARENT"),
                 (path, inode or 9999, "040755" if inode else "0100644", "CREATE")]
        self._add(at, pid, MKDIR if inode else OPENAT, *[
            ("PATH", f'item={i} name="{name}" inode={number} dev=fe:00 mode={mode} nametype={kind}')
            for i, (name, number, mode, kind) in enumerate(items)], a2="41")

    def text(self) -> str:
        ordered = sorted(self.events, key=lambda event: event[0])
        return "".join(line + "\n" for _, lines in ordered for line in lines)

    def write(self, folder: Path) -> str:
        """Returns the file's name."""
        (folder / f"{self.host}.log").write_text(self.text())
        return f"{self.host}.log"
