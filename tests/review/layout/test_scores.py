import pytest

from reviewtool.review.agent import replies, shown
from reviewtool.review.output.markdown import export_markdown
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.spoilers import readable
from reviewtool.review.reviewer import answers
from reviewtool.review.reviewer.scorecard import scorecard_comment
from tests.support.payments import choice, written


def test_an_outdated_question_is_in_no_count_until_its_code_is_back(scene):
    scene.quiz(choice(from_line=8, to_line=8), choice())
    scene.review.edit("ATTEMPTS = 3", "ATTEMPTS = 5")
    scene.answer("z1:q1", 0, "certain")
    scene.answer("z1:q2", 1)
    (quiz,) = scene.status()["quizzes"]
    assert [quiz[name] for name in ("score", "total", "answered", "outdated")] == [1, 1, 1, 1]
    assert not quiz["questions"][0]["certain_but_wrong"]
    placement = scene.placement()
    assert presenter(placement.cards["z1:q1"]).status == "Outdated"
    for text in (scorecard_comment(placement), export_markdown(placement)):
        assert "1 of 1 right" in text and "wrong" not in text
    assert "Not counted, since the code changed: 1 question." in scorecard_comment(placement)
    scene.review.edit("ATTEMPTS = 5", "ATTEMPTS = 3")
    assert (scene.placement().score.total, scene.placement().score.certain_but_wrong) == (2, 1)


def test_a_self_mark_stays_labelled_and_erases_neither_feedback_nor_the_first_result(scene):
    scene.quiz(written())
    scene.answer("z1:q1", "It may pass.")
    replies.grade(scene.review, "z1:q1", {"met": [True, False], "feedback": "And a decline?"})
    answers.self_grade(scene.review, "z1:q1", revision=1, attempt=1, met=[True, True])
    assert shown.show(scene.review, "z1:q1")["answers"][0]["feedback"] == "And a decline?"
    assert "And a decline?" in export_markdown(scene.placement())
    answers.retake(scene.review, ["z1:q1"])
    (quiz,) = scene.status()["quizzes"]
    assert (quiz["first_score"], quiz["questions"][0]["self_graded"]) == (0, True)
    assert scene.placement().score.self_graded == 1


def test_what_was_taken_is_told_when_every_quiz_is_put_away(scene):
    scene.quiz(choice(), choice())
    scene.quiz()
    scene.answer("z1:q1", 1)
    for id in ("z1", "z2"):
        answers.put_away(scene.review, id, True)
    taken = scene.placement().taken
    assert (taken.right, taken.total) == (1, 2)
    assert "Score: 1 of 2 right" in export_markdown(scene.placement())


def test_the_agent_is_told_of_an_exam_until_it_is_handed_in(scene):
    scene.quiz()
    assert "exam" not in scene.watch()
    answers.set_exam(scene.review, True)
    scene.answer("z1:q1", 1)
    assert scene.watch()["exam"] is True
    answers.hand_in(scene.review)
    assert "exam" not in scene.status()


IN_DIFF = "return post(card, cents, key=uuid4())"
IN_ANSWER = "if attempt < ATTEMPTS - 1: time.sleep(1)"
SECRET = "raise Timeout(card) from last_failure_seen"


@pytest.mark.parametrize(
    ("prose", "read"),
    [
        (f"Keep {IN_DIFF} as it is.", f"Keep {IN_DIFF} as it is."),
        (f"You wrote `{IN_ANSWER}`.", f"You wrote `{IN_ANSWER}`."),
        (f"Add `{SECRET}`.", "Add `[…]`."),
    ],
)
def test_only_what_the_reviewer_cannot_read_elsewhere_is_cut(scene, prose, read):
    scene.quiz(written(type="code", reference=f"  {IN_DIFF}\n{IN_ANSWER}\n{SECRET}"))
    scene.answer("z1:q1", IN_ANSWER)
    assert readable(scene.item("z1:q1"), prose) == read
