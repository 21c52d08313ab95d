"""Parses Markdown and notebooks into blocks, and diffs those blocks. No I/O.

`drafts` parses a text into `blocks`, `comparison` pairs the blocks of two texts, and `layout`
splits them into parts. `words` and `markings` then diff only the blocks that are displayed.
"""

_SUFFIXES = (".md", ".markdown", ".mdown", ".mkd", ".mdx", ".mdc", ".livemd", ".ipynb")


def is_document(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


def is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


class Unrenderable(Exception):
    """A document cannot be rendered. The message completes "Shown as source, since ..."."""
