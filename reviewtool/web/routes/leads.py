"""Routes that list the warnings about risky edits, dismiss one, or ask the agent to fix one."""

from reviewtool.base.errors import BadInput
from reviewtool.leads import Lead
from reviewtool.review.reviewer import leads
from reviewtool.web.findings import known_leads
from reviewtool.web.routes.context import Context, Reply, Routes
from reviewtool.web.urls import url
from reviewtool.web.views.leads import all_leads

routes = Routes()


@routes.get("/ui/leads")
def listing(ctx: Context) -> Reply:
    found = all_leads(ctx.shown)
    count = sum(not lead.is_dismissed for lead in found)
    return ctx.render("brief/leads.html", leads=found, count=count)


@routes.post("/ui/dismiss-lead")
def dismiss(ctx: Context) -> Reply:
    ctx.access.require_judge()
    lead, on = named_lead(ctx), ctx.flag("on")
    leads.pin_dismissals(ctx.review, list(known_leads(ctx.shown)))
    leads.set_dismissed(ctx.review, lead, on)
    return {"toast": "Dismissed.", "undo": url("dismiss-lead", key=lead.key)} if on else None


@routes.post("/ui/fix-lead")
def fix(ctx: Context) -> None:
    leads.ask_to_fix(ctx.review, ctx.page.change, named_lead(ctx))


def named_lead(ctx: Context) -> Lead:
    """Return the risky-edit warning named in the request. Raise BadInput if it is gone or stale."""
    key, seen = ctx.text("key"), ctx.text("found")
    named = [x for x in known_leads(ctx.shown) if any(each.key == key for each in x.findings)]
    if not named:
        raise BadInput("That is no longer in the change.")
    dismissed = ctx.page.state.dismissed_leads
    # Dismissing a warning can change its hash, so skip the hash check if it is already dismissed.
    is_retry = ctx.flag("on") and named[0].is_among(dismissed)
    if lead := next((x for x in named if seen in ("", x.digest) or is_retry), None):
        return lead
    raise BadInput("That has changed since you saw it. Look again.")
