"""Chooses the review that a command means, and makes one where there is none."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from string import digits
from typing import Literal

from msgspec import Struct

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.review.choice import review_in_hand, unclear
from reviewtool.review.naming import given_name, store_named
from reviewtool.review.review import Review
from reviewtool.review.root import find_root, require_repository, root_for, root_or_none
from reviewtool.sources.git import Git
from reviewtool.sources.targets.branch_mark import ends_on_remade_branch
from reviewtool.sources.targets.checkout import Checkout, current_checkout
from reviewtool.sources.targets.identity import belongs_to, is_same_subject, name_for
from reviewtool.sources.targets.target import Target, TargetOptions, stored_target
from reviewtool.sources.workspaces import refuse_other_git_dir
from reviewtool.store.attachments import unconverted_editions
from reviewtool.store.catalogue import new_store, opening, stores_in
from reviewtool.store.presence import running_server
from reviewtool.store.store import Store


class Opened(Struct, frozen=True):
    review: Review
    resumed: bool
    previous: str | None = None  # the id of the earlier review that was set aside


def open_review(
    start: Path, options: TargetOptions, *, review_id: str | None = None, fresh: bool = False
) -> Opened:
    """For `serve`: resumes the target's review, or begins a new one."""
    from reviewtool.sources.targets.resolver import resolve_target

    found = root_or_none(start)
    if options.rev:
        from reviewtool.sources.targets.plain import with_file_as_plain

        options = with_file_as_plain(found, start, options)
    asks_for_target = fresh or options != TargetOptions()
    if review_id and asks_for_target:
        raise BadInput("--review reopens a review as it was, so it takes no target and no --fresh.")
    if not asks_for_target and (name := given_name(review_id)):
        return _resume(_taken_up(store_named(found, name)))
    root = root_for(options, start, found)
    if options.patch is None and not options.plain:
        require_repository(root)
    target = resolve_target(root, start, options)

    with opening():
        earlier = _latest_of(root, target, is_default=options.is_default, fresh=fresh)
        if earlier and not fresh and _can_resume(earlier):
            earlier.store.sync()
            _keep_patch(earlier.store, options.patch)
            _bring_up_to_date(earlier, target)
            return _resume(earlier)
        store = new_store(root, name_for(target), {"target": target.to_json()})
        store.update_meta()
        _keep_patch(store, options.patch)
        return Opened(Review(root, store), resumed=False, previous=earlier.id if earlier else None)


def find_review(
    start: Path, review_id: str | None, *, create: Literal["never", "if-none", "if-finished"]
) -> Review:
    """For every command but `serve`. A review made here reaches the disk with its first record."""
    if name := given_name(review_id):
        return _taken_up(store_named(root_or_none(start), name))
    root = find_root(start)
    reviews = reviews_in(root)
    served = [each for each in _readable(reviews, wanted=None) if running_server(each.store)]
    found = _in_hand(root, reviews, served)
    if not found or found.target.needs_git:
        refuse_other_git_dir(root)
    if found and not (create == "if-finished" and found.state().verdict == "approved"):
        found.store.sync()
        return found
    if create == "never" and served:
        raise unclear("What is checked out has no review, but other work is being served.", served)
    if create == "never":
        raise ReviewError("There is no review of this branch yet. Open one with `reviewtool`.")

    from reviewtool.sources.targets.resolver import resolve_target

    require_repository(root)
    target = resolve_target(root, root, TargetOptions())
    # The name is chosen first: two commands at once then choose the same, or one finds the other's.
    store = new_store(root, name_for(target), {"target": target.to_json()})
    earlier = _latest_of(root, target, is_default=True, fresh=False)
    if earlier and _can_resume(earlier):
        return earlier
    return Review(root, store)


def reopen_hint(opened: Opened) -> str | None:
    if opened.previous is None:
        return None
    command = f"reviewtool --review {shlex.quote(opened.previous)}"
    return f"This is a new review. To reopen the last one: {command}"


def reviews_in(root: Path) -> list[Review]:
    """The one opened last comes first."""
    reviews = [Review(root, store) for store in stores_in(root)]
    for review in reviews:
        with suppress(ReviewError):  # whoever uses that review is told
            _convert_editions(review)
    return reviews


def _convert_editions(review: Review) -> None:
    """At once, while the repository still has the old sides that an edition only names."""
    if keys := unconverted_editions(review.store.places):
        with review.checkpoints.lock:
            for key in keys:
                review.checkpoints.load(key)


def _taken_up(store: Store) -> Review:
    store.read_meta()  # refuses a newer store
    store.sync()
    _convert_editions(review := Review(store.places.root, store))
    return review


def _resume(review: Review) -> Opened:
    review.store.note_opened()
    return Opened(review, resumed=True)


def _in_hand(root: Path, reviews: list[Review], served: list[Review]) -> Review | None:
    if not reviews:
        return None
    git = Git(root)
    now = current_checkout(git) if (root / ".git").exists() else Checkout(None, None)
    readable = _readable(reviews, wanted=now.branch or "detached")
    here = (review for review in readable if _belongs_here(git, review, now))
    return review_in_hand(git, now, served, latest=lambda: next(here, None))


def _latest_of(root: Path, target: Target, *, is_default: bool, fresh: bool) -> Review | None:
    git = Git(root)
    now = Checkout(target.branch, target.head)
    for review in _readable(reviews_in(root), wanted=None if fresh else name_for(target)):
        if is_same_subject(review.target, target, is_default=is_default) and (
            _belongs_here(git, review, now)
            if target.follows_checkout
            else not ends_on_remade_branch(git, review.target)
        ):
            return review
    return None


def _readable(reviews: list[Review], wanted: str | None) -> Iterator[Review]:
    """Passes over a damaged or newer review, unless it is named like the one wanted."""
    for review in reviews:
        try:
            stored_target(review.store.read_meta())
        except ReviewError:
            if wanted and _letters(wanted) in map(_letters, (review.id, review.id.rstrip(digits))):
                raise
        else:
            yield review


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name))


def _belongs_here(git: Git, review: Review, now: Checkout) -> bool:
    store = review.store
    return belongs_to(
        git, review.target, store.places.trusted, now, lambda: bool(running_server(store))
    )


def _can_resume(review: Review) -> bool:
    from reviewtool.sources.targets.outgrown import is_outgrown

    state = review.state()
    if state.verdict or state.round > 1:
        # Whatever follows a request for changes is the answer to it.
        return state.verdict != "approved"
    git, target = Git(review.root), review.target
    return not (target.follows_checkout and is_outgrown(git, target, current_checkout(git)))


def _bring_up_to_date(review: Review, target: Target) -> None:
    """Takes in a pull request's new commits, and the branch that fixed commits are seen from.

    A running server takes in only the first, and it and the agent must see the same.
    """
    if target.kind == "plain":  # its files keep their names, wherever it is resumed from
        typed = tuple(dict.fromkeys((*review.target.typed_paths, *target.typed_paths)))
        review.retarget(replace(review.target, branch=target.branch, typed_paths=typed))
    elif target.kind == "pr" or not (
        target.follows_checkout or target == review.target or running_server(review.store)
    ):
        review.retarget(target)


def _keep_patch(store: Store, patch: bytes | None) -> None:
    if patch is not None:
        from reviewtool.sources.patch_source import PATCH_NAME

        store.write_file(PATCH_NAME, patch)
