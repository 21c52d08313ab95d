"""Keeps a stopped review's port from other reviews, so that its link works again."""

import time

from reviewtool.review.review import Review
from reviewtool.store.data_folder import every_review
from reviewtool.store.presence import server_in

_KEPT_SECONDS = 14 * 86_400


def reserved_ports(review: Review) -> set[int]:
    """The ports on which other reviews were lately served."""
    servers = (server_in(data) for data in every_review() if data != review.store.places.data)
    return {each.port for each in servers if each and time.time() - each.started_at < _KEPT_SECONDS}
