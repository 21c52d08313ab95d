"""What a score does not speak for: code that was never on screen, or that no question is about."""

from dataclasses import replace

from msgspec import Struct

from reviewtool.checkpoints.interdiff import edited_paths
from reviewtool.diff.change import FileDiff
from reviewtool.diff.file_roles import is_vendored, role_of
from reviewtool.review.layout.coverage import files_asked_about
from reviewtool.review.rounds.on_screen import progress
from reviewtool.review.rounds.spans import since
from reviewtool.store.looked import read_looked
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import file_id
from reviewtool.web.findings import findings_at_hand
from reviewtool.web.views.leads import leads_in

_SMALL = 4  # source files. One who has read so few needs no question on each.


class Name(Struct, frozen=True):
    text: str
    detail: str
    file_id: str
    target: str


class Unseen(Struct, frozen=True):
    files: list[Name]
    leads: list[Name]
    unasked: list[Name]  # files that no question is about
    is_searched: bool  # for leads
    edited: list[str]  # the files with an edit that has not been on screen
    span: str  # which shows those edits


class _Behind(Struct, frozen=True):
    edited: list[str]
    span: str
    unread: set[str]


def unseen_in(board: Board) -> Unseen:
    behind, looked = _not_on_screen(board), read_looked(board.locator.store)
    sources = [file for file in board.placement.files if _needs_reading(board, file)]
    unseen = [
        _name(file) for file in sources if file.path in behind.unread and not board.is_viewed(file)
    ]
    leads = [
        Name(lead.summary, lead.place, lead.file_id, lead.target)
        for file in board.placement.files
        for lead in leads_in(board, file.path)
        if looked.leads.get(lead.key) != lead.summary and not lead.is_asked
    ]
    unasked = []
    if board.placement.taken.answered and (unseen or len(sources) > _SMALL):
        asked = files_asked_about(board.placement)
        unasked = [_name(f, "No question is on it") for f in sources if f.path not in asked]
    is_searched = findings_at_hand(board).is_complete
    return Unseen(unseen, leads, unasked, is_searched, behind.edited, behind.span)


def _not_on_screen(board: Board) -> _Behind:
    review, change = board.review, board.change
    caught_up = progress(review, change)
    with review.checkpoints.lock:
        if caught_up:
            [id] = review.checkpoints.name(caught_up.seen)
            unread = edited_paths(review.checkpoints, caught_up.read, caught_up.now)
        else:
            id, unread = read_looked(review.store).shown or "", set(change.by_path)
    edits = since(review, id, replace(change, successor=None))
    return _Behind(list(edits.by_path) if edits else [], f"unseen-{id}", unread)


def _needs_reading(board: Board, file: FileDiff) -> bool:
    if role_of(file.path) != "source" or file.generated or is_vendored(file.path):
        return False
    came, went, _ = findings_at_hand(board).moves.tally(file.path)
    return file.added + file.removed > came + went


def _name(file: FileDiff, detail: str = "") -> Name:
    return Name(file.path, detail, file_id(file.path), file_id(file.path))
