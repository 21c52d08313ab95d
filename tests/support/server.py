"""A review that the real server holds open, on a free loopback port."""

import json
import os
import signal
import tempfile
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import httpx

from reviewtool.store.locks import is_held
from tests.support import command
from tests.support.waiting import until


def server_folder(home=None):
    return Path(home or Path.home(), ".local/share/reviewtool/server")


def server_pid(home=None):
    """None if no server runs."""
    if not is_held(server_folder(home) / "server.lock"):
        return None
    return json.loads((server_folder(home) / "server.json").read_text())["pid"]


def end_server(home=None):
    """As a crash would. Its workers end by themselves."""
    if pid := server_pid(home):
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
        until(lambda: server_pid(home) != pid)


class Server:
    """`Server(repo, "--staged")` runs `serve`; `Server(repo, "demo")` and "take" run those."""

    def __init__(self, repo, *args, stdin=b"", env=None):
        self.repo = repo
        named = args[:1] in (("serve",), ("demo",), ("take",))
        self._command, self._args = (args[0], args[1:]) if named else ("serve", args)
        self._stdin, self._env = stdin, env
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.process = self.client = None
        self._start(port=0)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.stop()
        self.client.close()
        self._errors.close()

    @property
    def stderr(self):
        """What it has said so far. Its notes follow READY by a moment."""
        return os.pread(self._errors.fileno(), 1_000_000, 0).decode()

    def stop(self, number=signal.SIGTERM):
        """Returns the exit status."""
        self.process.send_signal(number)
        try:
            return self.process.wait(20)
        finally:
            self.process.kill()
            self._output.close()

    def kill(self):
        """The command and the server. The command is paused first, or it would start another."""
        self.process.send_signal(signal.SIGSTOP)
        end_server()
        self.stop(signal.SIGKILL)

    def restart(self):
        """Stops it if it runs, and serves the same review on the same port."""
        self.stop()
        self._args = tuple(arg for arg in self._args if arg != "--fresh")
        self._start(self.port)

    def _start(self, port):
        args = [self._command, "--port", str(port), "--no-open", *self._args]
        reading, writing = os.pipe()
        self._output = os.fdopen(reading)
        with tempfile.TemporaryFile() as stdin, os.fdopen(writing, "w") as stdout:
            os.pwrite(stdin.fileno(), self._stdin, 0)
            streams = stdin, stdout, self._errors
            self.process = command.start(args, self.repo.root, *streams, env=self._env)
        try:
            ready, store = self._output.readline(), self._output.readline()
            assert ready.startswith("READY ") and store.startswith("STORE "), ready + self.stderr
        except BaseException:
            self.kill()
            raise
        self.url = ready.removeprefix("READY ").strip()
        self.store = Path(store.removeprefix("STORE ").strip())
        link = urlsplit(self.url)
        self.origin, self.port = f"http://{link.netloc}", link.port
        self.token = parse_qs(link.query)["token"][0]
        if self.client:
            self.client.close()
        self.client = httpx.Client(
            base_url=self.origin,
            headers={"Authorization": f"Bearer {self.token}", "Origin": self.origin},
            timeout=30,
            trust_env=False,
            verify=False,  # plain HTTP; loading certificates would only cost time
        )
