"""Finds the existing review that a command should act on, or creates a new review."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from string import digits
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.review.choice import ambiguous_review, pick_review
from reviewtool.review.naming import given_name, store_named
from reviewtool.review.review import Review
from reviewtool.review.root import find_root, require_repository, root_for, root_or_none
from reviewtool.sources.git import Git
from reviewtool.sources.outgrown import is_outgrown
from reviewtool.sources.resolver import resolve_target
from reviewtool.sources.targets.branch_mark import ends_on_remade_branch
from reviewtool.sources.targets.checkout import Checkout, current_checkout
from reviewtool.sources.targets.identity import belongs_to, is_same_subject, name_for
from reviewtool.sources.targets.target import Target, TargetOptions, stored_target
from reviewtool.sources.workspaces import refuse_other_git_dir
from reviewtool.store.attachments import unconverted_editions
from reviewtool.store.catalogue import new_store, opening, stores_in
from reviewtool.store.presence import is_served
from reviewtool.store.store import Store

Create = Literal["never", "if-none", "if-finished"]


class OpenedReview(Struct, frozen=True):
    review: Review
    previous: str | None = None  # when a new review was created, the id of the one before it


def open_review(
    start: Path, options: TargetOptions, *, review_id: str | None = None, fresh: bool = False
) -> OpenedReview:
    """For `serve`: resumes the review of the code that `options` select, or creates a review."""
    found = root_or_none(start)
    if options.rev:
        from reviewtool.sources.plain.target import with_file_as_plain

        options = with_file_as_plain(found, start, options)
    asks_for_target = fresh or options != TargetOptions()
    if review_id and asks_for_target:
        raise BadInput("--review reopens a review as it was, so it takes no target and no --fresh.")
    if not asks_for_target and (name := given_name(review_id)):
        return _resume(_load(store_named(found, name)))
    root = root_for(options, start, found)
    if options.patch is None and not options.plain:
        require_repository(root)
    target = resolve_target(root, start, options)

    with opening():
        earlier = _latest_of(root, target, is_default=options.is_default, fresh=fresh)
        if earlier and not fresh and _can_resume(earlier):
            earlier.store.sync()
            if os.access(earlier.store.places.trusted, os.W_OK):  # read-only if sandboxed
                _keep_patch(earlier.store, options.patch)
                _bring_up_to_date(earlier, target)
            return _resume(earlier)
        replaced = {"replaces": earlier.id} if earlier and fresh else {}
        store = new_store(root, name_for(target), {"target": target.to_json(), **replaced})
        store.update_meta()
        _keep_patch(store, options.patch)
        return OpenedReview(Review(root, store), previous=earlier.id if earlier else None)


def find_review(start: Path, review_id: str | None, *, create: Create) -> Review:
    """Returns the named review, or else the current one, creating one if `create` allows that."""
    if name := given_name(review_id):
        return _load(store_named(root_or_none(start), name))
    root = find_root(start)
    reviews = reviews_in(root)
    served = [each for each in _readable(reviews, wanted=None) if is_served(each.store)]
    found = _current_review(root, reviews, served)
    if not found or found.target.needs_git:
        refuse_other_git_dir(root)
    if found and not (create == "if-finished" and found.state().verdict == "approved"):
        found.store.sync()
        return found
    if create == "never" and served:
        raise ambiguous_review(
            "What is checked out has no review, but other work is being served.", served
        )
    if create == "never":
        raise ReviewError("There is no review of this branch yet. Open one with `reviewtool`.")

    require_repository(root)
    target = resolve_target(root, root, TargetOptions())
    # Choose the new id before the search, so two racing commands get the same id and one review.
    store = new_store(root, name_for(target), {"target": target.to_json()})
    earlier = _latest_of(root, target, is_default=True, fresh=False)
    if earlier and _can_resume(earlier):
        return earlier
    return Review(root, store)


def reopen_hint(opened: OpenedReview) -> str | None:
    if opened.previous is None:
        return None
    command = f"reviewtool --review {shlex.quote(opened.previous)}"
    return f"This is a new review. To reopen the last one: {command}"


def reviews_in(root: Path) -> list[Review]:
    reviews = [Review(root, store) for store in stores_in(root)]
    for review in reviews:
        with suppress(ReviewError):  # a damaged review raises later, when it is used
            _convert_editions(review)
    return reviews


def _convert_editions(review: Review) -> None:
    """Converts old-format code snapshots to git trees, before `git gc` prunes their objects."""
    if keys := unconverted_editions(review.store.places):
        with review.checkpoints.lock:
            for key in keys:
                review.checkpoints.load(key)


def _load(store: Store) -> Review:
    store.read_meta()  # raises if a newer reviewtool wrote this review's files
    store.sync()
    _convert_editions(review := Review(store.places.root, store))
    return review


def _resume(review: Review) -> OpenedReview:
    review.store.note_opened()
    return OpenedReview(review)


def _current_review(root: Path, reviews: list[Review], served: list[Review]) -> Review | None:
    if not reviews:
        return None
    git = Git(root)
    now = current_checkout(git) if (root / ".git").exists() else Checkout(None, None)
    readable = _readable(reviews, wanted=now.branch or "detached")
    here = (review for review in readable if _belongs_here(git, review, now))
    return pick_review(git, now, served, latest=lambda: next(here, None))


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
    """Skips reviews with unreadable metadata, but raises if such a review is named `wanted`."""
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
    return belongs_to(git, review.target, store.places.trusted, now, lambda: is_served(store))


def _can_resume(review: Review) -> bool:
    state = review.state()
    if state.verdict or state.round > 1:
        # After a request for changes, any later work on the branch belongs to this review.
        return state.verdict != "approved"
    git, target = Git(review.root), review.target
    return not (target.follows_checkout and is_outgrown(git, target, current_checkout(git)))


def _bring_up_to_date(review: Review, target: Target) -> None:
    """Updates which commits a resumed review compares, such as after a push to its pull request.

    Except for pull requests, the commits of a review that is open on the server stay unchanged,
    since the agent and the browser would otherwise see different code.
    """
    if target.kind == "plain":  # a review of whole files keeps its paths, wherever it is resumed
        typed = tuple(dict.fromkeys((*review.target.typed_paths, *target.typed_paths)))
        review.retarget(replace(review.target, branch=target.branch, typed_paths=typed))
    elif target.kind == "pr" or not (
        target.follows_checkout or target == review.target or is_served(review.store)
    ):
        review.retarget(target)


def _keep_patch(store: Store, patch: bytes | None) -> None:
    if patch is not None:
        from reviewtool.sources.patch_source import PATCH_NAME

        store.write_file(PATCH_NAME, patch)
