NO_PICTURE = ["", "0" * 64, "../review.json"]

ROUTES = {
    "GET /ui/picture": (None, {"digest": NO_PICTURE}),
    "GET /ui/picture-sheet": (None, {"digest": NO_PICTURE}),
    "POST /ui/picture-comment": (None, {"digest": NO_PICTURE}),
    "POST /ui/attach": ({"data": "R0lGODlh"}, {"data": ["", "é", "not base64", "PHN2Zz4="]}),
}
