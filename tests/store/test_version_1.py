"""Every later release must pass these on the fixture as it is. Never regenerate it."""

import shutil

import pytest

from reviewtool.review.agent import replies
from reviewtool.review.lookup import find_review
from reviewtool.review.state.items import Remark, SuggestionItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.store.model_calls import CallLog
from tests.store.version_1 import FIXTURE, make_repository
from tests.store.writes import files_in
from tests.support.server import Server


@pytest.fixture(autouse=True)
def review(repo, monkeypatch):
    make_repository(repo, monkeypatch)
    shutil.copytree(FIXTURE, repo.root / ".reviewtool/reviews")
    repo.write(".reviewtool/.gitignore", "*\n")
    return find_review(repo.root, "retry", create="never")


def test_every_line_of_every_log_is_read(review):
    logs = [*review.store.logs, CallLog(review.store).log]
    read = {log.path.name: len(log.read().records) for log in logs if log.path.exists()}
    assert read == {f.name: f.read_bytes().count(b"\n") for f in FIXTURE.glob("retry/*.jsonl")}
    assert [call.outcome for call in CallLog(review.store).calls()] == ["ok"]


def test_it_holds_every_mark_of_version_1(review):
    agents, reviewers = (
        " ".join(sorted({each.mark for each in log.read().records}))
        for log in (review.store.agent_marks, review.store.marks)
    )
    assert agents == "applied done fulfilled graded reverted shown withdrawn"
    assert reviewers == (
        "deleted exam handed-in paused published put-away resolved retake self-graded viewed"
    )


def test_the_records_still_mean_what_they_meant(review):
    state = review.state()
    assert {
        item.id: (item.question.type, item.revision, [each.result for each in item.attempts])
        for item in state.all(QuestionItem)
    } == {
        "z1:q1": ("choice", 1, ["wrong", "right"]),
        "z1:q2": ("true-false", 1, ["wrong"]),
        "z1:q3": ("diagram", 2, []),
        "z1:q4": ("open", 1, ["partial"]),
        "z1:q5": ("code", 1, ["right"]),
        "z1:q6": ("choice", 1, []),
        "z1:q7": ("true-false", 1, []),
    }
    assert {item.id: (item.anchor.kind, item.status) for item in state.all(Remark)} == {
        "a1": ("line", "open"),
        "c1": ("file", "done"),
        "c2": ("file", "done"),
        "c3": ("line", "done"),
        "c4": ("text", "resolved"),
        "c6": ("area", "queued"),
        "c7": ("region", "queued"),
        "c8": ("file", "queued"),
    }
    statuses = {item.id: item.status for item in state.all(SuggestionItem)}
    assert statuses == {"s1": "applied", "s2": "rejected", "s3": "open"}
    assert {id for id, item in state.items.items() if item.removed} == {"z1:q8", "z2:q1", "c5"}
    assert [(each.author, each.body) for each in state.items["z1:q3"].thread] == [
        ("reviewer", "This is unclear."),
        ("agent", "Revised — thanks."),
    ]
    assert state.items["c3"].record.body == "A line comment, edited."
    assert (state.verdict, state.paused, state.exam) == ("changes-requested", False, False)
    assert review.store.load_snapshot(state.viewed["pay.py"].snapshot)


def test_the_agent_sees_the_same_score_queue_and_anchors(repo):
    status = repo.json("status", "--json", "--review", "retry")
    quiz = status["quizzes"][0]
    assert [quiz[name] for name in ("score", "first_score", "total", "answered")] == [2, 1, 5, 3]
    assert quiz["outdated"] == 1  # which is in no other count
    assert [(each["grounding"], each["freshness"]) for each in quiz["questions"]] == [
        *[("ok", "current")] * 3,
        ("ok", "outdated"),
        ("ok", "current"),
        ("absent", "current"),
        ("ungrounded", "current"),
    ]
    queue = {each["id"]: each["need"] for each in status["queue"]}
    assert queue == {"c6": "comment", "c7": "comment", "c8": "quiz"}


def test_a_review_of_a_patch_still_opens(repo):
    review = find_review(repo.root, "retry.patch", create="never")
    assert [file.path for file in review.change().files] == ["pay.py"]
    assert review.state().items["c1"].record.body == "Why three?"


def test_it_is_served_and_written_to_without_losing_a_byte(repo, review):
    frozen = files_in(FIXTURE / "retry")
    del frozen[FIXTURE / "retry/review.json"]  # which now names the data folder's review
    with Server(repo, "--review", "retry") as server:
        server.client.post("/ui/retake", data={"id": "z1:q2"}).raise_for_status()
    assert review.state().items["z1:q2"].attempt_number == 2
    replies.done(review, ["c6"])
    assert review.state().items["c6"].status == "done"
    for folder in review.store.places.both:
        for path, data in frozen.items():
            assert (folder / path.relative_to(FIXTURE / "retry")).read_bytes().startswith(data)
