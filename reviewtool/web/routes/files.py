"""Routes for a file's diff, its images and its menu, and for the file tree."""

from contextlib import suppress

from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Side, image_type_of, without_span
from reviewtool.diff.outline import Range
from reviewtool.review.reviewer import verdicts
from reviewtool.review.reviewer.restore import text_to_restore
from reviewtool.review.rounds.on_screen import EVERY_LINE, note_lines
from reviewtool.web.dom_ids import card_id
from reviewtool.web.routes.context import Context, Reply, Routes, image_response
from reviewtool.web.views import tree
from reviewtool.web.views.diff.rows import SIDES
from reviewtool.web.views.documents.rendering import rendering_of
from reviewtool.web.views.files import WantedParts, file_view
from reviewtool.web.views.waits import asking

routes = Routes()

_RANGE_FIELDS: dict[Side, tuple[str, str]] = {"new": ("from", "to"), "old": ("old_from", "old_to")}


@routes.get("/ui/file")
def file(ctx: Context) -> Reply:
    file = ctx.file()
    # Reuse the diff chunks that the browser already has only if the file has not changed since.
    keep = ctx.numbers("keep") if ctx.text("version") == file.version else []
    named = ctx.fields.getlist("card")
    cards = ctx.shown.placement.by_file.get(file.path, ())
    opened: list[Range] = [
        (side, first, last)
        for side, (starts, ends) in _RANGE_FIELDS.items()
        for first, last in zip(ctx.numbers(starts), ctx.numbers(ends), strict=False)
    ]
    line = (ctx.one_of("side", SIDES), ctx.number("line")) if ctx.has("line") else None
    wanted = WantedParts(
        parts={*ctx.numbers("part"), *ctx.numbers("keep")},
        keep=keep,
        opened=opened,
        cards=[card.item.id for card in cards if card_id(card.item.id) in named],
        line=line,
        unfolded=ctx.flag("unfolded"),
        no_new_folds=ctx.flag("no_new_folds"),
        kept_as=(ctx.text("findings"), ctx.text("folding")) if ctx.has("folding") else None,
    )
    view = file_view(ctx.shown, ctx.preferences, file, wanted)
    return ctx.render("files/file.html", view=view)


@routes.get("/ui/image")
def image(ctx: Context) -> Reply:
    data, media_type = _former_image(ctx) if ctx.has("card") else _image(ctx)
    if data is None or media_type is None:
        raise BadInput("That is not an image in the change.")
    return image_response(data, media_type)


def _image(ctx: Context) -> tuple[bytes | None, str | None]:
    file, side = ctx.file(), ctx.one_of("side", SIDES)
    return ctx.shown.change.contents.data(file, side) if file.image_type else None, file.image_type


def _former_image(ctx: Context) -> tuple[bytes | None, str | None]:
    """Return the bytes and media type of an image as it was when a comment was made on it."""
    card = ctx.page.placement.cards.get(ctx.text("card"))
    if card is None or (stamp := card.position.stamp).kind != "area":
        return None, None
    return ctx.review.store.load_bytes(stamp.snapshot or ""), image_type_of(stamp.file or "")


@routes.post("/ui/viewed")
def viewed(ctx: Context) -> None:
    path = ctx.file().path
    seen = ctx.live.change_showing(path, without_span(ctx.text("version")))
    if seen is None and ctx.flag("on"):
        raise BadInput("The file has changed since it was shown. Look at it again.")
    verdicts.set_viewed(ctx.review, seen or ctx.page.change, path, ctx.flag("on"))
    today = ctx.page.change
    if ctx.flag("on") and seen and seen.by_path[path] == today.by_path.get(path):
        note_lines(ctx.review, today, {path: EVERY_LINE})


@routes.get("/ui/file-menu")
def file_menu(ctx: Context) -> Reply:
    file = ctx.file()
    rendering, _ = rendering_of(ctx.shown.change, file)
    return ctx.render(
        "files/menu.html",
        file=tree.file_label(ctx.shown, file),
        round=_round_to_restore(ctx, file.path),
        is_today=file.path in ctx.page.change.by_path,
        quiz_me=asking(ctx.shown, "quiz", file.path),
        suggest=asking(ctx.shown, "suggest", file.path),
        has_outline=bool(rendering.sections),
    )


def _round_to_restore(ctx: Context, path: str) -> int | None:
    round = ctx.shown.span and ctx.shown.span.round
    with suppress(BadInput):
        if round and text_to_restore(ctx.review, ctx.page.change, round, path):
            return round.number
    return None


@routes.get("/ui/tree")
def file_tree(ctx: Context) -> Reply:
    return ctx.render(
        "files/tree.html",
        root=tree.root_folder(ctx.shown),
        tree_id="tree",
        by_path=ctx.shown.state.by_path,
    )


@routes.get("/ui/files")
def files(ctx: Context) -> Reply:
    page = ctx.shown
    return ctx.render(
        "files/sheet.html",
        root=tree.root_folder(page),
        tree_id="sheet-tree",
        by_path=page.state.by_path,
        count=len(page.change.files),
        viewed=page.viewed_count,
    )
