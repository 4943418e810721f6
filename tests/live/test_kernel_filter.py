"""`watch` with the kernel's filter, on sockets and in the driver, between test hosts."""
import re
import time

import pytest

from support import messages
from support.both_ways import filter_loads
from support.capture import Capture
from support.network import CLIENT, SERVER
from support.story import ANTHROPIC
from support.wrappers import WRAPPERS

pytestmark = [pytest.mark.needs_root, pytest.mark.threaded, pytest.mark.needs_program("curl")]

OTHER, CORPORATE = "cdn.example", "llm.corp.example"
MODES = ["auto", "xdp"]


@pytest.fixture
def watch(sensors, network):
    if not filter_loads():
        pytest.skip("needs the kernel's filter, and the right to load it")
    # A veth takes XDP only while its peer sends no frame larger than a few pages.
    network.client.ip("link set wire mtu 3000")

    def start(mode, *arguments, config=None, without=None):
        prefix = ["setpriv", "--bounding-set", without] if without else []
        return sensors.start("watch", "--format", "json", "-i", "span", "--metrics", 9464, "--set",
                             "capture.buffer=8MiB", "--set", f"capture.kernel_filter={mode}",
                             *arguments, config=config, name=mode,
                             prefix=network.server.prefix + prefix)
    return start


def metric(network, name):
    page = network.server.run("curl", "-sf", "127.0.0.1:9464/metrics")
    return sum(map(int, re.findall(rf"^agenttap_{name}\S+ (\d+)", page, re.M)))


class Player:
    """Sends what a capture has gained, and waits until the sensor has it."""

    def __init__(self, network, sensor, wrap=lambda frame: frame, **options):
        self.network, self.sensor, self.wrap = network, sensor, wrap
        self.capture, self.sent = Capture(**options), set()

    def play(self):
        fresh = [packet for packet in self.capture.packets() if packet not in self.sent]
        self.sent.update(fresh)
        self.network.client.send(self.wrap(frame) for _, frame in fresh)
        self.sensor.wait_until(lambda: metric(self.network, "packets_total") == len(self.sent),
                               "every packet")

    def dismiss(self, *connections):
        """The first packets after a handshake may still be too close to its SYN."""
        for _ in range(2):
            self.play()
            for connection in connections:
                connection.reply(messages.tls_data(100))
        self.play()


def essence(result):
    return sorted((s["host"], s["stage"], s["signals"], s["providers"], s["blind_spots"],
                   [(e.get("name"), e.get("bytes_out"), e.get("bytes_in")) for e in s["evidence"]])
                  for s in result.sessions)


def in_own_tunnel(frame):
    wrapped = WRAPPERS["erspan-2"][1](frame)
    return wrapped[:26] + bytes([198, 18, 0, 1, 198, 18, 0, 2]) + wrapped[34:]


@pytest.mark.parametrize("threads, options", [(1, {}), (3, {"vlans": (7, 8)}),
                                              (2, {"wrap": in_own_tunnel})])
def test_the_same_sessions_in_every_mode(watch, network, threads, options):
    results = {}
    for mode in ["off", *MODES]:
        sensor = watch(mode, "--threads", threads)
        player = Player(network, sensor, **options)
        clients = [f"198.18.2.{n}" for n in range(1, 5)] + ["2001:2::a:1", "2001:2::a:2"]
        servers = {client: "2001:2::1" if ":" in client else SERVER for client in clients}
        bulk = [player.capture.tls(0, client, OTHER, servers[client], client_port=5000)
                for client in clients]
        player.dismiss(*bulk)
        for connection in bulk:
            connection.exchange(10_000, 140_000).close()
            player.capture.tls(connection.at, connection.client.ip, ANTHROPIC, connection.server.ip,
                               client_port=5000).exchange(9000, 4000).close()
        player.play()
        assert (metric(network, "skipped_packets_total") > 600) == (mode != "off")
        assert (metric(network, "skipped_bytes_total") > 850_000) == (mode != "off")
        results[mode] = sensor.stop()
    assert len(essence(results["off"])) == 6
    for mode in MODES:
        assert essence(results[mode]) == essence(results["off"])
        counts, plain = (results[each].coverage["packets"] for each in (mode, "off"))
        assert counts["skipped_packets"] > 600 and plain["skipped_packets"] == 0
        for name in "packets", "bytes", "flows", "names", "gaps", "one_way_flows":
            assert counts[name] == plain[name], name


@pytest.mark.parametrize("mode", ["off", *MODES])
def test_a_reload_makes_a_dismissed_connection_matter(watch, sensors, network, mode):
    sensor = watch(mode)
    player = Player(network, sensor)
    request = messages.http_request(CORPORATE)
    connection = player.capture.connect(0, CLIENT, SERVER, 80).send(request)
    player.dismiss(connection)
    connection.reply(bytes(50_000))
    player.play()
    assert (metric(network, "skipped_packets_total") > 30) == (mode != "off")
    sensors.configure({"llm_domains": [CORPORATE]}, mode)
    sensor.reload()
    connection.send(request).reply(bytes(7000))
    player.play()
    session = sensor.stop().session(providers=["custom"])
    assert "packet-loss" not in session["blind_spots"]
    assert [(cited["bytes_out"], cited["bytes_in"]) for cited in session["evidence"]] == [
        (2 * len(request), 57_000 + 2 * len(messages.tls_data(100)))]


@pytest.mark.parametrize("mode", MODES)
def test_skipped_packets_are_not_silence(watch, network, mode):
    sensor = watch(mode, config={"health": {"silent_after": "1s"}})
    player = Player(network, sensor)
    connection = player.capture.tls(0, CLIENT, OTHER)
    player.dismiss(connection)
    sensor.wait_for("health", condition="interface-silent", state="raised")
    time.sleep(max(0.0, time.time() % 60 > 50 and 61 - time.time() % 60))  # a minute's first passes
    connection.reply(bytes(100))
    player.play()
    sensor.wait_until(lambda: sensor.records("health")[-1]["state"] == "raised", "silence")
    before = len(sensor.records("health", state="cleared")), metric(network,
                                                                    "skipped_packets_total")
    connection.reply(bytes(100))
    player.play()
    sensor.wait_until(lambda: len(sensor.records("health", state="cleared")) > before[0], "its end")
    assert metric(network, "skipped_packets_total") == before[1] + 1


@pytest.mark.parametrize("mode", MODES)
def test_the_users_filter_still_applies(watch, network, mode):
    sensor = watch(mode, "--filter", f"not host {CLIENT}")
    capture = Capture()
    for client in CLIENT, "198.18.1.12":
        capture.tls(0, client, ANTHROPIC)
    network.client.send(frame for _, frame in capture.packets())
    assert [alert["host"] for alert in sensor.stop().alerts] == ["198.18.1.12"]


def test_it_filters_after_the_interface_was_down(watch, network):
    sensor = watch("auto", "--threads", 2)
    network.server.ip("link set span down")
    network.server.ip("link set span up")
    sensor.wait_until(lambda: "state UP" in network.client.run("ip", "link", "show", "wire"), "it")
    player = Player(network, sensor)
    connection = player.capture.tls(0, CLIENT, OTHER)
    player.dismiss(connection)
    connection.reply(bytes(50_000))
    player.capture.tls(1, CLIENT, ANTHROPIC)
    player.play()
    result = sensor.stop()
    assert result.coverage["packets"]["skipped_packets"] > 30 and result.session(host=CLIENT)


def test_without_the_privilege_auto_says_why_and_runs(watch, network):
    sensor = watch("auto", without="-bpf,-sys_admin")
    assert re.search("without the kernel's filter.*CAP_BPF", sensor.log)
    player = Player(network, sensor)
    player.capture.tls(0, CLIENT, ANTHROPIC)
    player.play()
    assert sensor.stop().session(host=CLIENT)


@pytest.mark.parametrize("mode", MODES)
def test_the_capabilities_of_the_systemd_unit_are_enough(watch, network, mode):
    sensor = watch(mode, without="-all,+net_raw,+net_admin,+bpf,+perfmon")
    player = Player(network, sensor)
    connection = player.capture.tls(0, CLIENT, OTHER)
    player.dismiss(connection)
    connection.reply(bytes(50_000))
    player.play()
    assert sensor.stop().coverage["packets"]["skipped_packets"] > 30


@pytest.mark.parametrize("ending", ["stop", "kill"])
def test_xdp_leaves_the_driver_with_the_process(watch, network, ending):
    sensor = watch("xdp")
    assert "xdp" in network.server.run("ip", "link", "show", "span")
    getattr(sensor, ending)()
    assert "xdp" not in network.server.run("ip", "link", "show", "span")


@pytest.mark.parametrize("commands, cause", [
    ([f"address add {SERVER}/24 dev span"], "it has an address"),
    (["link add lan type bridge", "link set span master lan"], "in a bridge"),
    (["link add link span name guest type macvlan"], "carries a VLAN or another device")])
@pytest.mark.usefixtures("watch")
def test_xdp_refuses_an_interface_in_use(agenttap, network, tmp_path, commands, cause):
    for command in commands:
        network.server.ip(command)
    result = agenttap.run("watch", "-i", "span", "--state-dir", tmp_path, "--set",
                          "capture.kernel_filter=xdp", status=None, prefix=network.server.prefix)
    assert result.returncode in (1, 2) and cause in result.stderr
    assert "xdp" not in network.server.run("ip", "link", "show", "span")
