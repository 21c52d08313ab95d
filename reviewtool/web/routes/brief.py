"""The brief and what it leads to: the commits, and the order of the files."""

from reviewtool.records.fields import digest_of
from reviewtool.review.layout.sections import settle_order
from reviewtool.review.reviewer import leads, verdicts
from reviewtool.web.dom_ids import file_id
from reviewtool.web.findings import leads_known, search_further
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.spans import this_round
from reviewtool.web.views.brief import about_view, brief_view, tour_id
from reviewtool.web.views.files import findings_stamp
from reviewtool.web.views.listing import file_list, order_stamp
from reviewtool.web.views.rounds import banner_view, round_links

routes = Routes()


@routes.get("/ui/findings")
def findings(call: Call) -> Reply:
    """What rests on the whole change, and so can differ for a file that has not changed."""
    board = call.shown
    settle_order(board.whole.change, call.review.store)
    # Finish speaks of the whole change, whose leads say which of them are new this round.
    other = board.whole if board.span else this_round(board)
    is_complete = search_further([board, other] if other else [board])
    if is_complete and leads.dismissed_keys(board.state):
        leads.pin_dismissals(call.review, list(leads_known(board)))
    stamps = ((file.path, findings_stamp(board, file)) for file in board.change.files)
    found = {
        "files": {file_id(path): stamp for path, stamp in stamps if stamp},
        "brief": call.render("rounds/banner.html", banner=banner_view(board))
        if board.span
        else call.render("brief/brief.html", brief=brief_view(call.review, board)),
        "order": order_stamp(board),
        "tour": tour_id(board),
    }
    stamp = digest_of(found)
    return {
        "stamp": stamp,
        "complete": is_complete,
        **(found if stamp != call.text("known") else {}),
    }


@routes.get("/ui/list")
def listing(call: Call) -> Reply:
    return call.render("files/list.html", files=file_list(call.shown, {}))


@routes.post("/ui/order")
def order(call: Call) -> Reply:
    verdicts.set_by_path(call.review, call.flag("by_path"))
    return None


@routes.get("/ui/about")
def about(call: Call) -> Reply:
    return call.render(
        "brief/about.html", about=about_view(call.review), rounds=round_links(call.board)
    )
