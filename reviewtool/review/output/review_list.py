"""The reviews of every worktree. It reads no token, and a diff only to check a verdict."""

from collections.abc import Iterator
from pathlib import Path

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.base.text import counted
from reviewtool.review.naming import command_for
from reviewtool.review.output.item_json import Json
from reviewtool.review.output.terms import VERDICTS, one_line
from reviewtool.review.review import Review
from reviewtool.review.root import find_root, root_or_none
from reviewtool.review.rounds.spans import changed_since_verdict
from reviewtool.review.state.items import Remark, SuggestionItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.queue import queue
from reviewtool.review.state.state import State
from reviewtool.sources.targets.identity import title_of
from reviewtool.sources.worktrees import sibling_worktrees
from reviewtool.store.catalogue import every_store, gone_stores, stores_in
from reviewtool.store.origin import origin_of
from reviewtool.store.presence import agent_presence, is_served

_FOR_REVIEWER = {
    "questions": "unanswered question",
    "suggestions": "undecided suggestion",
    "comments": "unresolved comment",
    "unread": "unread thread",
}


def list_json(start: Path, review_id: str | None = None, *, everywhere: bool = False) -> Json:
    """This worktree's come first, and in each the one opened last."""
    root = root_or_none(start) if everywhere else find_root(start)
    stores, problems = stores_in(root) if root else [], []
    for sibling in sibling_worktrees(root) if root else ():
        try:
            stores += stores_in(find_root(sibling))
        except (ReviewError, OSError) as error:
            problems.append(f"{sibling}: {error}")
    listed = {store.places.trusted for store in stores}
    others = every_store() if everywhere else gone_stores(root)
    unlisted = (store for store in others if store.places.trusted not in listed)
    stores += sorted(unlisted, key=lambda store: (store.places.root, store.places.is_gone))
    if review_id and not (stores := [each for each in stores if each.id == review_id]):
        raise BadInput(f"No worktree has a review {review_id!r:.80}. Leave out --review.")
    reviews = [_entry(Review(store.places.root, store)) for store in stores]
    return {"reviews": reviews, **({"problems": problems} if problems else {})}


def list_text(listed: Json) -> str:
    rows, heading = [], None
    for entry in listed["reviews"]:
        if heading != (place := entry["worktree"] + " (gone)" * entry["worktree_gone"]):
            rows += ["", heading := place]
        rows += _rows(entry)
    rows = rows[1:] or ["There are no reviews yet. Open one with `reviewtool`."]
    return "\n".join(map(one_line, [*rows, *listed.get("problems", ())]))


def _entry(review: Review) -> Json:
    places = review.store.places
    entry: Json = {
        "id": review.id,
        "worktree": str(review.root),
        "repository": (places.origin or origin_of(review.root)).main_worktree,
        "worktree_gone": places.is_gone,
        "title": review.id,
        "round": None,
        "verdict": None,
        "running": False,
        "open": command_for(review.store),
    }
    try:
        entry["running"] = is_served(review.store)
        entry["title"] = title_of(review.target, review.store.places.trusted)
        entry["kind"] = review.target.kind
        state = review.state()
    except (ReviewError, OSError) as error:
        return entry | {"problem": str(error)}
    if state.bad_lines:
        skipped = counted(len(state.bad_lines), "damaged or unknown line")
        entry["problem"] = f"{skipped} skipped, which `status` lists."
    queued = len(queue(state))
    is_agents_turn = queued or state.verdict == "changes-requested"
    return entry | {
        "round": state.round,
        "verdict": state.verdict,
        "waiting_for": "agent" if is_agents_turn else None if state.verdict else "reviewer",
        "for_agent": queued,
        "for_reviewer": _for_reviewer(state),
        "agent": agent_presence(review.store),
        **(_coverage(review, state) if state.verdict else {}),
    }


def _coverage(review: Review, state: State) -> Json:
    """Whether the verdict is still of the code as it stands."""
    try:
        changed = changed_since_verdict(review, state, review.change())
    except ReviewError as error:
        return {"verdict_files_unknown": True, "problem": str(error)}
    fields = {
        "verdict_imported": state.verdict_is_imported,
        "changed_since_verdict": changed,
        "verdict_files_unknown": changed is None,
    }
    return {name: value for name, value in fields.items() if value}


def _for_reviewer(state: State) -> dict[str, int]:
    """Only the diff could tell which of these an edit has outdated."""
    questions = (each for each in state.all(QuestionItem) if each.attempt is None)
    return {
        "questions": sum(not q.stamp or q.stamp.grounding != "ungrounded" for q in questions),
        "suggestions": sum(each.status == "open" for each in state.all(SuggestionItem)),
        "comments": sum(
            each.has_card and each.status in ("open", "done") for each in state.all(Remark)
        ),
        "unread": sum(each.has_card and each.unread is not None for each in state.items.values()),
    }


def _rows(entry: Json) -> Iterator[str]:
    facts = [
        entry["round"] and f"round {entry['round']}",
        entry["verdict"] and VERDICTS[entry["verdict"]].lower(),
        entry.get("verdict_imported") and "imported",
        (changed := entry.get("changed_since_verdict"))
        and f"{counted(len(changed), 'file')} changed since",
        entry.get("verdict_files_unknown") and "on unknown files",
        "running" if entry["running"] else "stopped",
        (whom := entry.get("waiting_for"))
        and f"waiting for {'the agent' if whom == 'agent' else 'you'}",
    ]
    title = "" if entry["title"] == entry["id"] else f" ({entry['title']})"
    yield f"  {entry['id']}{title}: {', '.join(filter(None, facts))}"
    if "problem" in entry:
        yield f"    Problem: {entry['problem']}"
    counts = entry.get("for_reviewer", {}) if entry["verdict"] != "approved" else {}
    if yours := [counted(count, _FOR_REVIEWER[name]) for name, count in counts.items() if count]:
        yield f"    For you: {', '.join(yours)}"
    if entry.get("for_agent"):
        absent = "; no agent is watching" if entry["agent"] == "missing" else ""
        yield f"    For the agent: {counted(entry['for_agent'], 'item')}{absent}"
    yield f"    Open: {entry['open']}"
