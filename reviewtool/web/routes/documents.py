"""A rendered document's outline, and the images that it shows from outside the change."""

from starlette.responses import Response

from reviewtool.base.errors import BadInput
from reviewtool.diff.change import image_type_of
from reviewtool.documents import Unrenderable, is_document
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.routes.files import IMAGE_POLICY
from reviewtool.web.views.documents.outline import outline_links
from reviewtool.web.views.documents.rendering import comparison_of
from reviewtool.web.views.tree import file_label

routes = Routes()


@routes.get("/ui/outline")
def outline(call: Call) -> Reply:
    file = call.file()
    if not is_document(file.path):
        raise BadInput("Only a Markdown file or a notebook has an outline.")
    try:
        links = outline_links(comparison_of(call.shown.change, file), file.path)
    except Unrenderable as reason:
        raise BadInput(f"This file has no outline, since {reason}.") from None
    return call.render("documents/outline.html", file=file_label(call.shown, file), links=links)


@routes.get("/ui/document-image")
def document_image(call: Call) -> Reply:
    path = call.text("path")
    media_type = image_type_of(path)
    data = call.shown.change.contents.peek_data(path) if media_type else None
    if data is None:
        raise BadInput("That is not an image that can be shown.")
    return Response(data, media_type=media_type, headers={"Content-Security-Policy": IMAGE_POLICY})
