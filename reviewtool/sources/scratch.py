"""A temporary bare repository, for git commands that must not use the user's own or its config."""

import fcntl
import os
import shutil
import tempfile
import weakref
from contextlib import suppress
from functools import cache
from pathlib import Path

from reviewtool.base.errors import ReviewError
from reviewtool.sources.git import Git

MARKER_SIZE = 64  # conflict markers get this length, so that no real line looks like one
_PREFIX = "reviewtool-git-"
_NO_SYSTEM = ("GIT_CONFIG_NOSYSTEM", "GIT_ATTR_NOSYSTEM")
# This repository is never checked out, so git's checks for unsafe file names are turned off.
_CONFIG = "[core]\nbare = true\nprotectNTFS = false\nprotectHFS = false\n"


class ScratchGit(Git):
    """Runs git in a temporary repository with no config, so no driver, filter or hook can run."""

    def __init__(self) -> None:
        try:
            _remove_abandoned()
            root = Path(tempfile.mkdtemp(prefix=_PREFIX))
            lock = os.open(root, os.O_RDONLY)
            weakref.finalize(self, _remove, root, lock)
            # The lock marks the folder as in use, and the system releases it if this process dies.
            with suppress(OSError):  # a file system without locks has nothing removed early
                fcntl.flock(lock, fcntl.LOCK_SH)
            for name in ("objects/info", "objects/pack", "refs", "info"):
                (root / name).mkdir(parents=True)
            (root / "HEAD").write_text("ref: refs/heads/none\n")
            (root / ".gitignore").write_text("*\n")  # TMPDIR may be in the work tree
            (root / "config").write_text(_CONFIG)
            (root / "info/attributes").write_text(f"* conflict-marker-size={MARKER_SIZE}\n")
        except OSError as error:
            raise ReviewError(
                f"Could not make a temporary folder: {error.strerror}. "
                "Free some disk space, or point TMPDIR at a writable folder."
            ) from error
        super().__init__(root)

    def environment(self) -> dict[str, str]:
        own = ("GIT_", "HOME", "XDG_CONFIG_HOME")
        passed = {name: value for name, value in os.environ.items() if not name.startswith(own)}
        if "GIT_EXEC_PATH" in os.environ:
            passed["GIT_EXEC_PATH"] = os.environ["GIT_EXEC_PATH"]
        return passed | {"GIT_DIR": str(self.root), **dict.fromkeys(_NO_SYSTEM, "1")}


def _remove(root: Path, lock: int) -> None:
    shutil.rmtree(root, ignore_errors=True)
    os.close(lock)


@cache
def _remove_abandoned() -> None:
    """Removes, once, the repositories of processes that ended without their clean-up.

    A hook ends that way to save time, and so does any process that is killed.
    """
    for root in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            lock = os.open(root, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                # An empty folder may be so new that its maker has yet to lock it.
                if any(root.iterdir()):
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    shutil.rmtree(root)
            finally:
                os.close(lock)
