"""The main job, on a phone, against the real command."""

import json
import subprocess

import pytest
from playwright.sync_api import expect

from tests.browser.reviewer import (
    answer,
    assert_seen,
    assert_under,
    badges,
    button,
    card,
    close_sheet,
    file,
    from_menu,
    keep_toasts,
    press,
    queue,
    reload,
    reply,
    row,
    scroll_to,
    sheet,
    unfold,
)
from tests.support.command import REVIEWTOOL
from tests.support.payments import NOTES, PAYMENT, choice, quiz

THREE_STATES = quiz(
    choice(),
    choice(kind="file", from_line=None, to_line=None, probe="decision", prompt="What is missing?"),
    choice(from_line=210, to_line=214, probe="localization", prompt="Where is the delay?"),
)


def start_watching(repo):
    return subprocess.Popen([*REVIEWTOOL, "watch"], cwd=repo.root, stdout=subprocess.PIPE)


def result_of(watcher):
    return json.loads(watcher.communicate(timeout=60)[0])


def test_the_whole_loop(shop, serve, visit):
    page = visit(serve(shop))
    assert_seen(row(page, PAYMENT, 3))
    expect(row(page, PAYMENT, 11).locator(".k")).to_have_text("def")
    shop.replace(NOTES, "are retried", "are tried three times")
    expect(row(page, NOTES, 3)).to_have_text("Payments are tried three times.")

    watcher = start_watching(shop)
    expect(page.get_by_text("Agent listening")).to_be_visible()
    button(page, "Quiz me").tap()
    expect(button(page, "Quiz me Requested…")).to_be_visible()
    (request,) = result_of(watcher)["queue"]
    assert request["need"] == "quiz"
    expect(page.get_by_text("Agent working")).to_be_visible()
    assert "key=uuid4()" in shop.run("diff").stdout
    questions = [
        choice(from_line=8, to_line=8, prompt="How many tries?"),
        *THREE_STATES["questions"],
    ]
    stored = shop.json(
        "quiz", "--file", "-", stdin=quiz(questions[0], questions[2], questions[1], questions[3])
    )
    assert [each["grounding"] for each in stored["questions"]] == [
        "ok",
        "absent",
        "ok",
        "ungrounded",
    ]

    expect(badges(page)).to_have_count(4)
    expect(page.locator("#quiz-me")).to_have_text("Quiz me")
    first, third = card(page, "z1:q1"), card(page, "z1:q3")
    assert_under(third, row(page, PAYMENT, 14))
    assert "Each attempt makes a new key" not in page.content()

    badges(page).nth(2).tap()
    assert_seen(first.get_by_text("How many tries?"))
    answer(first, "The card pays twice")
    badges(page).nth(3).tap()
    expect(badges(page).nth(3)).to_have_attribute("aria-current", "true")
    answer(third, "The retry is ignored")
    expect(third.locator(".verdict")).to_have_text("Wrong")
    assert_seen(third.get_by_text("Each attempt makes a new key."))
    row(page, PAYMENT, 14).get_by_role("button").tap()
    expect(third).to_be_hidden()
    page.get_by_text("2/3 answered · 1 right").tap()
    sheet(page).get_by_role("link", name="The reply times out").tap()
    assert_seen(third.get_by_text("The reply times out."))

    reply(third, "The gateway drops duplicates.")
    (pushback,) = shop.json("watch")["queue"]
    assert (pushback["id"], pushback["need"]) == ("z1:q3", "reply")
    assert pushback["thread"][-1]["body"] == "The gateway drops duplicates."
    revision = quiz(choice(id="q3", prompt="The gateway keeps no duplicates. And now?"), id="z1")
    shop.json("quiz", "--merge", "--file", "-", stdin=revision)
    shop.json("reply", "z1:q3", "--body", "Fair: I have **revised** it.")
    expect(third.locator(".thread strong")).to_have_text("revised")
    expect(third).to_contain_text("The agent revised this question")
    expect(first.locator(".verdict")).to_have_text("Right")
    answer(third, "The card pays twice")

    page.get_by_text("2/3 answered · 2 right").tap()
    button(sheet(page), "Retake").tap()
    expect(page.get_by_text("0/3 answered · 0 right")).to_be_visible()
    answer(first, "The money is refunded")

    watcher = start_watching(shop)
    button(page, "Finish").tap()
    expect(sheet(page)).to_contain_text("Quiz: 0 of 1 right, 2 left")
    button(sheet(page), "Approve").tap()
    snapshot = result_of(watcher)
    assert (snapshot["reason"], snapshot["verdict"]) == ("finished", "approved")
    counts = [snapshot["quizzes"][0][name] for name in ("score", "first_score", "total", "taken")]
    assert counts == [0, 1, 3, True]  # the miss stands, though its question was reworded
    assert_seen(button(page, "Approved"))


@pytest.mark.slow
def test_grounded_absent_and_ungrounded_questions_look_different(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=THREE_STATES)
    page = visit(serve(shop))
    ok, absent, ungrounded = cards = [card(page, f"z1:q{number}") for number in (1, 2, 3)]
    assert [each.get_attribute("data-grounding") for each in cards] == [
        "ok",
        "absent",
        "ungrounded",
    ]
    look = "card => ['borderLeft', 'borderTop'].map(name => getComputedStyle(card)[name]).join()"
    assert len({each.evaluate(look) for each in cards}) == 3
    assert_under(ok, row(page, PAYMENT, 14))
    expect(file(page, PAYMENT).locator("[data-cited]")).to_have_count(3)
    expect(file(page, PAYMENT).locator("[data-head] [data-card]")).to_have_count(2)
    expect(absent).not_to_contain_text("made up")
    expect(ungrounded).to_contain_text("Cites lines 210–214, but this file has 37 lines.")
    expect(ungrounded.get_by_role("link")).to_have_count(0)
    expect(page.get_by_text("0/2 answered")).to_be_visible()

    button(ungrounded, "Ask for a replacement").tap()
    expect(page.locator(".request")).to_contain_text("Replacement requested")
    assert [(each["steer"], each["question"]["id"]) for each in queue(shop)] == [
        ("replace", "z1:q3")
    ]


@pytest.mark.slow
def test_a_request_is_made_once_shows_in_every_tab_and_can_be_cancelled(shop, serve, visit):
    server = serve(shop)
    page, other = visit(server), visit(server)
    keep_toasts(page)
    button(page, "Quiz me").tap()
    expect(page.locator("#announcer")).to_have_text("Quiz requested")
    expect(page.locator("#toast")).to_be_empty()
    assert_seen(page.locator(".request", has_text="Quiz requested"))
    expect(button(other, "Quiz me Requested…")).to_be_visible()
    assert_seen(page.get_by_text("No agent. Have yours run reviewtool watch"))
    reload(page)
    assert "Do not edit any file" not in page.content()
    button(page, "Quiz me Requested…").tap()
    expect(sheet(page)).to_contain_text("--review retry`, then `reviewtool watch`")
    assert len(queue(shop)) == 1
    button(sheet(page), "Cancel request").tap()
    expect(button(other, "Quiz me")).to_be_visible()
    assert queue(shop) == []

    keep_toasts(other)
    scroll_to(row(other, PAYMENT, 14), 150)
    button(other, "Quiz me").tap()
    expect(other.locator("#toast")).to_have_text("Quiz requested")  # its card is off screen


@pytest.mark.slow
def test_one_file_can_be_quizzed_with_one_of_several_prompts(shop, serve, visit, home):
    (home / ".config/reviewtool/quizzes").mkdir(parents=True)
    (home / ".config/reviewtool/quizzes/safety.md").write_text("# Safety\n\nAsk about money.")
    page = visit(serve(shop))
    button(page, "More for payment.py").tap()
    button(sheet(page), "Quiz me on this file").tap()
    expect(button(sheet(page), "Check my understanding")).to_be_visible()
    button(sheet(page), "Safety").tap()
    expect(file(page, PAYMENT).locator(".request")).to_contain_text("Quiz requested")
    (request,) = queue(shop)
    assert request["file"] == PAYMENT
    assert "Ask about money." in request["body"]

    shop.json("reply", request["id"], "--body", "Nothing to ask there.")
    expect(page.locator(".request")).to_contain_text("Declined")
    expect(page.locator(".request")).to_contain_text("Nothing to ask there.")
    button(page.locator(".request"), "Dismiss").tap()
    expect(page.locator(".request")).to_have_count(0)


@pytest.mark.slow
def test_a_bad_line_in_the_log_is_reported_and_the_rest_still_shows(shop, serve, visit):
    server = serve(shop)
    page = visit(server)
    with (server.store / "quiz.jsonl").open("a") as log:
        log.write('{"id": "z1", "questions": [{"prompt": 1}]}\n')
        log.write(json.dumps(quiz(id="z2")) + "\n")
    assert_under(card(page, "z2:q1"), row(page, PAYMENT, 14))
    page.evaluate("scrollTo(0, 0)")
    press(page.get_by_text("Skipped 1 bad line"))
    expect(page.get_by_text("quiz.jsonl line 1 was skipped")).to_be_visible()


@pytest.mark.slow
def test_a_quiz_can_be_put_away_and_brought_back(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz())
    page = visit(serve(shop))
    page.get_by_text("0/1 answered").tap()
    unfold(page, "Quiz settings and details")
    button(sheet(page), "Put away").tap()
    expect(badges(page)).to_have_count(0)
    expect(card(page, "z1:q1")).to_have_count(0)
    button(sheet(page), "Bring back").tap()
    close_sheet(page)
    expect(card(page, "z1:q1")).to_be_visible()


@pytest.mark.slow
def test_a_review_ends_at_the_score_then_with_a_last_word_and_no_alarm(shop, serve, visit):
    shop.json("quiz", "--file", "-", stdin=quiz())
    server = serve(shop)
    page = visit(server)
    answer(card(page, "z1:q1"), "The card pays twice")
    from_menu(page, "Next")
    expect(sheet(page)).to_contain_text("1/1 answered · 1 right")
    close_sheet(page)
    button(page, "Finish").tap()
    sheet(page).get_by_role("textbox").fill("Move the key out of __init__.py.")
    button(sheet(page), "Request changes").tap()
    expect(card(page, "c1")).to_contain_text("Move the key out of __init__.py.")
    expect(page.locator("#finished")).to_be_visible()
    snapshot = shop.json("watch")
    assert (snapshot["verdict"], len(snapshot["queue"])) == ("changes-requested", 1)
    server.stop()
    assert_seen(page.get_by_text("You can leave this page."))
    expect(button(page, "Reopen")).to_be_hidden()
