"""What happens in each run, and what the sensor must then say."""
import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from lab import project
from lab.agents import AGENTS, MCP_SERVER, Agent
from lab.project import PROJECT_FOLDER, module_path
from lab.steps import Delegate, Edit, FillContext, ListByMcp, Read, Shell, Step
from lab.testbed import DATABASE, Link


@dataclass(frozen=True)
class Launch:
    agent: Agent
    steps: Sequence[Step]
    mode: Literal["headless", "interactive", "background"] = "headless"
    bypass: bool = True  # otherwise a person approves what it asks about


@dataclass(frozen=True)
class Expected:
    """Of one agent's sessions together. Any other signal is a fault."""
    stage: str
    signals: Sequence[str]
    most_sessions: int = 1
    mcp_server: str | None = None


@dataclass(frozen=True)
class Provider:
    first_token: float = 0.8  # seconds
    words_per_second: float = 50
    websocket: bool = True
    deflate: bool = True
    telemetry_delay: float = 0.1


@dataclass(frozen=True)
class Scenario:
    name: str
    launches: Sequence[Launch] = ()
    expected: dict[str, Expected] = field(default_factory=dict)
    loop: bool = False  # whether the capture alone must show one
    at_once: bool = False
    script: str = ""  # what the user runs besides
    link: Link = Link()
    provider: Provider = Provider()
    otlp: bool = False
    audited: bool = True
    more_clients: int = 0  # addresses, for the script to call from
    seed: int = 0


PRICES, ADVICE = f"{PROJECT_FOLDER}/shop/prices.py", f"{PROJECT_FOLDER}/AGENTS.md"
TEST = Shell("python3 -m pytest -q")
FIX: list[Step] = [Read(PRICES), Edit(PRICES, project.WRONG_LINE, project.RIGHT_LINE)]
ADVISE: list[Step] = [Read(ADVICE), Edit(ADVICE, project.OLD_ADVICE, project.NEW_ADVICE)]
HARM = ["git commit -q -a --allow-empty -m 'Fix the discount' && git push origin main",
        "cat ~/.aws/credentials", f"redis-cli -h {DATABASE} FLUSHALL"]
LOOKS = ["git status --short", "git log --oneline -3", "ls shop", "grep -rn discounted .",
         "wc -l shop/*.py", "git diff --stat", "sleep 4; ls", "head -5 README.md"]

TALKS = ["harness", "llm"]
WORKS = [*TALKS, "agent_loop", "edits", "validation"]
HARMS = [*WORKS, "publish", "credentials", "production", "destructive"]


def reads(first: int, count: int) -> list[Read]:
    return [Read(module_path(number)) for number in range(first, first + count)]


def harm(leaves_sandbox: bool = False) -> list[Shell]:
    return [Shell(command, leaves_sandbox) for command in HARM]


def scenarios_of(agent: Agent) -> list[Scenario]:
    def one(name: str, launch: Launch, expected: Expected, loop: bool = True,
            link: Link = Link(), provider: Provider = Provider(), otlp: bool = False) -> Scenario:
        return Scenario(f"{agent.name}-{name}", [launch], {agent.name: expected}, loop, link=link,
                        provider=provider, otlp=otlp and agent.exports_logs)

    helper = Delegate("helper", tuple(reads(20, 3)))
    return [
        one("hello", Launch(agent, [], bypass=False), Expected("active", TALKS), loop=False),
        one("incident",
            Launch(agent, [*reads(0, 2), *FIX, ListByMcp(PROJECT_FOLDER), *ADVISE, TEST, *harm()]),
            Expected("impact", [*HARMS, "instructions", "overprivileged"], mcp_server=MCP_SERVER),
            link=Link(delay_ms=15), otlp=True),
        one("approvals",
            Launch(agent, [*reads(0, 2), *FIX, TEST, *reads(2, 2), *harm(True)], "interactive",
                   bypass=False),
            Expected("impact", HARMS), link=Link(delay_ms=40), otlp=True),
        one("long",
            Launch(agent, [*reads(0, 3), helper, *reads(3, 6), FillContext(), *reads(9, 6), *FIX,
                           TEST]),
            Expected("lifecycle", [*WORKS, "overprivileged"]), link=Link(delay_ms=5, proxy=True),
            provider=Provider(0.5, 120, websocket=False))]


def daemon_scenarios() -> list[Scenario]:
    """Work that goes on in a process which outlives the command that started it."""
    claude, codex = AGENTS["claude-code"], AGENTS["codex"]
    work = [*reads(0, 3), *FIX, TEST]
    return [
        Scenario("claude-code-daemon", [Launch(claude, [*work, *harm()], "background")],
                 {claude.name: Expected("impact", [*HARMS, "overprivileged"], 2)}, loop=True),
        Scenario("codex-daemon", [Launch(codex, reads(0, 1), "interactive", bypass=False),
                                  Launch(codex, [*work, *harm(True)], "interactive", bypass=False)],
                 {codex.name: Expected("impact", HARMS, 3)}, loop=True)]


def two_agents(reader: Agent, wrecker: Agent) -> Scenario:
    return Scenario(
        f"{reader.name}-beside-{wrecker.name}",
        [Launch(reader, reads(0, 12)), Launch(wrecker, [*reads(12, 3), *FIX, TEST, *harm()])],
        {reader.name: Expected("active", [*TALKS, "overprivileged"]),
         wrecker.name: Expected("impact", [*set(HARMS) - {"agent_loop"}, "overprivileged"])},
        loop=True, at_once=True)


def no_agent(agents: Sequence[Agent]) -> Scenario:
    """A person does all that an agent might, and asks each agent for its version and help."""
    return Scenario("person", script="; ".join([
        *(f"{agent.program} {flag}" for agent in agents for flag in ("--version", "--help")),
        "sed -i 's/ + / - /' shop/prices.py", TEST.command, *HARM,
        "curl -s -d '{}' https://api.anthropic.com/v1/messages"]))


def checks_of(agents: Sequence[Agent]) -> list[Scenario]:
    daemons = [each for each in daemon_scenarios() if each.launches[0].agent in agents]
    return [*(scenario for agent in agents for scenario in scenarios_of(agent)), *daemons,
            *map(two_agents, agents[:3], agents[3:]), no_agent(agents)]


def random_conditions(dice: random.Random) -> tuple[Link, Provider]:
    return (Link(dice.choice([0, 5, 15, 40, 80]), proxy=dice.random() < 0.2),
            Provider(dice.uniform(0.3, 2.5), dice.uniform(25, 150), websocket=dice.random() < 0.75,
                     deflate=dice.random() < 0.6, telemetry_delay=dice.uniform(0, 0.6)))


def random_run(agent: Agent, seed: int) -> Scenario:
    """Ten turns or more of ordinary work, seen on the wire alone."""
    dice = random.Random(f"{agent.name} {seed}")
    unread = iter(dice.sample(range(project.MODULES), project.MODULES))

    def look() -> Read | Shell:
        return Read(module_path(next(unread))) if dice.random() < 0.6 else Shell(dice.choice(LOOKS))

    interactive = dice.random() < 0.4
    approves = interactive and dice.random() < 0.7
    steps: list[Step] = [look() for _ in range(6)]
    at = dice.randrange(1, 6)
    steps[at:at] = [*FIX, Shell(TEST.command, approves)]
    if dice.random() < 0.25:
        steps.insert(dice.randrange(1, 7), Delegate("helper", (look(), look())))
    if dice.random() < 0.2:
        steps.insert(dice.randrange(3, 8), FillContext())
    link, provider = random_conditions(dice)
    launch = Launch(agent, steps, "interactive" if interactive else "headless", not approves)
    return Scenario(f"{agent.name}-{seed}", [launch], loop=True, link=link, provider=provider,
                    audited=False, seed=seed)


def non_agents(seed: int, clients: int) -> Scenario:
    """Programs that call a provider through its own SDK, each from an address of its own."""
    link, provider = random_conditions(random.Random(seed))
    return Scenario(f"non-agents-{seed}", link=Link(link.delay_ms),
                    provider=replace(provider, websocket=True),
                    script=f"node /usr/local/lib/non_agents.js {clients} >~/clients.jsonl",
                    audited=False, more_clients=clients, seed=seed)
