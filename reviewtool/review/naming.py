"""Resolves the name given to `--review`, and builds the command that reopens a review."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.sources.worktrees import sibling_worktrees
from reviewtool.store.catalogue import every_store, gone_stores, stores_in
from reviewtool.store.store import Store


def given_name(review_id: str | None) -> str | None:
    return review_id or os.environ.get("REVIEWTOOL_REVIEW") or None


def store_named(root: Path | None, name: str) -> Store:
    """Returns the storage of the review with this id, folder path or folder name, or raises."""
    own = stores_in(root) if root else []
    if found := _called(name, own):
        return found[0]
    origin = " (from REVIEWTOOL_REVIEW)" if name == given_name(None) else ""
    if root and (elsewhere := list(_in_siblings(root, name))):
        ways = (f"{each.places.root}. To open it: {command_for(each)}" for each in elsewhere)
        raise BadInput(
            f"The review {name!r:.80}{origin} is of another worktree, "
            + "\nThere is also one in ".join(ways)
            + "\nEvery other command takes the same -C."
        )
    found = [each for each in every_store() if name == each.places.trusted.name] or _called(
        name, gone_stores(root) if root else every_store()
    )
    if len(found) > 1:
        rows = (f"--review {each.places.trusted.name}  ({each.places.root})" for each in found)
        raise BadInput(f"{len(found)} reviews are called {name!r:.80}. Say which:", rows)
    if found:
        return found[0]
    known = ", ".join(sorted(each.id for each in own))
    way_out = f"The reviews here are: {known}." if known else "`reviewtool list --all` shows all."
    raise BadInput(f"There is no review {name!r:.80}{origin}. {way_out}")


def command_for(store: Store) -> str:
    """Returns a shell command that opens this review from any folder."""
    if store.places.is_gone:
        return shlex.join(["reviewtool", "--review", store.places.trusted.name])
    return shlex.join(["reviewtool", "-C", str(store.places.root), "--review", store.id])


def _called(name: str, stores: list[Store]) -> list[Store]:
    return [
        each for each in stores if name in (each.id, str(each.places.copy), str(each.places.data))
    ]


def _in_siblings(root: Path, name: str) -> Iterator[Store]:
    for sibling in sibling_worktrees(root):
        with suppress(ReviewError, OSError):
            yield from _called(name, stores_in(sibling))
