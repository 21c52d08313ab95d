"""Builds the page state for a span: a diff that is shown in place of the whole change.

A span's name says what it shows. `round-N` is round N, `since-N` the edits after it, `commit-ID`
one commit, and `done-ID` the edits made for a comment. `unseen-ID` and `unread-ID` show what has
not been on screen.
"""

from collections.abc import Callable, Hashable
from weakref import WeakKeyDictionary

from msgspec.structs import replace

from reviewtool.base.cache import Cache
from reviewtool.diff.change import Change
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import place_in_span
from reviewtool.review.rounds import spans
from reviewtool.review.state.items import CommentItem
from reviewtool.review.state.state import State
from reviewtool.web.page_state import PageState, Span

WHOLE = "whole"
_MERGE = "A merge. This shows only what differs from what git would have made by itself."
_NOT_ON_SCREEN = {"unseen": "Edits that you have not seen", "unread": "What you have not read"}

# Caches the diffs of single rounds or commits. An edit replaces the weak key, which frees them.
_locators: WeakKeyDictionary[Locator, Cache[Hashable, Locator]] = WeakKeyDictionary()


def span_page(page: PageState, name: str) -> PageState | None:
    """The page state for a partial diff such as "since-1", or None if it no longer exists."""
    whole = page.whole
    if name not in whole.spans:
        span = _span(whole, name)
        if span is None:
            return None
        began = _began(whole.state, span) if span.ends_today else None
        placement = place_in_span(whole.placement, span.locator, began)
        whole.spans[name] = replace(
            whole, placement=placement, span=span, made_from=whole, spans={}
        )
    return whole.spans[name]


def _began(state: State, span: Span) -> int:
    """The log position where `span` starts. Its page shows threads that were active since then.

    It must stay fixed as the reviewer works, or a question would vanish as soon as it is answered.
    """
    rounds = [span.round] if span.round else state.rounds[:-1]
    first = state.tour.seq if state.tour else 0  # so the walkthrough's notes count as old
    return max((each.given.seq for each in rounds if each.given), default=first)


def this_round(page: PageState) -> PageState | None:
    """The page state for the agent's edits since the previous review round, or None in round 1."""
    return span_page(page, f"since-{page.state.round - 1}")


def since_verdict(page: PageState) -> PageState | None:
    """The page state for the edits since the reviewer's verdict, or None if none can be shown."""
    return span_page(page, f"since-{page.state.round}") if page.state.verdict else None


def opening_page(whole: PageState) -> PageState:
    return (None if whole.state.verdict else this_round(whole)) or whole


def _span(whole: PageState, name: str) -> Span | None:
    review, today = whole.review, whole.change
    kind, _, which = name.partition("-")
    round = next((r for r in whole.state.rounds if r.given and str(r.number) == which), None)
    if round and round.given and kind in ("since", "round"):
        is_since = kind == "since"
        make = spans.since_round if is_since else spans.as_judged
        key = name, round.given.checkpoint, spans.start_of(round, whole.state)
        locator = _locator(whole, key, lambda: make(review, round, today))
        title = f"Since round {which}" if is_since else f"Round {which}, as it was"
        words = "" if is_since or not round.ready else round.ready.body or ""
        ends_today = is_since and not today.successor
        return Span(name, title, locator, round, words, ends_today) if locator else None
    if kind in _NOT_ON_SCREEN:
        locator = _locator(whole, name, lambda: spans.since(review, which, today))
        title, ends_today = _NOT_ON_SCREEN[kind], not today.successor
        return Span(name, title, locator, ends_today=ends_today) if locator else None
    if kind == "done" and (comment := whole.state.find(which, CommentItem)):
        locator = _locator(
            whole, comment.checkpoints, lambda: spans.done_for(review, comment, today)
        )
        return (
            Span(name, "What changed for a comment", locator, None, comment.record.body)
            if locator
            else None
        )
    commits = review.commits() if kind == "commit" and which else []
    if commit := next((each for each in commits if each.id == which), None):
        locator = _locator(whole, name, lambda: spans.commit_change(review, commit))
        subject, _, body = commit.message.partition("\n")
        words = "\n\n".join(filter(None, [_MERGE if commit.merged else "", body.strip()]))
        return Span(name, subject or which[:7], locator, None, words) if locator else None
    return None


def _locator(whole: PageState, key: Hashable, make: Callable[[], Change | None]) -> Locator | None:
    known = _locators.setdefault(whole.locator, Cache(8))
    locator = known.get(key)
    if locator is None and (change := make()):
        known.put(key, locator := Locator(whole.review.store, change))
    return locator
