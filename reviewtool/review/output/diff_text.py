"""The change as an agent reads it: every line with its old and its new number."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from reviewtool.base import limits
from reviewtool.base.errors import BadInput
from reviewtool.base.text import counted
from reviewtool.diff.change import Change, FileDiff, Hunk, Line
from reviewtool.leads import Lead, find_leads
from reviewtool.review.output.item_json import Json, describe_file
from reviewtool.review.output.terms import one_line
from reviewtool.review.review import Review

_SIGNS = {"context": " ", "added": "+", "removed": "-"}
_UNSHOWN = {"binary": "binary", "too-large": "too large to show"}


def select_files(review: Review, change: Change, paths: Sequence[str], cwd: Path) -> list[FileDiff]:
    """The changed files at or under `paths`, which are relative to `cwd`. With none, all."""
    if not paths:
        return list(change.files)
    chosen: set[str] = set()
    for path in paths:
        found = _files_at(change, path, review.root, cwd)
        if not found:
            elsewhere = [file.path for file in change.files if file.path.endswith(f"/{path}")]
            hint = f"Did you mean {elsewhere[0]}? " if elsewhere else ""
            raise BadInput(
                f"{path} is not in the change. {hint}A path is relative to the current folder, "
                "and `reviewtool status` lists the changed files."
            )
        chosen.update(found)
    return [file for file in change.files if file.path in chosen]


def diff_text(change: Change, files: Sequence[FileDiff]) -> str:
    heading = _heading(change)
    if not files:
        return "\n".join([*heading, "No changes.\n"])
    return "\n".join([*heading, "Columns: old line, new line, sign, text\n", numbered_diff(files)])


def summary_text(change: Change, files: Sequence[FileDiff]) -> str:
    if not files:
        return diff_text(change, files)
    added, removed = sum(file.added for file in files), sum(file.removed for file in files)
    leads = find_leads(change, {file.path for file in files})
    rows = [
        *_heading(change),
        f"\n{counted(len(files), 'file')} changed, +{added} -{removed}",
        *(f"  {_file_heading(file)}" for file in files),
        f"\n{counted(len(leads), 'lead')}",
        *(f"  {_lead_row(lead)}" for lead in leads),
    ]
    return "".join(f"{row}\n" for row in rows)


def numbered_diff(files: Iterable[FileDiff]) -> str:
    return "\n".join("".join(f"{row}\n" for row in _file_rows(file)) for file in files)


def diff_json(
    review: Review, change: Change, files: Sequence[FileDiff], *, summary: bool = False
) -> Json:
    return {
        "review": review.id,
        "title": change.title,
        "comparison": change.comparison,
        **({"notice": change.notice} if change.notice else {}),
        "files": [_file_json(file, summary) for file in files],
        "leads": leads_json(change, files),
    }


def leads_json(change: Change, files: Sequence[FileDiff]) -> list[Json]:
    """Found in the whole change, since a lead such as "no test changed" rests on all of it."""
    return [
        {name: getattr(lead, name) for name in ("rule", "file", "line", "side", "summary")}
        for lead in find_leads(change, {file.path for file in files})
    ]


def _heading(change: Change) -> list[str]:
    title = f"{change.title} {change.comparison}".strip()
    return [one_line(title), *([one_line(change.notice)] if change.notice else [])]


def _lead_row(lead: Lead) -> str:
    line = f":{lead.line}{' (old)' if lead.side == 'old' else ''}" if lead.line else ""
    return one_line(f"{lead.file}{line}  {lead.summary}")


def _files_at(change: Change, path: str, root: Path, cwd: Path) -> list[str]:
    for spelling in (path, path.replace("\\", "/")):
        whole = Path(os.path.normpath(cwd.resolve() / spelling))
        # The last part stays as it is, since the changed file may itself be a link.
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


def _file_heading(file: FileDiff) -> str:
    facts = [f"{file.status} from {file.old_path}" if file.old_path else file.status]
    facts.append(_UNSHOWN.get(file.content, f"+{file.added} -{file.removed}"))
    facts += ["generated"] if file.generated else []
    return one_line(f"{file.path} ({', '.join(facts)})")


def _file_rows(file: FileDiff) -> Iterator[str]:
    yield f"=== {_file_heading(file)}"
    yield from (one_line(f"# {note}") for note in file.notes)
    for hunk in file.hunks:
        yield from _hunk_rows(hunk)


def _hunk_rows(hunk: Hunk) -> Iterator[str]:
    ranges = f"-{hunk.old_start},{hunk.old_count} +{hunk.new_start},{hunk.new_count}"
    yield one_line(f"@@ {ranges} @@ {hunk.heading}".rstrip())
    width = max(4, len(str(max(hunk.old_start + hunk.old_count, hunk.new_start + hunk.new_count))))
    mixed_endings = {"\n", "\r\n"} <= {line.ending for line in hunk.lines}
    for line in hunk.lines:
        numbers = f"{line.old or '':>{width}} {line.new or '':>{width}}"
        ending = "<CRLF>" if mixed_endings and line.ending == "\r\n" else ""
        yield f"{numbers} {_SIGNS[line.kind]} {_shown(line)}{ending}"
        if not line.ending:
            yield "\\ No newline at end of file"


def _shown(line: Line) -> str:
    over = len(line.text) - limits.SHOWN_LINE_CHARS
    cut = f"<{over:,} more characters>" if over > 0 else ""
    return "\t".join(map(one_line, line.text[: limits.SHOWN_LINE_CHARS].split("\t"))) + cut


def _file_json(file: FileDiff, summary: bool) -> Json:
    described = {
        **describe_file(file),
        "content": file.content,
        "generated": file.generated,
        "notes": list(file.notes),
    }
    if summary:
        return described
    return {
        **described,
        "hunks": [
            {
                "heading": hunk.heading,
                "lines": [
                    {"kind": line.kind, "old": line.old, "new": line.new, "text": line.text}
                    for line in hunk.lines
                ],
            }
            for hunk in file.hunks
        ],
    }
