import subprocess
import sys
import time

import pytest

from reviewtool.base.errors import BadInput
from reviewtool.llm.runner import Job, runner_for
from reviewtool.review.reviewer import comments
from reviewtool.review.state.queue import queue
from tests.support import payments
from tests.support.driven import asked, draft, until
from tests.support.models import Held, Raw, write_config
from tests.support.server import Server


def test_it_is_off_until_the_user_names_an_agent(scene, programs):
    programs.add("claude")
    write_config(scene.review.root, 'agent = "claude"')
    for name in ("config.toml", "reviewtool.toml"):
        (scene.review.root / name).write_text('agent = "claude"')
    assert runner_for(scene.review, None, None) is None


def test_agent_none_turns_off_the_configured_agent(scene, model):
    assert runner_for(scene.review, "none", None) is None


def test_importing_the_runner_loads_no_back_end():
    code = "import sys, reviewtool.llm.runner; print({'httpx', 'asyncio'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_configured_model_goes_only_with_the_configured_agent(scene, home):
    write_config(home, 'agent = "ollama"\nmodel = "qwen3"')
    assert runner_for(scene.review, None, None).name == "ollama · qwen3"
    assert runner_for(scene.review, None, "phi4").name == "ollama · phi4"
    assert runner_for(scene.review, "Claude", None).name == "claude"


def test_the_configured_model_does_not_go_with_a_second_url(scene, home):
    write_config(home, 'agent = "http://127.0.0.1:1/v1"\nmodel = "qwen3"')
    assert runner_for(scene.review, "http://127.0.0.1:1", None).name == "endpoint · qwen3"
    assert runner_for(scene.review, "http://127.0.0.1:2/v1", None).name == "endpoint"


@pytest.mark.parametrize(
    ("agent", "name", "message"),
    [
        ("cluade", None, "Did you mean claude?"),
        (None, "opus", "--model needs an agent"),
        ("ollama", None, "needs a model"),
        ("bare", None, "needs a `command` or a `url`"),
        ("fixed", "opus", "has no {model}"),
        ("claude", "--tools", "not a model's name"),
        ("ftp://127.0.0.1/v1", None, "An agent's URL is"),
    ],
)
def test_a_choice_that_cannot_work_is_refused_at_once(scene, home, agent, name, message):
    write_config(home, '[agents.bare]\n[agents.fixed]\ncommand = "ask"')
    with pytest.raises(BadInput) as refusal:
        runner_for(scene.review, agent, name)
    assert message in str(refusal.value)


def test_comments_and_suggestions_stay_queued_for_a_watching_agent(scene, model):
    model.script(draft())
    scene.comment(), scene.request("suggest"), scene.request()
    assert scene.settle() == ()
    assert scene.queued() == [("c1", "comment"), ("c2", "suggest")]
    assert not any(map(scene.runner.handles, queue(scene.review.state())))
    assert scene.item("c1").shown is None


def test_jobs_show_progress_and_what_is_waiting(scene, model):
    model.script("Hello", held := Held(draft()))
    scene.request(), scene.request(file=payments.NOTES)
    before, runner = time.time(), scene.start()
    until(held.arrived.is_set)
    started = runner.jobs()[0].started
    assert before <= started <= scene.calls()[0].started
    assert runner.jobs() == (
        Job("c1", "quiz", "running", "Mending the draft (2 of 3)", started),
        Job("c2", "quiz", "waiting", "Waiting for the model"),
    )


def test_logging_a_call_does_not_change_the_state(scene, model):
    model.script(held := Held(Raw(500)))
    scene.request(), scene.start()
    until(held.arrived.is_set)
    state = scene.review.state()
    held.release()
    scene.settle()
    assert scene.outcomes() == ["error"]
    assert scene.review.state() is state


def test_a_failed_job_stays_queued_and_waits_for_retry(scene, model):
    model.script(Raw(500), Raw(500), draft())
    scene.request()
    assert [job.state for job in scene.settle()] == ["failed"]
    scene.request(file=payments.NOTES)  # jobs go in order, so a second try would come before this
    assert [job.state for job in scene.settle()] == ["failed", "failed"]
    comments.set_deleted(scene.review, "c2", True)
    assert (len(model.requests), scene.queued()) == (2, [("c1", "quiz")])
    scene.runner.retry("c1")
    assert (scene.settle(), scene.queued()) == ((), [])


def test_cancel_stops_the_call_and_keeps_the_request(scene, model):
    model.script(held := Held(draft()), draft())
    scene.request(), scene.start()
    until(lambda: held.arrived.is_set() and scene.calls()[0].stage == "waiting")
    scene.runner.cancel("c1")
    assert [job.state for job in scene.runner.jobs()] == ["cancelled"]
    until(lambda: scene.outcomes() == ["cancelled"])
    assert (scene.calls()[0].stage, scene.queued()) == ("waiting", [("c1", "quiz")])
    scene.runner.retry("c1")
    assert scene.settle() == ()
    assert list(scene.review.state().quizzes) == ["z1"]


@pytest.mark.parametrize("answered", [False, True])
def test_a_request_taken_back_or_answered_meanwhile_stores_nothing(scene, model, answered):
    model.script(held := Held(draft()))
    scene.request(), scene.start()
    until(held.arrived.is_set)
    scene.quiz() if answered else comments.set_deleted(scene.review, "c1", True)
    until(lambda: scene.outcomes() == ["cancelled"])
    assert scene.runner.jobs() == ()
    assert len(scene.review.state().quizzes) == answered


def test_a_failed_or_cancelled_job_waits_for_retry_after_a_restart(scene, model):
    model.script(Raw(500), held := Held(draft()), draft())
    scene.request(), scene.request(file=payments.NOTES), scene.request("tour"), scene.start()
    until(held.arrived.is_set)
    assert scene.runner.is_busy()
    scene.runner.cancel("c3"), scene.runner.cancel("c2")
    halted = scene.settle()
    assert [job.state for job in halted] == ["failed", "cancelled", "cancelled"]
    scene.runner.close(), scene.start()
    assert (scene.settle(), len(model.requests)) == (halted, 2)
    assert not scene.runner.is_busy()
    scene.runner.close(), scene.runner.retry("c1"), scene.start()
    assert (scene.settle(), len(model.requests)) == (halted[1:], 3)


def test_the_hourly_cap_outlives_a_restart(scene, model, home):
    model.configure(home, "[limits]\ncalls_per_hour = 1")
    model.script(draft())
    scene.request(), scene.settle(), scene.runner.close()
    scene.request(), scene.start()
    [job] = scene.settle()
    assert "cap of 1 model call an hour is reached. Retry in 60 minutes" in job.message
    assert job.message.endswith("in config.toml and restart reviewtool.")
    assert len(model.requests) == 1


@pytest.mark.parametrize("status", [401, 429, 502])
def test_refused_calls_count_against_no_cap(scene, model, home, status):
    model.configure(home, "[limits]\ncalls_per_hour = 1\ncalls_per_question = 1")
    model.script(Raw(status), Raw(status), draft())
    scene.request()
    for _ in range(2):
        assert f"HTTP {status}" in scene.settle()[0].message
        scene.runner.retry("c1")
    assert scene.settle() == ()


def test_one_question_gets_five_calls_in_five_minutes(scene, model, monkeypatch):
    scene.quiz(asked(), asked(prompt="And then?"))
    model.script(*[{"reply": "Yes."}] * 7)
    for _ in range(6):
        scene.say("z1:q1")
        jobs = scene.settle()
    assert "cap of 5 model calls on this in 5 minutes" in jobs[0].message
    scene.say("z1:q2")
    assert scene.settle() == jobs
    later = time.time() + 301
    monkeypatch.setattr(time, "time", lambda: later)
    scene.runner.retry("z1:q1")
    assert scene.settle() == ()


def test_take_goes_from_a_branch_to_a_quiz_with_no_agent_watching(repo, model):
    payments.write_change(repo).commit(message="Retry on a time-out")
    model.script(draft(asked(from_line=900, to_line=900)), draft())
    with Server(repo, "take") as server:
        until((server.store / "quiz.jsonl").exists)
    assert repo.json("status", "--json")["quizzes"][0]["total"] == 1
    assert "Retry on a time-out" in model.prompts[0]
