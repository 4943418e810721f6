"""The manual's links lead somewhere, and its examples work."""
import re

import pytest
from support.program import PROJECT

PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def examples(name):
    return re.findall(r"```yaml\n(.*?)```", (PROJECT / "docs" / name).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_a_page_and_heading(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.parametrize("name", ["console.md", "first-deployment.md", "hunting.md", "triage.md"])
def test_configurations_are_valid(agenttap, tmp_path, name):
    assert examples(name)
    for example in examples(name):
        (tmp_path / "agenttap.yaml").write_text(example)
        agenttap.run("check", "--config", tmp_path / "agenttap.yaml")


def test_the_added_signal_is_given(agenttap, tmp_path):
    (tmp_path / "mining.yaml").write_text(*examples("developer/adding-a-signal.md"))
    agenttap.run("check", "--rules", tmp_path)
    judged = agenttap.run("check", "--rules", tmp_path, "--command", "sudo xmrig -B")
    assert re.search(r"(?m)^mining +started a miner", judged.stdout)
