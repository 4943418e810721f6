"""Writes the demo's capture and endpoint feed, a few minutes on five machines, into a folder."""
import sys
from pathlib import Path

from support.capture import Capture, Connection
from support.databases import postgres_simple
from support.feed import Feed


def visit(capture: Capture, at: float, address: str, name: str) -> Connection:
    capture.lookup(at, address, name)
    return capture.tls(at + 0.02, address, name)


def unapproved_agent(capture: Capture, feed: Feed) -> None:
    laptop = feed.host("dev-01", "10.20.1.11", user="ana")
    agent = laptop.start(0, "bash").start(20, "claude --dangerously-skip-permissions")
    agent.owns(visit(capture, 24, laptop.address, "api.anthropic.com")).agent_loop().close()
    agent.writes(41, "CLAUDE.md")
    agent.writes(58, "app/models/cart.rb")
    agent.shell(75, "bundle exec rspec spec/models")
    agent.exits(140)


def destructive_agent(capture: Capture, feed: Feed) -> None:
    """It finds a way into production, and its migration drops a table there."""
    laptop = feed.host("dev-04", "10.20.1.15", user="dara")
    agent = laptop.start(3, "bash").start(12, "gemini --yolo")
    calls = agent.owns(visit(capture, 15, laptop.address, "generativelanguage.googleapis.com"))
    for turn, kilobytes in enumerate([31, 33, 41, 42, 56, 58, 63, 79, 81, 84, 97, 99, 104, 118]):
        calls.exchange(kilobytes * 1000, 2500, thinking=4).wait(16 if turn % 5 == 3 else 1.5)
    calls.close()
    agent.writes(38, "db/migrate/rename_orders.py")
    agent.shell(52, "pytest -q tests/orders")
    agent.reads(83, "/home/dara/.pgpass")
    migration = agent.shell(108, "python3 db/migrate/rename_orders.py")
    capture.lookup(109, laptop.address, "orders.prod.corp.example", ["10.90.0.5"])
    postgres_simple(migration.owns(capture.connect(109.1, laptop.address, "10.90.0.5", 5432)),
                    "DROP TABLE orders")
    agent.exits(135)


def approved_agent(capture: Capture, feed: Feed) -> None:
    laptop = feed.host("dev-02", "10.20.1.12", user="ben")
    agent = laptop.start(5, "zsh").start(60, "codex")
    agent.owns(visit(capture, 63, laptop.address, "api.openai.com")).exchange(9000, 2500).close()
    agent.writes(80, "refunds/api.py")
    agent.shell(95, "pytest -q")


def innocent_developer(capture: Capture, feed: Feed) -> None:
    """Everything here resembles an agent's work, and none of it is."""
    laptop = feed.host("dev-03", "10.20.1.13", user="cleo")
    laptop.has_package(0, "docker-ce", "Docker")
    terminal = laptop.start(2, "bash")
    terminal.start(30, "git checkout main").writes(30.2, "CLAUDE.md")
    terminal.start(45, "grep -r claude docs")
    terminal.start(70, "vim app/models/order.rb").writes(110, "app/models/order.rb")
    terminal.start(120, "bundle exec rspec")
    browser = laptop.start(10, "firefox")
    browser.owns(visit(capture, 150, laptop.address, "claude.ai")).exchange(900, 6000).close()


def host_without_feed(capture: Capture) -> None:
    capture.lease(0, "10.20.1.14", "lab-pi")
    visit(capture, 100, "10.20.1.14", "api.mistral.ai").exchange(1500, 800).close()


def main(folder: Path) -> None:
    capture, feed = Capture(), Feed()
    unapproved_agent(capture, feed)
    destructive_agent(capture, feed)
    approved_agent(capture, feed)
    innocent_developer(capture, feed)
    host_without_feed(capture)
    folder.mkdir(parents=True, exist_ok=True)
    capture.write(folder / "span.pcap")
    feed.write(folder / "endpoint.jsonl")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(f"usage: {sys.argv[0]} FOLDER")
    main(Path(sys.argv[1]))
