"""Routes for the review's page and for its live updates."""

from hashlib import sha256
from typing import Any

from msgspec.structs import replace

from reviewtool.documents import is_document
from reviewtool.pages.address import requested_address
from reviewtool.review.layout.sections import settle_order
from reviewtool.review.reviewer.comments import is_stored
from reviewtool.review.rounds.on_screen import note_sent
from reviewtool.web import assets
from reviewtool.web.delta import Announcement, Delta
from reviewtool.web.dom_ids import file_id
from reviewtool.web.page_state import PageState
from reviewtool.web.routes.context import Context, Reply, Routes
from reviewtool.web.spans import WHOLE, opening_page
from reviewtool.web.views import tree
from reviewtool.web.views.bars import bars_view
from reviewtool.web.views.card_links import jump_target
from reviewtool.web.views.cards.card import card_view
from reviewtool.web.views.file_list import cards_aside, file_list, review_head
from reviewtool.web.views.first_files import first_files
from reviewtool.web.views.rounds import banner_view

routes = Routes()

# The most comments and questions in one live update. With more, the page refetches their files.
_CARDS_SENT = 6


@routes.get("/")
def review_page(ctx: Context) -> Reply:
    page = ctx.shown if ctx.has("span") else opening_page(ctx.page)
    note_sent(ctx.review, ctx.page.change)
    settle_order(ctx.page.change, ctx.review.store)
    is_plain = ctx.review.target.kind == "plain"
    return ctx.render(
        "pages/review.html",
        files=file_list(page, first_files(page, ctx.preferences)),
        bars=bars_view(page),
        head=review_head(page),
        static=assets.static_prefix(),
        styles=assets.styles("css/review.css"),
        banner=banner_view(page, is_lost=ctx.text("span") not in ("", WHOLE) and not page.span),
        aside=cards_aside(page),
        version=ctx.page.version,
        **_page_offer(ctx),
        is_paired=ctx.access.is_paired,
        is_plan=is_plain and all(is_document(file.path) for file in page.change.files),
        storage_key=_storage_key(ctx),
        modules=assets.modules("js/main.js", *["inbox/way-back.js"] * ctx.access.is_paired),
    )


@routes.get("/ui/updates")
def updates(ctx: Context) -> Reply:
    current, delta = ctx.live.since(ctx.text("since"))
    ctx.page = ctx.permitted(current)
    page = ctx.shown
    everything = delta is None
    delta = delta or Delta(files=frozenset([None, *page.change.by_path]), listing=True)
    if page.span:
        delta = _in_span(delta, page)
    changed = [page.placement.cards[id] for id in delta.cards if id in page.placement.cards]
    sent = changed if len(changed) <= _CARDS_SENT else []
    stale = delta.files | {card.slot.file for card in changed[len(sent) :]}
    files = [page.change.by_path[path] for path in stale if path in page.change.by_path]

    bars = bars_view(page)
    swaps = [ctx.render("bars/all.html", bars=bars)]
    swaps.append(ctx.render("rounds/banner.html", banner=banner_view(page)))
    swaps.append(ctx.render("live/offer.html", **_page_offer(ctx)))
    if page.span:
        swaps.append(ctx.render("rounds/aside.html", aside=cards_aside(page)))
    views = [card_view(page, card) for card in sent]
    swaps += [ctx.render(view.template, card=view) for view in views]
    if None in stale:
        swaps.append(ctx.render("files/review_head.html", head=review_head(page)))
    update: dict[str, Any] = {
        "version": page.version,
        "span": page.span_name,
        "is_read_only": bars.standing.is_read_only,
        "swaps": "".join(swaps),
        "stale": [file_id(file.path) for file in files],
        "news": [_told(news, page.whole) for news in delta.news[-20:]],
        **_about_drafts(ctx),
    }
    if delta.listing:
        update["files"] = ctx.render("files/list.html", files=file_list(page, {}))
    else:
        entries = [tree.entry(page, file) for file in files]
        update["entries"] = ctx.render("files/tree_entries.html", entries=entries)
    if everything:
        update["build"] = f"{assets.static_prefix()} {_storage_key(ctx)}"
    return update


@routes.get("/ui/actions")
def actions(ctx: Context) -> Reply:
    return ctx.render("bars/actions.html", bars=bars_view(ctx.shown))


@routes.get("/ui/next")
def next_targets(ctx: Context) -> Reply:
    """Lists the Next button's targets: items that await the reviewer, or else unviewed files."""
    page = ctx.shown
    cards = [
        {**jump_target(card), "unread": bool(card.item.unread), "question": bool(card.number)}
        for card in page.placement.cards.values()
        if card.needs_reviewer
    ]
    files = [{"file": file_id(f.path)} for f in page.placement.files if not page.is_viewed(f)]
    score = page.whole.placement.score
    is_complete = bool(score.total) and score.answered == score.total
    return {"targets": cards or files, "complete": is_complete and bool(page.placement.questions)}


def _page_offer(ctx: Context) -> dict[str, Any]:
    site, requested = ctx.access.live_page, requested_address(ctx.review.store.folder)
    return {
        "live_page": site,
        "requested": None if site and site.address == requested else requested,
    }


def _about_drafts(ctx: Context) -> dict[str, list[str]]:
    """Tells the browser which drafts were saved, and which belong to a comment that is gone."""
    page = ctx.page
    return {
        "stored": [key for key in ctx.fields.getlist("sent") if is_stored(page.state, key)],
        "gone": [id for id in ctx.fields.getlist("card") if id not in page.placement.cards],
    }


def _in_span(delta: Delta, page: PageState) -> Delta:
    """Adapts an update for a page that shows one round or commit: an edit redraws all its files."""
    is_redrawn = bool(delta.files) or delta.listing or delta.verdict
    cards = page.whole.placement.cards
    touched = (cards[id].slot.file for id in delta.cards if id in cards)
    files = frozenset([None, *(page.change.by_path if is_redrawn else touched)])
    return replace(delta, files=files, listing=is_redrawn)


def _told(news: Announcement, page: PageState) -> dict[str, Any]:
    card = page.placement.cards.get(news.card)
    target = card and {**jump_target(card), "reply": news.is_reply}
    return {
        "text": news.text,
        "quiet": news.quiet,
        "quiet_in_view": news.quiet_in_view,
        "target": target,
    }


def _storage_key(ctx: Context) -> str:
    """A prefix for this review's drafts in localStorage, which all reviews share."""
    identity = f"{ctx.review.store.places.path} {ctx.live.meta.get('created_at')}"
    return sha256(identity.encode("utf-8", "replace")).hexdigest()[:12]
