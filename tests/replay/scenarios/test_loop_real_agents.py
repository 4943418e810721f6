"""What real agents taught in tests/lab, as generated traffic."""
import json

import pytest

from support import messages
from support.capture import address_of
from support.story import ADDRESS, ANTHROPIC, OPENAI, evidence

GEMINI, GEMINI_SIDE_HOST = "generativelanguage.googleapis.com", "play.googleapis.com"
CIPHERS, OTHER_CIPHERS = b"\x13\x01\x13\x02\xc0\x2f", b"\x13\x01\x13\x03\xc0\x30"


def connect(story, name, at=10, ciphers=CIPHERS, address=ADDRESS):
    """TLS for HTTP/1.1. Other ciphers stand for another program's TLS library."""
    hello = messages.client_hello(name, ["http/1.1"]).replace(CIPHERS, ciphers)
    link = story.capture.connect(at, address, address_of(name)).send(hello)
    return link.reply(messages.server_hello() + messages.tls_data(900))


def prompt(link, turns=8, pause=0.5, first=50_000):
    for turn in range(turns):
        link.exchange(first + 800 * turn, 3000, thinking=2).wait(pause)
    return link


def use_websocket(link, pause):
    """Deflated, a reply is a trickle of packets no larger than control frames."""
    link.exchange(900, 500, thinking=0.05).wait(0.2)
    for size in (17_000, 540, 150, 750, 160, 110, 130, 170):
        link.send(messages.tls_data(size)).wait(0.7)
        for _ in range(20):
            link.reply(messages.tls_data(28)).wait(0.08)
        link.wait(pause)
    return link


def loops(story, *arguments):
    return [item["loop"] for session in story.hunt(*arguments).sessions
            for item in evidence(session, "agent_loop")]


@pytest.mark.parametrize("reply, delay", [(170, 0.02), (700, 1.2), (1300, 0.1)])
def test_telemetry_to_the_same_host_is_no_prompt_and_no_rival(story, reply, delay):
    prompt(connect(story, ANTHROPIC), turns=6)
    telemetry = connect(story, ANTHROPIC, at=11)
    for size in (390_000, 200_000, 130_000, 58_000):
        telemetry.exchange(size, reply, thinking=delay).wait(2)
    [loop] = loops(story)
    assert loop["turns"] == 6
    assert loop["largest_request"] < 55_000


def test_tools_may_return_in_20_ms(story):
    prompt(connect(story, ANTHROPIC), pause=0.02)
    assert [loop["turns"] for loop in loops(story)] == [8]


def test_a_person_approves_the_steps_that_do_more_than_read(story):
    link = connect(story, ANTHROPIC)
    for turn, pause in enumerate([0.03, 0.05, 14, 12, 15, 0]):
        link.exchange(115_000 + 700 * turn, 4000, thinking=2).wait(pause)
    assert [loop["turns"] for loop in loops(story)] == [6]


def test_a_websocket_carries_only_what_is_new(story):
    use_websocket(connect(story, OPENAI), pause=0.05).close()
    session = story.hunt().session()
    assert session["agent"] == "unknown"
    assert {"llm", "agent_loop"} <= set(session["signals"])
    [item] = evidence(session, "agent_loop")
    assert item["loop"]["uploads"] == pytest.approx([17_000, 540, 150, 750, 160, 110, 130, 170],
                                                    abs=20)


def test_a_person_on_a_websocket_is_no_loop(story):
    use_websocket(connect(story, OPENAI), pause=6).close()
    assert loops(story) == []


def test_another_programs_batch_does_not_hide_an_agent(story):
    prompt(connect(story, ANTHROPIC), turns=6)
    batch = connect(story, ANTHROPIC, ciphers=OTHER_CIPHERS)
    for size in (90, 70, 20, 52, 9, 33, 60, 12):
        batch.exchange(size * 1000, 2000, thinking=2)
    [loop] = loops(story)
    assert loop["uploads"] == pytest.approx([50_000 + 800 * turn for turn in range(6)], abs=100)


def test_a_side_host_names_the_agent(story):
    connect(story, GEMINI_SIDE_HOST, at=5).close()
    prompt(connect(story, GEMINI))
    session = story.hunt().session()
    assert (session["agent"], session["likely_agent"]) == ("unknown", "gemini-cli")


@pytest.mark.parametrize("side, first", [
    ({"ciphers": OTHER_CIPHERS}, 50_000), ({"address": "10.20.1.12"}, 50_000),
    ({"at": -4000}, 50_000), ({}, 8000)],
    ids=["by a browser", "by another host", "long ago", "beside small prompts"])
def test_a_side_host_names_nothing_if_it_was_called(story, side, first):
    connect(story, GEMINI_SIDE_HOST, **{"at": 5, **side}).close()
    prompt(connect(story, GEMINI), first=first)
    assert [loop.get("likely_agent") for loop in loops(story)] == [None]


@pytest.mark.parametrize("named", [True, False])
def test_only_a_fingerprint_tells_approving_every_step_from_chatting(story, named):
    if named:
        connect(story, GEMINI_SIDE_HOST, at=5).close()
    prompt(connect(story, GEMINI), pause=15)
    assert len(loops(story)) == named


def test_a_users_fingerprint_finds_a_loop_with_a_chat_site_that_is_a_back_end(story):
    connect(story, "updates.corp.example", at=5).close()
    use_websocket(connect(story, "chatgpt.com"), pause=0.05).close()
    assert loops(story) == []
    (story.folder / "rules").mkdir()
    (story.folder / "rules/ours.yaml").write_text(
        "version: 1\nfingerprints:\n"
        "  - {id: our-codex, agent: codex, ja4: [t13d*], side_hosts: [updates.corp.example]}\n")
    assert [loop["likely_agent"] for loop in loops(story, "--rules", "rules")] == ["codex"]


@pytest.mark.parametrize("server_name", [ANTHROPIC, None])
def test_a_hello_in_a_tunnel_gives_the_connection_its_ja4(story, server_name):
    link = story.capture.connect(10, ADDRESS, "10.20.0.8", 3128)
    link.send(messages.http_request(f"{ANTHROPIC}:443", f"{ANTHROPIC}:443", "CONNECT"))
    link.reply(b"HTTP/1.1 200 Connection established\r\n\r\n").handshake(server_name).close()
    [item] = evidence(story.hunt().session(), "llm")
    assert '"ja4": "t13' in json.dumps(item) and ANTHROPIC in item["summary"]
