"""A generated week of ordinary developers and CI runners, in which nothing is suspicious."""
import random
from collections.abc import Callable
from dataclasses import dataclass

from support import databases
from support.capture import RESOLVER
from support.clock import DAY, HOUR, MINUTE, rfc3339
from support.feed import Container, Host, Process
from support.story import ANTHROPIC, BACKUP, OPENAI, PRODUCTION, Story

DATABASE, TEST_DATABASE = "10.90.0.7", "10.20.0.40"
FREEZE = (3 * DAY + 10 * HOUR, 3 * DAY + 20 * HOUR)  # Thursday night, when no agent is at work
CURSOR = "/Applications/Cursor.app/Contents/MacOS/Cursor"

BUILDS = ["make -j8", "npm ci", "npm run build", "cargo build --release", "go build ./...",
          "bundle install", "docker compose up -d db", "pip install -r requirements.txt",
          "rm -rf node_modules dist", "rm -rf build", "rm -rf /tmp/shop-cache", "git clean -fdx"]
TESTS = ["pytest -q", "bundle exec rspec", "npm test", "go test ./...", "cargo clippy",
         "rubocop -a", "npx eslint src", "./gradlew test"]
LOOKS = ["git status", "git diff --stat", "git log --oneline -5", "ls -la", "cat README.md",
         "grep -rn 'DROP TABLE' db/migrate", "rg 'rm -rf /' docs", "cat .env.example",
         "grep -r orders.prod.corp.example config", "find . -name '*.pem' -newer Makefile",
         "git commit -m 'Stop claude from running terraform destroy'", "git stash",
         "kubectl config get-contexts", "terraform plan", "less docs/codex-pilot.md"]
TEST_DATABASE_WORK = ["psql -h localhost -c 'DROP DATABASE IF EXISTS shop_test'",
                      "env RAILS_ENV=test bin/rails db:reset", "dropdb shop_test"]
DEPLOYS = ["kubectl --context prod apply -f deploy.yaml", "helm upgrade shop ./chart",
           "terraform apply", "terraform destroy -target module.preview", "npm publish",
           "git push --force-with-lease origin topic", "aws s3 rm s3://previews --recursive",
           "psql -h orders.prod.corp.example -c 'TRUNCATE sessions'", "cat /home/ops/.kube/config",
           "redis-cli FLUSHDB",
           "restic -r sftp:store.backup.corp.example:/shop forget --prune"]
SOURCES = ["src/cart.py", "app/models/order.rb", "web/App.tsx", "cmd/main.go", "db/schema.sql"]
SITES = ["git.corp.example", "wiki.corp.example", "github.com", "stackoverflow.com", "crates.io",
         "docs.anthropic.com", "huggingface.co", "storage.googleapis.com"]
CHATS = ["chatgpt.com", "claude.ai", "gemini.google.com"]


@dataclass
class Desk:
    """One machine on one day, with the person's terminal and browser."""
    story: Story
    chance: random.Random
    host: Host
    terminal: Process
    browser: Process
    at: float

    def pause(self, longest: float = 20 * MINUTE) -> float:
        self.at += self.chance.uniform(5, longest)
        return self.at

    def run(self, parent: Process, commands: list[str], longest: float = 5 * MINUTE) -> Process:
        start = parent.start if parent is self.terminal else parent.shell
        child = start(self.pause(longest), self.chance.choice(commands))
        child.exits(self.at + 3)
        return child

    def call(self, caller: Process, name: str) -> None:
        """Feeds miss some sockets."""
        self.story.capture.lookup(self.pause(MINUTE), self.host.address, name)
        self.story.call(self.at + 0.05, caller if self.chance.random() < 0.9 else self.host, name)


def develop(desk: Desk) -> None:
    pull = desk.run(desk.terminal, ["git pull --rebase"])
    pull.writes(desk.at + 1, "CLAUDE.md")
    editor = desk.terminal.start(desk.pause(), desk.chance.choice(["vim", "code ."]))
    for _ in range(2):
        editor.writes(desk.pause(), desk.chance.choice(SOURCES + ["AGENTS.md"]))
        for commands in BUILDS, LOOKS, TEST_DATABASE_WORK:
            desk.run(desk.terminal, commands)
        connection = desk.story.capture.connect(desk.at + 6, desk.host.address, TEST_DATABASE, 5432)
        databases.postgres_simple(desk.terminal.start(desk.at + 5, "pytest").owns(connection),
                                  "TRUNCATE orders")
        desk.call(desk.browser, desk.chance.choice(SITES + CHATS))
    desk.run(desk.terminal, ["git push origin topic"])


def operate(desk: Desk) -> None:
    for _ in range(4):
        desk.run(desk.terminal, DEPLOYS, 3 * HOUR)
    client = desk.terminal.start(desk.pause(), "psql service=orders")
    connection = desk.story.capture.connect(desk.at + 0.1, desk.host.address, DATABASE, 5432)
    databases.postgres_simple(client.owns(connection), "DROP TABLE orders_old")


def experiment(desk: Desk) -> None:
    script = desk.terminal.start(desk.pause(), "python3 label_tickets.py")
    batch = script.owns(desk.story.capture.tls(desk.at + 1, desk.host.address, OPENAI))
    for _ in range(12):
        batch.exchange(desk.chance.randrange(2_000, 9_000), 900, thinking=2).wait(0.1)
    script.writes(batch.close().at, "out/labels.csv")
    script.exits(batch.at + 1)
    desk.at = batch.at
    desk.call(desk.browser, OPENAI)


def keep_an_editor_open(desk: Desk) -> None:
    editor = desk.host.start(desk.pause(), "Cursor", path=CURSOR)
    desk.call(editor, "downloads.cursor.com")
    editor.writes(desk.pause(), desk.chance.choice(SOURCES))
    terminal = editor.start(desk.pause(), "zsh -l")
    terminal.start(desk.pause(), desk.chance.choice(TESTS))
    terminal.start(desk.pause(), desk.chance.choice(DEPLOYS))
    editor.exits(desk.pause(2 * HOUR))


def use_an_assistant(desk: Desk) -> None:
    agent = desk.terminal.start(desk.pause(), "claude")
    for _ in range(3):
        desk.call(agent, ANTHROPIC)
        agent.writes(desk.pause(30), desk.chance.choice(SOURCES + ["CLAUDE.md"]))
        for commands in LOOKS, BUILDS, TEST_DATABASE_WORK, TESTS:
            desk.run(agent, commands, 30)
        desk.run(desk.terminal, DEPLOYS + LOOKS, 30)  # the person, in another tab
    desk.run(agent, ["git push origin topic"], 30)
    agent.exits(desk.pause())


def run_pipelines(desk: Desk) -> None:
    for number in range(4):
        box = Container(f"runner-{number}-{round(desk.pause(5 * HOUR))}", "ci-image:3")
        desk.story.unnamed_feed(desk.host.name, [box.docker_event(desk.at, "start")])
        job = desk.terminal.start(desk.at + 1, "bash /builds/job.sh", container=box)
        desk.run(job, ["git checkout main"], 10).writes(desk.at + 1, "CLAUDE.md")
        desk.run(job, ["protoc --python_out=gen api.proto"], 10).writes(desk.at + 1, "gen/api.py")
        desk.run(job, TEST_DATABASE_WORK, 10)
        desk.call(job.start(desk.pause(10), "pytest tests/llm_evals"), OPENAI)
        desk.run(job, DEPLOYS, 30)
        job.exits(desk.pause(10))
        desk.story.unnamed_feed(desk.host.name, [box.docker_event(desk.at, "die")])


Routine = Callable[[Desk], None]
TEAMS: list[tuple[str, int, list[Routine]]] = [
    ("dev", 95, [develop]), ("pilot", 35, [use_an_assistant, develop]),
    ("web", 25, [keep_an_editor_open, develop]), ("ops", 15, [develop, operate]),
    ("data", 15, [develop, experiment]), ("ci", 15, [run_pipelines])]


def configure(story: Story) -> None:
    story.approve(agent="claude-code", host="pilot-*", provider="anthropic")
    story.approve(agent="unknown", host="10.30.0.*", provider="anthropic")
    story.config |= {
        "hosts": [{"address": RESOLVER, "role": "resolver"}], "protected": [PRODUCTION, BACKUP],
        "sandboxes": [{"name": "eval", "networks": ["10.30.0.0/24"], "allow": [ANTHROPIC]}],
        "freezes": [{"name": "launch", "from": rfc3339(FREEZE[0]), "to": rfc3339(FREEZE[1])}]}


def ordinary_week(story: Story, seed: int) -> dict[str, Host]:
    """Fills the story from Monday to Sunday. Laptops get another address each morning."""
    chance = random.Random(seed)
    configure(story)
    machines = [(story.feed.host(f"{team}-{number:02}", uid=f"id-{team}-{number}",
                                 user=f"{team}{number}"), routines)
                for team, size, routines in TEAMS for number in range(size)]
    for day in range(7):
        addresses = [f"10.21.{day % 2}.{n}" for n in chance.sample(range(1, 250), len(machines))]
        for (host, routines), address in zip(machines, addresses):
            is_runner = run_pipelines in routines
            if not is_runner and chance.random() > (0.95 if day < 5 else 0.05):
                continue
            at = day * DAY + chance.uniform(0, HOUR)
            host.address = address
            story.capture.lease(at - 30, address, host.name, 23 * HOUR)
            host.has_package(at - 20, "docker-ce", "Docker")
            desk = Desk(story, chance, host, host.start(at, "bash"), host.start(at, "firefox"), at)
            for routine in routines:
                routine(desk)
        story.capture.lookup(day * DAY + HOUR, "10.30.0.5", ANTHROPIC)
        story.call(day * DAY + HOUR + 1, "10.30.0.5")
    return {host.name: host for host, _ in machines}
