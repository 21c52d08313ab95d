"""Prints the CPU time of looking up names: measure_peek.py REPOSITORY PATH NAME...

PATH is the file in which the names are met. It opens two reviews in the repository: one of the
work tree, and one of its last commit.
"""

import resource
import sys
from pathlib import Path
from statistics import median

from reviewtool.review.lookup import open_review
from reviewtool.sources.targets.target import TargetOptions
from reviewtool.web.highlight import Highlighter
from reviewtool.web.templates import render
from reviewtool.web.views.peek import name_view

RUNS = 3


def cpu() -> float:
    """With git's, but without that of the highlighter's worker, which colours twelve lines."""
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def main(root: str, near: str, *names: str) -> None:
    highlighter = Highlighter()
    for state, options in {"work tree": {}, "commit": {"commit": "HEAD"}}.items():
        review = open_review(Path(root), TargetOptions(**options)).review
        for name in names:
            first, later = [], []
            for _ in range(RUNS):
                change = review.change()
                for times in (first, later):
                    before = cpu()
                    render("peek/name.html", found=name_view(change, highlighter, name, near))
                    times.append(cpu() - before)
            print(f"{state:10} {name:12} first {median(first):.2f} s, later {median(later):.2f} s")
    highlighter.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
