"""Routes for the panel that shows an HTML preview or a live site, and for its pinned comments."""

import re
from typing import Any

from reviewtool.anchors.relocation import line_map
from reviewtool.anchors.sides import citable_text
from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Text
from reviewtool.review.layout.locator import Locator
from reviewtool.review.layout.placement import Card
from reviewtool.review.output.presenters import presenter
from reviewtool.web import assets
from reviewtool.web.access import Forbidden
from reviewtool.web.page_state import review_digest
from reviewtool.web.routes.context import Context, Reply, Routes
from reviewtool.web.spans import span_page
from reviewtool.web.views.card_links import jump_target
from reviewtool.web.views.diff.rows import SIDES

routes = Routes()

# The fields that locate a comment's element. The untrusted page in the iframe gets no others.
_PLACE = {"selector", "text", "area", "landmarks"}
_TAG = re.compile(r"<[\w-]+")


@routes.get("/ui/page-panel")
def panel(ctx: Context) -> Reply:
    return ctx.render("live/panel.html", styles=assets.styles("pages/panel.css"))


@routes.get("/ui/pins")
def pins(ctx: Context) -> Reply:
    """Lists the comments pinned on a previewed file, or on the live site if no file is named."""
    page, file = ctx.shown, ctx.file() if ctx.has("file") else None
    if file:
        cards = [c for c in page.placement.by_file.get(file.path, ()) if c.slot.line]
    else:
        cards = [
            c for c in page.whole.placement.cards.values() if c.position.stamp.kind == "region"
        ]
    paths = file and {"old": file.old_path or file.path, "new": file.path}
    return {
        "pins": [_pin(card, page.placement.locator) for card in cards if not card.item.withdrawn],
        "paths": file and paths and {side: paths[side] for side in SIDES if file.can_show(side)},
        "stamp": review_digest(page.state, page.change),
    }


def _pin(card: Card, locator: Locator) -> dict[str, Any]:
    presented, position = presenter(card), card.position
    return {
        **jump_target(card),
        "name": presented.name,
        "number": card.number,
        "is_resolved": presented.state == "resolved",
        "url": position.stamp.url,
        "side": position.side,
        "place": _place(card, locator),
    }


def _place(card: Card, locator: Locator) -> dict[str, Any]:
    position, stamp = card.position, card.position.stamp
    if stamp.kind == "region":
        return stamp.model_dump(include=_PLACE, exclude_none=True)
    if position.is_inline:
        return {"lines": f"{position.from_line} {position.to_line}"}
    origin = locator.load_snapshot(stamp.snapshot or "")
    file = locator.change.by_path.get(card.slot.file or "")
    today = file and citable_text(locator.change, file, stamp.side)
    line = origin and today and stamp.from_line and _edited_tag(origin, stamp.from_line, today)
    return {"lines": str(line or 0)}  # line 0 matches no element, so no pin is drawn


def _edited_tag(origin: Text, line: int, today: Text) -> int | None:
    """Maps the `line` of an HTML tag in `origin` to `today`. Returns None if gone or ambiguous."""
    mapping = line_map(origin, today)
    if (kept := mapping.new_index(line - 1)) is not None:
        return kept + 1
    if not (name := _TAG.findall(origin.lines[line - 1])[:1]):
        return None
    edit = map(range, mapping.boundary_before(line - 1), mapping.boundary_after(line - 1))
    before, after = (
        [n + 1 for n in lines if _TAG.findall(text.lines[n])[:1] == name]
        for text, lines in zip((origin, today), edit, strict=True)
    )
    return after[0] if len(before) == len(after) == 1 else None


@routes.get("/preview/{side}/{span}/{path:path}")
def preview_file(ctx: Context) -> Reply:
    from reviewtool.pages.preview import preview

    # A previewed page can read its own URL, so never serve it under one with the session secret.
    if not ctx.access.is_preview:
        raise Forbidden("A preview opens from its file's Preview button.")
    named = ctx.request.path_params
    if named["side"] not in SIDES:
        raise BadInput("A preview is of the old side or the new.")
    page = span_page(ctx.page, named["span"]) or ctx.page
    return preview(page.change, named["side"], named["path"])
