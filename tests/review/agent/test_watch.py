import threading
from math import inf

import pytest

from reviewtool.base.errors import BadInput
from reviewtool.review.agent import replies, watch
from reviewtool.review.agent.session import at_work
from reviewtool.review.reviewer import verdicts
from reviewtool.review.state.history import History
from reviewtool.store.presence import Serving, agent_presence
from tests.support.scene import MemoryReview, Scene


@pytest.fixture
def served(scene):
    scene.review.store.update_meta()
    with Serving(scene.review.store):
        yield scene


def test_an_idle_watch_times_out_and_prints_no_quizzes(served):
    report = watch.wait_for_work(served.review, timeout=0.1)
    assert report == {
        "review": "retry",
        "reason": "timeout",
        "cursor": "0",
        "round": 1,
        "queue": [],
    }


@pytest.mark.parametrize(
    ("act", "reason"),
    [(Scene.comment, "work"), (lambda s: verdicts.finish(s.review, "approved"), "finished")],
)
def test_a_waiting_watch_wakes_for_the_reviewer(served, act, reason):
    cancel = threading.Event()

    def act_during_the_first_wait(_):
        del cancel.wait
        act(Scene(MemoryReview(served.review.root)))

    cancel.wait = act_during_the_first_wait
    assert watch.wait_for_work(served.review, timeout=inf, cancel=cancel)["reason"] == reason


def test_work_is_reported_again_until_it_is_handled(served):
    served.comment()
    assert [served.watch()["reason"] for _ in range(2)] == ["work", "work"]
    assert agent_presence(served.review.store) == "working"
    replies.done(served.review, ["c1"])
    assert served.watch()["reason"] == "timeout"


def test_the_agent_is_working_only_while_it_holds_an_item(served):
    def presence_after(command=lambda: None):
        with at_work(served.review):
            command()
        return agent_presence(served.review.store)

    assert presence_after() == "missing"
    served.comment()
    served.comment("And this?")
    assert presence_after() == "missing"
    served.watch()
    assert presence_after(lambda: replies.done(served.review, ["c1"])) == "working"
    assert presence_after(lambda: replies.done(served.review, ["c2"])) == "listening"


def test_since_waits_for_something_new_and_still_lists_the_rest(served):
    served.comment()
    cursor = served.watch()["cursor"]
    served.quiz()
    served.answer("z1:q1", 1)
    report = served.watch(cursor)
    assert (report["reason"], len(report["queue"])) == ("timeout", 1)
    served.say("c1")
    assert served.watch(cursor)["reason"] == "work"


def test_a_cursor_of_another_review_hides_no_work(served):
    served.comment()
    assert served.watch("999")["reason"] == "work"


@pytest.mark.parametrize("given", [{"since": "soon"}, {"timeout": -1}, {"timeout": float("nan")}])
def test_a_bad_cursor_or_timeout_is_refused(served, given):
    with pytest.raises(BadInput):
        watch.wait_for_work(served.review, **given)


def test_with_no_server_it_reports_work_first_and_then_stops_early(scene, monkeypatch):
    monkeypatch.setattr(watch, "_RESTART_GRACE", 0.1)
    scene.comment()
    assert scene.watch()["reason"] == "work"
    replies.done(scene.review, ["c1"])
    assert watch.wait_for_work(scene.review, timeout=inf)["reason"] == "stopped"


def test_a_reopened_review_is_no_longer_finished(served):
    verdicts.finish(served.review, "approved")
    assert served.watch()["verdict"] == "approved"
    verdicts.finish(served.review, None)
    assert served.watch()["reason"] == "timeout"


def test_a_cancelled_watch_has_shown_the_agent_nothing(served):
    served.comment()
    cancel = threading.Event()
    cancel.set()
    watch.wait_for_work(served.review, cancel=cancel)
    assert served.item("c1").shown is None


def test_the_cursor_does_not_pass_over_a_message_sent_while_the_logs_are_read(served, monkeypatch):
    served.comment()
    reviewer, catch_up = Scene(MemoryReview(served.review.root)), History.catch_up

    def interrupted(history, records):
        catch_up(history, records)
        monkeypatch.setattr(History, "catch_up", catch_up)
        reviewer.say("c1", "And why not four?")

    monkeypatch.setattr(History, "catch_up", interrupted)
    first = served.watch()
    assert first["queue"][0]["thread"] == []
    assert served.watch(first["cursor"])["reason"] == "work"
