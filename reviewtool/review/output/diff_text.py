"""Formats the diff for an agent, with the old and new number on every line."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from reviewtool.anchors.paths import path_spellings
from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.base.text import counted
from reviewtool.diff.change import Change, FileDiff, Hunk, Line
from reviewtool.diff.compare import with_context
from reviewtool.diff.cuts import cuts_in
from reviewtool.diff.moves.finder import find_moves
from reviewtool.diff.moves.folds import AROUND_EDITS, Fold, MovedRow, MoveLayout
from reviewtool.diff.moves.move import NO_MOVES, Moves
from reviewtool.diff.words import CharRange, changed_words
from reviewtool.leads import Lead, find_leads
from reviewtool.leads.refactor import refactor_of
from reviewtool.review.output import moves_text
from reviewtool.review.output.item_json import Json, describe_file
from reviewtool.review.output.terms import one_line
from reviewtool.review.review import Review
from reviewtool.sources.disk import is_within

_SIGNS = {"context": " ", "added": "+", "removed": "-"}
_UNSHOWN = {
    "binary": "binary",
    "too-large": "too large to show",
    "unavailable": "lines unavailable",
    "withheld": "withheld",
}


def select_files(review: Review, change: Change, paths: Sequence[str], cwd: Path) -> list[FileDiff]:
    """Returns the changed files at or under `paths` (relative to `cwd`). No paths selects all."""
    if not paths:
        return list(change.files)
    chosen: set[str] = set()
    for path in paths:
        is_plain = any(file.is_whole for file in change.files)
        found = (
            _whole_at(change, path, cwd) if is_plain else _files_at(change, path, review.root, cwd)
        )
        if not found:
            elsewhere = [file.path for file in change.files if file.path.endswith(f"/{path}")]
            hint = f"Did you mean {elsewhere[0]}? " if elsewhere else ""
            raise BadInput(
                f"{path} is not in the change. {hint}A path is relative to the current folder, "
                "and `reviewtool status` lists the changed files."
            )
        chosen.update(found)
    return [file for file in change.files if file.path in chosen]


def diff_text(
    change: Change, files: Sequence[FileDiff], *, full: bool = False, context: int | None = None
) -> str:
    heading = _heading(change)
    if not files:
        # With a warning, the diff may be unreadable rather than empty, so avoid "No changes".
        ending = "No files are shown." if change.notice else "No changes."
        return "\n".join([*heading, ending, ""])
    moves = NO_MOVES if full else find_moves(change)
    heading.append("Columns: old line, new line, sign, text")
    if any(moves.touches(file.path) for file in files):
        heading.append(moves_text.LEGEND)
    listings = []
    for file in files:
        folder = MoveLayout(moves, file.path, AROUND_EDITS if context is None else context)
        hunks = _in_context(change, file, [*map(folder.untangled, file.hunks)], context)
        listings.append(_listing(file, hunks, folder))
    return "\n".join([*heading, "", *listings])


def summary_text(change: Change, files: Sequence[FileDiff]) -> str:
    if not files:
        return diff_text(change, files)
    added, removed = sum(file.added for file in files), sum(file.removed for file in files)
    leads = find_leads(change, {file.path for file in files})
    moves = find_moves(change)
    moved = moves_text.tally_words(moves.tally(*(file.path for file in files)))
    rows = [
        *_heading(change),
        ", ".join([f"\n{counted(len(files), 'file')} changed, +{added} -{removed}", *moved]),
        *(row for file in files for row in _summary_rows(file, moves)),
        *moves_text.refactor_rows(refactor_of(change) if len(files) == len(change.files) else None),
        f"\n{len(leads):,} to check",
        *(one_line(f"  {lead.place}  {lead.summary}") for lead in leads),
    ]
    return "".join(f"{row}\n" for row in rows)


def numbered_diff(files: Iterable[FileDiff], moves: Moves = NO_MOVES) -> str:
    """Formats a diff with line numbers. An edit inside moved code also shows the original line."""
    return "\n".join(_listing(file, file.hunks, MoveLayout(moves, file.path)) for file in files)


def diff_json(
    review: Review,
    change: Change,
    files: Sequence[FileDiff],
    *,
    summary: bool = False,
    context: int | None = None,
) -> Json:
    moves = find_moves(change)
    described = [_file_json(file, moves) for file in files]
    if not summary:
        for file, entry in zip(files, described, strict=True):
            entry["hunks"] = [*map(_hunk_json, _in_context(change, file, file.hunks, context))]
    paths = {file.path for file in files}
    return {
        "review": review.id,
        "title": change.title,
        "comparison": change.comparison,
        **({"notice": " ".join(change.notices)} if change.notices else {}),
        "files": described,
        "moves": [
            moves_text.move_json(move)
            for move in moves
            if move.source.file in paths or move.target.file in paths
        ],
        "leads": leads_json(change, files),
    }


def leads_json(change: Change, files: Sequence[FileDiff]) -> list[Json]:
    """Returns JSON for the risky edits in `files`. All of `change` is read to detect moved code."""
    return [describe_lead(lead) for lead in find_leads(change, {file.path for file in files})]


def describe_lead(lead: Lead) -> Json:
    return {name: getattr(lead, name) for name in ("rule", "file", "line", "side", "summary")}


def _heading(change: Change) -> list[str]:
    title = f"{change.title} {change.comparison}".strip()
    return [one_line(title), *map(one_line, change.notices)]


def _summary_rows(file: FileDiff, moves: Moves) -> list[str]:
    return [f"  {_file_heading(file, moves)}", *(one_line(f"    # {note}") for note in file.notes)]


def _files_at(change: Change, path: str, root: Path, cwd: Path) -> list[str]:
    for spelling in (path, path.replace("\\", "/")):
        whole = Path(os.path.normpath(cwd.resolve() / spelling))
        # Resolve only the parent folder, since the changed file may itself be a symlink.
        for candidate in (whole, whole.parent.resolve() / whole.name):
            wanted = Path(os.path.relpath(candidate, root.resolve())).as_posix()
            found = [
                file.path
                for file in change.files
                if wanted in (".", file.path, file.old_path) or file.path.startswith(f"{wanted}/")
            ]
            if found or wanted == ".":
                return found
    return []


def _whole_at(change: Change, path: str, cwd: Path) -> list[str]:
    """Lists the reviewed files under `path`, when whole files are reviewed instead of a diff."""
    whole, roots = os.path.normpath(cwd.resolve() / path), change.contents.roots
    for wanted in (*path_spellings(whole, roots), *path_spellings(path, roots)):
        if found := [each for each in change.by_path if wanted == "." or is_within(each, [wanted])]:
            return found
    return list(change.by_path) if whole in roots else []


def _file_heading(file: FileDiff, moves: Moves) -> str:
    facts = [f"{file.status} from {file.old_path}" if file.old_path else file.status]
    size = f"+{file.added} -{file.removed}"
    if file.is_whole:
        facts, size = ["whole"], counted(file.added, "line")
    facts.append(_UNSHOWN.get(file.content, size))
    facts += moves_text.tally_words(moves.tally(file.path))
    facts += ["generated"] if file.generated else []
    return one_line(f"{file.path} ({', '.join(facts)})")


def _in_context(
    change: Change, file: FileDiff, hunks: Sequence[Hunk], context: int | None
) -> Sequence[Hunk]:
    return hunks if context is None else with_context(hunks, change.text(file, "new"), context)


def _listing(file: FileDiff, hunks: Sequence[Hunk], folder: MoveLayout) -> str:
    rows = [
        f"=== {_file_heading(file, folder.moves)}",
        *(one_line(f"# {note}") for note in file.notes),
        *(row for hunk in hunks for row in _hunk_rows(hunk, folder)),
    ]
    return "".join(f"{row}\n" for row in rows)


def _hunk_rows(hunk: Hunk, folder: MoveLayout) -> Iterator[str]:
    ranges = f"-{hunk.old_start},{hunk.old_count} +{hunk.new_start},{hunk.new_count}"
    yield one_line(f"@@ {ranges} @@ {hunk.heading}".rstrip())
    width = max(4, len(str(max(hunk.old_start + hunk.old_count, hunk.new_start + hunk.new_count))))
    folded = list(folder.folded(hunk))
    origins = [each.line for each in folded if isinstance(each, MovedRow)]
    mixed_endings = {"\n", "\r\n"} <= {line.ending for line in (*hunk.lines, *origins)}
    lines = [each.line if isinstance(each, MovedRow) else each for each in folded]
    changes = _changes_in_long_lines([each for each in lines if isinstance(each, Line)])
    named = None
    for each in folded:
        if isinstance(each, Fold):
            named = each.move if each.side == "new" else None
            yield moves_text.fold_row(each)
            continue
        old = ""
        if isinstance(each, MovedRow):
            if each.move is not named:
                yield moves_text.arrival_row(named := each.move)
            old = f"({each.number})" if each.is_origin else ""
        line = each.line if isinstance(each, MovedRow) else each
        numbers = f"{line.old or old:>{width}} {line.new or '':>{width}}"
        ending = "<CRLF>" if mixed_endings and line.ending == "\r\n" else ""
        yield f"{numbers} {_SIGNS[line.kind]} {_shown(line.text, changes.get(line, ()))}{ending}"
        if not line.ending:
            yield "\\ No newline at end of file"


def _changes_in_long_lines(lines: list[Line]) -> dict[Line, list[CharRange]]:
    if all(len(line.text) <= limits.SHOWN_LINE_CHARS for line in lines):
        return {}
    return {lines[index]: spans for index, spans in changed_words(lines).items()}


def _shown(text: str, changes: Sequence[CharRange]) -> str:
    for cut in reversed(cuts_in(text, changes)):
        text = f"{text[: cut.start]}<{cut.note}>{text[cut.end :]}"
    return "\t".join(map(one_line, text.split("\t")))


def _file_json(file: FileDiff, moves: Moves) -> Json:
    tally = moves.tally(file.path)
    return {
        **describe_file(file),
        "moved_in": tally.moved_in,
        "moved_out": tally.moved_out,
        "content": file.content,
        "generated": file.generated,
        "notes": list(file.notes),
        **({"whole": True} if file.is_whole else {}),
    }


def _hunk_json(hunk: Hunk) -> Json:
    return {
        "heading": hunk.heading,
        "lines": [
            {"kind": line.kind, "old": line.old, "new": line.new, "text": line.text}
            for line in hunk.lines
        ],
    }
