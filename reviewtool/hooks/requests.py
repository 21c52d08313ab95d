"""Request files, by which `serve` tells a hook that its conversation has opened a review.

The file is named after the review. It is in the data folder or, if `serve` ran in a sandbox, in the
worktree. Its first line is the start of the link's token, and the rest are the session ids in the
shell's environment. A hook matches either against its event.
"""

import os
import time

from reviewtool.base.no_follow import read_no_follow
from reviewtool.base.user_words import drop_words, hooks_folder
from reviewtool.hooks.event import Event

_LIFETIME_SECONDS = 3600
_MOST_BYTES = 1024
_WITH_QUIZ = "+quiz"  # added to a request file by `reviewtool take`; no session id has a "+"


class ServeRequest:
    def __init__(
        self, path: str, root: str | None, *, names_session: bool, with_quiz: bool
    ) -> None:
        self.path = path
        self.name = os.path.basename(path)
        self.root = root  # the worktree that holds the file, or None if it is in the data folder
        # True if the file names this conversation; False if only the review's token matched.
        self.names_session = names_session
        self.with_quiz = with_quiz


def leave_request(
    name: str, link: str, *, worktree: str | None = None, with_quiz: bool = False
) -> None:
    """Writes a request file in `worktree`, or else in the data folder, and deletes stale ones.

    `name` is the name of the review's folder in that same place.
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
    """Returns `folder`, or the subfolder to which its `.reviewtool/` has been moved."""
    try:
        moved = read_no_follow(f"{folder}/.reviewtool/moved-to", _MOST_BYTES)
    except OSError:
        return folder
    holder = f"{folder}/{os.fsdecode(moved)}"
    return holder if os.path.isdir(holder) else folder


def _other_roots(event: Event) -> list[str]:
    """Finds the worktrees in the STORE lines that `serve` printed.

    A request there may be refused, but it must be found so that the agent can be told why.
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
        return []  # refuse a symbolic link, which would let the agent choose what the hook reads
    return [f"{folder}/{name}" for name in names if name[0] != "."]


def _read(path: str) -> str:
    """Returns a request file's text, or "" if it is expired, a symbolic link or unreadable."""
    try:
        is_fresh = time.time() - os.lstat(path).st_mtime < _LIFETIME_SECONDS
        return os.fsdecode(read_no_follow(path, _MOST_BYTES)) if is_fresh else ""
    except OSError:
        return ""
