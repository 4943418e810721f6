"""Reaching Redis, and what is kept there."""
import json

import pytest

from support.clock import DAY
from support.program import Program
from support.redis_server import RedisServer
from support.sensor import agent_on, append, lines, recent_feed
from support.waiting import free_port

SECRET = "hunter2-p@ss/word"
META = "{agenttap}:meta"


@pytest.fixture
def round_trip(agenttap, tmp_path):
    """Ingests one agent with these options, and lists the hosts that come back."""
    feed = append(tmp_path / "edr.jsonl", agent_on("a"))

    def run(*options, env=None):
        written = agenttap.run("ingest", feed, *options, env=env)
        listed = agenttap.run("sessions", "--format", "json", *options, env=env)
        assert "hunter2" not in written.stderr + listed.stderr + listed.stdout
        return [session["host"] for session in listed.sessions]
    return run


def test_memory_and_redis_keep_one_contract(tools_dir, redis):
    result = Program(tools_dir / "store_contract").run(redis.url)
    assert result.stdout.count("OK ] redis: ") == result.stdout.count("OK ] memory: ") > 0


@pytest.mark.parametrize("source", ["url", "file", "environment"])
def test_a_password(round_trip, tmp_path, source):
    (tmp_path / "secret").write_text(SECRET + "\n")
    with RedisServer(tmp_path, password=SECRET) as redis:
        bare = ["--redis", f"redis://127.0.0.1:{redis.port}", "--set"]
        options = {"url": ["--redis", redis.url],
                   "file": [*bare, f"redis.password_file={tmp_path / 'secret'}"],
                   "environment": [*bare, "redis.password_env=REDIS_SECRET"]}[source]
        assert round_trip(*options, env={"REDIS_SECRET": SECRET}) == ["a"]


def test_an_acl_user_confined_to_the_prefix(round_trip, agenttap, sensors, redis):
    """The rules are those of docs/redis.md."""
    redis.call("ACL", "SETUSER", "sensor", "on", ">hunter2", "~{agenttap}:*", "+@read", "+@write",
               "+@scripting", "+select", "-@dangerous")
    redis.call("ACL", "SETUSER", "reader", "on", ">hunter2", "~{agenttap}:*", "+@read",
               "+@scripting", "+select", "-@dangerous")
    redis.call("ACL", "SETUSER", "default", "off")
    sensor, reader = (f"redis://{user}:hunter2@127.0.0.1:{redis.port}"
                      for user in ("sensor", "reader"))
    assert round_trip("--redis", sensor) == ["a"]
    alert = sensors.watch("--listen", 0, "--redis", sensor).wait_for("alert")
    assert "claude-code on a" in agenttap.run("show", alert["id"], "--redis", reader).stdout
    refused = agenttap.run("close", alert["id"], "--as", "benign", "--note", "x", "--redis", reader,
                           status=1)
    assert "can't run this command" in refused.stderr or "permission" in refused.stderr


def test_a_unix_socket_and_a_database_number(round_trip, redis, monkeypatch):
    monkeypatch.chdir(redis.folder)  # a socket's whole path may be too long
    assert round_trip("--redis", "unix:redis.sock?db=2") == ["a"]
    assert round_trip("--redis", redis.url + "/3") == ["a"]
    assert [bool(redis.call("DBSIZE", db=db)) for db in range(4)] == [False, False, True, True]


def test_tls_works_or_is_refused_clearly(agenttap, round_trip, certificate, tmp_path):
    port = free_port()
    settings = [f"tls-port {port}", f'tls-cert-file "{certificate.cert}"',
                f'tls-key-file "{certificate.key}"', "tls-auth-clients no"]
    url = f"rediss://127.0.0.1:{port}"
    with RedisServer(tmp_path, settings=settings):
        untrusted = agenttap.run("sessions", "--redis", url, status=None)
        if untrusted.returncode == 2:
            assert "rediss:// needs TLS, which this build's hiredis lacks" in untrusted.stderr
        else:
            assert untrusted.returncode == 1 and "TLS failed" in untrusted.stderr
            trust = ["--set", f"redis.ca_file={certificate.cert}"]
            assert round_trip("--redis", url, *trust) == ["a"]
            misnamed = agenttap.run("sessions", "--redis", f"rediss://localhost:{port}", *trust,
                                    status=1)
            assert "TLS failed" in misnamed.stderr


@pytest.mark.parametrize("url, status, cause", [
    ("redis://127.0.0.1:{port}", 1, "authentication is required"),
    ("redis://:hunter2@127.0.0.1:{port}", 1, "authentication failed"),
    ("redis://nobody:hunter2@127.0.0.1:{port}", 1, "authentication failed"),
    ("redis://:right@127.0.0.1:{port}/99", 1, "DB index is out of range"),
    ("redis://:hunter2@127.0.0.1:{port}/x", 2, "database is not a number"),
    ("redis://:hunter2@127.0.0.1:99999", 2, "bad host or port"),
    ("http://:hunter2@127.0.0.1:{port}", 2, "redis://"),
])
def test_a_refusal_names_its_cause_and_no_secret(agenttap, tmp_path, url, status, cause):
    with RedisServer(tmp_path, password="right") as redis:
        for command in ["sessions"], ["watch", "--listen", 0, "--state-dir", tmp_path]:
            result = agenttap.run(*command, "--redis", url.format(port=redis.port), status=status)
            assert cause in result.stderr and "hunter2" not in result.stderr


def test_every_key_is_tagged_versioned_and_expires(analyst, sensors, redis):
    sensor = sensors.watch("--listen", 0, "--redis", redis.url, config={"lookback_days": 3})
    feed = recent_feed()
    feed.host("a", "10.20.1.11").start(0, "claude").looks_up(1, "api.anthropic.com")
    sensor.post(lines(feed.records))
    alert = sensor.wait_for("alert", stage="active")
    analyst("close", alert["id"], "--as", "benign", "--note", "x", "--approve", "--expires", "1d")
    sensor.stop()
    lives = {key: redis.call("TTL", key) for key in redis.call("KEYS", "*")}
    assert 3 * DAY < lives.pop("{agenttap}:v1:approvals") <= 4 * DAY
    assert all(key == META or key.startswith("{agenttap}:v1:") for key in lives)
    assert len(lives) > 8 and all(2 * DAY < life <= 3 * DAY for life in lives.values()), lives


def test_another_layout_is_left_alone(analyst, redis, tmp_path):
    redis.call("HSET", META, "layout", 2)
    feed = append(tmp_path / "edr.jsonl", agent_on("a"))
    for command in ["ingest", feed], ["sessions"], ["hunt", feed]:
        assert "layout version 2" in analyst(*command, status=1).stderr
    assert redis.call("KEYS", "*") == [META]
    analyst("ingest", feed, "--set", "redis.prefix=other")


def test_no_secret_or_prompt_reaches_redis(analyst, redis, tmp_path):
    feed = recent_feed()
    agent = feed.host("a").start(0, "claude -p 'rewrite the hunter2 module'")
    agent.shell(5, "psql postgres://app:hunter2@db.corp.example/shop -c 'DROP TABLE orders'")
    analyst("ingest", feed.write(tmp_path / "edr.jsonl"))
    redis.call("CONFIG", "SET", "rdbcompression", "no")
    redis.call("SAVE")
    dump = (redis.folder / "dump.rdb").read_bytes()
    assert b"db.corp.example" in dump and b"hunter2" not in dump
    assert "destructive" in json.dumps(analyst("sessions", "--format", "json").records)
