"""How soon the wire alone shows each agent, and how often it blames something else."""
import json
import statistics
import tempfile
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lab.agents import AGENTS
from lab.testbed import read_requests
from lab.verdict import loops_in
from support.clock import offset
from support.program import Program, Result, json_lines

WITHIN_TURNS, AIM_FOUND, AIM_FLAGGED = 8, 0.9, 0.01
KNOWN_LIMITS = ("sorted-batch", "scripted-chat")  # these have an agent's shape by design


@dataclass
class Outcome:
    found_at: int | None  # how many turns the provider had been asked for by then
    by_shape_at: int | None  # the same without fingerprints, as for an agent that has changed
    likely_agent: str | None


def turn_of_alert(result: Result, folder: Path) -> int | None:
    alerts = [alert for alert in result.alerts if "agent_loop" in alert["signals"]]
    if not alerts:
        return None
    found = offset(alerts[0]["time"], epoch=0)
    return len([each for each in read_requests(folder) if "step" in each and each["time"] <= found])


def outcome_of(program: Program, folder: Path) -> Outcome:
    result = program.hunt(folder / "span.pcap")
    with tempfile.TemporaryDirectory() as rules:
        Path(rules, "off.yaml").write_text(json.dumps(
            {"version": 1, "fingerprints": [{"id": name, "enabled": False} for name in AGENTS]}))
        by_shape = program.hunt("--rules", rules, folder / "span.pcap")
    names = [loop["likely_agent"] for loop in loops_in(result.sessions) if loop.get("likely_agent")]
    return Outcome(turn_of_alert(result, folder), turn_of_alert(by_shape, folder),
                   names[0] if names else None)


def is_early(turn: int | None) -> bool:
    return turn is not None and turn <= WITHIN_TURNS


def flagged_clients(program: Program, folder: Path) -> list[tuple[str, bool]]:
    flagged = {session["host"] for session in program.hunt(folder / "span.pcap").sessions
               if "agent_loop" in session["signals"]}
    clients = json_lines((folder / "clients.jsonl").read_text())
    for client in clients:
        if client["address"] in flagged and client["kind"] not in KNOWN_LIMITS:
            print(f"{folder.name}: flagged {client['address']}, which is {client['kind']}")
    return [(client["kind"], client["address"] in flagged) for client in clients]


def report_agents(outcomes: dict[str, list[Outcome]]) -> bool:
    print(f"| Agent | Runs | Found within {WITHIN_TURNS} turns | Median turn | Named right "
          f"| Named wrong | By shape alone, within {WITHIN_TURNS} | By shape alone, at all |\n"
          + "|---" * 8 + "|")
    met = True
    for agent, runs in sorted(outcomes.items()):
        early = sum(is_early(run.found_at) for run in runs)
        median = statistics.median([run.found_at for run in runs if run.found_at] or [0])
        names = [run.likely_agent for run in runs if run.likely_agent]
        print(f"| {agent} | {len(runs)} | {early} | {median:g} | {names.count(agent)} "
              f"| {len(names) - names.count(agent)} "
              f"| {sum(is_early(run.by_shape_at) for run in runs)} "
              f"| {sum(run.by_shape_at is not None for run in runs)} |")
        met &= early >= AIM_FOUND * len(runs)
    return met


def report_others(verdicts: dict[str, list[bool]]) -> bool:
    print("\n| Not an agent | Clients | Flagged |\n|---|---|---|")
    for kind, flags in sorted(verdicts.items()):
        remark = " (known limit)" if kind in KNOWN_LIMITS else ""
        print(f"| {kind}{remark} | {len(flags)} | {sum(flags)} |")
    counted = [flag for kind in verdicts.keys() - KNOWN_LIMITS for flag in verdicts[kind]]
    return not any(counted) or sum(counted) < AIM_FLAGGED * len(counted)


def report(program: Program, folders: Sequence[Path]) -> bool:
    """Prints two tables. True if both aims are met."""
    outcomes, verdicts = defaultdict(list), defaultdict(list)
    for folder in folders:
        if (folder / "clients.jsonl").exists():
            for kind, flagged in flagged_clients(program, folder):
                verdicts[kind].append(flagged)
            continue
        [agent] = json.loads((folder / "truth.json").read_text())["launched"]
        outcome = outcome_of(program, folder)
        outcomes[agent].append(outcome)
        if not is_early(outcome.found_at) or not is_early(outcome.by_shape_at):
            print(f"{folder.name}: found at turn {outcome.found_at}, and by shape alone at "
                  f"{outcome.by_shape_at}")
    return report_agents(outcomes) & report_others(verdicts)
