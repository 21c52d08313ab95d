import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import (
    answer,
    assert_seen,
    button,
    card,
    press,
    ready,
    row,
    scroll_to,
    sheet,
    start_picking,
)

CHECKOUT = "payments/checkout.py"


def check(question, within=None):
    press(button(within or question, "Check answer"))
    expect(question.locator(".verdict")).to_be_visible()


def request_changes(page):
    press(page.locator("#finish"))
    with page.expect_navigation():
        press(button(sheet(page), "Request changes"))
    ready(page)


@pytest.mark.slow
def test_a_newcomer_is_led_through_the_quiz_to_the_score_and_round_two(repo, serve, visit):
    page = visit(serve(repo, "demo"))
    assert_seen(page.get_by_text("A script plays the agent"))
    assert_seen(page.locator("[data-brief]").get_by_text("The agent's summary"))
    assert_seen(page.locator('[data-run="r1"][data-freshness="current"]'))
    assert_seen(page.get_by_text("3 changed lines never ran"))
    assert_seen(page.get_by_text("The 2 new tests fail without the change"))
    assert_seen(row(page, CHECKOUT, 6))

    def go_on(answered, id):
        press(button(answered, "Continue"))
        assert_seen(card(page, id).locator(".prompt"))
        return card(page, id)

    press(page.get_by_role("link", name="Go to question 1"))
    question = card(page, "z1:q1")
    assert_seen(question.locator(".prompt"))
    question.get_by_placeholder("Your answer").fill("1")
    check(question)
    press(button(question, "Change this"))
    question.get_by_label("What you want instead").fill("Charge the card once.")
    press(button(question, "Send"))
    expect(card(page, "c1")).to_contain_text("To see round two")
    scroll_to(card(page, "c1"), 300)
    expect(page.locator("[data-unread]")).to_have_count(0)  # or Continue would lead to it

    question = go_on(question, "z1:q2")
    answer(question, "Two requests, and the order is failed")
    question = go_on(question, "z1:q3")
    for option in ("does not resolve", "429", "501"):
        press(question.get_by_role("checkbox", name=option))
    check(question)
    question = go_on(question, "z1:q5")
    answer(question, "Refunds get a single attempt")
    question = go_on(question, "z1:q4")
    start_picking(question)
    press(row(page, CHECKOUT, 61))
    check(question, page.locator("#locating"))
    press(button(question, "Continue"))
    assert_seen(sheet(page).locator(".score"))
    expect(sheet(page)).to_contain_text("5/5 answered · 4 right")
    press(button(sheet(page), "Close"))
    suggestion = card(page, "s1")
    press(button(suggestion, "Accept"))
    expect(suggestion).to_contain_text("Applied")
    edited = row(page, "tests/test_checkout.py", 27)
    expect(edited).to_contain_text("order, calls =")
    press(button(suggestion, "Undo"))
    expect(edited).to_contain_text("order, _ =")  # an edit under the Finish sheet would stop it

    request_changes(page)
    banner = page.locator('[data-round="2"]')
    assert_seen(banner.get_by_text("I am only a script"))
    expect(banner).to_contain_text("1 file changed, +4 −3 · 1 comment done")
    assert_seen(row(page, CHECKOUT, 63))
    expect(row(page, CHECKOUT, 73)).to_contain_text("key = str(uuid4())")
    expect(card(page, "c1")).to_contain_text("I made my one edit")

    request_changes(page)
    assert_seen(page.locator('[data-round="3"]').get_by_text("no more edits to offer"))
