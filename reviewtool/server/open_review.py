"""A review that is being served: its link's token, its lock, and the syncing of its files."""

import asyncio
import time
from contextlib import ExitStack, suppress

from msgspec import Struct

from reviewtool.base.errors import ReviewError
from reviewtool.base.fingerprint import fingerprint
from reviewtool.pages.address import Address
from reviewtool.server.settling import Settling
from reviewtool.server.token import ensure_token, stored_token
from reviewtool.store import data_folder
from reviewtool.store.durable import explained
from reviewtool.store.mirror import TOKEN
from reviewtool.store.presence import STOP_REQUEST, Serving
from reviewtool.store.store import Store


class Launch(Struct, frozen=True):
    """The model back end and the environment that a review's worker is started with."""

    agent: str | None = "none"
    model: str | None = None
    # The environment of the command that opened the review. Never saved, as it may hold API keys.
    environment: dict[str, str] | None = None


class StopRequested(Exception):
    pass


class OpenReview:
    def __init__(self, store: Store, launch: Launch, *, is_held: bool) -> None:
        self.store = store
        self.key = data_folder.key_of(store.places.trusted)
        self.launch = launch
        # Whether a foreground `serve` opened the review, which then closes when that command exits.
        self.is_held = is_held
        self.has_model = False
        self.page: Address | None = None  # the dev server's address, given with --page
        self.token: str | None = None
        # Resolves when the review closes, to an error message or, after a normal close, to None.
        self.closed: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        self._locks = ExitStack()
        self._serving = Serving(store)
        self.settling = Settling()

    async def is_open_after(self, seconds: float) -> bool:
        """Waits at most `seconds`, or until the review closes. Returns whether it is still open.

        The wait ends at a multiple of `seconds`, so an idle server wakes once for all its reviews.
        """
        await asyncio.wait([self.closed], timeout=seconds - time.monotonic() % seconds)
        return not self.closed.done()

    def claim(self) -> None:
        self._locks.enter_context(self._serving)
        with explained(self.store.folder):
            (self.store.folder / STOP_REQUEST).unlink(missing_ok=True)
        self.token = stored_token(self.store.places.trusted)

    def release(self) -> None:
        self._locks.close()

    def issue_token(self, taken: set[str | None]) -> None:
        """Sets and saves the secret in the review's URL, keeping the old one if not in `taken`."""
        self.token = ensure_token(self.store.folder, taken)
        # Also save the token in the user's data folder, so that it survives `git clean`.
        self.store.write_file(TOKEN, f"{self.token}\n".encode())

    def is_link_withdrawn(self) -> bool:
        with suppress(ReviewError):
            return stored_token(self.store.folder) != self.token
        return True

    def sync_if_changed(self) -> bool:
        """Syncs the review's two copies (worktree and user data folder). Returns whether it did.

        Raises if the review must be closed, because it was deleted or asked to stop.
        """
        store, places = self.store, self.store.places
        folders = fingerprint(places.trusted), fingerprint(places.copy)
        if fingerprint(places.copy / STOP_REQUEST):
            raise StopRequested
        if not self.settling.is_due((folders, store.fingerprint())):
            return False
        store.read_meta()  # raises if the review was deleted
        store.sync()
        # Retake the worktree's lock file. Failure is harmless, as the data folder stays locked.
        with suppress(ReviewError):
            self._serving.renew()
        if self.token and not fingerprint(store.folder / TOKEN):
            # The user deleted the token to revoke the URL. Delete its backup too, or it would be
            # restored after a `git clean`.
            (places.trusted / TOKEN).unlink(missing_ok=True)
        return True
