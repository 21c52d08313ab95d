"""Cards and the quiz."""

from tests.web.bad_values import ATTEMPT, FILE, NO_FILE, NO_ID, NO_NUMBER, NO_PROSE, NO_SWITCH

ROUTES = {
    "POST /ui/request": (
        {"need": "quiz"},
        {"need": ["", "grade"], "file": NO_FILE, "prompt": ["../default"]},
    ),
    "POST /ui/rewrite": (
        {"id": "z1:q1", "how": "harder"},
        {"id": [*NO_ID, "c1"], "how": ["", "x"]},
    ),
    "POST /ui/focus": ({"file": FILE}, {"file": ["", *NO_FILE]}),
    "POST /ui/lead": (None, {"key": ["", "nothing"]}),
    "POST /ui/missed": (None, {"id": [""]}),
    "POST /ui/answer": (
        {"id": "z1:q1", **ATTEMPT, "position": "0"},
        {"id": [*NO_ID, "z1", "z1:q2"], "position": [*NO_NUMBER, "3"], "confidence": ["very"]}
        | {"anchor": ["x", "[]", '{"kind": "file"}']}
        | {"revision": [*NO_NUMBER, "2"], "attempt": [*NO_NUMBER, "0", "2"]},
    ),
    "POST /ui/self-grade": (
        {"id": "z1:q2", **ATTEMPT, "met": "0"},
        {"id": [*NO_ID, "z1:q1"], "met": [*NO_NUMBER, "2"], "attempt": ["2"], "revision": ["2"]},
    ),
    "POST /ui/dispute": (None, {"id": [*NO_ID, "c1"]}),
    "POST /ui/object": (None, {"id": [*NO_ID, "c1", "z1:q1"]}),
    "POST /ui/explain": ({"text": "It retries."}, {"text": NO_PROSE}),
    "POST /ui/retake": ({"id": "z1:q1"}, {"id": [*NO_ID[1:], "c1"]}),
    "POST /ui/exam": ({"on": "1"}, {"on": NO_SWITCH}),
    "POST /ui/put-away": ({"id": "z1", "on": "1"}, {"id": [*NO_ID, "z1:q1"], "on": NO_SWITCH}),
    "POST /ui/undrawable": ({"id": "z1:q1"}, {"id": [*NO_ID, "c1"]}),
    "POST /ui/edit": (
        {"id": "c1", "body": "Why?", "revision": "3"},
        {"id": [*NO_ID, "s1"], "body": NO_PROSE, "revision": [*NO_NUMBER, "999"]},
    ),
    "POST /ui/reply": ({"id": "c1", "body": "Why?"}, {"id": [*NO_ID, "z1"], "body": NO_PROSE}),
    "POST /ui/resolve": ({"id": "c1", "on": "1"}, {"id": [*NO_ID, "s1"], "on": NO_SWITCH}),
    "POST /ui/delete": ({"id": "c1", "on": "1"}, {"id": [*NO_ID, "s1"], "on": NO_SWITCH}),
    "POST /ui/decide": (
        {"id": "s1", "revision": "1", "verdict": "accepted"},
        {"id": [*NO_ID, "c1"], "revision": [*NO_NUMBER, "2"], "verdict": ["approved"]},
    ),
}
SHEETS = ["/ui/overview", "/ui/explain"]
TESTED_ELSEWHERE = ["POST /ui/hand-in"]
