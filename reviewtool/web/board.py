"""Everything that the page shows at one moment."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from reviewtool.diff.change import Change, FileDiff
from reviewtool.records.marks import ReviewerMark
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import Placement
from reviewtool.review.reviewer.verdicts import viewed_marks
from reviewtool.review.state.state import State
from reviewtool.store.presence import AgentPresence

if TYPE_CHECKING:
    from reviewtool.llm.runner import Job


@dataclass(frozen=True)
class Board:
    version: str
    placement: Placement
    locator: Locator
    agent: AgentPresence
    jobs: "tuple[Job, ...]"
    model_trouble: str | None  # why the model cannot be reached
    trouble: str | None  # why the page has stopped following the files or the store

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
        return viewed_marks(self.state, self.change) if self.state.viewed else {}

    @cached_property
    def viewed_count(self) -> int:
        return sum(self.is_viewed(self.change.by_path[path]) for path in self.marks)

    def is_viewed(self, file: FileDiff) -> bool:
        return file.path in self.marks and self.marks[file.path].version == file.version

    def changed_since_viewed(self, file: FileDiff) -> bool:
        return file.path in self.marks and not self.is_viewed(file)
