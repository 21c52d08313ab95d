"""No update, reload or lost connection moves the reader or loses their words."""

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import (
    assert_seen,
    assert_under,
    badges,
    both_sizes,
    button,
    card,
    eventually,
    file,
    keep_toasts,
    long_file,
    press,
    queue,
    reload,
    row,
    scroll_to,
    send_comment,
    top,
)
from tests.support.payments import PAYMENT, choice, quiz


@pytest.fixture
def long_change(repo):
    repo.commit()
    repo.write("b.py", long_file(60, "first"))
    repo.write("c.py", long_file(700))
    return repo


def line_reading(page, text):
    return page.locator(".row", has_text=text)


@both_sizes
@pytest.mark.slow
def test_nothing_that_arrives_above_moves_what_is_being_read(long_change, serve, visit, size):
    page = visit(serve(long_change), size)
    keep_toasts(page)
    # Some browsers have no scroll anchoring of their own.
    page.add_style_tag(content="* { overflow-anchor: none }")
    reading = line_reading(page, "value_50 = 50")
    scroll_to(reading, 300)

    long_change.write("c.py", long_file(30, "inserted") + long_file(700))
    expect(reading).to_have_attribute("data-new", "80")
    assert top(reading) == pytest.approx(300, abs=1.5)
    long_change.write("a.py", long_file(40))
    expect(file(page, "a.py")).to_have_count(1)
    head = choice(kind="file", file=None, from_line=None, to_line=None)
    long_change.json("quiz", "--file", "-", stdin=quiz(choice(), head, file="c.py"))
    expect(page.locator("[data-card]")).to_have_count(2)
    assert top(reading.last) == pytest.approx(300, abs=1.5)
    (long_change.root / "b.py").unlink()
    expect(file(page, "b.py")).to_have_count(0)
    assert top(reading) == pytest.approx(300, abs=1.5)

    press(button(page.locator("#toast"), "Show"))
    assert_seen(card(page, "z1:q2").locator(".prompt"))


@pytest.mark.slow
def test_at_the_very_top_what_arrives_above_the_code_is_let_in(long_change, serve, visit):
    page = visit(serve(long_change))
    long_change.write("a.py", long_file(40))
    assert_seen(row(page, "a.py", 1))
    assert page.evaluate("scrollY") == 0


@pytest.mark.slow
def test_an_update_keeps_the_focus_the_caret_the_draft_and_the_pick(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz())
    page = visit(serve(shop))
    question = card(page, "z1:q1")
    question.get_by_role("radio", name="refunded").tap()
    button(question, "Reply").tap()
    page.keyboard.type("Half a")
    expect(button(page, "Finish")).to_be_hidden()
    shop.json("reply", "z1:q1", "--body", "A hint.")
    expect(question).to_contain_text("A hint.")
    shop.replace(PAYMENT, "import time\n", "import os\nimport time\n")
    assert_under(question, row(page, PAYMENT, 15))
    page.keyboard.type(" thought")
    for _ in range(2):
        expect(question.get_by_label("Message to the agent")).to_have_value("Half a thought")
        expect(question.get_by_label("Message to the agent")).to_be_visible()
        expect(question.get_by_role("radio", name="refunded")).to_be_checked()
        reload(page)


@pytest.mark.parametrize("edit", [("import time\n", "import os\nimport time\n"), ("= 3", "= 4")])
@pytest.mark.slow
def test_a_comment_being_written_stays_about_the_code_that_was_picked(shop, serve, visit, edit):
    page = visit(serve(shop))
    row(page, PAYMENT, 8).tap()
    page.locator("#composer textarea").tap()
    page.keyboard.type("Why")
    shop.replace(PAYMENT, *edit)
    expect(file(page, PAYMENT)).to_contain_text(edit[1].split("\n")[0])
    page.keyboard.type(" three?")
    assert_seen(page.locator("#composer textarea"))
    reload(page)
    expect(page.locator("#composer textarea")).to_have_value("Why three?")
    send_comment(page, "Why three?")
    assert queue(shop)[0]["code"] == "ATTEMPTS = 3"


@pytest.mark.slow
def test_the_place_survives_a_reload_deep_in_a_long_file(long_change, serve, visit):
    long_change.json(
        "quiz", "--file", "-", stdin=quiz(choice(from_line=600, to_line=600), file="c.py")
    )
    page = visit(serve(long_change))
    badges(page).tap()
    scroll_to(row(page, "c.py", 560), 200)
    reload(page)
    assert top(row(page, "c.py", 560)) == pytest.approx(200, abs=1.5)


@pytest.mark.slow
def test_a_lost_connection_is_shown_and_the_tab_catches_up_after_a_restart(shop, serve, visit):
    server = serve(shop)
    page = visit(server)
    row(page, PAYMENT, 8).tap()
    page.locator("#composer textarea").fill("Still here.")
    server.kill()
    assert_seen(page.get_by_text("Connection lost."))
    shop.json("quiz", "--file", "-", stdin=quiz())
    shop.replace(PAYMENT, "import time\n", "import os\nimport time\n")
    server.restart()
    expect(page.get_by_text("Connection lost.")).to_be_hidden()
    assert_under(card(page, "z1:q1"), row(page, PAYMENT, 15))
    assert_under(send_comment(page, "Still here."), row(page, PAYMENT, 9))


@pytest.mark.slow
def test_the_first_answer_stands_when_two_tabs_answer(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz())
    server = serve(shop)
    page, late = visit(server), visit(server)
    late.route("**/ui/updates*", lambda route: None, times=1)  # it never hears of the first answer
    for tab, option in ((page, "ignored"), (late, "pays twice")):
        card(tab, "z1:q1").get_by_role("radio", name=option).tap()
        with tab.expect_response("**/ui/answer*") as response:
            button(card(tab, "z1:q1"), "Check answer").tap()
    assert response.value.status == 400
    assert [each["result"] for each in shop.json("show", "z1:q1")["answers"]] == ["wrong"]


@pytest.mark.slow
def test_checking_out_other_work_holds_the_page_still_under_a_banner(shop, serve, visit):
    shop.commit()
    page = visit(serve(shop))
    shop.git("switch", "-q", "main")
    assert_seen(page.get_by_text("main is checked out"))
    expect(row(page, PAYMENT, 8)).to_have_text("ATTEMPTS = 3")
    shop.git("switch", "-q", "retry")
    expect(page.locator(".strip.warning:visible")).to_have_count(0)


def resize_to(page, height):
    """Waits a frame, since two changes within one would reach the page as none."""
    page.set_viewport_size({"width": 390, "height": height})
    eventually(page, lambda: page.evaluate("visualViewport.height") == height)
    page.evaluate("() => new Promise(done => requestAnimationFrame(() => done()))")


@pytest.mark.slow
def test_the_dock_returns_when_the_keyboard_is_put_away(shop, serve, visit):
    page = visit(serve(shop))
    row(page, PAYMENT, 3).tap()
    page.locator("#composer textarea").tap()
    resize_to(page, 500)
    expect(button(page, "Finish")).to_be_hidden()
    assert_seen(button(page, "Send"))
    resize_to(page, 844)
    assert_seen(button(page, "Finish"))

    # Put away just after the focus has moved, it stays away.
    resize_to(page, 500)
    page.evaluate("() => { window.timers = []; window.setTimeout = run => timers.push(run); }")
    page.locator("#composer textarea").evaluate("field => { field.blur(); field.focus(); }")
    resize_to(page, 844)
    page.evaluate("timers.splice(0).forEach(run => run())")
    assert_seen(button(page, "Finish"))


@pytest.mark.parametrize("is_on_line", [False, True])
def test_a_tap_that_comes_before_the_scripts_is_not_lost(shop, serve, visit, is_on_line):
    page = visit(serve(shop))
    held = []
    page.route("**/js/main.js", lambda route: held.append(route))
    page.reload(wait_until="domcontentloaded")
    eventually(page, lambda: held)
    (row(page, PAYMENT, 8) if is_on_line else button(page, "Quiz me")).tap()
    held[0].continue_()
    expect(button(page, "Send" if is_on_line else "Quiz me Requested…")).to_be_visible()
