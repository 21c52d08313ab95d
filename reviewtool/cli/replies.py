"""The commands with which an agent answers the reviewer's comments and requests."""

from pathlib import Path

import click

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.base.text import decode_text
from reviewtool.cli.shared import (
    file_option,
    print_json,
    read_input,
    read_object,
    review_options,
)

_ids = click.argument("ids", metavar="ID...", nargs=-1, required=True)


@click.command()
@click.argument("id")
@click.option("--body", metavar="TEXT", help="The message, as Markdown.")
@file_option("A file that holds the message", required=False)
@review_options
def reply(id: str, body: str | None, file: str | None, start: Path, review_id: str | None) -> None:
    """Add a message to an item's thread.

    \b
    Example:
      reviewtool reply z1:q3 --body "You are right. I have revised the question."
    """
    from reviewtool.review.agent import replies
    from reviewtool.review.agent.pictures import take_pictures
    from reviewtool.review.agent.session import attending

    if file is not None and body is None:
        body = decode_text(read_input(file, start, limits.PAYLOAD_BYTES), "The reply")
    elif body is None or file is not None:
        raise BadInput("Give the message once: with --body TEXT, or with --file F.")
    with attending(start, review_id) as review:
        print_json(replies.reply(review, id, *take_pictures(body, [start, review.root])))


@click.command()
@_ids
@click.option("--body", metavar="TEXT", help="What you did. It joins each thread.")
@review_options
def done(ids: tuple[str, ...], body: str | None, start: Path, review_id: str | None) -> None:
    """Mark comments as handled, or decline requests.

    \b
    Example:
      reviewtool done c1 c2 --body "All attempts now share one key."
    """
    from reviewtool.review.agent import replies
    from reviewtool.review.agent.pictures import take_pictures
    from reviewtool.review.agent.session import attending

    with attending(start, review_id) as review:
        print_json(replies.done(review, ids, *take_pictures(body, [start, review.root])))


@click.command()
@click.option("--body", metavar="TEXT", help="What you changed in this round, as Markdown.")
@review_options
def ready(body: str | None, start: Path, review_id: str | None) -> None:
    """Start the next round, after a request for changes.

    The page turns to what you changed, and `watch` waits again.

    \b
    Example:
      reviewtool ready --body "The key is now made once, before the first attempt."
    """
    from reviewtool.review.agent import replies
    from reviewtool.review.agent.pictures import take_pictures
    from reviewtool.review.agent.session import attending

    with attending(start, review_id) as review:
        print_json(replies.ready(review, *take_pictures(body, [start, review.root])))


@click.command()
@_ids
@review_options
def applied(ids: tuple[str, ...], start: Path, review_id: str | None) -> None:
    """Mark accepted suggestions as applied.

    Make the edit first: the file must hold the proposed text.

    \b
    Example:
      reviewtool applied s1
    """
    from reviewtool.review.agent.edits import mark_edits
    from reviewtool.review.agent.session import attending

    with attending(start, review_id) as review:
        print_json(mark_edits(review, ids, "applied"))


@click.command()
@_ids
@review_options
def reverted(ids: tuple[str, ...], start: Path, review_id: str | None) -> None:
    """Mark applied suggestions as undone.

    Undo the edit first: the file must hold the original text.

    \b
    Example:
      reviewtool reverted s1
    """
    from reviewtool.review.agent.edits import mark_edits
    from reviewtool.review.agent.session import attending

    with attending(start, review_id) as review:
        print_json(mark_edits(review, ids, "reverted"))


@click.command()
@_ids
@review_options
def withdraw(ids: tuple[str, ...], start: Path, review_id: str | None) -> None:
    """Take back your own quiz, question, suggestion or comment.

    \b
    Example:
      reviewtool withdraw z1:q2
    """
    from reviewtool.review.agent import replies
    from reviewtool.review.agent.session import attending

    with attending(start, review_id) as review:
        print_json(replies.withdraw(review, ids))


@click.command()
@click.argument("id")
@file_option("The grade, as JSON")
@review_options
def grade(id: str, file: str, start: Path, review_id: str | None) -> None:
    """Grade a written answer against its rubric.

    Give one flag for each rubric point. The verdict is computed from them.

    \b
    Example:
      echo '{"met": [true, false], "feedback": "See line 9."}' | reviewtool grade z1:q4 --file -
    """
    from reviewtool.review.agent import replies
    from reviewtool.review.agent.session import attending

    payload = read_object(file, start, "grade")
    with attending(start, review_id) as review:
        print_json(replies.grade(review, id, payload))
