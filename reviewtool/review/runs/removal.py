"""Deletes a review, together with the recorded command runs that no other review uses."""

from contextlib import suppress

from reviewtool.base.errors import ReviewError
from reviewtool.review.review import Review
from reviewtool.review.runs.freshness import RunFilter
from reviewtool.store.catalogue import stores_in
from reviewtool.store.data_folder import ids_for
from reviewtool.store.store import Store


def delete_with_runs(store: Store) -> None:
    review = Review(store.places.root, store)
    if runs := review.runs.read():
        with suppress(ReviewError):  # a damaged review must still be deleted
            siblings = (each for each in stores_in(review.root) if each.id != store.id)
            own, others = RunFilter(review), [RunFilter(Review(review.root, s)) for s in siblings]
            unshared = (run for run in runs if not any(each.includes(run) for each in others))
            review.runs.remove(list(filter(own.includes, unshared)))
    store.delete()
    if not ids_for(review.root):
        review.runs.remove_copies()
