"""A real git repository, and reviewtool run in it as an agent runs it."""

import json
import os
import shutil
import subprocess
from tempfile import TemporaryFile

import pytest

from tests.support import command


class Repo:
    def __init__(self, root):
        self.root = root

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        repo = cls(root)
        repo.git("init", "-q")
        return repo

    def git(self, *args, check=True):
        done = subprocess.run(["git", *args], cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0 or not check, done.stderr
        return done.stdout.strip()

    def shell(self, script):
        """Returns the bytes that it printed. A diff may exit with 1."""
        done = subprocess.run(["sh", "-ec", script], cwd=self.root, capture_output=True)
        assert done.returncode == 0 or done.stdout, done.stderr
        return done.stdout

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def read(self, path):
        return (self.root / path).read_text()

    def replace(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new, 1))

    def commit(self, files=None, message="Work"):
        for path, content in (files or {}).items():
            self.write(path, content)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def run(self, *args, stdin=b""):
        """Runs a command. `stdin` is bytes, text, or a value to send as JSON."""
        if not isinstance(stdin, bytes | str):
            stdin = json.dumps(stdin)
        with TemporaryFile() as given, TemporaryFile() as output, TemporaryFile() as errors:
            os.pwrite(given.fileno(), stdin.encode() if isinstance(stdin, str) else stdin, 0)
            status = command.start(args, self.root, given, output, errors).wait()
            done = subprocess.CompletedProcess(args, status, _written(output), _written(errors))
        assert "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *args, stdin=b""):
        """Runs a command that must succeed, and returns what it printed."""
        done = self.run(*args, stdin=stdin)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)


def _written(file):
    file.seek(0)
    return file.read().decode()


def needs(program):
    """Marks a test that runs another version-control tool for real."""
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")
