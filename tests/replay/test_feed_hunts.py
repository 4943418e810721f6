"""Whole hunts on feeds other than OCSF, and on other sensors' logs in the place of a capture."""
import subprocess

import pytest

from support import messages
from support.capture import Capture
from support.tool_records import (CONTAINER_ID, HOST, NOW, SHORT_ID, audit, falco, launch, lines,
                                  osquery, sysmon_xml, tetragon, zeek, zeek_tsv)

ADDRESS, PROVIDER = "10.20.1.11", "api.anthropic.com"
DEVICE = osquery({"interface": "eth0", "address": ADDRESS}, unixTime=NOW - 60)
CALL = zeek_tsv("ssl", zeek(ts=NOW + 10, server_name=PROVIDER))


def hunt(agenttap, folder, *feeds, options=(), status=0):
    for number, records in enumerate(feeds):
        (folder / f"feed{number}").write_text(lines(records))
    return agenttap.hunt(*options, *(f"feed{n}" for n in range(len(feeds))), cwd=folder,
                         status=status)


def test_a_zeek_log_is_network_evidence(agenttap, tmp_path):
    session = hunt(agenttap, tmp_path, [DEVICE, launch("claude")], CALL).session()
    assert (session["host"], session["stage"], session["providers"]) == (
        HOST, "active", ["anthropic"])
    assert [(item["source"], item["record"]) for item in session["evidence"]
            if item["signal"] == "llm"] == [("feed1", 8)]


def test_three_tools_give_one_process_with_its_pod(agenttap, tmp_path):
    path = "/usr/local/bin/claude"
    pod = {"name": "eval-0", "namespace": "lab", "container": {"id": CONTAINER_ID, "name": "main"}}
    session = hunt(
        agenttap, tmp_path, [tetragon("exec", {"binary": path, "pod": pod, "start_time": NOW})],
        [falco({"evt.type": "execve", "proc.name": "claude", "proc.exepath": path,
                "container.id": SHORT_ID})],
        audit(59, ("EXECVE", 'argc=1 a0="claude"'), at=1, comm='"claude"', exe=f'"{path}"'),
    ).session()
    assert session["process"]["pid"] == 70
    [container] = session["containers"]
    assert [container[key] for key in ("id", "pod", "namespace")] == [SHORT_ID, "eval-0", "lab"]


def test_windows_paths_case_and_quoting(agenttap, tmp_path):
    agent = {"Image": "C:\\Users\\Ana\\.local\\bin\\CLAUDE.EXE"}
    later = {"UtcTime": "2026-10-05 09:00:30.000"}
    events = [
        sysmon_xml(1, **agent, CommandLine="claude", CurrentDirectory="C:\\My Shop\\"),
        sysmon_xml(11, **agent, **later, TargetFilename="C:\\My Shop\\claude.MD.tmp.70.1791190830"),
        sysmon_xml(1, **later, ProcessId="71", ParentProcessId="70",
                   Image="C:\\Program Files\\dotnet\\DOTNET.exe",
                   CommandLine='"C:\\Program Files\\dotnet\\DOTNET.exe" test')]
    assert hunt(agenttap, tmp_path, [DEVICE], events, CALL).session()["stage"] == "lifecycle"


@pytest.mark.parametrize("time, status", [("2099-01-01T00:00:00Z", 0), (1, 0), (10**30, 3)])
def test_one_absurd_time_hides_nothing(agenttap, tmp_path, time, status):
    records = [DEVICE, {**launch(pid=99), "time": time}, launch("claude")]
    result = hunt(agenttap, tmp_path, records, CALL, options=["--set", "lookback_days=14"],
                  status=status)
    assert result.session()["stage"] == "active"


def test_a_configured_format_is_insisted_on(agenttap, tmp_path):
    config = tmp_path / "agenttap.yaml"
    config.write_text("feeds: [{path: feed0, format: falco}]\n")
    result = hunt(agenttap, tmp_path, [falco({}), launch()], options=["--config", config], status=3)
    assert "feed0:2: the record is not in the configured format" in result.stderr
    config.write_text("feeds: [{path: feed0, format: flaco}]\n")
    refusal = agenttap.run("check", "--config", config, status=2).stderr
    assert "agenttap.yaml:1" in refusal and "falco" in refusal


def test_a_configured_folder_names_the_host_of_its_own_files(agenttap, tmp_path):
    for folder in ("logs", "logs2"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "audit.log").write_text(lines(audit(231, node="")))
    (tmp_path / "agenttap.yaml").write_text("feeds: [{path: logs, host: build-1}]\n")
    result = agenttap.run("decode", "--events", "--config", "agenttap.yaml", "logs", "logs2",
                          cwd=tmp_path, status=3)
    assert [(e["source"], e["host"]) for e in result.of_type("event")] == [
        ("logs/audit.log", "build-1")]


SURICATA = """%YAML 1.1
---
pcap-file: {checksum-checks: no}
stream: {checksum-validation: no}
stats: {enabled: no}
unix-command: {enabled: no}
app-layer: {protocols: {dhcp: {enabled: yes}, dns: {udp: {enabled: yes}}}}
outputs:
  - eve-log:
      enabled: yes
      filename: eve.json
      types: [dns, flow, {tls: {extended: yes}}, {http: {extended: yes}}, {dhcp: {extended: yes}}]
"""


@pytest.mark.needs_program("suricata")
def test_real_suricata_logs_give_the_sessions_of_the_capture(agenttap, tmp_path):
    capture = Capture()
    capture.lease(0, ADDRESS, HOST)
    capture.lookup(10, ADDRESS, PROVIDER)
    capture.lookup(20, "10.20.1.12", "api.openai.com")
    capture.tls(30, "10.20.1.13", "api.mistral.ai").exchange(500, 500).close()
    capture.connect(40, "10.20.1.14", "10.20.5.5", 8000).send(
        messages.http_request("gpu-1:8000", "/v1/chat/completions", "POST")).reply(
        b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n").close()
    capture.write(tmp_path / "span.pcap")
    (tmp_path / "suricata.yaml").write_text(SURICATA)
    subprocess.run(["suricata", "-c", "suricata.yaml", "-r", "span.pcap", "-l", ".", "--runmode",
                    "single", "--disable-detection"], cwd=tmp_path, capture_output=True, check=True)

    def contacts(path):
        return sorted((s["host"], s["providers"]) for s in agenttap.hunt(path).sessions)

    assert contacts(tmp_path / "eve.json") == contacts(tmp_path / "span.pcap") == [
        ("10.20.1.12", ["openai"]), ("10.20.1.13", ["mistral"]), ("10.20.1.14", ["self-hosted"]),
        (HOST, ["anthropic"])]
