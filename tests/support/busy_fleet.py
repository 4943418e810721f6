"""A fleet in which every host runs an approved agent all day, as lines of OCSF and of Zeek's
ssl.log. It writes text from templates, because a day of 10,000 hosts is 38 million lines."""
from collections import Counter
from collections.abc import Iterable, Iterator

from support.program import Json

TURN = 20  # seconds between one agent's connections
CONFIG: Json = {"approvals": [{"agent": "claude-code", "provider": "anthropic"}],
                "protected": [{"name": "orders-db", "match": ["*.prod.corp.example"]}]}
HARM = "psql -h db.prod.corp.example -c 'DROP TABLE orders'"
AGENT_PID, PROVIDER = 500, "198.51.100.7"


def address(host: int) -> str:
    return f"10.{40 + (host >> 16)}.{host >> 8 & 255}.{host & 255}"


def _ocsf(kind: int, activity: int, at: float, host: int, rest: str) -> str:
    return (f'{{"class_uid":{kind},"activity_id":{activity},"time":{int(at * 1000)},'
            f'"metadata":{{"version":"1.3.0"}},'
            f'"device":{{"hostname":"ws-{host}","ip":"{address(host)}"}},{rest}}}\n')


def process(at: float, host: int, pid: int, command: str, parent: int = 1,
            exits: bool = False) -> str:
    return _ocsf(1007, 2 if exits else 1, at, host,
                 f'"process":{{"pid":{pid},"name":"{command.split()[0]}","cmd_line":"{command}",'
                 f'"user":{{"name":"ana"}},"working_directory":"/home/ana/app",'
                 f'"parent_process":{{"pid":{parent}}}}}')


def edit(at: float, host: int, path: str, pid: int = AGENT_PID) -> str:
    return _ocsf(1001, 3, at, host, f'"actor":{{"process":{{"pid":{pid}}}}},'
                                    f'"file":{{"path":"/home/ana/app/{path}"}}')


def connection(at: float, host: int, port: int, pid: int = AGENT_PID) -> str:
    """The endpoint's socket record, and the wire's record of the same connection."""
    ip = address(host)
    return _ocsf(4001, 1, at, host,
                 f'"actor":{{"process":{{"pid":{pid}}}}},'
                 f'"src_endpoint":{{"ip":"{ip}","port":{port}}},'
                 f'"dst_endpoint":{{"ip":"{PROVIDER}","port":443}},'
                 '"connection_info":{"protocol_name":"tcp","direction_id":2}') + (
        f'{{"_path":"ssl","ts":{at:.3f},"uid":"C{port}","id.orig_h":"{ip}","id.orig_p":{port},'
        f'"id.resp_h":"{PROVIDER}","id.resp_p":443,"server_name":"api.anthropic.com",'
        '"established":true}\n')


def short_run(at: float, host: int, number: int, seconds: float = 20) -> str:
    """One job of a CI host, from the agent's start to its exit."""
    pid = 1000 + 2 * number
    return (process(at, host, pid, "claude -p fix") + connection(at, host, 2000 + number, pid)
            + edit(at + seconds / 4, host, "cart.py", pid)
            + process(at + seconds / 2, host, pid + 1, "pytest", pid)
            + process(at + seconds, host, pid, "claude -p fix", exits=True))


class BusyFleet:
    """Hosts take turns, evenly spread. Each turn is a connection; every second one also edits a
    file, and every sixth runs the tests."""

    def __init__(self, hosts: int, start: float) -> None:
        self.hosts, self.start = hosts, start
        self.turns = 0
        self.planted: set[str] = set()

    @property
    def now(self) -> float:
        return self.start + self.turns * TURN / self.hosts

    def until(self, time: float) -> str:
        """The lines of the turns from the last call up to `time`."""
        return "".join(lines for _, lines in self.turns_until(time))

    def turns_until(self, time: float) -> Iterator[tuple[int, str]]:
        """The same, as the host and the lines of each turn."""
        while (at := self.now) < time:
            turn, host = self.turns // self.hosts, 1 + self.turns % self.hosts
            lines = []
            if not turn:
                lines.append(process(at - 0.5, host, AGENT_PID, "claude"))
            lines.append(connection(at, host, 32768 + (turn * 7 + host * 131) % 28000))
            if turn % 2:
                lines.append(edit(at, host, f"src/part{turn % 40}.py"))
            if turn % 6 == 0:
                lines.append(process(at, host, 1000 + turn, "pytest", AGENT_PID))
            self.turns += 1
            yield host, "".join(lines)

    def incident(self, host: int) -> str:
        """That host's agent drops a production table now."""
        self.planted.add(f"ws-{host}")
        return process(self.now, host, 900, HARM, AGENT_PID)

    def counts(self, host: int) -> dict[str, int]:
        turns = (self.turns + self.hosts - host) // self.hosts
        return {"harness": 1, "llm": turns, "edits": turns // 2, "validation": (turns + 5) // 6}

    def faults(self, alerts: Iterable[Json], sessions: Iterable[Json]) -> dict[str, int]:
        """How many of each kind of mistake the results hold; empty where they are right."""
        found: Counter[str] = Counter()
        struck, seen = set(), set()
        for alert in alerts:
            if alert["type"] == "alert" and alert["stage"] == "impact":
                struck.add(alert["host"])
            found["false alerts"] += alert["type"] != "alert" or alert["host"] not in self.planted
        found["missed incidents"] = len(self.planted - struck)
        for session in sessions:
            if session["agent"] != "claude-code" or session["host"] in seen:
                found["false sessions"] += 1
                continue
            seen.add(session["host"])
            counts = self.counts(int(session["host"].removeprefix("ws-")))
            found["wrong counts"] += any(session["counts"].get(signal, 0) != count
                                         for signal, count in counts.items())
            found["state-evicted"] += "state-evicted" in session["blind_spots"]
        found["missed sessions"] = self.hosts - len(seen)
        return dict(+found)
