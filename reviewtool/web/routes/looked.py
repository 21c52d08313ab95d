"""The route where the browser reports which lines and warnings the reviewer has had on screen."""

import re
from collections import defaultdict
from collections.abc import Iterator

from reviewtool.diff.change import FileDiff
from reviewtool.review.rounds.on_screen import note_lines
from reviewtool.store.looked import read_looked, update_looked
from reviewtool.web.dom_ids import file_id
from reviewtool.web.routes.context import Context, Routes
from reviewtool.web.views.leads import all_leads

routes = Routes()

_REPORT = re.compile(r"(\S+ \S+) (\d{1,9})-(\d{1,9})")


@routes.post("/ui/looked")
def looked(ctx: Context) -> None:
    """Record the lines and risky-edit warnings that the reviewer has had on screen.

    Each `file` field is "ID VERSION FIRST-LAST", and is ignored if that version is outdated. Each
    `lead` field is the hash of one warning.
    """
    files = {f"{file_id(f.path)} {f.version}": f for f in _current_files(ctx)}
    lines: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for report in filter(None, map(_REPORT.fullmatch, map(str, ctx.fields.getlist("file")))):
        if file := files.get(report[1]):
            lines[file.path] += _drawn(file, int(report[2]), int(report[3]))
    note_lines(ctx.review, ctx.page.change, lines)
    if stamps := set(ctx.fields.getlist("lead")):
        leads = {lead.key: lead.summary for lead in all_leads(ctx.page) if lead.stamp in stamps}
        update_looked(ctx.review.store, leads=read_looked(ctx.review.store).leads | leads)


def _current_files(ctx: Context) -> list[FileDiff]:
    """Return the displayed files, except those that are shown in an outdated version."""
    shown, today = ctx.shown, ctx.page.change.by_path
    return [
        file
        for file in shown.change.files
        if not shown.is_past
        or (file.path in today and today[file.path].version == file.own_version)
    ]


def _drawn(file: FileDiff, first: int, last: int) -> Iterator[tuple[int, int]]:
    """Yield the parts of the line range `first` to `last` that lie inside the file's diff hunks.

    Line 0 stands for the top of the file, and any line past the last for its end.
    """
    for hunk in file.hunks:
        start = 0 if hunk.new_start <= 1 else hunk.new_start
        ends_file = hunk is file.hunks[-1] and hunk.lines[-1].kind != "context"
        end = last if ends_file else hunk.new_start + hunk.new_count - 1
        if max(first, start) <= min(last, end):
            yield max(first, start), min(last, end)
