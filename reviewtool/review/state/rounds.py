"""The rounds of a review. Each ends in a verdict, and the agent's `ready` begins the next."""

from dataclasses import dataclass, replace

from reviewtool.records.marks import AgentMark, ReviewVerdict, Verdict
from reviewtool.review.state.history import REVIEW, History


@dataclass(frozen=True)
class Round:
    number: int
    ready: AgentMark | None = None  # what began it; None for the first
    given: Verdict | None = None  # its latest verdict, even if that was taken back
    verdict: ReviewVerdict | None = None  # the one that stands

    @property
    def checkpoint(self) -> str | None:
        """The code that was judged."""
        return self.given.checkpoint if self.given else None


def load_rounds(history: History) -> tuple[Round, ...]:
    records: list[Verdict | AgentMark] = [
        *history.verdicts.get(REVIEW, ()),
        *history.agent_marks(REVIEW, "ready"),
    ]
    rounds = [Round(1)]
    for record in sorted(records, key=lambda record: record.seq):
        current = rounds[-1]
        if isinstance(record, AgentMark):
            if current.verdict == "changes-requested":
                rounds.append(Round(current.number + 1, record))
        elif record.verdict == "approved" or record.verdict == "changes-requested":
            rounds[-1] = replace(current, given=record, verdict=record.verdict)
        else:
            rounds[-1] = replace(current, verdict=None)
    return tuple(rounds)
