"""Detects a coding agent's sandbox, in which a server would be killed or be unreachable."""

import errno
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from reviewtool.base.errors import Confined

# Programs that only wrap a command. If nothing else is between us and bubblewrap, the sandbox ends
# when this command does.
_WRAPPERS = {"sh", "bash", "dash", "zsh", "fish", "env", "timeout", "uv", "uvx", "apply-seccomp"}
WAY_OUT = (
    "A hook can open the review from outside it: run `reviewtool install-skill` in your own "
    "terminal, and start a new conversation (in Codex, trust the hooks). Or run this command in "
    "that terminal. The other commands work from inside."
)


def check_sandbox() -> str | None:
    """Raises if a sandbox would block or kill the server. Returns a warning if it only might."""
    if _listening_is_forbidden():
        raise Confined("This runs in a sandbox that forbids listening on a port.")
    flags, for_this_command = _bubblewrap()
    everything = "--unshare-all" in flags
    cut_off = "--unshare-net" in flags or (everything and "--share-net" not in flags)
    ends = "--die-with-parent" in flags and (everything or "--unshare-pid" in flags)
    if for_this_command and (cut_off or ends):
        fate = "end with this command" if ends else "be out of a browser's reach"
        raise Confined(f"This runs in a sandbox (bubblewrap), where the server would {fate}.")
    return f"The link works only inside this sandbox (bubblewrap). {WAY_OUT}" if cut_off else None


def _listening_is_forbidden() -> bool:
    try:
        with socket.socket() as trial:
            trial.bind(("127.0.0.1", 0))
    except OSError as error:
        return error.errno == errno.EPERM
    return False


def _bubblewrap() -> tuple[set[str], bool]:
    """Returns the enclosing bubblewrap's flags, and whether it wraps only this command."""
    alone = True
    for arguments in _ancestors():
        name = Path(arguments[0]).name.lstrip("-")
        if name in ("bwrap", "codex-linux-sandbox"):
            return set(arguments), alone
        alone = alone and name in _WRAPPERS
    # Claude Code's sandbox sets this variable. Its bubblewrap may be in an outer PID namespace,
    # where the loop above cannot see it.
    if sys.platform == "linux" and os.environ.get("SANDBOX_RUNTIME") == "1":
        return {"--die-with-parent", "--unshare-all"}, alone
    return set(), False


def _ancestors() -> Iterator[list[str]]:
    """Yields the command line of each ancestor process, parent first, if there is a /proc."""
    process = "self"
    with suppress(OSError, IndexError):
        while (process := _read(process, "stat").rpartition(")")[2].split()[1]) != "0":
            yield _read(process, "cmdline").split("\0")


def _read(process: str, name: str) -> str:
    return os.fsdecode(Path("/proc", process, name).read_bytes())
