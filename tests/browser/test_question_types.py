import re

import pytest
from playwright.sync_api import expect

from tests.browser.menus import from_more, from_question_menu
from tests.browser.reviewer import (
    answer,
    assert_seen,
    button,
    card,
    queue,
    reload,
    reply,
    set_quiz,
    sheet,
    unfold,
)
from tests.support.models import Held, ModelServer, Raw
from tests.support.payments import NOTES, PAYMENT, REFERENCE, choice, quiz, written


def asked(shop, serve, visit, *questions):
    shop.json("quiz", "--file", "-", stdin=quiz(*questions))
    page = visit(serve(shop))
    return page, card(page, "z1:q1")


def write(question, text):
    question.locator(".answer textarea").fill(text)
    button(question, "Check answer").tap()
    expect(question.locator(".verdict")).to_be_visible()


@pytest.mark.slow
def test_options_keep_their_places_and_are_shuffled_again_on_a_retake(shop, serve, visit):
    page, question = asked(shop, serve, visit, choice())
    options = question.locator(".option .prose")
    order = options.all_inner_texts()
    assert "mermaid" not in page.evaluate("performance.getEntries().map(each => each.name).join()")
    button(question, "Check answer").tap()
    expect(question.get_by_role("alert").first).to_have_text("Pick an option first.")
    expect(question.get_by_label("Guessing")).to_be_hidden()
    set_quiz(page, "Ask how sure I am")
    question.get_by_label("Guessing").tap()
    question.get_by_label("Certain").tap()
    answer(question, "The retry is ignored")
    assert options.all_inner_texts() == order
    expect(question.locator(".verdict")).to_have_text("Certain but wrong")
    expect(question.locator('[data-option="right"]')).to_contain_text("The card pays twice")
    expect(page.locator("#announcer")).to_have_text("Question 1: Wrong")
    (record,) = shop.json("status", "--json")["quizzes"][0]["questions"]
    assert (record["confidence"], record["certain_but_wrong"]) == ("certain", True)

    actions = question.locator(".card-actions").get_by_role("button")
    expect(actions).to_have_text(["Reply", "", "Change this", "Continue"])
    from_question_menu(question, "Try again")
    expect(question.get_by_role("radio")).to_have_count(3)
    expect(question.locator(":checked")).to_have_count(0)
    assert options.all_inner_texts() != order


@pytest.mark.slow
def test_diagrams_are_drawn_and_one_that_fails_can_be_reported(shop, serve, visit):
    sound, broken = (
        "flowchart TD\n  Pay --> Retry\n  Retry --> Done",
        "flowchart TD\n  Pay --> --> Done",
    )
    page, question = asked(
        shop, serve, visit, choice(type="diagram", options=[sound, broken], answer=0)
    )
    drawing = question.get_by_role("img", name="Retry --> Done")
    expect(drawing).to_be_visible()
    assert 50 < drawing.bounding_box()["width"] < 390
    expect(question.get_by_text("Pay --> --> Done")).to_be_visible()
    button(question, "Report to the agent").tap()
    expect(question.locator(".thread")).to_contain_text("does not draw")
    assert [each["need"] for each in queue(shop)] == ["reply"]
    answer(question, "Retry --> Done")
    expect(question.locator('[data-option="right"] img')).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 390


@pytest.mark.slow
def test_an_open_answer_is_graded_by_points_then_tried_again_and_self_graded(shop, serve, visit):
    page, question = asked(shop, serve, visit, written())
    assert "A decline would recur" not in page.content()
    write(question, "Time-outs pass.")
    expect(question.locator(".verdict")).to_have_text("Waiting for a grade.")
    (entry,) = shop.json("watch")["queue"]
    assert (entry["need"], entry["answer"]["text"]) == ("grade", "Time-outs pass.")
    shop.json(
        "grade", "z1:q1", "--file", "-", stdin={"met": [True, False], "feedback": "And declines?"}
    )
    expect(question.locator(".verdict")).to_have_text("Partial: 1 of 2 points")
    expect(question.locator(".rubric li")).to_have_text(
        ["Met A time-out may pass", "Missed A decline would recur"]
    )
    expect(page.get_by_text("1/1 answered · 0 right")).to_be_visible()

    from_question_menu(question, "Try again")
    expect(question.locator(".answer textarea")).to_have_value("Time-outs pass.")
    write(question, "Time-outs pass, and declines recur.")
    button(question, "Mark it myself").tap()
    for point in question.get_by_role("checkbox").all():
        point.tap()
    button(question, "Save my marks").tap()
    expect(question.locator(".verdict")).to_have_text("Pass: 2 of 2 points · self-graded")
    assert queue(shop) == []


@pytest.mark.slow
def test_a_code_question_gives_hints_on_demand_and_never_its_reference(shop, serve, visit):
    code = written(
        type="code", language="python", hints=["Move the key", REFERENCE], reference=REFERENCE
    )
    page, question = asked(shop, serve, visit, code)
    expect(question.get_by_text("Move the key")).to_be_hidden()
    button(question, "Hint 1 of 2").tap()
    expect(question.get_by_text("Move the key")).to_be_visible()
    write(question, "  open('ran', 'w')\n<b>x</b>")
    expect(question.locator("pre")).to_have_text("  open('ran', 'w')\n<b>x</b>")
    shop.json(
        "grade",
        "z1:q1",
        "--file",
        "-",
        stdin={"met": [False, False], "feedback": f"Try {REFERENCE}"},
    )
    expect(question).to_contain_text("Try […]")
    assert "send(card" not in page.content()
    assert not (shop.root / "ran").exists()


@pytest.mark.slow
def test_an_exam_holds_every_verdict_until_it_is_handed_in(shop, serve, visit):
    page, question = asked(shop, serve, visit, choice(), choice())
    set_quiz(page, "Exam mode")
    answer(question, "The card pays twice", "Save answer")
    reload(page)
    expect(page.get_by_text("1/2 answered · not handed in")).to_be_visible()
    assert "Each attempt makes a new key" not in page.content()
    expect(page.locator('[data-result="right"], [data-option="right"]')).to_have_count(0)
    button(page, "Hand in").tap()
    button(sheet(page), "Hand in anyway").tap()
    expect(sheet(page)).to_contain_text("1/2 answered · 1 right")
    expect(question.locator(".verdict")).to_have_text("Right")


@pytest.mark.slow
def test_steering_queues_requests_and_leaves_picks_alone(shop, serve, visit):
    shop.replace(PAYMENT, "cents + 4", "eval(cents)")  # a lead far from the questions
    page, first = asked(shop, serve, visit, choice(), choice(), choice())
    second, third = card(page, "z1:q2"), card(page, "z1:q3")
    answer(first, "The retry is ignored")
    third.get_by_role("radio", name="refunded").tap()
    from_question_menu(second, "Make it harder")
    expect(page.locator(".request")).to_contain_text("Harder question requested")
    shop.json(
        "quiz", "--merge", "--file", "-", stdin=quiz(choice(id="q2", prompt="Harder?"), id="z1")
    )
    expect(second).to_contain_text("Harder?")
    expect(page.locator(".request")).to_have_count(0)
    expect(third.get_by_role("radio", name="refunded")).to_be_checked()

    page.get_by_text("1/3 answered").tap()
    expect(sheet(page).locator(".scorecard")).to_be_hidden()
    expect(button(sheet(page), "Publish to the pull request")).to_have_count(0)  # no remote
    unfold(page, "Quiz settings and details")
    expect(sheet(page).get_by_text("The quiz covers 1 of 2 files")).to_be_visible()
    expect(sheet(page).locator(".scorecard")).to_contain_text(re.compile(r"consequence\s*0 of 3"))
    lead = sheet(page).locator("[data-leads] .item").first
    button(lead, "Add to quiz").tap()
    expect(button(lead, "Requested…")).to_be_visible()
    notes = sheet(page).locator("[data-coverage] .item", has_text=NOTES)
    button(notes, "Focus on it").tap()
    expect(button(notes, "Requested…")).to_be_visible()
    button(sheet(page), "Ask again on what I missed").tap()
    expect(page.locator(".request")).to_have_count(3)
    assert [(each["steer"], each["quiz"]) for each in queue(shop)] == [
        ("lead", "z1"),
        ("focus", "z1"),
        ("missed", "z1"),
    ]


@pytest.mark.slow
def test_a_withdrawn_question_leaves_its_thread_to_be_read(shop, serve, visit):
    page, question = asked(shop, serve, visit, choice())
    reply(question, "This is wrong.")
    shop.json("reply", "z1:q1", "--body", "Agreed.")
    shop.json("withdraw", "z1:q1")
    expect(question).to_contain_text("has withdrawn this question")
    expect(question).to_contain_text("Agreed.")
    expect(page.get_by_role("navigation")).to_have_count(0)
    button(question, "Dismiss").tap()
    expect(question).to_have_count(0)


@pytest.mark.slow
def test_a_model_quizzes_grades_and_replies_with_no_agent_watching(shop, serve, visit, home):
    made_up = {"questions": [written(file=PAYMENT, from_line=400)]}
    sound = Held({"questions": [written(file=PAYMENT)]})
    with ModelServer(Raw(401, "no"), made_up, sound) as model:
        model.configure(home)
        page = visit(serve(shop))
        expect(page.locator("#agent")).to_contain_text("local")
        button(page, "Quiz me").tap()
        button(page.locator(".request"), "Retry").tap()
        assert sound.arrived.wait(30)
        assert_seen(button(page.locator(".request"), "Cancel"))
        assert "400" in model.prompts[-1]
        sound.release()

        question = card(page, "z1:q1")
        model.script({"met": [True, True], "feedback": "Both points."})
        write(question, "Time-outs pass, and declines recur.")
        expect(question.locator(".verdict")).to_have_text("Pass: 2 of 2 points")
        model.script({"reply": "It stands.", "questions": []})
        reply(question, "Is that all?")
        expect(question.locator(".thread")).to_contain_text("It stands.")
        assert queue(shop) == []


@pytest.mark.slow
def test_a_running_call_can_be_cancelled_and_reported(shop, serve, visit, home):
    with ModelServer(stuck := Held()) as model:
        model.configure(home)
        page = visit(serve(shop))
        button(page, "Quiz me").tap()
        assert stuck.arrived.wait(30)
        button(page.locator(".request"), "Cancel").tap()
        expect(button(page, "Quiz me")).to_be_visible()
        assert queue(shop) == []
        from_more(page, "Report a problem")
        sheet(page).get_by_label("What went wrong?").fill("It looked stuck.")
        expect(sheet(page)).to_contain_text("quote")
        with page.expect_download() as download:
            button(sheet(page), "Download the report").tap()
        assert download.value.suggested_filename.endswith(".tar.gz")
        assert download.value.path().read_bytes()[:2] == b"\x1f\x8b"
