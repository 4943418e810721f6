"""Real redis-server and redis-sentinel processes on loopback, and a small client for them.

    with RedisServer(tmp_path, password="secret") as redis:
        run("watch", "--redis", redis.url)
        assert redis.call("XLEN", "alerts") == 1
"""

import contextlib
import signal
import socket
import subprocess
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import IO, Any, TypeVar
from urllib.parse import quote

from support.waiting import free_port, wait_until

PATIENCE = 60
Word = str | bytes | int
Self = TypeVar("Self", bound="_Process")


class RedisError(Exception):
    """An error reply."""


def _wait(condition: Callable[[], object], what: str) -> None:
    def holds() -> object:
        with contextlib.suppress(OSError, RedisError):
            return condition()
        return False

    wait_until(holds, what, PATIENCE)


def _encode(words: Sequence[Word]) -> bytes:
    parts = [w if isinstance(w, bytes) else str(w).encode() for w in words]
    return b"*%d\r\n" % len(parts) + b"".join(b"$%d\r\n%s\r\n" % (len(p), p) for p in parts)


def _read_reply(stream: IO[bytes]) -> Any:
    line = stream.readline()
    if not line:
        raise ConnectionError("Redis closed the connection")
    kind, rest = line[:1], line[1:-2]
    if kind == b"-":
        raise RedisError(rest.decode())
    if kind == b"+":
        return rest.decode()
    number = int(rest)
    if kind == b":":
        return number
    if number < 0:
        return None
    if kind == b"$":
        return stream.read(number + 2)[:-2].decode(errors="surrogateescape")
    return [_read_reply(stream) for _ in range(number)]


class _Process:
    program = ""

    def __init__(self, folder: Path | str, password: str | None, settings: Sequence[str]) -> None:
        Path(folder).mkdir(parents=True, exist_ok=True)
        self.folder = Path(tempfile.mkdtemp(prefix="redis-", dir=folder))
        self.port = free_port()
        self.password = password
        self.process: subprocess.Popen[bytes] | None = None
        lines = ["bind 127.0.0.1", f'dir "{self.folder}"', 'logfile "log"', *settings]
        if password:
            lines.append(f'requirepass "{password}"')
        (self.folder / "conf").write_text("\n".join(lines) + "\n")

    def __enter__(self: Self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self: Self) -> Self:
        """Starts it, or starts it again on the same port."""
        command = [self.program, str(self.folder / "conf"), "--port", str(self.port)]
        process = self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL)
        _wait(lambda: process.poll() is not None or self.call("PING"), self.program)
        if process.poll() is not None:
            raise RuntimeError(f"{self.program} ended: {(self.folder / 'log').read_text()}")
        return self

    def stop(self) -> None:
        """Ends it as a crash would. Nothing is saved unless the settings ask for it."""
        if self.process:
            self.process.kill()
            self.process.wait()
            self.process = None

    def pause(self) -> None:
        """Stalls it: connections are accepted, and nothing is answered."""
        assert self.process
        self.process.send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        assert self.process
        self.process.send_signal(signal.SIGCONT)

    def call(self, *words: Word, db: int = 0) -> Any:
        """One command. Strings come back as str, with bytes that are not UTF-8 escaped."""
        commands: list[Sequence[Word]] = [("AUTH", self.password)] if self.password else []
        commands += [("SELECT", db)] if db else []
        commands.append(words)
        with socket.create_connection(("127.0.0.1", self.port), timeout=PATIENCE) as link:
            link.sendall(b"".join(map(_encode, commands)))
            with link.makefile("rb") as stream:
                return [_read_reply(stream) for _ in commands][-1]

    def info(self, section: str = "all") -> dict[str, str]:
        lines = self.call("INFO", section).splitlines()
        return dict(line.split(":", 1) for line in lines if ":" in line)


class RedisServer(_Process):
    """`settings` are lines of redis.conf. `url` holds the password, if there is one."""

    program = "redis-server"

    def __init__(self, folder: Path | str, password: str | None = None,
                 settings: Sequence[str] = ()) -> None:
        defaults = ['save ""', "repl-diskless-sync-delay 0", "unixsocket redis.sock"]
        if password:
            defaults.append(f'masterauth "{password}"')
        super().__init__(folder, password, [*defaults, *settings])
        self.socket = self.folder / "redis.sock"

    @property
    def url(self) -> str:
        credentials = f":{quote(self.password, safe='')}@" if self.password else ""
        return f"redis://{credentials}127.0.0.1:{self.port}"

    def stream(self, key: str, db: int = 0) -> list[dict[str, str]]:
        """The fields of each entry of a stream."""
        entries = self.call("XRANGE", key, "-", "+", db=db)
        return [dict(zip(fields[::2], fields[1::2])) for _, fields in entries]


class Sentinel(_Process):
    program = "redis-sentinel"

    def __init__(self, folder: Path, primary: RedisServer, master: str,
                 password: str | None = None) -> None:
        settings = [
            f"sentinel monitor {master} 127.0.0.1 {primary.port} 1",
            f"sentinel down-after-milliseconds {master} 1000",
            f"sentinel failover-timeout {master} 3000",
        ]
        if primary.password:
            settings.append(f'sentinel auth-pass {master} "{primary.password}"')
        super().__init__(folder, password, settings)


class SentinelGroup:
    """A primary, its replica and a sentinel. `options` point agenttap at them."""

    master = "agenttap"

    def __init__(self, folder: Path, password: str | None = None) -> None:
        self.primary = RedisServer(folder, password)
        follow = f"replicaof 127.0.0.1 {self.primary.port}"
        self.replica = RedisServer(folder, password, [follow])
        self.sentinel = Sentinel(folder, self.primary, self.master)
        self.url = f"redis+sentinel://127.0.0.1:{self.sentinel.port}/{self.master}"
        self.options = ["--redis", self.primary.url]
        self.options += ["--set", f"redis.sentinels=127.0.0.1:{self.sentinel.port}"]
        self.options += ["--set", f"redis.master={self.master}"]

    def __enter__(self) -> "SentinelGroup":
        with contextlib.ExitStack() as stack:
            stack.enter_context(self.primary)
            stack.enter_context(self.replica)
            _wait(lambda: self.replica.info()["master_link_status"] == "up", "replication")
            stack.enter_context(self.sentinel)
            _wait(self._replica_is_known, "the sentinel to find the replica")
            self._running = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def _replica_is_known(self) -> bool:
        replicas = self.sentinel.call("SENTINEL", "replicas", self.master)
        states = [dict(zip(fields[::2], fields[1::2])) for fields in replicas]
        return any(s["flags"] == "slave" and s["master-link-status"] == "ok" for s in states)

    def cut_replication(self) -> None:
        """From now on the replica gets nothing, so a failover loses what is written."""
        self.replica.call("CONFIG", "SET", "masterauth", "wrong")
        self.primary.call("CLIENT", "KILL", "TYPE", "replica")

    def fail_over(self, crash: bool = True) -> None:
        """Has the replica promoted. The two then swap names."""
        if crash:
            self.primary.stop()
        else:
            _wait(lambda: self.sentinel.call("SENTINEL", "failover", self.master), "a failover")
        ask = ("SENTINEL", "get-master-addr-by-name", self.master)
        _wait(lambda: int(self.sentinel.call(*ask)[1]) == self.replica.port, "the promotion")
        self.primary, self.replica = self.replica, self.primary
