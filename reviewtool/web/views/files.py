"""One file of the change: its head, its images, and the parts of its diff that are wanted."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from reviewtool.diff.change import FileDiff, Hunk, Line, Side, Text
from reviewtool.diff.compare import compare, ignoring_whitespace
from reviewtool.diff.outline import Part, Range, outline
from reviewtool.review.layout.placement import Card
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import card_id, file_id
from reviewtool.web.live import Live
from reviewtool.web.preferences import Preferences
from reviewtool.web.views.cards import CardView, card_view
from reviewtool.web.views.places import box_style
from reviewtool.web.views.rows import GapView, Painter, Pair, Row, Stack, stack_of
from reviewtool.web.views.tree import FileLabel, file_label

# The first response holds about this many rows and cards' worth of code.
FIRST_ROWS = 160
_FIRST_FILES = 12
_CARD_ROWS = 8
_AROUND = 2
_LONGEST_OPENED = 400  # lines of one citation, counted back from its card


@dataclass(frozen=True)
class Wanted:
    """Which parts of a file to draw. The others are left as placeholders."""

    parts: Collection[int] = (0,)
    keep: Collection[int] = ()  # the page has these already
    opened: Sequence[Range] = ()
    cards: Collection[str] = ()  # also the parts that hold these
    line: tuple[Side, int] | None = None  # and the part that holds this
    unfolded: bool = False


@dataclass(frozen=True)
class PartView:
    index: int
    state: Literal["drawn", "kept", "lazy"]
    size: int  # in rows
    card_ids: list[str]  # of their elements
    rows: Sequence[Row | Pair | GapView] = ()


@dataclass(frozen=True)
class AreaView:
    card: CardView
    style: str


@dataclass(frozen=True)
class ImageView:
    side: Side
    label: str
    areas: list[AreaView]
    stack: Stack | None


@dataclass(frozen=True)
class Placeholder:
    """A file that the page loads when it comes near."""

    id: str
    path: str
    rows: int
    is_drawn: bool = False


@dataclass(frozen=True)
class FileView:
    file: FileLabel
    version: str
    origin: str | None
    notes: Sequence[str]
    folded: bool
    viewed: bool
    changed_since_viewed: bool
    latest_only: bool
    head: Stack | None
    images: list[ImageView]
    parts: list[PartView]
    empty_note: str | None
    is_drawn: bool = True


def starts_folded(board: Board, file: FileDiff) -> bool:
    skimmed = file.generated or file.status == "deleted"
    return board.is_viewed(file) or (skimmed and file.path not in board.placement.by_file)


def estimated_rows(board: Board, file: FileDiff) -> int:
    """The height of a file that is not loaded yet. Parsing its hunks would cost too much."""
    if starts_folded(board, file):
        return 0
    changed = file.added + file.removed
    context = 0 if file.status in ("added", "deleted") else 10 + changed
    return 2 + changed + context + _CARD_ROWS * len(board.placement.by_file.get(file.path, ()))


def first_files(live: Live, board: Board, preferences: Preferences) -> dict[str, FileView]:
    views, rows = {}, 0
    for file in board.change.files[:_FIRST_FILES]:
        if rows < FIRST_ROWS:
            view = views[file.path] = file_view(live, board, preferences, file, Wanted())
            rows += 0 if view.folded else sum(part.size for part in view.parts)
    return views


def file_list(board: Board, drawn: dict[str, FileView]) -> list[FileView | Placeholder]:
    return [
        drawn.get(file.path)
        or Placeholder(file_id(file.path), file.path, estimated_rows(board, file))
        for file in board.change.files
    ]


def review_head(live: Live, board: Board) -> Stack | None:
    cards = board.placement.by_file.get(None, [])
    return stack_of([card_view(board, live.highlighter, card) for card in cards])


def file_view(
    live: Live, board: Board, preferences: Preferences, file: FileDiff, wanted: Wanted
) -> FileView:
    cards = board.placement.by_file.get(file.path, [])
    view_of = partial(card_view, board, live.highlighter)
    folded = starts_folded(board, file)
    texts: dict[Side, Text | None] = {"new": board.change.text(file, "new")}
    seen = _as_viewed(live, board, file) if texts["new"] and preferences.latest else None
    hunks: Sequence[Hunk] = (
        compare(seen.lines, texts["new"].lines) if seen and texts["new"] else file.hunks
    )
    shown = ignoring_whitespace(hunks) if preferences.nospace else hunks
    sides: tuple[Side, ...] = ("new",) if seen else ("old", "new")
    on_lines = [card for card in cards if card.slot.line and card.slot.side in sides]
    parts = outline(shown, texts["new"], _opened(wanted, on_lines))

    views, placed = [], set()
    for index, part in enumerate(parts):
        numbers = _numbers(part, sides) if on_lines or wanted.line else set()
        here = [card.item.id for card in on_lines if (card.slot.side, card.slot.line) in numbers]
        placed.update(here)
        holds = [card_id(id) for id in here]
        size = len(part) + _CARD_ROWS * len(here)
        asked = index in wanted.parts and (wanted.unfolded or not folded)
        if index in wanted.keep:
            views.append(PartView(index, "kept", size, holds))
        elif asked or wanted.line in numbers or any(id in wanted.cards for id in here):
            if "old" not in texts and any(getattr(line, "kind", "") == "removed" for line in part):
                texts["old"] = seen or board.change.text(file, "old")
            near = _near(on_lines, part)
            painter = Painter(live.highlighter, file.path, texts, near, sides, view_of)
            rows = painter.split(part) if _splits(preferences, file) else painter.unified(part)
            views.append(PartView(index, "drawn", size, holds, rows))
        else:
            views.append(PartView(index, "lazy", size, holds))

    images = _images(file, cards, view_of)
    placed.update(card.id for image in images if image.stack for card in image.stack.cards)
    return FileView(
        file=file_label(file),
        version=file.version,
        origin=file.old_path
        and f"{'Copied' if file.status == 'copied' else 'Renamed'} from {file.old_path}",
        notes=file.notes,
        folded=folded,
        viewed=board.is_viewed(file),
        changed_since_viewed=board.changed_since_viewed(file),
        latest_only=seen is not None,
        # Whatever has no row or image in this view is at the head, so every card shows once.
        head=stack_of([view_of(card) for card in cards if card.item.id not in placed]),
        images=images,
        parts=views,
        empty_note=_empty_note(file, hunks, shown, latest_only=seen is not None),
    )


def _numbers(part: Part, sides: tuple[Side, ...]) -> set[tuple[Side, int | None]]:
    return {(side, line.number(side)) for line in part if isinstance(line, Line) for side in sides}


def _splits(preferences: Preferences, file: FileDiff) -> bool:
    return preferences.split and file.has_side("old") and file.has_side("new")


def _as_viewed(live: Live, board: Board, file: FileDiff) -> Text | None:
    digest = board.marks[file.path].snapshot if board.changed_since_viewed(file) else None
    return live.review.store.load_snapshot(digest) if digest else None


def _opened(wanted: Wanted, cards: list[Card]) -> list[Range]:
    ranges = list(wanted.opened)
    for card in cards:
        last = card.lines[-1]
        first = max(card.lines[0], last - _LONGEST_OPENED)
        ranges.append((card.position.side, first - _AROUND, last + _AROUND))
    return ranges


def _near(cards: list[Card], part: Part) -> list[Card]:
    lines = [line for line in part if isinstance(line, Line)]

    def touches(card: Card) -> bool:
        cited = card.lines
        return any((line.number(card.position.side) or 0) in cited for line in lines)

    return [card for card in cards if touches(card)]


def _images(
    file: FileDiff, cards: list[Card], view_of: Callable[[Card], CardView]
) -> list[ImageView]:
    labels: dict[Side, str] = {"old": "Before", "new": "After"} if file.image_type else {}
    images = []
    for side in filter(file.can_show, labels):
        here = [card for card in cards if card.slot.side == side and not card.slot.line]
        views = [view_of(card) for card in here]
        areas = [
            AreaView(view, box_style(box))
            for card, view in zip(here, views, strict=True)
            if card.position.is_inline and (box := card.position.stamp.area)
        ]
        images.append(ImageView(side, labels[side], areas, stack_of(views)))
    return images


def _empty_note(
    file: FileDiff, hunks: Sequence[Hunk], shown: Sequence[Hunk], *, latest_only: bool
) -> str | None:
    if shown or file.image_type:
        return None
    if hunks:
        return "Only white space changed."
    if latest_only:
        return "No line has changed since you viewed it."
    if file.notes:
        return None
    notes = {"binary": "Binary file, not shown.", "too-large": "Too large to show."}
    return notes.get(file.content, "No lines changed.")
