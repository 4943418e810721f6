"""Bad files and bad usage: the cause is named, the rest is hunted, and the status says so."""
import gzip
import json
import os
import subprocess

import pytest

from support.clock import DAY
from support.story import ADDRESS, essence

FEED, CAPTURE = "example-edr.jsonl", "span.pcap"


@pytest.fixture(autouse=True)
def lifecycle(story):
    agent = story.active_agent()
    agent.writes(20, "cart.py")
    agent.shell(30, "pytest")
    story.call(40, ADDRESS, "news.example")
    story.write()


def error_of(result, source):
    [error] = [item["error"] for item in result.coverage["inputs"] if item["source"] == source]
    return error


@pytest.mark.parametrize("content", [
    b"", b"\n\n", b"Dear team,\nthe captures are attached.\n", b"\x89PNG\r\n\x1a\n" + bytes(200),
    b'{"name": "shop"}\n', b"\xd4\xc3\xb2\xa1\x02\0", gzip.compress(b"", mtime=0),
    b"\x1f\x8b\x08garbage", b"[" * 100_000], ids=lambda content: ascii(content[:8]))
def test_an_unusable_file_is_named_and_the_rest_is_hunted(story, content):
    (story.folder / "odd.bin").write_bytes(content)
    result = story.json("odd.bin", FEED, CAPTURE, status=3)
    assert result.session()["stage"] == "lifecycle"
    assert "odd.bin" in result.stderr and error_of(result, "odd.bin")


def test_a_missing_file_is_named(story):
    result = story.json("absent.pcap", FEED, CAPTURE, status=None)
    assert result.returncode in (2, 3) and "absent.pcap" in result.stderr
    assert "No such file" in result.stderr


@pytest.mark.parametrize("path", ["empty", "notes.txt", "header.pcap", "folder", "-"])
def test_input_that_yields_nothing_is_never_a_clean_result(story, path):
    (story.folder / "empty").touch()
    (story.folder / "notes.txt").write_text("nothing here\n")
    (story.folder / "header.pcap").write_bytes((story.folder / CAPTURE).read_bytes()[:24])
    (story.folder / "folder").mkdir()
    result = story.run(path, status=None)
    assert result.returncode in (1, 3) and result.stderr


@pytest.mark.parametrize("name", [CAPTURE, FEED])
@pytest.mark.parametrize("compress", [bytes, gzip.compress], ids=["plain", "gzip"])
def test_a_file_cut_short_is_used_up_to_the_cut(story, name, compress):
    path = story.folder / name
    path.write_bytes(compress(path.read_bytes())[:-12])
    result = story.json(FEED, CAPTURE, status=3)
    assert result.session()["stage"] == "lifecycle" and name in result.stderr


def test_a_capture_with_an_impossible_length_names_the_packet(story):
    with (story.folder / CAPTURE).open("ab") as capture:
        capture.write(b"\xff" * 64)
    result = story.json(FEED, CAPTURE, status=3)
    assert result.session()["stage"] == "lifecycle"
    assert f"after packet {len(story.capture)}" in error_of(result, CAPTURE)


@pytest.mark.parametrize("line", [
    '{"class_uid": 1007, "time": 17911', "not json", '{"a": "unclosed', "\0\0\0\0", "[" * 5000,
    '{"class_uid": 1007, "activity_id": 1, "time": "yesterday", "process": {"pid": 4}}',
    '{"x": "' + "y" * 40_000_000 + '"}'], ids=lambda line: ascii(line[:24]))
@pytest.mark.parametrize("number", [1, 3])
def test_a_bad_line_is_named_and_costs_no_other(story, line, number):
    path = story.folder / FEED
    lines = path.read_text().splitlines()
    lines.insert(number - 1, line)
    path.write_text("\n".join(lines) + "\n")
    result = story.json(FEED, CAPTURE, status=3)
    path.unlink()
    harness = [item for item in result.session(stage="lifecycle")["evidence"]
               if item["signal"] == "harness"]
    assert json.loads(lines[harness[0]["record"] - 1])["process"]["name"] == "claude"
    assert f"{FEED}:{number}" in result.stderr


def test_thousands_of_bad_lines_do_not_flood_the_terminal(story):
    with (story.folder / FEED).open("a") as feed:
        feed.write("oops\n" * 5000)
    result = story.json(FEED, CAPTURE, status=3)
    assert result.stderr.count("\n") < 50
    assert sum(item.get("unreadable", 0) for item in result.coverage["inputs"]) == 5000


@pytest.mark.parametrize("value", [None, -1, 2**70, "", [], {}, True, 1e308], ids=repr)
def test_fields_of_the_wrong_type_harm_only_their_record(story, value):
    def variants(node):
        for key, child in node.items():
            yield {**node, key: value}
            if isinstance(child, dict):
                yield from ({**node, key: variant} for variant in variants(child))

    records = json.loads(json.dumps(story.feed.records).replace(ADDRESS, "10.20.7.7"))
    originals = [{**record, "device": {"hostname": "odd"}} for record in records]
    (story.folder / "odd.jsonl").write_text("".join(
        json.dumps(record) + "\n" for original in originals
        for record in [original, *variants(original)]))
    result = story.json("odd.jsonl", FEED, CAPTURE, status=None)
    assert result.returncode in (0, 3) and result.session(host="dev-01")["stage"] == "lifecycle"


@pytest.mark.parametrize("years", [-56, 40, 75])
@pytest.mark.parametrize("where", ["feed", "capture"])
@pytest.mark.parametrize("lookback", [{}, {"lookback_days": 14}], ids=["all", "lookback"])
def test_one_absurd_time_expires_nothing(story, years, where, lookback):
    story.config |= lookback
    clean = story.json(FEED, CAPTURE)
    if where == "feed":
        story.feed.host("dev-01").start(years * 365 * DAY, "ls")
        story.write()
    else:  # in the middle of the first connection
        data = (story.folder / CAPTURE).read_bytes()
        second = 40 + int.from_bytes(data[32:36], "little")
        time = int(story.capture.epoch + years * 365 * DAY).to_bytes(4, "little")
        (story.folder / CAPTURE).write_bytes(data[:second] + time + data[second + 4:])
    assert essence(story.json(FEED, CAPTURE, status=None)) == essence(clean)


def test_a_folders_unrelated_files_are_listed_as_skipped(story):
    case = story.folder / "case"
    (case / "day 1").mkdir(parents=True)
    (story.folder / FEED).rename(case / "day 1/capture.pcap")  # content decides, not the name
    (story.folder / CAPTURE).rename(case / "trace")
    (case / "README.md").write_text("# Notes\n")
    (case / "loop").symlink_to(case)
    os.mkfifo(case / "pipe")
    result = story.json("case", timeout=30)
    assert result.session()["counts"]["llm"] == 1 and result.session()["stage"] == "lifecycle"
    assert "README.md" in json.dumps(result.coverage)


def test_a_feed_that_names_no_host_says_how_to_name_one(story):
    (story.folder / "docker.jsonl").write_text(json.dumps(
        {"Type": "container", "Action": "start", "time": 1791190800,
         "Actor": {"ID": "ab" * 32, "Attributes": {"name": "lemans-1"}}}) + "\n")
    result = story.json("docker.jsonl", CAPTURE, status=None)
    assert result.returncode != 0 and "HOST=" in result.stderr


def test_an_existing_path_wins_over_host_equals_path(story):
    (story.folder / FEED).rename(story.folder / "day=5")
    assert story.json("day=5", CAPTURE).session()["host"] == "dev-01"


@pytest.mark.parametrize("arguments, word", [
    ([], "PATH"), (["--colour", FEED], "--colour"), (["--format", "xml", FEED], "xml"),
    (["--threads", "0", FEED], "threads"), (["--threads", "two", FEED], "threads"),
    (["--fail-on", "loud", FEED], "loud"), (["--since", "soon", FEED], "soon"),
    (["--since", "2026-10-06", "--until", "2026-10-05", FEED], "--until"),
    (["--set", "lookback=3", FEED], "lookback"), (["--set", "lookback_days=-1", FEED], "lookback"),
    (["--rules", "absent", FEED], "absent"), (["--config", "absent.yaml", FEED], "absent.yaml"),
    (["--set", "approvals=ana", FEED], "approvals")], ids=str)
def test_bad_usage_is_status_2_and_names_the_cause(story, arguments, word):
    result = story.program.run("hunt", *arguments, cwd=story.folder, status=2)
    assert word in result.stderr and not result.stdout


def test_an_approval_of_everything_is_refused(story):
    story.approve(expires="2027-01-01")
    assert "agenttap.yaml:1" in story.json(FEED, status=2).stderr


def test_a_finding_outranks_incomplete_input(story):
    (story.folder / "empty").touch()
    assert story.json("--fail-on", "high", "empty", FEED, CAPTURE, status=4).sessions


def test_output_that_cannot_be_written_is_a_failure(story):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([story.program, "hunt", "--fail-on", "low", FEED, CAPTURE],
                              cwd=story.folder, stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1 and b"No space" in done.stderr


def test_a_report_that_cannot_be_written_is_an_error(story):
    result = story.run("--report", "absent/report.html", FEED, CAPTURE, status=None)
    assert result.returncode in (1, 2) and "absent/report.html" in result.stderr


def test_a_clean_piped_run_says_nothing_on_stderr_and_leaves_no_files(story):
    (story.folder / "scratch").mkdir()
    result = story.json("--temp-dir", "scratch", FEED, CAPTURE)
    assert result.stderr == "" and not list((story.folder / "scratch").iterdir())


def test_configured_feeds_are_hunted_and_a_missing_one_is_a_gap(story):
    story.config["feeds"] = [{"path": FEED}, {"path": "absent.log"}]
    result = story.json(CAPTURE, status=3)
    assert result.session()["stage"] == "lifecycle" and "absent.log" in result.stderr
    assert any("Configured feeds" in gap for gap in result.coverage["gaps"])
