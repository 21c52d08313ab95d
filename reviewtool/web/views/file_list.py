"""The page's main column: the summary, then each file or its placeholder, in chapters."""

from msgspec import Struct

from reviewtool.diff.change import FileDiff
from reviewtool.records.fields import digest_of
from reviewtool.web.dom_ids import file_id
from reviewtool.web.findings import findings_so_far
from reviewtool.web.page_state import PageState
from reviewtool.web.views.brief.brief import Brief, ChapterView, brief_view, chapter_views, tour_id
from reviewtool.web.views.cards.card import CardView, Stack, card_view, stack_of
from reviewtool.web.views.diff.collapsed import starts_folded
from reviewtool.web.views.files import CARD_ROWS, FileView

# The most comments on other files that are listed below the diff of one round or commit.
_ASIDE = 30


class Placeholder(Struct, frozen=True):
    """An empty box in place of a file's diff, until the reviewer scrolls near and it loads."""

    id: str
    path: str
    rows: int
    is_drawn: bool = False


class FileList(Struct, frozen=True):
    order: str
    tour: str
    entries: list[tuple[ChapterView | None, FileView | Placeholder]]


class ReviewHead(Struct, frozen=True):
    brief: Brief | None
    stack: Stack | None
    foot: Stack | None


def review_head(page: PageState) -> ReviewHead:
    cards = page.placement.by_file.get(None, [])
    stack = stack_of(page, (card for card in cards if not card.slot.is_foot))
    foot = stack_of(page, (card for card in cards if card.slot.is_foot))
    return ReviewHead(None if page.span else brief_view(page), stack, foot)


def cards_aside(page: PageState) -> list[CardView] | None:
    """Return the comments and questions on files outside the displayed round or commit.

    Return None if the whole change is displayed.
    """
    if not page.span:
        return None
    cards = page.placement.cards.values()
    aside = [c for c in cards if c.slot.file and c.slot.file not in page.change.by_path]
    return [card_view(page, card) for card in aside[:_ASIDE]]


def file_list(page: PageState, drawn: dict[str, FileView]) -> FileList:
    chapters = {chapter.first_path: chapter for chapter in chapter_views(page)}
    entries = [
        (chapters.get(file.path), drawn.get(file.path) or _placeholder(page, file))
        for file in page.placement.files
    ]
    return FileList(order_digest(page), tour_id(page), entries)


def order_digest(page: PageState) -> str:
    """Return a hash of the file order and chapters, by which the browser detects a stale list."""
    paths = [file_id(file.path) for file in page.placement.files]
    return digest_of(paths, page.state.by_path, tour_id(page), chapter_views(page))


def _placeholder(page: PageState, file: FileDiff) -> Placeholder:
    """Return a placeholder for an unloaded file, its height estimated from its line counts."""
    tally = findings_so_far(page).moves.tally(file.path)
    changed = file.added + file.removed - tally.moved_in - tally.moved_out
    context = 0 if file.status in ("added", "deleted") else 10 + changed
    rows = 2 + changed + context + CARD_ROWS * len(page.placement.by_file.get(file.path, ()))
    return Placeholder(file_id(file.path), file.path, 0 if starts_folded(page, file) else rows)
