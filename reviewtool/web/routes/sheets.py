"""Routes for the dialogs that open over the page, such as the menu, search and Finish."""

from collections.abc import Callable
from typing import get_args

from reviewtool.review.layout.placement import Card
from reviewtool.review.output.markdown import export_markdown
from reviewtool.review.output.presenters import presenter
from reviewtool.review.reviewer import after_approval
from reviewtool.review.reviewer.prompts import RequestNeed, load_library
from reviewtool.review.rounds.spans import changed_since_verdict
from reviewtool.store.conversations import AGENT_NAMES, conversation_of
from reviewtool.store.task import read_task
from reviewtool.web.dom_ids import file_id
from reviewtool.web.routes.context import Context, Reply, Routes
from reviewtool.web.views.agent import queue_lines
from reviewtool.web.views.bars import bars_view
from reviewtool.web.views.brief.brief import line_counts
from reviewtool.web.views.card_links import card_link
from reviewtool.web.views.finish import finish_view
from reviewtool.web.views.rounds import names_of
from reviewtool.web.views.search import search_view
from reviewtool.web.views.status import review_status, status_view
from reviewtool.web.views.waits import asking

routes = Routes()

_FILTERS: dict[str, Callable[[Card], bool]] = {
    "All": lambda card: True,
    "Needs you": lambda card: card.needs_reviewer,
    "Queued": lambda card: bool(card.item.asks),
    "Yours": lambda card: card.item.kind == "comment" and card.item.author == "reviewer",
    "Suggestions": lambda card: presenter(card).family == "suggestion",
    "Questions": lambda card: presenter(card).family == "question",
    "GitHub": lambda card: card.item.kind == "remote",
    "Outdated": lambda card: card.position.freshness == "outdated",
}


@routes.get("/ui/menu")
def menu(ctx: Context) -> Reply:
    return ctx.render(
        "sheets/menu.html",
        bars=bars_view(ctx.shown),
        has_rounds=ctx.page.state.last_judged is not None,
        cards=len(ctx.page.placement.cards),
        can_publish=ctx.page.pull_request.fetched is not None,
        suggest=asking(ctx.page, "suggest"),
        paused=ctx.page.state.paused,
        line_counts=line_counts(ctx.shown),
    )


@routes.get("/ui/view")
def view_settings(ctx: Context) -> Reply:
    return ctx.render("sheets/view.html", by_path=ctx.page.state.by_path)


@routes.get("/ui/prompts")
def prompts(ctx: Context) -> Reply:
    need: RequestNeed = ctx.one_of("need", get_args(RequestNeed))
    library, path = load_library(need), ctx.path()
    return ctx.render(
        "sheets/prompts.html",
        need=need,
        file_id=path and file_id(path),
        prompts=[(prompt.name, prompt.title) for prompt in library.prompts],
        problems=library.problems,
    )


@routes.get("/ui/agent")
def agent(ctx: Context) -> Reply:
    runner, standing = ctx.live.runner, review_status(ctx.page)
    conversation = conversation_of(ctx.review.store.places.data)
    return ctx.render(
        "sheets/agent.html",
        status=status_view(ctx.page, standing),
        standing=standing,
        model_trouble=ctx.page.model_trouble,
        presence=ctx.page.agent,
        can_be_woken=conversation and conversation.can_be_woken,
        has_gone=conversation and conversation.has_gone(),
        agent=conversation and AGENT_NAMES.get(conversation.agent, "The agent"),
        queue=queue_lines(ctx.page),
        model=runner and runner.name,
        is_sample=ctx.page.is_sample,
        instruction=f"Take up the reviewtool review {ctx.review.id}: run `reviewtool serve "
        f"--background --no-open --review {ctx.review.id}`, then `reviewtool watch`.",
    )


@routes.get("/ui/comments")
def comments(ctx: Context) -> Reply:
    chosen = ctx.one_of("show", (*_FILTERS, None)) or "All"
    cards = ctx.page.placement.cards.values()
    lists = {name: [card for card in cards if keep(card)] for name, keep in _FILTERS.items()}
    counts = {name: len(each) for name, each in lists.items() if each or name in ("All", chosen)}
    links = [card_link(ctx.page, card) for card in lists[chosen]]
    return ctx.render("sheets/comments.html", counts=counts, chosen=chosen, links=links)


@routes.get("/ui/search")
def search(ctx: Context) -> Reply:
    view = search_view(ctx.shown.placement, ctx.text("q")[:200])
    return ctx.render("sheets/search.html", search=view)


@routes.get("/ui/finish")
def finish(ctx: Context) -> Reply:
    """Render the verdict dialog, with a warning if the code changed while it was open.

    The `seen` field is a hash of the code from when the dialog first opened.
    """
    page = ctx.page
    seen = ctx.text("seen") or page.digest
    return ctx.render(
        "sheets/finish.html",
        finish=finish_view(page),
        can_publish=page.pull_request.fetched is not None,
        may_judge=ctx.access.may_judge,
        offers_then=after_approval.is_offered(ctx.review),
        then=after_approval.remembered(ctx.review),
        seen=seen,
        stamp=page.digest,
        changed=names_of(ctx.live.changed_since(seen, page.change)) if seen != page.digest else "",
    )


@routes.get("/ui/hand-in")
def hand_in(ctx: Context) -> Reply:
    return ctx.render("sheets/hand_in.html", score=ctx.page.placement.score)


@routes.get("/ui/export")
def export(ctx: Context) -> Reply:
    changed = changed_since_verdict(ctx.review, ctx.page.state, ctx.page.change)
    task = read_task(ctx.review.store.places.data)
    markdown = export_markdown(ctx.page.placement, changed, task=task)
    return ctx.render("sheets/export.html", markdown=markdown)


@routes.get("/ui/shortcuts")
def shortcuts(ctx: Context) -> Reply:
    return ctx.render("sheets/shortcuts.html")
