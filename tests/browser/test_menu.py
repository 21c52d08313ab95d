"""The menu, and what stands around the diff, say each thing once."""

from playwright.sync_api import expect

from reviewtool.review.reviewer import verdicts
from tests.browser.reviewer import assert_seen, button, press, sheet, unfold
from tests.support.payments import quiz
from tests.support.scene import Scene


def test_the_repository_is_named_once_and_the_longest_menu_fits_a_phone(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz())
    verdicts.finish(Scene.of(shop).review, "changes-requested")
    page = visit(serve(shop))
    named = page.get_by_text(shop.root.name, exact=True)
    expect(named).to_have_count(1)
    assert_seen(named)
    press(button(page, "Menu"))
    assert_seen(button(sheet(page), "Rounds and commits"))
    expect(sheet(page).locator(".item:visible")).to_have_count(7)
    assert sheet(page).evaluate("dialog => dialog.scrollHeight <= dialog.clientHeight")
    unfold(page, "More")
    for name in ("Put the questions away", "Report a problem"):
        expect(button(sheet(page), name)).to_be_visible()
