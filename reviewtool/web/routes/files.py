"""A file's body, its images and its menu, and the list of files."""

from contextlib import suppress

from starlette.responses import Response

from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Side, image_type_of, without_span
from reviewtool.diff.outline import Range
from reviewtool.review.reviewer import verdicts
from reviewtool.review.reviewer.restore import text_to_restore
from reviewtool.review.rounds.on_screen import EVERY_LINE, note_lines
from reviewtool.web.dom_ids import card_id
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.views import tree
from reviewtool.web.views.documents.rendering import rendering_of
from reviewtool.web.views.files import Wanted, file_view
from reviewtool.web.views.waits import asking

routes = Routes()

_SIDES: tuple[Side, ...] = ("new", "old")
_RANGE_FIELDS: dict[Side, tuple[str, str]] = {"new": ("from", "to"), "old": ("old_from", "old_to")}
# An SVG that is opened by itself must not run as this site.
IMAGE_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)


@routes.get("/ui/file")
def file(call: Call) -> Reply:
    file = call.file()
    # Parts of another version of the file would not line up with the new ones.
    keep = call.numbers("keep") if call.text("version") == file.version else []
    named = call.fields.getlist("card")
    cards = call.shown.placement.by_file.get(file.path, ())
    opened: list[Range] = [
        (side, first, last)
        for side, (starts, ends) in _RANGE_FIELDS.items()
        for first, last in zip(call.numbers(starts), call.numbers(ends), strict=False)
    ]
    line = (call.one_of("side", _SIDES), call.number("line")) if call.has("line") else None
    wanted = Wanted(
        parts={*call.numbers("part"), *call.numbers("keep")},
        keep=keep,
        opened=opened,
        cards=[card.item.id for card in cards if card_id(card.item.id) in named],
        line=line,
        unfolded=call.flag("unfolded"),
        no_new_folds=call.flag("no_new_folds"),
        kept_as=(call.text("findings"), call.text("folding")) if call.has("folding") else None,
    )
    view = file_view(call.live, call.shown, call.preferences, file, wanted)
    return call.render("files/file.html", view=view)


@routes.get("/image")
def image(call: Call) -> Reply:
    data, media_type = _former_image(call) if call.has("card") else _image(call)
    if data is None or media_type is None:
        raise BadInput("That is not an image in the change.")
    return Response(data, media_type=media_type, headers={"Content-Security-Policy": IMAGE_POLICY})


def _image(call: Call) -> tuple[bytes | None, str | None]:
    file, side = call.file(), call.one_of("side", _SIDES)
    return call.shown.change.contents.data(file, side) if file.image_type else None, file.image_type


def _former_image(call: Call) -> tuple[bytes | None, str | None]:
    """The one that a card's box was drawn on."""
    card = call.board.placement.cards.get(call.text("card"))
    if card is None or (stamp := card.position.stamp).kind != "area":
        return None, None
    return call.review.store.load_bytes(stamp.snapshot or ""), image_type_of(stamp.file or "")


@routes.post("/ui/viewed")
def viewed(call: Call) -> Reply:
    path = call.file().path
    seen = call.live.change_showing(path, without_span(call.text("version")))
    if seen is None and call.flag("on"):
        raise BadInput("The file has changed since it was shown. Look at it again.")
    verdicts.set_viewed(call.review, seen or call.board.change, path, call.flag("on"))
    today = call.board.change
    if call.flag("on") and seen and seen.by_path[path] == today.by_path.get(path):
        note_lines(call.review, today, {path: EVERY_LINE})
    return None


@routes.get("/ui/file-menu")
def file_menu(call: Call) -> Reply:
    file = call.file()
    rendering, _ = rendering_of(call.shown.change, file)
    return call.render(
        "files/menu.html",
        file=tree.file_label(call.shown, file),
        round=_round_to_restore(call, file.path),
        is_today=file.path in call.board.change.by_path,
        quiz_me=asking(call.shown, "quiz", file.path),
        suggest=asking(call.shown, "suggest", file.path),
        has_outline=bool(rendering.sections),
    )


def _round_to_restore(call: Call, path: str) -> int | None:
    round = call.shown.span and call.shown.span.round
    with suppress(BadInput):  # what would be refused is not offered
        if round and text_to_restore(call.review, call.board.change, round, path):
            return round.number
    return None


@routes.get("/ui/tree")
def file_tree(call: Call) -> Reply:
    return call.render(
        "files/tree.html",
        root=tree.root_folder(call.shown),
        tree_id="tree",
        by_path=call.shown.state.by_path,
    )


@routes.get("/ui/files")
def files(call: Call) -> Reply:
    board = call.shown
    return call.render(
        "files/sheet.html",
        root=tree.root_folder(board),
        tree_id="sheet-tree",
        by_path=board.state.by_path,
        count=len(board.change.files),
        viewed=board.viewed_count,
    )
