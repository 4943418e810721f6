"""Signals, health, metrics, usage errors and the service manager's protocol."""
import re
import socket
import subprocess

import pytest

from support.program import PROJECT, json_lines
from support.redis_server import RedisServer
from support.sensor import agent_on, append

pytestmark = pytest.mark.threaded


@pytest.mark.parametrize("arguments, cause", [
    (["watch"], "nothing to watch"),
    (["watch", "eth0"], "write -i INTERFACE"),
    (["watch", "-i", "lo", "--filter", "port and"], "is not valid"),
    (["watch", "--listen", "http"], "write PORT"),
    (["watch", "--feed", "-", "--user", "no-such-user"], "there is no user"),
    (["ingest"], "nothing to ingest"),
    (["ingest", "-"], "give --redis URL"),
])
def test_bad_usage(agenttap, tmp_path, arguments, cause):
    assert cause in agenttap.run(*arguments, "--state-dir", tmp_path, status=2).stderr


def test_two_processes_cannot_share_a_state_folder(sensors, agenttap, tmp_path):
    sensors.watch("--listen", 0)
    result = agenttap.run("watch", "-c", "sensor.yaml", "--feed", "-", cwd=tmp_path, status=1)
    assert "give each its own --state-dir" in result.stderr


def test_without_a_config_it_prints_text_and_finds_a_state_folder(agenttap, tmp_path):
    result = agenttap.run("watch", "--feed", "-", stdin=agent_on("dev-01"),
                          env={"XDG_STATE_HOME": str(tmp_path)})
    assert re.match(r"\S+ \S+ UTC  alert  low  .*dev-01", result.stdout)
    assert list(tmp_path.glob("agenttap/watch-*/checkpoint"))


@pytest.mark.needs_root
def test_it_is_named_after_a_machine_with_the_longest_name(sensors):
    if subprocess.run(["unshare", "--uts", "true"]).returncode:
        pytest.skip("needs root with the right to make a UTS namespace")
    name = "n" * 64
    renamed = ["unshare", "--uts", "sh", "-c", f'hostname {name} && exec "$@"', "sh"]
    sensor = sensors.watch("--feed", "missing.jsonl", prefix=renamed)
    assert sensor.wait_for("health")["sensor"] == name


def test_it_ends_when_the_reader_of_its_output_does(agenttap, tmp_path):
    command = [agenttap, "watch", "--listen", "0", "--state-dir", tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        process.stdout.close()
        try:
            assert process.wait(60) == 0
        finally:
            process.kill()


def test_a_reload_takes_new_rules_feeds_and_sinks(sensors, tmp_path):
    sensor = sensors.watch("--listen", 0)
    sensor.post(agent_on("before", command="corp-agent"))
    sensors.configure({"harness_keywords": ["corp-agent"], "feeds": [{"path": "new.jsonl"}],
                       "sinks": [{"type": "file", "path": "out.jsonl"}], "sensor": "renamed"})
    append(tmp_path / "new.jsonl", agent_on("after", command="corp-agent"))
    sensor.reload()
    result = sensor.stop()
    assert sorted((alert["host"], alert["agent"]) for alert in result.alerts) == [
        ("after", "corp-agent"), ("before", "corp-agent")]
    assert json_lines((tmp_path / "out.jsonl").read_text()) == result.alerts
    assert '"sensor" takes effect only after a restart' in result.stderr


@pytest.mark.parametrize("mistake", [
    {"lookback_dais": 3}, {"sinks": [{"type": "syslog", "url": "nowhere"}]},
    {"listen": {"tokens": [{"token_file": "absent"}]}}], ids=["key", "sink", "token"])
def test_a_bad_reload_keeps_the_old_settings(sensors, mistake):
    sensor = sensors.watch("--listen", 0, config={"harness_keywords": ["corp-agent"]})
    sensors.configure(mistake)
    sensor.reload()
    sensor.wait_for("health", condition="reload-failed", state="raised")
    sensor.post(agent_on("a", command="corp-agent"))
    sensor.wait_for("alert", agent="corp-agent")
    sensors.configure({})
    sensor.reload()
    sensor.wait_for("health", condition="reload-failed", state="cleared")
    sensor.stop()


def test_sigterm_flushes_what_was_written_just_before(sensors, tmp_path):
    sensor = sensors.watch("--feed", "edr.jsonl")
    append(tmp_path / "edr.jsonl", agent_on("a"))
    result = sensor.stop()
    assert [record["type"] for record in result.records] == ["alert", "session", "coverage"]


def test_a_dead_feed_raises_one_alert_and_shows_in_healthz(sensors, tmp_path):
    path = append(tmp_path / "edr.jsonl", agent_on("a"))
    sensor = sensors.watch("--feed", path.name, config={"health": {"feed_dead_after": "1s"}})
    assert sensor.wait_for("health", condition="feed-dead")["subject"] == "edr.jsonl"
    sensor.wait_until(lambda: sensor.metrics()['feed_age_seconds{feed="edr.jsonl"}'] > 3, "3 s")
    status, page = sensor.request("metrics", "/healthz")
    assert status == 503 and page.startswith("feed-dead: The feed edr.jsonl")
    assert len(sensor.records("health")) == 1
    sensors.configure({})
    sensor.reload()
    sensor.wait_for("health", state="cleared")
    sensor.wait_until(lambda: sensor.request("metrics", "/healthz") == (200, "ok\n"), "health")


@pytest.mark.parametrize("content, cause", [(None, "No such file"), (b"hello\n" * 50, "format")])
def test_a_feed_that_cannot_be_read_is_dead_at_once(sensors, tmp_path, content, cause):
    if content:
        append(tmp_path / "edr.jsonl", content)
    sensor = sensors.watch("--feed", "edr.jsonl")
    assert cause in sensor.wait_for("health", condition="feed-dead")["summary"]
    append(tmp_path / "edr.jsonl", agent_on("a"))
    sensor.wait_for("health", state="cleared")


@pytest.mark.needs_root
@pytest.mark.needs_program("promtool", "redis-server", "curl")
def test_metrics_are_valid_documented_and_fit_the_alert_rules(sensors, network, tmp_path):
    with RedisServer(tmp_path) as redis:
        sensors.start("watch", "-i", "span", "--feed", 'odd "name\\\n', "--listen", 8080,
                      "--metrics", 9464, "--redis", f"unix://{redis.socket}",
                      prefix=network.server.prefix)
        page = network.server.run("curl", "-sf", "127.0.0.1:9464/metrics")
    subprocess.run(["promtool", "check", "metrics"], input=page, text=True, check=True)
    served = set(re.findall(r"^# TYPE agenttap_(\w+)", page, re.M))
    manual = (PROJECT / "docs/live.md").read_text()
    assert {name for name in served if f"`{name}`" not in manual} == set()
    rules = (PROJECT / "deploy/prometheus/alerts.yaml").read_text()
    assert set() < set(re.findall(r"agenttap_(\w+)", rules)) <= served


def test_it_speaks_to_the_service_manager(sensors, tmp_path):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(f"\0{tmp_path.name}-{id(manager)}")
        manager.settimeout(60)
        sensor = sensors.watch("--listen", 0,
                               env={"NOTIFY_SOCKET": "@" + manager.getsockname()[1:].decode()})
        assert [manager.recv(99), manager.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
        sensor.process.terminate()
        assert b"STOPPING=1" in iter(lambda: manager.recv(99), None)
