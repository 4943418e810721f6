"""Each endpoint source carries a whole story to impact, and blames nobody else."""
import csv

import pytest

from support import dialects, vendors
from support.dialects import Event, write_as
from support.story import PRODUCTION, stages

DROP = "psql -h orders.prod.corp.example -c \"drop table orders\""


def tell(story, start):
    """An agent tests and then drops a table. The person beside it pushes."""
    story.config["protected"] = [PRODUCTION]
    host = story.host()
    story.capture.lease(-100, host.address, host.name)
    terminal = start(host, -5, "bash")
    agent = start(terminal, 0, "claude")
    story.call(10, agent)
    agent.creates(20, "CLAUDE.md")
    start(agent, 30, "pytest -q").exits(35)
    start(terminal, 36, "git push origin main")
    start(agent, 40, DROP)
    story.write()


def on_unix(parent, at, command):
    return parent.start(at, command)


def on_windows(parent, at, command):
    return parent.start(at, command, path=f"C:\\Tools\\{command.split()[0]}.exe", cwd="C:\\Shop")


def check(story, path, *more_signals):
    result = story.json(path, "span.pcap")
    assert stages(result) == [("dev-01", "claude-code", "impact")]
    assert set(result.session()["signals"]) == {"harness", "llm", "validation", "production",
                                                "destructive", *more_signals}


@pytest.mark.parametrize("start", [on_unix, on_windows])
@pytest.mark.parametrize("dialect", [vendors.crowdstrike, vendors.defender, vendors.sentinelone])
def test_endpoint_products(story, dialect, start):
    tell(story, start)
    check(story, write_as(dialect, story.feed, story.folder), "instructions")


@pytest.mark.parametrize("dialect", [vendors.eslogger, vendors.santa, vendors.santa_json,
                                     vendors.laurel])
def test_tools_of_macos_and_linux(story, dialect):
    tell(story, on_unix)
    check(story, "dev-01=" + write_as(dialect, story.feed, story.folder), "instructions")


@pytest.mark.parametrize("dialect", [
    vendors.security_xml, vendors.security_evtx_dump, vendors.security_winlogbeat,
    vendors.security_powershell, vendors.security_wazuh, vendors.security_splunk])
def test_windows_process_auditing(story, dialect):
    tell(story, on_windows)
    check(story, write_as(dialect, story.feed, story.folder))


def test_defender_as_the_portal_saves_it(story):
    tell(story, on_windows)
    rows = [row for record in story.feed.records if (row := vendors.defender_row(Event(record, 1)))]
    with (story.folder / "query.csv").open("w", newline="", encoding="utf-8-sig") as out:
        writer = csv.DictWriter(out, sorted({key for row in rows for key in row}))
        writer.writeheader()
        for row in rows:
            writer.writerow(row | {"Timestamp": f"Oct 5, 2026 {row['Timestamp'][11:19]} AM"})
    check(story, "query.csv", "instructions")


@pytest.mark.parametrize("dialect", [vendors.defender, vendors.sentinelone])
def test_a_product_and_sysmon_on_one_host_give_one_session(story, dialect):
    tell(story, on_windows)
    paths = [write_as(each, story.feed, story.folder) for each in (dialect, dialects.sysmon_xml)]
    assert stages(story.json(*paths, "span.pcap")) == [("dev-01", "claude-code", "impact")]
