"""What the process tracker gives up when `limits.memory` is short, and what it never does."""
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
