"""Works out where a comment belongs now, from the place and file content that it first cited."""

from collections.abc import Callable

from msgspec import Struct

from reviewtool.anchors.anchor import Freshness, Position, Stamp
from reviewtool.anchors.moves import moved_elsewhere, possible_targets, traces_of
from reviewtool.anchors.relocation import relocate
from reviewtool.anchors.renames import file_by_content, file_by_name, file_renamed_by_base
from reviewtool.anchors.sides import citable_text, image_digest
from reviewtool.base.cache import Cache
from reviewtool.diff.change import Change, FileDiff, Text

LoadSnapshot = Callable[[str], Text | None]


class _LineSearch(Struct, frozen=True):
    start: int | None  # the cited lines' current index; None if they are no longer in the file
    code: tuple[str, ...]
    traces: frozenset[int] = frozenset()  # hashes of removed lines, to look for in other files


# The results of searching for cited lines, keyed by file version so that each search runs once.
_found: Cache[tuple[object, ...], _LineSearch] = Cache(
    100_000, lambda found: 5 + len(found.code) + len(found.traces)
)
_image_digests: Cache[tuple[str, ...], str] = Cache(2_000)
_texts: Cache[tuple[str, ...], Text] = Cache(30_000, lambda text: 100 + len(text.lines))


def follow(stamp: Stamp, change: Change, load_snapshot: LoadSnapshot) -> Position:
    if stamp.file is None:
        return _in_place(stamp, None)
    file = _file_today(stamp, change, load_snapshot)
    if stamp.grounding == "ok" and stamp.kind == "area":
        is_same = file is not None and _is_same_image(stamp, change, file)
        return _in_place(stamp, file, outdated=not is_same)
    if stamp.grounding == "ok" and stamp.from_line is not None:
        cited = range(stamp.from_line - 1, stamp.to_line or stamp.from_line)
        return _follow_lines(stamp, cited, change, file, load_snapshot)
    return _in_place(stamp, file, outdated=file is None and _has_lost_its_file(stamp, change))


def _file_today(stamp: Stamp, change: Change, load_snapshot: LoadSnapshot) -> FileDiff | None:
    file = file_by_name(stamp, change)
    if file and file.has_side("new"):
        return file
    origin = load_snapshot(stamp.snapshot) if stamp.snapshot and stamp.kind != "area" else None
    twin = file_by_content(stamp, origin, change) if stamp.side == "new" else None
    return twin or file or file_renamed_by_base(stamp, origin, change)


def _follow_lines(
    stamp: Stamp, cited: range, change: Change, file: FileDiff | None, load_snapshot: LoadSnapshot
) -> Position:
    key = stamp.snapshot, cited, stamp.side, file and (file.path, file.version)
    found = _found.get(key) or _look_in(stamp, cited, change, file, load_snapshot)
    if found.code:  # do not cache a search that failed because the file's saved copy is missing
        _found.put(key, found)
    start = found.start
    targets = possible_targets(found.traces, file, change)
    if targets and (origin := load_snapshot(stamp.snapshot or "")):
        left = (
            _text(change, file, stamp) if file else change.contents.working_text(stamp.file or "")
        )
        if arrival := moved_elsewhere(origin, cited, left or Text(()), targets, change):
            file, start = arrival.file, arrival.start
    if file is None or start is None:
        return _in_place(stamp, file, outdated=True, code=found.code)
    freshness: Freshness = "current" if (file.path, start) == (stamp.file, cited.start) else "moved"
    return Position(stamp, freshness, file.path, start + 1, start + len(cited), found.code)


def _look_in(
    stamp: Stamp, cited: range, change: Change, file: FileDiff | None, load_snapshot: LoadSnapshot
) -> _LineSearch:
    today = _text(change, file, stamp) if file else None
    is_unchanged = today is not None and today.digest == stamp.snapshot
    origin = today if is_unchanged else load_snapshot(stamp.snapshot or "")
    if origin is None or cited.start < 0 or not cited or cited.stop > len(origin.lines):
        return _LineSearch(None, ())
    code = origin.lines[cited.start : cited.stop]
    if is_unchanged:
        return _LineSearch(cited.start, code)
    start = relocate(origin, cited, today) if today else None
    if start is None and stamp.side == "new":
        return _LineSearch(None, code, traces_of(origin, cited, today or Text(())))
    return _LineSearch(start, code)


def _text(change: Change, file: FileDiff, stamp: Stamp) -> Text | None:
    key = file.path, file.version, stamp.side
    return _texts.get_or_load(key, lambda: citable_text(change, file, stamp.side))


def _is_same_image(stamp: Stamp, change: Change, file: FileDiff) -> bool:
    if not (file.image_type and file.has_side(stamp.side)):
        return False
    digest = _image_digests.get_or_make(
        (file.path, file.version, stamp.side), lambda: image_digest(change, file, stamp.side) or ""
    )
    return digest == (stamp.snapshot or "")


def _has_lost_its_file(stamp: Stamp, change: Change) -> bool:
    was_in_change = stamp.base_file is not None or stamp.snapshot is not None
    if was_in_change or stamp.grounding == "ungrounded":
        return was_in_change
    return not change.contents.exists(stamp.file or "")


def _in_place(
    stamp: Stamp, file: FileDiff | None, *, outdated: bool = False, code: tuple[str, ...] = ()
) -> Position:
    path = file.path if file else stamp.file
    freshness: Freshness = "outdated" if outdated else "current" if path == stamp.file else "moved"
    return Position(stamp, freshness, path, stamp.from_line, stamp.to_line, code)
