import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.base.errors import BadInput
from reviewtool.review.agent import replies, shown
from reviewtool.review.output.markdown import export_markdown
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.spoilers import readable
from reviewtool.review.reviewer import answers
from reviewtool.review.reviewer.explanation import explain
from reviewtool.review.reviewer.scorecard import scorecard_comment
from tests.support.payments import NOTES, PAYMENT, choice, locate, predict, written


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
    placement = scene.placement()
    assert (placement.score.right, placement.score.total) == (1, 1)
    for text in (export_markdown(placement), scorecard_comment(placement)):
        assert "1 of 1 right" in text
    assert "1 answer in a quiz that was put away" in scorecard_comment(placement)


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


def freshness(scene):
    return [each["freshness"] for each in scene.status()["quizzes"][0]["questions"]]


def test_an_edit_to_what_a_question_cites_in_see_outdates_it_even_if_it_is_sent_again(scene):
    question = predict(id="q1", see=[{"file": PAYMENT, "quote": "ATTEMPTS = 3"}])
    scene.quiz(question, id="z1")
    scene.review.edit("import time", "import os\nimport time")
    assert freshness(scene) == ["moved"]
    scene.review.edit("ATTEMPTS = 3", "ATTEMPTS = 4")
    scene.answer("z1:q1", "15", "certain")
    scene.quiz(question, id="z1")
    assert freshness(scene) == ["outdated"]
    assert (scene.placement().score.total, scene.placement().score.certain_but_wrong) == (0, 0)


def test_a_question_on_a_whole_file_is_outdated_by_an_edit_to_that_file_alone(scene):
    whole = {"kind": "file", "from_line": None, "to_line": None}
    scene.quiz(*(choice(**whole, file=file) for file in (PAYMENT, NOTES, "README.md", None)))
    scene.review.edit("ATTEMPTS = 3", "ATTEMPTS = 4")
    assert freshness(scene) == ["outdated", "current", "current", "current"]
    scene.review.files["README.md"] = "# Shop\n", "# Shop\n\nIt retries.\n"
    assert freshness(scene) == ["outdated", "current", "outdated", "current"]


@pytest.mark.parametrize(
    ("again", "first_score"),
    [
        (predict(prompt="Each attempt times out at once. How many seconds does it wait?"), 0),
        (predict(prompt="Put another way: for how long is checkout stuck?"), 0),
        (predict(answer="7.0"), 0),
        (predict(answer=3), 1),  # the key was wrong
        (predict(prompt="How many keys are made in all?", answer=3), 1),
    ],
)
def test_the_first_attempt_stands_unless_the_key_that_was_shown_is_of_no_help(
    scene, again, first_score
):
    scene.quiz(predict())
    scene.answer("z1:q1", "1")
    scene.quiz({**again, "id": "q1"}, id="z1", merge=True)
    scene.answer("z1:q1", str(again["answer"]))
    (quiz,) = scene.status()["quizzes"]
    assert (quiz["score"], quiz["first_score"]) == (1, first_score)


@pytest.mark.parametrize(
    ("options", "answer", "first_score"),
    [
        (["The retry is ignored", "The card never pays twice", "The money is refunded"], 1, 0),
        (["It is charged twice", "It is refunded", "The retry is ignored"], 0, 0),
        (["The retry is ignored", "The card pays twice", "The money is refunded"], 2, 1),
        (["The card is charged twice", "Nothing happens", "The money is refunded"], 1, 1),
        (["The card pays twice", "The retry is ignored", "The money is refunded"], 1, 1),
        (["The card pays twice", "The retry is ignored", "The money is refunded"], 0, 0),
        (["Nothing happens", "The card pays twice", "It is refunded"], 1, 0),
    ],
)
def test_a_miss_stands_if_it_is_still_wrong_and_no_option_changed_sides(
    scene, options, answer, first_score
):
    scene.quiz(choice())
    scene.answer("z1:q1", 0)
    scene.quiz(choice(id="q1", options=options, answer=answer), id="z1", merge=True)
    scene.answer("z1:q1", answer)
    (quiz,) = scene.status()["quizzes"]
    assert (quiz["score"], quiz["first_score"]) == (1, first_score)


@pytest.mark.parametrize(
    ("before", "after", "first_score"),
    [
        (predict(), predict(answer=[7, "seven"]), 0),
        (predict(), predict(answer=[7, "Six"]), 1),
        (predict(answer="Six", exact=True), predict(answer="Six"), 1),
    ],
)
def test_a_typed_miss_stands_unless_a_new_spelling_accepts_it(scene, before, after, first_score):
    scene.quiz(before)
    scene.answer("z1:q1", "six")
    scene.quiz(after | {"id": "q1"}, id="z1", merge=True)
    scene.answer("z1:q1", str(scene.item("z1:q1").question.answer[0]))
    score = scene.placement().score
    assert (score.right, score.right_at_first, score.lapsed) == (1, first_score, first_score)


def test_a_new_explanation_changes_no_result(scene):
    scene.quiz(choice())
    scene.answer("z1:q1", 0)
    scene.quiz(choice(id="q1", why="The key differs each time."), id="z1", merge=True)
    assert (scene.item("z1:q1").result, scene.item("z1:q1").first_result) == ("wrong", "wrong")


def test_a_miss_at_a_line_to_find_stands_if_the_line_is_only_quoted_otherwise(scene):
    scene.quiz(locate())
    scene.answer("z1:q1", Anchor(file=PAYMENT, from_line=8))
    scene.quiz(locate(id="q1", target={"quote": "return post(card, cents, key"}), id="z1")
    scene.answer("z1:q1", Anchor(file=PAYMENT, from_line=14))
    (quiz,) = scene.status()["quizzes"]
    assert (quiz["score"], quiz["first_score"]) == (1, 0)


def test_a_first_grade_does_not_stand_once_the_rubric_is_corrected(scene):
    for rubric, met in (("A time-out would recur", False), ("A time-out may pass", True)):
        scene.quiz(written(id="q1", rubric=[rubric]), id="z1")
        scene.answer("z1:q1", "It may pass.")
        replies.grade(scene.review, "z1:q1", {"met": [met]})
    assert scene.status()["quizzes"][0]["first_score"] == 1


def test_a_first_attempt_at_a_line_to_find_does_not_stand_once_the_target_is_corrected(scene):
    picked = Anchor(file=PAYMENT, quote="key=uuid4()", from_line=14)
    scene.quiz(locate(target={"quote": "ATTEMPTS = 3"}))
    scene.answer("z1:q1", picked)
    scene.quiz(locate(id="q1"), id="z1", merge=True)
    scene.answer("z1:q1", picked)
    (quiz,) = scene.status()["quizzes"]
    assert (quiz["score"], quiz["first_score"]) == (1, 1)


def test_an_explanation_corrected_before_its_grade_is_one_attempt(scene):
    id = explain(scene.review, "It retires.")
    scene.watch()
    explain(scene.review, "It retries.")
    with pytest.raises(BadInput, match="was corrected"):
        replies.grade(scene.review, id, {"met": [False] * 3})
    assert [entry["body"] for entry in scene.watch()["queue"]] == ["It retries."]
    replies.grade(scene.review, id, {"met": [True] * 3})
    assert len(scene.item(id).attempts) == 1
    assert scene.status()["quizzes"][0]["first_score"] == 1


def test_a_line_to_find_and_an_explanation_come_after_the_code_and_shift_no_number(scene):
    report = scene.quiz(choice(), locate())
    assert [each["grounding"] for each in report["questions"]] == ["ok", "ok"]
    explain(scene.review, "It retries.")
    cards = scene.placement().questions
    assert [card.item.id for card in cards] == ["z1:q1", "z1:q2", "e1:q1"]
    assert cards[1].position.grounding == "ok"


@pytest.mark.parametrize(
    ("steps", "lapsed"),
    [
        ("fix correct", 1),
        ("fix correct answer", 1),
        ("fix correct withdraw", 1),
        ("retake fix", 1),
        ("retake put-away", 1),
        ("reword fix", 1),
        ("reword withdraw", 1),
        ("reword", 0),
        ("retake", 0),
        ("put-away", 0),
    ],
)
def test_a_miss_that_leaves_the_score_is_still_told(scene, steps, lapsed):
    def send(**fields):
        scene.quiz(predict(id="q1", from_line=8, to_line=8, **fields), id="z1")

    actions = {
        "fix": lambda: scene.review.edit("ATTEMPTS = 3", "ATTEMPTS = 4"),
        "correct": lambda: send(answer=15),
        "reword": lambda: send(prompt="For how many seconds is checkout stuck?"),
        "answer": lambda: scene.answer("z1:q1", "15"),
        "retake": lambda: answers.retake(scene.review, ["z1:q1"]),
        "put-away": lambda: answers.put_away(scene.review, "z1", True),
        "withdraw": lambda: replies.withdraw(scene.review, ["z1"]),
    }
    send()
    scene.answer("z1:q1", "1")
    for step in steps.split():
        actions[step]()
    assert scene.placement().score.lapsed == lapsed


def test_a_repeated_grade_does_not_overrule_the_reviewers_own_mark(scene):
    scene.quiz(written())
    scene.answer("z1:q1", "It may pass.")
    first = replies.grade(scene.review, "z1:q1", {"met": [True, False]})
    answers.self_grade(scene.review, "z1:q1", revision=1, attempt=1, met=[True, True])
    assert replies.grade(scene.review, "z1:q1", {"met": [True, False]}) == first
    assert scene.item("z1:q1").result == "right"
