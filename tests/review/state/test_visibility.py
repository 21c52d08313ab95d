"""No write succeeds where nobody can see it, and a reply is unread until it has been seen."""

import pytest

from reviewtool.base.errors import BadInput
from reviewtool.review.agent import replies
from reviewtool.review.agent.submissions import submit_comments
from reviewtool.review.output.markdown import export_markdown
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.table import summary
from reviewtool.review.reviewer import answers, comments
from tests.support.payments import choice, comment, written


@pytest.mark.parametrize(
    "write",
    [
        lambda scene: scene.quiz(choice(prompt="And then?"), id="z1", merge=True),
        lambda scene: replies.reply(scene.review, "z1:q1", "See line 14."),
        lambda scene: replies.grade(scene.review, "z1:q2", {"met": [True, False]}),
        lambda scene: scene.answer("z1:q1", 1),
        lambda scene: scene.say("z1:q1"),
    ],
    ids=["merge", "reply", "grade", "an answer from another tab", "a message from another tab"],
)
def test_a_write_to_a_quiz_that_was_put_away_brings_it_back(scene, write):
    scene.quiz(choice(), written())
    scene.answer("z1:q2", "It may pass.")
    for _ in range(2):
        answers.put_away(scene.review, "z1", True)
        assert not scene.placement().cards
        if not scene.item("z1:q1").attempt:  # the same answer again writes nothing
            write(scene)
            assert {"z1:q1", "z1:q2"} <= set(scene.placement().cards)


@pytest.mark.parametrize("ask", [lambda scene: scene.comment(), lambda scene: scene.request()])
def test_a_reply_to_what_was_deleted_is_shown_and_queues_nothing_again(scene, ask):
    id = ask(scene)
    scene.watch()
    scene.say(id, "Never mind.")
    comments.set_deleted(scene.review, id, True)
    replies.reply(scene.review, id, "I had changed it already.")
    assert scene.placement().cards[id].needs_reviewer
    assert scene.queued() == []
    comments.set_deleted(scene.review, id, True)
    assert not scene.placement().cards


def test_a_reply_to_a_dismissed_request_is_shown(scene):
    id = scene.request()
    replies.done(scene.review, [id])
    comments.set_resolved(scene.review, id, True)
    replies.reply(scene.review, id, "There is something to ask after all.")
    assert id in scene.placement().cards


def test_the_agents_revision_of_a_deleted_comment_is_shown(scene):
    submit_comments(scene.review, [comment()])
    comments.set_deleted(scene.review, "a1", True)
    submit_comments(scene.review, [comment(id="a1", body="This matters after all.")])
    assert list(scene.placement().cards) == ["a1"]


def test_a_reply_is_unread_until_that_very_reply_was_seen(scene):
    scene.quiz()
    scene.answer("z1:q1", 1)
    replies.reply(scene.review, "z1:q1", "One.")
    first = scene.item("z1:q1").unread
    replies.reply(scene.review, "z1:q1", "Two.")
    comments.mark_seen(scene.review, "z1:q1", first)
    assert scene.placement().cards["z1:q1"].needs_reviewer
    comments.mark_seen(scene.review, "z1:q1", scene.item("z1:q1").unread)
    assert not scene.placement().cards["z1:q1"].needs_reviewer


def test_a_grade_is_unread_once_it_can_be_read(scene):
    scene.quiz(written())
    answers.set_exam(scene.review, True)
    scene.answer("z1:q1", "It may pass.")
    replies.grade(scene.review, "z1:q1", {"met": [True, False]})
    assert scene.item("z1:q1").unread is None
    answers.hand_in(scene.review)
    assert scene.item("z1:q1").unread


def test_a_comment_that_got_only_words_is_replied_and_not_done(scene):
    id = scene.comment()
    replies.reply(scene.review, id, "No: three is from the spec.")
    assert presenter(scene.placement().cards[id]).status == "Replied"
    assert "replied" in summary("retry", scene.placement())
    assert "(replied)" in export_markdown(scene.placement())
    assert scene.status()["comments"][0]["replied"] is True
    replies.done(scene.review, [id])
    replies.reply(scene.review, id, "I made it five after all.")
    assert presenter(scene.placement().cards[id]).status == "Done"
    scene.say(id, "Make it six.")
    replies.reply(scene.review, id, "No.")
    assert presenter(scene.placement().cards[id]).status == "Replied"


def test_a_key_that_is_used_again_swallows_and_overwrites_nothing(scene):
    sent = [("One.", 8), ("Two.", 8), ("Two.", 12), ("One.", 8)]
    ids = [scene.comment(body, line, key="same") for body, line in sent]
    assert ids == ["c1", "c2", "c3", "c1"]
    for id, body in [("c1", "A."), ("c1", "B."), ("c2", "A."), ("c1", "A.")]:
        comments.add_reply(scene.review, id, body, key="same")
    assert [
        (each["body"], each["from_line"], len(each["thread"]))
        for each in scene.status()["comments"]
    ] == [("One.", 8, 2), ("Two.", 8, 1), ("Two.", 12, 0)]


def test_an_answer_whose_question_is_withdrawn_stays_and_reaches_the_agent(scene):
    scene.quiz(written())
    scene.answer("z1:q1", "It may pass.")
    assert replies.withdraw(scene.review, ["z1:q1"])["still_queued"] == ["z1:q1"]
    assert scene.watch()["queue"][0]["body"] == "It may pass."
    assert (scene.queued(), list(scene.placement().cards)) == ([], ["z1:q1"])


def test_a_cancelled_request_is_not_restored_beside_its_successor(scene):
    first = scene.request()
    comments.set_deleted(scene.review, first, True)
    second = scene.request()
    with pytest.raises(BadInput, match="queued already"):
        comments.set_deleted(scene.review, first, False)
    assert scene.queued() == [(second, "quiz")]
