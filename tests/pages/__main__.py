"""Live pages from real servers, on a paired phone, over HTTPS: `make test-pages`.

`python -m tests.pages VITE [--chromium]` takes the path of Vite's program. It needs what
tests/webkit.py needs. `--picture FILE.png` saves its last screen.
"""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import click

from tests.support import wifi
from tests.support.command import REVIEWTOOL
from tests.support.dev_server import HEAD, ORDER
from tests.support.hostile_page import hostile_page
from tests.support.repo import Repo
from tests.support.server import end_server
from tests.webkit import Chromium, chromium, eventually, webkit

APP = """document.querySelector("#app").innerHTML = `<p>Total</p><button>Pay nwo</button>`;
document.querySelector("h1").textContent = `Run ${(window.runs = (window.runs ?? 0) + 1)}`;
import.meta.hot.accept();"""
SHOP = "from tests.support.dev_server import *; DevServer(8002); threading.Event().wait()"


def script(browser, source, *, framed=False):
    """Runs it in the review's page or in the frame, and returns what it returns."""
    if isinstance(browser, Chromium):
        within = browser._page.frame_locator("iframe") if framed else browser._page
        return within.locator("html").evaluate(f"() => {{ {source} }}")
    browser.call("/frame", {"id": 0 if framed else None})
    try:
        return browser.call("/execute/sync", {"script": source, "args": []})
    finally:
        browser.call("/frame", {"id": None})


def wait_for(browser, condition, *, framed=True):
    def attempt():
        try:
            result = script(browser, f"return {condition}", framed=framed)
        except Exception as error:  # the frame is between two pages
            raise AssertionError(error) from error
        assert result, condition
        return result

    return eventually(attempt)


def shows(browser, text):
    wait_for(browser, f"document.body.innerText.includes({json.dumps(text)})")


def middle(browser, selector, *, framed):
    box = f"document.querySelector({json.dumps(selector)}).getBoundingClientRect().toJSON()"
    box = wait_for(browser, box, framed=framed)
    top = script(browser, "return document.querySelector('iframe').getBoundingClientRect().top")
    return round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2 + top * framed)


def tap(browser, selector):
    x, y = middle(browser, selector, framed=True)
    if isinstance(browser, Chromium):
        return browser._page.mouse.click(x, y)
    steps = [{"type": "pointerMove", "x": x, "y": y}]
    steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
    return browser.call("/actions", {"actions": [{"type": "pointer", "id": "a", "actions": steps}]})


def pin(browser, repo, selector):
    """Returns what the agent is sent."""
    browser.on('//*[@id="page-pin"][not(@disabled)]', "click", {})
    wait_for(browser, "getComputedStyle(document.body).cursor == 'crosshair'")
    tap(browser, selector)
    browser.on('//*[@id="composer"]//textarea', "value", {"text": "Mend this."})
    browser.press("Send", '//*[@id="composer"]')
    browser.see('//*[@id="page-marks"]//button')
    sent = repo.json("watch")["queue"][0]
    repo.json("done", sent["id"])
    return sent


def assert_pinned(browser, selector):
    def attempt():
        wanted = middle(browser, selector, framed=True)
        assert middle(browser, "#page-marks > *", framed=False) == wanted

    eventually(attempt)


def static_folder(browser, repo):
    sent = pin(browser, repo, "button")
    repo.replace("static/index.html", sent["text"], "Pay now")
    browser.press("Reload")
    shows(browser, "Pay now")
    assert_pinned(browser, "button")


def vite_app(browser, repo):
    shows(browser, "Run 1")
    sent = pin(browser, repo, "button")
    repo.replace("app/main.js", f"<button>{sent['text']}", "<p>New</p><button>Pay nwo")
    shows(browser, "Run 2")  # a full reload would count from 1 again
    assert_pinned(browser, "button")


def log_in_form(browser, repo):
    shows(browser, "Log in")
    script(browser, "document.querySelector('input').value = 'Ann'", framed=True)
    tap(browser, "button")
    shows(browser, "Hello, Ann")
    assert pin(browser, repo, "h1")["url"] == "http://127.0.0.1:8002/account"


def hostile(browser, repo):
    address = script(browser, "return location.href")
    shows(browser, "Win a prize")
    tap(browser, "button")
    shows(browser, "Learned")
    learned = script(browser, "return document.querySelector('pre').textContent", framed=True)
    ours = [each["value"] for each in browser.cookies() if each["name"].startswith("reviewtool")]
    assert len(ours) == 2
    for secret in (address.split("/")[4], *ours):
        assert secret not in learned, learned
    assert script(browser, "return location.href") == address
    status = repo.json("status", "--json")
    assert status["queue"] == [] and "verdict" not in status


def previews(browser, repo):
    browser.press("Preview", '//*[@data-file="hostile.html"]')
    hostile(browser, repo)
    browser.on('//*[@id="page-close"]', "click", {})
    browser.press("Preview", '//*[@data-file="mock-up.html"]')
    wait_for(browser, "getComputedStyle(document.querySelector('h1')).color == 'rgb(255, 0, 0)'")
    shows(browser, "Drawn")
    wait_for(browser, "document.body.innerText.includes('Not loaded: gone.png')", framed=False)
    assert pin(browser, repo, "h1")["from_line"] == 2


@click.command()
@click.argument("vite", type=click.Path(exists=True, resolve_path=True))
@click.option("--chromium", "in_chromium", is_flag=True)
@click.option("--picture", type=Path)
def main(vite, in_chromium, picture):
    wifi.become_phone()
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        on_laptop = stack.enter_context(wifi.laptop())
        browser = stack.enter_context((chromium if in_chromium else webkit)())
        os.environ.update(HOME=home, XDG_DATA_HOME="", XDG_CONFIG_HOME="")
        Path(home, ".gitconfig").write_text("[user]\nname = Test\nemail = t@example.invalid\n")
        repo = Repo.create(Path(home, "shop"))
        app = f'{HEAD}<h1></h1><div id="app"></div><script type="module" src="/main.js"></script>'
        repo.commit({"static/index.html": HEAD + ORDER, "app/index.html": app, "app/main.js": APP})
        repo.commit({".gitignore": ".vite\nnode_modules\n", "a.css": "h1 { color: red }"})
        repo.commit({"a.js": "document.body.append('Drawn')"})
        mock_up = "<link rel=stylesheet href=/a.css><img src=gone.png>\n<h1>A</h1>\n"
        repo.write("mock-up.html", f"{mock_up}<script type=module src=a.js></script>\n")
        static = [sys.executable, "-m", "http.server", "-b", "127.0.0.1", "-d", repo.root, "8000"]
        for command in (
            static,
            [vite, repo.root / "app", "--port", "8001"],
            [sys.executable, "-c", SHOP],
        ):
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            stack.callback(subprocess.Popen([*on_laptop.entering, *command], **quiet).kill)
        stack.callback(end_server)
        if picture:
            stack.callback(lambda: picture.write_bytes(browser.screenshot()))

        link = on_laptop(*REVIEWTOOL, "inbox", "--phone", "--background", "--no-open").split()[1]
        assert link.startswith("https://"), link
        browser.go(link)
        assert repo.run("serve", "--uncommitted", "--background", "--no-open").returncode == 0
        browser.on("//a[@data-review]", "click", {})
        browser.see("//html[@data-ready]")
        address = script(browser, "return location.href")
        public = f"{link.partition('?')[0]}r/{address.split('/')[6]}/"
        repo.write("hostile.html", hostile_page(public, public))
        for url, check in [
            ("http://127.0.0.1:8000/static/", static_folder),
            ("http://localhost:8001/", vite_app),
            ("http://127.0.0.1:8002/account", log_in_form),
            ("http://127.0.0.1:8000/hostile.html", hostile),
        ]:
            done = repo.run("serve", "--uncommitted", "--background", "--no-open", "--page", url)
            assert done.returncode == 0, done.stderr
            browser.go(address)
            browser.see("//html[@data-ready]")
            browser.press("Live page")
            check(browser, repo)
            browser.on('//*[@id="page-close"]', "click", {})
            print(f"{check.__name__}: works")
        previews(browser, repo)
        print("previews: work")


if __name__ == "__main__":
    main()
