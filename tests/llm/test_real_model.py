"""Opt-in tests against real llama.cpp and Ollama servers. On one thread they take minutes.

They use HuggingFaceTB/SmolLM2-135M-Instruct (145 MB), which is too small to write questions or to
grade. So they test the protocol, and that a weak model ends in a valid result or a clear failure.

    work=$(mktemp -d)
    micromamba create -y -p "$work/env" -c conda-forge llama.cpp ollama
    python3 -m venv "$work/venv" && "$work/venv/bin/pip" install gguf huggingface_hub
    "$work/venv/bin/python" scripts/fetch_test_model.py "$work/model.gguf"
    export LLAMA_SERVER=$work/env/bin/llama-server OLLAMA=$work/env/bin/ollama
    LLAMA_GGUF=$work/model.gguf .venv/bin/pytest -s tests/llm/test_real_model.py
"""

import os
import socket
import subprocess
from contextlib import contextmanager

import httpx
import pytest

from reviewtool.base.config import AgentSettings, Config
from reviewtool.llm.backends.backend import ModelFailure, Prompt, Trace
from reviewtool.llm.backends.registry import choose_agent
from tests.support import payments
from tests.support.driven import Driven, until
from tests.support.models import write_config

LLAMA, OLLAMA, WEIGHTS = map(os.environ.get, ("LLAMA_SERVER", "OLLAMA", "LLAMA_GGUF"))

pytestmark = pytest.mark.timeout(1_800)


@pytest.fixture
def port():
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


@contextmanager
def running(command, health):
    def is_ready():
        assert process.poll() is None
        try:
            return httpx.get(health, trust_env=False).is_success
        except httpx.TransportError:
            return False

    with subprocess.Popen(command) as process:
        try:
            until(is_ready)
            yield
        finally:
            process.terminate()


@pytest.fixture
def llama(home, port):
    if not (LLAMA and WEIGHTS):
        pytest.skip("set LLAMA_SERVER and LLAMA_GGUF to run it")
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 8192"
    options += " --flash-attn off"  # slow on a CPU
    write_config(
        home,
        f'agent = "llama"\n[agents.llama]\nurl = "http://127.0.0.1:{port}/v1"\n'
        "timeout = 900\nparameters = { max_tokens = 600, seed = 1 }\n[limits]\ndrafts = 2",
    )
    with running([LLAMA, "--model", WEIGHTS, *options.split()], f"http://127.0.0.1:{port}/health"):
        yield


@pytest.fixture
def ollama(home, port, monkeypatch):
    if not (OLLAMA and WEIGHTS):
        pytest.skip("set OLLAMA and LLAMA_GGUF to run it")
    url = f"http://127.0.0.1:{port}"
    monkeypatch.setenv("OLLAMA_HOST", url)
    monkeypatch.setenv("OLLAMA_NO_CLOUD", "1")
    monkeypatch.setenv("OLLAMA_MODELS", str(home / "models"))
    (home / "Modelfile").write_text(f"FROM {WEIGHTS}\n")
    settings = AgentSettings(url=url, parameters={"num_thread": 1, "max_tokens": 50, "seed": 1})
    with running([OLLAMA, "serve"], url):
        subprocess.run([OLLAMA, "create", "small"], cwd=home, check=True, capture_output=True)
        yield choose_agent(Config(agents={"ollama": settings}), "ollama", "small").backend


def test_ollama_reads_past_its_default_context_and_refuses_what_cannot_fit(ollama):
    schema = {"type": "object", "properties": {"ok": {"type": "boolean"}}, "required": ["ok"]}
    ollama.probe()
    trace = Trace()
    assert '"ok"' in ollama.complete(Prompt("Reply.", "word " * 4_300, schema), trace, lambda: None)
    assert trace.input_tokens > 4_300
    with pytest.raises(ModelFailure, match=r"lower `budget`.*context length"):  # it has 8,192
        ollama.complete(Prompt("Reply.", "word " * 9_000, schema), Trace(), lambda: None)


def test_a_weak_model_ends_in_a_valid_result_or_a_clear_failure(repo, llama):
    scene = Driven.of(payments.write_change(repo))
    scene.quiz(payments.written())
    scene.answer("z1:q1", "A time-out may go away, but a declined card would be declined again.")
    scene.say("z1:q1", "Why not catch every error?")
    scene.request()
    runner = scene.start()
    try:
        until(lambda: all(job.state == "failed" for job in runner.jobs()), seconds=1_700)
    finally:
        runner.close()
    failed = {job.need: job.message for job in runner.jobs()}
    print(*scene.calls(), failed, sep="\n")

    for call in scene.calls():
        assert (call.http_status, call.stage) == (200, "received")
        assert call.input_tokens > 0 and call.output_tokens > 0
    question, quiz = scene.item("z1:q1"), scene.review.state().quizzes.get("z2")
    stored = {
        "grade": question.result != "pending",
        "reply": question.thread[-1].author != "reviewer",
        "quiz": quiz is not None,
    }
    assert set(failed) == {need for need in stored if not stored[need]}
    assert set(failed) == {need for _, need in scene.queued()}
    # The server enforces the schema, so even this model cannot reply with nonsense.
    causes = {"cut-off": "was cut off", "rejected": "wrote nothing usable"}
    last = {call.need: call.outcome for call in scene.calls() if call.need != "blind"}
    assert set(last) == set(stored)
    for need, outcome in last.items():
        assert causes[outcome] in failed[need] if need in failed else outcome in ("ok", *causes)
    if quiz:
        assert quiz.record.lint == ()
        assert all(stamp.grounding != "ungrounded" for stamp in quiz.record.stamps.values())
