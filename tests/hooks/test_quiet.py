"""A hook never harms a conversation."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from reviewtool.base import new_repositories
from reviewtool.base.user_folder import data_folder
from reviewtool.base.user_words import hooks_folder, untaken_words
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


@pytest.mark.parametrize(
    "line", ["-C . hook claude", "hook -C . claude", "--review=main hook claude -C ."]
)
def test_the_options_that_every_command_takes_are_ignored(chat, shop, line):
    claude = chat()
    assert Command(line.split(), claude.event("prompt", "Hello."), shop.root).result() == SILENCE
    assert len(untaken_words(claude.conversation.name)) == 1


def test_only_temporary_folders_that_are_long_gone_are_forgotten(chat, tmp_path):
    names = "gone/deep", "empty", "made", "just-gone"
    folders = [*(str(tmp_path / name) for name in names), "/unplugged/disk"]
    for folder in folders:
        new_repositories.note_if_no_repository(folder)
        os.utime(new_repositories._marker(folder), (0, time.time() - 31 * 86400))
    (tmp_path / "empty").mkdir()
    (tmp_path / "made/.git").mkdir(parents=True)
    new_repositories.note_if_no_repository(str(tmp_path / "just-gone"))
    chat().open_unserved()
    kept = [each for each in folders if Path(new_repositories._marker(each)).is_dir()]
    assert kept == folders[1:]
    assert not Path(f"{hooks_folder()}/no-repository{tmp_path}/gone").exists()
