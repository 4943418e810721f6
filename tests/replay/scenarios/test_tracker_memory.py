"""What the process tracker gives up when `limits.memory` is short, and what it never does."""
import json

from support.feed import Container

SMALL = "--set", "limits.memory=64MiB"


def test_idle_agents_outlast_everything_else(story):
    agents = [story.agent(on=story.host(f"idle-{i}", "")) for i in range(40)]
    busy = [story.host(f"busy-{i}", "") for i in range(400)]
    padding = "x" * 2000
    for hosts, start, rounds in ([agent.host for agent in agents], 10, 250), (busy, 4000, 25):
        for i in range(rounds):
            for host in hosts:
                host.start(start + i, f"cc -c {padding}")
    for agent in agents:
        push = agent.start(8000, "git push origin main")
        record = story.feed.records[-1]
        record["process"]["parent_process"] = record["actor"]["process"] = {"pid": push.parent.pid}
    result = story.json(*SMALL, *story.write(), status=None)
    assert result.coverage["engine"]["evictions"], "the memory must have been short"
    assert [session["signals"] for session in result.sessions] == [["harness", "publish"]] * 40


def test_a_containers_texts_count_against_the_memory(story):
    containers = [Container(f"job-{i}", "x" * 60000) for i in range(400)]
    story.unnamed_feed("ci-01", [container.docker_event(0, "start") for container in containers])
    assert story.json(*SMALL, *story.write(), status=None).coverage["engine"]["evictions"] > 100


def test_the_paths_of_old_files_do_not_fill_the_memory(story):
    """A shipper that writes one file for each batch brings new paths for as long as it runs."""
    agent = story.agent()
    for i in range(6000):
        agent.host.seen(10 + 60 * i)
    push = agent.start(60 * 6000, "git push origin main")
    last = story.feed.records[-1]
    last["process"]["parent_process"] = last["actor"]["process"] = {"pid": push.parent.pid}
    folder = story.folder.joinpath("batches", *["x" * 250] * 13)
    folder.mkdir(parents=True)
    for i, record in enumerate(story.feed.records):
        (folder / f"{i}.jsonl").write_text(json.dumps(record) + "\n")
    result = story.json(*SMALL, "batches", status=None)
    session = result.session(stage="active")
    assert session["signals"] == ["harness", "publish"]
    assert all((story.folder / item["source"]).exists() for item in session["evidence"])
    assert result.coverage["engine"]["evictions"] == 0
