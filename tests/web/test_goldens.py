"""Cards as the server renders them."""

import re
from html import unescape

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.review.agent import replies
from reviewtool.review.agent.submissions import submit_suggestions
from reviewtool.review.reviewer import answers
from reviewtool.web.app import ReviewApp
from reviewtool.web.live import LiveReview
from tests.support.goldens import assert_golden
from tests.support.payments import (
    NOTES,
    PAYMENT,
    REFERENCE,
    choice,
    locate,
    multi,
    predict,
    suggestion,
    written,
)
from tests.support.scene import MemoryReview, Scene
from tests.web.page import admitted

TRUE_FALSE = {name: value for name, value in choice(type="true-false").items() if name != "options"}
DIAGRAMS = ["flowchart TD\n  Pay --> Retry", "flowchart TD\n  Pay --> Refund"]
QUESTIONS = {
    "choice": choice(),
    "absent": choice(kind="file", from_line=None, to_line=None),
    "ungrounded": choice(from_line=210, to_line=214),
    "true-false": TRUE_FALSE | {"answer": True},
    "diagram": choice(type="diagram", options=DIAGRAMS),
    "predict": predict(),
    "multi": multi(),
    "locate": locate(),
    "open": written(),
    "code": written(type="code", language="python", hints=["Move the key."], reference=REFERENCE),
}


@pytest.fixture
def scene(tmp_path):
    return Scene(MemoryReview(tmp_path))


def fetched(scene, *paths):
    app = ReviewApp(LiveReview(scene.review))
    try:
        return "".join(admitted(app).get(path).raise_for_status().text for path in paths)
    finally:
        app.state.live.close()


def card_of(scene):
    (card,) = re.findall(r"(?s)<article.*?</article>", fetched(scene, "/"))
    card = re.sub(r'datetime="[^"]+"', 'datetime=""', card)
    return "".join(f"{line.strip()}\n" for line in card.splitlines() if line.strip())


@pytest.mark.parametrize("name", QUESTIONS)
def test_golden_of_an_unanswered_question(scene, name):
    scene.quiz(QUESTIONS[name])
    assert_golden(f"cards/question-{name}.html", card_of(scene))


def test_golden_of_an_answered_question_with_a_thread(scene):
    scene.quiz()
    scene.answer("z1:q1", 0, "certain")
    scene.say("z1:q1")
    replies.reply(scene.review, "z1:q1", "Yes: see `key`.")
    assert_golden("cards/question-answered.html", card_of(scene))


MISSES = {"predict": "3", "multi": [0, 1], "locate": Anchor(file=PAYMENT, from_line=16)}


@pytest.mark.parametrize("name", MISSES)
def test_golden_of_a_miss(scene, name):
    scene.quiz(QUESTIONS[name])
    scene.answer("z1:q1", MISSES[name])
    assert_golden(f"cards/question-{name}-missed.html", card_of(scene))


def test_golden_of_a_graded_question(scene):
    scene.quiz(written())
    scene.answer("z1:q1", "Time-outs pass.")
    replies.grade(scene.review, "z1:q1", {"met": [True, False], "feedback": "And declines?"})
    assert_golden("cards/question-graded.html", card_of(scene))


def test_golden_of_an_outdated_comment(scene):
    scene.comment()
    scene.review.edit("ATTEMPTS = 3", "ATTEMPTS = 5")
    assert_golden("cards/comment-outdated.html", card_of(scene))


def test_golden_of_a_suggestion_that_inserts_a_line(scene):
    submit_suggestions(scene.review, [suggestion(proposed="    log(card)\n    return None")])
    assert_golden("cards/suggestion.html", card_of(scene))


@pytest.mark.parametrize("exam", [False, True])
def test_nothing_sent_before_the_verdict_depends_on_the_key(tmp_path, exam):
    def everything_sent(key):
        scene = Scene(MemoryReview(tmp_path / str(key) / "shop"))
        secret = {"why": f"Because of {key}."}
        scene.quiz(
            choice(answer=key, **secret),
            TRUE_FALSE | {"answer": bool(key), **secret},
            written(type="code", rubric=[f"Point {key}"], reference=f"x = {key}", **secret),
            predict(answer=["3", "words"][key], exact=bool(key), **secret),
            multi(answer=[[0, 1], [2]][key], **secret),
            locate(
                target=[{"quote": "time.sleep"}, {"file": NOTES, "quote": "retried"}][key], **secret
            ),
        )
        if exam:
            answers.set_exam(scene.review, True)
            for id, given in (("z1:q1", 0), ("z1:q2", 0), ("z1:q3", "x = 2")):
                scene.answer(id, given)
            for number, given in enumerate(MISSES.values(), 4):
                scene.answer(f"z1:q{number}", given)
            replies.grade(scene.review, "z1:q3", {"met": [bool(key)]})
        sheets = ("overview", "comments", "finish", "agent", "export", "publish", "next", "tree")
        sent = unescape(fetched(scene, "/", *(f"/ui/{name}" for name in sheets)))
        return re.sub(r'<html[^>]+>|data-since="\d+"', "", sent)  # random versions, and times

    assert everything_sent(0) == everything_sent(1)
