"""File formats, compression, folders, the merge by time, and damaged input."""
import gzip
import random
import subprocess

import pytest

from replay.packets.building import CLIENT, HELLO, NAME, SERVER, lookup_frame
from support import wrappers
from support.capture import Capture, write_pcap
from support.clock import DAY, EPOCH

PACKETS = [(EPOCH + 0.25, lookup_frame("a.example")), (EPOCH + 1.000001, lookup_frame("b.example"))]
PCAP = wrappers.pcap(PACKETS)


def lookups(path, *times):
    return write_pcap(path, [(time, lookup_frame(f"{path.stem}-{number}.example"))
                             for number, time in enumerate(times)])


def short_names(records):
    return [record["name"].removesuffix(".example") for record in records]


@pytest.mark.parametrize("content", [
    pytest.param(PCAP, id="pcap"),
    pytest.param(wrappers.pcap(PACKETS, order=">"), id="big-endian"),
    pytest.param(wrappers.pcap(PACKETS, nano=True), id="nanoseconds"),
    pytest.param(wrappers.pcap(PACKETS, order=">", nano=True), id="big-endian-nanoseconds"),
    pytest.param(wrappers.section([1, 101],
                                  [(0, *PACKETS[0]), (1, PACKETS[1][0], PACKETS[1][1][14:])]),
                 id="mixed-links"),
    pytest.param(wrappers.section([1], [(0, *PACKETS[0])]) + wrappers.block(0xBAD, b"unknown")
                 + wrappers.section([9, 1], [(1, *PACKETS[1])], ">", 9), id="two-sections"),
    pytest.param(gzip.compress(PCAP, mtime=0), id="gzip"),
    pytest.param(gzip.compress(PCAP[:50], mtime=0) + gzip.compress(PCAP[50:], mtime=0),
                 id="gzip-members"),
])
def test_formats_give_the_same_records_from_a_file_and_from_stdin(agenttap, tmp_path, content):
    (tmp_path / "no-suffix").write_bytes(content)
    for records in agenttap.decode(tmp_path / "no-suffix"), agenttap.decode("-", stdin=content):
        assert [(r["name"], r["time"][-10:], r["record"]) for r in records] == [
            ("a.example", "00.250000Z", 1), ("b.example", "01.000001Z", 2)]


@pytest.mark.needs_program("zstd")
def test_zstd(agenttap):
    packed = subprocess.run(["zstd"], input=PCAP, capture_output=True, check=True).stdout
    assert short_names(agenttap.decode("-", stdin=packed)) == ["a", "b"]
    assert "ends early" in agenttap.run("decode", "-", stdin=packed + packed[:-9], status=3).stderr


def test_files_merge_by_time_whatever_the_order_of_paths(agenttap, tmp_path):
    paths = [lookups(tmp_path / "a.pcap", EPOCH + 2, EPOCH + 4),
             lookups(tmp_path / "b.pcap", EPOCH + 1, EPOCH + 3, EPOCH + 5)]
    assert short_names(agenttap.decode(*paths)) == ["b-0", "a-0", "b-1", "a-1", "b-2"]
    assert agenttap.decode(*paths) == agenttap.decode(*reversed(paths), tmp_path)


def test_a_hello_carries_over_into_the_next_rotated_file(agenttap, tmp_path):
    capture = Capture()
    capture.connect(0, CLIENT, SERVER).send(HELLO[:40]).send(HELLO[40:])
    write_pcap(tmp_path / "9.pcap", capture.packets()[:4])
    write_pcap(tmp_path / "10.pcap", capture.packets()[4:])
    (record,) = agenttap.decode(tmp_path)
    assert (record["name"], record["source"], record["record"]) == (NAME, f"{tmp_path}/10.pcap", 1)


def test_ten_thousand_files_that_overlap_need_few_descriptors(agenttap, tmp_path):
    for number in range(10_000):
        lookups(tmp_path / f"{number}.pcap", EPOCH + number / 100, EPOCH + 200 + number / 100)
    records = agenttap.run("decode", tmp_path, prefix=["prlimit", "--nofile=64:64"]).records
    assert short_names(records) == [f"{n}-{half}" for half in (0, 1) for n in range(10_000)]


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize("absurd", [0, EPOCH + 20 * 365 * DAY, 2**32 - 1])
def test_one_absurd_time_holds_up_and_expires_nothing(agenttap, observe, tmp_path, place, absurd):
    capture = Capture()
    capture.connect(0, CLIENT, SERVER).send(HELLO[:40]).wait(2).send(HELLO[40:])
    capture.write(tmp_path / "hello.pcap")
    times = [EPOCH + 1, EPOCH + 1.1, EPOCH + 1.2]
    times[place] = absurd
    odd = lookups(tmp_path / "odd.pcap", *times)
    assert short_names(agenttap.decode(tmp_path)) == ["odd-0", "odd-1", "odd-2", NAME]
    counts = observe(odd).records[-1]
    assert counts["absurd_times"] == 1 and counts["first"][:16] == counts["last"][:16]


def test_real_pauses_are_believed(observe, tmp_path):
    path = lookups(tmp_path / "sparse.pcap", EPOCH, EPOCH + 9 * DAY, EPOCH + 30 * DAY)
    result = observe(path)
    assert [seen["time"] // 10**9 - EPOCH for seen in result.of_type("presence")] == [0, 9 * DAY,
                                                                                      30 * DAY]


@pytest.mark.parametrize("content, found, cause", [
    pytest.param(PCAP[:-5], ["a"], "after packet 1: cut off", id="cut"),
    pytest.param(gzip.compress(PCAP, mtime=0)[:-4], ["a", "b"], "ends early", id="cut-gzip"),
    pytest.param(PCAP + bytes(8) + b"\xff" * 8, ["a", "b"], "larger than 16 MiB", id="huge"),
    pytest.param(wrappers.section([1], [(0, *PACKETS[0]), (3, *PACKETS[1])]), ["a"],
                 "an interface that was not described", id="interface"),
    pytest.param(PCAP[:24], [], "holds no packets", id="header-only"),
    pytest.param(wrappers.pcap(PACKETS, link=147), [], "link type 147", id="link"),
    pytest.param(b"", [], "empty", id="empty"),
    pytest.param(b"plain text", [], "not a pcap", id="text"),
])
def test_a_bad_file_is_named_and_the_rest_is_read(agenttap, tmp_path, content, found, cause):
    (tmp_path / "bad").write_bytes(content)
    result = agenttap.run("decode", tmp_path / "bad", lookups(tmp_path / "z.pcap", EPOCH + 9),
                          status=3)
    assert short_names(result.records) == [*found, "z-0"]
    assert f"{tmp_path}/bad: " in result.stderr and cause in result.stderr


def test_other_files_in_a_folder_are_listed_and_no_capture_is_a_failure(agenttap, tmp_path):
    (tmp_path / "notes.txt").write_text("notes")
    assert "no capture" in agenttap.run("decode", tmp_path, status=1).stderr
    lookups(tmp_path / "a.pcap", EPOCH)
    assert "notes.txt: skipped" in agenttap.run("decode", tmp_path).stderr
    assert "No such file" in agenttap.run("decode", tmp_path / "absent", status=2).stderr


@pytest.fixture(scope="module")
def busy_folder(tmp_path_factory):
    """Three overlapping files of some megabytes, with timers, leases and fragmented tunnels."""
    folder, rng = tmp_path_factory.mktemp("busy"), random.Random(7)
    for part in range(3):
        capture = Capture()
        for number in range(250):
            at, client = rng.randrange(7200) + 0.5, f"10.{part}.0.{rng.randrange(1, 30)}"
            capture.lease(at, client, f"host-{number}")
            capture.lookup(at, client, rng.choice([NAME, "example.org"]))
            capture.tls(at, client, rng.choice([NAME, "example.org"]),
                        f"198.18.0.{number}").exchange(3000, 3000).wait(70).exchange(200, 200)
            capture.connect(at, client, f"198.18.1.{number}", answered=rng.random() < 0.5)
        tunnel = wrappers.WRAPPERS["erspan-2"][1]
        packets = capture.packets() if part else [
            (time, piece) for ident, (time, frame) in enumerate(capture.packets())
            for piece in wrappers.fragments(tunnel(frame), 1000, ident)]
        write_pcap(folder / f"{part}.pcap", packets)
    return folder


@pytest.mark.threaded
@pytest.mark.parametrize("threads", [2, 3, 8])
def test_threads_change_no_byte(agenttap, observe, busy_folder, threads):
    alone = observe(busy_folder)
    assert {record.get("type") for record in alone.records} >= {
        "presence", "lease", "lookup", "answer", "connection", "progress", "turn"}
    times = [record["seen_at"] for record in alone.records[:-1]]
    assert times == sorted(times)
    assert observe(busy_folder, threads=threads).records == alone.records
    assert agenttap.decode("--threads", threads, busy_folder) == agenttap.decode(busy_folder)
