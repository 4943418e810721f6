"""The page of `hunt --report`, in headless Chromium."""
import hashlib
import json
import os

import pytest

from support.clock import DAY

browser = pytest.importorskip("support.browser")
pytestmark = pytest.mark.needs_program("chromium", "chromedriver")

HOSTILE = ["</script><script>document.title='hacked'</script>", "<!--<script>", "__proto__",
           "<img src=missing.png onerror=document.title='hacked'>", "\"'><svg onload=alert(1)>&lt;"]


class Report(browser.Page):
    def open(self, story, *arguments):
        """Hunts the story, loads its report, and returns the hunt's result."""
        path = story.folder / "report.html"
        result = story.json("--report", path, *(arguments or story.write()), status=None)
        self.requests()
        self.driver.get(path.as_uri())
        return result


@pytest.fixture(scope="module")
def driver():
    with browser.chromium() as chrome:
        yield chrome


@pytest.fixture
def page(driver):
    """Fails on any script error or breach of the page's security policy."""
    page = Report(driver)
    page.emulate()
    yield page
    assert driver.get_log("browser") == []


def test_it_leads_with_the_result_and_the_coverage(page, office):
    result = page.open(office)
    assert page.one("h1").text == "2 suspicious sessions on 2 hosts, 1 critical"
    assert page.texts("h2")[:2] == ["Coverage and gaps", "Sessions"]
    assert page.texts(".tile b")[1:4] == ["3", "4", "1"]
    assert page.texts(".gaps li") == result.coverage["gaps"] != []
    assert page.texts(".severity") == ["critical", "high", "info", "info"]
    assert set(page.texts(".story")) == {session["summary"] for session in result.sessions}


def test_it_fetches_nothing(page, office):
    page.open(office)
    page.fire("beforeprint")
    assert page.requests() == [(office.folder / "report.html").as_uri()]


def test_a_mark_on_the_timeline_opens_its_evidence(page, office):
    session = page.open(office).sessions[0]
    labels = page.driver.find_elements("css selector", ".timeline .label")
    lanes = {label.get_attribute("title").split(":")[0] for label in labels}
    assert lanes - {"context"} == set(session["signals"])
    page.one(".mark[title*='drop' i]:last-child").click()
    assert "psql -h orders.prod.corp.example" in page.one(".evidence[open]").text


def test_a_loop_shows_its_uploads(page, office):
    session = page.open(office).session(host="dev-02")
    page.one(".session.high > summary").click()
    page.one(".uploads")
    [loop] = [item["loop"] for item in session["evidence"] if "loop" in item]
    heights = page.driver.execute_script(
        "return Array.from(document.querySelectorAll('.bars i'), n => n.offsetHeight)")
    assert len(heights) == loop["turns"] == 12
    assert heights == sorted(heights) and heights[0] < heights[-1]


def test_filters_combine(page, office):
    page.open(office)
    page.one("#agent").send_keys("claude")
    assert page.texts(".severity") == ["critical", "high"]
    page.one("#search").send_keys("PYTEST dev-02")
    assert page.texts(".severity") == ["high"]
    page.one("#severity").send_keys("critical")
    assert page.texts(".severity") == []
    assert page.one("#shown").text.startswith("0 sessions")


def test_prevalence_approvals_and_hashes(page, office):
    result = page.open(office)
    assert page.texts("#fleet .card:first-of-type td:first-child b") == ["codex", "claude-code"]
    assert page.texts("#approved td")[:4] == ["SEC-12", "agent codex", "dev-03", "1"]
    assert page.texts("#inputs code") == [result.coverage["rules_version"]] + [
        hashlib.sha256((office.folder / item["source"]).read_bytes()).hexdigest()
        for item in result.coverage["inputs"]]


def test_printing_opens_what_is_suspicious_and_puts_it_back(page, office):
    page.open(office)
    page.fire("beforeprint")
    assert page.texts(".session[open] .severity") == ["critical", "high"]
    page.fire("afterprint")
    assert page.texts(".session[open] .severity") == ["critical"]


def test_hostile_text_stays_text(page, story):
    for text in [*HOSTILE, "evil\u202e\x1b[2Jtxt", "w" * 240]:
        agent = story.active_agent(on=story.host(text, user=text), cwd=f"/srv/{text}")
        agent.start(20, f"pytest {json.dumps(text)}")
        agent.writes(30, f"{text}.py")
    paths = story.write()
    os.rename(story.folder / paths[0], story.folder / "<b>&amp;.jsonl")
    page.open(story, "<b>&amp;.jsonl", *paths[1:])
    page.fire("beforeprint")
    assert page.driver.title == "AI coding agent hunt"
    assert page.texts("main img, main svg, main script") == []
    assert set(HOSTILE) <= set(page.texts(".what bdi"))
    shown = page.one("main").text
    assert "<b>&amp;.jsonl" in shown and "evil\\u202e\\u001b[2" in shown
    assert "\u202e" not in shown
    assert page.fits_its_window()


def test_five_thousand_sessions_are_drawn_a_page_at_a_time(page, story):
    for number in range(5000):
        host = story.feed.host(f"dev-{number:04}", f"10.20.{number // 250}.{1 + number % 250}")
        host.start(number, "claude").start(number + 1, "pytest")
    page.open(story)
    assert page.one("#shown").text.startswith("The first 50 of 5,000 sessions")
    assert len(page.texts("main *")) < 2000
    page.one(".show-more").click()
    assert len(page.texts(".session")) == 250
    page.one("#search").send_keys("dev-4999")
    assert page.texts(".what > b") == ["claude-code on dev-4999 as ana"]


def test_a_quiet_hunt_still_shows_what_it_lacked(page, story):
    story.call(10, "10.20.1.11", "example.org")
    page.open(story)
    assert page.one("h1").text == "Nothing suspicious in what could be seen"
    assert "hosts in endpoint feeds" in page.texts(".tile.warns span")


def test_the_address_holds_exact_filters_and_the_open_session(page, story):
    story.approve(agent="codex")
    story.active_agent(on=story.host(user="ben"))
    story.active_agent("codex")
    page.open(story)
    page.one("#user").send_keys("ben\n")
    assert page.texts(".what > b") == ["claude-code on dev-01 as ben"]
    page.one(".session > summary").send_keys("\n")
    page.driver.refresh()
    assert len(page.texts(".session")) == len(page.texts(".session[open] .timeline")) == 1
    page.driver.back()
    page.driver.back()
    page.shows("#shown", "2 sessions")
    page.click("#fleet td.number a", "1")
    page.shows("#shown", "1 session with agent claude-code, approval unapproved")


def test_work_comes_before_what_needs_none(page, story):
    story.approve(agent="claude-code")
    story.active_agent()
    story.call(300, "10.20.9.9")
    page.open(story)
    assert page.texts(".next b") == ["Review", "No action"]


def test_time_that_was_left_out_or_is_missing_is_not_covered(page, story):
    laptop = story.host()
    story.active_agent(on=laptop)
    for hour in [*range(20 * 24, 21 * 24), *range(29 * 24, 30 * 24 + 1)]:
        laptop.start(hour * DAY / 24, "ls")
    paths = [*story.write(), "--since", "2026-10-20"]
    page.open(story, *paths)
    assert page.one("h1").text.startswith("Nothing suspicious in the ")
    days, note = page.texts(".tile b")[0], page.texts(".tile small")[0]
    assert days.split()[:2] in (["1", "d"], ["2", "d"])
    assert "with no record" in note and "left out" in note
    text = story.run(*paths).stdout
    assert "Left out" in text and f"Only {days} of the input's time is covered" in text


def test_a_long_session_shows_its_middle_and_an_attempt_is_no_harm(page, office):
    agent = office.active_agent()
    for turn in range(40):
        agent.writes(100 + 60 * turn, f"src/{turn}.py")
    page.open(office)
    page.fire("beforeprint")
    assert "30 more" in page.texts(".middle") and "30 more are only counted" in page.one(
        "main").text
    page.emulate(media="print")
    critical = page.one(".session.critical")
    assert "drop table orders" in critical.find_element("css selector", ".command").text
    assert "harm attempted" in critical.text and "harmed" not in critical.text
    page.emulate(380, "dark")
    assert page.fits_its_window()
