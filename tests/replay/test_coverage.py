"""The coverage record claims only the time that was read and reported."""
from datetime import datetime

import pytest

from support.capture import Capture
from support.clock import DAY, EPOCH, HOUR
from support.feed import Feed


def day(text):
    return round((datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp() - EPOCH) / DAY)


@pytest.fixture
def coverage(agenttap, tmp_path):
    """Each of `captures` lists one file's days. Every input has a record twice a day."""
    def run(*options, feed=(), captures=()):
        def times(days):
            return [number * DAY + hour * HOUR for number in days for hour in (0, 8)]

        paths, records = [], Feed()
        for at in times(feed):
            records.host("a").start(at, "vim")
        paths += [records.write(tmp_path / "edr.jsonl")] if feed else []
        for number, days in enumerate(captures):
            capture = Capture()
            for at in times(days):
                capture.tls(at, "10.20.0.1", "news.example").close()
            paths.append(capture.write(tmp_path / f"{number}.pcap"))
        return agenttap.hunt(*paths, *options).coverage
    return run


def holes(record):
    return [(hole["side"], day(hole["start"]), day(hole["end"])) for hole in record["holes"]]


def days_covered(record):
    return round(record["covered_seconds"] / DAY)


def test_nights_are_no_holes(coverage):
    record = coverage(feed=range(5), captures=[range(5)])
    assert (holes(record), record["left_out"], days_covered(record)) == ([], None, 4)


@pytest.mark.parametrize("options, cause", [(["--set", "lookback_days=7"], "lookback_days"),
                                            (["--since", "2026-10-28T17:00:00Z"], "--since")])
def test_time_that_is_left_out_is_not_claimed(coverage, options, cause):
    record = coverage(*options, feed=range(31))
    assert (day(record["start"]), day(record["end"]), days_covered(record)) == (23, 30, 7)
    assert record["since"] == record["start"] == record["left_out"]["end"]
    assert (day(record["left_out"]["start"]), record["left_out"]["cause"]) == (0, cause)
    assert any(gap.startswith(f"{cause} leaves out") for gap in record["gaps"])


def test_bounds_that_leave_out_nothing_or_everything(coverage):
    assert coverage("--set", "lookback_days=7", feed=range(3))["left_out"] is None
    for bound in ["--since", "2027-01-01"], ["--until", "2026-01-01"]:
        record = coverage(*bound, feed=range(3))
        assert (record["start"], record["end"], record["covered_seconds"]) == (None, None, 0)


@pytest.mark.parametrize("inputs", [
    {"feed": [0, 1, 10, 11]}, {"captures": [[0, 1, 10, 11]]}, {"captures": [[10, 11], [0, 1]]},
    {"feed": [0, 1, 10, 11], "captures": [[0, 1], [10, 11]]},
    {"feed": [0, 1], "captures": [[10, 11]]},
], ids=["in a feed", "in a capture", "between captures", "in both", "between the sides"])
def test_a_hole_in_every_input(coverage, inputs):
    record = coverage(**inputs)
    assert (holes(record), days_covered(record)) == ([("all", 1, 10)], 3)
    assert sum(gap.startswith("No input covers 2026-10-06T17") for gap in record["gaps"]) == 1


def test_a_hole_in_one_side(coverage):
    record = coverage(feed=[0, 1, 2, 7, 8], captures=[[0, 3, 4, 5, 6, 7, 8]])
    assert (holes(record), days_covered(record)) == ([("feed", 2, 7), ("capture", 0, 3)], 8)


def test_a_hole_is_cut_to_what_is_reported(coverage):
    assert holes(coverage("--set", "lookback_days=3", feed=[0, 3, 10, 11])) == [("all", 8, 10)]
