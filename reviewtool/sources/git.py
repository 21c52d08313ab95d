"""Runs git with fixed settings, so that the user's config cannot change its output."""

import fcntl
import hashlib
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.base.text import decode_line

_SETTINGS = (
    "core.fsmonitor=false",
    f"core.hooksPath={os.devnull}",
    "core.ignoreStat=false",
    "core.safecrlf=false",
    "core.splitIndex=false",
    "diff.autoRefreshIndex=true",
    "diff.suppressBlankEmpty=false",
    "i18n.logOutputEncoding=UTF-8",
    "index.sparse=false",  # otherwise `git diff` skips folders that are not checked out
    "log.follow=false",
    "log.showRoot=true",
    "log.showSignature=false",
    "color.ui=never",
)
_CLEARED = frozenset(
    {
        "GIT_COMMON_DIR",
        "GIT_DIFF_OPTS",
        "GIT_DIR",
        "GIT_EXTERNAL_DIFF",
        "GIT_GLOB_PATHSPECS",
        "GIT_ICASE_PATHSPECS",
        "GIT_INDEX_FILE",
        "GIT_LITERAL_PATHSPECS",
        "GIT_NOGLOB_PATHSPECS",
        "GIT_WORK_TREE",
    }
)
# Maps the root of each read-only repository to a temporary one, where git writes new objects.
SPARE_REPOSITORIES: dict[Path, "Git"] = {}


class GitError(ReviewError):
    """A git command failed. `cause` is the last line of its error output."""

    def __init__(self, root: Path, said: str) -> None:
        super().__init__(f"git failed in {root}: {said}")
        self.cause = said.splitlines()[-1].removeprefix("fatal: ").rstrip(".")


class Git:
    def __init__(self, root: Path, index: Path | None = None) -> None:
        self.root = root
        self._index = index

    def with_index(self, index: Path) -> "Git":
        other = Git(self.root, index)
        other._layout = self._layout  # copy the cached folder paths, to save a `git rev-parse`
        return other

    def environment(self) -> dict[str, str]:
        return {name: value for name, value in os.environ.items() if name not in _CLEARED}

    def start(self, *args: str, stderr: int = subprocess.PIPE) -> "subprocess.Popen[bytes]":
        env = self.environment()
        env.update(GIT_OPTIONAL_LOCKS="0", GIT_TERMINAL_PROMPT="0", LANGUAGE="en")
        if self._index:
            env["GIT_INDEX_FILE"] = str(self._index)
        if spare := SPARE_REPOSITORIES.get(self.root):
            env["GIT_OBJECT_DIRECTORY"] = str(spare.root / "objects")
        settings = [part for setting in _SETTINGS for part in ("-c", setting)]
        command = ["git", "-C", str(self.root), *settings, *args]
        pipe = subprocess.PIPE
        try:
            return subprocess.Popen(command, env=env, stdin=pipe, stdout=pipe, stderr=stderr)
        except OSError as error:
            raise ReviewError(
                f"Could not run git: {error.strerror}. Install git and put it on PATH."
            ) from None

    def run(
        self,
        *args: str,
        stdin: bytes = b"",
        ok: tuple[int, ...] = (0,),
        seconds: float | None = None,
    ) -> bytes:
        with self.start(*args) as process:
            try:
                output, errors = process.communicate(stdin, timeout=seconds)
            except subprocess.TimeoutExpired:
                process.kill()
                raise GitError(self.root, f"no answer in {seconds} s") from None
        if process.returncode not in ok:
            raise self._failure(process.returncode, errors)
        return output

    def stream(self, *args: str) -> Iterator[bytes]:
        """Yields git's output as it arrives, so that the caller can work while git does."""
        # Errors go to a file, since git would block once an unread pipe was full.
        with tempfile.TemporaryFile() as errors:
            with self.start(*args, stderr=errors.fileno()) as process:
                assert process.stdin and process.stdout
                process.stdin.close()
                # Enlarge the pipe (Linux only), so git can keep writing while the caller is busy.
                with suppress(AttributeError, OSError):
                    fcntl.fcntl(process.stdout, fcntl.F_SETPIPE_SZ, 1 << 20)
                while chunk := os.read(process.stdout.fileno(), 1 << 16):
                    yield chunk
            if process.returncode:
                errors.seek(0)
                raise self._failure(process.returncode, errors.read())

    def _failure(self, status: int, errors: bytes) -> GitError:
        return GitError(self.root, errors.decode(errors="replace").strip() or f"exit {status}")

    def ask(self, *args: str) -> str | None:
        """Runs git and returns its output as text, or None if it fails or prints nothing."""
        try:
            return os.fsdecode(self.run(*args)).removesuffix("\n") or None
        except GitError:
            return None

    def lines(self, *args: str) -> list[str]:
        return answer.split("\n") if (answer := self.ask(*args)) else []

    def commit(self, name: str | None) -> str | None:
        """Resolves a revision to a commit id. None if there is no such commit."""
        if not name or name.startswith(("-", "^")) or "\0" in name:
            return None
        # Resolve a `:/text` search first, or git would search for "^{commit}" too.
        if name.startswith(":/"):
            return self.commit(self.ask("rev-parse", "--verify", "-q", name))
        return self.ask("rev-parse", "--verify", "-q", f"{name}^{{commit}}")

    def merge_base(self, commit: str, *others: str) -> str | None:
        return self.ask("merge-base", "--", commit, *others) if others else None

    def is_ancestor(self, commit: str, of: str) -> bool:
        return commit == of or self.merge_base(commit, of) == commit

    @property
    def folder(self) -> Path:
        """The .git folder, or .git/worktrees/NAME for a linked worktree."""
        return self.root / self._layout[0]

    @property
    def index(self) -> Path:
        return self._index or self.folder / "index"

    @property
    def common_folder(self) -> Path:
        return self.root / self._layout[1]

    def object_id(self, kind: str, data: bytes = b"") -> str:
        header = b"%s %d\0" % (kind.encode(), len(data))
        return hashlib.new(self._layout[2], header + data, usedforsecurity=False).hexdigest()

    @cached_property
    def _layout(self) -> list[str]:
        output = self.run("rev-parse", "--git-dir", "--git-common-dir", "--show-object-format")
        layout = os.fsdecode(output).split("\n")
        if layout[2].startswith("--"):  # an old git echoes an option that it does not know
            raise ReviewError("This git is too old. Install git 2.30 or later.")
        return layout


def repository_root(start: Path) -> Path | None:
    """The top folder of the repository at `start`, or None if there is no repository."""
    try:
        output = Git(start).run("rev-parse", "--show-toplevel")
    except GitError as error:
        if "not a git repository" in str(error):
            return None
        raise
    return Path(os.fsdecode(output.removesuffix(b"\n")))


def display_path(path: str) -> str:
    """Decodes a file-system path for display, even if its bytes are not UTF-8."""
    return path if path.isascii() else decode_line(os.fsencode(path))


def status_of(git: Git, path: str) -> os.stat_result | None:
    try:
        return os.lstat(f"{git.root}/{path}")
    except (OSError, ValueError):
        return None


def literal(paths: Iterable[str], *, exclude: bool = False) -> list[str]:
    """Pathspecs that match these paths, whatever characters they hold."""
    return [f":(literal{',exclude' if exclude else ''}){path}" for path in paths]


def split_z(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def join_z(records: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{record}\0" for record in records))
