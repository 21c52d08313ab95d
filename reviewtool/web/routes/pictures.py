"""Routes for pictures in comments: showing one, uploading one, and commenting on an area of one."""

from base64 import b64decode
from hashlib import sha256

from reviewtool.anchors.anchor import Anchor, Area
from reviewtool.base.errors import BadInput
from reviewtool.records.pictures import KINDS, Picture, picture_format
from reviewtool.review.reviewer import comments
from reviewtool.web.dom_ids import card_id
from reviewtool.web.routes.context import Context, Reply, Routes, image_response

routes = Routes()


@routes.get("/ui/picture")
def picture(ctx: Context) -> Reply:
    data, format = _stored(ctx)
    return image_response(data, f"image/{format}")


@routes.get("/ui/picture-sheet")
def picture_sheet(ctx: Context) -> Reply:
    _stored(ctx)
    return ctx.render("sheets/picture.html", digest=ctx.text("digest"))


@routes.post("/ui/attach")
def attach(ctx: Context) -> Reply:
    """Store an uploaded picture and return Markdown that embeds it. Starlette limits its size."""
    try:
        data = b64decode(ctx.text("data"), altchars="-_", validate=True)
    except ValueError:
        data = b""
    if picture_format(data) is None:
        raise BadInput(f"That is not a {KINDS} image.")
    with ctx.review.writing() as writer:
        writer.keep(data)
    return {"markdown": str(Picture("Picture", sha256(data).hexdigest()))}


@routes.post("/ui/picture-comment")
def picture_comment(ctx: Context) -> Reply:
    """Add a comment on the whole change that embeds a stored picture and any area marked on it."""
    _stored(ctx)
    if not ctx.text("body").strip():
        raise BadInput("The text must not be blank.")
    area = ctx.json("area", Area, "area") if ctx.has("area") else None
    marked = Picture("The marked area" if area else "Picture", ctx.text("digest"), area)
    body, key = f"{ctx.text('body')}\n\n{marked}", ctx.send_key
    id = comments.add_comment(ctx.review, ctx.page.change, Anchor(kind="file"), body, key)
    return {"jump": {"card": card_id(id)}}


def _stored(ctx: Context) -> tuple[bytes, str]:
    data = ctx.review.store.load_bytes(ctx.text("digest")) or b""
    if (format := picture_format(data)) is None:
        raise BadInput("This review has no such picture.")
    return data, format
