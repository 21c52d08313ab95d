"""The page, and the fragments that keep it loaded and up to date."""

from dataclasses import replace
from hashlib import sha256
from typing import Any

from reviewtool.review.reviewer.comments import is_stored
from reviewtool.review.rounds.on_screen import note_sent
from reviewtool.web import assets
from reviewtool.web.board import Board
from reviewtool.web.delta import Delta, News
from reviewtool.web.dom_ids import file_id
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.spans import WHOLE, opening_board
from reviewtool.web.views import tree
from reviewtool.web.views.bars import bars_view
from reviewtool.web.views.cards import card_view
from reviewtool.web.views.links import jump_target
from reviewtool.web.views.listing import cards_aside, file_list, first_files, review_head
from reviewtool.web.views.rounds import banner_view

routes = Routes()

# More than this many changed cards are fetched with their files, as those come near.
_CARDS_SENT = 6


@routes.get("/")
def page(call: Call) -> Reply:
    board = call.shown if call.has("span") else opening_board(call.board)
    note_sent(call.review, call.board.change)
    return call.render(
        "pages/review.html",
        bars=bars_view(call.live, board),
        banner=banner_view(board, is_lost=call.text("span") not in ("", WHOLE) and not board.span),
        head=review_head(call.live, board),
        files=file_list(board, first_files(call.live, board, call.preferences)),
        aside=cards_aside(call.live, board),
        version=call.board.version,
        storage_key=_storage_key(call),
        static=assets.static_prefix(),
        styles=assets.styles(),
        modules=assets.modules(),
    )


@routes.get("/ui/updates")
def updates(call: Call) -> Reply:
    call.board, delta = call.live.since(call.text("since"))
    board = call.shown
    everything = delta is None
    delta = delta or Delta(files=frozenset([None, *board.change.by_path]), listing=True)
    if board.span:
        delta = _in_span(delta, board)
    changed = [board.placement.cards[id] for id in delta.cards if id in board.placement.cards]
    sent = changed if len(changed) <= _CARDS_SENT else []
    stale = delta.files | {card.slot.file for card in changed[len(sent) :]}
    files = [board.change.by_path[path] for path in stale if path in board.change.by_path]

    swaps = [call.render("bars/all.html", bars=bars_view(call.live, board))]
    swaps.append(call.render("rounds/banner.html", banner=banner_view(board)))
    if board.span:
        swaps.append(call.render("rounds/aside.html", aside=cards_aside(call.live, board)))
    views = [card_view(board, call.live.highlighter, card) for card in sent]
    swaps += [call.render(view.template, card=view) for view in views]
    if None in stale:
        swaps.append(call.render("files/review_head.html", head=review_head(call.live, board)))
    update: dict[str, Any] = {
        "version": board.version,
        "span": board.span.name if board.span else "",
        "swaps": "".join(swaps),
        "stale": [file_id(file.path) for file in files],
        "news": [_told(news, board.whole) for news in delta.news[-20:]],
        **_about_drafts(call),
    }
    if delta.listing:
        update["files"] = call.render("files/list.html", files=file_list(board, {}))
    else:
        entries = [tree.entry(board, file) for file in files]
        update["entries"] = call.render("files/tree_entries.html", entries=entries)
    if everything:
        update["build"] = f"{assets.static_prefix()} {_storage_key(call)}"
    return update


@routes.get("/ui/actions")
def actions(call: Call) -> Reply:
    return call.render("bars/actions.html", bars=bars_view(call.live, call.shown))


@routes.get("/ui/next")
def next_targets(call: Call) -> Reply:
    """What still needs the reviewer: cards, or failing those, files not yet viewed."""
    board = call.shown
    cards = [
        {**jump_target(card), "unread": bool(card.item.unread), "question": bool(card.number)}
        for card in board.placement.cards.values()
        if card.needs_reviewer
    ]
    files = [{"file": file_id(f.path)} for f in board.placement.files if not board.is_viewed(f)]
    score = board.whole.placement.score
    is_complete = bool(score.total) and score.answered == score.total
    return {"targets": cards or files, "complete": is_complete and bool(board.placement.questions)}


def _about_drafts(call: Call) -> dict[str, list[str]]:
    """Answers static/js/stranded.js."""
    board = call.board
    return {
        "stored": [key for key in call.fields.getlist("sent") if is_stored(board.state, key)],
        "gone": [id for id in call.fields.getlist("card") if id not in board.placement.cards],
    }


def _in_span(delta: Delta, board: Board) -> Delta:
    """A verdict or an edit elsewhere can change any of its files, and any card can come or go."""
    is_redrawn = bool(delta.files) or delta.listing or delta.verdict
    cards = board.whole.placement.cards
    touched = (cards[id].slot.file for id in delta.cards if id in cards)
    files = frozenset([None, *(board.change.by_path if is_redrawn else touched)])
    return replace(delta, files=files, listing=is_redrawn)


def _told(news: News, board: Board) -> dict[str, Any]:
    card = board.placement.cards.get(news.card)
    target = card and {**jump_target(card), "reply": news.is_reply}
    return {"text": news.text, "quiet": news.quiet, "target": target}


def _storage_key(call: Call) -> str:
    """Keeps one review's drafts from another's, when both were served on the same port."""
    identity = f"{call.review.store.places.copy} {call.live.meta.get('created_at')}"
    return sha256(identity.encode("utf-8", "replace")).hexdigest()[:12]
