"""A loop's figures do not depend on how its packets travelled."""
import pytest

from support import messages, quic
from support.capture import address_of
from support.packets import Endpoint
from support.story import ADDRESS, ANTHROPIC, evidence

SIZES = [60_000 + turn * 4_000 for turn in range(12)]  # of Connection.agent_loop()


def uploads(story):
    [item] = evidence(story.hunt().session(host=ADDRESS), "agent_loop")
    return item["loop"]["uploads"]


def test_through_a_proxy(story):
    story.capture.tunnel(10, ADDRESS, "10.20.0.8", ANTHROPIC).agent_loop().close()
    assert uploads(story) == pytest.approx(SIZES, abs=300)


@pytest.mark.parametrize("every, delay", [(1, 0.000002), (7, 0.4)],
                         ids=["mirrored twice", "retransmitted"])
def test_repeated_packets_add_nothing(story, every, delay):
    story.capture.tls(10, ADDRESS, ANTHROPIC).agent_loop().close()
    clean = uploads(story)
    for time, frame in story.capture.packets()[::every]:
        story.capture.add(time - story.capture.epoch + delay, frame)
    assert uploads(story) == clean


def test_over_quic(story):
    client, server = Endpoint(ADDRESS, 50000), Endpoint(address_of(ANTHROPIC), 443)
    hello = messages.client_hello(ANTHROPIC, ["h3"])[5:]
    story.capture.datagram(9, client, server, quic.initial(quic.crypto(0, hello)))
    story.capture.datagram(9.02, server, client, b"\x40" + bytes(1199))

    def transfer(at, sender, receiver, size):
        for number in range(size // 1000):
            story.capture.datagram(at + number / 500, sender, receiver,
                                   b"\x40" + number.to_bytes(999, "big"))
            story.capture.datagram(at + number / 500 + 0.001, receiver, sender, b"\x40" + bytes(40))

    for turn, size in enumerate(SIZES):
        transfer(10 + 3 * turn, client, server, size)
        transfer(12 + 3 * turn, server, client, 3000)
    assert uploads(story) == pytest.approx(SIZES, abs=300)


def test_thresholds_come_from_the_rules(story):
    story.capture.tls(10, ADDRESS, ANTHROPIC).agent_loop().close()
    (story.folder / "rules").mkdir()
    (story.folder / "rules/loop.yaml").write_text("version: 1\nthresholds: {min_turns: 13}\n")
    assert story.json("--rules", "rules", *story.write()).session()["signals"] == ["llm"]
    assert len(uploads(story)) == 12
