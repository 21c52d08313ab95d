"""The list of leads, and what the reviewer does with one."""

from reviewtool.base.errors import BadInput
from reviewtool.leads import Lead
from reviewtool.review.reviewer import leads, requests
from reviewtool.review.state.items import RequestItem
from reviewtool.web.findings import leads_known
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.urls import url
from reviewtool.web.views.leads import all_leads

routes = Routes()


@routes.get("/ui/leads")
def listing(call: Call) -> Reply:
    found = all_leads(call.shown)
    count = sum(not lead.is_dismissed for lead in found)
    return call.render("brief/leads.html", leads=found, count=count)


@routes.post("/ui/dismiss-lead")
def dismiss(call: Call) -> Reply:
    lead, on = _lead(call), call.flag("on")
    leads.pin_dismissals(call.review, list(leads_known(call.shown)))
    leads.set_dismissed(call.review, lead, on)
    return {"toast": "Dismissed.", "undo": url("dismiss-lead", key=lead.key)} if on else None


@routes.post("/ui/fix-lead")
def fix(call: Call) -> Reply:
    leads.ask_to_fix(call.review, call.board.change, _lead(call))
    return None


@routes.post("/ui/lead")
def quiz(call: Call) -> Reply:
    id = requests.ask_about_lead(call.review, call.board.change, _lead(call))
    return {"toast": call.review.state().get(id, RequestItem).request.title}


def _lead(call: Call) -> Lead:
    """`found` is the stamp of what the page showed, which the agent may have edited since."""
    key, seen = call.text("key"), call.text("found")
    named = [x for x in leads_known(call.shown) if any(each.key == key for each in x.findings)]
    if not named:
        raise BadInput("That is no longer in the change.")
    dismissed = call.board.state.dismissed_leads
    # Once dismissed, it may be folded with others that were.
    is_retry = call.flag("on") and named[0].is_among(dismissed)
    if lead := next((x for x in named if seen in ("", x.stamp) or is_retry), None):
        return lead
    raise BadInput("That has changed since you saw it. Look again.")
