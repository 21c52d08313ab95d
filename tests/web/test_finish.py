"""Finish says what matters in three lines, and approving settles what is done."""

import re

import pytest

from reviewtool.anchors.anchor import Anchor
from reviewtool.records.comment import EXPLAIN_THIS
from reviewtool.review.agent import replies
from reviewtool.review.agent.submissions import submit_comments, submit_suggestions
from reviewtool.review.lookup import find_review
from reviewtool.review.reviewer import comments
from reviewtool.web.views.finish import finish_view
from tests.support.payments import choice, suggestion
from tests.web.page import Page


def main_button(page):
    found = re.search(r'class="primary"\s+name="verdict"\s+value="([\w-]+)"', finish(page))
    return found and found[1]


def finish(page):
    return page.get("/ui/finish").text


def done(page):
    id = page.comment()
    replies.done(page.review, [id], "It is two now.")
    return id


def test_a_comment_is_open_until_it_is_done_or_resolved(page):
    assert main_button(page) == "approved"
    first, second = page.comment(), page.comment()
    assert "2 of your comments are still open" in finish(page)
    replies.done(page.review, [first], None)
    replies.reply(page.review, second, "I would rather not.")
    assert "1 of your comments is still open" in finish(page)
    assert main_button(page) == "changes-requested"
    page.post("/ui/resolve", id=second, on=1)
    assert main_button(page) == "approved"
    page.say(first, "That is not what I meant.")
    assert main_button(page) == "changes-requested"


def test_an_answer_to_the_agent_is_open_until_the_agent_has_acted_on_it(page):
    submit_comments(page.review, [{"kind": "file", "body": "Which?", "choices": ["This", "That"]}])
    page.say("a1", "That")
    assert "1 of your comments is still open" in finish(page)
    assert main_button(page) == "changes-requested"
    replies.done(page.review, ["a1"], None)
    assert main_button(page) == "approved"


def test_a_held_comment_is_open_and_asking_for_an_explanation_is_not(page):
    comments.add_comment(page.review, page.review.change(), Anchor(kind="file"), EXPLAIN_THIS)
    assert main_button(page) == "approved"
    page.post("/ui/pause", on=1)
    page.comment()
    assert "is still open. Finishing sends what you held" in finish(page)


def test_what_was_written_with_an_approval_is_not_open(page):
    page.post("/ui/finish", verdict="approved", body="Thanks.")
    assert "of your comments" not in finish(page)
    page.comment()
    assert "1 of your comments" in finish(page)


def test_each_line_gives_one_fact_and_the_least_serious_are_counted(page):
    page.comment(), done(page)
    submit_suggestions(page.review, [suggestion()])
    page.decide("s1", "accepted")
    page.quiz(choice())
    page.answer("z1:q1", 1)
    view = finish_view(page.live.current())
    assert [line.text for line in view.lines] == [
        "1 of your comments is still open",
        "1 suggestion for the agent to apply or undo",
    ]
    fold = re.search(r'(?s)<details id="the-rest">.*?</summary>', finish(page))[0]
    assert view.rest[0].text in fold and f"+{len(view.rest) - 1} more" in fold


def test_a_reply_that_is_unread_is_not_called_a_comment(page):
    page.quiz(choice())
    replies.reply(page.review, "z1:q1", "Look again.")
    assert "1 unread reply" in finish(page) and "for you" not in finish(page)
    done(page)
    submit_comments(page.review, [{"kind": "file", "body": "Is this right?"}])
    assert "2 unread replies" in finish(page) and "1 comment for you" in finish(page)


def test_a_quiz_is_mentioned_only_once_it_is_begun(page):
    assert not re.search("(?i)quiz|question", finish(page))
    page.quiz(choice(), choice())
    assert not re.search("(?i)quiz|question", finish(page))
    page.answer("z1:q1", 1)
    assert "Quiz: 1 of 1 right, 1 left" in finish(page)


@pytest.mark.parametrize("verdict", ["approved", "changes-requested"])
def test_only_approving_settles_what_is_done_and_reopening_loses_nothing(page, verdict):
    ids = done(page), page.comment(), page.comment(), done(page)
    replies.reply(page.review, ids[2], "I would rather not.")
    page.post("/ui/resolve", id=ids[3], on=1)
    before = [page.item(id) for id in ids]
    assert before[0].unread
    for _ in range(2):
        page.post("/ui/finish", verdict=verdict)
        settled = "resolved" if verdict == "approved" else "done"
        assert [page.item(id).status for id in ids] == [settled, "queued", "done", "resolved"]
        page.post("/ui/finish")
        assert [page.item(id) for id in ids] == before


def test_a_settled_comment_can_be_reopened_or_answered_by_itself(page):
    ids = done(page), done(page), done(page)
    page.post("/ui/finish", verdict="approved")
    page.post("/ui/resolve", id=ids[0])
    page.say(ids[1], "One more thing.")
    assert [page.item(id).status for id in ids] == ["done", "queued", "resolved"]


def test_the_order_after_approval_is_remembered_only_in_its_repository(repo, tmp_path):
    def opened(root):
        (root / "new.py").write_text("new = 1\n")
        return Page(find_review(root, None, create="if-none"))

    repo.commit({"old.py": "old = 1\n"})
    repo.git("worktree", "add", "-q", str(tmp_path / "linked"))
    repo.git("clone", "-q", ".", str(tmp_path / "other"))
    opened(repo.root).post("/ui/finish", verdict="approved", then="pull-request")
    assert '"pull-request" selected' in finish(opened(tmp_path / "linked"))
    assert '"pull-request" >' in finish(opened(tmp_path / "other"))
