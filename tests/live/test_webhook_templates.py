"""A webhook's body can be shaped for its receiver, and telemetry stays text in it."""
import json

import pytest

from support.feed import Feed
from support.receivers import Receiver, Reply

pytestmark = pytest.mark.threaded

HOSTILE = '<!channel> [click](http://evil.example) "},{{DATE(x)}} *&'


@pytest.fixture
def hook(closing):
    return closing(Receiver())


@pytest.fixture
def send(sensors, agenttap, hook, tmp_path):
    """Hunts one alert, sends it with that template, and returns the hunt's result."""
    def run(template, host=HOSTILE, status=0, **settings):
        if isinstance(template, dict):
            (tmp_path / "body.json").write_text(json.dumps(template))
            template = "body.json"
        feed = Feed()
        feed.host(host).start(0, "claude")
        config = sensors.configure({"sinks": [
            {"type": "webhook", "url": hook.url, "template": template, **settings}]})
        return agenttap.hunt("-c", config, "--send", feed.write(tmp_path / "edr.jsonl"),
                             cwd=tmp_path, status=status)
    return run


def texts(part):
    """Each object with a text of its own, as (its type, the text)."""
    if isinstance(part, dict) and isinstance(part.get("text"), str):
        yield part.get("type"), part["text"]
    for child in part.values() if isinstance(part, dict) else part:
        if isinstance(child, (dict, list)):
            yield from texts(child)


def test_slack_gets_plain_text_with_no_mention_or_link(send, hook):
    [alert] = send("slack").alerts
    [body] = hook.stored
    assert {kind for kind, _ in texts(body["blocks"])} == {"plain_text"} and not body["mrkdwn"]
    assert "&lt;!channel&gt;" in body["text"] and "<" not in hook.requests[0].body
    assert alert["session"] in hook.requests[0].body


def test_teams_gets_text_runs_with_nothing_to_evaluate(send, hook):
    send("teams")
    [attachment] = hook.stored[0]["attachments"]
    found = list(texts(attachment["content"]))
    assert {kind for kind, _ in found} == {"TextRun"} and "[click](http" in found[0][1]
    assert not [text for _, text in found if "{{" in text]


def test_teams_throttling_behind_a_200_is_tried_again(send, hook):
    hook.script = [Reply(200, "Webhook message delivery failed with error: Microsoft Teams "
                              "endpoint returned HTTP error 429 with ContextId 1")]
    send("teams")
    assert len(hook.stored) == 1


def test_a_template_of_ones_own(send, hook):
    [alert] = send({"who": "{{ host }} as {{process.name}}{{approval.reason}}", "fixed": [1, True],
                    "safe": "{{host|markdown}}", "signals": "{{signals|json}}",
                    "event": "{{record|json}}"}, format="ocsf").alerts
    [body] = hook.stored
    assert body.pop("event")["metadata"]["uid"] == alert["id"]
    assert body.pop("safe").startswith(r"\<\!channel\> \[click\]\(http\://")
    assert body == {"who": f"{HOSTILE} as claude", "fixed": [1, True], "signals": ["harness"]}


def test_a_long_value_is_cut_between_characters(send, hook):
    send({"text": "{{record}}"}, host="é" * 100)
    assert hook.stored[0]["text"].endswith(" [cut]") and "\ufffd" not in hook.stored[0]["text"]


@pytest.mark.parametrize("text, cause", [
    ("{{hots}}", "no field of a record"), ("{{host", "lacks its closing"),
    ("{{host|bold}}", "no filter"), ("at {{host|json}}", "the whole text")])
def test_a_bad_template_is_refused_before_anything_is_sent(send, hook, text, cause):
    assert cause in send({"text": text}, status=None).stderr
    assert not hook.requests
