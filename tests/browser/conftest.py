import json
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.reviewer import PATIENCE, PHONE, launch, open_page
from tests.support import payments
from tests.support.command import SERVER_CONSTANTS
from tests.support.pairing import Desk
from tests.support.server import Server

expect.set_options(timeout=PATIENCE)


# Not for the session: Playwright holds the thread's event loop, which other tests need.
@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        browser = launch(playwright)
        yield browser
        browser.close()


@pytest.fixture
def shop(repo):
    return payments.write_change(repo)


@pytest.fixture
def serve():
    with ExitStack() as stack:
        yield lambda repo, *args: stack.enter_context(Server(repo, *args))


@pytest.fixture
def desk(tmp_path, monkeypatch):
    """A server that notifies at once. tests/inbox checks the waits, with a clock of its own."""
    waits = {
        "reviewtool.inbox.notifier.QUIET_SECONDS": 0,
        "reviewtool.inbox.live.TICK_SECONDS": 0.2,
    }
    monkeypatch.setenv(SERVER_CONSTANTS, json.dumps(waits))
    desk = Desk(tmp_path)
    yield desk
    desk.run("stop", "--all")


@pytest.fixture
def visit(browser, serve):
    """Opens a server's link. A script error, or a request to another origin, fails the test."""
    pages, faults = [], []

    def visit(server, size=PHONE, **options):
        page = open_page(browser, server, size, faults, **options)
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.context.close()
    assert faults == []
