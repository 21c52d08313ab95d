"""Removes a quiz question's reference solution from agent text that the reviewer will read."""

from msgspec.structs import replace

from reviewtool.records.reference import without_reference
from reviewtool.records.thread import Message
from reviewtool.review.state.items import Item


def readable(item: Item, prose: str) -> str:
    return without_reference(prose, *item.secret)


def readable_thread(item: Item) -> tuple[Message, ...]:
    return tuple(
        replace(each, body=readable(item, each.body)) if each.author == "agent" else each
        for each in item.thread
    )
