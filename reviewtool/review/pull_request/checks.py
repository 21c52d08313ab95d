"""Summarises the pull request's CI checks in one line, noting if they ran on a different commit."""

from collections import Counter
from typing import get_args

from msgspec import Struct

from reviewtool.diff.change import Change
from reviewtool.review.pull_request.saved import Fetched
from reviewtool.review.review import Review
from reviewtool.review.reviewer.verdicts import has_uncommitted_edits
from reviewtool.sources.github.reading import CheckOutcome


class ChecksLine(Struct, frozen=True):
    icon: str
    text: str
    detail: str


def shows_commit(review: Review, change: Change, commit: str) -> bool:
    return change.head == commit and not has_uncommitted_edits(review, change)


def checks_line(review: Review, change: Change, fetched: Fetched | None) -> ChecksLine | None:
    if fetched is None or not (fetched.checks or fetched.problem):
        return None
    found, counts = fetched.pull_request, Counter(each.outcome for each in fetched.checks)
    told = ", ".join(f"{counts[each]:,} {each}" for each in get_args(CheckOutcome) if counts[each])
    text = f"Checks on #{found.number}: {told}" if told else f"Pull request #{found.number}"
    if fetched.problem:
        return ChecksLine("warning", text, "GitHub cannot be asked. This is what it last said")
    if not shows_commit(review, change, found.head):
        return ChecksLine("pending", text, f"On commit {found.head[:7]}, which is not this code")
    is_passed = counts["passed"] and not counts["running"]
    icon = "wrong" if counts["failed"] else "right" if is_passed else "pending"
    return ChecksLine(icon, text, f"On commit {found.head[:7]}")
