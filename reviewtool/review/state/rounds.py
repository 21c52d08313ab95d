"""Splits a review into rounds: each ends with a verdict, and `reviewtool ready` starts the next."""

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.records.marks import AgentMark, ReviewVerdict, Verdict
from reviewtool.review.state.history import History


class Round(Struct, frozen=True):
    number: int
    ready: AgentMark | None = None  # the agent's resubmission that began it; None in round 1
    given: Verdict | None = None  # the round's latest verdict, even if the reviewer then undid it
    verdict: ReviewVerdict | None = None  # the current verdict; None if the round is open

    @property
    def checkpoint(self) -> str | None:
        return self.given.checkpoint if self.given else None


def load_rounds(history: History) -> tuple[Round, ...]:
    rounds = [Round(1)]
    for record in history.round_records():
        current = rounds[-1]
        if isinstance(record, AgentMark):
            if current.verdict == "changes-requested":
                rounds.append(Round(current.number + 1, record))
        elif record.verdict == "approved" or record.verdict == "changes-requested":
            rounds[-1] = replace(current, given=record, verdict=record.verdict)
        else:
            rounds[-1] = replace(current, verdict=None)
    return tuple(rounds)
