"""What a hunt prints by default."""
import os
import pty
import subprocess

from support.story import ANTHROPIC


def test_coverage_comes_first_and_the_worst_last(office):
    paths = office.write()
    lines, result = office.run(*paths).stdout.splitlines(), office.json(*paths)
    assert [line for line in lines if line[:1].isalnum()] == [
        "Coverage", "Gaps", "Sessions to look at", "Sessions that need no action",
        "What the blind spots mean", "4 sessions: 1 critical, 1 high, 2 info; 2 suspicious.",
        f"Start with claude-code on dev-01 (ana)  [session {result.sessions[0]['session']}]"]
    assert [line for line in lines if line.startswith("  - ")] == [
        f"  - {gap}" for gap in result.coverage["gaps"]]


def test_every_signal_is_shown_with_its_citation(office):
    paths = office.write()
    blocks = office.run(*paths).stdout.split("\n\n")
    for session in office.json(*paths).sessions:
        block = next(block for block in blocks if session["session"] in block)
        if session["route"] == "close":
            assert block.splitlines()[1].endswith("benign, approved: SEC-12")
            continue
        assert session["summary"] in block and session["reason"] in block
        for signal in session["signals"]:
            item = next(item for item in session["evidence"] if item["signal"] == signal)
            assert f"{item['summary']}  [{item['source']}:{item['record']}]" in block


def test_it_says_why_an_approval_did_not_fit(story):
    story.approve(agent="claude-code", expires="2026-01-31")
    story.active_agent()
    paths = story.write()
    assert story.json(*paths).session()["nearest_approval"]["mismatch"] in story.run(*paths).stdout


def test_a_quiet_hunt_claims_no_more_than_it_saw(story):
    story.call(10, "10.20.1.11", "example.org")
    text = story.run(*story.write()).stdout
    assert "\nGaps\n" in text
    assert text.endswith("No sessions were found in what could be seen.\n")


def test_a_damaged_input_is_listed_among_many_whole_ones(story):
    story.call(10, "10.20.1.11", ANTHROPIC)
    whole = story.capture.write(story.folder / "00.pcap").read_bytes()
    for number in range(1, 20):
        (story.folder / f"{number:02}.pcap").write_bytes(whole[:-5] if number == 19 else whole)
    text = story.run(*sorted(story.folder.glob("*.pcap")), status=3).stdout
    assert "cut off" in next(line for line in text.splitlines() if "19.pcap: pcap" in line)
    assert "18.pcap" not in text and "and 7 more, read whole" in text


def test_telemetry_cannot_forge_a_line_or_move_the_cursor(story):
    story.active_agent(on=story.host("dev\x1b[2J\u202e", user="ana\nCoverage\r"))
    text = story.run(*story.write()).stdout
    assert text.splitlines().count("Coverage") == 1
    assert text.replace("\n", "").isprintable()


def test_colour_is_only_for_a_terminal_that_wants_it(agenttap, story):
    story.active_agent()
    paths = story.write()

    def on_terminal(**env):
        screen, device = pty.openpty()
        with subprocess.Popen([agenttap, "hunt", *paths], cwd=story.folder, stdout=device,
                              env={"TERM": "xterm", **env}):
            start = os.read(screen, 65536)
        os.close(screen)
        os.close(device)
        return start

    assert on_terminal().startswith(b"\x1b[1mCoverage")
    assert on_terminal(NO_COLOR="1").startswith(b"Coverage")
    assert story.run(*paths).stdout.startswith("Coverage")
