"""What shippers and log stores put around a tool's lines, written after their documented output.
Each function takes the lines of one host, and gives those of a file."""
import csv
import io
import json
from collections.abc import Callable

from support.program import Json

HOST, TIME = "dev-07", "2026-10-05T09:00:01.123456789Z"
Shipper = Callable[[list[str]], list[str]]
PART = 90  # runtimes cut at 16 KiB


def _each(envelope: Callable[[str], Json]) -> Shipper:
    return lambda lines: [json.dumps(envelope(line)) for line in lines]


def _prefixed(prefix: str) -> Shipper:
    return lambda lines: [prefix + line for line in lines]


def _parts(line: str) -> list[tuple[str, bool]]:
    return [(line[at:at + PART], at + PART >= len(line)) for at in range(0, len(line), PART)]


def _table(heading: list[str], row: Callable[[str], list[str]]) -> Shipper:
    def write(lines: list[str]) -> list[str]:
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows([heading, *map(row, lines)])
        return out.getvalue().split("\n")[:-1]
    return write


def _rsyslog(lines: list[str]) -> list[str]:
    return [f"Oct  5 09:00:01 {HOST} tool[812]: "
            + "".join(f"#{ord(c):03o}" if c < " " else c for c in line) for line in lines]


def _journal(line: str) -> Json:
    message = line if line.isprintable() else list(line.encode())
    return {"__CURSOR": "s=1;i=2", "__REALTIME_TIMESTAMP": "1791190801123456", "_HOSTNAME": HOST,
            "_CMDLINE": "/usr/bin/tool -d", "_PID": "812", "MESSAGE": message}


def _docker(lines: list[str]) -> list[str]:
    return [json.dumps({"log": part + "\n" * last, "stream": "stdout", "time": TIME})
            for line in lines
            for part, last in (_parts(line) if line.startswith("{") else [(line, True)])]


def _cri(lines: list[str]) -> list[str]:
    return [row for line in lines for part, last in _parts(line) for row in (
        f"{TIME} stdout {'F' if last else 'P'} {part}", f"{TIME} stderr F still here")]


def _cloudwatch(lines: list[str]) -> list[str]:
    events = [{"timestamp": 1791190801123, "message": line} for line in lines]
    return json.dumps({"events": events, "nextForwardToken": "f/1"}, indent=4).split("\n")


def _loki(lines: list[str]) -> list[str]:
    values = [["1791190801123456789", line] for line in lines]
    return [json.dumps({"data": {"result": [{"stream": {"job": "tool"}, "values": values}]}})]


NAME_THE_HOST: dict[str, Shipper] = {
    "filebeat": _each(lambda line: {
        "@timestamp": TIME, "ecs": {"version": "8.0.0"}, "log": {"offset": 7}, "message": line,
        "host": {"name": HOST}, "agent": {"type": "filebeat", "name": HOST}}),
    "logstash": _each(lambda line: {"@timestamp": TIME, "@version": "1", "host": {"name": HOST},
                                    "event": {"original": line}, "message": "parsed away"}),
    "vector": _each(lambda line: {"file": "/var/log/tool", "host": HOST, "message": line,
                                  "source_type": "file", "timestamp": TIME}),
    "fluent-bit": _each(lambda line: {"date": 1791190801.1, "log": line, "stream": "stdout",
                                      "logtag": "F", "kubernetes": {"host": HOST}}),
    "wazuh": _each(lambda line: {"timestamp": TIME, "agent": {"id": "006", "name": HOST},
                                 "manager": {"name": "siem"}, "full_log": line}),
    "splunk": _each(lambda line: {"preview": False,
                                  "result": {"_raw": line, "_time": TIME, "host": HOST}}),
    "splunk-hec": _each(lambda line: {"time": 1791190801, "host": HOST, "event": line}),
    "splunk-csv": _table(["_raw", "_time", "host"], lambda line: [line, TIME, HOST]),
    "kibana-csv": _table(["@timestamp", "host.name", "message"],
                         lambda line: ["Oct 5, 2026 @ 09:00:01.123", HOST, line]),
    "gelf": _each(lambda line: {"version": "1.1", "host": HOST, "short_message": line, "level": 6}),
    "journald": _each(_journal),
    "rsyslog": _rsyslog,
    "rsyslog-iso": _prefixed(f"2026-10-05T11:00:01.123456+02:00 {HOST} tool: "),
    "rfc5424": _prefixed(f'<14>1 {TIME} {HOST} tool 812 - [meta note="a \\] {{b"] \ufeff'),
}
NAME_NO_HOST: dict[str, Shipper] = {
    "docker": _docker,
    "cri": _cri,
    "kubectl": _prefixed(f"[pod/tool-x7k2p/tool] {TIME} "),
    "compose": _prefixed("tool-1  | "),
    "cloudwatch": _cloudwatch,
    "cloudwatch-s3": _prefixed("2026-10-05T09:00:01.123Z "),
    "cloudwatch-csv": _table(["@timestamp", "@message"], lambda line: [TIME, line]),
    "fluentd": lambda lines: [
        f"2026-10-05T09:00:01+00:00\ttool.log\t{json.dumps({'message': line})}"
        for line in lines],
    "loki": _loki,
    "jq without -r": lambda lines: [json.dumps(line) for line in lines],
}
SHIPPERS = NAME_THE_HOST | NAME_NO_HOST
