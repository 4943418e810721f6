"""`watch` on an interface, between test hosts in network namespaces."""
import re
import signal
import struct
import tempfile
import time
from pathlib import Path

import pytest

from support.capture import Capture
from support.network import SERVER
from support.packets import Endpoint, frame, udp_frame
from support.sensor import append, lines, recent_feed
from support.story import ANTHROPIC

pytestmark = [pytest.mark.needs_root, pytest.mark.threaded]

LAPTOP = "198.18.1.11"
GRE = 47


@pytest.fixture
def watch(sensors, network):
    def start(*arguments, config=None):
        return sensors.start("watch", "--format", "json", "-i", "span", "--set",
                             "capture.buffer=4MiB", *arguments, config=config,
                             prefix=network.server.prefix)
    return start


def frames(capture):
    return [data for _, data in capture.packets()]


def call_from(*clients, **options):
    """Connections to a provider that are left open."""
    capture = Capture(**options)
    for client in clients:
        capture.tls(0, client, ANTHROPIC, "2001:2::1" if ":" in client else None)
    return frames(capture)


def test_an_open_connection_on_an_idle_link_is_reported(watch, network):
    sensor = watch()
    network.client.send(call_from(LAPTOP))
    alert = sensor.wait_for("alert", host=LAPTOP, stage="contact")
    [cited] = alert["evidence"]
    assert (cited["source"], cited["record"], cited["name"]) == ("span", None, ANTHROPIC)
    coverage = sensor.stop().coverage
    assert coverage["inputs"][0]["records"] == coverage["packets"]["packets"] == len(
        call_from(LAPTOP))


def test_sigterm_reports_what_is_still_in_the_ring(watch, network):
    sensor = watch()
    sensor.process.send_signal(signal.SIGSTOP)
    capture = Capture()
    capture.lookup(0, LAPTOP, ANTHROPIC, resolver=SERVER)
    network.client.send(frames(capture))
    sensor.process.terminate()
    sensor.process.send_signal(signal.SIGCONT)
    assert [alert["host"] for alert in sensor.result().alerts] == [LAPTOP]


def test_a_filter(watch, network):
    sensor = watch("--filter", f"not host {LAPTOP}")
    network.client.send(call_from(LAPTOP, "198.18.1.12"))
    assert [alert["host"] for alert in sensor.stop().alerts] == ["198.18.1.12"]


def in_gre(header):
    return lambda inner: frame("198.18.0.1", "198.18.0.2", GRE, header + inner)


def in_vxlan(port):
    return lambda inner: udp_frame(Endpoint("198.18.0.1", 50000), Endpoint("198.18.0.2", port),
                                   b"\x08\0\0\0\0\0\1\0" + inner)


ERSPAN_2 = in_gre(struct.pack(">HHIHHI", 0x1000, 0x88BE, 1, 0x1000, 1, 0))
WRAPPINGS = {
    "plain": lambda inner: inner,
    "ERSPAN I": in_gre(struct.pack(">HH", 0, 0x88BE)),
    "ERSPAN II": ERSPAN_2,
    "ERSPAN III": in_gre(struct.pack(">HHIHHII", 0x1000, 0x22EB, 1, 0x2000, 1, 0, 0)),
    "VXLAN": in_vxlan(4789),
    "VXLAN in ERSPAN": lambda inner: ERSPAN_2(in_vxlan(4789)(inner)),
}


@pytest.mark.needs_program("curl")
@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_flows_spread_over_threads_and_stay_whole(watch, network, wrapping):
    sensor = watch("--threads", 3, "--metrics", 9464)
    v4, v6 = [f"198.18.2.{n}" for n in range(1, 41)], [f"2001:2::a:{n:x}" for n in range(1, 21)]
    sent = call_from(*v4[:20], *v6) + call_from(*v4[20:], vlans=(7, 8))
    network.client.send(map(WRAPPINGS[wrapping], sent))

    def by_thread(name):
        page = network.server.run("curl", "-sf", "127.0.0.1:9464/metrics")
        return [int(count) for count in re.findall(rf"^agenttap_{name}\S+ (\d+)", page, re.M)]

    sensor.wait_until(lambda: sum(by_thread("thread_packets_total")) == len(sent), "every packet")
    assert min(by_thread("thread_packets_total")) > len(sent) / 8
    # The kernel looks through one tunnel. Beyond that, the threads pass packets on.
    assert any(by_thread("handovers_total")) == (wrapping == "VXLAN in ERSPAN")
    result = sensor.stop()
    assert sorted(alert["host"] for alert in result.alerts) == sorted(v4 + v6)
    assert (result.coverage["packets"]["flows"], result.coverage["packets"]["one_way_flows"]) == (
        60, 0)


def test_a_tap_with_one_direction_on_each_interface(watch, network):
    network.link("wire2", "span2")
    sensor = watch("-i", "span2", "--threads", 2)
    sent = call_from(LAPTOP)
    network.client.send(sent, ["wire" if data[:12] == sent[0][:12] else "wire2" for data in sent])
    result = sensor.stop()
    assert result.session()["evidence"][0]["answered"]
    assert (result.coverage["packets"]["flows"], result.coverage["packets"]["one_way_flows"]) == (
        1, 0)
    assert all(item["records"] for item in result.coverage["inputs"])


def test_a_late_feed_corrects_what_was_sent(watch, network, tmp_path):
    path = append(tmp_path / "edr.jsonl", b"")
    sensor = watch("--feed", path.name)
    network.client.send(call_from(LAPTOP))
    contact = sensor.wait_for("alert", stage="contact")
    feed = recent_feed(120)
    feed.host("dev-01", LAPTOP).start(0, "claude")
    append(path, lines(feed.records))
    active = sensor.wait_for("alert", stage="active", host="dev-01")
    assert sensor.wait_for("correction", session=contact["session"])["superseded_by"] == active[
        "session"]
    assert sensor.stop().session(state="open")["signals"] == ["harness", "llm"]


def test_a_reload_reaches_the_packet_threads(watch, sensors, network):
    sensor = watch("--threads", 2)
    sensors.configure({"llm_domains": ["llm.corp.example"]})
    sensor.reload()
    capture = Capture()
    capture.tls(0, LAPTOP, "llm.corp.example")
    network.client.send(frames(capture))
    assert sensor.stop().session()["providers"] == ["custom"]


def test_packet_loss_raises_one_alert_and_is_a_blind_spot(watch, network):
    sensor = watch()
    noise = udp_frame(Endpoint("198.18.3.1", 9), Endpoint("198.18.3.2", 9), bytes(8000))
    for _ in range(2):
        sensor.process.send_signal(signal.SIGSTOP)
        network.client.send([noise] * 1000)
        sensor.process.send_signal(signal.SIGCONT)
        sensor.wait_for("health", condition="packet-loss", subject="span")
    network.client.send(call_from(LAPTOP))
    result = sensor.stop()
    assert len(result.of_type("health")) == 1
    [span] = result.coverage["inputs"]
    assert span["records"] + span["dropped"] == 2000 + len(call_from(LAPTOP))
    assert "packet-loss" in result.session()["blind_spots"]


def test_a_silent_interface_raises_one_alert(watch, network):
    sensor = watch(config={"health": {"silent_after": "1s"}})
    sensor.wait_for("health", condition="interface-silent", subject="span")
    time.sleep(1.5)
    assert len(sensor.records("health")) == 1
    network.client.send(call_from(LAPTOP))
    sensor.wait_for("health", state="cleared")


def test_capture_goes_on_after_the_interface_was_down(watch, network):
    sensor = watch("--threads", 2)
    network.server.ip("link set span down")
    assert "down" in sensor.wait_for("health", condition="interface-silent")["summary"]
    network.server.ip("link set span up")
    sensor.wait_for("health", state="cleared")
    clients = [f"198.18.2.{n}" for n in range(10, 20)]
    network.client.send(call_from(*clients))
    assert sorted(alert["host"] for alert in sensor.stop().alerts) == clients


def test_it_asks_for_a_restart_when_the_interface_is_replaced(watch, network):
    sensor = watch()
    network.server.ip("link delete span")
    network.link("wire", "span")
    assert "was replaced" in sensor.result(status=1).stderr


@pytest.mark.parametrize("user, uid", [([], 0), (["--user", "nobody"], 65534)])
def test_every_thread_runs_without_privileges(watch, network, user, uid):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        sensor = watch("--threads", 2, "--state-dir", folder, *user)
        statuses = [path.read_text()
                    for path in Path(f"/proc/{sensor.process.pid}/task").glob("*/status")]
        network.client.send(call_from(LAPTOP))
        sensor.wait_for("alert")
        sensor.kill()
    assert len(statuses) >= 4
    for status in statuses:
        assert f"Uid:\t{uid}\t{uid}\t{uid}\t{uid}\n" in status and "NoNewPrivs:\t1" in status
        assert set(re.findall(r"Cap\w+:\t(\w+)", status)) == {"0" * 16}


@pytest.mark.parametrize("interface, without, cause", [
    ("absent", [], "there is no interface"),
    ("span", ["setpriv", "--bounding-set", "-net_raw"], "CAP_NET_RAW")])
def test_it_says_why_it_cannot_capture(agenttap, network, tmp_path, interface, without, cause):
    result = agenttap.run("watch", "-i", interface, "--state-dir", tmp_path, status=1,
                          prefix=network.server.prefix + without)
    assert cause in result.stderr
