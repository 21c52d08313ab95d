from playwright.sync_api import expect

from tests.browser.reviewer import button, close_sheet, gutter, press, sheet
from tests.support.payments import PAYMENT


def views(page, scene):
    composer = page.locator("#composer")
    press(gutter(page, PAYMENT, 11))
    press(button(composer, "charge"))
    expect(sheet(page).locator("[data-peek]")).to_be_visible()
    yield "a name", page
    press(sheet(page).get_by_role("link", name="Open file"))
    press(sheet(page).locator('#peek-file [data-new="11"] i'))
    expect(button(sheet(page), "Explain this")).to_be_visible()
    yield "a peeked file", page
    press(button(sheet(page), "Cancel"))
    close_sheet(page)
    press(button(composer, "Cancel"))

    press(button(page, "Menu"))
    press(sheet(page).get_by_role("button", name="Search the change"))
    page.get_by_role("searchbox", name="Search the change").fill("card")
    press(sheet(page).get_by_role("button", name="Search all of the repository"))
    expect(sheet(page).get_by_text("Found on")).to_be_visible()
    yield "a search of the repository", page
    page.go_back()
    page.get_by_role("searchbox", name="Search the change").fill("")
    close_sheet(page)
