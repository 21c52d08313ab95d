"""Routes for a Markdown file's or notebook's outline, and the unchanged images that it embeds."""

from reviewtool.base.errors import BadInput
from reviewtool.diff.change import image_type_of
from reviewtool.documents import Unrenderable, is_document
from reviewtool.web.routes.context import Context, Reply, Routes, image_response
from reviewtool.web.views.documents.outline import outline_links
from reviewtool.web.views.documents.rendering import comparison_of
from reviewtool.web.views.tree import file_label

routes = Routes()


@routes.get("/ui/outline")
def outline(ctx: Context) -> Reply:
    file = ctx.file()
    if not is_document(file.path):
        raise BadInput("Only a Markdown file or a notebook has an outline.")
    try:
        links = outline_links(comparison_of(ctx.shown.change, file), file.path)
    except Unrenderable as reason:
        raise BadInput(f"This file has no outline, since {reason}.") from None
    return ctx.render("documents/outline.html", file=file_label(ctx.shown, file), links=links)


@routes.get("/ui/document-image")
def document_image(ctx: Context) -> Reply:
    path = ctx.text("path")
    media_type = image_type_of(path)
    data = ctx.shown.change.contents.peek_data(path) if media_type else None
    if data is None or media_type is None:
        raise BadInput("That is not an image that can be shown.")
    return image_response(data, media_type)
