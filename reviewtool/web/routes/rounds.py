"""What was done for a comment, and asking for a file as it was."""

from reviewtool.base.errors import BadInput
from reviewtool.review.reviewer.restore import ask_to_restore
from reviewtool.review.state.items import CommentItem
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.spans import span_board
from reviewtool.web.views.rounds import done_view

routes = Routes()


@routes.get("/ui/what-changed")
def what_changed(call: Call) -> Reply:
    item = call.board.state.get(call.text("id"), CommentItem)
    board = span_board(call.board, f"done-{item.id}")
    if board is None:
        raise BadInput("It is not known what changed for this comment.")
    own = call.board.locator.locate(item).file
    return call.render("rounds/done.html", done=done_view(board, call.live.highlighter, own))


@routes.post("/ui/restore")
def restore(call: Call) -> Reply:
    number = call.number("round")
    round = next((each for each in call.board.state.rounds if each.number == number), None)
    if round is None or round.given is None:
        raise BadInput(f"Round {number} has no verdict.")
    ask_to_restore(call.review, call.board.change, round, call.file().path)
    return {"toast": "The agent is asked to put it back."}
