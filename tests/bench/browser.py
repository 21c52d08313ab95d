"""A tab with a cold cache, which notes when things show, what was sent and what blocked it."""

import json
import time
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

from scripts.install_browser import chromium_on_path

LONG_TASK = 0.05
_PROBE = (Path(__file__).parent / "probe.js").read_text()
_DESKTOP = {"viewport": {"width": 1440, "height": 900}}
_PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
_PHONE_NETWORK = {"latency": 60, "downloadThroughput": 9e6 / 8, "uploadThroughput": 9e6 / 8}
_QUIET_SECONDS = 1


@contextmanager
def chromium():
    loopback_only = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_on_path(), args=[loopback_only])


class Tab:
    def __init__(self, browser, tool, patience, *, phone=False):
        self._context = browser.new_context(**(_PHONE if phone else _DESKTOP))
        self._context.set_default_timeout(patience * 1000)
        self._patience = patience
        self.page = self._context.new_page()
        self.page.add_init_script(f"{_PROBE}\nbenchExpect({json.dumps(tool.code_line)});")
        self.urls = []
        self.long_tasks = []
        self._latest = {}  # when the probe last reported each event
        self._bytes = {}
        self._last_busy = 0
        devtools = self._context.new_cdp_session(self.page)
        devtools.on("Network.requestWillBeSent", self._on_request)
        devtools.on("Network.dataReceived", self._on_data)
        devtools.on("Network.loadingFinished", self._on_finish)
        devtools.on("Runtime.consoleAPICalled", self._on_console)
        devtools.send("Network.enable")
        devtools.send("Runtime.enable")
        if phone:
            devtools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
            devtools.send("Network.emulateNetworkConditions", {"offline": False, **_PHONE_NETWORK})

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._context.close()

    def open(self, url):
        """The time at which the first code line showed, or None if patience ran out."""
        self.page.goto(url, wait_until="commit")
        return self._latest["shown"] if self._wait_until(lambda: "shown" in self._latest) else None

    def expect(self, selector, text=""):
        self._latest.pop("shown", None)
        self.page.evaluate("([selector, text]) => benchExpect(selector, text)", [selector, text])

    def shown_at(self):
        assert self._wait_until(lambda: "shown" in self._latest), "the page never showed it"
        return self._latest["shown"]

    def clicked_at(self):
        return self._latest["click"]

    def wait(self, seconds):
        self.page.wait_for_timeout(seconds * 1000)

    def settle(self, seconds=_QUIET_SECONDS):
        """Whether it came to go that long with no traffic and no long task."""
        self._last_busy = time.time()
        return self._wait_until(lambda: self._latest.get("free", 0) - self._last_busy > seconds)

    def blocked_seconds(self):
        """What each task took beyond 50 ms. One that has not ended counts up to now."""
        silence = time.time() - max(self._latest.values(), default=time.time())
        unended = silence - _QUIET_SECONDS if silence > _QUIET_SECONDS else 0
        return sum(seconds - LONG_TASK for seconds in self.long_tasks) + unended

    @property
    def received_bytes(self):
        """As they crossed the wire, headers included."""
        return sum(self._bytes.values())

    def _wait_until(self, holds):
        deadline = time.time() + self._patience
        while not holds() and time.time() < deadline:
            self.page.wait_for_timeout(100)
        return holds()

    def _on_console(self, event):
        words = str(event["args"][0].get("value")).split() if event["args"] else []
        if words[:1] == ["bench"]:
            name, at, seconds = words[1], float(words[2]), float(words[3])
            self._latest[name] = at + seconds
            if name == "task":
                self.long_tasks.append(seconds)
                self._last_busy = time.time()

    def _on_request(self, event):
        self.urls.append(event["request"]["url"])
        self._last_busy = time.time()
        if redirect := event.get("redirectResponse"):
            self._bytes[redirect["url"]] = redirect["encodedDataLength"]

    def _on_data(self, event):
        id = event["requestId"]
        self._bytes[id] = self._bytes.get(id, 0) + event["encodedDataLength"]

    def _on_finish(self, event):
        self._bytes[event["requestId"]] = event["encodedDataLength"]
        self._last_busy = time.time()
