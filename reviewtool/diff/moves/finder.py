"""Finds the moved code in a change, and caches the result."""

from weakref import WeakKeyDictionary

from reviewtool.diff.change import Change, FileDiff
from reviewtool.diff.moves.blocks import find_blocks
from reviewtool.diff.moves.indentation import moves_of
from reviewtool.diff.moves.move import Moves
from reviewtool.diff.moves.track import Track

# The estimated speed-up in searching a file for moved code when its parsed lines are cached.
_READ_ALREADY = 8

_moves: WeakKeyDictionary[Change, Moves] = WeakKeyDictionary()
_tracks: WeakKeyDictionary[FileDiff, tuple[Track, Track]] = WeakKeyDictionary()


def find_moves(change: Change) -> Moves:
    """Return all moved code. This parses every file's hunks; `finding_cost` estimates the work."""
    if (moves := _moves.get(change)) is None:
        tracks = [_tracks_of(file) for file in _searched(change)]
        old = Track.joined(removed for removed, _ in tracks)
        new = Track.joined(added for _, added in tracks)
        found = (move for block in find_blocks(old, new) for move in moves_of(block, old, new))
        moves = _moves[change] = Moves(found)
    return moves


def cache_moves(change: Change, moves: Moves) -> None:
    """Cache the moves that another process found for this change."""
    _moves[change] = moves


def finding_cost(change: Change) -> int:
    """Estimate the work left for `find_moves`, in changed lines. It is 0 once that has run."""
    if change in _moves:
        return 0
    return sum(
        (file.added + file.removed) // (_READ_ALREADY if file in _tracks else 1)
        for file in _searched(change)
    )


def _searched(change: Change) -> list[FileDiff]:
    files = [file for file in change.files if file.content == "text" and not file.generated]
    has_both = any(file.added for file in files) and any(file.removed for file in files)
    return files if has_both else []


def _tracks_of(file: FileDiff) -> tuple[Track, Track]:
    if (tracks := _tracks.get(file)) is None:
        tracks = _tracks[file] = Track.of_file(file)
    return tracks
