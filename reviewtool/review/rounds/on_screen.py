"""Keeps track of which lines the reviewer has had on screen, through edits and rebases."""

from collections.abc import Iterable, Mapping

from msgspec import Struct
from msgspec.structs import astuple

from reviewtool.checkpoints.blend import Ranges, blended
from reviewtool.checkpoints.checkpoint import Checkpoint, Details
from reviewtool.checkpoints.rebase import rebased
from reviewtool.diff.change import Change
from reviewtool.review.review import Review
from reviewtool.store.looked import Looked, read_looked, update_looked

EVERY_LINE: Ranges = [(0, 1 << 40)]


class ReadingProgress(Struct, frozen=True):
    """Three checkpoints with the same base, whose differences show what is yet to be seen."""

    now: Checkpoint
    seen: Checkpoint  # the current code, minus edits made during the review that were never shown
    read: Checkpoint  # the current code, minus every changed line that was never on screen


def note_sent(review: Review, change: Change) -> None:
    """Queues a `note_shown` for later, since a checkpoint would delay the first page."""
    if review.keeps_checkpoints and not (review.sent and review.sent[-1] is change):
        review.sent.append(change)


def keep_sent(review: Review) -> None:
    if review.sent:
        with review.checkpoints.lock:
            _looked(review)


def note_shown(review: Review, change: Change) -> str | None:
    """Records that a page is showing this code. Returns its checkpoint's id, if one was saved."""
    if not review.keeps_checkpoints or review.is_gone:
        return None
    with review.checkpoints.lock:
        return _turn_to(review, change, _looked(review)).shown


def note_lines(review: Review, change: Change, lines: Mapping[str, Ranges]) -> None:
    """Records that these lines, by path, were on screen. An image or a binary has no ranges."""
    if not review.keeps_checkpoints or review.is_gone:
        return
    with review.checkpoints.lock:
        looked = _looked(review)
        if not all(map(review.checkpoints.load, (looked.shown, looked.seen, looked.read))):
            looked = _begin(review, change, looked)
        before = _turn_to(review, change, looked).lines
        more = {path: _merged([*before.get(path, ()), *each]) for path, each in lines.items()}
        update_looked(review.store, lines=before | more)


def progress(review: Review, change: Change) -> ReadingProgress | None:
    """Returns what has been seen of the change, or None if no page has reported that yet."""
    with review.checkpoints.lock:
        return _progress(review, change, _looked(review))


def keep_progress(review: Review, change: Change) -> tuple[str | None, str | None]:
    """Saves the `seen` and `read` checkpoints for a verdict, and returns their ids."""
    with review.checkpoints.lock:
        looked = _looked(review)
        if caught_up := _progress(review, change, looked):
            _, seen, read = review.checkpoints.keep(*astuple(caught_up))
            return seen, read
    # No page has reported its lines, so assume that the last code sent to one was seen.
    given = review.state().rounds[-1].given
    is_second_verdict = given and given.checkpoint == looked.shown
    return given.seen if given and is_second_verdict else looked.shown, None


def _looked(review: Review) -> Looked:
    looked = read_looked(review.store)
    while review.sent:
        change = review.sent.pop(0)
        looked = looked if review.is_gone else _turn_to(review, change, looked)
    return looked


def _progress(review: Review, change: Change, looked: Looked) -> ReadingProgress | None:
    checkpoints = review.checkpoints
    shown, seen, read = map(checkpoints.load, (looked.shown, looked.seen, looked.read))
    if not (shown and seen and read):
        return None
    now = checkpoints.record(change)

    def caught_up(known: Checkpoint) -> Checkpoint:
        known = blended(checkpoints.objects, known, shown, looked.lines)
        return rebased(checkpoints, known, now)

    return ReadingProgress(now, caught_up(seen), caught_up(read))


def _begin(review: Review, change: Change, looked: Looked) -> Looked:
    """Starts the tracking. Code that already has a verdict is assumed to have been seen."""
    checkpoints, round = review.checkpoints, review.state().last_judged
    given = round and round.given
    shown = checkpoints.load(looked.shown) or checkpoints.record(change)
    nothing = Checkpoint({}, {}, Details(base=shown.details.base))
    judged = checkpoints.load(given.seen or given.checkpoint) if given else None
    seen = judged and rebased(checkpoints, judged, shown)
    return _save(review, *checkpoints.keep(shown, seen or shown, seen or nothing))


def _turn_to(review: Review, change: Change, looked: Looked) -> Looked:
    checkpoints = review.checkpoints
    shown = checkpoints.load(looked.shown)  # load first, so that `record` reads only edited files
    now = checkpoints.record(change)
    if shown and shown.is_same_as(now):
        return looked
    caught_up = _progress(review, change, looked)
    return _save(review, *checkpoints.keep(*(astuple(caught_up) if caught_up else [now])))


def _save(review: Review, shown: str, seen: str | None = None, read: str | None = None) -> Looked:
    """Saves the new checkpoints, and clears the line ranges, which referred to the old code."""
    update_looked(review.store, shown=shown, seen=seen, read=read, lines={})
    return read_looked(review.store)


def _merged(ranges: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(ranges):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    return merged
