import re

import pytest

from reviewtool.review.reviewer import requests
from tests.support import payments
from tests.support.driven import asked, draft, until
from tests.support.models import HANG_UP, Held, Raw


def value(number, **fields):
    """A question whose key is its number, plus 100."""
    prompt = f"In case {number}, how many seconds pass?"
    key = [str(100 + number)]
    return payments.predict(file=payments.PAYMENT, prompt=prompt, answer=key, **fields)


def values(*numbers):
    return draft(*map(value, numbers))


def guessing(*hits):
    """A guesser that gets only the cases with these numbers right."""

    def reply(paper):
        cases = re.findall(r"## Question (\d+).*\n\nIn case (\d+)", paper)
        return {at: str(100 + int(case)) if int(case) in hits else "0" for at, case in cases}

    return reply


def kept(scene, quiz="z1"):
    """Whether each was checked, by its case."""
    questions = scene.review.state().quizzes[quiz].questions
    return {int(re.search(r"\d+", each.question.prompt)[0]): each.checked for each in questions}


@pytest.fixture(autouse=True)
def checking(scene, model, home):
    model.configure(home, blind_check=True)


def test_the_guesser_sees_only_the_paper_and_what_it_gets_right_is_left_out(scene, model):
    model.script(values(1, 2, 3, 4), guessing(2))
    scene.request()
    assert scene.settle() == ()
    paper = model.prompts[1]
    assert "Retry payments that time out" in paper and "In case 4" in paper
    assert not any(part in paper for part in ("uuid4", "Timeout", "101", value(1)["why"]))
    assert kept(scene) == {1: True, 3: True, 4: True}
    assert scene.stored_quiz().model == "local"
    assert "1 question that it guessed" in scene.stored_quiz().note
    assert [call.need for call in scene.calls()] == ["quiz", "blind"]


def test_options_are_marked_as_the_paper_shuffled_them(scene, model):
    def letters(paper, *texts):
        return [re.search(rf"(?m)^(\w)\. {text}", paper)[1] for text in texts]

    def reply(paper):
        ticked = letters(paper, "It sleeps again", "It returns nothing")
        return {"1": ticked, "2": letters(paper, asked()["options"][0])[0]}

    model.script(draft(payments.multi(file=payments.PAYMENT), asked()), reply)
    scene.request(), scene.settle()
    assert (scene.item("z1:q1").question.type, scene.item("z1:q1").checked) == ("choice", True)
    assert len(scene.stored_quiz().questions) == 1


def test_a_decision_and_a_question_with_an_unreadable_guess_stay_unchecked(scene, model):
    model.script(
        draft(value(1, probe="decision"), value(2), value(3)), {"1": "101", "2": {}, "3": 0}
    )
    scene.request(), scene.settle()
    assert kept(scene) == {1: False, 2: False, 3: True}


def test_too_few_survivors_bring_a_second_draft(scene, model):
    model.script(values(1, 2, 3), guessing(1, 2), values(3, 4, 5), guessing())
    scene.request(), scene.settle()
    guessed, survived = model.prompts[2].split("<guessed ")[1].split("<survived ")
    assert ("case 1" in guessed, "case 3" in guessed, "case 3" in survived) == (True, False, True)
    assert "case 1" not in model.prompts[3]
    assert (kept(scene), scene.stored_quiz().note) == ({3: True, 4: True, 5: True}, None)


@pytest.mark.parametrize(
    "then", [[values(4, 5), guessing(4, 5)], [values(4, 5), Raw(500)], [Raw(429)]]
)
def test_the_better_draft_is_kept_and_the_note_says_so(scene, model, then):
    model.script(values(1, 2, 3), guessing(1, 2), *then)
    scene.request()
    assert scene.settle() == ()
    assert kept(scene) == {3: True}
    assert "best draft, less 2 questions that it guessed" in scene.stored_quiz().note


def test_a_replacement_that_is_guessed_twice_is_kept_and_not_called_checked(scene, model):
    scene.quiz(value(1))
    model.script(values(2), guessing(2), values(3), guessing(3))
    requests.rewrite_question(scene.review, scene.locator(), "z1:q1", "harder")
    assert scene.settle() == ()
    assert kept(scene) == {3: False}
    assert "guessed all of its best draft" in scene.stored_quiz().note


@pytest.mark.parametrize("reply", [Raw(429), HANG_UP, "No idea.", {"9": "A"}])
def test_a_failure_of_the_check_loses_no_draft(scene, model, reply):
    model.script(values(1, 2), reply)
    scene.request()
    assert scene.settle() == ()
    assert (kept(scene), len(model.requests)) == ({1: False, 2: False}, 2)
    assert "The blind check failed" in scene.stored_quiz().note


def test_the_check_keeps_within_the_caps(scene, model, home):
    model.configure(home, "[limits]\ncalls_per_question = 1", blind_check=True)
    model.script(values(1), guessing())
    scene.request()
    assert scene.settle() == ()
    assert (kept(scene), len(model.requests)) == ({1: False}, 1)
    assert "(capped)" in scene.stored_quiz().note


def test_cancelling_during_the_check_stores_nothing(scene, model):
    model.script(values(1), held := Held())
    scene.request(), scene.start()
    until(held.arrived.is_set)
    scene.runner.cancel("c1")
    until(lambda: scene.outcomes() == ["ok", "cancelled"])
    assert scene.review.state().quizzes == {}


@pytest.mark.parametrize("on", [True, False])
def test_no_call_is_spent_when_it_is_off_or_nothing_can_be_guessed(scene, model, home, on):
    model.configure(home, blind_check=on)
    model.script(draft(payments.written(file=payments.PAYMENT) if on else value(1)))
    scene.request(), scene.settle()
    assert (len(model.requests), scene.stored_quiz().note) == (1, None)
    assert not scene.item("z1:q1").checked
