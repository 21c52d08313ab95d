"""The records of every log, grouped by the item that they are about."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from reviewtool.records.answer import Answer
from reviewtool.records.marks import AgentMark, ReviewerMark, Switch, Verdict
from reviewtool.records.thread import Message
from reviewtool.review.state.items import Ask, Need
from reviewtool.store.store import Store


class History:
    def __init__(self, store: Store) -> None:
        self.answers: dict[str, list[Answer]] = defaultdict(list)
        self.verdicts: dict[str, list[Verdict]] = defaultdict(list)
        self._agent_marks: dict[tuple[str, str], list[AgentMark]] = defaultdict(list)
        self._marks: dict[tuple[str, str], list[ReviewerMark]] = defaultdict(list)
        self._threads: dict[str, list[Message]] = defaultdict(list)
        self._about: dict[str, list[AgentMark | ReviewerMark]] = defaultdict(list)
        # The last ask that the agent has handled, and that it has handled with a reply.
        self._closed: dict[str, int] = {}
        self.fulfilled: set[str] = set()

        for answer in store.answers.read().records:
            self.answers[f"{answer.quiz_id}:{answer.question_id}"].append(answer)
        for verdict in store.verdicts.read().records:
            self.verdicts[verdict.item].append(verdict)
        for mark in store.marks.read().records:
            self._marks[mark.item, mark.mark].append(mark)
            self._about[mark.item].append(mark)
        for agent_mark in store.agent_marks.read().records:
            self._agent_marks[agent_mark.item, agent_mark.mark].append(agent_mark)
            self._about[agent_mark.item].append(agent_mark)
            if agent_mark.mark == "done":
                self._close(agent_mark.item, agent_mark.closes)
            elif agent_mark.mark == "fulfilled":  # by a quiz whose record names another request
                self.fulfil(agent_mark.item, agent_mark.closes)
        for reply in store.replies.read().records:
            self._threads[reply.item].append(Message("reviewer", reply.body, reply.at, reply.seq))
        for reply in store.agent_replies.read().records:
            self._threads[reply.item].append(Message("agent", reply.body, reply.at, reply.seq))
            self._close(reply.item, reply.closes)
        self._pauses = self._find_pauses()

    def fulfil(self, request: str, closes: int | None) -> None:
        self.fulfilled.add(request)
        self._close(request, closes)

    def bearing_on(self, comment: str) -> object:
        """All that it knows of a comment, to tell whether that has changed."""
        said, closed = self._threads.get(comment), self._closed.get(comment)
        return self._about.get(comment), said, closed, comment in self.fulfilled, self._pauses

    def marks(self, item: str, mark: str) -> list[ReviewerMark]:
        return self._marks.get((item, mark), [])

    def agent_marks(self, item: str, *marks: str) -> list[AgentMark]:
        found = [each for mark in marks for each in self._agent_marks.get((item, mark), [])]
        return sorted(found, key=lambda each: each.seq)

    def is_on(self, item: str, switch: Switch) -> bool:
        marks = self.marks(item, switch)
        return bool(marks) and marks[-1].on

    def hidden_at(self, item: str, switch: Switch) -> int:
        """When it was deleted or put away, or -1 if that was undone."""
        marks = self.marks(item, switch)
        return marks[-1].seq if marks and marks[-1].on else -1

    def last_write(self, item: str, submitted: int) -> int:
        """Whatever is written to a hidden item brings it back, so that no write goes unseen."""
        written = [*self._threads.get(item, ()), *self.answers.get(item, ())]
        return max(
            [submitted, *(each.seq for each in [*written, *self.agent_marks(item, "graded")])]
        )

    def last_marked(self, item: str) -> int:
        """Other than as shown or seen, which changes nothing about it."""
        marks = self._about.get(item, ())
        return max((each.seq for each in marks if each.mark not in ("shown", "seen")), default=0)

    def is_deleted(self, item: str, submitted: int) -> bool:
        return self.hidden_at(item, "deleted") >= self.last_write(item, submitted)

    def shown(self, item: str) -> int | None:
        return max((mark.closes or 0 for mark in self.agent_marks(item, "shown")), default=None)

    def withdrawn_since(self, item: str, seq: int) -> bool:
        """Submitting an item again brings it back."""
        return any(mark.seq > seq for mark in self.agent_marks(item, "withdrawn"))

    def named_ids(self) -> set[str]:
        marked = [item for item, _ in [*self._marks, *self._agent_marks]]
        named = [*marked, *self.answers, *self.verdicts, *self._threads, *self.fulfilled]
        return {*named, *(id.partition(":")[0] for id in named)}

    def conversation(
        self,
        item: str,
        reply_need: Need,
        asks: Iterable[Ask] = (),
        *,
        quiet_until: int = -1,
        graded: int = 0,
    ) -> dict[str, Any]:
        """The thread, and which of the reviewer's replies and the given asks are still open.

        `graded` is the seq of a grade that the reviewer can read.
        """
        thread = sorted(self._threads.get(item, ()), key=lambda message: message.seq)
        replies = [Ask(reply_need, each.seq) for each in thread if each.author == "reviewer"]
        closed = self._closed.get(item, -1)
        released = [self._released(ask) for ask in [*asks, *replies] if ask.seq > quiet_until]
        # Whoever writes under an item, or resolves it, has it before them.
        seen = [ask.seq for ask in replies] + [mark.seq for mark in self.marks(item, "resolved")]
        seen += [mark.through or 0 for mark in self.marks(item, "seen")]
        latest = max([graded, *(each.seq for each in thread if each.author == "agent")])
        return {
            "thread": tuple(thread),
            "asks": tuple(
                ask for ask in released if ask.held or ask.need == "grade" or ask.seq > closed
            ),
            "shown": self.shown(item),
            "unread": latest if latest > max(seen, default=0) else None,
        }

    def _close(self, item: str, closes: int | None) -> None:
        if closes is not None:
            self._closed[item] = max(closes, self._closed.get(item, -1))

    def _find_pauses(self) -> list[tuple[int, int | None]]:
        """When each pause began and ended. Finishing ends one, too."""
        finishes = [(each.seq, False) for each in self.verdicts.get("", ()) if each.verdict]
        switches = [(mark.seq, mark.on) for mark in self.marks("", "paused")]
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
        """A comment made during a pause counts from its end, so that `--since` sees it as new."""
        if ask.need == "comment":
            for began, ended in self._pauses:
                if began < ask.seq and (ended is None or ask.seq < ended):
                    return Ask(ask.need, ended or ask.seq, held=ended is None)
        return ask
