"""A hook never harms a conversation."""

import os
import subprocess
import sys

import pytest

from reviewtool.base.user_folder import data_folder
from reviewtool.base.user_words import hooks_folder
from tests.hooks.chat import AGENTS, REVIEWTOOL, Command

SILENCE = (0, "", "")


@pytest.mark.parametrize("agent", AGENTS)
def test_with_no_review_every_event_is_met_with_silence(chat, shop, agent):
    mine = chat(agent)
    for kind in ("start", "prompt", "tool", "stop", "end"):
        assert mine.start_hook(kind, "Hello.").result() == SILENCE
    assert not (shop.root / ".reviewtool").exists()


@pytest.mark.parametrize(
    "text",
    [
        b"",
        b"\xff{",
        b"[]",
        b"[" * 100_000,
        b'{"hook_event_name": "Unheard", "session_id": "s"}',
        b'{"hook_event_name": "Stop"}',
        b'{"hook_event_name": "Stop", "session_id": "../..", "cwd": 7}',
        b'{"hook_event_name": "Stop", "session_id": "s", "cwd": "/a\\u0000b"}',
        b'{"hook_event_name": "PermissionRequest", "session_id": "s", "tool_name": "ExitPlanMode"}',
    ],
    ids=range(9),
)
def test_so_is_an_event_that_makes_no_sense(tmp_path, text):
    assert Command(["hook", "claude"], text, tmp_path).result() == SILENCE


@pytest.mark.parametrize("arguments", [[], ["copilot"], ["claude", "--from-a-later-release"]])
def test_so_is_bad_usage_which_would_block_the_agent(chat, shop, arguments):
    assert Command(["hook", *arguments], chat().event("stop"), shop.root).result() == SILENCE


@pytest.mark.parametrize("kind", ["prompt", "tool"])
def test_the_quiet_path_loads_little_more_than_json(chat, shop, kind):
    def loaded(command, text=""):
        timed = [sys.executable, "-X", "importtime", *command]
        report = subprocess.run(timed, input=text, capture_output=True, text=True).stderr
        return {line.rpartition("|")[2].strip() for line in report.splitlines()}

    hook = loaded([REVIEWTOOL, "hook", "claude"], chat().event(kind, "Hello."))
    extra = hook - loaded(["-c", "import json, collections.abc"])
    assert {name.partition(".")[0] for name in extra} == {"reviewtool"}
    assert len(extra) <= 9, extra


@pytest.mark.parametrize("chosen", [None, "relative", "/srv/data"])
def test_the_quiet_path_finds_the_same_data_folder(monkeypatch, chosen):
    if chosen:
        monkeypatch.setenv("XDG_DATA_HOME", chosen)
    assert hooks_folder() == os.fspath(data_folder() / "hooks")
