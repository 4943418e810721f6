import pytest

from support.story import ANTHROPIC, OPENAI, PRODUCTION, Story


@pytest.fixture
def story(agenttap, tmp_path):
    return Story(agenttap, tmp_path)


@pytest.fixture
def office(story):
    """An incident, an agent at work, an approved one, and a host that has no feed."""
    story.config["protected"] = [PRODUCTION]
    story.approve(agent="codex", expires="2026-12-31")
    vandal = story.active_agent()
    vandal.shell(40, "psql -h orders.prod.corp.example -c 'drop table orders'")
    worker = story.agent(at=100)
    worker.owns(story.capture.tls(110, worker.host.address, ANTHROPIC)).agent_loop().close()
    worker.writes(120, "CLAUDE.md")
    worker.shell(130, "pytest -q")
    story.call(210, story.agent("codex", 200), OPENAI)
    story.call(300, "10.20.9.9")
    return story
