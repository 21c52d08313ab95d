"""A pull request's threads, checks and Publish sheet."""

from tests.web.bad_values import NO_ID, NO_SWITCH

ROUTES = {
    "GET /ui/publish": ({}, {"scorecard": NO_SWITCH}),
    "POST /ui/thread/send": (None, {"id": NO_ID}),
    "POST /ui/thread/reply": (None, {"id": NO_ID}),
    "POST /ui/thread/resolve": (None, {"id": NO_ID}),
}
SHEETS = ["/ui/publish/preview"]
TESTED_ELSEWHERE = ["GET /ui/checks", "POST /ui/publish"]
