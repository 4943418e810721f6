"""A reload takes effect as a whole or not at all."""
import time

import pytest

from support.other_sources import postgresql
from support.sensor import agent_on, append, lines
from support.tool_records import osquery

ACME_FORMAT = """formats: [{id: acme, recognise: {acme: "*"}, events: [
    {kind: start, fields: {time: at, host: acme, process.pid: pid, process.name: name}}]}]"""


@pytest.mark.parametrize("options", [[], ["--console"]], ids=["alone", "with the console"])
def test_a_failed_reload_brings_no_new_feed_format(sensors, tmp_path, options):
    config = {"console": {"listen": "0"}}
    record = lines([{"acme": "b", "at": time.time(), "pid": 7, "name": "claude"}])
    (rules := tmp_path / "rules.d").mkdir()
    sensor = sensors.watch("--listen", 0, "--rules", rules, *options, config=config)
    (rules / "acme.yaml").write_text(ACME_FORMAT)
    sensors.configure({**config, "listen": {"tokens": [{"token_file": "absent"}]}})
    sensor.reload()
    assert "the old config and rules stay" in sensor.log
    assert sensor.post(record)[0] == 400
    sensors.configure(config)
    sensor.reload()
    assert sensor.post(record)[0] == 200


@pytest.mark.parametrize("record, rules", [
    (postgresql(0, ("10.20.1.11", 41001), "DROP STAGE imports"),
     "statements: [{id: stage, form: sql-object, phrases: [DROP STAGE]}]"),
    (osquery({"interface": "virbr0", "address": "10.20.1.11"}),
     "lists: [{id: bridge-interfaces, words: [docker*]}]")], ids=["a verb", "a bridge's name"])
def test_new_names_reach_a_file_that_is_open(sensors, tmp_path, record, rules):
    (folder := tmp_path / "rules.d").mkdir()
    path = append(tmp_path / "feed.jsonl", lines([record]) + agent_on("a"))
    sensor = sensors.watch("--feed", f"db={path}", "--rules", folder)
    sensor.wait_for("alert", host="a")
    (folder / "own.yaml").write_text(rules)
    sensor.reload()
    append(path, lines([record]))
    assert sensor.stop().coverage["engine"]["events"] == 2  # the agent, and the second record
