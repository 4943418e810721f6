"""An endless feed of ordinary developer activity, for the benchmarks.

Each developer builds, tests, edits and browses. Some also run an agent now and then.
"""
import random
from collections.abc import Iterator

from support.feed import Feed, Host, Process
from support.packets import Endpoint
from support.program import Json

AGENTS = {"claude": "api.anthropic.com", "codex": "api.openai.com"}
TOOLS = ["git status", "git diff", "ls -la", "grep -rn cart src", "make -j8", "pytest -q",
         "cc -c src/cart.c", "docker ps", "node build.js"]
SITES = ["code.corp.example", "wiki.corp.example", "chat.corp.example", "packages.corp.example"]
ACTS_IN_A_SESSION = 60


class Developer:
    def __init__(self, host: Host, agent_share: float, chance: random.Random) -> None:
        self.host, self.agent_share, self.chance = host, agent_share, chance
        self.terminal, self.browser = host.start(0, "bash"), host.start(0, "firefox")
        self.agent: Process | None = None
        self.agent_acts = 0

    def _connect(self, at: float, process: Process, name: str) -> None:
        server = f"198.18.0.{1 + sum(name.encode()) % 250}"
        process.looks_up(at, name, [server])
        process.connects(at, Endpoint(self.host.address, self.chance.randrange(32768, 61000)),
                         Endpoint(server, 443))

    def _work(self, at: float, actor: Process, caller: Process, name: str) -> None:
        kind = self.chance.random()
        if kind < 0.15:
            self._connect(at, caller, name)
        elif kind < 0.3:
            actor.writes(at, f"src/module{self.chance.randrange(40)}.py")
        else:
            tool = actor.start(at, self.chance.choice(TOOLS))
            tool.writes(at, f"build/part{self.chance.randrange(500)}.o")
            tool.exits(at + 0.01)

    def act(self, at: float) -> None:
        if self.chance.random() >= self.agent_share:
            self._work(at, self.terminal, self.browser, self.chance.choice(SITES))
            return
        self.agent = self.agent or self.terminal.start(at, self.chance.choice(sorted(AGENTS)))
        self._work(at, self.agent, self.agent, AGENTS[self.agent.command])
        self.agent_acts += 1
        if self.agent_acts % ACTS_IN_A_SESSION == 0:
            self.agent.exits(at + 0.02)
            self.agent = None


class Workday:
    """Agents do half of the work of the first `agent_users` developers."""

    def __init__(self, epoch: float, developers: int, agent_users: int) -> None:
        self.feed, self.chance = Feed(epoch), random.Random(1)
        hosts = [self.feed.host(f"dev-{n}", f"10.20.{n // 250}.{1 + n % 250}", user=f"user{n}")
                 for n in range(developers)]
        self.developers = [Developer(host, 0.5 if n < agent_users else 0, self.chance)
                           for n, host in enumerate(hosts)]

    def records(self, start: float, seconds: float, count: int) -> Iterator[Json]:
        """About `count` records, spread evenly over that span of the feed's time."""
        made = 0
        while made < count:
            self.chance.choice(self.developers).act(start + seconds * made / count)
            made += len(self.feed.records)
            yield from self.feed.records
            self.feed.records.clear()
