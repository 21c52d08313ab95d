import re

from reviewtool.review.agent import replies
from reviewtool.web.dom_ids import file_id
from tests.support.payments import NOTES, PAYMENT, REFERENCE, choice, written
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
        since = page.live.current().version
        page.post("/ui/exam", on=1)
        page.post("/ui/answer", id="z1:q1", **ATTEMPT, position=0, confidence="certain")
        sent = "".join(page.get(path, since=since).text for path in [*SHEETS, "/ui/comments"])
        return re.sub(r"\b[0-9a-f]{12}\b", "", sent)  # the page's version and the drafts' key

    assert everything(0) == everything(1) == everything(2)


def test_an_ungrounded_question_is_neither_counted_nor_missed_in_the_overview(page):
    page.quiz(choice(), choice(to_line=900))
    page.answer("z1:q1", 1)
    page.answer("z1:q2", 0)
    overview = page.get("/ui/overview").text
    assert ">1 question<" in overview
    assert "ui/missed" not in overview
    assert page.client.post("/ui/missed").text == "You have missed nothing so far."


def on_notes(**fields):
    return choice(file=NOTES, from_line=3, to_line=3, **fields)


def test_more_questions_join_the_quiz_that_they_concern(page):
    page.quiz(on_notes(), choice(file=PAYMENT), file=NOTES)  # its default file is not its scope
    page.quiz(on_notes(), file=NOTES)
    page.answer("z1:q1", 0)
    page.post("/ui/missed")
    for path in (PAYMENT, NOTES):
        page.post("/ui/focus", file=file_id(path))
    assert [entry["quiz"] for entry in page.status()["queue"]] == ["z1", "z1", "z2"]
    overview = page.get("/ui/overview").text
    assert "Quiz 1: the whole change" in overview and f"Quiz 2: {NOTES}" in overview


def test_more_on_a_file_does_not_join_a_quiz_on_another(page):
    page.quiz(on_notes()), page.quiz(on_notes())
    page.post("/ui/focus", file=file_id(PAYMENT))
    assert page.item("c1").request.quiz is None


def test_a_miss_on_code_that_was_then_fixed_is_still_told(page):
    page.quiz(choice(from_line=8, to_line=8), choice())
    page.answer("z1:q1", 0)
    page.review.edit("ATTEMPTS = 3", "ATTEMPTS = 5")
    page.live._adopt(page.review.change())
    assert "Quiz: 1 left, 1 earlier answer no longer counts" in page.get("/ui/finish").text
    page.answer("z1:q2", 1)
    replies.withdraw(page.review, ["z1:q1"])
    assert "Quiz: 1 of 1 right, 1 earlier answer no longer counts" in page.get("/ui/finish").text
    assert "1 not counted" in page.get("/").text


def test_the_navigator_and_finish_agree_once_a_quiz_is_put_away(page):
    page.quiz(choice(), choice())
    page.quiz(choice())
    page.answer("z1:q1", 0)
    page.answer("z2:q1", 1)
    page.post("/ui/put-away", id="z1", on=1)
    assert "Quiz: 1 of 2 right<" in page.get("/ui/finish").text
    assert "2/2 <" in page.get("/").text and "· 1 right" in page.get("/").text
    page.post("/ui/put-away", id="z2", on=1)
    assert "2/2 <" in page.get("/ui/overview").text
    assert "1 of 2 right" in page.get("/ui/publish/preview", scorecard=1).text


def test_an_explanation_is_offered_where_the_quiz_ends_and_is_no_news_from_the_agent(page):
    page.quiz(choice(), choice(from_line=17, to_line=17))
    page.answer("z1:q1", 1)
    assert "ui/explain" not in page.whole_file(PAYMENT) + page.get("/ui/overview").text
    page.answer("z1:q2", 1)
    assert page.whole_file(PAYMENT).count("ui/explain") == 1
    since = page.live.current().version
    page.post("/ui/explain", text="It retries.")
    update = page.get("/ui/updates", since=since).json()
    assert update["news"] == [] and "It retries." in update["swaps"]
    assert "ui/explain" not in page.whole_file(PAYMENT)


def test_finish_takes_no_ungraded_answer_for_a_miss(page):
    page.quiz(choice())
    page.answer("z1:q1", 1)
    page.post("/ui/explain", text="It retries.")
    assert "Quiz: 1 of 1 right, 1 waiting for a grade<" in page.get("/ui/finish").text


def test_nothing_to_ask_is_an_answer_to_quiz_me(page):
    replies.reply(page.review, page.request(), "Nothing here would surprise you. It only renames.")
    html = page.get("/").text
    assert "It only renames." in html and "No surprises" in html and "ui/explain" in html
    assert "Declined" not in html and page.queued() == []
    page.post("/ui/seen", id="c1", seq=page.item("c1").unread)
    assert not re.search("for you|unread repl", page.get("/ui/finish").text)
