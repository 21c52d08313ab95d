"""Finish leads with the reviewer's open comments."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import answer, assert_seen, button, card, press, sheet
from tests.support.payments import choice, quiz, suggestion


@pytest.mark.slow
def test_an_open_comment_comes_first_until_it_is_done_and_approving_settles_it(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz(choice(), choice()))
    shop.json("suggest", "--file", "-", stdin=suggestion())
    shop.write("src/zz_far.py", "TIMEOUT = 5\n" * 200)
    page = visit(serve(shop))
    question, main = card(page, "z1:q1"), re.compile("primary")
    answer(question, "The card pays twice")
    press(button(question, "Change this"))
    question.get_by_label("What you want instead").fill("Charge it **once**.")
    press(button(question, "Send"))
    expect(card(page, "c1")).to_contain_text("on question 1")

    press(button(page, "Finish"))
    lines = sheet(page).locator(".point:visible")
    expect(lines).to_have_text(
        ["1 of your comments is still open", re.compile("not seen"), "1 edit to check +2 more"],
        use_inner_text=True,
    )
    press(lines.last)
    expect(sheet(page).get_by_text("1 edit to check").locator("visible=true")).to_have_count(1)
    expect(lines.nth(4)).to_have_text("1 comment for you")
    expect(lines.last).to_have_text("Quiz: 1 of 1 right, 1 left")
    expect(button(sheet(page), "Request changes")).to_have_class(main)
    press(lines.first)
    press(sheet(page).get_by_role("link", name="Charge it once."))
    assert_seen(card(page, "c1").locator(".prose"))

    press(button(page, "Finish"))
    shop.json("done", "c1")
    expect(button(sheet(page), "Approve")).to_have_class(main)
    press(button(sheet(page), "Approve"))
    expect(card(page, "c1")).to_have_attribute("data-status", "resolved")
    press(button(page, "Finished"))
    press(button(sheet(page), "Reopen the review"))
    expect(card(page, "c1")).to_have_attribute("data-status", "done")
