"""A review whose queue a scripted model works through, in process."""

import pytest

from reviewtool.llm.runner import runner_for
from reviewtool.sources.source import Commit
from reviewtool.store.model_calls import CallLog
from tests.support import payments
from tests.support.models import ModelServer, StandIns
from tests.support.scene import MemoryReview, Scene
from tests.support.waiting import until


def asked(**fields):
    """A question as a model writes it."""
    return payments.choice(**{"file": payments.PAYMENT, **fields})


def draft(*questions):
    return {"questions": list(questions or [asked()])}


class _Source:
    def commits(self):
        return [Commit("Retry payments that time out")]


class Driven(Scene):
    runner = None

    def start(self, agent=None, model=None):
        self.runner = runner_for(self.review, agent, model)
        self.runner.start()
        return self.runner

    def settle(self, agent=None, model=None):
        """Lets the model work, and returns the jobs that failed or were cancelled."""
        runner = self.runner or self.start(agent, model)
        until(lambda: all(job.state in ("failed", "cancelled") for job in runner.jobs()))
        return runner.jobs()

    def calls(self):
        return CallLog(self.review.store).calls()

    def outcomes(self):
        return [call.outcome for call in self.calls()]

    def stored_quiz(self, id="z1"):
        return self.review.state().quizzes[id].record


@pytest.fixture
def scene(tmp_path, monkeypatch):
    monkeypatch.setattr("reviewtool.llm.runner._POLL_SECONDS", 0.01)
    monkeypatch.setattr("reviewtool.llm.availability._SECONDS_WHILE_DOWN", 0.05)
    review = MemoryReview(tmp_path)
    review.source = _Source()
    scene = Driven(review)
    yield scene
    if scene.runner:
        scene.runner.close()


@pytest.fixture
def model(home):
    with ModelServer() as server:
        server.configure(home)
        yield server


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    stand_ins = StandIns(tmp_path / "bin")
    monkeypatch.delenv("CODEX_HOME", raising=False)
    monkeypatch.setenv("PATH", str(stand_ins.folder))
    return stand_ins
