from hashlib import sha256

from reviewtool.review.agent import replies
from tests.browser.reviewer import button
from tests.browser.views import sheet_view
from tests.support.pictures import png


def views(page, scene):
    body = f"![The form](picture:{sha256(png()).hexdigest()})"
    replies.reply(scene.review, "a1", body, [png()])
    yield from sheet_view(page, "a picture", button(page, "Picture: The form"))
