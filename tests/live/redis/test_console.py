"""`serve` on Redis, apart from the sensor."""
from support.console import ACCOUNTS, Client, run_on


def test_it_follows_a_sensor_and_outlasts_an_outage(sensors, redis):
    sensor = sensors.watch("--listen", 0, "--redis", redis.url)
    sensor.post(run_on(1))
    api = Client(sensors.start("serve", "--listen", 0, "--redis", redis.url, name="console",
                               config={"console": {"accounts": ACCOUNTS}}))
    sensor.post(run_on(2))
    api.wait_for_sessions(2)
    closing = {"verdict": "benign", "note": "x"}
    api.call("cases/close?host=dev-01", closing)
    assert sensor.wait_for("audit")["details"]["console_client"] == "127.0.0.1"

    redis.call("ACL", "SETUSER", "default", "-@all", "+acl")
    assert api.call("cases?pending=true")["stale"] and len(api.cases()) == 1
    api.call("cases/close?host=dev-02", closing, 503)
    redis.call("ACL", "SETUSER", "default", "+@all")
    api.sensor.wait_until(lambda: "stale" not in api.call("cases"), "Redis to be back")
    assert api.call("cases/close?host=dev-02", closing)["closed"] == 1
    api.sensor.stop()
