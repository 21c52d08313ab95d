import os

import pytest

from tests.hooks.chat import Chat
from tests.support import command, payments


@pytest.fixture(autouse=True)
def codex_calls(home, monkeypatch):
    """Hides any real agent, and puts a `codex` on PATH that only writes down its arguments."""
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "CODEX", "GEMINI", "CURSOR", "SANDBOX_RUNTIME")):
            monkeypatch.delenv(name)
    program, calls = home / "bin" / "codex", home / "codex-calls"
    program.parent.mkdir()
    program.write_text(f'#!/bin/sh\necho "$@" >> {calls}\ntest ! -e {home}/codex-fails\n')
    program.chmod(0o755)
    calls.touch()
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    return lambda: calls.read_text().splitlines()


@pytest.fixture
def shop(repo, monkeypatch):
    monkeypatch.setenv(command.NO_COLOURS, "1")
    return payments.write_change(repo)


@pytest.fixture
def chat(shop):
    chats = []

    def chat(agent="claude", folder=None):
        chats.append(Chat(agent, folder or shop.root))
        return chats[-1]

    yield chat
    for each in chats:
        each.close()
