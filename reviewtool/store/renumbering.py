"""Gives new ids to the quizzes and comments that an agent wrote after its logs were rolled back.

After `git clean` or `git stash pop`, an agent in a container sees no earlier log lines, and so
reuses ids. Its new quiz `z1` must not be confused with the `z1` that the reviewer has answered.
"""

from collections.abc import Iterable, Iterator, Mapping
from string import digits
from typing import Any

from reviewtool.records.fields import Record, fresh_ids
from reviewtool.records.tour import TourRecord
from reviewtool.store.log import encode
from reviewtool.store.owned_logs import AgentLog, LogLine

Lines = list[LogLine[Any]]


def renumbered(
    logs: Mapping[AgentLog[Any], tuple[Lines, Lines, Lines]], last_seq: int
) -> dict[AgentLog[Any], Lines]:
    """Returns each log's backed-up lines plus its new ones, whose clashing ids are replaced.

    `logs` holds the results of `AgentLog.compare`. New sequence numbers start after `last_seq`.
    """
    old, known, new = ([line for each in logs.values() for line in each[n]] for n in range(3))
    names = _new_names(old, known, new)
    result = {log: list(lines) for log, (lines, _, _) in logs.items()}
    arrivals = [(log, line) for log, (_, _, lines) in logs.items() for line in lines]
    arrivals.sort(key=lambda each: each[1].record.seq if each[1].record else 0)
    for seq, (log, line) in enumerate(arrivals, last_seq + 1):
        if line.record:
            changes = {"seq": seq, "copy_of": line.identity, **_renamed(line.record, names)}
            record = line.record.model_copy(update=changes)
            line = LogLine(encode(record).rstrip(b"\n"), record)
        result[log].append(line)
    return result


def _new_names(old: Lines, known: Lines, new: Lines) -> dict[str, str]:
    kept = {line.identity: line for line in old}
    # A quiz or comment may already have been given a new id in the log's backup. Map its id in the
    # worktree's log to that new id.
    names = {
        given: stored
        for line in known
        for given, stored in zip(_ids([line]), _ids([kept[line.identity]]), strict=False)
    }
    used = set(_ids(old))
    taken = used.union(_ids(new))
    for id in _ids(new):
        if id in used and id not in names:
            names[id] = next(fresh_ids(id.rstrip(digits), taken))
            taken.add(names[id])
    return names


def _ids(lines: Iterable[LogLine[Any]]) -> Iterator[str]:
    """Yields the ids of the quizzes, comments and other items that these log lines create."""
    for line in lines:
        if isinstance(line.record, TourRecord):
            yield from line.record.note_ids
        elif id := getattr(line.record, "id", None):
            yield id


def _renamed(record: Record, names: Mapping[str, str]) -> dict[str, object]:
    def name(id: str) -> str:
        item, colon, question = id.partition(":")
        return names.get(item, item) + colon + question

    if isinstance(record, TourRecord):
        see = {name(id): stamps for id, stamps in record.see_stamps.items()}
        return {"note_ids": tuple(map(name, record.note_ids)), "see_stamps": see}
    return {each: name(id) for each in ("id", "item") if (id := getattr(record, each, None))}
