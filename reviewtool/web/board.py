"""Everything that the page shows at one moment."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from reviewtool.diff.change import Change, FileDiff
from reviewtool.records.fields import digest_of
from reviewtool.records.marks import ReviewerMark
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import Placement
from reviewtool.review.review import Review
from reviewtool.review.reviewer.verdicts import viewed_marks
from reviewtool.review.state.rounds import Round
from reviewtool.review.state.state import State
from reviewtool.store.presence import AgentPresence

if TYPE_CHECKING:
    from reviewtool.llm.runner import Job


class Span(Struct, frozen=True):
    """Two states of the files other than the base and today, which a page shows instead."""

    name: str  # in the page's address
    title: str
    locator: Locator
    round: Round | None = None  # the one that it is of, or since
    message: str = ""
    ends_today: bool = False


@dataclass(frozen=True)
class Board:
    review: Review
    version: str
    placement: Placement
    locator: Locator
    agent: AgentPresence
    jobs: "tuple[Job, ...]"
    model_trouble: str | None  # why the model cannot be reached
    trouble: str | None  # why the page has stopped following the files or the store
    span: Span | None = None
    made_from: "Board | None" = None
    spans: "dict[str, Board | None]" = field(default_factory=dict)  # those made so far, by name

    @property
    def whole(self) -> "Board":
        """Scores, numbers and whatever the reviewer does are of the whole change."""
        return self.made_from or self

    @property
    def is_past(self) -> bool:
        return self.span is not None and not self.span.ends_today

    @property
    def is_since(self) -> bool:
        """Its new lines are today's, and its old lines are not the base's."""
        return self.span is not None and self.span.ends_today

    @cached_property
    def stamp(self) -> str:
        """Differs when a verdict would be on something else."""
        return stamp_of(self.state, self.change)

    @property
    def state(self) -> State:
        return self.placement.state

    @property
    def change(self) -> Change:
        return self.placement.change

    @property
    def is_over(self) -> bool:
        """An approval ends the agent's watch. A request for changes does not."""
        return self.state.verdict == "approved"

    @cached_property
    def marks(self) -> dict[str, ReviewerMark]:
        if self.span:
            marks = self.whole.marks if self.is_since else {}
            return {path: mark for path, mark in marks.items() if path in self.change.by_path}
        return viewed_marks(self.state, self.change) if self.state.viewed else {}

    @cached_property
    def viewed_count(self) -> int:
        return sum(self.is_viewed(self.change.by_path[path]) for path in self.marks)

    def is_viewed(self, file: FileDiff) -> bool:
        return file.path in self.marks and self.marks[file.path].version == file.own_version

    def changed_since_viewed(self, file: FileDiff) -> bool:
        return not self.span and file.path in self.marks and not self.is_viewed(file)


def stamp_of(state: State, change: Change) -> str:
    return digest_of(state.round, [(file.path, file.version) for file in change.files])
