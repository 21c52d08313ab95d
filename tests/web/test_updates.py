from reviewtool.review.agent import replies
from reviewtool.review.agent.submissions import submit_comments
from reviewtool.web.dom_ids import file_id
from tests.support.payments import NOTES, choice
from tests.web.bad_values import FILE
from tests.web.page import BOX, PNG, card_ids


def test_an_update_brings_only_the_card_or_the_file_that_changed(busy):
    since = busy.live.current().version
    replies.reply(busy.review, "c1", "It is a guess.")
    update = busy.get("/ui/updates", since=since).json()
    assert (card_ids(update["swaps"]), update["stale"]) == (["c1"], [])
    submit_comments(busy.review, [{"file": NOTES, "from_line": 3, "body": "See here."}])
    update = busy.get("/ui/updates", since=update["version"]).json()
    assert (card_ids(update["swaps"]), update["stale"]) == ([], [file_id(NOTES)])


def test_an_update_redraws_an_image_whose_question_has_a_new_number(page):
    page.review.files["z.png"] = (None, PNG)
    page.quiz(choice(file="z.png", kind="area", area=BOX))
    since = page.live.current().version
    page.quiz()
    assert set(page.get("/ui/updates", since=since).json()["stale"]) == {FILE, file_id("z.png")}
    assert "<span>Question 2</span>" in page.whole_file("z.png")
