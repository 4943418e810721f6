"""Feeds that `watch` follows: files through rotation and restarts, folders, stdin and pipes."""
import gzip
import os
import shutil
import subprocess
import time

import pytest

from support.feed import Container
from support.sensor import agent_on, append, lines, recent_feed

RECORDS = 'feed_records_total{feed="edr.jsonl"}'


@pytest.fixture
def path(tmp_path):
    return tmp_path / "edr.jsonl"


def hosts(result):
    return sorted(alert["host"] for alert in result.alerts)


def records_read(result):
    return sum(item["records"] for item in result.coverage["inputs"])


def test_reads_what_is_there_and_then_what_is_added(sensors, path):
    append(path, agent_on("a"))
    sensor = sensors.watch("--feed", path.name)
    sensor.wait_for("alert", host="a")
    append(path, agent_on("b"))
    [cited] = sensor.wait_for("alert", host="b")["evidence"]
    assert (cited["source"], cited["record"]) == ("edr.jsonl", 2)
    assert hosts(sensor.stop()) == ["a", "b"]


def test_waits_for_the_file_and_for_the_rest_of_a_line(sensors, path):
    sensor = sensors.watch("--feed", path.name)
    line = agent_on("b")
    append(path, agent_on("a") + line[:100])
    sensor.wait_for("alert", host="a")
    append(path, line[100:])
    sensor.wait_for("alert", host="b")
    assert sensor.stop().coverage["inputs"][0]["unreadable"] == 0


def test_a_renamed_file_is_read_on_beside_its_successor(sensors, path):
    append(path, agent_on("a"))
    sensor = sensors.watch("--feed", path.name)
    sensor.wait_for("alert", host="a")
    old = path.rename(path.with_name("edr.jsonl.1"))
    append(path, agent_on("b"))
    sensor.wait_for("alert", host="b")
    append(old, agent_on("c"))
    sensor.wait_for("alert", host="c")
    assert records_read(sensor.stop()) == 3


@pytest.mark.parametrize("new_hosts", ["c", "cd", "cde"], ids=["shorter", "as long", "longer"])
def test_a_rewritten_file_is_read_from_its_start(sensors, path, new_hosts):
    append(path, agent_on("a") + agent_on("b"))
    sensor = sensors.watch("--feed", path.name)
    sensor.wait_for_metric(RECORDS, 2)
    path.write_bytes(b"".join(map(agent_on, new_hosts)))
    assert sensor.wait_for("alert", host="c")["evidence"][0]["record"] == 1
    assert hosts(sensor.stop()) == ["a", "b", *new_hosts]


def test_a_writer_that_keeps_its_offset_after_truncation(sensors, path):
    with path.open("wb", buffering=0) as writer:
        writer.write(agent_on("a"))
        sensor = sensors.watch("--feed", path.name)
        sensor.wait_for("alert", host="a")
        os.truncate(path, 0)
        writer.write(agent_on("b"))
        sensor.wait_for("alert", host="b")
    assert sensor.stop().coverage["inputs"][0]["unreadable"] == 0


def leave(path):
    pass


def rename(path):
    path.rename(f"{path}.1")


def copy_and_truncate(path):
    shutil.copy(path, f"{path}-20261005")
    os.truncate(path, 0)


def compress(path):
    append(path.with_name("edr.jsonl.1.gz"), gzip.compress(path.read_bytes()))
    path.unlink()


@pytest.mark.parametrize("rotate", [leave, rename, copy_and_truncate, compress])
def test_resumes_where_it_stopped_whatever_became_of_the_file(sensors, path, rotate):
    append(path, agent_on("a"))
    first = sensors.watch("--feed", path.name)
    first.wait_for("alert", host="a")
    first.stop()
    append(path, agent_on("b"))
    rotate(path)
    append(path, agent_on("c"))
    second = sensors.watch("--feed", path.name)
    assert second.wait_for("alert", host="b")["evidence"][0]["record"] == 2
    second.wait_for("alert", host="c")
    assert records_read(second.stop()) == 2


def test_an_agent_keeps_its_session_over_a_restart(sensors, path):
    feed = recent_feed()
    agent = feed.host("a").start(0, "claude")
    shell = agent.start(1, "bash")
    append(path, lines(feed.records))
    first = sensors.watch("--feed", path.name)
    alert = first.wait_for("alert")
    first.stop()
    shell.start(5, "pytest -q")
    append(path, lines(feed.records[-1:]))
    result = sensors.watch("--feed", path.name).stop()
    assert result.session(id=alert["session"])["signals"] == ["harness", "validation"]
    assert [again["stage"] for again in result.alerts if again["id"] != alert["id"]] == ["active"]


def test_kill_9_loses_no_alert_and_makes_no_new_id(sensors, path):
    names = [f"h{number:03}" for number in range(300)]
    alerts = []
    for start in range(0, len(names), 100):
        append(path, b"".join(map(agent_on, names[start:start + 100])))
        sensor = sensors.watch("--feed", path.name)
        sensor.wait_for("alert", host=names[start])
        alerts += sensor.kill().alerts
    alerts += sensors.watch("--feed", path.name).stop().alerts
    assert sorted(host for host, _ in {(a["host"], a["id"]) for a in alerts}) == names


def test_a_damaged_checkpoint_means_reading_again(sensors, path, tmp_path):
    append(path, agent_on("a"))
    [alert] = sensors.watch("--feed", path.name).stop().alerts
    saved = tmp_path / "sensor-state/watch/checkpoint"
    saved.write_bytes(saved.read_bytes()[:-3])
    result = sensors.watch("--feed", path.name).stop()
    assert "is damaged" in result.stderr
    assert records_read(result) == 1 and not result.alerts
    assert result.session()["id"] == alert["session"]


def test_new_files_in_a_folder(sensors, tmp_path):
    (tmp_path / "logs/deep").mkdir(parents=True)
    sensor = sensors.watch("--feed", "logs")
    append(tmp_path / "logs/deep/b.jsonl", agent_on("b"))
    assert sensor.wait_for("alert", host="b")["evidence"][0]["source"] == "logs/deep/b.jsonl"


def test_a_feed_that_does_not_name_its_host(sensors, path):
    sensor = sensors.watch("--feed", "dev-07=edr.jsonl")
    append(path, lines([Container("lemans-1").docker_event(0, "start", recent_feed().epoch)]))
    assert sensor.wait_for("alert", host="dev-07")["agent"] == "lemans"


def test_bad_lines_are_counted_and_reading_goes_on(sensors, path):
    append(path, agent_on("a") + b'{"cut\n\xff\xfe\n' + agent_on("b"))
    result = sensors.watch("--feed", path.name).stop()
    assert hosts(result) == ["a", "b"]
    assert result.coverage["inputs"][0]["unreadable"] == 2


def test_stdin_is_read_as_it_comes_and_its_end_stops_the_sensor(sensors):
    sensor = sensors.watch("--feed", "-")
    sensor.process.stdin.write(agent_on("a"))
    sensor.wait_for("alert", host="a")
    sensor.process.stdin.write(agent_on("b").rstrip())
    sensor.process.stdin.close()
    assert hosts(sensor.result()) == ["a", "b"]


def test_a_named_pipe_takes_one_writer_after_another(sensors, path):
    os.mkfifo(path)
    sensor = sensors.watch("--feed", path.name)
    for host in "ab":
        append(path, agent_on(host))
        sensor.wait_for("alert", host=host)
    assert records_read(sensor.stop()) == 2


def rotate_and_compress(path, count):
    for number in range(count, 0, -1):
        path.with_name(f"{path.name}.{number}.gz").rename(f"{path}.{number + 1}.gz")
    path.with_name(f"{path.name}.1.gz").write_bytes(gzip.compress(path.read_bytes()))
    path.unlink()


@pytest.mark.parametrize("stopped", [True, False], ids=["while stopped", "while running"])
def test_every_compressed_rotation_is_read_once(sensors, path, stopped):
    append(path, agent_on("a"))
    sensor = sensors.watch("--feed", path.name, "--state-dir", "state")
    sensor.wait_for("alert", host="a")
    before = records_read(sensor.stop()) if stopped else 0
    for count, host in enumerate("bcd"):
        append(path, agent_on(host))
        rotate_and_compress(path, count)
    append(path, agent_on("e"))
    if stopped:
        sensor = sensors.watch("--feed", path.name, "--state-dir", "state")
    for host in "bcde":
        sensor.wait_for("alert", host=host)
    assert before + records_read(sensor.stop()) == 5


@pytest.mark.parametrize("program", ["gzip", "zstd", "pzstd"])
def test_reads_a_compressed_file_that_is_dropped_in_a_folder(sensors, tmp_path, program):
    """pzstd's files start with a frame that a reader has to skip."""
    (folder := tmp_path / "drop").mkdir()
    packed = subprocess.run([program, "-c"], input=agent_on("a"), capture_output=True, check=True)
    (folder / "part").write_bytes(packed.stdout)
    sensor = sensors.watch("--feed", "drop")
    sensor.wait_for("alert", host="a")
    assert records_read(sensor.stop()) == 1


def test_a_restart_reads_nothing_of_a_folder_again(sensors, tmp_path):
    (folder := tmp_path / "drop").mkdir()
    for number in range(300):
        record = agent_on(f"h{number}", command="make")
        file = folder / f"part-{number}.jsonl"
        file.write_bytes(gzip.compress(record) if number % 2 else record)
        os.utime(file, (1, 1))
    sensor = sensors.watch("--feed", "drop", "--state-dir", "state")
    sensor.wait_for_metric('feed_records_total{feed="drop"}', 300)
    sensor.stop()
    (folder / "part-0.jsonl").rename(folder / "part-0.jsonl.1")
    append(folder / "new.jsonl", agent_on("new"))
    sensor = sensors.watch("--feed", "drop", "--state-dir", "state")
    sensor.wait_for("alert", host="new")
    assert records_read(sensor.stop()) == 1


def test_a_reload_brings_a_new_format_to_an_open_file(sensors, path, tmp_path):
    (rules := tmp_path / "rules.d").mkdir()
    append(path, agent_on("a"))
    sensor = sensors.watch("--feed", path.name, "--rules", rules)
    sensor.wait_for("alert", host="a")
    (rules / "acme.yaml").write_text("""formats: [{id: acme, recognise: {acme: "*"}, events: [
        {kind: start, fields: {time: at, host: acme, process.pid: pid, process.name: name}}]}]""")
    sensor.reload()
    append(path, lines([{"acme": "b", "at": time.time(), "pid": 7, "name": "claude"}]))
    sensor.wait_for("alert", host="b")
    assert sensor.stop().coverage["inputs"][0]["unreadable"] == 0
