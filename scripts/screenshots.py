"""Takes the pictures in docs/pictures/ by walking through the demo on an emulated phone."""

import os
import re
import tempfile
from pathlib import Path
from types import SimpleNamespace

from playwright.sync_api import Page, sync_playwright

from tests.browser import reviewer
from tests.browser.reviewer import button, sheet
from tests.support.repo import Repo
from tests.support.server import Server
from tests.support.waiting import until

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"


def save(page: Page, name: str) -> None:
    """Adds a border, since the picture may stand on a page of its own colour."""
    frame = page.evaluate_handle("""() => {
      const frame = document.body.appendChild(document.createElement("div"));
      frame.style.cssText = "inset:0; width:auto; height:auto; background:none";
      frame.style.border = "1px solid gray";
      frame.popover = "manual";
      frame.showPopover();
      return frame;
    }""")
    page.screenshot(path=PICTURES / f"{name}.png")
    frame.evaluate("frame => frame.remove()")


def walk_through(page: Page) -> None:
    for late in ("Changed since you approved", "changed lines never ran"):
        page.get_by_text(late).wait_for()
    save(page, "inbox")

    page.locator("[data-review]", has_text="corner-shop").tap()
    page.locator("[data-lead]").first.wait_for(state="attached")
    reviewer.ready(page)
    save(page, "brief")

    page.get_by_role("link", name="Go to question 1").tap()
    question = reviewer.card(page, "z1:q1")
    question.get_by_placeholder("Your answer").fill("1")
    button(question, "Check answer").tap()
    question.locator(".verdict").wait_for()
    page.locator("#finish").wait_for()  # the bar gives way while a field is typed in
    reviewer.scroll_to(reviewer.row(page, "payments/checkout.py", 65), 112)
    save(page, "question")

    button(question, "Change this").tap()
    question.get_by_label("What you want instead").fill("A card must never be charged twice.")
    button(question, "Send").tap()
    reviewer.card(page, "c1").get_by_text("I am only a script").wait_for()
    page.locator("#finish").tap()
    button(sheet(page), "Request changes").wait_for()
    save(page, "finish")

    with page.expect_navigation():
        button(sheet(page), "Request changes").tap()
    reviewer.ready(page)
    save(page, "round-two")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = reviewer.launch(playwright)
        # A home of its own keeps your own reviews out of the picture of the inbox.
        os.environ.update(HOME=folder, XDG_DATA_HOME=f"{folder}/.local/share")
        with Server(Repo(Path(folder)), "demo") as demo:
            demo.client.get("/ui/findings")
            link = until(lambda: re.search(r"The inbox.*: (\S+)", demo.stderr))[1]
            inbox = SimpleNamespace(origin=demo.origin, url=link)
            walk_through(reviewer.open_page(browser, inbox, reviewer.PHONE, [], at_once=True))


if __name__ == "__main__":
    main()
