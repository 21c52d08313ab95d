import pytest

from reviewtool.base.errors import BadInput
from reviewtool.review.agent import replies, shown
from reviewtool.review.agent.submissions import submit_comments, submit_suggestions
from reviewtool.review.reviewer import comments, verdicts
from tests.support.payments import comment, suggestion, written


def test_a_comment_is_queued_at_todays_position_with_its_code_and_thread(scene):
    id = scene.comment()
    scene.say(id, "I mean the constant.")
    scene.review.edit("import time\n", "import os\nimport time\n")
    (entry,) = scene.watch()["queue"]
    assert (entry["id"], entry["need"], entry["body"]) == (id, "comment", "Why three?")
    assert (entry["from_line"], entry["freshness"], entry["code"]) == (9, "moved", "ATTEMPTS = 3")
    assert [set(message) for message in entry["thread"]] == [{"author", "body", "at"}]


def test_done_or_a_reply_clears_a_comment_but_only_the_reviewer_resolves_it(scene):
    first, second = scene.comment(), scene.comment()
    replies.done(scene.review, [first])
    replies.reply(scene.review, second, "It is a guess.")
    assert scene.queued() == []
    assert [each["status"] for each in scene.status()["comments"]] == ["done", "done"]


def test_a_reviewers_reply_puts_any_item_back_whatever_its_state(scene):
    resolved = scene.comment()
    comments.set_resolved(scene.review, resolved, True)
    submit_comments(scene.review, [comment()])
    submit_suggestions(scene.review, [suggestion()])
    scene.decide("s1", "rejected")
    scene.quiz()
    replies.withdraw(scene.review, ["z1:q1"])
    assert scene.queued() == []

    needs = [(resolved, "comment"), ("a1", "comment"), ("s1", "reply"), ("z1:q1", "reply")]
    for id, _ in needs:
        scene.say(id)
    queue = scene.watch()["queue"]
    assert [(entry["id"], entry["need"]) for entry in queue] == needs
    assert queue[2]["suggestion"]["proposed"] and queue[3]["question"]["prompt"]
    for id, _ in needs:
        replies.reply(scene.review, id, "Yes.")
    assert scene.queued() == []


@pytest.mark.parametrize("look", [lambda s: s.watch(), lambda s: shown.show(s.review, "c1")])
@pytest.mark.parametrize(
    "handle", [lambda r: replies.done(r, ["c1"]), lambda r: replies.reply(r, "c1", "Done.")]
)
def test_handling_clears_only_what_the_agent_had_been_shown(scene, look, handle):
    scene.say(scene.comment(), "And rename it.")
    look(scene)
    scene.say("c1", "Wait, keep the name.")
    assert handle(scene.review)["still_queued"] == ["c1"]
    assert handle(scene.review)["still_queued"] == ["c1"]
    look(scene)
    assert handle(scene.review)["still_queued"] == []


def test_a_message_sent_while_the_quiz_was_written_stays_queued(scene):
    request = scene.request()
    cursor = scene.watch()["cursor"]
    scene.say(request, "Make it hard.")
    scene.quiz()
    assert scene.watch(cursor)["queue"][0]["thread"][-1]["body"] == "Make it hard."


def test_an_edit_made_meanwhile_stays_queued(scene):
    id = scene.comment()
    scene.watch()
    comments.edit_comment(scene.review, id, "Make it five.")
    replies.done(scene.review, [id])
    assert scene.watch()["queue"][0]["body"] == "Make it five."


def test_editing_a_resolved_comment_reopens_it(scene):
    id = scene.comment()
    comments.set_resolved(scene.review, id, True)
    comments.edit_comment(scene.review, id, "Make it five.")
    assert scene.item(id).status == "queued"


def test_a_reply_does_not_clear_a_grade_nor_a_grade_a_reply(scene):
    scene.quiz(written(), written())
    for id in ("z1:q1", "z1:q2"):
        scene.answer(id, "It may pass.")
        scene.say(id)
    scene.watch()
    replies.reply(scene.review, "z1:q1", "Yes.")
    replies.grade(scene.review, "z1:q2", {"met": [True, True]})
    assert scene.queued() == [("z1:q1", "grade"), ("z1:q2", "reply")]


def test_a_paused_queue_holds_comments_and_sends_them_as_one_new_batch(scene):
    before = scene.comment()
    verdicts.set_paused(scene.review, True)
    held = [scene.comment(), scene.comment()]
    request = scene.request()
    report = scene.watch()
    assert [entry["id"] for entry in report["queue"]] == [before, request]
    assert report["paused"] and scene.item(held[0]).status == "held"

    verdicts.set_paused(scene.review, False)
    report = scene.watch(report["cursor"])
    assert report["reason"] == "work"
    assert [entry["id"] for entry in report["queue"]] == [before, request, *held]


def test_done_does_not_clear_a_comment_that_is_still_held(scene):
    verdicts.set_paused(scene.review, True)
    id = scene.comment()
    replies.done(scene.review, [id])
    verdicts.set_paused(scene.review, False)
    assert scene.queued() == [(id, "comment")]


def test_finishing_releases_paused_comments_which_can_still_be_handled(scene):
    verdicts.set_paused(scene.review, True)
    id = scene.comment()
    verdicts.finish(scene.review, "changes-requested")
    report = scene.watch()
    assert (report["reason"], report["verdict"]) == ("finished", "changes-requested")
    assert [entry["id"] for entry in report["queue"]] == [id]
    assert replies.done(scene.review, [id])["still_queued"] == []


@pytest.mark.parametrize("switch", [comments.set_resolved, comments.set_deleted])
def test_resolving_or_deleting_takes_a_comment_out_of_the_queue_until_undone(scene, switch):
    id = scene.comment()
    switch(scene.review, id, True)
    assert scene.queued() == []
    switch(scene.review, id, False)
    assert scene.queued() == [(id, "comment")]


def test_a_retried_send_adds_nothing(scene):
    assert scene.comment(key="one") == scene.comment(key="one")
    for _ in range(2):
        comments.add_reply(scene.review, "c1", "And this.", key="two")
    assert len(scene.item("c1").thread) == len(scene.status()["comments"]) == 1


def test_naming_an_unknown_id_writes_nothing_and_offers_the_nearest(scene):
    id = scene.comment()
    scene.quiz()
    before = scene.files_on_disk()
    for act, hint in [
        (lambda: replies.done(scene.review, [id, "c7"]), "no comment 'c7'"),
        (lambda: replies.done(scene.review, ["z1:q1"]), "`reply` answers any item"),
        (lambda: replies.reply(scene.review, "q1", "Hm."), "Did you mean z1:q1"),
        (lambda: replies.reply(scene.review, "z1", "Hm."), "is a quiz"),
        (lambda: replies.reply(scene.review, id, " \n"), "must not be blank"),
        (lambda: replies.withdraw(scene.review, ["z1", id]), "is the reviewer's"),
    ]:
        with pytest.raises(BadInput, match=hint):
            act()
    assert scene.files_on_disk() == before


def test_the_agent_can_revise_and_withdraw_its_own_comment(scene):
    submit_comments(scene.review, [comment()])
    submit_comments(scene.review, [comment(id="a1", body="Three is from the spec.")])
    assert [each["body"] for each in scene.status()["comments"]] == ["Three is from the spec."]
    replies.withdraw(scene.review, ["a1"])
    assert scene.status()["comments"] == []


def test_a_reply_to_a_reopened_comment_can_be_handled_without_a_watch(scene):
    comment = scene.comment()
    replies.done(scene.review, [comment])
    comments.set_resolved(scene.review, comment, True)
    comments.set_resolved(scene.review, comment, False)
    scene.say(comment)
    assert replies.done(scene.review, [comment])["still_queued"] == []
