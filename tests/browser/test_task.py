import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import assert_seen, both_sizes, button, close_sheet, press, sheet
from tests.support.payments import PAYMENT
from tests.support.scene import Scene

TOUR = {
    "summary": "A charge is now tried three times. " * 9,
    "asked": [
        {"quote": "retry failed charges", "status": "done"},
        {"quote": "log each attempt", "status": "not-done", "body": "There is no logger here."},
    ],
    "unasked": [{"body": "It sleeps.", "see": [{"file": PAYMENT, "quote": "time.sleep("}]}],
}


@both_sizes
@pytest.mark.slow
def test_the_first_screen_shows_what_was_asked_and_passed_over(shop, serve, visit, size):
    server = serve(shop)
    scene = Scene.of(shop)
    scene.typed("Please retry failed charges and log each attempt. Don't touch refunds.")
    shop.json("tour", "--file", "-", "--strict", stdin=TOUR)
    page = visit(server, size)
    task = page.locator("[data-task]")
    assert_seen(task.get_by_text("Don't touch refunds."))
    expect(task.locator("mark")).to_have_text(["retry failed charges", "log each attempt"])
    assert_seen(page.locator('[data-asked="not-done"]', has_text="There is no logger here."))
    assert_seen(page.get_by_role("link", name="payment.py:16"))

    scene.typed("The password is hunter2.")
    assert_seen(task.get_by_text("hunter2"))
    press(button(task, "Details"))
    press(button(sheet(page), "Remove").last)
    press(button(sheet(page), "Remove for good"))
    expect(page.get_by_text("hunter2")).to_have_count(0)
    close_sheet(page)
    assert_seen(task.get_by_text("Don't touch refunds."))
