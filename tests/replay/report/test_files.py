"""How `--report` treats its file, and what `--evidence` writes."""
import codecs
import gzip
import json
import os
import stat
import subprocess
import threading

import pytest

from support import dialects, messages
from support.capture import address_of, write_pcap
from support.program import json_lines
from support.story import ANTHROPIC

needs_tshark = pytest.mark.needs_program("tshark")


def tshark(path, *fields):
    command = ["tshark", "-n", "-r", path, "-T", "fields", *(f"-e{field}" for field in fields)]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()


def collect(story, *paths, **options):
    """Hunts with --evidence, and gives each session with its folder and index."""
    result = story.json("--evidence", "evidence", *(paths or story.write()), **options)
    folders = [story.folder / "evidence" / session["session"] for session in result.sessions]
    assert sorted(folders) == sorted((story.folder / "evidence").iterdir()) != []
    return [(session, folder, json_lines((folder / "index.jsonl").read_text()))
            for session, folder in zip(result.sessions, folders)]


def citations(session):
    items = session["evidence"] + [item.get("attribution") or {} for item in session["evidence"]]
    return {(item["source"], item["record"]) for item in items if item.get("source")}


def test_every_cited_record_is_copied_as_it_was(office):
    cases = collect(office)
    lines = (office.folder / "example-edr.jsonl").read_text().splitlines()
    for session, folder, index in cases:
        assert json.loads((folder / "session.json").read_text()) == session
        assert {(e["source"], e["record"]) for e in index if e["cited"]} == citations(session)
        from_feed = [entry for entry in index if entry["source"].endswith(".jsonl")]
        copied = [line for path in folder.glob("feed*") for line in path.read_text().splitlines()]
        assert copied == [lines[entry["record"] - 1] for entry in from_feed]
        assert [entry["at"] for entry in from_feed] == list(range(1, len(copied) + 1))


def test_it_is_private_and_its_manifest_checks(office):
    (office.folder / "evidence").mkdir(0o777)
    _, folder, _ = collect(office)[0]
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [folder.parent, folder]}
    assert modes == {0o700}
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
    checked = subprocess.run(["sha256sum", "-c", "SHA256SUMS"], cwd=folder, capture_output=True,
                             text=True, check=True).stdout
    assert checked.count(": OK") == len(list(folder.iterdir())) - 1 == 4


@needs_tshark
def test_wireshark_reads_the_cited_packets(office):
    _, folder, index = collect(office)[0]
    fields = "frame.time_epoch", "frame.len", "tcp.checksum"
    original = tshark(office.folder / "span.pcap", *fields)
    assert tshark(folder / "packets.pcap", *fields) == [
        original[entry["record"] - 1] for entry in index if entry["source"] == "span.pcap"] != []


@needs_tshark
def test_a_hello_in_several_packets_still_shows_its_name(story):
    connection = story.capture.connect(10, "10.20.1.11", address_of(ANTHROPIC))
    connection.segment_size = 60
    connection.send(messages.client_hello(ANTHROPIC))
    story.capture.lookup(connection.start + 0.01002, "10.20.1.11", "private.example")
    [(_, folder, _)] = collect(story)
    assert ANTHROPIC in tshark(folder / "packets.pcap", "tls.handshake.extensions_server_name")
    assert b"private" not in (folder / "packets.pcap").read_bytes()


@needs_tshark
def test_each_link_type_has_its_own_file(story):
    story.call(10, "10.20.1.11")
    story.call(20, "10.20.1.11")
    packets = story.capture.packets()
    half = len(packets) // 2
    write_pcap(story.folder / "a.pcap", packets[:half])
    write_pcap(story.folder / "b.pcap", [(at, frame[14:]) for at, frame in packets[half:]], 101)
    [(_, folder, _)] = collect(story, "a.pcap", "b.pcap")
    for name in "packets.pcap", "packets-link101.pcap":
        assert tshark(folder / name, "tls.handshake.extensions_server_name") == [ANTHROPIC]


def pretty_json(feed, folder):
    (folder / "pretty.json").write_text(json.dumps(feed.records, indent=2))
    return ["pretty.json"]


def compressed_utf16(feed, folder):
    text = "\r\n".join(map(json.dumps, feed.records))
    (folder / "wide log.gz").write_bytes(gzip.compress(codecs.BOM_UTF16_LE
                                                       + text.encode("utf-16-le")))
    return ["wide log.gz"]


def auditd(feed, folder):
    return [dialects.write_as(dialects.auditd, feed, folder)]


@pytest.mark.parametrize("write", [pretty_json, compressed_utf16, auditd, dialects.write_tables])
def test_records_are_whole_enough_to_hunt_again(story, write):
    agent = story.agent()
    for number in range(20):
        agent.parent.start(1 + number, f"ls uncited-{number}")
    agent.start(30, "pytest -q")
    [(session, folder, _)] = collect(story, *write(story.feed, story.folder))
    copies = sorted(folder.glob("feed*"))
    assert not any("uncited-9" in path.read_text() for path in copies)
    again = story.json(*copies, status=None).session()
    assert again["signals"] == session["signals"] == ["harness", "validation"]


@pytest.mark.parametrize("source", ["-", "pipe"])
def test_a_stream_is_listed_as_missing(story, source):
    story.agent()
    feed = (story.folder / story.write()[0]).read_bytes()
    if source == "pipe":
        os.mkfifo(story.folder / source)
        threading.Thread(target=(story.folder / source).write_bytes, args=[feed]).start()
    [(session, _, index)] = collect(story, "--report", "report.html", source, stdin=feed)
    assert {(e["source"], e["record"]) for e in index if e["missing"]} == citations(session)
    assert "cannot be read again" in (story.folder / "report.html").read_text()


def test_evidence_is_never_overwritten(office):
    _, folder, _ = collect(office)[0]
    before = (folder / "index.jsonl").read_bytes()
    assert "not empty" in office.json("--evidence", "evidence", *office.write(), status=None).stderr
    assert (folder / "index.jsonl").read_bytes() == before


def test_a_report_never_replaces_an_input(office):
    paths = office.write()
    before = (office.folder / "span.pcap").read_bytes()
    result = office.json("--report", "./span.pcap", *paths, status=None)
    assert result.returncode in (1, 2) and "one of the hunt's inputs" in result.stderr
    assert (office.folder / "span.pcap").read_bytes() == before


@pytest.mark.parametrize("option, path, cause", [
    ("--report", "missing/report.html", "No such file"), ("--report", "full-disk", "No space"),
    ("--evidence", "missing/evidence", "No such file"), ("--evidence", "span.pcap", "Not a dir")])
def test_a_path_that_cannot_be_written_is_named(office, option, path, cause):
    (office.folder / "full-disk").symlink_to("/dev/full")
    result = office.json(option, path, *office.write(), status=None)
    assert result.returncode in (1, 2) and path in result.stderr and cause in result.stderr


def test_a_second_report_is_the_same_and_keeps_its_permissions(office):
    report, paths = office.folder / "report.html", office.write()
    office.json("--report", report, *paths)
    first = report.read_bytes()
    report.chmod(0o600)
    office.json("--report", report, "--threads", 3, *reversed(paths), env={"TZ": "XXX-9"})
    assert report.read_bytes() == first
    assert stat.S_IMODE(report.stat().st_mode) == 0o600
