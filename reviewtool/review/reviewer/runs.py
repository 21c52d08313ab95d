"""Adds ready-made comments that ask the agent to run a command again, or to add a test."""

import shlex

from reviewtool.anchors.anchor import Anchor
from reviewtool.diff.change import Change, FileDiff
from reviewtool.review.output.escapes import fenced
from reviewtool.review.review import Review
from reviewtool.review.reviewer.comments import add_comment, one_tap_key
from reviewtool.review.state.state import State
from reviewtool.runs.record import Run

_TEST = "No test ran these lines. Add one that does, and record the run."
_SCRIPT_CHARS = 5_000


def show_me(case: str) -> str:
    return f"Show me, by running it: {case}" if case.strip() else "Show me a case that runs this."


def ask_to_rerun(review: Review, change: Change, run: Run) -> str:
    """Adds a comment asking the agent to rerun a command, unless one is pending. Returns its id."""
    folder = [] if run.folder == "." else ["-C", run.folder]
    script = shlex.join(["reviewtool", "run", *folder, *run.options, "--", *run.command])
    script += f" <<'END'\n{run.input.rstrip()}\nEND" if run.input else ""
    body = f"Run {run.id} again."
    body += f"\n\n{fenced(script)}" if len(script) <= _SCRIPT_CHARS else ""
    key = _free_key(review.state(), _rerun_topic(run))
    return add_comment(review, change, Anchor(kind="file"), body, once=key, need="run")


def is_rerun_asked(state: State, run: Run) -> bool:
    return _free_key(state, _rerun_topic(run)) in state.send_keys


def ask_for_test(review: Review, change: Change, file: FileDiff, first: int, last: int) -> str:
    anchor = Anchor(file=file.path, from_line=first, to_line=last)
    key = _free_key(review.state(), f"test-{file.version}-{first}")
    return add_comment(review, change, anchor, _TEST, once=key)


def is_test_asked(state: State, version: str, first: int) -> bool:
    return _free_key(state, f"test-{version}-{first}") in state.send_keys


def _rerun_topic(run: Run) -> str:
    return f"rerun-{run.id}-{run.started}"


def _free_key(state: State, topic: str) -> str:
    return one_tap_key(state, topic, lambda comment: not comment.asks)
