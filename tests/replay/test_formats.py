"""A risk signal and its ATT&CK technique reach every format."""
import json

import pytest

from support.story import Story

TECHNIQUES = {"tampering": "T1562", "exfiltration": "T1567", "remote_code": "T1059",
              "persistence": "T1546", "tunnel": "T1572", "privilege": "T1548"}


@pytest.mark.parametrize("signal, technique", TECHNIQUES.items())
def test_a_risk_signal_is_in_every_format(agenttap, tmp_path, signal, technique):
    (tmp_path / "rules").mkdir()
    (tmp_path / "rules/own.yaml").write_text(json.dumps({"version": 1, "commands": [
        {"id": "own", "signal": signal, "what": "shipped", "run": "shipit now",
         "match": ["shipit now"], "no_match": ["shipit later"]}]}))
    story = Story(agenttap, tmp_path)
    story.agent().shell(5, "shipit now")
    arguments = ["--rules", "rules", *story.write()]
    alert = story.json(*arguments).alerts[-1]
    assert alert["new_signals"] == [signal] and technique in alert["attack"]
    ocsf, ecs, cef = (
        next(line for line in story.run("--format", form, *arguments).stdout.splitlines()
             if alert["id"] in line) for form in ("ocsf", "ecs", "cef"))
    ocsf, ecs = json.loads(ocsf), json.loads(ecs)
    assert signal in ocsf["metadata"]["labels"] and signal in ecs["tags"]
    assert {"technique": {"uid": technique}} in ocsf["finding_info"]["attacks"]
    assert technique in ecs["threat"]["technique"]["id"]
    assert f" AgenttapNewSignals={signal}" in cef and f" flexString1={technique} " in cef
    assert signal in story.run(*arguments).stdout
