from playwright.sync_api import expect

from tests.browser.reviewer import button, card, press
from tests.browser.views import sheet_view


def views(page, scene):
    press(button(card(page, "z1:q3"), "Mark it myself"))
    press(button(card(page, "z1:q4"), "Hint 1 of 1"))
    press(button(card(page, "z1:q6"), "Steer this question"))
    press(button(card(page, "z1:q6"), "Check answer"))
    expect(page.get_by_text("Pick an option first.")).to_be_visible()
    yield "error", page

    yield from sheet_view(page, "overview", page.locator("#progress"))
