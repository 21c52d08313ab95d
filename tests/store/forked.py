"""Runs the real commands in a fork of this warmed process, where faults can be laid for them."""

import ctypes
import io
import json
import os
import resource
import signal
import sys
import tempfile
from contextlib import suppress
from importlib import import_module
from urllib.parse import urlsplit

import httpx

from reviewtool.cli import main
from reviewtool.server import client
from reviewtool.store import durable
from tests.support import command


class Forked:
    """Each command is a list of arguments and a payload. It ends at the first that fails."""

    def __init__(self, repo, commands, fault=lambda: None):
        import_module("tests.support.warm")
        reading, writing = os.pipe()
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115
        self.pid = os.fork()
        if self.pid == 0:
            try:
                os._exit(_run(repo, commands, fault, writing, self._errors.fileno()))
            finally:
                os._exit(99)
        os.close(writing)
        self.output = os.fdopen(reading)

    def kill(self):
        os.kill(self.pid, signal.SIGKILL)

    def wait(self):
        """Returns the exit status, and sets `lines` (only the whole ones) and `stderr`."""
        with self.output, self._errors:
            self.lines = [line for line in self.output if line.endswith("\n")]
            status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
            self._errors.seek(0)
            self.stderr = self._errors.read().decode()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)  # its own children, which would only cost time
        return status


class ForkedServer(Forked):
    """`client` is None if it ended before it was ready."""

    def __init__(self, repo, fault=lambda: None):
        super().__init__(repo, [(["serve", "--port", "0", "--no-open"], None)], fault)
        link = urlsplit(self.output.readline().removeprefix("READY ").strip())
        self.client = None
        if link.netloc:
            self.client = httpx.Client(
                base_url=f"http://{link.netloc}",
                headers={"Authorization": f"Bearer {link.query.removeprefix('token=')}"},
                timeout=30,
                trust_env=False,
                verify=False,
            )

    def kill(self):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.kill()
        self.status = self.wait()
        if self.client:
            self.client.close()


def _run(repo, commands, fault, output, errors):
    os.setsid()
    # A forked server inherits the fault, and stays in this process group to be killed with it.
    client.spawn_server, os.setsid = command._fork_server, lambda: None
    os.chdir(repo.root)
    tempfile.tempdir = str(repo.root.parent)  # for what a kill leaves behind
    sys.stdout, sys.stderr = os.fdopen(output, "w"), os.fdopen(errors, "w")
    fault()
    for args, payload in commands:
        sys.argv = ["reviewtool", *args]
        sys.stdin = io.TextIOWrapper(io.BytesIO(json.dumps(payload).encode()))
        try:
            main()
        except SystemExit as end:
            if end.code:
                return end.code
    return 0


def die_in_write(step, moment):
    """Kills the process group before, midway through or after one of the store's system calls."""
    remaining = [step]

    def trap(name):
        real = getattr(os, name)

        def call(*args):
            callers = (sys._getframe(depth).f_code.co_filename for depth in (1, 2))
            if durable.__file__ in callers:
                remaining[0] -= 1
                if remaining[0] == 0:
                    if moment == "after":
                        real(*args)
                    elif moment == "midway" and name == "write":
                        real(args[0], args[1][: len(args[1]) // 2])
                    os.killpg(os.getpgrp(), signal.SIGKILL)
            return real(*args)

        setattr(os, name, call)

    for name in ("write", "fsync", "replace"):
        trap(name)


def fill_disk(room):
    """A write past `room` bytes is cut short and then fails, as on a full disk."""
    # Python does not notice a short write of a .pyc file, and every later import would fail.
    sys.dont_write_bytecode, os.environ["PYTHONDONTWRITEBYTECODE"] = True, "1"
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))


def obey_permissions():
    """Root passes over permissions only by its capabilities, so it gives them all up."""
    if os.geteuid() == 0:
        header = (ctypes.c_uint32 * 2)(0x20080522, 0)  # version 3, this process
        assert ctypes.CDLL(None).capset(header, (ctypes.c_uint32 * 6)()) == 0
