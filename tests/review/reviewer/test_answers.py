import json

import pytest

from reviewtool.base.errors import BadInput
from reviewtool.review.agent import replies, shown
from reviewtool.review.reviewer import answers, verdicts
from tests.support.payments import REFERENCE, choice, written

COUNTS = ("score", "first_score", "total", "answered", "taken")


def counts(scene):
    return tuple(scene.status()["quizzes"][0][name] for name in COUNTS)


def results(scene):
    return [question["result"] for question in scene.status()["quizzes"][0]["questions"]]


def test_taken_tells_never_opened_from_all_wrong(scene):
    scene.quiz()
    assert counts(scene) == (0, 0, 1, 0, False)
    scene.answer("z1:q1", 0)
    assert counts(scene) == (0, 0, 1, 1, True)


def test_ungrounded_and_withdrawn_questions_are_in_no_count(scene):
    scene.quiz(choice(), choice(quote="not there"), choice(), choice(kind="file"))
    for id in ("z1:q1", "z1:q2", "z1:q3"):
        scene.answer(id, 1)
    replies.withdraw(scene.review, ["z1:q3"])
    assert counts(scene) == (1, 1, 2, 1, True)
    score = scene.placement().score
    assert (score.right, score.total, score.answered) == (1, 2, 1)


def test_an_answer_is_never_overwritten_and_a_retake_is_a_new_attempt(scene):
    scene.quiz()
    scene.answer("z1:q1", 0)
    scene.answer("z1:q1", 0)
    with pytest.raises(BadInput, match="that answer stands"):
        scene.answer("z1:q1", 1)
    answers.retake(scene.review, ["z1:q1"])
    assert counts(scene) == (0, 0, 1, 0, True)
    scene.answer("z1:q1", 1)
    assert counts(scene) == (1, 0, 1, 1, True)

    stored = [json.loads(line) for line in scene.review.store.answers.path.read_text().splitlines()]
    fields = ("v", "quiz_id", "question_id", "revision", "attempt", "choice")
    assert [tuple(answer[name] for name in fields) for answer in stored] == [
        (1, "z1", "q1", 1, 1, 0),
        (1, "z1", "q1", 1, 2, 1),
    ]
    assert all(answer["at"] for answer in stored)


def test_an_answer_to_a_question_that_was_revised_meanwhile_is_refused(scene):
    scene.quiz()
    scene.quiz(choice(id="q1", answer=0), id="z1")
    with pytest.raises(BadInput, match="has changed"):
        answers.answer(scene.review, "z1:q1", revision=1, attempt=1, positions=[0])


@pytest.mark.parametrize("positions", [[], [-1], [3], [0, 1]])
def test_an_option_that_is_not_there_is_refused(scene, positions):
    scene.quiz()
    with pytest.raises(BadInput, match="Pick "):
        answers.answer(scene.review, "z1:q1", revision=1, attempt=1, positions=positions)


@pytest.mark.parametrize(("key", "result"), [(True, "right"), (False, "wrong")])
def test_true_is_the_first_option_of_a_true_false_question(scene, key, result):
    question = choice(type="true-false", answer=key)
    del question["options"]
    scene.quiz(question)
    answers.answer(scene.review, "z1:q1", revision=1, attempt=1, positions=[0])
    assert results(scene) == [result]


def test_certain_but_wrong_is_called_out(scene):
    scene.quiz(choice(), choice(), choice())
    scene.answer("z1:q1", 0, "certain")
    scene.answer("z1:q2", 0, "guessing")
    questions = scene.watch()["quizzes"][0]["questions"]
    assert [(each["confidence"], each["certain_but_wrong"]) for each in questions] == [
        ("certain", True),
        ("guessing", False),
        (None, False),
    ]


@pytest.mark.parametrize(
    "hand_in",
    [
        answers.hand_in,
        lambda review: answers.set_exam(review, False),
        lambda review: verdicts.finish(review, "approved"),
    ],
)
def test_an_exam_holds_every_verdict_until_it_is_handed_in(scene, hand_in):
    scene.quiz(choice(), written())
    answers.set_exam(scene.review, True)
    scene.answer("z1:q1", 1)
    scene.answer("z1:q2", "It may pass.")
    replies.grade(scene.review, "z1:q2", {"met": [True, False]})
    answers.retake(scene.review, ["z1:q1"])
    with pytest.raises(BadInput):
        answers.self_grade(scene.review, "z1:q2", revision=1, attempt=1, met=[True, True])
    assert (results(scene), counts(scene)) == (["pending", "pending"], (0, 0, 2, 2, True))
    hand_in(scene.review)
    assert results(scene) == ["right", "partial"]


def test_a_written_answer_is_queued_with_its_question_and_rubric(scene):
    scene.quiz(written())
    scene.answer("z1:q1", "It may pass.")
    (entry,) = scene.watch()["queue"]
    assert (entry["need"], entry["answer"]["text"]) == ("grade", "It may pass.")
    assert entry["rubric"] == written()["rubric"]
    assert results(scene) == ["pending"]


@pytest.mark.parametrize(
    ("met", "verdict", "result"),
    [
        ([True, True], "pass", "right"),
        ([False, True], "partial", "partial"),
        ([False, False], "fail", "wrong"),
    ],
)
def test_the_tool_computes_the_verdict_and_only_a_pass_scores(scene, met, verdict, result):
    scene.quiz(written())
    scene.answer("z1:q1", "It may pass.")
    assert replies.grade(scene.review, "z1:q1", {"met": met})["verdict"] == verdict
    assert (results(scene), counts(scene)[0], scene.queued()) == ([result], verdict == "pass", [])


@pytest.mark.parametrize(
    ("id", "grade", "problem"),
    [
        ("z1:q1", {"met": [True]}, "give 2 flags"),
        ("z1:q1", {"met": [True, True], "verdict": "pass"}, "verdict: is not a field"),
        ("z1:q2", {"met": [True, True]}, "no answer to grade"),
        ("z1:q3", {"met": [True, True]}, "needs no grade"),
    ],
)
def test_a_grade_that_does_not_fit_is_refused(scene, id, grade, problem):
    scene.quiz(written(), written(), choice())
    scene.answer("z1:q1", "It may pass.")
    with pytest.raises(BadInput, match=problem):
        replies.grade(scene.review, id, grade)
    assert scene.queued() == [("z1:q1", "grade")]


def test_the_reference_is_removed_from_feedback_before_it_is_stored(scene):
    scene.quiz(written(type="code", reference=REFERENCE))
    scene.answer("z1:q1", "pass")
    replies.grade(scene.review, "z1:q1", {"met": [False, False], "feedback": f"Try:{REFERENCE}!"})
    assert shown.show(scene.review, "z1:q1")["answers"][0]["feedback"] == "Try:[…]!"
    assert "uuid4" not in scene.review.store.agent_marks.path.read_text()


def test_marking_oneself_is_recorded_as_self_graded(scene):
    scene.quiz(written())
    scene.answer("z1:q1", "It may pass.")
    answers.self_grade(scene.review, "z1:q1", revision=1, attempt=1, met=[True, True])
    (question,) = scene.status()["quizzes"][0]["questions"]
    assert (question["result"], question["self_graded"], scene.queued()) == ("right", True, [])


def test_a_late_grade_goes_to_the_answer_that_the_agent_was_shown(scene):
    scene.quiz(written())
    scene.answer("z1:q1", "No idea.")
    scene.watch()
    answers.self_grade(scene.review, "z1:q1", revision=1, attempt=1, met=[False, False])
    answers.retake(scene.review, ["z1:q1"])
    scene.answer("z1:q1", "It may pass.")
    outcome = replies.grade(scene.review, "z1:q1", {"met": [False, False]})
    assert (outcome["attempt"], outcome["still_queued"]) == (1, ["z1:q1"])
    assert results(scene) == ["pending"]


def test_the_navigator_runs_over_every_quiz_that_is_not_withdrawn_or_put_away(scene):
    for _ in range(4):
        scene.quiz()
    replies.withdraw(scene.review, ["z1"])
    answers.put_away(scene.review, "z3", True)
    numbered = [(card.number, card.item.id) for card in scene.placement().questions]
    assert numbered == [(1, "z2:q1"), (2, "z4:q1")]


def test_a_grade_does_not_land_on_an_unseen_answer_to_a_revision(scene):
    scene.quiz(written())
    scene.answer("z1:q1", "The first answer.")
    scene.watch()
    scene.quiz(written(id="q1", prompt="Why this error alone?"), id="z1")
    scene.answer("z1:q1", "The second answer.")
    with pytest.raises(BadInput, match="answered anew"):
        replies.grade(scene.review, "z1:q1", {"met": [True, True]})
    scene.watch()
    assert replies.grade(scene.review, "z1:q1", {"met": [True, True]})["verdict"] == "pass"
