"""What leaves the machine: a published scorecard, and a problem report."""

import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import (
    assert_seen,
    button,
    from_menu,
    keep_toasts,
    lose_the_answer,
    sheet,
)
from tests.support.models import write_config
from tests.support.payments import choice, quiz
from tests.support.scene import Scene

GH = """#!/bin/sh
cd "$(dirname "$0")"
while [ -e slow ]; do sleep 0.05; done
case "$2" in
  comment) [ -e failing ] && { echo "HTTP 502" >&2; exit 1; }
           cat >> comments; echo "$3#issuecomment-1" ;;
  *) cat view.json ;;
esac
"""


class GitHub:
    def __init__(self, folder, repo):
        self.folder, self.repo = folder, repo
        folder.mkdir()
        (folder / "gh").write_text(GH)
        (folder / "gh").chmod(0o755)

    def open(self, number):
        view = {"number": number, "url": f"https://github.example/a/b/pull/{number}"}
        view |= {"title": "Retry", "body": "", "baseRefName": "main", "headRefName": "retry"}
        view |= {"headRefOid": self.repo.git("rev-parse", "HEAD"), "comments": []}
        view |= {"baseRefOid": self.repo.git("rev-parse", "main")}
        (self.folder / "view.json").write_text(json.dumps(view))

    def set(self, name, on):
        (self.folder / name).touch() if on else (self.folder / name).unlink()


@pytest.fixture
def github(shop, tmp_path, monkeypatch):
    shop.commit()
    shop.git("remote", "add", "origin", str(tmp_path / "remote"))
    github = GitHub(tmp_path / "bin", shop)
    github.open(7)
    monkeypatch.setenv("PATH", f"{github.folder}{os.pathsep}{os.environ['PATH']}")
    yield github
    (github.folder / "slow").unlink(missing_ok=True)


def test_a_scorecard_is_published_once_as_previewed_however_it_goes(shop, github, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz(choice(), choice()))
    scene = Scene.of(shop)
    scene.answer("z1:q1", 1)
    page = visit(serve(shop))
    keep_toasts(page)
    dialog = sheet(page)

    def publish(refusal):
        button(dialog, "Publish").tap()
        expect(dialog.get_by_role("alert")).to_contain_text(refusal)

    github.set("slow", True)
    page.locator("#progress").tap()
    button(dialog, "Publish to the pull request").tap()
    assert_seen(dialog.get_by_text("Asking GitHub"))
    expect(dialog.locator(".elapsed")).to_have_text(re.compile(r"^\d+ s$"))
    github.set("slow", False)
    expect(dialog).to_contain_text("#7 Retry")
    assert "The card pays twice" not in dialog.locator("pre").text_content()

    github.open(8)
    publish("It would now go to #8")
    scene.answer("z1:q2", 1)
    publish("The scorecard has changed")
    button(dialog, "Refresh").tap()
    expect(dialog).to_contain_text("#8 Retry")
    expect(dialog).to_contain_text("2 of 2 right")
    shown = dialog.locator("pre").text_content()

    github.set("failing", True)
    publish("502")
    github.set("failing", False)
    page.route("**/ui/publish", lose_the_answer, times=1)
    publish("try again")
    github.set("slow", True)
    button(dialog, "Publish").tap()
    assert_seen(dialog.get_by_text("Waiting for GitHub"))
    github.set("slow", False)
    expect(page.locator("#toast")).to_have_text("Published to the pull request")
    assert (github.folder / "comments").read_text() == shown


class Collecting(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.keys.append(self.headers["Idempotency-Key"])
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def collector(home):
    with HTTPServer(("127.0.0.1", 0), Collecting) as server:
        server.keys, server.status = [], 500
        write_config(home, f'[feedback]\ncollector = "http://127.0.0.1:{server.server_port}/in"')
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_report_is_delivered_once_and_can_be_downloaded_instead(shop, collector, serve, visit):
    page = visit(serve(shop))

    def fail_to_send(words):
        from_menu(page, "Report a problem")
        sheet(page).get_by_label("What went wrong?").fill(words)
        button(sheet(page), "Send the report").tap()
        expect(sheet(page).get_by_role("alert")).to_contain_text("HTTP 500")

    fail_to_send("It looked stuck.")
    collector.status = 201
    page.route("**/ui/feedback/send", lose_the_answer, times=1)
    button(sheet(page), "Send the report").tap()
    expect(sheet(page).get_by_role("alert")).to_contain_text("try again")
    button(sheet(page), "Send the report").tap()
    expect(sheet(page)).to_be_hidden()
    assert collector.keys == [collector.keys[0]] * 2
    assert list(shop.run("feedback", "--retry").stdout.split()).count("Sent") == 0

    collector.status = 500
    fail_to_send("And again.")
    assert collector.keys[2] != collector.keys[0]
    with page.expect_download() as download:
        button(sheet(page), "Download it instead").tap()
    assert download.value.suggested_filename.endswith(".tar.gz")
    assert download.value.path().read_bytes()[:2] == b"\x1f\x8b"
