"""Lists the stored reviews of one worktree or of all, and names new ones."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from reviewtool.store import data_folder
from reviewtool.store.durable import StoreError
from reviewtool.store.folders import free_review_id, locked, review_folders, review_path
from reviewtool.store.origin import origin_of
from reviewtool.store.store import Store


def stores_in(root: Path) -> list[Store]:
    """Returns a worktree's reviews, last opened first. Backs up new ones under the user's home."""
    data_folder.follow_move(root)
    ids = data_folder.ids_for(root).union(each.name for each in review_folders(root))
    stores = [store for id in ids if (store := Store(review_path(root, id))).exists()]
    for store in stores:
        places = store.places
        if places.data is None:
            store.sync()
        elif places.origin:
            data_folder.update_origin(places.data, places.origin, root)
    return _latest_first(stores)


def new_store(root: Path, name: str, meta: dict[str, Any]) -> Store:
    """Returns a new review's `Store`, with an unused id based on `name`. Writes nothing yet."""
    kept = (id for id in data_folder.ids_for(root) if data_folder.find(root, id))
    return Store(review_path(root, free_review_id(root, name, kept)), pending_meta=meta)


@contextmanager
def opening() -> Iterator[None]:
    """Holds the lock that stops two commands from each creating a review of the same change."""
    with ExitStack() as held:
        # A sandboxed command cannot write the lock file, so it goes on without the lock.
        with suppress(StoreError):
            held.enter_context(locked(data_folder.make() / "open.lock"))
        yield


def every_store() -> list[Store]:
    """Returns all of the user's stored reviews, of every repository, last opened first."""
    return _latest_first(list(filter(None, map(store_at, data_folder.every_review()))))


def store_at(data: Path) -> Store | None:
    """Opens the review that is stored in `data`. None if its origin.json is unreadable."""
    if (origin := data_folder.read_origin(data)) is None:
        return None
    return Store(review_path(Path(origin.root), data_folder.id_of(data)), data=data)


def store_with_key(key: str) -> Store | None:
    found = (data for data in data_folder.every_review() if data_folder.key_of(data) == key)
    return next(map(store_at, found), None)


def gone_stores(root: Path | None) -> list[Store]:
    """Returns the reviews whose worktree is gone, limited to the repository at `root` if given."""
    here = origin_of(root) if root else None
    return [
        store
        for store in every_store()
        if store.places.is_gone
        and (origin := store.places.origin)
        and (here is None or origin.shares_repository_with(here))
    ]


def _latest_first(stores: list[Store]) -> list[Store]:
    """Sorts reviews, last opened first, but puts those that an agent could have forged last."""

    def rank(store: Store) -> tuple[bool, int, int, str]:
        return not store.has_unverified_import(), store.opened_at(), len(store.id), store.id

    return sorted(stores, key=rank, reverse=True)
