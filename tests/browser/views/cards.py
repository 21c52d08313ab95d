from playwright.sync_api import expect

from tests.browser.menus import from_question_menu
from tests.browser.reviewer import button, card, close_sheet, press, unfold
from tests.browser.views import sheet_view


def views(page, scene):
    from_question_menu(card(page, "z1:q3"), "Mark it myself")
    press(button(card(page, "z1:q4"), "Hint 1 of 1"))
    press(button(card(page, "z1:q6"), "More for this question"))
    press(button(card(page, "z1:q6"), "Check answer"))
    expect(page.get_by_text("Pick an option first.")).to_be_visible()
    yield "error", page

    yield from sheet_view(page, "overview", page.locator("#progress"))
    press(page.locator("#progress"))
    unfold(page, "Quiz settings and details")
    yield "the overview's details", page
    close_sheet(page)
