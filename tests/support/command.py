"""Starts reviewtool as a process of its own.

Most of a short run goes on importing, so the process is forked from one that has done that.
tests/cli starts a new Python each time, as does any test that gives Python a setting.
"""

import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import chdir, suppress
from multiprocessing import forkserver
from multiprocessing.connection import Connection
from pathlib import Path

REVIEWTOOL = [sys.executable, "-P", "-m", "reviewtool"]
may_fork = True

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


def _run(args, cwd, env, streams):
    from reviewtool.cli import main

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
