"""Finds what the reviewer has missed: code never on screen, and files with no quiz question."""

from dataclasses import replace

from msgspec import Struct

from reviewtool.checkpoints.interdiff import edited_paths
from reviewtool.diff.change import FileDiff
from reviewtool.diff.file_roles import is_vendored, role_of
from reviewtool.review.layout.coverage import files_asked_about
from reviewtool.review.rounds.on_screen import progress
from reviewtool.review.rounds.spans import since
from reviewtool.store.looked import read_looked
from reviewtool.web.findings import findings_so_far
from reviewtool.web.page_state import PageState
from reviewtool.web.views.leads import leads_in
from reviewtool.web.views.place_links import JumpLink, jump_link

# Files with no quiz question get no warning if the change has this few source files, all read.
_SMALL = 4


class Unseen(Struct, frozen=True):
    files: list[JumpLink]
    leads: list[JumpLink]
    unasked: list[JumpLink]
    is_searched: bool
    edited: list[str]
    span: str  # The name, for use in a URL, of the diff of the edits not yet seen.


def unseen_in(page: PageState) -> Unseen:
    edited, span, unread = _not_on_screen(page)
    looked = read_looked(page.locator.store)
    sources = [file for file in page.placement.files if _needs_reading(page, file)]
    unseen = [
        jump_link(file.path, "", file.path)
        for file in sources
        if file.path in unread and not page.is_viewed(file)
    ]
    leads = [
        JumpLink(lead.summary, lead.place, lead.file_id, lead.target)
        for file in page.placement.files
        for lead in leads_in(page, file.path)
        if looked.leads.get(lead.key) != lead.summary and not lead.is_asked
    ]
    unasked = []
    if page.placement.score.answered and (unseen or len(sources) > _SMALL):
        asked = files_asked_about(page.placement)
        unasked = [
            jump_link(f.path, "No question is on it", f.path)
            for f in sources
            if f.path not in asked
        ]
    is_searched = findings_so_far(page).is_complete
    return Unseen(unseen, leads, unasked, is_searched, edited, span)


def _not_on_screen(page: PageState) -> tuple[list[str], str, set[str]]:
    """Return (paths with unseen edits, the name of those edits' diff, paths not fully read)."""
    review, change = page.review, page.change
    caught_up = progress(review, change)
    with review.checkpoints.lock:
        if caught_up:
            [id] = review.checkpoints.name(caught_up.seen)
            unread = edited_paths(review.checkpoints, caught_up.read, caught_up.now)
        else:
            id, unread = read_looked(review.store).shown or "", set(change.by_path)
    edits = since(review, id, replace(change, successor=None))
    return list(edits.by_path) if edits else [], f"unseen-{id}", unread


def _needs_reading(page: PageState, file: FileDiff) -> bool:
    if role_of(file.path) != "source" or file.generated or is_vendored(file.path):
        return False
    moved = findings_so_far(page).moves.tally(file.path)
    return file.added + file.removed > moved.moved_in + moved.moved_out
