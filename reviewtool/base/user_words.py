"""Saves each prompt that the user gives a coding agent, until it is added to a review.

An agent hook imports this module on every prompt, so it avoids the slow `pathlib` and `typing`.
"""

import os
import re
import time

# A saved user prompt expires after this long, and is deleted when a hook or the server next runs.
_LIFETIME_NANOSECONDS = 6 * 24 * 3600 * 10**9


def hooks_folder() -> str:
    """Return the agent hooks' data folder, without importing `pathlib`, which is slow to load."""
    chosen = os.environ.get("XDG_DATA_HOME", "")
    data = chosen if os.path.isabs(chosen) else os.path.expanduser("~/.local/share")
    return f"{data}/reviewtool/hooks"


def keep_words(conversation: str, text: str) -> None:
    from reviewtool.base.credentials import MASK, environment_secrets, masked

    # Mask the access token in any review link that the user pasted.
    text = re.sub(r"(?<=\?token=)[0-9a-f]{40}", MASK, text)
    folder, name = _folder(), f"{conversation}.{time.time_ns()}"
    usual = os.umask(0o077)
    try:
        if not os.path.exists(f"{folder}/.gitignore"):
            os.makedirs(folder, exist_ok=True)
            # Keep the saved prompts out of git, in case the home folder is a repository.
            _write(f"{folder}/.gitignore", "*\n")
        _write(f"{folder}/{name}", masked(text, environment_secrets()))
    finally:
        os.umask(usual)


def untaken_words(conversation: str) -> dict[int, str]:
    """Return {time in ns: file path} for the saved user prompts that are not yet in a review."""
    oldest = time.time_ns() - _LIFETIME_NANOSECONDS
    return {at: path for whose, at, path in _messages() if whose == conversation and at >= oldest}


def drop_words(*, everything: bool = False) -> None:
    oldest = time.time_ns() - _LIFETIME_NANOSECONDS
    for _, at, path in _messages():
        if everything or at < oldest:
            try:  # noqa: SIM105 (contextlib is slow to load too)
                os.unlink(path)
            except OSError:
                pass  # another process deleted the file first


def _messages() -> list[tuple[str, int, str]]:
    folder = _folder()
    try:
        names = [(name, *name.rpartition(".")) for name in os.listdir(folder)]
    except OSError:
        return []
    return [(whose, int(at), f"{folder}/{name}") for name, whose, _, at in names if at.isdecimal()]


def _folder() -> str:
    return f"{hooks_folder()}/words"


def _write(path: str, text: str) -> None:
    with open(path, "wb") as file:
        file.write(text.encode(errors="replace"))
