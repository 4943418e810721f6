"""Real clients on one test host resolve and call stand-ins for providers on another."""
import pytest

from support.certificates import make_certificate
from support.network import CLIENT, SERVER
from support.sensor import lines, recent_feed
from support.story import ANTHROPIC, MISTRAL, OPENAI
from support.waiting import wait_until

pytestmark = [pytest.mark.needs_root, pytest.mark.threaded,
              pytest.mark.needs_program("dnsmasq", "nghttpd", "curl")]


def wait_for_listeners(network, count):
    wait_until(lambda: network.server.run("ss", "-Hltun").count(SERVER) >= count, "the stand-ins")


@pytest.fixture
def provider(network, tmp_path):
    """The stand-ins' certificate. Every name resolves to them, and no query is passed on."""
    network.assign_addresses()
    made = make_certificate(tmp_path, "stand-in", [f"DNS:{ANTHROPIC}", "DNS:wiki.corp.example"])
    (tmp_path / "index.html").write_text("stand-in")
    (tmp_path / "resolv.conf").write_text(f"nameserver {SERVER}\n")
    network.client.run("mount", "--bind", tmp_path / "resolv.conf", "/etc/resolv.conf")
    network.server.start("dnsmasq", "--no-daemon", "--conf-file=/dev/null", "--no-resolv",
                         "--no-hosts", "--bind-interfaces", f"--listen-address={SERVER}",
                         f"--address=/#/{SERVER}", "--local=/#/")
    network.server.start("nghttpd", "-a", SERVER, "-d", tmp_path, "443", made.key, made.cert)
    network.server.start("nghttpd", "-a", SERVER, "-d", tmp_path, "--no-tls", "80")
    wait_for_listeners(network, 4)
    return made


@pytest.fixture
def sensor(sensors, network, provider):
    return sensors.start("watch", "--format", "json", "-i", "span", "--threads", 2, "--feed", "-",
                         "--set", "capture.buffer=4MiB", prefix=network.server.prefix)


def connections(record):
    return {(item["protocol"], item["name"]) for item in record["evidence"]
            if item.get("protocol", "dns") != "dns"}


def test_curl_as_an_agent_reaches_active(sensor, network, provider):
    feed = recent_feed(5)
    feed.host("dev-01", CLIENT).start(0, "claude")
    sensor.process.stdin.write(lines(feed.records))
    sensor.wait_for("alert", stage="session")
    for name in "wiki.corp.example", ANTHROPIC:
        assert network.client.run("curl", "-sS", "--cacert", provider.cert,
                                  f"https://{name}/index.html") == "stand-in"
    alert = sensor.wait_for("alert", stage="active")
    assert (alert["host"], alert["agent"]) == ("dev-01", "claude-code")
    assert connections(alert) == {("tls", ANTHROPIC)}
    assert alert["evidence"][-1]["ja4"].startswith("t13d")
    result = sensor.stop()
    assert len(result.alerts) == 2 and connections(result.session()) == {("tls", ANTHROPIC)}


@pytest.mark.needs_program("nghttp")
@pytest.mark.parametrize("scheme, protocol", [("https", "tls"), ("http", "http2")])
def test_nghttp(sensor, network, scheme, protocol):
    assert network.client.run("nghttp", f"{scheme}://{OPENAI}/index.html") == "stand-in"
    assert connections(sensor.wait_for("alert", host=CLIENT)) == {(protocol, OPENAI)}


@pytest.mark.needs_program("gtlsclient", "gtlsserver")
def test_ngtcp2(sensor, network, provider, tmp_path):
    network.server.start("gtlsserver", "-q", "-d", tmp_path, SERVER, "443", provider.key,
                         provider.cert)
    wait_for_listeners(network, 5)
    network.client.run("gtlsclient", "-q", "--exit-on-all-streams-close", MISTRAL, "443",
                       f"https://{MISTRAL}/index.html")
    alert = sensor.wait_for("alert", host=CLIENT)
    assert connections(alert) == {("quic", MISTRAL)}
    assert alert["evidence"][-1]["ja4"].startswith("q13d")
