"""The phone loop in WebKit, outside the usual test run: `python -m tests.webkit [PICTURE.png]`.

It needs Debian's webkit2gtk-driver and xvfb. The window has a phone's size, but a mouse.
"""

import base64
import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx

from tests.support.payments import PAYMENT, choice, quiz, write_change
from tests.support.repo import Repo
from tests.support.server import Server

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
        opened = eventually(lambda: self.call("/session", {"capabilities": {}}))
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

    def see(self, xpath):
        self.on(xpath, "displayed")

    def press(self, name, within=""):
        self.on(f'{within}//button[normalize-space()="{name}"]', "click", {})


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


def walk(browser, repo, server):
    browser.call("/url", {"url": server.url})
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


def main():
    with tempfile.TemporaryDirectory() as home:
        os.environ["HOME"] = home
        Path(home, ".gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
        repo = write_change(Repo.create(Path(home, "shop")))
        with Server(repo) as server, webkit() as browser:
            try:
                walk(browser, repo, server)
            finally:
                for picture in sys.argv[1:]:
                    Path(picture).write_bytes(base64.b64decode(browser.call("/screenshot")))
    print("The loop works in WebKit.")


if __name__ == "__main__":
    main()
