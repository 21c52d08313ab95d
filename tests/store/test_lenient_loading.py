"""A record that was once accepted stays, whatever a submission must meet today."""

import pytest

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.review.review import Review
from reviewtool.store.store import Store
from tests.support.payments import choice, comment, quiz, suggestion, written
from tests.support.scene import MemoryReview, Scene

LONG = "x" * (limits.PROSE_CHARS + 1)
DIAGRAMS = ["flowchart TD\n a --> b", "flowchart TD\n b --> a"]


@pytest.fixture
def scene(tmp_path):
    return Scene(MemoryReview(tmp_path))


@pytest.mark.parametrize(
    "questions",
    [
        [choice(prompt=LONG)],
        [choice(why=" ")],
        [choice(quote=LONG)],
        [choice(id="q" * (limits.ID_CHARS + 1))],
        [choice(to_line=limits.LINE_NUMBER + 1)],
        [choice(options=list("abcdefghi"))],
        [choice(options=["same", "same"])],
        [choice(type="diagram", options=["no diagram", "nor this"])],
        [written(rubric=["a point"] * (limits.RUBRIC_POINTS + 1))],
        [choice()] * (limits.QUESTIONS_PER_QUIZ + 1),
    ],
    ids=lambda _: "",
)
def test_a_stored_quiz_that_would_be_refused_today_still_opens(scene, questions):
    with pytest.raises(BadInput):
        scene.quiz(*questions)
    scene.append("quiz.jsonl", quiz(*questions, id="z1"))
    assert scene.review.state().bad_lines == ()
    assert len(scene.placement().questions) == len(questions)


def test_so_do_comments_replies_and_suggestions(scene):
    scene.append("comments.jsonl", comment(id="c1", body=LONG))
    scene.append("replies.jsonl", {"item": "c1", "body": LONG})
    scene.append("suggestions.jsonl", suggestion(id="s1", proposed=suggestion()["original"]))
    assert list(scene.placement().cards) == ["c1", "s1"]
    assert scene.item("c1").thread[0].body == LONG


def test_a_merge_keeps_a_question_that_would_be_refused_today(scene):
    scene.append("quiz.jsonl", quiz(choice(options=list("abcdefghi")), id="z1"))
    scene.quiz(choice(prompt="And then?"), id="z1", merge=True)
    assert [card.item.id for card in scene.placement().questions] == ["z1:q1", "z1:q2"]


def test_a_diagram_is_checked_when_it_is_sent_and_never_again(scene, monkeypatch):
    scene.quiz(choice(type="diagram", options=DIAGRAMS))
    monkeypatch.setattr("reviewtool.records.question.diagram_problem", lambda _: 1 / 0)
    reopened = Review(scene.review.root, Store(scene.review.store.folder))
    assert reopened.state().items["z1:q1"].question.options == tuple(DIAGRAMS)
