"""Formats the whole review as tables for a terminal, without any quiz answers."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from reviewtool.base.text import counted
from reviewtool.review.layout.placement import Placement
from reviewtool.review.output.presenters import presenter
from reviewtool.review.output.terms import (
    caveats,
    drift_line,
    gist,
    one_line,
    place_of,
    score_line,
    verdict_words,
)
from reviewtool.review.state.queue import queue

Row = Sequence[str]

_GIST = 60
_ALIGNED_UP_TO = 48


def summary(
    review_id: str,
    placement: Placement,
    changed: Sequence[str] | None = (),
    runs: Sequence[Row] = (),
) -> str:
    change, state = placement.change, placement.state
    added, removed = sum(f.added for f in change.files), sum(f.removed for f in change.files)
    head = [
        one_line(f"Review {review_id}: {change.title} {change.comparison}".strip()),
        *map(one_line, change.notices),
        f"Finished: {verdict_words(state).lower()}" if state.verdict else "Not finished",
        *filter(None, [drift_line(changed), f"Round {state.round}" if state.round > 1 else ""]),
    ]
    files = [
        (
            "whole" if file.is_whole else file.status,
            f"+{file.added} -{file.removed}",
            one_line(f"{file.old_path} -> {file.path}" if file.old_path else file.path),
        )
        for file in change.files
    ]
    put_away = [(f"{quiz.id} was put away",) for quiz in state.quizzes.values() if quiz.put_away]
    tables: dict[str, Sequence[Row]] = {
        "Runs": [tuple(map(one_line, row)) for row in runs],
        f"Questions: {score_line(placement.score)}": [*_rows(placement, "question"), *put_away],
        "Notes": list(_rows(placement, "note")),
        "Comments": list(_rows(placement, "comment")),
        "Suggestions": list(_rows(placement, "suggestion")),
        "Waiting for the agent": [(one_line(each.item.id), each.need) for each in queue(state)],
        "Skipped lines": [(one_line(str(line)),) for line in state.bad_lines],
    }
    blocks = [
        "\n".join([*head, *(["The reviewer is holding their comments"] if state.paused else [])]),
        _table(f"{counted(len(files), 'file')} changed, +{added} -{removed}", files),
        *(_table(title, rows) for title, rows in tables.items() if rows),
    ]
    return "\n\n".join(blocks)


def _rows(placement: Placement, family: str) -> Iterator[Row]:
    for card in placement.cards.values():
        shown = presenter(card)
        if shown.family == family and not card.item.withdrawn:
            facts, text = shown.table_row()
            yield (
                *([f"{card.number}."] if card.number else []),
                one_line(card.item.id),
                ", ".join([*facts, *caveats(card.position)]),
                place_of(card.position) or "the whole change",
                gist(text, _GIST),
            )


def _table(title: str, rows: Sequence[Row]) -> str:
    widths = [
        min(max(map(len, column)), _ALIGNED_UP_TO) for column in zip_longest(*rows, fillvalue="")
    ]
    lines = ["  ".join(["", *map(str.ljust, row, widths)]).rstrip() for row in rows]
    return "\n".join([title, *lines])
