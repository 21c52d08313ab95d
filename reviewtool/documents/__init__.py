"""Markdown and notebooks as blocks that know their lines, and what changed in them. No I/O.

`drafts` cuts a text into `blocks`, `comparison` pairs those of two texts, and `layout` folds them
into parts. Only the blocks that are drawn go on to `words` and `markings`.
"""

_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".mdc", ".livemd", ".ipynb")


def is_document(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


class Unrenderable(Exception):
    """Its message ends the sentence "Shown as source, since"."""
