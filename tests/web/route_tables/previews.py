"""Previews and pins."""

from tests.web.bad_values import FILE, NO_FILE

ROUTES = {"GET /ui/pins": ({"file": FILE}, {"file": NO_FILE})}
SHEETS = ["/ui/page-panel"]
TESTED_ELSEWHERE = ["GET /preview/{side}/{span}/{path:path}"]
