"""Folds a series of patches into one section per file."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from reviewtool.base.errors import BadInput
from reviewtool.diff.patch.hunks import NO_NEWLINE, lines_before, parse_hunks
from reviewtool.diff.patch.sections import Section


@dataclass
class _Slot:
    """A line of the file. Both sides share the slot of a line that no patch has touched."""

    text: str | None = None  # with its line end; None until some patch shows it


def fold_series(patches: Iterable[Sequence[Section]]) -> list[Section]:
    """Each patch applies to what those before it left."""
    chains: list[list[Section]] = []
    by_path: dict[str, list[Section]] = {}
    for patch in patches:
        # Held back, as one patch may rename a file and give its name to another.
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
    # A file that took the name of a deleted one stands for both.
    return list({s.path: s for s in sorted(folded, key=lambda s: s.new_path is not None)}.values())


def fold(chain: Sequence[Section]) -> Section | None:
    """None if the sections undo each other."""
    first, last = chain[0], chain[-1]
    if len(chain) == 1:
        return first
    binary = any(section.binary for section in chain)
    section = replace(
        first,
        new_path=last.new_path,
        body=b"" if binary else _folded_body(chain),
        old_mode=next((s.old_mode for s in chain if s.old_mode), ""),
        new_mode=next((s.new_mode for s in reversed(chain) if s.new_mode), ""),
        new_id=next((s.new_id for s in reversed(chain) if s.new_id), ""),
        binary=binary,
    )
    if section.old_path is None and section.new_path is None:
        return None
    same = section.old_path == section.new_path and section.old_mode == section.new_mode
    return None if same and not binary and not section.body else section


def _folded_body(chain: Sequence[Section]) -> bytes:
    old: list[_Slot] = []
    new: list[_Slot] = []
    for section in chain:
        # From the end, so that the line numbers of the earlier hunks still hold.
        for hunk in reversed(parse_hunks(section.body)):
            start = lines_before(hunk, "old")
            unseen = [_Slot() for _ in range(start + hunk.old_count - len(new))]
            old += unseen
            new += unseen
            before, after = iter(new[start : start + hunk.old_count]), []
            for line in hunk.lines:
                slot = _Slot() if line.kind == "added" else next(before)
                if slot.text not in (None, line.text + line.ending):
                    raise BadInput(
                        f"The patch changes {section.path} more than once, and the changes do not "
                        f"follow each other at line {line.old}. Give them oldest first."
                    )
                slot.text = line.text + line.ending
                if line.kind != "removed":
                    after.append(slot)
            new[start : start + hunk.old_count] = after
    runs = zip(_known_runs(old), _known_runs(new), strict=True)
    return b"".join(row for before, after in runs for row in _rows(*before, *after))


def _known_runs(slots: list[_Slot]) -> Iterator[tuple[int, list[str]]]:
    start = 0
    run: list[str] = []
    for number, slot in enumerate(slots, 1):
        if slot.text is None:
            yield start, run
            start, run = number, []
        else:
            run.append(slot.text)
    yield start, run


def _rows(old_start: int, old: list[str], new_start: int, new: list[str]) -> Iterator[bytes]:
    if old == new:
        return
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes():
        old_span = _span(old_start + group[0][1], old_start + group[-1][2])
        new_span = _span(new_start + group[0][3], new_start + group[-1][4])
        yield b"@@ -%s +%s @@\n" % (old_span, new_span)
        for tag, old_from, old_to, new_from, new_to in group:
            sign = " " if tag == "equal" else "-"
            yield from (_row(sign, text) for text in old[old_from:old_to])
            if tag != "equal":
                yield from (_row("+", text) for text in new[new_from:new_to])


def _span(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + (end > start), end - start)


def _row(sign: str, text: str) -> bytes:
    return (sign + text).encode() + (b"" if text.endswith("\n") else b"\n" + NO_NEWLINE)
