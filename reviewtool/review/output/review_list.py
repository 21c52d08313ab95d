"""The output of `list`: the reviews of every worktree, and what each is waiting for."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.base.text import counted
from reviewtool.review.layout.locator import Locator
from reviewtool.review.naming import command_for
from reviewtool.review.output.item_json import Json
from reviewtool.review.output.status import verdict_coverage
from reviewtool.review.output.terms import VERDICTS, one_line
from reviewtool.review.replaced import lifetime_of, replacements
from reviewtool.review.review import Review
from reviewtool.review.root import find_root, root_or_none
from reviewtool.review.rounds.spans import committed_as_approved, is_next_work
from reviewtool.review.waiting import open_counts, undecided_items, waiting
from reviewtool.sources.targets.identity import title_of
from reviewtool.sources.worktrees import sibling_worktrees
from reviewtool.store.catalogue import every_store, gone_stores, stores_in
from reviewtool.store.data_folder import key_of
from reviewtool.store.origin import origin_of
from reviewtool.store.presence import agent_presence, is_served

_FOR_REVIEWER = {
    "questions": "unanswered question",
    "suggestions": "undecided suggestion",
    "choices": "open choice",
    "comments": "unresolved comment",
    "unread": "unread thread",
}


def list_json(
    start: Path,
    review_id: str | None = None,
    *,
    everywhere: bool = False,
    server: str | None = None,
) -> Json:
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
    lifetimes = {}
    for store in stores:
        with suppress(ReviewError, OSError):  # the error is shown in this review's row of the list
            lifetimes[store] = lifetime_of(store)
    replaced = replacements(lifetimes)
    if review_id and not (stores := [each for each in stores if each.id == review_id]):
        raise BadInput(f"No worktree has a review {review_id!r:.80}. Leave out --review.")
    reviews = [_entry(Review(store.places.root, store)) for store in stores]
    for entry, store in zip(reviews, stores, strict=True):
        if newer := replaced.get(store):
            entry["replaced_by"] = newer.id
        if everywhere:
            data = store.places.data
            entry["url"] = f"{server}/r/{key_of(data)}/" if server and data else None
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
    coverage, outdated, undecided = Json(), set(), undecided_items(state)
    is_changed = False
    try:
        if state.verdict or (undecided and not places.is_gone):
            locator = Locator(review.store, review.change())
            coverage = verdict_coverage(review, state, locator.change)
            if "changed_since_verdict" in coverage:
                committed = committed_as_approved(review, state, locator.change)
                is_changed = not is_next_work(review, state, locator.change, committed)
            outdated = {x.id for x in undecided if not x.needs_reviewer(locator.locate(x))}
    except ReviewError as error:
        entry["problem"] = str(error)
        coverage = {"verdict_files_unknown": True} if state.verdict else {}
    waits = waiting(state, is_changed=is_changed, outdated=outdated)
    return entry | {
        "round": state.round,
        "verdict": state.verdict,
        "waiting_for": waits.turn,
        "waits": [{"kind": wait.kind, "text": wait.text} for wait in waits.for_reviewer],
        "for_agent": waits.for_agent,
        "for_reviewer": open_counts(state, outdated),
        "agent": agent_presence(review.store),
        **coverage,
    }


def _rows(entry: Json) -> Iterator[str]:
    whom = {"agent": "the agent", "reviewer": "you"}.get(entry.get("waiting_for", ""))
    newer = entry.get("replaced_by")
    facts = [
        entry["round"] and f"round {entry['round']}",
        entry["verdict"] and VERDICTS[entry["verdict"]].lower(),
        entry.get("verdict_imported") and "imported",
        (changed := entry.get("changed_since_verdict"))
        and f"{counted(len(changed), 'file')} changed since",
        entry.get("verdict_files_unknown") and "on unknown files",
        "running" if entry["running"] else "stopped",
        f"replaced by {newer}" if newer else whom and f"waiting for {whom}",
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
