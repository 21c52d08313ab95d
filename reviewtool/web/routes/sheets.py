"""What opens over the page: lists, menus and dialogs."""

from collections.abc import Callable
from itertools import islice
from typing import get_args

from reviewtool.base.errors import ReviewError
from reviewtool.diff.search import search as find
from reviewtool.review.layout.placement import Card
from reviewtool.review.layout.scores import quiz_score, scores_by_probe
from reviewtool.review.reviewer.prompts import RequestNeed, load_library
from reviewtool.review.reviewer.requests import missed_questions
from reviewtool.review.state.items import SuggestionItem
from reviewtool.review.state.queue import queue
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.views import tree
from reviewtool.web.views.code import line_html

routes = Routes()

_MATCHES = 200
_BEFORE_MATCH = 24
_FILTERS: dict[str, Callable[[Card], bool]] = {
    "All": lambda card: True,
    "Needs you": lambda card: card.needs_reviewer,
    "Queued": lambda card: bool(card.item.asks),
    "Comments": lambda card: card.item.kind in ("comment", "request"),
    "Suggestions": lambda card: card.item.kind == "suggestion",
    "Questions": lambda card: card.item.kind == "question",
    "Outdated": lambda card: card.position.freshness == "outdated",
}


@routes.get("/ui/tree")
def file_tree(call: Call) -> Reply:
    return call.render("partials/tree.html", root=tree.root_folder(call.board))


@routes.get("/ui/files")
def files(call: Call) -> Reply:
    return call.render("sheets/files.html", root=tree.root_folder(call.board))


@routes.get("/ui/menu")
def menu(call: Call) -> Reply:
    return call.render("sheets/menu.html")


@routes.get("/ui/file-menu")
def file_menu(call: Call) -> Reply:
    return call.render("sheets/file_menu.html", file=call.file())


@routes.get("/ui/prompts")
def prompts(call: Call) -> Reply:
    need: RequestNeed = call.one_of("need", get_args(RequestNeed))
    return call.render(
        "sheets/prompts.html", need=need, path=call.path(), library=load_library(need)
    )


@routes.get("/ui/agent")
def agent(call: Call) -> Reply:
    runner = call.live.runner
    return call.render(
        "sheets/agent.html", queue=queue(call.board.state), model=runner and runner.name
    )


@routes.get("/ui/overview")
def overview(call: Call) -> Reply:
    from reviewtool.leads import RULE_TITLES, find_leads
    from reviewtool.review.layout.coverage import questions_by_file, uncovered_leads

    placement, locator = call.board.placement, call.board.locator
    return call.render(
        "sheets/overview.html",
        by_probe=scores_by_probe(placement.counted),
        missed=len(missed_questions(placement)),
        totals={
            id: quiz_score(quiz, locator).total for id, quiz in placement.state.quizzes.items()
        },
        leads=uncovered_leads(placement),
        has_leads=bool(find_leads(placement.change)),
        rule_titles=RULE_TITLES,
        is_asked=lambda lead: any(each.is_about(lead) for each in placement.state.requests),
        covered=questions_by_file(placement),
    )


@routes.get("/ui/annotations")
def annotations(call: Call) -> Reply:
    chosen = call.one_of("show", (*_FILTERS, None)) or "All"
    cards = call.board.placement.cards.values()
    lists = {name: [card for card in cards if keep(card)] for name, keep in _FILTERS.items()}
    return call.render("sheets/annotations.html", lists=lists, chosen=chosen)


@routes.get("/ui/search")
def search(call: Call) -> Reply:
    query = call.text("q")[:200]
    matches = (
        list(islice(find(call.board.change.files, query), _MATCHES + 1)) if query.strip() else []
    )
    excerpts = []
    for match in matches[:_MATCHES]:
        text = match.line.text if match.line else match.file.path
        start = min(match.start, max(match.start - _BEFORE_MATCH, len(text) - len(text.lstrip())))
        span = (match.start - start, match.end - start, "quoted")
        excerpts.append((match, line_html(text[start : match.end + 100], None, [span])))
    return call.render(
        "sheets/search.html", query=query, excerpts=excerpts, more=len(matches) > _MATCHES
    )


@routes.get("/ui/finish")
def finish(call: Call) -> Reply:
    board = call.board
    return call.render(
        "sheets/finish.html",
        waiting=[card for card in board.placement.cards.values() if card.needs_reviewer],
        unapplied=[
            each
            for each in board.state.all(SuggestionItem)
            if each.status in ("accepted", "undoing")
        ],
    )


@routes.get("/ui/export")
def export(call: Call) -> Reply:
    from reviewtool.review.output.markdown import export_markdown

    return call.render("sheets/export.html", markdown=export_markdown(call.board.placement))


@routes.get("/ui/publish")
def publish(call: Call) -> Reply:
    from reviewtool.review.reviewer.scorecard import destination, scorecard_comment

    try:
        pull_request, obstacle = destination(call.review), None
    except ReviewError as error:
        pull_request, obstacle = None, str(error)
    comment = scorecard_comment(call.board.placement)
    return call.render(
        "sheets/publish.html", comment=comment, pull_request=pull_request, obstacle=obstacle
    )


@routes.get("/ui/shortcuts")
def shortcuts(call: Call) -> Reply:
    return call.render("sheets/shortcuts.html")
