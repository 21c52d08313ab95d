"""Reads and writes the files by which `reviewtool serve` tells a hook which review it opened.

A file is named after its review. It is in the user's data folder or, if `serve` ran in a sandbox,
in the worktree. It holds the start of the token in the review's URL, then the agent's session ids.
A hook acts on the file if the agent's event contains that token or one of those ids.
"""

import os
import time

from reviewtool.base.no_follow import read_no_follow
from reviewtool.base.user_words import drop_words, hooks_folder
from reviewtool.hooks.event import Event

_LIFETIME_SECONDS = 3600
_MOST_BYTES = 1024
# In the file that `reviewtool serve` leaves for a hook, this line asks for a quiz with the review.
_WITH_QUIZ = "+quiz"


class ServeRequest:
    def __init__(
        self, path: str, root: str | None, *, names_session: bool, with_quiz: bool
    ) -> None:
        self.path = path
        self.name = os.path.basename(path)
        # The worktree in which `serve` left this request; None if it used the user's data folder.
        self.root = root
        # Whether the request matched by the agent's session id, and not just by the URL's token.
        self.names_session = names_session
        self.with_quiz = with_quiz


def leave_request(
    name: str, link: str, *, worktree: str | None = None, with_quiz: bool = False
) -> None:
    """Writes the file that tells the agent's next hook about a review, and deletes expired ones.

    The file goes in `worktree` if given, or else in the user's data folder. `name` is the name of
    the review's folder there.
    """
    from pathlib import Path

    from reviewtool.store.conversations import shell_conversations
    from reviewtool.store.durable import make_folder, replace_file
    from reviewtool.store.folders import require_plain_folder

    if os.environ.get("REVIEWTOOL_NO_HOOKS"):
        return
    drop_words()
    folder = Path(_folder_of(worktree))
    require_plain_folder(folder)
    make_folder(folder)
    for path in _files_in(worktree):
        if not _read(path):
            Path(path).unlink(missing_ok=True)
    token = link[link.index("token=") :][:18]
    lines = [token, *(each.session for each in shell_conversations()), *[_WITH_QUIZ] * with_quiz]
    replace_file(folder / name, os.fsencode("\n".join(lines)), durable=False)


def requests_of(event: Event) -> list[ServeRequest]:
    found = []
    for root in dict.fromkeys([None, *map(_holder_of, event.folders), *_other_roots(event)]):
        for path in _files_in(root):
            token, *lines = _read(path).split("\n")
            names_session = event.session in lines
            if names_session or (token.startswith("token=") and token in event.text):
                with_quiz = _WITH_QUIZ in lines
                found.append(
                    ServeRequest(path, root, names_session=names_session, with_quiz=with_quiz)
                )
    return found


def _holder_of(folder: str) -> str:
    """Returns the folder that holds `.reviewtool/`, which is normally `folder` itself.

    If a sandboxed agent could write only in a subfolder, `.reviewtool/` was moved there.
    """
    try:
        moved = read_no_follow(f"{folder}/.reviewtool/moved-to", _MOST_BYTES)
    except OSError:
        return folder
    holder = f"{folder}/{os.fsdecode(moved)}"
    return holder if os.path.isdir(holder) else folder


def _other_roots(event: Event) -> list[str]:
    """Returns the worktrees that `reviewtool serve` printed in "STORE path" lines in the event.

    The hook may refuse to open a review in another worktree, but must find it to tell the agent.
    """
    lines = (after.partition("/.reviewtool/reviews/") for after in event.text.split("STORE /")[1:])
    return [f"/{root}" for root, is_store, _ in lines if is_store]


def _folder_of(worktree: str | None) -> str:
    return f"{worktree}/.reviewtool/requests" if worktree else f"{hooks_folder()}/requests"


def _files_in(worktree: str | None) -> list[str]:
    folder = _folder_of(worktree)
    try:
        names = os.listdir(folder)
    except (OSError, ValueError):
        return []
    if worktree and os.path.realpath(folder) != folder:
        # Skip a symlinked folder, which would let the agent choose which files the hook reads.
        return []
    return [f"{folder}/{name}" for name in names if name[0] != "."]


def _read(path: str) -> str:
    """Returns the file's first 1 KB, or "" if it is over an hour old, a symlink or unreadable."""
    try:
        is_fresh = time.time() - os.lstat(path).st_mtime < _LIFETIME_SECONDS
        return os.fsdecode(read_no_follow(path, _MOST_BYTES)) if is_fresh else ""
    except OSError:
        return ""
