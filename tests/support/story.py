"""A scenario for `hunt`: a capture, feeds and a config, and the checks that every hunt must pass.

    agent = story.agent()
    story.call(10, agent)
    assert story.hunt().session()["stage"] == "active"
"""
import json
import os
import random
from collections.abc import Iterable
from operator import itemgetter
from pathlib import Path
from typing import Any

from support.both_ways import check_both_ways, filter_loads
from support.capture import Capture, Connection
from support.contract import check_contract, check_live_run
from support.feed import Feed, Host, Process
from support.program import Argument, Json, Program, Result

ANTHROPIC, OPENAI, MISTRAL = "api.anthropic.com", "api.openai.com", "api.mistral.ai"
ADDRESS = "10.20.1.11"  # of the first host
PRODUCTION = {"name": "orders-db", "kind": "production",
              "match": ["*.prod.corp.example", "10.90.0.0/16"]}
BACKUP = {"name": "vault", "kind": "backup", "match": ["*.backup.corp.example", "10.91.0.0/16"]}

# What may not depend on the order of lines, or on lines being repeated.
ESSENCE = """type id session group time start last_seen end state host host_id user agent providers
    stage verdict route signals blind_spots prevalence""".split()


def essence(result: Result) -> list[Json]:
    return [{key: record[key] for key in ESSENCE} for record in result.alerts + result.sessions]


def judgement(record: Json) -> tuple[str, str, str]:
    return record["stage"], record["verdict"], record["route"]


def evidence(record: Json, signal: str | None) -> list[Json]:
    return [item for item in record["evidence"] if item["signal"] == signal]


def stages(result: Result) -> list[tuple[str, str, str]]:
    """The host, agent ("" for none) and stage of every session, sorted."""
    return sorted((s["host"], s["agent"] or "", s["stage"]) for s in result.sessions)


def alerted(result: Result) -> list[str]:
    return [alert["stage"] for alert in result.alerts]


class Story:
    def __init__(self, program: Program, folder: Path) -> None:
        self.program, self.folder = program, folder
        self.capture, self.feed = Capture(), Feed()
        self.config: Json = {}
        self._feeds = [self.feed]
        self._other_feeds: dict[str, list[Json]] = {}
        self._hosts = 0

    def host(self, name: str | None = None, address: str | None = None, at: float = -300,
             **details: Any) -> Host:
        """A host that the feed reports at `at`: by default dev-01 at ADDRESS, then dev-02 ..."""
        self._hosts += 1
        host = self.feed.host(name or f"dev-{self._hosts:02}",
                              f"10.20.1.{10 + self._hosts}" if address is None else address,
                              **details)
        host.seen(at)
        return host

    def agent(self, command: str = "claude", at: float = 0, on: Host | None = None,
              **details: Any) -> Process:
        """A program started from a terminal, by default on a new host."""
        return (on or self.host()).start(at - 5, "bash").start(at, command, **details)

    def active_agent(self, command: str = "claude", at: float = 0, **details: Any) -> Process:
        agent = self.agent(command, at, **details)
        self.call(at + 10, agent)
        return agent

    def call(self, at: float, caller: Process | Host | str, name: str = ANTHROPIC) -> Connection:
        """A short TLS exchange. Only where the caller is a process does the feed name an owner."""
        if isinstance(caller, Process):
            return caller.owns(self.call(at, caller.host, name))
        address = caller if isinstance(caller, str) else caller.address
        return self.capture.tls(at, address, name).exchange(1200, 600).close()

    def second_tool(self, **details: Any) -> Feed:
        self._feeds.append(Feed(tool=f"tool-{len(self._feeds)}", **details))
        return self._feeds[-1]

    def unnamed_feed(self, host: str, records: Iterable[Json]) -> None:
        """Records, such as Docker's, that are given as HOST=PATH."""
        self._other_feeds.setdefault(host, []).extend(records)

    def approve(self, **fields: Any) -> None:
        self.config.setdefault("approvals", []).append({"reason": "SEC-12", **fields})

    def write(self, disorder: bool = False) -> list[str]:
        """Writes the inputs and returns their paths. `disorder` shuffles and repeats feed lines."""
        feeds = {f"{feed.tool}.jsonl": sorted(feed.records, key=itemgetter("time"))
                 for feed in self._feeds if feed.records}
        feeds |= {f"{host}={host}.jsonl": records for host, records in self._other_feeds.items()}
        chance = random.Random(1)
        for argument, records in feeds.items():
            lines = [json.dumps(record) + "\n" for record in records]
            if disorder:
                lines += chance.choices(lines, k=len(lines) // 2 + 1)
                chance.shuffle(lines)
            (self.folder / argument.split("=")[-1]).write_text("".join(lines))
        if not len(self.capture):
            return list(feeds)
        return [*feeds, self.capture.write(self.folder / "span.pcap").name]

    def run(self, *arguments: Argument, **options: Any) -> Result:
        """One `hunt` in the story's folder, with its config and nothing else."""
        (self.folder / "agenttap.yaml").write_text(json.dumps({"version": 1, **self.config}))
        return self.program.run("hunt", "--config", "agenttap.yaml", *arguments, cwd=self.folder,
                                **options)

    def json(self, *arguments: Argument, **options: Any) -> Result:
        return self.run("--format", "json", *arguments, **options)

    def hunt(self, *arguments: Argument, status: int = 0) -> Result:
        """Hunts the whole story, and checks the contract and that no order or setting matters."""
        paths = self.write()
        result = self.json(*arguments, "--threads", 1, *paths, status=status)
        check_contract(result, self.folder)
        if len(self.capture) and filter_loads():
            check_both_ways(self.folder / "agenttap.yaml", self.folder / "span.pcap", lags=[20])
        if not arguments and "lookback_days" not in self.config:
            for seed in range(int(os.environ.get("AGENTTAP_SEEDS", 2))):
                check_live_run(self.watch(seed, max_delay=[600, 5, 3000][seed % 3]), result)
        again = self.json(*arguments, "--threads", 3, *reversed(paths), status=status,
                          env={"TZ": "XXX-9:30"})
        assert again.records == result.records, "threads, time zone or order of paths matter"
        disordered = self.json(*arguments, *self.write(disorder=True), status=status)
        assert essence(disordered) == essence(result), "shuffled and repeated lines matter"
        self.write()
        return result

    def watch(self, seed: int, max_delay: int = 600) -> Result:
        """Plays it to two live engines that share a store, with feed records late and twice."""
        simulator = Program(self.program.path.parent / "tests/simulate_watch")
        return simulator.run("agenttap.yaml", seed, max_delay, *self.write(), cwd=self.folder)

    def signals(self, **fields: Any) -> set[str]:
        """Hunts, and gives the signals of the one session that has these values."""
        return set(self.hunt().session(**fields)["signals"])
