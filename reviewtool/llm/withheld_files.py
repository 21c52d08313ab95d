"""The files that a model is never shown."""

from reviewtool.anchors.anchor import Position
from reviewtool.base.credentials import PRIVATE_KEY
from reviewtool.base.errors import ReviewError
from reviewtool.base.secret_files import has_secret_name
from reviewtool.diff.change import Change, FileDiff, Text
from reviewtool.records.question import Question, targets_of
from reviewtool.review.layout.locator import Locator
from reviewtool.review.review import Review
from reviewtool.review.state.items import Item
from reviewtool.review.state.questions import QuestionItem

SECRET = "likely to hold secrets"


def reason_to_withhold(file: FileDiff) -> str | None:
    """Reads no content."""
    if file.content == "withheld" or any(map(has_secret_name, (file.path, file.old_path or ""))):
        return SECRET
    if file.generated:
        return "lock or generated files"
    return "too large" if file.content == "too-large" else None


def holds_private_key(*texts: Text | None) -> bool:
    """A hunk or a citation may show the middle of a key, so whole files are searched."""
    return any(PRIVATE_KEY.search("\n".join(text.lines)) for text in texts if text)


def cited_files(question: Question) -> list[str]:
    return [place.file for place in (question, *targets_of(question)) if place.file]


def cited_position(review: Review, item: Item) -> Position:
    """Refuses an item about a secret file. The reviewer and a watching agent may cite any."""
    locator = Locator(review.store, review.change())
    position = locator.locate(item)
    targets = locator.targets(item) if isinstance(item, QuestionItem) else []
    if any(_is_secret(each, review, locator.change) for each in (position, *targets)):
        # Unnamed, since the file may be the answer.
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
