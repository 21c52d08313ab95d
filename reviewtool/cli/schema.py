"""The `schema` command, which prints the JSON Schema of what an agent can submit."""

from contextlib import suppress
from pathlib import Path

import click

from reviewtool.base.errors import ReviewError
from reviewtool.cli.shared import print_json, review_options

_NAMES = ("quiz", "tour", "comment", "suggestion", "suggest", "grade")


@click.command()
@click.argument("name", metavar="NAME", type=click.Choice(_NAMES, case_sensitive=False))
@review_options
def schema(name: str, start: Path, review_id: str | None) -> None:
    """Print a payload's JSON Schema.

    NAME is quiz, tour, comment, suggestion or grade.

    \b
    Example:
      reviewtool schema quiz
    """
    from reviewtool.records.schemas import payload_schema
    from reviewtool.review.lookup import find_review

    review = None
    # A schema is the same everywhere, so it needs no review, nor even a repository.
    with suppress(*([] if review_id else [ReviewError])):
        review = find_review(start, review_id, create="if-none").id
    print_json({"review": review, **payload_schema("suggestion" if name == "suggest" else name)})
