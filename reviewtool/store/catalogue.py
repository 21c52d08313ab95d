"""Lists reviews: those of a worktree, and those whose worktree has gone."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from reviewtool.store import data_folder
from reviewtool.store.durable import StoreError
from reviewtool.store.folders import (
    STORE_NAME,
    free_review_folder,
    locked,
    review_folders,
    reviews_folder,
)
from reviewtool.store.origin import origin_of
from reviewtool.store.store import Store


def stores_in(root: Path) -> list[Store]:
    """The one opened last comes first. Any that is only in the worktree is imported."""
    data_folder.follow_move(root)
    folder = reviews_folder(root)
    ids = data_folder.ids_for(root).union(each.name for each in review_folders(root))
    stores = [store for id in ids if (store := Store(folder / id)).exists()]
    for store in stores:
        places = store.places
        if places.data is None:
            store.sync()
        elif places.origin:
            data_folder.note_return(places.data, places.origin, root)
    return _latest_first(stores)


def new_store(root: Path, name: str, meta: dict[str, Any]) -> Store:
    """It reaches the disk with its first write."""
    folder = reviews_folder(root)
    kept = (id for id in data_folder.ids_for(root) if data_folder.find(root, folder / id))
    return Store(free_review_folder(root, name, kept), pending_meta=meta)


@contextmanager
def opening() -> Iterator[None]:
    """One command at a time chooses between resuming a review and starting one."""
    with ExitStack() as held:
        with suppress(StoreError):  # a sandbox, from which nothing can be served anyway
            held.enter_context(locked(data_folder.make() / "open.lock"))
        yield


def every_store() -> list[Store]:
    """Of every repository, as far as the data folder knows them."""
    origins = ((data, data_folder.read_origin(data)) for data in data_folder.every_review())
    return _latest_first(
        [
            Store(Path(origin.root, STORE_NAME, "reviews", data_folder.id_of(data)), data=data)
            for data, origin in origins
            if origin
        ]
    )


def gone_stores(root: Path | None) -> list[Store]:
    """Those whose worktree has gone: of the repository at `root`, or with None of any."""
    here = origin_of(root) if root else None
    return [
        store
        for store in every_store()
        if store.places.is_gone
        and (origin := store.places.origin)
        and (here is None or origin.shares_repository_with(here))
    ]


def _latest_first(stores: list[Store]) -> list[Store]:
    """A folder that an agent copied or made up must not take the place of the reviewer's own."""

    def rank(store: Store) -> tuple[bool, int, int, str]:
        return not store.is_unvouched(), store.opened_at(), len(store.id), store.id

    return sorted(stores, key=rank, reverse=True)
