"""Routes that show recorded test runs and ask the agent for more. The server runs nothing."""

from reviewtool.base.errors import BadInput
from reviewtool.review.reviewer import runs
from reviewtool.review.runs.evidence import CheckedRun
from reviewtool.web.routes.context import Context, Reply, Routes
from reviewtool.web.views.place_links import place_link
from reviewtool.web.views.run_details import run_details
from reviewtool.web.views.runs import not_run_in

routes = Routes()
_MOST_LISTED = 200


@routes.get("/ui/run")
def details(ctx: Context) -> Reply:
    return ctx.render("runs/sheet.html", run=run_details(ctx.page, _run(ctx)))


@routes.post("/ui/run-again")
def run_again(ctx: Context) -> None:
    runs.ask_to_rerun(ctx.review, ctx.page.change, _run(ctx).run)


@routes.get("/ui/not-run")
def not_run(ctx: Context) -> Reply:
    evidence, change = ctx.page.evidence, ctx.page.change
    ranges = [each for lines in evidence.not_run.values() for each in lines]
    listed = [
        (place_link(change, x.file, "new", x.from_line), x.size) for x in ranges[:_MOST_LISTED]
    ]
    unmeasured = [place_link(change, path, "new", None) for path in evidence.unmeasured]
    return ctx.render(
        "runs/not_run.html",
        ranges=listed,
        unmeasured=unmeasured[:_MOST_LISTED],
        unlisted=len(ranges[_MOST_LISTED:]) + len(unmeasured[_MOST_LISTED:]),
    )


@routes.post("/ui/ask-for-test")
def ask_for_test(ctx: Context) -> Reply:
    path, seen = ctx.file().path, (ctx.text("version"), ctx.number("line"))
    file = ctx.page.change.by_path.get(path)
    for note in not_run_in(ctx.page, file) if file else ():
        if file and (note.version, note.first) == seen:
            runs.ask_for_test(ctx.review, ctx.page.change, file, note.first, note.last)
            return None
    raise BadInput("That has changed since you saw it. Look again.")


def _run(ctx: Context) -> CheckedRun:
    if checked := ctx.page.evidence.find(ctx.text("id")):
        return checked
    raise BadInput("This review has no such run.")
