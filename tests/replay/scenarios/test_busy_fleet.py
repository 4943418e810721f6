"""Hosts whose agents work all day: nothing is lost, and a fact's cost does not grow."""
import ctypes
import json
import os
import random

import pytest

from support.busy_fleet import CONFIG, BusyFleet, short_run
from support.clock import HOUR, MINUTE
from support.contract import check_live_run
from support.program import Program

START = 1_790_000_000


@pytest.fixture
def play(agenttap, tools_dir, tmp_path):
    """Gives a feed's hunt, its simulated live run, and that run's work in each hour."""
    def run(lines, max_delay=0, seed=1):
        (tmp_path / "feed.jsonl").write_text(lines)
        (tmp_path / "agenttap.yaml").write_text(json.dumps(CONFIG))
        hunted = agenttap.hunt("--config", "agenttap.yaml", "feed.jsonl", cwd=tmp_path)
        live = Program(tools_dir / "simulate_watch").run("agenttap.yaml", seed, max_delay,
                                                         "feed.jsonl", cwd=tmp_path)
        check_live_run(live, hunted)
        return hunted, live, [tuple(map(int, line.split())) for line in live.stderr.splitlines()]
    return run


def files_made_in(folder):
    """inotify's events, which also name the files that were deleted at once."""
    libc, in_create = ctypes.CDLL(None), 0x100
    events = libc.inotify_init1(os.O_NONBLOCK)
    assert libc.inotify_add_watch(events, bytes(folder), in_create) >= 0
    return open(events, "rb")


def test_a_hunt_that_outgrows_its_memory_goes_on_in_a_file(agenttap, tmp_path):
    fleet = BusyFleet(300, START)
    lines = [fleet.until(START + 10 * MINUTE), fleet.incident(7),
             fleet.until(START + 25 * MINUTE), fleet.incident(299)]
    (tmp_path / "feed.jsonl").write_text("".join(lines))
    (tmp_path / "agenttap.yaml").write_text(json.dumps(CONFIG))
    with files_made_in(tmp_path) as names:
        result = agenttap.hunt("--config", "agenttap.yaml", "--set", "limits.memory=64MiB",
                               "--temp-dir", tmp_path, "feed.jsonl", cwd=tmp_path)
        assert b"agenttap-store-" in names.read()
    assert fleet.faults(result.alerts, result.sessions) == {}


def test_a_fact_costs_no_more_after_hours_of_work(play):
    fleet = BusyFleet(1, START)
    _, live, hours = play(fleet.until(START + 6 * HOUR + MINUTE))
    assert fleet.faults(live.alerts, live.sessions) == {}
    (first_bytes, _, _), (last_bytes, last_documents, _) = hours[0], hours[-1]
    assert last_bytes < 2 * first_bytes
    assert last_documents <= 25  # of 300 facts


def test_sessions_that_began_together_write_their_totals_at_different_times(play):
    fleet = BusyFleet(45, START)
    _, _, hours = play(fleet.until(START + 2 * HOUR + MINUTE))
    _, documents, largest_burst = hours[-1]
    assert documents >= 15 * fleet.hosts and largest_burst < fleet.hosts / 3


def test_a_ci_hosts_run_costs_no_more_after_a_thousand_others(play):
    runs = 4 * HOUR // 15 + 4
    hunted, _, hours = play("".join(short_run(START + 15 * n, 1, n) for n in range(runs)))
    assert len(hunted.sessions) == runs
    assert hours[-1][0] < 2 * hours[0][0]


@pytest.mark.parametrize("max_delay", [20, 300, 3000])
def test_late_records_undo_folds_and_leave_the_counts_exact(play, max_delay):
    fleet = BusyFleet(2, START)
    lines = [fleet.until(START + 40 * MINUTE), fleet.incident(2), fleet.until(START + 80 * MINUTE)]
    _, live, _ = play("".join(lines), max_delay, seed=max_delay)
    assert fleet.faults([a for a in live.alerts if a["stage"] == "impact"], [
        s for s in live.sessions if s["state"] != "superseded"]) == {}


@pytest.mark.parametrize("max_delay", [200, 2000])
def test_late_records_bring_back_finished_runs(play, max_delay):
    chance = random.Random(max_delay)
    starts = sorted(chance.uniform(0, HOUR) for _ in range(60))
    hunted, _, _ = play("".join(short_run(START + at, 1, n, chance.choice([5, 40, 400]))
                                for n, at in enumerate(starts)), max_delay)
    assert len(hunted.sessions) == len(starts)
