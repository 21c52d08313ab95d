"""The agent's commands that add something to the review."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from reviewtool.base.errors import BadInput
from reviewtool.cli.shared import file_option, print_json, read_object, read_objects, review_options


@click.command()
@file_option("The quiz, as JSON")
@click.option("--strict", is_flag=True, help="Refuse any warning or ungrounded anchor.")
@click.option("--check", is_flag=True, help="Report, but store nothing.")
@click.option("--merge", is_flag=True, help="Add or replace only the questions given.")
@click.option("--guesses", metavar="G", help="A guesser's JSON: leave out what it got right.")
@click.option(
    "--keep",
    metavar="N",
    type=click.IntRange(min=1),
    help="Store only the first N that the guesser missed. With no --guesses, your named model "
    "guesses.",
)
@review_options
def quiz(
    file: str,
    strict: bool,
    check: bool,
    merge: bool,
    guesses: str | None,
    keep: int | None,
    start: Path,
    review_id: str | None,
) -> None:
    """Submit a quiz.

    Prints how each question was grounded, and any warnings. `reviewtool schema quiz` gives the
    fields.

    \b
    Example:
      reviewtool quiz --file - --strict < quiz.json
    """
    from reviewtool.llm.agents_quiz import submit_checked
    from reviewtool.review.agent.session import attending

    if file == guesses == "-":
        raise BadInput("Standard input can hold the quiz or the guesses. Put the other in a file.")
    payload = read_object(file, start, "quiz")
    guessed = guesses and read_object(guesses, start, "set of guesses")
    with attending(start, review_id, "quiz", [payload]) as review:
        flags = {"strict": strict, "check": check, "merge": merge}
        _report(submit_checked, review, payload, **flags, guesses=guessed, keep=keep, leads=True)


@click.command()
@file_option("The tour, as JSON")
@click.option("--strict", is_flag=True, help="Refuse any warning or ungrounded anchor.")
@click.option("--check", is_flag=True, help="Report, but store nothing.")
@review_options
def tour(file: str, strict: bool, check: bool, start: Path, review_id: str | None) -> None:
    """Say what the change is, and in what order to read it.

    A new tour replaces the last. `reviewtool schema tour` gives the fields.

    \b
    Example:
      echo '{"summary": "Fixes the off-by-one. The tests pass."}' | reviewtool tour --file -
    """
    from reviewtool.review.agent.pictures import take_pictures
    from reviewtool.review.agent.session import attending
    from reviewtool.review.agent.tour import submit_tour

    payload = read_object(file, start, "tour")
    with attending(start, review_id, "tour", [payload]) as review:
        payload, pictures = take_pictures(payload, [start, review.root])
        _report(submit_tour, review, payload, strict=strict, check=check, pictures=pictures)


@click.command()
@file_option("The draft of a quiz, as JSON")
@review_options
def blind(file: str, start: Path, review_id: str | None) -> None:
    """Print a draft quiz as a paper with no code or keys.

    Hand the paper to a fresh model, and its reply to `quiz --guesses`. Nothing is stored.

    \b
    Example:
      reviewtool blind --file quiz.json
    """
    from reviewtool.llm.agents_quiz import paper_and_guesser
    from reviewtool.review.agent.session import attending

    payload = read_object(file, start, "quiz")
    with attending(start, review_id) as review:
        print_json(paper_and_guesser(review, payload))


@click.command()
@file_option("One object, an array or JSON Lines")
@review_options
def suggest(file: str, start: Path, review_id: str | None) -> None:
    """Propose edits for the reviewer to accept or reject.

    `reviewtool schema suggestion` gives the fields.

    \b
    Example:
      reviewtool suggest --file suggestions.json
    """
    from reviewtool.review.agent.session import attending
    from reviewtool.review.agent.submissions import submit_suggestions

    payload = read_objects(file, start)
    with attending(start, review_id, "suggest", payload) as review:
        print_json(submit_suggestions(review, payload))


@click.command()
@file_option("One object, an array or JSON Lines")
@click.option("--strict", is_flag=True, help="Refuse any ungrounded anchor.")
@review_options
def comment(file: str, strict: bool, start: Path, review_id: str | None) -> None:
    """Leave comments for the reviewer.

    `reviewtool schema comment` gives the fields.

    \b
    Example:
      echo '{"kind": "file", "body": "Start with the tests."}' | reviewtool comment --file -
    """
    from reviewtool.review.agent.pictures import take_pictures
    from reviewtool.review.agent.session import attending
    from reviewtool.review.agent.submissions import submit_comments

    payload = read_objects(file, start)
    with attending(start, review_id, "comment", payload) as review:
        payload, pictures = take_pictures(payload, [start, review.root])
        _report(submit_comments, review, payload, strict=strict, pictures=pictures)


def _report(submit: Callable[..., Any], *arguments: Any, **options: Any) -> None:
    """Calls `submit` and prints its JSON report, even when --strict rejects the submission."""
    from reviewtool.review.agent.strict import StrictRefusal

    try:
        print_json(submit(*arguments, **options))
    except StrictRefusal as refusal:
        print_json(refusal.report)
        raise
