"""Headless Chromium, for the tests of the report and the console."""
import importlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from support.waiting import wait_until

# Selenium's type hints differ too much between its versions to be checked against.
webdriver = importlib.import_module("selenium.webdriver")

# Every name but these fails, so no page can reach beyond this machine.
NAMES = "MAP *.example 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@contextmanager
def chromium() -> Iterator[Any]:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    options.accept_insecure_certs = True
    for flag in ("--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-gpu",
                 "--window-size=1280,1000", f"--host-resolver-rules={NAMES}", "--no-proxy-server",
                 "--remote-debugging-pipe"):
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as chrome:
        chrome.get("about:blank")
        yield chrome


class Page:
    def __init__(self, driver: Any) -> None:
        self.driver = driver

    def one(self, selector: str) -> Any:
        def find() -> list[Any]:
            return list(self.driver.find_elements("css selector", selector))

        return wait_until(find, selector)[0]

    def texts(self, selector: str) -> list[str]:
        found: list[str] = self.driver.execute_script(
            "return Array.from(document.querySelectorAll(arguments[0]), n => n.textContent)",
            selector)
        return found

    def shows(self, selector: str, text: str) -> None:
        wait_until(lambda: any(text in each for each in self.texts(selector)),
                   f"{text!r} in {selector}")

    def click(self, selector: str, text: str) -> None:
        """Finds and clicks in one step, since a page may redraw itself in between."""
        wait_until(lambda: bool(self.driver.execute_script(
            "const node = [...document.querySelectorAll(arguments[0])]"
            "  .find(n => n.textContent.includes(arguments[1]) && n.checkVisibility());"
            "node?.click(); return !!node", selector, text)), f"{text!r} in {selector}")

    def fire(self, event: str) -> None:
        self.driver.execute_script("dispatchEvent(new Event(arguments[0]))", event)

    def fits_its_window(self) -> bool:
        return bool(self.driver.execute_script(
            "return document.documentElement.scrollWidth <= innerWidth"))

    def emulate(self, width: int = 1280, scheme: str = "light", media: str = "") -> None:
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {
            "media": media, "features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def requests(self) -> list[str]:
        """Those made since the last call."""
        events = [json.loads(line["message"])["message"]
                  for line in self.driver.get_log("performance")]
        return [event["params"]["request"]["url"] for event in events
                if event["method"] == "Network.requestWillBeSent"]
