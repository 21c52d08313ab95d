"""The page, its bars and its sheets."""

import json

from tests.web.bad_values import (
    ANCHOR,
    NO_ANCHOR,
    NO_FILE,
    NO_ID,
    NO_PROSE,
    NO_SWITCH,
)

ROUTES = {
    "GET /ui/prompts": ({"need": "quiz"}, {"need": ["", "grade"], "file": NO_FILE}),
    "GET /ui/annotations": ({}, {"show": ["Nothing"]}),
    "POST /ui/publish": (None, {"shown": ["", "Full marks"]}),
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
    "/ui/agent",
    "/ui/search",
    "/ui/finish",
    "/ui/export",
    "/ui/publish",
    "/ui/shortcuts",
]
TESTED_ELSEWHERE = [
    "GET /events",
    "GET /ui/feedback",
    "POST /ui/feedback/download",
    "POST /ui/feedback/send",
]
