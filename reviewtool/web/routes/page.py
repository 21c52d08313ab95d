"""The page, and the fragments that keep it loaded and up to date."""

from functools import partial
from hashlib import sha256
from typing import Any

from starlette.responses import Response

from reviewtool.base.errors import BadInput
from reviewtool.diff.change import Side
from reviewtool.diff.outline import Range
from reviewtool.review.layout.placement import Card
from reviewtool.review.layout.successor import line_in_its_place
from reviewtool.review.state.items import Item
from reviewtool.web.assets import static_prefix
from reviewtool.web.delta import Delta
from reviewtool.web.dom_ids import card_id, file_id
from reviewtool.web.routes.call import Call, Reply, Routes
from reviewtool.web.views import tree
from reviewtool.web.views.files import Wanted, estimated_rows, file_view, first_files

routes = Routes()

_SIDES: tuple[Side, ...] = ("new", "old")
# More than this many changed cards are fetched with their files, as those come near.
_CARDS_SENT = 6
# An SVG that is opened by itself must not run as this site.
_IMAGE_POLICY = (
    "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:; frame-ancestors 'none'"
)


@routes.get("/")
def page(call: Call) -> Reply:
    return call.render(
        "pages/review.html",
        views=first_files(call.live, call.board, call.preferences),
        estimate=partial(estimated_rows, call.board),
        storage_key=_storage_key(call),
    )


@routes.get("/ui/file")
def file(call: Call) -> Reply:
    file = call.file()
    # Parts of another version of the file would not line up with the new ones.
    keep = call.numbers("keep") if call.text("version") == file.version else []
    named = call.fields.getlist("card")
    cards = call.board.placement.by_file.get(file.path, ())
    opened: list[Range] = [
        ("new", first, last)
        for first, last in zip(call.numbers("from"), call.numbers("to"), strict=False)
    ]
    line = (call.one_of("side", _SIDES), call.number("line")) if call.has("line") else None
    wanted = Wanted(
        parts={*call.numbers("part"), *call.numbers("keep")},
        keep=keep,
        opened=opened,
        cards=[card.item.id for card in cards if card_id(card.item.id) in named],
        line=line,
        unfolded=call.flag("unfolded"),
    )
    view = file_view(call.live, call.board, call.preferences, file, wanted)
    return call.render("partials/file.html", view=view)


@routes.get("/ui/updates")
def updates(call: Call) -> Reply:
    board, delta = call.live.since(call.text("since"))
    call.board = board
    everything = delta is None
    delta = delta or Delta(files=frozenset([None, *board.change.by_path]), listing=True)
    changed = [board.placement.cards[id] for id in delta.cards if id in board.placement.cards]
    sent = changed if len(changed) <= _CARDS_SENT else []
    stale = delta.files | {card.slot.file for card in changed[len(sent) :]}
    files = [board.change.by_path[path] for path in stale if path in board.change.by_path]

    swaps = [call.render("partials/chrome.html")]
    swaps += [call.render("cards/card.html", placed=card) for card in sent]
    if None in stale:
        swaps.append(call.render("partials/head.html"))
    update: dict[str, Any] = {
        "version": board.version,
        "swaps": "".join(swaps),
        "stale": [file_id(file.path) for file in files],
        "news": [
            {"text": news.text, "quiet": news.quiet, **_target(board.placement.cards[news.card])}
            for news in delta.news[-20:]
            if news.card in board.placement.cards
        ],
    }
    if delta.listing:
        update["files"] = call.render(
            "partials/files.html", views={}, estimate=partial(estimated_rows, board)
        )
    else:
        entries = [tree.entry(board, file) for file in files]
        update["entries"] = call.render("partials/tree_entries.html", entries=entries)
    if everything:
        update["build"] = f"{static_prefix()} {_storage_key(call)}"
    return update


@routes.get("/ui/actions")
def actions(call: Call) -> Reply:
    return call.render("partials/actions.html")


@routes.get("/ui/next")
def next_targets(call: Call) -> Reply:
    """What still needs the reviewer: cards, or failing those, files not yet viewed."""
    board = call.board
    cards = [_target(card) for card in board.placement.cards.values() if card.needs_reviewer]
    files = [{"file": file_id(f.path)} for f in board.change.files if not board.is_viewed(f)]
    score = board.placement.score
    is_complete = bool(score.total) and score.answered == score.total and not cards
    return {"targets": cards or files, "complete": is_complete}


@routes.get("/ui/aftermath")
def aftermath(call: Call) -> Reply:
    board = call.board
    position = board.locator.locate(board.state.get(call.text("id"), Item))
    line = line_in_its_place(position, board.change, call.review.store)
    return {"file": file_id(position.file or ""), "side": position.side, "line": line}


@routes.get("/image")
def image(call: Call) -> Reply:
    file = call.file()
    data = (
        call.board.change.contents.data(file, call.one_of("side", _SIDES))
        if file.image_type
        else None
    )
    if data is None:
        raise BadInput("That is not an image in the change.")
    return Response(
        data, media_type=file.image_type, headers={"Content-Security-Policy": _IMAGE_POLICY}
    )


def _target(card: Card) -> dict[str, str | None]:
    return {"card": card_id(card.item.id), "file": card.slot.file and file_id(card.slot.file)}


def _storage_key(call: Call) -> str:
    """Keeps one review's drafts from another's, when both were served on the same port."""
    identity = f"{call.review.store.folder} {call.live.meta.get('created_at')}"
    return sha256(identity.encode("utf-8", "replace")).hexdigest()[:12]
