"""Opt-in: a real llama.cpp server. docs/models.md says how to run it."""

import os
import socket
import subprocess

import httpx
import pytest

from tests.support import payments
from tests.support.driven import Driven, until
from tests.support.models import write_config

SERVER, WEIGHTS = os.environ.get("LLAMA_SERVER"), os.environ.get("LLAMA_GGUF")

pytestmark = [
    pytest.mark.skipif(
        not (SERVER and WEIGHTS), reason="set LLAMA_SERVER and LLAMA_GGUF to run it"
    ),
    pytest.mark.timeout(1_800),
]


@pytest.fixture
def llama(home):
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 8192"
    options += " --flash-attn off"  # slow on a CPU
    process = subprocess.Popen([SERVER, "--model", WEIGHTS, *options.split()])

    def is_ready():
        assert process.poll() is None
        try:
            return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False).is_success
        except httpx.TransportError:
            return False

    try:
        until(is_ready)
        write_config(
            home,
            f'agent = "llama"\n[agents.llama]\nurl = "http://127.0.0.1:{port}/v1"\n'
            "timeout = 900\nparameters = { max_tokens = 600, seed = 1 }\n[limits]\ndrafts = 2",
        )
        yield
    finally:
        process.kill()
        process.wait()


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

    assert {call.need for call in scene.calls()} == {"grade", "reply", "quiz"}
    for call in scene.calls():
        assert (call.http_status, call.stage) == (200, "received")
        assert call.input_tokens > 0 and call.output_tokens > 0
        # The server enforces the schema, so even this model cannot reply with nonsense.
        assert call.outcome in ("ok", "rejected", "cut-off")
    assert {need for _, need in scene.queued()} == set(failed)
    assert all("retry" in message.lower() for message in failed.values())
    assert ("grade" in failed) == (scene.item("z1:q1").result == "pending")
    if "quiz" not in failed:
        quiz = scene.stored_quiz("z2")
        assert quiz.lint == ()
        assert all(stamp.grounding != "ungrounded" for stamp in quiz.stamps.values())
