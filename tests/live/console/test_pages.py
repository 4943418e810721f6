"""An analyst's work, in headless Chromium against a running sensor."""
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support.console import ANALYST, DROP_TABLE, VIEWER, Client, run_on
from support.sensor import lines, recent_feed
from support.story import Story
from support.waiting import wait_until

browser = pytest.importorskip("support.browser")
pytestmark = pytest.mark.needs_program("chromium", "chromedriver")

HARMLESS = {"network", "recommendation", "other"}  # refusals that a test asks for, and advice
TAB, ENTER = "\ue004", "\ue007"


class Console(browser.Page):
    def sign_in(self, api, token=ANALYST):
        self.driver.get(api.url)
        self.one("[name=token]").send_keys(token, ENTER)
        self.one("#shown")

    def answer(self, **fields):
        """Fills in the open dialog and sends it."""
        for name, keys in fields.items():
            self.one(f"dialog [name={name}]").send_keys(keys)
        self.one("dialog .buttons button").click()

    def act(self, button, **fields):
        self.click("button", button)
        self.answer(**fields)
        wait_until(lambda: not self.texts("dialog"), "the dialog to close")

    def lists(self, *hosts):
        wait_until(
            lambda: sorted(self.texts(".case .what > b > bdi:nth-of-type(2)")) == list(hosts),
            f"the cases of {hosts}")


@pytest.fixture(scope="module")
def driver():
    with browser.chromium() as chrome:
        yield chrome


@pytest.fixture
def page(driver):
    """Fails on any script error or breach of the content policy."""
    page = Console(driver)
    page.emulate()
    page.requests()
    yield page
    driver.get("about:blank")
    assert [line for line in driver.get_log("browser") if line["source"] not in HARMLESS] == []


def test_from_an_incident_to_a_released_host(page, sensor, api, tmp_path):
    page.sign_in(api)
    page.shows(".empty", "Nothing awaits a decision")
    sensor.post(run_on(1) + run_on(2, then=DROP_TABLE))
    page.lists("dev-01", "dev-02")
    page.shows(".case:first-child", "critical")
    page.click(".case", "critical")
    page.shows(".tree", "DROP TABLE orders")
    page.shows(".facts", "harm attempted")
    page.act("Assign…")
    page.shows(".heading", "Assigned to lena")
    page.one("aside textarea").send_keys("Called the owner.", TAB, ENTER)
    page.shows(".trail", "Called the owner.")

    page.click("button", "Isolate…")
    page.answer(confirm_host="dev-0")
    page.shows("dialog .problem", "nothing was isolated")
    assert not (tmp_path / "isolated").exists()
    page.answer(confirm_host="2")
    page.shows("h1", "host isolated")
    assert json.loads((tmp_path / "isolated").read_text())["host"] == "dev-02"
    page.act("Close…", verdict="Malicious", note="INC-7")
    page.shows(".heading", "Closed as malicious")
    page.click("nav a", "Queue")
    page.lists("dev-01")
    page.click(".tile", "isolated")
    page.act("Release…", note="Rebuilt.")
    page.shows(".empty", "No case fits")
    assert (tmp_path / "released-by").read_text() == "lena\n"
    assert [(audit["action"], audit["actor"]) for audit in sensor.stop().of_type("audit")] == [
        (action, "lena") for action in "assign note isolate isolate close release release".split()]
    requests = page.requests()
    assert requests and all(url.startswith((api.url, "data:")) for url in requests)


def test_approving_and_closing_in_bulk_empty_the_queue(page, sensor, api):
    sensor.post(run_on(1) + run_on(2) + run_on(3, command="codex") + run_on(4, command="aider") +
                run_on(5, command="aider"))
    api.wait_for_sessions(5)
    page.sign_in(api)
    page.click(".case", "dev-03")
    page.act("Approve…", note="SEC-31")
    page.click("nav a", "Approvals")
    page.shows("td", "agent codex, host dev-03, user ana, provider anthropic")
    page.act("Add approval…", agent="claude-code", providers="anthropic, openai", reason="SEC-12")
    page.shows("#notice", "fits 2 stored sessions")
    page.click("nav a", "Usage")
    page.shows(".tile", "2unapproved sessions40% of 5")
    page.click("td.number a", "2")
    page.lists("dev-04", "dev-05")
    page.click("nav a", "Queue")
    page.one("#host").send_keys("dev-04", ENTER)
    page.lists("dev-04")
    page.act("Close this…", verdict="Benign", note="Known.")
    page.click("button", "Clear")
    page.lists("dev-05")


def test_the_address_holds_the_filters_and_the_open_case(page, sensor, api):
    sensor.post(run_on(1, user="ben") + run_on(2, user="benedict"))
    api.wait_for_sessions(2)
    page.sign_in(api)
    page.one("#user").send_keys("ben", ENTER)
    page.lists("dev-01")
    page.driver.refresh()
    page.lists("dev-01")
    page.one(".case").send_keys(ENTER)
    page.shows("h1", "dev-01")
    page.driver.back()
    page.lists("dev-01")
    page.driver.get(f"{api.url}#case/{sensor.wait_for('alert', host='dev-02')['id']}")
    page.shows("h1", "dev-02")


def test_a_case_downloads_as_a_report_and_as_records(page, sensor, api, agenttap, tmp_path):
    sensor.post(run_on(1, then=DROP_TABLE))
    api.wait_for_sessions(1, "stage=impact")
    case = api.cases()[0]["id"]
    api.call(f"cases/{case}/note", {"note": "Called the owner."})
    page.driver.execute_cdp_cmd("Browser.setDownloadBehavior",
                                {"behavior": "allow", "downloadPath": str(tmp_path)})
    page.sign_in(api, VIEWER)
    page.click(".case", "dev-01")
    page.one(".tree")
    assert page.texts("main button:not(.mark)") == []
    report, records = (tmp_path / f"case-{case}.{suffix}" for suffix in ("html", "jsonl"))
    for words, path in ("Download report", report), ("Download records", records):
        page.one(f"a[href$={words.split()[1]}]").click()
        wait_until(path.exists, words)
    assert "Called the owner." in agenttap.run("show", case, "--from", records).stdout
    page.driver.get(report.as_uri())
    page.shows(".trail", "Called the owner.")
    page.shows(".command", "DROP TABLE orders")


def test_hostile_text_stays_text_on_every_page_at_any_width(page, sensor, api):
    hostile = "<img src=x onerror=alert(1)>" + "w" * 90
    feed = recent_feed()
    feed.host(hostile, user=hostile).start(0, "claude").start(1, f"pytest '{hostile}'")
    sensor.post(lines(feed.records))
    api.wait_for_sessions(1, "signal=validation")
    case = api.cases()[0]["id"]
    api.call(f"cases/{case}/note", {"note": hostile})
    api.call("approvals", {"agent": "goose", "reason": hostile, "expires": "1d"})
    page.sign_in(api)
    page.emulate(380, "dark")
    for place, selector in [("queue", ".case"), (f"case/{case}", ".trail"), ("usage", "td"),
                            ("approvals", "td")]:
        page.driver.get(f"{api.url}#{place}")
        page.shows(selector, hostile)
        assert page.texts("main img") == [] and page.fits_its_window(), place


def test_coverage_shows_the_sensor_and_the_page_says_when_it_is_gone(page, sensor, api):
    sensor.post(run_on(1))
    page.sign_in(api)
    page.click("nav a", "Coverage")
    page.shows(".tile", "1sensor running")
    page.click("nav a", "Queue")
    page.lists("dev-01")
    sensor.stop()
    page.shows("#trouble", "cannot be reached")


def test_a_quiet_host_leads_to_its_cases(page, sensor, api):
    sensor.post(run_on(1) + run_on(2, age=3 * 3600))
    sensor.wait_until(lambda: api.call("coverage")["hosts"]["quiet"], "the quiet host")
    page.sign_in(api)
    page.click("nav a", "Coverage")
    page.click("td a", "dev-02")
    page.lists("dev-02")


def test_another_site_can_neither_act_nor_frame_nor_rebind(page, sensor, api):
    class Blank(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

    sensor.post(run_on(1))
    api.wait_for_sessions(1)
    page.sign_in(api)
    with ThreadingHTTPServer(("127.0.0.1", 0), Blank) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.driver.get(f"http://127.0.0.1:{site.server_port}/")  # it shares the console's cookies
        site.shutdown()
    page.driver.execute_async_script("""
        const [url, done] = arguments, frame = document.createElement("iframe");
        frame.onload = () => fetch(url + "api/v1/cases/close?pending=true", {
          method: "POST", mode: "no-cors", credentials: "include",
          body: '{"verdict": "benign", "note": "x"}'}).catch(() => {}).then(() => done());
        document.body.append(Object.assign(frame, {src: url}));""", api.url)
    assert api.cases()
    assert any("frame-ancestors" in line["message"] for line in page.driver.get_log("browser"))
    page.driver.get(f"http://rebound.example:{api.port}/")
    assert "console.names" in page.one("body").text


def test_saved_output_is_served_read_only_from_the_printed_link(page, sensors, agenttap, tmp_path):
    story = Story(agenttap, tmp_path)
    story.active_agent()
    (tmp_path / "saved.jsonl").write_text(story.json(*story.write()).stdout)
    server = sensors.start("serve", "--from", "saved.jsonl", "--listen", 0)
    link = Client(server, None).link
    page.driver.get(link)
    page.lists("dev-01")
    assert "token" not in page.driver.current_url and "read-only" in page.one("#account").text
    Client(server, link.split("token=")[1]).call("cases/close?pending=true", {}, 403)
    page.click("nav a", "Usage")
    page.shows(".tile", "1unapproved session")
    page.click("nav a", "Coverage")
    page.shows("td", "example-edr.jsonl")
    page.click("button", "Sign out")
    page.one("[name=token]")
    server.stop()
