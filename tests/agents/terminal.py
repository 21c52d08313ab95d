"""An agent program in a terminal of its own, as its user runs it."""

import subprocess
import time

from tests.support.waiting import PATIENCE


class Terminal:
    def __init__(self, agent, folder, *arguments):
        self._agent = agent
        # So that the last words of a program that exits can be read.
        agent.write(".tmux.conf", "set -g remain-on-exit on\n")
        self._tmux("new-session", "-d", "-x160", "-y60", "-c", folder, agent.name, *arguments)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        print(self.screen)  # pytest shows it if the test fails
        self._tmux("kill-server")

    @property
    def screen(self):
        lines = self._tmux("capture-pane", "-p").splitlines()
        return "\n".join(line for line in lines if line.strip())

    def wait_for(self, text):
        deadline = time.monotonic() + 2 * PATIENCE
        while text not in (screen := self.screen):
            assert "Pane is dead" not in screen, "the program has exited"
            assert time.monotonic() < deadline, f"{text!r} never appeared"
            time.sleep(0.2)

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def say(self, text):
        self.press("-l", text)
        self.wait_for(text)
        time.sleep(0.5)  # an Enter that comes any sooner is taken for part of a paste
        self.press("Enter")

    def _tmux(self, *arguments):
        command = ["tmux", "-S", self._agent.temporary / "tmux", *arguments]
        done = subprocess.run(command, env=self._agent.environment, capture_output=True, text=True)
        return done.stdout
