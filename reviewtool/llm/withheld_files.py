"""Decides which files are never sent to a model, such as those that hold secrets."""

from reviewtool.anchors.anchor import Position
from reviewtool.base.credentials import PRIVATE_KEY
from reviewtool.base.errors import ReviewError
from reviewtool.base.secret_files import has_secret_name
from reviewtool.diff.change import Change, FileDiff, Text
from reviewtool.review.layout.locator import Locator
from reviewtool.review.review import Review
from reviewtool.review.state.items import Item
from reviewtool.review.state.questions import QuestionItem

SECRET = "likely to hold secrets"


def reason_to_withhold(file: FileDiff) -> str | None:
    """Return why the file must not be sent to a model, or None. It does not read the file."""
    if file.content == "withheld" or any(map(has_secret_name, (file.path, file.old_path or ""))):
        return SECRET
    if file.generated:
        return "lock or generated files"
    return "too large" if file.content == "too-large" else None


def holds_private_key(*texts: Text | None) -> bool:
    """Whether any of these full texts has a private key, which a hunk might show only part of."""
    return any(PRIVATE_KEY.search("\n".join(text.lines)) for text in texts if text)


def cited_position(review: Review, item: Item) -> Position:
    """Return where a comment or question points now, or raise if that file may hold secrets."""
    locator = Locator(review.store, review.change())
    position = locator.locate(item)
    targets = locator.targets(item) if isinstance(item, QuestionItem) else []
    if any(_is_secret(each, review, locator.change) for each in (position, *targets)):
        # Don't name the file, since it may be the answer to a question.
        raise ReviewError(
            f"This cites a file that is {SECRET}, so it is not sent to the model. "
            "Leave it to a watching agent."
        )
    return position


def _is_secret(position: Position, review: Review, change: Change) -> bool:
    stamp, file = position.stamp, change.by_path.get(position.file or "")
    then = review.store.load_snapshot(stamp.snapshot) if stamp.snapshot else None
    return any(has_secret_name(path or "") for path in (position.file, stamp.base_file)) or (
        holds_private_key(then, change.text(file, stamp.side) if file else None)
    )
