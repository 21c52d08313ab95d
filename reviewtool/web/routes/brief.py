"""Routes for the summary at the top of the page, the commit list, and the order of the files."""

from reviewtool.records.fields import digest_of
from reviewtool.review.layout.sections import settle_order
from reviewtool.review.reviewer import leads, verdicts
from reviewtool.web.dom_ids import file_id
from reviewtool.web.findings import known_leads, search_further
from reviewtool.web.routes.context import Context, Reply, Routes
from reviewtool.web.spans import this_round
from reviewtool.web.views.brief.brief import about_view, brief_view, tour_id
from reviewtool.web.views.file_list import file_list, order_digest
from reviewtool.web.views.files import findings_digest
from reviewtool.web.views.rounds import banner_view, round_links

routes = Routes()


@routes.get("/ui/findings")
def findings(ctx: Context) -> Reply:
    """Continue the slow search for moved code and risky edits, and return the results so far.

    The browser polls until `complete` is true, and refetches each file whose hash has changed.
    """
    page = ctx.shown
    settle_order(page.whole.change, ctx.review.store)
    # Search the whole change and the latest round's diff, to tell which warnings are new.
    other = page.whole if page.span else this_round(page)
    is_complete = search_further([page, other] if other else [page])
    if is_complete and leads.dismissed_keys(page.state):
        leads.pin_dismissals(ctx.review, list(known_leads(page)))
    digests = ((file.path, findings_digest(page, file)) for file in page.change.files)
    found = {
        "files": {file_id(path): digest for path, digest in digests if digest},
        "brief": ctx.render("rounds/banner.html", banner=banner_view(page))
        if page.span
        else ctx.render("brief/brief.html", brief=brief_view(page)),
        "order": order_digest(page),
        "tour": tour_id(page),
    }
    digest = digest_of(found)
    return {
        "stamp": digest,
        "complete": is_complete,
        **(found if digest != ctx.text("known") else {}),
    }


@routes.get("/ui/list")
def listing(ctx: Context) -> Reply:
    return ctx.render("files/list.html", files=file_list(ctx.shown, {}))


@routes.post("/ui/order")
def order(ctx: Context) -> None:
    verdicts.set_by_path(ctx.review, ctx.flag("by_path"))


@routes.get("/ui/about")
def about(ctx: Context) -> Reply:
    return ctx.render(
        "brief/about.html", about=about_view(ctx.review), rounds=round_links(ctx.page)
    )
