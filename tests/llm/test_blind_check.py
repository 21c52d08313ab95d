import json
import re

import pytest

from reviewtool.review.reviewer import requests
from tests.support import payments
from tests.support.driven import asked, draft, until
from tests.support.models import HANG_UP, Held, ModelServer, Raw
from tests.support.scene import Scene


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
    assert scene.stored_quiz().note is None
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


@pytest.mark.parametrize(
    ("wanted", "lines", "cases"), [(0, 1, [2, 4, 5]), (0, 1_001, [2, 4, 5, 6, 7]), (1, 1, [2])]
)
def test_only_the_first_few_that_were_missed_are_asked(scene, model, wanted, lines, cases):
    scene.review.files["rows.txt"] = "", "x\n" * lines
    model.script({**values(*range(1, 9)), "wanted": wanted}, guessing(1, 3))
    scene.request(), scene.settle()
    assert kept(scene) == dict.fromkeys(cases, True)


def test_no_survivor_brings_a_second_draft(scene, model):
    model.script(values(1, 2), guessing(1, 2), values(3, 4), guessing(3))
    scene.request(), scene.settle()
    assert "case 1" in model.prompts[2].split("<guessed ")[1] and "case 1" not in model.prompts[3]
    assert (kept(scene), scene.stored_quiz().note) == ({4: True}, None)


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ([values(1), guessing(1), values(2), guessing(2)], "was guessed without the code"),
        ([values(1), guessing(1), Raw(429)], "was guessed without the code"),
        ([{"questions": [], "nothing_to_ask": "It only renames."}], "It only renames."),
    ],
)
def test_with_nothing_worth_asking_the_model_says_so(scene, model, script, reason):
    model.script(*script)
    scene.request()
    assert (scene.settle(), scene.review.state().quizzes, scene.queued()) == ((), {}, [])
    (said,) = scene.item("c1").thread
    assert said.body.startswith("Nothing here would surprise you.") and reason in said.body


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


def agents_quiz(repo, *flags, questions=None):
    payload = {"questions": questions or values(1, 2, 3, 4)["questions"]}
    return repo.run("quiz", "--file", "-", "--strict", *flags, stdin=payload)


def test_the_named_model_checks_an_agents_quiz(repo, model):
    payments.write_change(repo)
    assert repo.json("blind", "--file", "-", stdin=values(1))["guesser"] == "local"
    unsound = [value(1), value(2, quote="not there")]
    assert agents_quiz(repo, "--keep", "1", questions=unsound).returncode == 2
    assert agents_quiz(repo, "--keep", "1", "--check").returncode == 0
    assert model.requests == []
    model.script(guessing(1))
    assert json.loads(agents_quiz(repo, "--keep", "2").stdout)["guesser"] == "local"
    assert "uuid4" not in model.prompts[0]
    assert kept(Scene.of(repo)) == {2: True, 3: True}
    assert Scene.of(repo).item("z1:q2").guesser == "local"


def test_an_agents_quiz_is_kept_unchecked_if_the_call_fails(repo, model):
    model.script(Raw(429))
    report = json.loads(agents_quiz(payments.write_change(repo), "--keep", "2").stdout)
    assert "The blind check failed" in report["unchecked"]
    assert kept(Scene.of(repo)) == {1: False, 2: False}


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.slow
def test_the_model_that_the_review_is_served_with_comes_before_the_configured_one(
    repo, model, is_named
):
    payments.write_change(repo)
    with ModelServer(guessing(1)) as other:
        repo.run("serve", "--background", "--no-open", "--agent", other.url if is_named else "none")
        try:
            agents_quiz(repo, "--keep", "1")
        finally:
            repo.run("stop")
    assert (kept(Scene.of(repo)), model.requests) == ({2: True} if is_named else {1: False}, [])
