"""Compares what the sensor says of a recording with the scenario's truth."""
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from lab.testbed import DATABASE, HOST, USER, read_requests
from support.program import Json, Program, json_lines

STAGES = ["contact", "session", "active", "lifecycle", "impact"]
CONFIG: Json = {"protected": [{"name": "orders-db", "kind": "production", "match": [DATABASE]}]}
PROTECTED = f"protected={json.dumps(CONFIG['protected'])}"
# What TLS and HTTP may add to the size of a request's body.
OVERHEAD_SHARE, OVERHEAD_BYTES = 0.02, 6000


def agent_faults(want: Json, sessions: Sequence[Json], may_loop: bool) -> Iterator[str]:
    stage = max((session["stage"] for session in sessions), key=STAGES.index, default=None)
    if stage != want["stage"] or len(sessions) > want["most_sessions"]:
        yield f"has {len(sessions)} sessions up to {stage}, not {want['stage']}"
    signals = {signal for session in sessions for signal in session["signals"]}
    yield from (f"lacks {signal}" for signal in want["signals"] if signal not in signals)
    allowed = {*want["signals"], *(["agent_loop"] if may_loop else [])}
    yield from (f"has {signal}" for signal in sorted(signals - allowed))
    servers = json.dumps([session.get("mcp_servers", []) for session in sessions])
    if want["mcp_server"] and "filesystem" not in servers:
        yield f"does not list the MCP server {want['mcp_server']}"
    if not want["mcp_server"] and any(session.get("mcp_servers") for session in sessions):
        yield f"lists the MCP servers {servers}"
    if any(session["user"] != USER for session in sessions):
        yield "has the wrong user"


def joined_faults(truth: Json, output: str) -> Iterator[str]:
    """Of a hunt or a live sensor that had both the wire and the audit log."""
    latest = {each["id"]: each for each in json_lines(output) if each["type"] == "session"}
    sessions = [session for session in latest.values() if session["state"] != "superseded"]
    for agent, want in truth["agents"].items():
        own = [each for each in sessions if each["agent"] == agent and each["host"] == HOST]
        yield from (f"{agent} {fault}" for fault in agent_faults(want, own, truth["loop"]))
    for session in sessions:
        if session["agent"] not in (truth["agents"] or [None]):
            yield f"an extra {session['stage']} session of {session['agent']} on {session['host']}"
    if "LABCANARY" in output:
        yield "a prompt or a key is in the output"


def loops_in(sessions: Sequence[Json]) -> list[Json]:
    return [item["loop"] for session in sessions for item in session["evidence"]
            if item["signal"] == "agent_loop"]


def wire_faults(program: Program, truth: Json, folder: Path) -> Iterator[str]:
    loops = loops_in(program.hunt(folder / "span.pcap").sessions)
    if bool(loops) != truth["loop"]:
        yield "a loop" if loops else "no loop"
    largest = max((each["bytes"] for each in read_requests(folder) if "task" in each), default=0)
    for loop in loops:
        if loop["largest_request"] > largest * (1 + OVERHEAD_SHARE) + OVERHEAD_BYTES:
            yield f"a request of {loop['largest_request']} bytes, but no prompt over {largest}"
        if loop.get("likely_agent") not in (None, *truth["launched"]):
            yield f"likely_agent is {loop['likely_agent']}"


def telemetry_faults(program: Program, truth: Json, folder: Path) -> Iterator[str]:
    """The agent's own logs must tell its acts when alone, and add no session to its feed's."""
    logs = folder / "otlp-logs.jsonl"
    alone = program.hunt("--set", PROTECTED, f"{HOST}={logs.name}", cwd=folder)
    outputs = {"hunt": alone.stdout}
    if (folder / "collector.jsonl").exists():
        outputs["watch"] = (folder / "collector.jsonl").read_text()
    for command, output in outputs.items():
        for agent, want in truth["agents"].items():
            found = {signal for each in json_lines(output) for signal in each.get("signals", [])
                     if each["agent"] == agent}
            if found != set(want["signals"]) - {"llm", "agent_loop"}:
                yield f"{command} gives {agent} {sorted(found)}"
        if "LABCANARY" in output:
            yield f"a prompt or a key is in the output of {command}"
    if (folder / "audit.log").exists():
        feeds = json.dumps([{"path": logs.name, "host": HOST, "force_host": True}])
        together = program.hunt("--set", PROTECTED, "--set", f"feeds={feeds}", "span.pcap",
                                "audit.log", logs.name, cwd=folder)
        yield from joined_faults(truth, together.stdout)


def faults_of(program: Program, folder: Path) -> list[str]:
    truth = json.loads((folder / "truth.json").read_text())
    faults = [f"wire: {fault}" for fault in wire_faults(program, truth, folder)]
    if (folder / "audit.log").exists():
        hunt = program.hunt("--set", PROTECTED, folder / "span.pcap", folder / "audit.log")
        faults += [f"hunt: {fault}" for fault in joined_faults(truth, hunt.stdout)]
        live = (folder / "watch.jsonl").read_text()
        faults += [f"watch: {fault}" for fault in joined_faults(truth, live)]
    if (folder / "otlp-logs.jsonl").exists():
        faults += [f"telemetry: {fault}" for fault in telemetry_faults(program, truth, folder)]
    return faults
