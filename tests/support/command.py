"""Starts reviewtool as a process of its own.

Most of a short run goes on importing, so the process is forked from one that has done that.
tests/cli starts a new Python each time, as does any test that gives Python a setting.
"""

import json
import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import chdir, suppress
from importlib import import_module
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from pathlib import Path

REVIEWTOOL = [sys.executable, "-P", "-m", "reviewtool"]
may_fork = True
# Set to JSON, such as {"reviewtool.module.SECONDS": 0}, to shorten a forked server's waits.
SERVER_CONSTANTS = "SERVER_CONSTANTS"
# Set to turn off syntax colours in a forked server, which saves starting a Python for each review.
NO_COLOURS = "SERVER_WITHOUT_COLOURS"

_AT_START = dict(os.environ)
_READ_AT_START = ("PYTHON", "LANG", "LC_", "TZ", "TMPDIR")


def start(args, cwd, stdin, stdout, stderr, env=None):
    """The streams are open files. Returns a Popen, or what acts as one."""
    env = dict(env or os.environ)
    own = (name for name in env if env[name] != _AT_START.get(name))
    if may_fork and not any(name.startswith(_READ_AT_START) for name in own):
        return _Fork(args, cwd, env, (stdin, stdout, stderr))
    streams = {"stdin": stdin, "stdout": stdout, "stderr": stderr}
    return subprocess.Popen([*REVIEWTOOL, *args], cwd=cwd, env=env, **streams)


class _Fork:
    def __init__(self, args, cwd, env, streams):
        forkserver.set_forkserver_preload(["pytest", "tests.support.warm", __name__])
        with chdir(Path(__file__).parents[2]):  # where it finds those
            forkserver.ensure_running()
        passed = [Connection(os.dup(stream.fileno())) for stream in streams]
        self._process = multiprocessing.get_context("forkserver").Process(
            target=_run, args=(list(map(os.fspath, args)), cwd, env, passed), daemon=True
        )
        self._process.start()
        self.pid = self._process.pid
        for each in passed:
            each.close()

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self._process.exitcode is None:
            raise subprocess.TimeoutExpired("reviewtool", timeout)
        return self._process.exitcode

    def send_signal(self, number):
        if self._process.exitcode is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self.send_signal(signal.SIGKILL)


def _fork_server(listener, environment):
    from reviewtool.server.main import main
    from reviewtool.web.highlight import Highlighter, pool

    if os.fork():
        return
    try:
        for name, value in json.loads(os.environ.get(SERVER_CONSTANTS, "{}")).items():
            module, _, constant = name.rpartition(".")
            setattr(import_module(module), constant, value)
        if os.environ.get(NO_COLOURS):
            pool.lexer_parent = Highlighter.lines = lambda *_: {}
        os.setsid()
        os.dup2(listener.fileno(), 0)
        for number in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), number)
        for name in os.listdir("/dev/fd"):  # noqa: PTH208
            if int(name) > 2:  # a new program would hold none of these locks and pipes
                os.dup2(1, int(name), inheritable=False)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(number, signal.SIG_DFL)
        os.environ.clear()
        os.environ.update(environment)
        main()
    finally:
        os._exit(0)


def _run(args, cwd, env, streams):
    from reviewtool.cli import main
    from reviewtool.server import client

    client.spawn_server = _fork_server
    for number, stream in enumerate(streams):
        os.dup2(stream.fileno(), number)
        stream.close()
    sys.stdin = os.fdopen(0)
    sys.stdout = os.fdopen(1, "w", 1)
    sys.stderr = os.fdopen(2, "w", 1, errors="backslashreplace")
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv = ["reviewtool", *args]
    main()
