"""Routes that show what the user typed to the agent, and delete a message from the review."""

from reviewtool.store.task import editing_task
from reviewtool.web.routes.context import Context, Reply, Routes
from reviewtool.web.views.brief.task import task_view

routes = Routes()


@routes.get("/ui/task")
def task(ctx: Context) -> Reply:
    return ctx.render("brief/task_sheet.html", task=task_view(ctx.page, whole=True))


@routes.post("/ui/remove-message")
def remove_message(ctx: Context) -> None:
    ctx.access.require_judge()
    if data := ctx.review.store.places.data:
        with editing_task(data) as edited:
            edited.remove(ctx.text("id"))
