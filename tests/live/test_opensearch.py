"""The `elastic` sink and deploy/siem against a real OpenSearch. tests/opensearch runs these."""
import contextlib
import json
import os
import subprocess
from pathlib import Path

import pytest

from support.opensearch import OpenSearch
from support.program import PROJECT, json_lines
from support.sensor import agent_on, lines, recent_feed
from support.story import Story

SIEM = PROJECT / "deploy/siem"
HOSTS = [f"dev-{number:02}" for number in range(1, 9)]
DASHBOARD = json_lines((SIEM / "dashboard.ndjson").read_text())


@pytest.fixture(scope="module")
def server():
    if "OPENSEARCH_PREFIX" not in os.environ:
        pytest.skip("needs OpenSearch; run tests/opensearch")
    with contextlib.closing(OpenSearch(Path(os.environ["OPENSEARCH_PREFIX"]))) as started:
        started.wait_until_ready()
        started.call("PUT", "/_index_template/agenttap",
                     json.loads((SIEM / "index-template.json").read_text()))
        yield started


@pytest.fixture
def deliver(sensors, server):
    def start(index, **settings):
        sensor = sensors.watch("--listen", 0, config={"sinks": [
            {"type": "elastic", "url": server.url, "index": index, "records": ["alert"],
             **settings}]})
        sensor.post(b"".join(map(agent_on, HOSTS)))
        return sensor
    return start


def wait_until_indexed(sensor, server, index):
    sensor.wait_for_metric('sink_sent_total{sink="elastic"}', len(HOSTS))
    assert sensor.metrics()['sink_rejected_total{sink="elastic"}'] == 0
    assert len(server.search(index)) == len(HOSTS)


@pytest.mark.parametrize("index, matches", [("agenttap-names", 1), ("no-template", len(HOSTS))])
def test_the_template_makes_a_name_match_whole(server, deliver, index, matches):
    wait_until_indexed(deliver(index), server, index)
    assert len(server.search(index, "host.name:dev-03")) == matches


@pytest.mark.parametrize("form", ["json", "ocsf", "cef"])
def test_other_formats_are_indexed(server, deliver, form):
    wait_until_indexed(deliver(f"plain-{form}", format=form), server, f"plain-{form}")


def test_a_data_stream(server, deliver):
    template = json.loads((SIEM / "index-template.json").read_text())
    server.call("PUT", "/_index_template/stream",
                {**template, "index_patterns": ["logs-agenttap-*"], "data_stream": {}})
    wait_until_indexed(deliver("logs-agenttap-test"), server, "logs-agenttap-test")


def limit_shards(limit):
    return "PUT", "/_cluster/settings", {"persistent": {"cluster.max_shards_per_node": limit}}


def set_index(index, key, value):
    return "PUT", f"/{index}/_settings", {key: value}


def alias(name, writable):
    return "POST", "/_aliases", {"actions": [
        {"add": {"index": f"{name}-1", "alias": name, "is_write_index": writable}}]}


# By index: the requests that cause the trouble, the one that ends it, and a part of the log line.
TROUBLES = {
    "closed": ([("PUT", "/closed"), ("POST", "/closed/_close")], ("POST", "/closed/_open"),
               "index_closed_exception"),
    "shards": ([limit_shards(1)], limit_shards(None), "shards open"),
    "blocked": ([("PUT", "/blocked"), set_index("blocked", "index.blocks.write", True)],
                set_index("blocked", "index.blocks.write", False), "cluster_block_exception"),
    "alias": ([("PUT", "/alias-1"), alias("alias", False)], alias("alias", True), "no write index"),
    "piped": ([("PUT", "/piped"), set_index("piped", "index.default_pipeline", "later")],
              ("PUT", "/_ingest/pipeline/later", {"processors": []}), "pipeline with id"),
}


@pytest.mark.parametrize("index", TROUBLES)
def test_alerts_wait_out_the_receivers_state(server, deliver, index):
    causes, cure, logged = TROUBLES[index]
    for request in causes:
        server.call(*request)
    try:
        sensor = deliver(index)
        sensor.wait_for_log(logged)
    finally:
        server.call(*cure)
    wait_until_indexed(sensor, server, index)


def test_resend_after_a_mapping_is_mended(server, deliver, agenttap, tmp_path):
    server.call("PUT", "/clash", {"mappings": {"properties": {"host": {"type": "keyword"}}}})
    deliver("clash").wait_for_metric('sink_rejected_total{sink="elastic"}', len(HOSTS))
    resend = ["resend", "-c", "sensor.yaml"]
    assert "mapper_parsing_exception" in agenttap.run(*resend, cwd=tmp_path, status=1).stdout
    server.call("DELETE", "/clash")
    assert "8 sent, 0 still" in agenttap.run(*resend, cwd=tmp_path).stdout
    assert len(server.search("clash")) == len(HOSTS)


def request_of(panel):
    """The search that a dashboard makes for a saved visualization or search."""
    attributes = panel["attributes"]
    query = json.loads(attributes["kibanaSavedObjectMeta"]["searchSourceJSON"])["query"]["query"]
    aggregations = {
        item["id"]: {item["type"]: {"field": item["params"]["field"], **(
            {"fixed_interval": "1d"} if item["type"] == "date_histogram" else {})}}
        for item in json.loads(attributes.get("visState", '{"aggs": []}'))["aggs"]}
    for column in attributes.get("columns", []):
        aggregations[column] = {"filter": {"exists": {"field": column}}}
    return {"size": 0, "query": {"query_string": {"query": query}}, "aggs": aggregations}


def test_every_panel_of_the_dashboard_has_something_to_show(server, sensors, agenttap, tmp_path):
    sinks = [{"type": "elastic", "url": server.url, "index": "agenttap-board", "timeout": "2m",
              "records": ["alert", "session", "health", "audit", "correction"]}]
    story = Story(agenttap, tmp_path)
    agent = story.active_agent()
    agent.start(20, "npx -y @modelcontextprotocol/server-github")
    agent.shell(21, "cat /home/ana/.aws/credentials")
    story.config["sinks"] = sinks
    story.run("--send", *story.write())
    sensor = sensors.watch("--listen", 0, config={"sinks": sinks})
    feed = recent_feed()
    feed.host("live").start(0, "claude")
    sensor.post(lines(feed.records))
    agenttap.run("close", sensor.wait_for("alert")["session"], "--as", "benign", "--approve",
                 "--expires", "1d", "--note", "A trial.", "-c", "sensor.yaml", "--state-dir",
                 "sensor-state", cwd=tmp_path)
    sensor.wait_for("correction")
    (tmp_path / "sensor.yaml").write_text("nonsense")
    sensor.reload()
    sensor.wait_for("health")
    assert "rejected" not in sensor.stop().stderr
    assert {document["agenttap"]["type"] for document in server.search("agenttap-board")} == set(
        sinks[0]["records"])
    panels = [item for item in DASHBOARD if item["type"] in ("visualization", "search")]
    assert len(panels) == len(DASHBOARD[-1]["references"])
    for panel in panels:
        found = server.call("POST", "/agenttap-board/_search", request_of(panel))["aggregations"]
        for name, part in found.items():
            assert part.get("value") or part.get("buckets") or part.get("doc_count"), (
                panel["id"], name)


def test_the_dashboard_is_what_its_script_prints():
    printed = subprocess.run([SIEM / "make-dashboard"], capture_output=True, text=True, check=True)
    assert json_lines(printed.stdout) == DASHBOARD
