"""Lists the images attached to a comment or its replies, as file paths that an agent can open."""

from contextlib import suppress
from typing import Any

from reviewtool.records.pictures import Picture, picture_format, pictures_in
from reviewtool.review.state.items import CommentItem, Item
from reviewtool.store import attachments
from reviewtool.store.durable import StoreError, read_file
from reviewtool.store.store import Store


def pictures_json(item: Item, store: Store) -> list[dict[str, Any]]:
    """Lists the reviewer's images in a thread: each one's path, and any region that they boxed."""
    texts = [item.record.body] if isinstance(item, CommentItem) and item.author != "agent" else []
    texts += [each.body for each in item.thread if each.author == "reviewer"]
    return [
        {"path": path, **({"area": picture.area.model_dump()} if picture.area else {})}
        for text in texts
        for picture in pictures_in(text)
        if (path := _path(picture, store))
    ]


def _path(picture: Picture, store: Store) -> str | None:
    """Copies the image to a file with an extension, which agents need, and returns its path."""
    data = store.load_bytes(picture.digest) or b""
    if (format := picture_format(data)) is None:
        return None
    path = store.folder / "pictures" / f"{picture.digest}.{format}"
    with suppress(StoreError):
        if read_file(path) != data:
            attachments.add(path, data, durable=False)
        return str(path)
    return str(store.places.trusted / attachments.SNAPSHOTS / picture.digest)
