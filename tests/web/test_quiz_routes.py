import re

from reviewtool.review.agent import replies
from tests.support.payments import REFERENCE, choice, written
from tests.support.scene import MemoryReview
from tests.web.bad_values import ATTEMPT
from tests.web.page import Page
from tests.web.route_tables import SHEETS


def test_no_route_sends_the_reference(page):
    page.quiz(written(type="code", reference=REFERENCE, why=f"Like this:\n\n{REFERENCE}"))
    page.answer("z1:q1", "key = 1")
    replies.grade(page.review, "z1:q1", {"met": [False, False], "feedback": REFERENCE})
    replies.reply(page.review, "z1:q1", f"Try:\n\n{REFERENCE}")
    for path in [*SHEETS, "/ui/comments"]:
        assert "send(card, cents" not in page.get(path).text, path


def test_before_a_verdict_no_route_depends_on_the_key(tmp_path):
    def everything(answer):
        page = Page(MemoryReview(tmp_path / str(answer) / "shop"))
        page.quiz(*(choice(answer=answer, why=f"It is {answer}.") for _ in range(2)))
        since = page.live.board().version
        page.post("/ui/exam", on=1)
        page.post("/ui/answer", id="z1:q1", **ATTEMPT, position=0, confidence="certain")
        sent = "".join(page.get(path, since=since).text for path in [*SHEETS, "/ui/comments"])
        return re.sub(r"\b[0-9a-f]{12}\b", "", sent)  # the board's version and the drafts' key

    assert everything(0) == everything(1) == everything(2)


def test_an_ungrounded_question_is_neither_counted_nor_missed_in_the_overview(page):
    page.quiz(choice(), choice(to_line=900))
    page.answer("z1:q1", 1)
    page.answer("z1:q2", 0)
    overview = page.get("/ui/overview").text
    assert "z1 · 1 question<" in overview
    assert "/ui/missed" not in overview
    assert page.client.post("/ui/missed").text == "You have missed nothing so far."
