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


def test_the_command_warns_of_an_approval_that_nothing_can_match(sensor, command):
    def add(agent):
        return command("allow", "add", "--agent", agent, "--reason", "SEC-12", "--expires", "90d")

    assert 'did you mean "claude-code"' in add("claude").stderr
    assert add("claude-code").stderr == ""


def test_the_api_warns_of_an_approval_that_nothing_can_match(api):
    def add(provider):
        return api.call("approvals", {"providers": [provider], "reason": "SEC-12", "expires": "9d"})

    [warning] = add("api.anthropic.com")["warnings"]
    assert 'did you mean "anthropic"' in warning
    assert add("anthropic")["warnings"] == []
