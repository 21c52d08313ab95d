"""The files that are drawn in a page's first response. A worker draws them before it is asked."""

from collections import defaultdict
from contextlib import suppress
from itertools import islice
from threading import Lock, Thread

from reviewtool.base.errors import ReviewError
from reviewtool.diff.change import FileDiff, Side
from reviewtool.web.findings import findings_so_far
from reviewtool.web.page_state import PageState
from reviewtool.web.preferences import Preferences
from reviewtool.web.views.files import FileView, WantedParts, file_view

# The first response includes files until it has about this many rows. The rest load on scroll.
_ROWS = 160
_FILES = 12

_drawn_ahead: dict[object, dict[str, FileView]] = {}
_drawing_ahead = Lock()


def first_files(page: PageState, preferences: Preferences) -> dict[str, FileView]:
    with _drawing_ahead:
        drawn = _drawn_ahead.get(_inputs(page, preferences)) if _drawn_ahead else None
        _drawn_ahead.clear()
    return drawn or _draw(page, preferences)


def draw_ahead(page: PageState) -> None:
    """Render the page's first files before the browser asks, for `first_files` to reuse."""
    with _drawing_ahead:
        # Highlighting runs in another process, so overlap it with the search for moved code.
        Thread(target=_highlight, args=(page,), daemon=True).start()
        inputs = _inputs(page, Preferences())
        _drawn_ahead[inputs] = _draw(page, Preferences())


def _inputs(page: PageState, preferences: Preferences) -> object:
    """Return the cache key for the pre-rendered files."""
    found = findings_so_far(page)
    searched = found.has_all_moves, found.is_complete
    return page.version, page.span_name, page.hidden_threads, preferences, searched


def _draw(page: PageState, preferences: Preferences) -> dict[str, FileView]:
    views, rows = {}, 0
    for file in page.placement.files[:_FILES]:
        if rows < _ROWS:
            view = views[file.path] = file_view(page, preferences, file, WantedParts())
            rows += 0 if view.folded else sum(part.size for part in view.parts)
    return views


def _highlight(page: PageState) -> None:
    files = (file for file in page.placement.files[:_FILES] if not file.generated)
    rows = ((file, line) for file in files for hunk in file.hunks for line in hunk.lines)
    wanted = defaultdict[tuple[FileDiff, Side], list[int]](list)
    with suppress(ReviewError):  # the error is reported when the file is rendered
        for file, line in islice(rows, _ROWS):
            wanted[file, "new" if line.new else "old"].append(line.new or line.old or 0)
        for (file, side), numbers in wanted.items():
            if text := page.change.text(file, side):
                page.highlighter.lines(file.path, text, numbers)
