"""The types that reviewtool marks by itself, and the reviewer's steps beyond an answer."""

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.base.errors import BadInput
from reviewtool.review.agent import replies, shown
from reviewtool.review.output.markdown import export_markdown
from reviewtool.review.reviewer import answers, comments
from reviewtool.review.reviewer.explanation import explain
from reviewtool.review.reviewer.rows import pick_row
from reviewtool.review.reviewer.scorecard import scorecard_comment
from tests.support.payments import NOTES, PAYMENT, locate, multi, predict, quiz

FIRST = {"revision": 1, "attempt": 1}


def row(line, side="new", file=PAYMENT):
    return Anchor(file=file, side=side, from_line=line)


def results(scene):
    return [each["result"] for each in scene.status()["quizzes"][0]["questions"]]


def test_each_is_marked_at_once_held_in_an_exam_and_can_be_retaken(scene):
    scene.quiz(predict(), multi(), locate(), strict=True)
    ids = ["z1:q1", "z1:q2", "z1:q3"]
    for id, given in zip(ids, ["3", [0], row(16)], strict=True):
        scene.answer(id, given)
        scene.answer(id, given)
    assert (results(scene), scene.queued()) == (["wrong", "partial", "wrong"], [])
    exported = export_markdown(scene.placement())
    for key in ("`7`", "> It sleeps again\n\n> It returns nothing", f"`{PAYMENT}:14`"):
        assert f"**Right answer**\n\n{key}" in exported
    answers.retake(scene.review, ids)
    answers.set_exam(scene.review, True)
    for id, given in zip(ids, ["7.0", [2, 0], row(14)], strict=True):
        scene.answer(id, given)
    assert results(scene) == ["pending"] * 3
    assert "**Why**" not in export_markdown(scene.placement())
    answers.hand_in(scene.review)
    assert results(scene) == ["right"] * 3
    published = scorecard_comment(scene.placement())
    assert "3 of 3 right" in published and ":14`" not in published
    assert shown.show(scene.review, "z1:q3")["answers"][0]["line"]["line"] == 16


def test_a_miss_that_meant_the_same_is_graded_by_the_agent_or_by_oneself(scene):
    scene.quiz(predict(), predict(), predict())
    for id, text in [("z1:q1", "seven"), ("z1:q2", "7 secs"), ("z1:q3", "7")]:
        scene.answer(id, text)
    for _ in range(2):
        answers.dispute(scene.review, "z1:q1", **FIRST)
    with pytest.raises(BadInput, match="that missed"):
        answers.dispute(scene.review, "z1:q3", **FIRST)
    (entry,) = scene.watch()["queue"]
    assert (entry["need"], entry["body"], len(entry["rubric"])) == ("grade", "seven", 1)
    assert results(scene) == ["pending", "wrong", "right"]
    replies.grade(scene.review, "z1:q1", {"met": [True]})
    answers.self_grade(scene.review, "z1:q2", met=[True], **FIRST)
    assert (results(scene), scene.queued()) == (["right"] * 3, [])
    assert scene.placement().score.self_graded == 1


def test_a_locate_question_sits_at_the_foot_of_the_review_whatever_the_quizs_file(scene):
    (report,) = scene.quiz(locate())["questions"]
    assert (report["grounding"], report["file"]) == ("ok", None)
    assert (report["target"][0]["grounding"], report["target"][0]["from_line"]) == ("ok", 14)
    assert scene.placement().cards["z1:q1"].slot.file is None


def test_a_false_target_makes_the_question_ungrounded_without_telling_the_page_where(scene):
    false = locate(target=[{"quote": "key=uuid4()"}, {"quote": "refund(card)"}])
    with pytest.raises(BadInput, match="ungrounded: target: "):
        scene.quiz(false, strict=True)
    scene.quiz(false)
    card = scene.placement().cards["z1:q1"]
    assert (card.position.grounding, card.counts) == ("ungrounded", False)
    assert "refund" not in card.position.stamp.reason and card.position.file is None


@pytest.mark.parametrize(
    ("target", "picked", "expected"),
    [
        (
            [{"quote": "ATTEMPTS = 3"}, {"file": NOTES, "quote": "retried"}],
            row(3, file=NOTES),
            "right",
        ),
        ({"quote": "ATTEMPTS = 3"}, row(3, file=NOTES), "wrong"),
        ({"from_line": 12, "to_line": 14, "quote": "try:"}, row(12), "right"),
        ({"side": "old", "quote": "return post(card, cents)"}, row(7, "old"), "right"),
        ({"side": "old", "quote": "return post(card, cents)"}, row(7), "wrong"),
        ({"side": "old", "quote": "def charge"}, row(11), "right"),
        ({"quote": "cents + 4"}, row(27, "old"), "right"),
    ],
)
def test_a_row_is_right_if_it_is_in_any_target_by_either_of_its_numbers(
    scene, target, picked, expected
):
    scene.quiz(locate(target=target), strict=True)
    scene.answer("z1:q1", picked)
    assert results(scene) == [expected]


def test_a_target_and_a_pick_both_follow_edits(scene):
    scene.quiz(locate(), locate())
    scene.quiz(predict(), id="z1", merge=True)
    seen = scene.review.change()
    scene.review.edit("import time\n", "import os\nimport time\n")
    scene.answer("z1:q1", row(15))
    answers.answer(scene.review, "z1:q2", row=pick_row(seen, row(14), scene.locator()), **FIRST)
    assert results(scene)[:2] == ["right", "right"]
    scene.review.edit("key=uuid4()", "key=key")
    position = scene.placement().cards["z1:q1"].position
    assert (position.freshness, position.code) == ("outdated", ())


def test_a_locate_question_appended_by_hand_is_grounded_against_the_live_diff(scene):
    scene.append("quiz.jsonl", quiz(locate(), id="z1"))
    scene.answer("z1:q1", row(14))
    assert results(scene) == ["right"]


def test_an_objection_is_a_comment_on_the_questions_lines(scene):
    scene.quiz(locate())
    with pytest.raises(BadInput, match="Answer the question first"):
        comments.object_to(scene.review, scene.locator(), "z1:q1", "One key, please.")
    scene.answer("z1:q1", row(14))
    for _ in range(2):
        comments.object_to(scene.review, scene.locator(), "z1:q1", "One key, please.", key="k")
    (entry,) = scene.watch()["queue"]
    assert (entry["need"], entry["body"], entry["from_line"]) == ("comment", "One key, please.", 14)
    assert entry["question"]["prompt"] == locate()["prompt"]


def test_an_explanation_is_graded_and_can_be_given_again(scene):
    for _ in range(2):
        id = explain(scene.review, "It retries.")
    (entry,) = scene.watch()["queue"]
    assert (entry["id"], entry["need"], entry["body"]) == (id, "grade", "It retries.")
    assert entry["question"]["explain_back"]
    replies.grade(scene.review, id, {"met": [True, False, True], "feedback": "And the key?"})
    assert explain(scene.review, "It retries, and can charge twice.") == id
    assert [each.result for each in scene.item(id).attempts] == ["partial", "pending"]
