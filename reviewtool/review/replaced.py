"""When a review was made and last used, and so whether `serve --fresh` has replaced it."""

import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from msgspec import Struct

from reviewtool.store.store import Store

Key = TypeVar("Key")


class Lifetime(Struct, frozen=True):
    root: str
    id: str
    replaces: str = ""  # the id of the review that `serve --fresh` made this one in place of
    created_at: float = 0
    written_at: float = 0  # when the reviewer or the agent last wrote in the review
    opened_at: int = 0  # when `serve` last opened the review, in nanoseconds


def lifetime_of(store: Store) -> Lifetime:
    meta = store.read_meta()
    return Lifetime(
        root=str(store.places.root),
        id=store.id,
        replaces=str(meta.get("replaces", "")),
        created_at=latest([meta.get("created_at")]),
        written_at=latest([meta.get("created_at"), *store.write_times()]),
        opened_at=store.opened_at(),
    )


def replacements(lifetimes: Mapping[Key, Lifetime]) -> dict[Key, Key]:
    """Maps each replaced review to its newest successor, unless since reopened or written to."""
    by_age = sorted(lifetimes.items(), key=lambda each: each[1].created_at)
    successors = {(new.root, new.replaces): (key, new) for key, new in by_age}
    replaced = {}
    for key, old in by_age:
        if successor := successors.get((old.root, old.id)):
            new_key, new = successor
            if old.opened_at < new.opened_at and old.written_at <= new.created_at:
                replaced[key] = new_key
    return replaced


def latest(stamps: Iterable[object]) -> float:
    """The newest valid timestamp, capped at now, since a hand-edited log may hold any value."""
    times = [0.0]
    for stamp in stamps:
        with suppress(ValueError, OverflowError):
            times.append(datetime.fromisoformat(str(stamp)).timestamp())
    return min(max(times), time.time())
