"""Indexes a review's log records by the comment, suggestion or question that each refers to."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from reviewtool.records.answer import Answer
from reviewtool.records.comment import CommentRecord
from reviewtool.records.fields import Author, Record
from reviewtool.records.marks import AgentMark, ReviewerMark, Switch, Verdict
from reviewtool.records.quiz import QuizRecord
from reviewtool.records.suggestion import SuggestionRecord
from reviewtool.records.thread import Message
from reviewtool.records.tour import TourRecord
from reviewtool.review.state.items import Ask, Need
from reviewtool.store.log import Log
from reviewtool.store.store import Store

R = TypeVar("R", bound=Record)
Records = Mapping[Log[Any], Sequence[Any]]
REVIEW = ""  # the `item` value of a log record that applies to the whole review


class History:
    """Indexes a review's log entries by the id of their comment, suggestion or question."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._taken: Records = dict.fromkeys(store.logs, ())
        self.touched: set[str] = set()
        self.named_ids: set[str] = set()

        self.quizzes: dict[str, list[QuizRecord]] = defaultdict(list)
        self.suggestions: dict[str, list[SuggestionRecord]] = defaultdict(list)
        self.comments: dict[Author, dict[str, list[CommentRecord]]] = {
            "agent": defaultdict(list),
            "reviewer": defaultdict(list),
        }
        self.tours: list[TourRecord] = []
        self.answers: dict[str, list[Answer]] = defaultdict(list)
        self.verdicts: dict[str, list[Verdict]] = defaultdict(list)
        self.viewed: dict[str, ReviewerMark] = {}
        self.dismissals: dict[str, bool] = {}
        self.send_keys: dict[str, str] = {}
        self.fulfilled: set[str] = set()
        self.cited: dict[str, tuple[AgentMark, ...]] = {}
        self._agent_marks: dict[tuple[str, str], list[AgentMark]] = defaultdict(list)
        self._marks: dict[tuple[str, str], list[ReviewerMark]] = defaultdict(list)
        self._threads: dict[str, list[Message]] = defaultdict(list)
        self._about: dict[str, list[AgentMark | ReviewerMark]] = defaultdict(list)
        # thread id -> sequence number of the last reviewer message that the agent has dealt with
        self._closed: dict[str, int] = {}
        # comment id -> sequence number of the review's approval that resolved the comment
        self._settled: dict[str, int] = {}
        self._pauses: list[tuple[int, int | None]] = []

    def is_prefix_of(self, records: Records) -> bool:
        """Whether the records indexed so far are unchanged in `records`, which may have more."""
        return all(records[log][: len(taken)] == taken for log, taken in self._taken.items())

    def catch_up(self, records: Records) -> None:
        def new(log: Log[R]) -> Sequence[R]:
            return records[log][len(self._taken[log]) :]

        store, touch = self._store, self._touch
        for quiz in new(store.quizzes):
            self.quizzes[touch(quiz.id)].append(quiz)
        for suggestion in new(store.suggestions):
            self.suggestions[touch(suggestion.id)].append(suggestion)
        for comment in new(store.agent_comments):
            self.comments["agent"][touch(comment.id)].append(comment)
        for comment in new(store.comments):
            self.comments["reviewer"][touch(comment.id)].append(comment)
            if comment.key:
                self.send_keys[comment.key] = comment.id
        self.tours += new(store.tours)
        for answer in new(store.answers):
            self.answers[touch(f"{answer.quiz_id}:{answer.question_id}")].append(answer)
        for verdict in new(store.verdicts):
            self._add_verdict(verdict)
        for mark in new(store.marks):
            self._add_mark(mark)
        for agent_mark in new(store.agent_marks):
            self._add_agent_mark(agent_mark)
        for reply in new(store.replies):
            message = Message("reviewer", reply.body, reply.at, reply.seq)
            self._threads[touch(reply.item)].append(message)
            if reply.key:
                self.send_keys[reply.key] = reply.item
        for reply in new(store.agent_replies):
            message = Message("agent", reply.body, reply.at, reply.seq)
            self._threads[touch(reply.item)].append(message)
            self._close(reply.item, reply.closes)
        for log in (store.quizzes, store.suggestions, store.tours):
            for record in records[log]:
                self._fulfil_by(record)
        self._pauses = self._find_pauses()
        self._taken = records

    def _touch(self, id: str) -> str:
        """Flags `id` as having new log entries. A "<quiz>:<question>" id flags the quiz too."""
        ids = id, id.partition(":")[0]
        self.touched.update(ids)
        self.named_ids.update(ids)
        return id

    def _add_verdict(self, verdict: Verdict) -> None:
        self.verdicts[self._touch(verdict.item)].append(verdict)
        if verdict.verdict == "approved":
            self._settled.update(dict.fromkeys(verdict.settles, verdict.seq))
        elif verdict.item == REVIEW:
            self._settled.clear()

    def _add_mark(self, mark: ReviewerMark) -> None:
        self._marks[self._touch(mark.item), mark.mark].append(mark)
        self._about[mark.item].append(mark)
        if mark.mark == "viewed":
            self.viewed[mark.item] = mark
        elif mark.mark == "dismissed":
            self.dismissals[mark.item] = mark.on

    def _add_agent_mark(self, mark: AgentMark) -> None:
        if mark.mark == "cited":
            self.cited[mark.item] = (*self.cited.get(mark.item, ()), mark)
            return
        self._agent_marks[self._touch(mark.item), mark.mark].append(mark)
        self._about[mark.item].append(mark)
        if mark.mark == "done":
            self._close(mark.item, mark.closes)
            if mark.body:
                self._threads[mark.item].append(Message("agent", mark.body, mark.at, mark.seq))
        elif mark.mark == "fulfilled":  # written when one quiz answers several requests
            self._fulfil(mark.item, mark.closes)

    def _fulfil_by(self, record: QuizRecord | SuggestionRecord | TourRecord) -> None:
        if record.request and (asked := self.comments["reviewer"].get(record.request)):
            # `closes` is the sequence number of the last message answered; by default, the request.
            self._fulfil(record.request, asked[0].seq if record.closes is None else record.closes)

    def _fulfil(self, request: str, closes: int | None) -> None:
        if request not in self.fulfilled:
            self.fulfilled.add(self._touch(request))
        self._close(request, closes)

    def marks(self, item: str, mark: str) -> list[ReviewerMark]:
        return self._marks.get((item, mark), [])

    def agent_marks(self, item: str, *marks: str) -> list[AgentMark]:
        found = [each for mark in marks for each in self._agent_marks.get((item, mark), [])]
        return sorted(found, key=lambda each: each.seq)

    def round_records(self) -> list[Verdict | AgentMark]:
        records: list[Verdict | AgentMark] = [*self.verdicts.get(REVIEW, ())]
        records += self.agent_marks(REVIEW, "ready")
        return sorted(records, key=lambda each: each.seq)

    def switched_on_at(self, item: str, switch: Switch) -> int:
        """The sequence number of the log entry that turned `switch` on for `item`, or -1 if off."""
        marks = self.marks(item, switch)
        return marks[-1].seq if marks and marks[-1].on else -1

    def resolved_at(self, item: str) -> int:
        """The sequence number of the record that resolved the item, or -1 if it is open."""
        marks, settled = self.marks(item, "resolved"), self._settled.get(item, -1)
        return (
            self.switched_on_at(item, "resolved") if marks and marks[-1].seq > settled else settled
        )

    def last_write(self, item: str, submitted: int) -> int:
        written = [*self._threads.get(item, ()), *self.answers.get(item, ())]
        return max(
            [submitted, *(each.seq for each in [*written, *self.agent_marks(item, "graded")])]
        )

    def last_marked(self, item: str) -> int:
        """The sequence number of `item`'s last status change, ignoring read receipts. 0 if none."""
        marks = self._about.get(item, ())
        return max((each.seq for each in marks if each.mark not in ("shown", "seen")), default=0)

    def is_deleted(self, item: str, submitted: int) -> bool:
        return self.switched_on_at(item, "deleted") >= self.last_write(item, submitted)

    def shown(self, item: str) -> int | None:
        return max((mark.closes or 0 for mark in self.agent_marks(item, "shown")), default=None)

    def withdrawn_since(self, item: str, seq: int) -> bool:
        return any(mark.seq > seq for mark in self.agent_marks(item, "withdrawn"))

    def conversation(
        self,
        item: str,
        reply_need: Need,
        asks: Iterable[Ask] = (),
        *,
        quiet_until: int = -1,
        graded: int = 0,
    ) -> dict[str, Any]:
        """Returns the `Item` fields for an item's messages, pending agent work and unread state.

        Each reply from the reviewer becomes work for the agent, of type `reply_need`, in addition
        to `asks`. Work with a sequence number up to `quiet_until` is dropped. `graded` is the
        sequence number of the latest grade that the reviewer may see.
        """
        # In a hand-edited log, messages may share a sequence number. Put the reviewer's first.
        thread = sorted(self._threads.get(item, ()), key=lambda m: (m.seq, m.author == "agent"))
        replies = [Ask(reply_need, each.seq) for each in thread if each.author == "reviewer"]
        closed = self._closed.get(item, -1)
        released = [self._released(ask) for ask in [*asks, *replies] if ask.seq > quiet_until]
        # Replying to an item or resolving it counts as having read it.
        seen = [ask.seq for ask in replies] + [mark.seq for mark in self.marks(item, "resolved")]
        seen += [mark.through or 0 for mark in self.marks(item, "seen")]
        latest = max([graded, *(each.seq for each in thread if each.author == "agent")])
        attended = [*self.marks(item, "seen"), *self.marks(item, "self-graded")]
        return {
            "thread": tuple(thread),
            "asks": tuple(
                ask for ask in released if ask.held or ask.need == "grade" or ask.seq > closed
            ),
            "shown": self.shown(item),
            "unread": latest if latest > max(seen, default=0) else None,
            "attended": max((mark.seq for mark in attended), default=0),
        }

    def _close(self, item: str, closes: int | None) -> None:
        if closes is not None and closes > self._closed.get(item, -1):
            self._closed[self._touch(item)] = closes

    def _find_pauses(self) -> list[tuple[int, int | None]]:
        """Returns the log range of each pause in sending the agent comments. None means no end."""
        finishes = [(each.seq, False) for each in self.verdicts.get(REVIEW, ()) if each.verdict]
        switches = [(mark.seq, mark.on) for mark in self.marks(REVIEW, "paused")]
        pauses: list[tuple[int, int | None]] = []
        began = None
        for seq, on in sorted([*finishes, *switches]):
            if on and began is None:
                began = seq
            elif not on and began is not None:
                pauses.append((began, seq))
                began = None
        return pauses if began is None else [*pauses, (began, None)]

    @property
    def paused(self) -> bool:
        return bool(self._pauses) and self._pauses[-1][1] is None

    def _released(self, ask: Ask) -> Ask:
        """Flags a comment as `held` while the reviewer holds comments back from the agent.

        Once they are released, it takes the release's sequence number, so that it counts as new.
        """
        if ask.need == "comment":
            for began, ended in self._pauses:
                if began < ask.seq and (ended is None or ask.seq < ended):
                    return Ask(ask.need, ended or ask.seq, held=ended is None)
        return ask
