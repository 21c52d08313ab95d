"""The agent's commands on a full review, beside the least that Python and pydantic take."""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from tests.bench.annotating import added_lines, annotated, question
from tests.bench.figures import at_most_times, seconds
from tests.bench.tools import REVIEWTOOL, agent, serving

_BARE = "import pydantic\nclass Model(pydantic.BaseModel): name: str\nModel(name='x')"


def commands(bench):
    repo = annotated(bench, "large")
    lines = enumerate(added_lines(repo)[::11_000])
    quiz = {"id": "again", "questions": [{"id": f"q{n}", **question(*line)} for n, line in lines]}
    with serving(REVIEWTOOL, repo):
        time.sleep(1)
        bare, *costs = bench.in_turn(
            partial(_timed, subprocess.check_output, [sys.executable, "-c", _BARE]),
            partial(_timed, agent, repo, "quiz", "--file", "-", payload=quiz),
            partial(_timed, agent, repo, "reply", "z1:q1", "--body", "It is as I said."),
            runs=3 * bench.runs,
        )
    for name, cost in zip(("`quiz`", "`reply`"), costs, strict=True):
        yield at_most_times(name, cost["seconds"], bare["seconds"], 2.5, seconds, "bare Python")


def hook(bench):
    """With no review, as for nearly every event. A prompt costs most, since it is kept."""
    with tempfile.TemporaryDirectory() as folder:
        event = {"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": folder}
        event["prompt"] = "Retry failed charges."
        given = {"input": json.dumps(event).encode(), "env": {"HOME": folder}, "check": True}
        installed = Path(sys.executable).with_name("reviewtool")
        bare, cost = bench.in_turn(
            partial(_timed, subprocess.run, [sys.executable, "-c", ""], **given),
            partial(_timed, subprocess.run, [installed, "hook", "claude"], **given),
            runs=20 * bench.runs,
        )
    name = "`hook`, with no review"
    yield at_most_times(name, cost["seconds"], bare["seconds"], 2, seconds, "`python -c ''`")


def _timed(work, *args, **options):
    start = time.perf_counter()
    work(*args, **options)
    return {"seconds": time.perf_counter() - start}
