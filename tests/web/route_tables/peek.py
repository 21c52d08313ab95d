"""Looking beyond the diff."""

from tests.web.bad_values import NO_NUMBER

ROUTES = {
    "GET /ui/peek": (
        {"path": "README.md", "line": "1"},
        {"path": ["", "nowhere.py", "../README.md"], "line": NO_NUMBER[1:], "part": NO_NUMBER},
    ),
    "GET /ui/peek-name": ({"name": "charge"}, {"name": ["", "a b", "a\nb", "x" * 201]}),
    "GET /ui/peek-text": ({"q": "Shop"}, {"q": ["", " "]}),
}
