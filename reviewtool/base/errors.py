"""Failures that a person or an agent can act on. Each names its cause and the way out."""

from collections.abc import Iterable


class ReviewError(Exception):
    exit_code = 1


class Confined(ReviewError):
    """This process cannot write the data folder or reach the server, as in a sandbox."""


class BadInput(ReviewError):
    """The input was refused and nothing was written."""

    exit_code = 2

    def __init__(self, summary: str, problems: Iterable[str] = ()) -> None:
        self.summary = summary
        self.problems = list(problems)
        super().__init__("\n".join([summary, *(f"  {problem}" for problem in self.problems)]))
