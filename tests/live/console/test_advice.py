"""What the console and the commands point out unasked: quiet hosts, and mistyped approvals."""
from support.clock import HOUR
from support.console import run_on
from support.sensor import tls_log


def test_coverage_lists_quiet_hosts_and_addresses_without_a_feed(sensor, api):
    def hosts():
        found = api.call("coverage")["hosts"]
        return (found["reporting"], [each["host"] for each in found["quiet"]],
                [each["address"] for each in found["without_feed"]])

    sensor.post(run_on(1) + run_on(2, age=3 * HOUR) + tls_log("10.20.0.2"))
    sensor.wait_until(lambda: hosts() == (1, ["dev-02"], ["10.20.0.2"]), "the blind hosts")
