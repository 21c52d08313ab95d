"""Finds the review to report on, even one too damaged for any other command to open."""

import os
from pathlib import Path

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.review.lookup import find_review
from reviewtool.review.review import Review
from reviewtool.review.root import find_root
from reviewtool.store.folders import reviews_folder
from reviewtool.store.store import Store


def review_to_report(start: Path, review_id: str | None) -> tuple[Review | None, list[str]]:
    """Also says why, if it could not be opened in the usual way."""
    try:
        return find_review(start, review_id, create="never"), []
    except (ReviewError, OSError) as error:
        damaged = _damaged(start, review_id or os.environ.get("REVIEWTOOL_REVIEW"))
        if review_id and not damaged and isinstance(error, BadInput):
            raise
        return damaged, [str(error)]


def _damaged(start: Path, name: str | None) -> Review | None:
    """The newest that cannot be opened. Any that can was passed over for a reason."""
    try:
        root = find_root(start)
        folders = [each for each in reviews_folder(root).iterdir() if not each.is_symlink()]
        folders.sort(key=lambda folder: folder.stat().st_mtime, reverse=True)
    except (ReviewError, OSError):
        return None
    for folder in folders:
        if folder.is_dir() and name in (None, "", folder.name, str(folder)):
            review = Review(root, Store(folder))
            try:
                review.target  # noqa: B018
            except (ReviewError, KeyError):
                return review
    return None
