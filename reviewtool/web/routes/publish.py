"""Publishing the scorecard to the pull request."""

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.web.routes.call import Call, Reply, Routes

routes = Routes()


@routes.get("/ui/publish")
def sheet(call: Call) -> Reply:
    return call.render("sheets/publish.html")


@routes.get("/ui/publish/preview")
def preview(call: Call) -> Reply:
    from reviewtool.review.reviewer.scorecard import destination, scorecard_comment, verdict_lines

    try:
        found, obstacle = destination(call.review), None
    except ReviewError as error:
        found, obstacle = None, str(error)
    verdict = verdict_lines(call.review, call.board.placement, found.head if found else None)
    earlier = call.board.state.published
    return call.render(
        "sheets/publish_preview.html",
        comment=scorecard_comment(call.board.placement, verdict),
        is_outdated=len(verdict) > 1,
        pull_request=found and f"#{found.number} {found.title}",
        destination=found and found.url,
        obstacle=obstacle,
        earlier=earlier and (earlier if earlier.startswith("https://") else "#"),
    )


@routes.post("/ui/publish")
def publish(call: Call) -> Reply:
    from reviewtool.review.reviewer.scorecard import publish

    if not call.has("destination"):
        raise BadInput("No pull request was shown. Refresh the preview, then publish.")
    publish(call.review, call.board.placement, call.text("shown"), call.text("destination"))
    return {"toast": "Published to the pull request"}
