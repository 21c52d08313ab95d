"""The page's reports of what has been on screen."""

import re
from collections import defaultdict
from collections.abc import Iterator

from reviewtool.diff.change import FileDiff
from reviewtool.review.rounds.on_screen import note_lines
from reviewtool.store.looked import read_looked, update_looked
from reviewtool.web.dom_ids import file_id
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.views.leads import all_leads

routes = Routes()

_REPORT = re.compile(r"(\S+ \S+) (\d{1,9})-(\d{1,9})")


@routes.post("/ui/looked")
def looked(call: Call) -> Reply:
    """Takes `file` as "ID VERSION FIRST-LAST" and `lead` as its stamp.

    What is not of today's code is passed over, and so stays unseen.
    """
    files = {f"{file_id(f.path)} {f.version}": f for f in _current_files(call)}
    lines: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for report in filter(None, map(_REPORT.fullmatch, map(str, call.fields.getlist("file")))):
        if file := files.get(report[1]):
            lines[file.path] += _drawn(file, int(report[2]), int(report[3]))
    note_lines(call.review, call.board.change, lines)
    if stamps := set(call.fields.getlist("lead")):
        leads = {lead.key: lead.summary for lead in all_leads(call.board) if lead.stamp in stamps}
        update_looked(call.review.store, leads=read_looked(call.review.store).leads | leads)
    return None


def _current_files(call: Call) -> list[FileDiff]:
    """Those on the page whose new side is today's."""
    shown, today = call.shown, call.board.change.by_path
    return [
        file
        for file in shown.change.files
        if not shown.is_past
        or (file.path in today and today[file.path].version == file.own_version)
    ]


def _drawn(file: FileDiff, first: int, last: int) -> Iterator[tuple[int, int]]:
    """The lines between hunks are folded, though the rows on both sides of them are on screen.

    Line 0 is the file's top, and any line past its last is its bottom.
    """
    for hunk in file.hunks:
        start = 0 if hunk.new_start <= 1 else hunk.new_start
        ends_file = hunk is file.hunks[-1] and hunk.lines[-1].kind != "context"
        end = last if ends_file else hunk.new_start + hunk.new_count - 1
        if max(first, start) <= min(last, end):
            yield max(first, start), min(last, end)
