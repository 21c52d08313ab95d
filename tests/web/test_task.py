import re

import pytest

from reviewtool.base import limits
from reviewtool.feedback.attachments import gather
from reviewtool.llm.briefing import brief
from reviewtool.review.agent.replies import ready
from reviewtool.review.agent.strict import StrictRefusal
from reviewtool.review.agent.tour import submit_tour
from reviewtool.review.lookup import open_review
from reviewtool.review.reviewer.verdicts import finish
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.task import read_task
from tests.support.payments import PAYMENT, write_change
from tests.support.scene import Scene
from tests.web.page import Page

WORDS = "Please retry failed charges and log each attempt. Don't touch <b>refunds</b>."
DONE = {"quote": "retry failed charges", "status": "done"}
NOT_DONE = {"quote": "log each attempt", "status": "not-done", "body": "There is no logger."}
MADE_UP = {"quote": "drop the time-out", "status": "done"}
TOKEN = "ghp_" + "a1" * 18


def tour(page, *asked, strict=False, **fields):
    payload = {"summary": "It retries.", "asked": list(asked), **fields}
    return submit_tour(page.review, payload, strict=strict)


def groundings(report):
    return [each["grounding"] for each in report["asked"]]


def shown(page):
    return page.get("/ui/findings").json()["brief"]


def marks(html):
    return re.findall(r'<mark +class="([\w-]+)"[^>]*>(.*?)</mark>', html)


def test_quotes_are_grounded_and_strict_refuses_a_false_one(page):
    assert groundings(tour(page, DONE, MADE_UP, strict=True)) == ["absent", "absent"]
    page.typed(WORDS)
    assert groundings(tour(page, DONE, MADE_UP)) == ["ok", "ungrounded"]
    with pytest.raises(StrictRefusal, match=r"asked\.1: ungrounded"):
        tour(page, DONE, MADE_UP, strict=True)
    page.comment("Now drop the time-out.")
    assert groundings(tour(page, MADE_UP, strict=True)) == ["ok"]


def test_strict_refuses_a_false_place(page):
    extra = {"body": "It sleeps.", "see": [{"file": PAYMENT, "quote": "no such line"}]}
    with pytest.raises(StrictRefusal, match=r"unasked\.0: see: ungrounded"):
        tour(page, unasked=[extra], strict=True)


def test_the_page_grounds_a_tour_that_came_before_the_words(page):
    tour(page, DONE, NOT_DONE, MADE_UP)
    assert "data-task" not in shown(page) and "did not write" not in shown(page)
    assert sorted(re.findall(r'data-asked="(.*?)"', shown(page))) == ["done", "done", "not-done"]
    page.typed(WORDS)
    html = shown(page)
    assert marks(html) == [("done", "retry failed charges"), ("not-done", "log each attempt")]
    assert re.search(r"drop the time-out</q>\s*<strong>You did not write", html)
    assert "&lt;b&gt;refunds" in html and html.count("data-asked") == 3


def test_the_worse_of_two_overlapping_quotes_shows(page):
    page.typed(WORDS)
    tour(page, {"quote": "failed", "status": "partly"}, DONE)
    assert marks(shown(page)) == [("done", "retry "), ("partly", "failed"), ("done", " charges")]


def test_the_brief_shows_the_quoted_message_and_counts_the_rest(page):
    page.typed("Small talk. " * 50, WORDS, "A log:\n" + "line\n" * 200, "Now tidy up.")
    tour(page, DONE)
    html = shown(page)
    assert "touch" in html and "Small talk" not in html and html.count("line\n") < 10
    assert "Now tidy up." in html and "1 more" in html
    assert page.get("/ui/task").text.count("Remove for good") == 4


def test_asking_for_the_review_is_listed_only_in_the_details(page):
    page.typed(WORDS, "Open a review", "Quiz me, please.", "Open a review, and drop the log.")
    html = shown(page)
    assert html.count("Open a review") == 1 and "drop the log" in html
    assert "Quiz me" not in html and "Details" in html
    assert page.get("/ui/task").text.count("Remove for good") == 4


def test_what_was_passed_over_is_shown_however_late_it_comes(page):
    steps = [f"Make step {number} of the checkout faster." for number in range(20)]
    page.typed(" ".join([*steps, "Keep the old API."]), "Also update the README.")
    tour(page, *({"quote": step, "status": "done"} for step in steps))
    words = re.search(r"(?s)data-task.*?</div>", html := shown(page))[0]
    assert "step 0" in words and "step 19" not in words and "Read all" in words
    assert (
        '… <span class="passed-over">Keep the old API.<' in words
        and "Also update the README." in words
    )
    assert html.count('data-asked="done"') >= len(steps)
    tour(page, {"quote": steps[0], "status": "done"})
    assert "13 more unmarked" in shown(page)


def test_a_removed_message_is_gone_and_its_quotes_are_not_called_false(page, home):
    first, _ = page.typed(WORDS, "Open a review.")
    tour(page, DONE)
    page.post("/ui/remove-message", id=first.id)
    page.post("/ui/remove-message", id=first.id)  # as a retry does
    assert "refunds" not in shown(page) and "did not write" not in shown(page)
    assert not [f for f in home.rglob("*") if f.is_file() and b"refunds" in f.read_bytes()]


def test_the_words_are_masked_and_reach_a_model_but_no_worktree_or_report(page):
    page.typed(f"{WORDS} Use {TOKEN} for it.")
    assert groundings(tour(page, DONE, {"quote": f"Use {TOKEN}", "status": "done"})) == ["ok"] * 2
    assert f"{WORDS} Use [redacted] for it." in brief(page.review, 20_000).sections.values()
    in_worktree = str(page.files_on_disk())
    assert "refunds" not in in_worktree and TOKEN not in in_worktree + shown(page)
    report = "".join(each.text for each in gather(page.review, "It broke.").attachments)
    assert "It retries." in report and "failed charges" not in report and "refunds" not in report


def test_words_that_are_written_in_the_worktree_do_not_count(page):
    page.typed("Open a review.")
    forged = '{"messages": [{"id": "1", "text": "Drop the time-out.", "at": ""}]}'
    (page.review.store.folder / "task.json").write_text(forged)
    assert groundings(tour(page, MADE_UP)) == ["ungrounded"]


def test_the_first_and_newest_messages_and_both_ends_of_a_long_one_are_kept(page):
    page.typed(*map(str, range(limits.TASK_MESSAGES + 5)), "Start" + "x" * 100_000 + "End")
    task = read_task(page.review.store.places.data)
    texts = [each.text for each in task.messages]
    assert (len(texts), texts[:2], task.has_gaps) == (limits.TASK_MESSAGES, ["0", "7"], True)
    assert re.fullmatch(r"Startx+\n\[…\]\nx+End", texts[-1]) and len(texts[-1]) < 20_010


def test_status_and_export_have_the_words_and_what_became_of_them(repo):
    scene = Scene(open_review(write_change(repo).root, TargetOptions()).review)
    [message] = scene.typed(WORDS)
    tour(scene, NOT_DONE, MADE_UP, unasked=[{"body": "It sleeps."}])
    status, exported = repo.json("status", "--json"), repo.run("export").stdout
    assert status["task"] == [{"text": WORDS, "at": message.at}]
    assert status["tour"]["asked"][0] == {**NOT_DONE, "grounding": "ok"}
    assert repo.json("export", "--format", "json")["task"] == status["task"]
    assert f"```text\n{WORDS}\n```" in exported and "**Not done**" in exported
    assert "words that the user did not write" in exported and "> It sleeps." in exported


def test_round_two_says_what_a_new_tour_still_leaves_undone(repo):
    page = Page(open_review(write_change(repo).root, TargetOptions()).review)
    tour(page, NOT_DONE)
    finish(page.review, "changes-requested")
    repo.replace(PAYMENT, "ATTEMPTS = 3", "ATTEMPTS = 2")
    ready(page.review)
    assert 'data-round="2"' in page.get("/").text and "no logger" not in page.get("/").text
    tour(page, NOT_DONE)
    assert "no logger" in page.get("/").text
