"""Holds the user's messages to an agent, one file each, until a review adopts them.

A hook loads this for every prompt, so it avoids the slow imports of `pathlib` and `typing`.
"""

import os
import re
import time

# Messages must be gone within a week. Clean-up runs only with a hook or `serve`, so allow a day.
_LIFETIME_NANOSECONDS = 6 * 24 * 3600 * 10**9


def hooks_folder() -> str:
    """The hooks' folder in the data folder. This repeats `user_folder` to avoid `pathlib`."""
    chosen = os.environ.get("XDG_DATA_HOME", "")
    data = chosen if os.path.isabs(chosen) else os.path.expanduser("~/.local/share")
    return f"{data}/reviewtool/hooks"


def keep_words(conversation: str, text: str) -> None:
    from reviewtool.base.credentials import MASK, environment_secrets, masked

    text = re.sub(r"(?<=\?token=)[0-9a-f]{40}", MASK, text)  # a pasted link holds a review's token
    folder, name = _folder(), f"{conversation}.{time.time_ns()}"
    usual = os.umask(0o077)
    try:
        if not os.path.exists(f"{folder}/.gitignore"):
            os.makedirs(folder, exist_ok=True)
            _write(f"{folder}/.gitignore", "*\n")  # the home folder may be a repository
        _write(f"{folder}/{name}", masked(text, environment_secrets()))
    finally:
        os.umask(usual)


def untaken_words(conversation: str) -> dict[int, str]:
    """The user's messages not yet added to a review: file paths, by time in nanoseconds."""
    return {at: path for whose, at, path in _messages() if whose == conversation}


def drop_words(*, everything: bool = False) -> None:
    oldest = time.time_ns() - _LIFETIME_NANOSECONDS
    for _, at, path in _messages():
        if everything or at < oldest:
            try:  # noqa: SIM105 (contextlib is slow to load too)
                os.unlink(path)
            except OSError:
                pass  # another hook deleted it first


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
