"""The types that reviewtool marks by itself, and what the reviewer can do after a verdict."""

import pytest
from playwright.sync_api import expect

from reviewtool.store.presence import note_agent
from tests.browser.menus import from_question_menu
from tests.browser.reviewer import (
    DESKTOP,
    PHONE,
    assert_seen,
    badges,
    button,
    card,
    close_sheet,
    long_file,
    queue,
    reload,
    row,
    set_quiz,
    sheet,
    start_picking,
    top,
    unfold,
)
from tests.support.payments import (
    PAYMENT,
    choice,
    locate,
    multi,
    predict,
    quiz,
    suggestion,
    written,
)
from tests.support.scene import Scene


def asked(shop, serve, visit, *questions, size=PHONE):
    shop.json("quiz", "--file", "-", stdin=quiz(*questions))
    page = visit(serve(shop), size)
    return page, card(page, "z1:q1")


@pytest.mark.slow
def test_a_value_is_typed_and_a_miss_goes_to_oneself_or_to_the_agent(shop, serve, visit):
    page, first = asked(shop, serve, visit, predict(), predict(), predict())
    second, third = card(page, "z1:q2"), card(page, "z1:q3")
    for question, text in [(first, " 7.0"), (second, "*seven*"), (third, "sieben")]:
        question.get_by_placeholder("Your answer").fill(text)
        page.keyboard.press("Enter")
        assert_seen(question.locator(".verdict"))
        expect(page.locator("#finish")).to_be_visible()  # the bar is back, and must not cover it
        assert_seen(button(question, "Continue"))
    expect(first.locator(".verdict")).to_have_text("Right")
    expect(second.locator(".settled pre")).to_have_text(["*seven*", "7"])

    from_question_menu(second, "I meant the same")
    second.get_by_role("checkbox", name="means the same").tap()
    assert queue(shop) == []
    button(second, "Save my marks").tap()
    expect(second.locator(".verdict")).to_have_text("Right · self-graded")

    note_agent(Scene.of(shop).review.store, "listening", 600)
    from_question_menu(third, "I meant the same")
    expect(third.locator(".verdict")).to_have_text("Waiting for a grade.")
    shop.json("grade", "z1:q3", "--file", "-", stdin={"met": [True], "feedback": "In German."})
    expect(third.locator(".verdict")).to_have_text("Right")
    expect(third).to_contain_text("In German.")


@pytest.mark.slow
def test_the_verdict_tells_each_options_truth(shop, serve, visit):
    page, question = asked(shop, serve, visit, multi())
    for name in ("It sleeps again", "It raises"):
        question.get_by_role("checkbox", name=name).tap()
    ticked = question.locator("[name=position]:checked")
    reload(page)
    expect(ticked).to_have_count(2)
    Scene.of(shop).say("z1:q1", "One moment.")
    expect(question.locator(".thread")).to_contain_text("One moment.")
    shop.replace(PAYMENT, "ATTEMPTS = 3", "# Three is a guess.\nATTEMPTS = 3")
    expect(row(page, PAYMENT, 8)).to_contain_text("Three is a guess")
    expect(ticked).to_have_count(2)
    button(question, "Check answer").tap()
    expect(question.locator(".verdict")).to_have_text("Partly right")
    assert {
        tuple(text.split("\n\n")) for text in question.locator(".settled").all_inner_texts()
    } == {
        ("True · you ticked it", "It sleeps again"),
        ("False · you ticked it", "It raises"),
        ("True · you left it", "It returns nothing"),
        ("False · you left it", "It logs"),
    }


@pytest.mark.slow
def test_a_line_is_found_far_from_its_question_which_stays_in_reach(shop, serve, visit):
    shop.write("src/a_long.py", long_file(300))
    page, question = asked(shop, serve, visit, locate())
    button(question, "Pick the line").tap()
    bar = page.locator("#locating")
    button(bar, "Files").tap()
    sheet(page).get_by_role("link", name="payment.py").tap()
    row(page, PAYMENT, 13).tap()
    row(page, PAYMENT, 16).tap()
    assert_seen(bar.locator(".asked"))
    expect(bar).to_contain_text("payment.py:16. Which line lets the card be charged twice?")
    expect(page.locator("#composer")).to_have_count(0)
    assert bar.bounding_box()["height"] < 60

    button(bar, "Check answer").tap()
    assert_seen(question.locator(".verdict"))
    expect(bar).to_have_count(0)
    expect(question.locator('[data-option="wrong"]')).to_contain_text("time.sleep(2**attempt)")
    expect(question.locator('[data-option="right"]')).to_contain_text("key=uuid4()")
    question.get_by_role("link", name=f"{PAYMENT}:14").tap()
    assert_seen(row(page, PAYMENT, 14))
    row(page, PAYMENT, 14).tap()
    expect(page.locator("#composer")).to_be_visible()


@pytest.mark.slow
def test_a_line_to_find_comes_after_the_code_and_its_pick_follows_an_edit(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz(choice(), locate()))
    page = visit(serve(shop))
    question = card(page, "z1:q2")
    expect(question).to_contain_text("Question 2")
    assert top(question) > top(row(page, PAYMENT, 17))
    start_picking(question)
    row(page, PAYMENT, 14).tap()
    shop.replace(PAYMENT, "ATTEMPTS = 3", "# Three is a guess.\nATTEMPTS = 3")
    expect(page.locator("#locating")).to_contain_text("payment.py:15.")
    expect(page.locator("[data-ui-located]")).to_contain_text("key=uuid4()")
    button(page.locator("#locating"), "Check answer").tap()
    assert_seen(question.locator(".verdict", has_text="Right"))


@pytest.mark.slow
def test_a_line_is_picked_by_keyboard(shop, serve, visit):
    page, question = asked(shop, serve, visit, locate(), size=DESKTOP)
    button(question, "Pick the line").press("Enter")
    expect(page.locator("#locating")).to_be_visible()
    page.keyboard.press("Escape")
    expect(page.locator("#locating")).to_have_count(0)
    button(question, "Pick the line").press("Enter")
    for _ in range(60):
        page.keyboard.press("k")
        if "key=uuid4()" in page.evaluate("document.activeElement.textContent"):
            break
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(question.locator(".verdict")).to_have_text("Right")
    expect(question).to_be_focused()


@pytest.mark.slow
def test_the_change_is_explained_back_and_the_overview_tells_what_was_checked(shop, serve, visit):
    shop.write("../guesses.json", '{"1": "3"}')
    shop.json("quiz", "--file", "-", "--guesses", "../guesses.json", stdin=quiz(predict()))
    page = visit(serve(shop))
    page.locator("#progress").tap()
    unfold(page, "Quiz settings and details")
    assert_seen(sheet(page).get_by_text("got question 1 wrong, on the word of the agent"))
    close_sheet(page)
    card(page, "z1:q1").get_by_placeholder("Your answer").fill("7")
    button(card(page, "z1:q1"), "Check answer").tap()
    button(card(page, "z1:q1"), "Explain it back, in your own words").tap()
    sheet(page).get_by_label("In your own words").fill("It passes *args on, and **kwargs.")
    button(sheet(page), "Send").tap()
    explanation = card(page, "e1:q1")
    assert_seen(explanation.get_by_text("It passes *args on, and **kwargs."))
    shop.json(
        "grade",
        "e1:q1",
        "--file",
        "-",
        stdin={"met": [False, False, True], "feedback": "It retries."},
    )
    expect(explanation.locator(".verdict")).to_have_text("Partial: 1 of 3 points")


@pytest.mark.slow
def test_an_answer_to_outdated_code_is_called_neither_right_nor_wrong(shop, serve, visit):
    page, question = asked(shop, serve, visit, predict(from_line=8, to_line=8, answer=3), choice())
    shop.replace(PAYMENT, "ATTEMPTS = 3", "ATTEMPTS = 5")
    expect(question).to_have_attribute("data-freshness", "outdated")
    expect(badges(page).first).to_have_accessible_name("Question 1: outdated")
    expect(badges(page).first.locator(".badge")).to_have_css("border-style", "dotted")
    set_quiz(page, "Ask how sure I am")
    question.get_by_placeholder("Your answer").fill("5")
    question.get_by_label("Certain").tap()
    button(question, "Check answer").tap()
    expect(question.locator(".verdict")).to_have_text("Not counted: the code has changed.")
    expect(question.locator('[data-option="wrong"]')).to_have_count(0)
    expect(page.locator("#progress")).to_contain_text("0/1")


@pytest.mark.slow
def test_a_half_typed_answer_outlasts_a_rewording_but_not_a_replacement(shop, serve, visit):
    _, question = asked(shop, serve, visit, written())
    box = question.get_by_placeholder("In your own words")
    box.fill("Because a time-")
    for prompt, kept in [("Why catch only this one error?", "Because a time-"), ("Why sleep?", "")]:
        revision = quiz(written(id="q1", prompt=prompt), id="z1")
        shop.json("quiz", "--merge", "--file", "-", stdin=revision)
        expect(question).to_contain_text(prompt)
        expect(box).to_have_value(kept)


@pytest.mark.slow
def test_a_card_follows_the_file_and_says_replied_when_nothing_was_done(shop, serve, visit):
    scene = Scene.of(shop)
    scene.comment()
    shop.json("suggest", "--file", "-", stdin=suggestion(proposed=""))
    scene.decide("s1", "accepted")
    before = (shop.root / PAYMENT).read_text()
    shop.replace(PAYMENT, "    return None\n", "")
    shop.json("applied", "s1")
    shop.json("reply", "c1", "--body", "No: three is from the spec.")
    page = visit(serve(shop))
    expect(card(page, "c1").locator("[data-status]")).to_have_text("Replied")
    expect(card(page, "s1").locator("[data-status]")).to_have_text("Applied")
    shop.write(PAYMENT, before)
    expect(card(page, "s1").locator("[data-status]")).to_have_text(
        "Was applied · the old text is back"
    )
    button(card(page, "s1"), "Apply again").tap()
    expect(card(page, "s1")).to_contain_text("Accepted")
    assert [each["need"] for each in queue(shop)] == ["apply"]


@pytest.mark.slow
def test_a_choice_is_made_with_one_tap(shop, serve, visit):
    asks = {"file": PAYMENT, "from_line": 17, "body": "What should the caller get?"}
    shop.json("comment", "--file", "-", stdin={**asks, "choices": ["`None`, as now", "An error"]})
    page = visit(serve(shop))
    button(card(page, "a1"), "An error").tap()
    assert_seen(card(page, "a1").locator(".thread", has_text="An error"))
    expect(button(page, "None, as now")).to_have_count(0)
    assert [(each["need"], each["body"]) for each in queue(shop)] == [("reply", "An error")]
