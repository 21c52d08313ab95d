"""Errors that are shown to the user or the agent. Each message gives a cause and a remedy."""

from collections.abc import Iterable


class ReviewError(Exception):
    exit_code = 1


class Confined(ReviewError):
    """Raised if this process may not save data, or run or call the server, as in a sandbox."""


class BadInput(ReviewError):
    """Raised when input is invalid, before anything has been written."""

    exit_code = 2

    def __init__(self, summary: str, problems: Iterable[str] = ()) -> None:
        self.summary = summary
        self.problems = list(problems)
        super().__init__("\n".join([summary, *(f"  {problem}" for problem in self.problems)]))
