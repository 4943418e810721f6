"""Reaching Redis, and what is kept there."""
import contextlib
import json
import re

import pytest

from support.certificates import make_certificate
from support.clock import DAY
from support.program import PROJECT, Program
from support.redis_server import RedisServer
from support.sensor import agent_on, append, lines, recent_feed
from support.waiting import free_port

pytestmark = pytest.mark.threaded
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


def test_all_stores_keep_one_contract(tools_dir, redis, tmp_path):
    result = Program(tools_dir / "store_contract").run(redis.url, tmp_path)
    passed = {kind: result.stdout.count(f"OK ] {kind}: ") for kind in ("memory", "sqlite", "redis")}
    assert passed["redis"] >= passed["sqlite"] >= passed["memory"] > 0


@pytest.mark.parametrize("source", ["url", "file", "environment"])
def test_a_password(round_trip, tmp_path, source):
    (tmp_path / "secret").write_text(SECRET + "\n")
    with RedisServer(tmp_path, password=SECRET) as redis:
        bare = ["--redis", f"redis://127.0.0.1:{redis.port}", "--set"]
        options = {"url": ["--redis", redis.url],
                   "file": [*bare, f"redis.password_file={tmp_path / 'secret'}"],
                   "environment": [*bare, "redis.password_env=REDIS_SECRET"]}[source]
        assert round_trip(*options, env={"REDIS_SECRET": SECRET}) == ["a"]


def test_the_documented_acl(round_trip, agenttap, sensors, redis, tmp_path):
    documented = re.findall(r"^ACL SETUSER .*", (PROJECT / "docs/redis.md").read_text(), re.M)
    assert len(documented) == 2
    for line in documented:
        redis.call(*line.replace("SECRET", "hunter2").split())
    redis.call("CONFIG", "SET", "requirepass", SECRET)
    redis.password = SECRET
    sensor, reader = (f"redis://{user}:hunter2@127.0.0.1:{redis.port}/1"
                      for user in ("sensor", "reader"))
    assert round_trip("--redis", sensor) == ["a"]
    old = recent_feed(3 * DAY)  # a script asks for the server's time when a feed is old
    for number in range(3000):
        old.host(f"old-{number}").start(number, "true")
    old.host("old").start(0, "codex")
    agenttap.run("ingest", old.write(tmp_path / "old.jsonl"), "--redis", sensor)
    config = {"redis": {"url": sensor}, "sinks": [{"type": "redis"}]}
    watcher = sensors.watch("--listen", 0, config=config)
    alert = watcher.wait_for("alert", host="a")
    watcher.wait_until(lambda: redis.stream("agenttap:alerts", db=1), "the sink's stream")
    agenttap.run("close", alert["id"], "--as", "benign", "--note", "x", "--redis", sensor)
    watcher.stop()
    agenttap.run("doctor", "-c", sensors.configure(config), "--fail-on", "problem")
    assert "claude-code on a" in agenttap.run("show", alert["id"], "--redis", reader).stdout
    for command in ["sessions"], ["inventory"], ["allow", "list"], ["hunt", tmp_path / "edr.jsonl"]:
        agenttap.run(*command, "--redis", reader)
    assert redis.call("ACL", "LOG") == []
    refused = agenttap.run("close", alert["id"], "--as", "malicious", "--note", "x", "--redis",
                           reader, status=1)
    assert "can't run this command" in refused.stderr or "permission" in refused.stderr


def test_a_unix_socket_and_a_database_number(round_trip, redis, monkeypatch):
    monkeypatch.chdir(redis.folder)  # a socket's whole path may be too long
    assert round_trip("--redis", "unix:redis.sock?db=2") == ["a"]
    assert round_trip("--redis", redis.url + "/3") == ["a"]
    assert [bool(redis.call("DBSIZE", db=db)) for db in range(4)] == [False, False, True, True]


@contextlib.contextmanager
def tls_redis(folder, certificate, *settings):
    """Gives the server and its rediss:// URL."""
    port = free_port()
    settings = [f"tls-port {port}", f'tls-cert-file "{certificate.cert}"',
                f'tls-key-file "{certificate.key}"', *(settings or ["tls-auth-clients no"])]
    with RedisServer(folder, settings=settings) as server:
        yield server, f"rediss://127.0.0.1:{port}"


def test_tls_checks_the_certificate_and_its_name(agenttap, round_trip, certificate, tmp_path):
    def refusal(url, *options):
        return agenttap.run("sessions", "--redis", url, *options, status=1).stderr

    trust = ["--set", f"redis.ca_file={certificate.cert}"]
    with tls_redis(tmp_path, certificate) as (server, url):
        assert round_trip("--redis", url, *trust) == ["a"]
        assert "TLS failed: self-signed certificate" in refusal(url)
        assert "hostname mismatch" in refusal(url.replace("127.0.0.1", "localhost"), *trust)
        assert "TLS" in refusal(f"rediss://127.0.0.1:{server.port}", *trust)
        wrong = agenttap.run("sessions", "--redis", url,
                             "--set", f"redis.ca_file={certificate.key}", status=2)
        assert f"cannot load ca_file {certificate.key}" in wrong.stderr


def test_tls_with_a_client_certificate(agenttap, round_trip, certificate, tmp_path):
    client = make_certificate(tmp_path, "sensor")
    with tls_redis(tmp_path, certificate, f'tls-ca-cert-file "{client.cert}"') as (_, url):
        options = ["--redis", url, "--set", f"redis.ca_file={certificate.cert}"]
        agenttap.run("sessions", *options, status=1)
        assert round_trip(*options, "--set", f"redis.cert_file={client.cert}",
                          "--set", f"redis.key_file={client.key}") == ["a"]


def test_tls_carries_large_writes_and_outlives_a_restart(sensors, certificate, tmp_path):
    with tls_redis(tmp_path, certificate) as (server, url):
        sensor = sensors.watch("--listen", 0, config={
            "redis": {"url": url, "ca_file": str(certificate.cert)}, "sinks": [{"type": "redis"}]})
        assert sensor.post(b"".join(agent_on(f"dev-{n}") for n in range(500)))[0] == 200
        sensor.wait_until(lambda: server.call("XLEN", "agenttap:alerts") == 500, "500 alerts")
        server.stop()
        server.start()
        sensor.wait_until(lambda: sensor.post(agent_on("after"))[0] == 200, "a 200")
        sensor.wait_for("alert", host="after")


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
    lives = {key: redis.call("TTL", key) for key in redis.call("KEYS", "*")
             if ":v1:claim:" not in key}  # those last a second
    assert 3 * DAY < lives.pop("{agenttap}:v1:approvals") <= 4 * DAY
    assert all(key == META or key.startswith("{agenttap}:v1:") for key in lives)
    lasting = [key for key in lives if (":document:" in key or key.endswith(":keys"))
               and lives[key] > 4 * DAY]
    assert all(lives.pop(key) <= 401 * DAY for key in lasting)  # usage and the audit trail
    assert len(lives) > 8
    assert {key: life for key, life in lives.items() if not 2 * DAY < life <= 3 * DAY} == {}


def test_another_layout_is_left_alone(analyst, redis, tmp_path):
    redis.call("HSET", META, "layout", 3)
    feed = append(tmp_path / "edr.jsonl", agent_on("a"))
    for command in ["ingest", feed], ["sessions"], ["hunt", feed]:
        assert "layout version 3" in analyst(*command, status=1).stderr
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
