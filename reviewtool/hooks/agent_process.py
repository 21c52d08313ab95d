"""Inspects the coding agent that started this hook process, and sanitises the hook's PATH."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from reviewtool.hooks.event import Event

_SHELLS = {"sh", "bash", "dash", "zsh", "fish"}


def agent_pid() -> int:
    """Returns the agent's pid: our parent, or on Linux the nearest ancestor that is not a shell."""
    pid = os.getppid()
    with suppress(OSError):
        while Path(f"/proc/{pid}/comm").read_text().strip() in _SHELLS:
            parent = int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])
            if parent <= 1:
                break
            pid = parent
    return pid


def can_be_woken(event: Event, pid: int) -> bool:
    """Whether a hook can start a new turn for the idle agent: only interactive Claude or Codex."""
    if event.agent == "claude":
        return os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") != "0"
    if event.agent != "codex" or not codex_program(pid):
        return False
    with suppress(OSError):
        arguments = Path(f"/proc/{pid}/cmdline").read_bytes().split(b"\0")
        return not (arguments[0].endswith(b"codex") and b"exec" in arguments)
    return True


def codex_program(pid: int) -> str | None:
    """Returns the executable of Codex's process, or else the `codex` on PATH, if there is one."""
    with suppress(OSError):
        if (program := Path(f"/proc/{pid}/exe").readlink()).name == "codex":
            return str(program)
    return shutil.which("codex")


def distrust_project_folders(event: Event) -> None:
    """Removes the project's folders from PATH, and changes the working directory to `/`.

    Hooks run outside the agent's sandbox, so they must not run a fake `git` that the agent put in
    the project's `.venv/bin`.
    """
    folders = [Path(each) for each in event.folders if Path(each) not in Path.home().parents]
    kept = [
        entry
        for entry in map(Path, os.get_exec_path())
        if entry.is_absolute() and not any(_is_in(entry, folder) for folder in folders)
    ]
    os.environ["PATH"] = os.pathsep.join(map(str, kept)) or os.defpath
    os.chdir("/")


def _is_in(entry: Path, folder: Path) -> bool:
    return entry.is_relative_to(folder) or entry.resolve().is_relative_to(folder)
