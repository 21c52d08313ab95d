"""A phone's day in WebKit, outside the usual test run: `python -m tests.webkit [--chromium]`.

The phone pairs over HTTPS on a network of its own, reviews, and outlasts a crash of the server.
It needs Linux, with Debian's webkit2gtk-driver, glib-networking, xvfb and iproute2. The window
has a phone's size, but a mouse. `--picture FILE.png` saves its last screen.
"""

import base64
import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import click
import httpx
from playwright.sync_api import sync_playwright

from tests.browser.reviewer import launch
from tests.support import wifi
from tests.support.command import REVIEWTOOL
from tests.support.payments import PAYMENT, choice, quiz, write_change
from tests.support.repo import Repo
from tests.support.server import end_server

PATIENCE = 60


def eventually(attempt):
    deadline = time.monotonic() + PATIENCE
    while True:
        try:
            return attempt()
        except (AssertionError, httpx.TransportError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


class Browser:
    def __init__(self, port):
        self._client = httpx.Client(
            base_url=f"http://127.0.0.1:{port}", timeout=PATIENCE, trust_env=False
        )
        self._session = ""
        wanted = {"alwaysMatch": {"acceptInsecureCerts": True}}  # as a person does at the warning
        opened = eventually(lambda: self.call("/session", {"capabilities": wanted}))
        self._session = f"/session/{opened['sessionId']}"
        self.call("/window/rect", {"width": 390, "height": 844})

    def call(self, path, body=None):
        reply = self._client.request(
            "GET" if body is None else "POST", self._session + path, json=body
        )
        assert reply.is_success, (path, body, reply.text)
        return reply.json()["value"]

    def on(self, xpath, action, body=None):
        def attempt():
            (id,) = self.call("/element", {"using": "xpath", "value": xpath}).values()
            centre = "arguments[0].scrollIntoView({block: 'center'})"
            element = {"element-6066-11e4-a52e-4f735466cecf": id}
            self.call("/execute/sync", {"script": centre, "args": [element]})
            result = self.call(f"/element/{id}/{action}", body)
            assert result is not False, f"{xpath} is not {action}"

        eventually(attempt)

    def go(self, url):
        self.call("/url", {"url": url})

    def cookies(self):
        return self.call("/cookie")

    def screenshot(self):
        return base64.b64decode(self.call("/screenshot"))

    def see(self, xpath):
        self.on(xpath, "displayed")

    def press(self, name, within=""):
        self.on(f'{within}//button[normalize-space()="{name}"]', "click", {})


class Chromium(Browser):
    """The same steps, through Playwright."""

    def __init__(self, browser):
        page = browser.new_page(viewport={"width": 390, "height": 844}, ignore_https_errors=True)
        page.set_default_timeout(PATIENCE * 1000)
        self._page, self.go, self.screenshot = page, page.goto, page.screenshot
        self.cookies = page.context.cookies

    def on(self, xpath, action, body=None):
        element = self._page.locator(f"xpath={xpath}").first
        element.wait_for()
        self._page.evaluate("dispatchEvent(new Event('wheel'))")  # so that the tap counts as meant
        if action == "click":
            element.click()
        elif action == "value":
            element.fill(body["text"])


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        yield Chromium(launch(playwright))


@contextmanager
def webkit():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        "xvfb-run",
        "-a",
        "-s",
        "-screen 0 1280x1024x24",
        "WebKitWebDriver",
        f"--port={port}",
    ]
    driver = subprocess.Popen(command, start_new_session=True, stderr=subprocess.DEVNULL)
    try:
        yield Browser(port)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(driver.pid, signal.SIGTERM)


def pair_and_open(browser, repo, on_laptop):
    link = on_laptop(*REVIEWTOOL, "inbox", "--phone", "--background", "--no-open").split()[1]
    assert link.startswith(f"https://{wifi.LAPTOP}:"), link
    browser.go(link)
    browser.see('//h2[.="No reviews yet"]')
    assert [cookie["secure"] for cookie in browser.cookies()] == [True]
    assert repo.run("serve", "--background", "--no-open").returncode == 0
    browser.on("//a[@data-review]", "click", {})
    return link


def review(browser, repo):
    browser.see("//html[@data-ready]")
    browser.press("Quiz me")
    assert repo.json("watch")["queue"][0]["need"] == "quiz"
    repo.json("quiz", "--file", "-", stdin=quiz(choice()))
    question = '//*[@data-card="question"]'
    browser.on(f'{question}//label[contains(., "The card pays twice")]', "click", {})
    browser.press("Check answer", question)
    browser.see(f'{question}//*[contains(@class, "verdict")][contains(., "Right")]')
    browser.press("Reply", question)
    browser.on(f'{question}//form[contains(@id, "reply")]/textarea', "value", {"text": "A bug?"})
    browser.press("Send", f'{question}//form[contains(@id, "reply")]')
    assert repo.json("watch")["queue"][0]["thread"][0]["body"] == "A bug?"
    repo.json("reply", "z1:q1", "--body", "It is.")
    browser.see(f'{question}//p[.="It is."]')

    browser.on(f'//*[@data-file="{PAYMENT}"]//*[@data-new="8"]/i', "click", {})
    browser.on('//*[@id="composer"]//textarea', "value", {"text": "Two will do."})
    browser.press("Send", '//*[@id="composer"]')
    assert repo.json("watch")["queue"][0]["code"] == "ATTEMPTS = 3"
    browser.press("Finish")
    browser.press("Request changes")
    browser.see('//*[@id="finished"]')
    repo.replace(PAYMENT, "ATTEMPTS = 3", "ATTEMPTS = 2")
    repo.json("done", "c2")
    repo.json("ready", "--body", "It is two now.")
    browser.see('//html[@data-span="since-1"][@data-ready]//*[@data-round="2"]')


def crash_and_return(browser, repo, on_laptop, link):
    """The laptop is off the Wi-Fi when the server comes back, and joins it later."""
    end_server()
    on_laptop("ip", "address", "del", f"{wifi.LAPTOP}/24", "dev", "wlan0")
    local = on_laptop(*REVIEWTOOL, "inbox", "--background", "--no-open").split()[1]
    assert local.startswith("http://127.0.0.1:"), local
    on_laptop("ip", "address", "add", f"{wifi.LAPTOP}/24", "dev", "wlan0")
    repo.json("comment", "--file", "-", stdin={"file": PAYMENT, "from_line": 8, "body": "Back."})
    browser.see('//p[.="Back."]')

    browser.go(link.partition("?")[0].replace("https:", "http:"))
    browser.see("//a[@data-review]")


@click.command()
@click.option("--chromium", "in_chromium", is_flag=True)
@click.option("--picture", type=Path)
def main(in_chromium, picture):
    wifi.become_phone()
    engine = chromium if in_chromium else webkit
    with tempfile.TemporaryDirectory() as home, wifi.laptop() as on_laptop, engine() as browser:
        os.environ.update(HOME=home, XDG_DATA_HOME="", XDG_CONFIG_HOME="")
        Path(home, ".gitconfig").write_text("[user]\nname = Test\nemail = t@example.invalid\n")
        repo = write_change(Repo.create(Path(home, "shop")))
        try:
            link = pair_and_open(browser, repo, on_laptop)
            review(browser, repo)
            crash_and_return(browser, repo, on_laptop, link)
        finally:
            end_server()
            if picture:
                picture.write_bytes(browser.screenshot())
    print("Pairing, HTTPS and live updates work.")


if __name__ == "__main__":
    main()
