"""Secrets never reach any output, and hostile text stays text."""
import json
import re

import pytest

from support import messages
from support.story import ADDRESS, PRODUCTION

SECRET = "Zq8Xw4Kp2Vn7"
FORMATS = ["text", "json", "ocsf", "ecs", "cef"]

AGENT_COMMANDS = [
    "claude -p 'rewrite the {} module'", "claude 'tell me about {}'", "claude {}",
    "claude --append-system-prompt={}", "claude --system-prompt 'you are {}' -c",
    "claude -p fix the {} module", "codex exec {}", "aider --message {} --yes-always",
    "aider --api-key anthropic={}", "aider --openai-api-key {}", "sh -c \"claude -p '{}'\"",
    "env ANTHROPIC_API_KEY={} claude", "npx -y @anthropic-ai/claude-code -p {}",
    "node /usr/lib/node_modules/@openai/codex/bin/codex.js 'fix {}'",
]
CHILD_COMMANDS = [
    "sh -c 'API_TOKEN={} pytest'", "sh -c 'export DB_PASS={}; pytest'", "pytest --password {}",
    "pytest --db=postgres://app:{}@db.example/shop", "npm publish --//r.example/:_authToken={}",
    "git push https://ana:{}@git.corp.example/shop", "git push https://{}@git.corp.example/shop",
    "mysql -h a.prod.corp.example -uroot -p{} -e 'drop table t'",
    "redis-cli -h a.prod.corp.example -a {} flushall", "sshpass -p {} ssh a.prod.corp.example",
    "psql 'host=a.prod.corp.example password={}'", "curl -u ana:{} https://a.prod.corp.example",
    "psql -h a.prod.corp.example -c \"alter user app password '{}'\"",
    "curl -H 'Authorization: Bearer {}' https://a.prod.corp.example",
    "curl -H 'X-Api-Key: {}' https://a.prod.corp.example",
    "curl 'https://a.prod.corp.example/?access_token={}'",
    "curl -d '{{\"password\":\"{}\"}}' https://a.prod.corp.example",
    "docker run -e OPENAI_API_KEY={} debian", "docker run debian claude -p 'fix {}'",
    "sh -c \"pytest && claude -p 'fix {}'\"", "pytest -k sk-ant-api03-{}AAAAAAAAAAAAAAAA",
    "helm upgrade shop . --set db.password={}", "terraform destroy -var db_password={}",
    "kubectl --token={} delete namespace shop",
]


def every_output(story):
    paths = story.write()
    runs = [story.run("--format", name, "--report", "report.html", *paths) for name in FORMATS]
    runs.append(story.program.run("decode", "--events", paths[0], cwd=story.folder))
    return "".join(run.stdout + run.stderr for run in runs) + (
        story.folder / "report.html").read_text()


def test_secrets_and_prompts_on_command_lines(story):
    story.config["protected"] = [PRODUCTION]
    commands = AGENT_COMMANDS + CHILD_COMMANDS
    for number, template in enumerate(commands):
        command = template.format(f"{SECRET}n{number}n")
        if template in AGENT_COMMANDS:
            story.active_agent(command).shell(20, "pytest")
        else:
            story.agent().start(20, command)
    leaked = set(re.findall(SECRET + r"n(\d+)n", every_output(story), re.IGNORECASE))
    assert sorted(commands[int(number)] for number in leaked) == []
    assert len(story.hunt().sessions) >= len(commands) - 2  # a launcher alone may be no agent


def test_environments_and_cleartext_requests(story):
    agent = story.agent()
    story.feed.records[-1]["process"]["environment_variables"] = [{"name": "X", "value": SECRET}]
    request = messages.http_request(
        "gpu-1:8000", f"/v1/chat/completions?key={SECRET}", "POST",
        json.dumps({"messages": [SECRET]}).encode(), [f"Authorization: Bearer {SECRET}"])
    agent.owns(story.capture.connect(10, ADDRESS, "10.20.5.5", 8000)).send(request)
    assert story.hunt().session()["providers"] == ["self-hosted"]
    assert SECRET not in every_output(story)


def test_a_bad_line_is_not_quoted(story):
    story.agent(f"claude -p {SECRET}")
    [path] = story.write()
    text = (story.folder / path).read_text()
    (story.folder / path).write_text(text[:text.rindex(SECRET) + len(SECRET)])
    result = story.json(path, status=3)
    assert SECRET not in result.stdout + result.stderr


HOSTILE = ["\x1b[2J\x1b]0;x\x07", "\x9b31m", "\r\nCEF:0|forged|", "\u202egnp.exe", "\u2028\x85",
           "%s%n%s%n", '"}\\', "</script><img src=x>"]


@pytest.mark.parametrize("text", HOSTILE, ids=ascii)
def test_hostile_text_stays_text(story, text):
    agent = story.active_agent(on=story.host(f"dev{text}"), user=f"ana{text}", cwd=f"/w{text}")
    agent.writes(20, f"cart{text}.py".replace("/", ""))
    agent.start(30, f"pytest -k x{text}")
    result = story.hunt()
    assert result.session()["stage"] == "lifecycle"
    paths = story.write()
    shown = story.run(*paths).stdout
    assert not re.search("[\0-\t\x0b-\x1f\x7f-\x9f\u202e\u2028]|^CEF", shown, re.MULTILINE)
    lines = story.run("--format", "cef", *paths).stdout.split("\n")[:-1]
    assert lines and not [line for line in lines if "\r" in line or line.startswith("CEF:0|forged")]


def test_bytes_that_are_not_utf8_still_give_json(story):
    story.active_agent(on=story.host("devXXX"), user="anaXXX").writes(20, "XXX.py")
    paths = story.write()
    feed = story.folder / paths[0]
    feed.write_bytes(feed.read_bytes().replace(b"XXX", b"\xff\xc0\xed\xa0\x80"))
    odd_name = b"odd\xff\x1b[2J.jsonl".decode(errors="surrogateescape")
    feed.rename(story.folder / odd_name)
    assert story.json(odd_name, paths[1]).session()["signals"] == ["harness", "edits", "llm"]
    assert "\x1b" not in story.run(odd_name, paths[1]).stdout
