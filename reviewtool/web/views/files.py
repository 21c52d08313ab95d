"""One file of the change: its head, its images, and the parts of its diff that are wanted."""

from collections.abc import Callable, Collection, Container, Sequence
from functools import partial
from typing import Literal, NamedTuple

from msgspec import Struct

from reviewtool.diff.change import FileDiff, Hunk, Line, Side, Text
from reviewtool.diff.compare import compare, ignoring_whitespace
from reviewtool.diff.moves import NO_MOVES, Moves
from reviewtool.diff.moves.folds import Fold, MovedRow
from reviewtool.diff.outline import FoldedPart, Range, outline
from reviewtool.documents.layout import layout
from reviewtool.records.fields import digest_of
from reviewtool.review.layout.placement import Card
from reviewtool.review.rounds.spans import as_viewed
from reviewtool.store.first_drafts import first_draft
from reviewtool.web.board import Board
from reviewtool.web.dom_ids import card_id
from reviewtool.web.findings import findings_at_hand
from reviewtool.web.live import Live
from reviewtool.web.preferences import Preferences
from reviewtool.web.views.cards import CardView, card_view
from reviewtool.web.views.documents.blocks import BlockPainter
from reviewtool.web.views.documents.body import DocumentBody, DocumentRow
from reviewtool.web.views.documents.rendering import Rendering, rendering_of
from reviewtool.web.views.file_folds import Spacing, spacing_of, starts_folded
from reviewtool.web.views.leads import LeadView, leads_in
from reviewtool.web.views.moved import MovedView
from reviewtool.web.views.places import box_style
from reviewtool.web.views.rows import GapView, Painter, Pair, Row, Stack, stack_of
from reviewtool.web.views.tree import FileLabel, file_label

CARD_ROWS = 8
_AROUND = 2
_LONGEST_OPENED = 400  # lines of one citation, counted back from its card
_SIDES: tuple[Side, ...] = ("old", "new")

# What became of a file's moved code. It is "withheld" while the file is being read without folds.
Folding = Literal["folded", "none", "withheld", "off", "rendered"]
Rows = Sequence[Row | Pair | GapView | MovedView | DocumentRow]


class _Portion(NamedTuple):
    """One part of a body, of diff rows or of blocks, before it is drawn."""

    size: int  # in rows
    lines: Container[object]  # as (side, number)
    draw: Callable[[], Rows]


class Wanted(Struct, frozen=True):
    """Which parts of a file to draw. The others are left as placeholders."""

    parts: Collection[int] = (0,)
    keep: Collection[int] = ()  # the page has these already
    opened: Sequence[Range] = ()
    cards: Collection[str] = ()  # also the parts that hold these
    line: tuple[Side, int] | None = None  # and the part that holds this
    unfolded: bool = False
    no_new_folds: bool = False  # the file is on the screen
    kept_as: tuple[str, str] | None = None  # the findings and folding that `keep` was drawn with


class PartView(Struct, frozen=True):
    index: int
    state: Literal["drawn", "kept", "lazy"]
    size: int  # in rows
    card_ids: list[str]  # of their elements
    rows: Rows = ()


class AreaView(Struct, frozen=True):
    card: CardView
    style: str


class ImageView(Struct, frozen=True):
    side: Side
    label: str
    areas: list[AreaView]
    stack: Stack | None


class FileView(Struct, frozen=True):
    file: FileLabel
    version: str
    origin: str | None
    notes: Sequence[str]
    folded: bool
    spacing: Spacing | None  # if nothing else changed
    span: str | None
    viewed: bool | None  # None if it is not today's file
    changed_since_viewed: bool
    latest_only: bool
    is_redrafted: bool  # a whole file, marked against the draft that was first shown
    findings: str
    is_searched: bool
    folding: Folding
    rendering: Rendering
    leads: list[LeadView]  # those with no row
    head: Stack | None
    images: list[ImageView]
    parts: list[PartView]
    empty_note: str | None
    is_drawn: bool = True


def findings_stamp(board: Board, file: FileDiff) -> str:
    """Differs when the file's moves or leads do. Empty if it has none."""
    moves, leads = findings_at_hand(board).moves, leads_in(board, file.path)
    ends = [(m.source, m.target, m.runs) for side in _SIDES for m in moves.in_file(file.path, side)]
    return digest_of(ends, leads) if ends or leads else ""


def file_view(
    live: Live, board: Board, preferences: Preferences, file: FileDiff, wanted: Wanted
) -> FileView:
    cards = board.placement.by_file.get(file.path, [])
    is_searched = findings_at_hand(board).is_complete
    view_of = partial(card_view, board, live.highlighter)
    texts: dict[Side, Text | None] = {"new": board.change.text(file, "new")}
    seen = _as_viewed(live, board, file) if texts["new"] and preferences.latest else None
    first = None if seen else _first_draft(board, file, texts["new"])
    seen = seen or first
    hunks: Sequence[Hunk] = file.hunks
    if seen and (today := texts["new"]):
        context = len(seen.lines) + len(today.lines) if first else 3
        hunks = compare(seen.lines, today.lines, context=context)
    rendering, document = rendering_of(board.change, file, seen, as_source=preferences.source)
    spacing = None if seen or document else spacing_of(board.change, file)
    folded = starts_folded(board, file, None if wanted.no_new_folds else spacing)
    shown = ignoring_whitespace(hunks) if preferences.nospace and not document else hunks
    sides = _SIDES[1:] if seen else _SIDES
    on_lines = [card for card in cards if card.slot.line and card.slot.side in sides]
    leads = leads_in(board, file.path)
    at_rows = [lead for lead in leads if lead.line and lead.side in sides]
    moves, folding = _moves(board, preferences, file, wanted, latest_only=seen is not None)
    folding = "rendered" if document else folding
    opened, uncut = _opened(wanted, on_lines, at_rows), wanted.opened
    stamp, span = findings_stamp(board, file), board.span.name if board.span else None
    keep = wanted.keep if wanted.kept_as in (None, (stamp, folding)) else ()

    def old_text_of(path: str) -> Text | None:
        other = board.change.by_path.get(path)  # the moves may be of a moment ago
        return seen or (board.change.text(other, "old") if other else None)

    def rows_of(part: FoldedPart) -> Rows:
        near = _near(on_lines, part)
        painter = Painter(
            live.highlighter, file.path, texts, near, sides, view_of, at_rows, old_text_of, uncut
        )
        return painter.split(part) if _splits(preferences, file) else painter.folded(part)

    if document:
        blocks = BlockPainter(document, live.highlighter, board.change, file.path, sides, span)
        body = DocumentBody(blocks, on_lines, at_rows, view_of)
        portions = [
            _Portion(body.size(part), body.lines(part), partial(body.draw, part))
            for part in layout(document, opened, folds_kept=not first)
        ]
    else:
        is_asked = on_lines or at_rows or wanted.line
        portions = [
            _Portion(len(part), _numbers(part, sides) if is_asked else (), partial(rows_of, part))
            for part in outline(shown, texts["new"], opened, moves, file.path)
        ]

    views, placed = [], set()
    rowed: set[str] = set()
    for index, (height, numbers, draw) in enumerate(portions):
        here = [card.item.id for card in on_lines if (card.slot.side, card.slot.line) in numbers]
        placed.update(here)
        rowed.update(lead.key for lead in at_rows if (lead.side, lead.line) in numbers)
        holds = [card_id(id) for id in here]
        size = height + CARD_ROWS * len(here)
        asked = index in wanted.parts and (wanted.unfolded or not folded)
        if index in keep:
            views.append(PartView(index, "kept", size, holds))
        elif asked or wanted.line in numbers or any(id in wanted.cards for id in here):
            views.append(PartView(index, "drawn", size, holds, draw()))
        else:
            views.append(PartView(index, "lazy", size, holds))

    empty_note = _empty_note(file, hunks, shown, latest_only=seen is not None)
    images = _images(file, cards, view_of)
    placed.update(card.id for image in images if image.stack for card in image.stack.cards)
    return FileView(
        file=file_label(board, file),
        version=file.version,
        origin=file.old_path
        and f"{'Copied' if file.status == 'copied' else 'Renamed'} from {file.old_path}",
        notes=file.notes,
        folded=folded,
        spacing=spacing,
        span=span,
        viewed=board.is_viewed(file) if file.own_version and not board.is_past else None,
        changed_since_viewed=board.changed_since_viewed(file),
        latest_only=seen is not None and not first,
        is_redrafted=first is not None,
        findings=stamp,
        is_searched=is_searched,
        folding=folding,
        rendering=rendering,
        leads=[lead for lead in leads if lead.key not in rowed],
        # Whatever has no row or image in this view is at the head, so every card shows once.
        head=stack_of([view_of(card) for card in cards if card.item.id not in placed]),
        images=images,
        parts=views,
        empty_note=rendering.note or (None if spacing else empty_note),
    )


def _moves(
    board: Board, preferences: Preferences, file: FileDiff, wanted: Wanted, *, latest_only: bool
) -> tuple[Moves, Folding]:
    if preferences.unfolded or latest_only:
        return NO_MOVES, "off"
    moves = findings_at_hand(board).moves
    if not moves.touches(file.path):
        return NO_MOVES, "none"
    if wanted.no_new_folds:
        return NO_MOVES, "withheld"
    return moves.where(lambda move: not move.in_place) if preferences.nospace else moves, "folded"


def _lines(part: FoldedPart) -> list[Line]:
    rows = (each.line if isinstance(each, MovedRow) else each for each in part)
    return [each for each in rows if isinstance(each, Line)]


def _numbers(part: FoldedPart, sides: tuple[Side, ...]) -> set[tuple[Side, int | None]]:
    """The lines that a part holds, shown or in a fold of moved code."""
    folds = (each for each in part if isinstance(each, Fold))
    numbers = {(side, line.number(side)) for line in _lines(part) for side in sides}
    return numbers | {(fold.side, n) for fold in folds for n in range(fold.first, fold.last + 1)}


def _splits(preferences: Preferences, file: FileDiff) -> bool:
    return preferences.split and file.has_side("old") and file.has_side("new")


def _as_viewed(live: Live, board: Board, file: FileDiff) -> Text | None:
    if not board.changed_since_viewed(file):
        return None
    return as_viewed(live.review, board.marks[file.path], file, board.change)


def _first_draft(board: Board, file: FileDiff, today: Text | None) -> Text | None:
    """A whole file has no old side. It is marked against what was viewed, or first shown."""
    if not (file.is_whole and today) or board.span or board.is_viewed(file):
        return None
    store, mark = board.review.store, board.marks.get(file.path)
    viewed = store.load_snapshot(mark.snapshot or "") if mark else None
    draft = viewed or first_draft(store, f"{board.state.round} {file.path}", today)
    return draft if draft.lines != today.lines else None


def _opened(wanted: Wanted, cards: list[Card], leads: list[LeadView]) -> list[Range]:
    ranges = [*wanted.opened, *((lead.side, lead.line, lead.line) for lead in leads if lead.line)]
    for card in cards:
        last = card.lines[-1]
        first = max(card.lines[0], last - _LONGEST_OPENED)
        ranges.append((card.position.side, first - _AROUND, last + _AROUND))
    return ranges


def _near(cards: list[Card], part: FoldedPart) -> list[Card]:
    lines = _lines(part)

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
    if file.notes and file.content != "binary":
        return None
    notes = {"binary": "Binary file, not shown.", "too-large": "Too large to show."}
    return notes.get(file.content, "No lines changed.")
