"""Who and what the console lets in."""
import http.client
import json
import ssl
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.console import ACCOUNTS, ANALYST, VIEWER, Client, run_on

READS = "me cases sessions usage approvals coverage cases/{0} cases/{0}/report cases/{0}/records"
ACTS = """cases/close cases/{0}/close cases/{0}/assign cases/{0}/note cases/{0}/isolate release
    approvals approvals/abcd/remove"""
CLOSING = {"verdict": "benign", "note": "x"}
NO_TOKEN = {"Authorization": None}


@pytest.fixture
def case(sensor, api):
    sensor.post(run_on(1))
    api.wait_for_sessions(1)
    return api.cases()[0]["id"]


def cookie_of(api, token):
    reply = api.send("sign-in", {"token": token}, NO_TOKEN)
    return reply.headers["Set-Cookie"]


def test_reading_needs_an_account_and_acting_an_analyst(sensor, api, case):
    nobody, viewer = Client(sensor, None), Client(sensor, VIEWER)
    for path in READS.format(case).split():
        assert (nobody.send(path).status, viewer.send(path).status) == (401, 200), path
    for path in ACTS.format(case).split():
        assert (nobody.send(path, {}).status, viewer.send(path, {}).status) == (401, 403), path
        assert path == "approvals" or api.send(path).status in (404, 405)
    assert not api.call(f"cases/{case}")["trail"]


def test_without_accounts_only_the_printed_link_signs_in(sensors):
    stranger = Client(sensors.watch("--listen", 0, "--console",
                                    config={"console": {"listen": "0"}}), None)
    assert stranger.url == stranger.link.split("#")[0] and stranger.send("cases").status == 401
    assert Client(stranger.sensor, stranger.link.split("token=")[1]).call("me")["role"] == "analyst"


@pytest.mark.needs_root
def test_without_accounts_it_stays_on_loopback(agenttap, network, tmp_path):
    (tmp_path / "saved").touch()
    refusal = agenttap.run("serve", "--from", tmp_path / "saved", "--listen", "0.0.0.0:0",
                           prefix=network.server.prefix, status=2)
    assert "console.accounts" in refusal.stderr


def test_a_feeds_token_opens_nothing_and_an_analysts_sends_no_feed(sensors, settings):
    token = "feed-token-0123456789"
    sensor = sensors.watch("--listen", 0, "--console",
                           config={**settings, "listen": {"tokens": [{"token": token}]}})
    feeder = Client(sensor, token)
    assert feeder.send("cases").status == feeder.send("sign-in", {"token": token}).status == 401
    assert (sensor.post(run_on(1), ANALYST)[0], sensor.post(run_on(1), token)[0]) == (401, 200)


@pytest.mark.parametrize("config, cause", [
    ({"console": {"accounts": [{"name": "a", "token": "short"}]}}, "under 16"),
    ({"console": {"accounts": [ACCOUNTS[0], {"name": "b", "token": ANALYST}]}}, "the same"),
    ({"console": {"accounts": ACCOUNTS}, "listen": {"tokens": [{"token": ANALYST}]}}, "a feed's")])
def test_a_weak_or_shared_token_is_refused(agenttap, sensors, config, cause):
    refusal = agenttap.run("serve", "--listen", 0, "-c", sensors.configure(config), status=2).stderr
    assert cause in refusal and ANALYST not in refusal


def test_a_request_from_another_site_is_refused(api, case):
    cookie = cookie_of(api, ANALYST)
    assert "HttpOnly" in cookie and "SameSite=Strict" in cookie and ANALYST not in cookie
    signed_in = {**NO_TOKEN, "Cookie": cookie.split(";")[0]}
    for headers, status in [({"Origin": "http://other.example"}, 403), ({"Origin": "null"}, 403),
                            ({"Origin": "http://127.0.0.1:1"}, 403),
                            ({"Sec-Fetch-Site": "same-site"}, 403),
                            ({"Content-Type": "text/plain"}, 415), ({"Content-Type": None}, 415),
                            ({"Origin": api.url.rstrip("/")}, 200)]:
        assert api.cases()
        assert api.send(f"cases/{case}/close", CLOSING, {**signed_in, **headers}).status == status
    api.send("sign-out", {}, signed_in)
    assert api.send("me", None, signed_in).status == 401


def test_it_answers_only_to_its_own_names(sensors, settings):
    settings["console"]["names"] = ["console.corp.example"]
    api = Client(sensors.watch("--listen", 0, "--console", config=settings))
    for host, status in [("localhost:1", 200), ("[::1]:1", 200), ("CONSOLE.corp.example", 200),
                         ("rebound.example", 421), ("127.0.0.1.rebound.example", 421), ("", 421)]:
        assert [api.send(path, None, {"Host": host}).status for path in ("/", "me")] == [status] * 2


def test_guessing_is_stopped_for_that_address_alone(sensor, api):
    signed_in = {**NO_TOKEN, "Cookie": cookie_of(api, VIEWER).split(";")[0]}
    guesses = [api.send("sign-in", {"token": "x"}).status for _ in range(5)]
    guesses += [api.send("me", None, {"Authorization": "Bearer y"}).status for _ in range(6)]
    assert guesses == [401] * 10 + [429] and api.send("me").status == 429
    assert api.send("me", source="127.0.0.2").status == api.send("me", None,
                                                                 signed_in).status == 200
    assert "wrong console tokens came from 127.0.0.1" in sensor.log


def test_only_a_listed_proxy_says_who_signed_in(sensors, settings):
    settings["console"].update(proxies=["127.0.0.2"], proxy_header="X-User", accounts=[
        *ACCOUNTS, {"name": "*@soc.example", "role": "analyst"}])
    api = Client(sensors.watch("--listen", 0, "--console", config=settings))

    def add(name, source="127.0.0.2"):
        return api.send("approvals", {"agent": "a", "reason": "x", "expires": "1d"},
                        {**NO_TOKEN, "X-User": name}, source).status

    assert [add("kai@soc.example", "127.0.0.1"), add("kai@other.example"), add("vic"), add(None),
            add("x, kai@soc.example"), add("kai@soc.example")] == [401, 403, 403, 401, 403, 200]
    assert api.sensor.wait_for("audit")["actor"] == "kai@soc.example"
    link = http.client.HTTPConnection("127.0.0.1", api.port, source_address=("127.0.0.2", 0))
    link.putrequest("GET", "/api/v1/me")
    for name in "lena", "vic":
        link.putheader("X-User", name)
    link.endheaders()
    assert link.getresponse().status == 403
    link.close()


def test_a_reload_signs_out_an_account_that_was_removed(sensors, sensor, api, settings, case):
    signed_in = {**NO_TOKEN, "Cookie": cookie_of(api, VIEWER).split(";")[0]}
    settings["console"]["accounts"] = ACCOUNTS[:1]
    sensors.configure({**settings, "approvals": [{"agent": "goose"}]})
    sensor.reload()
    assert api.send("me", None, signed_in).status == 401
    sensor.wait_until(lambda: api.call("approvals")["approvals"], "the new config")
    assert api.cases()[0]["id"] == case
    sensor.stop()


def test_tls(sensors, settings, certificate):
    settings["console"].update(cert_file=str(certificate.cert), key_file=str(certificate.key))
    api = Client(sensors.watch("--listen", 0, "--console", config=settings),
                 tls=ssl.create_default_context(cafile=certificate.cert))
    assert cookie_of(api, ANALYST).endswith("; Secure")
    api.tls = None
    with pytest.raises((OSError, http.client.HTTPException)):
        api.send("me")


def test_every_answer_carries_the_content_policy(api):
    for path in "/", "/console.js", "/absent", "me":
        policy = api.send(path).headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "unsafe" not in policy


def test_a_faulty_request_changes_nothing(api, case):
    close = f"cases/{case}/close"
    for path, body, status in [
            ("cases/close?hots=dev-09", CLOSING, 400), ("cases/close", CLOSING, 400),
            ("cases/close?host=dev-01&host=dev-09", CLOSING, 400),
            ("cases/close?host=dev-01%00x", CLOSING, 400), ("cases/close?pending=no", CLOSING, 400),
            (close, {**CLOSING, "sesion": "abcd"}, 400), (close, {**CLOSING, "note": " "}, 400),
            (close, {**CLOSING, "session": 7}, 400), (close, {**CLOSING, "approve": True}, 400),
            (close, {**CLOSING, "session": "0" * 20}, 404), (close, b"[", 400),
            (close, json.dumps({**CLOSING, "note": "x" * 100000}).encode(), 413),
            (f"cases/{case}/isolate", {"confirm_host": "dev-02"}, 400),
            ("release", {"host_id": "dev-01"}, 409), ("cases/*/note", {"note": "x"}, 404),
            ("cases?limit=-1", None, 400), ("usage?kind=host", None, 400)]:
        reply = api.send(path, body)
        assert (reply.status, bool(reply.json["error"])) == (status, True), path
    assert api.call("cases/close?host=dev-*", CLOSING)["closed"] == 0
    assert not api.call(f"cases/{case}")["trail"]


def test_what_alerted_after_the_analyst_looked_stays_open(sensor, api, case):
    seen = api.call("cases")["as_of"]
    sensor.post(run_on(2))
    api.wait_for_sessions(2)
    answer = api.call("cases/close?pending=true", {**CLOSING, "as_of": seen})
    assert answer["closed"] == 1 and "stays open" in answer["warnings"][0]
    [left] = api.cases()
    api.call(f"cases/{left['id']}/close", {**CLOSING, "as_of": seen}, 409)


def test_a_slow_hook_holds_nobody_up_and_is_ended_with_the_sensor(sensors, settings):
    settings["isolate"] = {"command": ["sleep", "600"], "timeout": "10m"}
    sensor = sensors.watch("--listen", 0, "--console", config=settings)
    api = Client(sensor)
    sensor.post(run_on(1))
    api.wait_for_sessions(1)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(api.send, f"cases/{api.cases()[0]['id']}/isolate",
                              {"confirm_host": "dev-01"})
        sensor.wait_for("audit", action="isolate")
        assert api.cases() and not waiting.done()
        audits = sensor.stop().of_type("audit")
    assert [audit["details"]["result"] for audit in audits] == ["approved", "interrupted"]
