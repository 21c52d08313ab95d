"""The page's column of files: the brief above it, the chapters' heads, and placeholders."""

from dataclasses import dataclass

from msgspec import Struct

from reviewtool.diff.change import FileDiff
from reviewtool.records.fields import digest_of
from reviewtool.review.layout.sections import settle_order
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import file_id
from reviewtool.web.findings import findings_at_hand
from reviewtool.web.live import Live
from reviewtool.web.preferences import Preferences
from reviewtool.web.views.brief import Brief, ChapterView, brief_view, chapter_views, tour_id
from reviewtool.web.views.cards import CardView, card_view
from reviewtool.web.views.file_folds import starts_folded
from reviewtool.web.views.files import CARD_ROWS, FileView, Wanted, file_view
from reviewtool.web.views.rows import Stack, stack_of

# The first response holds about this many rows and cards' worth of code.
FIRST_ROWS = 160
_FIRST_FILES = 12
_ASIDE = 30  # a link to any other leads to the whole change


class Placeholder(Struct, frozen=True):
    """A file that the page loads when it comes near."""

    id: str
    path: str
    rows: int
    is_drawn: bool = False


@dataclass(frozen=True)
class Listing:
    order: str
    tour: str
    entries: list[tuple[ChapterView | None, FileView | Placeholder]]  # with the chapter it begins


class ReviewHead(Struct, frozen=True):
    brief: Brief | None
    stack: Stack | None


def review_head(live: Live, board: Board) -> ReviewHead:
    cards = board.placement.by_file.get(None, [])
    stack = stack_of([card_view(board, live.highlighter, card) for card in cards])
    return ReviewHead(None if board.span else brief_view(live.review, board), stack)


def cards_aside(live: Live, board: Board) -> list[CardView] | None:
    """In a span, the cards that are still in hand in the files that it leaves out."""
    if not board.span:
        return None
    cards = board.placement.cards.values()
    aside = [c for c in cards if c.slot.file and c.slot.file not in board.change.by_path]
    return [card_view(board, live.highlighter, card) for card in aside[:_ASIDE]]


def first_files(live: Live, board: Board, preferences: Preferences) -> dict[str, FileView]:
    settle_order(board.whole.change, live.review.store)
    views, rows = {}, 0
    for file in board.placement.files[:_FIRST_FILES]:
        if rows < FIRST_ROWS:
            view = views[file.path] = file_view(live, board, preferences, file, Wanted())
            rows += 0 if view.folded else sum(part.size for part in view.parts)
    return views


def file_list(board: Board, drawn: dict[str, FileView]) -> Listing:
    chapters = {chapter.first_path: chapter for chapter in chapter_views(board)}
    entries = [
        (chapters.get(file.path), drawn.get(file.path) or _placeholder(board, file))
        for file in board.placement.files
    ]
    return Listing(order_stamp(board), tour_id(board), entries)


def order_stamp(board: Board) -> str:
    """Differs when the list must be drawn again."""
    paths = [file_id(file.path) for file in board.placement.files]
    return digest_of(paths, board.state.by_path, tour_id(board), chapter_views(board))


def _placeholder(board: Board, file: FileDiff) -> Placeholder:
    """Its height is a guess, since parsing its hunks would cost too much."""
    tally = findings_at_hand(board).moves.tally(file.path)
    changed = file.added + file.removed - tally.moved_in - tally.moved_out
    context = 0 if file.status in ("added", "deleted") else 10 + changed
    rows = 2 + changed + context + CARD_ROWS * len(board.placement.by_file.get(file.path, ()))
    return Placeholder(file_id(file.path), file.path, 0 if starts_folded(board, file) else rows)
