"""Remembers the reviewer's last choice of what the agent should do after an approval."""

import os
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import get_args

from reviewtool.base.user_folder import data_folder
from reviewtool.records.marks import AfterApproval
from reviewtool.review.review import Review
from reviewtool.store.durable import StoreError, make_folder, read_file, replace_file
from reviewtool.store.origin import origin_of


def is_offered(review: Review) -> bool:
    """Whether approving can tell the agent to commit or open a PR. The code must be checked out."""
    return review.target.follows_checkout


def remembered(review: Review) -> AfterApproval | None:
    with suppress(StoreError):
        kept = read_file(_file(review))
        return next((each for each in get_args(AfterApproval) if each.encode() == kept), None)
    return None


def remember(review: Review, choice: AfterApproval | None) -> None:
    if choice != remembered(review):
        with suppress(StoreError):
            make_folder(_file(review).parent)
            replace_file(_file(review), (choice or "").encode(), durable=False)


def _file(review: Review) -> Path:
    repository = os.fsencode(origin_of(review.root).main_worktree)
    return data_folder() / "after-approvals" / sha256(repository).hexdigest()[:12]
