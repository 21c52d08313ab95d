"""An immutable snapshot of everything that a review's page shows."""

from functools import cached_property

from msgspec import Struct, field
from msgspec.structs import replace

from reviewtool.diff.change import Change, FileDiff
from reviewtool.llm.runner import Job, Runner
from reviewtool.records.fields import digest_of
from reviewtool.records.marks import ReviewerMark
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import Placement, place
from reviewtool.review.pull_request.saved import SavedPullRequest
from reviewtool.review.review import Review
from reviewtool.review.reviewer.verdicts import viewed_marks
from reviewtool.review.runs.evidence import Evidence
from reviewtool.review.runs.probes import sealed_probes
from reviewtool.review.state.rounds import Round
from reviewtool.review.state.state import State
from reviewtool.store.presence import AgentPresence
from reviewtool.web.highlight import Highlighter


class Span(Struct, frozen=True):
    """A diff that the page can show in place of the whole change, such as one commit or round."""

    name: str  # identifies the diff in the page's URL, such as "since-1"
    title: str
    locator: Locator
    round: Round | None = None  # the review round that the diff shows or starts from
    message: str = ""
    ends_today: bool = False


class PageState(Struct, frozen=True, dict=True):
    review: Review
    version: str
    placement: Placement
    locator: Locator
    highlighter: Highlighter
    agent: AgentPresence
    runner: Runner | None  # makes the LLM calls, if the user chose an LLM
    jobs: tuple[Job, ...]
    model_trouble: str | None  # why the model cannot be reached
    trouble: str | None  # the error message if the code or the review's data is unreadable
    is_sample: bool
    pull_request: SavedPullRequest = field(default_factory=SavedPullRequest)
    span: Span | None = None
    made_from: "PageState | None" = None
    spans: "dict[str, PageState | None]" = {}  # cached states of partial diffs, by `Span.name`
    hidden_threads: int = 0  # how many GitHub threads are hidden from this viewer

    @property
    def whole(self) -> "PageState":
        """The state for the whole change, even if this one shows only a round or a commit."""
        return self.made_from or self

    @cached_property
    def without_threads(self) -> "PageState":
        """A copy without GitHub comments, which the coding agent must not read via the page."""
        hidden = sum(card.item.kind == "remote" for card in self.placement.cards.values())
        if not hidden:
            return self
        placement = place(self.state, self.locator, self.placement)
        return replace(self, placement=placement, spans={}, hidden_threads=hidden)

    @property
    def span_name(self) -> str:
        return self.span.name if self.span else ""

    @property
    def is_past(self) -> bool:
        return self.span is not None and not self.span.ends_today

    @property
    def is_since(self) -> bool:
        """Whether the page shows only the edits from an earlier point to now ("Since round 1")."""
        return self.span is not None and self.span.ends_today

    @cached_property
    def digest(self) -> str:
        """A hash of the round number and file versions, to detect approval of outdated code."""
        return review_digest(self.state, self.change)

    @property
    def state(self) -> State:
        return self.placement.state

    @property
    def change(self) -> Change:
        return self.placement.change

    @property
    def is_over(self) -> bool:
        """Whether the reviewer has approved. Requesting changes does not end the review."""
        return self.state.verdict == "approved"

    @cached_property
    def published(self) -> set[str | None]:
        """The ids of the reviewer's comments that are on the pull request."""
        return {each.comment for each in self.pull_request.published.values()}

    @cached_property
    def evidence(self) -> Evidence:
        if self.made_from:
            return self.made_from.evidence
        return Evidence(self.review, self.change, sealed_probes(self.state))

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


def review_digest(state: State, change: Change) -> str:
    return digest_of(state.round, [(file.path, file.version) for file in change.files])
