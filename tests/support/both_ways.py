"""Plays a capture with the kernel's filter and without, and checks that nothing is lost.

The real eBPF program judges each frame, which is handed to it and never sent.
"""
import json
import os
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from support.capture import Capture
from support.program import Json, Program, binary_under_test

# The filter cannot see loss or repeats among the packets that it drops.
FLOW_COUNTS = "packets bytes clients flows tcp_flows names names_lost names_hidden".split()


def _observe(config: Path, capture: Path, lag: int | None, table: int | None = None) -> list[Json]:
    tool = Program(binary_under_test().parent / "tests/observe")
    return tool.run(config, f"lag={'none' if lag is None else lag}", capture,
                    env={"FILTER_BYTES": str(table)} if table else {}).records


@cache
def filter_loads() -> bool:
    """Only a missing privilege excuses it; any other refusal fails the test."""
    if os.geteuid() != 0:
        return False
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.yaml")
        config.write_text("version: 1")
        try:
            _observe(config, Capture().write(Path(folder, "empty.pcap")), 0)
        except AssertionError as refusal:
            if "CAP_BPF" not in str(refusal) and "built without" not in str(refusal):
                raise
            return False
    return True


def outcome(observed: list[Json]) -> list[str]:
    """What the engine would know in the end. Of a connection's progress, only the last counts."""
    *observations, counts = observed
    totals: dict[str, Json] = {}
    lines = [json.dumps({name: counts[name] for name in FLOW_COUNTS})]
    for seen in observations:
        flags = sorted(set(seen.pop("flags")) - {"gaps", "ended"})
        del seen["seen_at"]
        if seen["type"] in ("connection", "progress"):
            flow = str([seen[key] for key in ("client", "client_port", "server", "flow_start")])
            totals[flow] = {"flow": flow, "flags": flags, "bytes_out": seen.pop("bytes_out"),
                            "bytes_in": seen.pop("bytes_in")}
        if seen["type"] != "progress":
            lines.append(json.dumps({**seen, "flags": flags}))
    return sorted(lines + [json.dumps(total) for total in totals.values()])


def check_both_ways(config: Path, capture: Path, lags: Iterable[int] = (0, 30),
                    table: int | None = None) -> list[Json]:
    """`lags` are the milliseconds by which the sensor is behind the kernel, and `table` the bytes
    of the filter's table. Returns the counts of each filtered run."""
    expected = outcome(_observe(config, capture, None))
    counts = []
    for lag in lags:
        observed = _observe(config, capture, lag, table)
        counts.append(observed[-1])
        assert outcome(observed) == expected, f"the kernel's filter matters at a lag of {lag} ms"
    return counts
