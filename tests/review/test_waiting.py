from reviewtool.review.agent import replies
from reviewtool.review.agent.submissions import submit_comments, submit_suggestions
from reviewtool.review.reviewer.comments import mark_seen
from reviewtool.review.reviewer.verdicts import finish
from reviewtool.review.waiting import waiting
from tests.support.payments import comment, suggestion


def stands(scene, **facts):
    now = waiting(scene.review.state(), **facts)
    return now.turn, now.whom, [wait.text for wait in now.for_reviewer]


def test_a_new_review_says_what_it_brings(scene):
    assert stands(scene) == ("reviewer", "reviewer", ["New review"])
    scene.quiz()
    submit_comments(scene.review, [comment()])
    submit_suggestions(scene.review, [suggestion()])
    texts = ["New review", "1 comment from the agent", "A quiz of 1 question", "1 suggestion"]
    assert stands(scene)[2] == texts


def test_work_that_is_done_waits_only_once_all_of_it_is(scene):
    scene.quiz()
    first, second = scene.comment(), scene.comment()
    assert stands(scene) == ("agent", "agent", [])
    replies.done(scene.review, [first], "Renamed.")
    assert stands(scene) == ("agent", "agent", [])
    replies.done(scene.review, [second])
    assert stands(scene) == ("reviewer", "reviewer", ["2 comments done", "A quiz of 1 question"])


def test_a_comment_that_is_done_with_no_note_waits_in_the_next_round(scene):
    id = scene.comment()
    finish(scene.review, "changes-requested")
    replies.done(scene.review, [id])
    replies.ready(scene.review)
    assert stands(scene)[2] == ["Round 2 is ready", "1 comment done"]


def test_an_answer_in_words_waits_out_of_turn_until_it_is_read(scene):
    id = scene.comment()
    finish(scene.review, "changes-requested")
    replies.reply(scene.review, id, "Do you mean the constant?")
    assert stands(scene) == ("agent", "reviewer", ["A reply"])
    mark_seen(scene.review, id, scene.item(id).unread)
    assert stands(scene) == ("agent", "agent", [])


def test_each_round_is_news_and_leaves_behind_what_the_last_left_open(scene):
    scene.quiz()
    seqs = []
    for number in (2, 3):
        finish(scene.review, "changes-requested")
        assert stands(scene, is_changed=True) == ("agent", "agent", [])
        replies.ready(scene.review)
        assert stands(scene)[2] == [f"Round {number} is ready"]
        seqs += [waiting(scene.review.state()).for_reviewer[0].seq]
    assert seqs[0] < seqs[1]


def test_a_review_that_was_begun_is_no_longer_new(scene):
    id = scene.comment()
    replies.reply(scene.review, id, "It is a guess.")
    mark_seen(scene.review, id, scene.item(id).unread)
    assert stands(scene) == ("reviewer", "reviewer", ["Not finished"])


def test_an_approval_ends_the_wait_until_the_code_changes(scene):
    scene.quiz()
    finish(scene.review, "approved")
    assert stands(scene) == (None, None, [])
    assert stands(scene, is_changed=True) == (None, "reviewer", ["Changed since you approved"])
