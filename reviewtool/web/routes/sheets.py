"""What opens over the page: lists, menus and dialogs."""

from collections.abc import Callable
from typing import get_args

from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.review.reviewer.prompts import RequestNeed, load_library
from reviewtool.review.rounds.spans import changed_since_verdict
from reviewtool.web.dom_ids import file_id
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.views.bars import bars_view
from reviewtool.web.views.links import card_link
from reviewtool.web.views.rounds import names_of
from reviewtool.web.views.status import standing_of, status_view
from reviewtool.web.views.waits import asking

routes = Routes()

_FILTERS: dict[str, Callable[[Card], bool]] = {
    "All": lambda card: True,
    "Needs you": lambda card: card.needs_reviewer,
    "Queued": lambda card: bool(card.item.asks),
    "Yours": lambda card: card.item.kind == "comment" and card.item.author == "reviewer",
    "Suggestions": lambda card: presenter(card).family == "suggestion",
    "Questions": lambda card: presenter(card).family == "question",
    "Outdated": lambda card: card.position.freshness == "outdated",
}


@routes.get("/ui/menu")
def menu(call: Call) -> Reply:
    return call.render(
        "sheets/menu.html",
        bars=bars_view(call.live, call.shown),
        has_rounds=call.board.state.last_judged is not None,
        cards=len(call.board.placement.cards),
        suggest=asking(call.board, "suggest"),
        paused=call.board.state.paused,
    )


@routes.get("/ui/view")
def view_settings(call: Call) -> Reply:
    return call.render("sheets/view.html", by_path=call.board.state.by_path)


@routes.get("/ui/prompts")
def prompts(call: Call) -> Reply:
    need: RequestNeed = call.one_of("need", get_args(RequestNeed))
    library, path = load_library(need), call.path()
    return call.render(
        "sheets/prompts.html",
        need=need,
        file_id=path and file_id(path),
        prompts=[(prompt.name, prompt.title) for prompt in library.prompts],
        problems=library.problems,
    )


@routes.get("/ui/agent")
def agent(call: Call) -> Reply:
    from reviewtool.web.views.agent import queue_lines

    runner, standing = call.live.runner, standing_of(call.live, call.board)
    return call.render(
        "sheets/agent.html",
        status=status_view(call.live, call.board, standing),
        standing=standing,
        model_trouble=call.board.model_trouble,
        presence=call.board.agent,
        queue=queue_lines(call.board),
        model=runner and runner.name,
        is_sample=call.live.is_sample,
        instruction=f"Run `reviewtool watch --review {call.review.id}`, handle what it returns, "
        "and repeat until the review is finished.",
    )


@routes.get("/ui/comments")
def comments(call: Call) -> Reply:
    chosen = call.one_of("show", (*_FILTERS, None)) or "All"
    cards = call.board.placement.cards.values()
    lists = {name: [card for card in cards if keep(card)] for name, keep in _FILTERS.items()}
    counts = {name: len(each) for name, each in lists.items() if each or name in ("All", chosen)}
    links = [card_link(call.board, card) for card in lists[chosen]]
    return call.render("sheets/comments.html", counts=counts, chosen=chosen, links=links)


@routes.get("/ui/search")
def search(call: Call) -> Reply:
    from reviewtool.web.views.search import search_view

    view = search_view(call.shown.placement, call.text("q")[:200])
    return call.render("sheets/search.html", search=view)


@routes.get("/ui/finish")
def finish(call: Call) -> Reply:
    """The sheet keeps the stamp that it was opened at, and says so if the code moves on."""
    from reviewtool.web.views.finish import finish_view

    board = call.board
    seen = call.text("seen") or board.stamp
    return call.render(
        "sheets/finish.html",
        finish=finish_view(board),
        seen=seen,
        stamp=board.stamp,
        changed=names_of(call.live.changed_since(seen, board.change))
        if seen != board.stamp
        else "",
    )


@routes.get("/ui/hand-in")
def hand_in(call: Call) -> Reply:
    return call.render("sheets/hand_in.html", score=call.board.placement.score)


@routes.get("/ui/export")
def export(call: Call) -> Reply:
    from reviewtool.review.output.markdown import export_markdown

    changed = changed_since_verdict(call.review, call.board.state, call.board.change)
    return call.render(
        "sheets/export.html", markdown=export_markdown(call.board.placement, changed)
    )


@routes.get("/ui/shortcuts")
def shortcuts(call: Call) -> Reply:
    return call.render("sheets/shortcuts.html")
