"""`serve` inside a sandbox, where the server's socket cannot be reached.

It leaves a request on disk, and the agent's hook, which runs outside the sandbox, passes that to
the server.
"""

import os
from pathlib import Path
from typing import Any

from reviewtool.base.errors import Confined, ReviewError
from reviewtool.base.http_client import Authority
from reviewtool.base.user_words import untaken_words
from reviewtool.hooks.installation import installed_events
from reviewtool.hooks.requests import leave_request
from reviewtool.pages.address import REQUEST_FILE
from reviewtool.review.lookup import open_review
from reviewtool.server.client import Json
from reviewtool.server.network.sockets import DEFAULT_PORT
from reviewtool.server.record import LOOPBACK, read_record
from reviewtool.server.sandbox import WAY_OUT
from reviewtool.server.token import ensure_token, stored_token
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.store.conversations import shell_conversations
from reviewtool.store.durable import replace_file
from reviewtool.store.presence import running_server


def open_confined(
    cause: Confined,
    start: Path,
    review_id: str | None,
    target: dict[str, Any],
    *,
    fresh: bool,
    with_quiz: bool,
) -> Json:
    """Creates a review in a sandbox, and leaves a file asking the agent's hook to serve it."""
    options = TargetOptions(**target)
    store = open_review(start, options, review_id=review_id, fresh=fresh).review.store
    server = running_server(store)
    is_open = bool(server and stored_token(store.folder))
    if not (is_open or _has_hooks()):
        raise Confined(f"{cause} {WAY_OUT}")
    # Guess the server's port. If the guess is wrong, the hook tells the agent the real link.
    origin = f"http://{LOOPBACK}:{read_record().get('port') or DEFAULT_PORT}"
    if server:
        origin = f"{server.scheme}://{Authority(server.host, server.port)}"
    url = f"{origin}/?token={ensure_token(store.folder)}"
    try:
        holder = str(store.places.copy.parents[2])
        leave_request(store.id, url, worktree=holder, with_quiz=with_quiz)
    except ReviewError:
        if _has_hooks():  # the request file is only for hooks, so otherwise ignore the error
            raise
    return {"folder": str(store.folder), "url": url, "is_confined": True}


def _has_hooks() -> bool:
    """Whether the agent that runs this command has reviewtool's hooks.

    Codex skips installed hooks until the user trusts them, so where possible this looks for a sign
    that one has run.
    """
    if conversations := shell_conversations():
        return any(each.noted_at or untaken_words(each.name) for each in conversations)
    # Gemini CLI and Cursor are recognised by a variable that each sets in its shell.
    agents = {"gemini": "GEMINI_CLI", "cursor": "CURSOR_AGENT"}
    return any(os.environ.get(name) and installed_events(agent) for agent, name in agents.items())


def ask_for_page(folder: Path, address: str) -> str:
    """Asks the user, on the review's page, to allow a dev server. Returns a note for the agent."""
    replace_file(folder / REQUEST_FILE, address.encode(), durable=False)
    return "A sandbox can only ask for a live page. Tell the user to press Allow in the review."
