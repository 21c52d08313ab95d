"""Opens the review that an agent's `reviewtool serve` asked for, and links it to that agent.

Hooks run outside the sandbox, so whatever they read from the agent's worktree is validated first.
"""

import os
import re
from pathlib import Path
from typing import Any

from reviewtool.base.desktop import is_over_ssh, open_browser
from reviewtool.base.errors import ReviewError
from reviewtool.base.new_repositories import forget_removed_folders, is_new_repository
from reviewtool.hooks.event import Event
from reviewtool.hooks.requests import ServeRequest
from reviewtool.hooks.words import take_review
from reviewtool.server import client
from reviewtool.sources.targets.target import stored_target
from reviewtool.store import data_folder
from reviewtool.store.conversations import Conversation, drop_unused_conversations
from reviewtool.store.folders import (
    SERVER_LOCK,
    require_plain_folder,
    review_path,
    reviews_folder,
    worktree_of,
)
from reviewtool.store.locks import is_held
from reviewtool.store.store import Store

# A review's id is quoted in messages to the agent, so only ids that reviewtool could have generated
# are accepted.
_REVIEW_ID = re.compile(r"\w[\w.-]{0,79}", re.ASCII)
_PLAIN_META = {"v", "created_at", "target", "key", "reviewed", "imported_through", "replaces"}
_WILL_WAKE = (
    "You will be woken when the reviewer needs you. Once the tour is sent, give the user the link "
    "and end your turn: do not wait in `watch`."
)


class Refused(ReviewError):
    """A hook's refusal to open a review. The agent reads the message: quote no untrusted text."""


def grant(request: ServeRequest, event: Event, conversation: Conversation, wakes: bool) -> str:
    """Opens the review that `reviewtool serve` asked for, and links it to the agent's session.

    Returns a message for the agent, such as why the review was refused, or "".
    """
    folders = [Path(each) for each in event.folders]
    try:
        if request.root is None:
            data, note = _already_open(request, folders), ""
        else:
            data, note = _open_from_worktree(request, Path(request.root), folders, event)
    except ReviewError as error:
        why = error if isinstance(error, Refused) else "it could not be read or served."
        return (
            f"The review was not opened, so its link will not work: {why} Ask the user to run "
            "the same `reviewtool serve` in their own terminal."
        )
    if data is None:
        return ""
    take_review(conversation, data)
    drop_unused_conversations()
    forget_removed_folders()
    return f"{note} {_WILL_WAKE if wakes else ''}".strip()


def _already_open(request: ServeRequest, folders: list[Path]) -> Path | None:
    """Finds the folder of the review that `request` names. If found, deletes the request's file.

    An agent can read any review's URL. So if `request` lacks the agent's session id, the review's
    worktree must also be inside, or contain, one of the agent's `folders`.
    """
    for data in data_folder.every_review():
        if data.name == request.name and (origin := data_folder.read_origin(data)):
            root = Path(origin.root)
            is_near = any(root.is_relative_to(f) or f.is_relative_to(root) for f in folders)
            if request.names_session or is_near:
                Path(request.path).unlink(missing_ok=True)
                return data
    return None


def _open_from_worktree(
    request: ServeRequest, holder: Path, folders: list[Path], event: Event
) -> tuple[Path | None, str]:
    Path(request.path).unlink(missing_ok=True)
    if not _REVIEW_ID.fullmatch(request.name):
        raise Refused("reviewtool gives no review such a name.")
    root = worktree_of(holder)
    require_plain_folder(reviews_folder(root) / request.name)
    store = Store(review_path(root, request.name))
    is_open = _was_served(store) and is_held(store.places.trusted / SERVER_LOCK)
    if not (around := [folder for folder in folders if holder.is_relative_to(folder)]):
        if is_open:
            # The review is open but outside the agent's folders, so do not link it to this agent.
            return None, ""
        raise Refused("it is outside the folder that this conversation was started in.")
    if not (own := next((folder for folder in around if folder.is_relative_to(root)), None)):
        if is_open:
            return store.places.data, ""
        # Refuse a nested repository: git would obey its config, which can name programs to run.
        raise Refused("it is of a repository or folder nested in this conversation's own.")
    if is_new_repository(str(root)):
        raise Refused("its repository was made after an agent had started in that folder.")
    if not _was_served(store):
        _require_confined(store.read_meta(), root, own)
        store.sync()
        # Check review.json again now that it is copied to the data folder, since the agent may have
        # edited it after the first check.
        _require_confined(store.read_meta(), root, own)
    if store.places.data is None:
        raise Refused("it belongs to another account or container.")
    link = serve(store, with_quiz=request.with_quiz)
    is_as_printed = is_open or event.kind != "tool" or link in event.text
    return store.places.data, "" if is_as_printed else f"The review's link is {link}"


def serve(store: Store, *, in_browser: bool = False, with_quiz: bool = False) -> str:
    """Asks reviewtool's server to open the review, and returns the link to its page."""
    root, data = store.places.root, str(store.places.trusted)
    with client.open_review(root, review_id=data, with_quiz=with_quiz) as call:
        if in_browser and not is_over_ssh():
            open_browser(call.reply["browser_url"])
        return str(call.reply["url"])


def _was_served(store: Store) -> bool:
    """Whether the server has opened this review before, so that its review.json is trusted."""
    return bool(store.places.origin and store.places.origin.served)


def _require_confined(meta: dict[str, Any], root: Path, folder: Path) -> None:
    """Raises Refused if review.json has extra keys, a pull request or a path outside `folder`."""
    target = stored_target(meta)
    if target.kind == "pr" or not _PLAIN_META.issuperset(meta):
        raise Refused("it names an address or a setting, which only the user may choose.")
    if target.needs_git and not os.path.lexists(root / ".git"):
        raise Refused("its repository begins outside this conversation's folder.")
    bounds = [(target.started_in, root), *((name, folder) for name in target.paths)]
    if not all((root / name).resolve().is_relative_to(bound) for name, bound in bounds):
        raise Refused("it names a path outside this conversation's folder.")
