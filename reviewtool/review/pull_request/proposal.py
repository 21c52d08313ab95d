"""Builds the preview of a GitHub review: each comment, reply and verdict that could be posted."""

from collections.abc import Iterator
from functools import cached_property
from typing import Literal

from msgspec import Struct

from reviewtool.anchors.relocation import relocate
from reviewtool.base.text import counted
from reviewtool.diff.change import Text
from reviewtool.records.comment import EXPLAIN_THIS
from reviewtool.records.fields import digest_of
from reviewtool.records.pictures import with_pictures_named
from reviewtool.review.layout.placement import Card, Placement
from reviewtool.review.output.escapes import fenced, span
from reviewtool.review.output.terms import gist, one_line, place_of, place_text, verdict_words
from reviewtool.review.pull_request.checks import shows_commit
from reviewtool.review.pull_request.saved import Fetched, SavedPullRequest
from reviewtool.review.pull_request.threads import remote_items
from reviewtool.review.review import Review
from reviewtool.review.reviewer.scorecard import scorecard_comment
from reviewtool.review.rounds.spans import UNKNOWN, as_judged, changed_since_verdict
from reviewtool.review.state.items import CommentItem, RemoteItem
from reviewtool.sources.git import Git, literal
from reviewtool.sources.github.reading import ChangedFile, hunk_lines
from reviewtool.sources.github.writing import LineComment, ReviewEvent
from reviewtool.sources.history import CommitReader

Kind = Literal["body", "line", "reply", "resolve", "held"]
SCORECARD = "The scorecard"
_EARLIER_COMMITS = 50
_UNPUSHED = "Its code is not in the pull request. Push it first."


class ReviewPart(Struct, frozen=True):
    key: str  # a stable id for the comment or verdict, so that it is never published twice
    kind: Kind
    label: str
    text: str = ""
    is_ticked: bool = False  # whether this comment or verdict is preselected for publishing
    note: str = ""
    thread: str | None = None
    line: LineComment | None = None
    comment: str | None = None
    event: ReviewEvent = "COMMENT"
    last_post_id: str = ""  # the id of the last post by someone else in the thread to be resolved

    @property
    def version(self) -> str:
        """This comment's or verdict's id and content hash, to detect a change since the preview."""
        digest = digest_of(self.kind, self.text, self.line, self.event, self.last_post_id)
        return f"{self.key} {digest[:8]}"


class Proposal:
    def __init__(
        self,
        review: Review,
        placement: Placement,
        saved: SavedPullRequest,
        fetched: Fetched,
        files: dict[str, ChangedFile],
    ) -> None:
        self._review, self._placement = review, placement
        self.saved, self.fetched, self._files = saved, fetched, files
        self._head = fetched.pull_request.head
        self._git = Git(review.root)
        self._history = CommitReader(self._git)
        self._texts: dict[tuple[str, str], Text | None] = {}

    @cached_property
    def parts(self) -> list[ReviewPart]:
        threads = remote_items(self.saved, self._placement.state).values()
        parts = [
            *self._verdict(),
            *(part for card in self._placement.cards.values() for part in self._comment(card)),
            *self._scorecard(),
            *(part for item in threads for part in self._answers(item)),
            *self._orphans({item.source.id for item in threads}),
        ]
        return [part for part in parts if part.key not in self.saved.published]

    @property
    def destination(self) -> str:
        """The pull request's URL, head commit and state, used to detect a stale preview."""
        pull_request = self.fetched.pull_request
        return f"{pull_request.url} {self._head} {pull_request.ended}"

    @cached_property
    def shows_head(self) -> bool:
        return shows_commit(self._review, self._review.change(), self._head)

    def _key(self, *what: object) -> str:
        return digest_of(self.fetched.pull_request.url, *what)[:12]

    def _verdict(self) -> Iterator[ReviewPart]:
        state, change, head = self._placement.state, self._placement.change, self._head
        if not (state.verdict and (given := state.rounds[-1].given)):
            return
        changed = changed_since_verdict(self._review, state, change)
        is_exact = given.commit == head and not given.uncommitted
        covers = is_exact or (changed == [] and self.shows_head)
        commit = head if covers else given.commit
        on = f", on commit {commit[:7]}" if commit else ""
        on += " with edits that were not yet committed" * (given.uncommitted and not covers)
        lines = [f"Verdict: {verdict_words(state)}{on}"]
        if not covers:
            if changed is None:
                lines.append(f"**{UNKNOWN}.**")
            elif changed:
                lines.append(f"**Since then, {counted(len(changed), 'file')} changed.**")
            lines.append(f"**The pull request is at {head[:7]}, which it does not cover.**")
        # The review may cover only some paths, or only the pull request's later commits.
        # Use the base commit from the time of the verdict, as a rebase may have moved it since.
        judged = as_judged(self._review, state.rounds[-1], change) if is_exact else None
        base = (judged and judged.base) or change.base
        starts_late = covers and base and not self._git.is_ancestor(base, self.fetched.base)
        is_whole = not (starts_late or self._review.target.paths)
        lines += [] if is_whole else ["**It is of only a part of the pull request.**"]
        obstacles = {
            "GitHub takes no verdict on your own pull request": self.fetched.conversation.is_own,
            "The pull request is no longer open": self.fetched.pull_request.ended,
            "It does not cover the pull request as it is now": not (covers and is_whole),
            "It was imported, and not given on this page": state.verdict_is_imported,
        }
        obstacle = next((words for words, applies in obstacles.items() if applies), None)
        event: ReviewEvent = "APPROVE" if state.verdict == "approved" else "REQUEST_CHANGES"
        does = "approves" if event == "APPROVE" else "requests changes on"
        yield ReviewPart(
            self._key("verdict", given.seq, covers),
            "body",
            "Your verdict",
            "\n\n".join(lines),
            is_ticked=not obstacle,
            note=f"{obstacle}, so it goes as words alone."
            if obstacle
            else f"This {does} the pull request.",
            event="COMMENT" if obstacle else event,
        )

    def _scorecard(self) -> Iterator[ReviewPart]:
        if self._placement.counted or self._placement.score.lapsed:
            text = scorecard_comment(self._placement).strip()
            yield ReviewPart(self._key("scorecard", text), "body", SCORECARD, text)

    def _comment(self, card: Card) -> Iterator[ReviewPart]:
        item = card.item
        if not (isinstance(item, CommentItem) and item.author == "reviewer"):
            return
        record = item.record
        if record.remote or record.need or record.restore or record.body == EXPLAIN_THIS:
            return
        text, key = with_pictures_named(record.body).strip(), self._key("comment", item.id)
        is_ticked = not (self.fetched.conversation.is_own or item.resolved)
        label = place_of(card.position) or "The whole change"
        match self._place(card, text):
            case LineComment() as line:
                label = place_text(line.path, line.first, line.last, line.side)
                yield ReviewPart(key, "line", label, text, is_ticked, line=line, comment=item.id)
            case str(place):
                note = "GitHub cannot take it at its line." if card.position.code else ""
                yield ReviewPart(
                    key,
                    "body",
                    label,
                    f"{place}\n\n{text}".strip(),
                    is_ticked,
                    note,
                    comment=item.id,
                )
            case None:
                yield ReviewPart(key, "held", label, text, note=_UNPUSHED)

    def _place(self, card: Card, body: str) -> LineComment | str | None:
        """Returns a line comment if GitHub's diff has the lines, or else text that cites them.

        Returns None if the commented code has not been pushed.
        """
        position, stamp = card.position, card.position.stamp
        if position.file is None:
            named = [span(one_line(x)) for x in (stamp.text or stamp.selector, stamp.url) if x]
            return f"On {' at '.join(named)}:" if named else ""
        is_old, is_pushed = stamp.side == "old", self._review.target.kind == "pr"
        names = [name for name in (position.file, stamp.file, stamp.base_file) if name]
        path = next((name for name in names if name in self._files), position.file)
        file = self._files.get(path)
        origin = self._review.store.load_snapshot(stamp.snapshot or "")
        if not (origin and position.code and stamp.from_line):
            is_there = is_pushed or file or self._history.entries(self._head, [path])
            return f"On {span(path)}:" if is_there else None
        cited = range(stamp.from_line - 1, stamp.from_line - 1 + len(position.code))
        source = (is_old and file and file.previous_filename) or path
        newest = self.fetched.base if is_old else self._head
        code = fenced("\n".join(position.code[:10]))
        for commit in self._commits(newest, source):
            text = self._text(commit, source)
            if text is None or (start := relocate(origin, cited, text)) is None:
                continue
            first, last = start + 1, start + len(cited)
            shown = hunk_lines(file.patch, stamp.side) if file and commit == newest else {}
            if is_old and self._is_removed_only_here(card, file, first, last):
                return None
            if first in shown and last in shown and shown[first].hunk == shown[last].hunk:
                return LineComment(path, stamp.side, first, last, body)
            return f"On {span(place_text(source, first, last))} at {commit[:7]}:\n\n{code}"
        return f"On {span(path)}:\n\n{code}" if is_pushed else None

    def _is_removed_only_here(
        self, card: Card, file: ChangedFile | None, first: int, last: int
    ) -> bool:
        local = self._placement.change.by_path.get(card.slot.file or "")
        if self.shows_head or not (local and card.position.is_inline) or (file and not file.patch):
            return False
        rows = (row for hunk in local.hunks for row in hunk.lines)
        removed = sum(row.new is None and row.old in card.lines for row in rows)
        shown = hunk_lines(file.patch if file else "", "old")
        return removed > sum(n in shown and shown[n].is_changed for n in range(first, last + 1))

    def _commits(self, newest: str, path: str) -> Iterator[str]:
        """Yields `newest`, then the pull request's earlier commits that touch `path`."""
        yield newest
        commits = f"-{_EARLIER_COMMITS}", f"{self.fetched.base}..{self._head}"
        yield from self._git.lines("rev-list", *commits, "--", *literal([path]))

    def _text(self, commit: str, path: str) -> Text | None:
        if (commit, path) not in self._texts:
            self._texts[commit, path] = self._history.texts(commit, [path]).get(path)
        return self._texts[commit, path]

    def _answers(self, item: RemoteItem) -> Iterator[ReviewPart]:
        thread, comment, first = item.source, item.sent_as or item.started_by, item.posts[0]
        label = f"{first.author} on {thread.path}: {gist(first.body.splitlines()[0], 60)}"
        answers = [each for each in comment.thread if each.author == "agent"] if comment else []
        draft = self.saved.replies.get(thread.id)
        if draft and not thread.can_reply:
            yield ReviewPart(
                draft.key, "held", label, draft.body, note="GitHub takes no reply to it."
            )
        elif draft:
            yield ReviewPart(draft.key, "reply", label, draft.body, True, thread=thread.id)
        elif answers and thread.can_reply and not thread.is_resolved:
            text = with_pictures_named(answers[-1].body).strip()
            key, note = self._key("answer", answers[-1].seq), "These are the agent's words."
            if not any(post.is_own and post.body == text for post in item.posts):
                yield ReviewPart(key, "reply", label, text, note=note, thread=thread.id)
        is_handled = comment and (comment.is_done or comment.resolved)
        if thread.can_resolve and not thread.is_resolved and (item.is_resolving or is_handled):
            yield ReviewPart(
                f"resolve-{thread.id}",
                "resolve",
                label,
                is_ticked=item.is_resolving and not item.unread,
                note="You have not read all of it." if item.unread else "",
                thread=thread.id,
                last_post_id=next((x.id for x in reversed(item.posts) if not x.is_own), ""),
            )

    def _orphans(self, threads: set[str]) -> Iterator[ReviewPart]:
        for thread, draft in self.saved.replies.items():
            if thread not in threads:
                note = "The thread that this replied to is no longer on the pull request."
                yield ReviewPart(draft.key, "body", "Your reply", draft.body, note=note)
