"""Builds a review's `State` from the records in its logs."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, TypeVar

from reviewtool.anchors.anchor import Stamp
from reviewtool.records.comment import CommentRecord
from reviewtool.records.fields import Author
from reviewtool.records.suggestion import SuggestionRecord
from reviewtool.records.tour import Note, TourRecord
from reviewtool.review.state.history import REVIEW, History, Records
from reviewtool.review.state.items import (
    Ask,
    CommentItem,
    Item,
    Need,
    NoteItem,
    Remark,
    RequestItem,
    SuggestionItem,
    SuggestionStatus,
)
from reviewtool.review.state.questions import QuizItem
from reviewtool.review.state.quiz_replay import load_quiz
from reviewtool.review.state.rounds import load_rounds
from reviewtool.review.state.state import State
from reviewtool.store.store import Store

T = TypeVar("T")


class Replay:
    """Builds a `State` from the logs, rebuilding only the items that have new log records."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._start()

    def _start(self) -> None:
        self._history = History(self._store)
        self._quizzes: dict[str, QuizItem] = {}
        self._suggestions: dict[str, SuggestionItem] = {}
        self._remarks: dict[Author, dict[str, Remark]] = {"agent": {}, "reviewer": {}}

    def state(self) -> State:
        self._store.read_meta()  # raises if a newer reviewtool wrote this review's files
        logs = self._store.logs
        # Read the logs twice, taking `State.seq` from the first read, so that a concurrent write
        # cannot put `seq` ahead of the records in the state.
        entries = [log.read() for log in logs]
        self._catch_up({log: log.read().records for log in logs})
        history = self._history
        items: list[Item] = [
            *(question for quiz in self._quizzes.values() for question in quiz.questions),
            *self._suggestions.values(),
            *_notes(history.tours, history),
            *self._remarks["agent"].values(),
            *self._remarks["reviewer"].values(),
        ]
        by_id = {item.id: item for item in sorted(items, key=attrgetter("order"))}
        moves = [record.moved_to for record in history.round_records() if record.moved_to]
        return State(
            seq=max(each.last_seq for each in entries),
            items=by_id,
            quizzes=dict(self._quizzes),
            tour=history.tours[-1] if history.tours else None,
            viewed={path: mark for path, mark in history.viewed.items() if mark.on},
            dismissed_leads=frozenset(key for key, on in history.dismissals.items() if on),
            rounds=load_rounds(history),
            moved_to=moves[-1] if moves else None,
            paused=history.paused,
            exam=history.switched_on_at(REVIEW, "exam") >= 0,
            by_path=history.switched_on_at(REVIEW, "by-path") >= 0,
            cited=dict(history.cited),
            send_keys=dict(history.send_keys),
            named_ids=frozenset(history.named_ids).union(by_id),
            bad_lines=tuple(line for each in entries for line in each.bad_lines),
            imported_through=self._store.imported_through(),
        )

    def _catch_up(self, records: Records) -> None:
        if not self._history.is_prefix_of(records):
            self._start()
        history = self._history
        history.catch_up(records)

        def touched(grouped: dict[str, T]) -> Iterable[tuple[str, T]]:
            if REVIEW in history.touched:
                return grouped.items()
            return [(id, records) for id, records in grouped.items() if id in history.touched]

        for id, quizzes in touched(history.quizzes):
            self._quizzes[id] = load_quiz(quizzes, history)
        for id, suggestions in touched(history.suggestions):
            self._suggestions[id] = _suggestion(suggestions, history)
        for author, written in history.comments.items():
            for id, comments in touched(written):
                self._remarks[author][id] = _remark(comments, author, history)
        history.touched.clear()


def _remark(records: list[CommentRecord], author: Author, history: History) -> Remark:
    record = records[-1]
    id = record.id
    need: Need = record.request.need if record.request else "reply" if record.choices else "comment"
    deleted = history.is_deleted(id, record.seq)
    # Resolving or deleting a comment cancels its queued work. A later reply or edit reopens it.
    closed_at = history.resolved_at(id)
    quiet_until = max(closed_at, history.switched_on_at(id, "deleted"))
    own = [Ask(record.need or need, record.seq)] if author == "reviewer" else []
    conversation = history.conversation(id, need, own, quiet_until=quiet_until)
    thread = conversation["thread"]
    asked_at = max((m.seq for m in thread if m.author == "reviewer"), default=-1)
    asked_at = max([asked_at, *(ask.seq for ask in own)])
    # An agent's reply reopens a resolved request, as the page would otherwise hide the reply.
    reopened_at = max([asked_at, *(each.seq for each in thread if record.request)])
    switches = [*history.marks(id, "resolved"), *history.marks(id, "deleted")]
    restored, asks = max((m.seq for m in switches if not m.on), default=-1), conversation["asks"]
    if deleted:
        conversation["asks"] = ()
    elif asks and not asks[-1].held and asks[-1].seq < restored:
        # Queue a reopened comment as new work, or `reviewtool watch --since` would skip it.
        conversation["asks"] += (Ask(asks[-1].need, restored),)
    shared: dict[str, Any] = dict(
        id=id,
        anchor=record,
        stamp=record.stamp,
        see=record.see_stamps,
        order=records[0].seq,
        withdrawn=history.withdrawn_since(id, record.seq),
        dismissed=deleted,
        record=record,
        author=author,
        resolved=closed_at >= max(reopened_at, 0),
        **conversation,
    )
    if record.request:
        return RequestItem(**shared, request=record.request, fulfilled=id in history.fulfilled)
    done = next((m for m in reversed(history.agent_marks(id, "done")) if m.seq >= asked_at), None)
    return CommentItem(
        **shared,
        edited=record.body != records[0].body,
        replied=bool(thread) and thread[-1].author == "agent" and not done,
        done_seq=done.seq if done else -1,
        checkpoints=(record.checkpoint, done.checkpoint)
        if record.checkpoint and done and done.checkpoint
        else None,
    )


def _suggestion(records: list[SuggestionRecord], history: History) -> SuggestionItem:
    record, revision = records[0], records[0].revision
    for later in records[1:]:
        revision = max(later.revision, revision + (later.substance() != record.substance()))
        record = later
    id = record.id
    verdicts = [each for each in history.verdicts.get(id, ()) if each.revision in (revision, None)]
    verdict = verdicts[-1] if verdicts else None
    edits = [m for m in history.agent_marks(id, "applied", "reverted") if m.revision == revision]
    edit = edits[-1] if edits else None

    accepted = verdict is not None and verdict.verdict == "accepted"
    status: SuggestionStatus
    if edit and edit.mark == "applied":
        status = "undoing" if verdict and not accepted else "applied"
    elif accepted:
        status = "accepted"
    else:
        status = "rejected" if verdict and verdict.verdict else "open"
    asks = []
    if verdict and status in ("accepted", "undoing"):
        # Date the agent's task to the later of the reviewer's decision and the agent's last edit,
        # so that `reviewtool watch --since` reports the task as new.
        seq = max(verdict.seq, edit.seq if edit else 0)
        asks.append(Ask("apply" if accepted else "revert", seq))
    withdrawn = history.withdrawn_since(id, record.seq)
    return SuggestionItem(
        id=id,
        anchor=record,
        stamp=edit.stamp if edit and edit.stamp else record.stamp,
        order=records[0].seq,
        withdrawn=withdrawn,
        dismissed=withdrawn and history.is_deleted(id, record.seq),
        record=record,
        revision=revision,
        status=status,
        displaced_by=verdict.because if verdict else None,
        **history.conversation(id, "reply", [] if withdrawn else asks),
    )


def _notes(tours: Sequence[TourRecord], history: History) -> Iterator[NoteItem]:
    """Yields the guided tour's code annotations, as withdrawn if its latest version lacks them."""
    latest: dict[str, tuple[TourRecord, Note, Stamp | None]] = {}
    for number, tour in enumerate(tours, 1):
        ids = tour.note_ids or [f"tour{number}-{n}" for n in range(1, len(tour.notes) + 1)]
        stamps = chain(tour.stamps, repeat(None))
        latest |= {
            id: (tour, note, stamp)
            for id, note, stamp in zip(ids, tour.notes, stamps, strict=False)
        }
    for id, (tour, note, stamp) in latest.items():
        withdrawn = tour is not tours[-1] or history.withdrawn_since(id, tour.seq)
        yield NoteItem(
            id=id,
            anchor=note,
            stamp=stamp,
            see=tour.see_stamps.get(id, ()),
            order=tour.seq,
            withdrawn=withdrawn,
            dismissed=withdrawn and history.is_deleted(id, tour.seq),
            note=note,
            model=tour.model,
            **history.conversation(id, "reply"),
        )
