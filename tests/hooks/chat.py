"""Plays an agent program's side of the hooks.

events.json was recorded from Claude Code, Codex and Gemini CLI, and shortened. Cursor's events
are written from guides to its hooks.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path
from string import Template
from tempfile import TemporaryFile
from uuid import uuid4

from reviewtool.hooks.requests import leave_request
from reviewtool.review.lookup import open_review
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.conversations import Conversation
from tests.support import command
from tests.support.waiting import PATIENCE, until

AGENTS = ["claude", "codex", "gemini", "cursor"]
REVIEWTOOL = str(Path(sys.executable).parent / "reviewtool")
SERVE = ["serve", "--background", "--no-open", "--port=0"]
_EVENTS = json.loads(Path(__file__).with_name("events.json").read_text())
_SESSION_VARIABLES = {"claude": "CLAUDE_CODE_SESSION_ID", "codex": "CODEX_THREAD_ID"}


class Command:
    """A running reviewtool command. `through` is a wrapper to run it in, such as bubblewrap."""

    def __init__(self, arguments, text, cwd, env=None, through=()):
        self._streams = event, output, errors = [TemporaryFile() for _ in range(3)]  # noqa: SIM115
        os.pwrite(event.fileno(), text if isinstance(text, bytes) else text.encode(), 0)
        if through:
            streams = {"stdin": event, "stdout": output, "stderr": errors}
            self._process = subprocess.Popen(
                [*through, REVIEWTOOL, *arguments], cwd=cwd, env=env, **streams
            )
        else:
            self._process = command.start(arguments, cwd, *self._streams, env)
        self.kill = self._process.kill

    def is_running(self):
        with suppress(subprocess.TimeoutExpired):
            return self._process.wait(0) is None
        return True

    def result(self):
        status = self._process.wait(PATIENCE)
        with ExitStack() as files:
            _, *printed = map(files.enter_context, self._streams)
            return status, *(os.pread(each.fileno(), 1 << 20, 0).decode() for each in printed)

    def close(self):
        self.kill()
        self._process.wait(PATIENCE)
        for each in self._streams:
            each.close()


class Chat:
    def __init__(self, agent, folder):
        self.agent, self.folder, self.session = agent, folder, str(uuid4())
        self.conversation = Conversation(f"{agent}-{self.session}")
        self.hooks = []

    def event(self, kind, text="", **fields):
        values = {"SESSION": self.session, "FOLDER": str(self.folder), "TEXT": text}
        template = json.dumps({**_EVENTS[self.agent]["every"], **_EVENTS[self.agent][kind]})
        escaped = {name: json.dumps(value)[1:-1] for name, value in values.items()}
        return json.dumps({**json.loads(Template(template).substitute(escaped)), **fields})

    def start_hook(self, kind, text="", *options, through=(), **fields):
        env = {**os.environ, "CLAUDE_PROJECT_DIR": str(self.folder)}
        event = self.event(kind, text, **fields)
        self.hooks.append(Command(["hook", self.agent, *options], event, self.folder, env, through))
        return self.hooks[-1]

    def send(self, kind, text="", **fields):
        """Returns what the hook said to the model."""
        status, output, errors = self.start_hook(kind, text, **fields).result()
        assert (status, errors) == (0, "")
        if not output:
            return ""
        said = json.loads(output)
        if kind == "stop" and self.agent != "cursor":
            assert said["decision"] == "block"
            return said["reason"]
        if self.agent == "cursor":
            return said["followup_message" if kind == "stop" else "additional_context"]
        name = json.loads(self.event(kind))["hook_event_name"]
        assert said["hookSpecificOutput"]["hookEventName"] == name
        return said["hookSpecificOutput"]["additionalContext"]

    def shell(self, *arguments, through=(), cwd=None, text=""):
        """Runs a command as the agent's shell would."""
        env = {**os.environ, _SESSION_VARIABLES.get(self.agent, "UNUSED"): self.session}
        return Command(list(map(str, arguments)), text, cwd or self.folder, env, through).result()

    def open(self, *arguments, **how):
        """Runs `serve` and the hook that follows it. Returns what the hook said."""
        status, printed, errors = self.shell(*SERVE, *arguments, **how)
        assert status == 0, errors
        self.link = printed.split()[1]
        return self.send("tool", printed)

    def open_unserved(self, target=None, **options):
        """Like `open`, but does `serve`'s part in this process, which saves starting a server."""
        store = open_review(self.folder, target or TargetOptions(), **options).review.store
        store.admit_reviewer()
        link = f"http://127.0.0.1/?token={uuid4().hex}"
        leave_request(store.places.data.name, link)
        return self.send("tool", link)

    def go_idle(self, **how):
        """Ends the turn of an agent that can be woken. Returns the hook."""
        hook = self.start_hook("stop", **how)
        until(lambda: self.conversation.can_be_woken)
        return hook

    def close(self):
        if self.conversation.folder.exists():
            self.conversation.note("ended")
        for hook in self.hooks:
            hook.close()
