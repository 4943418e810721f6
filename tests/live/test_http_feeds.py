"""Feed records by HTTP: tokens, limits, and what a 200 promises."""
import concurrent.futures
import time

import pytest

from support.network import SERVER
from support.other_sources import claude_ran
from support.sensor import agent_on, append, lines, recent_feed

pytestmark = pytest.mark.threaded

TOKENS = {"listen": {"tokens": [{"token": "for-anyone"}, {"token": "for-dev", "hosts": ["dev-*"]}]}}


def test_listens_on_loopback_and_takes_plain_and_gzip(sensors):
    sensor = sensors.watch("--listen", 0)
    assert "taking feeds at http://127.0.0.1:" in sensor.log
    assert sensor.post(agent_on("a") + b"junk\n") == (
        200, {"records": 2, "unreadable": 1, "forbidden": 0})
    assert sensor.post(agent_on("b"), compress=True)[0] == 200
    alerts = sensor.stop().alerts
    assert [alert["host"] for alert in alerts] == ["a", "b"]
    assert (alerts[0]["evidence"][0]["source"], alerts[0]["evidence"][0]["record"]) == (
        "http", None)


@pytest.mark.parametrize("count", [1, 2500], ids=["one", "more than the engine does in a turn"])
def test_acknowledged_records_survive_kill_9(sensors, count):
    feed = recent_feed()
    for number in range(count):
        feed.host(f"h{number}").start(0, "claude").exits(1)
    first = sensors.watch("--listen", 0)
    assert first.post(lines(feed.records))[0] == 200
    alerts = first.kill().alerts + sensors.watch("--listen", 0).stop().alerts
    assert len({alert["id"] for alert in alerts}) == count


def test_many_senders_at_once(sensors):
    sensor = sensors.watch("--listen", 0)
    names = [f"h{number:02}" for number in range(64)]
    with concurrent.futures.ThreadPoolExecutor(16) as pool:
        assert {status for status, _ in pool.map(sensor.post, map(agent_on, names))} == {200}
    assert sorted(alert["host"] for alert in sensor.stop().alerts) == names


def test_tokens_and_their_hosts(sensors):
    sensor = sensors.watch("--listen", 0, config=TOKENS)
    assert sensor.post(agent_on("none"))[0] == 401
    assert sensor.post(agent_on("wrong"), "for-")[0] == 401
    assert sensor.post(agent_on("build-01"), "for-anyone")[0] == 200
    status, reply = sensor.post(agent_on("DEV-01") + agent_on("build-02"), "for-dev")
    assert (status, reply["forbidden"]) == (403, 1)
    result = sensor.stop()
    assert sorted(alert["host"].lower() for alert in result.alerts) == ["build-01", "dev-01"]
    assert "for-" not in result.stdout + result.stderr


def test_a_reload_replaces_the_tokens(sensors, tmp_path):
    (tmp_path / "token").write_text("old\n")
    sensor = sensors.watch("--listen", 0, config={"listen": {"tokens": [{"token_file": "token"}]}})
    (tmp_path / "token").write_text("new\n")
    sensor.reload()
    assert [sensor.post(agent_on("a"), token)[0] for token in ("old", "new")] == [401, 200]


def test_bad_requests_are_told_why(sensors):
    sensor = sensors.watch("--listen", 0)
    good = agent_on("a")
    for status, cause, path, body, headers in [
        (404, "/feed", "/other", good, {}),
        (405, "POST", "/feed", None, {}),
        (400, "no record could be read", "/feed", b"hello\n", {}),
        (400, "gzip", "/feed", good, {"Content-Encoding": "gzip"}),
        (415, "gzip", "/feed", good, {"Content-Encoding": "br"}),
        (403, "browser", "/feed", good, {"Origin": "https://page.example"}),
        (413, "16 MiB", "/feed", b"", {"Content-Length": str(17 << 20)}),
    ]:
        answer = sensor.request("feeds", path, body, headers)
        assert answer[0] == status and cause in answer[1], answer
    assert sensor.post(good + b" " * (17 << 20), compress=True)[0] == 413
    sensor.wait_for_metric("feed_refusals_total", 8)
    assert sensor.stop().alerts == []


def test_tls(sensors, certificate):
    sensor = sensors.watch("--listen", 0, config={
        "listen": {"cert_file": str(certificate.cert), "key_file": str(certificate.key)}})
    sensor.tls = certificate.client_context()
    assert sensor.post(agent_on("a"))[0] == 200
    sensor.wait_for_metric("alerts_total", 1)


@pytest.mark.needs_root
@pytest.mark.parametrize("option", ["--listen", "--metrics"])
def test_any_address_but_loopback_needs_a_token(agenttap, network, tmp_path, option):
    result = agenttap.run("watch", "--feed", "-", "--state-dir", tmp_path, option, "0.0.0.0:9464",
                          prefix=network.server.prefix, status=2)
    assert "needs a token" in result.stderr


@pytest.mark.needs_root
@pytest.mark.needs_program("curl")
def test_another_host_is_served_only_with_a_token(sensors, network):
    network.assign_addresses()
    sensor = sensors.start("watch", "--format", "json", "--listen", f"{SERVER}:8080", "--metrics",
                           f"{SERVER}:9464", config=TOKENS, prefix=network.server.prefix)
    curl = ["curl", "-so", "/dev/null", "-w", "%{http_code}"]
    for request in [f"{SERVER}:9464/metrics"], [f"{SERVER}:8080/feed", "--data-binary", "@-"]:
        for token, status in ("wrong", "401"), ("for-anyone", "200"):
            assert network.client.run(*curl, "--oauth2-bearer", token, *request,
                                      stdin=agent_on(token)) == status
    assert [alert["host"] for alert in sensor.stop().alerts] == ["for-anyone"]


def test_an_agents_telemetry_is_taken_as_json(sensors):
    sensor = sensors.watch("--listen", 0)
    body = lines([claude_ran(-5, "pytest -q", epoch=time.time())])
    status, reply = sensor.request("feeds", "/v1/logs", body,
                                   {"Content-Type": "application/x-protobuf"})
    assert status == 415 and "http/json" in reply
    assert "names no host" in sensor.post(body, path="/v1/logs")[1]["error"]
    assert sensor.post(body, path="/v1/logs?host=dev-01", compress=True)[0] == 200
    assert sensor.stop().session()["signals"] == ["harness", "validation"]


SIGN_INS = lines([{"class_uid": 3002, "time": 1791190800000, "device": {"hostname": "a"}}] * 200)


@pytest.mark.parametrize("feed", ["http", "feed.jsonl"])
def test_a_feed_of_no_use_says_so_everywhere(sensors, tmp_path, feed):
    append(tmp_path / "feed.jsonl", b"" if feed == "http" else SIGN_INS)
    sensor = sensors.watch("--listen", 0, "--feed", "feed.jsonl")
    if feed == "http":
        assert sensor.post(SIGN_INS)[1]["warning"].startswith("no record was of use: an OCSF class")
    assert "an OCSF class" in sensor.wait_for("health", condition="feed-unusable")["summary"]
    sensor.wait_for_metric(f'feed_unusable{{feed="{feed}"}}', 1)
    assert "feed-unusable" in sensor.request("metrics", "/healthz")[1]


def test_a_useless_batch_in_a_good_feed_is_no_fault(sensors):
    sensor = sensors.watch("--listen", 0)
    sensor.post(agent_on("a"))
    sensor.post(SIGN_INS)
    sensor.wait_for_metric('feed_records_total{feed="http"}', 201)
    assert sensor.metrics()['feed_unusable{feed="http"}'] == 0
