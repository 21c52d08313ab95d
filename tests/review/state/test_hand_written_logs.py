import pytest

from reviewtool.base.errors import ReviewError
from reviewtool.review.agent.edits import mark_edits
from reviewtool.review.output.table import summary
from tests.support.payments import choice, quiz, suggestion


def test_a_quiz_appended_by_hand_is_grounded_against_the_live_diff(scene):
    scene.append("quiz.jsonl", quiz(choice(quote="key=uuid4()"), choice(to_line=900), id="mine"))
    questions = scene.status()["quizzes"][0]["questions"]
    assert [(each["id"], each["grounding"]) for each in questions] == [
        ("mine:q1", "ok"),
        ("mine:q2", "ungrounded"),
    ]
    scene.answer("mine:q1", 1)
    assert scene.placement().score.right == 1
    scene.review.edit("key=uuid4()", "key=key")
    assert scene.placement().cards["mine:q1"].position.grounding == "ungrounded"


def test_the_last_record_of_an_id_wins_and_an_old_answer_does_not_count_for_it(scene):
    scene.quiz()
    scene.answer("z1:q1", 1)
    scene.append("quiz.jsonl", quiz(choice(id="q1", prompt="And now?"), id="z1"))
    item = scene.item("z1:q1")
    assert (item.question.prompt, item.revision, item.result) == ("And now?", 2, "unanswered")


def test_a_quiz_appended_by_hand_closes_the_request_that_it_names(scene):
    scene.append("quiz.jsonl", quiz(id="mine", request=scene.request()))
    assert scene.queued() == []


def test_a_suggestion_appended_by_hand_can_be_accepted_and_applied(scene):
    scene.append("suggestions.jsonl", suggestion(id="mine"))
    scene.decide("mine", "accepted")
    scene.review.edit(suggestion()["original"], suggestion()["proposed"])
    mark_edits(scene.review, ["mine"], "applied")
    card = scene.placement().cards["mine"]
    assert (card.item.status, card.slot.line) == ("applied", 17)


def test_an_answer_appended_by_hand_counts_if_it_fits_its_question(scene):
    scene.quiz(choice(), choice())
    scene.append("quiz-answers.jsonl", {"quiz_id": "z1", "question_id": "q1", "choice": 1})
    scene.append("quiz-answers.jsonl", {"quiz_id": "z1", "question_id": "q2", "choice": 7})
    assert [scene.item(id).result for id in ("z1:q1", "z1:q2")] == ["right", "unanswered"]


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        ('{"id": "z1", "questi', "it is not JSON"),
        ("[1, 2]", "must be an object"),
        (quiz(choice(answer=9), id="z1"), "question 1: answer: must be an index"),
        (quiz(choice(id="a"), choice(id="a"), id="z1"), "two questions have the same id"),
        (quiz(id="z1", stamps={"q1": {"grounding": "ok"}}), "an ok stamp needs a file"),
        (quiz(id="z1", stamps={"q1": {"grounding": "ok", "file": "a.png"}}), "lines or an area"),
    ],
)
def test_a_bad_line_is_skipped_and_reported_and_the_rest_still_shows(scene, line, problem):
    scene.quiz()
    scene.append("quiz.jsonl", line)
    scene.quiz()
    report = scene.watch()
    assert [each["total"] for each in report["quizzes"]] == [1, 1]
    (reported,) = report["problems"]
    assert reported.startswith("quiz.jsonl line 2 was skipped") and problem in reported
    assert reported in summary("retry", scene.placement())


def test_a_record_from_a_newer_version_stops_every_write(scene):
    scene.quiz()
    scene.append("quiz.jsonl", {"v": 2})
    before = scene.files_on_disk()
    with pytest.raises(ReviewError, match="Upgrade"):
        scene.quiz()
    assert scene.files_on_disk() == before
