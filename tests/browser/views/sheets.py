from playwright.sync_api import expect

from tests.browser.menus import from_more
from tests.browser.reviewer import button, close_sheet, press, sheet, unfold
from tests.browser.views import sheet_view
from tests.support.repo import Repo


def views(page, scene):
    Repo(scene.review.root).git("remote", "add", "origin", "../remote")
    yield from sheet_view(page, "publish", page.locator("#progress"), "Publish to the pull request")
    yield from sheet_view(page, "finish", button(page, "Finish"))
    yield from sheet_view(page, "menu", button(page, "Menu"))
    for name in ("Comments", "Search the change", "View settings"):
        yield from sheet_view(page, name, button(page, "Menu"), name)
    press(button(page, "Menu"))
    unfold(page, "More")
    yield "the whole menu", page
    close_sheet(page)
    is_desktop = page.viewport_size["width"] >= 900
    for name in ["Copy as Markdown", "Report a problem", *["Keyboard shortcuts"] * is_desktop]:
        from_more(page, name)
        expect(sheet(page).locator("#menu-more")).to_have_count(0)
        yield name, page
        close_sheet(page)
