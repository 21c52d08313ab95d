"""Publishes a review to GitHub. Only the page calls this, when the reviewer asks for it."""

from contextlib import suppress

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.records.fields import digest_of
from reviewtool.review.layout.placement import Placement
from reviewtool.review.pull_request import attempts
from reviewtool.review.pull_request.fetching import fetch, may_have_one, one_at_a_time
from reviewtool.review.pull_request.proposal import Proposal, ReviewPart
from reviewtool.review.pull_request.saved import (
    Fetched,
    PublishAttempt,
    PublishedPart,
    editing,
    read_saved,
)
from reviewtool.review.review import Review
from reviewtool.sources.github.reading import changed_files
from reviewtool.sources.github.writing import BODY_CHARS, Writing

PENDING = (
    "You have a pending review on GitHub, which takes only one at a time. Submit or discard it "
    "there, then publish. Nothing here is lost."
)


def propose(review: Review, placement: Placement) -> Proposal:
    """Fetches the pull request again, and returns everything that could be published to it."""
    if not may_have_one(review):
        raise BadInput("This review has no remote repository, and so no pull request.")
    with one_at_a_time(review):
        return _propose(review, placement)


def publish(review: Review, placement: Placement, destination: str, ticked: list[str]) -> None:
    """Posts the comments, replies and verdict that the reviewer `ticked` as one GitHub review.

    Skips those already posted, and raises BadInput if anything changed since the preview.
    """
    if not ticked:
        raise BadInput("Tick what you want to publish.")
    with one_at_a_time(review):
        proposal = _propose(review, placement)
        fetched = proposal.fetched
        resolved = {f"resolve-{each.id}" for each in fetched.threads if each.is_resolved}
        done = resolved.union(proposal.saved.published)
        if not (wanted := {each for each in ticked if each.rpartition(" ")[0] not in done}):
            return
        if destination != proposal.destination:
            raise BadInput(_what_moved(destination, fetched))
        parts = [each for each in proposal.parts if each.version in wanted and each.kind != "held"]
        if len(parts) < len(wanted):
            raise BadInput("Something that you ticked has changed. Refresh, read it, and publish.")
        writing = Writing(review.root, fetched.pull_request)
        if said := [each for each in parts if each.kind != "resolve"]:
            _post(review, writing, proposal, said)
        try:
            for thread in (each.thread for each in parts if each.kind == "resolve"):
                writing.resolve(thread or "")
        except ReviewError as error:
            posted = "The review is published, but not" if said else "Not"
            raise ReviewError(f"{posted} every thread is resolved yet. {error}") from error
        finally:
            # if this refresh fails, the next background poll retries it
            with suppress(ReviewError):
                fetch(review)


def _propose(review: Review, placement: Placement) -> Proposal:
    fetched = fetch(review)
    if not fetched.base:
        raise ReviewError(
            f"The commits of {fetched.pull_request.url} could not be fetched, so no comment can be "
            "placed. Check that `git fetch` works."
        )
    files = changed_files(review.root, fetched.pull_request)
    return Proposal(review, placement, read_saved(review.store), fetched, files)


def _post(review: Review, writing: Writing, proposal: Proposal, parts: list[ReviewPart]) -> None:
    fetched, earlier = proposal.fetched, proposal.saved.attempt
    body = "\n\n".join(each.text for each in parts if each.kind == "body")
    if len(body) > BODY_CHARS:
        raise BadInput(
            f"GitHub takes {BODY_CHARS:,} characters in a review's summary, and this one has "
            f"{len(body):,}. Untick some of it, and publish that afterwards."
        )
    if attempts.foreign_draft(proposal.saved, fetched):
        raise BadInput(PENDING)
    version = digest_of(proposal.destination, [each.version for each in parts])
    left_over = attempts.review_of(earlier, fetched)
    draft = left_over.id if left_over else ""
    if draft and earlier and earlier.version != version:
        writing.discard(draft)
        draft = ""
    sent = {
        each.key: PublishedPart(each.text, each.thread, each.comment, bool(each.line))
        for each in parts
    }
    known = [each.id for each in attempts.own_reviews(fetched)]
    attempt = PublishAttempt(fetched.pull_request.url, version, body, sent, known, draft)
    _note(review, attempt)
    try:
        if not draft:
            comments = [each.line for each in parts if each.line]
            attempt.review = draft = writing.start(fetched.conversation.id, body, comments)
            _note(review, attempt)
        said = attempts.said_in(fetched, draft)
        for part in parts:
            if part.thread and (part.thread, part.text) not in said:
                writing.reply(draft, part.thread, part.text)
        event = next((each.event for each in parts if each.event != "COMMENT"), parts[0].event)
        writing.submit(draft, event, body)
    except ReviewError as error:
        raise ReviewError(
            f"{error}\nNothing is lost. Publish goes on from where it stopped, and posts nothing "
            "twice. Until then GitHub may show you a pending review."
        ) from error
    with editing(review.store) as saved:
        attempts.note_published(saved, draft, but=[])


def _note(review: Review, attempt: PublishAttempt) -> None:
    with editing(review.store) as saved:
        saved.attempt = attempt


def _what_moved(shown: str, fetched: Fetched) -> str:
    now = fetched.pull_request
    if not shown.startswith(f"{now.url} "):
        what = f"It would now go to #{now.number}"
    elif now.head not in shown:
        what = f"The pull request has moved on to commit {now.head[:7]}"
    else:
        what = f"The pull request has been {now.ended or 'reopened'}"
    return f"{what}, so nothing was posted. Refresh, read it again, and publish."
