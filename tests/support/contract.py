"""What every hunt's output must satisfy, whatever the input: see docs/records.md."""
import json
import struct
from collections import Counter
from functools import cache
from operator import itemgetter
from pathlib import Path

from support.clock import offset
from support.program import Json, Result

FIELDS = set("""type schema id session revision group rules_version time start last_seen end state
    host host_id user agent providers approval stage verdict severity confidence route summary
    signals counts attack blind_spots prevalence evidence""".split())
SEVERITY = {"contact": "info", "session": "low", "active": "medium", "lifecycle": "high",
            "impact": "critical"}
CONFIDENCE = {"contact": ("low", "low"), "session": ("low", "low"), "active": ("medium", "low"),
              "lifecycle": ("high", "medium"), "impact": ("high", "high")}  # known agent, unknown
ATTACK = {"sandbox": "T1610", "instructions": "T1059.006", "edits": "T1059.006",
          "validation": "T1204.002", "llm": "T1071.001", "destructive": "T1485",
          "credentials": "T1552"}
RISKS = dict.fromkeys("destructive exfiltration tunnel privilege".split(), "high") | dict.fromkeys(
    "production credentials overprivileged tampering remote_code persistence".split(), "medium")
ACTS = {"instructions", "edits", "validation", "publish", *RISKS} - {"overprivileged"}
BLIND_SPOTS = set("""no-endpoint-telemetry no-network-visibility no-ancestry broken-ancestry
    no-file-events no-socket-owner short-lived-containers encrypted-prompt-content hidden-name
    shared-address ambiguous-host packet-loss state-evicted""".split())


def possible_stages(record: Json) -> set[str]:
    signals = set(record["signals"])
    if record["agent"] is None:
        return {"contact"}
    if signals & {"egress", "freeze"}:
        return {"impact"}
    if "llm" not in signals and not signals & ACTS:
        return {"session"}
    full = "validation" in signals and signals & {"instructions", "edits"}
    stages = {"lifecycle" if full else "active"}
    if "llm" not in signals and "no-ancestry" in record["blind_spots"]:
        stages.add("session")  # the acts may be nobody's
    # The two signals need not come from one act.
    return stages | {"impact"} if {"destructive", "production"} <= signals else stages


def check_severity(record: Json) -> None:
    rank = list(SEVERITY.values()).index
    least = SEVERITY[record["stage"]]
    risks = [RISKS[signal] for signal in record["signals"] if signal in RISKS]
    most = max([least, *risks], key=rank)
    if record["verdict"] == "benign":
        assert record["severity"] == "info"
    elif record["approval"]:
        assert rank(least) <= rank(record["severity"]) <= rank(most)
    else:
        assert record["severity"] == most


def check_judgement(record: Json) -> None:
    stage, verdict = record["stage"], record["verdict"]
    assert stage in possible_stages(record), (stage, record["agent"], record["signals"])
    check_severity(record)
    assert "llm" in record["signals"] or "agent_loop" not in record["signals"]
    assert record["confidence"] == CONFIDENCE[stage][record["agent"] == "unknown"]
    assert (record["route"] == "close") == (verdict in ("benign", "potentially_benign"))
    assert verdict != "benign" or record["approval"], "benign without an approval"
    assert verdict != "malicious", "only an analyst says so"
    assert {ATTACK[s] for s in record["signals"] if s in ATTACK} <= set(record["attack"])
    assert set(record["blind_spots"]) <= BLIND_SPOTS


def record_times(path: Path) -> list[float | None]:
    """The time of each packet of a pcap or line of OCSF; None for the lines of other files."""
    data = path.read_bytes()
    if path.suffix != ".pcap":
        return [json.loads(line)["time"] / 1000 if line.startswith(b'{"class_uid"')
                and line.endswith(b"}") else None for line in data.split(b"\n")]
    times: list[float | None] = []
    at = 24
    while at + 16 <= len(data):
        seconds, microseconds, length = struct.unpack_from("<III", data, at)
        times.append(seconds + microseconds / 1e6)
        at += 16 + length
    return times


def check_evidence(record: Json) -> None:
    cited = Counter(item["signal"] for item in record["evidence"] if item["signal"])
    assert set(cited) == set(record["signals"]) == set(record["counts"])
    assert all(cited[signal] <= 10 and record["counts"][signal] >= 1 for signal in cited), cited
    times = [offset(item["time"]) for item in record["evidence"]]
    assert times == sorted(times), "evidence is out of order"
    assert all(item["summary"] for item in record["evidence"])


def check_citations(result: Result, folder: Path) -> None:
    times_in = cache(lambda source: record_times(folder / source))
    for record in result.alerts + result.sessions:
        for item in record["evidence"]:
            times = times_in(item["source"])
            assert 1 <= item["record"] <= len(times), f"no such record: {item}"
            time = times[item["record"] - 1]
            assert time is None or abs(offset(item["time"], time)) < 0.001, f"wrong time: {item}"


def check_alerts(result: Result) -> None:
    alerts = result.alerts
    times = [offset(alert["time"]) for alert in alerts]
    assert times == sorted(times), "alerts are out of order"
    ids = [record["id"] for record in alerts + result.sessions]
    assert len(set(ids)) == len(ids), "two records share an id"
    assert all(alert["verdict"] != "benign" for alert in alerts)
    raised = Counter(alert["session"] for alert in alerts)
    assert set(raised) <= {session["session"] for session in result.sessions}
    for session in result.sessions:
        assert session["revision"] == raised[session["session"]]
        assert session["verdict"] != "suspicious" or session["revision"], "suspicious in silence"


def check_contract(result: Result, folder: Path) -> None:
    """`folder` is where the hunt ran."""
    assert result.coverage["schema"] == 1
    for record in result.alerts + result.sessions:
        assert FIELDS <= set(record), f"missing: {FIELDS - set(record)}"
        assert offset(record["start"]) <= offset(record["last_seen"])
        assert record["end"] is None or offset(record["start"]) <= offset(record["end"])
        check_judgement(record)
        check_evidence(record)
    check_alerts(result)
    check_citations(result, folder)


# What may not depend on when a record arrives.
FINAL_FIELDS = """session group start last_seen end state host host_id user agent providers
    stage verdict route signals counts blind_spots assets bytes_out severity mcp_servers""".split()


def check_live_run(live: Result, hunted: Result) -> None:
    """The same sessions in the end, and alerts that were either right or corrected."""
    def final(sessions: list[Json]) -> list[Json]:
        return sorted(({key: session[key] for key in FINAL_FIELDS} for session in sessions
                       if session["state"] != "superseded"), key=itemgetter("session"))

    ours, theirs = final(live.sessions), final(hunted.sessions)
    outlines = [[(s["host"], s["agent"], s["signals"]) for s in side] for side in (ours, theirs)]
    assert len(ours) == len(theirs), f"live and hunted: {outlines}"
    for one, other in zip(ours, theirs):
        differences = {key: (one[key], other[key]) for key in FINAL_FIELDS
                       if one[key] != other[key]}
        assert not differences, f"live and hunted: {differences}"
    ids = [record["id"] for record in live.records]
    assert len(set(ids)) == len(ids), "a record was sent twice"
    heard = {record["session"]: record for record in live.records if record["type"] != "session"}
    successors = {record["superseded_by"] for record in live.of_type("correction")}
    for session in live.sessions:
        last = heard.pop(session["session"], None)
        if session["state"] == "superseded":
            if last or session["revision"]:  # else only its final record had gone out
                assert last and last["type"] == "correction" and last["stage"] is None
        elif last and session["verdict"] != "benign":
            assert last["stage"] == session["stage"], (last, session)
        elif not last:
            assert not session["revision"] or session["session"] in successors, session
    assert not heard, "an alert's session cannot be looked up"
