"""What leaves the machine: a problem report."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from tests.browser.menus import from_more
from tests.browser.reviewer import (
    button,
    lose_the_answer,
    sheet,
)
from tests.support.models import write_config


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


@pytest.mark.slow
def test_a_report_is_delivered_once_and_can_be_downloaded_instead(shop, collector, serve, visit):
    page = visit(serve(shop))

    def fail_to_send(words):
        from_more(page, "Report a problem")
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
