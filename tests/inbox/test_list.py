import json
import os
import shutil
from types import SimpleNamespace

import pytest

from reviewtool.base.errors import ReviewError
from reviewtool.inbox import edits, reading, retries, views
from reviewtool.review.agent import replies
from reviewtool.review.agent.tour import submit_tour
from reviewtool.review.lookup import open_review
from reviewtool.review.reviewer.verdicts import finish
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.catalogue import every_store
from reviewtool.store.conversations import Conversation
from reviewtool.store.durable import StoreError
from reviewtool.store.folders import move_store
from reviewtool.store.locks import holding
from reviewtool.store.presence import note_agent
from tests.support import payments

CHANGED = "Changed since you approved"


def whom(inbox):
    return [each for each, _ in inbox.rows()]


def test_with_no_reviews_it_says_how_to_start_one(inbox):
    page = inbox.client.get("/").text
    assert "No reviews yet" in page and "<code>reviewtool</code>" in page
    assert "<title>Reviews</title>" in page


@pytest.mark.slow
def test_what_waits_comes_first_then_the_agents_then_what_is_done(inbox):
    waits, asked, approved = map(inbox.serve, ("shop", "notes", "ledger"))
    submit_tour(waits.review, {"title": "Retry <b>charges</b>", "summary": "Three times."})
    waits.quiz()
    asked.comment()
    finish(approved.review, "approved")
    inbox.check_code()
    assert inbox.rows() == [
        (
            "reviewer",
            "Retry <b>charges</b> New review · A quiz of 1 question shop · retry · +14 −2",
        ),
        ("agent", "retry notes · 1 item waits; no agent is watching"),
        ("", "retry ledger · approved"),
    ]
    assert "<title>(1) Reviews</title>" in inbox.client.get("/").text
    note_agent(asked.review.store, "listening", 60)
    assert inbox.rows()[1] == ("agent", "retry notes · 1 item waits; the agent is listening")
    note_agent(asked.review.store, "working", 60)
    assert inbox.rows()[1] == ("agent", "retry notes · working on 1 item")
    assert [each for each, _ in inbox.rows("LEDGER appro")] == [""]
    assert "No review matches “&lt;x&gt;”" in inbox.client.get("/list?q=<x>").text


def test_two_reviews_of_one_branch_are_told_apart_by_their_ids(inbox):
    inbox.serve(repo=inbox.serve().repo)
    assert [text.endswith("shop · retry-2") for _, text in inbox.rows()] == [True, False]


def test_a_review_that_fresh_replaced_is_done_until_it_is_used_again(inbox):
    old = inbox.serve()
    inbox.serve(repo=old.repo, staged=True)
    assert whom(inbox) == ["reviewer", "reviewer"]  # another target replaces nothing
    new = inbox.serve(repo=old.repo)
    assert inbox.rows()[2] == ("", "retry shop · replaced by retry-2")
    for scene, waits in ((old, True), (new, False)):
        open_review(old.repo.root, TargetOptions(), review_id=scene.review.id)
        inbox.tick()
        assert (old.key in inbox.app.live.waiting_keys()) == waits
    old.append("tour.jsonl", {"summary": "More.", "at": "2999-01-01T00:00:00Z"})
    assert whom(inbox) == ["reviewer"] * 3


@pytest.mark.parametrize(
    ("then", "order"), [("commit", "commit"), ("pull-request", "open a pull request")]
)
def test_an_approval_is_not_done_until_its_order_has_reached_an_agent(inbox, then, order):
    scene = inbox.serve()
    finish(scene.review, "approved", then=then)
    waits = f"retry shop · your order to {order} waits; no agent is watching"
    assert inbox.rows() == [("agent", waits)]
    scene.watch()
    assert inbox.rows() == [("", "retry shop · approved")]


def test_an_order_to_commit_is_done_once_you_commit_the_work_yourself(inbox):
    scene = inbox.serve()
    scene.repo.write("more.py", "x = 1\n")
    finish(scene.review, "approved", then="commit")
    scene.repo.commit()
    inbox.check_code()
    assert whom(inbox) == [""]


def test_next_leads_to_a_review_that_waits_and_at_last_to_the_inbox(inbox):
    def onward(**query):
        return inbox.client.get("/next", params=query, follow_redirects=False).headers["location"]

    first, second = inbox.serve("shop"), inbox.serve("notes")
    assert onward(after=second.key) == f"r/{first.key}/"
    for scene in (second, first):
        assert onward() == f"r/{scene.key}/"
        finish(scene.review, "approved")
    assert onward() == "./"


def test_a_review_that_the_agent_has_not_offered_does_not_wait(inbox, repo):
    open_review(payments.write_change(repo).root, TargetOptions())
    assert inbox.rows() == [("agent", "retry repo · not opened yet")]


def test_an_edit_after_approval_waits_until_it_is_undone_or_approved(inbox):
    scene = inbox.serve()

    def is_waiting():
        inbox.check_code()
        ((party, text),) = inbox.rows()
        assert (CHANGED in text) == (party == "reviewer")
        return CHANGED in text

    finish(scene.review, "approved")
    assert not is_waiting()
    for count, waits in (("4", True), ("3", False), ("5", True)):
        before = scene.repo.read(payments.PAYMENT).split("ATTEMPTS = ")[1][0]
        scene.repo.replace(payments.PAYMENT, f"ATTEMPTS = {before}", f"ATTEMPTS = {count}")
        assert is_waiting() == waits
    finish(scene.review, "approved")
    assert whom(inbox) == [""] and not is_waiting()
    inbox.host.jobs.clear()
    assert not is_waiting() and inbox.host.jobs == []
    scene.repo.commit()
    assert not is_waiting()
    scene.repo.commit({"late.py": "x = 1\n"})
    assert is_waiting()


@pytest.mark.parametrize("has_cache", [True, False])
def test_a_new_server_does_not_call_a_review_done_whose_code_has_changed(inbox, home, has_cache):
    scene = inbox.serve()
    finish(scene.review, "approved")
    inbox.check_code()
    inbox.app.live.reviews.save()
    scene.repo.replace(payments.PAYMENT, "ATTEMPTS = 3", "ATTEMPTS = 4")
    if not has_cache:
        shutil.rmtree(home / ".cache")
    inbox.restart()
    page = inbox.client.get("/").text
    assert CHANGED in page and "<title>(1) Reviews</title>" in page


def test_an_edit_to_an_approved_plain_file_waits(inbox, repo):
    repo.write("plans/plan.md", "# Plan\n")
    finish(inbox.serve(repo=repo, plain=("plans",)).review, "approved")
    inbox.check_code()
    repo.write("plans/plan.md", "# Another plan\n")
    inbox.check_code()
    assert CHANGED in inbox.rows()[0][1]


@pytest.mark.parametrize("is_open", [True, False])
def test_an_edit_beside_approved_and_committed_work_waits_once_it_is_committed(inbox, is_open):
    scene = inbox.serve()
    scene.repo.write("more.py", "x = 1\n")
    finish(scene.review, "approved", then="commit")
    if not is_open:
        inbox.host.open.remove(scene.key)

    def waits_after(script):
        scene.repo.shell(script)
        inbox.check_code()
        return CHANGED in str(inbox.rows())

    assert waits_after("echo 1 > next.py")  # the agent's commit could take it along
    assert not waits_after("git add -A; git reset -q next.py; git commit -qm Approved")
    assert scene.status()["changed_since_verdict"] == ["next.py"]
    assert scene.repo.json("list", "--json")["reviews"][0]["waits"] == []
    assert waits_after("echo 2 >> more.py")
    assert not waits_after("git checkout -q more.py")
    assert waits_after("git mv more.py moved.py")
    assert not waits_after("git mv moved.py more.py")
    assert waits_after("git add -A; git commit -q --amend --no-edit; echo 2 >> next.py")


def test_the_next_task_is_no_change_to_an_approval(inbox):
    committed, followed = inbox.serve("shop"), inbox.serve("notes")
    for scene in (committed, followed):
        scene.repo.write("more.py", "x = 1\n")
        finish(scene.review, "approved")
    committed.repo.commit()
    inbox.host.open.remove(committed.key)
    inbox.check_code()
    for scene in (committed, followed):
        scene.repo.write("next.py", "y = 1\n")
    inbox.serve(repo=followed.repo)
    inbox.check_code()
    assert whom(inbox) == ["reviewer", "", ""] and CHANGED not in str(inbox.rows())


def test_a_damaged_vanished_or_crashing_review_leaves_the_rest_alone(inbox, monkeypatch):
    damaged, gone, crashing, _ = map(inbox.serve, ("damaged", "gone", "crashing", "sound"))
    (damaged.review.store.places.data / "review.json").write_text("{")
    shutil.rmtree(gone.repo.root)
    summarise = reading._summary

    def crash(data):
        if crashing.key in data.name:
            raise ReviewError("The process ended early.")
        return summarise(data)

    monkeypatch.setattr(reading, "_summary", crash)
    sound, *broken, last = inbox.rows()
    assert sound == ("reviewer", "retry New review sound")
    assert "is damaged" in str(broken) and "ended early" in str(broken)
    assert last == ("", "retry gone · worktree removed")
    for scene in (damaged, gone):
        assert inbox.client.post(f"/delete/{scene.key}").status_code == 200
    assert len(inbox.rows()) == 2


def test_a_line_written_by_hand_may_hold_any_time(inbox):
    scene = inbox.serve()
    for at in ("soon", "9999-12-31T23:59:59Z", "0001-01-01T00:00:00"):
        scene.append("tour.jsonl", {"summary": "Done.", "title": "a\u202eb", "at": at})
        assert inbox.rows() == [("reviewer", "a<U+202E>b New review shop · retry")]


def test_only_a_review_that_was_written_to_is_read_again_even_after_a_restart(inbox, home):
    quiet, busy = inbox.serve("quiet"), inbox.serve("busy")
    rows = inbox.rows()
    inbox.host.jobs.clear()
    inbox.restart()
    assert inbox.rows() == rows and inbox.host.jobs == []
    replies.reply(busy.review, busy.comment(), "It is a guess.")
    assert "A reply" in inbox.rows()[0][1] and inbox.host.jobs == ["summarise"]

    (home / ".cache/reviewtool/inbox-1.json").write_text(json.dumps({quiet.key: {"data": 1}}))
    inbox.restart()
    assert whom(inbox) == ["reviewer", "reviewer"]


def test_deleting_stops_the_review_and_removes_both_folders(inbox):
    scene, other = inbox.serve("shop"), inbox.serve("notes")
    inbox.tick()
    assert "will be stopped" in inbox.client.get(f"/delete/{scene.key}").text
    for _ in range(2):  # the first answer may have been lost
        assert inbox.client.post(f"/delete/{scene.key}").status_code == 200
    assert inbox.host.open == {other.key} and not scene.review.store.places.copy.exists()
    assert [store.places.root for store in every_store()] == [other.repo.root]
    assert inbox.client.get(f"/delete/{scene.key}").status_code == 400

    other.review.store.delete()  # as `forget` does
    assert inbox.rows() == []


def test_done_holds_the_latest_and_search_finds_the_rest(inbox, monkeypatch):
    monkeypatch.setattr(views, "MOST_DONE", 1)
    for name in ("older", "newer"):
        finish(inbox.serve(name).review, "approved")
    assert inbox.rows() == [("", "retry newer · approved")]
    assert "Search finds the 1 older review." in inbox.client.get("/").text
    assert inbox.rows("older") == [("", "retry older · approved")]


def test_pairing_shows_a_code_or_says_how_to_let_a_phone_in(inbox):
    assert "reviewtool inbox --phone" in inbox.client.post("/browsers/pair").text
    inbox.host.link = "https://desk.example:7700/?pair=abc"
    sheet = inbox.client.post("/browsers/pair").text
    assert inbox.host.link in sheet and 'src="data:image/svg+xml' in sheet

    assert "&lt;b&gt;Phone" in inbox.client.get("/browsers").text
    assert "Phone" not in inbox.client.post("/browsers/remove/b2").text
    assert inbox.client.post("/browsers/remove/me").headers["hx-refresh"] == "true"
    assert inbox.host.paired == []


def test_a_row_says_what_the_runs_on_todays_code_found(inbox, tmp_path):
    scene, report = inbox.serve(), tmp_path / "report.xml"

    def after_running(cases):
        script = f"echo '<testsuite>{cases}</testsuite>' > {report}"
        scene.repo.run("run", "--junit", str(report), "--label", "tests", "--", "sh", "-c", script)
        inbox.check_code()
        return inbox.rows()[0][1]

    assert after_running('<testcase name="a"/><testcase name="b"/>').endswith("2 tests passed")
    assert after_running('<testcase name="a"><failure/></testcase>').endswith("1 test failed")
    scene.repo.replace(payments.PAYMENT, "ATTEMPTS = 3", "ATTEMPTS = 4")
    inbox.check_code()
    assert inbox.rows()[0][1].endswith("No run on this code")


def test_it_says_whether_the_agent_is_working_can_be_woken_or_has_gone(inbox):
    scene, conversation = inbox.serve(), Conversation("claude-1")
    scene.comment()

    def said(turn):
        conversation.note(turn, os.getpid())
        conversation.take(scene.review.store.places.data)
        inbox.tick()
        return inbox.rows()[0][1]

    assert said("working").endswith("working on 1 item")
    assert said("idle").endswith("no agent is watching")
    with holding(conversation.waiter_lock, 1, StoreError()):
        assert said("idle").endswith("the agent is listening")
    assert said("ended").endswith("the agent has gone")


@pytest.mark.parametrize("job", ["summarise", "read_code"])
@pytest.mark.parametrize("restarts", [False, True])
def test_a_failed_read_is_tried_again_after_a_growing_pause(inbox, monkeypatch, job, restarts):
    monkeypatch.setattr(retries, "time", SimpleNamespace(monotonic=lambda: inbox.now))
    scene, run, failed_at = inbox.serve(), inbox.host.run_in_child, []
    finish(scene.review, "approved")
    scene.repo.replace(payments.PAYMENT, "ATTEMPTS = 3", "ATTEMPTS = 4")

    async def fail_twice(function, *args):
        if function.__name__ == job and len(failed_at) < 2:
            failed_at.append(inbox.now)
            raise ReviewError("The process ended early.")
        return await run(function, *args)

    inbox.host.run_in_child = fail_twice
    for inbox.now in (0, 14, 15, 44):
        inbox.check_code()
    assert failed_at == [0, 15] and CHANGED not in inbox.rows()[0][1]
    if restarts:
        inbox.restart()
    else:
        inbox.now = 45
    inbox.check_code()
    assert CHANGED in inbox.rows()[0][1]


def test_many_approved_reviews_do_not_keep_a_waiting_one_from_being_checked(inbox, monkeypatch):
    monkeypatch.setattr(edits, "_MOST_ASKED", 1)
    approved, waits = inbox.serve("shop"), inbox.serve("notes")
    finish(approved.review, "approved")
    inbox.tick()
    inbox.app.live.edits.check_soon()
    assert inbox.app.live.edits._asked == [waits.key, approved.key]


def test_a_removed_repository_is_noticed_when_the_store_is_in_a_subfolder(inbox):
    scene = inbox.serve()
    assert move_store(scene.repo.root / "src")
    assert whom(inbox) == ["reviewer"]
    shutil.rmtree(scene.repo.root / ".git")
    assert "worktree removed" in inbox.rows()[0][1]
