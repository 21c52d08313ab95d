"""Recognises a coding agent's sandbox, in which a server would die or be out of reach."""

import errno
import os
import socket
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from reviewtool.base.errors import ReviewError

# These end when the command that they run does.
_WRAPPERS = {"sh", "bash", "dash", "zsh", "fish", "env", "timeout", "uv", "uvx", "apply-seccomp"}
_WAY_OUT = (
    "Start the server outside it: run this command in your own terminal, or have it exempted "
    '(Claude Code: "reviewtool serve *" in sandbox.excludedCommands; Codex: a prefix_rule that '
    'allows ["reviewtool", "serve"]). The other commands work from inside.'
)


def check_sandbox(*, background: bool) -> str | None:
    """Refuses a server that could be of no use. Returns a warning for one that may be of none."""
    if _listening_is_forbidden():
        raise ReviewError(f"This runs in a sandbox that forbids listening on a port. {_WAY_OUT}")
    flags, for_this_command = _bubblewrap(background)
    everything = "--unshare-all" in flags
    cut_off = "--unshare-net" in flags or (everything and "--share-net" not in flags)
    ends = "--die-with-parent" in flags and (everything or "--unshare-pid" in flags)
    if background and for_this_command and (cut_off or ends):
        fate = "end with this command" if ends else "be out of a browser's reach"
        raise ReviewError(
            f"This runs in a sandbox (bubblewrap), where the server would {fate}. {_WAY_OUT}"
        )
    return f"The link works only inside this sandbox (bubblewrap). {_WAY_OUT}" if cut_off else None


def _listening_is_forbidden() -> bool:
    try:
        with socket.socket() as trial:
            trial.bind(("127.0.0.1", 0))
    except OSError as error:
        return error.errno == errno.EPERM
    return False


def _bubblewrap(background: bool) -> tuple[set[str], bool]:
    """The flags of the one around this process, and whether it was made for this command alone."""
    alone = True
    # In the background, the parent is this very command, waiting for READY.
    for arguments in islice(_ancestors(), int(background), None):
        name = Path(arguments[0]).name.lstrip("-")
        if name in ("bwrap", "codex-linux-sandbox"):
            return set(arguments), alone
        alone = alone and name in _WRAPPERS
    # Claude Code's sets this, and may hide bubblewrap behind a second set of process ids.
    if sys.platform == "linux" and os.environ.get("SANDBOX_RUNTIME") == "1":
        return {"--die-with-parent", "--unshare-all"}, alone
    return set(), False


def _ancestors() -> Iterator[list[str]]:
    """The arguments of each, nearest first. None where there is no /proc."""
    process = "self"
    with suppress(OSError, IndexError):
        while (process := _read(process, "stat").rpartition(")")[2].split()[1]) != "0":
            yield _read(process, "cmdline").split("\0")


def _read(process: str, name: str) -> str:
    return os.fsdecode(Path("/proc", process, name).read_bytes())
