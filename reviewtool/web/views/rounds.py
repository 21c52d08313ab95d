"""Data about review rounds: the banner, edits since a verdict, and the edits made for a comment."""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

from msgspec import Struct

from reviewtool.base.text import counted
from reviewtool.checkpoints.interdiff import edited_paths
from reviewtool.diff.change import Change, FileDiff
from reviewtool.review.layout.locator import Locator
from reviewtool.review.output.terms import VERDICTS
from reviewtool.review.rounds.spans import changed_since_verdict
from reviewtool.review.rounds.undone import last_commit_to
from reviewtool.review.state.items import CommentItem
from reviewtool.web.page_state import PageState
from reviewtool.web.spans import since_verdict, this_round
from reviewtool.web.views.brief.brief import CollapsibleText
from reviewtool.web.views.brief.task import Claim, task_view
from reviewtool.web.views.diff.rows import SIDES, GapView, Row, RowRenderer
from reviewtool.web.views.leads import to_check
from reviewtool.web.views.runs import RunsView, runs_view

_NAMED = 4
_ROWS_IN_A_SHEET = 300

# Asking git takes as long as reading the diff, so ask once for each diff and verdict.
_edits_by_diff: WeakKeyDictionary[Locator, dict[int, tuple[list[str], str]]] = WeakKeyDictionary()


class Banner(Struct, frozen=True):
    round: int
    tab_title: str
    title: str
    words: CollapsibleText
    is_agents: bool
    facts: list[str]
    leads: str
    earlier: int  # How many earlier comments and questions are left out of the displayed diff.
    # How many files have lines left unread in earlier rounds, and the name of a diff of those.
    unread: tuple[int, str] | None
    since: int | None
    shown: str  # The name of the displayed diff, such as "since-1"; empty for the whole change.
    is_unknown: bool
    is_lost: bool
    runs: RunsView | None
    claims: list[Claim]


def banner_view(page: PageState, *, is_lost: bool = False) -> Banner:
    state, span, round = page.state, page.span, this_round(page)
    is_ready = state.round > 1 and not state.verdict
    title = f"Round {state.round}{' is ready' * is_ready}" if state.round > 1 else ""
    tab_title = " · ".join(filter(None, [title, page.whole.change.title, "reviewtool"]))
    ready = state.rounds[-1].ready
    words, done = (ready and ready.body) or "", _done(page)
    is_other = span is not None and page is not round
    if span and is_other:
        title, words, done = span.title, span.message, 0
    judged = span.round if span and span.ends_today else None
    judged = judged or (round.span.round if round and round.span else None)
    earlier = len(page.whole.placement.cards) - len(page.placement.cards) if page.is_since else 0
    return Banner(
        round=state.round,
        tab_title=tab_title,
        title=title,
        words=CollapsibleText(words),
        is_agents=not is_other or bool(span and span.round),
        facts=[
            *([_size(page.change)] if span else []),
            *([f"{counted(done, 'comment')} done"] if done else []),
        ],
        leads=to_check(page, "new to check") if span else "",
        earlier=earlier,
        unread=_unread(page) if page is round else None,
        since=judged.number if judged else None,
        shown=page.span_name,
        is_unknown=state.round > 1 and not round and not span,
        is_lost=is_lost,
        runs=runs_view(page) if span else None,
        claims=_claims(page.whole) if span and not is_other else [],
    )


def _claims(page: PageState) -> list[Claim]:
    """Return what the agent says is unfinished or unrequested, if it said so in this round."""
    tour, given = page.state.tour, page.state.rounds[-2].given
    return task_view(page).exceptions if tour and given and tour.seq > given.seq else []


def _unread(page: PageState) -> tuple[int, str] | None:
    """Count the files left partly unread in earlier rounds, and name the diff that shows them."""
    given, checkpoints = page.state.rounds[-2].given, page.review.checkpoints
    if not (given and given.read):
        return None
    with checkpoints.lock:
        read, seen = checkpoints.load(given.read), checkpoints.load(given.seen)
        paths = edited_paths(checkpoints, read, seen) if read and seen else set()
    count = len(paths.intersection(page.whole.change.by_path))
    return (count, f"unread-{given.read}") if count else None


def _done(page: PageState) -> int:
    """Counts the unresolved comments that the agent marked done in this round."""
    before = page.state.rounds[-2:][0].ready
    comments = (c for c in page.state.all(CommentItem) if not before or c.last_active > before.seq)
    return sum(item.status == "done" and not item.replied for item in comments)


def _size(change: Change) -> str:
    if not change.files:
        return "No file changed"
    return f"{counted(len(change.files), 'file')} changed, +{change.added} −{change.removed}"


class EditsSinceVerdict(Struct, frozen=True):
    count: int | None  # How many files were edited since the verdict, or None if unknown.
    names: str
    span: str
    # True if the edits are in an amended commit that the review has not switched to yet.
    is_elsewhere: bool = False


def edits_since_verdict(page: PageState) -> EditsSinceVerdict | None:
    if not page.state.verdict:
        return None
    if (since := since_verdict(page)) is None or since.span is None:
        return EditsSinceVerdict(None, "", "")
    whole, edits, given = page.whole, since.change, page.state.rounds[-1].given
    known = _edits_by_diff.setdefault(whole.locator, {})
    if (key := given.seq if given else 0) not in known:
        paths = changed_since_verdict(page.review, page.state, whole.change, edits) or []
        span = since.span.name
        if paths and not edits.files:  # only a commit has the edit, as the work tree undoes it
            span = f"commit-{last_commit_to(page.review, paths[0])}"
        known[key] = paths, span
    paths, span = known[key]
    is_elsewhere = bool(whole.change.successor)
    return EditsSinceVerdict(len(paths), names_of(paths), span, is_elsewhere) if paths else None


def names_of(paths: list[str]) -> str:
    more = f" and {len(paths) - _NAMED:,} more" if len(paths) > _NAMED else ""
    return ", ".join(paths[:_NAMED]) + more


class RoundLink(Struct, frozen=True):
    number: int
    verdict: str
    words: str
    is_known: bool


def round_links(page: PageState) -> list[RoundLink]:
    return [
        RoundLink(
            each.number,
            VERDICTS[each.given.verdict or ""],
            (each.ready and each.ready.body) or "",
            is_known=bool(each.given.checkpoint),
        )
        for each in page.state.rounds
        if each.given
    ]


class EditedFile(Struct, frozen=True):
    file: FileDiff
    hunks: Sequence[Sequence[Row | GapView]]


class DoneView(Struct, frozen=True):
    span: str
    size: str
    untouched: str | None  # The commented file's path, if the agent edited only other files.
    files: list[EditedFile]
    is_cut: bool


def done_view(page: PageState, own: str | None) -> DoneView:
    """Render the edits that the agent made for a comment, starting with the file `own`."""
    change, room, files = page.change, _ROWS_IN_A_SHEET, []
    for file in sorted(change.files, key=lambda file: file.path != own):
        if room <= 0:
            break
        texts = {side: change.text(file, side) for side in SIDES}
        renderer, hunks = RowRenderer(page.highlighter, file.path, texts, numbered=()), []
        for hunk in file.hunks:
            hunks += [renderer.unified(list(hunk.lines[:room]))] if room > 0 else []
            room -= len(hunk.lines)
        files.append(EditedFile(file, hunks))
        room -= 1
    edited = {name for file in change.files for name in (file.path, file.old_path)}
    untouched = own if change.files and own not in edited else None
    return DoneView(page.span_name, _size(change), untouched, files, is_cut=room <= 0)
