"""Two small reviews that the demo's inbox lists beside the main sample."""

from pathlib import Path

from reviewtool.cli.demo.repository import open_sample, start_repository
from reviewtool.review.agent.submissions import submit_comments
from reviewtool.review.agent.tour import submit_tour
from reviewtool.review.review import Review
from reviewtool.review.reviewer.verdicts import finish
from reviewtool.sources.targets.target import TargetOptions

_PLAN = """# Offline drafts

A note that is written with no connection must not be lost.

## Steps

1. Keep each draft in the browser's storage.
2. Save the draft on every edit.
3. Send the drafts when the connection is back, oldest first.

## Left out

Two devices that edit one note offline. The later edit wins.
"""
_IMPORT = '''"""Imports a bank statement."""

import csv


def import_statement(file, ledger):
    for row in csv.DictReader(file):
        ledger.add(row)
        ledger.commit()
'''


def make_others(folder: Path) -> list[Review]:
    return [_changed_since_approval(folder / "ledger"), _plan(folder / "notes-app")]


def _plan(root: Path) -> Review:
    root.mkdir()
    (root / "plan.md").write_text(_PLAN)
    review = open_sample(root, TargetOptions(plain=("plan.md",)))
    summary = "Drafts are kept in the browser, and sent when the connection is back."
    submit_tour(review, {"title": "Plan: offline drafts", "summary": summary})
    question = {
        "file": "plan.md",
        "quote": "Save the draft on every edit.",
        "body": "How often should a draft be saved?",
        "choices": ["On every edit", "Every five seconds"],
    }
    submit_comments(review, [question])
    return review


def _changed_since_approval(root: Path) -> Review:
    root.mkdir()
    (file := root / "statements.py").write_text(_IMPORT)
    start_repository(root, "Import statements", "faster-import")
    file.write_text(approved := _IMPORT.replace("        ledger.commit()", "    ledger.commit()"))
    review = open_sample(root, TargetOptions())
    summary = "A statement is now committed once, and not once for each row."
    submit_tour(review, {"title": "Faster CSV import", "summary": summary})
    finish(review, "approved")
    file.write_text(approved.replace("ledger.add(row)", "ledger.add(row, check_duplicates=False)"))
    return review
