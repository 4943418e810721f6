"""A hunt warns when a feed's clock is far from the wire's."""
import pytest

from support.busy_fleet import BusyFleet
from support.capture import Capture
from support.clock import DAY, EPOCH, HOUR, MINUTE
from support.feed import Feed
from support.story import ANTHROPIC


def warnings(result):
    found = [gap for gap in result.coverage["gaps"] if "clock" in gap]
    assert all(gap in result.stderr for gap in found) and ("NTP" in result.stderr) == bool(found)
    return found


@pytest.fixture
def hunt(agenttap, tmp_path):
    """Each host calls a provider at `times`, and its feed reports each call that much later."""
    def run(delays, times=(10, 4 * HOUR, 8 * HOUR)):
        capture, feed = Capture(), Feed()
        for number, each in enumerate(delays):
            address = f"10.20.1.{number + 10}"
            agent = feed.host(f"dev-{number}", address).start(0, "claude")
            for at, delay in zip(times, each):
                agent.owns(capture.tls(at, address, ANTHROPIC).exchange(900, 600).close(), delay)
        return warnings(agenttap.hunt(capture.write(tmp_path / "span.pcap"),
                                      feed.write(tmp_path / "feed.jsonl")))
    return run


@pytest.mark.parametrize("skew, words", [(11 * MINUTE, "11 min ahead of"),
                                         (-2 * HOUR, "2.0 h behind")])
def test_only_the_host_with_the_wrong_clock_is_named(hunt, skew, words):
    assert hunt([[0] * 3, [skew] * 3, [40] * 3]) == [
        f"The clock of dev-1 is {words} the wire's, going by 3 connections that both saw."]


def test_ports_that_match_by_chance_blame_no_clock(hunt):
    assert hunt([[1234, 5678, 9012], [4321]]) == []


def test_one_connection_is_enough_to_show_a_time_zone(hunt):
    [warning] = hunt([[5.5 * HOUR]])
    assert "5.5 h ahead" in warning


def test_a_whole_fleet_is_counted_and_not_listed(hunt):
    found = hunt([[HOUR] * 3] * 12)
    assert len(found) == 6 and found[-1] == "Further hosts whose clocks are off: 7."


@pytest.mark.parametrize("at, words", [(3 * HOUR, "start 3.0 h after the captures end"),
                                       (-3 * DAY, "end 3.0 days before the captures start")])
def test_a_feed_without_sockets_is_compared_by_its_period(agenttap, tmp_path, at, words):
    capture, feed = Capture(), Feed()
    capture.tls(0, "10.20.1.11", ANTHROPIC).close()
    feed.host("dev-1", "10.20.1.11").start(at, "claude")
    [warning] = warnings(agenttap.hunt(capture.write(tmp_path / "span.pcap"),
                                       feed.write(tmp_path / "feed.jsonl")))
    assert words in warning


def test_a_network_log_that_outgrows_the_sample_is_still_compared(agenttap, tmp_path):
    def lines(start, of_wire):
        day = BusyFleet(100, start).until(start + 2 * HOUR).splitlines(keepends=True)
        return "".join(line for line in day if ('"_path"' in line) == of_wire)

    (tmp_path / "ssl.log").write_text(lines(EPOCH, True))
    (tmp_path / "edr.jsonl").write_text(lines(EPOCH + HOUR, False))
    found = warnings(agenttap.hunt(tmp_path))
    assert "1.0 h ahead" in found[0] and found[-1] == "Further hosts whose clocks are off: 95."
