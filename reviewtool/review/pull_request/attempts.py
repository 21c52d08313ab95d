"""Works out whether an earlier attempt to publish reached GitHub, if its response was lost."""

from msgspec.structs import replace

from reviewtool.review.pull_request.saved import Fetched, PublishAttempt, SavedPullRequest
from reviewtool.sources.github.reading import Post


def own_reviews(fetched: Fetched) -> list[Post]:
    posts = (post for thread in fetched.threads for post in thread.posts)
    return [post for post in posts if post.is_own and post.review == post.id]


def said_in(fetched: Fetched, review: str) -> set[tuple[str | None, str]]:
    """Returns (thread id, text) for a GitHub review's comments. Non-replies have the id None."""
    return {
        (thread.id if index else None, post.body)
        for thread in fetched.threads
        for index, post in enumerate(thread.posts)
        if thread.path and post.review == review
    }


def review_of(attempt: PublishAttempt | None, fetched: Fetched) -> Post | None:
    """Returns the GitHub review, pending or submitted, that a publish attempt created, if any."""
    if attempt is None or attempt.url != fetched.pull_request.url:
        return None
    comments = {(None, part.text) for part in attempt.parts.values() if part.starts_thread}
    for review in own_reviews(fetched):
        if review.id == attempt.review:
            return review
        could_be = not attempt.review and review.id not in attempt.earlier
        if could_be and (review.body, said_in(fetched, review.id)) == (attempt.body, comments):
            return review
    return None


def foreign_draft(saved: SavedPullRequest, fetched: Fetched) -> Post | None:
    """Returns the user's pending GitHub review, if it holds text that reviewtool did not post."""
    draft = next((each for each in own_reviews(fetched) if each.is_pending), None)
    if draft and (attempt := saved.attempt) and draft == review_of(attempt, fetched):
        ours = {(part.thread, part.text) for part in attempt.parts.values()}
        if draft.body == attempt.body and said_in(fetched, draft.id) <= ours:
            return None
    return draft


def settle(saved: SavedPullRequest, fetched: Fetched) -> None:
    """Updates `saved` with the posts and thread resolutions that `fetched` shows reached GitHub."""
    review = review_of(saved.attempt, fetched)
    if saved.attempt and review and not review.is_pending:
        said = said_in(fetched, review.id)
        parts = saved.attempt.parts.items()
        missing = [key for key, x in parts if x.thread and (x.thread, x.text) not in said]
        note_published(saved, review.id, but=missing)
    resolved = {thread.id for thread in fetched.threads if thread.is_resolved}
    saved.resolving = [id for id in saved.resolving if id not in resolved]


def note_published(saved: SavedPullRequest, review: str, but: list[str]) -> None:
    parts = saved.attempt.parts if saved.attempt else {}
    saved.published |= {
        key: replace(x, review=review) for key, x in parts.items() if key not in but
    }
    saved.replies = {
        id: each for id, each in saved.replies.items() if each.key not in saved.published
    }
    saved.attempt = None
