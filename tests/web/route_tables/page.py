"""The page, its bars and its sheets."""

import json

from tests.web.bad_values import (
    ANCHOR,
    FILE,
    NO_ANCHOR,
    NO_FILE,
    NO_ID,
    NO_NUMBER,
    NO_PROSE,
    NO_SWITCH,
)

ROUTES = {
    "GET /ui/prompts": ({"need": "quiz"}, {"need": ["", "grade"], "file": NO_FILE}),
    "GET /ui/comments": ({}, {"show": ["Nothing"]}),
    "POST /ui/seen": ({"id": "c1", "seq": "1"}, {"id": NO_ID, "seq": NO_NUMBER}),
    "POST /ui/mark-image": ({"file": FILE, "side": "new"}, {"file": NO_FILE, "side": ["", "both"]}),
    "POST /ui/job": (None, {"id": NO_ID, "do": ["x"]}),
    "POST /ui/comment": (
        {"anchor": json.dumps(ANCHOR), "body": "Why?"},
        {"anchor": NO_ANCHOR, "body": NO_PROSE},
    ),
    "POST /ui/pause": ({"on": "1"}, {"on": NO_SWITCH}),
    "POST /ui/finish": ({"verdict": "approved"}, {"verdict": ["accepted"]}),
}
SHEETS = [
    "/",
    "/ui/updates",
    "/ui/actions",
    "/ui/next",
    "/ui/menu",
    "/ui/view",
    "/ui/agent",
    "/ui/search",
    "/ui/finish",
    "/ui/export",
    "/ui/hand-in",
    "/ui/shortcuts",
]
TESTED_ELSEWHERE = [
    "GET /events",
    "GET /ui/feedback",
    "POST /ui/feedback/download",
    "POST /ui/feedback/send",
]
