"""Makes docs/phone.png from the demo: a question, its verdict, and the overview."""

import base64
import tempfile
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

from tests.browser import reviewer
from tests.support.repo import Repo
from tests.support.server import Server

TARGET = Path(__file__).parents[1] / "docs" / "phone.png"


def take(browser: Browser, server: Server) -> list[bytes]:
    page = reviewer.open_page(browser, server, reviewer.PHONE, [], device_scale_factor=2)
    question = reviewer.card(page, "z1:q2")
    badge = page.locator(f'nav a[href="#{question.get_attribute("id")}"]')
    question.get_by_role("radio", name="Three requests, and the order is failed").tap()
    question.get_by_label("Certain").tap()
    badge.tap()
    shots = [page.screenshot()]

    reviewer.button(question, "Check answer").tap()
    question.locator(".verdict").wait_for()
    page.emulate_media(color_scheme="dark")
    reviewer.scroll_to(question.locator(".why"), 560)
    shots.append(page.screenshot())

    page.emulate_media(color_scheme="light")
    page.locator("#progress").tap()
    page.locator(".scorecard").evaluate("table => table.previousElementSibling.scrollIntoView()")
    return [*shots, page.screenshot()]


def side_by_side(browser: Browser, shots: list[bytes]) -> bytes:
    style = "width:390px;border:1px solid #8c959f;border-radius:16px"
    images = "".join(
        f'<img style="{style}" src="data:image/png;base64,{base64.b64encode(shot).decode()}">'
        for shot in shots
    )
    page = browser.new_page(device_scale_factor=1.5)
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
