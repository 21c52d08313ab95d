"""What the page says of rounds: the banner, edits since a verdict, and what was done."""

from collections.abc import Sequence
from typing import get_args

from msgspec import Struct

from reviewtool.base.text import counted
from reviewtool.checkpoints.interdiff import edited_paths
from reviewtool.diff.change import Change, FileDiff, Side
from reviewtool.review.output.terms import VERDICTS
from reviewtool.review.state.items import CommentItem
from reviewtool.web.board import Board
from reviewtool.web.highlight import Highlighter
from reviewtool.web.spans import since_verdict, this_round
from reviewtool.web.views.brief import Passage
from reviewtool.web.views.leads import to_check
from reviewtool.web.views.rows import GapView, Painter, Row

_NAMED = 4
_ROWS_IN_A_SHEET = 300


class Banner(Struct, frozen=True):
    round: int
    tab_title: str
    title: str  # empty if there is nothing to say
    words: Passage
    is_agents: bool
    facts: list[str]
    leads: str  # the label of their button
    earlier: int  # cards that only the whole change shows
    unread: tuple[int, str] | None  # how many files had lines never on screen, and their span
    since: int | None  # the round that the switch leads back to
    shown: str  # the span's name
    is_unknown: bool
    is_lost: bool


def banner_view(board: Board, *, is_lost: bool = False) -> Banner:
    state, span, round = board.state, board.span, this_round(board)
    is_ready = state.round > 1 and not state.verdict
    title = f"Round {state.round}{' is ready' * is_ready}" if state.round > 1 else ""
    tab_title = " · ".join(filter(None, [title, board.whole.change.title, "reviewtool"]))
    ready = state.rounds[-1].ready
    words, counted_in, done = (ready and ready.body) or "", round, _done(board)
    is_other = span is not None and board is not round
    if span and is_other:
        title, words, counted_in, done = span.title, span.message, board, 0
    judged = span.round if span and span.ends_today else round and round.span and round.span.round
    earlier = len(board.whole.placement.cards) - len(board.placement.cards) if board.is_since else 0
    return Banner(
        round=state.round,
        tab_title=tab_title,
        title=title,
        words=Passage(words),
        is_agents=not is_other or bool(span and span.round),
        facts=[
            *([_size(counted_in.change)] if counted_in else []),
            *([f"{counted(done, 'comment')} done"] if done else []),
        ],
        leads=to_check(board, "new to check") if span else "",
        earlier=earlier,
        unread=_unread(board) if board is round else None,
        since=judged.number if judged else None,
        shown=span.name if span else "",
        is_unknown=state.round > 1 and not round and not span,
        is_lost=is_lost,
    )


def _unread(board: Board) -> tuple[int, str] | None:
    """What the reviewer never reached in earlier rounds is as new to them as the agent's edits."""
    given, checkpoints = board.state.rounds[-2].given, board.review.checkpoints
    if not (given and given.read):
        return None
    with checkpoints.lock:
        read, seen = checkpoints.load(given.read), checkpoints.load(given.seen)
        paths = edited_paths(checkpoints, read, seen) if read and seen else set()
    count = len(paths.intersection(board.whole.change.by_path))
    return (count, f"unread-{given.read}") if count else None


def _done(board: Board) -> int:
    """In this round, and not yet resolved."""
    before = board.state.rounds[-2:][0].ready
    comments = (c for c in board.state.all(CommentItem) if not before or c.last_active > before.seq)
    return sum(item.status == "done" and not item.replied for item in comments)


def _size(change: Change) -> str:
    if not change.files:
        return "No file changed"
    return f"{counted(len(change.files), 'file')} changed, +{change.added} −{change.removed}"


class Drift(Struct, frozen=True):
    """How the files differ from those of the standing verdict."""

    count: int | None  # None if that is unknown
    names: str
    span: str
    is_elsewhere: bool = False  # in an amended commit, which reopening moves the review to


def drift_of(board: Board) -> Drift | None:
    if not board.state.verdict:
        return None
    if (since := since_verdict(board)) is None or since.span is None:
        return Drift(None, "", "")
    paths = list(since.change.by_path)
    is_elsewhere = bool(board.whole.change.successor)
    return Drift(len(paths), names_of(paths), since.span.name, is_elsewhere) if paths else None


def names_of(paths: list[str]) -> str:
    more = f" and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else ""
    return ", ".join(paths[:_NAMED]) + more


class RoundLink(Struct, frozen=True):
    number: int
    verdict: str
    words: str
    is_known: bool


def round_links(board: Board) -> list[RoundLink]:
    return [
        RoundLink(
            each.number,
            VERDICTS[each.given.verdict or ""],
            (each.ready and each.ready.body) or "",
            is_known=bool(each.given.checkpoint),
        )
        for each in board.state.rounds
        if each.given
    ]


class EditedFile(Struct, frozen=True):
    file: FileDiff
    hunks: Sequence[Sequence[Row | GapView]]


class DoneView(Struct, frozen=True):
    span: str
    size: str
    untouched: str | None  # the comment's own file, if others changed and it did not
    files: list[EditedFile]
    is_cut: bool


def done_view(board: Board, highlighter: Highlighter, own: str | None) -> DoneView:
    """`board` is of the span between a comment and its `done`."""
    change, room, files = board.change, _ROWS_IN_A_SHEET, []
    for file in sorted(change.files, key=lambda file: file.path != own):
        if room <= 0:
            break
        texts = {side: change.text(file, side) for side in get_args(Side)}
        painter, hunks = Painter(highlighter, file.path, texts, numbered=()), []
        for hunk in file.hunks:
            hunks += [painter.unified(list(hunk.lines[:room]))] if room > 0 else []
            room -= len(hunk.lines)
        files.append(EditedFile(file, hunks))
        room -= 1
    edited = {name for file in change.files for name in (file.path, file.old_path)}
    untouched = own if change.files and own not in edited else None
    name = board.span.name if board.span else ""
    return DoneView(name, _size(change), untouched, files, is_cut=room <= 0)
