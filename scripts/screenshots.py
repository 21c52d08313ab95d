"""Makes docs/phone.png from the demo: the tour, a question with its verdict, and round two."""

import base64
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tests.browser import reviewer
from tests.support.repo import Repo
from tests.support.server import Server

TARGET = Path(__file__).parents[1] / "docs" / "phone.png"


def take(browser: Browser, server: Server) -> list[bytes]:
    page = reviewer.open_page(browser, server, reviewer.PHONE, [])
    shots = [page.screenshot()]

    page.get_by_role("link", name="Go to question 1").tap()
    question = reviewer.card(page, "z1:q1")
    question.get_by_placeholder("Your answer").fill("1")
    reviewer.button(question, "Check answer").tap()
    question.locator(".verdict").wait_for()
    page.locator("#finish").wait_for()  # the bar gives way while a field is typed in
    reviewer.scroll_to(reviewer.row(page, "payments/checkout.py", 65), 112)
    shots.append(page.screenshot())

    page.locator("#finish").tap()
    with page.expect_navigation():
        reviewer.button(reviewer.sheet(page), "Request changes").tap()
    reviewer.ready(page)
    return [*shots, page.screenshot()]


def side_by_side(browser: Browser, shots: list[bytes]) -> bytes:
    style = "width:390px;border:1px solid #8c959f;border-radius:16px"
    images = "".join(
        f'<img style="{style}" src="data:image/png;base64,{base64.b64encode(shot).decode()}">'
        for shot in shots
    )
    page = browser.new_page()
    page.set_content(f'<main style="display:flex;gap:20px;width:max-content">{images}</main>')
    return page.locator("main").screenshot(omit_background=True)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(Repo(Path(folder)), "demo") as server,
        sync_playwright() as playwright,
    ):
        browser = reviewer.launch(playwright)
        TARGET.write_bytes(side_by_side(browser, take(browser, server)))
