"""Publishing the scorecard to the pull request."""

from reviewtool.base.errors import ReviewError
from reviewtool.web.routes.call import Call, Reply, Routes

routes = Routes()


@routes.get("/ui/publish")
def preview(call: Call) -> Reply:
    from reviewtool.review.reviewer.scorecard import destination, scorecard_comment

    try:
        pull_request = destination(call.review)
        name, obstacle = f"#{pull_request.number} {pull_request.title}", None
    except ReviewError as error:
        name, obstacle = None, str(error)
    earlier = call.board.state.published
    return call.render(
        "sheets/publish.html",
        comment=scorecard_comment(call.board.placement),
        pull_request=name,
        obstacle=obstacle,
        earlier=earlier and (earlier if earlier.startswith("https://") else "#"),
    )


@routes.post("/ui/publish")
def publish(call: Call) -> Reply:
    from reviewtool.review.reviewer.scorecard import publish

    publish(call.review, call.board.placement, call.text("shown"))
    return {"toast": "Published to the pull request"}
