"""Template data for one changed file: its header, its images, and the requested diff chunks."""

from collections.abc import Callable, Collection, Container, Sequence
from functools import partial
from typing import Literal

from msgspec import Struct

from reviewtool.diff.change import FileDiff, Hunk, Line, Side, Text
from reviewtool.diff.compare import compare, ignoring_whitespace
from reviewtool.diff.moves.folds import Fold, MovedRow
from reviewtool.diff.moves.move import NO_MOVES, Moves
from reviewtool.diff.outline import FoldedPart, Range, outline
from reviewtool.documents.layout import layout
from reviewtool.records.fields import digest_of
from reviewtool.review.layout.placement import Card
from reviewtool.review.rounds.spans import as_viewed
from reviewtool.store.first_drafts import first_draft
from reviewtool.web.dom_ids import card_id
from reviewtool.web.findings import findings_so_far
from reviewtool.web.page_state import PageState
from reviewtool.web.preferences import Preferences
from reviewtool.web.views.cards.card import CardView, Stack, stack_of
from reviewtool.web.views.cards.location import box_style
from reviewtool.web.views.diff.collapsed import Spacing, spacing_of, starts_folded
from reviewtool.web.views.diff.moved import MovedView
from reviewtool.web.views.diff.rows import SIDES, GapView, Row, RowRenderer, SplitRow
from reviewtool.web.views.documents.blocks import BlockRenderer
from reviewtool.web.views.documents.body import DocumentBody, DocumentRow
from reviewtool.web.views.documents.rendering import Rendering, rendering_of
from reviewtool.web.views.leads import LeadView, leads_in
from reviewtool.web.views.runs import coverage_notes, not_run_in
from reviewtool.web.views.tree import FileLabel, file_label

CARD_ROWS = 8
_AROUND = 2
_LONGEST_OPENED = 400  # A comment on unchanged lines expands at most this many of them.

# Whether a file's moved code is collapsed ("folded"), or why not: it has "none", the reviewer is
# already reading it ("withheld"), collapsing is "off", or the file is a "rendered" document.
Folding = Literal["folded", "none", "withheld", "off", "rendered"]
Rows = Sequence[Row | SplitRow | GapView | MovedView | DocumentRow]


class _LazyPart(Struct, frozen=True):
    """A chunk of about 100 diff rows, with a function that renders them on demand."""

    size: int
    lines: Container[object]
    draw: Callable[[], Rows]


class WantedParts(Struct, frozen=True):
    """Which chunks of a file's diff to render. The others are sent as placeholders."""

    parts: Collection[int] = (0,)
    keep: Collection[int] = ()  # The indexes of the diff chunks that the browser already has.
    opened: Sequence[Range] = ()
    cards: Collection[str] = ()
    line: tuple[Side, int] | None = None
    unfolded: bool = False
    no_new_folds: bool = False
    # The `findings_digest` and `Folding` of the browser's chunks. If outdated, `keep` is ignored.
    kept_as: tuple[str, str] | None = None


class PartView(Struct, frozen=True):
    index: int
    state: Literal["drawn", "kept", "lazy"]
    size: int
    card_ids: list[str]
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
    spacing: Spacing | None
    span: str | None
    viewed: bool | None
    changed_since_viewed: bool
    latest_only: bool
    # True if a file shown in full, such as a plan, was edited during the review.
    is_redrafted: bool
    findings: str
    is_searched: bool
    folding: Folding
    rendering: Rendering
    leads: list[LeadView]  # Risky-edit warnings on no displayed line, shown at the file's top.
    head: Stack | None
    images: list[ImageView]
    parts: list[PartView]
    empty_note: str | None
    is_drawn: bool = True


def findings_digest(page: PageState, file: FileDiff) -> str:
    """Return a hash of the file's moved code, warnings and coverage notes, or "" if it has none."""
    moves, leads = findings_so_far(page).moves, leads_in(page, file.path)
    ends = [(m.source, m.target, m.runs) for side in SIDES for m in moves.in_file(file.path, side)]
    coverage = [*not_run_in(page, file), *coverage_notes(page, file)]
    return digest_of(ends, leads, coverage) if ends or leads or coverage else ""


def file_view(
    page: PageState, preferences: Preferences, file: FileDiff, wanted: WantedParts
) -> FileView:
    cards = page.placement.by_file.get(file.path, [])
    is_searched = findings_so_far(page).is_complete
    texts: dict[Side, Text | None] = {"new": page.change.text(file, "new")}
    seen = _as_viewed(page, file) if texts["new"] and preferences.latest else None
    first = None if seen else _first_draft(page, file, texts["new"])
    seen = seen or first
    hunks: Sequence[Hunk] = file.hunks
    if seen and (today := texts["new"]):
        context = len(seen.lines) + len(today.lines) if first else 3
        hunks = compare(seen.lines, today.lines, context=context)
    rendering, document = rendering_of(page.change, file, seen, as_source=preferences.source)
    spacing = None if seen or document else spacing_of(page.change, file)
    folded = starts_folded(page, file, None if wanted.no_new_folds else spacing)
    shown = ignoring_whitespace(hunks) if preferences.nospace and not document else hunks
    sides = SIDES[1:] if seen else SIDES
    on_lines = [card for card in cards if card.slot.line and card.slot.side in sides]
    leads = leads_in(page, file.path)
    at_rows = [lead for lead in leads if lead.line and lead.side in sides]
    moves, folding = _moves(page, preferences, file, wanted, latest_only=seen is not None)
    folding = "rendered" if document else folding
    opened, uncut = _opened(wanted, on_lines, at_rows), wanted.opened
    digest = findings_digest(page, file)
    keep = wanted.keep if wanted.kept_as in (None, (digest, folding)) else ()

    not_run = not_run_in(page, file)

    def old_text_of(path: str) -> Text | None:
        # `path` may be missing, as cached move results can name a file that has left the diff.
        other = page.change.by_path.get(path)
        return seen or (page.change.text(other, "old") if other else None)

    def rows_of(part: FoldedPart) -> Rows:
        near = _near(on_lines, part)
        renderer = RowRenderer(
            page.highlighter,
            file.path,
            texts,
            near,
            sides,
            partial(stack_of, page),
            at_rows,
            old_text_of,
            uncut,
            not_run,
        )
        return renderer.split(part) if _splits(preferences, file) else renderer.folded(part)

    if document:
        blocks = BlockRenderer(document, page, file.path, sides)
        body = DocumentBody(blocks, on_lines, at_rows)
        portions = [
            _LazyPart(body.size(part), body.lines(part), partial(body.draw, part))
            for part in layout(document, opened, folds_kept=not first)
        ]
    else:
        is_asked = on_lines or at_rows or wanted.line
        portions = [
            _LazyPart(len(part), _numbers(part, sides) if is_asked else (), partial(rows_of, part))
            for part in outline(shown, texts["new"], opened, moves, file.path)
        ]

    views, placed = [], set()
    rowed: set[str] = set()
    for index, portion in enumerate(portions):
        numbers = portion.lines
        here = [card.item.id for card in on_lines if (card.slot.side, card.slot.line) in numbers]
        placed.update(here)
        rowed.update(lead.key for lead in at_rows if (lead.side, lead.line) in numbers)
        holds = [card_id(id) for id in here]
        size = portion.size + CARD_ROWS * len(here)
        asked = index in wanted.parts and (wanted.unfolded or not folded)
        if index in keep:
            views.append(PartView(index, "kept", size, holds))
        elif asked or wanted.line in numbers or any(id in wanted.cards for id in here):
            views.append(PartView(index, "drawn", size, holds, portion.draw()))
        else:
            views.append(PartView(index, "lazy", size, holds))

    empty_note = _empty_note(file, hunks, shown, latest_only=seen is not None)
    images = _images(page, file, cards)
    placed.update(card.id for image in images if image.stack for card in image.stack.cards)
    return FileView(
        file=file_label(page, file),
        version=file.version,
        origin=file.old_path
        and f"{'Copied' if file.status == 'copied' else 'Renamed'} from {file.old_path}",
        notes=[*file.notes, *coverage_notes(page, file)],
        folded=folded,
        spacing=spacing,
        span=page.span_name or None,
        viewed=page.is_viewed(file) if file.own_version and not page.is_past else None,
        changed_since_viewed=page.changed_since_viewed(file),
        latest_only=seen is not None and not first,
        is_redrafted=first is not None,
        findings=digest,
        is_searched=is_searched,
        folding=folding,
        rendering=rendering,
        leads=[lead for lead in leads if lead.key not in rowed],
        # Comments whose line or image is not displayed go at the top of the file.
        head=stack_of(page, (card for card in cards if card.item.id not in placed)),
        images=images,
        parts=views,
        empty_note=rendering.note or (None if spacing else empty_note),
    )


def _moves(
    page: PageState,
    preferences: Preferences,
    file: FileDiff,
    wanted: WantedParts,
    *,
    latest_only: bool,
) -> tuple[Moves, Folding]:
    if preferences.unfolded or latest_only:
        return NO_MOVES, "off"
    moves = findings_so_far(page).moves
    if not moves.touches(file.path):
        return NO_MOVES, "none"
    if wanted.no_new_folds:
        return NO_MOVES, "withheld"
    return moves.where(lambda move: not move.in_place) if preferences.nospace else moves, "folded"


def _lines(part: FoldedPart) -> list[Line]:
    rows = (each.line if isinstance(each, MovedRow) else each for each in part)
    return [each for each in rows if isinstance(each, Line)]


def _numbers(part: FoldedPart, sides: tuple[Side, ...]) -> set[tuple[Side, int | None]]:
    """Return the (side, line number) pairs in a diff chunk, including collapsed moved lines."""
    folds = (each for each in part if isinstance(each, Fold))
    numbers = {(side, line.number(side)) for line in _lines(part) for side in sides}
    return numbers | {(fold.side, n) for fold in folds for n in range(fold.first, fold.last + 1)}


def _splits(preferences: Preferences, file: FileDiff) -> bool:
    return preferences.split and file.has_side("old") and file.has_side("new")


def _as_viewed(page: PageState, file: FileDiff) -> Text | None:
    if not page.changed_since_viewed(file):
        return None
    return as_viewed(page.review, page.marks[file.path], file, page.change)


def _first_draft(page: PageState, file: FileDiff, today: Text | None) -> Text | None:
    """Return the earlier text of a file that is shown whole, such as a plan, to mark edits against.

    That is the version marked Viewed, or else the first one shown in this round. Return None if the
    file has not been edited since.
    """
    if not (file.is_whole and today) or page.span or page.is_viewed(file):
        return None
    store, mark = page.review.store, page.marks.get(file.path)
    viewed = store.load_snapshot(mark.snapshot or "") if mark else None
    draft = viewed or first_draft(store, f"{page.state.round} {file.path}", today)
    return draft if draft.lines != today.lines else None


def _opened(wanted: WantedParts, cards: list[Card], leads: list[LeadView]) -> list[Range]:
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


def _images(page: PageState, file: FileDiff, cards: list[Card]) -> list[ImageView]:
    labels: dict[Side, str] = {"old": "Before", "new": "After"} if file.image_type else {}
    images = []
    for side in filter(file.can_show, labels):
        here = [card for card in cards if card.slot.side == side and not card.slot.line]
        stack = stack_of(page, here)
        areas = [
            AreaView(view, box_style(box))
            for card, view in zip(here, stack.cards if stack else (), strict=True)
            if card.position.is_inline and (box := card.position.stamp.area)
        ]
        images.append(ImageView(side, labels[side], areas, stack))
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
