"""Finds the review that a problem report is about, even if it is too damaged to open."""

import os
from pathlib import Path

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.review.lookup import find_review, reviews_in
from reviewtool.review.review import Review
from reviewtool.review.root import find_root


def review_to_report(start: Path, review_id: str | None) -> tuple[Review | None, list[str]]:
    """Return the review for a bug report, even a damaged one, and any error from opening it."""
    try:
        return find_review(start, review_id, create="never"), []
    except (ReviewError, OSError) as error:
        damaged = _damaged(start, review_id or os.environ.get("REVIEWTOOL_REVIEW"))
        if review_id and not damaged and isinstance(error, BadInput):
            raise
        return damaged, [str(error)]


def _damaged(start: Path, name: str | None) -> Review | None:
    try:
        reviews = reviews_in(find_root(start))
    except (ReviewError, OSError):
        return None
    for review in reviews:
        if name in (None, "", review.id, str(review.store.folder)):
            try:
                review.target  # noqa: B018
            except ReviewError:
                return review
    return None
