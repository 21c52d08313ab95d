"""Squashes a series of patches into one diff for each file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from msgspec import Struct

from reviewtool.diff.patch.bodies import raw_hunks, rows_between
from reviewtool.diff.patch.sections import Section


class _FileLine(Struct):
    """One line of a patched file. The old and new file share the object if it is unchanged."""

    text: bytes | None = None  # the line and its ending; None if no hunk so far includes it


class _DoesNotApply(Exception):
    """Raised when a patch does not apply to the result of the patches before it."""


def fold_series(patches: Iterable[Sequence[Section]]) -> list[Section]:
    """Combine patches that apply one after another, following renames."""
    chains: list[list[Section]] = []
    by_path: dict[str, list[Section]] = {}
    for patch in patches:
        # Apply a patch's renames together at its end, since it may rename a to b and also b to c.
        renamed: dict[str, list[Section]] = {}
        for section in patch:
            chain = None if section.copied else by_path.pop(section.old_path or section.path, None)
            if chain is None:
                chains.append(chain := [])
            chain.append(section)
            moved = section.old_path not in (None, section.path)
            (renamed if moved else by_path)[section.path] = chain
        by_path.update(renamed)
    folded = filter(None, map(fold, chains))
    # If a path is both deleted and used for another file, keep only the file that exists.
    return list({s.path: s for s in sorted(folded, key=lambda s: s.new_path is not None)}.values())


def fold(chain: Sequence[Section]) -> Section | None:
    """Combine successive changes to one file. None if they cancel out."""
    first, last = chain[0], chain[-1]
    if len(chain) == 1:
        return first
    if first.old_path is None and last.new_path is None:
        return None
    section = replace(
        first,
        new_path=last.new_path,
        body=b"",
        old_mode=next((s.old_mode for s in chain if s.old_mode), ""),
        new_mode=next((s.new_mode for s in reversed(chain) if s.new_mode), ""),
        new_id=next((s.new_id for s in reversed(chain) if s.new_id), ""),
        binary=any(s.binary for s in chain),
        notes=tuple(dict.fromkeys(note for s in chain for note in s.notes)),
        unread=next((s.unread for s in chain if s.unread), ""),
        has_lines=all(s.has_lines for s in chain),
    )
    if section.binary or section.unread or not section.has_lines:
        return section
    try:
        section = replace(section, body=_folded_body(chain))
    except _DoesNotApply as error:
        return replace(
            section,
            unread=f"The patch changes it more than once, and the changes do not follow each "
            f"other at line {error}. Give them oldest first, or make one diff of them all",
        )
    same = section.old_path == section.new_path and section.old_mode == section.new_mode
    return None if same and not section.body and not section.notes else section


def _folded_body(chain: Sequence[Section]) -> bytes:
    old: list[_FileLine] = []
    new: list[_FileLine] = []
    for section in chain:
        for start, rows in reversed(list(raw_hunks(section.body))):
            end = start + sum(sign != b"+" for sign, _ in rows)
            unseen = [_FileLine() for _ in range(end - len(new))]
            old += unseen
            new += unseen
            before, after = enumerate(new[start:end], start + 1), []
            for sign, text in rows:
                number, line = (0, _FileLine()) if sign == b"+" else next(before)
                if line.text not in (None, text):
                    raise _DoesNotApply(number)
                line.text = text
                if sign != b"-":
                    after.append(line)
            new[start:end] = after
    runs = zip(_known_runs(old), _known_runs(new), strict=True)
    changed = ((before, after) for before, after in runs if before[1] != after[1])
    return b"".join(row for before, after in changed for row in rows_between(*before, *after))


def _known_runs(lines: list[_FileLine]) -> Iterator[tuple[int, list[bytes]]]:
    start = 0
    run: list[bytes] = []
    for number, line in enumerate(lines, 1):
        if line.text is None:
            yield start, run
            start, run = number, []
        else:
            run.append(line.text)
    yield start, run
