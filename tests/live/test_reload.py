"""A reload takes effect as a whole or not at all."""
import time

import pytest

from support.sensor import lines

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
