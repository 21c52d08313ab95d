"""Builds the inbox's list of reviews for its templates, grouped by whose turn it is."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base.text import counted, printable
from reviewtool.inbox.notified import Notified
from reviewtool.inbox.summary import InboxEntry

MOST_DONE = 200
_MOST_WAITS = 2
_CLASSES = {"good": "plus", "doubt": "caution", "bad": "minus"}
_AGENTS = {"listening": "the agent is listening", "gone": "the agent has gone"}
_ORDERS = {"commit": "commit", "pull-request": "open a pull request"}
_SECTIONS = {
    "reviewer": "Waiting for you",
    "agent": "With the agent",
    "broken": "Cannot be read",
    "done": "Done",
}


class InboxRow(Struct, frozen=True):
    key: str
    id: str
    title: str
    whom: str  # Whose turn it is to act on the review: "reviewer", "agent" or "" for nobody.
    text: str  # What the review needs from the reviewer, or the reason why it cannot be read.
    is_warning: bool
    is_unseen: bool
    facts: str
    tests: str
    tests_class: str
    at: str


class InboxSection(Struct, frozen=True):
    id: str
    title: str
    rows: list[InboxRow]
    count: int
    left_out: int = 0


class InboxList(Struct, frozen=True):
    query: str
    sections: list[InboxSection]
    # The collapsed list of finished reviews. None if it is empty, or during a search.
    folded: InboxSection | None
    waiting_count: int
    is_empty: bool


def listing(
    entries: list[InboxEntry], notified: Notified, agents: Mapping[str, str], query: str
) -> InboxList:
    """Group the reviews whose text contains every word of `query`.

    `agents` maps a review's key to the status of its agent, such as "working".
    """
    words, groups = query.casefold().split(), {id: list[InboxRow]() for id in _SECTIONS}
    names = Counter((each.summary.root, each.summary.title) for each in entries)
    for entry in entries:
        row = row_of(entry, notified.is_unseen(entry), agents.get(entry.key, "missing"))
        if names[entry.summary.root, row.title] > 1:  # two reviews share a title, so add the id
            row = replace(row, facts=_joined([row.facts, row.id], but=row.title))
        if all(word in f"{row.title} {row.text} {row.facts} {row.id}".casefold() for word in words):
            groups["broken" if entry.summary.problem else entry.whom or "done"].append(row)
    done = [] if words else groups.pop("done")
    sections = [
        InboxSection(id, _SECTIONS[id], rows, len(rows)) for id, rows in groups.items() if rows
    ]
    folded = InboxSection(
        "done", "Done", done[:MOST_DONE], len(done), max(len(done) - MOST_DONE, 0)
    )
    waiting_count = len(groups["reviewer"])
    return InboxList(
        query, sections, folded if done else None, waiting_count, not (sections or done)
    )


def row_of(entry: InboxEntry, is_unseen: bool = False, agent: str = "missing") -> InboxRow:
    summary = entry.summary
    # Diff size and test results are up to date only for reviews that wait for the reviewer.
    code = summary.code if entry.whom == "reviewer" else None
    worktree = printable(Path(summary.root).name)
    facts = [summary.repository, worktree, summary.subject]
    if code and (code.added or code.removed):
        facts.append(f"+{code.added:,} −{code.removed:,}")
    if entry.whom != "reviewer":
        facts.append(_standing(entry, agent))
    return InboxRow(
        key=entry.key,
        id=summary.lifetime.id,
        title=summary.title,
        whom=entry.whom or "",
        text=summary.problem or " · ".join(wait.text for wait in entry.waits[:_MOST_WAITS]),
        is_warning=bool(summary.problem) or any(wait.kind == "changed" for wait in entry.waits),
        is_unseen=is_unseen,
        facts=_joined(facts, but=summary.title),
        tests=code.tests if code else "",
        tests_class=_CLASSES.get(code.grade, "") if code else "",
        at=timestamp(summary.updated_at),
    )


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds") if seconds else ""


def _standing(entry: InboxEntry, agent: str) -> str:
    summary, queued = entry.summary, entry.summary.from_logs.for_agent
    if summary.problem:
        return ""
    if entry.whom is None:
        replaced = f"replaced by {entry.replaced_by.lifetime.id}" if entry.replaced_by else ""
        gone = "worktree removed" * summary.is_gone
        return _joined(["approved" * summary.is_approved, replaced, gone])
    if summary.from_logs.turn == "reviewer":
        return "not opened yet"
    order = summary.order and f"your order to {_ORDERS[summary.order]}"
    work = counted(queued, "item") if queued else order or "your changes"
    if agent == "working":
        return f"working on {work}"
    waits = f"{work} wait{'s' * (queued < 2)}" if queued or order else "changes requested"
    return f"{waits}; {_AGENTS.get(agent, 'no agent is watching')}"


def _joined(facts: Iterable[str], but: str = "") -> str:
    return " · ".join(dict.fromkeys(fact for fact in facts if fact and fact != but))
