"""Compares the moves that reviewtool finds with git's, on the refactors of some repositories.

    python scripts/measure_moves.py REPOSITORY...

A line that git marks as moved counts as found if a move calls it unchanged. The figure in
docs/measurements.md is from these repositories, at these commits:

    pallets/flask 2ac89889        scrapy/scrapy 11079cb1c     spf13/cobra adbc881
    caddyserver/caddy 0cf03d32f   BurntSushi/ripgrep 3fce3b5b casey/just 4f41f609
    honojs/hono 28a9c128          nodejs/undici 7eb7c8ec8     google/gson 9835b6f90
    jhy/jsoup 46b62086            sinatra/sinatra cb22afd7    puma/puma ff2e2126
    jqlang/jq 579e6f76
"""

import re
import subprocess
import sys
from collections import Counter
from itertools import islice

from reviewtool.diff.change import Change
from reviewtool.diff.generated import looks_generated
from reviewtool.diff.moves.finder import find_moves
from reviewtool.diff.patch.file_diffs import file_of, version_of
from reviewtool.diff.patch.sections import split_git_diff
from reviewtool.review.output.diff_text import numbered_diff

COMMITS = 10
LEAST_MOVED = 100
MOSTLY_MOVED = 0.9
SUBJECT = re.compile(r"\b(mov(e|ing)|split|extract|refactor|reorgani[sz])", re.I)
DIFF = ("diff", "-M", "-U3", "--diff-algorithm=histogram", "--no-ext-diff")
MOVED = ("--color=always", "--color-moved=blocks", "--color-moved-ws=allow-indentation-change")
SETTINGS = (
    *("-c", "color.diff.oldMoved=magenta", "-c", "color.diff.newMoved=magenta"),
    *("-c", "core.whitespace=-blank-at-eof"),
)


def git(repository, *arguments):
    return subprocess.run(["git", "-C", repository, *arguments], capture_output=True).stdout


def refactors(repository):
    """The newest commits that say they move code, and do: each with the lines that git marks."""
    log = git(repository, "log", "--no-merges", "--format=%H %s").decode(errors="replace")
    for commit in (row[:40] for row in log.split("\n") if SUBJECT.search(row[41:])):
        coloured = git(repository, *SETTINGS, *DIFF, *MOVED, f"{commit}~", commit)
        if coloured.count(b"\n\x1b[35m") < LEAST_MOVED:
            continue
        files = [
            file_of(each, version_of(each), generated=looks_generated(each.path))
            for each in split_git_diff(re.sub(rb"\x1b\[\d*(;\d+)*m", b"", coloured))
        ]
        change = Change(tuple(files), contents=None)
        if len(marked := marked_by_git(change, coloured)) >= LEAST_MOVED:
            yield change, marked


def marked_by_git(change, coloured):
    marks = re.findall(rb"(?m)^\x1b\[(31|32|35)m[-+]", coloured)
    lines = [
        (file, line)
        for file in change.files
        for hunk in file.hunks
        for line in hunk.lines
        if line.kind != "context"
    ]
    return {
        (file.path, line)
        for (file, line), mark in zip(lines, marks, strict=True)
        if mark == b"35" and not file.generated
    }


def measure(change, marked):
    moves = find_moves(change)
    found = {
        (move.span(side).file, line)
        for move in moves
        for side in ("old", "new")
        for line in move.unchanged(side)
    }
    counts = Counter(commits=1, git=len(marked), both=len(marked & found), more=len(found - marked))
    if len(marked) >= MOSTLY_MOVED * (change.added + change.removed):
        folded, full = numbered_diff(change.files, moves), numbered_diff(change.files)
        counts.update(mostly_moved=1, folded=len(folded), full=len(full))
    return counts


def report(name, counts):
    print(
        f"{name}: {counts['commits']} commits, git marks {counts['git']:,} lines, "
        f"{counts['both'] / counts['git']:.1%} found, and {counts['more']:,} more"
    )


if __name__ == "__main__":
    total = Counter()
    for repository in sys.argv[1:]:
        counts = sum((measure(*each) for each in islice(refactors(repository), COMMITS)), Counter())
        report(repository, counts)
        total += counts
    report("all", total)
    if total["mostly_moved"]:
        print(
            f"{total['mostly_moved']} commits that are {MOSTLY_MOVED:.0%} moved take "
            f"{total['folded']:,} characters folded, and {total['full']:,} in full"
        )
