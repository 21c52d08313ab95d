"""The options, input and output that commands have in common."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from reviewtool.base import limits
from reviewtool.base.errors import BadInput

F = TypeVar("F", bound=Callable[..., Any])


def review_options(command: F) -> F:
    """A decorator that adds -C and --review, passed as `start` and `review_id`."""
    command = click.option(
        "--review", "review_id", metavar="ID", help="Use this review, not the one in hand."
    )(command)
    return click.option(
        "-C",
        "start",
        metavar="DIR",
        default=".",
        type=click.Path(exists=True, file_okay=False, path_type=Path),
        help="Run as if started in DIR.",
    )(command)


def file_option(holds: str, *, required: bool = True) -> Callable[[F], F]:
    return click.option(
        "--file",
        metavar="F",
        required=required,
        type=click.Path(allow_dash=True, readable=False),
        help=f"{holds}; - reads standard input.",
    )


def read_input(name: str, start: Path, limit: int) -> bytes:
    """Reads a file, or standard input for -. It refuses more than `limit` bytes."""
    try:
        if name == "-":
            data = sys.stdin.buffer.read(limit + 1)
        else:
            with (start / name).open("rb") as file:
                data = file.read(limit + 1)
    except OSError as error:
        raise BadInput(
            f"Cannot read {name}: {error.strerror}. Name a file, or - for standard input."
        ) from None
    if len(data) > limit:
        raise BadInput(f"The input is over the limit of {limit:,} bytes. Send less at a time.")
    return data


def read_objects(name: str, start: Path) -> list[Any]:
    from reviewtool.records.payload import read_payload

    return read_payload(read_input(name, start, limits.PAYLOAD_BYTES))


def read_object(name: str, start: Path, noun: str) -> Any:
    from reviewtool.records.payload import only_item

    return only_item(read_objects(name, start), noun)


def print_text(text: str) -> None:
    """Prints in UTF-8 whatever the locale is, so that quoted source code comes out unchanged."""
    click.echo(text.removesuffix("\n").encode("utf-8", "replace"))


def print_json(value: object) -> None:
    """Prints JSON escaped to ASCII, which is safe in any locale and on any terminal."""
    click.echo(json.dumps(value, indent=2 if sys.stdout.isatty() else None))
