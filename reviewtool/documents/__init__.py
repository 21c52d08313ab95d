"""Markdown as blocks that know their source lines, and what changed between two drafts. No I/O.

`drafts` cuts a text into `blocks`, `comparison` pairs those of two texts, and `layout` folds them
into parts. Only the blocks that are drawn go on to `words` and `markings`.
"""

_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd")


def is_markdown(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


class Unrenderable(Exception):
    """Its message ends the sentence "Shown as source, since"."""
