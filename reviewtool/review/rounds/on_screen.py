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
    """Code snapshots that are diffed to find the lines that the reviewer has not yet seen."""

    now: Checkpoint
    seen: Checkpoint  # the current code, minus edits made mid-review and never on screen
    read: Checkpoint  # the current code, without any changed line that was never on screen


def note_sent(review: Review, change: Change) -> None:
    """Remembers that a diff was sent to a browser. Saving it is deferred, to keep the page fast."""
    if review.keeps_checkpoints and not (review.sent and review.sent[-1] is change):
        review.sent.append(change)


def keep_sent(review: Review) -> None:
    if review.sent:
        with review.checkpoints.lock:
            _looked(review)


def note_shown(review: Review, change: Change) -> str | None:
    """Saves `change` as the code now on screen, and returns the saved version's id, if any."""
    if not review.keeps_checkpoints or review.is_gone:
        return None
    with review.checkpoints.lock:
        return _switch_to(review, change, _looked(review)).shown


def note_lines(review: Review, change: Change, lines: Mapping[str, Ranges]) -> None:
    """Records that these line ranges, by path, were on screen. A binary file has no ranges."""
    if not review.keeps_checkpoints or review.is_gone:
        return
    with review.checkpoints.lock:
        looked = _looked(review)
        if not all(map(review.checkpoints.load, (looked.shown, looked.seen, looked.read))):
            looked = _start_tracking(review, change, looked)
        before = _switch_to(review, change, looked).lines
        more = {path: _merged([*before.get(path, ()), *each]) for path, each in lines.items()}
        update_looked(review.store, lines=before | more)


def progress(review: Review, change: Change) -> ReadingProgress | None:
    """Returns snapshots of the code that has been on screen, or None if that is not tracked."""
    with review.checkpoints.lock:
        return _progress(review, change, _looked(review))


def keep_progress(review: Review, change: Change) -> tuple[str | None, str | None]:
    """Saves two snapshots of what the reviewer has had on screen, and returns their ids.

    The first is the change as first shown, plus the later edits that they saw. The second is the
    code before the change, plus the changed lines that they saw.
    """
    with review.checkpoints.lock:
        looked = _looked(review)
        if caught_up := _progress(review, change, looked):
            _, seen, read = review.checkpoints.keep(*astuple(caught_up))
            return seen, read
    # No browser has reported which lines were on screen, so assume the last diff sent was seen.
    given = review.state().rounds[-1].given
    is_second_verdict = given and given.checkpoint == looked.shown
    return given.seen if given and is_second_verdict else looked.shown, None


def _looked(review: Review) -> Looked:
    looked = read_looked(review.store)
    while review.sent:
        change = review.sent.pop(0)
        looked = looked if review.is_gone else _switch_to(review, change, looked)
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


def _start_tracking(review: Review, change: Change, looked: Looked) -> Looked:
    """Starts tracking which lines are seen. Code that already has a verdict counts as seen."""
    checkpoints, round = review.checkpoints, review.state().last_judged
    given = round and round.given
    shown = checkpoints.load(looked.shown) or checkpoints.record(change)
    nothing = Checkpoint({}, {}, Details(base=shown.details.base))
    judged = checkpoints.load(given.seen or given.checkpoint) if given else None
    seen = judged and rebased(checkpoints, judged, shown)
    return _save(review, *checkpoints.keep(shown, seen or shown, seen or nothing))


def _switch_to(review: Review, change: Change, looked: Looked) -> Looked:
    checkpoints = review.checkpoints
    shown = checkpoints.load(looked.shown)  # caches file hashes, which speeds up `record` below
    now = checkpoints.record(change)
    if shown and shown.is_same_as(now):
        return looked
    caught_up = _progress(review, change, looked)
    return _save(review, *checkpoints.keep(*(astuple(caught_up) if caught_up else [now])))


def _save(review: Review, shown: str, seen: str | None = None, read: str | None = None) -> Looked:
    """Saves the snapshot ids that track reading progress, and clears the on-screen line ranges."""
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
