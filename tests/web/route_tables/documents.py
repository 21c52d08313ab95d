"""A rendered document's outline and images."""

from reviewtool.web.dom_ids import file_id
from tests.support.payments import NOTES
from tests.web.bad_values import FILE, NO_FILE

ROUTES = {"GET /ui/outline": ({"file": file_id(NOTES)}, {"file": ["", FILE, *NO_FILE]})}
TESTED_ELSEWHERE = ["GET /ui/document-image"]
