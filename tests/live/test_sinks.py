"""Each kind of sink against its receiver, and the receivers' rules for trying again."""
import json
import time

import pytest

from support.certificates import make_certificate
from support.program import json_lines
from support.receivers import AcknowledgingSplunk, Elastic, Receiver, Reply, Rsyslog, Splunk
from support.redis_server import RedisServer
from support.sensor import agent_on, append, lines, recent_feed, whole_lines
from support.waiting import wait_until

pytestmark = pytest.mark.threaded

HOSTS = ["a", "b", "c", "d", "e"]


@pytest.fixture
def deliver(sensors):
    """deliver(sink) starts a sensor that has an alert for each of HOSTS to send there."""
    def start(sink):
        sensor = sensors.watch("--listen", 0, config={
            "sensor": "tap-1", "sinks": [{"name": "siem", "records": ["alert"], **sink}]})
        assert sensor.post(b"".join(map(agent_on, HOSTS)))[0] == 200
        return sensor
    return start


def wait_until_sent(sensor, count=len(HOSTS)):
    sensor.wait_for_metric('sink_sent_total{sink="siem"}', count)
    sensor.wait_for_metric('sink_queue_depth{sink="siem"}', 0)


def set_aside(tmp_path):
    return json_lines(whole_lines(tmp_path / "sensor-state/watch/spool/siem.rejected"))


def test_a_file_gets_what_stdout_gets_and_follows_rotation(deliver, tmp_path):
    sensor = deliver({"type": "file", "path": "alerts.jsonl"})
    wait_until_sent(sensor)
    (tmp_path / "alerts.jsonl").rename(tmp_path / "old")
    sensor.post(agent_on("f"))
    alerts = sensor.stop().alerts
    assert json_lines((tmp_path / "old").read_text()) == alerts[:5]
    assert json_lines((tmp_path / "alerts.jsonl").read_text()) == alerts[5:] != []


@pytest.mark.needs_program("rsyslogd")
@pytest.mark.parametrize("scheme, settings", [
    ("udp", {}), ("tcp", {}), ("tcp", {"framing": "newline"}), ("tls", {})], ids=str)
def test_rsyslog_parses_every_message(deliver, closing, tmp_path, certificate, scheme, settings):
    rsyslog = closing(Rsyslog(tmp_path, scheme, certificate))
    rsyslog.start()
    trust = {"ca_file": str(certificate.cert)} if scheme == "tls" else {}
    sensor = deliver({"type": "syslog", "url": rsyslog.url, "facility": "local3", **settings,
                      **trust})
    sensor.wait_until(lambda: len(rsyslog.messages) == len(HOSTS), "the messages")
    messages = rsyslog.messages
    assert [json.loads(message.pop("msg")) for message in messages] == sensor.stop().alerts
    assert messages[0] == {"protocol-version": "1", "syslogfacility-text": "local3",
                           "syslogseverity-text": "notice", "hostname": "tap-1",
                           "app-name": "agenttap", "msgid": "alert"}


@pytest.mark.needs_program("rsyslogd")
@pytest.mark.parametrize("form", ["json", "ocsf", "ecs"])
def test_a_long_alert_sheds_evidence_to_reach_rsyslog_whole(sensors, closing, tmp_path,
                                                            certificate, form):
    rsyslog = closing(Rsyslog(tmp_path, "tcp", certificate))
    rsyslog.start()
    feed = recent_feed()
    agent = feed.host("a").start(0, "claude")
    for at in range(1, 12):
        agent.writes(at, f"src/{'deep/' * 30}{at}.py")
        agent.looks_up(at, "api.anthropic.com")
    agent.start(20, "pytest")
    sensor = sensors.watch("--listen", 0, config={"sinks": [
        {"type": "syslog", "url": rsyslog.url, "format": form, "min_severity": "high"}]})
    sensor.post(lines(feed.records))
    assert len(json.dumps(sensor.stop().alerts[-1])) > 10_000
    [message] = wait_until(lambda: rsyslog.messages, "the message")
    document = json.loads(message["msg"])
    record = document.get("unmapped") or document.get("agenttap") or document
    assert record["stage"] == "lifecycle" and record["evidence_omitted"] > 0


@pytest.mark.needs_program("rsyslogd")
def test_rsyslog_that_starts_late_and_restarts(deliver, closing, tmp_path, certificate):
    rsyslog = closing(Rsyslog(tmp_path, "tcp", certificate))
    sensor = deliver({"type": "syslog", "url": rsyslog.url, "format": "cef"})
    sensor.wait_for_log("will try again")
    rsyslog.start()
    sensor.wait_until(lambda: len(rsyslog.messages) == 5, "the backlog")
    wait_until_sent(sensor)
    rsyslog.close()
    sensor.post(agent_on("f"))
    rsyslog.start()
    sensor.wait_until(lambda: len(rsyslog.messages) == 6, "the last message")
    for message, host in zip(rsyslog.messages, "abcdef"):
        assert message["msg"].startswith("CEF:0|") and f" shost={host} " in message["msg"]


@pytest.mark.needs_program("rsyslogd")
@pytest.mark.parametrize("fault", ["unknown issuer", "other name"])
@pytest.mark.parametrize("kind", ["syslog", "webhook"])
def test_a_bad_certificate_gets_nothing(deliver, closing, tmp_path, certificate, kind, fault):
    other = make_certificate(tmp_path, "other", ["DNS:other.example"])
    shown = other if fault == "other name" else certificate
    if kind == "syslog":
        receiver = closing(Rsyslog(tmp_path, "tls", shown))
        receiver.start()
    else:
        receiver = closing(Receiver(shown))
    sensor = deliver({"type": kind, "url": receiver.url, "ca_file": str(other.cert)})
    sensor.wait_for_log("check the host name and ca_file")
    assert "5 records left in the spool" in sensor.stop().stderr
    assert not (receiver.messages if kind == "syslog" else receiver.requests)


def splunk_sink(splunk, **settings):
    return {"type": "splunk", "url": splunk.url, "token": splunk.token, **settings}


def test_splunk_envelopes(deliver, closing, certificate):
    splunk = closing(Splunk(certificate))
    sensor = deliver(splunk_sink(splunk, format="ocsf", index="sec", ca_file=str(certificate.cert)))
    wait_until_sent(sensor)
    first = splunk.stored[0]
    assert (first["host"], first["index"], first["sourcetype"]) == ("tap-1", "sec", "agenttap:ocsf")
    assert first["time"] * 1000 == first["event"]["time"]
    assert [e["event"]["metadata"]["uid"] for e in splunk.stored] == [
        alert["id"] for alert in sensor.stop().alerts]


def test_splunk_that_is_busy_and_then_takes_part_of_a_batch(deliver, closing, tmp_path):
    splunk = closing(Splunk())
    splunk.script = [Reply(503, {"text": "Server is busy", "code": 9}),
                     Reply(429, {"text": "Queue is full", "code": 26})]
    splunk.is_bad = lambda event: event["host"] == "c"
    sensor = deliver(splunk_sink(splunk))
    wait_until_sent(sensor, 4)
    assert [envelope["event"]["host"] for envelope in splunk.stored] == ["a", "b", "d", "e"]
    assert [note["record"]["host"] for note in set_aside(tmp_path)] == ["c"]
    assert sensor.wait_for("health", condition="sink-loss")["subject"] == "siem"


def test_splunk_records_stay_spooled_until_they_are_acknowledged(deliver, closing):
    splunk = closing(AcknowledgingSplunk())
    splunk.indexing = False
    sensor = deliver(splunk_sink(splunk))
    sensor.wait_until(lambda: len(splunk.polls) >= 3, "three polls")
    assert sensor.metrics()['sink_sent_total{sink="siem"}'] == 0
    splunk.script = [Reply(503, {"text": "Server is busy", "code": 9})]  # one poll fails
    sensor.wait_until(lambda: not splunk.script, "another poll")
    splunk.indexing = True
    wait_until_sent(sensor)
    assert [envelope["event"]["host"] for envelope in splunk.stored] == HOSTS
    assert len({request.headers["X-Splunk-Request-Channel"] for request in splunk.requests}) == 1


def test_a_batch_that_splunk_never_acknowledges_is_sent_again(deliver, closing):
    splunk = closing(AcknowledgingSplunk())
    splunk.losing = True
    sensor = deliver(splunk_sink(splunk, ack_timeout="1s"))
    sensor.wait_for_log("did not acknowledge")
    splunk.losing = False
    wait_until_sent(sensor)
    assert {envelope["event"]["host"] for envelope in splunk.stored} == set(HOSTS)


def test_records_wait_for_the_right_token(deliver, closing, tmp_path):
    splunk = closing(Splunk())
    (tmp_path / "hec").write_text("expired-secret\n")
    sensor = deliver({"type": "splunk", "url": splunk.url, "token_file": "hec"})
    sensor.wait_for_log("check its credentials")
    (tmp_path / "hec").write_text(splunk.token)
    sensor.reload()
    wait_until_sent(sensor)
    assert len(splunk.stored) == 5 and "expired-secret" not in sensor.log


@pytest.mark.parametrize("fault, value", [
    ("busy_items", 3), ("lost_replies", 2), ("largest_batch", 1)])
def test_elastic_ends_with_each_alert_once(deliver, closing, fault, value):
    elastic = closing(Elastic())
    setattr(elastic, fault, value)
    sensor = deliver({"type": "elastic", "url": elastic.url, "index": "logs-tap", "api_key": "k"})
    wait_until_sent(sensor)
    assert sorted(elastic.ids) == sorted(alert["id"] for alert in sensor.stop().alerts)
    assert sorted(document["host"]["name"] for document in elastic.stored) == HOSTS
    request = elastic.requests[0]
    assert (request.path, request.headers["Authorization"]) == ("/logs-tap/_bulk", "ApiKey k")


def test_elastic_sets_aside_only_the_bad_item(deliver, closing, tmp_path):
    elastic = closing(Elastic())
    elastic.is_bad = lambda document: document["host"]["name"] == "b"
    wait_until_sent(deliver({"type": "elastic", "url": elastic.url}), 4)
    [note] = set_aside(tmp_path)
    assert note["record"]["host"] == "b" and "failed to parse" in note["cause"]
    assert sum(request.body.count('"create"') for request in elastic.requests) == 5


@pytest.mark.parametrize("error", [  # as OpenSearch 3.5 words them
    {"type": "index_closed_exception", "reason": "closed"},
    {"type": "validation_exception", "reason": "Validation Failed: 1: this action would add [2] "
     "total LOCAL_ONLY shards, but this cluster currently has [14]/[1] maximum LOCAL_ONLY shards "
     "open;"},
], ids=lambda error: error["type"])
def test_elastic_waits_out_the_receivers_state(deliver, closing, tmp_path, error):
    elastic = closing(Elastic())
    elastic.item_error = error
    sensor = deliver({"type": "elastic", "url": elastic.url})
    sensor.wait_for_log(error["type"])
    elastic.item_error = None
    wait_until_sent(sensor)
    assert len(elastic.stored) == len(HOSTS) and not set_aside(tmp_path)


def test_a_refusal_is_logged_with_its_reason_and_no_secret(deliver, closing):
    hook = closing(Receiver())
    hook.script = [Reply(404, "channel_is_archived\n\x1b[2J /T0/secret-path token-value")]
    sensor = deliver({"type": "webhook", "url": hook.url + "/T0/secret-path",
                      "token": "token-value"})
    wait_until_sent(sensor)
    assert "channel_is_archived" in sensor.log
    assert not [text for text in ("secret-path", "token-value", "\x1b") if text in sensor.log]


def test_a_web_page_is_not_taken_for_a_siem(deliver, closing):
    proxy = closing(Receiver())
    proxy.script = [Reply(200, {"page": "Please sign in"})] * 100
    sensor = deliver({"type": "elastic", "url": proxy.url})
    sensor.wait_for_log("not a reply of the _bulk API")
    sensor.wait_for_metric('sink_queue_depth{sink="siem"}', 5)


def test_webhook_retries_under_one_key_and_honours_retry_after(deliver, closing):
    hook = closing(Receiver())
    hook.script = [Reply(429, headers={"Retry-After": "2"})]
    started = time.monotonic()
    sensor = deliver({"type": "webhook", "url": hook.url + "/T0/secret-path", "token": "t",
                      "headers": {"X-Team": "blue"}})
    wait_until_sent(sensor)
    assert time.monotonic() - started >= 2
    result = sensor.stop()
    assert hook.stored == result.alerts and "secret-path" not in result.stderr
    first, second = (request.headers for request in hook.requests[:2])
    assert first == second and first["Idempotency-Key"] == result.alerts[0]["id"]
    assert (first["Authorization"], first["X-Team"]) == ("Bearer t", "blue")


@pytest.mark.needs_program("redis-server")
def test_redis_stream(deliver, tmp_path):
    with RedisServer(tmp_path, password="pass word") as redis:
        sensor = deliver({"type": "redis", "url": redis.url, "stream": "soc"})
        wait_until_sent(sensor)
        entries = redis.stream("soc")
    alerts = sensor.stop().alerts
    assert [json.loads(entry["record"]) for entry in entries] == alerts
    assert (entries[0]["id"], entries[0]["type"]) == (alerts[0]["id"], "alert")


def test_a_hunt_sends_only_when_asked_and_fails_if_it_cannot(sensors, agenttap, closing, tmp_path):
    splunk = closing(Splunk())
    feed = append(tmp_path / "edr.jsonl", agent_on("a"))
    config = sensors.configure({"sinks": [splunk_sink(splunk)]})
    alerts = agenttap.hunt("-c", config, feed).alerts
    assert not splunk.requests
    agenttap.hunt("-c", config, "--send", feed)
    assert [envelope["event"] for envelope in splunk.stored] == alerts != []
    splunk.token = "another"
    assert "1 record not sent" in agenttap.hunt("-c", config, "--send", feed, status=1).stderr


@pytest.mark.parametrize("sink, cause", [
    ({"type": "syslog", "url": "127.0.0.1:514"}, "must start with udp://"),
    ({"type": "syslog", "url": "udp://127.0.0.1", "facility": "loco"}, "no syslog facility"),
    ({"type": "splunk", "url": "http://127.0.0.1", "token_file": "absent"}, "absent"),
    ({"type": "splunk", "url": "http://127.0.0.1", "token": "t", "ack_timeout": "soon"}, "soon"),
    ({"type": "elastic", "url": "http://127.0.0.1", "index": "Tap"}, "cannot name an index"),
    ({"type": "webhook", "url": "http://127.0.0.1", "template": "slak"}, "slack, teams or"),
    ({"type": "redis"}, "no Redis to send to"),
    ({"type": "stdout", "records": ["alerts"]}, "no record type"),
])
def test_bad_settings_stop_start_up_and_check(sensors, agenttap, tmp_path, sink, cause):
    config = sensors.configure({"sinks": [sink]})
    result = agenttap.run("watch", "-c", config, "--feed", "-", cwd=tmp_path, status=2)
    assert cause in result.stderr
    assert cause in agenttap.run("check", "-c", config, cwd=tmp_path, status=2).stderr
