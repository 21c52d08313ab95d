from playwright.sync_api import expect

from tests.browser.reviewer import button, press
from tests.browser.views import sheet_view


def views(page, scene):
    yield from sheet_view(page, "file menu", button(page, "More for payment.py"))
    yield from sheet_view(page, "leads", page.locator("#brief-leads"))
    if page.viewport_size["width"] < 900:
        yield from sheet_view(page, "files", page.locator("#files-button"))
    else:
        press(button(page, "Split"))
        expect(page.locator(".pair").first).to_be_visible()
        yield "split", page
