"""How the benchmarks measure a process."""
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # at the peak, in MiB
    output: bytes
    status: int  # 0, or 3 where a hunt could not read all of its input

    def records(self, kind: str) -> list[dict[str, Any]]:
        return [r for r in map(json.loads, self.output.splitlines()) if r["type"] == kind]


def measure(command: Sequence[str | Path], stdin: IO[bytes] | None = None) -> Run:
    """Exits where the command fails. GNU time gives the peak memory, since a process that Python
    starts counts Python's own."""
    with tempfile.TemporaryFile() as out, tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        child = subprocess.Popen(["/usr/bin/time", "-f", "%M", "-o", peak.name, *command],
                                 stdin=stdin, stdout=out, stderr=subprocess.PIPE)
        errors = child.stderr.read() if child.stderr else b""
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        if (code := os.waitstatus_to_exitcode(status)) not in (0, 3):
            sys.exit(f"{command[0]} failed: {errors.decode(errors='replace')}")
        out.seek(0)
        return Run(seconds, usage.ru_utime + usage.ru_stime, int(peak.read().split()[-1]) / 1024,
                   out.read(), code)


def cpu_seconds(pid: int) -> float:
    """What a running process has used so far."""
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9
