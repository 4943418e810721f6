"""Runs the binary under test and reads what it prints."""
import json
import os
import re
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Argument = str | int | Path

PROJECT = Path(__file__).resolve().parents[2]
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING|SUMMARY): \w+Sanitizer|:\d+:\d+: runtime error: ")
INSTALLED_CONFIG = Path("/etc/agenttap/agenttap.yaml")
NOT_INHERITED = re.compile(r"AGENTTAP_CONFIG|STATE_DIRECTORY|NOTIFY_SOCKET|(?i:\w+_proxy)")


def binary_under_test() -> Path:
    return Path(os.environ.get("AGENTTAP", PROJECT / "build/agenttap")).resolve()


def environment(added: Mapping[str, str] | None = None) -> dict[str, str]:
    """For the binary. It leaves out the machine's own proxy and configuration, through which a
    test could reach a real SIEM or run a real isolate hook."""
    kept = {name: value for name, value in os.environ.items() if not NOT_INHERITED.fullmatch(name)}
    if os.path.exists(INSTALLED_CONFIG):  # the triage commands fall back on it
        kept["AGENTTAP_CONFIG"] = os.devnull
    return {**kept, **(added or {})}


def json_lines(text: str) -> list[Json]:
    # Not splitlines(), which also splits at separators that JSON strings may hold.
    return [json.loads(line) for line in text.split("\n") if line]


def assert_no_sanitizer_report(stderr: str) -> None:
    """For processes that a test starts by itself. Program.run() checks its own."""
    assert not SANITIZER_REPORT.search(stderr), stderr


@dataclass
class Result:
    returncode: int
    stdout: str
    stderr: str

    @cached_property
    def records(self) -> list[Json]:
        return json_lines(self.stdout)

    def of_type(self, kind: str) -> list[Json]:
        return [record for record in self.records if record.get("type") == kind]

    @property
    def alerts(self) -> list[Json]:
        return self.of_type("alert")

    @property
    def sessions(self) -> list[Json]:
        return self.of_type("session")

    @property
    def coverage(self) -> Json:
        assert self.records[-1]["type"] == "coverage"
        return self.records[-1]

    def session(self, **fields: Any) -> Json:
        """The one session that has these values."""
        found = [s for s in self.sessions if all(s[key] == fields[key] for key in fields)]
        seen = [(s["host"], s["agent"], s["stage"], s["signals"]) for s in self.sessions]
        assert len(found) == 1, f"wanted one session with {fields}, among {seen}"
        return found[0]


@dataclass
class Program:
    path: Path

    def __fspath__(self) -> str:
        return str(self.path)

    @cached_property
    def sanitized(self) -> bool:
        """Whether it was built with a sanitizer that inflates its memory."""
        return bool(re.search(rb"__[at]san_init", self.path.read_bytes()))

    def run(self, *arguments: Argument, status: int | None = 0, stdin: bytes = b"",
            cwd: Path | None = None, env: Mapping[str, str] | None = None,
            prefix: Sequence[str] = (), timeout: float = 120) -> Result:
        """Fails on a crash, a sanitizer report, or an exit status other than `status` (None: any).

        `env` adds to environment(). `prefix` is a wrapper command, such as `ip netns exec NAME`.
        """
        done = subprocess.run([*prefix, self.path, *map(str, arguments)], input=stdin, cwd=cwd,
                              env=environment(env), capture_output=True, timeout=timeout)
        stderr = done.stderr.decode(errors="replace")
        assert_no_sanitizer_report(stderr)
        assert done.returncode >= 0, f"killed by signal {-done.returncode}: {stderr}"
        assert status in (None, done.returncode), f"exit {done.returncode}, not {status}: {stderr}"
        return Result(done.returncode, done.stdout.decode(), stderr)

    def hunt(self, *arguments: Argument, **options: Any) -> Result:
        """`hunt --format json`, with the options of run()."""
        return self.run("hunt", "--format", "json", *arguments, **options)

    def decode(self, *arguments: Argument, **options: Any) -> list[Json]:
        return self.run("decode", *arguments, **options).records
