"""A file's body, and the list of files."""

from tests.web.bad_values import FILE, NO_FILE, NO_NUMBER, NO_SWITCH

ROUTES = {
    "GET /ui/file": (
        {"file": FILE, "side": "new", "line": "8"},
        {"file": ["", *NO_FILE], "side": ["", "both"], "line": NO_NUMBER[1:], "part": NO_NUMBER}
        | {"from": NO_NUMBER, "keep": NO_NUMBER},
    ),
    "GET /ui/file-menu": ({"file": FILE}, {"file": ["", *NO_FILE]}),
    "POST /ui/viewed": (
        {"file": FILE},
        {"file": ["", *NO_FILE], "on": [*NO_SWITCH, "1"]},  # "1" lacks the version that was seen
    ),
    "POST /ui/order": ({"by_path": "1"}, {"by_path": NO_SWITCH}),
}
SHEETS = ["/ui/tree", "/ui/files", "/ui/list", "/ui/findings", "/ui/about", "/ui/leads"]
TESTED_ELSEWHERE = ["GET /ui/image", "POST /ui/dismiss-lead", "POST /ui/fix-lead"]
