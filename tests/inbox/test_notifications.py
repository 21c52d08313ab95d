import io
import logging
import stat
import time

import pytest

from reviewtool.inbox import notifier, service
from reviewtool.review.agent import replies
from reviewtool.review.agent.tour import submit_tour
from reviewtool.review.reviewer.verdicts import finish
from tests.support import payments
from tests.support.receiver import SECRET, Receiver
from tests.support.waiting import until


def test_a_message_holds_the_repository_what_waits_and_a_plain_link(inbox, phone):
    scene = inbox.serve()
    submit_tour(scene.review, {"title": "Secret plans", "summary": "More of them."})
    inbox.settle()
    ((title, body),) = [(each["title"], each["message"]) for each in phone.messages]
    assert title == "shop: New review"
    assert body.splitlines() == [title, f"https://desk.example:7700/r/{scene.key}/"]


def test_each_thing_is_told_once_even_across_a_restart(inbox, phone):
    scene = inbox.serve()
    for step in (
        lambda: None,
        scene.quiz,
        lambda: replies.reply(scene.review, scene.comment(), "It is a guess."),
        lambda: finish(scene.review, "changes-requested"),
        lambda: replies.ready(scene.review),
        lambda: finish(scene.review, "approved"),
        lambda: scene.repo.replace(payments.PAYMENT, "ATTEMPTS = 3", "ATTEMPTS = 4"),
    ):
        step()
        inbox.check_code()
        inbox.settle()
        inbox.restart()
        inbox.settle()
    assert [title.removeprefix("shop: ") for title in phone.titles] == [
        "New review",
        "A quiz of 1 question",
        "A reply",
        "Round 2 is ready",
        "Changed since you approved",
    ]


def test_a_burst_makes_one_message(inbox, phone):
    scene = inbox.serve("shop")
    inbox.tick()
    scene.quiz()
    inbox.tick(3)
    inbox.serve("notes")
    inbox.tick(3)
    inbox.tick(3)
    assert phone.messages == []
    inbox.tick(3)
    assert phone.titles == ["2 reviews wait for you"]
    assert phone.messages[0]["message"].splitlines() == [
        "notes: New review",
        "shop: New review, A quiz of 1 question",
        "https://desk.example:7700/",
    ]


def test_a_burst_that_never_ends_is_still_told(inbox, phone):
    scene = inbox.serve()
    for _ in range(8):
        submit_tour(scene.review, {"summary": f"At {inbox.now}."})
        inbox.tick(3)
    assert phone.titles == ["shop: New review"]


def test_replies_that_trickle_in_make_one_message_until_the_reviewer_has_looked(inbox, phone):
    scene = inbox.serve()
    for id in [scene.comment(), scene.comment()]:
        replies.reply(scene.review, id, "Yes.")
        inbox.settle()
    assert phone.titles == ["shop: A reply"]
    replies.reply(scene.review, scene.comment(), "No.")
    inbox.settle()
    assert len(phone.messages) == 2


def test_nothing_is_sent_for_what_is_or_was_on_screen(inbox, phone):
    scene = inbox.serve()
    inbox.tick()
    assert 'class="dot"' in inbox.client.get("/").text
    inbox.host.on_screen.add(scene.key)
    scene.quiz()
    inbox.settle()
    inbox.host.on_screen.clear()
    inbox.settle()
    assert phone.messages == [] and 'class="dot"' not in inbox.client.get("/").text
    replies.reply(scene.review, scene.comment(), "Yes.")
    inbox.settle()
    assert phone.titles == ["shop: A reply"]


@pytest.mark.parametrize("has_signal", [True, False])
@pytest.mark.parametrize("edit", ["echo 1 >> {}", "rm {}"])
def test_an_edit_after_approval_is_told_unless_the_open_page_fetched_it(
    inbox, phone, monkeypatch, edit, has_signal
):
    monkeypatch.setattr(notifier, "ANSWER_SECONDS", 0)
    scene = inbox.serve()
    inbox.host.on_screen.add(scene.key)
    finish(scene.review, "approved")
    inbox.check_code()
    before = time.time()
    time.sleep(0.02)  # a file's time can lag the clock by a tick
    scene.repo.shell(edit.format(payments.PAYMENT))
    heard_at = time.time() if has_signal else before
    inbox.host.heard_at = lambda key: heard_at
    inbox.check_code()
    inbox.settle()
    assert phone.titles == ([] if has_signal else ["shop: Changed since you approved"])


def test_an_edit_after_approval_is_told_again_if_the_last_was_undone(inbox, phone):
    scene = inbox.serve()
    finish(scene.review, "approved")
    for old, new, told in ((3, 4, 1), (4, 5, 1), (5, 3, 1), (3, 6, 2)):
        scene.repo.replace(payments.PAYMENT, f"ATTEMPTS = {old}", f"ATTEMPTS = {new}")
        inbox.check_code()
        inbox.settle()
        assert phone.titles == inbox.told_tabs == ["shop: Changed since you approved"] * told


def test_the_next_task_in_an_approved_and_committed_file_is_told_once_it_is_committed(inbox, phone):
    scene = inbox.serve()
    scene.repo.write("more.py", "x = 1\n")
    finish(scene.review, "approved")
    scene.repo.commit()

    def told():
        inbox.check_code()
        inbox.settle()
        return [title.removeprefix("shop: ") for title in phone.titles]

    scene.repo.write("more.py", "x = 2\n")
    assert told() == [] and "Changed since you approved" in inbox.rows()[0][1]
    comment = scene.comment()
    replies.reply(scene.review, comment, "Yes.")
    assert told() == ["A reply"]
    scene.repo.commit()
    assert told() == ["A reply", "Changed since you approved"]


def test_a_sample_sends_nothing(inbox, phone):
    inbox.serve().review.store.update_meta(sample=True)
    inbox.settle()
    assert phone.messages == [] and inbox.rows()[0][0] == "reviewer"


def test_a_failure_shows_without_the_url_and_is_tried_again(inbox, phone, monkeypatch):
    log = io.StringIO()
    monkeypatch.setattr(logging.root, "handlers", [logging.StreamHandler(log)])
    phone.status = 503
    inbox.serve()
    inbox.settle()
    inbox.settle()
    pages = inbox.client.get("/").text + inbox.client.get("/notifications").text
    assert pages.count("JSON refused the message, with status 503.") == 2
    assert SECRET not in pages and phone.address not in pages and log.getvalue() == ""
    assert len(phone.messages) == 1

    phone.status = 200
    inbox.tick(notifier.RETRY_SECONDS[0])
    assert phone.titles == ["shop: New review"] * 2
    assert "refused" not in inbox.client.get("/").text


def test_after_a_failure_only_news_is_sent_early_or_told_to_the_tabs(inbox, phone):
    phone.status = 503
    scene = inbox.serve()
    inbox.settle()
    scene.review.store.note_opened()  # a write that is no news to the reviewer
    inbox.settle()
    assert phone.titles == inbox.told_tabs == ["shop: New review"]

    inbox.tick(notifier.RETRY_SECONDS[0])
    assert (phone.titles, inbox.told_tabs) == (["shop: New review"] * 2, ["shop: New review"])

    scene.quiz()
    inbox.settle()
    assert "A quiz" in phone.titles[2] and inbox.told_tabs[1:] == phone.titles[2:]


def test_a_service_that_stays_down_is_given_up_on(inbox, phone):
    phone.status = 500
    inbox.serve()
    for _ in range(10):
        inbox.tick(1000)
    assert len(phone.messages) == 1 + len(notifier.RETRY_SECONDS)


def test_a_service_that_hangs_delays_nothing(inbox, phone):
    phone.may_answer.clear()
    scene = inbox.serve()
    inbox.tick()
    inbox.tick(notifier.QUIET_SECONDS, until_sent=False)
    until(lambda: phone.messages)
    scene.quiz()
    inbox.tick(until_sent=False)
    assert "A quiz" in inbox.client.get("/").text
    phone.may_answer.set()
    inbox.tick()


def test_it_is_set_up_from_the_inbox_and_what_already_waited_is_not_sent(inbox):
    inbox.serve()
    inbox.settle()
    with Receiver() as phone:
        sheet = inbox.client.post("/notifications", data={"url": f" {phone.url}\n"}).text
        assert "A test message was sent" in sheet and SECRET not in sheet
        assert stat.S_IMODE(service.service_file().stat().st_mode) == 0o600
        inbox.settle()
        inbox.client.post("/notifications/remove")
        inbox.serve("notes")
        inbox.settle()
        assert phone.titles == ["reviewtool"]


@pytest.mark.parametrize("url", ["", SECRET, f"nothing://{SECRET}", "json://a json://b", "json://"])
def test_a_bad_url_is_refused_and_the_good_one_kept(inbox, phone, url):
    refusal = inbox.client.post("/notifications", data={"url": url})
    assert refusal.status_code == 400 and "ntfys://" in refusal.text and SECRET not in refusal.text
    assert service.stored_service().url == phone.url


def test_a_tap_on_ntfys_message_opens_the_review(inbox):
    with Receiver() as ntfy:
        service.store_service(f"ntfy://{ntfy.address}/{SECRET}?mode=private")
        scene = inbox.serve()
        inbox.settle()
    assert ntfy.messages[0]["headers"]["X-Click"] == f"https://desk.example:7700/r/{scene.key}/"
