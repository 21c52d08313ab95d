"""Picks which review a command acts on when it is run without `--review`."""

import shlex
from collections.abc import Callable, Sequence

from reviewtool.base.errors import BadInput
from reviewtool.review.review import Review
from reviewtool.sources.git import Git
from reviewtool.sources.targets.checkout import Checkout
from reviewtool.sources.targets.identity import belongs_to, is_same_subject, title_of


def pick_review(
    git: Git, now: Checkout, served: Sequence[Review], latest: Callable[[], Review | None]
) -> Review | None:
    """Picks a review: one open on the server for the checked-out code, or else `latest()`.

    Open reviews of a document or patch count too. Raises BadInput if the choice is ambiguous.
    """
    if here := [review for review in served if _is_of_this_work(git, review, now)]:
        return _one_of(here)
    # Reviews of a document or a patch belong to no branch, so they are candidates on any branch.
    unbound = [review for review in served if not review.target.needs_git]
    own = latest()
    if own and (rivals := _unapproved(unbound)):
        return _one_of([*rivals, own])
    return own or (_one_of(unbound) if unbound else None)


def ambiguous_review(summary: str, candidates: Sequence[Review]) -> BadInput:
    rows = (
        f"--review {shlex.quote(each.id)}  ({title_of(each.target, each.store.places.trusted)})"
        for each in candidates
    )
    return BadInput(f"{summary} Say which with --review ID (in MCP, `review`):", rows)


def _is_of_this_work(git: Git, review: Review, now: Checkout) -> bool:
    target = review.target
    if belongs_to(git, target, review.store.places.trusted, now, is_served=lambda: True):
        return True
    if target.follows_checkout or not target.needs_git:
        return False
    # A review of a fixed commit range also matches if its last commit is now checked out.
    ref = target.head_ref or ""
    branch = ref.split("/", 3 if ref.startswith("refs/remotes/") else 2)[-1]
    return branch == now.branch or target.head == now.head


def _one_of(reviews: Sequence[Review]) -> Review:
    last = reviews[0]
    # Ignore older reviews of the same code, which `--fresh` may have left open on the server.
    rivals = [
        each
        for each in reviews[1:]
        if not is_same_subject(each.target, last.target, is_default=False)
    ]
    if not rivals or (last.target.reads_work_tree and not last.target.paths):
        return last
    candidates = _unapproved([last, *rivals]) or [last]
    if len(candidates) > 1:
        raise ambiguous_review("More than one review could be meant.", candidates)
    return candidates[0]


def _unapproved(reviews: Sequence[Review]) -> list[Review]:
    return [review for review in reviews if review.state().verdict != "approved"]
