"""Values that a route must refuse."""

import json

from reviewtool.web.dom_ids import file_id
from tests.support.payments import PAYMENT
from tests.web.page import BOX

FILE = file_id(PAYMENT)
ANCHOR = {"file": PAYMENT, "from_line": 8}
ATTEMPT = {"revision": "1", "attempt": "1"}
NO_NUMBER = ["", "x", "-1", "1.5", "9" * 30]
NO_ID = ["", "nothing", "\0", "é" * 500]
NO_SWITCH = ["0", "false"]
NO_PROSE = ["", " \r\n", "x" * 50_001]
NO_FILE = ["f0000000000", PAYMENT, "../../etc/passwd"]
NO_ANCHOR = ["", "{", "[]", "7", "null", '"text"', "{}", "[" * 5_000]
NO_ANCHOR += [
    json.dumps({**ANCHOR, **fields})
    for fields in (
        {"from_line": 0},
        {"from_line": 999},
        {"to_line": 2},
        {"file": "../outside"},
        {"file": "\ud800"},
        {"side": "both"},
        {"kind": "area"},
        {"kind": "area", "area": BOX},
        {"kind": "text", "from_col": 500, "to_col": 400},
        {"questions": [1]},
    )
]
